"""Constants in L1."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ....dialects import cube
from ....dialects.support.instruction import dtype_of
from ...trace.lanes import Lanes
from ..access import Access
from ..effect import Effect


class Fill(Effect[cube.FillOp]):
    def describe(self) -> tuple[Access, ...]:
        return (Access(self.op.dst, (self.scope[self.op.count],), (1,)),)

    def executor(self) -> Callable[..., None]:
        return partial(np.copyto, src=dtype_of(self.op.dst).encode(np.array([self.op.scalar.data])))

    @property
    def cycles(self) -> Lanes:
        """No rate is published, so it is taken to be that of a copy into L1, on the same pipe."""
        timing = self.chip.timing
        return int(timing.copy_cycles) + self.accesses[0].nbytes // max(int(timing.l1_read_bytes_per_cycle), 1)

    @property
    def latency(self) -> float:
        return self.chip.timing.load_latency
