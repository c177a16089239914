"""Out of L0C."""

from collections.abc import Iterator

from xdsl.dialects.builtin import MemRefType, UnitAttr
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import SpacedOpaqueSyntaxAttribute, SSAValue
from xdsl.irdl import irdl_attr_definition, operand_def, opt_operand_def, opt_prop_def
from xdsl.utils.str_enum import StrEnum

from ..machine import BLOCK_BYTES, F32, FRACTAL_ROWS, HIF8, SCALE, Memory
from ..machine.codes import FIXPIPE_PARAMETER
from ..machine.quantisation import UNSCALED_MODES
from ..support.instruction import MOVE, Transfer, dtype_of, memory_of, require, require_memory, require_pointer
from ..support.limits import MAX_FIELD, MAX_SIGNED_FIELD, Limit, Values
from ..support.syntax import INDEX, SEGMENTS, operation
from .mmad import MAX_MMAD_EXTENT, unit_flag_limit

_MAX_ROWS_2201 = 8192
"""In an output of rows."""
_F32_MANTISSA_BITS, _F32_MAGNITUDE = 23, 2**31 - 1


class Halves(StrEnum):
    ROWS = "rows"
    COLS = "cols"


@irdl_attr_definition
class HalvesAttr(EnumAttribute[Halves], SpacedOpaqueSyntaxAttribute):
    """How a tile is split between two vector cores: `rows` or `cols`."""

    name = "cube.halves"


@operation(*MOVE)
class FixpipeOp(Transfer):
    """Scales `rows` by `cols` of L0C, applies `relu`, converts them, and writes them to GM, L1 or UB.

    - It writes rows; or columns, with `dn`; or with `nz` fractals that are 16 wide, but 32 for 8-bit types and 8 with
      `channel_split`. `dst_stride` is a line's elements, or with `nz` a panel's lines.
    - `src_stride` is the Mmad's `m`, rounded up to 16. With `dn` it can read every `row_step`-th row.
    - `scale` is the 64-bit parameter for all columns, and `scales` points to one for each. With them, the two types
      give the quantisation mode. `hybrid` picks hifloat8's other rounding.
    - In UB it writes to the first vector core, or the `second`; or with `dual` one half to each.

    For example:

        cube.fixpipe %c to %out rows(%m) cols(%n) src_stride(%m16) dst_stride(%ld) unit_flag(%c3) relu
          : memref<?xf32, "l0c"> to memref<?xf16, "gm">
    """

    name = "cube.fixpipe"
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    dst_stride = operand_def(INDEX)
    unit_flag = opt_operand_def(INDEX)
    row_step = opt_operand_def(INDEX)
    scale = opt_operand_def(INDEX)
    scales = opt_operand_def(MemRefType)
    nz = opt_prop_def(UnitAttr)
    dn = opt_prop_def(UnitAttr)
    channel_split = opt_prop_def(UnitAttr)
    relu = opt_prop_def(UnitAttr)
    hybrid = opt_prop_def(UnitAttr)
    second = opt_prop_def(UnitAttr)
    dual = opt_prop_def(HalvesAttr)
    irdl_options = SEGMENTS

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return (self.src, self.scales) if self.scales else (self.src,)

    @property
    def is_scaled(self) -> bool:
        return bool(self.scale or self.scales)

    @property
    def quantisation(self) -> str | None:
        """The vendor's name for the mode, if there is one."""
        modes = self.arch.scaled_modes if self.is_scaled else UNSCALED_MODES
        name = modes.get((dtype_of(self.src).name, dtype_of(self.dst).name))
        if name is None:
            return None
        prefix = "V" if self.scales else ""
        suffix = "_HYBRID" if self.hybrid else ""
        return prefix + name + suffix

    @property
    def fractal_width(self) -> int:
        """Of an `nz` output."""
        dtype = dtype_of(self.dst)
        return dtype.c0 if dtype.bits == 8 or self.channel_split else FRACTAL_ROWS

    def verify_operands(self) -> None:
        require_memory("the source", self.src, Memory.L0C)
        source, destination = dtype_of(self.src), dtype_of(self.dst)
        require(source == source.accumulator, f"l0c holds f32 or i32, not {source}")
        require(not (self.scale and self.scales), "give one scale or a scale for each column, not both")
        require_pointer("the scales", self.scales, SCALE, Memory.FB)
        scaling = f"with a scale on architecture {self.arch}" if self.is_scaled else "without a scale"
        require(self.quantisation, f"Fixpipe cannot convert {source} to {destination} {scaling}")
        require(not self.hybrid or destination == HIF8, "hybrid is a rounding of hif8")
        self._verify_layout()
        self._verify_destination()

    def _verify_layout(self) -> None:
        require(not (self.nz and self.dn), "nz and dn exclude each other")
        require(not self.dn or self.arch.fixpipe_writes_any_layout, f"architecture {self.arch} has no dn output")
        require(self.dn or not self.row_step, "row_step needs dn")
        if self.channel_split:
            require(self.nz and dtype_of(self.dst) == F32, "channel_split is for f32 in nz layout")
            require(memory_of(self.dst) is Memory.GM, "channel_split is allowed only towards gm")
            require(not self.unit_flag, "channel_split excludes the unit flag")

    def _verify_destination(self) -> None:
        memory = memory_of(self.dst)
        if memory is Memory.L1 and not self.arch.fixpipe_writes_any_layout:
            narrows = dtype_of(self.dst).bits < 32
            require(self.nz and narrows, f"on architecture {self.arch} l1 takes only nz layout, in a narrower type")
        require(memory is Memory.UB or not (self.dual or self.second), "dual and second are for a destination in ub")
        if self.dual:
            is_plain = self.quantisation == "NoQuant" and not (self.relu or self.dn or self.second)
            require(is_plain, "dual excludes conversion, a scale, relu, dn and second")

    def limits(self, value: Values) -> Iterator[Limit]:
        yield from self._size_limits(value)
        yield from self._destination_limits(value)
        if self.unit_flag:
            yield unit_flag_limit(value, self.unit_flag)
        if self.row_step and self.unit_flag:
            yield Limit("row_step under the unit flag", value(self.row_step), 1, lowest=1)
        elif self.row_step:
            yield Limit("row_step", value(self.row_step), MAX_FIELD, lowest=1)
        if self.scale:
            magnitude = value(self.scale) & FIXPIPE_PARAMETER.SCALE_MASK & _F32_MAGNITUDE
            exponent, because = magnitude >> _F32_MANTISSA_BITS, "it may not be infinite, NaN or subnormal"
            yield Limit("a scale with the exponent bits", exponent, 254, lowest=1, when=magnitude != 0, because=because)

    def _size_limits(self, value: Values) -> Iterator[Limit]:
        halves = self.dual and self.dual.data
        most_rows, whole_cols = MAX_FIELD, 1
        if self.nz:
            whole_cols = min(self.fractal_width, FRACTAL_ROWS)
        elif self.dn:
            most_rows = MAX_SIGNED_FIELD
        elif not self.arch.fixpipe_writes_any_layout:
            most_rows = _MAX_ROWS_2201
        if halves is Halves.COLS:
            whole_cols = 2 * FRACTAL_ROWS
        yield Limit("cols", value(self.cols), MAX_MMAD_EXTENT, multiple=whole_cols)
        yield Limit("rows", value(self.rows), most_rows, multiple=2 if halves is Halves.ROWS else 1)
        yield Limit("src_stride", value(self.src_stride), MAX_FIELD, multiple=FRACTAL_ROWS)

    def _destination_limits(self, value: Values) -> Iterator[Limit]:
        dtype, stride = dtype_of(self.dst), value(self.dst_stride)
        writes = (value(self.rows) > 0) & (value(self.cols) > 0)
        yield Limit("dst_stride", stride, (2**32 - 1) // (self.fractal_width if self.nz else 1))
        yield Limit("dst_stride", stride, lowest=1, when=writes, because="even one line needs a stride")
        if memory_of(self.dst) is Memory.GM:
            if self.nz or self.dn:
                because = "only rows may start inside a block"
                yield Limit("the address", value(self.dst), multiple=BLOCK_BYTES, when=writes, because=because)
        elif not self.nz:
            name, because = "rows" if self.dn else "cols", "on the chip a line is whole blocks"
            yield Limit("dst_stride in bytes", dtype.bytes(stride), multiple=BLOCK_BYTES)
            yield Limit(name, value(getattr(self, name)), multiple=dtype.c0, when=writes, because=because)
