"""A and B as the cube sees them."""

from dataclasses import dataclass

from ..machine import E8M0, FRACTAL_ROWS, MX_BLOCK, U2, DType, Layout, Memory, Mode, Number, round_up

_ENCODED_DEPTH = 64
"""Along K, a fractal of scales or of indices covers this much."""


@dataclass(frozen=True)
class Companion:
    """The matrix of scales or indices that comes with a factor."""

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
    def companion(self) -> Companion | None:
        if self.mode is Mode.MX:
            layout = Layout.ZZ if self.name == "a" else Layout.NN
            return Companion(f"{self.name}_scales", E8M0, MX_BLOCK, Memory(f"{self.memory}_mx"), layout)
        return Companion("b_index", U2, 2, Memory.L0B_INDEX, Layout.ZN) if self.k_per_element > 1 else None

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
        return not self.layout.is_fractal and self.dtype.bits >= 8 and self.companion is None

    @property
    def side_granule(self) -> int:
        return self.dtype.square if self.is_transposed else FRACTAL_ROWS

    @property
    def depth_granule(self) -> int:
        return _ENCODED_DEPTH if self.companion else self.dtype.square if self.is_transposed else self.dtype.c0

    def padded(self, side: Number, depth: Number) -> tuple[Number, Number]:
        return round_up(side, self.side_granule), round_up(depth, self.depth_granule)

    def elements(self, side: Number, depth: Number, part: Companion | None = None) -> Number:
        """The size of a tile in L1 or L0, or of its companion's."""
        side, depth = self.padded(side, depth)
        return side * (depth // (part or self).k_per_element)
