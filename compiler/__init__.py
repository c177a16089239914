"""cubeline's public API."""

from ..dialects.errors import (
    CapacityError,
    CubelineError,
    InputError,
    KernelError,
    LimitError,
    ScheduleError,
    TargetError,
    UnsupportedError,
)
from ..dialects.machine import Chip, chip_named
from ..dialects.registry import register
from ..dialects.schedule import Schedule
from ..runtime.checks import CheckError, Fault, Finding
from .api import compile, explain, select
from .conv2d import Conv2d
from .embedding import LowerMatmulsPass, cost, passes
from .library import KernelLibrary, Tiling
from .matmul import Matmul
from .operands import compress_sparse, quantize, quantize_mx
from .policies.catlass import TilingKey
from .policies.decision import Decision
from .program import Program
from .report import KernelReport, Report
from .sweeps import Layer, Sweep, SweepInterrupted, sweep
from .views.page import Page

__all__ = [
    "CapacityError",
    "CheckError",
    "Chip",
    "Conv2d",
    "CubelineError",
    "Decision",
    "Fault",
    "Finding",
    "InputError",
    "KernelError",
    "KernelLibrary",
    "KernelReport",
    "Layer",
    "LimitError",
    "LowerMatmulsPass",
    "Matmul",
    "Page",
    "Program",
    "Report",
    "Schedule",
    "ScheduleError",
    "Sweep",
    "SweepInterrupted",
    "TargetError",
    "Tiling",
    "TilingKey",
    "UnsupportedError",
    "chip_named",
    "compile",
    "compress_sparse",
    "cost",
    "explain",
    "passes",
    "quantize",
    "quantize_mx",
    "register",
    "select",
    "sweep",
]
