"""The checks that depend on the order of instructions. They take the cores one by one, and then GM."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ...dialects.machine import Memory
from ..launch import Launch
from ..trace import Core
from ..values import owner_of
from .arguments import check_argument
from .crossings import Crossings
from .deadlock import in_running_order
from .finding import CheckError, Finding
from .flags import check_counters, check_events
from .groups import check_modes
from .history import histories
from .junk import Finds, JunkReads
from .races import Pairs, Races
from .runner import Reading, Runner
from .spaces import Space, spaces_of
from .summary import Script, Summary
from .touches import GlobalTouches, Touches
from .unwritten import check_unwritten
from .uses import Use, each_use, uses_of


def check_order(launch: Launch, summary: Summary, uses: list[Use]) -> Iterator[Finding]:
    """`uses` are those of the variants."""
    try:
        crossings = Crossings(launch, summary.variants, in_running_order(summary.scripts))
    except CheckError as deadlock:
        yield from deadlock.findings
        return
    transfers = {use.site.op: use for use in each_use(uses_of(summary.transfers)) if use.access.memory is Memory.GM}
    # In GM, the use by every run stands in for that by the variants. A plain input has none.
    followed = (transfers.get(use.site.op) if use.access.memory is Memory.GM else use for use in uses)
    spaces = list(spaces_of(launch, filter(None, followed)))
    for space in spaces:
        yield from check_argument(launch, space)
    survey = _Survey([space for space in spaces if space.uses], crossings)
    for scripts, teams in _teams(crossings.scripts, uses).items():
        survey.add(scripts, teams)
    survey.finish()
    yield from survey.races.findings() or check_unwritten(uses, spaces, survey.reads)
    yield from (finding for core in summary.scripts for finding in survey.flags.get(core, ()))
    yield from check_counters(crossings)
    yield from check_modes(crossings)


def _teams(scripts: dict[Core, Script], uses: list[Use]) -> dict[tuple[Script, ...], list[list[Core]]]:
    """The cores that share memories on the chip, by their scripts. Each is alone, unless any reaches into another's."""
    on_chip = ((Core(use.site.kind, 0), use.access) for use in uses if use.access.memory is not Memory.GM)
    is_shared = any(owner_of(core, access) != core for core, access in on_chip)
    teams, by_scripts = defaultdict[Hashable, list[Core]](list), defaultdict[tuple[Script, ...], list[list[Core]]](list)
    for core in scripts:
        teams[core.family if is_shared else core].append(core)
    for team in teams.values():
        by_scripts[tuple(scripts[core] for core in team)].append(team)
    return by_scripts


class _Survey:
    """Looks for races, reads of junk and misused events, team by team. It gathers the touches of GM for the end."""

    def __init__(self, spaces: list[Space], crossings: Crossings) -> None:
        self.crossings = crossings
        self.races, self.reads = Races(crossings), JunkReads(crossings)
        self.flags: dict[Core, list[Finding]] = {}
        self._on_chip = [space for space in spaces if space.memory is not Memory.GM]
        self._in_gm = [GlobalTouches(space, crossings) for space in spaces if space.memory is Memory.GM]

    def add(self, scripts: Sequence[Script], teams: list[list[Core]]) -> None:
        """Teams with the same scripts, which also hear the same, do the same on the chip. The first stands for all."""
        readings = {script: Reading(script) for script in set(scripts)}
        examined: dict[Hashable, list[Core]] = {}
        for team in teams:
            runners = [Runner(core, readings[x], self.crossings) for core, x in zip(team, scripts, strict=True)]
            twin = examined.setdefault(self._circumstances(team), team)
            if twin is team:
                self._examine_team(runners)
            for runner, other in zip(runners, twin, strict=True):
                self.reads.replaced[runner.core] = self.reads.replaced[other]
                for gathered in self._in_gm:
                    gathered.add(runner)

    def _circumstances(self, team: list[Core]) -> Hashable:
        """What its cores hear of each other and of themselves, and the order in which they run."""
        crossings = self.crossings
        heard = (crossings.clock_heard(listener, core).tobytes() for listener in team for core in team)
        times = [crossings.time(core, np.append(0, crossings.scripts[core].crossings)) for core in team]
        return *heard, np.concatenate(times).argsort(kind="stable").tobytes()

    def _examine_team(self, runners: list[Runner]) -> None:
        for runner in runners:
            self.flags[runner.core] = list(check_events(runner))
        for space in self._on_chip:
            uses = ((runner.core, use) for runner in runners for use in space.uses if use.site.kind is runner.core.kind)
            for owner in dict.fromkeys(owner_of(core, use.access) for core, use in uses):
                self._examine(space, owner.number, [Touches.of(space, runner, owner) for runner in runners])

    def finish(self) -> None:
        while self._in_gm:
            gathered = self._in_gm.pop()
            self._examine(gathered.space, 0, gathered.parts)

    def _examine(self, space: Space, owner: int, parts: Sequence[Touches | None]) -> None:
        if not (parts := [part for part in parts if part is not None]):
            return
        touches = Touches.merged(parts)
        pairs, finds = Pairs(space, touches, self.races), Finds(space, touches)
        for history in histories(space, touches):
            pairs.note(history)
            finds.note(history)
        self.races.add(pairs, owner)
        self.reads.add(finds, owner)
