"""The epilogue steps that the vector unit lacks, written in those that it has."""

import math
from collections.abc import Sequence

from ...dialects.spec.epilogue import Argument, Epilogue, Step

_TANH_SERIES = (1, -1 / 3, 2 / 15, -17 / 315)
_ERF_SERIES = tuple(2 / math.sqrt(math.pi) * term for term in (1, -1 / 3, 1 / 10, -1 / 42))
# Abramowitz and Stegun, Handbook of Mathematical Functions, 7.1.26: the error is at most 1.5e-7.
_ERF_SCALE, _ERF_TAIL = 0.3275911, (0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429)


def in_primitives(epilogue: Epilogue) -> Epilogue:
    """Near zero, tanh and erf follow their series, since the closed forms cancel there."""
    steps = _Steps()
    names: dict[Argument, Argument] = {}
    for number, step in enumerate(epilogue.steps):
        args = [names.get(arg, arg) for arg in step.args]
        expand = {"neg": steps.neg, "tanh": steps.tanh, "erf": steps.erf}.get(step.op)
        names[f"t{number}"] = expand(*args) if expand else steps(step.op, *args)
    return Epilogue(tuple(steps.steps))


class _Steps:
    def __init__(self) -> None:
        self.steps: list[Step] = []

    def __call__(self, op: str, *args: Argument) -> str:
        self.steps.append(Step(op, args))
        return f"t{len(self.steps) - 1}"

    def polynomial(self, x: Argument, coefficients: Sequence[float]) -> Argument:
        value: Argument = coefficients[-1]
        for coefficient in reversed(coefficients[:-1]):
            value = self("mul", x, value)
            value = self("add", value, coefficient) if coefficient else value
        return value

    def neg(self, x: Argument) -> str:
        return self("mul", self("f32", x), -1.0)

    def tanh(self, x: Argument) -> str:
        x = self("f32", x)
        far = self("add", self("div", -2.0, self("add", self("exp", self("mul", x, 2.0)), 1.0)), 1.0)
        square = self("mul", x, x)
        return self("if_gt", 0.15**2, square, self("mul", x, self.polynomial(square, _TANH_SERIES)), far)

    def erf(self, x: Argument) -> str:
        x = self("f32", x)
        t = self("div", 1.0, self("add", self("mul", self("abs", x), _ERF_SCALE), 1.0))
        square = self("mul", x, x)
        negative = self("add", self("mul", self.polynomial(t, _ERF_TAIL), self("exp", self.neg(square))), -1.0)
        far = self("if_gt", x, 0.0, self.neg(negative), negative)
        return self("if_gt", 0.25**2, square, self("mul", x, self.polynomial(square, _ERF_SERIES)), far)
