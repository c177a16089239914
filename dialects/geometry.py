"""The room that tiles take on the chip.

The passes size their buffers with these formulas, and the policies test their candidates with them.
"""

from dataclasses import dataclass
from typing import Any

from .machine import (
    FRACTAL_ROWS,
    Chip,
    DType,
    Layout,
    Memory,
    Number,
    ceil_div,
    round_up,
)
from .problem import Problem
from .schedule import Schedule, Structure

MAX_MMAD_EXTENT = 4095


@dataclass(frozen=True)
class Factor:
    """A or B as the cube sees it: a *side* of M or N, by a *depth* of K."""

    name: str
    dtype: DType
    layout: Layout

    def orient(self, side: Number, depth: Number) -> tuple[Number, Number]:
        """(side, depth) as (rows, columns). It is its own inverse."""
        return (side, depth) if self.name == "a" else (depth, side)

    @property
    def is_transposed(self) -> bool:
        """Whether its lines run across K, so that the load to L0 must turn them."""
        return self.layout.lines_are_rows != (self.name == "a")

    @property
    def side_granule(self) -> int:
        return self.dtype.square if self.is_transposed else FRACTAL_ROWS

    @property
    def depth_granule(self) -> int:
        return self.dtype.square if self.is_transposed else self.dtype.c0

    def padded(self, side: Number, depth: Number) -> tuple[Number, Number]:
        return round_up(side, self.side_granule), round_up(depth, self.depth_granule)

    def elements(self, side: Number, depth: Number) -> Number:
        """The size of a tile in L1 or L0."""
        side, depth = self.padded(side, depth)
        return side * depth


def factors_of(problem: Problem) -> tuple[Factor, Factor]:
    a, b = problem.buffers.get("a", problem.a), problem.buffers.get("b", problem.b)
    return Factor("a", a.dtype, a.layout), Factor("b", b.dtype, b.layout)


def l1_depth_and_stages(factor: Factor, structure: Structure, k1: Number, k: Number) -> tuple[Number, int]:
    if structure.resident == factor.name:
        return k, 1
    return k1 * structure.k_depth[factor.name == "b"], structure.stages[0]


def accumulator_elements(a: Factor, b: Factor, rows: Number, cols: Number) -> Number:
    return round_up(rows, a.side_granule) * round_up(cols, b.side_granule)


def footprint(
    problem: Problem, structure: Structure, l1: tuple[Any, Any, Any], l0: tuple[Any, Any, Any]
) -> dict[Memory, dict[str, Any]]:
    """The bytes of each of a cube core's buffers. The tile sizes are ints, or arrays of candidates."""
    a, b = factors_of(problem)
    usage: dict[Memory, dict[str, Any]] = {Memory.L1: {}}
    for factor, memory, side1, side0 in ((a, Memory.L0A, l1[0], l0[0]), (b, Memory.L0B, l1[1], l0[1])):
        depth, stages = l1_depth_and_stages(factor, structure, l1[2], problem.k)
        usage[Memory.L1][factor.name] = factor.dtype.bytes(factor.elements(side1, depth)) * stages
        usage[memory] = {factor.name: factor.dtype.bytes(factor.elements(side0, l0[2])) * structure.stages[1]}
    accumulators = ceil_div(l1[0], l0[0]) * ceil_div(l1[1], l0[1]) * structure.stages[2]
    usage[Memory.L0C] = {"c": problem.accumulator.bytes(accumulator_elements(a, b, l0[0], l0[1])) * accumulators}
    return usage


def fits(problem: Problem, structure: Structure, l1: tuple[Any, Any, Any], l0: tuple[Any, Any, Any], chip: Chip) -> Any:
    """Whether the tiles fit the chip: a bool, or an array of them."""
    verdict: Any = True
    for memory, buffers in footprint(problem, structure, l1, l0).items():
        verdict = verdict & (sum(buffers.values()) <= chip.capacity[memory])
    return verdict


def k_granule(problem: Problem) -> int:
    """What the depth of every tile is a multiple of."""
    return max(problem.a.dtype.square, problem.b.dtype.square)


def can_use_unit_flag(problem: Problem, l0: tuple[int, int, int], l1: tuple[int, int, int]) -> bool:
    """Fixpipe must drain every fractal that Mmad marks, and a transposed 8-bit operand can round an edge past that."""
    return all(
        round_up(extent, FRACTAL_ROWS) % factor.side_granule == 0
        for factor, size, side1, side0 in zip(factors_of(problem), (problem.m, problem.n), l1, l0, strict=False)
        for extent in (min(size, side1, side0), min(size, side1) % side0, size % side1 % side0)
    )


def as_computed(problem: Problem, schedule: Schedule) -> Problem:
    return problem.transposed if schedule.transposed else problem
