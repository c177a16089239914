"""The matmul behind one row of a profile, which lists tensors as they are stored and not which are transposed."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ....dialects.errors import InputError, UnsupportedError
from ....dialects.machine import dtype_named
from ...problems.matmul import Matmul
from .cells import dtype_spelled, is_blank

_C0_BYTES = 32
_TRANSPOSES = ((False, True), (False, False), (True, False), (True, True))
"""Of A and B, the likeliest first: a linear layer, its input's gradient, its weight's gradient."""


class Tensor(NamedTuple):
    shape: tuple[int, ...] | None
    """None for an optional input that was left out."""
    dtype: str
    format: str


class _Matrix(NamedTuple):
    """A fractal shape is rounded up, so each extent is the range of sizes that it may stand for."""

    batch: int
    rows: range
    cols: range
    layout: str

    def transposed_if(self, is_transposed: bool) -> "_Matrix":
        turned = _Matrix(self.batch, self.cols, self.rows, "col" if self.layout == "row" else "zn")
        return turned if is_transposed else self


def tensors(shapes: str, dtypes: str, formats: str) -> list[Tensor]:
    """From cells such as `"4096,1024;1024"`, `DT_BF16;FLOAT` and `ND;ND`."""
    if is_blank(shapes.strip('"')):
        raise UnsupportedError("no shapes were recorded")
    listed, types, layouts = (
        [part.strip() for part in cell.strip('"').split(";")] for cell in (shapes, dtypes, formats)
    )
    try:
        sizes = [tuple(map(int, shape.split(","))) if shape else None for shape in listed]
    except ValueError:
        raise InputError(f"{shapes!r} is not a list of shapes") from None
    if any(sizes[len(types) :]) or is_blank(dtypes):
        raise InputError(f"the shapes {shapes} have the types {dtypes!r}")
    return [Tensor(*each) for each in zip(sizes, types, layouts + [""] * len(sizes), strict=False)]


def matmul_of(inputs: list[Tensor], output: Tensor, *, is_quantized: bool) -> tuple[Matmul, str]:
    """The matmul, and a note if another would fit the shapes as well."""
    if len(inputs) < 2:
        raise InputError("a matmul has two inputs or more, and this row has one")
    values, doubts = product_of(inputs[0], inputs[1], output)
    epilogue, notes = _epilogue(inputs[2:], values, is_quantized)
    return Matmul(**values | epilogue), "; ".join(notes + doubts)


def product_of(first: Tensor, second: Tensor, output: Tensor) -> tuple[dict[str, Any], list[str]]:
    """The fields of a `Matmul` that A, B and C give, and notes on the layouts that they leave open."""
    a, b, c = map(_matrix, (first, second, output))
    readings = list(_readings(a, b, c))
    if not readings:
        raise InputError(f"no product of {first.shape} and {second.shape} gives {output.shape}")
    if {a.batch, b.batch} - {1, c.batch} or max(a.batch, b.batch) != c.batch:
        raise UnsupportedError("a batch that is broadcast in part, or summed")
    values = readings[0] | _types(first, second, output) | {"layout_c": c.layout}
    if c.batch != 1:
        values |= {"batch": c.batch, "shared": "a" if a.batch == 1 else "b" if b.batch == 1 else None}
    unsure = [x for x in "ab" if len({reading[f"layout_{x}"] for reading in readings}) > 1]
    notes = [f"{x.upper()} is square, so its layout is ambiguous; taken as {values[f'layout_{x}']}" for x in unsure]
    return values, notes


def _matrix(tensor: Tensor) -> _Matrix:
    shape, is_fractal = list(tensor.shape or ()), "FRACTAL" in tensor.format.upper()
    if is_fractal and not _is_nz(tensor):
        raise UnsupportedError(f"the format {tensor.format}")
    if len(shape) < (4 if is_fractal else 2) or min(shape) < 1:
        raise UnsupportedError("an operand that is empty, of unknown size, or not a matrix")
    if not is_fractal:
        return _Matrix(math.prod(shape[:-2]), _extent(shape[-2], 1), _extent(shape[-1], 1), "row")
    *batch, across, down, height, width = shape
    return _Matrix(math.prod(batch), _extent(down, height), _extent(across, width), "nz")


def _is_nz(tensor: Tensor) -> bool:
    """A format may name C0, the width of a fractal. Ours is always 32 bytes."""
    match = re.search(r"FRACTAL_NZ(?:_C0_(\d{1,3}))?$", tensor.format.upper())
    return bool(match) and (not match[1] or dtype_named(dtype_spelled(tensor.dtype)).bytes(int(match[1])) == _C0_BYTES)


def _extent(pieces: int, piece: int) -> range:
    return range((pieces - 1) * piece + 1, pieces * piece + 1)


def _readings(stored_a: _Matrix, stored_b: _Matrix, c: _Matrix) -> Iterator[dict[str, Any]]:
    for transpose_a, transpose_b in _TRANSPOSES:
        a, b = stored_a.transposed_if(transpose_a), stored_b.transposed_if(transpose_b)
        pairs = {"m": (a.rows, c.rows), "n": (b.cols, c.cols), "k": (a.cols, b.rows)}
        sizes = {axis: min(one[-1], other[-1]) for axis, (one, other) in pairs.items()}
        if all(sizes[axis] in extent for axis, pair in pairs.items() for extent in pair):
            yield {**sizes, "layout_a": a.layout, "layout_b": b.layout}


def _types(*operands: Tensor) -> dict[str, Any]:
    try:
        a, b, c = (dtype_spelled(operand.dtype) for operand in operands)
    except UnsupportedError:
        raise UnsupportedError(f"the types {', '.join(operand.dtype for operand in operands)}") from None
    is_default = c == a and dtype_named(a).is_float
    return {"dtype": a, "dtype_b": None if b == a else b, "out_dtype": None if is_default else c}


def _epilogue(inputs: list[Tensor], product: dict[str, Any], is_quantized: bool) -> tuple[dict[str, Any], list[str]]:
    """The fields that the inputs after A and B give, and notes on what they give only roughly."""
    padded = inputs + [Tensor(None, "", "")] * 4
    if not is_quantized:
        return {"bias": bool(padded[0].shape)}, []
    scale, offset, bias, per_token = padded[:4]
    fields: dict[str, Any] = {"bias": bool(bias.shape)}
    notes = ["its offset is left out"] * bool(offset.shape)
    scales, scale_type = math.prod(scale.shape or ()), scale.dtype.upper()
    if "E8M0" in scale_type:
        return fields | {"mode": "mx"}, notes
    if scales not in (1, product["n"]) or _varies_along_k(per_token, product["m"]):
        raise UnsupportedError("scales for each block or group")
    if product["out_dtype"] == "i32":  # The sums are then stored as they are.
        return fields, notes
    if "INT64" in scale_type and not per_token.shape:  # Scales that are packed for Fixpipe.
        notes += ["its one scale is taken as one for each channel"] * (scales != product["n"])
        return fields | {"scale": "channel", "fixpipe_scale": True}, notes
    return fields | {"scale": "token_channel" if per_token.shape else "channel" if scales > 1 else "tensor"}, notes


def _varies_along_k(per_token: Tensor, m: int) -> bool:
    sizes = [size for size in per_token.shape or () if size > 1]
    return len(sizes) > 1 and sizes[-1] != m
