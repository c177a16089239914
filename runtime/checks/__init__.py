"""Proves a launch free of races, hangs and overflows, whatever the data and the timing. One file has each check."""

from collections.abc import Iterable, Iterator

from ..launch import Launch
from ..trace import Site
from ..trace.ordering import DeadlockError, awaited
from .addresses import check_addresses, check_allocations, check_destinations
from .arguments import check_argument
from .clocks import Clocks
from .fields import check_fields, check_rules
from .finding import CheckError, Fault, Finding, Place, Span
from .flags import check_flags
from .groups import check_launched_groups, check_modes
from .in_place import check_in_place
from .junk import JunkReads
from .races import Races
from .reserves import check_reserves
from .saturation import check_saturation
from .spaces import spaces_of
from .unwritten import check_unwritten
from .uses import Use, uses_of

__all__ = ["CheckError", "Fault", "Finding", "Place", "Span", "check", "require_fields"]


def check(launch: Launch) -> list[Finding]:
    """One finding for each faulty op or pair of ops. A stage that finds any is the last: others would echo it."""
    launch.check_capacity()
    uses = uses_of(launch.trace)
    every_use = [use for group in uses.values() for use in group]
    trace = launch.trace
    if findings := _once_each([*check_allocations(launch), *check_fields(trace)]):
        return findings
    if findings := _once_each(check_addresses(launch, every_use)):
        return findings
    rules = *check_rules(trace), *check_reserves(trace, every_use), *check_launched_groups(trace)
    overlaps = *check_destinations(every_use), *check_in_place(uses)
    return _once_each([*rules, *check_saturation(trace), *overlaps, *_check_order(launch, uses, every_use)])


def require_fields(launch: Launch) -> None:
    """An instruction that the chip cannot encode has neither a time nor a result, even in a run without checks."""
    if findings := list(check_fields(launch.trace)):
        raise CheckError(findings)


def _check_order(launch: Launch, uses: dict[Site, list[Use]], every_use: list[Use]) -> Iterator[Finding]:
    try:
        ordering = launch.ordering
    except DeadlockError as deadlock:
        for _, row in deadlock.stuck:
            yield Finding(
                Fault.DEADLOCK, Place.at(launch.trace, row), f"waits for ever for {awaited(launch.trace, row)}"
            )
        return
    clocks, reads = Clocks(ordering), JunkReads(ordering)
    races, found = Races(clocks), list[Finding]()
    for space in spaces_of(launch, every_use):
        yield from check_argument(launch, space)
        for history in space.histories(clocks):
            found += races.within(space, history)
            reads.note(space, history)
    yield from found or check_unwritten(uses, reads)
    yield from check_flags(clocks)
    yield from check_modes(clocks)


def _once_each(findings: Iterable[Finding]) -> list[Finding]:
    """Drops the repeats, since every core that runs a faulty op tends to give the same finding."""
    first: dict[object, Finding] = {}
    for x in findings:
        first.setdefault(
            (x.fault, x.place.op, x.fault is Fault.RACE and x.other and x.other.op, x.span and x.span.buffer), x
        )
    return list(first.values())
