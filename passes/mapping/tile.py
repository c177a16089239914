"""Walks a multiply through L1 and L0."""

from collections import Counter
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import Rewriter

from ...dialects import dma, tile
from ...dialects.errors import InputError, UnsupportedError
from ...dialects.machine import (
    E8M0,
    FRACTAL_ROWS,
    SCALE,
    VECTOR_CORES_PER_CUBE,
    Layout,
    Memory,
    ceil_div,
    round_up,
)
from ...dialects.spec.factors import Factor
from ...dialects.support.attributes import CountAttr, mode_in, target_of
from ...dialects.support.instruction import memory_of
from ...dialects.support.location import located
from ...dialects.support.syntax import INDEX
from ..support.buffers import invariant, next_slot_of_new_ring
from ..support.builder import POOL, Index, before, emit, first_match, for_, if_, maximum, minimum, offset, pieces
from ..support.matrix import Matrix, accessors_of
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import enclosing_section, find, users_of
from .staging import L1Stage, Table, k_tiles_of, load_to_l0

_Range = tuple[Index, Index]
"""A start and a length."""


class StageInL1(Pattern[tile.LoadOp]):
    def rewrite(self, op: tile.LoadOp, rewriter: PatternRewriter) -> None:
        src, users = Matrix(op.src), accessors_of(op.result)
        roles = {
            Factor(name, src.dtype, src.layout, mode_in(mma.mode))
            for mma in users
            if isinstance(mma, tile.MmaOp)
            for name, operand in (("a", mma.a), ("b", mma.b))
            if Matrix(operand).origin is op
        }
        if len(roles) != 1:
            raise UnsupportedError(located(op, "what is loaded must be either the A or the B of some tile.mma"))
        [factor] = roles
        room = factor.orient(*(map(Index.of, op.room) if op.room else src.shape))
        line_reads = Index.of(op.line_reads) if op.line_reads else None
        stage = L1Stage(factor, room, op.slots.data if op.slots else 1, line_reads)
        rewriter.replace(op, (), [stage.load(src, target_of(op).arch).value])


class TileAccumulator(Pattern[tile.BufferOp]):
    """An accumulator's layout follows from the multiplies into it, so they and its stores are rewritten together."""

    def matches(self, op: tile.BufferOp) -> bool:
        return tile.kind_of(op.result).memory is Memory.L0C

    def rewrite(self, op: tile.BufferOp, rewriter: PatternRewriter) -> None:
        users = accessors_of(op.result)
        multiplies = [user for user in users if isinstance(user, tile.MmaOp)]
        for user in users:
            if isinstance(user, tile.MapOp):
                raise InputError(located(user, "cubeline-handoff must move this map before cubeline-tile runs"))
            if isinstance(user, tile.MmaOp) and (user.c is not op.result or user.is_in_l0):
                raise UnsupportedError(located(user, "a tile.buffer takes whole multiplies, of operands in gm or l1"))
        section = enclosing_section(op)
        earlier = set(find(section, dma.AllocOp))
        accumulator = _Accumulator(op, multiplies)
        for mma in multiplies:
            with before(mma):
                _Multiply(mma, accumulator).emit()
        for store in (user for user in users if isinstance(user, tile.StoreOp)):
            with before(store):
                _store(store, accumulator, unit_flag=any(mma.unit_flag for mma in multiplies))
        for user in users:
            Rewriter.erase_op(user)
        _erase_with_slices(op)
        if multiplies and any(shared := multiplies[0].staging.shared):
            _put_in_pools([alloc for alloc in find(section, dma.AllocOp) if alloc not in earlier], *shared)


def _put_in_pools(buffers: list[dma.AllocOp], in_l1: bool, in_l0: bool) -> None:
    """Each memory's first buffer joins the first of other multiplies, and so on."""
    counts = Counter[Memory]()
    for alloc in buffers:
        memory = memory_of(alloc.result)
        if in_l1 if memory is Memory.L1 else in_l0:
            alloc.attributes[POOL] = CountAttr(counts[memory])
            counts[memory] += 1


def _erase_with_slices(op: Operation) -> None:
    for part in users_of(op.results[0]):
        _erase_with_slices(part)
    Rewriter.erase_op(op)


def _factors(mma: tile.MmaOp) -> list[Factor]:
    factors = [
        Factor(name, x.dtype, x.layout, mode_in(mma.mode)) for name, x in (("a", Matrix(mma.a)), ("b", Matrix(mma.b)))
    ]
    for factor, origin in zip(factors, (Matrix(mma.a).origin, Matrix(mma.b).origin), strict=True):
        origin = Matrix(origin.left).origin if isinstance(origin, tile.JoinOp) else origin
        given = Matrix(origin.auxiliary).dtype if isinstance(origin, tile.DecodeOp) and origin.auxiliary else None
        if given != (factor.auxiliary and factor.auxiliary.dtype):
            has = "no scales or indices" if given is None else "scales" if given == E8M0 else "indices"
            raise InputError(located(mma, f"{factor.name.upper()} has {has}, which does not suit {factor.mode} mode"))
    return factors


class _Accumulator:
    """Mmad takes no strides, so each block of the sums lies on its own, padded as the operands are."""

    def __init__(self, op: tile.BufferOp, multiplies: list[tile.MmaOp]) -> None:
        self.op, self.matrix = op, Matrix(op.result)
        granules = {tuple(factor.side_granule for factor in _factors(mma)) for mma in multiplies}
        if len(granules) > 1:
            raise UnsupportedError(located(op, "the multiplies into this transpose different 8 or 4-bit operands"))
        self.granules = next(iter(granules), (FRACTAL_ROWS, FRACTAL_ROWS))
        self.room = [invariant(size, op, "the room") for size in self.matrix.room]
        self.block = [invariant(size, op, "a block") for size in op.blocks] or self.room
        self.block_size = round_up(self.block[0], self.granules[0]) * round_up(self.block[1], self.granules[1])
        down, self.across = map(ceil_div, self.room, self.block) if op.blocks else (Index(1), Index(1))
        size = self.block_size * down * self.across
        self.pointer = next_slot_of_new_ring("c_l0", self.matrix.dtype, Memory.L0C, size, op.slot_count)

    @contextmanager
    def blocks(self, axis: int) -> Generator[_Range]:
        """A loop over its blocks, down or across."""
        side = self.matrix.shape[axis]
        if not self.op.blocks:
            yield Index(0), side
            return
        with pieces(("l0_row", "l0_col")[axis], side, self.block[axis]) as piece:
            yield piece

    def at(self, down: _Range, across: _Range) -> Matrix:
        number = down[0] // self.block[0] * self.across + across[0] // self.block[1] if self.op.blocks else Index(0)
        pointer, stride = offset(self.pointer, number * self.block_size), round_up(down[1], self.granules[0])
        return Matrix.view(pointer, Layout.NZ, down[1], across[1], stride).named("sums")


class _Multiply:
    def __init__(self, op: tile.MmaOp, accumulator: _Accumulator) -> None:
        self.op, self.accumulator, self.arch = op, accumulator, target_of(op).arch
        self.factors, self.matrices = _factors(op), [Matrix(op.a), Matrix(op.b)]
        self.k1, self.k0 = (invariant(depth.ssa, op, "a tile's depth") for depth in k_tiles_of(op))

    def emit(self) -> None:
        op, accumulator = self.op, self.accumulator
        bias = op.bias and Table.load("bias", op.bias, accumulator.room[1], op.staging.preload)
        with self._l1_tiles() as ((a, b), earlier, is_last), pieces("k_slice", a.cols, self.k0) as (k, depth):
            accumulate = (Index.of(op.accumulate) | (earlier + k > 0)).named("accumulate")
            completes = op.unit_flag and is_last & (k + self.k0 >= a.cols) & op.unit_flag
            with accumulator.blocks(0) as down:
                a = self._to_l0(0, a, down, (k, depth))
                with accumulator.blocks(1) as across:
                    b, c = self._to_l0(1, b, across, (k, depth)), accumulator.at(down, across)
                    fields = {"accumulate": accumulate, "unit_flag": completes, "mode": op.mode}
                    mma = partial(emit, tile.MmaOp, a=a.value, b=b.value, c=c.value, **fields)
                    if bias:
                        table = partial(bias.to_table, Memory.BT, c.dtype, accumulator.block[1], *across)
                        first_match([(accumulate, mma)], lambda: mma(bias=table()))
                    else:
                        mma()

    @contextmanager
    def _l1_tiles(self) -> Generator[tuple[list[Matrix], Index, Index]]:
        """The loops over K tiles. An operand is loaded in the outermost one whose tile is no deeper than its own.

        It gives the two tiles; a number that is zero only in the first step; and whether this is the last.
        """
        pipeline, matrices = self.op.staging, list(self.matrices)
        earlier, is_last = Index(0), Index(True)
        with ExitStack() as nest:
            for level, tiles in enumerate(sorted(set(pipeline.k_depth), reverse=True)):
                size, total = self.k1 * tiles, matrices[0].cols
                steps = maximum(ceil_div(total, size), 1)
                step = number = nest.enter_context(for_("k_tile", 0, steps))
                earlier, is_last = earlier + step, is_last & (step + 1 >= steps)
                if pipeline.shuffle_k and not level:
                    number = Index(emit(tile.ShuffleOp, INDEX, step=step, steps=steps).result).named("shuffled")
                k = (number * size).named("k_offset")
                depth = minimum(size, total - k).named("depth")
                for axis, matrix in enumerate(matrices):
                    matrices[axis] = self._part(axis, matrix, (Index(0), matrix.shape[axis]), (k, depth))
                    if matrix.memory is Memory.GM and pipeline.k_depth[axis] == tiles:
                        matrices[axis] = self._to_l1(axis, matrices[axis], size)
            yield matrices, earlier, is_last

    def _part(self, axis: int, matrix: Matrix, side: _Range, along_k: _Range) -> Matrix:
        orient = self.factors[axis].orient
        return matrix.slice(*orient(side[0], along_k[0]), *orient(side[1], along_k[1]))

    def _to_l1(self, axis: int, matrix: Matrix, depth: Index) -> Matrix:
        op, factor, room = self.op, self.factors[axis], (self.accumulator.room[axis], depth)
        if op.prefetch:
            self._prefetch(axis, matrix.stored(factor)[0], factor.elements(*room))
        line_reads = Index.of(op.line_reads) if op.line_reads else None
        return L1Stage(factor, room, op.staging.slots[0], line_reads, op.staging.preload).load(matrix, self.arch)

    def _prefetch(self, axis: int, matrix: Matrix, room: Index) -> None:
        """The sharers take the tiles in turn, and so do the two vector cores of each."""
        rank, sharers = map(Index.of, self.op.prefetch[2 * axis : 2 * axis + 2])
        k_tile = self.factors[axis].orient(*matrix.start)[1] // self.k1
        with if_((k_tile % sharers).equals(rank)):
            half = (k_tile // sharers + 1 - axis) % VECTOR_CORES_PER_CUBE
            emit(tile.PrefetchOp, src=matrix.value, room=room, half=half)

    def _to_l0(self, axis: int, matrix: Matrix, side: _Range, along_k: _Range) -> Matrix:
        room, slots = (self.accumulator.block[axis], self.k0), self.op.staging.slots[1]
        return load_to_l0(self.factors[axis], self._part(axis, matrix, side, along_k), room, slots, self.arch)


def _store(op: tile.StoreOp, accumulator: _Accumulator, unit_flag: bool) -> None:
    src, dst = Matrix(op.src), Matrix(op.dst)
    if accumulator.op.blocks and src.slices:
        raise UnsupportedError(located(op, "an accumulator in blocks is stored whole"))
    scales = op.scales and Table.load("scales", op.scales, accumulator.room[1])
    with accumulator.blocks(0) as down, accumulator.blocks(1) as across:
        part = dst.slice(down[0], across[0], down[1], across[1]) if accumulator.op.blocks else dst
        table: SSAValue | None = scales and scales.to_table(Memory.FB, SCALE, accumulator.block[1], *across)
        steps = {"scales": table, "scale": op.scale, "relu": op.relu, "unit_flag": unit_flag}
        emit(tile.StoreOp, src=accumulator.at(down, across).sliced_by(src.slices).value, dst=part.value, **steps)


@dataclass(frozen=True)
class TilePass(KernelPass):
    """Turns each `tile.mma` of operands in GM or L1 into loops over K tiles in L1, and over slices of those in L0.

    Each operand gets a multi-buffer at each level. Tiles at an edge are simply smaller. A bias passes through L1 to the
    bias table for a block's first Mmad, and Fixpipe's scales to their buffer.
    """

    name = "cubeline-tile"
    needs = {tile.TasksOp: "distribute or cubeline-split-k", tile.Im2colOp: "im2col"}  # noqa: RUF012
    patterns = StageInL1(), TileAccumulator()
