"""What one kernel computes, where that is not a product with an epilogue."""

from abc import ABC, abstractmethod
from typing import Protocol

from .problem import Operand
from .storage import Storage
from .table import Table


class KernelSignature(Protocol):
    """All that a kernel's code knows of its problem. Equal signatures share a kernel."""

    @property
    def operands(self) -> tuple[Operand, ...]:
        """The kernel's buffers in order, the result last."""
        ...


class Operator(ABC):
    """A reduction or an attention. Its kernel takes `operands` in order, and then `result`."""

    @property
    @abstractmethod
    def operands(self) -> tuple[Storage, ...]: ...

    @property
    @abstractmethod
    def result(self) -> Storage: ...

    @property
    @abstractmethod
    def signature(self) -> KernelSignature: ...

    @property
    @abstractmethod
    def parameters(self) -> dict[str, int]:
        """The launch parameters that come from the problem."""

    @property
    def tables(self) -> dict[int, Table]:
        """The operands whose values steer the kernel, by position."""
        return {}

    @property
    def has_equal_tasks(self) -> bool:
        """Whether some of its kernel's tasks can stand for the rest, in an estimate of its time."""
        return True
