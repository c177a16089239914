"""Sizes that may be unknown until a run, and the loop axes that reshapes cut them into."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import count

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import SSAValue

from ...dialects.errors import InputError, UnsupportedError


@dataclass(eq=False)
class Symbol:
    """A `?` dimension of a tensor, over `divisor`."""

    tensor: SSAValue
    axis: int
    divisor: int = 1
    equal: "Size | None" = None
    """What the program requires it to be."""
    age: int = field(default_factory=count().__next__)


@dataclass(frozen=True, eq=False)
class Size:
    """A whole number times some symbols."""

    factor: int = 1
    symbols: tuple[Symbol, ...] = ()

    def __mul__(self, other: "Size") -> "Size":
        return Size(self.factor * other.factor, self.symbols + other.symbols)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Size):
            return False
        a, b = self.resolved, other.resolved
        return a.factor == b.factor and (a.symbols == b.symbols or Counter(a.symbols) == Counter(b.symbols))

    def __str__(self) -> str:
        return "?" if self.resolved.symbols else str(self.extent)

    @property
    def resolved(self) -> "Size":
        """In terms of the symbols that equal nothing else."""
        if not any(symbol.equal for symbol in self.symbols):
            return self
        return Size(self.factor) * volume(s.equal.resolved if s.equal else Size(1, (s,)) for s in self.symbols)

    @property
    def extent(self) -> int:
        """As a tensor type has it."""
        return DYNAMIC_INDEX if self.resolved.symbols else self.resolved.factor

    def over(self, other: "Size") -> "Size | None":
        """The quotient, if it is whole whatever the symbols are."""
        a, b = self.resolved, other.resolved
        if not b.factor or a.factor % b.factor or Counter(b.symbols) - Counter(a.symbols):
            return None
        return Size(a.factor // b.factor, tuple((Counter(a.symbols) - Counter(b.symbols)).elements()))

    def divided(self, other: "Size") -> "Size":
        """The quotient, where the program requires it to be whole."""
        a, b = self.resolved, other.resolved
        if not self.over(other) and len(a.symbols) == 1 and not b.symbols and b.factor:
            (symbol,), missing = a.symbols, b.factor // math.gcd(a.factor, b.factor)
            symbol.equal = Size(missing, (Symbol(symbol.tensor, symbol.axis, symbol.divisor * missing),))
        if quotient := self.over(other):
            return quotient
        raise UnsupportedError(f"cannot tell that a size of {self} is a multiple of {other}")

    def require(self, other: "Size") -> None:
        """Records that the two sizes are equal."""
        if self == other:
            return
        a, b = self.resolved, other.resolved
        if not a.symbols and not b.symbols:
            raise InputError(f"the shapes do not match: a size of {a} meets one of {b}")
        # The youngest symbol goes, because the others are known wherever it is.
        for symbol in sorted({*a.symbols} ^ {*b.symbols}, key=lambda symbol: -symbol.age):
            own, rest = (a, b) if symbol in a.symbols else (b, a)
            cofactor = own.over(Size(1, (symbol,)))
            if cofactor and symbol not in cofactor.symbols and (value := rest.over(cofactor)):
                symbol.equal = value
                return
        raise UnsupportedError("cannot tell that two ? dimensions are equal")


ONE = Size()
Shape = tuple[Size, ...]


def volume(sizes: Iterable[Size]) -> Size:
    return reduce(Size.__mul__, sizes, ONE)


def static(extents: Iterable[int]) -> Shape:
    return tuple(map(Size, extents))


def extents(shape: Iterable[Size]) -> tuple[int, ...]:
    return tuple(size.extent for size in shape)


def require_shape(shape: Shape, other: Shape) -> None:
    if len(shape) != len(other):
        raise InputError(f"the shapes do not match: {len(shape)} dimensions meet {len(other)}")
    for size, expected in zip(shape, other, strict=True):
        size.require(expected)


@dataclass(eq=False)
class Axis:
    """One loop of a kernel. A reshape may split it in two, which everything that it indexes then sees."""

    size: Size
    parts: tuple["Axis", ...] = ()


Index = Sequence[Sequence[Axis]]
"""For each dimension of a tensor, the axes that run over it, outermost first."""


def new_index(shape: Shape) -> Index:
    return [[] if size == ONE else [Axis(size)] for size in shape]


def atoms(*dimensions: Sequence[Axis]) -> list[Axis]:
    """The axes in order, with those that are split replaced by their parts."""
    return [atom for axes in dimensions for axis in axes for atom in (atoms(axis.parts) if axis.parts else [axis])]


def span(axes: Iterable[Axis]) -> Size:
    return volume(axis.size for axis in axes)


def regroup(index: Index, shape: Shape) -> Index | None:
    """The same row-major order as an index into `shape`, unless the boundaries cross, as 4×6 and 6×4 do."""
    pending = atoms(*index)[::-1]
    groups: list[list[Axis]] = []
    for size in shape:
        groups.append([])
        while size != ONE and pending:
            axis = pending.pop()
            if rest := size.over(axis.size):
                groups[-1].append(axis)
                size = rest
            elif rest := axis.size.over(size):
                axis.parts = (Axis(size), Axis(rest))
                pending += axis.parts[::-1]
            else:
                return None
    return groups
