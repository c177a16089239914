"""An operand whose values steer a kernel, such as the rows of each expert."""

from abc import ABC, abstractmethod
from typing import Any

from numpy.typing import NDArray


class Table(ABC):
    """What a problem says of an operand that its kernel reads with `dma.read`."""

    @property
    @abstractmethod
    def assumed(self) -> list[int]:
        """The values that are timed and checked when the user gives none."""

    @abstractmethod
    def check(self, values: NDArray[Any]) -> None:
        """Raises an `InputError` unless the problem can have these values."""
