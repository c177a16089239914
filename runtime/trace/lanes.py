"""Evaluates a kernel's index arithmetic for every iteration of every core at once.

Each run of a block is a *lane*. A value is an array with one entry for each lane, or an int if they all agree.
"""

import operator
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import IntegerAttr, IntegerType, i1
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import dma, tile
from ...dialects.errors import CubelineError, InputError, KernelError, LimitError, UnsupportedError
from ...dialects.machine import ceil_div
from ...dialects.support.instruction import CoresOp, dtype_of, memory_of
from ...dialects.support.location import located
from .limits import MAX_INDEX, MAX_INSTRUCTIONS, MAX_ITERATIONS, Budget, too_many_instructions, too_many_iterations

Array = NDArray[Any]
Lanes = Any
"""An int or an Array. Type checkers cannot follow arithmetic on that union."""
EVERY_CORE = range(sys.maxsize)


def spread(value: Lanes, size: int) -> Array:
    return cast(Array, value) if isinstance(value, np.ndarray) else np.full(size, value)


def total(value: Lanes, size: int) -> Any:
    return cast(Array, value).sum().item() if isinstance(value, np.ndarray) else value * size


def where(condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes:
    if isinstance(condition, np.ndarray):
        return cast(Array, np.where(cast(Array, condition), if_true, if_false))
    return if_true if condition else if_false


def minimum(left: Lanes, right: Lanes) -> Lanes:
    return np.minimum(left, right) if np.ndarray in (type(left), type(right)) else min(left, right)


def maximum(left: Lanes, right: Lanes) -> Lanes:
    return np.maximum(left, right) if np.ndarray in (type(left), type(right)) else max(left, right)


def any_lane(condition: Lanes) -> bool:
    return bool(np.count_nonzero(cast(Array, condition)) if isinstance(condition, np.ndarray) else condition)


def first_lane(condition: Lanes) -> int | None:
    return int(np.argmax(condition)) if any_lane(condition) else None


def in_lane(value: Lanes, lane: int) -> int:
    return int(cast(Array, value)[lane] if isinstance(value, np.ndarray) else value)


def in_lanes(value: Lanes, lanes: Array | slice) -> Lanes:
    return cast(Array, value)[lanes] if isinstance(value, np.ndarray) else value


def collapsed(value: Lanes) -> Lanes:
    """One int, if all lanes agree. They often do, and arithmetic on an int costs nothing beside that on an array."""
    if isinstance(value, np.ndarray):
        lanes = cast(Array, value)
        if lanes.size and (first := lanes.item(0)) == lanes.item(-1) and not np.count_nonzero(lanes != first):
            return first
    return cast(Lanes, value)


def narrowed(lanes: Array) -> Array:
    """In the narrowest signed type that holds them."""
    return lanes.astype(np.min_scalar_type(-max(-int(lanes.min()), int(lanes.max()) + 1, 1)))


def _widened(value: Lanes) -> Lanes:
    return value.astype(np.int64, copy=False) if type(value) is np.ndarray else value


def _remainder(left: Lanes, right: Lanes) -> Lanes:
    result = np.fmod(left, right)
    return result if result.ndim else int(result)


def _quotient(left: Lanes, right: Lanes) -> Lanes:
    return (left - _remainder(left, right)) // right


DIVISIONS: dict[type[Operation], Callable[[Lanes, Lanes], Lanes]] = {
    arith.FloorDivSIOp: lambda x, y: x // y,
    arith.DivUIOp: lambda x, y: x // y,
    arith.DivSIOp: _quotient,
    arith.CeilDivSIOp: lambda left, right: -(-left // right),
    arith.CeilDivUIOp: ceil_div,
    arith.RemSIOp: _remainder,
    arith.RemUIOp: operator.mod,
}
_ARITHMETIC: dict[type[Operation], Callable[[Lanes, Lanes], Lanes]] = {
    **DIVISIONS,
    arith.AddiOp: operator.add,
    arith.SubiOp: operator.sub,
    arith.MuliOp: operator.mul,
    arith.AndIOp: lambda x, y: x & y,
    arith.OrIOp: lambda x, y: x | y,
    arith.XOrIOp: lambda x, y: x ^ y,
    arith.ShLIOp: lambda x, y: x << y,
    arith.ShRSIOp: lambda x, y: x >> y,
    arith.ShRUIOp: lambda x, y: x >> y,
    arith.MinSIOp: lambda left, right: collapsed(minimum(left, right)),
    arith.MinUIOp: minimum,
    arith.MaxSIOp: maximum,
    arith.MaxUIOp: maximum,
}
_SHIFTS = (arith.ShLIOp, arith.ShRSIOp, arith.ShRUIOp)
_UNSIGNED = (
    arith.DivUIOp,
    arith.CeilDivUIOp,
    arith.RemUIOp,
    arith.ShRUIOp,
    arith.MinUIOp,
    arith.MaxUIOp,
    arith.ExtUIOp,
)
_PARTIAL = frozenset((*DIVISIONS, *_SHIFTS, *_UNSIGNED, arith.CmpiOp))
_FIRST_UNSIGNED_PREDICATE = 6
_STEPS_PER_ITERATION = 8
_LONG = 2**16
_LONGEST_CHAIN = 2**20
_FEW_ITERATIONS = 16
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)
_PREDICATES = (operator.eq, operator.ne, *_ORDERINGS, *_ORDERINGS)
"""By `arith.cmpi`'s numbers, which list the signed orderings and then the unsigned ones."""
_OWN_RULES = (
    *(arith.ConstantOp, arith.CmpiOp, arith.SelectOp, arith.IndexCastOp, arith.ExtUIOp),
    *(tile.ParamOp, dma.AtOp, dma.SlotOp, dma.AllocOp, dma.TurnOp, dma.ReadOp),
)
SCALAR_OPS = frozenset((*_ARITHMETIC, *_OWN_RULES))
"""The ops that only compute a value. A pointer's value is its address in bytes."""


def _require_defined(op: Operation, operands: list[Lanes]) -> None:
    if type(op) in DIVISIONS and any_lane(operands[1] == 0):
        divisor = op.operands[1].owner
        cause = f", as the launch has {divisor.parameter.data} = 0" if isinstance(divisor, tile.ParamOp) else ""
        raise KernelError(located(op, f"division by zero{cause}"))
    if type(op) in _SHIFTS and any_lane((operands[1] < 0) | (operands[1] > 63)):
        raise KernelError(located(op, "a shift must be from 0 to 63"))
    compares_unsigned = type(op) is arith.CmpiOp and op.predicate.value.data >= _FIRST_UNSIGNED_PREDICATE
    if (compares_unsigned or type(op) in _UNSIGNED) and any(any_lane(operand < 0) for operand in operands):
        raise KernelError(located(op, "an unsigned op is given a negative number"))


def _wrapped(op: Operation, value: Lanes) -> Lanes:
    """An i1 is 0 or 1. Other integers wrap around."""
    bits = cast(IntegerType, op.results[0].type).bitwidth
    if bits == 1:
        return value & 1
    return value if bits > 56 else (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


KEPT_AT_THE_END = 3
"""Of a shortened loop's iterations. They hold its partial round, and whatever waits for its end."""
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Shortened:
    """A loop that leaves out iterations from its middle, so that a run of `trips` has `kept`."""

    trips: int
    kept: int

    def left_out(self, trips: Lanes) -> Lanes:
        """Runs that are about as long as the longest lose as many, and so keep their difference."""
        most = self.trips - self.kept
        in_proportion = minimum(trips * most // self.trips, maximum(trips - KEPT_AT_THE_END - 1, 0))
        return where(trips > self.trips - KEPT_AT_THE_END, most, in_proportion)

    def original(self, iteration: Array, trips: Lanes) -> Array:
        """Which of a run's `trips` each kept iteration is."""
        left_out = self.left_out(trips)
        return iteration + (iteration >= trips - left_out - KEPT_AT_THE_END) * left_out


class Scattered(Shortened):
    """It keeps one iteration from each of `kept` equal parts of a run. They can be counted, but not timed."""

    def left_out(self, trips: Lanes) -> Lanes:
        return maximum(trips - self.kept, 0)

    def original(self, iteration: Array, trips: Lanes) -> Array:
        within_part = iteration * _GOLDEN_RATIO % 1  # A fixed place could fall in step with a period of the loop.
        return ((iteration + within_part) * trips / minimum(trips, self.kept)).astype(np.int64)


class Scope:
    """All runs of one block: `trips` of them for each lane of `parent`. Values are computed when first asked for."""

    def __init__(self, block: Block, parent: "Scope | None", trips: Lanes, parameters: Mapping[str, int]) -> None:
        self.block, self.parent, self.trips, self.parameters = block, parent, trips, parameters
        self.size: int = total(trips, parent.size) if parent else 1
        if self.size > MAX_INSTRUCTIONS or any_lane(trips > MAX_INSTRUCTIONS):
            raise too_many_instructions(cast(Operation, block.parent_op()))
        if self.size > MAX_ITERATIONS:
            raise too_many_iterations(cast(Operation, block.parent_op()))
        self.budget: Budget = parent.budget if parent else Budget()
        self.tables: Mapping[int, Array] = parent.tables if parent else {}
        """What `dma.read` finds, by the position of the kernel's argument."""
        self.shortened: Mapping[scf.ForOp, Shortened] = parent.shortened if parent else {}
        self.cores: range = parent.cores if parent else EVERY_CORE
        """The numbers of the cores, of either kind, that have lanes."""
        self.is_one_iteration: bool = parent.is_one_iteration if parent else False
        """Whether this is, or lies in, a single step of a loop that carries values."""
        self.values: dict[SSAValue, Lanes] = {}
        self._children: dict[Block, Scope] = {}

    def lift(self, value: Lanes) -> Lanes:
        """A value of the parent's lanes, for these."""
        if not isinstance(value, np.ndarray) or (type(self.trips) is int and self.trips == 1):
            return cast(Lanes, value)
        return cast(Array, value).repeat(self.trips)

    @cached_property
    def first_lanes(self) -> Array:
        """For each lane of the parent, the first of its lanes here."""
        assert self.parent is not None
        trips = spread(self.trips, self.parent.size)
        return trips.cumsum() - trips

    @property
    def iteration(self) -> Array:
        return np.arange(self.size) - self.lift(self.first_lanes)

    @cached_property
    def core(self) -> Array:
        """The core of each lane. Lanes are in order of core, and then of time."""
        if isinstance(self.block.parent_op(), CoresOp) or self.parent is None:
            return np.arange(self.size) + self.cores.start
        return self.lift(self.parent.core)

    @property
    def shortened_body(self) -> "Scope | None":
        """The body of the shortened loop that this is or lies in, if there is one."""
        if self.parent is None:
            return None
        return self if self.block.parent_op() in self.shortened else self.parent.shortened_body

    def cores_below(self, count: int) -> range:
        return range(self.cores.start, min(self.cores.stop, count))

    def occurrence(self, lanes: Lanes) -> Lanes:
        """How many times the core of each of these lanes has run the block before."""
        return lanes - np.searchsorted(self.core, self.core[lanes])

    def trips_of(self, loop: scf.ForOp) -> Lanes:
        step = self[loop.step]
        if any_lane(step <= 0):
            raise KernelError(located(loop, "a loop's step must be positive"))
        return maximum(ceil_div(self[loop.ub] - self[loop.lb], step), 0)

    def enter(self, block: Block) -> "Scope":
        """The scope of a section's body, a loop's, or one side of a branch."""
        if block not in self._children:
            op = block.parent_op()
            if isinstance(op, scf.ForOp):
                trips = self.trips_of(op)
                if op in self.shortened:
                    trips = trips - self.shortened[op].left_out(trips)
            elif isinstance(op, scf.IfOp):
                is_taken = self[op.cond] != 0 if block.parent is op.true_region else self[op.cond] == 0
                trips = where(is_taken, 1, 0)
            else:
                trips = len(self.cores_below(self[cast(CoresOp, op).count]))
            self._children[block] = Scope(block, self, collapsed(trips), self.parameters)
        return self._children[block]

    def release(self) -> None:
        """Forgets its values, which are computed again if asked for.

        Scopes and their parents refer to each other, so their arrays would otherwise wait for Python's collector.
        """
        self.values.clear()
        while self._children:
            self._children.popitem()[1].release()

    def __getitem__(self, wanted: SSAValue) -> Lanes:
        lanes = self.values.get(wanted)
        return _widened(self._compute(wanted) if lanes is None else lanes)

    def _compute(self, wanted: SSAValue) -> Lanes:
        """A search asks for hundreds of values in each trial, so this looks each one up as seldom as it can."""
        values, pending = self.values, [wanted]
        while pending:  # Not recursion: a chain of arithmetic can be longer than Python's stack.
            value = pending[-1]
            owner = value.owner
            if (owner if type(owner) is Block else owner.parent) is not self.block:
                if self.parent is None:
                    raise InputError("a kernel uses a value where it is not defined")
                self._keep(value, self.lift(self.parent[value]))
            elif type(owner) is Block:
                self._bind_argument(value)
            else:
                op = cast(Operation, owner)
                operands: list[Lanes] = []
                for operand in op.operands:
                    if (lanes := values.get(operand)) is None:
                        pending.append(operand)
                        break
                    operands.append(_widened(lanes))
                else:
                    self._evaluate(op, operands)
                    pending.pop()
                if len(pending) > _LONGEST_CHAIN:
                    raise InputError(located(op, "this value depends on itself"))
                continue
            pending.pop()
        return values[wanted]

    def _keep(self, value: SSAValue, lanes: Lanes) -> None:
        """Long arrays are most of a large launch's memory, so they are kept in the narrowest type that holds them."""
        if type(lanes) is np.ndarray and not self.is_one_iteration:
            array: Array = lanes
            if self.size > _LONG:
                array = narrowed(array)
                lanes = collapsed(array)
            self.budget.hold(array.nbytes)
        self.values[value] = lanes

    def _bind_argument(self, argument: SSAValue) -> None:
        op, parent = self.block.parent_op(), self.parent
        if parent is None:
            self.values[argument] = 0  # Addresses count from each buffer's start.
        elif isinstance(op, CoresOp):
            self.values[argument] = self.core
        elif isinstance(op, scf.ForOp) and argument is self.block.args[0]:
            iteration = self.iteration
            if op in self.shortened:
                iteration = self.shortened[op].original(iteration, self.lift(parent.trips_of(op)))
            self._keep(argument, self.lift(parent[op.lb]) + iteration * self.lift(parent[op.step]))
        else:
            parent._carry(cast(scf.ForOp, op))

    def _evaluate(self, op: Operation, operands: list[Lanes]) -> None:
        kind = type(op)
        if kind in _PARTIAL:
            _require_defined(op, operands)
        if kind in _ARITHMETIC:
            result = _ARITHMETIC[kind](*operands)
        elif kind in SCALAR_OPS or not isinstance(op, scf.ForOp | scf.IfOp):
            result = self._apply_own_rule(op, operands)
        else:
            try:
                return self._carry(op) if isinstance(op, scf.ForOp) else self._merge(op)
            except RecursionError:
                raise LimitError(
                    located(op, "this result depends on itself, or on too long a chain of others")
                ) from None
        if self.is_one_iteration:
            self.budget.step()
        if type(result) is int and abs(result) > MAX_INDEX:
            raise LimitError(located(op, f"this value is {result:,}, and the limit is {MAX_INDEX:,}"))
        value = op.results[0]
        self._keep(value, _wrapped(op, result) if type(value.type) is IntegerType else result)

    def _apply_own_rule(self, op: Operation, operands: list[Lanes]) -> Lanes:
        match op:
            case arith.ConstantOp(value=IntegerAttr()):
                return cast(IntegerAttr, op.value).value.data
            case arith.CmpiOp():
                return _PREDICATES[op.predicate.value.data](*operands)
            case tile.ParamOp():
                if op.parameter.data not in self.parameters:
                    raise InputError(located(op, f"the launch gives no parameter {op.parameter}"))
                return self.parameters[op.parameter.data]
            case dma.AtOp():
                return operands[0] + dtype_of(op.base).bytes(operands[1])
            case dma.SlotOp():
                size = dma.slot_bytes(dtype_of(op.ring), memory_of(op.ring), self[op.alloc.size])
                return operands[0] + (operands[1] % op.alloc.slots.data * size if op.alloc.slots.data > 1 else 0)
            case arith.SelectOp():
                return where(*operands)
            case arith.IndexCastOp():
                return -operands[0] if op.input.type == i1 else operands[0]
            case arith.ExtUIOp():
                return operands[0]
            case dma.ReadOp():
                return self._read(op, operands[1])
            case dma.AllocOp() if op.address is not None:
                return operands[1]
            case dma.TurnOp() if not self.is_one_iteration:
                firsts = np.searchsorted(self.core, range(self.core.max(initial=0) + 2))
                return np.arange(self.size) - firsts[:-1].repeat(np.diff(firsts))
            case _:
                raise UnsupportedError(located(op, f"the runtime cannot evaluate {op.name} here"))

    def _read(self, op: dma.ReadOp, index: Lanes) -> Lanes:
        name = op.table.name_hint or f"argument {op.position}"
        if op.position not in self.tables:
            message = f"the kernel's work depends on the table {name}; give its values by that name"
            raise InputError(located(op, message))
        table = self.tables[op.position]
        if (lane := first_lane((index < 0) | (index >= len(table)))) is not None:
            raise KernelError(located(op, f"this reads entry {in_lane(index, lane)} of {name}, which has {len(table)}"))
        entries = table[index]
        return entries.astype(np.int64) if entries.ndim else int(entries)

    def _merge(self, branch: scf.IfOp) -> None:
        taken = spread(self[branch.cond] != 0, self.size)
        for position, result in enumerate(branch.results):
            merged = np.zeros(self.size, np.int64)
            for region, lanes in ((branch.true_region, taken), (branch.false_region, ~taken)):
                if lanes.any():
                    merged[lanes] = self.enter(region.block)[_yielded(region.block)[position]]
            self._keep(result, merged)

    def _carry(self, loop: scf.ForOp) -> None:
        """Finds the values that a loop carries: in each of its iterations, and at its end."""
        is_long = any_lane(self.enter(loop.body.block).trips > _FEW_ITERATIONS)
        if not (is_long and not self.is_one_iteration and self._carry_by_guessing(loop)):
            self._carry_in_steps(loop)

    def _carry_by_guessing(self, loop: scf.ForOp) -> bool:
        """Most are running sums, so it guesses them for all iterations at once. It says whether a guess held.

        A guess holds if the body turns each iteration's values into the next one's.
        """
        block, body = loop.body.block, self.enter(loop.body.block)
        initial = [spread(body.lift(self[value]), body.size).astype(np.int64) for value in loop.iter_args]
        first = body.lift(body.first_lanes)
        guesses, is_first = initial, first == np.arange(body.size)
        for attempt in range(len(initial) + 2):
            trial = Scope(block, self, body.trips, self.parameters)
            trial.values, trial.budget = dict(zip(block.args[1:], guesses, strict=True)), Budget()
            try:
                yielded = [spread(trial[value], body.size).astype(np.int64) for value in _yielded(block)]
            except CubelineError:  # A wrong guess may divide by zero, or take a branch that cannot run.
                return False
            finally:
                trial.release()
            handed_on = [np.where(is_first, x, np.roll(y, 1)) for x, y in zip(initial, yielded, strict=True)]
            if all(map(np.array_equal, handed_on, guesses)):
                last = np.maximum(body.first_lanes + body.trips - 1, 0)
                for argument, guess in zip(block.args[1:], guesses, strict=True):
                    body._keep(argument, guess)
                for result, start, values in zip(loop.results, loop.iter_args, yielded, strict=True):
                    self.values[result] = np.where(body.trips > 0, values[last], self[start])
                return True
            # Handing on settles a value that hardly depends on the last, such as a group's end. Summing does the rest.
            steps = [after - before for before, after in zip(guesses, yielded, strict=True)]
            sums = [step.cumsum() - step for step in steps]
            guesses = [x + y - y[first] for x, y in zip(initial, sums, strict=True)] if attempt else handed_on
        return False

    def _carry_in_steps(self, loop: scf.ForOp) -> None:
        """The slow way: one iteration at a time."""
        block = loop.body.block
        body, trips = self.enter(block), spread(self.enter(block).trips, self.size)
        carried = [spread(self[initial], self.size).astype(np.int64) for initial in loop.iter_args]
        history = [np.zeros(body.size, np.int64) for _ in carried]
        turns = {op.result: body[op.result] for op in block.ops if isinstance(op, dma.TurnOp)}
        self.budget.step(_STEPS_PER_ITERATION * int(trips.max(initial=0)))
        self.budget.hold(sum(record.nbytes for record in history))
        for iteration in range(trips.max(initial=0)):
            running = trips > iteration
            lanes = body.first_lanes[running] + iteration
            step = Scope(block, self, collapsed(running + 0), self.parameters)
            step.is_one_iteration = True
            step.values = {value: every[lanes] for value, every in turns.items()}
            step.values[block.args[0]] = step.lift(self[loop.lb] + iteration * self[loop.step])
            for argument, values, record in zip(block.args[1:], carried, history, strict=True):
                step.values[argument] = record[lanes] = values[running]
            for values, following in zip(carried, [step[value] for value in _yielded(block)], strict=True):
                values[running] = following
        body.values.update(zip(block.args[1:], history, strict=True))
        self.values.update(zip(loop.results, carried, strict=True))


def _yielded(block: Block) -> list[SSAValue]:
    return list(cast(Operation, block.last_op).operands)
