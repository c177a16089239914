"""Which core writes which part of a result. It is read from the trace's addresses, so it suits any kernel."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from xdsl.ir import BlockArgument, SSAValue

from ...dialects import dma
from ...dialects.machine import CoreKind
from ...dialects.spec.storage import Storage
from ...runtime.isa.access import Access
from ...runtime.launch import Launch
from ...runtime.trace import Site
from ...runtime.trace.lanes import Array, spread, total

UNWRITTEN = -1
MAX_BANDS = 128
"""Cells along each side of a map. A matrix with more is shown from its top left corner."""
_MAX_BANDS_OF_A_BATCH = 48
"""The matrices of a batch are alike, so a few that can be read say more than many that cannot."""
_MAX_CUTS = 1024
_MAX_LINES = 2**23
"""Of all writes to one buffer. More are not mapped."""


@dataclass(frozen=True, eq=False)
class BlockMap:
    """A matrix cut at `row_edges` and `col_edges`. Those of a batch, or the slices of K, lie below each other."""

    name: str
    is_workspace: bool
    shape: tuple[int, int, int]
    """Batch, rows and columns of the whole buffer, of which the edges may cover only the start."""
    writers: int
    """The cores that write any part of the whole buffer."""
    row_edges: Array
    col_edges: Array
    core: Array
    """For each cell, the number of the core that wrote it, or UNWRITTEN."""
    is_vector: Array
    order: Array
    """How many blocks of this buffer that core had written before."""


class _Writes(NamedTuple):
    """Columns with an entry for each write to a buffer: `lines` of `length` elements, `stride` apart."""

    trace_row: Array
    first: Array
    lines: Array
    length: Array
    stride: Array

    @property
    def corners(self) -> Array:
        """The offsets of both ends of the first line, and then of the last."""
        last_line = self.first + (self.lines - 1) * self.stride
        return np.stack((self.first, self.first + self.length - 1, last_line, last_line + self.length - 1))

    def at(self, offsets: Array) -> Array:
        """For each offset, the write that covers it, or UNWRITTEN."""
        write = np.arange(len(self.first)).repeat(self.lines)
        start = self.first[write] + (np.arange(len(write)) - np.searchsorted(write, write)) * self.stride[write]
        order = np.argsort(start, kind="stable")
        start, write = start[order], write[order]
        line = np.searchsorted(start, offsets, "right") - 1
        return np.where((line >= 0) & (offsets < start[line] + self.length[write[line]]), write[line], UNWRITTEN)


def block_maps(launch: Launch, result: Storage | None = None) -> list[BlockMap]:
    """Each result, and then each workspace that the cube cores fill once, such as the partial sums of a split K.

    `result` is the last argument as the user knows it, which a kernel may see transposed.
    """
    writers = defaultdict[SSAValue, list[tuple[Site, Access]]](list)
    for site in launch.trace.sites:
        if (access := site.gm_access) and site.effect and access is site.effect.accesses[0]:
            writers[access.buffer].append((site, access))
    maps: list[BlockMap] = []
    for buffer, sites in writers.items():
        storage = result if result and buffer is launch.kernel.args[-1] else _storage(launch, buffer, *sites[0])
        lines = sum(total(access.shape[0], site.scope.size) for site, access in sites)
        if storage and storage.nbytes and lines <= _MAX_LINES and len((writes := _writes(buffer, sites)).first):
            maps.append(_map(launch, buffer, storage, writes))
    return sorted(maps, key=lambda found: found.is_workspace)


def _storage(launch: Launch, buffer: SSAValue, site: Site, write: Access) -> Storage | None:
    if isinstance(buffer, BlockArgument):
        return launch.buffers[buffer.index]
    allocation = next(x for x in launch.allocations if x.op.result is buffer)
    pitch = int(np.max(write.strides[0]))
    if site.kind is CoreKind.VECTOR or allocation.op.slots.data > 1 or pitch <= 0:
        return None
    return Storage((allocation.size // write.dtype.bytes(pitch), pitch), write.dtype)


def _writes(buffer: SSAValue, sites: list[tuple[Site, Access]]) -> _Writes:
    parts: list[Array] = []
    for site, access in sites:
        scope = site.scope
        first = (scope[access.pointer] - scope[buffer]) * 8 // access.dtype.bits
        first, count, length, stride = (spread(x, scope.size) for x in (first, *access.shape, access.strides[0]))
        columns = np.stack((site.first + np.arange(scope.size), first, count, length, stride))
        parts.append(columns[:, (count > 0) & (length > 0)])
    return _Writes(*np.concatenate(parts, axis=1))


def _map(launch: Launch, buffer: SSAValue, storage: Storage, writes: _Writes) -> BlockMap:
    corner_rows, corner_cols = _places(storage, writes.corners)
    core, is_vector, order = _owners(launch, writes, corner_rows, corner_cols, storage.rows)
    owner = np.stack((core, is_vector, order))

    # The owner can change only at a write's corner, so one element between two cuts stands for all of them.
    rows, cols = _cuts(corner_rows, storage.batch * storage.rows), _cuts(corner_cols, storage.cols)
    write = writes.at(_offsets(storage, rows[:-1, None], cols[None, :-1]))
    cells = np.where(write == UNWRITTEN, UNWRITTEN, owner[:, write])
    changes = (np.diff(cells, axis=axis, prepend=-2).any(axis=(0, 3 - axis)) for axis in (1, 2))
    down, across = (np.append(np.flatnonzero(change), change.size) for change in changes)
    down, across = down[: _bands_shown(rows[down], storage) + 1], across[: MAX_BANDS + 1]
    cells = cells[:, down[:-1]][:, :, across[:-1]]
    return BlockMap(
        buffer.name_hint or "result",
        isinstance(buffer.owner, dma.AllocOp),
        (storage.batch, storage.rows, storage.cols),
        len(np.unique(2 * core + is_vector)),
        rows[down],
        cols[across],
        core=cells[0],
        is_vector=cells[1] == 1,
        order=cells[2],
    )


def _owners(launch: Launch, writes: _Writes, rows: Array, cols: Array, height: int) -> tuple[Array, Array, Array]:
    """Each write's core, whether that is a vector core, and which of its blocks the write is part of.

    A vector core writes a block a few lines at a time, so its writes that continue each other count as one block.
    """
    core, is_vector, order = np.zeros((3, len(writes.first)), np.int64)
    write_of_row = np.full(launch.trace.size, UNWRITTEN, np.int32)
    write_of_row[writes.trace_row] = np.arange(len(writes.first))
    for owner, program in launch.trace.programs.items():
        own = write_of_row[program]
        own = own[own != UNWRITTEN]
        (top, bottom), (left, right) = rows[::3, own], cols[::3, own]
        goes_down = _continues(top, bottom, left, right) & (top[1:] % height != 0)
        goes_across = _continues(left, right, top, bottom)
        is_new = ~(goes_down | goes_across) | (owner.kind is CoreKind.CUBE)
        core[own], is_vector[own] = owner.number, owner.kind is CoreKind.VECTOR
        order[own[1:]] = is_new.cumsum()
    return core, is_vector, order


def _continues(first: Array, last: Array, side: Array, other_side: Array) -> Array:
    """Whether each rectangle starts just after the one before it, and has the same sides."""
    return (first[1:] == last[:-1] + 1) & (side[1:] == side[:-1]) & (other_side[1:] == other_side[:-1])


def _cuts(corners: Array, extent: int) -> Array:
    places = np.unique(corners)
    return np.unique(np.concatenate(([0, extent], places, places + 1)))[: _MAX_CUTS + 1]


def _bands_shown(edges: Array, storage: Storage) -> int:
    """Of a batch, whole matrices where they fit."""
    whole = np.flatnonzero(edges[: _MAX_BANDS_OF_A_BATCH + 1] % storage.rows == 0)
    return int(whole[-1]) or MAX_BANDS


def _offsets(storage: Storage, rows: Array, cols: Array) -> Array:
    layout, c0 = storage.layout, storage.dtype.c0
    matrix, rows = np.divmod(rows, storage.rows)
    line, place = layout.outer_inner(rows, cols)
    piece = layout.offset(*layout.outer_inner(line, place - place % c0), storage.stride, c0)
    return matrix * storage.matrix_size + piece + place % c0


def _places(storage: Storage, offsets: Array) -> tuple[Array, Array]:
    """The inverse of `_offsets`. Filler counts as the element before it."""
    layout, c0 = storage.layout, storage.dtype.c0
    matrix, offsets = np.divmod(offsets, storage.matrix_size)
    if layout.has_panels:
        panel, offsets = np.divmod(offsets, storage.stride * c0)
        line, place = offsets // c0, panel * c0 + offsets % c0
    else:
        line, place = np.divmod(offsets, storage.stride)
    rows, cols = layout.outer_inner(np.minimum(line, storage.outer - 1), np.minimum(place, storage.inner - 1))
    return np.clip(matrix, 0, storage.batch - 1) * storage.rows + rows, cols
