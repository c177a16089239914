"""A matmul as users describe it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

from ...dialects.errors import InputError
from ...dialects.machine import F16, F32, SCALE, Layout, Mode, round_up
from ...dialects.machine.quantisation import always_saturates
from ...dialects.spec.form import Form, GroupList, Scales
from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.problem import Problem
from ...dialects.spec.storage import Storage
from .description import Description, Shape, check_choice
from .gates import GATES

_LAYOUTS = (Layout.ROW, Layout.COL, Layout.NZ, Layout.ZN)
_WEIGHT_ONLY, _BLOCK = "weight_only", "block"


@dataclass(frozen=True)
class Matmul(Description):
    """`C = relu(A @ B * scale + bias)`, for A of M×K and B of K×N, summed in f32 or i32.

    A program for it takes `a` and `b`; in `mx` or `block` mode their scales, in `weight_only` mode B's scales and
    offsets, or in `sparse` mode B's indices; and then the f32 scales and the bias, where there are any. With `groups`
    it also takes `group_sizes=`. In `mx` mode, K is padded to a multiple of 64, as `quantize_mx` pads the operands.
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
    groups: int | None = None
    """The number of experts. B, its scales and the bias have one for each, and A's rows are sorted by expert."""
    group_list: str = "counts"
    """`counts` for `group_sizes=`, the rows of each group; or `ends` for `group_ends=`, their running total."""
    scale_group: int | None = None
    """In `weight_only` mode, the depth of K that shares a scale: a multiple of 32, or by default all of K."""
    offsets: bool = False
    """In `weight_only` mode, whether a value is added to each weight before its scale: minus the zero point."""
    gate: str | None = None
    """`silu`, `gelu` or `gelu_tanh`. It activates the first half of the columns, which multiplies the second."""

    @property
    def _modes(self) -> tuple[str, ...]:
        return *Mode, _WEIGHT_ONLY, _BLOCK

    def _problem(self) -> Problem:
        for name in ("layout_a", "layout_b", "layout_c"):
            check_choice(name, getattr(self, name), _LAYOUTS)
        check_choice("shared", self.shared, (None, "a", "b"))
        check_choice("gate", self.gate, (None, *GATES))
        check_choice("group_list", self.group_list, (GroupList.COUNTS, GroupList.ENDS))
        tokens, channels = self._batched("a", self.m, 1), (self.n,) if self.groups is None else (self.groups, 1, self.n)
        scales = {
            None: [],
            "tensor": [()],
            "channel": [channels],
            "token": [tokens],
            "token_channel": [tokens, channels],
        }
        check_choice("scale", self.scale, tuple(scales))
        if self.fixpipe_scale and self.scale != "channel":
            raise InputError("fixpipe_scale needs scale='channel'; repeat a per-tensor scale for each channel")

        (a_type, b_type, c_type), form = self._types, self._form
        mode = Mode.PLAIN if self.mode in (_WEIGHT_ONLY, _BLOCK) else Mode(self.mode)
        k = round_up(self.k, mode.k_multiple) if mode is Mode.MX else self.k
        if (self.gate or form.scales.follow_multiply) and not (self.out_dtype or c_type.is_float):
            c_type = F32
        if self.fixpipe_scale and not (self.out_dtype or a_type.is_float):
            c_type = F16
        a = Storage(self._batched("a", self.m, k), a_type, Layout(self.layout_a), self.stride_a)
        b_shape = self._batched("b", k, self.n) if self.groups is None else (self.groups, k, self.n)
        b = Storage(b_shape, b_type, Layout(self.layout_b), self.stride_b)
        cols = self.n // 2 if self.gate else self.n
        c = Storage(self._batched("c", self.m, cols), c_type, Layout(self.layout_c), self.stride_c)
        factors = [Storage(shape, SCALE if self.fixpipe_scale else F32) for shape in scales[self.scale]]
        sums = F32 if form.scales.follow_multiply else None
        inputs, epilogue = self._epilogue(factors, channels, bias_first=self.fixpipe_scale, sums=sums)
        if self.fixpipe_scale and always_saturates(a_type.accumulator, c_type):
            epilogue = epilogue.clamped(c_type.largest)
        if form == Form() and not self.gate:
            return Problem(a, b, c, tuple(inputs), epilogue, mode)
        layer = LayerProblem(a, b, c, tuple(inputs), epilogue, mode, form=form, gate=GATES.get(self.gate or ""))
        return replace(layer, extras=tuple(layer.wanted_extras.values()))

    @property
    def _form(self) -> Form:
        """Under an integer A a weight cannot be scaled before the multiply, so each group's sum is."""
        (a_type, b_type, _), scales = self._types, Scales.BLOCKS if self.mode == _BLOCK else Scales.NONE
        if self.mode == _WEIGHT_ONLY:
            if self.dtype_b is None:
                raise InputError("weight_only mode needs dtype_b, the type of the quantised weights")
            scales = Scales.WEIGHTS if a_type.is_float else Scales.SUMS
        if self.fixpipe_scale and (self.gate or scales.follow_multiply):
            raise InputError("fixpipe_scale cannot be combined with a gate, or with scales on partial sums")
        if self.groups is None and self.group_list != GroupList.COUNTS:
            raise InputError("group_list needs groups")
        groups = GroupList.NONE if self.groups is None else GroupList(self.group_list)
        widens = scales is Scales.WEIGHTS or (scales is Scales.SUMS and a_type != b_type)
        return Form(groups, widens, scales, self.scale_group or 0, self.offsets)

    def _batched(self, name: str, *shape: int) -> Shape:
        return shape if self.batch is None or self.shared == name else (self.batch, *shape)

    @property
    def operands(self) -> Sequence[Storage]:
        return self.problem.operands

    @property
    def argument_shapes(self) -> list[Shape]:
        shapes = [storage.shape for storage in self.operands]
        first_input = len(shapes) - len(self.problem.inputs)
        for number, shape in enumerate(shapes[first_input:], first_input):
            if number == first_input and self.scale in ("token", "token_channel"):
                shapes[number] = shape[:-1]
            elif self.groups is not None and shape:
                shapes[number] = self.groups, self.n
        return shapes
