"""Converts the operands a stretch of K at a time, so that the multiply starts before the conversion ends."""

from dataclasses import dataclass
from typing import cast

from xdsl.dialects import func, scf
from xdsl.rewriter import Rewriter

from ...dialects import dma, tile
from ...dialects.errors import UnsupportedError
from ...dialects.machine import CoreKind, ceil_div, round_up
from ...dialects.spec.factors import Factor
from ...dialects.support.attributes import CountAttr, target_of
from ...dialects.support.instruction import ancestors
from ...dialects.support.location import located
from ...dialects.support.syntax import INDEX
from ...dialects.vector import BLOCKS_PER_REPEAT, MAX_REPEATS
from ..mapping.pad import workspace_for
from ..mapping.spread import conversion_room
from ..support.buffers import cores
from ..support.builder import Index, before, emit, even_share, for_, if_, maximum, minimum, select
from ..support.matrix import Matrix, accessors_of
from ..support.rewriting import KernelPass
from ..support.walk import find, positions_in

_TALLEST_PIECE = 240
"""Lines: the most that the 8-bit repeat stride of a vector copy steps over."""


@dataclass(frozen=True)
class OverlapPass(KernelPass):
    """Replaces each `tile.pad` that has phases, of A and B together, with a vector section that publishes each phase.

    Phase p converts the p-th stretch of every slice of K. A cube core acquires each phase just before its first load
    from it, so it must take its K tiles in order.
    """

    name = "cubeline-overlap"
    needs = {tile.TasksOp: "distribute or cubeline-split-k"}  # noqa: RUF012

    def rewrite(self, kernel: func.FuncOp) -> bool:
        if not (pads := [op for op in find(kernel, tile.PadOp) if op.phases]):
            return False
        load = _first_load(pads, kernel)
        with before(pads[-1]):
            phases, count = _Phases.of(pads[0]), Index.of(pads[0].cores)
            staged = [workspace_for(pad) for pad in pads]
            with cores(CoreKind.VECTOR, count) as core, for_("phase", 0, phases.count) as phase:
                shares = [_Conversion(*pair, phases, phase, len(pads)) for pair in zip(pads, staged, strict=True)]
                # Each conversion goes on round the cores where the last one stopped.
                taken = phase * sum((share.pieces for share in shares), Index(0))
                for share in shares:
                    share.emit((core + count - taken % count) % count)
                    taken += share.pieces
                emit(tile.PublishOp)
        for pad, matrix in zip(pads, staged, strict=True):
            Rewriter.replace_op(pad, (), [matrix.value])
        _acquire_each_phase(load, phases)
        return True


def _first_load(pads: list[tile.PadOp], kernel: func.FuncOp) -> tile.CopyOp:
    loads = sorted((user for pad in pads for user in accessors_of(pad.result)), key=positions_in(kernel).__getitem__)
    is_one_step = len(loads) == len(pads) and len({load.parent for load in loads}) == 1
    agree = len({(*pad.phases, pad.cores) for pad in pads}) == 1
    if not (is_one_step and agree and isinstance(loads[0], tile.CopyOp)):
        message = "matrices that are padded in phases must be the operands of one tiled multiply, with the same phases"
        raise UnsupportedError(located(pads[0], message))
    return loads[0]


def _factor(pad: tile.PadOp) -> Factor:
    source = Matrix(pad.source)
    return Factor("a" if cast(CountAttr, pad.k_axis).data else "b", source.dtype, source.layout)


@dataclass(frozen=True)
class _Phases:
    count: Index
    slices: Index
    k: Index
    k_tile: Index
    steps: Index
    """The K tiles of the shortest slice, which the phases share evenly. The last takes a longer slice's rest."""

    @staticmethod
    def of(pad: tile.PadOp) -> "_Phases":
        (wanted, slices, k_tile), k = map(Index.of, pad.phases), _factor(pad).orient(*Matrix(pad.source).shape)[1]
        steps = maximum(ceil_div(k, k_tile) // slices, 1)
        return _Phases(minimum(wanted, steps).named("phases"), slices, k, k_tile, steps)

    def stretch(self, phase: Index, part: Index) -> tuple[Index, Index]:
        """Where in K a phase of one slice starts, and how deep it is."""
        first, tiles = even_share(ceil_div(self.k, self.k_tile), self.slices, part)
        begin = ceil_div(phase * self.steps, self.count)
        end = select(phase + 1 < self.count, ceil_div((phase + 1) * self.steps, self.count), tiles)
        start = (first + begin) * self.k_tile
        return start, minimum((end - begin) * self.k_tile, self.k - start)

    def starts_at(self, step: Index) -> Index:
        return (step < self.steps) & (step * self.count % self.steps < self.count)


class _Conversion:
    """One phase of one operand, in pieces as long as fit UB, and short enough for every core to get one."""

    def __init__(self, pad: tile.PadOp, dst: Matrix, phases: _Phases, phase: Index, sharers: int) -> None:
        src = Matrix(pad.source)
        self.src, self.dst = src, dst
        self.phases, self.phase, self.count = phases, phase, Index.of(pad.cores)
        self.factor = _factor(pad)
        self.side = self.factor.orient(*src.shape)[0]
        outer, inner = src.layout.outer_inner(*self.factor.orient(self.side, phases.stretch(phase, Index(0))[1]))

        self.room = room = conversion_room(target_of(pad), src, dst, sharers)
        longest = min(room // BLOCKS_PER_REPEAT // src.dtype.c0, MAX_REPEATS) * src.dtype.c0
        self.across = maximum(ceil_div(inner, longest), 1)
        self.length = maximum(round_up(ceil_div(inner, self.across), src.dtype.c0), src.dtype.c0)
        columns = self.across * phases.slices * src.matrices
        tallest = minimum(Index(room) // self.length // BLOCKS_PER_REPEAT * BLOCKS_PER_REPEAT, _TALLEST_PIECE)
        rounds = maximum(ceil_div(ceil_div(outer, tallest) * columns, self.count), 1)
        even = ceil_div(outer, maximum(rounds * self.count // maximum(columns, 1), 1))
        self.lines = maximum(minimum(round_up(even, BLOCKS_PER_REPEAT), tallest), BLOCKS_PER_REPEAT)
        self.down = ceil_div(outer, self.lines)
        self.pieces = self.down * columns

    def emit(self, first_piece: Index) -> None:
        layout, orient, slices = self.src.layout, self.factor.orient, self.phases.slices
        with for_("piece", first_piece, self.pieces, self.count) as piece:
            stretch = piece // (self.down * self.across)
            start, depth = self.phases.stretch(self.phase, stretch % slices)
            place = *orient(Index(0), start), *orient(self.side, depth), stretch // slices
            src, dst = self.src.slice(*place), self.dst.slice(*place)
            line, offset = piece // self.across % self.down * self.lines, piece % self.across * self.length
            lines, length = src.lines_and_length
            with if_((line < lines) & (offset < length)):  # A later slice can be shorter than the first.
                size = minimum(self.lines, lines - line), minimum(self.length, length - offset)
                part = *layout.outer_inner(line, offset), *layout.outer_inner(*size)
                emit(tile.CopyOp, src=src.slice(*part).value, dst=dst.slice(*part).value, room=self.room)


def _acquire_each_phase(load: tile.CopyOp, phases: _Phases) -> None:
    """A core's n-th load is from no later a place in its slice than the n-th tile, so their count tells the phase."""
    stage = load.parent_op()
    first = next(iter(stage.body.block.ops)) if isinstance(stage, tile.AheadOp) else load
    with before(first), if_(phases.starts_at(Index(dma.TurnOp.of(INDEX).result).named("loads"))):
        emit(tile.AcquireOp)
    tasks = [loop for loop in ancestors(load) if isinstance(loop, scf.ForOp)][-1]
    with before(tasks), if_(Index.of(tasks.lb) >= tasks.ub), for_("phase", 0, phases.count):
        emit(tile.AcquireOp)  # The others' barrier counts on an idle core too.
