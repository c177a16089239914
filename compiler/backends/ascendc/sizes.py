"""Which of a program's sizes a generic export leaves open, and what follows from them.

A kernel takes many shapes, but its schedule was checked for one. So a size may only shrink, which needs no more of any
buffer or field, and only as far as the schedule stays legal.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ....dialects import tile
from ....dialects.machine import FRACTAL_ROWS, ceil_div, round_up
from ....dialects.spec.layer import LayerProblem
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Engine, Schedule
from ....dialects.spec.storage import Storage
from ....passes.analysis.footprint import as_computed
from ...driver.plan import Plan, Step, Tensor
from .expressions import Expr, expr

Shape = tuple[Expr, ...]


@dataclass(frozen=True)
class Size:
    name: str
    lowest: int
    highest: int
    multiple: int = 1
    padded_multiple: int = FRACTAL_ROWS
    """What it is a multiple of, once it is rounded up to whole fractals."""

    def __str__(self) -> str:
        rules = [f"{self.name} is from {self.lowest} to {self.highest}"]
        if self.multiple > 1:
            rules.append(f"a multiple of {self.multiple}")
        if self.padded_multiple > FRACTAL_ROWS:
            rules.append(f"a multiple of {self.padded_multiple} once rounded up to {FRACTAL_ROWS}")
        return ", and ".join(rules)


@dataclass(frozen=True)
class OpenSizes:
    """All empty if the program has one shape. The expressions are in terms of a C++ struct named `sizes`."""

    sizes: list[Size] = field(default_factory=list[Size])
    parameters: dict[str, Expr] = field(default_factory=dict[str, Expr])
    """The kernel's launch parameters that follow from them."""
    shapes: dict[Tensor, Shape] = field(default_factory=dict[Tensor, Shape])
    """Of the program's arguments and results."""

    def shape_of(self, tensor: Tensor) -> Shape:
        return self.shapes.get(tensor) or tuple(map(expr, tensor.storage.shape))

    def bytes_of(self, tensor: Tensor) -> Expr:
        storage, shape = tensor.storage, (expr(1), expr(1), *self.shape_of(tensor))
        elements = _stride_and_size(storage, shape[-2], shape[-1])[1]
        for extent in shape[:-2]:
            elements *= extent
        return storage.dtype.bytes(elements)


def open_sizes(plan: Plan) -> OpenSizes:
    """Only a program of one compiled matmul has any. In others, the kernels' sizes depend on each other."""
    if len(plan.steps) != 1 or not _is_generic_matmul(step := plan.steps[0]):
        return OpenSizes()
    assert step.problem is not None
    assert step.schedule is not None
    problem, seen = step.problem, [*plan.arguments, *plan.results]
    values = {"batch": problem.batch, "m": problem.m, "n": problem.n, "k": problem.k}
    tensors = (*step.operands, step.arguments[-1])

    fixed, axes = set[str](), dict[Tensor, list[tuple[str, int]]]()
    for (name, storage), tensor in zip(problem.buffers.items(), tensors, strict=True):
        own = _axes(name, storage)
        views = [view for view in seen if view.buffer == tensor.buffer]
        is_shared = sum(other.buffer == tensor.buffer for other in tensors) > 1
        if views and not is_shared and all(_lies_like(view, tensor, own) for view in views):
            axes |= dict.fromkeys(views, own)
        else:
            fixed |= {axis for axis, _ in own}

    sizes = [x for x in _bounds(problem, step.schedule) if x.name not in fixed and x.lowest < x.highest]
    symbols = {name: expr(value) for name, value in values.items()}
    symbols |= {size.name: Expr(f"sizes.{size.name}", low=size.lowest, high=size.highest) for size in sizes}
    shapes = {view: _shape(view.storage, own, symbols) for view, own in axes.items()}
    return OpenSizes(sizes, _parameters(problem, step.schedule, symbols), shapes) if sizes else OpenSizes()


def _is_generic_matmul(step: Step) -> bool:
    is_matmul = step.problem is not None and step.problem.k > 0 and not step.problem.convolution
    is_matmul &= not isinstance(step.problem, LayerProblem)
    has_parameters = any(isinstance(op, tile.ParamOp) for op in step.launch.kernel.walk())
    return is_matmul and has_parameters and step.schedule is not None


def _bounds(problem: Problem, schedule: Schedule) -> Iterator[Size]:
    """What `check_schedule` asks of the sizes: a tile of K for each split, and blocks that the unit flag can drain."""
    granules = [FRACTAL_ROWS, FRACTAL_ROWS]
    if schedule.unit_flag and schedule.engine is Engine.CUBE:
        granules = [factor.side_granule for factor in as_computed(problem, schedule).factors]
    m_granule, n_granule = reversed(granules) if schedule.transposed else granules
    multiple = problem.mode.k_multiple
    if problem.a.dtype.bits < 8:
        multiple = max(multiple, 2 - problem.k % 2)
    yield Size("batch", 1, problem.batch)
    yield Size("m", m_granule - FRACTAL_ROWS + 1, problem.m, padded_multiple=m_granule)
    yield Size("n", n_granule - FRACTAL_ROWS + 1, problem.n, padded_multiple=n_granule)
    yield Size("k", round_up((schedule.split_k - 1) * schedule.l1[2] + 1, multiple), problem.k, multiple)


def _names_of_axes(buffer: str) -> tuple[str, str]:
    """Of its rows and columns. Scales and indices are named after their operand."""
    return {"a": ("m", "k"), "b": ("k", "n")}.get(buffer[0], ("m", "n"))


def _axes(buffer: str, storage: Storage) -> list[tuple[str, int]]:
    """The name and extent of each axis that is longer than 1, from the outermost in memory."""
    rows, cols = zip(_names_of_axes(buffer), (storage.rows, storage.cols), strict=True)
    matrix = (rows, cols) if storage.layout.lines_are_rows else (cols, rows)
    return [(name, extent) for name, extent in (("batch", storage.batch), *matrix) if extent > 1]


def _in_memory_order(storage: Storage) -> list[int]:
    order = list(range(len(storage.shape)))
    if not storage.layout.lines_are_rows:
        order[-2:] = reversed(order[-2:])
    return [axis for axis in order if storage.shape[axis] > 1]


def _lies_like(view: Tensor, operand: Tensor, axes: list[tuple[str, int]]) -> bool:
    """Whether the user's array has the operand's axes, and is not a reshape or a slice of it."""
    extents = [view.storage.shape[axis] for axis in _in_memory_order(view.storage)]
    is_whole = view.offset == operand.offset and view.storage.nbytes == operand.storage.nbytes
    return is_whole and extents == [extent for _, extent in axes]


def _extent(symbol: Expr, extent: int) -> Expr:
    """Scales, and a sparse B, have one element for several of K."""
    return expr(extent) if extent <= 1 or symbol.constant is not None else symbol // (symbol.high // extent)


def _shape(storage: Storage, axes: list[tuple[str, int]], symbols: dict[str, Expr]) -> Shape:
    shape = list(map(expr, storage.shape))
    for axis, (name, extent) in zip(_in_memory_order(storage), axes, strict=True):
        shape[axis] = _extent(symbols[name], extent)
    return tuple(shape)


def _stride_and_size(storage: Storage, rows: Expr, cols: Expr) -> tuple[Expr, Expr]:
    """As `Storage` has them, for a matrix of this size. A stride that the user gave stays."""
    dense = round_up(storage.layout.dense_stride(rows, cols), ceil_div(8, storage.dtype.bits))
    stride = dense if storage.is_dense else expr(storage.stride)
    return stride, storage.layout.size(rows, cols, stride, storage.dtype.c0)


def _parameters(problem: Problem, schedule: Schedule, symbols: dict[str, Expr]) -> dict[str, Expr]:
    parameters = symbols | {"m": symbols["n"], "n": symbols["m"]} if schedule.transposed else dict(symbols)
    for name, storage in as_computed(problem, schedule).buffers.items():
        rows, cols = (parameters[axis] for axis in _names_of_axes(name))
        stride, size = _stride_and_size(storage, _extent(rows, storage.rows), _extent(cols, storage.cols))
        parameters |= {f"{name}_stride": stride, f"{name}_batch_stride": size if storage.batch > 1 else expr(0)}
    return {name: value for name, value in parameters.items() if value.constant is None}
