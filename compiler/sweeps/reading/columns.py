"""What each column of a table of shapes holds. One that describes the matmul is used, or the table is refused."""

import re
from collections.abc import Callable, Sequence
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
    "a type": re.compile(r"[a-z]?dtypes?|datatypes?|precision|[aw]?bits|bitwidth|quant(ized)?|quanti[sz]ation|.*类型"),
    "a layout": re.compile(r"layouts?|trans(posed?)?[abc]?|(row|col|column)?major|t[ab]|ld[abcd]|adj|.*转置.*"),
    "a batch": re.compile(r"(n|num)?batch(es|ed|size|count)?|bsz?|groups?|experts|[eg]|批.*"),
}
_OTHER_SUBJECTS = re.compile(r"[mnu]?s|time|latency|[tg]flops|speedup|error|id|name")
"""Words that show a column to be a measurement or a label, as in `batch_time_us`."""
_ACCUMULATOR = re.compile(r"acc|compute")
_ACCUMULATOR_TYPE = re.compile(r"(torch\.)?(f|fp|float|i|s|int)32(_r)?|float", re.IGNORECASE)
_REPEATED = {"a type": ("dtype", "dtype_b", "operand_c"), "a layout": (), "a batch": ("batch",)}
"""The columns that another may merely repeat."""
_ON, _OFF = {"1", "true", "yes"}, {"0", "false", "no"}
_SAYS_NOTHING = {"a type": _OFF, "a layout": _OFF, "a batch": _OFF | {"1", "1.0"}}


def columns_of(table: Table, rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """Each used column's position. A few headings mean different things, which their cells tell apart."""
    columns, keys = dict(table.columns), [key_of(heading) for heading in table.headings]
    cells = [[row[position] for row in rows] for position in range(len(keys))]
    if "dtype" in columns and keys[columns["dtype"]] == "type" and not any(map(_may_be_dtype, cells[columns["dtype"]])):
        del columns["dtype"]  # The kind of op, or of layer.
    # CUTLASS's profiler heads a column with an operand's name, and fills it as in `f32:column`. Its result is D.
    operands = {key: keys.index(key) for key in "abcd" if key in keys}
    if any(_is_operand(cell) for position in operands.values() for cell in cells[position]):
        for key, position in operands.items():
            if not all(cell[:1].isdigit() or is_blank(cell) for cell in cells[position]):
                columns = {name: other for name, other in columns.items() if other != position}
                columns[f"operand_{'c' if key == 'd' else key}"] = position

    unread: list[str] = []
    for position, heading in enumerate(table.headings):
        what = None if position in columns.values() else _described(heading, cells[position])
        if what and cells[position] not in (cells[columns[name]] for name in _REPEATED[what] if name in columns):
            unread.append(f"{heading!r} gives {what}")
    if unread:
        raise InputError(
            f"some columns describe the matmul in a way that cannot be applied: {'; '.join(unread)}. Remove them, or "
            "head them as dtype, dtype_b, out_dtype, layout_a, layout_b, layout_c, stride_a, stride_b or batch"
        )
    return columns


def _may_be_dtype(text: str) -> bool:
    """A misspelt one too, which is then reported."""
    return is_dtype(text) or bool(re.fullmatch(r"[a-z]{1,5}\d+", text.lower()))


def _is_operand(text: str) -> bool:
    return any(is_dtype(part) or is_layout(part) for part in text.split(":"))


def _described(heading: str, cells: Sequence[str]) -> str | None:
    """What a column says of the matmul, by its heading or by its cells."""
    values = {cell.lower() for cell in cells if not is_blank(cell)}
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    if _ACCUMULATOR.search(heading.lower()) and all(map(_ACCUMULATOR_TYPE.fullmatch, values)):
        return None  # As every kernel here accumulates.
    if not values or {"pad", "padding"}.intersection(words):  # A schedule may pad to a layout.
        return None
    is_other_subject = any(map(_OTHER_SUBJECTS.fullmatch, words))
    switches_a_type_on = any(map(is_dtype, words)) and values <= _ON | _OFF and values & _ON and not is_other_subject
    if switches_a_type_on or _are(is_dtype, values):
        return "a type"
    if _are(is_layout, values):
        return "a layout"
    if is_other_subject:
        return None
    named = (what for what, pattern in _HEADING_WORDS.items() if any(map(pattern.fullmatch, words)))
    return next((what for what in named if values - _SAYS_NOTHING[what]), None)


def _are(is_one: Callable[[str], bool], values: set[str]) -> bool:
    """One cell is just that, or each starts so, as `f16:row` and `row/col` do."""
    return any(map(is_one, values)) or all(is_one(re.split(r"[:;,/ ]", value)[0]) for value in values)
