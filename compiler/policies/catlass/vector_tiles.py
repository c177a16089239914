"""The blocks of the AIV template, which computes an outer product on the vector cores."""

from enum import IntEnum

from ....dialects.machine import FRACTAL_ROWS, Memory, ceil_div, round_up
from .base_tile import smallest
from .case import Block, Case
from .fitting import round_down

_UB_RESERVED_BYTES = 512
_NARROW_COLS = 64
_MAX_ROW_BYTES = 32768
_LONG_ROW_BYTES = 16384
_LONG_ROW_BATCHES = 4
_MAX_ROWS, _LEAST_ROWS, _LEAST_COLS = 64, 2, 80
_TALL_ROWS, _VERY_TALL_M = 128, 4096


class AivVariant(IntEnum):
    ROWS_IN_BATCHES = 0
    WHOLE_BLOCK = 1
    TRANSPOSED = 2


def vector_cores(case: Case) -> int:
    return case.pins.get("cores", case.chip.vector_cores)


def vector_block(case: Case) -> tuple[Block, AivVariant]:
    return _tall_block(case) if case.m > case.n and case.n <= _NARROW_COLS else _wide_block(case)


def _wide_block(case: Case) -> tuple[Block, AivVariant]:
    dtype, granule = case.problem.c.dtype, _col_granule(case)
    cols = max(_NARROW_COLS, min(round_up(case.n, granule), dtype.elements(_MAX_ROW_BYTES)))
    wanted = ceil_div(case.m, ceil_div(vector_cores(case), case.batch * ceil_div(case.n, cols)))
    room = max(1, min(_MAX_ROWS, _room(case) // cols - 1))  # one row holds the piece of B
    rows = wanted if wanted <= room else room * (_LONG_ROW_BATCHES if dtype.bytes(cols) >= _LONG_ROW_BYTES else 1)
    waves = _waves(case, (rows, cols))
    m1 = smallest(range(_LEAST_ROWS, rows), lambda m1: _waves(case, (m1, cols)) == waves, rows)
    widths = range(round_up(_LEAST_COLS, granule), cols, granule)
    n1 = smallest(widths, lambda n1: _waves(case, (m1, n1)) == waves, cols)
    return (m1, n1), AivVariant.WHOLE_BLOCK if wanted <= room and case.n <= cols else AivVariant.ROWS_IN_BATCHES


def _tall_block(case: Case) -> tuple[Block, AivVariant]:
    n1 = round_up(case.n, _col_granule(case))
    wanted = _TALL_ROWS if case.m <= _VERY_TALL_M else round_up(ceil_div(case.m, vector_cores(case)), FRACTAL_ROWS)
    room = round_down(_room(case) // (1 + 2 * n1), FRACTAL_ROWS)  # the piece of A, the block and its transpose
    rows = max(FRACTAL_ROWS, min(wanted, room))
    waves = _waves(case, (rows, n1))
    m1 = smallest(range(_TALL_ROWS, rows, FRACTAL_ROWS), lambda m1: _waves(case, (m1, n1)) == waves, rows)
    return (m1, n1), AivVariant.TRANSPOSED


def _col_granule(case: Case) -> int:
    return max(storage.dtype.square for storage in case.problem.buffers.values())


def _room(case: Case) -> int:
    """The output elements that UB holds."""
    return case.problem.c.dtype.elements(case.chip.capacity[Memory.UB] - _UB_RESERVED_BYTES)


def _waves(case: Case, block: Block) -> int:
    return ceil_div(case.blocks(block), vector_cores(case))
