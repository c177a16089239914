"""A problem's epilogue as the body of a map."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from ...dialects.machine import DTYPES, Architecture, DType, Layout
from ...dialects.spec.epilogue import ACC, Argument, Epilogue
from ...dialects.spec.problem import Signature
from ..analysis.fusion import Fusion, fusion_of
from ..support.elementwise import body_block, constant, converted, type_of

_ARITHMETIC: dict[str, tuple[Callable[..., Operation], ...]] = {
    "add": (arith.AddfOp, arith.AddiOp),
    "sub": (arith.SubfOp, arith.SubiOp),
    "mul": (arith.MulfOp, arith.MuliOp),
    "max": (arith.MaximumfOp, arith.MaxSIOp),
    "min": (arith.MinimumfOp, arith.MinSIOp),
    "div": (arith.DivfOp,),
    "neg": (arith.NegfOp,),
}
"""The op on floats, and on integers."""
_MATH = {"abs": "AbsFOp", "exp": "ExpOp", "log": "LogOp", "sqrt": "SqrtOp", "tanh": "TanhOp", "erf": "ErfOp"}


def evaluate(epilogue: Epilogue, sums: SSAValue, inputs: Sequence[SSAValue], result: DType | None = None) -> SSAValue:
    """Builds the steps on one element of the product, and one of each input."""
    types = epilogue.types(type_of(sums), [type_of(element) for element in inputs])
    values = {ACC: sums} | {f"in{number}": element for number, element in enumerate(inputs)}
    shared = cache(converted)

    def operand(argument: Argument, dtype: DType) -> SSAValue:
        element = values[argument] if isinstance(argument, str) else constant(argument, dtype.accumulator)
        return shared(element, dtype)

    for number, step in enumerate(epilogue.steps):
        dtype = types[f"t{number}"]
        values[f"t{number}"] = _step(step.op, [operand(argument, dtype) for argument in step.args], dtype)
    return converted(values[epilogue.result], result) if result else values[epilogue.result]


def _step(name: str, operands: list[SSAValue], dtype: DType) -> SSAValue:
    if name in DTYPES:
        return operands[0]
    if name in _ARITHMETIC:
        return _ARITHMETIC[name][0 if dtype.is_float else 1](*operands).results[0]
    if name in _MATH:  # The dialect takes longer to import than a plain matmul does to compile.
        return getattr(import_module("xdsl.dialects.math"), _MATH[name])(*operands).result
    left, right, if_true, if_false = operands
    return arith.SelectOp(arith.CmpfOp(left, right, f"o{name.removeprefix('if_')}"), if_true, if_false).result


@lru_cache(maxsize=1024)
def fusion_for(signature: Signature, arch: Architecture) -> Fusion:
    """What `cubeline-fuse` makes of the epilogue of a product that one core sums. Inputs count from `in0`, as 1."""
    a, c, inputs = signature.operands[0], signature.operands[-1], signature.inputs
    body = body_block(
        [signature.accumulator, *(operand.dtype for operand in inputs)],
        lambda elements: evaluate(signature.epilogue, elements[0], elements[1:], c.dtype),
    )
    per_column = [number for number, operand in enumerate(inputs, 1) if operand.layout is Layout.PER_COL]
    return fusion_of(body, 0, per_column, a.dtype, arch)
