"""A grouped, quantised or gated product as a tile-level program.

A task has a block of C. Under a gate it multiplies by two blocks of weights side by side, into one accumulator.
"""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from xdsl.dialects import arith
from xdsl.ir import Block as IRBlock
from xdsl.ir import Region, SSAValue

from ...dialects import tile
from ...dialects.machine import F16, F32, I8, Layout, Memory, ceil_div, round_up
from ...dialects.machine.transfers import SECTOR_BYTES
from ...dialects.spec.factors import Factor
from ...dialects.spec.form import SCALE_BLOCK, Form, GroupList, Scales
from ...dialects.spec.schedule import Pipeline
from ...dialects.support.attributes import CountAttr, MatrixKind, PipelineAttr, ScalarAttr, mode_attr
from ..mapping.tasks import tasks
from ..pipelining.handoff import RING_SLOTS
from ..support.buffers import vector_stage
from ..support.builder import Index, at_end, emit, pieces
from ..support.elementwise import Map, constant, converted, type_of
from ..support.matrix import Block, Matrix
from .epilogue import evaluate
from .matmul import MatmulProgram
from .weights import Weights, broadcast, scales_in

_ZERO_BLOCK = Index(128), Index(128)


@dataclass(frozen=True)
class LayerProgram(MatmulProgram):
    form: Form

    def emit(self) -> None:
        operands, tiling = self.operands, self.tiling
        a = operands.factor("a", self.schedule.bypass_l2.covers("a"))
        a = self._padded("a", a, self.schedule.pad[0])
        c, inputs = operands.matrix("c", operands.m, operands.n // self._sides), operands.inputs()
        weights, a_scales = self._weights(c.cols), self._a_scales()
        swizzle = [tiling.swizzle_offset, tiling.swizzle_direction]
        with self._tasks_over(c, (tiling.m1, tiling.n1 // self._sides), swizzle=swizzle) as task:
            a = a.slice(task.row, 0, task.rows, a.cols).named("a_task")
            sides = [matrix.for_task(task, first_col) for matrix, first_col in weights]
            if self.form.scales.follow_multiply:
                sums = self._scaled_sum(a, sides, a_scales and a_scales.slice(task.row, 0, task.rows, a_scales.cols))
            else:
                sums = self._product(a, sides, Index(0))
            self._finish(c, inputs, sums, task)
        if self.form.groups is not GroupList.NONE:
            self._clear_rest(c)

    @property
    def _sides(self) -> int:
        return 1 if self.operands.signature.gate is None else 2

    def _weights(self, half: Index) -> list[tuple[Weights, Index]]:
        """For each side of the gate, its weights and their first column."""
        operands, bypass_l2 = self.operands, self.schedule.bypass_l2.covers("b")
        if not self.form.paired:
            b = Weights.of(operands, self.form, "b", operands.factor("b", bypass_l2), self._vector_cores)
            return [(b, half * side) for side in range(self._sides)]
        pair = {name: operands.matrix(name, operands.k, half, bypass_l2) for name in ("b", "up")}
        return [(Weights.of(operands, self.form, name, x, self._vector_cores), Index(0)) for name, x in pair.items()]

    def _a_scales(self) -> Matrix | None:
        if self.form.scales is not Scales.BLOCKS:
            return None
        scales = self.operands.matrix("a_scales", self.operands.m, ceil_div(self.operands.k, SCALE_BLOCK))
        return scales_in(Layout.COL, scales, self._vector_cores)

    def _tasks_over(self, c: Matrix, size: tuple[Index, Index], **fields: object) -> AbstractContextManager[Block]:
        if (groups := self.form.groups) is not GroupList.NONE:
            fields |= {"groups": self.operands.pointers[groups.argument], "ends": groups is GroupList.ENDS}
        return tasks(c.shape, size, self.tiling.cores, self.operands.batch, **fields)

    def _starts(self, cols: Index) -> list[Index]:
        """Where each side lies among a task's columns. The second starts on a fractal."""
        a, b = self.operands.signature.operands[:2]
        granule = Factor("b", a.dtype if self.form.widens else b.dtype, b.layout).side_granule
        return [round_up(cols, granule) * side for side in range(self._sides)]

    def _sides_of(self, matrix: Matrix, cols: Index) -> list[Matrix]:
        if self._sides == 1:
            return [matrix]
        return [matrix.slice(0, start, matrix.rows, cols) for start in self._starts(cols)]

    def _product(self, a: Matrix, sides: Sequence[Weights], k: Index) -> list[Matrix]:
        """Each side of the accumulator, with `a` times the weights' rows from `k` on."""
        schedule, tiling, cols = self.schedule, self.tiling, sides[0].cols
        start = self._starts(cols)[-1]
        kind = MatrixKind(a.dtype.accumulator, Layout.NZ, Memory.L0C)
        sums = Matrix.buffer(kind, a.rows, start + cols, (tiling.m1, tiling.n1), schedule.stages[2]).named("sums")
        if not self.form.widens:
            b, *up = (weights.stretch(k, a.cols) for weights in sides)
            self._multiply(a, b.joined(up[0], start) if up else b, sums, Index(False), Index(True))
            return self._sides_of(sums, cols)
        kind = MatrixKind(a.dtype, self._widened_layout(sides[0].values.layout), Memory.GM)
        with pieces("k_slab", a.cols, tiling.k1, at_least_once=True) as (done, depth):
            slab = Matrix.buffer(kind, depth, sums.cols, (tiling.k1, tiling.n1), RING_SLOTS).named("widened")
            # The vector cores would otherwise wait for each partial product, with the next weights unconverted.
            with _ahead() if self.form.scales.follow_multiply else nullcontext(), vector_stage() as half:
                for weights, dst in zip(sides, self._sides_of(slab, cols), strict=True):
                    weights.widen(k + done, dst, half)
            self._multiply(a.slice(0, done, a.rows, depth), slab, sums, done > 0, done + depth >= a.cols)
        return self._sides_of(sums, cols)

    def _widened_layout(self, stored: Layout) -> Layout:
        """Short scale groups would cut each column into writes of less than a sector, which are very slow."""
        is_cut_short = self.form.scales is Scales.WEIGHTS and F16.bytes(self.form.scale_group) % SECTOR_BYTES > 0
        return Layout.ZN if is_cut_short and not stored.lines_are_rows else stored.plain

    def _multiply(self, a: Matrix, b: Matrix, sums: Matrix, accumulate: Index, is_last: Index) -> None:
        schedule, tiling = self.schedule, self.tiling
        emit(
            tile.MmaOp,
            **{"a": a.value, "b": b.value, "c": sums.value, "accumulate": accumulate},
            k_tiles=[tiling.k1, tiling.k0],
            line_reads=self._line_reads,
            unit_flag=is_last if schedule.unit_flag else None,
            mode=mode_attr(self.operands.signature.mode),
            pipeline=PipelineAttr(
                Pipeline(schedule.stages[:2], schedule.k_depth, schedule.shuffle_k, schedule.preload)
            ),
        )

    def _scaled_sum(self, a: Matrix, sides: Sequence[Weights], a_scales: Matrix | None) -> list[Matrix]:
        """The vector cores scale the product of each stretch of K, and add it to a total that stays in UB."""
        cols, size = sides[0].cols, Index.of(self.form.scale_depth or a.cols)
        kind, room = MatrixKind(F32, Layout.ROW, Memory.UB), (self.tiling.m1, self.tiling.n1 // self._sides)
        totals = [Matrix.buffer(kind, a.rows, cols, room).named("total") for _ in sides]
        for total in totals:
            Map(total, (), lambda _: constant(0, F32)).emit()
        with pieces("k_stretch", a.cols, size, at_least_once=True) as (k, depth):
            sums = self._product(a.slice(0, k, a.rows, depth), sides, k)
            for weights, part, total in zip(sides, sums, totals, strict=True):
                scales = [weights.scales_for(k // size, part)]
                if a_scales:
                    scales.append(broadcast(a_scales.slice(0, k // size, a.rows, 1), Layout.PER_ROW, part))
                Map(total, (total, part, *scales), _add_scaled).emit()
        return totals

    def _finish(self, c: Matrix, inputs: Sequence[Matrix], sums: Sequence[Matrix], task: Block) -> None:
        """The epilogue on each side, and then the gate."""
        signature, sides = self.operands.signature, list[list[Matrix]]()
        for number, side in enumerate(sums):
            block = task._replace(col=task.col + c.cols * number)
            sides.append([side, *(matrix.slice(*block) for matrix in inputs)])

        def body(elements: Sequence[SSAValue]) -> SSAValue:
            if signature.gate is None:
                return evaluate(signature.epilogue, elements[0], elements[1:], c.dtype)
            halves = elements[: len(sides[0])], elements[len(sides[0]) :]
            first, second = (evaluate(signature.epilogue, half[0], half[1:]) for half in halves)
            return evaluate(signature.gate, first, [second], c.dtype)

        Map(c.slice(*task).named("c_task"), tuple(matrix for side in sides for matrix in side), body).emit()

    def _clear_rest(self, c: Matrix) -> None:
        """The rows of no group get a product of zeros, so that this alone never starts the vector cores."""
        dtype = F16 if c.dtype.is_float else I8
        depth = Index(dtype.c0)
        with self._tasks_over(c, _ZERO_BLOCK, rest=True) as task:
            a = Matrix.buffer(MatrixKind(dtype, Layout.NZ, Memory.L1), task.rows, depth, (_ZERO_BLOCK[0], depth))
            b = Matrix.buffer(MatrixKind(dtype, Layout.ZN, Memory.L1), depth, task.cols, (depth, _ZERO_BLOCK[1]))
            sums = Matrix.buffer(MatrixKind(dtype.accumulator, Layout.NZ, Memory.L0C), *task[2:4], _ZERO_BLOCK)
            for zeros in (a, b):
                emit(tile.FillOp, dst=zeros.named("zeros").value, scalar=ScalarAttr(0.0))
            emit(tile.MmaOp, a=a.value, b=b.value, c=sums.value, accumulate=Index(False), k_tiles=[depth, depth])
            Map(c.slice(*task), (sums,), lambda elements: converted(elements[0], c.dtype)).emit()


def _add_scaled(elements: Sequence[SSAValue]) -> SSAValue:
    total, partial, *scales = elements
    scaled = converted(partial, type_of(total))
    for scale in scales:
        scaled = arith.MulfOp(scaled, scale).result
    return arith.AddfOp(total, scaled).result


@contextmanager
def _ahead() -> Generator[None]:
    with at_end(emit(tile.AheadOp, lead=CountAttr(1), body=Region(IRBlock())).body.block):
        yield
