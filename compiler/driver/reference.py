"""What a program's `tile` ops should give, by NumPy alone.

It shares no arithmetic with the passes or the runtime. It starts after the import, and so cannot vouch for that.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...dialects.machine import DTYPES, F16, MX_BLOCK, SCALE, SPARSE_GROUP, DType, Mode
from ...dialects.spec.attention import AttentionProblem
from ...dialects.spec.convolution import Sliding
from ...dialects.spec.epilogue import ACC, Epilogue
from ...dialects.spec.form import SCALE_BLOCK, Scales
from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.operator import Operator
from ...dialects.spec.problem import Problem, factor_buffers
from ...dialects.spec.reduction import Reduction
from ...dialects.spec.storage import Bytes
from .plan import Plan

Values = NDArray[Any]


def _choose(holds: Callable[[Values, Values], Values], x: Values, y: Values, p: Values, q: Values) -> Values:
    return np.where(holds(x, y), p, q)


_FUNCTIONS: dict[str, Callable[..., Values]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
    "neg": np.negative,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf, otypes=[float]),
    "if_gt": partial(_choose, np.greater),
    "if_ge": partial(_choose, np.greater_equal),
    "if_eq": partial(_choose, np.equal),
}
_TOLERANCES = {32: 1e-4, 16: 2**-6, 8: 2**-2}
"""Of a float result, as a share of its largest value, by its bits. f16, the finest of its size, has its own."""
_SUM_ERROR, _HF32_SUM_ERROR = 1e-5, 2**-9
"""Of a float sum, as a share of the largest in its matrix."""
_STRIP_COLUMNS, _ELEMENTS_AT_ONCE = 512, 2**16
"""So that little is held in f64 at a time."""


def reference_results(plan: Plan, buffers: list[Bytes], lean: int = 0) -> list[Values] | None:
    """With a `lean` of 1 or −1, every float sum is as far off as another order of summation could take it."""
    for step in plan.steps:
        if step.computed is None:
            return None
        operands = [tensor.array_in(buffers) for tensor in step.operands]
        if step.problem:
            step.arguments[-1].store(evaluate(step.problem, operands, lean), buffers)
        elif step.operator:
            step.arguments[-1].store(_evaluate_operator(step.operator, operands), buffers)
    return plan.results_in(buffers)


def evaluate(problem: Problem, operands: Sequence[Values], lean: int = 0) -> Values:
    """`operands` are as `problem.operands` lists them. Without K, only the inputs are needed."""
    given = zip(operands[len(operands) - len(problem.inputs) :], problem.inputs, strict=True)
    inputs = [array.reshape(storage.batch, storage.rows, storage.cols) for array, storage in given]
    with np.errstate(all="ignore"):
        if isinstance(problem, LayerProblem):
            return _layer(problem, operands, inputs, lean)
        result = np.empty((problem.batch, problem.m, problem.n), problem.c.dtype.numpy)
        total = _leaning(problem, _product(problem, operands) if problem.k else np.zeros((1, 1, 1)), lean)
        step = max(_ELEMENTS_AT_ONCE // max(problem.batch * problem.n, 1), 1)
        for rows in (slice(start, start + step) for start in range(0, problem.m, step)):
            sums, *others = (x if x.shape[1] == 1 else x[:, rows] for x in (total, *inputs))
            result[:, rows] = _rounded(_finished(problem, sums, others), problem.c.dtype)
    return result.reshape(problem.result.shape)


def _evaluate_operator(operator: Operator, operands: Sequence[Values]) -> Values:
    with np.errstate(all="ignore"):
        if isinstance(operator, AttentionProblem):
            return _attended(operator, dict(zip(operator.scoring.operand_names, operands, strict=True)))
        assert isinstance(operator, Reduction)
        terms = evaluate(operator.terms, operands).astype(np.float64)
        return getattr(terms, operator.combiner)(axis=-1, keepdims=True).astype(np.float32)


def _attended(problem: AttentionProblem, arrays: dict[str, Values]) -> Values:
    """A head at a time, since all the scores together can be far larger than the operands."""
    result, sharing = np.zeros(problem.result.shape, np.float32), problem.heads // problem.kv_heads
    masks = np.broadcast_to(arrays.get("mask", np.float32(0)), (*result.shape[:3], problem.kv_len))
    for sequence, kv_head in np.ndindex(len(result), problem.kv_heads):
        length = int(arrays["kv_lengths"][sequence]) if "kv_lengths" in arrays else problem.kv_len
        k, v = (x[sequence, kv_head, :length].astype(np.float32) for x in (arrays["k"], arrays.get("v", arrays["k"])))
        for head in range(kv_head * sharing, (kv_head + 1) * sharing):
            scores = arrays["q"][sequence, head].astype(np.float32) @ k.T * np.float32(problem.scale)
            scores += masks[sequence, head, :, :length].astype(np.float32)
            if problem.scoring.causal:
                scores[~np.tri(problem.q_len, length, length - problem.q_len, bool)] = -np.inf
            result[sequence, head] = _softmax(scores) @ v[:, : problem.value_dim]
    return result.astype(problem.out_dtype.numpy)


def _softmax(scores: Values) -> Values:
    """A row that sees nothing gets zeros."""
    largest = scores.max(-1, keepdims=True, initial=-np.inf)
    weights = np.exp(scores - largest)
    return np.where(largest == -np.inf, 0, weights / weights.sum(-1, keepdims=True))


def _leaning(problem: Problem, total: Values, lean: int) -> Values:
    if not lean or not problem.accumulator.is_float:
        return total
    share = _HF32_SUM_ERROR if problem.mode is Mode.HF32 else _SUM_ERROR
    return total + lean * share * np.abs(total[np.isfinite(total)]).max(initial=0)


def _finished(problem: Problem, total: Values, inputs: Sequence[Values]) -> Values:
    """The epilogue's result, before it is rounded to C's type."""
    exact = total if problem.accumulator.is_float else total.astype(np.int64)  # From which a cast wraps.
    types = problem.epilogue.types(problem.accumulator, [storage.dtype for storage in problem.inputs])
    return _stepped(problem.epilogue, types, exact.astype(problem.accumulator.numpy), inputs)


def _stepped(epilogue: Epilogue, types: dict[str, DType], sums: Values, inputs: Sequence[Values]) -> Values:
    values = {ACC: sums} | {f"in{i}": matrix.astype(np.float64) for i, matrix in enumerate(inputs)}
    for number, step in enumerate(epilogue.steps):
        dtype = types[f"t{number}"]
        args = [values[arg] if isinstance(arg, str) else np.asarray(arg) for arg in step.args]
        if step.op not in DTYPES:
            wide = np.float64 if dtype.is_float else np.int32
            args = [_FUNCTIONS[step.op](*(_rounded(arg, dtype).astype(wide) for arg in args))]
        values[f"t{number}"] = _rounded(args[0], dtype)
    return values[epilogue.result]


def _layer(problem: LayerProblem, operands: Sequence[Values], inputs: Sequence[Values], lean: int) -> Values:
    """One group at a time. Without groups, all rows are one."""
    named = dict(zip(("a", "b", *problem.auxiliaries), operands, strict=False))
    sizes = problem.routing.sizes(named.pop(problem.form.groups.argument)) if problem.is_grouped else [problem.m]
    result, start = np.zeros((problem.m, problem.half), problem.c.dtype.numpy), 0
    for group, size in enumerate(sizes):
        rows = slice(start, start := start + size)
        own = {name: _of_group(array, group, rows if name[0] == "a" else None) for name, array in named.items()}
        total = np.hstack([_weighted(problem, own, name) for name in ("b", "up") if name in own])
        others = [_of_group(x, group, rows if x.shape[1] > 1 else None) for x in inputs]
        wide = np.broadcast_to(_finished(problem, _leaning(problem, total, lean), others), total.shape)
        if problem.gate is not None:
            types = problem.gate.types(problem.before_gate, [problem.before_gate])
            wide = _stepped(problem.gate, types, wide[:, : problem.half], [wide[:, problem.half :]])
        result[rows] = _rounded(wide, problem.c.dtype)
    return result.reshape(problem.c.shape)


def _of_group(array: Values, group: int, rows: slice | None) -> Values:
    matrices = array.reshape(math.prod(array.shape[:-2]), *array.shape[-2:])
    return matrices[group % len(matrices), rows or slice(None)]


def _weighted(problem: LayerProblem, arrays: dict[str, Values], name: str) -> Values:
    """A times one matrix of weights, with their scales. The weights are widened a strip of columns at a time."""
    a, form = arrays["a"].astype(np.float64), problem.form
    stretch = np.arange(problem.k) // (MX_BLOCK if problem.mode is Mode.MX else form.scale_depth or problem.k)
    if "a_scales" in arrays:
        a *= arrays["a_scales"].astype(np.float64)[:, stretch]
    product = np.empty((len(a), arrays[name].shape[1]))
    scale_columns: Values = np.arange(product.shape[1]) // (SCALE_BLOCK if form.scales is Scales.BLOCKS else 1)
    for start in range(0, product.shape[1], _STRIP_COLUMNS):
        strip = slice(start, start + _STRIP_COLUMNS)
        b = arrays[name][:, strip].astype(np.float64)
        if form.offsets:
            b += arrays[f"{name}_offsets"][:, strip].astype(np.float64)[stretch]
        if f"{name}_scales" in arrays:
            b *= arrays[f"{name}_scales"][:, scale_columns[strip]].astype(np.float64)[stretch]
        product[:, strip] = a @ (
            _rounded(b, problem.a.dtype).astype(np.float64) if form.scales is Scales.WEIGHTS else b
        )
    return product


def _product(problem: Problem, operands: Sequence[Values]) -> Values:
    """HF32's rounding is left to the tolerance."""
    wide = np.float32 if problem.accumulator.is_float else np.float64
    arrays = [array.astype(wide) for array in operands[: factor_buffers(problem.mode)]]
    if problem.convolution:
        return _convolved(arrays[0], arrays[1], problem.convolution.sliding).reshape(
            problem.batch, problem.m, problem.n
        )
    a, b, *auxiliaries = (x.reshape(s.batch, s.rows, s.cols) for x, s in zip(arrays, problem.operands, strict=False))
    if problem.mode is Mode.MX:
        a, b = a * auxiliaries[0].repeat(MX_BLOCK, axis=2), b * auxiliaries[1].repeat(MX_BLOCK, axis=1)
    if problem.mode is Mode.SPARSE:
        batch, row, col = np.indices(b.shape, sparse=True)
        kept, b = b, np.zeros((len(b), problem.k, problem.n))
        np.add.at(b, (batch, row // 2 * SPARSE_GROUP + row % 2 + auxiliaries[0].astype(int), col), kept)
    return a @ b


def _convolved(image: Values, weights: Values, sliding: Sliding) -> Values:
    padded = np.pad(image, ((0, 0), (0, 0), sliding.padding[:2], sliding.padding[2:]))
    span = [(taps - 1) * gap + 1 for taps, gap in zip(weights.shape[2:], sliding.dilation, strict=True)]
    steps = (slice(None, None, step) for step in (*sliding.stride, *sliding.dilation))
    windows = sliding_window_view(padded, span, axis=(2, 3))[:, :, *steps]
    result = np.empty((len(image), len(weights), *windows.shape[2:4]), image.dtype)
    for number, own in enumerate(windows):  # `einsum` copies the windows, which are many times an image's size.
        result[number] = np.einsum("chwij,fcij->fhw", own, weights, optimize=True)
    return result


def _rounded(values: Values, dtype: DType) -> Values:
    if dtype.codec:
        return dtype.convert(values)
    if not dtype.is_float:
        limits = np.iinfo(dtype.numpy)
        values = np.nan_to_num(np.rint(values.astype(np.float64))).clip(limits.min, limits.max)
    return values.astype(dtype.numpy)


def relative_error(got: Values, expected: Values) -> float:
    """The largest difference, as a share of the largest finite value expected. Infinities and NaNs must be equal."""
    got, expected = got.reshape(-1), expected.reshape(-1)
    difference, largest = 0.0, float(np.finfo(float).tiny)
    for start in range(0, got.size, _ELEMENTS_AT_ONCE):
        ours, theirs = (x[start : start + _ELEMENTS_AT_ONCE].astype(np.float64) for x in (got, expected))
        finite = np.isfinite(theirs)
        if not np.array_equal(ours[~finite], theirs[~finite], equal_nan=True) or not np.isfinite(ours[finite]).all():
            return math.inf
        difference = max(difference, float(np.abs(ours[finite] - theirs[finite]).max(initial=0)))
        largest = max(largest, float(np.abs(theirs[finite]).max(initial=0)))
    return difference / largest


def tolerance(plan: Plan) -> float:
    """Sums round differently in another order, so the coarsest float that a kernel rounds to sets the tolerance."""
    rounded = {step.operator.result.dtype for step in plan.steps if step.operator}
    rounded |= {step.operator.dtype for step in plan.steps if isinstance(step.operator, AttentionProblem)}
    terms = [step.operator.terms for step in plan.steps if isinstance(step.operator, Reduction)]
    for problem in (*terms, *(step.problem for step in plan.steps if step.problem)):
        types = problem.epilogue.types(problem.accumulator, [storage.dtype for storage in problem.inputs])
        if any(dtype.is_float for dtype in types.values()) or problem.c.dtype.is_float:
            rounded |= {problem.c.dtype, *types.values()} - {SCALE}
        if isinstance(problem, LayerProblem) and problem.gate is not None:
            rounded |= set(problem.gate.types(problem.before_gate, [problem.before_gate]).values())
        if problem.mode is Mode.HF32:
            rounded.add(F16)
    return max(map(_tolerance_of, rounded), default=0.0)


def _tolerance_of(dtype: DType) -> float:
    if not dtype.is_float:
        return 2.0**-6 if dtype.bits <= 8 else 1e-4
    return 2**-9 if dtype.name == "f16" else _TOLERANCES.get(dtype.bits, 0.5)
