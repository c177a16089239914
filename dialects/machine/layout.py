"""Matrix layouts, and the arithmetic that finds an element in one."""

from enum import StrEnum
from typing import Any, Protocol, Self, TypeVar, overload

BLOCK_BYTES = 32
"""The unit of on-chip addressing, and one line of a fractal."""
FRACTAL_ROWS = 16
FRACTAL_BYTES = FRACTAL_ROWS * BLOCK_BYTES


class SupportsArithmetic(Protocol):
    def __add__(self, other: Any, /) -> Self | Any: ...
    def __sub__(self, other: Any, /) -> Self | Any: ...
    def __mul__(self, other: Any, /) -> Self | Any: ...
    def __floordiv__(self, other: Any, /) -> Self | Any: ...
    def __mod__(self, other: Any, /) -> Self | Any: ...


Number = TypeVar("Number", bound=SupportsArithmetic)
"""An int, an array of them, or an index value under construction. One formula serves all three."""


@overload
def ceil_div(value: int, divisor: Number) -> Number: ...
@overload
def ceil_div(value: Number, divisor: Number | int) -> Number: ...
def ceil_div(value: Any, divisor: Any) -> Any:
    return (value + (divisor - 1)) // divisor


def round_up(value: Number, multiple: Number | int) -> Number:
    return ceil_div(value, multiple) * multiple


class Layout(StrEnum):
    """How a matrix lies in memory.

    A matrix is a set of *lines* along its contiguous axis: rows for `row` and `nz`, columns for `col` and `zn`.
    The plain layouts put lines `stride` elements apart. The fractal ones cut the lines into 32-byte pieces and
    store each *panel* of pieces together, with room for `stride` lines in a panel.
    """

    ROW = "row"
    COL = "col"
    NZ = "nz"
    ZN = "zn"
    ZZ = "zz"
    """Rows of fractals, one after the other. L0A on 2201 uses it, and so do A's MX scales on the chip."""
    NN = "nn"
    """The `zz` of the transpose, for B's MX scales."""
    PER_ROW = "per_row"
    """One value for each row, repeated along it."""
    PER_COL = "per_col"
    SCALAR = "scalar"

    @property
    def is_fractal(self) -> bool:
        return self in (Layout.NZ, Layout.ZN, Layout.ZZ, Layout.NN)

    @property
    def has_panels(self) -> bool:
        """In the other fractal layouts, `stride` is the length of a line."""
        return self in (Layout.NZ, Layout.ZN)

    @property
    def is_broadcast(self) -> bool:
        return self in (Layout.PER_ROW, Layout.PER_COL, Layout.SCALAR)

    @property
    def lines_are_rows(self) -> bool:
        return self not in (Layout.COL, Layout.ZN, Layout.NN)

    @property
    def transposed(self) -> "Layout":
        """The layout in which the same bytes are the transposed matrix."""
        pairs = {Layout.ROW: Layout.COL, Layout.NZ: Layout.ZN, Layout.ZZ: Layout.NN, Layout.PER_ROW: Layout.PER_COL}
        return (pairs | {second: first for first, second in pairs.items()}).get(self, self)

    @property
    def plain(self) -> "Layout":
        return Layout.ROW if self.lines_are_rows else Layout.COL

    @property
    def fractal(self) -> "Layout":
        return Layout.NZ if self.lines_are_rows else Layout.ZN

    def outer_inner(self, rows: Number, cols: Number) -> tuple[Number, Number]:
        """A (row, column) pair as (line, place in the line). It is its own inverse."""
        return (rows, cols) if self.lines_are_rows else (cols, rows)

    def dense_stride(self, rows: Number, cols: Number) -> Number:
        outer, inner = self.outer_inner(rows, cols)
        return round_up(outer, FRACTAL_ROWS) if self.is_fractal else inner

    def size(self, rows: Number, cols: Number, stride: Number, c0: int) -> Number:
        """Elements that the matrix takes, with the filler after its last line."""
        outer, inner = self.outer_inner(rows, cols)
        return stride * (round_up(inner, c0) if self.is_fractal else outer)

    def offset(self, row: Number, col: Number, stride: Number, c0: int) -> Number:
        """Where an element lies. In a fractal layout it must be the first of its 32-byte piece."""
        if self.is_broadcast:
            return row * int(self is Layout.PER_ROW) + col * int(self is Layout.PER_COL)
        outer, inner = self.outer_inner(row, col)
        if self.has_panels:
            return inner * stride + outer * c0
        return outer * stride + (inner * FRACTAL_ROWS if self.is_fractal else inner)
