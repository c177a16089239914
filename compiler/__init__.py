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
from ..dialects.spec.problem import Problem
from ..dialects.spec.schedule import Schedule
from ..runtime.checks import CheckError, Fault, Finding
from .api import compile, explain, select
from .backends.export import Export
from .driver.embedding import LowerMatmulsPass, cost, passes
from .driver.library import KernelLibrary, Tiling
from .driver.program import Program
from .policies.catlass import TilingKey
from .policies.decision import Decision
from .problems.attention import Attention
from .problems.conv2d import Conv2d
from .problems.matmul import Matmul
from .problems.operands import (
    compress_sparse,
    deinterleave_gate,
    quantize,
    quantize_blocks,
    quantize_mx,
    quantize_weights,
)
from .reports.cycles import KernelReport
from .reports.page import Page
from .reports.report import Report
from .sweeps import Layer, Sweep, SweepInterrupted, sweep

__all__ = [
    "Attention",
    "CapacityError",
    "CheckError",
    "Chip",
    "Conv2d",
    "CubelineError",
    "Decision",
    "Export",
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
    "Problem",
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
    "deinterleave_gate",
    "explain",
    "passes",
    "quantize",
    "quantize_blocks",
    "quantize_mx",
    "quantize_weights",
    "register",
    "select",
    "sweep",
]
