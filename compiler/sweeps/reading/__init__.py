"""Turns whatever the user has into a workload."""

import codecs
import json
import sys
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, cast

from ....dialects.errors import CubelineError, InputError
from ...problems.matmul import Matmul
from ...reports.files import as_path
from ..models.serving import Serving
from ..workload import Kernel, Layer, Workload
from . import columns, profiles, shapes
from .models import read_model
from .table import NOT_TEXT, Table

_USUAL_FILES = ("config.json", "kernel_details.csv", "ASCEND_PROFILER_OUTPUT/kernel_details.csv")
_ONLY_FOR_MODELS = "tokens, batch, context, tp, ep and skew apply only to a model's config.json"


def read_workload(source: object, serving: Serving, *, needs_chip: bool) -> Workload:
    if isinstance(source, Mapping):
        return read_model("configuration", cast(Mapping[str, Any], source), serving)
    if isinstance(source, str | PathLike):
        return _read_file(as_path(cast(str, source)), serving, needs_chip)
    if serving != Serving():
        raise InputError(_ONLY_FOR_MODELS)
    if not isinstance(source, Iterable):
        raise InputError(f"sweep takes a file, a configuration or a list of matmuls, not {type(source).__name__}")
    return _with_layers(_read_items(cast(Iterable[object], source)))


def _read_file(path: Path, serving: Serving, needs_chip: bool) -> Workload:
    name = "<stdin>" if path == Path("-") else str(path)
    try:
        if path.is_dir():
            name = str(path := _file_in(path))
        data = sys.stdin.buffer.read() if name == "<stdin>" else path.read_bytes()
        if path.suffix.lower() == ".json" or data[:1024].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            return read_model(name, _parse_json(data), serving)
        table = Table.find(data, profiles.COLUMNS, columns.COLUMNS)
        if serving != Serving():
            raise InputError(_ONLY_FOR_MODELS)
        if table.form is profiles.COLUMNS:
            return _with_layers(profiles.read_profile(name, table, needs_chip))
        return _with_layers(shapes.read_shapes(name, table))
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: {NOT_TEXT}") from None
    except CubelineError as error:
        raise type(error)(f"{name}: {error}") from None


def _file_in(folder: Path) -> Path:
    for name in _USUAL_FILES:
        if (folder / name).is_file():
            return folder / name
    raise InputError("this folder has no config.json and no kernel_details.csv")


def _parse_json(data: bytes) -> Mapping[str, Any]:
    try:
        config = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
    if not isinstance(config, dict):
        raise InputError("a model's configuration is a JSON object")
    return cast(dict[str, Any], config)


def _read_items(items: Iterable[Any]) -> Workload:
    workload = Workload("matmuls")
    for number, item in enumerate(items, 1):
        try:
            if not isinstance(item, Layer):
                item = Layer("", item if isinstance(item, Kernel) else Matmul(*item), line=number)
            workload.layers.append(item)
        except CubelineError as error:
            workload.bad_rows.append((number, str(error)))
        except TypeError:
            workload.bad_rows.append((number, f"expected a Matmul, a Layer or (m, n, k), not {item!r}"))
    return workload


def _with_layers(workload: Workload) -> Workload:
    if workload.layers:
        return workload
    reasons = [f"line {line}: {error}" for line, error in workload.bad_rows[:5]]
    reasons += [f"{count:,} skipped: {reason}" for reason, count in workload.skipped.items()]
    raise InputError("\n  ".join(["there is no matmul to simulate", *reasons]))
