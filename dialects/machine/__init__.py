"""What an Ascend chip is made of: memories, pipes, element types, layouts and rates."""

from .architecture import ARCHITECTURES, Architecture
from .chip import DEFAULT_TARGET, Chip, chip_named, known_chips
from .dtypes import BF16, DTYPES, E8M0, F16, F32, HIF8, I4, I8, I32, I64, SCALE, U2, U8, DType, dtype_named
from .layout import BLOCK_BYTES, FRACTAL_BYTES, FRACTAL_ROWS, Layout, Number, ceil_div, round_up
from .modes import MX_BLOCK, SPARSE_GROUP, Mode
from .units import EVENT_IDS, VECTOR_CORES_PER_CUBE, CoreKind, Memory, Pipe

__all__ = [
    "ARCHITECTURES",
    "BF16",
    "BLOCK_BYTES",
    "DEFAULT_TARGET",
    "DTYPES",
    "E8M0",
    "EVENT_IDS",
    "F16",
    "F32",
    "FRACTAL_BYTES",
    "FRACTAL_ROWS",
    "HIF8",
    "I4",
    "I8",
    "I32",
    "I64",
    "MX_BLOCK",
    "SCALE",
    "SPARSE_GROUP",
    "U2",
    "U8",
    "VECTOR_CORES_PER_CUBE",
    "Architecture",
    "Chip",
    "CoreKind",
    "DType",
    "Layout",
    "Memory",
    "Mode",
    "Number",
    "Pipe",
    "ceil_div",
    "chip_named",
    "dtype_named",
    "known_chips",
    "round_up",
]
