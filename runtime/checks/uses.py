"""Every way in which a kernel's instructions touch memory."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from xdsl.ir import BlockArgument

from ...dialects import cube
from ..isa.access import Access
from ..trace import Core, Site
from ..trace.lanes import Array, Lanes, in_lane, in_lanes, spread, where
from .finding import Span, name_of
from .footprints import Footprints, distinct_in_order


@dataclass(eq=False)
class Use:
    """One operand of one instruction op, over all the lanes in which that op runs."""

    site: Site
    access: Access
    writes: bool

    @cached_property
    def reads(self) -> Lanes:
        op = self.site.op
        return self.site.scope[op.accumulate] != 0 if self.writes and isinstance(op, cube.MmadOp) else not self.writes

    @property
    def address(self) -> Lanes:
        return self.site.scope[self.access.pointer]

    @property
    def argument(self) -> int | None:
        """Which of the kernel's arguments it points into."""
        return self.access.buffer.index if isinstance(self.access.buffer, BlockArgument) else None

    def lanes_of(self, core: Core) -> slice:
        cores = self.site.scope.core
        return slice(bisect_left(cores, core.number), bisect_right(cores, core.number))

    @cached_property
    def is_empty(self) -> Lanes:
        """An instruction with any empty operand does nothing."""
        assert self.site.effect
        return sum(access.nbytes == 0 for access in self.site.effect.accesses) > 0

    def unless_empty(self, condition: Lanes) -> Lanes:
        """For each lane, whether the condition holds and the instruction does anything."""
        return where(self.is_empty, False, condition)

    @cached_property
    def _distinct(self) -> tuple[Array, Array]:
        columns = self.address, self.is_empty, *self.access.shape, *self.access.strides
        return distinct_in_order(columns, self.site.scope.size)

    @property
    def samples(self) -> Array:
        """The first lane of each of `footprints`."""
        return self._distinct[0]

    @property
    def footprint_numbers(self) -> Array:
        """For each lane, which of `footprints` it touches."""
        return self._distinct[1]

    @cached_property
    def footprints(self) -> Footprints:
        access, lanes = self.access, self.samples
        shape, strides = ([in_lanes(axis, lanes) for axis in axes] for axes in (access.shape, access.strides))
        shape[0] = where(in_lanes(self.is_empty, lanes), 0, shape[0])
        return Footprints.of(access.dtype, spread(in_lanes(self.address, lanes), len(lanes)), shape, strides)

    def span(self, start: int, stop: int) -> Span:
        return Span(name_of(self.access.buffer), self.access.memory, start, stop)

    def span_in(self, lane: int) -> Span:
        start = in_lane(self.address, lane)
        return self.span(start, start + in_lane(self.access.extent, lane))

    @property
    def verb(self) -> str:
        return "writes" if self.writes else "reads"


def uses_of(sites: Iterable[Site]) -> dict[Site, list[Use]]:
    return {
        site: [
            Use(site, access, writes=number < site.effect.written) for number, access in enumerate(site.effect.accesses)
        ]
        for site in sites
        if site.effect
    }


def each_use(uses: dict[Site, list[Use]]) -> list[Use]:
    return [use for group in uses.values() for use in group]
