"""The multiply, and the ops that move a matrix as it is."""

from xdsl.dialects.builtin import UnitAttr, i1
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, opt_operand_def, opt_prop_def, prop_def, result_def, var_operand_def

from ..cube.fill import require_fillable
from ..machine import SCALE, Layout, Memory
from ..spec.schedule import Pipeline
from ..support.attributes import CountAttr, MatrixKind, MatrixType, ModeAttr, PipelineAttr, ScalarAttr
from ..support.instruction import MOVE, Accessor, require
from ..support.syntax import INDEX, SEGMENTS, operation
from .matrices import SliceOp, kind_of, require_in, require_on_cores, require_operands, require_sharable


@operation("$a `,` $b `into` $c", "type($a) `,` type($b) `into` type($c)")
class MmaOp(Accessor):
    """`c += a @ b` if `accumulate` is true, and else `c = a @ b + bias`.

    An operand in GM or L1 is brought to L0 on the way. The other fields say how, and change no result:

    - `k_tiles` is the depth of a tile in L1, and in L0. By default they are 512 and 128 bytes.
    - `pipeline` has the slots of their buffers, and turns ShuffleK and Preload on.
    - `line_reads` is as in `tile.copy`.
    - `prefetch` is the results of `tile.sharers` for A, and for B. The sharers of a tile take turns to prefetch it.
    - With `unit_flag`, Mmad and Fixpipe interlock on the accumulator, block by block. It is true if this multiply
      completes the sum. All of the accumulator must then be read, once.

    For example:

        tile.mma %a, %b into %sums accumulate(%false) k_tiles(%c256, %c64) pipeline(<preload = true>)
          : !tile.matrix<f16, row, gm>, !tile.matrix<f16, col, gm> into !tile.matrix<f32, nz, l0c>
    """

    name = "tile.mma"
    a = operand_def(MatrixType)
    b = operand_def(MatrixType)
    c = operand_def(MatrixType)
    accumulate = operand_def(i1)
    bias = opt_operand_def(MatrixType)
    k_tiles = var_operand_def(INDEX)
    line_reads = opt_operand_def(INDEX)
    prefetch = var_operand_def(INDEX)
    unit_flag = opt_operand_def(i1)
    mode = opt_prop_def(ModeAttr)
    pipeline = opt_prop_def(PipelineAttr)
    irdl_options = SEGMENTS

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return self.a, self.b, self.c, *filter(None, [self.bias])

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.c,)

    @property
    def staging(self) -> Pipeline:
        return self.pipeline.data if self.pipeline else Pipeline()

    @property
    def is_in_l0(self) -> bool:
        """Whether it is one Mmad."""
        return kind_of(self.a).memory is Memory.L0A

    def verify_(self) -> None:
        if self.is_in_l0:
            require_in("B", self.b, Memory.L0B)
            require(not (self.k_tiles or self.pipeline or self.prefetch), "operands in L0 take no tiles or pipeline")
        for role, operand in () if self.is_in_l0 else (("A", self.a), ("B", self.b)):
            require_in(role, operand, Memory.GM, Memory.L1)
            require(not kind_of(operand).layout.is_broadcast, f"{role} cannot be in {kind_of(operand).layout} layout")
        require_in("the accumulator", self.c, Memory.L0C)
        dtype, held = kind_of(self.a).dtype, kind_of(self.c).dtype
        require(held == dtype.accumulator, f"{dtype} accumulates in {dtype.accumulator}, not {held}")
        _verify_row("the bias", self.bias, Memory.BT if self.is_in_l0 else Memory.GM)
        require_operands("k_tiles", self.k_tiles, "the depth in L1", "the depth in L0")
        require_operands("prefetch", self.prefetch, "A's rank", "A's sharers", "B's rank", "B's sharers")
        require_on_cores(self)


def _verify_row(role: str, row: SSAValue | None, *allowed: Memory) -> None:
    if row is not None:
        require_in(role, row, *allowed)
        require(kind_of(row).layout is Layout.PER_COL, f"{role} must be in per_col layout")


class _Move(Accessor):
    src = operand_def(MatrixType)
    dst = operand_def(MatrixType)

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return (self.src,)

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.dst,)


@operation(*MOVE)
class StoreOp(_Move):
    """Writes an accumulator out with Fixpipe. In UB, each of the two vector cores gets half of its rows.

    `scale` or `scales`, and `relu`, are Fixpipe's own steps. `cubeline-fuse` makes a store of a map that needs no more.

        tile.store %sums to %block : !tile.matrix<f32, nz, l0c> to !tile.matrix<f16, row, gm>
    """

    name = "tile.store"
    scales = opt_operand_def(MatrixType)
    scale = opt_prop_def(ScalarAttr)
    relu = opt_prop_def(UnitAttr)
    unit_flag = opt_prop_def(UnitAttr)

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return self.src, *filter(None, [self.scales])

    def verify_(self) -> None:
        require_in("the source", self.src, Memory.L0C)
        require_in("the destination", self.dst, Memory.GM, Memory.UB)
        require(can_store(self.dst), f"Fixpipe cannot write {kind_of(self.dst).layout} layout here; use tile.map")
        _verify_row("the scales", self.scales, Memory.GM, Memory.FB)
        require(not self.scales or kind_of(self.scales).dtype == SCALE, f"the scales must be {SCALE}")
        require_on_cores(self)


def can_store(dst: SSAValue) -> bool:
    """Fixpipe writes rows, or fractals that are 16 elements wide."""
    kind = kind_of(dst)
    return kind.layout is Layout.ROW or (kind.layout, kind.dtype.bits, kind.memory) == (Layout.NZ, 16, Memory.GM)


@operation(*MOVE)
class CopyOp(_Move):
    """Copies a matrix to the next memory on its way to the cube, or to fractals in GM.

    - Into L1, a matrix of at most `line_reads` lines takes one plain copy for each. With `preload`, it is issued one
      iteration early.
    - From L1 back to GM it keeps the fractals. Only 2201 has that path.
    - Within GM the vector cores do it, through buffers of `room` elements. Outside all tasks, `cores` of them share
      it. If it transposes the lines, it fills the new ones up to whole panels with zeros.

    For example:

        tile.copy %tile to %staged : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
    """

    name = "tile.copy"
    line_reads = opt_operand_def(INDEX)
    room = opt_operand_def(INDEX)
    cores = opt_operand_def(INDEX)
    preload = opt_prop_def(UnitAttr)
    irdl_options = SEGMENTS

    @property
    def is_conversion(self) -> bool:
        """Whether it is within GM, and so work for the vector cores."""
        return kind_of(self.src).memory is kind_of(self.dst).memory is Memory.GM

    def verify_(self) -> None:
        source, destination = kind_of(self.src), kind_of(self.dst)
        is_widened = destination.memory is Memory.BT and destination.dtype == source.dtype.accumulator
        require(source.dtype == destination.dtype or is_widened, "a copy keeps the element type")
        onward = {
            Memory.GM: (Memory.GM, Memory.L1),
            Memory.L1: (Memory.L0A, Memory.L0B, Memory.BT, Memory.FB, Memory.GM),
        }
        require_in("the source", self.src, *onward)
        require_in("the destination", self.dst, *onward[source.memory])
        is_row = source.layout is destination.layout is Layout.PER_COL and destination.memory is not Memory.GM
        require(destination.layout.is_fractal or is_row, f"a copy makes fractals, not {destination.layout} layout")
        if (source.memory, destination.memory) == (Memory.L1, Memory.GM):
            require(source.layout is destination.layout and source.layout.has_panels, "a copy from l1 keeps nz or zn")
        elif destination.memory is Memory.GM:
            is_plain = source.layout in (Layout.ROW, Layout.COL) and source.dtype.bits >= 8
            require(is_plain and destination.layout.has_panels, "within gm a copy takes row or col to nz or zn")
        elif destination.memory is Memory.L1 and not is_row:
            keeps_lines = destination.layout.lines_are_rows == source.layout.lines_are_rows
            require(keeps_lines, f"a copy into l1 takes {source.layout} layout to {source.layout.fractal}")
        if destination.memory is not Memory.GM:
            require_on_cores(self)
        require_sharable(self, self.cores)


@operation("$dst", "type($dst)")
class FillOp(Accessor):
    """Sets every element of a buffer in L1 to a scalar.

    tile.fill %ones scalar(1.0) : !tile.matrix<f32, nz, l1>
    """

    name = "tile.fill"
    dst = operand_def(MatrixType)
    scalar = prop_def(ScalarAttr)

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.dst,)

    def verify_(self) -> None:
        require_in("the destination", self.dst, Memory.L1)
        require(not isinstance(self.dst.owner, SliceOp), "it fills a whole buffer, and not a slice")
        require_on_cores(self)
        require_fillable(kind_of(self.dst).dtype, self.scalar.data)


@operation("$src", "type($src) `to` type($result)")
class LoadOp(Accessor):
    """Brings a multiply's A or B to L1 here, where it stays for all the multiplies that take it or its slices.

    `room` and `slots` are as in `tile.buffer`, and `line_reads` as in `tile.copy`.

        %resident = tile.load %a room(%c128, %k) : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
    """

    name = "tile.load"
    src = operand_def(MatrixType)
    room = var_operand_def(INDEX)
    line_reads = opt_operand_def(INDEX)
    slots = opt_prop_def(CountAttr)
    result = result_def(MatrixType)
    irdl_options = SEGMENTS

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return (self.src,)

    def verify_(self) -> None:
        require_in("the source", self.src, Memory.GM)
        source = kind_of(self.src)
        wanted = MatrixType(MatrixKind(source.dtype, source.layout.fractal, Memory.L1))
        require(self.result.type == wanted and not source.layout.is_broadcast, f"the result must be {wanted}")
        require_operands("room", self.room, "rows", "columns")
        require(self.slots is None or self.slots.data > 0, "a buffer has at least one slot")
        require_on_cores(self)


@operation("$src", "type($src)")
class PrefetchOp(Accessor):
    """A hint that a tile of at most `room` elements will be read, for one of the two vector cores to bring into L2.

    tile.prefetch %tile room(%elements) half(%c0) : !tile.matrix<f16, row, gm>
    """

    name = "tile.prefetch"
    src = operand_def(MatrixType)
    room = operand_def(INDEX)
    half = operand_def(INDEX)

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return (self.src,)

    def verify_(self) -> None:
        require_in("the tile", self.src, Memory.GM)
        require_on_cores(self)
