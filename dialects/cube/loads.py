"""From L1 to the buffers that Mmad and Fixpipe read."""

from abc import ABC

from xdsl.dialects.builtin import MemRefType, UnitAttr
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, opt_prop_def

from ..machine import E8M0, I8, SCALE, U2, Memory, Mode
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
from ..support.syntax import INDEX, operation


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


@operation(*MOVE)
class LoadTransposeOp(OperandLoad):
    """LoadDataWithTranspose: turns `squares` squares, each made of fractals that follow each other in L1.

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
