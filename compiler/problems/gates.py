"""The usual gates, as steps that activate `acc` and multiply it by `in0`."""

import math

from ...dialects.spec.epilogue import ACC, Epilogue, Step


def _times_sigmoid(minus_argument: Epilogue) -> Epilogue:
    denominator = minus_argument.then("exp").then("add", 1.0)
    return Epilogue((*denominator.steps, Step("div", (ACC, denominator.result))))


# (1 + tanh(u)) / 2 is sigmoid(2u), which takes a third of the instructions.
_MINUS_TWICE = -2 * math.sqrt(2 / math.pi)
_SQUARE = Epilogue().then("f32").then("mul", ACC)
_ACTIVATIONS = {
    "silu": _times_sigmoid(Epilogue().then("neg")),
    "gelu": Epilogue().then("mul", math.sqrt(0.5)).then("erf").then("add", 1.0).then("mul", 0.5).then("mul", ACC),
    "gelu_tanh": _times_sigmoid(
        _SQUARE.then("mul", 0.044715 * _MINUS_TWICE).then("add", _MINUS_TWICE).then("mul", ACC)
    ),
}
GATES = {name: activation.then("mul", "in0") for name, activation in _ACTIVATIONS.items()}
