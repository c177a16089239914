"""Refuses a tile-level kernel whose sizes and places, in one of its launches, make no sense."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ..dialects import tile
from ..dialects.errors import InputError
from ..dialects.machine import F32, FRACTAL_ROWS, Layout, Memory, ceil_div, round_up
from ..dialects.spec.factors import Factor
from ..dialects.support.attributes import MatrixType, mode_in
from ..dialects.support.instruction import Accessor
from ..dialects.support.location import located
from ..dialects.tile.matrices import is_on_cores
from ..dialects.vector import MAX_REPEATS
from .analysis.runs import Runs, Values
from .lowering.elementwise import WIDEST_CHUNK
from .lowering.reduction import PARTIALS_PER_ROW
from .mapping.staging import k_tiles_of
from .support.matrix import PITCH_GRANULE, Matrix
from .support.walk import enclosing, find, functions_in, launches_of

_AXES = "row", "column"


@dataclass(frozen=True)
class ValidatePass(ModulePass):
    """Follows each launch of a tile-level kernel through its loops, and refuses the first op that breaks a rule.

    - The matrices of an op agree in size. A slice lies inside its source, and a buffer fits its room.
    - A slice of fractals, or in UB, starts where an instruction can. If it is written, it also ends there.
    - K tiles and blocks are whole fractals, and every multiply has some K.

    Instructions know nothing of matrices, so after lowering most of these would only give wrong values. What depends on
    a table that the kernel reads is not followed.
    """

    name = "cubeline-validate"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for kernel in functions_in(op):
            for parameters in launches_of(kernel) if find(kernel, tile.ViewOp) else ():
                with np.errstate(all="ignore"):
                    for inner, runs in Runs(parameters).ops(kernel.body.block):
                        for fault in _faults(inner, runs):
                            fault.report(inner)


class _Fault(NamedTuple):
    """It is found with `<` and `>`, which are false of an unknown value."""

    where: NDArray[np.bool_]
    message: str
    numbers: tuple[Values, ...] = ()
    """One for each {} of the message."""
    culprit: Operation | None = None

    def report(self, op: Operation) -> None:
        if self.where.any():
            numbers = (values[self.where.argmax()] for values in self.numbers)
            shown = ("?" if np.isnan(number) else int(number) for number in numbers)
            raise InputError(located(self.culprit or op, self.message.format(*shown)))


def _faults(op: Operation, runs: Runs) -> Iterator[_Fault]:
    if isinstance(op, tile.TasksOp):
        counts = {"height": op.height, "width": op.width, "cores": op.cores, "split_k": op.split_k}
        for name, count in (counts | {"swizzle": op.swizzle[0] if op.swizzle else None}).items():
            if count:
                yield _Fault(runs[count] < 1, f"the tasks' {name} is {{}}, and must be at least 1", (runs[count],))
    if isinstance(op, tile.BufferOp | tile.LoadOp) and op.room:
        (rows, cols), (most_rows, most_cols) = _shape(op.result, runs), (runs[size] for size in op.room)
        numbers = rows, cols, most_rows, most_cols
        yield _Fault((rows > most_rows) | (cols > most_cols), "this is {}×{}, and has room for {}×{}", numbers)
    if isinstance(op, tile.BufferOp) and op.capacity:
        yield _overfull(Matrix(op.result), runs[op.capacity], runs)
    if isinstance(op, tile.MapOp) and op.room:
        yield from _whole_map(op, runs[op.room], runs)
    if isinstance(op, Accessor):
        for operand in op.operands:
            if isinstance(operand.type, MatrixType):
                yield from _bounds(Matrix(operand), op, runs)
                yield from _corners(Matrix(operand), op, runs)
                yield from _stored_blocks(Matrix(operand), op, runs)
    if isinstance(op, tile.MmaOp):
        yield from _multiply(op, runs)
    elif isinstance(op, tile.MapOp | tile.CopyOp | tile.StoreOp):
        for source in op.reads:
            for axis in _stored_axes(Matrix(source)):
                yield _disagreement(f"the {_AXES[axis]}s", _shape(source, runs)[axis], _shape(op.dst, runs)[axis])
    if isinstance(op, tile.CopyOp) and Matrix(op.dst).memory in (Memory.L0A, Memory.L0B):
        yield from _load_to_l0(Matrix(op.src), Matrix(op.dst), runs)


def _overfull(matrix: Matrix, room: Values, runs: Runs, pitch: Values | None = None) -> _Fault:
    lines, length = matrix.layout.outer_inner(*_shape(matrix.value, runs))
    if pitch is None:
        pitch = runs[F32.c0] if matrix.layout.is_broadcast else round_up(length, PITCH_GRANULE)
    return _Fault(lines * pitch > room, "this takes {} elements of ub, and has room for {}", (lines * pitch, room))


def _whole_map(op: tile.MapOp, room: Values, runs: Runs) -> Iterator[_Fault]:
    dst = Matrix(op.dst)
    lines, length = dst.layout.outer_inner(*_shape(op.dst, runs))
    pitch = np.maximum(round_up(length, PITCH_GRANULE), PARTIALS_PER_ROW) if op.reduce else None
    yield _overfull(dst, room, runs, pitch)
    yield _Fault(lines > MAX_REPEATS, f"this has {{}} lines, and with room at most {MAX_REPEATS}", (lines,))
    is_too_long = (length > WIDEST_CHUNK) & bool(op.reduce or not dst.layout.is_broadcast)
    yield _Fault(is_too_long, f"its lines have {{}} elements, and with room at most {WIDEST_CHUNK}", (length,))


def _shape(matrix: SSAValue, runs: Runs) -> tuple[Values, Values]:
    return runs[Matrix(matrix).rows], runs[Matrix(matrix).cols]


def _stored_axes(matrix: Matrix) -> tuple[int, ...]:
    """Along the others it is broadcast, and suits any size."""
    return {Layout.PER_ROW: (0,), Layout.PER_COL: (1,), Layout.SCALAR: ()}.get(matrix.layout, (0, 1))


def _start(matrix: Matrix, runs: Runs) -> tuple[Values, Values]:
    slices = matrix.slices
    return sum((runs[op.row] for op in slices), runs[0]), sum((runs[op.col] for op in slices), runs[0])


def _stride(matrix: Matrix, runs: Runs) -> Values:
    root = matrix.root
    given = root.stride if isinstance(root, tile.ViewOp) else None
    return runs[given] if given else matrix.layout.dense_stride(*_shape(root.result, runs))


def _disagreement(name: str, first: Values, second: Values) -> _Fault:
    return _Fault(abs(first - second) > 0, f"the matrices disagree about {name}: {{}} and {{}}", (first, second))


def _not_a_multiple(name: str, size: Values, granule: int) -> _Fault:
    message = f"{name} is {{}}, and must be a positive multiple of {granule}"
    return _Fault((size < 1) | (size % granule > 0), message, (size,))


def _has_elements(matrix: Matrix, runs: Runs) -> NDArray[np.bool_]:
    rows, cols = _shape(matrix.value, runs)
    return ~((rows < 1) | (cols < 1))


def _bounds(matrix: Matrix, user: Accessor, runs: Runs) -> Iterator[_Fault]:
    is_used = _has_elements(matrix, runs)
    for op, axis in product(matrix.slices, _stored_axes(matrix)):
        start, size = runs[(op.row, op.col)[axis]], _shape(op.result, runs)[axis]
        available, name = _shape(op.source, runs)[axis], _AXES[axis]
        message = f"this slice takes {{}} {name}s from {name} {{}}, and its source has {{}}"
        yield _Fault(is_used & ((start < 0) | (start + size > available)), message, (size, start, available), op)
    if is_on_cores(user):
        message = "this takes one matrix, and is given a batch of {}; slice it with batch"
        yield _Fault(runs[matrix.matrices] > 1, message, (runs[matrix.matrices],))


def _corners(matrix: Matrix, user: Accessor, runs: Runs) -> Iterator[_Fault]:
    """A map reaches fractals only by way of rows, and the im2col load finds its own place."""
    is_image = isinstance(matrix.origin, tile.DecodeOp) and bool(matrix.origin.window)
    is_in_fractals = matrix.layout.has_panels and not is_image and not isinstance(user, tile.MapOp)
    is_in_blocks = matrix.memory is Memory.UB and not matrix.layout.is_broadcast
    if not matrix.slices or not (is_in_fractals or is_in_blocks or matrix.memory is Memory.L0C):
        return
    outer_inner, last = matrix.layout.outer_inner, matrix.slices[-1]
    start, shape, is_used = _start(matrix, runs), _shape(matrix.value, runs), _has_elements(matrix, runs)
    granules = FRACTAL_ROWS if matrix.memory in (Memory.L1, Memory.L0C) else 1, matrix.piece_length
    for name, first, granule in zip(_AXES, start, outer_inner(*granules), strict=True):
        message = f"this slice starts at {name} {{}}; in {matrix.memory} that must be a multiple of {granule}"
        yield _Fault(is_used & (first % granule > 0), message, (first,), last)
    if matrix.value in user.writes:
        end, length = outer_inner(*start)[1] + outer_inner(*shape)[1], outer_inner(*_shape(matrix.whole.value, runs))[1]
        message = f"this slice's lines end at {{}}, and are written up to the next multiple of {matrix.piece_length}"
        yield _Fault(is_used & (end % matrix.piece_length > 0) & (end < length), message, (end,), last)


def _stored_blocks(matrix: Matrix, user: Operation, runs: Runs) -> Iterator[_Fault]:
    """One instruction cannot go on from one block to the next."""
    root = matrix.root
    if not (isinstance(root, tile.ViewOp | tile.PadOp) and root.blocks):
        return
    shape = at_once = _shape(matrix.value, runs)
    if isinstance(user, tile.MmaOp):
        axis = int(matrix.value is user.b)
        depth = runs[k_tiles_of(user)[0]] * user.staging.k_depth[axis]
        at_once = (depth, shape[1]) if axis else (shape[0], depth)
    elif isinstance(user, tile.MapOp) and user.piece:
        at_once = matrix.layout.outer_inner(*(runs[size] for size in user.piece))
    for start, size, step, block in zip(
        _start(matrix, runs), shape, at_once, (runs[side] for side in root.blocks), strict=True
    ):
        crosses = (start % block + size > block) & (start % step + block % step > 0)
        yield _Fault(crosses, "this moves {} at a time from {}, of a matrix in blocks of {}", (step, start, block))


def _multiply(op: tile.MmaOp, runs: Runs) -> Iterator[_Fault]:
    a, b, c = Matrix(op.a), Matrix(op.b), Matrix(op.c)
    sizes = {"M": (a.rows, c.rows), "N": (b.cols, c.cols), "K": (a.cols, b.rows)}
    for name, (first, second) in (sizes | ({"the bias": (Matrix(op.bias).cols, c.cols)} if op.bias else {})).items():
        yield _disagreement(name, runs[first], runs[second])
    k = runs[a.cols]
    yield _Fault(k < 1, "K is {}, and a multiply needs at least 1", (k,))
    if op.is_in_l0:
        if a.layout.has_panels:
            yield _disagreement("the stride, which is Mmad's M", _stride(a, runs), _stride(c, runs))
        return
    factors = [Factor(name, x.dtype, x.layout, mode_in(op.mode)) for name, x in (("a", a), ("b", b))]
    in_l1, in_l0 = (runs[depth] for depth in k_tiles_of(op))
    granule = max(factor.depth_granule for factor in factors)
    yield _not_a_multiple("the depth in L1", in_l1, granule)
    yield _not_a_multiple("the depth in L0", in_l0, granule)
    if (tasks := enclosing(op, tile.TasksOp)) and tasks.split_k:
        slices, tiles = runs[tasks.split_k], ceil_div(k, in_l1)
        yield _Fault(slices > tiles, "split_k is {}, but K has only {} tiles of {}", (slices, tiles, in_l1), tasks)
    if isinstance(c.op, tile.BufferOp):
        for factor, block, side in zip(factors, c.op.blocks, c.shape, strict=False):
            fault = _not_a_multiple("a block's side", runs[block], factor.side_granule)
            yield fault._replace(where=fault.where & (runs[block] < runs[side]), culprit=c.op)


def _load_to_l0(src: Matrix, dst: Matrix, runs: Runs) -> Iterator[_Fault]:
    """A load takes no stride for its destination."""
    if dst.layout.has_panels:
        factor = Factor("a" if dst.memory is Memory.L0A else "b", src.dtype, src.layout)
        given, needed = _stride(dst, runs), round_up(factor.orient(*_shape(dst.value, runs))[0], factor.side_granule)
        yield _Fault(abs(given - needed) > 0, "the destination's stride is {}, and must be {}", (given, needed))
