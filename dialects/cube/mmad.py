"""The multiply."""

from collections.abc import Iterator

from xdsl.dialects.builtin import MemRefType, UnitAttr
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, opt_operand_def, opt_prop_def

from ..machine import E8M0, U2, Layout, Memory, Mode, Pipe
from ..support.instruction import Instruction, dtype_of, require, require_memory, require_pointer
from ..support.limits import Limit, Values
from ..support.syntax import INDEX, SEGMENTS, operation
from .loads import auxiliary_address

MAX_MMAD_EXTENT = 4095
UNIT_FLAG_KEEP, UNIT_FLAG_FLIP = 2, 3
"""Both wait until each block of L0C has been handed to their pipe. Only the second then hands the block over."""
SMALL_MMAD_FRACTALS = 10
"""Mmads into one tile need a barrier between them if the tile has fewer whole fractals than this."""
_MX_FP8_ALIGNMENT = 1024


def unit_flag_limit(value: Values, unit_flag: SSAValue) -> Limit:
    mode = value(unit_flag)
    return Limit("unit_flag", mode, UNIT_FLAG_FLIP, UNIT_FLAG_KEEP, when=mode != 0)


@operation("$a `,` $b `into` $c", "type($a) `,` type($b) `into` type($c)")
class MmadOp(Instruction):
    """`c += a @ b` if `accumulate` is not zero, and else `c = a @ b + bias`. The layouts follow from `m`, `n` and `k`.

    - With `a_scales` and `b_scales` it is MmadMx, and with `b_index` MmadWithSparse, whose `k` is that of A.
    - `hf32` rounds f32 inputs to fewer bits, with ties to even or, with `ties_away`, away from zero.
    - If `m` is 1, A is `k` elements in a row, unless it is sparse or `no_gemv` is set.
    - With `k_align`, A's K is laid out in multiples of 16, as a transposing load of f32 leaves it.

    For example:

        cube.mmad %a, %b into %c m(%m) n(%n) k(%k) accumulate(%later) unit_flag(%mode)
          : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
    """

    name = "cube.mmad"
    a = operand_def(MemRefType)
    b = operand_def(MemRefType)
    c = operand_def(MemRefType)
    m = operand_def(INDEX)
    n = operand_def(INDEX)
    k = operand_def(INDEX)
    accumulate = operand_def(INDEX)
    unit_flag = opt_operand_def(INDEX)
    a_scales = opt_operand_def(MemRefType)
    b_scales = opt_operand_def(MemRefType)
    b_index = opt_operand_def(MemRefType)
    bias = opt_operand_def(MemRefType)
    k_align = opt_prop_def(UnitAttr)
    hf32 = opt_prop_def(UnitAttr)
    ties_away = opt_prop_def(UnitAttr)
    no_gemv = opt_prop_def(UnitAttr)
    irdl_options = SEGMENTS

    @property
    def mode(self) -> Mode:
        if self.a_scales:
            return Mode.MX
        if self.b_index:
            return Mode.SPARSE
        return Mode.HF32 if self.hf32 else Mode.PLAIN

    @property
    def pipe(self) -> Pipe:
        return Pipe.M

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return self.a, self.b, self.c, *filter(None, (self.a_scales, self.b_scales, self.b_index, self.bias))

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.c,)

    def verify_operands(self) -> None:
        require_memory("A", self.a, Memory.L0A)
        require_memory("B", self.b, Memory.L0B)
        require_memory("the accumulator", self.c, Memory.L0C)
        a, b, c, arch = dtype_of(self.a), dtype_of(self.b), dtype_of(self.c), self.arch
        require((self.a_scales is None) == (self.b_scales is None), "MX scales come for both operands or for neither")
        require(sum(map(bool, (self.a_scales, self.b_index, self.hf32))) < 2, "MX, sparse and hf32 exclude each other")
        require(arch.k_per_cycle(self.mode, a, b), f"architecture {arch} cannot multiply {self.mode.describe(a, b)}")
        require(c == a.accumulator, f"{a} accumulates in {a.accumulator}, not {c}")
        require_pointer("A's scales", self.a_scales, E8M0, Memory.L0A_MX)
        require_pointer("B's scales", self.b_scales, E8M0, Memory.L0B_MX)
        require_pointer("B's indices", self.b_index, U2, Memory.L0B_INDEX)
        require_pointer("the bias", self.bias, c, Memory.BT)
        require(not self.bias or a.takes_bias, f"a product of {a} takes no bias")
        require(self.hf32 or not self.ties_away, "ties_away needs hf32")
        require(not self.no_gemv or arch.can_disable_gemv, f"architecture {arch} cannot turn GEMV mode off")

    def objections(self) -> Iterator[str]:
        yield from super().objections()
        if self.k_align and self.arch.l0a_layout is not Layout.ZZ:
            yield f"has k_align, which architecture {self.arch} does not allow"
        if self.k_align and self.b_index:
            yield "has k_align, which a sparse product does not allow"

    def limits(self, value: Values) -> Iterator[Limit]:
        for name, multiple in (("m", 1), ("n", 1), ("k", self.mode.k_multiple)):
            yield Limit(name, value(getattr(self, name)), MAX_MMAD_EXTENT, multiple=multiple)
        for name, operand, auxiliary in (("A", self.a, self.a_scales), ("B", self.b, self.b_scales or self.b_index)):
            if auxiliary:
                yield auxiliary_address(value, operand, auxiliary)
            if self.mode is Mode.MX and dtype_of(operand).bits == 8:
                yield Limit(f"{name}'s address", value(operand), multiple=_MX_FP8_ALIGNMENT)
        if self.bias and self.b_index:
            yield Limit("the bias's address", value(self.bias), 0, because="MmadWithSparse takes no other")
        if self.unit_flag:
            yield unit_flag_limit(value, self.unit_flag)
