"""Shares the K of a block among several cores, and sums their parts on the vector cores."""

from dataclasses import dataclass

from xdsl.dialects import func, scf
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ..dialects import tile
from ..dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, Layout, Memory, ceil_div, round_up
from ..dialects.spec.schedule import Split, Structure
from .builder import (
    Index,
    after,
    at,
    before,
    emit,
    even_share,
    first_match,
    if_,
    inside,
    maximum,
    minimum,
    offset,
    param,
    select,
)
from .distribute import TASKS
from .kernel import (
    KernelPass,
    Replay,
    allocate,
    cores,
    enclosing_loops,
    enclosing_section,
    find,
    has_label,
    induction,
)
from .matrix import Matrix, Output
from .spread import MIN_CHUNK, dealt, spread_map

_CHUNKS_IN_UB = 768
"""How many of the smallest chunks CATLASS holds in UB at once, over all slices."""


@dataclass(frozen=True)
class SplitKPass(KernelPass):
    """Cuts K into whole tiles' worth for several cores. Their sums wait in the workspace, and are added in order.

    With `slices`, every block is cut into `split_k` even slices, the first ones taking the remainder. With `stream`,
    the K tiles of the last, partial round of blocks are shared evenly by all cores, `stream_lead` blocks before
    their end.
    """

    name = "cubeline-split-k"

    def applies_to(self, structure: Structure) -> bool:
        return structure.split is not Split.NONE

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for store in find(kernel, tile.StoreOp):
            loops = [loop for loop in enclosing_loops(store) if has_label(loop, TASKS)]
            if loops and isinstance(product := store.src.owner, tile.ProductOp):
                split = _slice_every_block if structure.split is Split.SLICES else _stream_last_round
                split(loops[0], product, store, structure)


def _slice_every_block(loop: scf.ForOp, product: tile.ProductOp, store: tile.StoreOp, structure: Structure) -> None:
    section, output = enclosing_section(loop), Output.of(store)
    c, blocks = output.dst.whole, Index.of(loop.ub)
    with before(section):
        slices, matrix_size = param("split_k"), c.rows * c.cols
        plane_size = matrix_size * c.batch
        partials = allocate("partials", tile.kind_of(product.result).dtype, Memory.GM, plane_size * slices)

    def plane(pointer: SSAValue) -> Matrix:
        return Matrix.view(
            pointer, Layout.ROW, c.rows, c.cols, c.cols, batch_stride=matrix_size if c.is_batched else None
        )

    with before(loop):
        _set_range(loop, Index.of(loop.lb), blocks * slices, Index.of(loop.step))
    task, users = Index(induction(loop)), _users(loop)
    with at(InsertPoint.at_start(loop.body.block)):
        _redirect(loop, users, (task % maximum(blocks, 1)).named("block"))
        part = (task // maximum(blocks, 1)).named("slice")
    with before(product):
        _narrow(product, *even_share(ceil_div(Matrix(product.a).cols, param("k1")), slices, part))
    with before(store):
        Output(plane(offset(partials, part * plane_size)).sliced_by(output.dst.slices)).store(product.result)
    Rewriter.erase_op(store)

    with after(section):
        if output.inputs:
            spread_map(output.whole, plane(partials), structure, (slices, plane_size))
            return
        with cores(CoreKind.VECTOR, structure) as (core, count):
            src, dst = (
                Matrix.view(pointer, Layout.ROW, 1, plane_size, plane_size) for pointer in (partials, c.pointer)
            )
            chunk = minimum(round_up(plane_size // count, MIN_CHUNK), Index(_CHUNKS_IN_UB) // slices * MIN_CHUNK)
            with dealt(dst, Index(1), maximum(chunk, MIN_CHUNK).named("chunk"), core, count) as place:
                Output(dst, (), output.epilogue).slice(*place).map(src.slice(*place), slices, plane_size)


@dataclass(frozen=True)
class _Stream:
    """The K tiles of the shared blocks, end to end."""

    cores: Index
    k_tiles: Index
    blocks: Index

    def share(self, core: Index) -> tuple[Index, Index]:
        start, length = even_share(self.blocks * self.k_tiles, self.cores, core)
        return start, start + length

    def owner(self, k_tile: Index) -> Index:
        total = self.blocks * self.k_tiles
        size, remainder = total // self.cores, total % self.cores
        in_long_shares = remainder * (size + 1)
        later = remainder + (k_tile - in_long_shares) // maximum(size, 1)
        return select(k_tile < in_long_shares, k_tile // (size + 1), later)


def _stream_last_round(loop: scf.ForOp, product: tile.ProductOp, store: tile.StoreOp, structure: Structure) -> None:
    section, output = enclosing_section(loop), Output.of(store)
    core, count, blocks = Index(section.core), Index.of(loop.step), Index.of(loop.ub)
    with before(section):
        rounds, width = (blocks // count).named("rounds"), param("n1")
        stream = _Stream(count, ceil_div(Matrix(product.a).whole.cols, param("k1")), blocks % count)
        # Slot `core + block` is unique, and puts a block's parts next to each other.
        slot_size = param("m1") * width
        partials = allocate("partials", tile.kind_of(product.result).dtype, Memory.GM, slot_size * count * 2)

    def partial(number: Index, like: Matrix) -> Matrix:
        return Matrix.view(offset(partials, number * slot_size), Layout.ROW, like.rows, like.cols, width)

    with after(section), cores(CoreKind.VECTOR, structure) as (reducer, _), if_(stream.blocks > 0):
        block = (stream.share(reducer // VECTOR_CORES_PER_CUBE)[1] - 1) // stream.k_tiles
        first, last = stream.owner(block * stream.k_tiles), stream.owner((block + 1) * stream.k_tiles - 1)
        following = select(block + 1 < stream.blocks, stream.owner((block + 1) * stream.k_tiles), count)
        replay = Replay(loop, {induction(loop): rounds * count + block})
        shared = Output(Matrix(replay(store.dst)), tuple(Matrix(replay(x)) for x in store.inputs), output.epilogue)
        reducers = (following - first) * VECTOR_CORES_PER_CUBE
        row, rows = even_share(shared.dst.rows, reducers, reducer - first * VECTOR_CORES_PER_CUBE)
        place = row, 0, rows, shared.dst.cols
        shared.slice(*place).map(partial(first + block, shared.dst).slice(*place), last - first + 1, slot_size)

    with before(loop):
        start, stop = stream.share(core)
        parts = select(stop > start, (stop - 1) // stream.k_tiles - start // stream.k_tiles + 1, 0).named("parts")
        earlier = maximum(rounds - param("stream_lead"), 0)
        _set_range(loop, Index(0), rounds + parts, Index(1))
        with if_((earlier + parts).equals(0)):
            emit(tile.PublishOp, buffer=partials)
    step, users = Index(induction(loop)), _users(loop)
    with at(InsertPoint.at_start(loop.body.block)):
        is_shared = ((step >= earlier) & (step < earlier + parts)).named("is_shared")
        block = start // stream.k_tiles + step - earlier
        own = core + select(step < earlier, step, step - parts) * count
        _redirect(loop, users, select(is_shared, rounds * count + block, own).named("block"))
    with before(product):
        begin = select(is_shared, maximum(start - block * stream.k_tiles, 0), 0)
        end = select(is_shared, minimum(stop - block * stream.k_tiles, stream.k_tiles), stream.k_tiles)
        _narrow(product, begin, end - begin)
    with before(store):
        first_match(
            [(is_shared, lambda: Output(partial(core + block, output.dst)).store(product.result))],
            lambda: output.store(product.result),
        )
    Rewriter.erase_op(store)
    with inside(loop.body), if_((step + 1).equals(earlier + parts)):
        emit(tile.PublishOp, buffer=partials)


def _set_range(loop: scf.ForOp, start: Index, stop: Index, step: Index) -> None:
    loop.operands = [start.ssa, stop.ssa, step.ssa]


def _users(loop: scf.ForOp) -> set[Operation]:
    return {use.operation for use in induction(loop).uses}


def _redirect(loop: scf.ForOp, users: set[Operation], block: Index) -> None:
    """Makes the ops that took the loop's counter as a block's number take `block`."""
    induction(loop).replace_uses_with_if(block.ssa, lambda use: use.operation in users)


def _narrow(product: tile.ProductOp, first_tile: Index, tiles: Index) -> None:
    a, b, k1 = Matrix(product.a), Matrix(product.b), param("k1")
    start = (first_tile * k1).named("k_start")
    depth = minimum(tiles * k1, a.cols - start).named("k_length")
    product.operands = [a.slice(0, start, a.rows, depth).value, b.slice(start, 0, depth, b.cols).value]
