"""The sum, max or min of each row of an elementwise expression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xdsl.utils.str_enum import StrEnum

from ..errors import InputError
from ..machine import F32
from .epilogue import Epilogue, Step
from .operator import Operator
from .problem import Operand, Problem, Signature
from .storage import Storage


class Combiner(StrEnum):
    SUM = "sum"
    MAX = "max"
    MIN = "min"

    @property
    def identity(self) -> float:
        return {Combiner.SUM: 0.0, Combiner.MAX: -math.inf, Combiner.MIN: math.inf}[self]


@dataclass(frozen=True)
class ReductionSignature:
    combiner: Combiner
    terms: Signature

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.terms.operands


@dataclass(frozen=True)
class Reduction(Operator):
    combiner: Combiner
    terms: Problem
    """An epilogue alone, which gives the f32 values to combine. They are never stored."""

    @staticmethod
    def of(combiner: Combiner, inputs: Sequence[Storage], epilogue: Epilogue) -> "Reduction":
        """With no steps, the terms are the one input."""
        try:
            shape = np.broadcast_shapes((1,), *(operand.shape for operand in inputs))
        except ValueError:
            raise InputError(f"the inputs {', '.join(map(str, inputs))} do not broadcast together") from None
        if not shape[-1]:
            raise InputError("the rows of a reduction need at least one element")
        if not epilogue and len(inputs) != 1:
            raise InputError(f"a reduction without an epilogue takes one input, not {len(inputs)}")
        steps = epilogue or Epilogue((Step("f32", ("in0",)),))
        return Reduction(combiner, Problem.elementwise(Storage(shape, F32), tuple(inputs), steps))

    def __str__(self) -> str:
        return f"{self.combiner} of each row of {self.terms.c}"

    @property
    def operands(self) -> tuple[Storage, ...]:
        return self.terms.inputs

    @property
    def result(self) -> Storage:
        return Storage((*self.terms.c.shape[:-1], 1), F32)

    @property
    def signature(self) -> ReductionSignature:
        return ReductionSignature(self.combiner, self.terms.signature)

    @property
    def parameters(self) -> dict[str, int]:
        return self.terms.parameters
