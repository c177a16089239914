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
from ...dialects.machine import F32, VECTOR_CORES_PER_CUBE, CoreKind, DType, Layout, Memory, ceil_div, round_up
from ...dialects.spec.attention import AttentionSignature
from ...dialects.spec.problem import Operand
from ...dialects.spec.reduction import Combiner
from ...dialects.spec.schedule import Pipeline, Schedule, ScheduleParameters
from ...dialects.support.attributes import CountAttr, MatrixKind, MatrixType, PipelineAttr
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
from ..support.elementwise import compute
from ..support.matrix import PITCH_GRANULE, Block, Matrix
from .operands import parameter
from .softmax import Partial, RunningSoftmax, exponentiate, per_row_buffer, reduce_rows

LEAD = 2
"""The steps by which the scores and their exponentials run ahead."""
SLOTS = LEAD + 1
SOFTMAX_ELEMENTS = 3584
"""The scores that a vector core holds at a time. With the buffers of the maps that work on them, they fill UB."""
MERGE_ELEMENTS = 4096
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
    task_heads: Index
    task_positions: Index
    """Unless a task has one head, it has every position."""


class _Task(NamedTuple):
    first_row: Index
    """Among all rows of Q."""
    rows: Index
    first_key: Index
    """Among all rows of K, where its sequence starts."""
    begin: Index
    """In its sequence."""
    keys: Index
    is_blind: Index
    """Whether it has no key to see. It then takes the first one, and hides it."""
    diagonal: Index
    """The last key that a causal mask shows to its first query."""
    mask: Matrix | None
    part: Index


@dataclass(frozen=True)
class AttentionProgram:
    """In the schedule, `l1` is a task's queries, a step's keys and a load's depth; `split_k` cuts the keys."""

    signature: AttentionSignature
    arguments: tuple[SSAValue, ...]
    schedule: Schedule
    tiling: ScheduleParameters[Index]
    sizes: Sizes

    def emit(self) -> None:
        sizes, tiling = self.sizes, self.tiling
        out = Matrix.view(self._pointers["out"], Layout.ROW, self._all_rows, sizes.value_dim, None).named("out")
        triangle = self._causal_triangle() if self.signature.causal else None
        parts = self._parts_in_workspace() if self.schedule.split_k > 1 else None
        with tasks(
            (sizes.q_len, sizes.batch * sizes.heads),
            (sizes.task_positions, sizes.task_heads),
            tiling.cores,
            tiling.split_k if parts else None,
            swizzle=[tiling.swizzle_offset, tiling.swizzle_direction],
        ) as block:
            self._walk_keys(self._task(block), triangle, parts or out)
        if parts:
            self._merge(parts, out)

    def _task(self, block: Block) -> _Task:
        sizes, head, position = self.sizes, block.col, block.row
        sequence = minimum(head // sizes.heads, sizes.batch - 1)  # A stage that runs ahead asks past the last task.
        length = sizes.kv_len
        if table := self._pointers.get("kv_lengths"):
            length = minimum(maximum(read(table, sequence), 0), length).named("length")
        diagonal = (position + length - sizes.q_len).named("diagonal")
        begin, end = Index(0), diagonal + block.rows if self.signature.causal else length
        if block.batch is not None:
            share = round_up(ceil_div(maximum(end, 0), self.tiling.split_k), PART_GRANULE)
            begin = block.batch * share
            end = minimum(end, begin + share)
        rows, is_blind = (block.rows * sizes.task_heads).named("rows"), (end <= begin).named("is_blind")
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
            first_key=(head // (sizes.heads // sizes.kv_heads) * sizes.kv_len).named("first_key"),
            begin=select(is_blind, 0, begin),
            keys=maximum(end - begin, 1),
            is_blind=is_blind,
            diagonal=diagonal,
            mask=mask,
            part=Index(0) if block.batch is None else block.batch,
        )

    def _walk_keys(self, task: _Task, triangle: Matrix | None, result: Matrix | Partial) -> None:
        tiling, rows, value_dim, dtype = self.tiling, task.rows, self.sizes.value_dim, self._operands["q"].dtype
        half_room = ceil_div(tiling.m1, VECTOR_CORES_PER_CUBE)
        if self.schedule.local_c:
            output = self._in_gm("running_output", F32, rows, value_dim, value_dim, slots=1)
        else:
            kind = MatrixKind(F32, Layout.ROW, Memory.UB)
            output = Matrix.buffer(kind, half_room, value_dim, (half_room, value_dim)).named("running_output")
        running = RunningSoftmax.around(output, half_room)

        with pieces("key", task.keys, tiling.n1, at_least_once=True) as (done, count):
            key = task.begin + done
            keys, values = self._keys_and_values(task.first_key + key, count)
            scores = self._in_gm("scores", F32, rows, count, tiling.n1)
            weights = self._in_gm("weights", dtype, rows, count, tiling.n1)
            step_output = self._in_gm("step_output", F32, rows, value_dim, value_dim)
            largest, total = (per_row_buffer(name, half_room, half_room, SLOTS) for name in ("largest", "total"))

            with at_end(emit(tile.AheadOp, lead=CountAttr(LEAD), body=Region(IRBlock())).body.block):
                self._multiply(self._queries(task), keys, scores, self.sizes.head_dim)
                with vector_stage() as half:
                    first, own = even_share(rows, Index(VECTOR_CORES_PER_CUBE), half)
                    height = minimum(
                        maximum(Index(SOFTMAX_ELEMENTS) // round_up(tiling.n1, PITCH_GRANULE), 1), half_room
                    )
                    with pieces("row", own, height) as (row, some):
                        held, chunk = Block(row, Index(0), some, count), Block(first + row, Index(0), some, count)
                        kind = MatrixKind(F32, Layout.ROW, Memory.UB)
                        logits = Matrix.buffer(kind, some, count, (height, tiling.n1)).named("logits")
                        self._score(logits, scores.slice(*chunk), task, first + row, key, triangle)
                        exponentiate(logits, largest.slice(*held), total.slice(*held), weights.slice(*chunk))

            self._multiply(weights, values, step_output, tiling.n1)
            with vector_stage() as half:
                first, own = even_share(rows, Index(VECTOR_CORES_PER_CUBE), half)
                statistics = (matrix.slice(0, 0, own, value_dim) for matrix in (largest, total))
                step = Partial(*statistics, step_output.slice(first, 0, own, value_dim))
                state = running.rows(first if self.schedule.local_c else Index(0), own)
                self._absorb(state, step, task, first, done.equals(0), done + count >= task.keys, result)

    def _score(
        self, logits: Matrix, scores: Matrix, task: _Task, row: Index, key: Index, triangle: Matrix | None
    ) -> None:
        """Scales and masks the products of a task's queries from `row` on, and its keys from `key` on."""
        scale, (rows, cols) = self.signature.scale, logits.shape
        if task.mask:
            compute(logits, lambda score, bias: score * scale + bias, scores, task.mask.slice(row, key, rows, cols))
        else:
            compute(logits, lambda score: score * scale, scores)

        def hide_later_keys() -> None:
            if triangle:
                start = maximum(task.diagonal - key, 0) // _MARGIN * _MARGIN
                with if_(start < cols):
                    edge = logits.slice(0, start, rows, cols - start)
                    hidden = triangle.slice(row, _MARGIN + key + start - task.diagonal, *edge.shape)
                    compute(edge, lambda score, bias: score + bias, edge, hidden)

        first_match([(task.is_blind, lambda: compute(logits, lambda: -math.inf))], hide_later_keys)

    def _absorb(
        self,
        state: RunningSoftmax,
        step: Partial,
        task: _Task,
        row: Index,
        is_first: Index,
        is_last: Index,
        result: Matrix | Partial,
    ) -> None:
        first, (rows, cols) = task.part * self._all_rows + task.first_row + row, step.output.shape
        output = (result.output if isinstance(result, Partial) else result).slice(first, 0, rows, cols)
        state.absorb(step, is_first, is_last, output, normalise=not isinstance(result, Partial))
        if "kv_lengths" in self._pointers:  # The key that it took may lie past its sequence, and hold NaN.
            with if_(task.is_blind):
                compute(output, lambda: 0.0)
        if isinstance(result, Partial):
            with if_(is_last):
                for own, shared in zip(state.so_far[:2], result[:2], strict=True):
                    reduce_rows(Combiner.MAX, own.slice(0, 0, rows, 1), shared.slice(first, 0, rows, 1))

    def _multiply(self, a: Matrix, b: Matrix, c: Matrix, deepest: Index) -> None:
        """`c = a @ b`, with A kept in L1 for all the blocks of columns."""
        tiling, (l1_slots, l0_slots, accumulators) = self.tiling, self.schedule.stages
        in_l1 = MatrixType(MatrixKind(a.dtype, Layout.NZ, Memory.L1))
        resident = emit(tile.LoadOp, in_l1, src=a.value, room=[tiling.m1, deepest]).result
        with pieces("col", c.cols, tiling.n0) as (col, cols):
            kind = MatrixKind(F32, Layout.NZ, Memory.L0C)
            sums = Matrix.buffer(kind, c.rows, cols, (tiling.m1, tiling.n0), accumulators).named("sums")
            emit(
                tile.MmaOp,
                **{"a": resident, "b": b.slice(0, col, b.rows, cols).value, "c": sums.value},
                accumulate=Index(False),
                k_tiles=[tiling.k1, tiling.k0],
                unit_flag=Index(True) if self.schedule.unit_flag else None,
                pipeline=PipelineAttr(Pipeline((l1_slots, l0_slots))),
            )
            emit(tile.StoreOp, src=sums.value, dst=c.slice(0, col, c.rows, cols).value)

    def _causal_triangle(self) -> Matrix:
        """The mask of a task's queries on the keys from its diagonal on. It is the same for all tasks."""
        positions, count = self.sizes.task_positions, self.tiling.cores * VECTOR_CORES_PER_CUBE
        rows, cols = self.sizes.task_heads * positions, _MARGIN + positions
        triangle = Matrix.buffer(MatrixKind(F32, Layout.ROW, Memory.GM), rows, cols, ()).named("triangle")
        with cores(CoreKind.VECTOR, count) as core, for_("row", core, rows, count) as row:
            visible = _MARGIN + row % positions + 1
            compute(triangle.slice(row, 0, 1, visible), lambda: 0.0)
            compute(triangle.slice(row, visible, 1, cols - visible), lambda: -math.inf)
        return triangle

    def _parts_in_workspace(self) -> Partial:
        """All rows for the first part of the keys, then all for the second, and so on."""
        rows, cols = self.tiling.split_k * self._all_rows, self.sizes.value_dim
        pointer = allocate("parts", F32, Memory.GM, rows * (cols + 2))
        statistics = (Matrix.view(offset(pointer, rows * (cols + i)), Layout.PER_ROW, rows, cols, None) for i in (0, 1))
        return Partial(*statistics, Matrix.view(pointer, Layout.ROW, rows, cols, None))

    def _merge(self, parts: Partial, out: Matrix) -> None:
        count, split, (all_rows, cols) = self.tiling.cores * VECTOR_CORES_PER_CUBE, self.tiling.split_k, out.shape
        height = minimum(ceil_div(all_rows, count), maximum(Index(MERGE_ELEMENTS) // round_up(cols, PITCH_GRANULE), 1))
        with cores(CoreKind.VECTOR, count) as core, for_("row", core * height, all_rows, count * height) as row:
            rows = minimum(height, all_rows - row)
            output = Matrix.buffer(MatrixKind(F32, Layout.ROW, Memory.UB), rows, cols, (height, cols)).named("merged")
            running, result = RunningSoftmax.around(output, height), out.slice(row, 0, rows, cols)
            with for_("part", 0, split) as part:
                new = parts.rows(part * all_rows + row, rows)
                running.absorb(new, part.equals(0), part + 1 >= split, result, normalise=True)

    def _queries(self, task: _Task) -> Matrix:
        q = Matrix.view(self._pointers["q"], Layout.ROW, self._all_rows, self.sizes.head_dim, None)
        return q.slice(task.first_row, 0, task.rows, q.cols).named("queries")

    def _keys_and_values(self, first: Index, count: Index) -> tuple[Matrix, Matrix]:
        """Kᵀ and V."""
        sizes, pointers, bypass = self.sizes, self._pointers, self.schedule.bypass_l2.covers("b")
        cached, stride = sizes.batch * sizes.kv_heads * sizes.kv_len, None if "v" in pointers else sizes.head_dim
        k = Matrix.view(pointers["k"], Layout.COL, sizes.head_dim, cached, None, bypass_l2=bypass)
        v = Matrix.view(pointers.get("v", pointers["k"]), Layout.ROW, cached, sizes.value_dim, stride, bypass_l2=bypass)
        return k.slice(0, first, k.rows, count).named("keys"), v.slice(first, 0, count, v.cols).named("values")

    def _in_gm(self, name: str, dtype: DType, rows: Index, cols: Index, widest: Index, slots: int = SLOTS) -> Matrix:
        return Matrix.buffer(
            MatrixKind(dtype, Layout.ROW, Memory.GM), rows, cols, (self.tiling.m1, widest), slots
        ).named(name)

    @property
    def _all_rows(self) -> Index:
        return self.sizes.batch * self.sizes.heads * self.sizes.q_len

    @cached_property
    def _operands(self) -> dict[str, Operand]:
        return {operand.name: operand for operand in self.signature.operands}

    @cached_property
    def _pointers(self) -> dict[str, SSAValue]:
        for name, pointer in zip(self._operands, self.arguments, strict=True):
            pointer.name_hint = f"{name}_gm"
        return dict(zip(self._operands, self.arguments, strict=True))
