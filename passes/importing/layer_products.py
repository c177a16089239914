"""Joins to a product the kernels that the fuser leaves apart: its weights' dequantisation, and its gate.

Each rewrite keeps every rounding, and is made only where the joined op is one that cubeline can compile.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from xdsl.dialects import func
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import Pure

from ...dialects.errors import CubelineError
from ...dialects.machine import F32, I8, DType, Layout
from ...dialects.spec.epilogue import ACC, Argument, Epilogue, Step
from ...dialects.spec.form import SCALE_GROUP_MULTIPLE, Form, Scales
from ...dialects.spec.overflow import deepest_sum
from ...dialects.spec.storage import Storage
from ...dialects.support.attributes import EpilogueAttr, FormAttr, storage_of, tensor_type
from ...dialects.tile.host import ColumnsOp, ElementwiseOp, MatmulOp, ReinterpretOp, is_static, shape_of
from ..support.walk import find

_Tree = Argument | tuple["_Tree", ...]
"""An argument, or a step's name and then its arguments."""


def join_layer_products(function: func.FuncOp) -> None:
    for matmul in find(function, MatmulOp):
        _dequantize_in(matmul)
    for matmul in find(function, MatmulOp):
        _gate_pair(matmul)
    for elementwise in find(function, ElementwiseOp):
        _gate_halves(elementwise)


def _dequantize_in(op: MatmulOp) -> None:
    """B is `weights`, `weights * scales` or `(weights ± offsets) * scales`, rounded once to A's type."""
    source = _sole_source(op.b)
    if op.form or not _is_open(op) or not isinstance(source, ElementwiseOp) or not source.is_static:
        return
    if not is_static([op.b]) or len((b := storage_of(op.b.type)).shape) != 2 or not b.is_dense:
        return
    parts, offset_sign = _dequantized_from(source)
    if not parts:
        return
    (weights, *rows), whole = parts, storage_of(source.result.type)
    stored = storage_of(weights.type)
    if replace(stored, dtype=whole.dtype) != whole or not _is_row_major(whole) or not b.dtype.is_float:
        return
    if len(groups := {_scale_group(storage_of(row.type), whole, b) for row in rows}) > 1 or None in groups:
        return
    group = next(iter(groups), None) or b.rows
    scales = Storage((b.rows // group, b.cols), b.dtype, b.layout)
    prepared: list[ElementwiseOp] = []
    if len(rows) > 1 and (offset_sign < 0 or storage_of(rows[1].type).dtype != b.dtype):
        prepared = [_as_offsets(rows[1], offset_sign, b.dtype)]
        rows[1] = prepared[0].result
    views = [_viewed(weights, replace(b, dtype=stored.dtype)), *(_viewed(row, scales) for row in rows)]
    form = Form(widens=True, scales=Scales.WEIGHTS if rows else Scales.NONE, offsets=len(rows) > 1)
    form = replace(form, scale_group=group if group < b.rows else 0)
    _replace(
        op,
        op.result.type,
        op.a,
        views[0].result,
        [*(x.result for x in views[1:]), *op.inputs],
        op.steps,
        form,
        None,
        [*prepared, *views],
    )


def _as_offsets(zero_points: SSAValue, sign: float, dtype: DType) -> ElementwiseOp:
    """The product adds offsets of A's type. Making them is a far smaller kernel than dequantising the weights."""
    steps = Epilogue((Step(F32.name, ("in0",)),)).then("mul", sign)
    kind = tensor_type(replace(storage_of(zero_points.type), dtype=dtype))
    return ElementwiseOp.of(kind, inputs=[zero_points], epilogue=EpilogueAttr(steps))


def _dequantized_from(op: ElementwiseOp) -> tuple[list[SSAValue], float]:
    """The weights and any scales and offsets, or none if it computes something else; and the offsets' sign."""
    inputs = {f"in{number}": value for number, value in enumerate(op.inputs)}
    types = {name: storage_of(value.type).dtype for name, value in inputs.items()}
    result = storage_of(op.result.type).dtype
    trees: dict[Argument, _Tree] = {}

    def is_small_integer(tree: _Tree) -> bool:
        """An i8, or the sum or difference of two, which f16 and bf16 hold exactly."""
        terms = tree[1:] if isinstance(tree, tuple) and tree[0] in ("add", "sub") else (tree,)
        return all(isinstance(term, str) and types.get(term) == I8 for term in terms)

    for number, step in enumerate(op.steps.steps):
        arguments = [trees.get(argument, argument) for argument in step.args]
        is_last = number + 1 == len(op.steps.steps)
        is_held = arguments[0] in types or is_small_integer(arguments[0])
        is_exact = step.op == F32.name or (step.op == result.name and (is_last or is_held))
        trees[f"t{number}"] = arguments[0] if is_exact else (step.op, *arguments)

    def is_weight(tree: _Tree) -> bool:
        return isinstance(tree, str) and tree in types and types[tree].bits <= 8

    def split(tree: _Tree, names: Sequence[str], dtypes: Sequence[DType]) -> tuple[_Tree, _Tree | None]:
        """What a row of one of `dtypes` is added to, taken from or multiplies, and that row."""
        if not isinstance(tree, tuple) or tree[0] not in names:
            return tree, None
        for rest, row in (tree[1:],) if tree[0] == "sub" else (tree[1:], tree[:0:-1]):
            if isinstance(row, str) and types.get(row) in dtypes and (tree[0] == "mul" or is_weight(rest)):
                return rest, row
        return tree, None

    shifted, scales = split(trees.get(op.steps.result, ACC), ["mul"], [result])
    weights, offsets = split(shifted, ["add", "sub"], [result, I8]) if scales else (shifted, None)
    parts = [inputs[cast(str, x)] for x in (weights, scales, offsets) if x] if is_weight(weights) else []
    return parts, -1.0 if isinstance(shifted, tuple) and shifted[0] == "sub" else 1.0


def _scale_group(scales: Storage, whole: Storage, b: Storage) -> int | None:
    """The depth of K that shares a scale, if `scales` broadcasts over `whole` so that there is one."""
    shape = (1,) * (len(whole.shape) - len(scales.shape)) + scales.shape
    if not _is_row_major(scales) or len(shape) < 2:
        return None
    if b.layout is Layout.COL:  # Each line of `whole` is one group of one column.
        group = whole.cols if shape == (*whole.shape[:-1], 1) else 0
    else:  # Each of its matrices is one group of all columns.
        group = whole.rows if shape == (*whole.shape[:-2], 1, b.cols) else 0
    return group if group == b.rows or (group and b.rows % group == group % SCALE_GROUP_MULTIPLE == 0) else None


def _gate_pair(second: MatmulOp) -> None:
    """Two products of one A, of which the first is all that the second's epilogue reads."""
    first = _sole_source(second.inputs[-1]) if second.inputs else None
    if not isinstance(first, MatmulOp) or not (_is_open(first) and _is_open(second)) or first.form != second.form:
        return
    form = second.form.data if second.form else Form()
    own = (form.scales is Scales.WEIGHTS) + form.offsets
    has_same_a = _beneath_views(first.a) is _beneath_views(second.a) and first.a.type == second.a.type
    has_one_shape = shape_of(first.result.type) == shape_of(second.inputs[-1].type) == shape_of(second.result.type)
    is_as_it_lies = first.result.type == second.inputs[-1].type
    if not (has_same_a and has_one_shape and is_as_it_lies) or (len(first.inputs), len(second.inputs)) != (
        own,
        own + 1,
    ):
        return
    activated = first.steps.then(storage_of(first.result.type).dtype.name)
    gate = _appended(activated, second.steps, {ACC: "in0", "in0": activated.result})
    inputs = [*first.inputs, second.b, *second.inputs[:-1]]
    _replace(second, second.result.type, second.a, first.b, inputs, Epilogue(), replace(form, paired=True), gate)


def _gate_halves(op: ElementwiseOp) -> None:
    """Elementwise work on nothing but the two halves of a product's columns."""
    halves = [x for value in op.inputs if isinstance(x := _sole_source(value), ColumnsOp)]
    if len(halves) != 2 or len(op.inputs) != 2 or op.schedule or op.steps.uses(ACC):
        return
    matmul = _beneath_views(halves[0].source).owner
    if not isinstance(matmul, MatmulOp) or not _is_open(matmul) or set(_uses(matmul.result)) != set(halves):
        return
    wide, result = storage_of(matmul.result.type), storage_of(op.result.type)
    starts = [half.start.value.data for half in halves]
    parts = [storage_of(value.type) for value in (*op.inputs, *(half.result for half in halves))]
    are_halves = all((x.shape, x.layout) == (result.shape, Layout.ROW) for x in parts) and _is_row_major(result)
    is_whole = all(half.source.type == matmul.result.type for half in halves) and wide.cols == 2 * result.cols
    if not (are_halves and is_whole) or sorted(starts) != [0, result.cols]:
        return
    names: dict[Argument, Argument] = {f"in{number}": "in0" if start else ACC for number, start in enumerate(starts)}
    form, gate = matmul.form.data if matmul.form else Form(), _appended(Epilogue(), op.steps, names)
    _replace(op, op.result.type, matmul.a, matmul.b, matmul.inputs, matmul.steps.then(wide.dtype.name), form, gate)


def _appended(first: Epilogue, second: Epilogue, names: Mapping[Argument, Argument]) -> Epilogue:
    names = {**names, **{f"t{number}": f"t{len(first.steps) + number}" for number in range(len(second.steps))}}
    renamed = (Step(step.op, tuple(names.get(x, x) for x in step.args)) for step in second.steps)
    return Epilogue((*first.steps, *renamed))


def _replace(
    old: Operation,
    result: Attribute,
    a: SSAValue,
    b: SSAValue,
    inputs: Sequence[SSAValue],
    epilogue: Epilogue,
    form: Form,
    gate: Epilogue | None,
    sources: Sequence[Operation] = (),
) -> None:
    """With the joined product, if that can be compiled. `sources` are new ops that it reads, in order."""
    steps = {"epilogue": EpilogueAttr(epilogue) if epilogue else None, "gate": gate and EpilogueAttr(gate)}
    new = MatmulOp.of(result, a=a, b=b, inputs=list(inputs), form=FormAttr(form), **steps)
    if not _can_compile(new):
        for op in (new, *reversed(sources)):
            op.erase()
        return
    for op in (*sources, new):
        op.location = old.location
    Rewriter.insert_op([*sources, new], InsertPoint.before(old))
    old.results[0].replace_all_uses_with(new.result)
    _erase_unused(old)


def _can_compile(op: MatmulOp) -> bool:
    """Only M may be open, and any value stands for it."""
    if not is_static([op.b]) or shape_of(op.a.type)[-1] == DYNAMIC_INDEX:
        return False
    shapes = (tuple(2 if size == DYNAMIC_INDEX else size for size in shape_of(x.type)) for x in op.operands)
    try:
        problem = op.problem_for([storage_of(x.type, shape) for x, shape in zip(op.operands, shapes, strict=True)])
    except CubelineError:
        return False
    return problem.accumulator.is_float or problem.k <= deepest_sum(problem.a.dtype, problem.b.dtype)


def _erase_unused(op: Operation) -> None:
    if op.parent is None or not op.has_trait(Pure) or any(result.first_use for result in op.results):
        return
    sources = [operand.owner for operand in op.operands if isinstance(operand.owner, Operation)]
    Rewriter.erase_op(op)
    for source in sources:
        _erase_unused(source)


def _is_open(op: MatmulOp) -> bool:
    return not (op.schedule or op.mode or op.gate)


def _is_row_major(storage: Storage) -> bool:
    return storage.is_dense and (
        storage.layout is Layout.ROW or math.prod(storage.shape) in (storage.rows, storage.cols)
    )


def _viewed(value: SSAValue, storage: Storage) -> ReinterpretOp:
    return ReinterpretOp.of(tensor_type(storage), source=value)


def _beneath_views(value: SSAValue) -> SSAValue:
    while isinstance(value.owner, ReinterpretOp):
        value = value.owner.source
    return value


def _sole_source(value: SSAValue) -> object:
    """The op behind any views, if nothing else reads its result."""
    source = _beneath_views(value)
    return source.owner if len(_uses(source)) == 1 else None


def _uses(value: SSAValue) -> list[Operation]:
    """The op of each use, through views."""
    users = [use.operation for use in value.uses]
    return [x for user in users for x in (_uses(user.result) if isinstance(user, ReinterpretOp) else [user])]
