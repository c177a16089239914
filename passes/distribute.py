"""Shares a kernel's work among its cores."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from xdsl.dialects import func
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.machine import CoreKind, Layout, Memory, ceil_div
from ..dialects.spec.epilogue import ACC, Argument, Epilogue, Step
from ..dialects.spec.schedule import Engine, Structure
from ..dialects.support.attributes import MatrixKind, MatrixType, target_of
from ..dialects.support.syntax import INDEX
from .builder import Index, before, emit, for_, maximum, minimum, param, pieces
from .kernel import KernelPass, cores
from .matrix import Matrix, Output
from .spread import dealt, spread_copy, spread_map

TASKS = "tasks"


@dataclass(frozen=True)
class DistributePass(KernelPass):
    """Tiles the output into blocks, and deals them to the cube cores in swizzled order.

    Core c takes tasks c, c + cores, and so on. A task is one block or, with regions, a rectangle of them.
    Conversions, and a product with K = 1 if the engine is `vector`, go to the vector cores in pieces.
    """

    name = "cubeline-distribute"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for op in list(kernel.body.block.ops):
            if not isinstance(op, tile.GemmOp | tile.MapOp | tile.CopyOp):
                continue
            with before(op):
                if isinstance(op, tile.CopyOp):
                    spread_copy(Matrix(op.src), Matrix(op.dst), structure, target_of(op))
                elif isinstance(op, tile.MapOp):
                    spread_map(Output.of(op), Matrix(op.src) if op.src else None, structure)
                elif structure.engine is Engine.VECTOR:
                    _outer_product(op, structure)
                else:
                    _cube_tasks(op, structure)
            Rewriter.erase_op(op)


def _cube_tasks(gemm: tile.GemmOp, structure: Structure) -> None:
    a, b, output = Matrix(gemm.a), Matrix(gemm.b), Output.of(gemm)
    height, width = param("m1"), param("n1")
    if structure.has_regions:
        height, width = height * param("region_rows"), width * param("region_cols")
    grid_rows, grid_cols = ceil_div(a.rows, height).named("grid_rows"), ceil_div(b.cols, width).named("grid_cols")
    tasks = grid_rows * grid_cols
    is_batched = output.dst.is_batched
    with (
        cores(CoreKind.CUBE, structure) as (core, count),
        for_("task", core, tasks * (param("batch") if is_batched else 1), count, label=TASKS) as task,
    ):
        place = emit(
            tile.SwizzleOp,
            INDEX,
            INDEX,
            task=task % maximum(tasks, 1) if is_batched else task,
            rows=grid_rows,
            cols=grid_cols,
            offset=param("swizzle_offset"),
            direction=param("swizzle_direction"),
        )
        row, col = (Index(place.row) * height).named("row"), (Index(place.col) * width).named("col")
        rows, cols = minimum(height, a.rows - row).named("rows"), minimum(width, b.cols - col).named("cols")
        batch = task // maximum(tasks, 1) if is_batched else None
        a, b = (
            a.slice(row, 0, rows, a.cols, batch).named("a_task"),
            b.slice(0, col, b.rows, cols, batch).named("b_task"),
        )
        with _blocks(a, b, output.slice(row, col, rows, cols, batch), structure) as (a, b, output):
            accumulator = MatrixType(MatrixKind(a.dtype.accumulator, Layout.NZ, Memory.L0C))
            product = emit(tile.ProductOp, accumulator, a=a.value, b=b.value, mode=gemm.mode).result
            product.name_hint = "acc"
            output.store(product)


@contextmanager
def _blocks(a: Matrix, b: Matrix, output: Output, structure: Structure) -> Generator[tuple[Matrix, Matrix, Output]]:
    if not structure.has_regions:
        yield a, b, output
        return
    with (
        pieces("block_row", a.rows, param("m1")) as (row, rows),
        pieces("block_col", b.cols, param("n1")) as (col, cols),
    ):
        yield a.slice(row, 0, rows, a.cols), b.slice(0, col, b.rows, cols), output.slice(row, col, rows, cols)


def _outer_product(gemm: tile.GemmOp, structure: Structure) -> None:
    """With K = 1, A and B are two more inputs of the epilogue, which starts by multiplying them."""
    output = Output.of(gemm)
    rows, cols = output.dst.rows, output.dst.cols
    factors = [
        Matrix.view(view.pointer, layout, rows, cols, 1, batch_stride=view.batch_stride)
        for view, layout in ((Matrix(gemm.a).root, Layout.PER_ROW), (Matrix(gemm.b).root, Layout.PER_COL))
    ]
    steps, first = output.epilogue.steps, len(output.inputs)
    renamed: dict[Argument, Argument] = {f"t{i - 1}" if i else ACC: f"t{i}" for i in range(len(steps) + 1)}
    later = (replace(step, args=tuple(renamed.get(arg, arg) for arg in step.args)) for step in steps)
    epilogue = Epilogue((Step("mul", (f"in{first}", f"in{first + 1}")), *later))
    output = Output(output.dst, (*output.inputs, *factors), epilogue)
    with cores(CoreKind.VECTOR, structure) as section, dealt(output.dst, param("m1"), param("n1"), *section) as place:
        output.slice(*place).map()
