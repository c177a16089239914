"""A table of shapes. Its columns are `Matmul`'s fields, with a name, a count and a measured time."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from types import UnionType
from typing import Any, get_args

from ....dialects.errors import CubelineError, InputError
from ....dialects.support.attributes import field_types
from ...problems.matmul import Matmul
from ..workload import Layer, Workload
from .cells import Marks, dtype_spelled, flag, is_blank, is_layout, layout_spelled
from .columns import columns_of
from .table import Table

_TYPE_OF = {"a": "dtype", "b": "dtype_b", "c": "out_dtype"}
_TIMES = r"\s*[xX×*]\s*"


def read_shapes(name: str, table: Table) -> Workload:
    workload = Workload(name)
    rows = dict(table.rows(workload))
    columns = columns_of(table, list(rows.values()))
    records = {line: {column: row[position] for column, position in columns.items()} for line, row in rows.items()}
    marks = _marks_of(list(records.values()), table.delimiter)
    for line, cells in records.items():
        if all(is_blank(cells.get(column, "")) for column in ("m", "n", "k", "shape")):
            workload.skipped["no shape"] += 1
            continue
        try:
            if table.delimiter == ",":
                _check_no_number_is_split([rows[line][position] for position in sorted(columns.values())])
            workload.layers.append(_layer(line, cells, marks))
        except CubelineError as error:
            workload.bad_rows.append((line, str(error)))
    workload.bad_rows.sort()
    if unused := [text for position, text in enumerate(table.headings) if text and position not in columns.values()]:
        workload.notes.append(f"Columns not used: {', '.join(unused)}.")
    return workload


def _marks_of(records: Sequence[Mapping[str, str]], delimiter: str) -> Marks:
    whole = [name for name in field_types(Matmul) if _kind(name) is int] + ["count", "shape"]
    sizes = {size for cells in records for name in whole for size in re.split(_TIMES, cells.get(name, ""))}
    return Marks.shown_by(sizes, {cells.get("measured_us", "") for cells in records}, delimiter)


def _check_no_number_is_split(cells: Sequence[str]) -> None:
    """In a short row, an unquoted 4,096 would fill two columns."""
    for left, right in pairwise(cells):
        if re.fullmatch(r"[1-9]\d{0,2}", left) and re.fullmatch(r"0\d\d", right):
            raise InputError(f"{left},{right} may be one number or two cells; write it as {left}{right}")


def _layer(line: int, cells: Mapping[str, str], marks: Marks) -> Layer:
    given = {column: unicodedata.normalize("NFKC", text) for column, text in cells.items() if not is_blank(text)}
    if "shape" in given and not given.keys() & set("mnk"):
        sizes = re.split(_TIMES, given["shape"])
        if len(sizes) != 3:
            raise InputError(f"shape is {given['shape']!r}, which is not MxNxK")
        given.update(zip("mnk", sizes, strict=True))
    given = {axis: cells.get(axis, "") for axis in "mnk"} | given

    values = {name: _value(name, given[name], marks) for name in field_types(Matmul) if name in given}
    for source, name, value in _implied(given):
        if values.setdefault(name, value) != value:
            what = "layout" if name.startswith("layout") else "type"
            raise InputError(f"{source} makes the {what} {value}, and {name} is {values[name]}")
    if values.get("batch") == 1:
        values |= {"batch": None, "shared": None}
    if values.get("groups") == 1:
        values["groups"] = None
    count = marks.whole_number("count", given.get("count", "1"))
    measured = marks.duration("measured_us", given["measured_us"]) if "measured_us" in given else None
    return Layer(cells.get("name", ""), Matmul(**values), count, measured, line)


def _implied(given: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """The fields that other columns than their own give: each with its column, its name and its value."""
    for x, type_field in _TYPE_OF.items():
        if (trans := f"trans_{x}") in given:
            yield trans, f"layout_{x}", "col" if flag(trans, given[trans]) else "row"
        for part in filter(None, given.get(f"operand_{x}", "").split(":")):
            if is_layout(part):
                yield x.upper(), f"layout_{x}", layout_spelled(part)
            else:
                yield x.upper(), type_field, dtype_spelled(part)


def _kind(name: str) -> object:
    kind = field_types(Matmul)[name]
    return get_args(kind)[0] if isinstance(kind, UnionType) else kind


def _value(name: str, text: str, marks: Marks) -> Any:
    if _kind(name) is int:
        return marks.whole_number(name, text)
    if _kind(name) is bool:
        return flag(name, text)
    if "dtype" in name:
        return dtype_spelled(text)
    return layout_spelled(text) if "layout" in name else text.lower()
