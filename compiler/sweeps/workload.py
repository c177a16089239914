"""The matmuls to sweep, whichever kind of file they came from."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

from ...dialects.errors import InputError
from ...dialects.machine import DEFAULT_TARGET, Chip, chip_named, dtype_named
from ...dialects.support.attributes import convert
from ..problems.matmul import Matmul


@dataclass(frozen=True)
class Layer:
    """A matmul, and how often it runs."""

    name: str
    problem: Matmul
    count: int = 1
    measured_us: float | None = None
    """The mean time of one call on a real chip."""
    line: int | None = None
    """Where the file first has it."""
    tokens: int | None = None
    """The size of the forward pass that it is part of. Times add up only within one pass."""
    note: str = ""
    role: str | None = None
    """What it does in a model, such as `attention`, `mlp`, `router`, `expert` or `head`."""

    def __post_init__(self) -> None:
        if not isinstance(self.problem, Matmul):  # pyright: ignore[reportUnnecessaryIsInstance]
            raise InputError(f"a layer's problem is a Matmul, not {self.problem!r}")
        for name, kind in (("name", str), ("count", int)):
            object.__setattr__(self, name, convert(name, getattr(self, name), kind))
        if self.count < 0:
            raise InputError(f"count is {self.count}, and cannot be negative")


@dataclass
class Workload:
    name: str
    layers: list[Layer] = field(default_factory=list[Layer])
    bad_rows: list[tuple[int, str]] = field(default_factory=list[tuple[int, str]])
    """Each unreadable row's line, and what is wrong with it."""
    skipped: Counter[str] = field(default_factory=Counter[str])
    """Sound rows that hold nothing to simulate, by reason."""
    skipped_us: dict[str, float] = field(default_factory=dict[str, float])
    """Of a profile: the time that those rows were measured to take."""
    notes: list[str] = field(default_factory=list[str])
    chip: Chip = field(default_factory=lambda: chip_named(DEFAULT_TARGET))
    """The one to simulate unless the user names another."""
    is_model: bool = False
    """Whether each result feeds another layer, and so must stay a wide float."""
    weights: int | None = None
    """Of a `config.json`: those in one chip's linear layers, with every expert and the head."""

    @property
    def is_measured(self) -> bool:
        return any(layer.measured_us is not None for layer in self.layers)

    def retyped(self, problem: Matmul, dtype: str | None) -> Matmul:
        """The problem with inputs of another type. A model's layer is quantized: scaled back to the type it had."""
        if dtype is None or dtype == problem.dtype:
            return problem
        new, output = dtype_named(dtype), problem.problem.c.dtype
        if problem.mode in ("weight_only", "block"):  # Their scales belong to the types that they had.
            problem = replace(problem, mode="plain", scale_group=None, offsets=False)
        # The cube takes 4-bit floats only with MX scales, and has HF32 only for f32.
        mode = "mx" if new.is_float and new.bits == 4 else "plain" if problem.mode == "hf32" else problem.mode
        if self.is_model and mode == "mx" and not (new.is_float and new.bits < 16):
            mode = "plain"
        retyped = partial(replace, problem, dtype=dtype, dtype_b=None, mode=mode)
        if not self.is_model or not output.is_float:
            return retyped()
        retyped = partial(retyped, fixpipe_scale=False)
        if new.bits >= 16:
            return retyped(out_dtype=None, scale=None)
        return retyped(out_dtype=output.name, scale=None if mode == "mx" else "token_channel")
