"""Vector instructions whose destination overlaps a source in a way that Huawei forbids.

Within one repeat the two must be the same bytes or have none in common, and no repeat may read what an earlier one
wrote. Some instructions allow no overlap at all.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ...dialects import vector
from ...dialects.machine import BLOCK_BYTES, Pipe
from ..trace import Site
from ..trace.lanes import Array, in_lane, in_lanes, spread
from .finding import Fault, Finding, Place
from .footprints import distinct_in_order
from .uses import Use


def check_in_place(uses: Mapping[Site, list[Use]]) -> Iterator[Finding]:
    for site, (dst, *sources) in uses.items():
        if site.pipe is not Pipe.V:
            continue
        for src in sources:
            for lane in _suspects(dst, src):
                if reason := _conflict(dst, src, lane):
                    span = dst.span_in(lane)
                    message = f"writes {span} over its source {src.span_in(lane)}: {reason}"
                    advice = "Write the result to a buffer of its own."
                    yield Finding(Fault.OVERLAP, Place.of(site, lane), message, span, advice=advice)
                    break


def _suspects(dst: Use, src: Use) -> list[int]:
    """One lane for each way in which the two operands' byte ranges overlap."""
    shift = dst.address - src.address
    overlaps = dst.unless_empty((shift < src.access.extent) & (-shift < dst.access.extent))
    lanes = np.flatnonzero(spread(overlaps, dst.site.scope.size))
    if not len(lanes):
        return []
    columns = shift, *dst.access.shape, *dst.access.strides, *src.access.shape, *src.access.strides
    return lanes[distinct_in_order((in_lanes(column, lanes) for column in columns), len(lanes))[0]].tolist()


def _conflict(dst: Use, src: Use, lane: int) -> str | None:
    op = dst.site.op
    written, read = _blocks(dst, lane), _blocks(src, lane)
    if not isinstance(op, vector.VectorOp) or not op.works_in_place:
        return "this instruction allows no overlap" if np.isin(written, read).any() else None
    if np.array_equal(written, read):
        return None
    earlier: set[int] = set()
    for writes, reads in zip(_by_repeat(dst, op, written, lane), _by_repeat(src, op, read, lane), strict=True):
        if reads & earlier:
            return "a repeat reads what an earlier one wrote"
        if reads & writes and reads != writes:
            return "within a repeat they must overlap wholly or not at all"
        earlier |= writes
    return None


def _blocks(use: Use, lane: int) -> Array:
    """The block of UB that holds each element, in the instruction's order."""
    shape, strides = ([in_lane(axis, lane) for axis in axes] for axes in (use.access.shape, use.access.strides))
    offsets = np.dot(strides, np.indices(shape).reshape(len(shape), -1))
    return (in_lane(use.address, lane) + use.access.dtype.bytes(offsets)) // BLOCK_BYTES


def _by_repeat(use: Use, op: vector.VectorOp, blocks: Array, lane: int) -> list[set[int]]:
    if isinstance(op, vector.RatedOp):
        size = op.repeat_elements(use.access.pointer)
    else:
        size = len(blocks) // in_lane(use.access.shape[0], lane)
    return [set(blocks[start : start + size].tolist()) for start in range(0, len(blocks), size)]
