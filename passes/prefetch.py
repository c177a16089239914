"""Has the vector cores bring the operands into L2, ahead of the cube cores."""

from contextlib import ExitStack
from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.ir import BlockArgument, SSAValue

from ..dialects import dma, sync, tile
from ..dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, DType, Memory, Pipe, ceil_div, round_up
from ..dialects.spec.schedule import Split, Structure
from .builder import Index, before, emit, if_, maximum, minimum, param, select
from .kernel import KernelPass, Replay, allocate, at_start, cores, enclosing_section, find, next_turn
from .matrix import Matrix, factor_loads


@dataclass(frozen=True)
class PrefetchPass(KernelPass):
    """Lets the cube cores find their tiles in L2, from which one core reads twice as fast as from HBM.

    The vector cores follow their cube core's loops and read tiles into UB, only to drop them. Of the first blocks
    that share a tile, one is picked to fetch it. Nothing waits for these reads, so they cannot change a result.
    """

    name = "cubeline-prefetch"

    def applies_to(self, structure: Structure) -> bool:
        return structure.prefetch

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        factors = factor_loads(kernel)
        loads = [load for load in factors if isinstance(Matrix(load.src).root.pointer, BlockArgument)]
        if not loads:
            return
        section, swizzle = enclosing_section(loads[0]), find(enclosing_section(loads[0]), tile.SwizzleOp)[0]
        with before(section), cores(CoreKind.VECTOR, structure) as (core, _), ExitStack() as nest:
            replay = Replay(section, {section.core: (core // VECTOR_CORES_PER_CUBE).named("cube_core")})
            replay.follow(swizzle, nest)
            # Stream-K starts a core among blocks whose tiles nobody has had a turn to fetch.
            is_early = next_turn() < (2 if structure.split is Split.STREAM else 0)
            replay.follow(loads[-1], nest)
            dropped = _buffers_to_drop_into(loads, replay)
            for load in loads:
                is_a = factors[load].name == "a"
                place, sharers = _place_among_sharers(swizzle, replay, is_a)
                place = select(is_early, place % sharers, place)
                _fetch(Matrix(replay(load.src)), dropped, is_a, place, sharers, core)


def _buffers_to_drop_into(loads: list[tile.CopyOp], replay: Replay) -> dict[DType, SSAValue]:
    """Tiles of one type share a buffer, since nobody reads them."""
    sizes: dict[DType, Index] = {}
    with at_start(enclosing_section(Matrix(replay(loads[0].src)).op)):
        for load in loads:
            ring, dtype = dma.buffer_of(Matrix(load.dst).root.pointer).owner, Matrix(load.dst).dtype
            assert isinstance(ring, dma.AllocOp)
            sizes[dtype] = maximum(sizes.get(dtype, Index(0)), Index.of(ring.size))
        return {dtype: allocate("dropped", dtype, Memory.UB, size) for dtype, size in sizes.items()}


def _fetch(src: Matrix, dropped: dict[DType, SSAValue], is_a: bool, place: Index, sharers: Index, core: Index) -> None:
    """The sharers take a panel's tiles in turn, and so do the two vector cores of each."""
    k_tile = sum((Index.of(op.col if is_a else op.row) for op in src.slices), Index(0)) // param("k1")
    is_this_siblings = ((k_tile // sharers + int(is_a) + core) % VECTOR_CORES_PER_CUBE).equals(0)
    with if_((k_tile % sharers).equals(place) & is_this_siblings):
        c0, (lines, length), stride = src.dtype.c0, src.lines_and_length, src.stride
        if src.layout.is_fractal:
            lines, length, stride = ceil_div(length, c0), lines * c0, stride * c0
        emit(sync.BarrierOp, on=sync.PipeAttr(Pipe.MTE2))  # Even copies that nobody reads may not overlap.
        ends = {"src": src.pointer, "dst": dropped[src.dtype]}
        emit(dma.CopyOp, **ends, bursts=lines, length=length, src_stride=stride, dst_stride=round_up(length, c0))


def _place_among_sharers(swizzle: tile.SwizzleOp, replay: Replay, is_a: bool) -> tuple[Index, Index]:
    """When this task reaches an operand's panel, counted in the tasks that share it; and how many do so first."""
    row, col, rows, cols, offset = map(
        replay.index, (swizzle.row, swizzle.col, swizzle.rows, swizzle.cols, swizzle.offset)
    )
    by_rows = replay.index(swizzle.direction).equals(0)
    across, onward = select(by_rows, row, col), select(by_rows, col, row)
    thickness, length = minimum(offset, select(by_rows, rows, cols)), select(by_rows, cols, rows)
    forward = select((across // offset % 2).equals(0), onward, length - 1 - onward)
    # A band's own panels are shared along it. The other operand's are shared across the first band.
    is_bands_own = replay.index(swizzle.direction).equals(int(not is_a))
    at_once = minimum(ceil_div(param("cores"), offset), length)
    return select(is_bands_own, forward, across), maximum(select(is_bands_own, at_once, thickness), 1)
