"""A kernel's GM transfers as a table, and the tiles that they move."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from xdsl.ir import BlockArgument, SSAValue

from ...dialects import cube, dma
from ...dialects.machine import Memory
from ...dialects.machine.transfers import CACHE_LINE_BYTES, TransferCost, TransferKind, transfer_cost
from ...dialects.support.instruction import Transfer
from ..trace import Site, Trace
from ..trace.distinct import distinct
from ..trace.lanes import Array, collapsed, in_lanes
from ..trace.wiring import NOTHING

WRITES = (TransferKind.UB_WRITE, TransferKind.FIXPIPE)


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


class Shapes(NamedTuple):
    """Columns for the few kinds of transfer that a kernel has. Transfers of one shape cost the same."""

    buffer: Array
    kind: Array
    lines: Array
    length: Array
    stride: Array
    misalignment: Array
    """The address within its cache line."""
    bypasses_l2: Array

    @property
    def is_write(self) -> Array:
        return self.kind >= min(WRITES)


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
        address, self.shape = np.empty(count, np.int64), np.empty(count, np.int32)
        self.shapes = shapes = self._describe(address)
        self.cost: TransferCost = transfer_cost(trace.chip.timing, *shapes[1:])
        """For each of `shapes`."""

        size = shapes.lines * shapes.length
        is_dense = (shapes.stride == shapes.length) | (shapes.lines == 1)
        _, outline = distinct((size, np.where(is_dense, 0, shapes.length)), len(size))
        first, self.tile = distinct((shapes.buffer[self.shape], address, outline[self.shape]), count)
        is_written = np.zeros(len(first), bool)
        is_written[self.tile[shapes.is_write[self.shape]]] = True
        address, shape = address[first], self.shape[first]
        end = address + ((shapes.lines - 1) * shapes.stride + shapes.length)[shape]
        self.tiles = Tiles(shapes.buffer[shape], address, size[shape], end, is_written)

    def _describe(self, addresses: Array) -> Shapes:
        """Fills in each entry's address and `shape`."""
        tables, known = [np.empty((len(Shapes._fields), 0), np.int64)], 0
        for site, span in self.spans.items():
            access = site.gm_access
            assert access is not None
            addresses[span] = address = site.scope[access.pointer]
            *outer, length = access.shape
            extents = math.prod(outer), access.dtype.bytes(length), access.dtype.bytes(access.strides[0])
            varying = [*extents, collapsed(address & CACHE_LINE_BYTES - 1)]
            lanes, places = distinct(varying, site.scope.size)
            tables.append(np.empty((len(Shapes._fields), len(lanes)), np.int64))
            fields = self.buffers[access.buffer], kind_of(site), *varying, _bypasses_l2(site)
            for column, value in zip(tables[-1], fields, strict=True):
                column[:] = in_lanes(value, lanes)
            self.shape[span] = places + known
            known += len(lanes)
        return Shapes(*np.concatenate(tables, axis=1))

    @cached_property
    def read_bytes(self) -> int:
        shapes = self.shapes
        counts = np.bincount(self.shape, minlength=len(shapes.kind))
        return int((counts * shapes.lines * shapes.length)[~shapes.is_write].sum())

    def in_arguments(self, positions: frozenset[int]) -> Array:
        """Whether each tile lies in one of these arguments of the kernel."""
        chosen = [isinstance(buffer, BlockArgument) and buffer.index in positions for buffer in self.buffers]
        return np.array(chosen, bool)[self.tiles.buffer]

    @cached_property
    def in_workspace(self) -> Array:
        return np.array([not isinstance(buffer, BlockArgument) for buffer in self.buffers], bool)[self.tiles.buffer]

    @property
    def writers(self) -> Array:
        """For each tile, the written one that serves it while L2 holds that; or NOTHING.

        A shortened loop writes only part of a workspace that a later loop reads whole. That part must not serve the
        rest from L2: the whole kernel finds little of it there.
        """
        if not self.trace.scope.shortened:
            return self.tiles.writer
        written_in_part, read_whole = np.zeros((2, len(self.buffers)), bool)
        for site, span in self.spans.items():
            shape = self.shape[span.start]
            buffer, is_shortened = self.shapes.buffer[shape], site.scope.shortened_body is not None
            if self.shapes.is_write[shape]:
                written_in_part[buffer] |= is_shortened
            else:
                read_whole[buffer] |= not is_shortened
        return np.where((written_in_part & read_whole)[self.tiles.buffer], NOTHING, self.tiles.writer)

    def compulsory_bytes(self, warm: frozenset[int]) -> int:
        """What must cross HBM under any schedule: the cold inputs, and the output that L2 cannot hold."""
        tiles = self.tiles
        is_input = ~np.isin(tiles.buffer, tiles.buffer[tiles.is_written]) & ~self.in_arguments(warm)
        is_output = tiles.is_written & ~self.in_workspace
        kept = max(self.trace.chip.l2_bytes, int(tiles.size.max(initial=0)))
        return tiles.footprint(is_input) + max(tiles.footprint(is_output) - kept, 0)
