"""A table of shapes. Its columns are `Matmul`'s fields, with a name, a count and a measured time."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import fields
from types import UnionType
from typing import Any, get_args

from ....dialects.errors import CubelineError, InputError
from ....dialects.support.attributes import field_types
from ...problems.matmul import Matmul
from ..workload import Layer, Workload
from .cells import decimal_mark_of, dtype_spelled, duration, flag, is_blank, whole_number
from .table import Form, Table

COLUMNS = Form(
    {
        **{field.name: () for field in fields(Matmul)},
        **{axis: (f"size {axis}", f"{axis} size", f"dim {axis}", f"{axis} dim") for axis in "mnk"},
        **{f"layout_{x}": (f"{x} layout", f"format {x}", f"{x} format") for x in "abc"},
        **{f"trans_{x}": (f"transpose {x}", f"{x} trans", f"{x} transposed") for x in "ab"},
        "shape": ("mxnxk", "m×n×k", "mnk"),
        "batch": ("batch size", "batch count", "batches", "b"),
        "dtype": ("data type", "dtype a", "a dtype", "in dtype", "input dtype", "precision", "type"),
        "dtype_b": ("b dtype",),
        "out_dtype": ("output dtype", "dtype c", "c dtype", "out type", "output type"),
        "name": ("layer", "layer name", "label", "op", "op name", "operator", "kernel", "id"),
        "count": ("calls", "repeats", "times", "occurrences"),
        "measured_us": ("duration us",),
    },
    required=[{"m", "n", "k"}, {"shape"}],
)
_LAYOUT_NAMES = {
    **dict.fromkeys(("rowmajor", "r", "n", "nd"), "row"),
    **dict.fromkeys(("column", "colmajor", "columnmajor", "t"), "col"),
    "fractalnz": "nz",
}


def read_shapes(name: str, table: Table) -> Workload:
    workload = Workload(name)
    records = list(table.records(workload))
    numbers = {text for _, cells in records for column, text in cells.items() if column != "name"}
    decimal_mark = decimal_mark_of(numbers, table.delimiter)
    for line, cells in records:
        if all(is_blank(cells.get(column, "")) for column in ("m", "n", "k", "shape")):
            workload.skipped["no shape"] += 1
            continue
        try:
            workload.layers.append(_layer(line, cells, decimal_mark))
        except CubelineError as error:
            workload.bad_rows.append((line, str(error)))
    workload.bad_rows.sort()
    if table.unused_headings:
        workload.notes.append(f"Columns not used: {', '.join(table.unused_headings)}.")
    return workload


def _layer(line: int, cells: Mapping[str, str], decimal_mark: str | None) -> Layer:
    given = {column: unicodedata.normalize("NFKC", text) for column, text in cells.items() if not is_blank(text)}
    if "shape" in given and not given.keys() & set("mnk"):
        sizes = re.split(r"\s*[xX×*]\s*", given["shape"])
        if len(sizes) != 3:
            raise InputError(f"shape is {given['shape']!r}, which is not MxNxK")
        given.update(zip("mnk", sizes, strict=True))
    given = {axis: cells.get(axis, "") for axis in "mnk"} | given

    values = {name: _value(name, given[name], decimal_mark) for name in field_types(Matmul) if name in given}
    for x in "ab":
        if f"trans_{x}" in given:
            layout = "col" if flag(f"trans_{x}", given[f"trans_{x}"]) else "row"
            if values.setdefault(f"layout_{x}", layout) != layout:
                raise InputError(f"trans_{x} makes the layout {layout}, and layout_{x} is {values[f'layout_{x}']}")
    if values.get("batch") == 1:
        values |= {"batch": None, "shared": None}
    count = whole_number("count", given.get("count", "1"), decimal_mark)
    measured = duration("measured_us", given["measured_us"], decimal_mark) if "measured_us" in given else None
    return Layer(cells.get("name", ""), Matmul(**values), count, measured, line)


def _value(name: str, text: str, decimal_mark: str | None) -> Any:
    kind = field_types(Matmul)[name]
    kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
    if kind is int:
        return whole_number(name, text, decimal_mark)
    if kind is bool:
        return flag(name, text)
    if "dtype" in name:
        return dtype_spelled(text)
    return _LAYOUT_NAMES.get(re.sub(r"[\s_-]", "", text.lower()), text.lower()) if "layout" in name else text.lower()
