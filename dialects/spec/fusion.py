"""Which steps of an epilogue the cube core can do on the way, with the same result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..machine import SCALE, U8, Architecture, DType, Layout
from ..machine.codes import FIXPIPE_PARAMETER
from ..machine.quantisation import always_saturates, fixpipe_converts
from .epilogue import ACC, Argument, Epilogue, Step
from .overflow import bias_may_start_sum

Input = tuple[DType, Layout]


@dataclass(frozen=True)
class WriteOut:
    """What Fixpipe does to an accumulator before it converts it."""

    scale: float | None = None
    scales: int | None = None
    """The number of the input that has a scale for each column."""
    relu: bool = False


@dataclass(frozen=True)
class Fusion:
    bias: int | None
    """The number of the input that goes to the bias table."""
    rest: Epilogue
    """The steps that follow the bias."""
    write_out: WriteOut | None
    """How Fixpipe does all of `rest` and the conversion. If None, the vector cores do."""

    @property
    def needs_vector_cores(self) -> bool:
        return self.write_out is None


@lru_cache(maxsize=1024)
def fusion_of(epilogue: Epilogue, factor: DType, inputs: tuple[Input, ...], out: DType, arch: Architecture) -> Fusion:
    """For the product of two matrices of type `factor`, summed over all of K by one core."""
    acc, bias = factor.accumulator, None
    epilogue = epilogue.without_exact_casts(acc, [dtype for dtype, _ in inputs])
    if epilogue and epilogue.uses(ACC) == 1 and bias_may_start_sum(factor, (dtype for dtype, _ in inputs)):
        number = _column_input(_partner(epilogue.steps[0], "add", ACC), inputs)
        if number is not None and inputs[number][0].name in arch.bias_types and inputs[number][0].accumulator == acc:
            bias, epilogue = number, epilogue.without_first()
    return Fusion(bias, epilogue, write_out_of(epilogue, acc, inputs, out, arch))


def write_out_of(
    epilogue: Epilogue, acc: DType, inputs: Sequence[Input], out: DType, arch: Architecture
) -> WriteOut | None:
    """Fixpipe's form of an epilogue that is at most a positive scale, ReLU and the conversion to `out`.

    Where its scaled mode saturates, the epilogue must end by saturating too, or an overflow would be hidden.
    """
    found, latest, is_rounded, steps = WriteOut(), ACC, False, epilogue.steps
    if always_saturates(acc, out):
        steps = steps[:-2]
        if Epilogue(steps).clamped(out.largest) != epilogue:
            return None
    for number, step in enumerate(steps):
        factor = None if is_rounded or found.scale or found.scales is not None else _partner(step, "mul", latest)
        scales = _column_input(factor, inputs)
        if _partner(step, "max", latest) == 0:  # It commutes with the scale and with rounding.
            found = replace(found, relu=True)
        elif step == Step(out.name, (latest,)):
            is_rounded = True
        elif scales is not None and inputs[scales][0] == SCALE and out != U8:  # A parameter also says "signed".
            found = replace(found, scales=scales)
        elif isinstance(factor, float) and _is_exact_scale(factor, acc):
            found = replace(found, scale=factor)
        else:
            return None
        latest = f"t{number}"
    if found.scales is None:
        if found.scale is None and fixpipe_converts(acc, out):
            return found
        found = replace(found, scale=found.scale or 1.0)
    return found if (acc.name, out.name) in arch.scaled_modes else None


def _partner(step: Step, op: str, value: str) -> Argument | None:
    """The other argument, if `step` is the commutative `op` on `value`."""
    return step.args[step.args[0] == value] if step.op == op and value in step.args else None


def _column_input(argument: Argument | None, inputs: Sequence[Input]) -> int | None:
    numbers = (i for i, (_, layout) in enumerate(inputs) if argument == f"in{i}" and layout is Layout.PER_COL)
    return next(numbers, None)


def _is_exact_scale(factor: float, acc: DType) -> bool:
    """An integer times a whole number stays an integer in an epilogue, where Fixpipe would go through f32."""
    if not FIXPIPE_PARAMETER.takes(factor) or (not acc.is_float and factor.is_integer()):
        return False
    return bool(SCALE.convert(np.array(factor)) == np.float32(factor))
