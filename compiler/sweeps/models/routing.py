"""Which experts the tokens of a forward pass go to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....dialects.errors import LimitError
from ....dialects.machine import ceil_div

_MAX_EXPERTS = 2**16
_MAX_DRAWS = 2**22
"""Scores of experts. Past it, fewer tokens are drawn, and each stands for several."""
_ROWS_FOR_ONE_READ = 128
"""Up to about this many rows, an expert takes the time of reading its weights."""


class Routing(NamedTuple):
    experts: int
    chosen: int
    """By each token."""
    identities: int = 0
    """Further experts that a token may choose, which have no weights."""
    chips: int = 1
    """That share out the experts."""

    @property
    def choices(self) -> int:
        return self.experts + self.identities


@lru_cache(maxsize=64)
def group_sizes(routing: Routing, tokens: int, skew: float) -> tuple[int, ...]:
    """The rows of each expert on the busiest chip, for which the others wait. It is one seeded draw.

    The n-th most popular expert has a weight of n^-skew. The top scores under Gumbel noise are a weighted sample.
    """
    if routing.choices > _MAX_EXPERTS:
        raise LimitError(f"a layer has {routing.choices:,} experts, and the limit is {_MAX_EXPERTS:,}")
    random, drawn = np.random.default_rng(0), min(tokens, _MAX_DRAWS // routing.choices)
    popularity = -skew * np.log1p(random.permutation(routing.choices))
    scores = popularity + random.gumbel(size=(drawn, routing.choices))
    picks = np.argpartition(-scores, routing.chosen - 1, axis=1)[:, : routing.chosen]
    ends = np.bincount(picks.ravel(), minlength=routing.choices).cumsum() * tokens // drawn
    by_chip: list[list[int]] = np.diff(ends, prepend=0)[: routing.experts].reshape(routing.chips, -1).tolist()
    busiest = max(by_chip, key=lambda sizes: (sum(ceil_div(size, _ROWS_FOR_ONE_READ) for size in sizes), sum(sizes)))
    return tuple(busiest) if any(busiest) else (1, *busiest[1:])
