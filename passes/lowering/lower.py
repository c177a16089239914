"""Chooses the instructions for each `tile` op."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import cube, dma, tile, vector
from ...dialects.errors import InputError, UnsupportedError
from ...dialects.machine import CoreKind, DType, Memory, round_up
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp, Transfer, core_kind_in, section_of
from ...dialects.support.location import located
from ..support.buffers import allocate, invariant, next_slot_of_new_ring
from ..support.builder import DISJOINT, Index, emit, offset
from ..support.matrix import Matrix, pitch_of
from ..support.rewriting import KernelPass, Pattern, too_early
from ..support.walk import find, ops_in
from ..synchronising.marker import UNSYNCHRONISED
from .conversion import convert_to_fractals
from .elementwise import lower_maps
from .loads import load_table, load_to_l0
from .multiply import multiply, require_whole_in_l0, write_out
from .reads import copy_fractals, read_to_l1

_NAME = "cubeline-lower"


class PlaceBuffer(Pattern[tile.BufferOp]):
    def rewrite(self, op: tile.BufferOp, rewriter: PatternRewriter) -> None:
        matrix, section, name = Matrix(op.result), section_of(op), op.result.name_hint
        dtype, layout, memory = matrix.dtype, matrix.layout, matrix.memory
        if memory is Memory.L0C:
            raise too_early(op, "tile", _NAME)
        if op.capacity:  # As one line.
            lines, length = Index(1), invariant(op.capacity, op, "the capacity")
        elif section is None:
            lines, length = matrix.lines_and_length
        else:
            lines, length = layout.outer_inner(*(invariant(size, op, "the room") for size in matrix.room))
        if memory is Memory.UB:
            size = length if op.capacity else lines * pitch_of(layout, *layout.outer_inner(lines, length))
            pointer = _place_in_ub(name, dtype, size, op.slot_count)
            rewriter.replace(op, (), [Matrix.view(pointer, layout, *matrix.shape, None, pitched=True).value])
            return
        if layout.is_fractal:  # In whole squares it can be either operand, with or without a transpose.
            stride = round_up(lines, dtype.square)
            size = stride * round_up(length, dtype.square)
        else:
            stride, size = length, length * lines
        if section is None:
            pointer = allocate(name, dtype, memory, size)
        elif memory is Memory.GM:
            pointer = next_slot_of_new_ring(name, dtype, memory, size * section.count, op.slot_count)
            pointer = offset(pointer, size * section.core)
        else:
            pointer = next_slot_of_new_ring(name, dtype, memory, size, op.slot_count)
        rewriter.replace(op, (), [Matrix.view(pointer, layout, *matrix.shape, stride).value])


def _place_in_ub(name: str | None, dtype: DType, size: Index, slots: int) -> SSAValue:
    """Compare reads on to the end of a repeat. A lone slot needs no turn, so a stage that runs ahead can use it."""
    pointer = next_slot_of_new_ring(name, dtype, Memory.UB, size + dtype.elements(vector.REPEAT_BYTES), slots)
    return pointer if slots > 1 else dma.buffer_of(pointer)


class KeepOrder(Pattern[tile.ShuffleOp]):
    """If `cubeline-shuffle-k` was left out."""

    def rewrite(self, op: tile.ShuffleOp, rewriter: PatternRewriter) -> None:
        rewriter.replace(op, (), [op.step])


class DropPrefetch(Pattern[tile.PrefetchOp]):
    """If `cubeline-prefetch` was left out."""

    def rewrite(self, op: tile.PrefetchOp, rewriter: PatternRewriter) -> None:
        rewriter.erase(op)


class LowerMma(Pattern[tile.MmaOp]):
    def rewrite(self, op: tile.MmaOp, rewriter: PatternRewriter) -> None:
        _require_kind(op, CoreKind.CUBE)
        if not op.is_in_l0:
            raise UnsupportedError(located(op, "operands in gm or l1 need an accumulator that is a tile.buffer"))
        multiply(op)
        rewriter.erase(op)


class LowerStore(Pattern[tile.StoreOp]):
    def rewrite(self, op: tile.StoreOp, rewriter: PatternRewriter) -> None:
        _require_kind(op, CoreKind.CUBE)
        write_out(op)
        rewriter.erase(op)


class LowerFill(Pattern[tile.FillOp]):
    def rewrite(self, op: tile.FillOp, rewriter: PatternRewriter) -> None:
        _require_kind(op, CoreKind.CUBE)
        dst = Matrix(op.dst)
        count = dst.stride * round_up(dst.lines_and_length[1], dst.dtype.c0)
        emit(cube.FillOp, dst=dst.pointer, count=count, scalar=op.scalar)
        rewriter.erase(op)


class LowerCopy(Pattern[tile.CopyOp]):
    def rewrite(self, op: tile.CopyOp, rewriter: PatternRewriter) -> None:
        src, dst = Matrix(op.src), Matrix(op.dst)
        if op.is_conversion and op.room is None:
            raise too_early(op, "distribute or cubeline-handoff", _NAME)
        _require_kind(op, CoreKind.VECTOR if op.is_conversion else CoreKind.CUBE)
        if op.room:
            convert_to_fractals(src, dst, Index.of(op.room))
        elif dst.memory is Memory.GM:
            _require_path_to_gm(op)
            copy_fractals(src, dst)
        elif dst.memory is Memory.L1:
            with _keeping_disjoint(op):
                read_to_l1(src, dst, Index.of(op.line_reads) if op.line_reads else None)
        elif dst.memory in (Memory.BT, Memory.FB):
            load_table(src, dst)
        else:
            require_whole_in_l0(dst, op)
            load_to_l0(src, dst, target_of(op).arch)
        rewriter.erase(op)


def _require_path_to_gm(op: tile.CopyOp) -> None:
    if (Memory.L1, Memory.GM) not in (arch := target_of(op).arch).routes:
        raise UnsupportedError(located(op, f"architecture {arch} cannot copy from l1 to gm"))


@contextmanager
def _keeping_disjoint(op: tile.CopyOp) -> Generator[None]:
    """If a copy writes beside the one before it, so do the transfers that are built for it."""
    earlier = op.prev_op
    yield
    built = op.prev_op
    while DISJOINT in op.attributes and built is not None and built is not earlier:
        for transfer in find(built, Transfer):
            transfer.attributes[DISJOINT] = UnitAttr()
        built = built.prev_op


def _require_kind(op: tile.MmaOp | tile.StoreOp | tile.CopyOp | tile.FillOp, kind: CoreKind) -> None:
    if core_kind_in(op.parent) is not kind:
        raise InputError(located(op, f"this {op.name} is work for a {kind} core, and lies where none runs it"))


def _points_into(pointer: SSAValue, bases: set[SSAValue]) -> bool:
    return pointer in bases or (isinstance(pointer.owner, dma.AtOp) and _points_into(pointer.owner.base, bases))


@dataclass(frozen=True)
class LowerPass(KernelPass):
    """Replaces matrices with pointers, and the ops on them with `dma`, `cube` and `vector` instructions.

    A `tile.buffer` becomes a multi-buffer outside all loops. A map becomes a double-buffered loop over chunks, which
    are as large as the rest of its section leaves room for in UB.
    """

    name = _NAME
    needs = {  # noqa: RUF012
        tile.Im2colOp: "im2col",
        tile.PadOp: "pad or cubeline-overlap",
        tile.LoadOp: "tile",
        tile.TasksOp: "distribute or cubeline-split-k",
    }
    # A multiply looks at the copies that feed it.
    patterns = PlaceBuffer(), KeepOrder(), DropPrefetch(), LowerMma(), LowerStore(), LowerFill(), LowerCopy()

    def rewrite(self, kernel: func.FuncOp) -> bool:
        if not any(isinstance(op, _LOWERED) for op in ops_in(kernel)):
            return False
        for op in find(kernel, tile.MapOp):
            if core_kind_in(op.parent) is not CoreKind.VECTOR:
                raise too_early(op, "handoff" if section_of(op) else "distribute", self.name)
        uncached = {view.pointer for view in find(kernel, tile.ViewOp) if view.bypass_l2}
        super().rewrite(kernel)
        for section in find(kernel, CoresOp):
            lower_maps(section)
        for transfer in find(kernel, Transfer):
            if _points_into(transfer.src, uncached) or _points_into(transfer.dst, uncached):
                transfer.bypass_l2 = UnitAttr()
        kernel.attributes[UNSYNCHRONISED] = UnitAttr()
        return True


_LOWERED = tile.ViewOp | tile.BufferOp | tile.ShuffleOp
