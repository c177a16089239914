"""Makes tiles fit the chip and the pins."""

from ....dialects.cube import MAX_MMAD_EXTENT
from ....dialects.machine import FRACTAL_ROWS, Memory, round_up
from ....passes.analysis import footprint
from .case import Block, Case, Tile

WIDE: Block = 128, 256
TALL: Block = 256, 128
STANDARD_DEPTH_BYTES = 512


def round_down(value: int, multiple: int) -> int:
    return value // multiple * multiple


def fits(case: Case, l1: Tile) -> bool:
    """Whether L1 and L0C hold this tile, and L0 the thinnest slice of it."""
    m0, n0, _ = case.pins.get("l0", l1)
    return footprint.fits(case.problem, case.buffering, l1, (m0, n0, case.granules[2]), case.chip)


def fitted(case: Case, wanted: Tile) -> Tile:
    """The L1 tile nearest to `wanted` that fits and is made of whole pinned L0 tiles. A pinned one stays as it is."""
    if "l1" in case.pins:
        return case.pins["l1"]
    m0, n0, k0 = case.pins.get("l0", case.granules)
    least = round_up(m0, FRACTAL_ROWS), round_up(n0, FRACTAL_ROWS), round_up(k0, case.granules[2])
    m1, n1, k1 = (
        # An L0 tile that cuts fractals cannot be followed by another.
        unit if unit % granule else max(unit, round_down(size, unit))
        for size, unit, granule in zip(wanted, least, case.granules, strict=True)
    )
    if k1 < case.k <= wanted[2]:  # rounding must not cost a second K tile
        k1 = wanted[2]
    if fits(case, (m1, n1, k1)):
        return m1, n1, k1
    tile = _grown(case, least, (m1, n1, k1))
    if case.problem.convolution:  # A depth that suits the filter takes less of the image than a shallower one may.
        depths = range(round_down(k1, least[2]), tile[2], -least[2])
        return next((deeper for depth in depths if fits(case, deeper := (*tile[:2], depth))), tile)
    return tile


def _grown(case: Case, tile: Tile, limit: Tile) -> Tile:
    """Doubles the smallest size that has room, for as long as one has."""
    for axis in sorted(range(3), key=lambda axis: tile[axis]):
        m1, n1, k1 = (min(2 * size, limit[i]) if i == axis else size for i, size in enumerate(tile))
        if (m1, n1, k1) != tile and fits(case, (m1, n1, k1)):
            return _grown(case, (m1, n1, k1), limit)
    return tile


def standard_tile(case: Case) -> Tile:
    """The tile of the templates that divide K. Its long side follows the operands' lines."""
    a, b = (factor.layout for factor in case.factors)
    is_tall = not a.lines_are_rows and (not b.lines_are_rows or case.m > case.n)
    return fitted(case, (*(TALL if is_tall else WIDE), case.depth(STANDARD_DEPTH_BYTES)))


def _table_columns(case: Case) -> int:
    """The widest L0 tile whose bias and scales have room."""
    tables = footprint.tables_of(case.problem, case.buffering, case.chip).values()
    widths = (held.elements(case.chip.capacity[memory]) for memory, _, held in tables)
    return min(widths, default=MAX_MMAD_EXTENT)


def l0_tile(case: Case, l1: Tile, stages: int) -> Tile:
    """The deepest slice of the whole block that L0 holds. A side too long for any slice is halved first."""
    k_granule = case.granules[2]
    longest = round_down(MAX_MMAD_EXTENT, k_granule)
    sides: list[int] = []
    depth = min(l1[2], longest)
    for factor, memory, side in zip(case.factors, (Memory.L0A, Memory.L0B), l1, strict=False):
        room = factor.dtype.elements(case.chip.capacity[memory] // stages)
        limit = min(longest, _table_columns(case)) if factor.name == "b" else longest
        while side > factor.side_granule and (side > limit or factor.elements(side, k_granule) > room):
            side = round_up(side // 2, factor.side_granule)
        sides.append(side)
        depth = min(depth, room // round_up(side, factor.side_granule))
    return sides[0], sides[1], max(k_granule, round_down(depth, k_granule))
