"""Asks a policy for a schedule."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from importlib import import_module
from typing import Any, cast

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ...dialects.errors import CubelineError, InputError, ScheduleError
from ...dialects.machine import Chip
from ...dialects.spec.epilogue import Epilogue
from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.operator import Operator
from ...dialects.spec.overflow import could_saturate, safe_split_k
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Schedule
from ...dialects.support.attributes import ScheduleAttr, convert, convert_fields, target_of
from ...dialects.support.location import located
from ...dialects.tile import host
from ...passes.analysis.footprint import with_image_as_a
from ...passes.analysis.legality import check_schedule, check_supported
from ...passes.programs.operators import check_operator_schedule
from ...passes.support.walk import find
from ..policies import operators
from ..policies.decision import Decision, Pins
from ..policies.reserves import clear_of_reserves

Policy = Callable[[Problem, Chip, Pins], Decision | Schedule]
"""A pure function. It is given the pins so that it can choose the other fields around them."""

_Asked = tuple[Problem | Operator, Chip]

POLICIES = {
    "search": ("search", "decide"),
    "search-warm": ("search", "decide_warm"),
    "search-catlass": ("search", "decide_within_catlass"),
    "catlass": ("catlass", "decide"),
    "vendor": ("vendor", "decide"),
}
"""Each policy's package and function, which is imported when it is first used."""
DEFAULT_POLICY = "search"


def suited_to(cache: str, policy: str | Policy) -> str | Policy:
    """A search must judge by the cache that its result is timed with, or CATLASS's choice may beat it."""
    if cache == "warm" and isinstance(policy, str) and policy in POLICIES and POLICIES[policy][0] == "search":
        search: Any = _named(policy)
        return replace(search, is_warm=True)
    return policy


def _named(policy: str) -> Policy:
    package, function = POLICIES[policy]
    return getattr(import_module(f"..policies.{package}", __package__), function)


@dataclass(frozen=True)
class Selector:
    policy: str | Policy = DEFAULT_POLICY
    pins: Pins = field(default_factory=dict[str, object])
    _decided: dict[_Asked, Decision] = field(default_factory=dict[_Asked, Decision])

    @staticmethod
    def of(policy: str | Policy, pins: Mapping[str, object]) -> "Selector":
        if callable(policy):
            _check_signature(policy)
        elif not (isinstance(cast(object, policy), str) and policy in POLICIES):
            raise InputError(f"policy is one of {', '.join(POLICIES)}, or a function; not {policy!r}")
        return Selector(policy, convert_fields(Schedule, pins))

    def decide(self, problem: Problem, chip: Chip) -> Decision:
        check_supported(problem, chip)
        policy = _named(self.policy) if isinstance(self.policy, str) else self.policy
        if isinstance(problem, LayerProblem):
            from ..policies.layers import standing_in_for  # It loads the search, which CATLASS's rules do not need.

            policy = standing_in_for(policy, is_named=isinstance(self.policy, str))
        decision = _as_decision(policy(problem, chip, self.pins))
        for name, pinned in self.pins.items():
            if (chosen := getattr(decision.schedule, name)) != pinned:
                raise ScheduleError(f"{name} is pinned to {pinned}, and the policy can only give {chosen}")
        decision = replace(decision, schedule=with_image_as_a(problem, decision.schedule))
        check_schedule(problem, decision.schedule, chip)
        return self._decide_with_split_k(problem, chip) if could_saturate(problem, decision.schedule) else decision

    def _decide_with_split_k(self, problem: Problem, chip: Chip) -> Decision:
        slices = safe_split_k(problem)
        reason = f"an integer sum over K = {problem.k:,} could saturate in one core, so it needs split_k={slices}"
        if "split_k" in self.pins:
            raise ScheduleError(reason)
        try:
            return replace(self, pins={**self.pins, "split_k": slices}).decide(problem, chip)
        except ScheduleError as error:
            raise ScheduleError(f"{reason}, but {error}") from None

    def decide_for(self, op: host.ComputeOp, problem: Problem) -> Decision:
        """The op's own schedule, or else the policy's. Pins mean nothing to a lone elementwise kernel."""
        chip = target_of(op)
        if op.schedule:
            self.check_pins(op)
        try:
            if op.schedule and (own := _own_schedule(problem, op.schedule.data, chip)):
                return Decision(own)
            if (problem, chip) not in self._decided:
                selector = replace(self, pins={}) if isinstance(op, host.ElementwiseOp) else self
                self._decided[problem, chip] = clear_of_reserves(partial(selector.decide, problem), problem, chip)
            return self._decided[problem, chip]
        except CubelineError as error:
            raise type(error)(located(op, str(error))) from None

    def for_operators_in(self, function: Operation) -> "Selector":
        """Beside a product, the pins are that one's."""
        has_product = any(not isinstance(op, host.ElementwiseOp) for op in find(function, host.ComputeOp))
        return replace(self, pins={}) if has_product else self

    def decide_operator(self, op: host.OperatorOp, operator: Operator) -> Decision:
        """The op's own schedule, or else a new one. Ask the selector that `for_operators_in` gives."""
        chip = target_of(op)
        try:
            if op.schedule:
                self.check_pins(op)
                check_operator_schedule(operator, op.schedule.data, chip)
                return Decision(op.schedule.data)
            if (operator, chip) not in self._decided:
                self._decided[operator, chip] = operators.decide(operator, chip, self.pins)
            return self._decided[operator, chip]
        except CubelineError as error:
            raise type(error)(located(op, str(error))) from None

    def check_pins(self, op: host.KernelOp | host.LaunchOp) -> None:
        for name, pinned in self.pins.items():
            if op.schedule is None or getattr(op.schedule.data, name) != pinned:
                raise ScheduleError(located(op, f"{name} cannot be pinned: this IR is already scheduled"))

    def apply(self, module: ModuleOp) -> None:
        """Schedules each op whose shapes are static."""
        for_operators_in = cache(self.for_operators_in)
        for op in module.walk():
            if isinstance(op, host.ComputeOp) and op.is_static:
                op.schedule = ScheduleAttr(self.decide_for(op, op.problem).schedule)
            elif isinstance(op, host.OperatorOp) and op.is_static:
                selector = for_operators_in(op.parent_op() or op)
                op.schedule = ScheduleAttr(selector.decide_operator(op, op.operator).schedule)


def _check_signature(policy: Policy) -> None:
    try:
        inspect.signature(policy).bind("problem", "chip", "pins")
    except TypeError as error:
        raise InputError(f"a policy is called with the problem, the chip and the pins: {error}") from None
    except ValueError:  # A compiled function may not tell its parameters.
        pass


def _own_schedule(problem: Problem, given: Schedule, chip: Chip) -> Schedule | None:
    """None if it fitted only before it was mirrored: a convolution's bias then takes room on the cube core."""
    schedule = with_image_as_a(problem, given)
    try:
        check_schedule(problem, schedule, chip)
    except ScheduleError:
        if schedule == given or not problem.inputs:
            raise
        check_schedule(replace(problem, inputs=(), epilogue=Epilogue()), schedule, chip)
        return None
    return schedule


def _as_decision(answer: object) -> Decision:
    """A user's schedule may spell its fields as pins do, with text for a choice and a list for a tuple."""
    decision = Decision(answer) if isinstance(answer, Schedule) else answer
    if not isinstance(decision, Decision):
        raise InputError(f"a policy must return a Schedule or a Decision, not {type(answer).__name__}")
    fields = asdict(convert("a decision's schedule", decision.schedule, Schedule))
    return replace(decision, schedule=Schedule(**convert_fields(Schedule, fields)))


@dataclass(frozen=True)
class SelectPass(ModulePass):
    """Gives a schedule to each `tile.matmul` that has static shapes and none yet."""

    name = "cubeline-select"
    policy: str = DEFAULT_POLICY

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        Selector.of(self.policy, {}).apply(op)
