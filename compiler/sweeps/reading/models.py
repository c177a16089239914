"""A model's `config.json`, as a forward pass for each number of tokens."""

from collections.abc import Mapping
from typing import Any

from ..models.checkpoint import Checkpoint
from ..models.serving import ServedModel, Serving
from ..workload import Workload
from .cells import dtype_spelled


def read_model(name: str, entries: Mapping[str, Any], serving: Serving) -> Workload:
    """Its `layers` are those of the unquantised model, at the first `tp` and `ep`."""
    checkpoint = Checkpoint(entries)
    model = ServedModel(checkpoint, dtype_spelled(str(checkpoint.get("dtype", "torch_dtype") or "bf16")), serving)
    workload = Workload(name, is_model=True, model=model)
    workload.layers = model.deploy((*serving.tp, 1)[0], (*serving.ep, 1)[0], None, workload.chip).layers
    return workload
