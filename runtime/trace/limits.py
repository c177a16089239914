"""How large a launch may be. Past these it is refused, before the time or the memory is spent."""

from dataclasses import dataclass

from xdsl.ir import Operation

from ...dialects.errors import LimitError
from ...dialects.support.location import located

MAX_INSTRUCTIONS = 2**26
"""Of one trace, with flags and barriers. A run and a full profile trace all cores at once, and a check need not."""
MAX_STREAMED_INSTRUCTIONS = 2**29
"""Of one launch that is traced a few cores at a time, as for a check."""
MAX_ITERATIONS = 2**24
"""Of one loop, over all its runs in one trace. Its arithmetic is evaluated for all of them at once, in 64 bits."""
MAX_CROSSINGS = 2**20
"""Cross-core sets and waits, each of which takes a hundred times the memory of another instruction."""
MAX_INDEX = 2**56
"""Byte counts made from such a value still fit 64 bits."""
MAX_INDEX_BYTES = 2**30
"""Of the results of index arithmetic, which are kept for every iteration where they differ."""
MAX_CARRIED_STEPS = 2**20
"""Ops evaluated one iteration at a time, for loops that carry values."""
MAX_RUNS = 2**25
"""Separate runs of bytes that the checks tell apart in one buffer. A tile has one, or a few, if its lines have the
buffer's usual stride, and else one for each line."""
MAX_DATA_BYTES = 8 * 2**30
"""Of GM, in a run with values. A profile and a check hold no data, and have no such limit."""


def too_many_instructions(op: Operation, limit: int = MAX_INSTRUCTIONS) -> LimitError:
    return LimitError(located(op, f"the kernel runs more than {limit:,} instructions, which is the limit"))


def too_many_iterations(op: Operation) -> LimitError:
    return LimitError(located(op, f"this runs more than {MAX_ITERATIONS:,} times over all cores, which is the limit"))


@dataclass
class Budget:
    """What evaluating one launch's index arithmetic has cost so far."""

    held: int = 0
    steps: int = 0

    def hold(self, size: int) -> None:
        self.held += size
        if self.held > MAX_INDEX_BYTES:
            raise LimitError(
                f"the kernel's index arithmetic takes more than {MAX_INDEX_BYTES:,} bytes, which is the limit"
            )

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > MAX_CARRIED_STEPS:
            raise LimitError(
                f"loops that carry values take more than {MAX_CARRIED_STEPS:,} steps, which is the limit; "
                "compute those from the loop's counter or dma.turn"
            )
