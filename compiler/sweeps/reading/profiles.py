"""`kernel_details.csv`, as Huawei's profiler writes it: a row for each kernel that ran."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import NamedTuple

from ....dialects.errors import CubelineError, InputError, UnsupportedError
from ...problems.matmul import Matmul
from ..workload import Layer, Workload
from .cells import duration, profiler_mark_of
from .chips import Clues
from .kernels import matmul_of, tensors
from .layer_kernels import grouped_matmul_of, weight_only_matmul_of
from .table import Form, Table

_INPUTS = ("input_shapes", "input_data_types", "input_formats")
_OUTPUTS = ("output_shapes", "output_data_types", "output_formats")
COLUMNS = Form(
    "a profile",
    {
        "type": ("op type",),
        "duration_us": ("task duration us", "average duration us"),
        "accelerator_core": ("task type",),
        "block_dim": ("block num",),
        "aic_total_cycles": ("total cycles",),
        **dict.fromkeys(("aicore_time_us", "hf32_eligible", *_INPUTS, *_OUTPUTS), ()),
    },
    required=[{"type", "duration_us", "accelerator_core"}, {"type", "duration_us", "input_shapes"}],
)
_SIMULATED = re.compile(
    r"(quant)?(batch)?matmul(v[23])?|groupedmatmul(v\d)?|weightquantbatchmatmul(v[23])?", re.IGNORECASE
)
_OTHER_MATMUL = re.compile(r"matmul|gemm|attention|conv\dd|ffn", re.IGNORECASE)


class _Call(NamedTuple):
    line: int
    type: str
    note: str
    duration: str


def read_profile(name: str, table: Table, needs_chip: bool) -> Workload:
    if not {*_INPUTS[:2], *_OUTPUTS[:2]} <= table.columns.keys():
        raise InputError("this profile has no shapes and types; record it again with ProfilerLevel.Level1 or higher")
    workload, clues = Workload(name, is_model=True), Clues()
    calls: dict[Matmul, list[_Call]] = {}
    skipped: dict[str, list[str]] = {}
    for line, cells in table.records(workload):
        clues.add(cells)
        try:
            problem, note = _matmul_in(cells)
            calls.setdefault(problem, []).append(_Call(line, cells["type"], note, cells["duration_us"]))
        except UnsupportedError as error:
            workload.skipped[str(error)] += 1
            skipped.setdefault(str(error), []).append(cells["duration_us"])
        except CubelineError as error:
            workload.bad_rows.append((line, str(error)))

    decimal_mark = profiler_mark_of({call.duration for each in calls.values() for call in each}, table.delimiter)
    for problem, each in calls.items():
        _add_layer(workload, problem, each, decimal_mark)
    workload.skipped_us = {reason: _total_us(times, decimal_mark) for reason, times in skipped.items()}
    workload.bad_rows.sort()
    if needs_chip:
        workload.chip, how = clues.chip(table.delimiter)
        workload.notes.append(how)
    return workload


def _matmul_in(cells: Mapping[str, str]) -> tuple[Matmul, str]:
    kind = cells["type"]
    if not _SIMULATED.fullmatch(kind):
        raise UnsupportedError(f"{kind} is not a plain matmul" if _OTHER_MATMUL.search(kind) else "not a matmul")
    inputs, outputs = (tuple(cells.get(column, "") for column in side) for side in (_INPUTS, _OUTPUTS))
    problem, note = _matmul_with(inputs, outputs, kind.lower())
    if cells.get("hf32_eligible", "").upper() == "YES" and problem.dtype == "f32":
        problem = replace(problem, mode="hf32")
    return problem, note


@cache
def _matmul_with(inputs: tuple[str, ...], outputs: tuple[str, ...], kind: str) -> tuple[Matmul, str]:
    operands, result = tensors(*inputs), tensors(*outputs)[0]
    if kind.startswith("grouped"):
        return grouped_matmul_of(operands, result)
    if kind.startswith("weight"):
        return weight_only_matmul_of(operands, result)
    return matmul_of(operands, result, is_quantized=kind.startswith("quant"))


def _add_layer(workload: Workload, problem: Matmul, calls: list[_Call], decimal_mark: str | None) -> None:
    times: list[float] = []
    for call in calls:
        try:
            times.append(duration("the duration", call.duration, decimal_mark))
        except InputError as error:
            workload.bad_rows.append((call.line, str(error)))
    if times:
        name, note = "/".join(dict.fromkeys(call.type for call in calls)), max(call.note for call in calls)
        workload.layers.append(Layer(name, problem, len(times), fmean(times), calls[0].line, note=note))


def _total_us(durations: list[str], decimal_mark: str | None) -> float:
    """Some tasks that are no kernel have no duration."""
    total = 0.0
    for text in durations:
        with suppress(InputError):
            total += duration("the duration", text, decimal_mark)
    return total
