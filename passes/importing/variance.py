"""The one use of f64 that the import takes: PyTorch's export widens every variance to it.

It is written in two passes, the mean and then the squares of the distances from it, which is stable in f32 too.
"""

from xdsl.dialects import arith
from xdsl.dialects.builtin import FloatAttr, TensorType, f32, f64
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.utils.hints import isa

from ...dialects.support.location import name_of
from .reader import element_of

_BACKWARDS = ("truncf", "divf", "addf", "mulf", "subf", "divf", "addf", "extf")
"""What each generic of a variance does, from the last to the first."""
_SOURCES = ("arith.constant", "linalg.fill", "tensor.empty")


def narrow_variances(block: Block) -> None:
    """Rewrites each variance in f64 to one in f32."""
    chains = [chain for op in block.ops if (chain := _variance_ending_in(op))]
    while True:  # Variances of one tensor share their first ops, so they are narrowed together or not at all.
        links = {link for chain in chains for link in chain}
        private = [chain for chain in chains if _is_used_only_by(chain[1:], links)]
        if private == chains:
            break
        chains = private
    for link in [op for op in block.ops if op in links]:
        _narrow(link)


def _is_used_only_by(ops: list[Operation], users: set[Operation]) -> bool:
    return all(use.operation in users for op in ops for result in op.results for use in result.uses)


def _variance_ending_in(last: Operation) -> list[Operation] | None:
    """Each generic takes the next one's result as its last input that is a tensor, and all else is a constant."""
    chain, op = list[Operation](), last
    for name in _BACKWARDS:
        if not isinstance(op, Operation) or name_of(op) != "linalg.generic" or len(op.operands) < 2:
            return None
        if [name_of(inner) for inner in op.regions[0].block.ops] != [f"arith.{name}", "linalg.yield"]:
            return None
        chain.append(op)
        op = op.operands[-2].owner
    inner = [result for link in chain[1:] for result in link.results]
    is_wide = all(element_of(result.type) == f64 for result in inner)
    used = {operand for link in chain for op in link.walk() for operand in op.operands} - set(inner)
    outside = [value for value in used if not any(link.is_ancestor(value.owner) for link in chain)]
    return chain if is_wide and all(map(_can_narrow, outside)) else None


def _can_narrow(value: SSAValue) -> bool:
    if element_of(value.type) != f64:
        return True
    op = value.owner
    if isinstance(op, arith.ConstantOp):
        return isinstance(op.value, FloatAttr)
    return isinstance(op, Operation) and name_of(op) in _SOURCES and all(map(_can_narrow, op.operands))


def _narrow(link: Operation) -> None:
    for op in link.walk():
        for value in (*op.results, *(argument for region in op.regions for argument in region.block.args)):
            if element_of(value.type) == f64:
                Rewriter.replace_value_with_new_type(value, _in_f32(value.type))
    for op in link.walk():
        op.operands = [_narrow_copy(operand, link) for operand in op.operands]


def _narrow_copy(value: SSAValue, user: Operation) -> SSAValue:
    """Of a constant or an empty tensor, which other ops may share."""
    if element_of(value.type) != f64 or not isinstance(op := value.owner, Operation):
        return value
    if isinstance(op, arith.ConstantOp) and isa(op.value, FloatAttr):
        copy = arith.ConstantOp(FloatAttr(op.value.value.data, f32))
    else:
        operands = [_narrow_copy(operand, user) for operand in op.operands]
        copy = type(op).create(operands=operands, result_types=[_in_f32(value.type)], properties=dict(op.properties))
    Rewriter.insert_op(copy, InsertPoint.before(user))
    return copy.results[0]


def _in_f32(kind: Attribute) -> Attribute:
    return TensorType(f32, kind.get_shape()) if isa(kind, TensorType) else f32
