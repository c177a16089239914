"""A matmul as users describe it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from ...dialects.errors import InputError
from ...dialects.machine import F16, F32, SCALE, Layout, Mode
from ...dialects.machine.quantisation import always_saturates
from ...dialects.spec.problem import Problem, factor_buffers
from ...dialects.spec.storage import Storage
from .description import Description, Shape, check_choice

_LAYOUTS = (Layout.ROW, Layout.COL, Layout.NZ, Layout.ZN)


@dataclass(frozen=True)
class Matmul(Description):
    """`C = relu(A @ B * scale + bias)`, for A of M×K and B of K×N, summed in f32 or i32.

    A program for it takes `a` and `b`; in `mx` mode their scales, or in `sparse` mode B's indices; and then the f32
    scales and the bias, where there are any.
    """

    m: int
    n: int
    k: int
    _: KW_ONLY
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
    fixpipe_scale: bool = False
    """Makes a `channel` scale what Fixpipe can apply: positive, cut to 10 mantissa bits, and after the bias.

    An integer product then gives f16 by default, and a float result saturates instead of overflowing.
    """

    def _problem(self) -> Problem:
        for name in ("layout_a", "layout_b", "layout_c"):
            check_choice(name, getattr(self, name), _LAYOUTS)
        check_choice("shared", self.shared, (None, "a", "b"))
        scales = {None: [], "tensor": [()], "channel": [(self.n,)]}
        scales |= {"token_channel": [self._batched("a", self.m, 1), (self.n,)]}
        check_choice("scale", self.scale, tuple(scales))
        if self.fixpipe_scale and self.scale != "channel":
            raise InputError("fixpipe_scale needs scale='channel'; repeat a per-tensor scale for each channel")

        (a_type, b_type, c_type), mode = self._types, Mode(self.mode)
        if self.fixpipe_scale and not (self.out_dtype or a_type.is_float):
            c_type = F16
        a = Storage(self._batched("a", self.m, self.k), a_type, Layout(self.layout_a), self.stride_a)
        b = Storage(self._batched("b", self.k, self.n), b_type, Layout(self.layout_b), self.stride_b)
        c = Storage(self._batched("c", self.m, self.n), c_type, Layout(self.layout_c), self.stride_c)
        factors = [Storage(shape, SCALE if self.fixpipe_scale else F32) for shape in scales[self.scale]]
        inputs, epilogue = self._epilogue(factors, (self.n,), bias_first=self.fixpipe_scale)
        if self.fixpipe_scale and always_saturates(a_type.accumulator, c_type):
            epilogue = epilogue.clamped(c_type.largest)
        return Problem(a, b, c, tuple(inputs), epilogue, mode)

    def _batched(self, name: str, *shape: int) -> Shape:
        return shape if self.batch is None or self.shared == name else (self.batch, *shape)

    @property
    def operands(self) -> Sequence[Storage]:
        return self.problem.operands

    @property
    def argument_shapes(self) -> list[Shape]:
        shapes, first_input = [storage.shape for storage in self.operands], factor_buffers(self.problem.mode)
        if self.scale == "token_channel":
            shapes[first_input] = shapes[first_input][:-1]
        return shapes
