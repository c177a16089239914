"""Many matmuls at once: a table of shapes, a profile from a real chip, or a model's configuration."""

from .api import SweepInterrupted, sweep
from .results import Sweep
from .rows import Row
from .workload import Layer

__all__ = ["Layer", "Row", "Sweep", "SweepInterrupted", "sweep"]
