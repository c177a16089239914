"""Builds IR as ordinary Python: index arithmetic with operators, and loops as `with` blocks.

Everything here inserts at xDSL's implicit builder, which `at` points somewhere.
"""

import operator
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any, cast

from xdsl.builder import Builder, ImplicitBuilder
from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import UNKNOWN_LOC, IntegerAttr, UnitAttr, UnknownLoc, i1, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from ...dialects import dma
from ...dialects.support.syntax import INDEX, Op

DISJOINT = "tile.disjoint"
"""On a loop: a pointer that moves with its counter never writes the same bytes twice. On an instruction: it writes
beside what the one before it wrote. Either spares a barrier."""
FRESH = "tile.fresh"
"""On a `dma.slot`: what the slot held before is never read, so another buffer may have used its bytes."""

POOL = "tile.pool"
"""On a `dma.alloc`: it is to become one with the others of this number, type and depth, if they never overlap."""


@dataclass(frozen=True)
class Index:
    """An index or a truth value: a constant where that is known, and else an SSA value."""

    value: int | SSAValue

    @staticmethod
    def of(value: "IndexLike") -> "Index":
        if isinstance(value, Index):
            return value
        if not isinstance(value, int) and type(owner := value.owner) is arith.ConstantOp:
            constant = cast(IntegerAttr, owner.value).value.data
            return Index(bool(constant) if value.type == i1 else constant)
        return Index(value)

    @property
    def ssa(self) -> SSAValue:
        if not isinstance(self.value, int):
            return self.value
        constant = _constant(self.value)
        return _result_of(arith.ConstantOp, (), constant.type, value=constant)

    def named(self, name: str) -> "Index":
        if isinstance(self.value, SSAValue) and self.value.name_hint is None:
            self.value.name_hint = name
        return self

    def __bool__(self) -> bool:
        raise TypeError("an Index is not known until the kernel runs; use `select` or `if_`")

    def __add__(self, other: "IndexLike") -> "Index":
        return binary(arith.AddiOp, self, other)

    def __sub__(self, other: "IndexLike") -> "Index":
        return binary(arith.SubiOp, self, other)

    def __rsub__(self, other: int) -> "Index":
        return binary(arith.SubiOp, other, self)

    def __mul__(self, other: "IndexLike") -> "Index":
        return binary(arith.MuliOp, self, other)

    def __floordiv__(self, other: "IndexLike") -> "Index":
        return binary(arith.FloorDivSIOp, self, other)

    def __mod__(self, other: "IndexLike") -> "Index":
        return binary(arith.RemSIOp, self, other)

    def __and__(self, other: "IndexLike") -> "Index":
        return binary(arith.AndIOp, self, other)

    def __or__(self, other: "IndexLike") -> "Index":
        return binary(arith.OrIOp, self, other)

    def __lt__(self, other: "IndexLike") -> "Index":
        return compare("slt", self, other)

    def __le__(self, other: "IndexLike") -> "Index":
        return compare("sle", self, other)

    def __gt__(self, other: "IndexLike") -> "Index":
        return compare("sgt", self, other)

    def __ge__(self, other: "IndexLike") -> "Index":
        return compare("sge", self, other)

    def equals(self, other: "IndexLike") -> "Index":
        return compare("eq", self, other)

    __radd__, __rmul__ = __add__, __mul__


IndexLike = Index | SSAValue | int


@lru_cache(maxsize=1024, typed=True)
def _constant(value: int) -> IntegerAttr:
    """Building and verifying an attribute takes longer than the op that holds it."""
    return IntegerAttr(int(value), i1 if isinstance(value, bool) else INDEX)


_PREDICATES = {name: IntegerAttr(number, i64) for number, name in enumerate(arith.CMPI_COMPARISON_OPERATIONS)}


def _result_of(
    kind: type[Operation], operands: Sequence[SSAValue], result: Attribute, **properties: Attribute
) -> SSAValue:
    """Most of a kernel is index arithmetic, and an op's own constructor takes twice as long as this."""
    op = kind.create(operands=operands, result_types=(result,), properties=properties, location=UNKNOWN_LOC)
    return op.results[0]


def _remainder(left: int, right: int) -> int:
    return abs(left) % abs(right) * (-1 if left < 0 else 1)


FOLDERS: dict[type[Operation], Callable[[int, int], int]] = {
    arith.AddiOp: operator.add,
    arith.SubiOp: operator.sub,
    arith.MuliOp: operator.mul,
    arith.FloorDivSIOp: lambda x, y: x // y,
    arith.CeilDivSIOp: lambda x, y: -(-x // y),
    arith.DivSIOp: lambda x, y: (x - _remainder(x, y)) // y,
    arith.RemSIOp: _remainder,
    arith.MinSIOp: min,
    arith.MaxSIOp: max,
    arith.AndIOp: lambda x, y: x & y,
    arith.OrIOp: lambda x, y: x | y,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
}
DIVISIONS = (arith.FloorDivSIOp, arith.CeilDivSIOp, arith.DivSIOp, arith.RemSIOp)
_EXTREMES = (arith.MinSIOp, arith.MaxSIOp)
_NOT_COMMUTATIVE = (arith.SubiOp, *DIVISIONS)


def folded(kind: type[Operation], left: Index, right: Index) -> Index | None:
    """The result of a binary op, where it takes no op to get it."""
    x, y = left.value, right.value
    if isinstance(x, int) and isinstance(y, int):
        return None if y == 0 and kind in DIVISIONS else Index(FOLDERS[kind](x, y))
    if isinstance(x, int) and kind not in _NOT_COMMUTATIVE:
        return folded(kind, right, left)
    if y == 0 and kind in (arith.AddiOp, arith.SubiOp, arith.OrIOp):
        return left
    if (y == 1 and kind in (arith.MuliOp, arith.FloorDivSIOp)) or (y is True and kind is arith.AndIOp):
        return left
    if (y is True and kind is arith.OrIOp) or (y is False and kind is arith.AndIOp) or (x is y and kind in _EXTREMES):
        return right
    if (y == 0 and kind is arith.MuliOp) or (y == 1 and kind is arith.RemSIOp):
        return Index(0)
    return None


def binary(kind: type[arith.SignlessIntegerBinaryOperation], left: IndexLike, right: IndexLike) -> Index:
    left, right = Index.of(left), Index.of(right)
    if (result := folded(kind, left, right)) is not None:
        return result
    operands = left.ssa, right.ssa
    return Index(_result_of(kind, operands, operands[0].type))


def predicate_of(op: arith.CmpiOp) -> str:
    return arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data]


def compared(predicate: str, left: Index, right: Index) -> Index | None:
    x, y = left.value, right.value
    if predicate not in COMPARISONS:
        return None
    if isinstance(x, int) and isinstance(y, int):
        return Index(COMPARISONS[predicate](x, y))
    return Index(COMPARISONS[predicate](0, 0)) if x is y else None


def compare(predicate: str, left: IndexLike, right: IndexLike) -> Index:
    left, right = Index.of(left), Index.of(right)
    if (result := compared(predicate, left, right)) is not None:
        return result
    return Index(_result_of(arith.CmpiOp, (left.ssa, right.ssa), i1, predicate=_PREDICATES[predicate]))


def surely_exceeds(value: SSAValue, limit: int) -> bool:
    """Whether it is a larger constant, or the maximum of one and something else."""
    bounds = value.owner.operands if isinstance(value.owner, arith.MaxSIOp) else [value]
    return any(isinstance(known := Index.of(bound).value, int) and known > limit for bound in bounds)


def minimum(left: IndexLike, right: IndexLike) -> Index:
    return binary(arith.MinSIOp, left, right)


def maximum(left: IndexLike, right: IndexLike) -> Index:
    return binary(arith.MaxSIOp, left, right)


def select(condition: Index, if_true: IndexLike, if_false: IndexLike) -> Index:
    if isinstance(condition.value, int):
        return Index.of(if_true if condition.value else if_false)
    operands = condition.ssa, Index.of(if_true).ssa, Index.of(if_false).ssa
    return Index(_result_of(arith.SelectOp, operands, operands[1].type))


def all_of(conditions: Iterable[Index]) -> Index:
    return reduce(Index.__and__, conditions, Index(True))


def even_share(total: Index, parts: Index, part: Index) -> tuple[Index, Index]:
    """The start and length of one of `parts` contiguous shares. The first ones take the remainder."""
    size, remainder = total // parts, total % parts
    return part * size + minimum(part, remainder), size + select(part < remainder, 1, 0)


def emit(kind: type[Op], *result_types: Attribute, **fields: Any) -> Op:
    """An op whose index operands may be given as `Index` or `int`."""

    def lowered(field: Any) -> Any:
        if isinstance(field, list):
            return [lowered(item) for item in cast(list[Any], field)]
        return Index.of(field).ssa if isinstance(field, Index) or type(field) is int else field

    return kind.of(*result_types, **{name: lowered(field) for name, field in fields.items()})


def offset(pointer: SSAValue, elements: IndexLike) -> SSAValue:
    elements = Index.of(elements)
    return pointer if elements.value == 0 else emit(dma.AtOp, pointer.type, base=pointer, offset=elements).result


def read(table: SSAValue, index: IndexLike) -> Index:
    """An entry of a table in GM."""
    return Index(emit(dma.ReadOp, INDEX, table=table, index=index).result)


def at(point: InsertPoint, like: Operation | None = None) -> AbstractContextManager[object]:
    """What is built takes the location of `like`, or of the block's op, so that messages can cite the user's line."""
    model = like or point.block.parent_op()
    if model is None or isinstance(model.location, UnknownLoc):
        return ImplicitBuilder(Builder(point))

    def locate(op: Operation) -> None:
        if isinstance(op.location, UnknownLoc):
            op.location = model.location

    return ImplicitBuilder(Builder(point, operation_insertion_handler=[locate]))


def before(op: Operation, like: Operation | None = None) -> AbstractContextManager[object]:
    return at(InsertPoint.before(op), like or op)


def after(op: Operation, like: Operation | None = None) -> AbstractContextManager[object]:
    return at(InsertPoint.after(op), like or op)


def at_end(block: Block) -> AbstractContextManager[object]:
    """Ahead of the block's terminator, if it has one."""
    return at(
        InsertPoint.before(block.last_op) if isinstance(block.last_op, scf.YieldOp) else InsertPoint.at_end(block)
    )


def body_of(argument: Index) -> Block:
    """The block that takes this counter or core number."""
    return cast(Block, argument.ssa.owner)


def clone_ops(
    ops: Iterable[Operation],
    values: dict[SSAValue, SSAValue],
    clone_inner: Callable[[Iterable[Operation]], None] | None = None,
) -> None:
    """Copies ops, and notes their results in `values`. `clone_inner` copies the ops of each block within them."""
    for op in ops:
        for old, new in zip(op.regions, op.clone_without_regions(values).regions, strict=True):
            for block in old.blocks:
                new.add_block(copy := Block(arg_types=block.arg_types))
                for argument, same in zip(block.args, copy.args, strict=True):
                    values[argument], same.name_hint = same, argument.name_hint
                with at(InsertPoint.at_end(copy)):
                    if clone_inner:
                        clone_inner(block.ops)
                    else:
                        clone_ops(block.ops, values)


def _body(*arg_types: Attribute) -> Region:
    block = Block(arg_types=arg_types)
    with ImplicitBuilder(block):
        scf.YieldOp.create()
    return Region(block)


@contextmanager
def for_(name: str, start: IndexLike, stop: IndexLike, step: IndexLike = 1) -> Generator[Index]:
    """A loop, of which `DISJOINT` must be true."""
    loop = scf.ForOp(Index.of(start).ssa, Index.of(stop).ssa, Index.of(step).ssa, (), _body(INDEX))
    loop.attributes[DISJOINT] = UnitAttr()
    with at_end(loop.body.block):
        yield Index(loop.body.block.args[0]).named(name)


@contextmanager
def pieces(name: str, total: Index, size: IndexLike, *, at_least_once: bool = False) -> Generator[tuple[Index, Index]]:
    """A loop over the start and length of each piece of `total`. A stage can run ahead only through a sure one."""
    with for_(name, 0, maximum(total, 1) if at_least_once else total, size) as start:
        yield start, minimum(size, total - start)


@contextmanager
def if_(condition: Index) -> Generator[Block]:
    block = scf.IfOp(condition.ssa, (), _body()).true_region.block
    with at_end(block):
        yield block


def first_match(cases: Sequence[tuple[Index, Callable[[], object]]], otherwise: Callable[[], object]) -> None:
    """An if, else if, ..., else."""
    if not cases:
        otherwise()
        return
    (condition, build), *rest = cases
    branch = scf.IfOp(condition.ssa, (), _body(), _body())
    with at_end(branch.true_region.block):
        build()
    with at_end(branch.false_region.block):
        first_match(rest, otherwise)
