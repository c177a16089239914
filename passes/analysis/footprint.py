"""The room that a schedule's tiles take on the chip, which the policies test their candidates with."""

from typing import Any

from ...dialects.cube import MAX_MMAD_EXTENT
from ...dialects.machine import FRACTAL_ROWS, SCALE, Chip, DType, Memory, Number, ceil_div, round_up
from ...dialects.spec.factors import TABLE_GRANULE, TABLE_SLOTS, Factor, table_room
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Schedule
from ..programs.epilogue import fusion_for
from .fusion import Fusion


def k_per_cycle(problem: Problem, chip: Chip) -> int:
    """The depth of K that Mmad takes in per cycle, for each 16×16 of the output. Zero if the chip cannot."""
    return chip.arch.k_per_cycle(problem.mode, problem.a.dtype, problem.b.dtype)


def fusion_in(problem: Problem, structure: Schedule, chip: Chip) -> Fusion:
    """Who does which part of the epilogue. If K is split, the vector cores do all of it, after their sum."""
    return Fusion() if structure.splits_k or not problem.k else fusion_for(problem.signature, chip.arch)


def l1_depth_and_stages(factor: Factor, structure: Schedule, k1: Number, k: Number) -> tuple[Number, int]:
    if structure.resident == factor.name:
        return k, 1
    return k1 * structure.k_depth[factor.name == "b"], structure.stages[0]


def accumulator_elements(a: Factor, b: Factor, rows: Number, cols: Number) -> Number:
    return round_up(rows, a.side_granule) * round_up(cols, b.side_granule)


def footprint(
    problem: Problem, structure: Schedule, l1: tuple[Any, Any, Any], l0: tuple[Any, Any, Any], chip: Chip
) -> dict[Memory, dict[str, Any]]:
    """The bytes of each of a cube core's buffers. The tile sizes are ints, or arrays of candidates."""
    a, b = problem.factors
    usage: dict[Memory, dict[str, Any]] = {Memory.L1: {}}
    for factor, side1, side0 in ((a, l1[0], l0[0]), (b, l1[1], l0[1])):
        depth, stages = l1_depth_and_stages(factor, structure, l1[2], problem.k)
        is_patch = problem.convolution and factor is a
        elements = patch_elements(problem, structure, l1) if is_patch else factor.elements(side1, depth)
        usage[Memory.L1][factor.name] = factor.dtype.bytes(elements) * stages
        if part := factor.auxiliary:  # In L0 it has room wherever its factor has.
            usage[Memory.L1][part.name] = part.dtype.bytes(factor.elements(side1, depth, part)) * stages
        usage[factor.memory] = {factor.name: factor.dtype.bytes(factor.elements(side0, l0[2])) * structure.stages[1]}
    accumulators = ceil_div(l1[0], l0[0]) * ceil_div(l1[1], l0[1]) * structure.stages[2]
    usage[Memory.L0C] = {"c": problem.accumulator.bytes(accumulator_elements(a, b, l0[0], l0[1])) * accumulators}
    for name, (memory, stored, held) in tables_of(problem, structure, chip).items():
        usage[Memory.L1][name] = stored.bytes(table_room(l1[1])) * TABLE_SLOTS
        usage[memory] = {name: held.bytes(round_up(l0[1], TABLE_GRANULE))}
    return usage


def tables_of(problem: Problem, structure: Schedule, chip: Chip) -> dict[str, tuple[Memory, DType, DType]]:
    """The rows that go to the bias table and the Fixpipe buffer, with their types in L1 and there."""
    tables: dict[str, tuple[Memory, DType, DType]] = {}
    if problem.inputs:
        fusion = fusion_in(problem, structure, chip)
        if fusion.bias is not None:
            tables["bias"] = Memory.BT, problem.inputs[fusion.bias - 1].dtype, problem.accumulator
        if fusion.write_out and fusion.write_out.scales is not None:
            tables["scales"] = Memory.FB, SCALE, SCALE
    return tables


def patch_elements(problem: Problem, structure: Schedule, l1: tuple[Any, Any, Any]) -> Any:
    """The room in L1 for the part of the image that one tile of a convolution's A reads."""
    assert problem.convolution is not None
    a, k1 = problem.factors[0], l1[2]
    depth = l1_depth_and_stages(a, structure, k1, problem.k)[0]
    # A core's share of a split K starts at any multiple of k1.
    return problem.convolution.patch_elements(l1[0], depth, k1 if structure.splits_k else depth, a.dtype.c0)


def fits(problem: Problem, structure: Schedule, l1: tuple[Any, Any, Any], l0: tuple[Any, Any, Any], chip: Chip) -> Any:
    """Whether the tiles fit the chip: a bool, or an array of them."""
    verdict: Any = True
    for memory, buffers in footprint(problem, structure, l1, l0, chip).items():
        verdict = verdict & (sum(buffers.values()) <= chip.capacity[memory])
    return verdict


def can_prefetch(problem: Problem, l1: tuple[Any, Any, Any], chip: Chip) -> Any:
    """Whether one copy brings a tile of A, and one a tile of B, into UB together."""
    a, b = (x.dtype.bytes(x.elements(side, l1[2])) for x, side in zip(problem.factors, l1, strict=False))
    usable = chip.usable(Memory.UB)
    return (a + b <= chip.capacity[Memory.UB]) & (a <= usable) & (b <= usable) & (l1[2] <= MAX_MMAD_EXTENT)


def k_granule(problem: Problem) -> int:
    """What the depth of every tile is a multiple of."""
    return max(max(factor.dtype.square, factor.depth_granule) for factor in problem.factors)


def can_use_unit_flag(problem: Problem, l0: tuple[int, int, int], l1: tuple[int, int, int]) -> bool:
    """Fixpipe must drain every fractal that Mmad marks, and a transposed 8-bit operand can round an edge past that."""
    return all(
        round_up(extent, FRACTAL_ROWS) % factor.side_granule == 0
        for factor, size, side1, side0 in zip(problem.factors, (problem.m, problem.n), l1, l0, strict=False)
        for extent in (min(size, side1, side0), min(size, side1) % side0, size % side1 % side0)
    )


def as_computed(problem: Problem, schedule: Schedule) -> Problem:
    return problem.transposed if schedule.transposed else problem


def with_image_as_a(problem: Problem, schedule: Schedule) -> Schedule:
    """A convolution's schedule may describe filters × pixels, as those of format version 1 do. It runs mirrored."""
    return schedule.mirrored if problem.convolution and not schedule.transposed else schedule
