"""A small host compiler that hands its matmuls to cubeline, and keeps the rest for itself."""

from dataclasses import dataclass

import numpy as np
from cubeline.compiler import cost, passes, register
from cubeline.compiler.interpreter import CubelineFunctions, from_numpy, to_numpy
from cubeline.dialects.cube import MmadOp
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, linalg, scf, tensor, vector
from xdsl.interpreter import Interpreter
from xdsl.interpreters import register_implementations
from xdsl.parser import Parser
from xdsl.passes import ModulePass

# x times w, three times over. The loop is the host's, and the matmul becomes a kernel.
PROGRAM = """
func.func @power(%x: tensor<48x64xf32>, %w: tensor<64x64xf32>) -> tensor<48x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%so_far = %x) -> (tensor<48x64xf32>) {
    %empty = tensor.empty() : tensor<48x64xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<48x64xf32>) -> tensor<48x64xf32>
    %next = linalg.matmul ins(%so_far, %w : tensor<48x64xf32>, tensor<64x64xf32>)
                          outs(%zeros : tensor<48x64xf32>) -> tensor<48x64xf32>
    scf.yield %next : tensor<48x64xf32>
  }
  return %y : tensor<48x64xf32>
}
"""


@dataclass(frozen=True)
class CountMmads(ModulePass):
    """A pass of the host's own, which runs between two of cubeline's."""

    name = "count-mmads"

    def apply(self, ctx, op):
        print(f"Mmad ops before allocation: {sum(isinstance(inner, MmadOp) for inner in op.walk())}")


context = Context()
for dialect in (builtin.Builtin, func.Func, arith.Arith, scf.Scf, tensor.Tensor, linalg.Linalg, vector.Vector):
    context.load_dialect(dialect)
register(context)
module = Parser(context, PROGRAM).parse_module()

matmul = next(op for op in module.walk() if op.name == "linalg.matmul")
target = min(("910B2", "950PR"), key=lambda chip: cost(matmul, chip).time_us)
print(f"The model prefers the {target}.")

pipeline = passes(target)
pipeline.insert([step.name for step in pipeline].index("cubeline-allocate"), CountMmads())
for step in pipeline:
    step.apply(context, module)

interpreter, kernels = Interpreter(module), CubelineFunctions()
register_implementations(interpreter, context)
interpreter.register_implementations(kernels)
random = np.random.default_rng(0)
x, w = (random.integers(-2, 3, shape).astype(np.float32) for shape in ((48, 64), (64, 64)))
(y,) = interpreter.call_op("power", (from_numpy(x), from_numpy(w)))

np.testing.assert_array_equal(to_numpy(y), x @ w @ w @ w)
print(f"{len(kernels.reports)} launches took {sum(report.time_us for report in kernels.reports):.1f} µs (simulated).")
