"""What Fixpipe can make of an accumulator, and how fast."""

from .dtypes import DType

UNSCALED_MODES = {
    ("f32", "f32"): "NoQuant",
    ("i32", "i32"): "NoQuant",
    ("f32", "f16"): "F322F16",
    ("f32", "bf16"): "F322BF16",
}
"""The vendor's name for each conversion, by the types in L0C and of the output."""
SCALED_MODES_2201 = {
    **{("f32", byte): "QF322B8_PRE" for byte in ("i8", "u8")},
    **{("i32", byte): "REQ8" for byte in ("i8", "u8")},
    ("i32", "f16"): "DEQF16",
}
"""With a scale for each column, a name starts with V."""
SCALED_MODES_3510 = SCALED_MODES_2201 | {
    ("i32", "bf16"): "QS322BF16_PRE",
    ("f32", "f16"): "QF322F16_PRE",
    ("f32", "bf16"): "QF322BF16_PRE",
    ("f32", "f32"): "QF322F32_PRE",
    ("f32", "f8e4m3"): "QF322FP8_PRE",
    ("f32", "hif8"): "QF322HIF8_PRE",
}
STRIDED_COLUMNS_SLOWDOWN = 4
"""Of column-major output, when the rows that it reads do not follow each other."""


def fixpipe_converts(source: DType, destination: DType) -> bool:
    """Whether Fixpipe turns the one type into the other with no scale."""
    return (source.name, destination.name) in UNSCALED_MODES


def always_saturates(source: DType, destination: DType) -> bool:
    """Whether a scaled value too large for a float output becomes the largest one, and not infinity."""
    return destination.is_float and destination.bits == 16 and not source.is_float


def fixpipe_elements_per_cycle(destination: DType) -> int:
    """To L1, or to one vector core's UB."""
    return 32 if destination.bits == 32 else 64
