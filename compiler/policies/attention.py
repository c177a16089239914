"""Searches for an attention kernel's schedule: rules propose a few, and the cycle model times them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...dialects.errors import ScheduleError
from ...dialects.machine import FRACTAL_ROWS, Chip, ceil_div, round_up
from ...dialects.spec.attention import AttentionProblem
from ...dialects.spec.schedule import NO_PADDING, Schedule
from ...passes.analysis.attention import FRACTAL_CACHE, MAX_KEYS, PLAIN_ATTENTION, AttentionPlan
from ..driver.kernels import launch_of_operator
from .decision import Candidate, Decision, Pins

_BLOCK = 128
"""The most queries that a task is given. With as many keys, it is the unit of work here."""
_STEP_KEYS, _KEY_GRANULE = 512, 64
_MOST_OUTPUTS_IN_UB = 2 * _BLOCK * _BLOCK
_MAX_TRIALS, _MAX_TRIAL_BLOCKS = 4, 1600
_MAX_PARTS = 32
_TASK_KEYS, _MERGE_KEYS, _PART_KEYS = 96, 96, 48
"""What it costs to start a task, to start merging a split and to merge each part, as the keys that take as long."""
_READERS_TO_PAD, _READERS_TO_PAD_LATENT = 6, 2
"""With this many tasks for each KV head, converting it to fractals once can cost less than doing so in each."""
_LINE_READS = 4


def decide(problem: AttentionProblem, chip: Chip, pins: Pins) -> Decision:
    schedules = _candidates(problem, chip, pins)
    sample = _sample(problem, chip)
    if sample is not problem:  # A split evens out the last round, which fewer heads would change.
        schedules = [schedule for schedule in schedules if schedule.split_k == schedules[0].split_k]
    if len(schedules) == 1 or sample is None:
        why = "its rules leave one schedule" if len(schedules) == 1 else "no fair sample of it is quick to simulate"
        return Decision(schedules[0], reason=f"chosen without a trial, as {why}")
    timed = [Candidate(x, launch_of_operator(sample, x, chip).profile().time_us) for x in schedules]
    timed.sort(key=lambda candidate: candidate.time_us)
    reason = f"the fastest of {len(timed)} schedules that were simulated"
    if sample is problem:
        return Decision(timed[0].schedule, reason=reason, candidates=tuple(timed))
    return Decision(timed[0].schedule, reason=f"{reason} on {sample.batch * sample.heads} of its heads")


def _candidates(problem: AttentionProblem, chip: Chip, pins: Pins) -> list[Schedule]:
    """The likeliest first."""
    queries = pins["l1"][0] if "l1" in pins else pins["l0"][0] if "l0" in pins else _BLOCK
    queries, objection = max(queries, FRACTAL_ROWS), ""
    while queries >= FRACTAL_ROWS:
        heads, positions = problem.task_shape(queries)
        proposed = dict.fromkeys(_proposals(problem, round_up(heads * positions, FRACTAL_ROWS), chip, pins))
        verdicts = {x: next(AttentionPlan(problem, x, chip).objections(), None) for x in proposed}
        if legal := [schedule for schedule, verdict in verdicts.items() if verdict is None]:
            return _unlike_each_other(legal)[:_MAX_TRIALS]
        objection = objection or next(iter(verdicts.values()))
        queries //= 2
    raise ScheduleError(f"no schedule fits {problem}: {objection}")


def _proposals(problem: AttentionProblem, queries: int, chip: Chip, pins: Pins) -> Iterator[Schedule]:
    """Each split and padding that is worth a trial, with ever smaller tiles."""
    queries = pins["l1"][0] if "l1" in pins else queries
    tasks, scoring = _tasks(problem, max(queries, 1)), problem.scoring
    is_reread = (
        tasks >= (_READERS_TO_PAD_LATENT if scoring.latent else _READERS_TO_PAD) * problem.batch * problem.kv_heads
    )
    fits_l2 = 2 * sum(x.nbytes for x in problem.operands[1:]) <= chip.l2_bytes
    pads = [FRACTAL_CACHE, NO_PADDING] if is_reread and fits_l2 and not scoring.has_lengths else [NO_PADDING]
    splits = [pins["split_k"]] if "split_k" in pins else _splits(problem, tasks, pins.get("cores", chip.cube_cores))
    for split, pad in product(splits, pads):
        cores = pins.get("cores", min(chip.cube_cores, tasks * max(split, 1)))
        shared = {"cores": cores, "swizzle": (_band(problem, cores, chip), 1)}
        all_keys = round_up(ceil_div(problem.kv_len, max(split, 1)), _KEY_GRANULE)
        steps = [keys for keys in (all_keys, _STEP_KEYS, 2 * _BLOCK, _BLOCK) if keys <= min(all_keys, MAX_KEYS)]
        for keys, tiled in product(steps, _tilings(problem, queries)):
            l1 = pins.get("l1", (queries, keys, tiled.l1[2]))
            is_one_step = l1[1] >= problem.kv_len and split == 1 and not scoring.has_lengths
            schedule = replace(tiled, l1=l1, l0=(*tiled.l0[:2], min(tiled.l0[2], l1[2])), split_k=split, pad=pad)
            if is_one_step or queries * problem.value_dim <= _MOST_OUTPUTS_IN_UB:
                yield replace(schedule, **{**shared, **pins})
            yield replace(schedule, **{**shared, "local_c": True, **pins})


def _band(problem: AttentionProblem, cores: int, chip: Chip) -> int:
    """A head for each core evens out causal work, as long as L2 holds the keys and values of them all."""
    cache_bytes = problem.dtype.bytes(problem.kv_len * (problem.head_dim + problem.value_dim))
    kv_heads = ceil_div(cores, problem.heads // problem.kv_heads)
    return cores if 2 * kv_heads * cache_bytes <= chip.l2_bytes else 1


def _tilings(problem: AttentionProblem, queries: int) -> Iterator[Schedule]:
    """A few queries leave L0C room for two accumulators, and many make better use of one wide one."""
    is_narrow, elements = problem.head_dim <= _BLOCK, problem.dtype.elements
    best = (128, 256, 2) if is_narrow and queries <= _BLOCK // 2 else (256, 128, 1)
    # Wide queries take long to load, which more tiles in L1 hide.
    l1_slots = (2,) if is_narrow else (4, 3, 2)
    for (cols, l0_bytes, accumulators), l1_bytes, slots in product((best, (64, 64, 1)), (256, 128), l1_slots):
        yield replace(
            PLAIN_ATTENTION,
            l1=(queries, _STEP_KEYS, elements(l1_bytes)),
            l0=(queries, cols, elements(l0_bytes)),
            stages=(slots, 2, accumulators),
            unit_flag=accumulators == 1,
            line_reads=_LINE_READS if queries == FRACTAL_ROWS else 0,
        )


def _unlike_each_other(schedules: list[Schedule]) -> list[Schedule]:
    """The first of each kind. The rest only have smaller tiles, in case that one does not fit."""
    kinds: dict[object, Schedule] = {}
    for schedule in schedules:
        kinds.setdefault((schedule.l1[1] > _STEP_KEYS, schedule.split_k, schedule.pad), schedule)
    return list(kinds.values())


def _tasks(problem: AttentionProblem, queries: int) -> int:
    heads, positions = problem.task_shape(queries)
    return problem.batch * problem.heads // heads * ceil_div(problem.q_len, positions)


def _splits(problem: AttentionProblem, tasks: int, cores: int) -> list[int]:
    """The number of parts that evens out the cores' work best, and 1."""

    def keys_per_core(parts: int) -> int:
        rounds = ceil_div(tasks * parts, max(cores, 1))
        return rounds * (ceil_div(problem.kv_len, parts) + _TASK_KEYS) + (
            _MERGE_KEYS + _PART_KEYS * parts if parts > 1 else 0
        )

    return list(dict.fromkeys((min(range(1, _MAX_PARTS + 1), key=keys_per_core), 1)))


def _sample(problem: AttentionProblem, chip: Chip) -> AttentionProblem | None:
    """The problem, or else as many of its heads as are quick to simulate, if those keep all cores busy."""
    sample = problem
    while _tasks(sample, _BLOCK) * ceil_div(problem.kv_len, _BLOCK) > _MAX_TRIAL_BLOCKS:
        if sample.batch > 1:
            sample = sample.with_heads(sample.batch // 2, sample.heads, sample.kv_heads)
        elif sample.kv_heads > 1:
            kv_heads = sample.kv_heads // 2
            sample = sample.with_heads(1, sample.heads // sample.kv_heads * kv_heads, kv_heads)
        else:
            return None
    return sample if sample is problem or _tasks(sample, _BLOCK) >= 2 * chip.cube_cores else None
