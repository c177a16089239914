"""What each architecture's instructions can do, and their published rates.

The rates are from the Cube and Vector performance summaries of Huawei's asc-devkit (commit 82b89a15).
"""

from collections.abc import Mapping
from dataclasses import dataclass

from .layout import Layout
from .units import Memory, Pipe

GM, L1, L0A, L0B, L0C, BT, FB, UB = (Memory[name] for name in ("GM", "L1", "L0A", "L0B", "L0C", "BT", "FB", "UB"))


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
    mmad_k_per_cycle: Mapping[tuple[str, str], int]
    """The depth of K that a 16×16 output takes in per cycle, by the types of A and B."""
    cast_elements_per_cycle: Mapping[tuple[str, str], int]
    vector_elements_per_cycle: Mapping[tuple[str, str], int]
    """By operation and type."""
    orders_vector_instructions: bool
    """Whether the hardware keeps dependent vector instructions apart, with no barrier."""
    loads_any_tile: bool
    """Whether one load moves any tile to L0. 2201 leans on its convolution load for this, which has limits."""

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _named, (self.name,)


def _named(name: str) -> Architecture:
    return ARCHITECTURES[name]


def _rates(operations: str, **by_type: int) -> dict[tuple[str, str], int]:
    return {(operation, dtype): rate for operation in operations.split() for dtype, rate in by_type.items()}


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
_MMAD = {("f16", "f16"): 16, ("bf16", "bf16"): 16, ("i8", "i8"): 32}
_CASTS = _both_ways("f32", "f16", 64) | _both_ways("f32", "bf16", 64)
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
        mmad_k_per_cycle=_MMAD | {("f32", "f32"): 4},
        cast_elements_per_cycle=_CASTS | _both_ways("i32", "f32", 64) | _both_ways("i8", "f16", 128),
        vector_elements_per_cycle=_VECTOR | _rates("add sub mul", i32=64) | _rates("exp ln sqrt div", f16=32, f32=32),
        orders_vector_instructions=False,
        loads_any_tile=False,
    ),
    "3510": Architecture(
        name="3510",
        l0a_layout=Layout.NZ,
        routes=_ROUTES
        | {
            (L1, L0B): Route(Pipe.MTE1, 256),
            (L0C, UB): Route(Pipe.FIX, 128),
            (L1, UB): Route(Pipe.MTE1, 128),
            (UB, L1): Route(Pipe.MTE3, 128),
        },
        mmad_k_per_cycle=_MMAD | {("f32", "f32"): 1},
        cast_elements_per_cycle=_CASTS | _both_ways("i32", "f32", 32) | _both_ways("i8", "f16", 64),
        vector_elements_per_cycle=_VECTOR | _rates("add sub mul", i32=32) | _rates("exp ln sqrt div", f16=16, f32=16),
        orders_vector_instructions=True,
        loads_any_tile=True,
    ),
}
