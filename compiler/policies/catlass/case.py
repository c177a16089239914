"""The question that every rule is asked, and the measures that they share."""

from dataclasses import dataclass, replace
from functools import cached_property

from ....dialects.machine import Chip, ceil_div
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import PLAIN, Resident, Schedule
from ....passes.analysis import footprint
from ..decision import Pins
from .templates import NO_REUSE, PIPELINED, UNPIPELINED

Block = tuple[int, int]
Tile = tuple[int, int, int]

STRIDE_LIMIT = 65536
"""Elements. The stride field of the ND-to-NZ instruction has 16 bits."""


@dataclass(frozen=True)
class Case:
    problem: Problem
    """The product as it is computed, so after any transposition."""
    chip: Chip
    pins: Pins

    @cached_property
    def is_empty(self) -> bool:
        return 0 in (self.problem.batch, self.problem.m, self.problem.n)

    @cached_property
    def batch(self) -> int:
        """An empty output is scheduled as a single element, so this, `m` and `n` are never zero."""
        return 1 if self.is_empty else self.problem.batch

    @cached_property
    def m(self) -> int:
        return 1 if self.is_empty else self.problem.m

    @cached_property
    def n(self) -> int:
        return 1 if self.is_empty else self.problem.n

    @cached_property
    def k(self) -> int:
        return self.problem.k

    @cached_property
    def cores(self) -> int:
        return self.pins.get("cores", self.chip.cube_cores)

    @cached_property
    def factors(self) -> tuple[footprint.Factor, footprint.Factor]:
        return self.problem.factors

    @cached_property
    def granules(self) -> Tile:
        """What a tile's sizes are multiples of. It is 16 each way for 16-bit types."""
        a, b = self.factors
        return a.side_granule, b.side_granule, footprint.k_granule(self.problem)

    @cached_property
    def buffering(self) -> Schedule:
        """The fields that decide a tile's footprint. A chip too small for two buffers of any tile gets one."""
        reuse = {name: self.pins.get(name, NO_REUSE[name]) for name in ("k_depth", "resident")}
        pipelined = replace(PLAIN, stages=self.pins.get("stages", PIPELINED["stages"]), **reuse)
        if "stages" in self.pins or footprint.fits(self.problem, pipelined, self.granules, self.granules, self.chip):
            return pipelined
        return replace(PLAIN, stages=UNPIPELINED["stages"], **reuse)

    def depth(self, size: int) -> int:
        """The elements along K that take `size` bytes."""
        return min(factor.dtype.elements(size) for factor in self.factors)

    def grid(self, tile: Block | Tile) -> Block:
        return ceil_div(self.m, tile[0]), ceil_div(self.n, tile[1])

    def blocks(self, tile: Block | Tile) -> int:
        rows, cols = self.grid(tile)
        return self.batch * rows * cols

    def rounds(self, tile: Block | Tile) -> int:
        return ceil_div(self.blocks(tile), self.cores)

    def region(self, tile: Tile) -> Block:
        """The blocks of one task. A resident operand serves as long a line of them as leaves no core idle."""
        if "region" in self.pins or self.buffering.resident is Resident.NONE:
            return self.pins.get("region", (1, 1))
        rows, cols = self.grid(tile)
        length = max(1, self.blocks(tile) // self.cores)
        return (1, min(length, cols)) if self.buffering.resident is Resident.A else (min(length, rows), 1)

    def tasks(self, tile: Tile) -> int:
        rows, cols = self.region(tile)
        return self.blocks((tile[0] * rows, tile[1] * cols))

    def reads(self, tile: Tile) -> Block:
        """The elements of A and of B that all blocks read."""
        rows, cols = self.grid(tile)
        return self.batch * self.m * self.k * cols, self.batch * self.k * self.n * rows

    def traffic(self, tile: Tile) -> int:
        """The bytes that all blocks read and write."""
        read = sum(factor.dtype.bytes(count) for factor, count in zip(self.factors, self.reads(tile), strict=True))
        return read + self.problem.c.dtype.bytes(self.batch * self.m * self.n)
