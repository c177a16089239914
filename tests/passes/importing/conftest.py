"""A NumPy evaluator of host ops, so that these tests judge the import alone."""

import math
import operator

import numpy as np
import pytest
from cubeline.compiler.driver.parsing import new_context, parse
from cubeline.dialects.errors import InputError
from cubeline.dialects.machine import DTYPES, F32, dtype_named
from cubeline.dialects.support.attributes import storage_of
from cubeline.dialects.tile import host
from cubeline.passes.importing import ImportPass
from xdsl.dialects import func

STEPS = {
    **{name: getattr(np, name) for name in ("abs", "exp", "log", "sqrt", "tanh", "add")},
    **{"neg": np.negative, "sub": np.subtract, "mul": np.multiply, "div": np.divide},
    **{"max": np.maximum, "min": np.minimum, "erf": np.vectorize(math.erf, otypes=[np.float32])},
    "if_gt": lambda x, y, p, q: np.where(x > y, p, q),
    "if_ge": lambda x, y, p, q: np.where(x >= y, p, q),
    "if_eq": lambda x, y, p, q: np.where(x == y, p, q),
}
INDEX_OPS = {"arith.muli": operator.mul, "arith.divsi": operator.floordiv, "arith.cmpi": operator.eq}


def convert(array, dtype):
    if not dtype.is_float:
        limits = np.iinfo(dtype.numpy)
        array = np.clip(np.rint(np.asarray(array, np.float64)), limits.min, limits.max)
    return np.asarray(array).astype(dtype.numpy)


def convolve(image, weights, sliding):
    padded = np.pad(image, [(0, 0), (0, 0), sliding.padding[:2], sliding.padding[2:]])
    (down, across), (gap_h, gap_w) = sliding.stride, sliding.dilation
    reach = [(size - 1) * gap + 1 for size, gap in zip(weights.shape[2:], sliding.dilation, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, axis=(2, 3))
    return np.einsum("nchwij,fcij->nfhw", windows[:, :, ::down, ::across, ::gap_h, ::gap_w], weights)


def compute(op, operands):
    problem = op.problem_for([storage_of(v.type, x.shape) for v, x in zip(op.operands, operands, strict=True)])
    if isinstance(op, host.MatmulOp) and op.form:
        return compute_layer(op, problem, operands)
    wide = [x.astype(problem.accumulator.numpy) for x in operands[:2]]
    acc = wide[0] @ wide[1] if isinstance(op, host.MatmulOp) else np.zeros(())
    if isinstance(op, host.Conv2dOp):
        acc = convolve(*wide, op.sliding.data)
    inputs = operands[len(operands) - len(op.inputs) :]
    shape = op.result_storage([np.broadcast_shapes(acc.shape, *(x.shape for x in inputs))]).shape
    return np.broadcast_to(convert(evaluate(op.steps, acc, problem.accumulator, inputs), problem.c.dtype), shape)


def compute_layer(op, problem, operands):
    form, rest, sums = op.form.data, operands[1:], problem.accumulator

    def product():
        weights = rest.pop(0).astype(np.float64)
        if form.scales == "weights":
            group = np.arange(len(weights)) // (form.scale_group or len(weights))
            scales, offsets = rest.pop(0)[group], rest.pop(0)[group] if form.offsets else 0
            weights = convert((weights + offsets) * scales, problem.a.dtype)
        return operands[0].astype(sums.numpy) @ weights.astype(sums.numpy)

    wide = np.hstack([product() for _ in range(2 if form.paired else 1)])
    result = evaluate(op.steps, wide, sums, rest)
    if op.gate:
        first, second = np.split(result, 2, axis=-1)
        result = evaluate(op.gate.data, first, problem.before_gate, [second])
    return convert(result, problem.c.dtype)


def evaluate(epilogue, acc, accumulator, inputs):
    values = {"acc": acc} | {f"in{i}": x for i, x in enumerate(inputs)}
    types = epilogue.types(accumulator, [next(d for d in DTYPES.values() if d.numpy == x.dtype) for x in inputs])
    for i, step in enumerate(epilogue.steps):
        args, dtype = [values.get(arg, arg) for arg in step.args], types[f"t{i}"]
        is_conversion = step.op in DTYPES
        values[f"t{i}"] = (
            convert(args[0], dtype)
            if is_conversion
            else STEPS[step.op](*(np.asarray(x).astype(dtype.numpy) for x in args))
        )
    return values[epilogue.result]


def reduce(op, inputs):
    terms = convert(evaluate(op.epilogue.data, np.zeros(()), F32, inputs), F32)
    terms = np.broadcast_to(terms, np.broadcast_shapes((1,), *(x.shape for x in inputs)))
    return getattr(np, op.combiner.data)(terms, axis=-1, keepdims=True)


def attend(op, operands):
    q, k, v, *mask = (x.astype(np.float64) for x in operands)
    k, v = (x.repeat(q.shape[1] // x.shape[1], axis=1) for x in (k, v))
    scores = q @ k.mT * op.scale.data + sum(mask)
    if op.causal:
        scores = np.where(np.tri(q.shape[2], k.shape[2], k.shape[2] - q.shape[2]), scores, -np.inf)
    weights = np.where(scores == -np.inf, 0, np.exp(scores - scores.max(-1, keepdims=True)))
    return convert(weights / weights.sum(-1, keepdims=True).clip(1) @ v, dtype_named(op.result.type.element_type))


def execute(op, operands):
    if isinstance(op, host.ComputeOp):
        return compute(op, operands)
    if isinstance(op, host.ReduceOp):
        return reduce(op, operands)
    if isinstance(op, host.AttentionOp):
        return attend(op, operands)
    if isinstance(op, host.ReinterpretOp):
        source, *sizes = operands
        shape = tuple(sizes.pop(0) if extent < 0 else extent for extent in op.result.type.get_shape())
        assert math.prod(shape) == source.size
        return storage_of(op.result.type, shape).unpack(storage_of(op.source.type, source.shape).pack(source))
    if isinstance(op, host.ColumnsOp):
        return operands[0][:, op.start.value.data :][:, : op.result.type.get_shape()[1]]
    if isinstance(op, host.ConcatOp):
        return np.hstack([x.reshape(-1, op.columns_of(part)) for x, part in zip(operands, op.parts, strict=True)])
    if op.name == "arith.constant" and hasattr(op.value, "get_shape"):
        return np.frombuffer(op.value.data.data, storage_of(op.result.type).dtype.numpy).reshape(op.value.get_shape())
    if op.name == "arith.constant":
        return op.value.value.data
    if op.name == "tensor.dim":
        return operands[0].shape[operands[1]]
    if op.name == "cf.assert":
        if not operands[0]:
            raise InputError(op.msg.data)
        return None
    return INDEX_OPS[op.name](*operands)


class Imported:
    """A program after the import, printed and parsed again."""

    def __init__(self, text, **options):
        module = parse(text)
        ImportPass(**options).apply(new_context(), module)
        self.module = parse(str(module))
        self.kernels = [op for op in self.module.walk() if isinstance(op, host.KernelOp)]

    def __call__(self, *arrays):
        (function,) = (op for op in self.module.walk() if isinstance(op, func.FuncOp))
        values = dict(zip(function.args, arrays, strict=True))
        *ops, terminator = function.body.ops
        for op in ops:
            with np.errstate(all="ignore"):
                result = execute(op, [values[operand] for operand in op.operands])
            values.update(dict.fromkeys(op.results, result))
        results = [values[operand] for operand in terminator.operands]
        return results[0] if len(results) == 1 else results


@pytest.fixture(scope="session")
def imported():
    return Imported
