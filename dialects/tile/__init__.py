"""Matrices and their products, from a whole problem down to one Mmad's worth.

The ops of a host function are in `host`; those here stand inside a kernel.
"""

from collections.abc import Sequence
from typing import ClassVar, cast

from xdsl.dialects.builtin import MemRefType, StringAttr, UnitAttr
from xdsl.ir import Dialect, SSAValue
from xdsl.irdl import (
    VarConstraint,
    base,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from ..errors import CubelineError
from ..machine import E8M0, SCALE, U2, DType, Layout, Memory
from ..machine.dtypes import Float4E1M2Type, HiFloat8Type, ScaleType
from ..spec.convolution import Window
from ..spec.epilogue import Epilogue
from ..support import attributes
from ..support.attributes import EpilogueAttr, MatrixKind, MatrixType, ModeAttr, ScalarAttr
from ..support.instruction import MOVE, dtype_of, memory_of, require
from ..support.syntax import INDEX, SEGMENTS, KeywordOp, operation
from .host import ColumnsOp, Conv2dOp, ElementwiseOp, LaunchOp, MatmulOp, ReinterpretOp


def kind_of(matrix: SSAValue) -> MatrixKind:
    return cast(MatrixType, matrix.type).data


def _require_memory(role: str, matrix: SSAValue, *allowed: Memory) -> None:
    memory = kind_of(matrix).memory
    require(memory in allowed, f"{role} must be in {' or '.join(allowed)}, not {memory}")


@operation("$parameter")
class ParamOp(KeywordOp):
    """A launch parameter: a size, a tile size or the like, which one kernel takes many values of.

    %m1 = tile.param "m1"
    """

    name = "tile.param"
    parameter = prop_def(StringAttr)
    result = result_def(INDEX)
    traits = traits_def(Pure())


@operation("$pointer `[` $rows `,` $cols `]`", "type($pointer) `to` type($result)")
class ViewOp(KeywordOp):
    """Sees memory as a matrix. With `blocks`, it is stored one block of that many rows and columns at a time.

    With `batch_stride` it is many: as many as the launch's batch, or as `matrices` says.

        %a = tile.view %pointer[%m, %k] stride(%ld) : memref<?xf16, "gm"> to !tile.matrix<f16, row, gm>
    """

    name = "tile.view"
    pointer = operand_def(MemRefType)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    stride = operand_def(INDEX)
    batch_stride = opt_operand_def(INDEX)
    matrices = opt_operand_def(INDEX)
    blocks = var_operand_def(INDEX)
    result = result_def(MatrixType)
    irdl_options = SEGMENTS
    traits = traits_def(Pure())

    def verify_(self) -> None:
        kind = kind_of(self.result)
        agrees = (dtype_of(self.pointer), memory_of(self.pointer)) == (kind.dtype, kind.memory)
        require(agrees, "a view has the element type and memory of its pointer")
        require(len(self.blocks) in (0, 2), "a block has two sizes")


@operation("$source `[` $row `,` $col `]` `[` $rows `,` $cols `]`", "type($source)")
class SliceOp(KeywordOp):
    """A part of a matrix, or of one matrix of a batch.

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


@operation("$stored `[` $rows `,` $cols `]`", "type($stored)")
class DecodeOp(KeywordOp):
    """The matrix that stored values stand for. Only the loads into L0 and Mmad ever work it out.

    Its `companion` is MX scales or sparse indices. With a `window`, as `cube.load_im2col` has it, it is the im2col
    matrix of an image that has a column for each channel.

        %a = tile.decode %elements[%m, %k] companion(%scales : !tile.matrix<e8m0, nz, gm>)
          : !tile.matrix<f8e4m3, row, gm>
    """

    name = "tile.decode"
    MATRIX: ClassVar = VarConstraint("MATRIX", base(MatrixType))
    stored = operand_def(MATRIX)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    companion = opt_operand_def(MatrixType)
    window = var_operand_def(INDEX)
    result = result_def(MATRIX)
    irdl_options = SEGMENTS
    traits = traits_def(Pure())

    def verify_(self) -> None:
        if self.companion:
            is_known = kind_of(self.companion).dtype in (E8M0, U2) and not self.window
            require(is_known, "a companion is e8m0 scales or u2 indices, and excludes a window")
        else:
            _verify_window(self.window)
            require(kind_of(self.stored).layout is Layout.NZ, f"an image must be in nz layout{_IMAGE_IS_A}")


_IMAGE_IS_A = ", since the image is A; if this IR has it as B, compile the tile.conv2d that it came from again"


def _verify_window(window: Sequence[SSAValue]) -> None:
    require(len(window) == len(Window._fields), f"a window is {', '.join(Window._fields)}")


@operation("$task `in` `[` $rows `,` $cols `]`")
class SwizzleOp(KeywordOp):
    """Where a task lies in a grid that is walked in bands `offset` thick, every other band backwards.

    In direction 0 a band is some rows; in direction 1, some columns.

        %row, %col = tile.swizzle %task in[%grid_rows, %grid_cols] offset(%c3) direction(%c0)
    """

    name = "tile.swizzle"
    task = operand_def(INDEX)
    rows = operand_def(INDEX)
    cols = operand_def(INDEX)
    offset = operand_def(INDEX)
    direction = operand_def(INDEX)
    row = result_def(INDEX)
    col = result_def(INDEX)
    traits = traits_def(Pure())


class EpilogueOp(KeywordOp):
    """An op that ends by putting its values through an epilogue, and into `dst`."""

    dst = operand_def(MatrixType)
    inputs = var_operand_def(MatrixType)
    epilogue = opt_prop_def(EpilogueAttr)

    @property
    def steps(self) -> Epilogue:
        return self.epilogue.data if self.epilogue else Epilogue()

    def verify_epilogue(self, acc: DType) -> None:
        for matrix in self.inputs:
            _require_memory("an epilogue's matrix", matrix, Memory.GM)
        _require_memory("an epilogue's matrix", self.dst, Memory.GM, *[Memory.UB] * isinstance(self, StoreOp))
        try:
            self.steps.types(acc, [kind_of(matrix).dtype for matrix in self.inputs])
        except CubelineError as error:
            raise VerifyException(str(error)) from None


@operation("$a `,` $b `to` $dst", "type($a) `,` type($b) `to` type($dst)")
class GemmOp(EpilogueOp):
    """A kernel's whole job, before it is shared among the cores.

    tile.gemm %a, %b to %c : !tile.matrix<f16, row, gm>, !tile.matrix<f16, col, gm> to !tile.matrix<f16, row, gm>
    """

    name = "tile.gemm"
    a = operand_def(MatrixType)
    b = operand_def(MatrixType)
    mode = opt_prop_def(ModeAttr)

    def verify_(self) -> None:
        _require_memory("A", self.a, Memory.GM)
        _require_memory("B", self.b, Memory.GM)
        self.verify_epilogue(kind_of(self.a).dtype.accumulator)


@operation("$image `,` $weights `to` $dst", "type($image) `,` type($weights) `to` type($dst)")
class ConvolveOp(EpilogueOp):
    """A kernel's whole job, if that is a convolution. Each image and each filter has a column for each channel.

    The result has a row for each pixel, and a column for each filter.

    tile.convolve %images, %filters to %c window(%h, %w, %c3, %c3, %c1, %c1, %c1, %c1, %c1, %c1, %w)
      : !tile.matrix<f16, col, gm>, !tile.matrix<f16, col, gm> to !tile.matrix<f16, col, gm>
    """

    name = "tile.convolve"
    image = operand_def(MatrixType)
    weights = operand_def(MatrixType)
    window = var_operand_def(INDEX)
    mode = opt_prop_def(ModeAttr)
    irdl_options = SEGMENTS

    def verify_(self) -> None:
        _verify_window(self.window)
        is_by_channel = kind_of(self.image).layout is kind_of(self.weights).layout is Layout.COL
        require(is_by_channel, f"the image and the weights must be in col layout{_IMAGE_IS_A}")
        self.verify_epilogue(kind_of(self.weights).dtype.accumulator)


@operation("$a `,` $b", "type($a) `,` type($b) `->` type($result)")
class ProductOp(KeywordOp):
    """One block of the product, which one cube core leaves in its L0C. It starts from `bias`, or zero.

    %acc = tile.product %a, %b : !tile.matrix<f16, row, gm>, !tile.matrix<f16, col, gm> -> !tile.matrix<f32, nz, l0c>
    """

    name = "tile.product"
    a = operand_def(MatrixType)
    b = operand_def(MatrixType)
    bias = opt_operand_def(MatrixType)
    mode = opt_prop_def(ModeAttr)
    result = result_def(MatrixType)

    def verify_(self) -> None:
        _require_memory("A", self.a, Memory.GM)
        _require_memory("B", self.b, Memory.GM)
        _verify_accumulator(self.a, self.result)
        _verify_row("the bias", self.bias, Memory.GM)


@operation("$a `,` $b `into` $c", "type($a) `,` type($b) `into` type($c)")
class MmaOp(KeywordOp):
    """Adds a product of L0 tiles to an accumulator, which starts from `bias`, or zero, each time its slot is taken.

    tile.mma %a, %b into %c : !tile.matrix<f16, zz, l0a>, !tile.matrix<f16, zn, l0b> into !tile.matrix<f32, nz, l0c>
    """

    name = "tile.mma"
    a = operand_def(MatrixType)
    b = operand_def(MatrixType)
    c = operand_def(MatrixType)
    bias = opt_operand_def(MatrixType)
    mode = opt_prop_def(ModeAttr)

    def verify_(self) -> None:
        _require_memory("A", self.a, Memory.L0A)
        _require_memory("B", self.b, Memory.L0B)
        _verify_accumulator(self.a, self.c)
        _verify_row("the bias", self.bias, Memory.BT)


def _verify_row(role: str, row: SSAValue | None, *allowed: Memory) -> None:
    if row is not None:
        _require_memory(role, row, *allowed)
        require(kind_of(row).layout is Layout.PER_COL, f"{role} must be in per_col layout")


def _verify_accumulator(a: SSAValue, c: SSAValue) -> None:
    _require_memory("the accumulator", c, Memory.L0C)
    dtype, held = kind_of(a).dtype, kind_of(c).dtype
    require(held == dtype.accumulator, f"{dtype} accumulates in {dtype.accumulator}, not {held}")


@operation(*MOVE)
class StoreOp(EpilogueOp):
    """Writes an accumulator out. In UB, each of the two vector cores gets half of its rows.

    `scale` or `scales`, and `relu`, are Fixpipe's own steps. An epilogue is for the vector cores.

        tile.store %acc to %block : !tile.matrix<f32, nz, l0c> to !tile.matrix<f16, row, gm>
    """

    name = "tile.store"
    src = operand_def(MatrixType)
    scales = opt_operand_def(MatrixType)
    scale = opt_prop_def(ScalarAttr)
    relu = opt_prop_def(UnitAttr)
    irdl_options = SEGMENTS

    def verify_(self) -> None:
        _require_memory("the source", self.src, Memory.L0C)
        _verify_row("the scales", self.scales, Memory.GM, Memory.FB)
        require(not self.scales or kind_of(self.scales).dtype == SCALE, f"the scales must be {SCALE}")
        require(not (self.steps and (self.scales or self.scale or self.relu)), "Fixpipe's steps exclude an epilogue")
        self.verify_epilogue(kind_of(self.src).dtype)


@operation(*MOVE)
class CopyOp(KeywordOp):
    """Copies a matrix to another memory or layout. Outside a section, all vector cores share the work.

    If it turns the matrix's lines, it fills the new ones up to whole panels with zeros.

        tile.copy %tile to %staged : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
    """

    name = "tile.copy"
    src = operand_def(MatrixType)
    dst = operand_def(MatrixType)

    def verify_(self) -> None:
        source, destination = kind_of(self.src), kind_of(self.dst)
        is_widened = destination.memory is Memory.BT and destination.dtype == source.dtype.accumulator
        require(source.dtype == destination.dtype or is_widened, "a copy keeps the element type")
        onward = {Memory.GM: (Memory.GM, Memory.L1), Memory.L1: (Memory.L0A, Memory.L0B, Memory.BT, Memory.FB)}
        _require_memory("the source", self.src, *onward)
        _require_memory("the destination", self.dst, *onward[source.memory])
        is_row = source.layout is destination.layout is Layout.PER_COL and destination.memory is not Memory.GM
        require(destination.layout.is_fractal or is_row, f"a copy makes fractals, not {destination.layout} layout")


@operation("`to` $dst", "type($dst)")
class MapOp(EpilogueOp):
    """Runs an epilogue on a vector core. Outside a section, all vector cores share the work.

    Its `acc` is `src`, or the sum in order of that many `planes` of it, `plane_stride` apart; or else zero.

        tile.map to %c src(%partial : !tile.matrix<f32, row, gm>) planes(%s) plane_stride(%mn)
          : !tile.matrix<f16, row, gm>
    """

    name = "tile.map"
    src = opt_operand_def(MatrixType)
    planes = opt_operand_def(INDEX)
    plane_stride = opt_operand_def(INDEX)
    irdl_options = SEGMENTS

    def verify_(self) -> None:
        require((self.planes is None) == (self.plane_stride is None), "planes and plane_stride go together")
        require(self.src or not self.planes, "planes need a source")
        self.verify_epilogue(kind_of(self.src or self.dst).dtype)


@operation("$buffer", "type($buffer)")
class PublishOp(KeywordOp):
    """Says that this core has written all that it will of a GM buffer. Each core runs it exactly once.

    Without it, the sync pass lets the buffer's readers go at the end of the section. If they run `tile.acquire`, it
    ends one phase of the writing instead, and each core runs it once for each phase.

        tile.publish %partials : memref<?xf32, "gm">
    """

    name = "tile.publish"
    buffer = operand_def(MemRefType)


@operation("$buffer", "type($buffer)")
class AcquireOp(KeywordOp):
    """Waits for the next phase that all vector cores publish. Each cube core runs it once for each phase.

    tile.acquire %a_padded : memref<?xf16, "gm">
    """

    name = "tile.acquire"
    buffer = operand_def(MemRefType)


Tile = Dialect(
    "tile",
    [
        *(MatmulOp, Conv2dOp, ElementwiseOp, ReinterpretOp, ColumnsOp, LaunchOp),
        *(ParamOp, ViewOp, SliceOp, DecodeOp, SwizzleOp),
        *(GemmOp, ConvolveOp, ProductOp, MmaOp, StoreOp, CopyOp, MapOp, PublishOp, AcquireOp),
    ],
    [
        attributes.TargetAttr,
        attributes.StorageAttr,
        attributes.EpilogueAttr,
        attributes.SlidingAttr,
        attributes.ScheduleAttr,
        attributes.StructureAttr,
        attributes.ParametersAttr,
        attributes.ModeAttr,
        attributes.MatrixType,
        *(HiFloat8Type, Float4E1M2Type, ScaleType),
    ],
)
