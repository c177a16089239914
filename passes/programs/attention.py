"""Attention as a tile-level program.

A task is a block of queries that share a KV head. It walks the keys in steps, each a chain of four stages:

    cube: S = Q·Kᵀ  →  vector: P = exp(S − max)  →  cube: O = P·V  →  vector: merge O into the result

The first two run ahead, so that both kinds of core always have work. S, P and O pass through small buffers in GM that
each core reuses, and that therefore stay in L2.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from xdsl.ir import Block as IRBlock
from xdsl.ir import Region, SSAValue

from ...dialects import tile
from ...dialects.machine import F16, F32, VECTOR_CORES_PER_CUBE, CoreKind, DType, Layout, Memory, ceil_div, round_up
from ...dialects.spec.problem import Operand
from ...dialects.spec.reduction import Combiner
from ...dialects.spec.schedule import Pipeline, Schedule, ScheduleParameters
from ...dialects.support.attributes import CountAttr, MatrixKind, MatrixType, PipelineAttr
from ..analysis.attention import FRACTAL_CACHE, LEAD, SHORTEST_LINE, AttentionKernel, Tiles
from ..mapping.tasks import tasks
from ..support.buffers import allocate, cores, vector_stage
from ..support.builder import (
    Index,
    at_end,
    emit,
    even_share,
    first_match,
    for_,
    if_,
    maximum,
    minimum,
    offset,
    pieces,
    read,
    select,
)
from ..support.elementwise import Float, Map, compute
from ..support.matrix import PITCH_GRANULE, Block, Matrix
from .operands import parameter
from .softmax import Partial, RunningSoftmax, exponentiate, invert, per_row_buffer, reduce_rows

SLOTS = LEAD + 1
MERGE_ELEMENTS = 6144
"""The outputs that a vector core merges at a time."""
PART_GRANULE = 64
"""Each part of a split sequence has a multiple of this many keys."""
_MARGIN = F32.c0
"""Visible columns to the left of the causal triangle, so that it can be added from the start of a block of UB."""


class Sizes(NamedTuple):
    """Launch parameters."""

    batch: Index
    heads: Index
    kv_heads: Index
    q_len: Index
    kv_len: Index
    head_dim: Index
    value_dim: Index


class _Shared(NamedTuple):
    """What all tasks use."""

    keys: Matrix
    """Kᵀ, as a batch with a matrix for each KV head of each sequence."""
    values: Matrix
    triangle: Matrix | None
    parts: Partial | None
    out: Matrix


class _Task(NamedTuple):
    first_row: Index
    """Among all rows of Q."""
    rows: Index
    kv_head: Index
    """Among those of all sequences."""
    begin: Index
    """Its first key."""
    keys: Index
    is_blind: Index
    """Whether it has no key to see. It then takes the first one, and hides it."""
    diagonal: Index
    """The last key that a causal mask shows to its first query."""
    mask: Matrix | None
    part: Index


@dataclass(frozen=True)
class AttentionProgram:
    """`kernel` and `schedule` decide which ops there are. The last three fields are launch parameters."""

    kernel: AttentionKernel
    arguments: tuple[SSAValue, ...]
    schedule: Schedule
    tiling: ScheduleParameters[Index]
    sizes: Sizes
    tiles: Tiles[Index]

    def emit(self) -> None:
        sizes, tiling = self.sizes, self.tiling
        out = Matrix.view(self._pointers["out"], Layout.ROW, self._all_rows, sizes.value_dim, None).named("out")
        shared = _Shared(
            *self._keys_and_values(),
            triangle=self._causal_triangle() if self.kernel.problem.causal else None,
            parts=self._parts_in_workspace() if self.schedule.split_k > 1 else None,
            out=out,
        )
        with tasks(
            (sizes.q_len, sizes.batch * sizes.heads),
            (self.tiles.task_positions, self.tiles.task_heads),
            tiling.cores,
            tiling.split_k if shared.parts else None,
            swizzle=[tiling.swizzle_offset, tiling.swizzle_direction],
        ) as block:
            (self._in_one_step if self.kernel.is_one_step else self._in_steps)(self._task(block), shared)
        if shared.parts:
            self._merge(shared.parts, out)

    def _task(self, block: Block) -> _Task:
        sizes, head, position = self.sizes, block.col, block.row
        sequence = minimum(head // sizes.heads, sizes.batch - 1)  # A stage that runs ahead asks past the last task.
        length = sizes.kv_len
        if table := self._pointers.get("kv_lengths"):
            length = minimum(maximum(read(table, sequence), 0), length).named("length")
        diagonal = (position + length - sizes.q_len).named("diagonal")
        begin, end = Index(0), diagonal + block.rows if self.kernel.problem.causal else length
        if block.batch is not None:
            share = round_up(ceil_div(maximum(end, 0), self.tiling.split_k), PART_GRANULE)
            begin = block.batch * share
            end = minimum(end, begin + share)
        rows, is_blind = (block.rows * self.tiles.task_heads).named("rows"), (end <= begin).named("is_blind")
        mask = None
        if pointer := self._pointers.get("mask"):
            start = sequence * parameter("mask_batch_stride") + head % sizes.heads * parameter("mask_head_stride")
            whole = Matrix.view(
                offset(pointer, start), self._operands["mask"].layout, position + rows, sizes.kv_len, None
            )
            mask = whole.slice(position, 0, rows, sizes.kv_len).named("mask")
        return _Task(
            first_row=(head * sizes.q_len + position).named("first_row"),
            rows=rows,
            kv_head=(head // (sizes.heads // sizes.kv_heads)).named("kv_head"),
            begin=select(is_blind, 0, begin),
            keys=maximum(end - begin, 1),
            is_blind=is_blind,
            diagonal=diagonal,
            mask=mask,
            part=Index(0) if block.batch is None else block.batch,
        )

    def _in_one_step(self, task: _Task, shared: _Shared) -> None:
        largest, total = (per_row_buffer(name, self._half_room, self._half_room) for name in ("largest", "total"))
        weights = self._weigh(task, shared, task.begin, task.keys, largest, total)
        out = shared.out.slice(task.first_row, 0, task.rows, shared.out.cols)
        self._apply(weights, task, shared, task.begin, out)

    def _in_steps(self, task: _Task, shared: _Shared) -> None:
        rows, cols, half_room = task.rows, self.sizes.value_dim, self._half_room
        if self.schedule.local_c:
            output = self._in_gm("running_output", F32, rows, cols, cols, slots=1)
        else:
            output = Matrix.buffer(MatrixKind(F32, Layout.ROW, Memory.UB), half_room, cols, (half_room, cols))
        running = RunningSoftmax.around(output.named("running_output"), half_room)
        with pieces("key", task.keys, self.tiling.n1, at_least_once=True) as (done, count):
            largest, total = (per_row_buffer(name, half_room, half_room, SLOTS) for name in ("largest", "total"))
            weights = self._weigh(task, shared, task.begin + done, count, largest, total)
            step_output = self._in_gm("step_output", F32, rows, cols, cols)
            self._apply(weights, task, shared, task.begin + done, step_output)
            with vector_stage() as half:
                first, own = even_share(rows, Index(VECTOR_CORES_PER_CUBE), half)
                statistics = largest.slice(0, 0, own, cols), total.slice(0, 0, own, cols)
                step = Partial(*statistics, step_output.slice(first, 0, own, cols))
                state = running.rows(first if self.schedule.local_c else Index(0), own)
                self._absorb(state, step, task, first, done.equals(0), done + count >= task.keys, shared)

    def _weigh(self, task: _Task, shared: _Shared, key: Index, count: Index, largest: Matrix, total: Matrix) -> Matrix:
        """The weights of `count` keys from `key` on. Each vector core keeps the statistics of its own rows."""
        sizes, tiles, room = self.sizes, self.tiles, self.tiles.softmax_room
        q = Matrix.view(self._pointers["q"], Layout.ROW, self._all_rows, sizes.head_dim, None)
        queries = q.slice(task.first_row, 0, task.rows, sizes.head_dim).named("queries")
        keys = shared.keys.slice(0, key, sizes.head_dim, count, task.kv_head).named("keys")
        scores = self._in_gm("scores", F32, task.rows, count, self.tiling.n1)
        weights = self._in_gm("weights", queries.dtype, task.rows, count, self.tiling.n1)
        with at_end(emit(tile.AheadOp, lead=CountAttr(LEAD), body=Region(IRBlock())).body.block):
            self._multiply(queries, keys, scores, sizes.head_dim, (tiles.score_cols, tiles.score_depth))
            with vector_stage() as half:
                first, own = even_share(task.rows, Index(VECTOR_CORES_PER_CUBE), half)
                with pieces("row", own, room // maximum(round_up(count, PITCH_GRANULE), SHORTEST_LINE)) as (row, rows):
                    kind = MatrixKind(F32, Layout.ROW, Memory.UB)
                    logits = Matrix.buffer(kind, rows, count, (), slots=2, capacity=room).named("logits")
                    chunk = Block(first + row, Index(0), rows, count)
                    self._score(logits, scores.slice(*chunk), task, first + row, key, shared.triangle)
                    own_total = total.slice(row, 0, rows, count)
                    exponentiate(logits, largest.slice(row, 0, rows, count), own_total, room)
                    if self.kernel.is_one_step:
                        invert(own_total, self._half_room * F32.c0)
                        compute(weights.slice(*chunk), Float.__mul__, logits, own_total, room=room)
                    else:
                        compute(weights.slice(*chunk), lambda weight: weight, logits, room=room)
        return weights

    def _score(
        self, logits: Matrix, scores: Matrix, task: _Task, row: Index, key: Index, triangle: Matrix | None
    ) -> None:
        """Scales and masks the products of a task's queries from `row` on, and its keys from `key` on."""
        scale, room, (rows, cols) = self.kernel.problem.scale, self.tiles.softmax_room, logits.shape
        Map.copying(scores, logits).emit()
        if task.mask:
            mask = task.mask.slice(row, key, rows, cols)
            compute(logits, lambda score, bias: score * scale + bias, logits, mask, room=room)
        else:
            compute(logits, lambda score: score * scale, logits, room=room)

        def hide_later_keys() -> None:
            if triangle:
                start = minimum(maximum(task.diagonal - key, 0) // _MARGIN * _MARGIN, cols)
                edge = logits.slice(0, start, rows, cols - start)
                hidden = triangle.slice(row, _MARGIN + key + start - task.diagonal, *edge.shape)
                compute(edge, Float.__add__, edge, hidden, room=room)

        first_match([(task.is_blind, lambda: compute(logits, lambda: -math.inf, room=room))], hide_later_keys)

    def _apply(self, weights: Matrix, task: _Task, shared: _Shared, key: Index, output: Matrix) -> None:
        values = shared.values.slice(key, 0, weights.cols, output.cols, task.kv_head).named("values")
        self._multiply(weights, values, output, self.tiling.n1, (self.tiles.value_cols, self.tiles.value_depth))

    def _absorb(
        self,
        state: RunningSoftmax,
        step: Partial,
        task: _Task,
        row: Index,
        is_first: Index,
        is_last: Index,
        shared: _Shared,
    ) -> None:
        first, (rows, cols) = task.part * self._all_rows + task.first_row + row, step.output.shape
        output = (shared.parts.output if shared.parts else shared.out).slice(first, 0, rows, cols)
        state.absorb(step, is_first, is_last, output, normalise=not shared.parts)
        if "kv_lengths" in self._pointers:  # The key that it took may lie past its sequence, and hold NaN.
            with if_(task.is_blind):
                compute(output, lambda: 0.0)
        if shared.parts:
            with if_(is_last):
                for own, stored in zip(state.so_far[:2], shared.parts[:2], strict=True):
                    reduce_rows(Combiner.MAX, own.slice(0, 0, rows, 1), stored.slice(first, 0, rows, 1))

    def _multiply(self, a: Matrix, b: Matrix, c: Matrix, deepest: Index, tile_of_b: tuple[Index, Index]) -> None:
        """`c = a @ b`, with A kept in L1 for all the blocks of columns."""
        tiling, (l1_slots, l0_slots, accumulators) = self.tiling, self.schedule.stages
        in_l1 = MatrixType(MatrixKind(a.dtype, Layout.NZ, Memory.L1))
        (width, depth), line_reads = tile_of_b, tiling.line_reads if self.schedule.line_reads else None
        resident = emit(tile.LoadOp, in_l1, src=a.value, room=[tiling.m1, deepest], line_reads=line_reads)
        with pieces("col", c.cols, width) as (col, cols):
            kind = MatrixKind(F32, Layout.NZ, Memory.L0C)
            sums = Matrix.buffer(kind, c.rows, cols, (tiling.m1, width), accumulators).named("sums")
            emit(
                tile.MmaOp,
                **{"a": resident.result, "b": b.slice(0, col, b.rows, cols).value, "c": sums.value},
                accumulate=Index(False),
                k_tiles=[depth, tiling.k0],
                unit_flag=Index(True) if self.schedule.unit_flag else None,
                pipeline=PipelineAttr(Pipeline((l1_slots, l0_slots), shared=(self.kernel.shares_l1, True))),
            )
            emit(tile.StoreOp, src=sums.value, dst=c.slice(0, col, c.rows, cols).value)

    def _causal_triangle(self) -> Matrix:
        """The mask of a task's queries on the keys from its diagonal on. It is the same for all tasks."""
        positions, count = self.tiles.task_positions, self._vector_cores
        rows, cols = self.tiles.task_heads * positions, _MARGIN + positions
        triangle = Matrix.buffer(MatrixKind(F16, Layout.ROW, Memory.GM), rows, cols, ()).named("triangle")
        with cores(CoreKind.VECTOR, count) as core, for_("row", core, rows, count) as row:
            visible = _MARGIN + row % positions + 1
            compute(triangle.slice(row, 0, 1, visible), lambda: 0.0)
            compute(triangle.slice(row, visible, 1, cols - visible), lambda: -math.inf)
        return triangle

    def _parts_in_workspace(self) -> Partial:
        """All rows for the first part of the keys, then all for the second, and so on."""
        rows, cols = self.tiling.split_k * self._all_rows, self.sizes.value_dim
        pointer = allocate("parts", F32, Memory.GM, rows * (cols + 2))
        starts = offset(pointer, rows * cols), offset(pointer, rows * (cols + 1))
        largest, total = (Matrix.view(start, Layout.PER_ROW, rows, cols, None) for start in starts)
        return Partial(largest, total, Matrix.view(pointer, Layout.ROW, rows, cols, None))

    def _merge(self, parts: Partial, out: Matrix) -> None:
        count, split, (all_rows, cols) = self._vector_cores, self.tiling.split_k, out.shape
        height = minimum(ceil_div(all_rows, count), maximum(Index(MERGE_ELEMENTS) // round_up(cols, PITCH_GRANULE), 1))
        with cores(CoreKind.VECTOR, count) as core, for_("row", core * height, all_rows, count * height) as row:
            rows = minimum(height, all_rows - row)
            output = Matrix.buffer(MatrixKind(F32, Layout.ROW, Memory.UB), rows, cols, (height, cols)).named("merged")
            running, result = RunningSoftmax.around(output, height), out.slice(row, 0, rows, cols)
            with for_("part", 0, split) as part:
                new = parts.rows(part * all_rows + row, rows)
                running.absorb(new, part.equals(0), part + 1 >= split, result, normalise=True)

    def _keys_and_values(self) -> tuple[Matrix, Matrix]:
        """Kᵀ is the same bytes as K, and latent values are its first columns."""
        sizes = self.sizes
        k = self._cache("k", sizes.head_dim)
        v = self._cache("v", sizes.value_dim) if "v" in self._pointers else k
        bypasses = self.schedule.bypass_l2.covers("b") and not k.layout.is_fractal
        fields = {"batch": list(k.batch or ()), "bypass_l2": bypasses}
        return Matrix.view(k.storage, k.layout.transposed, k.cols, k.rows, k.stride, **fields), v

    def _cache(self, name: str, cols: Index) -> Matrix:
        """K or V, where it lies or as a copy in fractals."""
        rows, heads = self.sizes.kv_len, self.sizes.batch * self.sizes.kv_heads
        fields = {"batch": [heads, rows * cols], "bypass_l2": self.schedule.bypass_l2.covers("b")}
        given = Matrix.view(self._pointers[name], Layout.ROW, rows, cols, None, **fields)
        if self.schedule.pad != FRACTAL_CACHE:
            return given
        stride = Layout.NZ.dense_stride(rows, cols)
        fractals = given.in_workspace(
            f"{name}_nz", Layout.NZ, stride, Layout.NZ.size(rows, cols, stride, given.dtype.c0)
        )
        emit(tile.CopyOp, src=given.value, dst=fractals.value, cores=self._vector_cores)
        return fractals

    def _in_gm(self, name: str, dtype: DType, rows: Index, cols: Index, widest: Index, slots: int = SLOTS) -> Matrix:
        return Matrix.buffer(
            MatrixKind(dtype, Layout.ROW, Memory.GM), rows, cols, (self.tiling.m1, widest), slots
        ).named(name)

    @property
    def _vector_cores(self) -> Index:
        return self.tiling.cores * VECTOR_CORES_PER_CUBE

    @property
    def _half_room(self) -> Index:
        """The most rows that one vector core has."""
        return ceil_div(self.tiling.m1, VECTOR_CORES_PER_CUBE)

    @property
    def _all_rows(self) -> Index:
        return self.sizes.batch * self.sizes.heads * self.sizes.q_len

    @cached_property
    def _operands(self) -> dict[str, Operand]:
        return {operand.name: operand for operand in self.kernel.operands}

    @cached_property
    def _pointers(self) -> dict[str, SSAValue]:
        for name, pointer in zip(self._operands, self.arguments, strict=True):
            pointer.name_hint = f"{name}_gm"
        return dict(zip(self._operands, self.arguments, strict=True))
