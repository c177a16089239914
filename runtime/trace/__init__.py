"""Expands a lowered kernel into the instructions that each core issues."""

import weakref
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from xdsl.dialects import func, scf
from xdsl.ir import Operation

from ...dialects import dma
from ...dialects.errors import InputError, KernelError, UnsupportedError
from ...dialects.machine import VECTOR_CORES_PER_CUBE, Chip, CoreKind, Memory, Pipe
from ...dialects.support.instruction import CoresOp, Instruction
from ...dialects.support.location import located
from ..isa import EFFECTS, Effect
from ..isa.access import Access
from .lanes import EVERY_CORE, SCALAR_OPS, Array, Lanes, Scope, Shortened, spread, total
from .limits import MAX_INSTRUCTIONS, too_many_instructions

_INERT = SCALAR_OPS | {scf.YieldOp, func.ReturnOp}
_ARITHMETIC = SCALAR_OPS - {dma.AllocOp}
"""Most of a kernel. It is evaluated only where an instruction asks for it."""


@dataclass(frozen=True)
class Core:
    kind: CoreKind
    number: int

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def family(self) -> int:
        """A cube core and its vector cores are a family, which has that cube core's number."""
        return self.number if self.kind is CoreKind.CUBE else self.number // VECTOR_CORES_PER_CUBE

    @property
    def seat(self) -> int:
        """Its place in its family, where the cube core is first."""
        return 0 if self.kind is CoreKind.CUBE else 1 + self.number % VECTOR_CORES_PER_CUBE


@dataclass(eq=False)
class Site:
    """An instruction op that runs at least once. Its lanes are the trace's rows from `first` on."""

    op: Instruction
    scope: Scope
    kind: CoreKind
    pipe: Pipe
    effect: Effect[Any] | None
    """None for a flag or a barrier."""
    first: int = 0

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + self.scope.size)

    @cached_property
    def gm_access(self) -> Access | None:
        accesses = self.effect.accesses if self.effect else ()
        return next((access for access in accesses if access.memory is Memory.GM), None)


@dataclass
class _Body:
    """A block's sites and inner blocks in order, and how many instructions each of its lanes issues."""

    scope: Scope
    items: list["Site | _Body"] = field(default_factory=list["Site | _Body"])
    count: Lanes = 0

    @cached_property
    def earlier(self) -> Array:
        """The instructions of all lanes before each one, and lastly of all."""
        if isinstance(self.count, np.ndarray):
            return np.concatenate(([0], np.cumsum(self.count)))  # pyright: ignore
        return np.arange(self.scope.size + 1) * self.count

    @cached_property
    def count_in_parent(self) -> Lanes:
        scope = self.scope
        if not isinstance(self.count, np.ndarray):
            return scope.trips * self.count
        return self.earlier[scope.first_lanes + scope.trips] - self.earlier[scope.first_lanes]


class Trace:
    """Every instruction that a launch issues. It is a table with a row for each lane of each site.

    It can hold a part of them: those of the `cores` with some numbers, or `only` one type of op. It skips the loops and
    branches that have no such op, and so finds the allocations quickly at any size.
    """

    def __init__(
        self,
        kernel: func.FuncOp,
        parameters: Mapping[str, int],
        chip: Chip,
        *,
        tables: Mapping[int, Array] | None = None,
        shortened: Mapping[scf.ForOp, Shortened] | None = None,
        cores: range = EVERY_CORE,
        only: type[Operation] = Operation,
        most_instructions: int = MAX_INSTRUCTIONS,
    ) -> None:
        self.kernel, self.chip, self._only = kernel, chip, only
        if len(kernel.body.blocks) != 1:
            raise UnsupportedError(located(kernel, "a kernel is one block; write its branches with scf.if"))
        self.scope = Scope(kernel.body.block, None, 1, parameters)
        self.scope.tables, self.scope.shortened, self.scope.cores = tables or {}, shortened or {}, cores
        weakref.finalize(self, self.scope.release).atexit = False
        self._most_instructions = most_instructions
        self._owner: Trace | None = None
        self.sites: list[Site] = []
        self.allocations: list[tuple[dma.AllocOp, Scope]] = []
        self.size = self._promised = 0
        self._sections: dict[CoreKind, list[_Body]] = {kind: [] for kind in CoreKind}
        self._launched = dict.fromkeys(CoreKind, 0)
        for op in kernel.body.block.ops:
            if isinstance(op, CoresOp):
                self._sections[op.kind].append(self._visit(self._enter_section(op), op.kind))
            else:
                self._visit_scalar(op, self.scope)

    def _enter_section(self, section: CoresOp) -> Scope:
        available = self.chip.cube_cores if section.kind is CoreKind.CUBE else self.chip.vector_cores
        if (count := self.scope[section.count]) > available:
            message = f"the kernel asks for {count} {section.kind} cores, and {self.chip.name} has {available}"
            raise KernelError(located(section, message))
        self._launched[section.kind] = max(self._launched[section.kind], count)
        return self.scope.enter(section.block)

    def _visit_scalar(self, op: Operation, scope: Scope) -> None:
        if type(op) not in _INERT:
            raise UnsupportedError(located(op, f"the runtime takes only lowered IR, and cannot run {op.name} here"))
        if isinstance(op, dma.AllocOp):
            if op.address is None:
                raise InputError(located(op, "this buffer has no address; cubeline-allocate gives it one"))
            self.allocations.append((op, scope))

    def _visit(self, scope: Scope, kind: CoreKind) -> _Body:
        body = _Body(scope)
        ops = [op for op in scope.block.ops if type(op) not in _ARITHMETIC] if scope.size else []
        self._promised += scope.size * sum(isinstance(op, Instruction) and isinstance(op, self._only) for op in ops)
        if max(self._promised, scope.size) > self._most_instructions:  # Before inner loops take memory to count.
            raise too_many_instructions(self.kernel)
        for op in ops:
            if type(op) in _INERT:
                self._visit_scalar(op, scope)
            elif isinstance(op, Instruction):
                _require_plain_pointers(op, self.kernel)
                if isinstance(op, self._only):
                    body.items.append(self.add_site(op, scope, kind))
                    body.count = body.count + 1
            elif isinstance(op, scf.ForOp | scf.IfOp):
                if self._only is not Operation and not any(isinstance(inner, self._only) for inner in op.walk()):
                    continue
                for block in (block for region in op.regions for block in region.blocks):
                    if (inner := self._visit(scope.enter(block), kind)).items:
                        body.items.append(inner)
                        body.count = body.count + inner.count_in_parent
            else:
                self._visit_scalar(op, scope)
        return body

    def add_site(self, op: Instruction, scope: Scope, kind: CoreKind) -> Site:
        effect = EFFECTS.get(type(op))
        self.sites.append(Site(op, scope, kind, op.pipe, effect and effect(op, scope, self.chip), self.size))
        self.size += scope.size
        return self.sites[-1]

    def release(self) -> None:
        """Frees its memory at once. It is of no use afterwards."""
        self.scope.release()
        vars(self).clear()

    def on(self, chip: Chip) -> "Trace":
        """The same instructions, with what they cost on a chip that differs only in its timing."""
        other = copy(self)
        other.chip, other.sites, other.size = chip, [], 0
        other._owner = self  # Its scopes live as long as it does.
        for site in self.sites:
            other.add_site(site.op, site.scope, site.kind)
        return other

    def column(self, value: Callable[[Site], Lanes | float], dtype: DTypeLike) -> Array:
        """A value for each row."""
        column = np.empty(self.size, dtype)
        for site in self.sites:
            column[site.rows] = value(site)
        return column

    @cached_property
    def site_numbers(self) -> Array:
        """For each row, its site's place in `sites`."""
        numbers = np.arange(len(self.sites), dtype=np.min_scalar_type(len(self.sites)))
        return numbers.repeat([site.scope.size for site in self.sites])

    def site_and_lane(self, row: int) -> tuple[Site, int]:
        site = self.sites[int(self.site_numbers[row])]
        return site, int(row) - site.first

    def launched(self, kind: CoreKind) -> int:
        """How many cores of this kind the launch has, whether or not they are in this trace."""
        return self._launched[kind]

    @cached_property
    def programs(self) -> dict[Core, Array]:
        """The rows of each of its cores, in program order."""
        programs: dict[Core, Array] = {}
        for kind, sections in self._sections.items():
            numbers = self.scope.cores_below(self.launched(kind))
            lengths = np.zeros(len(numbers), np.int64)
            for section in sections:
                lengths[: section.scope.size] += section.count
            rows, ends = np.empty(total(lengths, 0), np.int32), lengths.cumsum()
            position = ends - lengths
            for section in sections:
                _place(section, position[: section.scope.size].copy(), rows)
                position[: section.scope.size] += section.count
            for number, end, length in zip(numbers, ends.tolist(), lengths.tolist(), strict=True):
                programs[Core(kind, number)] = rows[end - length : end]
        return programs


def _require_plain_pointers(op: Instruction, kernel: func.FuncOp) -> None:
    for pointer in op.reads + op.writes:
        if not isinstance(owner := dma.buffer_of(pointer).owner, dma.AllocOp) and owner is not kernel.body.block:
            message = "a pointer must lead to one buffer through dma.at and dma.slot; choose its offset or slot instead"
            raise UnsupportedError(located(op, message))


def _place(body: _Body, position: Array, rows: Array) -> None:
    """Writes each instruction's row at its place in program order, given where each lane of `body` starts."""
    for item in body.items:
        if isinstance(item, Site):
            rows[position] = np.arange(item.first, item.first + len(position), dtype=rows.dtype)
            position += 1
        else:
            scope = item.scope
            _place(item, spread(scope.lift(position - item.earlier[scope.first_lanes]), 0) + item.earlier[:-1], rows)
            position += item.count_in_parent
