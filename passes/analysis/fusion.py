"""Which steps of a map the cube core can do on the way, with the same result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from xdsl.dialects import arith
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import tile
from ...dialects.machine import F32, SCALE, U8, Architecture, DType
from ...dialects.machine.codes import FIXPIPE_PARAMETER
from ...dialects.machine.quantisation import always_saturates, fixpipe_converts
from ...dialects.spec.overflow import bias_may_start_sum
from ..support.elementwise import CONVERSIONS, before_widening, constant_in, type_of

_MAXIMUM, _MINIMUM = (arith.MaximumfOp, arith.MaxSIOp), (arith.MinimumfOp, arith.MinSIOp)


@dataclass(frozen=True)
class WriteOut:
    """What Fixpipe does to an accumulator before it converts it."""

    scale: float | None = None
    scales: int | None = None
    """The number of the input that has a scale for each column."""
    relu: bool = False


@dataclass(frozen=True)
class Fusion:
    bias: int | None = None
    """The number of the input that goes to the bias table, in place of the first step."""
    write_out: WriteOut | None = None
    """How Fixpipe does all of the rest. If None, the vector cores do."""

    @property
    def needs_vector_cores(self) -> bool:
        return self.write_out is None


def fusion_of(body: Block, sums: int, per_column: Sequence[int], factor: DType, arch: Architecture) -> Fusion:
    """For a map whose input number `sums` is a product of two matrices of type `factor`.

    `per_column` numbers the inputs that may go to a table, of those that have one value for each column.
    """
    value, bias = body.args[sums], None
    columns: dict[SSAValue, int] = {body.args[number]: number for number in per_column}
    step = value.get_user_of_unique_use()
    if isinstance(step, arith.AddfOp | arith.AddiOp) and bias_may_start_sum(factor, map(type_of, body.args)):
        row = before_widening(_other_operand(step, value))
        if row in columns and type_of(row).name in arch.bias_types:
            value, bias = step.result, columns[row]
    return Fusion(bias, _write_out(value, columns, arch))


def _write_out(sums: SSAValue, columns: Mapping[SSAValue, int], arch: Architecture) -> WriteOut | None:
    """Fixpipe's form of at most a positive scale, ReLU and the conversion to the result's type.

    Where its scaled mode saturates, the map must end by saturating too, or an overflow would be hidden.
    """
    chain = list(_chain_from(sums))
    if not chain or not isinstance(chain[-1][0], tile.YieldOp):
        return None
    acc, out = type_of(sums), type_of(chain.pop()[1])
    if always_saturates(acc, out):
        arithmetic = [link for link in chain if not isinstance(link[0], CONVERSIONS)]
        clamp = [(type(step), constant_in(_other_operand(step, value))) for step, value in arithmetic[-2:]]
        is_clamp = len(clamp) == 2 and clamp[0][0] in _MINIMUM and clamp[1][0] in _MAXIMUM
        if not is_clamp or (clamp[0][1], clamp[1][1]) != (out.largest, -out.largest):
            return None
        chain = [link for link in chain if link not in arithmetic[-2:]]
    found, is_rounded, is_exact = WriteOut(), False, True
    for step, value in chain:
        if isinstance(step, CONVERSIONS):
            to = type_of(step.results[0])
            is_widened = before_widening(step.results[0]) is value or (to == F32 and type_of(value).bits < 32)
            if to == F32 and not is_widened:  # Fixpipe's scaled modes go through f32 too.
                is_exact = False
            elif to == out:
                is_rounded = True
            elif not is_widened:
                return None
        elif isinstance(step, _MAXIMUM) and constant_in(_other_operand(step, value)) == 0:
            found = replace(found, relu=True)  # It commutes with the scale and with rounding.
        elif isinstance(step, arith.MulfOp) and not is_rounded and found.scale is found.scales is None:
            factor = before_widening(_other_operand(step, value))
            if factor in columns and type_of(factor) == SCALE and out != U8:  # A parameter also says "signed".
                found = replace(found, scales=columns[factor])
            elif (scale := constant_in(factor)) is not None and _fits_parameter(scale):
                found = replace(found, scale=scale)
            else:
                return None
        else:
            return None
    if found.scales is None:
        if found.scale is None and is_exact and fixpipe_converts(acc, out):
            return found
        found = replace(found, scale=found.scale or 1.0)
    return found if (acc.name, out.name) in arch.scaled_modes else None


def _chain_from(value: SSAValue) -> Iterator[tuple[Operation, SSAValue]]:
    """Each op that the value passes through and the form in which it arrives there, until it is used twice."""
    while (step := value.get_user_of_unique_use()) is not None:
        yield step, value
        if not step.results:
            return
        value = step.results[0]


def _other_operand(step: Operation, value: SSAValue) -> SSAValue:
    return step.operands[-1] if step.operands[0] is value else step.operands[0]


def _fits_parameter(scale: float) -> bool:
    return FIXPIPE_PARAMETER.takes(scale) and bool(SCALE.convert(np.array(scale)) == np.float32(scale))
