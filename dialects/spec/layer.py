"""The products of a language model's layers: grouped, quantised or gated."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, UnsupportedError
from ..machine import BF16, F16, F32, I8, I64, DType, Layout, Mode, ceil_div
from .epilogue import Epilogue
from .form import SCALE_BLOCK, Form, GroupList, Scales
from .problem import Problem, Signature, factor_buffers
from .storage import Storage
from .table import Table


@dataclass(frozen=True)
class Routing(Table):
    """The list that shares `rows` among `groups`."""

    kind: GroupList
    groups: int
    rows: int

    @property
    def even_sizes(self) -> list[int]:
        """All rows, as evenly as they go."""
        size, remainder = divmod(self.rows, self.groups)
        return [size + (group < remainder) for group in range(self.groups)]

    @property
    def assumed(self) -> list[int]:
        return np.cumsum(self.even_sizes).tolist() if self.kind is GroupList.ENDS else self.even_sizes

    def sizes(self, values: NDArray[Any]) -> list[int]:
        entries: list[int] = values.tolist()
        if self.kind is GroupList.COUNTS:
            return entries
        return [end - start for start, end in zip([0, *entries], entries, strict=False)]

    def check(self, values: NDArray[Any]) -> None:
        sizes = self.sizes(values)
        if (least := min(sizes)) < 0:
            raise InputError(f"{self.kind.argument} gives group {sizes.index(least)} a negative size, {least:,} rows")
        if sum(sizes) > self.rows:
            raise InputError(f"{self.kind.argument} covers {sum(sizes):,} rows, and M is {self.rows:,}")


@dataclass(frozen=True)
class LayerProblem(Problem):
    """`c = gate(epilogue(a @ b, *inputs))`, where `form` says how B is picked and scaled.

    - With groups, B and its scales have a leading axis, and so may an input of one row. Rows in no group are zero.
    - With a gate, C has half of the product's `n` columns. The gate's `acc` is the first half, and `in0` the second.
    """

    form: Form = field(default_factory=Form)
    gate: Epilogue | None = None
    extras: tuple[Storage, ...] = ()
    """The operands that `form` adds, in the order of `wanted_extras`."""

    def __post_init__(self) -> None:
        a, b, c, form = self.a, self.b, self.c, self.form
        if self.gate is not None and self.n % 2:
            raise InputError(f"a gate joins two halves of the product, so N must be even; it is {self.n}")
        if (a.cols, a.rows, self.half) != (b.rows, c.rows, c.cols) or (form.paired and self.gate is None):
            raise InputError(f"the shapes do not match: {a} times {b} does not give {c}")
        if self.is_grouped and (len(b.shape) != 3 or b.batch < 1):
            raise InputError(f"with groups, B has a matrix for each of at least one, and it is {b}")
        if reason := self._unsupported():
            raise UnsupportedError(reason)
        wanted = self.wanted_extras
        for given, (name, storage) in zip(self.extras, wanted.items(), strict=False):
            is_plain = not given.layout.is_fractal
            matches = (given.shape, given.dtype) == (storage.shape, storage.dtype) and is_plain
            if not (given == storage if name == "up" else matches):
                raise InputError(f"{name} must be {storage}, not {given} in {given.layout} layout")
        for operand in self.inputs:
            if operand.batch != 1 and (operand.batch, operand.rows) != (b.batch, 1):
                raise InputError(f"the epilogue input {operand} must be one matrix, or one row for each group")
        Problem(a, self._multiplied_b, self._sums, self._single_inputs, self.epilogue, self.mode)
        if self.gate is not None:
            self.gate.types(self.before_gate, [self.before_gate])

    def _unsupported(self) -> str | None:
        a, b, form = self.a, self.b, self.form
        if not self.k:
            return "a grouped, quantised or gated product needs K of at least 1"
        if a.batch != 1 or self.c.batch != 1 or (b.batch != 1 and not self.is_grouped):
            return "a grouped, quantised or gated product has no batch; fold it into M"
        if self.c.layout is not Layout.ROW or (self.is_grouped and a.layout is not Layout.ROW):
            return "a grouped, quantised or gated product writes C in row layout, and a grouped one reads A so too"
        if self.mode is Mode.SPARSE or (self.mode is Mode.MX and self.is_grouped):
            return f"{self.mode} mode cannot be combined with {'groups' if self.is_grouped else 'a gate or scales'}"
        if self.mode is not Mode.PLAIN and (form.widens or form.paired or form.scales is not Scales.NONE):
            return f"{self.mode} mode takes no other scales, and only one B"
        if form.widens and (a.dtype not in (F16, BF16, I8) or b.dtype.bits >= a.dtype.bits):
            return f"weights are widened from a narrower type to f16, bf16 or i8, not from {b.dtype} to {a.dtype}"
        if form.widens and b.dtype.is_float and not a.dtype.is_float:
            return f"{b.dtype} weights need A in f16 or bf16"
        if form.scales is Scales.BLOCKS and a.dtype.bits != 8:
            return f"block scales are for i8 or fp8 operands, not {a.dtype}"
        if self.gate is not None and not form.paired and self.half % self._split_granule:
            return f"a gate can split this B only at a multiple of {self._split_granule} columns, not at {self.half}"
        if form.widens and b.layout is Layout.ZN and form.scale_group % b.dtype.c0:
            return f"with {b.dtype} weights in zn layout, scale_group must be a multiple of {b.dtype.c0}"
        return None

    @property
    def _split_granule(self) -> int:
        """B's second half must start on a byte, on a panel, and on a block of scales."""
        if self.form.scales is Scales.BLOCKS:
            return SCALE_BLOCK
        if self.b.layout is Layout.NZ:
            return self.b.dtype.c0
        if self.mode is Mode.MX:
            return self.b.dtype.square
        return ceil_div(8, self.b.dtype.bits) if self.b.layout is Layout.ROW else 1

    def __str__(self) -> str:
        form, words = self.form, [super().__str__()]
        if self.is_grouped:
            words.append(f"{self.b.batch} groups")
        if form.scales is not Scales.NONE:
            words.append(f"scales on {form.scales}" + (f" by {form.scale_group}" if form.scale_group else ""))
        return ", ".join([*words, "gated"] if self.gate is not None else words)

    @classmethod
    def of(
        cls, operands: Sequence[Storage], c: Storage, epilogue: Epilogue, mode: Mode, form: Form, gate: Epilogue | None
    ) -> "LayerProblem":
        """From the arrays as they are stored, in the order of `operands`."""
        bare, first = cls(operands[0], operands[1], c, mode=mode, form=form, gate=gate), factor_buffers(mode)
        if len(operands) < (count := first + len(bare.wanted_extras)):
            raise InputError(f"this product takes at least {count} operands, not {len(operands)}")
        problem = replace(bare, extras=tuple(operands[first:count]), inputs=tuple(operands[count:]), epilogue=epilogue)
        if problem.operands != tuple(operands):
            raise InputError(f"the scales must be {' and '.join(map(str, problem.operands[2:first]))}, in nz and zn")
        return problem

    @property
    def is_grouped(self) -> bool:
        return self.form.groups is not GroupList.NONE

    @property
    def is_only_gated(self) -> bool:
        return replace(self.form, paired=False) == Form()

    @property
    def n(self) -> int:
        return 2 * self.b.cols if self.form.paired else self.b.cols

    @property
    def half(self) -> int:
        """C's columns."""
        return self.n if self.gate is None else self.n // 2

    @property
    def accumulator(self) -> DType:
        """What the epilogue starts from."""
        return F32 if self.form.scales.follow_multiply else self.a.dtype.accumulator

    @property
    def before_gate(self) -> DType:
        return self.epilogue.types(self.accumulator, [x.dtype for x in self.inputs])[self.epilogue.result]

    @property
    def can_be_transposed(self) -> bool:
        return False

    @cached_property
    def wanted_extras(self) -> dict[str, Storage]:
        """Each by its name. Scales may also lie in col layout."""
        form, b, wanted = self.form, self.b, dict[str, Storage]()
        stretches = ceil_div(self.k, form.scale_depth or self.k)
        if form.scales is Scales.BLOCKS:
            wanted["a_scales"] = Storage((self.m, stretches), F32)
        cols = ceil_div(b.cols, SCALE_BLOCK) if form.scales is Scales.BLOCKS else b.cols
        scales = Storage((*b.shape[:-2], stretches, cols), F32 if form.scales.follow_multiply else self.a.dtype)
        for name in ("b", "up") if form.paired else ("b",):
            if name == "up":
                wanted[name] = b
            if form.scales is not Scales.NONE:
                wanted[f"{name}_scales"] = scales
            if form.offsets:
                wanted[f"{name}_offsets"] = scales
        if self.is_grouped:
            wanted[form.groups.argument] = Storage((b.batch,), I64)
        return wanted

    @cached_property
    def auxiliaries(self) -> dict[str, Storage]:
        return super().auxiliaries | dict(zip(self.wanted_extras, self.extras, strict=False))

    @property
    def routing(self) -> Routing:
        return Routing(self.form.groups, self.b.batch, self.m)

    @property
    def tables(self) -> dict[int, Table]:
        return {len(self.operands) - len(self.inputs) - 1: self.routing} if self.is_grouped else {}

    @cached_property
    def product(self) -> Problem:
        """The plain matmul whose tiles the cube core sees, with what it might do of the epilogue."""
        if self.gate is not None or self.form.scales.follow_multiply:
            return Problem(self.a, self._multiplied_b, self._sums, mode=self.mode)
        return Problem(self.a, self._multiplied_b, self.c, self._single_inputs, self.epilogue, self.mode)

    @property
    def _multiplied_b(self) -> Storage:
        if self.form.widens:
            return Storage((self.k, self.n), self.a.dtype, self.b.layout.plain)
        return Storage((self.k, self.n), self.b.dtype, self.b.layout)

    @property
    def _sums(self) -> Storage:
        return Storage((self.m, self.n), self.a.dtype.accumulator)

    @property
    def _single_inputs(self) -> tuple[Storage, ...]:
        return tuple(replace(operand, shape=operand.shape[-2:]) for operand in self.inputs)

    @cached_property
    def _matrices(self) -> tuple[Storage, Storage]:
        return self.a, self.b

    @cached_property
    def buffers(self) -> dict[str, Storage]:
        """Scales that are a single row or column are seen in the layout that the kernel reads them in."""
        buffers = dict(super().buffers)
        for name in self.wanted_extras.keys() - {"up"}:
            storage = buffers[name]
            if storage.is_dense and 1 in (storage.rows, storage.cols):
                buffers[name] = replace(storage, layout=Layout.COL if name == "a_scales" else Layout.ROW)
        return buffers

    @cached_property
    def signature(self) -> Signature:
        return replace(super().signature, is_batched=self.is_grouped, form=self.form, gate=self.gate)

    @property
    def parameters(self) -> dict[str, int]:
        return super().parameters | {"batch": self.b.batch}
