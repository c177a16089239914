"""A rule for each lowered op, one file for each dialect. Importing a file registers its rules.

Calls and fields are as in the headers of Huawei's asc-devkit 9.1.0 (commit 82b89a15), under `include/basic_api/`.
"""

from . import arith, control, cube, dma, loads, sync, vector

__all__ = ["arith", "control", "cube", "dma", "loads", "sync", "vector"]
