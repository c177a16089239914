"""Which core writes which part of a result. It is read from the trace's addresses, so it suits any kernel."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from xdsl.ir import BlockArgument, SSAValue

from ...dialects import dma
from ...dialects.machine import CoreKind, ceil_div
from ...dialects.spec.storage import Storage
from ...runtime.isa.access import Access
from ...runtime.launch import Launch
from ...runtime.trace import Site
from ...runtime.trace.lanes import Array, spread, total

UNWRITTEN = -1
_SAMPLES = 512
"""Points along each side of a matrix, at most."""
_MAX_LINES = 2**23
"""Of all writes to one buffer. More are not mapped."""


@dataclass(frozen=True, eq=False)
class BlockMap:
    """A matrix cut at `row_edges` and `col_edges`. Those of a batch, or the slices of K, lie below each other."""

    name: str
    is_workspace: bool
    row_edges: Array
    col_edges: Array
    core: Array
    """For each cell, the number of the core that wrote it, or UNWRITTEN."""
    is_vector: Array
    order: Array
    """How many writes to this buffer that core had made before."""


def block_maps(launch: Launch) -> list[BlockMap]:
    """Each workspace that the cube cores fill once, such as the partial sums of a split K, and then each result."""
    writers = defaultdict[SSAValue, list[tuple[Site, Access]]](list)
    for site in launch.trace.sites:
        if (access := site.gm_access) and site.effect and access is site.effect.accesses[0]:
            writers[access.buffer].append((site, access))
    maps: list[BlockMap] = []
    for buffer, writes in writers.items():
        storage = _storage(launch, buffer, *writes[0])
        lines = sum(total(access.shape[0], site.scope.size) for site, access in writes)
        if storage and storage.nbytes and 0 < lines <= _MAX_LINES:
            maps.append(_map(launch, buffer, storage, writes))
    return sorted(maps, key=lambda found: not found.is_workspace)


def _storage(launch: Launch, buffer: SSAValue, site: Site, write: Access) -> Storage | None:
    if isinstance(buffer, BlockArgument):
        return launch.buffers[buffer.index]
    allocation = next(x for x in launch.allocations if x.op.result is buffer)
    pitch = int(np.max(write.strides[0]))
    if site.kind is CoreKind.VECTOR or allocation.op.slots.data > 1 or pitch <= 0:
        return None
    return Storage((allocation.size // write.dtype.bytes(pitch), pitch), write.dtype)


def _map(launch: Launch, buffer: SSAValue, storage: Storage, writes: list[tuple[Site, Access]]) -> BlockMap:
    rows, cols = _samples(storage.batch * storage.rows), _samples(storage.cols)
    writer = _writers(buffer, writes, _offsets(storage, rows[:, None], cols[None, :]))
    # Only the rows and columns at which another write begins are edges.
    new_row, new_col = (np.diff(writer, axis=axis, prepend=-2).any(axis=1 - axis) for axis in (0, 1))
    writer = writer[new_row][:, new_col]

    core, order, is_vector = np.full((3, launch.trace.size + 1), UNWRITTEN, np.int32)
    is_write = np.zeros(launch.trace.size, bool)
    for site, _ in writes:
        is_write[site.rows] = True
    for owner, program in launch.trace.programs.items():
        own = program[is_write[program]]
        core[own], order[own], is_vector[own] = owner.number, np.arange(len(own)), owner.kind is CoreKind.VECTOR
    return BlockMap(
        buffer.name_hint or "result",
        isinstance(buffer.owner, dma.AllocOp),
        np.append(rows[new_row], storage.batch * storage.rows),
        np.append(cols[new_col], storage.cols),
        core[writer],
        is_vector[writer] == 1,
        order[writer],
    )


def _samples(extent: int) -> Array:
    """A power of two apart, so that they fall on the edges of tiles."""
    return np.arange(0, extent, 1 << (ceil_div(extent, _SAMPLES) - 1).bit_length())


def _offsets(storage: Storage, rows: Array, cols: Array) -> Array:
    layout, c0 = storage.layout, storage.dtype.c0
    matrix, rows = np.divmod(rows, storage.rows)
    line, place = layout.outer_inner(rows, cols)
    piece = layout.offset(*layout.outer_inner(line, place - place % c0), storage.stride, c0)
    return matrix * storage.matrix_size + piece + place % c0


def _writers(buffer: SSAValue, writes: list[tuple[Site, Access]], offsets: Array) -> Array:
    """For each offset, the row of the trace that writes it. A write to GM is lines of elements, a stride apart."""
    parts: list[Array] = []
    for site, access in writes:
        scope = site.scope
        first = (scope[access.pointer] - scope[buffer]) * 8 // access.dtype.bits
        first, count, length, stride = (spread(x, scope.size) for x in (first, *access.shape, access.strides[0]))
        lane = np.arange(scope.size).repeat(np.where(length > 0, count, 0))
        start = first[lane] + (np.arange(len(lane)) - np.searchsorted(lane, lane)) * stride[lane]
        parts.append(np.stack((start, start + length[lane], site.first + lane)))
    lines = np.concatenate([np.full((3, 1), UNWRITTEN), *parts], axis=1)
    start, stop, row = lines[:, np.argsort(lines[0], kind="stable")]
    found = np.searchsorted(start, offsets, "right") - 1
    return np.where(offsets < stop[found], row[found], UNWRITTEN)
