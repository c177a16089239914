"""DoTiling: the L1 tile that balances the cores' rounds, from the layouts as given."""

from bisect import bisect_left
from collections.abc import Callable

from ....dialects.cube import MAX_MMAD_EXTENT
from ....dialects.machine import round_up
from .case import STRIDE_LIMIT, Block, Case, Tile
from .fitting import STANDARD_DEPTH_BYTES, TALL, WIDE, fits, fitted, round_down

M, N = 0, 1
"""The axis that an adjustment varies."""

_SHORT_SIDE, _LONG_SIDE = WIDE
_THIN: Block = 64, 512
_THIN_MAX_DEPTH_BYTES = 256
_DEPTHS_BYTES = 2048, 1024, 512, 256
_LEAST_SIDE_ALIKE = 32
"""How far a side shrinks where A and B have the same layout."""
_LEAST_SIDE_MIXED = 64
_INPUT_WEIGHT = 10
"""An input element counts for this many of the output's."""


def base_tile(case: Case) -> Tile:
    if "l1" in case.pins:
        return case.pins["l1"]
    choose = _BY_LINES_ARE_ROWS[case.problem.a.layout.lines_are_rows, case.problem.b.layout.lines_are_rows]
    block = choose(case)
    depths = [case.depth(size) for size in _DEPTHS_BYTES]
    if "l0" not in case.pins:
        for depth in depths:
            if fits(case, (*block, depth)):
                return *block, depth
    return fitted(case, (*block, depths[0]))


def smallest(sizes: range, is_enough: Callable[[int], bool], default: int) -> int:
    """The first size that is enough, given that all after it are too."""
    index = bisect_left(sizes, True, key=is_enough)
    return sizes[index] if index < len(sizes) else default


def _row_row(case: Case) -> Block:
    return _alike(case, M)


def _col_col(case: Case) -> Block:
    return WIDE if _prefers_wide_output(case) else _alike(case, N)


def _alike(case: Case, varied: int) -> Block:
    """Both operands have one layout. The side along the lines stays long, and the other one is varied."""

    def oriented(block: Block) -> Block:
        return block if varied == M else (block[1], block[0])

    start, thin = oriented(WIDE), oriented(_THIN)
    along_lines = case.n if varied == M else case.m
    if max(case.k, along_lines) >= STRIDE_LIMIT:
        return start
    if along_lines < _LONG_SIDE:
        narrow = oriented((_SHORT_SIDE, round_up(along_lines, case.granules[1 - varied])))
        return _shrunk(case, _grown(case, narrow, varied), _LEAST_SIDE_ALIKE, varied)
    if case.k <= case.depth(_THIN_MAX_DEPTH_BYTES) and case.rounds(thin) < case.rounds(start):
        return thin
    return _shrunk(case, start, _LEAST_SIDE_ALIKE, varied)


def _row_col(case: Case) -> Block:
    if case.k >= STRIDE_LIMIT:
        return _fallback(case)
    start, order = (TALL, (M, N)) if _leans_tall(case) else (WIDE, (N, M))
    block = _shrunk(case, start, _LEAST_SIDE_MIXED, *order)
    longer, shorter = (N, M) if case.m < case.n else (M, N)
    return _shrunk(case, _grown(case, block, longer), _LEAST_SIDE_MIXED, shorter, longer)


def _col_row(case: Case) -> Block:
    if max(case.m, case.n) >= STRIDE_LIMIT:
        return _fallback(case)
    block = _clipped(case, TALL if _leans_tall(case) else WIDE)
    if case.blocks(block) <= case.cores // 4:
        return _halved(case, _halved(case, block, M), N)
    if case.blocks(block) <= case.cores // 2:
        return _halved(case, block, M if block[M] > block[N] else N)
    return block


_BY_LINES_ARE_ROWS = {
    (True, True): _row_row,
    (False, False): _col_col,
    (True, False): _row_col,
    (False, True): _col_row,
}


def _input_excess(case: Case) -> int:
    """Positive for an input-heavy problem, and negative for an output-heavy one."""
    return _INPUT_WEIGHT * case.k * (case.m + case.n) - case.m * case.n


def _leans_tall(case: Case) -> bool:
    return case.m > case.n and (_input_excess(case) > 0 or case.n < _LONG_SIDE)


def _prefers_wide_output(case: Case) -> bool:
    return _input_excess(case) < 0 and case.n >= _LONG_SIDE


def _fallback(case: Case) -> Block:
    return WIDE if case.m < case.n or _prefers_wide_output(case) else TALL


def _with_side(block: Block, axis: int, side: int) -> Block:
    return (side, block[N]) if axis == M else (block[M], side)


def _clipped(case: Case, block: Block) -> Block:
    return min(block[M], round_up(case.m, case.granules[M])), min(block[N], round_up(case.n, case.granules[N]))


def _halved(case: Case, block: Block, axis: int) -> Block:
    granule = case.granules[axis]
    return _with_side(block, axis, max(granule, round_down(block[axis] // 2, granule)))


def _shrunk(case: Case, block: Block, least: int, *axes: int) -> Block:
    """Shortens one side and then the other, as far as possible without giving the cores one more round."""
    for axis in axes:
        block = _clipped(case, _with_side(block, axis, _shortest_side(case, block, least, axis)))
    return block


def _shortest_side(case: Case, block: Block, least: int, axis: int) -> int:
    granule, rounds = case.granules[axis], case.rounds(block)
    sides = range(round_up(least, granule), block[axis], granule)
    return smallest(sides, lambda side: case.rounds(_with_side(block, axis, side)) == rounds, block[axis])


def _grown(case: Case, block: Block, axis: int) -> Block:
    """Lengthens one side as far as the buffers allow, if that saves the cores a round."""
    if case.rounds(block) == 1:
        return block
    granule, depth = case.granules[axis], case.depth(STANDARD_DEPTH_BYTES)
    sides = range(block[axis], MAX_MMAD_EXTENT, granule)
    too_long = bisect_left(sides, True, key=lambda side: not fits(case, (*_with_side(block, axis, side), depth)))
    grown = _with_side(block, axis, sides[max(0, too_long - 1)])
    return grown if case.rounds(grown) < case.rounds(block) else block
