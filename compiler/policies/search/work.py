"""How much each candidate gives its busiest core to do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....dialects.machine import FRACTAL_ROWS, Chip, ceil_div, round_up
from ....dialects.machine.transfers import TransferCost, transfer_cost
from ....dialects.spec.problem import Problem
from ....dialects.spec.storage import Storage
from .space import Candidates, Column


@dataclass(frozen=True, eq=False)
class Work:
    problem: Problem
    chip: Chip
    c: Candidates
    is_warm: bool

    @cached_property
    def grid(self) -> tuple[Column, Column]:
        return ceil_div(self.problem.m, self.c.m1), ceil_div(self.problem.n, self.c.n1)

    @cached_property
    def blocks(self) -> Column:
        return self.grid[0] * self.grid[1] * self.problem.batch

    @cached_property
    def tasks(self) -> Column:
        return ceil_div(self.blocks * self.c.split_k, self.c.cores)

    @cached_property
    def busy_cores(self) -> Column:
        return np.where(self.c.is_streamed, self.c.cores, np.minimum(self.blocks * self.c.split_k, self.c.cores))

    @cached_property
    def sides(self) -> tuple[Column, Column]:
        return np.minimum(self.c.m1, self.problem.m), np.minimum(self.c.n1, self.problem.n)

    @cached_property
    def depth(self) -> Column:
        return np.minimum(self.c.k1, self.problem.k)

    @cached_property
    def k_tiles(self) -> Column:
        return ceil_div(self.problem.k, self.c.k1)

    @cached_property
    def task_steps(self) -> Column:
        """K tiles in the longest task. A ragged last one counts for its share."""
        return np.minimum(ceil_div(self.k_tiles, self.c.split_k), self.problem.k / self.depth)

    @cached_property
    def steps(self) -> Column:
        rounds, shared = np.divmod(self.blocks, self.c.cores)
        streamed = rounds * self.task_steps + ceil_div(shared * self.k_tiles, self.c.cores)
        return np.where(self.c.is_streamed, streamed, self.tasks * self.task_steps)

    @cached_property
    def fill(self) -> Column:
        """Its mean block, as a share of a whole one. With many blocks it gets some of the edges."""
        rows, cols = (round_up(side, FRACTAL_ROWS) * count for side, count in zip(self.sides, self.grid, strict=True))
        mean = round_up(self.problem.m, FRACTAL_ROWS) / rows * round_up(self.problem.n, FRACTAL_ROWS) / cols
        return mean + (1 - mean) / np.sqrt(self.tasks)

    def operand(self, axis: int) -> Storage:
        """A or B, as a matrix."""
        storage = (self.problem.a, self.problem.b)[axis]
        is_encoded = self.problem.convolution or self.problem.factors[axis].k_per_element > 1
        return storage if is_encoded else self.problem.buffers["ab"[axis]]

    def cost(self, kind: Column | int, lines: Column | int, length: Column | int, stride: Column | int) -> TransferCost:
        """`transfer_cost`, worked out once for each distinct transfer."""
        columns = np.broadcast_arrays(kind, lines, length, stride, self.c.m1)[:4]
        key = ((columns[3] * 1_000_003 + columns[2]) * 1_000_003 + columns[1]) * 8 + columns[0]
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        costs = transfer_cost(self.chip.timing, *(column[first] for column in columns))
        return TransferCost(*(column[inverse] for column in vars(costs).values()))
