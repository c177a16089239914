"""Arithmetic on i1. The graph holds a truth value as 0 or 1, in f32."""

from collections.abc import Callable

from ...dialects.machine import I8, DType
from .arithmetic import OPERATIONS, absolute, by_name, invert, maximum, minimum, sub
from .graph import Node, cast


def signed(x: Node) -> Node:
    """As a signed integer, true is −1."""
    return sub(0, x)


def as_number(x: Node, dtype: DType) -> Node:
    """An integer goes by way of i8, in which the cube unit can sum it."""
    return cast(x if dtype.is_float else cast(x, I8), dtype)


def _differ(x: Node, y: Node) -> Node:
    return absolute(sub(x, y))


# StableHLO and linalg's named ops add by OR, where `arith.addi` wraps. linalg's `max` is signed, and StableHLO's not.
_LOGIC: dict[str, Callable[..., Node]] = {
    "and andi mul muli multiply minimum minui max maxsi max_signed": minimum,
    "or ori add maximum maxui min minsi min_signed": maximum,
    "xor xori addi subi": _differ,
    "not": invert,
    "convert uitofp extui": OPERATIONS["copy"],
    "sitofp extsi": signed,
}
LOGIC = by_name(_LOGIC)
"""The operations on truth values, by the op's name without its dialect."""
