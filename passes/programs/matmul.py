"""`c = epilogue(a @ b, inputs...)`, and its simpler relatives, as tile-level programs."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from ...dialects import tile
from ...dialects.machine import VECTOR_CORES_PER_CUBE, Architecture, Layout, Memory
from ...dialects.spec.factors import Factor
from ...dialects.spec.schedule import Engine, Padding, Pipeline, Schedule, ScheduleParameters
from ...dialects.support.attributes import CountAttr, MatrixKind, MatrixType, PipelineAttr, mode_attr
from ...dialects.support.syntax import INDEX
from ..mapping.tasks import tasks
from ..pipelining.handoff import RING_SLOTS
from ..support.builder import Index, emit, pieces
from ..support.elementwise import Map, constant, converted
from ..support.matrix import Block, Matrix
from .epilogue import evaluate, fusion_for
from .operands import Operands


@dataclass(frozen=True)
class MatmulProgram:
    """`schedule` decides which ops there are. The numbers in it reach them as the launch parameters `tiling`."""

    operands: Operands
    schedule: Schedule
    tiling: ScheduleParameters[Index]
    arch: Architecture

    def emit(self) -> None:
        signature, schedule, tiling = self.operands.signature, self.schedule, self.tiling
        if schedule.engine is Engine.VECTOR:
            self._without_cube().emit(cores=tiling.cores, piece=[tiling.m1, tiling.n1])
            return
        if signature.is_convolution:
            a, b = self.operands.convolution_factors(self._vector_cores)
        else:
            a, b = (self.operands.factor(name, schedule.bypass_l2.covers(name)) for name in "ab")
        a, b = self._padded("a", a, schedule.pad[0]), self._padded("b", b, schedule.pad[1])
        c, inputs = self.operands.output(is_dense=schedule.split_k > 1), self.operands.inputs()
        if schedule.pad[2] is Padding.ND and not schedule.local_c:
            c = self._pad(c, Layout.ROW).named("c_padded")
        with self._tasks() as task:
            a = self._if_resident("a", a.slice(task.row, 0, task.rows, a.cols, task.batch).named("a_task"))
            b = self._if_resident("b", b.slice(0, task.col, b.rows, task.cols, task.batch).named("b_task"))
            with self._output(c.slice(*task).named("c_task")) as c:
                self._blocks(a, b, Map(c, tuple(x.slice(*task) for x in inputs), self._epilogue))

    def _without_cube(self) -> Map:
        """With K = 1 the product is an outer one, and with K = 0 it is zero."""
        operands, signature = self.operands, self.operands.signature
        factors = [operands.broadcast_factor(name) for name in "ab" if name in operands.pointers]

        def body(elements: Sequence[SSAValue]) -> SSAValue:
            dtype, count = signature.accumulator, len(factors)
            if factors:
                multiply = arith.MulfOp if dtype.is_float else arith.MuliOp
                product = multiply(converted(elements[0], dtype), converted(elements[1], dtype)).result
            else:
                product = constant(0, dtype)
            return self._epilogue([product, *elements[count:]])

        return Map(operands.output(), (*factors, *operands.inputs()), body)

    def _epilogue(self, elements: Sequence[SSAValue]) -> SSAValue:
        signature = self.operands.signature
        return evaluate(signature.epilogue, elements[0], elements[1:], signature.operands[-1].dtype)

    @cached_property
    def _vector_cores(self) -> Index:
        return self.tiling.cores * VECTOR_CORES_PER_CUBE

    @property
    def _task_size(self) -> tuple[Index, Index]:
        tiling = self.tiling
        if self.schedule.has_regions:
            return tiling.m1 * tiling.region_rows, tiling.n1 * tiling.region_cols
        return tiling.m1, tiling.n1

    def _factor(self, name: str, matrix: Matrix) -> Factor:
        return Factor(name, matrix.dtype, matrix.layout, self.operands.signature.mode)

    def _padded(self, name: str, matrix: Matrix, padding: Padding) -> Matrix:
        tiling, factor, fields = self.tiling, self._factor(name, matrix), dict[str, object]()
        if padding is Padding.NONE:
            return matrix
        if padding is Padding.BLOCK:
            fields = {"blocks": list(factor.orient(tiling.m1 if name == "a" else tiling.n1, tiling.k1))}
        if self.schedule.pad_phases:
            phases = [tiling.pad_phases, tiling.split_k, tiling.k1]
            fields = {"phases": phases, "k_axis": CountAttr(1 if name == "a" else 0)}
        if self.schedule.cube_pad:
            fields = {"cores": tiling.cores, "on_cubes": True}
        layout = matrix.layout.fractal if padding is Padding.NZ else matrix.layout
        return self._pad(matrix, layout, **fields).named(f"{name}_padded")

    def _pad(self, matrix: Matrix, layout: Layout, **fields: object) -> Matrix:
        kind = MatrixType(MatrixKind(matrix.dtype, layout, Memory.GM))
        return Matrix(emit(tile.PadOp, kind, source=matrix.value, **{"cores": self._vector_cores} | fields).result)

    @contextmanager
    def _tasks(self) -> Generator[Block]:
        operands, schedule, tiling = self.operands, self.schedule, self.tiling
        with tasks(
            (operands.m, operands.n),
            self._task_size,
            tiling.cores,
            operands.batch,
            swizzle=[tiling.swizzle_offset, tiling.swizzle_direction],
            split_k=tiling.split_k if schedule.split_k > 1 else None,
            cube_sum=schedule.cube_sum,
            stream_k=tiling.stream_lead if schedule.stream_k else None,
        ) as task:
            yield task

    def _if_resident(self, name: str, matrix: Matrix) -> Matrix:
        if self.schedule.resident != name:
            return matrix
        room = self._factor(name, matrix).orient(self.tiling.m1 if name == "a" else self.tiling.n1, self.operands.k)
        kind = MatrixType(MatrixKind(matrix.dtype, matrix.layout.fractal, Memory.L1))
        load = emit(tile.LoadOp, kind, src=matrix.value, room=list(room), line_reads=self._line_reads)
        return Matrix(load.result).named(f"{name}_resident")

    @property
    def _line_reads(self) -> Index | None:
        return self.tiling.line_reads if self.schedule.line_reads else None

    @contextmanager
    def _output(self, c: Matrix) -> Generator[Matrix]:
        """With `local_c`, Fixpipe writes aligned rows, and the vector cores copy the whole task's to C."""
        if not self.schedule.local_c or fusion_for(self.operands.signature, self.arch).needs_vector_cores:
            yield c
            return
        kind = MatrixKind(c.dtype, Layout.ROW, Memory.GM)
        staged = Matrix.buffer(kind, *c.shape, self._task_size, RING_SLOTS).named("c_local")
        yield staged
        Map.copying(staged, c).emit()

    def _blocks(self, a: Matrix, b: Matrix, output: Map) -> None:
        if not self.schedule.has_regions:
            self._block(a, b, output)
            return
        with (
            pieces("block_row", a.rows, self.tiling.m1, at_least_once=True) as (row, rows),
            pieces("block_col", b.cols, self.tiling.n1, at_least_once=True) as (col, cols),
        ):
            a, b = a.slice(row, 0, rows, a.cols), b.slice(0, col, b.rows, cols)
            self._block(a, b, output.slice(Block(row, col, rows, cols)))

    def _block(self, a: Matrix, b: Matrix, output: Map) -> None:
        signature, schedule, tiling = self.operands.signature, self.schedule, self.tiling
        sums = Matrix.buffer(
            MatrixKind(signature.accumulator, Layout.NZ, Memory.L0C),
            *output.dst.shape,
            (tiling.m1, tiling.n1),
            schedule.stages[2],
            blocks=[tiling.m0, tiling.n0] if schedule.has_l0_blocks else [],
        ).named("sums")
        sharers = (emit(tile.SharersOp, INDEX, INDEX, axis=CountAttr(axis)) for axis in range(2) if schedule.prefetch)
        pipeline = Pipeline(schedule.stages[:2], schedule.k_depth, schedule.shuffle_k, schedule.preload)
        emit(
            tile.MmaOp,
            **{"a": a.value, "b": b.value, "c": sums.value, "accumulate": Index(False)},
            k_tiles=[tiling.k1, tiling.k0],
            line_reads=self._line_reads,
            prefetch=[result for op in sharers for result in op.results],
            unit_flag=Index(True) if schedule.unit_flag else None,
            mode=mode_attr(signature.mode),
            pipeline=PipelineAttr(pipeline),
        )
        replace(output, inputs=(sums, *output.inputs)).emit()
