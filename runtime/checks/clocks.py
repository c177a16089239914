"""Happens-before: what is certain to be done when an instruction starts, whatever the timing.

A clock holds, for each pipe, the position in the core's script up to which that pipe's work is known to be done.
"""

import numpy as np

from ...dialects.machine import Pipe
from ..trace.lanes import Array
from ..trace.wiring import NOTHING, PIPES, SCALAR_PIPE, Role, Wiring

L0C_READS = len(PIPES)
"""One more entry of a clock. The unit flag tells Mmad that Fixpipe has read L0C, but not that its data has landed."""
ENTRIES = L0C_READS + 1
_FIX = PIPES.index(Pipe.FIX)


class OwnClocks:
    """What a core learns from its own flags and barriers. Only the instructions that wait have clocks of their own."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        learners = np.flatnonzero((wiring.source != NOTHING) | (wiring.role == Role.BARRIER))
        self._table = np.full((len(learners) + 1, ENTRIES), NOTHING, np.int32)
        by_pipe = {pipe: np.flatnonzero(wiring.pipe[learners] == pipe) for pipe in set(wiring.pipe[learners].tolist())}
        self._last_on_pipe, self._last_on_scalar = np.full((2, len(wiring)), NOTHING, np.int32)
        for pipe, numbers in by_pipe.items():
            last = np.full(len(wiring), NOTHING, np.int32)
            last[learners[numbers]] = numbers
            last = np.maximum.accumulate(last)
            np.copyto(self._last_on_pipe, last, where=wiring.pipe == pipe)
            if pipe == SCALAR_PIPE:
                self._last_on_scalar = last
        # Iterate to a fixed point. A chain of flags need not visit a pipe twice, so it takes at most a round a pipe.
        while sum(self._learn(pipe, numbers, learners[numbers]) for pipe, numbers in by_pipe.items()):
            pass

    def _learn(self, pipe: int, numbers: Array, positions: Array) -> bool:
        """Gives a pipe's waits the clocks of what they wait for, and says whether any of them changed."""
        role = self.wiring.role[positions]
        is_barrier = role == Role.BARRIER
        teller = np.where(is_barrier, positions, self.wiring.source[positions])
        news = self.when_done(teller)
        if pipe == SCALAR_PIPE:
            news[is_barrier] = positions[is_barrier, None]
        elif (by_unit_flag := role == Role.WORK).any() and pipe != _FIX:
            news[by_unit_flag, _FIX] = self.at_start(teller[by_unit_flag], _FIX)
        clocks = np.maximum.accumulate(news)
        has_changed = not np.array_equal(clocks, self._table[numbers])
        self._table[numbers] = clocks
        return has_changed

    def at_start(self, positions: Array, entries: int | slice) -> Array:
        """What a wait on the scalar pipe learns holds for all that is issued after it."""
        table = self._table[:, entries]
        on_pipe, on_scalar = (table.take(x.take(positions), axis=0) for x in (self._last_on_pipe, self._last_on_scalar))
        return np.maximum(on_pipe, on_scalar, out=on_pipe)

    def when_done(self, positions: Array) -> Array:
        """Whole clocks, once these instructions and all before them on their pipes are done."""
        clocks, pipes = self.at_start(positions, slice(None)), self.wiring.pipe[positions]
        clocks[np.arange(len(positions)), pipes] = clocks[:, SCALAR_PIPE] = positions
        clocks[pipes == _FIX, L0C_READS] = positions[pipes == _FIX]
        return clocks
