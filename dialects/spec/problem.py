"""What one kernel computes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import dropwhile
from typing import TypeVar

from ..errors import InputError, LimitError, UnsupportedError
from ..machine import DType, Layout, Mode
from .convolution import Convolution, Sliding
from .epilogue import Epilogue
from .factors import Factor
from .form import Form
from .storage import Storage
from .table import Table

MAX_EXTENT = 2**31 - 1

T = TypeVar("T")


@dataclass(frozen=True)
class Operand:
    """All that a kernel's code knows of one of its matrices."""

    name: str
    dtype: DType
    layout: Layout


@dataclass(frozen=True)
class Signature:
    """A problem without its sizes. Problems with one signature can share a kernel."""

    operands: tuple[Operand, ...]
    """The kernel's buffers in order: those of the factors unless K is zero, `in0`, `in1`, ..., and `c`."""
    accumulator: DType
    epilogue: Epilogue
    is_batched: bool
    mode: Mode = Mode.PLAIN
    is_convolution: bool = False
    form: Form | None = None
    """Of a grouped, quantised or gated product."""
    gate: Epilogue | None = None

    @property
    def inputs(self) -> tuple[Operand, ...]:
        """Those of the epilogue."""
        return tuple(operand for operand in self.operands if operand.name.startswith("in"))


@dataclass(frozen=True)
class Problem:
    """`c = epilogue(a @ b, *inputs)`, where the operands broadcast against `c` over its batch and the inputs fully.

    It is what a policy is given, and a `Matmul`'s or a `Conv2d`'s `problem`. Each of its matrices has a `shape`, a
    `dtype`, a `layout` and a `stride`. With `k` of 0 it is an epilogue alone.
    """

    a: Storage
    b: Storage
    c: Storage
    inputs: tuple[Storage, ...] = ()
    epilogue: Epilogue = field(default_factory=Epilogue)
    mode: Mode = Mode.PLAIN
    convolution: Convolution | None = None
    """With this or a mode, `a` and `b` are the matrices that are multiplied, and `buffers` says how they are stored."""

    def __post_init__(self) -> None:
        a, b, c = self.a, self.b, self.c
        if (a.cols, a.rows, b.cols) != (b.rows, c.rows, c.cols) or not (_joins(a, c) and _joins(b, c)):
            raise InputError(f"the shapes do not match: {a} times {b} does not give {c}")
        if self.k and max(self.batch, self.m, self.n, self.k) > MAX_EXTENT:
            raise LimitError(f"{a} times {b} is too large: the limit of each size is {MAX_EXTENT:,}")
        if self.k % self.mode.k_multiple:
            raise InputError(f"K is {self.k}, and in {self.mode} mode it must be a multiple of {self.mode.k_multiple}")
        if self.mode is Mode.SPARSE and (b.layout.lines_are_rows or not b.is_dense):
            raise UnsupportedError("a sparse B cannot be transposed on its way, so its layout must be dense col or zn")
        for operand in self.inputs:
            if operand.rows not in (1, c.rows) or operand.cols not in (1, c.cols) or not _joins(operand, c):
                raise InputError(f"the epilogue input {operand} does not broadcast to {c}")
        self.epilogue.types(self.accumulator, [operand.dtype for operand in self.inputs])

    def __str__(self) -> str:
        types = self.a.dtype.name + f"·{self.b.dtype}" * (self.b.dtype != self.a.dtype)
        sizes = f"{self.batch} of " * (self.batch != 1) + f"{self.m}×{self.n}×{self.k}"
        mode = f"{self.mode} " * (self.mode is not Mode.PLAIN)
        return f"{sizes} {mode}{types}→{self.c.dtype} {self.convolution or f'{self.a.layout}/{self.b.layout}'}"

    @classmethod
    def multiplying(cls, operands: Sequence[Storage], c: Storage, epilogue: Epilogue, mode: Mode) -> "Problem":
        """From the arrays as they are stored: A, B, their scales or indices, and the epilogue's inputs."""
        if len(operands) < (count := factor_buffers(mode)):
            raise InputError(f"a product in {mode} mode takes at least {count} operands, not {len(operands)}")
        a, b = operands[:2]
        if mode is Mode.SPARSE:
            b = replace(b, shape=(*b.shape[:-2], 2 * b.rows, b.cols))
        problem = cls(a, b, c, tuple(operands[count:]), epilogue, mode)
        for given, (name, wanted) in zip(operands[2:count], problem.auxiliaries.items(), strict=True):
            if given != wanted:
                raise InputError(f"{name} must be {wanted} in {wanted.layout} layout, not {given} in {given.layout}")
        return problem

    @classmethod
    def elementwise(cls, c: Storage, inputs: tuple[Storage, ...], epilogue: Epilogue) -> "Problem":
        """An epilogue alone, which is a product with nothing to sum."""
        return cls(Storage((c.rows, 0), c.dtype), Storage((0, c.cols), c.dtype), c, inputs, epilogue)

    @classmethod
    def convolving(
        cls,
        image: Storage,
        weights: Storage,
        out_dtype: DType,
        sliding: Sliding,
        inputs: Sequence[Storage],
        epilogue: Epilogue,
        mode: Mode = Mode.PLAIN,
    ) -> "Problem":
        """The product that a convolution is. Each image is one of the batch, and its pixels are C's columns.

        That makes C row-major, as NCHW is. Its kernel computes the transposed product, so that the image is A.
        """
        if len(image.shape) != 4 or len(weights.shape) != 4 or image.shape[1] != weights.shape[1]:
            raise InputError(f"a convolution takes an N×C×H×W image and F×C×H×W weights, not {image} and {weights}")
        if any(x != Storage(x.shape, x.dtype) for x in (image, weights, *inputs)):
            raise UnsupportedError("a convolution's operands must be dense and row-major")
        if factor_buffers(mode) > 2 or image.dtype.bits < 8:
            raise UnsupportedError(f"the im2col load cannot feed {mode.describe(weights.dtype, image.dtype)}")
        (images, channels), filters = image.shape[:2], weights.shape[0]
        convolution = Convolution(channels, (image.rows, image.cols), (weights.rows, weights.cols), sliding)
        depth, pixels = convolution.depth(image.dtype.c0), math.prod(convolution.out_size)

        def by_pixel(operand: Storage) -> Storage:
            shape = (1,) * (4 - len(operand.shape)) + operand.shape
            if shape[2:] not in ((1, 1), convolution.out_size):
                raise UnsupportedError(f"the epilogue input {operand} must span both H and W of the result, or neither")
            return Storage((*shape[:2], math.prod(shape[2:])), operand.dtype)

        a, b = Storage((filters, depth), weights.dtype), Storage((images, depth, pixels), image.dtype, Layout.ZN)
        c = Storage((images, filters, pixels), out_dtype)
        return cls(a, b, c, tuple(map(by_pixel, inputs)), epilogue, mode, convolution)

    @property
    def result(self) -> Storage:
        """C in the shape that the user sees."""
        return replace(self.c, shape=(self.batch, self.m, *self.convolution.out_size)) if self.convolution else self.c

    @property
    def batch(self) -> int:
        return self.c.batch

    @property
    def m(self) -> int:
        return self.c.rows

    @property
    def n(self) -> int:
        return self.c.cols

    @property
    def k(self) -> int:
        return self.a.cols

    @property
    def accumulator(self) -> DType:
        return self.a.dtype.accumulator

    @property
    def can_be_transposed(self) -> bool:
        return self.mode is not Mode.SPARSE

    @property
    def must_be_transposed(self) -> bool:
        """Whether a kernel can only compute Cᵀ = Bᵀ·Aᵀ: a matmul writes rows, and a convolution's image must be A."""
        return self.c.layout.lines_are_rows if self.convolution else not self.c.layout.lines_are_rows

    @property
    def transposed(self) -> "Problem":
        """Cᵀ = Bᵀ·Aᵀ, on the same bytes."""
        inputs = tuple(operand.transposed for operand in self.inputs)
        return replace(self, a=self.b.transposed, b=self.a.transposed, c=self.c.transposed, inputs=inputs)

    @cached_property
    def _matrices(self) -> tuple[Storage, Storage]:
        a, b = self.a.effective, self.b.effective
        if self.k == 1 and a.dtype.bits >= 8:  # Each is one line then, even where it is a single element.
            a, b = (
                x if x.layout.is_fractal or not x.is_dense else replace(x, layout=layout)
                for x, layout in ((a, Layout.COL), (b, Layout.ROW))
            )
        return a, b

    @cached_property
    def factors(self) -> tuple[Factor, Factor]:
        a, b = self._matrices
        return Factor("a", a.dtype, a.layout, self.mode), Factor("b", b.dtype, b.layout, self.mode)

    @cached_property
    def auxiliaries(self) -> dict[str, Storage]:
        """The scales or indices."""
        return {
            part.name: Storage(_thinned(matrix, factor, part.k_per_element), part.dtype, factor.layout_along_k)
            for factor, matrix in zip(self.factors, (self.a, self.b), strict=True)
            if (part := factor.auxiliary)
        }

    @property
    def operands(self) -> tuple[Storage, ...]:
        """The arrays that the op takes, in order. A convolution's inputs have H and W as one axis."""
        if conv := self.convolution:
            image = Storage((self.batch, conv.channels, *conv.size), self.b.dtype)
            return image, Storage((self.m, conv.channels, *conv.filter), self.a.dtype), *self.inputs
        b = replace(self.b, shape=_thinned(self.b, self.factors[1], 2)) if self.mode is Mode.SPARSE else self.b
        return self.a, b, *self.auxiliaries.values(), *self.inputs

    @property
    def tables(self) -> dict[int, Table]:
        """The operands that steer the kernel, by their position."""
        return {}

    @cached_property
    def buffers(self) -> dict[str, Storage]:
        """The kernel's buffers, by name and in order, as the kernel sees them."""
        a, b = self._matrices
        factors = {"a": a, "b": self.operands[1] if self.mode is Mode.SPARSE else b, **self.auxiliaries}
        if self.convolution:  # Each image and each filter is a matrix, with a column for each channel.
            image, weights, *_ = (self if self.must_be_transposed else self.transposed).operands
            factors = {"a": _by_channel(image), "b": _by_channel(weights)}
        inputs = {f"in{i}": operand for i, operand in enumerate(self.inputs)}
        return (factors if self.k else {}) | inputs | {"c": self.c}

    @cached_property
    def signature(self) -> Signature:
        operands = tuple(
            Operand(name, storage.dtype, self._input_layout(storage) if name.startswith("in") else storage.layout)
            for name, storage in self.buffers.items()
        )
        return Signature(
            operands, self.accumulator, self.epilogue, self.batch != 1, self.mode, self.convolution is not None
        )

    @property
    def parameters(self) -> dict[str, int]:
        """The launch parameters that come from the problem."""
        parameters = {"batch": self.batch, "m": self.m, "n": self.n, "k": self.k}
        for name, storage in self.buffers.items():
            parameters[f"{name}_stride"] = storage.stride
            parameters[f"{name}_batch_stride"] = storage.matrix_size if storage.batch > 1 else 0
        if self.convolution:
            parameters |= {"channels": self.convolution.channels, **self.convolution.window._asdict()}
        return parameters

    def _input_layout(self, operand: Storage) -> Layout:
        if operand.is_dense and not operand.layout.is_fractal:
            broadcasts = {(True, True): Layout.SCALAR, (True, False): Layout.PER_COL, (False, True): Layout.PER_ROW}
            return broadcasts.get((operand.rows == 1, operand.cols == 1), operand.layout)
        if (operand.rows, operand.cols) != (self.m, self.n):
            raise InputError(f"the epilogue input {operand} is broadcast, so it must be dense and plain")
        return operand.layout


def factor_buffers(mode: Mode) -> int:
    """How many arrays hold A and B."""
    return {Mode.MX: 4, Mode.SPARSE: 3}.get(mode, 2)


def exchange_factors(operands: Sequence[T], mode: Mode) -> list[T]:
    """The operands of the transposed product."""
    exchanged = list(operands)
    for first in range(0, min(factor_buffers(mode), len(operands)) - 1, 2):  # A with B, and their scales likewise.
        exchanged[first], exchanged[first + 1] = operands[first + 1], operands[first]
    return exchanged


def _joins(operand: Storage, c: Storage) -> bool:
    """Whether it is one matrix for the whole batch, or has the batch's own axes."""
    own, batch = (list(dropwhile(lambda size: size == 1, x.shape[:-2])) for x in (operand, c))
    return own in ([], batch)


def _by_channel(array: Storage) -> Storage:
    count, channels, height, width = array.shape
    return Storage((count, height * width, channels), array.dtype, Layout.COL)


def _thinned(matrix: Storage, factor: Factor, k_per_element: int) -> tuple[int, ...]:
    side, depth = factor.orient(matrix.rows, matrix.cols)
    return *matrix.shape[:-2], *factor.orient(side, depth // k_per_element)
