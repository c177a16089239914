"""From L1 to the buffers that Mmad and Fixpipe read."""

from abc import ABC
from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import MemRefType, UnitAttr
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, opt_prop_def

from ..machine import E8M0, FRACTAL_BYTES, FRACTAL_ROWS, I8, SCALE, U2, Memory, Mode, round_up
from ..support.instruction import (
    MOVE,
    Move,
    dtype_of,
    memory_of,
    require,
    require_memory,
    require_pointer,
    require_same_dtype,
)
from ..support.limits import MAX_FIELD, MAX_SIGNED_FIELD, Limit, Values
from ..support.syntax import INDEX, operation

MAX_FRACTALS = 255
"""That one load moves in one direction."""


def auxiliary_address(value: Values, operand: SSAValue, auxiliary: SSAValue) -> Limit:
    """The chip derives the address of scales and indices from their operand's, so the IR's must be that one."""
    memory, ratio = memory_of(auxiliary), memory_of(auxiliary).address_ratio
    name = f"the {memory} address, less 1/{ratio} of the {memory_of(operand)} address,"
    return Limit(name, value(auxiliary) - value(operand) // ratio, 0)


class OperandLoad(Move, ABC):
    def verify_operands(self) -> None:
        require_memory("the source", self.src, Memory.L1)
        require_memory("the destination", self.dst, Memory.L0A, Memory.L0B)
        require_same_dtype(self.src, self.dst)


class TileLoad(OperandLoad, ABC):
    lines = operand_def(INDEX)
    depth = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    transpose = opt_prop_def(UnitAttr)

    def padded(self, value: Values) -> tuple[Any, Any]:
        """The lines and the depth that it really moves."""
        dtype = dtype_of(self.src)
        granules = (dtype.square, dtype.square) if self.transpose else (FRACTAL_ROWS, dtype.c0)
        return round_up(value(self.lines), granules[0]), round_up(value(self.depth), granules[1])

    def limits(self, value: Values) -> Iterator[Limit]:
        dtype, src_stride = dtype_of(self.src), value(self.src_stride)
        rows, width = ("depth", "lines") if self.transpose else ("lines", "depth")  # Of the tile as it lies in L1.
        if self.arch.loads_any_tile:
            most = {rows: MAX_FRACTALS * FRACTAL_ROWS, width: MAX_FRACTALS * dtype.c0}
            yield Limit("src_stride", src_stride, MAX_FIELD, multiple=FRACTAL_ROWS)
        else:
            most = {rows: MAX_FIELD, width: MAX_FIELD}
            yield Limit("src_stride", src_stride, MAX_SIGNED_FIELD)
            because = "the convolution load takes src_stride for its image's width, and reads nothing past that"
            yield Limit(f"src_stride less {rows}", src_stride - value(getattr(self, rows)), because=because)
        for name, highest in most.items():
            whole = highest // dtype.square * dtype.square if self.transpose else highest
            yield Limit(name, value(getattr(self, name)), whole)


@operation(*MOVE)
class LoadOp(TileLoad):
    """Loads a whole tile of `lines` by `depth` into L0, in the order that Mmad reads.

    The source is fractals with `src_stride` lines to a panel. With `transpose` its lines run along K, and both
    sizes round up to whole squares. It is LoadData 2D V2 on 3510, and LoadData 3D with a 1×1 filter on 2201.

        cube.load %a_l1 to %a_l0 lines(%m) depth(%k) src_stride(%m16)
          : memref<?xf16, "l1"> to memref<?xf16, "l0a">
    """

    name = "cube.load"

    def verify_operands(self) -> None:
        super().verify_operands()
        if not self.arch.loads_any_tile:
            where = f"on architecture {self.arch} this load"
            require(self.transpose or memory_of(self.dst) is Memory.L0A, f"{where} always transposes into l0b")
            require(not self.transpose or dtype_of(self.src).bits >= 16, f"{where} transposes only 16 and 32 bits")


@operation(*MOVE)
class LoadMxOp(TileLoad):
    """LoadData MX: a `cube.load` that also brings the tile's scales, to 1/16 of the tile's address.

    Scales lie in fractals of 16 lines by 2 scales, along K first. `scales_stride` is the scales that a line has in L1.

        cube.load_mx %a_l1 to %a_l0 src_scales(%s_l1 : memref<?xf8E8M0FNU, "l1">)
          dst_scales(%s_l0 : memref<?xf8E8M0FNU, "l0a_mx">) scales_stride(%c8) lines(%m) depth(%k) src_stride(%m16)
          : memref<?xf8E4M3FN, "l1"> to memref<?xf8E4M3FN, "l0a">
    """

    name = "cube.load_mx"
    src_scales = operand_def(MemRefType)
    dst_scales = operand_def(MemRefType)
    scales_stride = operand_def(INDEX)

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return self.src, self.src_scales

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return self.dst, self.dst_scales

    def verify_operands(self) -> None:
        super().verify_operands()
        dtype = dtype_of(self.src)
        require(self.arch.k_per_cycle(Mode.MX, dtype, dtype), f"architecture {self.arch} has no MX load of {dtype}")
        require_pointer("the scales' source", self.src_scales, E8M0, Memory.L1)
        require_pointer("the scales' destination", self.dst_scales, E8M0, Memory(f"{memory_of(self.dst)}_mx"))

    def limits(self, value: Values) -> Iterator[Limit]:
        yield from super().limits(value)
        yield Limit("scales_stride", value(self.scales_stride), MAX_FIELD, multiple=E8M0.c0)
        yield auxiliary_address(value, self.dst, self.dst_scales)


@operation(*MOVE)
class Load2dOp(OperandLoad):
    """LoadData 2D: `fractals` fractals in one direction. Its strides count fractals.

    cube.load_2d %b_l1 to %b_l0 fractals(%count) src_stride(%c1) dst_stride(%c1)
      : memref<?xf16, "l1"> to memref<?xf16, "l0b">
    """

    name = "cube.load_2d"
    fractals = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    dst_stride = operand_def(INDEX)
    transpose = opt_prop_def(UnitAttr)

    def verify_operands(self) -> None:
        super().verify_operands()
        dtype = dtype_of(self.src)
        require(not self.transpose or dtype.bits == 16, f"a 2D load transposes only 16-bit types, not {dtype}")

    def limits(self, value: Values) -> Iterator[Limit]:
        fractals, dst_stride, is_emulated = value(self.fractals), value(self.dst_stride), self.arch.loads_any_tile
        yield Limit("fractals", fractals, MAX_FRACTALS)
        yield Limit("src_stride", value(self.src_stride), MAX_SIGNED_FIELD if is_emulated else MAX_FIELD)
        yield Limit("dst_stride", dst_stride, MAX_FIELD + 1, lowest=1)
        if is_emulated:
            because = f"architecture {self.arch} ignores it"
            yield Limit("dst_stride", dst_stride, 1, lowest=1, when=fractals > 1, because=because)


@operation(*MOVE)
class LoadTransposeOp(OperandLoad):
    """LoadDataWithTranspose: transposes `squares` squares, each made of fractals that follow each other in L1.

    The strides, from square to square and between the fractals that one square becomes, count fractals.

        cube.load_transpose %b_l1 to %b_l0 squares(%count) src_stride(%s) dst_stride(%c2) dst_fractal_stride(%c1)
          : memref<?xi8, "l1"> to memref<?xi8, "l0b">
    """

    name = "cube.load_transpose"
    squares = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    dst_stride = operand_def(INDEX)
    dst_fractal_stride = operand_def(INDEX)

    def verify_operands(self) -> None:
        super().verify_operands()
        if memory_of(self.dst) is Memory.L0A:
            require(not self.arch.loads_any_tile, f"on architecture {self.arch} this load reaches only l0b")
            require(dtype_of(self.src).bits >= 8, "this load takes 4-bit types only to l0b")

    def objections(self) -> Iterator[str]:
        yield from super().objections()
        if self.arch.loads_any_tile and (dtype := dtype_of(self.src)).bits < 8:
            yield f"has no form for {dtype} on architecture {self.arch}, where cube.load transposes it"

    def limits(self, value: Values) -> Iterator[Limit]:
        dtype, squares = dtype_of(self.src), value(self.squares)
        fractals = dtype.bytes(dtype.square**2) // FRACTAL_BYTES
        yield Limit("squares", squares, MAX_FRACTALS)
        for name in ("src_stride", "dst_stride", "dst_fractal_stride"):
            yield Limit(name, value(getattr(self, name)), MAX_FIELD)
        # 3510 has a second form, which counts fractals. It takes two squares at a time if they have 32 bits.
        if not self.arch.loads_any_tile or dtype.bits == 32:
            because = "the instruction counts it in whole squares"
            yield Limit("src_stride", value(self.src_stride), multiple=fractals, when=squares > 1, because=because)


@operation(*MOVE)
class LoadSparseOp(OperandLoad):
    """LoadDataWithSparse: a run of fractals of a 4:2 sparse B, and their indices to 1/4 of B's address.

    cube.load_sparse %b_l1 to %b_l0 fractals(%count) src_index(%i_l1 : memref<?xui2, "l1">)
      dst_index(%i_l0 : memref<?xui2, "l0b_index">) : memref<?xi8, "l1"> to memref<?xi8, "l0b">
    """

    name = "cube.load_sparse"
    fractals = operand_def(INDEX)
    src_index = operand_def(MemRefType)
    dst_index = operand_def(MemRefType)

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return self.src, self.src_index

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return self.dst, self.dst_index

    def verify_operands(self) -> None:
        super().verify_operands()
        require(self.arch.k_per_cycle(Mode.SPARSE, I8, I8), f"architecture {self.arch} has no sparse load")
        require_pointer("the destination", self.dst, I8, Memory.L0B)
        require_pointer("the indices' source", self.src_index, U2, Memory.L1)
        require_pointer("the indices' destination", self.dst_index, U2, Memory.L0B_INDEX)

    def limits(self, value: Values) -> Iterator[Limit]:
        yield Limit("fractals", value(self.fractals), MAX_FRACTALS)
        yield auxiliary_address(value, self.dst, self.dst_index)


@operation(*MOVE)
class LoadTableOp(Move):
    """DataCopy of `count` biases to the bias table, where 16-bit floats widen, or of scales to the Fixpipe buffer.

    cube.load_table %bias_l1 to %bias_bt count(%n) : memref<?xf16, "l1"> to memref<?xf32, "bt">
    """

    name = "cube.load_table"
    count = operand_def(INDEX)

    def verify_operands(self) -> None:
        require_memory("the source", self.src, Memory.L1)
        require_memory("the destination", self.dst, Memory.BT, Memory.FB)
        source, destination = dtype_of(self.src), dtype_of(self.dst)
        if memory_of(self.dst) is Memory.FB:
            require(source == destination == SCALE, f"the Fixpipe buffer holds {SCALE.mlir}")
        else:
            is_known = source.name in self.arch.bias_types and destination == source.accumulator
            require(is_known, f"architecture {self.arch} cannot load a bias of {source} as {destination}")

    def limits(self, value: Values) -> Iterator[Limit]:
        unit = memory_of(self.dst).alignment
        yield Limit("count in bytes", dtype_of(self.src).bytes(value(self.count)), MAX_FIELD * unit, multiple=unit)
