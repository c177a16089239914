"""C++ expressions that fold their constants and know the range of their values.

The range decides where a cheaper form is right, such as `/` for a floor division, and which fields need a guard.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

LOWEST, HIGHEST = -(2**63), 2**63 - 1
_INT = range(-(2**31), 2**31)


class Binds(IntEnum):
    """How tightly an operator binds. Shifts and bit operators are loose, so they always get parentheses."""

    LOOSE = 0
    LOGIC = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    ATOM = 5


@dataclass(eq=False)
class Expr:
    """A node of a graph. Which nodes become variables is decided when all their uses are known."""

    form: str
    """With a `{}` for each operand."""
    operands: tuple["Expr", ...] = ()
    low: int = LOWEST
    high: int = HIGHEST
    binds: Binds = Binds.ATOM
    is_int: bool = False
    """Whether C++ may compute it in 32 bits, as it does with literals and truth values."""
    name: str | None = None
    """What the IR calls it. Simplifications do not look through a name."""

    @property
    def constant(self) -> int | None:
        return self.low if self.low == self.high else None

    @property
    def is_truth(self) -> bool:
        return self.low >= 0 and self.high <= 1

    @property
    def origin(self) -> "Expr":
        """The node itself, behind any `within`."""
        return self.operands[0].origin if self.form == "{}" and not self.name else self

    def within(self, low: int, high: int) -> "Expr":
        """The same value, where it is known to lie in this range."""
        if low <= self.low and self.high <= high:
            return self
        return Expr("{}", (self.origin,), max(low, self.low), min(high, self.high), self.binds, self.is_int)

    def is_same(self, other: "Expr") -> bool:
        """Whether the two are one operation on the very same operands. It looks no deeper."""
        left, right = self.origin, other.origin
        if left is right or left.name or right.name or left.form != right.form:
            return left is right
        pairs = zip(left.operands, right.operands, strict=True)
        return all(x.origin is y.origin or (x.constant is not None and x.constant == y.constant) for x, y in pairs)

    def with_constant(self, form: str) -> "tuple[Expr, int] | None":
        """The operands, if this has that form and the second is a constant."""
        node = self.origin
        if node.form != form or node.name or node.operands[1].constant is None:
            return None
        return node.operands[0], node.operands[1].low

    def __add__(self, other: "Value") -> "Expr":
        left, right = _constant_last(self, expr(other))
        if (addend := right.constant) is None:
            return _infix(left, "+", right, Binds.SUM, operator.add)
        for form, sign in (("{} + {}", 1), ("{} - {}", -1)):
            if inner := left.with_constant(form):
                return (inner[0] + (sign * inner[1] + addend)).within(left.low + addend, left.high + addend)
        if addend < 0:
            return _infix(left, "-", expr(-addend), Binds.SUM, operator.sub)
        return _infix(left, "+", right, Binds.SUM, operator.add) if addend else left

    def __sub__(self, other: "Value") -> "Expr":
        right = expr(other)
        if right.constant is not None:
            return self + -right.constant
        return expr(0) if self.is_same(right) else _infix(self, "-", right, Binds.SUM, operator.sub)

    def __mul__(self, other: "Value") -> "Expr":
        left, right = _constant_last(self, expr(other))
        if right.constant == 1:
            return left
        product = _infix(left, "*", right, Binds.PRODUCT, operator.mul)
        if right.constant and (inner := left.with_constant("{} * {}")):
            return (inner[0] * (inner[1] * right.constant)).within(product.low, product.high)
        if (inner := left.with_constant("ceil_div({}, {})")) and inner[1] == right.constant:
            return _ranged("round_up({}, {})", (inner[0], right), product.low, product.high)
        return product

    def __floordiv__(self, other: "Value") -> "Expr":
        divisor = expr(other)
        if divisor.low <= 0:
            low, high = (0, self.high) if self.low >= 0 and divisor.low == 0 else (LOWEST, HIGHEST)
            return _ranged("floor_div({}, {})", (self, divisor), low, high)
        low, high = _corners(int.__floordiv__, self, divisor)
        if divisor.constant and (simpler := self._divided_by(divisor.constant)):
            return expr(low) if low == high else simpler.within(low, high)
        if self.low >= 0:
            return _infix(self, "/", divisor, Binds.PRODUCT, int.__floordiv__)
        return _ranged("floor_div({}, {})", (self, divisor), low, high)

    def _divided_by(self, divisor: int) -> "Expr | None":
        if divisor == 1:
            return self
        if (inner := self.with_constant("{} * {}")) and (common := math.gcd(inner[1], divisor)) > 1:
            return inner[0] * (inner[1] // common) // (divisor // common)
        for form, constant in (("{} + {}", divisor - 1), ("round_up({}, {})", divisor)):
            if (inner := self.with_constant(form)) and inner[1] == constant:
                return inner[0]._divided_upwards(divisor)
        return None

    def _divided_upwards(self, divisor: int) -> "Expr":
        if divisor == 1:
            return self
        if (inner := self.with_constant("{} * {}")) and (common := math.gcd(inner[1], divisor)) > 1:
            return (inner[0] * (inner[1] // common))._divided_upwards(divisor // common)
        return _ranged("ceil_div({}, {})", (self, expr(divisor)), -(-self.low // divisor), -(-self.high // divisor))

    def __mod__(self, other: "Value") -> "Expr":
        """With the sign of the divisor, as in Python."""
        divisor = expr(other)
        if self.low >= 0 or divisor.constant == 1:
            return remainder(self, divisor)
        return (self - self // divisor * divisor).within(0, divisor.high - 1)

    def __radd__(self, other: int) -> "Expr":
        return self + other

    def __rsub__(self, other: int) -> "Expr":
        return expr(other) - self

    def __rmul__(self, other: int) -> "Expr":
        return self * other

    def __rfloordiv__(self, other: int) -> "Expr":
        return expr(other) // self


Value = Expr | int | str
"""A string is C++ text of our own, such as the name of a constant."""


def expr(value: Value) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return Expr(value)
    text = str(value).lower()
    return Expr(text, (), int(value), int(value), Binds.ATOM if value >= 0 else Binds.LOOSE, value in _INT)


def call(function: str, *arguments: Value) -> Expr:
    return Expr(f"{function}({', '.join(['{}'] * len(arguments))})", tuple(map(expr, arguments)))


def _ranged(form: str, operands: tuple[Expr, ...], low: int, high: int, binds: Binds = Binds.ATOM) -> Expr:
    if low == high:
        return expr(low)
    return Expr(form, operands, max(low, LOWEST), min(high, HIGHEST), binds)


def _constant_last(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    return (right, left) if left.constant is not None else (left, right)


def _corners(function: Callable[[int, int], int], left: Expr, right: Expr) -> tuple[int, int]:
    """The range of a function that is monotonic in each operand."""
    values = [function(x, y) for x in (left.low, left.high) for y in (right.low, right.high)]
    return min(values), max(values)


def _infix(left: Expr, symbol: str, right: Expr, binds: Binds, function: Callable[[int, int], int]) -> Expr:
    low, high = _corners(function, left, right)
    is_int = left.is_int and right.is_int
    if is_int and not (low in _INT and high in _INT):
        left, is_int = _widened(left), False
    result = _ranged(f"{{}} {symbol} {{}}", (left, right), low, high, binds)
    result.is_int |= is_int
    return result


def _widened(value: Expr) -> Expr:
    return Expr("int64_t({})", (value,), value.low, value.high) if value.is_int else value


def quotient(left: Expr, right: Expr) -> Expr:
    """Rounded towards zero."""
    if left.low >= 0 and right.low > 0:
        return left // right
    return Expr("{} / {}", (_widened(left), right), binds=Binds.PRODUCT)


def remainder(left: Expr, right: Expr) -> Expr:
    """With the sign of `left`."""
    if left.low >= 0 and left.high < right.low:
        return left
    if left.low >= 0 and left.constant is not None and right.constant:
        return expr(left.constant % abs(right.constant))
    largest = max(abs(right.low), abs(right.high), 1) - 1
    low, high = max(min(left.low, 0), -largest), min(max(left.high, 0), largest)
    result = _ranged("{} % {}", (left, right), low, high, Binds.PRODUCT)
    result.is_int |= left.is_int and right.is_int
    return result


def minimum(first: Value, second: Value) -> Expr:
    left, right = expr(first), expr(second)
    if left.high <= right.low or right.high <= left.low:
        return left if left.high <= right.low else right
    return _ranged("min_of({}, {})", (left, right), *_corners(min, left, right))


def maximum(first: Value, second: Value) -> Expr:
    left, right = expr(first), expr(second)
    if left.low >= right.high or right.low >= left.high:
        return left if left.low >= right.high else right
    return _ranged("max_of({}, {})", (left, right), *_corners(max, left, right))


_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def compare(first: Value, symbol: str, second: Value) -> Expr:
    left, right = expr(first), expr(second)
    if symbol in _ORDERS:
        is_certain, is_possible = _corners(_ORDERS[symbol], left, right)
        if is_certain == is_possible:
            return expr(bool(is_certain))
    elif left.high < right.low or right.high < left.low:
        return expr(symbol == "!=")
    elif left.constant is not None and right.constant is not None:
        return expr(symbol == "==")
    return Expr(f"{{}} {symbol} {{}}", (left, right), 0, 1, Binds.COMPARISON, is_int=True)


def both(left: Expr, right: Expr) -> Expr:
    left, right = _constant_last(left, right)
    if right.constant is not None:
        return left if right.constant else right
    return Expr("{} && {}", (left, right), 0, 1, Binds.LOGIC, is_int=True)


def either(left: Expr, right: Expr) -> Expr:
    left, right = _constant_last(left, right)
    if right.constant is not None:
        return right if right.constant else left
    return Expr("{} || {}", (left, right), 0, 1, Binds.LOOSE, is_int=True)


def bitwise(left: Expr, symbol: str, right: Expr) -> Expr:
    """`&`, `|`, `^`, `<<` or `>>`."""
    return Expr(f"{{}} {symbol} {{}}", (_widened(left), right), binds=Binds.LOOSE)


def select(condition: Expr, if_true: Value, if_false: Value) -> Expr:
    chosen, other = expr(if_true), expr(if_false)
    if condition.constant is not None:
        return chosen if condition.constant else other
    low, high = min(chosen.low, other.low), max(chosen.high, other.high)
    result = _ranged("{} ? {} : {}", (condition, chosen, other), low, high, Binds.LOOSE)
    result.is_int |= chosen.is_int and other.is_int
    return result
