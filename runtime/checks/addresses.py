"""Accesses that leave their buffers or are misaligned, and buffers that overlap."""

from collections.abc import Iterable, Iterator

from ...dialects import cube, dma, vector
from ...dialects.machine import Memory
from ...dialects.support.instruction import dtype_of
from ..launch import Allocation, Launch
from ..trace.lanes import first_lane, in_lane
from .finding import Fault, Finding, Place, Span, name_of
from .uses import Use

_FIXPIPE_ALIGNMENT = 64
"""Only Mmad needs L0C's full alignment."""


def check_allocations(launch: Launch) -> Iterator[Finding]:
    live: list[Allocation] = []
    for this in sorted(launch.allocations, key=lambda allocation: (allocation.memory, allocation.address)):
        name, end = name_of(this.op.result), this.address + this.size
        live = [x for x in live if x.memory is this.memory and x.address + x.size > this.address]
        if this.size and (other := next(filter(this.lives_with, live), None)):
            span = Span(name, this.memory, this.address, min(end, other.address + other.size))
            message = f"puts {span} on top of {name_of(other.op.result)}"
            advice = f"{name_of(other.op.result)} ends at byte {other.address + other.size}."
            yield Finding(Fault.OVERLAP, Place(this.op), message, span, Place(other.op), advice)
        live.append(this)


def check_addresses(launch: Launch, uses: Iterable[Use]) -> Iterator[Finding]:
    for use in uses:
        yield from _bounds(launch, use)
        yield from _alignment(use)


def _bounds(launch: Launch, use: Use) -> Iterator[Finding]:
    scope, home = use.site.scope, dma.slot_or_buffer(use.access.pointer)
    match home.owner:
        case dma.SlotOp(alloc=alloc):
            what, size = "its slot", dma.slot_bytes(dtype_of(home), use.access.memory, scope[alloc.size])
        case dma.AllocOp() as alloc:
            size = dma.slot_bytes(dtype_of(home), use.access.memory, scope[alloc.size]) * alloc.slots.data
            what = "the buffer"
        case _:
            what, size = "the argument", launch.buffers[use.argument or 0].nbytes
    start, offset = scope[home], use.address - scope[home]
    is_outside = use.unless_empty((offset < 0) | (offset + use.access.extent > size))
    if (lane := first_lane(is_outside)) is not None:
        span, start, size = use.span_in(lane), in_lane(start, lane), in_lane(size, lane)
        message = f"{use.verb} {span}, and {what} is bytes {start}..{start + size}"
        yield Finding(Fault.BOUNDS, Place.of(use.site, lane), message, span)


def _alignment(use: Use) -> Iterator[Finding]:
    memory = use.access.memory
    is_drain = memory is Memory.L0C and not isinstance(use.site.op, cube.MmadOp)
    alignment = _FIXPIPE_ALIGNMENT if is_drain else memory.alignment
    if isinstance(use.site.op, vector.VectorOp):
        alignment = use.site.op.alignment_of(use.access.pointer)
    if (lane := first_lane(use.unless_empty(use.address % alignment != 0))) is not None:
        span = use.span_in(lane)
        message = f"{use.verb} {span}, which must start at a multiple of {alignment}"
        yield Finding(Fault.ALIGNMENT, Place.of(use.site, lane), message, span)


def check_destinations(uses: Iterable[Use]) -> Iterator[Finding]:
    """The pieces of one instruction are not written in any order."""
    for use in uses:
        if use.writes and (number := use.footprints.first_to_overlap_itself()) is not None:
            lane = use.samples[number]
            span, advice = use.span_in(lane), "A destination stride is shorter than the piece that it steps over."
            message = f"writes parts of {span} more than once"
            yield Finding(Fault.OVERLAP, Place.of(use.site, lane), message, span, advice=advice)
