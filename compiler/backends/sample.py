"""The data that an exported host program checks itself with."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...dialects.spec.storage import Bytes


@dataclass(frozen=True)
class Sample:
    """Inputs, and the results that they should give, as they lie in GM."""

    inputs: Sequence[Bytes]
    results: Sequence[Bytes]
    source: str
    """What computed the results."""
    tolerance: float
