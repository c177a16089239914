"""Ascend C: a kernel becomes a function, and a program a project that CANN builds."""

from .host import host_of
from .names import identifier
from .project import Project

__all__ = ["Project", "host_of", "identifier"]
