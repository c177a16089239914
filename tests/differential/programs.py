"""Random programs whose result is the same for every correct executor.

Sums take values that add up exactly in any order. Elementwise ops take any value, and only the last may be one that
executors approximate, such as `exp`. So all other programs must agree to the last bit, but for the sign of a zero.
"""

import math
import random
from abc import ABC, abstractmethod
from typing import NamedTuple

import ml_dtypes
import numpy as np

NUMPY = {
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "i32": np.int32,
    "i8": np.int8,
    "i1": np.bool_,
}
WIDE_FLOATS = ("f32", "f16", "bf16")
FLOATS = (*WIDE_FLOATS, "f8E5M2", "f8E4M3FN")
NOT_FINITE = (math.inf, -math.inf, math.nan)
SPECIAL_FLOATS = (*NOT_FINITE, 0.0, -0.0, 1, -1, 0.5, -0.5, 2.5, -1.5, 0.49999997, 448, 65504, 2**23 - 0.5, -3e9)
SPECIAL_INTEGERS = (0, 1, -1, 127, -128, 255, 2**24 + 1, 2**24, 2**31 - 1, 2**31 - 2, -(2**31))
EXPONENTS = (0, 1, 2, 3, 7, -1, -2, 0.5, -0.5, 1.5, -2.25)


class Tensor(NamedTuple):
    name: str
    shape: tuple
    element: str

    @property
    def type(self):
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"

    @property
    def is_float(self):
        return self.element in FLOATS


def names(tensors):
    return ", ".join(tensor.name for tensor in tensors)


def types(tensors):
    return ", ".join(tensor.type for tensor in tensors)


def resized(shape, dim, size):
    return (*shape[:dim], size, *shape[dim + 1 :])


def ends(starts, shape, steps):
    """Of a slice."""
    return [start + (size - 1) * step + 1 for start, size, step in zip(starts, shape, steps, strict=True)]


def joined_shape(parts, dim):
    return resized(parts[0].shape, dim, sum(part.shape[dim] for part in parts))


def mantissa_bits(element):
    return ml_dtypes.finfo(NUMPY[element]).nmant


class Program(ABC):
    """What to compute. A subclass says it in one dialect, and has these ops by its own names."""

    FLOATS: tuple
    EXACT: tuple
    """Functions of one float."""
    APPROXIMATE: tuple
    LOGIC: tuple
    """Functions of two truth values."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.floats = self.FLOATS if self.chance(0.3) else WIDE_FLOATS
        self.arguments, self.arrays, self.lines, self.is_exact = [], [], [], True
        self.substitutes = {}
        """Text that the executor gets in place of text that it misreads."""
        self._count = 0
        x = self.pick(self.dot, self.dot, self.convolution, self.sum, self.no_sum, self.reduction, self.reduction)()
        for _ in range(self.random.randint(0, 4)):
            x = self.grow(x)
        if x.element in WIDE_FLOATS and self.chance(0.3):
            x = self.approximate(x)
        self.result = self.convert(x, self.pick("i8", "f32")) if x.element == "i1" else x

    def __str__(self):
        arguments, result = ", ".join(f"{x.name}: {x.type}" for x in self.arguments), self.result
        body = "\n  ".join([*self.lines, f"return {result.name} : {result.type}"])
        return f"func.func @main({arguments}) -> {result.type} {{\n  {body}\n}}"

    def for_executor(self):
        text = str(self)
        for own, substitute in self.substitutes.items():
            text = text.replace(own, substitute)
        return text

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def any_element(self):
        return self.pick(*self.floats, "f32", "i8", "i32", "i1")

    def any_shape(self, least, most):
        return tuple(self.pick(1, 2, 3, 5, 8) for _ in range(self.random.randint(least, most)))

    def define(self, shape, element, text=None):
        """A new value. `text` is its op, with `$` for its type."""
        self._count += 1
        tensor = Tensor(f"%v{self._count}", tuple(shape), element)
        if text:
            self.lines.append(f"{tensor.name} = {text.replace('$', tensor.type)}")
        return tensor

    # Values

    def wild(self, shape, element):
        if element in FLOATS:
            values, special = self.numbers.normal(size=shape) * self.pick(1, 1, 10, 300), SPECIAL_FLOATS
        else:
            values, special = self.numbers.integers(-(2**31), 2**31, shape) >> self.pick(0, 20, 29), SPECIAL_INTEGERS
        return np.where(self.numbers.random(shape) < 0.3, self.numbers.choice(special, shape), values)

    def coarse(self, shape, element):
        """For floats, up to 64 products of these have a sum that bf16 holds."""
        return self.numbers.integers(-2, 3, shape) if element in FLOATS else self.wild(shape, element)

    def fine(self, shape, element):
        """Too fine for f16, but up to 64 products with coarse values have a sum that f32 holds."""
        return self.numbers.integers(-(2**13), 2**13, shape) / 2**10 if element in FLOATS else self.wild(shape, element)

    def rounding_to_coarse(self, narrow):
        def values(shape, element):
            return self.coarse(shape, element) * (1 + self.numbers.random(shape) * 2.0 ** -(mantissa_bits(narrow) + 2))

        return values

    def with_infinities(self, values):
        def spoilt(shape, element):
            is_spoilt = self.numbers.random(shape) < 1.5 / math.prod(shape)
            return np.where(is_spoilt, self.numbers.choice(NOT_FINITE, shape), values(shape, element))

        return lambda shape, element: (spoilt if element in FLOATS and self.chance(0.3) else values)(shape, element)

    # Operands

    def source(self, shape, element, values):
        """An argument, a constant, or a constant of one repeated value."""
        kind = self.pick("argument", "argument", "argument", "constant", "repeated") if self.arguments else "argument"
        with np.errstate(all="ignore"):
            array = np.asarray(values(() if kind == "repeated" else shape, element)).astype(NUMPY[element])
        if kind != "argument":
            return self.constant(array, shape, element)
        self.arguments.append(self.define(shape, element))
        self.arrays.append(array)
        return self.arguments[-1]

    def constant(self, array, shape, element):
        literal = f'"0x{array.tobytes().hex()}"' if element != "i1" else str(array.tolist()).lower()
        return self.define(shape, element, f"{self.CONSTANT} dense<{literal}> : $")

    def filled(self, value, shape, element):
        return self.constant(np.asarray(value).astype(NUMPY[element]), shape, element)

    def operand(self, shape, element, values):
        """A source, perhaps behind a view or a cast that keeps its values as coarse as they are."""
        kind = self.pick("source", "source", "source", "transpose", "broadcast", "reshape", "slice", "cast", "pieces")
        if element == "i1":
            compared = self.pick(*self.floats, "i8", "i32")
            return self.compare(*(self.source(shape, compared, self.wild) for _ in range(2)))
        if kind == "transpose" and shape:
            order = self.random.sample(range(len(shape)), len(shape))
            return self.transpose(self.operand([shape[i] for i in np.argsort(order)], element, values), order)
        if kind == "broadcast" and shape:
            dims = sorted(self.random.sample(range(len(shape)), self.random.randrange(len(shape))))
            return self.broadcast(self.operand([shape[dim] for dim in dims], element, values), dims, shape)
        if kind == "reshape" and len(shape) > 1:
            return self.reshape(self.operand([math.prod(shape)], element, values), shape)
        if kind == "slice" and shape:
            starts = [self.pick(0, 0, 1) for _ in shape]
            steps = [self.pick(1, 1, 2, 3) for _ in shape]
            whole = [end + self.pick(0, 1, 2) for end in ends(starts, shape, steps)]
            return self.slice(self.source(whole, element, values), starts, shape, steps)
        if kind == "pieces" and shape and shape[dim := self.random.randrange(len(shape))] > 1:
            first = self.random.randrange(1, shape[dim])
            shapes = (resized(shape, dim, size) for size in (first, shape[dim] - first))
            return self.concatenate([self.operand(own, element, values) for own in shapes], dim)
        if kind == "cast" and element in FLOATS and self.chance(0.3):
            return self.convert(self.source(shape, "i8", lambda shape, _: self.coarse(shape, element)), element)
        if kind == "cast" and element in FLOATS:
            return self.convert(self.operand(shape, self.pick(*self.floats), values), element)
        if kind == "cast" and element == "i8":
            return self.convert(self.operand(shape, self.pick("i32", "i1"), values), element)
        return self.source(shape, element, values)

    # Sums

    def terms(self):
        """What to sum: perhaps a product, and perhaps one that is rounded first."""
        shape, element = self.any_shape(1, 2) + self.any_shape(1, 1), self.pick(*WIDE_FLOATS, "f32", "i8", "i1")
        dims = sorted(self.random.sample(range(len(shape)), self.pick(1, 2)))
        x = self.operand(shape, element, self.with_infinities(self.fine if element == "f32" else self.coarse))
        if element != "i1" and self.chance(0.6):
            x = self.binary("mul", x, self.operand(shape, element, self.coarse))
        if element == "f32" and self.chance(0.5):
            x = self.convert(self.convert(x, self.pick(*self.floats[1:])), "f32")
        return x, dims

    def reduction(self):
        """One that is no sum, perhaps taken back over its terms as a norm's is."""
        shape, element = self.any_shape(1, 3), self.pick(*WIDE_FLOATS, "f32", "i8", "i32", "i1")
        dims = sorted(self.random.sample(range(len(shape)), min(self.pick(1, 1, 2), len(shape))))
        kinds = ("and", "xor") if element == "i1" else ("max", "min") if element in FLOATS else ("max", "min", "mul")
        x = self.operand(shape, element, self.with_infinities(self.pick(self.fine, self.fine, self.wild)))
        result = self.reduce(self.pick(*kinds), x, dims)
        if element == "i1" or self.chance(0.5):
            return result
        return self.binary("sub", x, self.broadcast(result, [d for d in range(len(shape)) if d not in dims], shape))

    def window(self):
        """The image's NCHW shape, the weights' FCHW shape, the stride, the dilation, the padding and the result's."""
        (images, channels), filters = self.any_shape(2, 2), self.pick(1, 3, 17)
        taps, stride, dilation = ([self.pick(1, 2, most) for _ in "hw"] for most in (3, 1, 1))
        channels, size = min(channels, 7), [self.random.randint(7, 9) for _ in "hw"]
        padding = [[self.pick(0, 0, 1, 2, -1) for _ in range(2)] for _ in "hw"]
        out = [(size[i] + sum(padding[i]) - (taps[i] - 1) * dilation[i] - 1) // stride[i] + 1 for i in range(2)]
        return (images, channels, *size), (filters, channels, *taps), stride, dilation, padding, (images, filters, *out)

    def no_sum(self):
        return self.operand(self.any_shape(0, 3), self.any_element(), self.wild)

    # Elementwise work

    def grow(self, x):
        def other():
            return self.operand(x.shape, x.element, self.wild)

        kind = self.pick("cast", "cast", "binary", "binary", "unary", "select", "compare", "view", "pieces")
        if kind == "cast":
            return self.defined_cast(x, self.any_element())
        if kind == "view" and x.shape:
            return self.transpose(x, self.random.sample(range(len(x.shape)), len(x.shape)))
        if kind == "pieces" and x.shape and x.element != "i1":
            y = other()
            parts = self.pick([x, y], [y, x], [x, y, x])
            return self.concatenate(parts, self.random.randrange(len(x.shape)))
        if kind == "compare":
            return self.compare(x, other())
        if kind == "select":
            y = other()
            return self.select(self.compare(*self.random.sample([x, y, other()], 2)), *self.random.sample([x, y], 2))
        if x.element == "i1":
            return self.binary(self.pick(*self.LOGIC), x, other())
        if kind == "unary":
            return self.unary(self.pick(*self.EXACT) if x.is_float else "abs", x)
        if x.is_float and self.chance(0.2):
            return self.binary("div", x, other())  # Never by x, whose zeros may have either sign.
        return self.binary(self.pick("add", "sub", "mul", "max", "min"), *self.random.sample([x, other()], 2))

    def defined_cast(self, x, element):
        """A float that is NaN or out of range has no defined integer."""
        if x.is_float and element in ("i8", "i32"):
            limit = 112 if element == "i8" or x.element != "f32" else 2**30
            in_range = self.compare(self.unary("abs", x), self.filled(limit, x.shape, x.element), "lt")
            x = self.select(in_range, x, self.filled(1, x.shape, x.element))
        return self.convert(x, element)

    def approximate(self, x):
        self.is_exact = False
        zero = self.filled(0, x.shape, x.element)
        x = self.select(self.compare(x, zero, "eq"), zero, x)  # At a pole, the sign of a zero would show.
        if self.chance(0.6):
            return self.unary(self.pick(*self.APPROXIMATE), x)
        if self.chance(0.8):
            return self.binary("pow", x, self.filled(self.pick(*EXPONENTS), x.shape, x.element))
        return self.binary("pow", self.filled(self.pick(2, 0.5, 10), x.shape, x.element), x)

    @abstractmethod
    def dot(self): ...

    @abstractmethod
    def convolution(self): ...

    @abstractmethod
    def sum(self): ...

    @abstractmethod
    def reduce(self, name, x, dims): ...

    @abstractmethod
    def concatenate(self, parts, dim): ...
