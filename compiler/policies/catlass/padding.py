"""The padding model: which matrices the vector cores convert, and how many cores that launches."""

from dataclasses import dataclass

from ....dialects.machine import BLOCK_BYTES, FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, ceil_div, round_up
from ....dialects.spec.schedule import NO_PADDING, Padding
from ....dialects.spec.storage import Storage
from . import bandwidth
from .case import Case, Tile

Tags = tuple[Padding, Padding, Padding]

_PIECE_LINE_BYTES = 3072
_MIXED_LAUNCH_US = 1
_FULL_CHIP_LAUNCH_US = 7
_SECOND_CONVERSION_US = 2
_CONTENDED_MAX_TILES = 2
_CONTENDED_GAIN = 1.5
_NARROW_LINE_BYTES, _NARROW_MIN_LINES = 64, 513
_CONFLICTING_LINE_BYTES, _CONFLICTING_MIN_LINES = 16384, 2048
_WIDENING_LINE_BYTES = 384
"""A conversion of longer lines gets cores of its own, beyond those that multiply."""
_LARGE_OUTPUT_ELEMENTS, _LARGE_OUTPUT_COLS = 2048**2, 256
_OUTPUT_ALIGNMENT_BYTES = 256


@dataclass(frozen=True)
class _Input:
    """A or B, as the busiest cores read and convert it."""

    case: Case
    tile: Tile
    split_k: int
    axis: int
    """Of the output: 0 for A, and 1 for B."""
    storage: Storage

    @property
    def can_be_padded(self) -> bool:
        return self.case.factors[self.axis].takes_padding and self.tile[self.axis] % self.case.granules[self.axis] == 0

    @property
    def must_be_padded(self) -> bool:
        lines, size = self.storage.outer, self.storage.dtype.bytes(self.storage.inner)
        is_narrow = lines >= _NARROW_MIN_LINES and size < _NARROW_LINE_BYTES and size != BLOCK_BYTES
        conflicts = size > _CONFLICTING_LINE_BYTES and size % _CONFLICTING_LINE_BYTES == 0
        return is_narrow or (conflicts and lines >= _CONFLICTING_MIN_LINES)

    def read_us(self) -> tuple[float, float]:
        """The time to read the operand as it lies, and the time to read it once padded."""
        case, storage, k1 = self.case, self.storage, self.tile[2]
        tasks = case.tasks(self.tile) * self.split_k
        side, depth = min((case.m, case.n)[self.axis], self.tile[self.axis]), min(case.k, k1)
        lines, length = (depth, side) if case.factors[self.axis].is_transposed else (side, depth)
        padded = bandwidth.padded_read(lines)
        unpadded = bandwidth.unpadded_read(storage.dtype, lines, length, storage.inner)
        busy, tiles = min(tasks, case.cores), case.grid(self.tile)[self.axis] * storage.batch
        if case.k <= k1 and tiles <= _CONTENDED_MAX_TILES and tiles < busy // 2:
            unpadded = unpadded / (busy // tiles) * _CONTENDED_GAIN
        size = storage.dtype.bytes(ceil_div(tasks, case.cores) * side * ceil_div(case.k, self.split_k))
        return _microseconds(size, unpadded), _microseconds(size, padded)

    def conversion_us(self) -> float:
        storage = self.storage
        count, elements = _pieces(storage)
        size = storage.dtype.bytes(elements * ceil_div(count, self.case.cores * VECTOR_CORES_PER_CUBE))
        fits_l2 = storage.dtype.bytes(storage.batch * storage.outer * storage.inner) <= self.case.chip.l2_bytes
        return _microseconds(size, bandwidth.conversion(fits_l2))


def choose_padding(case: Case, tile: Tile, split_k: int = 1) -> Tags:
    if "pad" in case.pins or case.is_empty:
        return case.pins.get("pad", NO_PADDING)
    a, b = (_Input(case, tile, split_k, axis, x.effective) for axis, x in enumerate((case.problem.a, case.problem.b)))
    pad_a, pad_b = (
        Padding.NZ if x.can_be_padded and (pays or x.must_be_padded) else Padding.NONE
        for x, pays in zip((a, b), _cheapest(a, b), strict=True)
    )
    stages_c = has_ragged_large_output(case, _OUTPUT_ALIGNMENT_BYTES) and case.traffic(tile) < case.chip.l2_bytes
    return pad_a, pad_b, Padding.ND if stages_c else Padding.NONE


def _cheapest(a: _Input, b: _Input) -> tuple[bool, bool]:
    """Whether it pays to pad A, and whether it pays to pad B."""
    case = a.case
    busy = min(case.tasks(a.tile), case.cores)
    launch = _MIXED_LAUNCH_US + (_FULL_CHIP_LAUNCH_US * busy / case.cores if a.split_k == 1 else 0)
    (plain_a, padded_a), (plain_b, padded_b) = a.read_us(), b.read_us()
    convert_a, convert_b = a.conversion_us(), b.conversion_us()
    # Symmetric problems tie exactly, so the order of the terms and of the options matters.
    costs = {
        (False, False): plain_a + plain_b,
        (False, True): plain_a + padded_b + convert_b + launch,
        (True, False): padded_a + plain_b + convert_a + launch,
        (True, True): padded_a + padded_b + convert_a + convert_b + launch + _SECOND_CONVERSION_US,
    }
    possible = [
        (pad_a, pad_b) for pad_a, pad_b in costs if (a.can_be_padded or not pad_a) and (b.can_be_padded or not pad_b)
    ]
    return min(possible, key=costs.__getitem__)


def launched_cores(case: Case, tasks: int, pad: Tags) -> int:
    """CATLASS's block dimension: a core for each task, and a vector core for each piece to convert."""
    wanted = tasks
    for storage, padding in zip((case.problem.a.effective, case.problem.b.effective), pad, strict=False):
        if padding is not Padding.NONE and not case.is_empty:
            is_wide = storage.dtype.bytes(storage.inner) > _WIDENING_LINE_BYTES
            if is_wide:
                wanted = max(wanted, ceil_div(_pieces(storage)[0], VECTOR_CORES_PER_CUBE))
    return min(wanted, case.cores)


def has_ragged_large_output(case: Case, alignment_bytes: int) -> bool:
    """Whether C is large, and its rows are no multiple of `alignment_bytes`."""
    c = case.problem.c
    is_large = case.m * case.n > _LARGE_OUTPUT_ELEMENTS and case.n > _LARGE_OUTPUT_COLS
    return is_large and not c.layout.is_fractal and case.n % c.dtype.elements(alignment_bytes) != 0


def _pieces(storage: Storage) -> tuple[int, int]:
    """How many pieces a conversion has, and the elements in each."""
    outer, inner = storage.outer, storage.inner
    height = min(FRACTAL_ROWS, outer)
    width = round_up(inner // ceil_div(inner, storage.dtype.elements(_PIECE_LINE_BYTES)), storage.dtype.c0)
    return storage.batch * ceil_div(outer, height) * ceil_div(inner, width), height * width


def _microseconds(size: int, gb_per_s: float) -> float:
    return size / gb_per_s / 1000
