"""The product behind a profile's `GroupedMatmul` or `WeightQuantBatchMatmul` row.

The order of their inputs is that of the operators' definitions in Huawei's ops-transformer and ops-nn.
"""

import math
from typing import Any

from ....dialects.errors import InputError, UnsupportedError
from ....dialects.machine import ceil_div, dtype_named
from ....dialects.spec.form import SCALE_GROUP_MULTIPLE
from ...problems.matmul import Matmul
from .kernels import Tensor, product_of

_GROUPED_INPUTS = "bias", "scale", "offset", "weight_scale", "weight_offset", "group_list", "token_scale"
_WEIGHT_ONLY_INPUTS = "weight_scale", "weight_offset", "output_scale", "output_offset", "bias"
_NIBBLES_IN_A_WORD = 8


def grouped_matmul_of(inputs: list[Tensor], output: Tensor) -> tuple[Matmul, str]:
    """The file records how many experts there are, and not their rows."""
    weights = _unpacked(inputs[1]) if len(inputs) > 1 else Tensor(None, "", "")
    rank = 5 if "FRACTAL" in weights.format.upper() else 3
    if (
        not weights.shape
        or len(weights.shape) != rank
        or len(inputs[0].shape or ()) != 2
        or len(output.shape or ()) != 2
    ):
        raise UnsupportedError("a grouped matmul that splits K, or whose weights are a list")
    groups, *shape = weights.shape
    given = _present(inputs[2:], _GROUPED_INPUTS)
    values, notes = product_of(inputs[0], weights._replace(shape=tuple(shape)), output)
    values |= {"groups": groups, "bias": "bias" in given}
    if "weight_scale" in given:
        values |= _weight_only(given, values, groups)
    elif "scale" in given:
        values |= _scales(given, values, groups)
    each = f"{values['m'] // groups}" + (f" or {values['m'] // groups + 1}" if values["m"] % groups else "")
    return Matmul(**values), "; ".join([f"its routing is assumed: {each} rows for each of {groups} experts", *notes])


def weight_only_matmul_of(inputs: list[Tensor], output: Tensor) -> tuple[Matmul, str]:
    given = _present(inputs[2:], _WEIGHT_ONLY_INPUTS)
    if "weight_scale" not in given:
        raise InputError("a weight-only matmul has x, the weights and their scales, and this row lacks one")
    values, notes = product_of(inputs[0], _unpacked(inputs[1]), output)
    values |= _weight_only(given, values, 1) | {"bias": "bias" in given}
    if "output_scale" in given:
        values["scale"] = "channel"
        notes.append("its output's scale is taken to come before the bias, and its offset is left out")
    return Matmul(**values), "; ".join(notes)


def _present(inputs: list[Tensor], names: tuple[str, ...]) -> dict[str, Tensor]:
    """An input that was left out has no shape, or no elements."""
    return {name: x for name, x in zip(names, inputs, strict=False) if x.shape and math.prod(x.shape) > 0}


def _unpacked(weights: Tensor) -> Tensor:
    """PyTorch holds i4 weights eight to an i32."""
    if not weights.shape or not weights.dtype.upper().endswith("INT32"):
        return weights
    return weights._replace(shape=(*weights.shape[:-1], weights.shape[-1] * _NIBBLES_IN_A_WORD), dtype="INT4")


def _weight_only(given: dict[str, Tensor], product: dict[str, Any], groups: int) -> dict[str, Any]:
    group = _scale_group(given["weight_scale"], product, groups)
    return {"mode": "weight_only", "scale_group": group, "offsets": "weight_offset" in given}


def _scales(given: dict[str, Tensor], product: dict[str, Any], groups: int) -> dict[str, Any]:
    per_token, group = "token_scale" in given, _scale_group(given["scale"], product, groups)
    if "E8M0" in given["scale"].dtype.upper():
        raise UnsupportedError("a grouped matmul with MX scales")
    if product["dtype_b"] and dtype_named(product["dtype_b"]).bits < dtype_named(product["dtype"]).bits:
        return {"mode": "weight_only", "scale_group": group, "scale": "token" if per_token else None}
    if (
        per_token
        and math.prod(given["token_scale"].shape or ()) == product["m"] * ceil_div(product["k"], 128) > product["m"]
    ):
        return {"mode": "block"}
    if group:
        raise UnsupportedError("scales for each block or group")
    if "INT64" in given["scale"].dtype.upper() and not per_token:
        return {"scale": "channel", "fixpipe_scale": True}
    return {"scale": "token_channel" if per_token else "channel"}


def _scale_group(scales: Tensor, product: dict[str, Any], groups: int) -> int | None:
    """The smallest that gives so many rows of scales. With one row there are no groups."""
    rows = math.prod(scales.shape or ()) // (groups * product["n"])
    if rows <= 1:
        return None
    return ceil_div(product["k"], rows * SCALE_GROUP_MULTIPLE) * SCALE_GROUP_MULTIPLE
