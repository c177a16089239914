"""A model's `config.json`, as a forward pass for each number of tokens."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ....dialects.errors import InputError
from ....dialects.support.attributes import convert
from ..models.checkpoint import Checkpoint
from ..models.decoder import linears
from ..workload import Layer, Workload
from .cells import dtype_spelled

DEFAULT_TOKENS = (16, 2048)
"""A step of decoding, and a prefill."""


def read_model(name: str, entries: Mapping[str, Any], tokens: Sequence[int], tp: int | None) -> Workload:
    checkpoint = Checkpoint(entries)
    config = checkpoint.language_model(_positive("tp", 1 if tp is None else tp))
    found = linears(config)
    dtype = dtype_spelled(str(checkpoint.get("dtype", "torch_dtype") or "bf16"))
    workload = Workload(name, is_model=True, weights=sum(linear.weights * copies for linear, copies in found.items()))
    for count in (_positive("tokens", each) for each in tokens or DEFAULT_TOKENS):
        workload.layers += [
            Layer(linear.name, linear.matmul(count, dtype), copies * linear.calls, tokens=count, role=linear.role.value)
            for linear, copies in found.items()
        ]

    share = f" on one chip of {config.tp}" * (config.tp > 1)
    notes = workload.notes
    notes.append(
        f"Linear layers only, with {workload.weights:,} weights{share}: "
        "attention scores, convolutions, norms and communication are left out."
    )
    if left_out := checkpoint.left_out():
        notes.append(f"Also left out: {'; '.join(left_out)}.")
    if config.assumed:
        values = ", ".join(f"{key} = {json.dumps(value)}" for key, value in config.assumed.items())
        notes.append(f"Not in the file, and so as in transformers: {values}.")
    if any(linear.routing for linear in found):
        notes.append("Routing is taken as uniform, and a layer's active experts run as one batch.")
    if checkpoint.get("quantization_config"):
        notes.append(f"The checkpoint is quantized, but layers are in {dtype} unless another type is given.")
    return workload


def _positive(name: str, value: object) -> int:
    number: int = convert(name, value, int)
    if number < 1:
        raise InputError(f"{name} is {number}, and must be at least 1")
    return number
