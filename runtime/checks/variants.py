"""The different things that a launch does, which are few however long it runs.

A *variant* is an op with one value for each operand, but for its address in GM. A load of a full tile into slot 0 is
one variant wherever the tile comes from, and a load of the ragged last tile is another.
"""

from collections.abc import Iterator, Mapping
from typing import cast

import numpy as np
from xdsl.ir import Block, SSAValue

from ...dialects import dma
from ...dialects.machine import Memory
from ...dialects.support.instruction import Instruction, memory_of
from ..trace import Site
from ..trace.lanes import Array, Lanes, Scope, collapsed, in_lanes, narrowed, spread


class Sample(Scope):
    """Some runs of one op, in order of core and then of time. It has that op's values, and nothing of its loops."""

    def __init__(
        self, op: Instruction, values: Mapping[SSAValue, Lanes], core: Array, occurrences: Array | None = None
    ) -> None:
        """Without `occurrences`, it has every run."""
        super().__init__(cast(Block, op.parent), None, 1, {})
        self.values = {value: collapsed(lanes) for value, lanes in values.items()}
        self.size, self.core, self._occurrences = len(core), core, occurrences

    def occurrence(self, lanes: Lanes) -> Lanes:
        return super().occurrence(lanes) if self._occurrences is None else self._occurrences[lanes]


class Catalogue:
    """The variants of one op, in the order in which they first run."""

    def __init__(self, site: Site, numbers: Iterator[int], *, keeps_addresses: bool) -> None:
        """`numbers` gives each new variant a number that no other op's has."""
        self.op, self.kind, self.keeps_addresses = site.op, site.kind, keeps_addresses
        self.inputs = _inputs(site.op)
        """The values that tell its variants apart."""
        self.numbers: list[int] = []
        self._next_numbers = numbers
        self._in_gm = site.gm_access.pointer if site.gm_access else None
        self._places: dict[tuple[int, ...], int] = {}
        self._firsts: list[tuple[int, int, int]] = []
        """Of each variant's first run: its core, its occurrence and its address in GM."""
        self._runs: list[tuple[Array, ...]] = []
        """If it `keeps_addresses`, for each part of the launch: every run's core, variant and address."""

    def add(self, scope: Scope, firsts: Array, kinds: Array) -> Lanes:
        """The number of each lane's variant. Lanes with one entry in `kinds` agree with that entry of `firsts`."""
        addresses = scope[self._in_gm] if self._in_gm else 0
        columns = (in_lanes(scope[value], firsts) for value in self.inputs)
        columns = scope.core[firsts], scope.occurrence(firsts), in_lanes(addresses, firsts), *columns
        places: list[int] = []
        for core, occurrence, address, *values in np.stack([spread(x, len(firsts)) for x in columns], 1).tolist():
            places.append(self._places.setdefault(tuple(values), len(self._places)))
            if places[-1] == len(self.numbers):
                self.numbers.append(next(self._next_numbers))
                self._firsts.append((core, occurrence, address))
        if self.keeps_addresses:
            runs = scope.core, np.array(places)[kinds], spread(addresses, scope.size)
            self._runs.append(tuple(map(narrowed, runs)))
        return in_lanes(collapsed(narrowed(np.array([self.numbers[place] for place in places]))), kinds)

    def variants(self) -> Sample:
        """The first run of each."""
        core, occurrence, address = np.array(self._firsts).T
        return Sample(self.op, self._values(np.arange(len(core)), address), core, occurrence)

    def runs(self) -> Sample:
        """Every run, if it `keeps_addresses`."""
        core, places, address = map(np.concatenate, zip(*self._runs, strict=True))
        return Sample(self.op, self._values(places, address), core)

    def _values(self, places: Array, address: Array) -> dict[SSAValue, Lanes]:
        columns = np.array(list(self._places)).T
        values = {
            x: in_lanes(collapsed(narrowed(column)), places) for x, column in zip(self.inputs, columns, strict=True)
        }
        return values | {self._in_gm: address} if self._in_gm else values


def _inputs(op: Instruction) -> list[SSAValue]:
    """Its operands but for a pointer into GM; and for each other pointer, where its slot and its buffer lie."""
    inputs = dict.fromkeys(op.operands)
    for pointer in op.reads + op.writes:
        if memory_of(pointer) is Memory.GM:
            del inputs[pointer]
        else:
            buffer = dma.buffer_of(pointer)
            inputs |= dict.fromkeys((dma.slot_or_buffer(pointer), buffer, cast(dma.AllocOp, buffer.owner).size))
    return list(inputs)
