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
from .embedding import LowerMatmulsPass, cost, passes
from .library import KernelLibrary, Tiling
from .matmul import Matmul
from .policies.catlass import TilingKey
from .policies.decision import Decision
from .program import Program
from .report import KernelReport, Report
from .views.page import Page
from .sweeps import Layer, Sweep, SweepInterrupted, sweep

__all__ = [
    "CapacityError",
    "CheckError",
    "Chip",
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
    "cost",
    "explain",
    "passes",
    "register",
    "select",
    "sweep",
]
