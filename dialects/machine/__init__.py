"""What an Ascend chip is made of: memories, pipes, element types, layouts and rates."""

from .architecture import ARCHITECTURES, Architecture
from .chip import DEFAULT_TARGET, Chip, chip_named, known_chips
from .dtypes import BF16, DTYPES, F16, F32, I8, I32, DType, dtype_named
from .layout import BLOCK_BYTES, FRACTAL_BYTES, FRACTAL_ROWS, Layout, Number, ceil_div, round_up
from .units import EVENT_IDS, VECTOR_CORES_PER_CUBE, CoreKind, Memory, Pipe

__all__ = [
    "ARCHITECTURES",
    "BF16",
    "BLOCK_BYTES",
    "DEFAULT_TARGET",
    "DTYPES",
    "EVENT_IDS",
    "F16",
    "F32",
    "FRACTAL_BYTES",
    "FRACTAL_ROWS",
    "I8",
    "I32",
    "VECTOR_CORES_PER_CUBE",
    "Architecture",
    "Chip",
    "CoreKind",
    "DType",
    "Layout",
    "Memory",
    "Number",
    "Pipe",
    "ceil_div",
    "chip_named",
    "dtype_named",
    "known_chips",
    "round_up",
]
