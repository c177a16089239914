"""What a schedule means to an attention kernel, and which schedules it can have."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Generic, NamedTuple

from ...dialects.machine import (
    EVENT_IDS,
    F16,
    F32,
    FRACTAL_ROWS,
    VECTOR_CORES_PER_CUBE,
    Chip,
    Memory,
    Number,
    ceil_div,
    round_up,
)
from ...dialects.spec.attention import AttentionProblem, AttentionSignature
from ...dialects.spec.problem import Operand
from ...dialects.spec.schedule import NO_PADDING, Bypass, Padding, Schedule
from ..support.matrix import PITCH_GRANULE

LEAD = 2
"""The steps by which the scores and their exponentials run ahead."""
PLAIN_ATTENTION = Schedule(
    template="Attention", l1=(16, 16, 16), l0=(16, 16, 16), cores=1, shuffle_k=False, preload=False, line_reads=0
)
CHOICES = "l1", "l0", "cores", "split_k", "swizzle", "stages", "pad", "local_c", "unit_flag", "line_reads", "bypass_l2"
"""The fields that an attention kernel reads. The others are as in `PLAIN_ATTENTION`."""
FRACTAL_CACHE = Padding.NONE, Padding.NZ, Padding.NONE
MAX_QUERIES, MAX_KEYS, _MAX_PARTS = 256, 1024, 4096
_SCORE_COLS = 128
"""With fewer keys in a tile, loading the queries into L0A takes longer than the multiply."""
SHORTEST_LINE = 128
"""A row of scores takes at least this many elements of a map's room, for the partial results of its reduction."""
_STATISTICS = 2 * (LEAD + 1) + 6
"""Buffers with a block for each row: the steps in flight have two each, the running softmax four, and maps two."""
_SMALL_BUFFERS_BYTES = 8 * 1024
"""The statistics on their way to GM, and the filler after each buffer."""


class Tiles(NamedTuple, Generic[Number]):
    """The launch parameters that follow from the problem and the schedule together."""

    task_heads: Number
    task_positions: Number
    """Unless a task has one head, it has every position."""
    score_cols: Number
    """The keys in an L1 tile of Kᵀ."""
    score_depth: Number
    value_cols: Number
    value_depth: Number
    """The keys in an L1 tile of V."""
    softmax_room: Number
    """The scores that a vector core holds at a time."""


@dataclass(frozen=True)
class AttentionKernel:
    """All that the kernel's code depends on, beside the schedule's structure."""

    problem: AttentionSignature
    is_one_step: bool
    """Whether a task sees all its keys at once. The weights are then final, and Fixpipe writes the result."""
    shares_l1: bool
    """Whether the tiles of K and of V pass through the same buffers."""

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.problem.operands


@dataclass(frozen=True)
class AttentionPlan:
    """In the schedule, `l1` is a task's queries, a step's keys and a tile's depth; and `split_k` cuts the keys.

    A tile of K or V in L1 has as many elements as `l0`'s columns by that depth. Its lines are as long as they can be,
    since a load's cost goes by their number.
    """

    problem: AttentionProblem
    schedule: Schedule
    chip: Chip

    @cached_property
    def tiles(self) -> Tiles[int]:
        problem, (queries, keys, k1), n0 = self.problem, self.schedule.l1, self.schedule.l0[1]
        depth = round_up(problem.head_dim, FRACTAL_ROWS)
        score_cols = min(n0, keys, max(n0 * k1 // depth // _SCORE_COLS, 1) * _SCORE_COLS)
        score_depth = min(depth, n0 * k1 // score_cols // FRACTAL_ROWS * FRACTAL_ROWS)
        value_cols = min(n0, round_up(problem.value_dim, FRACTAL_ROWS))
        value_depth = min(keys, n0 * k1 // value_cols // FRACTAL_ROWS * FRACTAL_ROWS)
        return Tiles(*problem.task_shape(queries), score_cols, score_depth, value_cols, value_depth, self._softmax_room)

    @cached_property
    def kernel(self) -> AttentionKernel:
        """K and V share their buffers if L1, or the flags that hand its slots over, would not last otherwise."""
        has_flags = 2 * (1 + self.schedule.stages[0]) <= EVENT_IDS
        has_room = self._l1_bytes(is_shared=False) <= self.chip.usable(Memory.L1)
        return AttentionKernel(self.problem.signature, self._is_one_step, not (has_flags and has_room))

    @property
    def _is_one_step(self) -> bool:
        """The vector cores must see the result where a sequence may be empty."""
        problem, schedule = self.problem, self.schedule
        return problem.kv_len <= schedule.l1[1] and schedule.split_k == 1 and not problem.scoring.has_lengths

    def _l1_bytes(self, is_shared: bool) -> int:
        tiles, (queries, keys, _) = self.tiles, self.schedule.l1
        resident = queries * (round_up(self.problem.head_dim, FRACTAL_ROWS) + keys)
        sizes = tiles.score_cols * tiles.score_depth, tiles.value_cols * tiles.value_depth
        return self.problem.dtype.bytes(resident + self.schedule.stages[0] * (max if is_shared else sum)(sizes))

    @property
    def _line(self) -> int:
        return max(round_up(self.schedule.l1[1], PITCH_GRANULE), SHORTEST_LINE)

    @property
    def _softmax_room(self) -> int:
        """Whole rows. Where steps are merged, those maps are left room for chunks half as large."""
        problem, schedule = self.problem, self.schedule
        rows = ceil_div(schedule.l1[0], VECTOR_CORES_PER_CUBE)
        statistics = 4 if self._is_one_step else _STATISTICS
        free = self.chip.usable(Memory.UB) - F32.bytes(statistics * rows * F32.c0) - _SMALL_BUFFERS_BYTES
        masks = {operand.dtype for operand in problem.signature.operands if operand.name == "mask"}
        masks |= {F16} if problem.signature.causal else set()
        free -= 3 * F32.bytes(MAX_KEYS) if problem.scoring.has_mask else 0  # For a mask that is one row.
        # Two slots of scores, of weights and of each mask; and a temporary, or two beside a mask.
        softmax = [F32] * (4 if masks else 3) + [problem.dtype, *masks] * 2
        merge = [] if self._is_one_step else [F32] * 3 + [F32 if schedule.split_k > 1 else problem.out_dtype] * 2
        if merge and schedule.local_c:
            merge += [F32] * 4
        elif merge:
            free -= F32.bytes(rows * round_up(problem.value_dim, PITCH_GRANULE))
        bits = sum(dtype.bits for dtype in softmax) + sum(dtype.bits for dtype in merge) // 2
        return min(free * 8 // bits // self._line, rows) * self._line

    def objections(self) -> Iterator[str]:
        if objection := next(self._malformed(), None):
            yield objection
            return
        dtype, tiles, (queries, _, k0) = self.problem.dtype, self.tiles, self.schedule.l0
        (_, l0_slots, accumulators), cols = self.schedule.stages, max(tiles.score_cols, tiles.value_cols)
        footprint = {
            Memory.L1: self._l1_bytes(self.kernel.shares_l1),
            Memory.L0A: dtype.bytes(l0_slots * queries * k0),
            Memory.L0B: dtype.bytes(l0_slots * cols * k0),
            Memory.L0C: F32.bytes(accumulators * queries * cols),
        }
        for memory, size in footprint.items():
            if size > self.chip.usable(memory):
                yield f"these tiles and stages need {size:,} bytes of {memory}, which has {self.chip.usable(memory):,}"
        if tiles.softmax_room < 1:
            yield "ub has no room for a row of scores; take fewer queries or keys in l1, or use local_c"

    def _malformed(self) -> Iterator[str]:
        schedule, chip = self.schedule, self.chip
        unread = replace(schedule, **{name: getattr(PLAIN_ATTENTION, name) for name in (*CHOICES, "template")})
        for name in (field.name for field in fields(Schedule)):
            if getattr(unread, name) != getattr(PLAIN_ATTENTION, name):
                yield f"{name} means nothing to attention, whose schedule has {', '.join(CHOICES)}"
        (queries, keys, k1), (m0, _, k0) = schedule.l1, schedule.l0
        if any(size < 1 or size % FRACTAL_ROWS for size in (*schedule.l1, *schedule.l0)):
            yield f"the sizes in l1 and l0 are positive multiples of {FRACTAL_ROWS}"
        if queries > MAX_QUERIES or keys > MAX_KEYS:
            yield f"a task has at most {MAX_QUERIES} queries, and a step at most {MAX_KEYS} keys"
        if m0 != queries or k0 > k1:
            yield f"l0 has all {queries} queries of l1, and is no deeper than its {k1}"
        if not 1 <= schedule.cores <= chip.cube_cores:
            yield f"cores is from 1 to {chip.cube_cores}"
        if not 1 <= schedule.split_k <= _MAX_PARTS:
            yield f"split_k is from 1 to {_MAX_PARTS}"
        if min(*schedule.stages, schedule.swizzle[0]) < 1 or schedule.swizzle[1] not in (0, 1):
            yield "the stages and the swizzle's thickness are at least 1, and its direction is 0 or 1"
        if schedule.bypass_l2 not in (Bypass.NONE, Bypass.B):
            yield "only the keys and values, which count as b, can bypass L2"
        if schedule.pad not in (NO_PADDING, FRACTAL_CACHE):
            yield "only the keys and values can be padded, as none,nz,none"
