"""What one kernel computes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from .convolution import Convolution, Sliding
from .epilogue import Epilogue
from .errors import InputError, UnsupportedError
from .machine import DType, Layout
from .storage import Storage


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
    """The kernel's buffers in order: `a` and `b` unless K is zero, `in0`, `in1`, ..., and `c`."""
    accumulator: DType
    epilogue: Epilogue
    is_batched: bool


@dataclass(frozen=True)
class Problem:
    """`c = epilogue(a @ b, *inputs)`, where the operands broadcast against `c` over its batch and the inputs fully."""

    a: Storage
    b: Storage
    c: Storage
    inputs: tuple[Storage, ...] = ()
    epilogue: Epilogue = field(default_factory=Epilogue)
    convolution: Convolution | None = None

    def __post_init__(self) -> None:
        a, b, c = self.a, self.b, self.c
        if (a.cols, a.rows, b.cols) != (b.rows, c.rows, c.cols) or {a.batch, b.batch} - {1, c.batch}:
            raise InputError(f"the shapes do not match: {a} times {b} does not give {c}")
        for operand in self.inputs:
            if operand.rows not in (1, c.rows) or operand.cols not in (1, c.cols) or operand.batch not in (1, c.batch):
                raise InputError(f"the epilogue input {operand} does not broadcast to {c}")
        self.epilogue.types(self.accumulator, [operand.dtype for operand in self.inputs])

    def __str__(self) -> str:
        types = self.a.dtype.name + f"·{self.b.dtype}" * (self.b.dtype != self.a.dtype)
        sizes = f"{self.batch} of " * (self.batch != 1) + f"{self.m}×{self.n}×{self.k}"
        return f"{sizes} {types}→{self.c.dtype} {self.a.layout}/{self.b.layout}"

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
    ) -> "Problem":
        """The product that a convolution is. Each image is one of the batch, and its pixels are C's columns."""
        if len(image.shape) != 4 or len(weights.shape) != 4 or image.shape[1] != weights.shape[1]:
            raise InputError(f"a convolution takes an N×C×H×W image and F×C×H×W weights, not {image} and {weights}")
        if any(x != Storage(x.shape, x.dtype) for x in (image, weights, *inputs)):
            raise UnsupportedError("a convolution's operands must be dense and row-major")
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
        return cls(a, b, c, tuple(map(by_pixel, inputs)), epilogue, convolution=convolution)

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
    def transposed(self) -> "Problem":
        """Cᵀ = Bᵀ·Aᵀ, on the same bytes."""
        inputs = tuple(operand.transposed for operand in self.inputs)
        return replace(self, a=self.b.transposed, b=self.a.transposed, c=self.c.transposed, inputs=inputs)

    @cached_property
    def buffers(self) -> dict[str, Storage]:
        """The kernel's buffers, by name and in order, as the kernel sees them."""
        a, b = self.a.effective, self.b.effective
        if self.k == 1:  # Each is one line then, even where it is a single element.
            a, b = (
                x if x.layout.is_fractal or not x.is_dense else replace(x, layout=layout)
                for x, layout in ((a, Layout.COL), (b, Layout.ROW))
            )
        factors = {"a": a, "b": b} if self.k else {}
        return factors | {f"in{i}": operand for i, operand in enumerate(self.inputs)} | {"c": self.c}

    @cached_property
    def signature(self) -> Signature:
        operands = tuple(
            Operand(name, storage.dtype, self._input_layout(storage) if name.startswith("in") else storage.layout)
            for name, storage in self.buffers.items()
        )
        return Signature(operands, self.accumulator, self.epilogue, is_batched=self.batch != 1)

    @property
    def parameters(self) -> dict[str, int]:
        """The launch parameters that come from the problem."""
        parameters = {"batch": self.batch, "m": self.m, "n": self.n, "k": self.k}
        for name, storage in self.buffers.items():
            parameters[f"{name}_stride"] = storage.stride
            parameters[f"{name}_batch_stride"] = storage.matrix_size if storage.batch > 1 else 0
        return parameters

    def _input_layout(self, operand: Storage) -> Layout:
        if operand.is_dense and not operand.layout.is_fractal:
            broadcasts = {(True, True): Layout.SCALAR, (True, False): Layout.PER_COL, (False, True): Layout.PER_ROW}
            return broadcasts.get((operand.rows == 1, operand.cols == 1), operand.layout)
        if (operand.rows, operand.cols) != (self.m, self.n):
            raise InputError(f"the epilogue input {operand} is broadcast, so it must be dense and plain")
        return operand.layout
