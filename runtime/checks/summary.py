"""All that the checks need of a launch, in a byte or two for each instruction.

The launch is traced a few cores at a time, and each core's program is written down as a *script*: the variant of each
of its instructions. Cores that differ only in their addresses in GM have one script.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from xdsl.ir import BlockArgument, Operation

from ...dialects.machine import CoreKind
from ..launch import Launch
from ..trace import Core, Site, Trace
from ..trace.lanes import Array, Lanes, Scope
from ..trace.wiring import NOTHING, Role, Wiring, role_of, tag_of
from .finding import Place
from .footprints import distinct_in_order
from .variants import Catalogue


@dataclass(eq=False)
class Script:
    """A core's instructions. They are known by their positions here."""

    variants: Trace
    tags: Array
    """The `tag_of` each variant."""
    rows: Array
    """Each one's row in `variants`."""
    issued: Array | None = None
    """Each one's place in the program, if they are not in that order."""

    def wiring(self) -> Wiring:
        """It takes ten times the script's memory, so it is not kept."""
        return Wiring.of(self.variants, self.variants.site_numbers.take(self.rows), self.tags.take(self.rows))

    @cached_property
    def crossings(self) -> Array:
        """The positions of the cross-core sets and waits."""
        return np.flatnonzero(self.variants.column(lambda site: role_of(site) >= Role.CROSS_SET, bool).take(self.rows))

    @cached_property
    def last_positions(self) -> dict[Operation, int]:
        """Of each op that it runs."""
        last = np.full(self.variants.size, NOTHING)
        last[self.rows] = np.arange(len(self.rows))
        positions = {site.op: int(last[site.rows].max()) for site in self.variants.sites}
        return {op: position for op, position in positions.items() if position != NOTHING}

    def place(self, core: Core, position: int) -> Place:
        site, _ = self.variants.site_and_lane(self.rows[position])
        before = self.rows[:position]
        occurrence = np.count_nonzero((site.rows.start <= before) & (before < site.rows.stop))
        return Place(site.op, core, site.pipe, int(occurrence))


@dataclass(eq=False)
class Summary:
    variants: Trace
    """A row for each variant, which is its first run."""
    transfers: list[Site]
    """With a lane for each run: the ops that touch GM, but for those that read a plain input."""
    scripts: dict[Core, Script]


class Summariser:
    """Takes the parts of a launch in order."""

    def __init__(self, launch: Launch) -> None:
        self._launch, self._numbers = launch, count()
        self._catalogues: dict[Operation, Catalogue] = {}
        self._cores = defaultdict[tuple[np.dtype, bytes], list[Core]](list)
        """By their programs, as numbers of variants."""

    def add(self, part: Trace) -> None:
        by_scope, numbers = defaultdict[Scope, list[Catalogue]](list), dict[Operation, Lanes]()
        for site in part.sites:
            by_scope[site.scope].append(self._catalogue(site))
        for scope, catalogues in by_scope.items():
            inputs = dict.fromkeys(value for catalogue in catalogues for value in catalogue.inputs)
            firsts, kinds = distinct_in_order((scope[value] for value in inputs), scope.size)
            numbers |= {catalogue.op: catalogue.add(scope, firsts, kinds) for catalogue in catalogues}
        column = part.column(lambda site: numbers[site.op], np.uint16 if self._count <= 2**16 else np.uint32)
        for core, rows in part.programs.items():
            self._cores[column.dtype, column.take(rows).tobytes()].append(core)

    @property
    def _count(self) -> int:
        return sum(len(catalogue.numbers) for catalogue in self._catalogues.values())

    def _catalogue(self, site: Site) -> Catalogue:
        if site.op not in self._catalogues:
            buffer = site.gm_access.buffer if site.gm_access else None
            is_plain = isinstance(buffer, BlockArgument) and buffer.index in self._launch.plain_inputs
            keeps_addresses = buffer is not None and not is_plain
            self._catalogues[site.op] = Catalogue(site, self._numbers, keeps_addresses=keeps_addresses)
        return self._catalogues[site.op]

    def finish(self) -> Summary:
        variants, transfers = (self._launch.traced(cores=range(0)) for _ in range(2))
        row_of = np.empty(self._count, np.min_scalar_type(self._count))
        for op in filter(self._catalogues.__contains__, self._launch.kernel.walk()):
            catalogue = self._catalogues.pop(op)
            site = variants.add_site(catalogue.op, catalogue.variants(), catalogue.kind)
            row_of[catalogue.numbers] = np.arange(site.rows.start, site.rows.stop)
            if catalogue.keeps_addresses:
                transfers.add_site(catalogue.op, catalogue.runs(), catalogue.kind)
        scripts, tags = dict[Core, Script](), variants.column(tag_of, np.int64)
        while self._cores:
            (dtype, numbers), cores = self._cores.popitem()
            scripts |= dict.fromkeys(cores, Script(variants, tags, row_of.take(np.frombuffer(numbers, dtype))))
        cores = (Core(kind, number) for kind in CoreKind for number in range(variants.launched(kind)))
        return Summary(variants, transfers.sites, {core: scripts[core] for core in cores})
