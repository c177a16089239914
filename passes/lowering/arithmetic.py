"""A map's body as vector instructions on one chunk in UB."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, cast

from xdsl.dialects import arith
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import vector
from ...dialects.errors import UnsupportedError
from ...dialects.machine import DTYPES, I8, I32, Architecture, DType, round_up
from ...dialects.support.attributes import Arithmetic, ArithmeticAttr, Comparison, ComparisonAttr, ScalarAttr
from ...dialects.support.instruction import dtype_of
from ...dialects.support.location import located
from ..support.builder import Index, IndexLike, emit, offset, pieces
from ..support.elementwise import CONVERSIONS, before_widening, constant_in, type_of
from .elementary import EXPANDED

_UNARY = {"math.absf": vector.AbsOp, "math.exp": vector.ExpOp, "math.log": vector.LnOp, "math.sqrt": vector.SqrtOp}
_COMMUTATIVE = {
    **dict.fromkeys(("arith.addf", "arith.addi"), vector.AddOp),
    **dict.fromkeys(("arith.mulf", "arith.muli"), vector.MulOp),
    **dict.fromkeys(("arith.maximumf", "arith.maxsi"), vector.MaxOp),
    **dict.fromkeys(("arith.minimumf", "arith.minsi"), vector.MinOp),
}
_BINARY = _COMMUTATIVE | {"arith.subf": vector.SubOp, "arith.subi": vector.SubOp, "arith.divf": vector.DivOp}
_PREDICATES = {
    "ogt": (Comparison.GT, False),
    "oge": (Comparison.GE, False),
    "oeq": (Comparison.EQ, False),
    "olt": (Comparison.GT, True),
    "ole": (Comparison.GE, True),
}
"""Each as the chip's comparison, and whether its sides change places."""
_NEGATIONS = {"ule": "ogt", "ult": "oge", "une": "oeq", "uge": "olt", "ugt": "ole"}


def cast_route(source: DType, destination: DType, arch: Architecture) -> list[DType]:
    """The fewest casts that convert as one would, with a single rounding."""
    if source.is_float and not destination.is_float and destination != I32:
        return cast_route(source, I32, arch) + cast_route(I32, destination, arch)[1:]
    routes = [[source]]
    for route in routes:
        if route[-1] == destination:
            return route
        onward = (DTYPES[to] for start, to in arch.cast_elements_per_cycle if start == route[-1].name)
        routes += [
            [*route, dtype] for dtype in onward if dtype not in route and (dtype.is_float or dtype == destination)
        ]
    raise UnsupportedError(f"the vector cores of architecture {arch} cannot convert {source} to {destination}")


class Scratch:
    """Temporary buffers, reused as soon as nothing holds them. Each has a chunk's size, or else a few `elements`."""

    def __init__(self, allocate: Callable[[DType, int], SSAValue], arch: Architecture) -> None:
        self.allocate, self.arch = allocate, arch
        self.holders: dict[SSAValue, int] = {}
        self._borrowed: list[SSAValue] = []
        self._kinds: dict[SSAValue, tuple[DType, int]] = {}

    def take(self, dtype: DType, elements: int = 0) -> SSAValue:
        free = (x for x, holders in self.holders.items() if not holders and self._kinds[x] == (dtype, elements))
        buffer = next(free, None) or self.allocate(dtype, elements)
        self.holders[buffer], self._kinds[buffer] = 1, (dtype, elements)
        return buffer

    def borrow(self, buffer: SSAValue) -> SSAValue:
        """Counts a buffer that it did not allocate as its own, until `reset`."""
        self.holders[buffer], self._kinds[buffer] = 1, (dtype_of(buffer), 0)
        self._borrowed.append(buffer)
        return buffer

    def reset(self) -> None:
        self.holders = {buffer: 0 for buffer in self.holders if buffer not in self._borrowed}
        self._borrowed.clear()

    def hold(self, buffer: SSAValue) -> SSAValue:
        if buffer in self.holders:
            self.holders[buffer] += 1
        return buffer

    def release(self, *buffers: SSAValue) -> None:
        for buffer in buffers:
            if buffer in self.holders:
                self.holders[buffer] -= 1

    def cast(
        self, buffer: SSAValue, dtype: DType, count: Index, into: SSAValue | None = None, elements: int = 0
    ) -> SSAValue:
        """Gives up `buffer` for one that holds it as `dtype`."""
        hops = list(pairwise(cast_route(dtype_of(buffer), dtype, self.arch)))
        for number, (_, to) in enumerate(hops, 1):
            converted = into if into and number == len(hops) else self.take(to, elements)
            emit(vector.CastOp, src=buffer, dst=converted, count=count)
            self.release(buffer)
            buffer = converted
        return buffer


def live_ops(body: Block) -> list[Operation]:
    """Those that the result is computed from, in order, and the yield."""
    needed, live = set[SSAValue](), list[Operation]()
    for op in reversed(body.ops):
        if op is body.last_op or needed.intersection(op.results):
            needed.update(op.operands)
            live.append(op)
    return live[::-1]


class Strided(NamedTuple):
    """How an instruction that takes one repeat for each line of a chunk finds an operand. Strides count blocks."""

    pointer: SSAValue
    block_stride: int
    repeat_stride: IndexLike

    def fields(self, role: str, strip: Index) -> dict[str, object]:
        """For the strip of the chunk that starts `strip` elements into each line."""
        strides = {f"{role}_block_stride": self.block_stride, f"{role}_repeat_stride": self.repeat_stride}
        return {role: offset(self.pointer, strip * self.block_stride), **strides}


@dataclass(frozen=True)
class Extent:
    """The lines of a chunk, which lie `pitch` elements apart. `width` of each is worked on, filler included."""

    lines: Index
    pitch: Index
    width: Index
    count: Index
    """From the first element to the last."""

    def dense(self, pointer: SSAValue) -> Strided:
        return Strided(pointer, 1, self.pitch // dtype_of(pointer).c0)


class Evaluation:
    """Each of the body's arguments is built when it is needed.

    `sources` give a buffer with all the chunk's elements. `broadcasts` give only the distinct values, in the type that
    is asked for. Arithmetic reads those by stride, and they are expanded only for other instructions.
    """

    def __init__(
        self,
        body: Block,
        sources: Mapping[SSAValue, Callable[[], SSAValue]],
        broadcasts: Mapping[SSAValue, Callable[[DType], Strided]],
        scratch: Scratch,
        extent: Extent,
    ) -> None:
        self.sources, self.scratch, self.extent, self.count = sources, scratch, extent, extent.count
        ops = [op for op in live_ops(body) if not isinstance(op, arith.ConstantOp | arith.CmpfOp)]
        results = (result for op in ops for result in op.results)
        widened = {x: broadcasts[before_widening(x)] for x in results if before_widening(x) in broadcasts}
        self.broadcasts = {**broadcasts, **widened}
        self.ops = [op for op in ops if not widened.keys() & op.results]
        self.values: dict[SSAValue, SSAValue] = {}
        self.uses = Counter(operand for op in self.ops for operand in _elements_read_by(op))

    def into(self, out: SSAValue | None) -> SSAValue:
        """The buffer with the result. It is `out` if there is one, unless no instruction was left to write there."""
        *steps, last = self.ops
        for op in steps:
            if not (op.name in _UNARY | _BINARY or isinstance(op, (*CONVERSIONS, arith.SelectOp))):
                known = ", ".join(
                    sorted((*_UNARY, *_BINARY, *EXPANDED, *(x.name for x in CONVERSIONS), "arith.select"))
                )
                raise UnsupportedError(located(op, f"the vector cores have no {op.name}; a map may use {known}"))
            try:
                self.values[op.results[0]] = self._step(op, out if op.results[0] is last.operands[0] else None)
            except UnsupportedError as error:
                raise UnsupportedError(located(op, str(error))) from None
        return self._operand(last.operands[0], type_of(last.operands[0]), out)

    def _step(self, op: Operation, into: SSAValue | None) -> SSAValue:
        dtype = type_of(op.results[0])
        if isinstance(op, CONVERSIONS):
            return self._operand(op.operands[0], dtype, into)
        kind = (_UNARY | _BINARY).get(op.name, vector.SelectOp)
        working = self._working_type(kind, dtype)
        target = into if working == dtype else None
        if isinstance(op, arith.SelectOp):
            result = self._select(op, working, target)
        elif op.name in _UNARY:
            result = self._emit(kind, working, target, {"src": op.operands[0]})
        else:
            result = self._binary(op, working, target)
        return self.scratch.cast(result, dtype, self.count, into)

    def _working_type(self, kind: type[vector.VectorOp], dtype: DType) -> DType:
        """A float type that the instruction lacks is widened, and rounded again after it."""
        if (kind.name.removeprefix("vector."), dtype.name) in self.scratch.arch.vector_elements_per_cycle:
            return dtype
        if not dtype.is_float:
            raise UnsupportedError(f"architecture {self.scratch.arch} has no {kind.name} on {dtype}")
        return dtype.accumulator

    def _binary(self, op: Operation, dtype: DType, into: SSAValue | None) -> SSAValue:
        kind, (lhs, rhs) = _BINARY[op.name], op.operands
        if op.name in _COMMUTATIVE and constant_in(lhs) is not None:
            lhs, rhs = rhs, lhs
        scalar = constant_in(rhs)
        if scalar is None and (lhs in self.broadcasts or rhs in self.broadcasts):
            return self._strided(kind, dtype, into, lhs, rhs)
        if scalar is None or kind is vector.DivOp:
            return self._emit(kind, dtype, into, {"lhs": lhs, "rhs": rhs})
        if kind is vector.SubOp:
            kind, scalar = vector.AddOp, -scalar
        return self._emit(kind, dtype, into, {"lhs": lhs}, scalar=ScalarAttr(scalar))

    def _strided(self, kind: type[vector.BinaryOp], dtype: DType, into: SSAValue | None, *sides: SSAValue) -> SSAValue:
        scratch, extent = self.scratch, self.extent
        full = {x: extent.dense(self._operand(x, dtype)) for x in sides if x not in self.broadcasts}
        lhs, rhs = (full.get(x) or self.broadcasts[x](dtype) for x in sides)
        scratch.release(*(operand.pointer for operand in full.values()))  # Only a full operand may be overwritten.
        dst = into or scratch.take(dtype)
        scratch.release(*(operand.pointer for x, operand in zip(sides, (lhs, rhs), strict=True) if x not in full))
        with pieces("strip", extent.width, dtype.elements(vector.REPEAT_BYTES)) as (strip, count):
            emit(
                vector.StridedOp,
                arithmetic=ArithmeticAttr(Arithmetic(kind.name.removeprefix("vector."))),
                **lhs.fields("lhs", strip) | rhs.fields("rhs", strip),
                dst=offset(dst, strip),
                dst_repeat_stride=extent.dense(dst).repeat_stride,
                repeats=extent.lines,
                count=count,
            )
        return dst

    def _expanded(self, values: Strided, into: SSAValue | None) -> SSAValue:
        dtype, extent = dtype_of(values.pointer), self.extent
        dst = into or self.scratch.take(dtype)
        with pieces("strip", extent.width, dtype.elements(vector.REPEAT_BYTES)) as (strip, count):
            emit(
                vector.CopyOp,
                **values.fields("src", strip),
                dst=offset(dst, strip),
                dst_block_stride=1,
                dst_repeat_stride=extent.dense(dst).repeat_stride,
                repeats=extent.lines,
                blocks=count // dtype.c0,
            )
        self.scratch.release(values.pointer)
        return dst

    def _select(self, op: arith.SelectOp, dtype: DType, into: SSAValue | None) -> SSAValue:
        left, right, if_true, if_false = _elements_read_by(op)
        predicate = arith.CMPF_COMPARISON_OPERATIONS[cast(arith.CmpfOp, op.cond.owner).predicate.value.data]
        if predicate in _NEGATIONS:
            predicate, if_true, if_false = _NEGATIONS[predicate], if_false, if_true
        if predicate not in _PREDICATES:
            raise UnsupportedError(f"the vector cores cannot compare by {predicate}")
        comparison, is_mirrored = _PREDICATES[predicate]
        sides = {"lhs": right, "rhs": left} if is_mirrored else {"lhs": left, "rhs": right}
        mask, compared = self.scratch.take(I8), self._working_type(vector.CompareOp, type_of(left))
        whole_repeats = round_up(self.count, compared.elements(vector.REPEAT_BYTES))  # Compare leaves out a remainder.
        self._emit(vector.CompareOp, compared, mask, sides, comparison=ComparisonAttr(comparison), count=whole_repeats)
        result = self._emit(vector.SelectOp, dtype, into, {"lhs": if_true, "rhs": if_false}, mask=mask)
        self.scratch.release(mask)
        return result

    def _emit(
        self,
        kind: type[vector.VectorOp],
        dtype: DType,
        into: SSAValue | None,
        elements: dict[str, SSAValue],
        **more: object,
    ) -> SSAValue:
        operands = {field: self._operand(element, dtype) for field, element in elements.items()}
        self.scratch.release(*operands.values())
        return emit(kind, dst=into or self.scratch.take(dtype), **operands, **{"count": self.count, **more}).dst

    def _operand(self, element: SSAValue, dtype: DType, into: SSAValue | None = None) -> SSAValue:
        """A buffer with `element` as `dtype`, which the caller releases."""
        scratch = self.scratch
        if (value := constant_in(element)) is not None:
            wide = type_of(element).accumulator
            filled = into if into and dtype == wide else scratch.take(wide)
            emit(vector.DupOp, dst=filled, count=self.count, scalar=ScalarAttr(value))
            return scratch.cast(filled, dtype, self.count, into)
        if element in self.broadcasts:
            wide = type_of(element).accumulator
            expanded = self._expanded(self.broadcasts[element](wide), into if dtype == wide else None)
            return scratch.cast(expanded, dtype, self.count, into)
        if element not in self.values and element not in self.sources:
            raise UnsupportedError("a map's body can use only its arguments and constants")
        buffer = self.values.pop(element, None) or self.sources[element]()
        self.uses[element] -= 1
        if self.uses[element]:
            self.values[element] = scratch.hold(buffer)
        return scratch.cast(buffer, dtype, self.count, into)


def _elements_read_by(op: Operation) -> list[SSAValue]:
    """A comparison is made anew for each select, since a mask is no matrix."""
    if not isinstance(op, arith.SelectOp):
        return list(op.operands)
    if not isinstance(op.cond.owner, arith.CmpfOp):
        raise UnsupportedError(located(op, "in a map, a select's condition must come straight from arith.cmpf"))
    return [*op.cond.owner.operands, op.lhs, op.rhs]
