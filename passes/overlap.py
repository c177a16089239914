"""Converts the operands a stretch of K at a time, so that the multiply starts before the conversion ends."""

from dataclasses import dataclass

from xdsl.dialects import func, scf
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ..dialects import dma, tile
from ..dialects.machine import CoreKind, ceil_div, round_up
from ..dialects.spec.factors import Factor
from ..dialects.spec.schedule import Structure
from ..dialects.support.attributes import target_of
from ..dialects.support.instruction import CoresOp
from ..dialects.vector import BLOCKS_PER_REPEAT, MAX_REPEATS
from .builder import Index, before, emit, even_share, for_, if_, maximum, minimum, param, select
from .distribute import TASKS
from .kernel import KernelPass, cores, enclosing_section, find, has_label
from .matrix import Matrix, factor_loads
from .spread import conversion_buffer_bytes

_TALLEST_PIECE = 240
"""Lines: the most that the 8-bit repeat stride of a vector copy steps over."""


@dataclass(frozen=True)
class OverlapPass(KernelPass):
    """Replaces the conversions of A and B to fractals with one section, which works in `pad_phases` phases.

    Phase p converts the p-th stretch of every slice of K, of both operands, and publishes it. A cube core acquires
    each phase just before its first load from it.
    """

    name = "cubeline-overlap"

    def applies_to(self, structure: Structure) -> bool:
        return structure.has_pad_phases

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        loads = list(factors := factor_loads(kernel))
        staged = {Matrix(load.src).root.pointer: factor.name for load, factor in factors.items()}
        conversions = [copy for copy in find(kernel, tile.CopyOp) if Matrix(copy.dst).root.pointer in staged]
        if not conversions:
            return
        section, buffer = enclosing_section(loads[0]), Matrix(conversions[0].dst).root.pointer
        with before(enclosing_section(conversions[-1])):
            phases = _Phases.of_launch()
            with cores(CoreKind.VECTOR, structure) as (core, count), for_("phase", 0, phases.count) as phase:
                deals = [
                    _Deal(copy, staged[Matrix(copy.dst).root.pointer], phases, phase, count, len(conversions))
                    for copy in conversions
                ]
                # Each deal goes on round the cores where the last one stopped.
                dealt = phase * sum((deal.pieces for deal in deals), Index(0))
                for deal in deals:
                    deal.emit((core + count - dealt % count) % count)
                    dealt += deal.pieces
                emit(tile.PublishOp, buffer=buffer)
        for copy in conversions:
            Rewriter.erase_op(enclosing_section(copy))
        _acquire_each_phase(section, loads, phases, buffer)


@dataclass(frozen=True)
class _Phases:
    count: Index
    k_tiles: Index
    steps: Index
    """The K tiles of the shortest slice, which the phases share evenly. The last takes a longer slice's rest."""

    @staticmethod
    def of_launch() -> "_Phases":
        k_tiles = ceil_div(param("k"), param("k1"))
        steps = maximum(k_tiles // param("split_k"), 1)
        return _Phases(minimum(param("pad_phases"), steps).named("phases"), k_tiles, steps)

    def stretch(self, phase: Index, part: Index) -> tuple[Index, Index]:
        """Where in K a phase of one slice starts, and how deep it is."""
        first, tiles = even_share(self.k_tiles, param("split_k"), part)
        begin = ceil_div(phase * self.steps, self.count)
        end = select(phase + 1 < self.count, ceil_div((phase + 1) * self.steps, self.count), tiles)
        start = (first + begin) * param("k1")
        return start, minimum((end - begin) * param("k1"), param("k") - start)

    def starts_at(self, step: Index) -> Index:
        return (step < self.steps) & (step * self.count % self.steps < self.count)


class _Deal:
    """One phase of one operand, in pieces as long as fit UB, and short enough for every core to get one."""

    def __init__(
        self, copy: tile.CopyOp, name: str, phases: _Phases, phase: Index, count: Index, conversions: int
    ) -> None:
        self.src, self.dst = src, _ = Matrix(copy.src).whole, Matrix(copy.dst).whole
        self.phases, self.phase, self.count = phases, phase, count
        self.factor = Factor(name, src.dtype, src.layout)
        self.side = self.factor.orient(src.rows, src.cols)[0]
        outer, inner = src.layout.outer_inner(*self.factor.orient(self.side, phases.stretch(phase, Index(0))[1]))

        room = src.dtype.elements(conversion_buffer_bytes(target_of(copy), False, conversions))
        longest = min(room // BLOCKS_PER_REPEAT // src.dtype.c0, MAX_REPEATS) * src.dtype.c0
        self.across = maximum(ceil_div(inner, longest), 1)
        self.length = maximum(round_up(ceil_div(inner, self.across), src.dtype.c0), src.dtype.c0)
        columns = self.across * param("split_k") * src.batch
        tallest = minimum(Index(room) // self.length // BLOCKS_PER_REPEAT * BLOCKS_PER_REPEAT, _TALLEST_PIECE)
        rounds = maximum(ceil_div(ceil_div(outer, tallest) * columns, count), 1)
        even = ceil_div(outer, maximum(rounds * count // maximum(columns, 1), 1))
        self.lines = maximum(minimum(round_up(even, BLOCKS_PER_REPEAT), tallest), BLOCKS_PER_REPEAT)
        self.down = ceil_div(outer, self.lines)
        self.pieces = self.down * columns

    def emit(self, first_piece: Index) -> None:
        layout, orient, slices = self.src.layout, self.factor.orient, param("split_k")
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
                emit(tile.CopyOp, src=src.slice(*part).value, dst=dst.slice(*part).value)


def _acquire_each_phase(section: CoresOp, loads: list[tile.CopyOp], phases: _Phases, buffer: SSAValue) -> None:
    """A core's n-th load is from no later a place in its slice than the n-th tile, so its turn tells the phase."""
    first_in_block = {load.parent: load for load in reversed(loads)}
    for load in first_in_block.values():
        taken = Matrix(load.dst).root.pointer.owner
        assert isinstance(taken, dma.SlotOp)
        with before(load), if_(phases.starts_at(Index.of(taken.turn))):
            emit(tile.AcquireOp, buffer=buffer)
    tasks = next(loop for loop in find(section, scf.ForOp) if has_label(loop, TASKS))
    with before(tasks), if_(Index.of(tasks.lb) >= tasks.ub), for_("phase", 0, phases.count):
        emit(tile.AcquireOp, buffer=buffer)  # The others' barrier counts on an idle core too.
