"""The cube core's instructions: loads from L1 to L0, the multiply, and Fixpipe."""

from xdsl.dialects.builtin import MemRefType, UnitAttr
from xdsl.ir import Dialect, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, opt_operand_def, opt_prop_def

from .instruction import (
    MOVE,
    CoresOp,
    Instruction,
    Move,
    dtype_of,
    memory_of,
    require,
    require_memory,
    require_same_dtype,
)
from .machine import BF16, F16, F32, CoreKind, DType, Memory, Pipe
from .syntax import INDEX, operation

UNIT_FLAG_KEEP, UNIT_FLAG_FLIP = 2, 3
"""Both wait for their turn at each block of L0C. Only the second then hands the block over."""
SMALL_MMAD_FRACTALS = 10
"""Mmads into one tile need a barrier between them if the tile has fewer fractals than this."""


@irdl_op_definition
class CubeCoresOp(CoresOp):
    """The part of a kernel that the cube cores run.

    cube.cores %core of %count { ... }
    """

    name = "cube.cores"

    @property
    def kind(self) -> CoreKind:
        return CoreKind.CUBE


def _verify_load(op: Move) -> None:
    require_memory("the source", op.src, Memory.L1)
    require_memory("the destination", op.dst, Memory.L0A, Memory.L0B)
    require_same_dtype(op.src, op.dst)


@operation(*MOVE)
class LoadOp(Move):
    """Loads a whole tile of `lines` by `depth` into L0, in the order that Mmad reads.

    The source is fractals with `src_stride` lines to a panel. With `transpose` its lines run along K, and both
    sizes round up to whole squares. It is LoadData 2D V2 on 3510, and LoadData 3D with a 1×1 filter on 2201.

        cube.load %a_l1 to %a_l0 lines(%m) depth(%k) src_stride(%m16)
          : memref<?xf16, "l1"> to memref<?xf16, "l0a">
    """

    name = "cube.load"
    lines = operand_def(INDEX)
    depth = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    transpose = opt_prop_def(UnitAttr)

    def verify_operands(self) -> None:
        _verify_load(self)
        if not self.arch.loads_any_tile:
            where = f"on architecture {self.arch} this load"
            require(self.transpose or memory_of(self.dst) is Memory.L0A, f"{where} always transposes into l0b")
            require(not self.transpose or dtype_of(self.src).bits >= 16, f"{where} transposes only 16 and 32 bits")


@operation(*MOVE)
class Load2dOp(Move):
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
        _verify_load(self)
        dtype = dtype_of(self.src)
        require(not self.transpose or dtype.bits == 16, f"a 2D load transposes only 16-bit types, not {dtype}")


@operation(*MOVE)
class LoadTransposeOp(Move):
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
        _verify_load(self)
        reaches = memory_of(self.dst) is Memory.L0B or not self.arch.loads_any_tile
        require(reaches, f"on architecture {self.arch} this load reaches only l0b")


@operation("$a `,` $b `into` $c", "type($a) `,` type($b) `into` type($c)")
class MmadOp(Instruction):
    """`c = a @ b`, or `c += a @ b` if `accumulate` is not zero. The layouts follow from `m`, `n` and `k`.

    With `k_align`, A's K is laid out in multiples of 16, as a transposing load of f32 leaves it.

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
    k_align = opt_prop_def(UnitAttr)

    @property
    def pipe(self) -> Pipe:
        return Pipe.M

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return self.a, self.b, self.c

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.c,)

    def verify_operands(self) -> None:
        require_memory("A", self.a, Memory.L0A)
        require_memory("B", self.b, Memory.L0B)
        require_memory("the accumulator", self.c, Memory.L0C)
        a, b, c = dtype_of(self.a), dtype_of(self.b), dtype_of(self.c)
        known = (a.name, b.name) in self.arch.mmad_k_per_cycle
        require(known, f"architecture {self.arch} cannot multiply {a} by {b}")
        require(c == a.accumulator, f"{a} accumulates in {a.accumulator}, not {c}")


def fixpipe_converts(source: DType, destination: DType) -> bool:
    """Whether Fixpipe turns the one type into the other with no scale."""
    return source == destination or (source == F32 and destination in (F16, BF16))


@operation(*MOVE)
class FixpipeOp(Move):
    """Converts `rows` by `cols` of L0C and writes them out, row by row or, with `nz`, as fractals.

    `src_stride` is the Mmad's `m`, rounded up to 16. `dst_stride` is a row's elements, or with `nz` a panel's lines.

        cube.fixpipe %c to %out rows(%m) cols(%n) src_stride(%m16) dst_stride(%ld) unit_flag(%c3)
          : memref<?xf32, "l0c"> to memref<?xf16, "gm">
    """

    name = "cube.fixpipe"
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    dst_stride = operand_def(INDEX)
    unit_flag = opt_operand_def(INDEX)
    nz = opt_prop_def(UnitAttr)

    def verify_operands(self) -> None:
        require_memory("the source", self.src, Memory.L0C)
        source, destination = dtype_of(self.src), dtype_of(self.dst)
        require(source == source.accumulator, f"l0c holds f32 or i32, not {source}")
        require(fixpipe_converts(source, destination), f"Fixpipe cannot convert {source} to {destination}")


Cube = Dialect("cube", [CubeCoresOp, LoadOp, Load2dOp, LoadTransposeOp, MmadOp, FixpipeOp])
