"""The schedules that the search considers, as columns of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ....dialects.cube import MAX_MMAD_EXTENT
from ....dialects.dma import STRIDE_LIMIT
from ....dialects.machine import F32, FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, Chip, Memory, ceil_div, round_up
from ....dialects.machine.transfers import CACHE_LINE_BYTES
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import PLAIN, Padding, Resident, Schedule
from ....passes.analysis.footprint import (
    can_prefetch,
    can_use_unit_flag,
    fits,
    footprint,
    fusion_in,
    k_granule,
)
from ..decision import Pins
from .doubts import Launched

Column = NDArray[Any]

STAGES = ((2, 2, 1), (4, 2, 1), (2, 2, 2), (4, 2, 2))
"""Each is a kernel of its own to compile, so there are few."""
OUTLINE = ("m1", "n1", "slices", "cube_sum", "cube_pad", "pad_a", "pad_b", "pad_c")
_LONGEST_SIDE = 1024
_DEPTH_BYTES = (64, 128, 256, 384, 512, 768, 1024, 1536, 2048, 4096)
_STREAM = 0
"""As a number of slices: Stream-K."""


@dataclass(frozen=True, eq=False)
class Candidates:
    m1: Column
    n1: Column
    k1: Column
    k0: Column
    slices: Column
    cube_sum: Column
    cores: Column
    pad_a: Column
    pad_b: Column
    pad_c: Column
    cube_pad: Column
    prefetch: Column
    phases: Column
    stages: Column
    """A row of three for each candidate."""

    def __len__(self) -> int:
        return len(self.m1)

    def __getitem__(self, chosen: Column) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def crossed(self, name: str, values: ArrayLike) -> "Candidates":
        """Each candidate with each of `values` in one column. Two-dimensional values have a row for each candidate."""
        options = np.asarray(values)
        if options.ndim == 1 or name == "stages":
            options = np.broadcast_to(options, (len(self), *options.shape))
        grown = self[np.arange(len(self)).repeat(options.shape[1])]
        return replace(grown, **{name: options.reshape(-1, *options.shape[2:])})

    def distinct(self, *names: str) -> Column:
        """The first candidate with each combination of these columns, in order."""
        key = np.zeros(len(self), np.int64)
        for name in names:
            for column in np.atleast_2d(getattr(self, name).T):
                key = key * 1_000_003 + column
        return np.sort(np.unique(key, return_index=True)[1])

    @property
    def is_streamed(self) -> Column:
        return self.slices == _STREAM

    @property
    def split_k(self) -> Column:
        return np.maximum(self.slices, 1)


@dataclass(frozen=True)
class Space:
    """Of the product as computed. A pinned field has its one value here."""

    problem: Problem
    chip: Chip
    pins: Pins

    @property
    def cores(self) -> int:
        return self.pins.get("cores", self.chip.cube_cores)

    def blocks(self, c: Candidates) -> Column:
        return ceil_div(self.problem.m, c.m1) * ceil_div(self.problem.n, c.n1) * self.problem.batch

    def outlines(self) -> Candidates:
        """Every block, split and padding. K's depth and the stages are still to be chosen."""
        a, b = self.problem.factors
        one, zero = np.ones(1, np.int64), np.zeros(1, np.int64)
        prefetch = one * self.pins.get("prefetch", False)  # No measurement vouches for it, so it takes a pin.
        c = Candidates(
            one, one, one, one, one, zero, one, zero, zero, zero, zero, prefetch, zero, np.array([self._stages[0]])
        )
        c = c.crossed("m1", self._sides(0, self.problem.m, a.side_granule, a.dtype.elements(CACHE_LINE_BYTES)))
        c = c.crossed("n1", self._sides(1, self.problem.n, b.side_granule, b.dtype.elements(CACHE_LINE_BYTES)))
        c = self._that_fit(replace(c, k1=np.full(len(c), self.pins.get("l1", (0, 0, k_granule(self.problem)))[2])))
        c = c.crossed("slices", self._slices(c))
        c = c[c.distinct("m1", "n1", "slices")]
        for index, name in enumerate(("pad_a", "pad_b", "pad_c")):
            c = c.crossed(name, self._paddings(index))
        if self.pins.get("pad_phases"):
            c = c[c.pad_a + c.pad_b > 0]
        return self._on_either_cores(c[(c.pad_c == 0) | (c.slices == 1)])

    def _on_either_cores(self, c: Candidates) -> Candidates:
        """The cube cores sum and pad more slowly, so that pays only where it spares the vector cores' launch."""
        is_possible = {
            "cube_sum": self.problem.accumulator == F32,
            "cube_pad": (Memory.L1, Memory.GM) in self.chip.arch.routes and self._may_pad_on_cubes,
        }
        for name in is_possible:
            c = c.crossed(name, [int(self.pins[name])] if name in self.pins else range(1 + is_possible[name]))
        has_use = ((c.cube_sum == 0) | (c.slices > 1)) & ((c.cube_pad == 0) | (c.pad_a + c.pad_b > 0))
        is_by_choice = (c.cube_sum > self.pins.get("cube_sum", 0)) | (c.cube_pad > self.pins.get("cube_pad", 0))
        return c[has_use & ~(is_by_choice & self.is_mixed(c))]

    def completed(self, c: Candidates, *, briefly: bool = False) -> Candidates:
        """With each depth of K, choice of stages and count of cores; or `briefly`, with enough to judge an outline."""
        c = c.crossed("k1", self._depths(c, briefly)).crossed("stages", self._stages[: 1 if briefly else None])
        c = self._that_fit(c[c.split_k <= ceil_div(self.problem.k, c.k1)])
        c = c.crossed("phases", self._phases(c, briefly))
        tasks = self.blocks(c) * c.split_k
        fewest = np.where(c.is_streamed, self.cores, ceil_div(tasks, ceil_div(tasks, self.cores)))
        # Idle cube cores cost launch time, but bring vector cores, and bandwidth for a short last round.
        options = [np.full(len(c), self.cores)] * ("cores" in self.pins or not briefly) + [fewest] * (
            "cores" not in self.pins
        )
        c = c.crossed("cores", np.stack(options, axis=1))
        return c[c.distinct(*(field.name for field in fields(c)))]

    def schedule(self, c: Candidates, row: int) -> Schedule:
        m1, n1, k1, k0, split_k, cores = (int(x[row]) for x in (c.m1, c.n1, c.k1, c.k0, c.split_k, c.cores))
        paddings = (c.pad_a, Padding.NZ), (c.pad_b, Padding.NZ), (c.pad_c, Padding.ND)
        l1, l0, stages = (m1, n1, k1), self.pins.get("l0", (m1, n1, k0)), tuple(c.stages[row].tolist())
        chosen: dict[str, Any] = {
            "l1": l1,
            "l0": l0,
            "cores": cores,
            "split_k": split_k,
            "cube_sum": bool(c.cube_sum[row]),
            "stream_k": bool(c.is_streamed[row]),
            "pad": tuple(padding if column[row] else Padding.NONE for column, padding in paddings),
            "cube_pad": bool(c.cube_pad[row]),
            "local_c": bool(c.pad_c[row]),
            "swizzle": self._swizzle(m1, n1, cores),
            "prefetch": bool(c.prefetch[row]),
            "pad_phases": int(c.phases[row]),
            # In step, the cores need their tiles in the order in which the vector cores bring them.
            "shuffle_k": not (c.prefetch[row] or c.phases[row]),
            "stages": stages,
            "preload": stages[0] > 1,
            "unit_flag": can_use_unit_flag(self.problem, l0, l1),
            "line_reads": 0,
        }
        return Schedule(**chosen | dict(self.pins))

    def changes(self, s: Schedule) -> Iterator[dict[str, Any]]:
        """Small steps from a schedule. Those that keep its kernel come first, as they cost least to try."""
        (offset, direction), (m0, n0, k0) = s.swizzle, s.l0
        grid = ceil_div(self.problem.m, s.l1[0]), ceil_div(self.problem.n, s.l1[1])
        if s.stream_k and grid[0] * grid[1] * self.problem.batch > s.cores:
            yield {"stream_lead": 1 - s.stream_lead}
        if min(grid) > 1 and (grid[0] * grid[1] > s.cores or s.shuffle_k):
            yield {"swizzle": (grid[1 - direction] if grid[1 - direction] < 8 else offset, 1 - direction)}
            yield {"swizzle": (offset + 1, direction)}
        granule = k_granule(self.problem)
        yield {"l0": (m0, n0, round_up(ceil_div(k0, 2), granule))}
        if k0 == s.l1[2]:
            for depth in (round_up(ceil_div(k0, 2), granule), min(2 * k0, round_up(self.problem.k, granule))):
                yield {"l1": (*s.l1[:2], depth), "l0": (m0, n0, depth)}
        if s.l1[2] < self.problem.k and max(grid) > 1:
            yield {"shuffle_k": not s.shuffle_k}
        if s.pad_phases > 1:
            yield {"pad_phases": s.pad_phases * 3 // 2}
        if min(*s.l1, self.problem.m, self.problem.n, self.problem.k) <= FRACTAL_ROWS:
            yield {"line_reads": FRACTAL_ROWS - s.line_reads}

    def _swizzle(self, m1: int, n1: int, cores: int) -> tuple[int, int]:
        """Bands of the larger operand, each of which sweeps the smaller one, so that this stays in L2."""
        problem, direction = self.problem, int(self.problem.m <= self.problem.n)
        (own, other), swept = ((m1, n1), (n1, m1))[direction], (problem.b, problem.a)[direction]
        thickness = round((cores * other / own) ** 0.5)  # The cores then cover a square, which has the least edge.
        if swept.dtype.bytes(swept.matrix_size) > self.chip.l2_bytes // 2:
            thickness = max(thickness, self.chip.l2_bytes // 3 // swept.dtype.bytes(own * problem.k))
        return max(thickness, 1), direction

    @property
    def _can_run_ahead(self) -> bool:
        is_plain = (self.pins.get("k_depth", (1, 1)), self.pins.get("resident", Resident.NONE)) == (
            (1, 1),
            Resident.NONE,
        )
        return is_plain and self.problem.convolution is None

    @property
    def _is_padded_otherwise(self) -> bool:
        """Than to fractals."""
        return bool({*self.pins.get("pad", ())[:2]} - {Padding.NONE, Padding.NZ})

    @property
    def _may_pad_on_cubes(self) -> bool:
        return not (self._is_padded_otherwise or self.pins.get("pad_phases"))

    @property
    def _stages(self) -> Sequence[tuple[int, int, int]]:
        return [self.pins["stages"]] if "stages" in self.pins else STAGES

    def _sides(self, axis: int, size: int, granule: int, aligned: int) -> list[int]:
        """The shortest side for each number of blocks, and the sides that keep long lines aligned."""
        if "l1" in self.pins:
            return [self.pins["l1"][axis]]
        if "l0" in self.pins:
            return [self.pins["l0"][axis] * blocks for blocks in (1, 2, 4)]
        whole = round_up(size, granule)
        sides = range(granule, min(whole, _LONGEST_SIDE) + 1, granule)
        even = {round_up(ceil_div(size, ceil_div(size, side)), granule) for side in sides}
        return sorted(even | {side for side in sides if side % max(aligned // 4, FRACTAL_ROWS) == 0})

    def _slices(self, c: Candidates) -> Column:
        """Splits that fill one round of the cores, or two or three; and Stream-K."""
        pins, blocks = self.pins, self.blocks(c)
        if pins.get("stream_k"):
            return np.full((len(c), 1), _STREAM)
        if pins.get("split_k", 1) > 1:
            return np.full((len(c), 1), pins["split_k"])
        options = [np.ones(len(c), np.int64)]
        if "split_k" not in pins and self.problem.c.is_dense:
            shares = (self.cores // 4, self.cores // 2, self.cores * 3 // 4, self.cores, 2 * self.cores, 3 * self.cores)
            options += [np.maximum(share // blocks, 1) for share in shares]
        if "stream_k" not in pins:
            options += [np.where(blocks % self.cores > 0, _STREAM, 1)]
        return np.stack(options, axis=1)

    def _paddings(self, index: int) -> list[int]:
        """Padding can pay where lines start off the alignment or lie far apart, or are read many times over."""
        if "pad" in self.pins:
            return [int(self.pins["pad"][index] is not Padding.NONE)]
        if self.problem.convolution or (index < 2 and not self.problem.factors[index].takes_padding):
            return [0]
        storage = self.problem.buffers["abc"[index]] if index < 2 else self.problem.c
        if storage.layout.is_fractal or storage.outer == 1:
            return [0]
        is_reused = index < 2 and (self.problem.n, self.problem.m)[index] > _LONGEST_SIDE
        is_far = index < 2 and storage.stride >= STRIDE_LIMIT
        is_ragged = storage.dtype.bytes(storage.stride) % self.chip.timing.alignment_bytes
        return [0, 1] if is_reused or is_far or is_ragged else [0]

    def _phases(self, c: Candidates, briefly: bool) -> Column:
        if "pad_phases" in self.pins or self._is_padded_otherwise or not self._can_run_ahead:
            return np.full((len(c), 1), self.pins.get("pad_phases", 0))
        steps = np.where(
            c.is_streamed | self.pins.get("shuffle_k", False), 1, ceil_div(self.problem.k, c.k1) // c.split_k
        )
        return (
            np.minimum([4] if briefly else [1, 2, 4, 8], steps[:, None]) * ((c.pad_a | c.pad_b) > c.cube_pad)[:, None]
        )

    def _depths(self, c: Candidates, briefly: bool) -> Column:
        if "l1" in self.pins:
            return np.full((len(c), 1), self.pins["l1"][2])
        granule, dtype = k_granule(self.problem), self.problem.a.dtype
        per_slice = ceil_div(self.problem.k, c.split_k)
        fixed = [np.full(len(c), dtype.elements(size)) for size in _DEPTH_BYTES[2 :: 2 if briefly else 1]]
        fixed += [np.full(len(c), dtype.elements(size)) for size in _DEPTH_BYTES[:2] if not briefly or size == 128]
        even = [ceil_div(per_slice, parts) for parts in ((2,) if briefly else (1, 2, 3, 4, 6))]
        depths = np.minimum(np.stack(fixed + even, axis=1), per_slice[:, None])
        return np.maximum(round_up(depths, granule), self.pins.get("l0", (0, 0, 0))[2])

    def is_handed_off(self, c: Candidates) -> Column:
        needs_vector_cores = fusion_in(self.problem, PLAIN, self.chip).needs_vector_cores
        return (c.pad_c > 0) | needs_vector_cores | (self.problem.convolution is not None)

    def is_mixed(self, c: Candidates) -> Column:
        """Whether each kernel uses vector cores as well as cube cores."""
        is_summed_there = (c.slices != 1) & (c.cube_sum == 0)
        is_padded_there = (c.pad_a | c.pad_b) > c.cube_pad
        return self.is_handed_off(c) | is_summed_there | is_padded_there | (c.prefetch > 0)

    def launched(self, c: Candidates) -> Launched:
        return Launched(c.cores, VECTOR_CORES_PER_CUBE * c.cores * self.is_mixed(c))

    def _that_fit(self, c: Candidates) -> Candidates:
        """Each gets the deepest L0 tile that fits, evened out over its K tile."""
        granule, k0, kept = k_granule(self.problem), np.ones(len(c), np.int64), np.zeros(len(c), bool)
        loses_reserve = self.is_mixed(c) | (c.cube_sum + c.cube_pad > 0)
        for structure, here in self._by_structure(c):
            l1 = c.m1[here], c.n1[here], c.k1[here]
            usage = footprint(self.problem, structure, l1, (l1[0], l1[1], granule), self.chip)
            room = [self.chip.capacity[memory] // sum(usage[memory].values()) for memory in (Memory.L0A, Memory.L0B)]
            deepest = np.min(room, axis=0).clip(1, MAX_MMAD_EXTENT // granule) * granule
            l0 = self.pins.get("l0", (l1[0], l1[1], round_up(ceil_div(l1[2], ceil_div(l1[2], deepest)), granule)))
            is_fetchable = (c.prefetch[here] == 0) | can_prefetch(self.problem, l1, self.chip)
            is_clear = ~loses_reserve[here] | (sum(usage[Memory.L1].values()) <= self.chip.usable(Memory.L1))
            k0[here], kept[here] = l0[2], fits(self.problem, structure, l1, l0, self.chip) & is_fetchable & is_clear
        return replace(c, k0=k0)[kept]

    def _by_structure(self, c: Candidates) -> Iterator[tuple[Schedule, Column]]:
        base = replace(PLAIN, **{name: self.pins[name] for name in ("k_depth", "resident") if name in self.pins})
        for stages in self._stages:
            yield replace(base, stages=stages), (c.stages == stages).all(axis=1)
