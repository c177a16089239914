"""The memories that a kernel touches, each cut into atoms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.machine import Memory
from ...dialects.spec.storage import Storage
from ..launch import Launch
from ..trace.lanes import Array
from .atoms import Atoms
from .footprints import Footprints
from .uses import Use


class Space:
    """Bytes that share no touch with any others: an argument, a buffer in the workspace, or a kind of on-chip memory.

    On the chip its uses have a lane for each variant, and in GM one for each run.
    """

    def __init__(
        self,
        number: int,
        uses: list[Use],
        storage: Storage | None = None,
        argument: int | None = None,
        is_output: bool = False,
    ) -> None:
        self.number = number
        """Findings are listed in this order."""
        self.uses, self.storage, self.argument, self.is_output = uses, storage, argument, is_output
        self.memory = uses[0].access.memory if uses else Memory.GM
        self.is_input = storage is not None and not is_output
        contents = [Footprints.of_contents(storage)] if storage else []
        self.atoms = atoms = Atoms([*(use.footprints for use in uses), *contents])
        self.is_content = atoms.within(np.arange(*map(int, atoms.first_of_group[[len(uses), -1]])))
        """For each atom, whether it holds elements of the argument, and not filler."""

    @cached_property
    def user(self) -> Array:
        """For each pair of `atoms`, the number of the use whose footprint it is. The contents come after the last."""
        return np.searchsorted(self.atoms.first_of_group, self.atoms.footprint, "right") - 1

    def touched_by(self, is_chosen: list[bool]) -> Array:
        """For each atom, whether any of these uses touches it."""
        return np.bincount(self.atoms.atom[np.array([*is_chosen, False])[self.user]], minlength=self.atoms.count) > 0


def spaces_of(launch: Launch, uses: Iterable[Use]) -> Iterator[Space]:
    """All but the plain inputs, where nothing can go wrong."""
    first_output, starts, numbers = len(launch.buffers) - launch.outputs, _workspace_starts(launch), count()
    groups = defaultdict[int | tuple[Memory, int], list[Use]](list)
    for use in sorted(uses, key=lambda use: use.writes):  # An instruction reads before it writes.
        place = use.access.memory, starts.get(use.access.buffer, 0)
        groups[place if use.argument is None else use.argument].append(use)
    for argument, storage in enumerate(launch.buffers):
        group, is_output = groups.pop(argument, []), argument >= first_output
        if is_output or group:
            yield Space(next(numbers), group, storage, argument, is_output)
    for group in groups.values():
        yield Space(next(numbers), group)


def _workspace_starts(launch: Launch) -> dict[SSAValue, int]:
    """Where each buffer in GM starts. Those that reuse each other's bytes count as one."""
    starts, start, end = dict[SSAValue, int](), 0, 0
    for allocation in sorted(launch.allocations, key=lambda allocation: allocation.address):
        if allocation.memory is Memory.GM:
            if allocation.address >= end:
                start = allocation.address
            starts[allocation.op.result], end = start, max(end, allocation.address + allocation.size)
    return starts
