"""The kernel that quantises a layer's activations, before a product of narrow types."""

from dataclasses import dataclass

from xdsl.builder import ImplicitBuilder
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp

from ...dialects.machine import F32, dtype_named
from ...dialects.spec.epilogue import Epilogue, Step
from ...dialects.spec.problem import Problem
from ...dialects.spec.storage import Storage
from ...dialects.support.attributes import EpilogueAttr, tensor_type
from ...dialects.tile import host


@dataclass(frozen=True)
class Quantise:
    """One pass that scales each row and narrows it. A real kernel also finds the scales, while the row is in UB."""

    rows: int
    channels: int
    dtype: str
    out_dtype: str

    @property
    def problem(self) -> Problem:
        shape = self.rows, self.channels
        inputs = Storage(shape, dtype_named(self.dtype)), Storage((self.rows, 1), F32)
        steps = Epilogue((Step("f32", ("in0",)),)).then("mul", "in1").then(self.out_dtype)
        return Problem.elementwise(Storage(shape, dtype_named(self.out_dtype)), inputs, steps)

    def module(self) -> ModuleOp:
        problem = self.problem
        result = tensor_type(problem.c)
        main = func.FuncOp("main", ([tensor_type(each) for each in problem.inputs], [result]))
        with ImplicitBuilder(main.body) as inputs:
            func.ReturnOp(host.ElementwiseOp.of(result, inputs=list(inputs), epilogue=EpilogueAttr(problem.epilogue)))
        return ModuleOp([main])
