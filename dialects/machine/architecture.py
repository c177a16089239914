"""What each architecture's instructions can do, and their published rates.

The rates are from the Cube and Vector performance summaries of Huawei's asc-devkit (commit 82b89a15).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .dtypes import DType
from .layout import Layout
from .modes import Mode
from .quantisation import SCALED_MODES_2201, SCALED_MODES_3510
from .units import Memory, Pipe

GM, L1, L0A, L0B, L0C, BT, FB, UB = (Memory[name] for name in ("GM", "L1", "L0A", "L0B", "L0C", "BT", "FB", "UB"))
_IM2COL_STRIDES = (1, 2, 4, 8)
_IM2COL_SLOWEST_CYCLES = 16


@dataclass(frozen=True)
class Route:
    """A way from one memory to another."""

    pipe: Pipe
    bytes_per_cycle: int = 0
    """Zero on the routes that touch GM, whose rate the memory system decides."""


@dataclass(frozen=True, eq=False)
class Architecture:
    name: str
    l0a_layout: Layout
    routes: Mapping[tuple[Memory, Memory], Route]
    load_transpose_bytes_per_cycle: Mapping[Memory, int]
    im2col_extra_cycles: Mapping[Memory, int]
    """For each fractal, by destination."""
    im2col_line_multiple: int
    """What an im2col load's first pixel is a multiple of. 3510's header asserts 16, though its page allows any."""
    mmad_k_per_cycle: Mapping[tuple[Mode, str, str], int]
    """The depth of K that a 16×16 output takes in per cycle, by the mode and the types of A and B."""
    hf32_mantissa_bits: int
    can_disable_gemv: bool
    bias_types: tuple[str, ...]
    scaled_modes: Mapping[tuple[str, str], str]
    fixpipe_shifts: bool
    """Whether Fixpipe can shift an integer before it scales it."""
    fixpipe_writes_any_layout: bool
    """If not, it writes no columns, and to L1 only fractals of a narrower type."""
    cast_elements_per_cycle: Mapping[tuple[str, str], int]
    vector_elements_per_cycle: Mapping[tuple[str, str], int]
    """By operation and type."""
    reduction_cycles_per_repeat: Mapping[tuple[str, str], int]
    """By instruction and type."""
    orders_vector_instructions: bool
    """Whether the hardware keeps dependent vector instructions apart, with no barrier."""
    loads_any_tile: bool
    """Whether one load moves any tile to L0. 2201 leans on its convolution load for this, which has limits."""
    has_vector_masks: bool
    """Whether a mask register picks a vector instruction's elements. 3510 loops over vector registers instead."""
    nd2nz_register_writes: int
    select_scratch_bytes: int
    """The top of UB, where Huawei's library keeps what Select needs. 3510 has its reserves above `ub_bytes`."""
    mixed_kernel_bytes: int
    """What a kernel with both kinds of core loses of L1, and of UB."""

    @property
    def cube_pipes(self) -> tuple[Pipe, ...]:
        """A cube core has MTE3 only where it can copy from L1 to GM."""
        pipes = Pipe.S, Pipe.MTE1, Pipe.MTE2, Pipe.M, Pipe.FIX
        return (*pipes, Pipe.MTE3) if (L1, GM) in self.routes else pipes

    def k_per_cycle(self, mode: Mode, a: DType, b: DType) -> int:
        """Zero if there is no such Mmad."""
        return self.mmad_k_per_cycle.get((mode, a.name, b.name), 0)

    def operand_layout(self, memory: Memory) -> Layout:
        """How lines along K lie in L0A or L0B."""
        return self.l0a_layout if memory is L0A else Layout.NZ

    def im2col_cycles(self, destination: Memory, stride: Any, rows: Any) -> Any:
        """For a fractal whose pixels span `rows` of the output, with this stride across. Both may be arrays."""
        row_cycles = np.where(rows > 1, rows, 0)
        cycles = np.where(np.isin(stride, _IM2COL_STRIDES), 2 * stride + row_cycles, _IM2COL_SLOWEST_CYCLES)
        return np.minimum(cycles, _IM2COL_SLOWEST_CYCLES) + self.im2col_extra_cycles[destination]

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _named, (self.name,)


def _named(name: str) -> Architecture:
    return ARCHITECTURES[name]


def _rates(operations: str, **by_type: int) -> dict[tuple[str, str], int]:
    return {(operation, dtype): rate for operation in operations.split() for dtype, rate in by_type.items()}


def _pairings(mode: Mode, **by_types: int) -> dict[tuple[Mode, str, str], int]:
    """Each type of a group, whose names are joined by `_`, pairs with each."""
    groups = ((group.split("_"), rate) for group, rate in by_types.items())
    return {(mode, a, b): rate for types, rate in groups for a in types for b in types}


def _both_ways(first: str, second: str, rate: int) -> dict[tuple[str, str], int]:
    return {(first, second): rate, (second, first): rate}


_ROUTES = {
    (GM, L1): Route(Pipe.MTE2),
    (GM, UB): Route(Pipe.MTE2),
    (UB, GM): Route(Pipe.MTE3),
    (L0C, GM): Route(Pipe.FIX),
    (L0C, L1): Route(Pipe.FIX, 128),
    (L1, L0A): Route(Pipe.MTE1, 256),
    (L1, BT): Route(Pipe.MTE1, 32),
    (L1, FB): Route(Pipe.FIX, 32),
    (UB, UB): Route(Pipe.V, 256),
}
_MMAD = _pairings(Mode.PLAIN, f16=16, bf16=16, i8=32) | _pairings(Mode.HF32, f32=8)
_CASTS = _both_ways("f32", "f16", 64) | _both_ways("f32", "bf16", 64) | {("scale", "f32"): 64}
"""A scale's low word is its f32, which GatherMask picks out. That has no published rate, so it gets a cast's."""
_VECTOR = _rates("add sub mul abs compare select", f16=128, f32=64) | _rates("max min", f16=128, f32=64, i32=64)

ARCHITECTURES = {
    "2201": Architecture(
        name="2201",
        l0a_layout=Layout.ZZ,
        routes=_ROUTES
        | {
            (L1, L0B): Route(Pipe.MTE1, 128),
            (GM, L0A): Route(Pipe.MTE2),
            (GM, L0B): Route(Pipe.MTE2),
            (L1, GM): Route(Pipe.MTE3),
        },
        load_transpose_bytes_per_cycle={L0A: 256, L0B: 128},
        im2col_extra_cycles={L0A: 0, L0B: 2},
        im2col_line_multiple=1,
        mmad_k_per_cycle=_MMAD | _pairings(Mode.PLAIN, f32=4, i4=64) | _pairings(Mode.SPARSE, i8=32),
        hf32_mantissa_bits=11,
        can_disable_gemv=False,
        bias_types=("f32", "i32", "f16"),
        scaled_modes=SCALED_MODES_2201,
        fixpipe_shifts=True,
        fixpipe_writes_any_layout=False,
        cast_elements_per_cycle=_CASTS
        | _both_ways("i32", "f32", 64)
        | _both_ways("i8", "f16", 128)
        | _both_ways("u8", "f16", 128)
        | {("i4", "f16"): 128},
        vector_elements_per_cycle=_VECTOR | _rates("add sub mul", i32=64) | _rates("exp ln sqrt div", f16=32, f32=32),
        reduction_cycles_per_repeat=_rates("reduce_repeats", f16=7, f32=7) | _rates("reduce_blocks", f16=7, f32=1),
        orders_vector_instructions=False,
        loads_any_tile=False,
        has_vector_masks=True,
        nd2nz_register_writes=0,
        select_scratch_bytes=8192,
        mixed_kernel_bytes=256,
    ),
    "3510": Architecture(
        name="3510",
        l0a_layout=Layout.NZ,
        routes=_ROUTES
        | {
            (L1, L0B): Route(Pipe.MTE1, 256),
            (L1, Memory.L0A_MX): Route(Pipe.MTE1, 32),
            (L1, Memory.L0B_MX): Route(Pipe.MTE1, 32),
            (L0C, UB): Route(Pipe.FIX, 128),
            (L1, UB): Route(Pipe.MTE1, 128),
            (UB, L1): Route(Pipe.MTE3, 128),
        },
        load_transpose_bytes_per_cycle={L0A: 256, L0B: 128},
        im2col_extra_cycles={L0A: 0, L0B: 0},
        im2col_line_multiple=16,
        mmad_k_per_cycle=_MMAD
        | _pairings(Mode.PLAIN, f32=1, f8e4m3_f8e5m2=32, hif8=32)
        | _pairings(Mode.MX, f8e4m3_f8e5m2=32, f4e2m1_f4e1m2=64),
        hf32_mantissa_bits=10,
        can_disable_gemv=True,
        bias_types=("f32", "i32", "f16", "bf16"),
        scaled_modes=SCALED_MODES_3510,
        fixpipe_shifts=False,
        fixpipe_writes_any_layout=True,
        cast_elements_per_cycle=_CASTS
        | _both_ways("i32", "f32", 32)
        | _both_ways("i8", "f16", 64)
        | _both_ways("u8", "f16", 64)
        | _both_ways("f32", "hif8", 32)
        | _both_ways("f32", "f8e4m3", 32)
        | _both_ways("f32", "f8e5m2", 32)
        | {("i4", "f16"): 64, ("f4e2m1", "bf16"): 64, ("f4e1m2", "bf16"): 64},
        vector_elements_per_cycle=_VECTOR | _rates("add sub mul", i32=32) | _rates("exp ln sqrt div", f16=16, f32=16),
        reduction_cycles_per_repeat=_rates("reduce_repeats reduce_blocks", f16=1, f32=1),
        orders_vector_instructions=True,
        loads_any_tile=True,
        has_vector_masks=False,
        nd2nz_register_writes=1,
        select_scratch_bytes=0,
        mixed_kernel_bytes=0,
    ),
}
