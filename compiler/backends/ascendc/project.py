"""The files of an exported project. Their text is in `assets/`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2
import numpy as np

from ....dialects.machine import Chip, DType, Layout
from ....dialects.spec.storage import Storage
from ...driver.plan import Step
from ...reports import words
from ...reports.report import Report
from ..sample import Sample
from .host import Host
from .names import plain_text
from .pointers import C_TYPES
from .statements import wrapped

_TORCH_TYPES = {
    "f16": "kHalf",
    "bf16": "kBFloat16",
    "f32": "kFloat",
    "i8": "kChar",
    "u8": "kByte",
    "i32": "kInt",
    "f8e4m3": "kFloat8_e4m3fn",
    "f8e5m2": "kFloat8_e5m2",
}


@dataclass(frozen=True)
class Project:
    name: str
    chip: Chip
    host: Host
    cold: Report | None
    warm: Report | None
    sample: Sample | None
    warnings: Sequence[str]

    def files(self) -> dict[str, bytes]:
        templates = _templates()
        files = {
            name.removesuffix(".jinja"): templates.get_template(name).render(vars(self)).encode()
            for name in templates.list_templates(["jinja"])
        }
        if self.host.constants:
            files["constants.bin"] = self.host.constants
        if self.sample:
            files |= {f"input{number}.bin": data.tobytes() for number, data in enumerate(self.sample.inputs)}
            files |= {f"expected{number}.bin": data.tobytes() for number, data in enumerate(self.sample.results)}
        return files


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    functions = plain_text, wrapped, c_type, described, layout_of, torch_type, values_of, words.duration
    environment.filters.update({function.__name__: function for function in functions})
    return environment


def c_type(dtype: DType) -> str:
    return C_TYPES[dtype.name]


def described(step: Step) -> list[str]:
    """The problem and its schedule, in lines for a comment."""
    lines = [str(step.problem or f"{step.launch.kernel.sym_name.data}, written by hand")]
    if step.problem and step.problem.epilogue:
        lines.append(f"Epilogue: {step.problem.epilogue}")
    lines += [f"{name}: {value}" for name, value in words.schedule_rows(step.schedule).items() if value]
    return list(map(plain_text, lines))


def layout_of(storage: Storage) -> str:
    return f"{storage}, {storage.layout}" + ("" if storage.is_dense else f", stride {storage.stride}")


def torch_type(storage: Storage) -> str | None:
    """None if PyTorch has no such tensor, and so holds it as bytes."""
    is_plain = storage.is_dense and storage.layout in (Layout.ROW, Layout.COL)
    return _TORCH_TYPES.get(storage.dtype.name) if is_plain else None


def values_of(dtype: DType) -> list[str]:
    """What each code of an 8-bit type stands for, in C++."""
    with np.errstate(invalid="ignore"):
        values: list[float] = dtype.decode(np.arange(256, dtype=np.uint8)).astype(np.float64).tolist()
    return [repr(x) if math.isfinite(x) else repr(x).upper().replace("INF", "INFINITY") for x in values]
