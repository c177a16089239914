"""Ops that break the rules of their Ascend C calls. Each op states its own, in `limits` and `objections`."""

from collections.abc import Iterable, Iterator

from ...dialects.support.limits import Limit
from ..trace import Site, Trace
from ..trace.lanes import first_lane, in_lane
from .finding import COMPILE_AGAIN, Fault, Finding, Place


def check_fields(sites: Iterable[Site]) -> Iterator[Finding]:
    """Values that an instruction cannot hold."""
    for site in sites:
        for limit in _limits(site):
            if not limit.because:
                yield from _finding(site, limit, Fault.FIELD)


def check_rules(trace: Trace) -> Iterator[Finding]:
    """What the simulator runs as it was meant, and a chip would not."""
    for site in trace.sites:
        for objection in site.op.objections():
            yield Finding(Fault.RULE, Place.of(site, 0), objection, advice=COMPILE_AGAIN)
        for limit in _limits(site):
            if limit.because:
                yield from _finding(site, limit, Fault.RULE, COMPILE_AGAIN)


def _limits(site: Site) -> Iterator[Limit]:
    return site.effect.limits() if site.effect else site.op.limits(site.scope.__getitem__)


def _finding(site: Site, limit: Limit, fault: Fault, advice: str | None = None) -> Iterator[Finding]:
    if (lane := first_lane(limit.is_broken)) is not None:
        yield Finding(fault, Place.of(site, lane), limit.complaint(in_lane(limit.value, lane)), advice=advice)
