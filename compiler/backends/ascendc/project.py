"""The files of an exported project. Their text is in `assets/`."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import cast

import jinja2
import numpy as np

from ....dialects import vector
from ....dialects.machine import Chip, DType, Layout, Memory
from ....dialects.spec.storage import Storage
from ....dialects.support.instruction import Move, memory_of
from ...driver.plan import Step
from ...reports import words
from ...reports.report import Report
from ..sample import Sample
from .host import Host
from .names import plain_text
from .pointers import C_TYPES
from .statements import wrapped

UB = Memory.UB
_COMMENT_WIDTH = 116
_TORCH_TYPES = {
    "f16": "kHalf",
    "bf16": "kBFloat16",
    "f32": "kFloat",
    "i8": "kChar",
    "u8": "kByte",
    "i32": "kInt",
    "i64": "kLong",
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

    @property
    def options(self) -> dict[str, str]:
        """For Huawei's compiler, each with its reason."""
        options = {"--cce-auto-sync=off": "The kernels place every flag themselves, and more would only add time."}
        launches = {call.step.launch for call in self.host.calls}
        ops = [op for kernel in {launch.kernel for launch in launches} for op in kernel.walk()]
        if any(isinstance(op, Move) and (memory_of(op.src), memory_of(op.dst)) == (UB, Memory.L1) for op in ops):
            options["-DENABLE_CV_COMM_VIA_SSBUF=true"] = "Without it, a copy from UB to L1 goes through GM."
        takes_scratch = any(x.peak_bytes.get(UB, 0) > self.chip.usable(UB, is_mixed=False) for x in launches)
        if takes_scratch and not any(isinstance(op, vector.SelectOp) for op in ops):
            options["--cce-disable-asc-reserved-ubuf"] = "A kernel uses the top of UB, which only Select would need."
        return options

    def files(self) -> dict[str, bytes]:
        templates, options = _templates(), self.options
        files = {
            name.removesuffix(".jinja"): templates.get_template(name).render(vars(self), options=options).encode()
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
    cast(dict[str, object], environment.filters).update({function.__name__: function for function in functions})
    return environment


def c_type(dtype: DType) -> str:
    return C_TYPES[dtype.name]


def described(step: Step) -> list[str]:
    """The problem and its schedule, in lines for a comment."""
    lines = [str(step.computed or f"{step.launch.kernel.sym_name.data}, written by hand")]
    if step.problem and step.problem.epilogue:
        lines += textwrap.wrap(f"Epilogue: {step.problem.epilogue}", _COMMENT_WIDTH, subsequent_indent="  ")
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
