"""The `tile` ops of a host function, which passes tensors from kernel to kernel.

A tensor has its logical shape, and its encoding says how it lies in GM.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import cast

from xdsl.dialects import func
from xdsl.dialects.builtin import DYNAMIC_INDEX, I64, FlatSymbolRefAttrConstr, IntegerAttr, TensorType, UnitAttr
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.traits import Pure, SymbolTable
from xdsl.utils.exceptions import VerifyException

from ..errors import CubelineError, InputError
from ..machine import Memory, dtype_named
from ..spec.attention import AttentionProblem, Scoring
from ..spec.epilogue import Epilogue
from ..spec.form import Form
from ..spec.layer import LayerProblem
from ..spec.operator import Operator
from ..spec.problem import Problem, exchange_factors
from ..spec.reduction import Reduction
from ..spec.storage import Storage
from ..support.attributes import (
    CombinerAttr,
    EpilogueAttr,
    FormAttr,
    ModeAttr,
    ParametersAttr,
    ScalarAttr,
    ScheduleAttr,
    ScoringAttr,
    SlidingAttr,
    buffer_type,
    mode_in,
    storage_of,
)
from ..support.instruction import require
from ..support.syntax import INDEX, SEGMENTS, KeywordOp, operation


def shape_of(tensor: Attribute) -> tuple[int, ...]:
    return cast(TensorType, tensor).get_shape()


def is_static(values: Sequence[SSAValue]) -> bool:
    return all(DYNAMIC_INDEX not in shape_of(value.type) for value in values)


class KernelOp(KeywordOp, ABC):
    """Work that becomes one kernel."""

    schedule = opt_prop_def(ScheduleAttr)
    result = result_def(TensorType)
    traits = traits_def(Pure())

    @property
    @abstractmethod
    def description(self) -> dict[str, Attribute | None]:
        """The fields in which a launch says that it computes this."""

    @property
    def is_static(self) -> bool:
        """If not, it gets its kernel when it runs."""
        return is_static([*self.operands, self.result])


class ComputeOp(KernelOp, ABC):
    """A product with an epilogue, or an epilogue alone."""

    epilogue = opt_prop_def(EpilogueAttr)
    mode = opt_prop_def(ModeAttr)
    schedule = opt_prop_def(ScheduleAttr)  # Declared again, so that it is written after the other two.

    @abstractmethod
    def problem_for(self, operands: Sequence[Storage]) -> Problem:
        """The problem, given the actual shapes of the operands."""

    @property
    def problem(self) -> Problem:
        """The problem of an op whose shapes are static."""
        return self.problem_for([storage_of(operand.type) for operand in self.operands])

    @property
    def steps(self) -> Epilogue:
        return self.epilogue.data if self.epilogue else Epilogue()

    @property
    def description(self) -> dict[str, Attribute | None]:
        return {"computes": EpilogueAttr(self.steps), "mode": self.mode}

    def result_storage(self, shapes: Sequence[tuple[int, ...]]) -> Storage:
        """The result, with each `?` taken from the broadcast of `shapes`."""
        declared = shape_of(self.result.type)
        padded = [(1,) * (len(declared) - len(shape)) + shape for shape in shapes]
        if any(len(shape) != len(declared) for shape in padded):
            raise InputError(f"an operand has more dimensions than the result, {self.result.type}")
        broadcast = [next((size for size in sizes if size != 1), 1) for sizes in zip(*padded, strict=True)]
        shape = tuple(broadcast[axis] if size == DYNAMIC_INDEX else size for axis, size in enumerate(declared))
        return storage_of(self.result.type, shape)

    def verify_(self) -> None:
        try:
            if is_static(self.operands):
                _ = self.problem
        except CubelineError as error:
            raise VerifyException(str(error)) from None


@operation("$a `,` $b", "type($a) `,` type($b) `->` type($result)")
class MatmulOp(ComputeOp):
    """`epilogue(a @ b, inputs...)`, summed in f32 or i32 and converted to the result's type.

    Leading axes are a batch, which an operand may lack. Inputs broadcast as in NumPy.
    In `mode(mx)` the inputs start with A's scales (nz) and B's (zn). In `mode(sparse)` B has half of its rows, and the
    inputs start with their indices (zn). The epilogue's `in0` is the first input after those.

    With a `form`, the inputs go on with B's scales and offsets, a second B and its own, and the group list, as far as
    it has them. With a `gate`, the result is the gate's steps on the two halves of the epilogue's columns: its `acc` is
    the first half, and its `in0` the second.

        %c = tile.matmul %a, %b inputs(%bias : tensor<32xf16>) epilogue(<add(acc, in0)>)
          : tensor<64x128xf16>, tensor<128x32xf16, #tile.storage<layout = col>> -> tensor<64x32xf16>
    """

    name = "tile.matmul"
    a = operand_def(TensorType)
    b = operand_def(TensorType)
    inputs = var_operand_def(TensorType)
    form = opt_prop_def(FormAttr)
    gate = opt_prop_def(EpilogueAttr)

    @property
    def description(self) -> dict[str, Attribute | None]:
        return super().description | {"form": self.form, "gate": self.gate}

    def problem_for(self, operands: Sequence[Storage]) -> Problem:
        a, b = operands[:2]
        if self.form or self.gate:
            is_halved = self.gate and not (self.form and self.form.data.paired)
            c = self.result_storage([(a.rows, b.cols // 2 if is_halved else b.cols)])
            return _layer_problem(self, operands, c, self.steps)
        c = self.result_storage([(*a.shape[:-2], a.rows, 1), (*b.shape[:-2], 1, b.cols)])
        return Problem.multiplying(operands, c, self.steps, mode_in(self.mode))


def _layer_problem(op: "MatmulOp | LaunchOp", operands: Sequence[Storage], c: Storage, steps: Epilogue) -> Problem:
    form = op.form.data if op.form else Form()
    return LayerProblem.of(operands, c, steps, mode_in(op.mode), form, op.gate.data if op.gate else None)


def layer_fields(problem: Problem) -> dict[str, Attribute | None]:
    """The `form` and `gate` of the op that computes a problem."""
    if not isinstance(problem, LayerProblem):
        return {}
    return {"form": FormAttr(problem.form), "gate": None if problem.gate is None else EpilogueAttr(problem.gate)}


@operation("$image `,` $weights", "type($image) `,` type($weights) `->` type($result)")
class Conv2dOp(ComputeOp):
    """`epilogue(conv(image, weights), inputs...)`, for an NCHW image and FCHW weights. The result is NFHW.

    Inputs broadcast as in NumPy, over H and W together or over neither.

        %y = tile.conv2d %x, %w sliding(<stride = [2, 2], padding = [1, 1, 1, 1]>)
          : tensor<1x16x14x14xf16>, tensor<32x16x3x3xf16> -> tensor<1x32x7x7xf16>
    """

    name = "tile.conv2d"
    image = operand_def(TensorType)
    weights = operand_def(TensorType)
    inputs = var_operand_def(TensorType)
    sliding = prop_def(SlidingAttr)

    @property
    def description(self) -> dict[str, Attribute | None]:
        return super().description | {"sliding": self.sliding}

    def problem_for(self, operands: Sequence[Storage]) -> Problem:
        image, weights, *inputs = operands
        dtype = dtype_named(self.result.type.element_type)
        problem = Problem.convolving(image, weights, dtype, self.sliding.data, inputs, self.steps, mode_in(self.mode))
        if self.result_storage([problem.result.shape]) != problem.result:
            raise InputError(f"the convolution gives a dense {problem.result}, not {self.result.type}")
        return problem


@operation("$inputs", "type($inputs) `->` type($result)")
class ElementwiseOp(ComputeOp):
    """An epilogue on its inputs alone, as a kernel for the vector cores. Its `acc` is zero.

    %y = tile.elementwise %x epilogue(<max(in0, 0.0)>) : tensor<64x32xf16> -> tensor<64x32xf16>
    """

    name = "tile.elementwise"
    inputs = var_operand_def(TensorType)

    def problem_for(self, operands: Sequence[Storage]) -> Problem:
        c = self.result_storage([(1,) * len(shape_of(self.result.type)), *(operand.shape for operand in operands)])
        return Problem.elementwise(c, tuple(operands), self.steps)


class OperatorOp(KernelOp, ABC):
    """A kernel that is not one product."""

    @abstractmethod
    def describe(self, operands: Sequence[Storage]) -> Operator: ...

    def operator_for(self, operands: Sequence[Storage]) -> Operator:
        """What it computes, given the actual shapes of the operands."""
        operator, declared = self.describe(operands), shape_of(self.result.type)
        shape = operator.result.shape
        fits = len(shape) == len(declared) and all(
            d in (DYNAMIC_INDEX, s) for d, s in zip(declared, shape, strict=True)
        )
        if not fits or storage_of(self.result.type, shape) != operator.result:
            raise InputError(f"the result is a dense {operator.result}, not {self.result.type}")
        return operator

    @property
    def operator(self) -> Operator:
        """That of an op whose shapes are static."""
        return self.operator_for([storage_of(operand.type) for operand in self.operands])

    def verify_(self) -> None:
        try:
            if is_static(self.operands):
                _ = self.operator
        except CubelineError as error:
            raise VerifyException(str(error)) from None


@operation("$combiner $inputs", "type($inputs) `->` type($result)")
class ReduceOp(OperatorOp):
    """The sum, max or min along the last axis of its one input, or of an epilogue on its inputs, in f32.

    The inputs broadcast as in `tile.elementwise`. The result keeps the last axis, with a size of 1.

        %total = tile.reduce sum %x, %largest epilogue(<sub(in0, in1), exp(t0)>)
          : tensor<64x1000xf16>, tensor<64x1xf32> -> tensor<64x1xf32>
    """

    name = "tile.reduce"
    combiner = prop_def(CombinerAttr)
    inputs = var_operand_def(TensorType)
    epilogue = opt_prop_def(EpilogueAttr)

    def describe(self, operands: Sequence[Storage]) -> Reduction:
        return Reduction.of(self.combiner.data, operands, self.epilogue.data if self.epilogue else Epilogue())

    @property
    def description(self) -> dict[str, Attribute | None]:
        return {"reduces": self.combiner, "computes": self.epilogue or EpilogueAttr(Epilogue())}


@operation("$q `,` $k (`,` $v^)?", "type($q) `,` type($k) (`,` type($v)^)? `->` type($result)")
class AttentionOp(OperatorOp):
    """`softmax(scale * q @ kᵀ + mask) @ v`, on dense tensors of batch × heads × length × dimension.

    - `k` and `v` may have fewer heads, each shared by neighbouring query heads. Without `v`, the values are the first
      columns of `k`.
    - `scale` is by default 1/√dimension. `mask` may be broadcast along all its axes but the last.
    - `kv_lengths` has the number of keys of each sequence. With `causal`, the last query sees them all, and each query
      before it one fewer. A query that sees no key gets zeros.

    For example:

        %o = tile.attention %q, %k, %v scale(0.125) causal
          : tensor<1x8x64x64xf16>, tensor<1x2x64x64xf16>, tensor<1x2x64x64xf16> -> tensor<1x8x64x64xf16>
    """

    name = "tile.attention"
    q = operand_def(TensorType)
    k = operand_def(TensorType)
    v = opt_operand_def(TensorType)
    mask = opt_operand_def(TensorType)
    kv_lengths = opt_operand_def(TensorType)
    scale = opt_prop_def(ScalarAttr)
    causal = opt_prop_def(UnitAttr)
    irdl_options = SEGMENTS

    @property
    def scoring(self) -> Scoring:
        present = (field is not None for field in (self.mask, self.kv_lengths))
        return Scoring(self.scale.data if self.scale else None, self.causal is not None, self.v is None, *present)

    def describe(self, operands: Sequence[Storage]) -> AttentionProblem:
        dtype = dtype_named(self.result.type.element_type)
        return AttentionProblem.of(operands, self.scoring, shape_of(self.result.type), dtype)

    @property
    def description(self) -> dict[str, Attribute | None]:
        return {"attends": ScoringAttr(self.scoring)}


@operation("$source", "type($source) `to` type($result)")
class ReinterpretOp(KeywordOp):
    """The same bytes under another shape or layout, at no cost. `sizes` gives each `?` of the result.

    %bt = tile.reinterpret %b : tensor<32x128xf16> to tensor<128x32xf16, #tile.storage<layout = col>>
    """

    name = "tile.reinterpret"
    source = operand_def(TensorType)
    sizes = var_operand_def(INDEX)
    result = result_def(TensorType)
    traits = traits_def(Pure())

    def verify_(self) -> None:
        shape = shape_of(self.result.type)
        require(shape.count(DYNAMIC_INDEX) == len(self.sizes), "give one size for each ? of the result")
        source, result = cast(TensorType, self.source.type), self.result.type
        require(source.element_type == result.element_type, "the element type must stay the same")
        if is_static([self.source, self.result]):
            require(math.prod(shape) <= math.prod(source.get_shape()), "the result has more elements than the source")


@operation("$source", "type($source) `to` type($result)")
class ColumnsOp(KeywordOp):
    """The columns of a row-major matrix from `start` on, where they lie, at no cost.

    %up = tile.columns %y start(32) : tensor<8x64xf16> to tensor<8x32xf16, #tile.storage<stride = 64>>
    """

    name = "tile.columns"
    source = operand_def(TensorType)
    start = prop_def(IntegerAttr[I64])
    result = result_def(TensorType)
    traits = traits_def(Pure())

    def verify_(self) -> None:
        whole, part = storage_of(self.source.type), storage_of(self.result.type)
        is_plain = len(whole.shape) == 2 and whole == Storage(whole.shape, whole.dtype) and whole.dtype.bits >= 8
        require(is_plain, "the source must be a dense row-major matrix of whole bytes")
        require(0 <= self.start.value.data <= whole.cols - part.cols <= whole.cols, "the columns must be the source's")
        stride = None if whole.rows == 1 else whole.cols
        expected = Storage((whole.rows, part.cols), whole.dtype, leading_stride=stride)
        require(part == expected, "the result must have the source's rows, element type and stride")


@operation("$parts", "type($parts) `to` type($result)")
class ConcatOp(KeywordOp):
    """Its parts side by side, at no cost: each is a kernel's result, which that kernel writes straight to its columns.

    A part may have a batch, whose matrices follow each other down the result. In a result of one row the parts simply
    follow each other, and may have any shape.

        %y = tile.concat %left, %right : tensor<8x16xf16, #tile.storage<stride = 48>>,
          tensor<8x32xf16, #tile.storage<stride = 48>> to tensor<8x48xf16>
    """

    name = "tile.concat"
    parts = var_operand_def(TensorType)
    result = result_def(TensorType)
    traits = traits_def(Pure())

    def columns_of(self, part: SSAValue) -> int:
        shape = shape_of(part.type)
        return math.prod(shape if shape_of(self.result.type)[0] == 1 else shape[-1:])

    def columns_before(self, part: SSAValue) -> int:
        return sum(map(self.columns_of, self.parts[: self.parts.index(part)]))

    def verify_(self) -> None:
        whole = storage_of(self.result.type)
        is_plain = len(whole.shape) == 2 and whole == Storage(whole.shape, whole.dtype) and whole.dtype.bits >= 8
        require(is_plain, "the result must be a dense row-major matrix of whole bytes")
        for part in self.parts:
            is_own = isinstance(part.owner, ComputeOp | LaunchOp) and part.has_one_use()
            require(is_own, "each part must be a kernel's result that nothing else uses")
            given = storage_of(part.type)
            expected = Storage(given.shape, whole.dtype, leading_stride=None if whole.rows == 1 else whole.cols)
            rows = DYNAMIC_INDEX if DYNAMIC_INDEX in given.shape[:-1] else given.batch * given.rows
            has_rows = is_static([part]) if whole.rows == 1 else rows == whole.rows and given.cols != DYNAMIC_INDEX
            require(has_rows and given == expected, "each part must have the result's rows, element type and stride")
        columns = sum(map(self.columns_of, self.parts))
        require(bool(self.parts) and columns == whole.cols, "the parts must have the result's columns between them")


@operation("$kernel `(` $buffers `)`", "functional-type($buffers, $outputs)")
class LaunchOp(KeywordOp):
    """Runs a kernel. Its arguments are pointers to the operands, and then to the results.

    `schedule` and `computes` only describe it. The second says that the kernel is the `tile.matmul` of its operands
    with that epilogue and `mode`, or with `sliding` their `tile.conv2d`, so that NumPy can check its result.
    With `reduces` it is their `tile.reduce`, and with `attends` their `tile.attention`.
    `form` and `gate` are those of the `tile.matmul`.

    %c = tile.launch @matmul(%a, %b) parameters(<m = 64, cores = 2>)
      : (tensor<64x128xf16>, tensor<128x32xf16>) -> tensor<64x32xf16>
    """

    name = "tile.launch"
    kernel = prop_def(FlatSymbolRefAttrConstr)
    buffers = var_operand_def(TensorType)
    parameters = opt_prop_def(ParametersAttr)
    schedule = opt_prop_def(ScheduleAttr)
    computes = opt_prop_def(EpilogueAttr)
    mode = opt_prop_def(ModeAttr)
    sliding = opt_prop_def(SlidingAttr)
    reduces = opt_prop_def(CombinerAttr)
    attends = opt_prop_def(ScoringAttr)
    form = opt_prop_def(FormAttr)
    gate = opt_prop_def(EpilogueAttr)
    outputs = var_result_def(TensorType)

    @property
    def callee(self) -> func.FuncOp:
        callee = SymbolTable.lookup_symbol(self, self.kernel)
        if not isinstance(callee, func.FuncOp) or callee.is_declaration:
            raise VerifyException(f"there is no kernel named {self.kernel}")
        return callee

    @property
    def arguments(self) -> dict[str, int]:
        return dict(self.parameters.data) if self.parameters else {}

    def problem_for(self, buffers: Sequence[Storage]) -> Problem | None:
        """What `computes` says, given the kernel's buffers."""
        if self.computes is None or self.reduces or len(self.outputs) != 1:
            return None
        *operands, c = buffers
        if self.arguments.get("k") == 0:
            return Problem.elementwise(c, tuple(operands), self.computes.data)
        if len(operands) < 2:
            raise InputError("a launch that computes a product takes at least A and B")
        steps, mode = self.computes.data, mode_in(self.mode)
        if self.form or self.gate:
            return _layer_problem(self, operands, c, steps)
        if self.sliding:
            return Problem.convolving(operands[0], operands[1], c.dtype, self.sliding.data, operands[2:], steps, mode)
        if self.schedule and self.schedule.data.transposed:
            operands = exchange_factors(operands, mode)
        return Problem.multiplying(operands, c, steps, mode)

    def operator_for(self, buffers: Sequence[Storage]) -> Operator | None:
        """What `reduces` or `attends` says, given the kernel's buffers."""
        if self.reduces and buffers:
            operator = Reduction.of(
                self.reduces.data, buffers[:-1], self.computes.data if self.computes else Epilogue()
            )
        elif self.attends and buffers:
            operator = AttentionProblem.of(buffers[:-1], self.attends.data, buffers[-1].shape, buffers[-1].dtype)
        else:
            return None
        if len(self.outputs) != 1 or operator.result != buffers[-1]:
            raise InputError(f"a launch that computes the {operator} has one result, a dense {operator.result}")
        return operator

    def verify_(self) -> None:
        tensors = [cast(TensorType, value.type) for value in (*self.buffers, *self.outputs)]
        require(is_static(self.outputs), "a launch's results have static shapes")
        try:
            expected = tuple(buffer_type(dtype_named(tensor.element_type), Memory.GM) for tensor in tensors)
        except CubelineError as error:
            raise VerifyException(str(error)) from None
        listed = ", ".join(map(str, expected))
        require(self.callee.function_type.inputs.data == expected, f"{self.kernel} must take ({listed})")
