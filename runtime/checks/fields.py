"""Values that an instruction's fields cannot hold."""

from collections.abc import Iterator

from ...dialects import cube, sync
from ...dialects.machine import EVENT_IDS, Memory
from ...dialects.support.instruction import memory_of
from ..isa.effect import Limit
from ..trace import Site, Trace
from ..trace.lanes import first_lane, in_lane
from .finding import Fault, Finding, Place


def check_fields(trace: Trace) -> Iterator[Finding]:
    for site in trace.sites:
        if isinstance(site.op, cube.LoadIm2colOp) and memory_of(site.op.dst) is Memory.L0B:
            message = "writes l0b, where the chip transposes the im2col matrix, so that its pixels become K"
            advice = "Load the image into l0a, as A. If cubeline made this kernel, compile its convolution again."
            yield Finding(Fault.FIELD, Place(site.op), message, advice=advice)
        for limit in _limits(site):
            value = limit.value
            is_wrong = (value < limit.lowest) | (value > limit.highest) | (value % limit.multiple != 0)
            if (lane := first_lane(is_wrong)) is not None:
                given = in_lane(value, lane)
                is_in_range = limit.lowest <= given <= limit.highest
                rule = f"a multiple of {limit.multiple}" if is_in_range else f"from {limit.lowest} to {limit.highest}"
                yield Finding(Fault.FIELD, Place.of(site, lane), f"has {limit.name} {given}, which must be {rule}")


def _limits(site: Site) -> Iterator[Limit]:
    op, scope = site.op, site.scope
    if site.effect:
        yield from site.effect.limits()
    if isinstance(op, sync.EventOp):
        yield Limit("event", scope[op.event], EVENT_IDS - 1)
    if isinstance(op, sync.CrossCoreOp):
        yield Limit("flag", scope[op.flag], sync.CROSS_CORE_FLAGS - 1)
    if isinstance(op, cube.MmadOp | cube.FixpipeOp) and op.unit_flag:
        mode = scope[op.unit_flag]
        yield Limit("unit_flag", mode + (mode == 0) * cube.UNIT_FLAG_KEEP, cube.UNIT_FLAG_FLIP, cube.UNIT_FLAG_KEEP)
