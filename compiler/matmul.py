"""A matmul as users describe it."""

from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property

from ..dialects.attributes import convert, field_types
from ..dialects.epilogue import Epilogue
from ..dialects.errors import InputError, LimitError
from ..dialects.machine import F32, I32, Layout, dtype_named
from ..dialects.problem import Problem
from ..dialects.storage import Storage

MAX_EXTENT = 2**31 - 1

_LAYOUTS = (Layout.ROW, Layout.COL, Layout.NZ, Layout.ZN)
_SCALES = {"tensor": (), "channel": ("n",), "token_channel": ("m", "n")}


@dataclass(frozen=True)
class Matmul:
    """`C = relu(A @ B * scale + bias)`, for A of M×K and B of K×N, summed in f32 or i32.

    A program for it takes `a`, `b`, then the scales and the bias, where there are any.
    """

    m: int
    n: int
    k: int
    _: KW_ONLY
    dtype: str = "f16"
    dtype_b: str | None = None
    """B's type, where it is not A's."""
    out_dtype: str | None = None
    """By default `dtype`, or i32 for integers."""
    layout_a: str = "row"
    """How A lies in GM: row, col, nz, or zn (the nz of its transpose)."""
    layout_b: str = "row"
    layout_c: str = "row"
    stride_a: int | None = None
    """Elements from one row (or column) of A to the next, where they do not follow each other."""
    stride_b: int | None = None
    stride_c: int | None = None
    batch: int | None = None
    """The size of a leading axis on A, B and C."""
    shared: str | None = None
    """`a` or `b`: the operand that has no batch axis."""
    scale: str | None = None
    """`tensor` (a scalar), `channel` (a vector over N) or `token_channel` (one over M, then one over N); in f32."""
    bias: bool = False
    """Whether a vector over N is added. It is f32, or i32 for an integer product with no scale."""
    relu: bool = False

    def __post_init__(self) -> None:
        kinds = field_types(Matmul)
        for name in (field.name for field in fields(self)):
            value = convert(name, getattr(self, name), kinds[name])
            object.__setattr__(self, name, value)
            if isinstance(value, int) and value < 0:
                raise InputError(f"{name} is {value}, and cannot be negative")
            if isinstance(value, int) and value > MAX_EXTENT:
                raise LimitError(f"{name} is {value:,}, and the limit is {MAX_EXTENT:,}")
        for name in ("layout_a", "layout_b", "layout_c"):
            _check_choice(name, getattr(self, name), _LAYOUTS)
        _check_choice("shared", self.shared, (None, "a", "b"))
        _check_choice("scale", self.scale, (None, *_SCALES))
        _ = self.problem

    @cached_property
    def problem(self) -> Problem:
        dtype = dtype_named(self.dtype)
        out_dtype = dtype_named(self.out_dtype) if self.out_dtype else dtype if dtype.is_float else I32

        def batched(name: str, *shape: int) -> tuple[int, ...]:
            return shape if self.batch is None or self.shared == name else (self.batch, *shape)

        a = Storage(batched("a", self.m, self.k), dtype, Layout(self.layout_a), self.stride_a)
        b_dtype = dtype_named(self.dtype_b or self.dtype)
        b = Storage(batched("b", self.k, self.n), b_dtype, Layout(self.layout_b), self.stride_b)
        c = Storage(batched("c", self.m, self.n), out_dtype, Layout(self.layout_c), self.stride_c)

        inputs: list[Storage] = []
        epilogue = Epilogue()
        if self.scale:
            shapes = {"m": batched("a", self.m, 1), "n": (self.n,)}
            inputs = [Storage(shapes[axis], F32) for axis in _SCALES[self.scale]] or [Storage((), F32)]
            for index in reversed(range(len(inputs))):
                epilogue = epilogue.then("mul", f"in{index}")
        if self.bias:
            epilogue = epilogue.then("add", f"in{len(inputs)}")
            inputs.append(Storage((self.n,), F32 if self.scale else dtype.accumulator))
        if self.relu:
            epilogue = epilogue.then("max", 0.0)
        return Problem(a, b, c, tuple(inputs), epilogue)

    @property
    def argument_shapes(self) -> list[tuple[int, ...]]:
        """The shapes of the arrays that a program takes. A scale over M comes as a vector, not a column."""
        problem = self.problem
        shapes = [storage.shape for storage in (problem.a, problem.b, *problem.inputs)]
        if self.scale == "token_channel":
            shapes[2] = shapes[2][:-1]
        return shapes


def _check_choice(name: str, value: str | None, choices: tuple[str | None, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} is one of {', '.join(filter(None, choices))}, not {value!r}")
