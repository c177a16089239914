"""Elementwise work that follows a product, as a short straight-line program."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..machine import DTYPES, F32, I32, DType

ACC = "acc"

Argument = str | float
"""`acc` for the product, `inN` for the N-th input, `tN` for the N-th step's result, or a constant."""

ARITY = (
    dict.fromkeys(("neg", "abs", "exp", "log", "sqrt", "tanh", "erf", *DTYPES), 1)
    | dict.fromkeys(("add", "sub", "mul", "div", "max", "min"), 2)
    | dict.fromkeys(("if_gt", "if_ge", "if_eq"), 4)
)
"""A step named after a type converts to it. `if_gt(x, y, p, q)` is `p if x > y else q`."""

_EXACT_ON_INTEGERS = frozenset(("add", "sub", "mul", "max", "min"))


@dataclass(frozen=True)
class Step:
    op: str
    args: tuple[Argument, ...]

    def __post_init__(self) -> None:
        if self.op not in ARITY:
            raise InputError(f"an epilogue has no step {self.op!r}; the steps are {', '.join(ARITY)}")
        if len(self.args) != ARITY[self.op]:
            raise InputError(f"{self.op} takes {ARITY[self.op]} arguments, not {len(self.args)}")


@dataclass(frozen=True)
class Epilogue:
    """Steps that run in order. The last one's result, or `acc` if there is none, is converted to the output's type.

    A step computes in f32, or in i32 where all its arguments are integers and it is exact on them.
    Integers wrap, and `max` and `min` pass NaN on.
    A conversion rounds to nearest even, and saturates if it is to an integer.
    """

    steps: tuple[Step, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.steps)

    def __str__(self) -> str:
        return "; ".join(f"t{i} = {step.op}({', '.join(map(str, step.args))})" for i, step in enumerate(self.steps))

    @property
    def result(self) -> str:
        return f"t{len(self.steps) - 1}" if self.steps else ACC

    def then(self, op: str, *args: Argument) -> "Epilogue":
        """With one more step, whose first argument is the result so far."""
        return Epilogue((*self.steps, Step(op, (self.result, *args))))

    def clamped(self, largest: float) -> "Epilogue":
        return self.then("min", largest).then("max", -largest)

    def uses(self, name: str) -> int:
        return sum(step.args.count(name) for step in self.steps)

    def types(self, acc: DType | None, inputs: Sequence[DType]) -> dict[str, DType]:
        """The type of every value. It refuses a step that names an unknown one."""
        types = ({ACC: acc} if acc else {}) | {f"in{i}": dtype for i, dtype in enumerate(inputs)}
        for i, step in enumerate(self.steps):
            if unknown := [arg for arg in step.args if isinstance(arg, str) and arg not in types]:
                raise InputError(f"epilogue step {i} ({step.op}) uses {unknown[0]}, which is not defined")
            integers = all(not types[a].is_float if isinstance(a, str) else float(a).is_integer() for a in step.args)
            types[f"t{i}"] = DTYPES.get(step.op) or (I32 if integers and step.op in _EXACT_ON_INTEGERS else F32)
        return types
