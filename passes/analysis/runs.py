"""The values that a kernel's indices take in one launch, before the kernel is lowered.

Each is an array with an entry for each run of its block. NaN stands for a value that only the running kernel knows.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import tile
from ...dialects.machine import VECTOR_CORES_PER_CUBE
from ...dialects.support.instruction import CoresOp
from ..support.builder import COMPARISONS, Index, IndexLike, predicate_of

Values = NDArray[np.float64]

_MOST_RUNS, _MOST_TRIPS = 2**16, 2**8
"""Of a block, and of one loop. Past those, only a loop's first and last iterations are followed."""

_BINARY: dict[type[Operation], Callable[[Values, Values], Any]] = {
    arith.AddiOp: np.add,
    arith.SubiOp: np.subtract,
    arith.MuliOp: np.multiply,
    arith.FloorDivSIOp: lambda x, y: np.floor(x / y),
    arith.CeilDivSIOp: lambda x, y: np.ceil(x / y),
    arith.DivSIOp: lambda x, y: np.trunc(x / y),
    arith.DivUIOp: lambda x, y: np.trunc(x / y),
    arith.RemSIOp: np.fmod,
    arith.RemUIOp: np.fmod,
    arith.MinSIOp: np.minimum,
    arith.MinUIOp: np.minimum,
    arith.MaxSIOp: np.maximum,
    arith.MaxUIOp: np.maximum,
}
_LOGICAL: dict[type[Operation], Callable[[Values, Values], Any]] = {arith.AndIOp: np.minimum, arith.OrIOp: np.maximum}


@dataclass
class Runs:
    """All runs of one block, on all cores."""

    parameters: Mapping[str, int]
    outer: "Runs | None" = None
    places: NDArray[np.intp] = field(default_factory=lambda: np.zeros(1, np.intp))
    """For each, the run of the outer block that it lies in."""
    _values: dict[SSAValue, Values] = field(default_factory=dict[SSAValue, Values])

    @property
    def count(self) -> int:
        return len(self.places)

    def __getitem__(self, index: IndexLike) -> Values:
        value = Index.of(index).value
        if not isinstance(value, SSAValue):
            return np.full(self.count, float(value))
        if value in self._values:
            return self._values[value]
        return self.outer[value][self.places] if self.outer else np.full(self.count, np.nan)

    def ops(self, block: Block) -> Iterator[tuple[Operation, "Runs"]]:
        """Each op that runs, at any depth, in program order."""
        for op in block.ops:
            yield op, self
            if (result := self._result_of(op)) is not None:
                self._values[op.results[0]] = np.where(np.isfinite(result), result, np.nan)
            for body, runs in self._bodies(op):
                if runs.count:
                    yield from runs.ops(body)

    def _result_of(self, op: Operation) -> Any:
        if isinstance(op, tile.ParamOp):
            return np.full(self.count, self.parameters.get(op.parameter.data, np.nan))
        if isinstance(op, tile.ShuffleOp):
            return self[op.step]
        if op.dialect_name() != "arith":
            return None
        operands = [self[operand] for operand in op.operands]
        if type(op) in _BINARY:
            return _BINARY[type(op)](*operands)
        if type(op) in _LOGICAL and op.results[0].type == i1:
            return _LOGICAL[type(op)](*operands)
        if isinstance(op, arith.SelectOp):
            return np.select([operands[0] == 1, operands[0] == 0], operands[1:], np.nan)
        if isinstance(op, arith.CmpiOp) and (holds := COMPARISONS.get(predicate_of(op))):
            return np.where(np.isnan(operands[0] - operands[1]), np.nan, holds(*operands))
        return None

    def _bodies(self, op: Operation) -> Iterator[tuple[Block, "Runs"]]:
        blocks = [block for region in op.regions for block in region.blocks]
        if isinstance(op, scf.IfOp):
            for block, taken in zip(blocks, (1, 0), strict=False):
                yield block, Runs(self.parameters, self, np.flatnonzero(self[op.cond] == taken))
        elif isinstance(op, scf.ForOp):
            yield blocks[0], self._loop(blocks[0].args[0], op.lb, op.ub, op.step)
        elif isinstance(op, CoresOp):
            yield op.block, self._loop(op.core, 0, op.count, 1)
        elif isinstance(op, tile.VectorStageOp):
            yield blocks[0], self._loop(op.half, 0, VECTOR_CORES_PER_CUBE, 1)
        elif isinstance(op, tile.TasksOp):
            yield blocks[0], self._tasks(op)
        elif isinstance(op, tile.AheadOp):
            yield blocks[0], self

    def _tasks(self, op: tile.TasksOp) -> "Runs":
        row, col, rows, cols, *batch = op.body.block.args
        runs = self._loop(row, 0, op.rows, op.height)._loop(col, 0, op.cols, op.width)
        runs._values[rows] = np.minimum(runs[op.height], runs[op.rows] - runs[row])
        runs._values[cols] = np.minimum(runs[op.width], runs[op.cols] - runs[col])
        return runs._loop(batch[0], 0, op.batch, 1) if op.batch else runs

    def _loop(self, counter: SSAValue, start: IndexLike, stop: IndexLike, step: IndexLike) -> "Runs":
        """A loop of unknown length is followed once, with an unknown counter."""
        trips = np.ceil((self[stop] - self[start]) / self[step])
        most = max(min(_MOST_RUNS // max(self.count, 1), _MOST_TRIPS), 1)
        followed = np.where(np.isfinite(trips), trips, 1).clip(0, most).astype(np.int64)
        outer = np.arange(self.count).repeat(followed)
        number = np.arange(len(outer)) - (followed.cumsum() - followed)[outer]
        iteration = number + (number >= followed[outer] // 2) * (trips - followed)[outer]
        runs = Runs(self.parameters, self, outer)
        runs._values[counter] = runs[start] + iteration * runs[step]
        return runs
