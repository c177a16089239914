"""What `Matmul` and `Conv2d` have in common: checked fields, types, and a scale, bias and ReLU."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from ...dialects.errors import InputError, LimitError
from ...dialects.machine import F32, DType, Mode, dtype_named
from ...dialects.spec.epilogue import Epilogue
from ...dialects.spec.problem import MAX_EXTENT, Problem
from ...dialects.spec.storage import Storage
from ...dialects.support.attributes import convert, field_types

Shape = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Description(ABC):
    dtype: str = "f16"
    dtype_b: str | None = None
    """B's type, where it is not A's."""
    out_dtype: str | None = None
    """By default `dtype`; but i32 for integers, and f32 for floats of 8 or 4 bits."""
    mode: str = "plain"
    """`hf32` rounds f32 operands, for speed. `mx` and `sparse` operands come with scales or indices."""
    scale: str | None = None
    """`tensor` (a scalar), `channel` (for each output channel), `token` (for each row of M) or `token_channel`."""
    bias: bool = False
    """Whether a value is added for each output channel. It is f32, or i32 where it is added to an integer."""
    relu: bool = False

    def __post_init__(self) -> None:
        kinds = field_types(type(self))
        for name in (field.name for field in fields(self)):
            value = convert(name, getattr(self, name), kinds[name])
            object.__setattr__(self, name, value)
            if isinstance(value, int) and value < 0:
                raise InputError(f"{name} is {value}, and cannot be negative")
            if isinstance(value, int) and value > MAX_EXTENT:
                raise LimitError(f"{name} is {value:,}, and the limit is {MAX_EXTENT:,}")
        check_choice("mode", self.mode, self._modes)
        _ = self.problem

    @property
    def _modes(self) -> tuple[str, ...]:
        return tuple(Mode)

    @cached_property
    def problem(self) -> Problem:
        return self._problem()

    @abstractmethod
    def _problem(self) -> Problem: ...

    @property
    @abstractmethod
    def operands(self) -> Sequence[Storage]:
        """As the program's one op takes them."""

    @property
    @abstractmethod
    def argument_shapes(self) -> list[Shape]:
        """Of the arrays that the program takes, in which a scale or a bias is a plain vector."""

    @property
    def _types(self) -> tuple[DType, DType, DType]:
        dtype = dtype_named(self.dtype)
        default = dtype if dtype.is_float and dtype.bits >= 16 else dtype.accumulator
        return dtype, dtype_named(self.dtype_b or self.dtype), dtype_named(self.out_dtype or default.name)

    def _epilogue(
        self, scales: Sequence[Storage], channels: Shape, bias_first: bool = False, sums: DType | None = None
    ) -> tuple[list[Storage], Epilogue]:
        """The inputs are the scales and then the bias. The last scale is applied first."""
        inputs, steps = list(scales), [("mul", f"in{number}") for number in reversed(range(len(scales)))]
        if self.bias:
            steps.insert(0 if bias_first else len(steps), ("add", f"in{len(inputs)}"))
            inputs.append(Storage(channels, F32 if scales and not bias_first else sums or self._types[0].accumulator))
        epilogue = Epilogue()
        for op, argument in steps:
            epilogue = epilogue.then(op, argument)
        return inputs, epilogue.then("max", 0.0) if self.relu else epilogue


def check_choice(name: str, value: str | None, choices: tuple[str | None, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} is one of {', '.join(filter(None, choices))}, not {value!r}")
