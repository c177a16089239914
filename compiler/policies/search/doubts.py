"""How a kernel's time would change if the chip were not quite as modelled.

A parameter is unsure if the chip gives it a range. The launch is a formula, so each of its parameters is tried at
each end for nothing. Other guesses need a simulation, so they move together, to their fast or their slow ends.
"""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ....dialects.machine import Chip
from ....dialects.machine.timing import Status, Timing

_LAUNCH = ("launch_us", "core_launch_us", "mixed_launch_us", "one_block_mixed_launch_us")
_MORE_IS_FASTER = ("bytes_per_cycle", "hbm_efficiency", "queue_depth")
_LEAST_MIXED_DOUBT_US = 4
"""Measured mixed kernels lose 6 to 15 µs, for a cause that is only inferred. This is about half of that spread."""
CUBE_BARRIER_DOUBT_US = 2
"""Cube cores that wait for each other must be declared mixed. Vector cores that are, in real profiles, end their
whole kernel within about this much of the shortest plain one."""


class Pace(IntEnum):
    """An end of a parameter's range."""

    FAST = 0
    SLOW = 1


class Launched(NamedTuple):
    """How many cores a kernel starts: numbers, or a column of them."""

    cubes: ArrayLike
    vectors: ArrayLike


def mixed_doubt_us(chip: Chip, cores: Launched) -> NDArray[np.float64]:
    """What a kernel must gain to be worth starting both kinds of core. A value from the user's own card is trusted."""
    cost = chip.parameters["mixed_launch_us"]
    doubt = 0 if cost.status is Status.GIVEN else max(cost.range[1] - cost.value, _LEAST_MIXED_DOUBT_US)
    return np.where(np.minimum(*cores) > 0, np.float64(doubt), np.float64(0))


def launch_setbacks_us(chip: Chip, ours: Launched, theirs: Launched) -> dict[str, NDArray[np.float64]]:
    """How much of its lead one kernel would lose to another, at each end of each unsure parameter of the launch."""

    def handicap_us(timing: Timing) -> NDArray[np.float64]:
        return timing.launch_time_us(*ours) - timing.launch_time_us(*theirs)

    modelled = handicap_us(chip.timing)
    return {condition: handicap_us(timing) - modelled for condition, timing in _launch_ends(chip).items()}


@lru_cache(maxsize=64)
def _launch_ends(chip: Chip) -> dict[str, Timing]:
    unsure = {name: ends for name, ends in _ranges(chip).items() if name in _LAUNCH}
    return {f"{name} is {end:g}": chip.replace(**{name: end}).timing for name, ends in unsure.items() for end in ends}


@lru_cache(maxsize=64)
def at_extreme(chip: Chip, pace: Pace) -> Chip:
    """The chip with every unsure parameter at one end."""
    return chip.replace(**{name: ends[pace] for name, ends in _ranges(chip).items()})


@lru_cache(maxsize=64)
def with_guesses_at(chip: Chip, pace: Pace) -> Chip:
    """The chip with every guess about its cores and memories at one end. The launch stays as modelled."""
    guesses = [name for name in _ranges(chip) if chip.parameters[name].status is Status.GUESSED]
    return chip.replace(**{name: _ranges(chip)[name][pace] for name in guesses if name not in _LAUNCH})


def without_doubts(chip: Chip) -> Chip:
    """The same model, taken as certain. A search on it gives the fastest schedule as modelled."""
    return chip.replace(**{name: chip.parameters[name].value for name in (*_ranges(chip), "mixed_launch_us")})


def _ranges(chip: Chip) -> dict[str, tuple[float, float]]:
    """The fast and the slow end of each unsure parameter."""
    ranges = {name: parameter.range for name, parameter in chip.parameters.items()}
    return {
        name: (high, low) if name.endswith(_MORE_IS_FASTER) else (low, high)
        for name, (low, high) in ranges.items()
        if low < high
    }
