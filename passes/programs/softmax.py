"""The online softmax: how attention over two sets of keys combines into attention over both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...dialects.machine import F32, Layout, Memory
from ...dialects.spec.reduction import Combiner
from ...dialects.support.attributes import MatrixKind
from ..support.builder import Index, first_match, if_
from ..support.elementwise import Float, Formula, Map, compute
from ..support.matrix import Matrix

_LOWEST, _TINY = float(np.finfo(np.float32).min), float(np.finfo(np.float32).tiny)


class Partial(NamedTuple):
    """Attention over some of the keys, before it is divided by `total`."""

    largest: Matrix
    """Each row's largest score. It is finite even if the row is wholly masked, so that differences are never NaN."""
    total: Matrix
    """Each row's sum of its weights, exp(score − largest)."""
    output: Matrix
    """The sum of the values, with those weights."""

    def rows(self, first: Index, count: Index) -> "Partial":
        return Partial(*(matrix.slice(first, 0, count, self.output.cols) for matrix in self))


def per_row_buffer(name: str, rows: Index, room: Index, slots: int = 1) -> Matrix:
    return Matrix.buffer(MatrixKind(F32, Layout.PER_ROW, Memory.UB), rows, 1, (room, 1), slots).named(name)


def exponentiate(scores: Matrix, largest: Matrix, total: Matrix, room: Index) -> None:
    """Turns scores in UB into weights, in place, and gives each row's statistics."""
    reduce_rows(Combiner.MAX, scores, largest, room)
    compute(largest, lambda x: x.at_least(_LOWEST), largest, room=room)
    compute(scores, lambda score, most: (score - most).exp(), scores, largest, room=room)
    reduce_rows(Combiner.SUM, scores, total, room)


def invert(total: Matrix, room: Index) -> None:
    """A row that is wholly masked has weights and a total of 0. It gets zeros, as in PyTorch."""
    compute(total, lambda x: 1.0 / x.at_least(_TINY), total, room=room)


def reduce_rows(combiner: Combiner, src: Matrix, dst: Matrix, room: Index | None = None) -> None:
    Map(dst, (src,), lambda elements: elements[0], combiner).emit(room=room)


@dataclass(frozen=True)
class RunningSoftmax:
    """What the keys so far have given, for one vector core's rows."""

    so_far: Partial
    old_share: Matrix
    """The factor that brings the output so far to the new largest score."""
    new_share: Matrix
    most_rows: Index

    @staticmethod
    def around(output: Matrix, room: Index) -> "RunningSoftmax":
        names = "running_largest", "running_total", "old_share", "new_share"
        largest, total, *shares = (per_row_buffer(name, output.rows, room) for name in names)
        return RunningSoftmax(Partial(largest, total, output), shares[0], shares[1], room)

    def rows(self, first: Index, count: Index) -> "RunningSoftmax":
        """Its statistics are a core's own, so only the output moves."""
        so_far = self.so_far.rows(Index(0), count)._replace(output=self.so_far.rows(first, count).output)
        old, new = (share.slice(0, 0, count, so_far.output.cols) for share in (self.old_share, self.new_share))
        return RunningSoftmax(so_far, old, new, self.most_rows)

    def absorb(self, new: Partial, is_first: Index, is_last: Index, result: Matrix, *, normalise: bool) -> None:
        """Takes in more keys. With the last ones, the output goes to `result`."""
        first_match([(is_first, lambda: self._start(new))], lambda: self._update(new))
        if normalise:
            with if_(is_last):
                invert(self.so_far.total, self.most_rows * F32.c0)
                for share in (self.old_share, self.new_share):
                    self._set(share, Float.__mul__, share, self.so_far.total)

        def alone(dst: Matrix) -> Callable[[], None]:
            return lambda: compute(dst, Float.__mul__, new.output, self.new_share)

        def combined(dst: Matrix) -> Callable[[], None]:
            terms = self.so_far.output, self.old_share, new.output, self.new_share
            return lambda: compute(dst, lambda old, a, fresh, b: old * a + fresh * b, *terms)

        running = self.so_far.output
        cases = [(is_first & is_last, alone(result)), (is_last, combined(result)), (is_first, alone(running))]
        first_match(cases, combined(running))

    def _start(self, new: Partial) -> None:
        self._set(self.so_far.largest, lambda x: x, new.largest)
        self._set(self.so_far.total, lambda x: x, new.total)
        for share in (self.old_share, self.new_share):
            self._set(share, lambda: 1.0)

    def _update(self, new: Partial) -> None:
        largest, total, _ = self.so_far
        self._set(self.old_share, lambda old, fresh: (old - old.at_least(fresh)).exp(), largest, new.largest)
        self._set(largest, Float.at_least, largest, new.largest)
        self._set(self.new_share, lambda fresh, most: (fresh - most).exp(), new.largest, largest)
        self._set(total, Float.__mul__, total, self.old_share)
        self._set(total, lambda old, fresh, share: old + fresh * share, total, new.total, self.new_share)

    def _set(self, dst: Matrix, formula: Formula, *inputs: Matrix) -> None:
        compute(dst, formula, *inputs, room=self.most_rows * F32.c0)
