"""The form in which an op states the rules of its Ascend C call that depend on its operands' values."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from xdsl.ir import SSAValue

MAX_FIELD = 65535
"""Most of an instruction's sizes and strides have 16 bits."""
MAX_SIGNED_FIELD = 32767
UNBOUNDED = 2**62

Values = Callable[[SSAValue], Any]
"""Gives an operand's value: an int, or an array with one for each run of the op. A pointer's is its byte address."""


@dataclass(frozen=True, eq=False)
class Limit:
    """`value` must lie in a range, and be a multiple of something."""

    name: str
    value: Any
    highest: int = UNBOUNDED
    lowest: int = 0
    multiple: int = 1
    _: KW_ONLY
    when: Any = True
    """Where the limit applies."""
    because: str = ""
    """What goes wrong with a value that the field can hold. Without this, the call cannot be written at all."""

    @property
    def is_broken(self) -> Any:
        value = self.value
        return ((value < self.lowest) | (value > self.highest) | (value % self.multiple != 0)) & self.when

    def complaint(self, given: int) -> str:
        """About one value that breaks it."""
        if self.lowest <= given <= self.highest:
            wanted = f"a multiple of {self.multiple}"
        elif self.highest == UNBOUNDED:
            wanted = f"at least {self.lowest}"
        elif self.highest == self.lowest:
            wanted = str(self.lowest)
        else:
            wanted = f"from {self.lowest} to {self.highest}"
        complaint = f"has {self.name} {given}, which must be {wanted}"
        return f"{complaint}: {self.because}" if self.because else complaint
