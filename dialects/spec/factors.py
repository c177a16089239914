"""A and B as the cube sees them."""

from dataclasses import dataclass

from ..machine import E8M0, FRACTAL_ROWS, MX_BLOCK, U2, DType, Layout, Memory, Mode, Number, round_up

_ENCODED_DEPTH = 64
"""Along K, a fractal of scales or of indices covers this much."""
TABLE_GRANULE = 64
"""A row of biases or scales is loaded in multiples of this many, which is whole bursts, and any padded N."""
TABLE_SLOTS = 2
"""In L1, for such a row: the next block's can then be loaded early."""


def table_room(cols: Number) -> Number:
    """Elements for a block's row of biases or scales in L1. The last L0 block's load may run past the row's end."""
    return round_up(cols, TABLE_GRANULE) + TABLE_GRANULE


@dataclass(frozen=True)
class Auxiliary:
    """The auxiliary matrix of scales or indices that comes with a factor."""

    name: str
    dtype: DType
    k_per_element: int
    memory: Memory
    layout: Layout
    """On the chip. In GM its lines run along K, in panels."""


@dataclass(frozen=True)
class Factor:
    """A *side* of M or N, by a *depth* of K."""

    name: str
    dtype: DType
    layout: Layout
    mode: Mode = Mode.PLAIN

    @property
    def memory(self) -> Memory:
        return Memory.L0A if self.name == "a" else Memory.L0B

    @property
    def auxiliary(self) -> Auxiliary | None:
        if self.mode is Mode.MX:
            layout = Layout.ZZ if self.name == "a" else Layout.NN
            return Auxiliary(f"{self.name}_scales", E8M0, MX_BLOCK, Memory(f"{self.memory}_mx"), layout)
        return Auxiliary("b_index", U2, 2, Memory.L0B_INDEX, Layout.ZN) if self.k_per_element > 1 else None

    @property
    def k_per_element(self) -> int:
        """A sparse B stores only half of its elements."""
        return 2 if (self.mode, self.name) == (Mode.SPARSE, "b") else 1

    def orient(self, side: Number, depth: Number) -> tuple[Number, Number]:
        """(side, depth) as (rows, columns). It is its own inverse."""
        return (side, depth) if self.name == "a" else (depth, side)

    @property
    def layout_along_k(self) -> Layout:
        """The fractal layout that loads without being turned."""
        return Layout.NZ if self.name == "a" else Layout.ZN

    @property
    def is_transposed(self) -> bool:
        """Whether its lines run across K, so that the load to L0 must turn them."""
        return self.layout.fractal is not self.layout_along_k

    @property
    def takes_padding(self) -> bool:
        """Whether the vector cores can stage it in another layout."""
        return not self.layout.is_fractal and self.dtype.bits >= 8 and self.auxiliary is None

    @property
    def side_granule(self) -> int:
        return self.dtype.square if self.is_transposed else FRACTAL_ROWS

    @property
    def depth_granule(self) -> int:
        return _ENCODED_DEPTH if self.auxiliary else self.dtype.square if self.is_transposed else self.dtype.c0

    def padded(self, side: Number, depth: Number) -> tuple[Number, Number]:
        return round_up(side, self.side_granule), round_up(depth, self.depth_granule)

    def elements(self, side: Number, depth: Number, part: Auxiliary | None = None) -> Number:
        """The size of a tile in L1 or L0, or of its scales or indices."""
        side, depth = self.padded(side, depth)
        return side * (depth // (part or self).k_per_element)
