"""The ops that give a `!tile.matrix`. None of them moves data."""

from collections.abc import Sequence
from typing import ClassVar, cast

from xdsl.dialects.builtin import MemRefType, UnitAttr
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import (
    VarConstraint,
    base,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import MemoryAllocEffect, Pure

from ..machine import E8M0, F32, U2, Layout, Memory
from ..spec.convolution import Window
from ..support.attributes import CountAttr, MatrixKind, MatrixType
from ..support.instruction import OnCores, ancestors, dtype_of, memory_of, require
from ..support.syntax import INDEX, SEGMENTS, KeywordOp, operation


def kind_of(matrix: SSAValue) -> MatrixKind:
    return cast(MatrixType, matrix.type).data


def require_in(role: str, matrix: SSAValue, *allowed: Memory) -> None:
    memory = kind_of(matrix).memory
    require(memory in allowed, f"{role} must be in {' or '.join(allowed)}, not {memory}")


def is_on_cores(op: Operation) -> bool:
    return any(isinstance(holder, OnCores) or holder.name == "tile.tasks" for holder in ancestors(op))


def require_on_cores(op: Operation) -> None:
    require(is_on_cores(op), "it lies in tile.tasks or a section")


def require_sharable(op: Operation, is_shared: object) -> None:
    """Work for the vector cores is one core's own, or stands alone for several to share."""
    if is_on_cores(op):
        require(not is_shared, "only work outside all tasks and sections has cores or pieces")
    else:
        require(next(ancestors(op)).name == "func.func", "a loop or a branch around it lies in tile.tasks or a section")


def require_operands(name: str, operands: Sequence[SSAValue], *meanings: str) -> None:
    """A clause that is either left out or given whole."""
    require(len(operands) in (0, len(meanings)), f"{name} takes {len(meanings)} values: {', '.join(meanings)}")


@operation("$pointer `[` $rows `,` $cols `]`", "type($pointer) `to` type($result)")
class ViewOp(KeywordOp):
    """Sees memory as a matrix. `stride` is the elements from line to line, and is by default that of a dense matrix.

    With `batch` it is that many matrices, that many elements apart. With `blocks`, it is stored one block of that many
    rows and columns at a time. With `bypass_l2`, L2 keeps no copy of what moves through its pointer, which suits
    weights that are read once.

    `pitched` is how a buffer lies in UB, where maps then work on it in place: each line is padded to a multiple of 32
    elements, with filler that a map may overwrite. In `per_row` layout each value fills a 32-byte block.

        %a = tile.view %pointer[%m, %k] stride(%ld) : memref<?xf16, "gm"> to !tile.matrix<f16, row, gm>
    """

    name = "tile.view"
    pointer = operand_def(MemRefType)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    stride = opt_operand_def(INDEX)
    batch = var_operand_def(INDEX)
    blocks = var_operand_def(INDEX)
    bypass_l2 = opt_prop_def(UnitAttr)
    pitched = opt_prop_def(UnitAttr)
    result = result_def(MatrixType)
    irdl_options = SEGMENTS
    traits = traits_def(Pure())

    def verify_(self) -> None:
        kind = kind_of(self.result)
        agrees = (dtype_of(self.pointer), memory_of(self.pointer)) == (kind.dtype, kind.memory)
        require(agrees, "a view has the element type and memory of its pointer")
        require(kind.memory is Memory.GM or not self.bypass_l2, "bypass_l2 is for a view of gm")
        layouts = (Layout.ZZ, Layout.NN) if kind.dtype == E8M0 and kind.memory is not Memory.GM else None
        layouts = layouts or _VIEW_LAYOUTS.get(kind.memory, (Layout.PER_COL,))
        require(kind.layout in layouts, f"a matrix in {kind.memory} has {' or '.join(layouts)} layout")
        is_plain = kind.memory is Memory.UB and not (self.stride or self.batch or self.blocks)
        require(is_plain or not self.pitched, "a pitched view is in ub, and has no stride, batch or blocks")
        require_operands("batch", self.batch, "matrices", "stride")
        require_operands("blocks", self.blocks, "rows", "columns")


_PLAIN_LAYOUTS = Layout.ROW, Layout.COL, Layout.PER_ROW, Layout.PER_COL, Layout.SCALAR
_VIEW_LAYOUTS = {
    Memory.GM: (*_PLAIN_LAYOUTS, Layout.NZ, Layout.ZN),
    Memory.UB: _PLAIN_LAYOUTS,
    Memory.L1: (Layout.NZ, Layout.ZN, Layout.PER_COL),
    Memory.L0A: (Layout.ZZ, Layout.NZ),
    Memory.L0B: (Layout.ZN,),
    Memory.L0B_INDEX: (Layout.ZN,),
    Memory.L0C: (Layout.NZ,),
}
"""The tables of biases and scales hold one row. MX scales have their own layouts."""


@operation("$source `[` $row `,` $col `]` `[` $rows `,` $cols `]`", "type($source)")
class SliceOp(KeywordOp):
    """A part of a matrix, or of one matrix of a batch. In a fractal layout it starts at the corner of a fractal.

    %block = tile.slice %a[%row, %c0] [%rows, %k] : !tile.matrix<f16, row, gm>
    """

    name = "tile.slice"
    MATRIX: ClassVar = VarConstraint("MATRIX", base(MatrixType))
    source = operand_def(MATRIX)
    row = operand_def(INDEX)
    col = operand_def(INDEX)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    batch = opt_operand_def(INDEX)
    result = result_def(MATRIX)
    traits = traits_def(Pure())


@operation("`[` $rows `,` $cols `]`", "type($result)")
class BufferOp(KeywordOp):
    """A new matrix, whose contents are undefined each time this op runs.

    - In a loop it takes the next of `slots` buffers, so that one iteration can fill it while an earlier one is read.
    - `room` is the most rows and columns that it ever has. It is needed if they change from one run to the next.
    - In GM it is a part of the workspace: each core's own inside a task, and shared by all cores outside.
    - In UB each vector core has its own. One in `per_row` layout holds an f32 for each row, whatever its columns.
      `capacity` may stand for `room` there: the most elements that it has, with each line padded to a multiple of 32.
    - An accumulator with `blocks` is multiplied that many rows and columns at a time.

    For example:

        %sums = tile.buffer[%rows, %cols] room(%c128, %c256) slots(2) : !tile.matrix<f32, nz, l0c>
    """

    name = "tile.buffer"
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    room = var_operand_def(INDEX)
    capacity = opt_operand_def(INDEX)
    blocks = var_operand_def(INDEX)
    slots = opt_prop_def(CountAttr)
    result = result_def(MatrixType)
    irdl_options = SEGMENTS
    traits = traits_def(MemoryAllocEffect())

    @property
    def slot_count(self) -> int:
        return self.slots.data if self.slots else 1

    def verify_(self) -> None:
        kind = kind_of(self.result)
        require_in("a buffer", self.result, Memory.GM, Memory.L1, Memory.L0C, Memory.UB)
        require_operands("room", self.room, "rows", "columns")
        require_operands("blocks", self.blocks, "rows", "columns")
        require(not self.capacity or (kind.memory is Memory.UB and not self.room), "capacity replaces room, in ub")
        require(self.slot_count > 0, "a buffer has at least one slot")
        require(not self.blocks or kind.memory is Memory.L0C, "only an accumulator has blocks")
        layouts = _BUFFER_LAYOUTS[kind.memory]
        require(kind.layout in layouts, f"a buffer in {kind.memory} has {' or '.join(layouts)} layout")
        if kind.memory is not Memory.GM or next(ancestors(self)).name != "func.func":
            require_on_cores(self)
        require(kind.layout is not Layout.PER_ROW or kind.dtype == F32, "a buffer in per_row layout holds f32")


_BUFFER_LAYOUTS = {
    Memory.GM: (Layout.ROW, Layout.COL, Layout.NZ, Layout.ZN),
    Memory.L1: (Layout.NZ, Layout.ZN),
    Memory.L0C: (Layout.NZ,),
    Memory.UB: (Layout.ROW, Layout.COL, Layout.PER_ROW),
}


@operation("$source", "type($source) `to` type($result)")
class PadOp(KeywordOp):
    """The same matrix in the workspace, laid out so that the cube cores move it faster.

    `cores` vector cores copy it there first; or, if the kernel writes the result, copy it back afterwards. The result
    is in fractals, in `blocks` of that many rows and columns, or else in lines that start on 512-byte boundaries.

    With `phases`, the copy runs beside the multiply that reads it. The axis `k_axis` is cut into that many even slices
    of whole tiles, and each of that many phases copies the next stretch of every slice. With `on_cubes`,
    `cores` cube cores make the fractals instead, through L1.

        %b_nz = tile.pad %b cores(%c48) : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, gm>
    """

    name = "tile.pad"
    source = operand_def(MatrixType)
    cores = operand_def(INDEX)
    blocks = var_operand_def(INDEX)
    phases = var_operand_def(INDEX)
    k_axis = opt_prop_def(CountAttr)
    on_cubes = opt_prop_def(UnitAttr)
    result = result_def(MatrixType)
    irdl_options = SEGMENTS
    traits = traits_def(Pure())

    def verify_(self) -> None:
        source, result = kind_of(self.source), kind_of(self.result)
        require(next(ancestors(self)).name == "func.func", "it lies outside all tasks")
        require(source.memory is result.memory is Memory.GM, "both matrices must be in gm")
        require(source.dtype == result.dtype, "padding keeps the element type")
        require(source.dtype.bits >= 8, "padding takes elements of whole bytes")
        layouts = (Layout.ROW, Layout.COL, *([] if source.layout.is_fractal else [source.layout.fractal]))
        is_known = result.layout in layouts and not source.layout.is_broadcast
        require(is_known, f"{source.layout} layout cannot be padded to {result.layout}")
        require_operands("blocks", self.blocks, "rows", "columns")
        require_operands("phases", self.phases, "phases", "slices", "a tile's depth")
        require(not (self.blocks and result.layout.is_fractal), "blocks and fractals exclude each other")
        if self.on_cubes:
            require(result.layout.is_fractal and not self.phases, "the cube cores make only fractals, and no phases")
        if self.phases:
            has_axis = self.k_axis is not None and self.k_axis.data in (0, 1)
            require(has_axis and result.layout.is_fractal, "phases need a result in fractals, and a k_axis of 0 or 1")


@operation("$image `[` $rows `,` $cols `]`", "type($image) `to` type($result)")
class Im2colOp(KeywordOp):
    """The im2col matrix of an image that has a column for each channel. It can only be the A of a multiply.

    It has a row for each output pixel, and runs over groups of C0 channels, then the filter's taps, then the group.
    `window` and `room` are as in `tile.decode`. `cores` vector cores first put the image in NC1HWC0 layout.

        %a = tile.im2col %image[%pixels, %depth] cores(%c48) room(%patch)
          window(%h, %w, %c3, %c3, %c1, %c1, %c1, %c1, %c1, %c1, %w)
          : !tile.matrix<f16, col, gm> to !tile.matrix<f16, nz, gm>
    """

    name = "tile.im2col"
    image = operand_def(MatrixType)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    cores = operand_def(INDEX)
    room = operand_def(INDEX)
    window = var_operand_def(INDEX)
    result = result_def(MatrixType)
    traits = traits_def(Pure())

    def verify_(self) -> None:
        dtype = kind_of(self.image).dtype
        kinds = MatrixKind(dtype, Layout.COL, Memory.GM), MatrixKind(dtype, Layout.NZ, Memory.GM)
        require((kind_of(self.image), kind_of(self.result)) == kinds, "it takes col layout in gm to nz layout in gm")
        require(next(ancestors(self)).name == "func.func", "it lies outside all tasks")
        require(len(self.window) == len(Window._fields), f"a window is {', '.join(Window._fields)}")


@operation("$stored `[` $rows `,` $cols `]`", "type($stored)")
class DecodeOp(KeywordOp):
    """The matrix that stored values stand for. Only the loads into L0 and Mmad ever work it out.

    `auxiliary` is its MX scales or sparse indices. With a `window`, as `cube.load_im2col` has it, it is the im2col
    matrix of an image in NC1HWC0 layout, of which one tile in L1 reads at most `room` elements.

        %a = tile.decode %elements[%m, %k] auxiliary(%scales : !tile.matrix<e8m0, nz, gm>)
          : !tile.matrix<f8e4m3, row, gm>
    """

    name = "tile.decode"
    MATRIX: ClassVar = VarConstraint("MATRIX", base(MatrixType))
    stored = operand_def(MATRIX)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    auxiliary = opt_operand_def(MatrixType)
    window = var_operand_def(INDEX)
    room = opt_operand_def(INDEX)
    result = result_def(MATRIX)
    irdl_options = SEGMENTS
    traits = traits_def(Pure())

    def verify_(self) -> None:
        require(bool(self.auxiliary) != bool(self.window), "give either an auxiliary matrix or a window")
        require_operands("window", self.window, *Window._fields)
        if self.auxiliary:
            require(kind_of(self.auxiliary).dtype in (E8M0, U2), "an auxiliary matrix is e8m0 scales or u2 indices")
        else:
            require(kind_of(self.stored).layout is Layout.NZ, "an image must be in nz layout")
            require(self.room or kind_of(self.stored).memory is Memory.L1, "an image in gm needs room")


@operation("$left `,` $right `[` $rows `,` $cols `]`", "type($left)")
class JoinOp(KeywordOp):
    """Two matrices in GM side by side, as the B of a multiply. The load into L1 puts them together.

    The second starts at column `start`, on a fractal. Any columns between the two are undefined, and so are their sums.

        %b = tile.join %gate, %up[%k, %width] start(%c128) : !tile.matrix<f16, col, gm>
    """

    name = "tile.join"
    MATRIX: ClassVar = VarConstraint("MATRIX", base(MatrixType))
    left = operand_def(MATRIX)
    right = operand_def(MATRIX)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    start = operand_def(INDEX)
    result = result_def(MATRIX)
    traits = traits_def(Pure())

    def verify_(self) -> None:
        require_in("what is joined", self.left, Memory.GM)
        users = [use.operation for use in self.result.uses]
        is_b = all(
            op.name == "tile.mma" and op.operands[0] is not self.result for op in users if op.name != SliceOp.name
        )
        require(is_b, "joined matrices can only be the B of a tile.mma")


@operation("$first", "type($first)")
class SumOp(KeywordOp):
    """The sum, in order, of `planes` matrices that lie `stride` elements apart. The map that reads it works it out.

    %total = tile.sum %partial planes(%split_k) stride(%size) : !tile.matrix<f32, row, gm>
    """

    name = "tile.sum"
    MATRIX: ClassVar = VarConstraint("MATRIX", base(MatrixType))
    first = operand_def(MATRIX)
    planes = operand_def(INDEX)
    stride = operand_def(INDEX)
    result = result_def(MATRIX)
    traits = traits_def(Pure())

    def verify_(self) -> None:
        kind = kind_of(self.first)
        is_plain = kind.layout in (Layout.ROW, Layout.COL) and kind.dtype == kind.dtype.accumulator
        require(is_plain and kind.memory is Memory.GM, "the planes must be f32 or i32, in row or col layout, in gm")
