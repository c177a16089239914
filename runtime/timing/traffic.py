"""A kernel's GM transfers as a table, and the tiles that they move."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from xdsl.ir import BlockArgument, SSAValue

from ...dialects import cube, dma
from ...dialects.machine import Memory
from ...dialects.machine.transfers import CACHE_LINE_BYTES, TransferCost, TransferKind, transfer_cost
from ...dialects.support.instruction import Transfer
from ..trace import Site, Trace
from ..trace.lanes import Array
from ..trace.wiring import NOTHING


def kind_of(site: Site) -> TransferKind:
    assert site.effect is not None
    if isinstance(site.op, dma.Nd2NzOp):
        return TransferKind.ND2NZ
    if isinstance(site.op, cube.FixpipeOp):
        return TransferKind.FIXPIPE
    kinds = {Memory.GM: TransferKind.UB_WRITE, Memory.UB: TransferKind.UB_READ}
    return kinds.get(site.effect.accesses[0].memory, TransferKind.L1_READ)


def _bypasses_l2(site: Site) -> bool:
    return isinstance(site.op, Transfer) and site.op.bypass_l2 is not None


@dataclass(frozen=True, eq=False)
class Tiles:
    """Each distinct piece of GM that is moved, in order of buffer and address. L2 holds a tile whole or not at all."""

    buffer: Array
    address: Array
    size: Array
    end: Array
    is_written: Array

    @cached_property
    def writer(self) -> Array:
        """The written tile nearest to each one's start, or NOTHING. A workspace is read and written in other tiles."""
        before = np.maximum.accumulate(np.where(self.is_written, np.arange(len(self.size)), NOTHING))
        written = np.append(np.flatnonzero(self.is_written), NOTHING)
        after = written[np.searchsorted(written[:-1], np.arange(len(self.size)))]
        starts_here = (after != NOTHING) & (self.buffer[after] == self.buffer) & (self.address[after] == self.address)
        nearest = np.where(starts_here, after, before)
        return np.where((nearest != NOTHING) & (self.buffer[nearest] == self.buffer), nearest, NOTHING)

    def footprint(self, chosen: Array) -> int:
        """The bytes of these tiles. Where tiles overlap, a buffer counts for no more than they span."""
        groups = (chosen & (self.buffer == buffer) for buffer in set(self.buffer[chosen].tolist()))
        return sum(int(min(self.size[x].sum(), self.end[x].max() - self.address[x].min())) for x in groups)


class Traffic:
    """Columns with an entry for each run of each op that touches GM."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.spans: dict[Site, slice] = {}
        """Where each site's lanes are in the columns."""
        self.buffers: dict[SSAValue, int] = {}
        count = 0
        for site in trace.sites:
            if site.gm_access:
                self.spans[site] = slice(count, count := count + site.scope.size)
                self.buffers.setdefault(site.gm_access.buffer, len(self.buffers))
        table = np.empty((7, count), np.int64)
        self.entry_of_row = np.empty(trace.size, np.int32)
        for site, span in self.spans.items():
            access = site.gm_access
            assert access is not None
            *outer, length = access.shape
            place = self.buffers[access.buffer], site.scope[access.pointer]
            shape = math.prod(outer), access.dtype.bytes(length), access.dtype.bytes(access.strides[0])
            for column, value in zip(table, (*place, *shape, kind_of(site), _bypasses_l2(site)), strict=True):
                column[span] = value
            self.entry_of_row[site.rows] = np.arange(span.start, span.stop)
        buffer, address, lines, length, stride, kind, bypasses_l2 = table
        self.size: Array = lines * length
        self.is_write: Array = kind >= TransferKind.UB_WRITE
        self.bypasses_l2: Array = bypasses_l2 > 0

        is_dense = (stride == length) | (lines == 1)
        first, self.tile = _distinct(buffer, address, self.size, np.where(is_dense, 0, length))
        is_written = np.bincount(self.tile, self.is_write, len(first)) > 0
        end = address + (lines - 1) * stride + length
        self.tiles = Tiles(buffer[first], address[first], self.size[first], end[first], is_written)

        shapes = kind, lines, length, stride, address % CACHE_LINE_BYTES, self.bypasses_l2
        first, self.shape = _distinct(*shapes)
        self.cost: TransferCost = transfer_cost(trace.chip.timing, *(column[first] for column in shapes))
        """For each distinct `shape`."""

    def in_arguments(self, positions: frozenset[int]) -> Array:
        """Whether each tile lies in one of these arguments of the kernel."""
        chosen = [isinstance(buffer, BlockArgument) and buffer.index in positions for buffer in self.buffers]
        return np.array(chosen, bool)[self.tiles.buffer]

    @cached_property
    def in_workspace(self) -> Array:
        return np.array([not isinstance(buffer, BlockArgument) for buffer in self.buffers], bool)[self.tiles.buffer]

    def compulsory_bytes(self, warm: frozenset[int]) -> int:
        """What must cross HBM under any schedule: the cold inputs, and the output that L2 cannot hold."""
        tiles = self.tiles
        is_input = ~np.isin(tiles.buffer, tiles.buffer[tiles.is_written]) & ~self.in_arguments(warm)
        is_output = tiles.is_written & ~self.in_workspace
        kept = max(self.trace.chip.l2_bytes, int(tiles.size.max(initial=0)))
        return tiles.footprint(is_input) + max(tiles.footprint(is_output) - kept, 0)


def _distinct(*columns: Array) -> tuple[Array, Array]:
    """An entry for each distinct row, in sorted order, and each row's place among those."""
    order = np.lexsort(columns[::-1])
    is_new = np.arange(len(order)) == 0
    for column in columns:
        ordered = column[order]
        is_new[1:] |= ordered[1:] != ordered[:-1]
    places = np.empty(len(order), np.int64)
    places[order] = is_new.cumsum() - 1
    return order[is_new], places
