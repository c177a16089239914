"""Counts the index arithmetic that the scalar unit does for each instruction.

It counts what an optimising C compiler would leave, so a kernel costs the same with its parameters folded in or not:

- A value that never changes, or that always equals one of its operands, is free.
- Adding a constant or multiplying by one is free, as that merges into an address or a loop's step.
- Any other value is computed once, in the outermost loop that has its operands, for the first instruction to need it.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from xdsl.dialects import arith, scf
from xdsl.ir import Operation, SSAValue

from ...dialects import dma
from ...dialects.support.instruction import CoresOp
from . import Trace
from .lanes import DIVISIONS, SCALAR_OPS, Array, Lanes, Scope, any_lane, collapsed

_AFFINE = frozenset((arith.AddiOp, arith.SubiOp, arith.MuliOp, arith.IndexCastOp, arith.ExtUIOp, dma.AtOp))


class ScalarWork(NamedTuple):
    """For each site, the mean count for one of its runs."""

    operations: Array
    divisions: Array


@dataclass(eq=False, slots=True)
class _Term:
    """A value that changes while the kernel runs."""

    depth: int
    """Of the block in which it is computed."""
    runs: int
    """How often all cores together compute it."""
    operands: tuple["_Term", ...] = ()
    is_division: bool = False
    is_free: bool = False
    is_counted: bool = False


_COUNTED = WeakKeyDictionary[Scope, ScalarWork]()
"""Traces of one launch on several chips share their scopes."""


def scalar_work(trace: Trace) -> ScalarWork:
    if trace.scope not in _COUNTED:
        _COUNTED[trace.scope] = _count(trace)
    return _COUNTED[trace.scope]


def _count(trace: Trace) -> ScalarWork:
    for site in trace.sites:
        for operand in site.op.operands:
            _ = site.scope[operand]
    counter = _Counter(trace)
    counter.visit(trace.scope, 0)
    runs = np.array([site.scope.size for site in trace.sites])
    return ScalarWork(np.array(counter.operations) / runs, np.array(counter.divisions) / runs)


class _Counter:
    """Walks the values that the trace has evaluated, in program order."""

    def __init__(self, trace: Trace) -> None:
        self.site_numbers: dict[Operation, int] = {site.op: number for number, site in enumerate(trace.sites)}
        self.operations, self.divisions = [0] * len(trace.sites), [0] * len(trace.sites)
        self.terms: dict[SSAValue, _Term] = {}
        self.known: dict[Hashable, _Term] = {}
        self.wanted: list[_Term] = []
        """By the next instruction, or by the loops and branches on the way to it."""

    def visit(self, scope: Scope, depth: int) -> None:
        for op in scope.block.ops:
            if type(op) in SCALAR_OPS:
                lanes = scope.values.get(op.results[0]) if scope.size > 1 else None
                if type(lanes) is np.ndarray and (term := self._term_of(op, lanes, scope, depth)):
                    self.terms[op.results[0]] = term
            elif op in self.site_numbers:
                self._want(op)
                self._count_wanted(self.site_numbers[op], scope.size)
            elif isinstance(op, scf.YieldOp):
                self._want(op)
            else:
                self._visit_regions(op, scope, depth)

    def _visit_regions(self, op: Operation, scope: Scope, depth: int) -> None:
        for block in (block for region in op.regions for block in region.blocks):
            if not (inner := scope.enter(block)).size:
                continue
            is_straight = type(inner.trips) is int and inner.trips == 1
            self.terms |= {argument: _Term(depth + 1, inner.size, is_free=True) for argument in block.args}
            if not is_straight and not isinstance(op, CoresOp):
                self._want(op)
            if isinstance(op, scf.ForOp) and not is_straight:
                self.wanted.append(_Term(depth + 1, inner.size))
            elif isinstance(op, scf.ForOp):
                del self.terms[block.args[0]]
                if op.lb in self.terms:
                    self.terms[block.args[0]] = self.terms[op.lb]
            self.visit(inner, depth + 1)
        for result in op.results:
            if type(collapsed(scope.values.get(result))) is np.ndarray:
                self.terms[result] = _Term(depth, scope.size, is_free=True)

    def _term_of(self, op: Operation, lanes: Array, scope: Scope, depth: int) -> _Term | None:
        if collapsed(lanes) is not lanes:
            return None
        if isinstance(op, dma.TurnOp | dma.ReadOp):
            return _Term(depth, scope.size, tuple(self.terms[x] for x in op.operands if x in self.terms))
        varying: list[_Term] = []
        key: list[Hashable] = [type(op), *op.properties.values()]
        for operand in op.operands:
            values: Lanes = scope.values[operand]
            if term := self.terms.get(operand):
                if _are_equal(values, lanes):
                    return term
                varying.append(term)
            key.append(term or (values if type(values) is int else values.item(0)))
        if not varying:
            return _Term(depth, scope.size)
        if (term := self.known.get(name := tuple(key))) is None:
            home, last = max(varying, key=lambda term: term.depth), key[-1]
            is_division = type(op) in DIVISIONS and not (type(last) is int and last.bit_count() == 1)
            is_free = type(op) in _AFFINE and len(varying) == 1
            term = self.known[name] = _Term(home.depth, home.runs, tuple(varying), is_division, is_free)
        return term

    def _want(self, op: Operation) -> None:
        self.wanted += (self.terms[operand] for operand in op.operands if operand in self.terms)

    def _count_wanted(self, site: int, runs: int) -> None:
        while self.wanted:
            if not (term := self.wanted.pop()).is_counted:
                term.is_counted = True
                self.wanted += term.operands
                if not term.is_free:
                    (self.divisions if term.is_division else self.operations)[site] += min(term.runs, runs)


def _are_equal(values: Lanes, lanes: Array) -> bool:
    """The last lane settles most cases at once."""
    return type(values) is np.ndarray and values.item(-1) == lanes.item(-1) and not any_lane(values != lanes)
