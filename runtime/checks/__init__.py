"""Proves a launch free of races, hangs and overflows, whatever the data and the timing. One file has each check.

The checks read a `Summary` of the launch. Most look only at its variants, and `order.py` leads the rest.
"""

from collections.abc import Iterable

from ...dialects.machine import Memory
from ..launch import Launch
from ..trace import Trace
from .addresses import check_addresses, check_allocations, check_destinations
from .fields import check_fields, check_rules
from .finding import CheckError, Fault, Finding, Place, Span
from .groups import check_launched_groups
from .in_place import check_in_place
from .order import check_order
from .reserves import check_reserves
from .saturation import check_saturation
from .summary import Summariser
from .uses import each_use, uses_of

__all__ = ["CheckError", "Fault", "Finding", "Place", "Span", "check", "require_fields"]


def check(launch: Launch) -> list[Finding]:
    """One finding for each faulty op or pair of ops. A stage that finds any is the last: others would echo it."""
    launch.check_capacity()
    summariser, strays = Summariser(launch), list[Finding]()
    for part in launch.parts():
        summariser.add(part)
        strays += _check_gm_addresses(launch, part)
    summary = summariser.finish()
    variants = summary.variants
    if findings := _once_each([*check_allocations(launch), *check_fields(variants.sites)]):
        return findings
    uses = uses_of(variants.sites)
    every_use = each_use(uses)
    strays += check_addresses(launch, (use for use in every_use if use.access.memory is not Memory.GM))
    if strays:
        ops = list(launch.kernel.walk())
        return _once_each(sorted(strays, key=lambda finding: ops.index(finding.place.op)))
    rules = *check_rules(variants), *check_reserves(variants, every_use), *check_launched_groups(variants)
    overlaps = *check_destinations(every_use), *check_in_place(uses)
    return _once_each([*rules, *check_saturation(summary), *overlaps, *check_order(launch, summary, every_use)])


def require_fields(launch: Launch) -> None:
    """An instruction that the chip cannot encode has neither a time nor a result, even in a run without checks."""
    if findings := list(check_fields(launch.trace.sites)):
        raise CheckError(findings)


def _check_gm_addresses(launch: Launch, part: Trace) -> Iterable[Finding]:
    """A summary lacks most of these addresses. An op with a wrong field has no extent, and is reported for that."""
    sites = [site for site in part.sites if site.gm_access and not any(check_fields([site]))]
    return check_addresses(launch, (use for use in each_use(uses_of(sites)) if use.access.memory is Memory.GM))


def _once_each(findings: Iterable[Finding]) -> list[Finding]:
    """Drops the repeats, since every core that runs a faulty op tends to give the same finding."""
    first: dict[object, Finding] = {}
    for x in findings:
        first.setdefault(
            (x.fault, x.place.op, x.fault is Fault.RACE and x.other and x.other.op, x.span and x.span.buffer), x
        )
    return list(first.values())
