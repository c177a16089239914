"""Elementwise work: a region of `arith` and `math` ops on scalars."""

from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, opt_operand_def, opt_prop_def, region_def, result_def, traits_def, var_operand_def
from xdsl.traits import HasParent, IsTerminator, Pure

from ..machine import F32, Layout, Memory
from ..support.attributes import CombinerAttr, MatrixType
from ..support.instruction import Accessor, require
from ..support.syntax import INDEX, SEGMENTS, KeywordOp, operation
from .matrices import kind_of, require_in, require_operands, require_sharable

_WRITTEN_LAYOUTS = Layout.ROW, Layout.COL, Layout.NZ, Layout.ZN


@operation("$inputs `to` $dst", "(type($inputs)^)? `to` type($dst)")
class MapOp(Accessor):
    """Computes each element of `dst` from the same element of each input. An input may be an accumulator.

    An input in `per_row`, `per_col` or `scalar` layout is broadcast. Outside all tasks, `cores` vector cores share the
    work, in pieces of `piece` lines by elements if that is given.

    A vector core cuts a map into chunks that fit UB. With `room` it takes it whole, through buffers of that many
    elements: at most 255 lines of at most 1,024 elements, each padded to a multiple of 32, or to 128 in a reduction.

    A matrix in GM may be in fractals. Where UB reaches L1, `dst` may be a buffer there.

    With `reduce`, `dst` is f32 in `per_row` layout, and gets the sum, max or min of each row of the body's results.
    Without it, only a buffer in UB can be written in `per_row` layout, from inputs that have one value for each row.

        tile.map %sums to %block : !tile.matrix<f32, nz, l0c> to !tile.matrix<f16, row, gm> {
        ^element(%x: f32):
          %y = math.tanh %x : f32
          %rounded = arith.truncf %y : f32 to f16
          tile.yield %rounded : f16
        }
    """

    name = "tile.map"
    inputs = var_operand_def(MatrixType)
    dst = operand_def(MatrixType)
    cores = opt_operand_def(INDEX)
    piece = var_operand_def(INDEX)
    room = opt_operand_def(INDEX)
    reduce = opt_prop_def(CombinerAttr)
    body = region_def("single_block")
    irdl_options = SEGMENTS

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        return tuple(self.inputs)

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.dst,)

    def verify_(self) -> None:
        for matrix in self.inputs:
            require_in("an input", matrix, Memory.GM, Memory.UB, Memory.L0C)
        require_in("the destination", self.dst, Memory.GM, Memory.UB, Memory.L1)
        written = kind_of(self.dst)
        if self.reduce:
            require(
                (written.dtype, written.layout) == (F32, Layout.PER_ROW), "a reduction writes f32 in per_row layout"
            )
            for matrix in self.inputs:
                require_in("an input of a reduction", matrix, Memory.GM, Memory.UB)
        elif (written.layout, written.memory) == (Layout.PER_ROW, Memory.UB):
            are_per_row = all(kind_of(matrix).layout in (Layout.PER_ROW, Layout.SCALAR) for matrix in self.inputs)
            require(are_per_row, "a result in per_row layout needs reduce, or inputs in per_row or scalar layout")
        else:
            require(written.layout in _WRITTEN_LAYOUTS, f"it cannot write {written.layout}")
        require_operands("piece", self.piece, "lines", "elements")
        wanted = tuple(kind_of(matrix).dtype.mlir for matrix in self.inputs)
        require(self.body.block.arg_types == wanted, f"the body must take ({', '.join(map(str, wanted))})")
        last = self.body.block.last_op
        is_whole = isinstance(last, YieldOp) and last.element.type == written.dtype.mlir
        require(is_whole, f"the body must end by yielding {written.dtype.mlir}; tile.convert gives it that type")
        require_sharable(self, self.cores or self.piece)


@operation("$source", "type($source) `to` type($result)")
class ConvertOp(KeywordOp):
    """Converts an element to any type, rounding to nearest even. To an integer it saturates, and NaN becomes 0.

    %byte = tile.convert %x : f32 to i8
    """

    name = "tile.convert"
    source = operand_def()
    result = result_def()
    traits = traits_def(Pure())


@operation("$element", "type($element)")
class YieldOp(KeywordOp):
    """Ends a map's body with the element to write.

    tile.yield %y : f16
    """

    name = "tile.yield"
    element = operand_def()
    traits = traits_def(IsTerminator(), HasParent(MapOp), Pure())
