"""What each column of a table of shapes holds. One that describes the matmul is used, or the table is refused."""

import re
from collections.abc import Sequence
from dataclasses import fields

from ....dialects.errors import InputError
from ...problems.matmul import Matmul
from .cells import is_blank, is_dtype, is_layout
from .table import Form, Table, key_of


def _either_order(operands: str, words: str) -> tuple[str, ...]:
    pairs = [(operand, word) for word in words.split() for operand in operands.split()]
    return tuple(heading for operand, word in pairs for heading in (f"{word} {operand}", f"{operand} {word}"))


_OPERANDS = {"a": "a x1 lhs", "b": "b x2 rhs weight w", "c": "c out output"}
_TYPE = "dtype type datatype precision"
COLUMNS = Form(
    "a table of shapes",
    {
        **{field.name: () for field in fields(Matmul)},
        **{axis: _either_order(axis, "size dim") for axis in "mnk"},
        **{f"layout_{x}": _either_order(names, "layout format") for x, names in _OPERANDS.items()},
        **{f"trans_{x}": _either_order(_OPERANDS[x], "trans transpose transposed") for x in "ab"},
        "shape": ("mxnxk", "m×n×k", "mnk"),
        "batch": ("batch size", "batch count", "batches", "num batches", "b"),
        "dtype": ("data type", *_either_order("a in input x1 lhs", _TYPE), "precision", "type"),
        "dtype_b": _either_order(_OPERANDS["b"], _TYPE),
        "out_dtype": _either_order(_OPERANDS["c"], _TYPE),
        "name": ("layer", "layer name", "label", "op", "op name", "operator", "kernel", "id"),
        "count": ("calls", "num calls", "call count", "repeats", "times", "occurrences"),
        "measured_us": ("duration us",),
    },
    required=[{"m", "n", "k"}, {"shape"}],
    labels=["name"],
)
_HEADING_WORDS = {
    "a type": re.compile(r"[a-z]?dtypes?|datatypes?|precision|quant|quantized|quanti[sz]ation|.*类型"),
    "a layout": re.compile(r"layouts?|trans(posed?)?[abc]?|(row|col|column)?major|t[ab]|ld[abcd]|adj|.*转置.*"),
    "a batch": re.compile(r"(n|num)?batch(es|ed|size|count)?|bsz?|groups?|experts|批.*"),
}
_MEASUREMENT_WORDS = {"us", "ms", "ns", "s", "time", "latency", "tflops", "gflops", "speedup", "error", "id", "name"}
_ACCUMULATOR = re.compile(r"acc|compute")
_ACCUMULATOR_TYPE = re.compile(r"(torch\.)?(f|fp|float|i|s|int)32(_r)?|float", re.IGNORECASE)
_REPEATED = {"a type": ("dtype", "dtype_b", "operand_c"), "a layout": (), "a batch": ("batch",)}
"""The columns that another may merely repeat."""
_SAYS_NOTHING = {
    "a type": {"0", "false", "no"},
    "a layout": {"0", "false", "no"},
    "a batch": {"1", "1.0", "false", "no"},
}


def columns_of(table: Table, rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """Each used column's position. A few headings mean different things, which their cells tell apart."""
    columns, keys = dict(table.columns), [key_of(heading) for heading in table.headings]
    cells = [[row[position] for row in rows] for position in range(len(keys))]
    if "dtype" in columns and keys[columns["dtype"]] == "type" and not any(map(is_dtype, cells[columns["dtype"]])):
        del columns["dtype"]  # The kind of op, or of layer.
    # CUTLASS's profiler heads a column with an operand's name, and fills it as in `f32:column`. Its result is D.
    for key, operand in zip("abcd", "abcc", strict=True):
        if key in keys and any(map(_is_operand, cells[keys.index(key)])):
            columns = {name: position for name, position in columns.items() if position != keys.index(key)}
            columns[f"operand_{operand}"] = keys.index(key)

    unread: list[str] = []
    for position, heading in enumerate(table.headings):
        what = None if position in columns.values() else _described(heading, cells[position])
        if what and cells[position] not in (cells[columns[name]] for name in _REPEATED[what] if name in columns):
            unread.append(f"{heading!r} gives {what}")
    if unread:
        raise InputError(
            f"the column {', and '.join(unread)} that cannot be applied as it stands. Head it as one of "
            "dtype, dtype_b, out_dtype, layout_a, layout_b, layout_c, stride_a, stride_b and batch, or remove it"
        )
    return columns


def _is_operand(text: str) -> bool:
    return any(is_dtype(part) or is_layout(part) for part in text.split(":"))


def _described(heading: str, cells: Sequence[str]) -> str | None:
    """What a column says of the matmul, by its heading or by its cells."""
    values = {cell.lower() for cell in cells if not is_blank(cell)}
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    if _ACCUMULATOR.search(heading.lower()) and all(map(_ACCUMULATOR_TYPE.fullmatch, values)):
        return None  # As every kernel here accumulates.
    if not values or _MEASUREMENT_WORDS.intersection(words):
        return None
    if all(is_dtype(re.split(r"[:;,/ ]", value)[0]) for value in values):
        return "a type"
    if all(is_layout(re.split(r"[:;,/]", value)[0]) for value in values):
        return "a layout"
    if (
        any(map(is_dtype, words))
        and values & {"1", "true", "yes"}
        and values <= {"0", "1", "true", "false", "yes", "no"}
    ):
        return "a type"
    named = (what for what, pattern in _HEADING_WORDS.items() if any(map(pattern.fullmatch, words)))
    return next((what for what in named if values - _SAYS_NOTHING[what]), None)
