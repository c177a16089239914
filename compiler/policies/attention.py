"""Searches for an attention kernel's schedule."""

from dataclasses import replace

from ...dialects.machine import Chip, ceil_div, round_up
from ...dialects.spec.attention import AttentionProblem
from ...passes.analysis.attention import PLAIN_ATTENTION, output_fits_ub
from .decision import Decision, Pins


def decide(problem: AttentionProblem, chip: Chip, pins: Pins) -> Decision:
    heads, positions = problem.task_shape(128)
    queries = round_up(heads * positions, 16)
    tasks = problem.batch * problem.heads // heads * ceil_div(problem.q_len, positions)
    wide = problem.dtype.bits // 16
    cores = min(chip.cube_cores, tasks * pins.get("split_k", 1))
    s = replace(
        PLAIN_ATTENTION,
        l1=(queries, min(512 // wide, round_up(problem.kv_len, 128)), 128 // wide),
        l0=(queries, 128, 64 // wide),
        cores=cores,
        swizzle=(cores, 1),
        stages=(3, 2, 1),
        local_c=not output_fits_ub(problem, queries, chip),
    )
    return Decision(replace(s, **pins))
