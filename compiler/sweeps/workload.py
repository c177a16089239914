"""The matmuls to sweep, whichever kind of file they came from."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Protocol

from ...dialects.errors import InputError
from ...dialects.machine import DEFAULT_TARGET, Chip, chip_named, dtype_named
from ...dialects.support.attributes import convert
from ..problems.attention import Attention
from ..problems.matmul import Matmul
from .quantise import Quantise

Kernel = Matmul | Attention | Quantise


@dataclass(frozen=True)
class Layer:
    """A kernel, and how often it runs."""

    name: str
    problem: Kernel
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
    group_sizes: tuple[int, ...] | None = None
    """For a matmul with groups, the rows of each. By default they are shared evenly."""

    def __post_init__(self) -> None:
        if not isinstance(self.problem, Kernel):  # pyright: ignore[reportUnnecessaryIsInstance]
            raise InputError(f"a layer's problem is a Matmul or an Attention, not {self.problem!r}")
        for name, kind in (("name", str), ("count", int)):
            object.__setattr__(self, name, convert(name, getattr(self, name), kind))
        if self.group_sizes is not None:
            object.__setattr__(self, "group_sizes", tuple(convert("a group's size", x, int) for x in self.group_sizes))
        if self.count < 0:
            raise InputError(f"count is {self.count}, and cannot be negative")


class Deployment(NamedTuple):
    """What one chip runs and holds of a model."""

    layers: list[Layer]
    weights: int
    """Those in its linear layers, with every expert and the head."""
    weight_bytes: int
    kv_bytes: dict[int, int]
    """By the tokens of the forward pass. It is empty without a context."""
    capacity: int
    notes: list[str]
    error: str | None
    """Why the chip cannot run it."""


class Model(Protocol):
    def own_dtype(self, chip: Chip) -> str | None: ...

    def deploy(self, tp: int, ep: int, dtype: str | None, chip: Chip) -> Deployment: ...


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
    model: Model | None = None
    """Of a `config.json`, whose layers depend on the variant."""

    @property
    def is_measured(self) -> bool:
        return any(layer.measured_us is not None for layer in self.layers)

    def retyped(self, problem: Matmul, dtype: str | None) -> Matmul:
        return retyped(problem, dtype, self.is_model)


def retyped(problem: Matmul, dtype: str | None, is_model: bool) -> Matmul:
    """The problem with inputs of another type. A model's layer is quantized: scaled back to the type it had."""
    if dtype is None or dtype == problem.dtype:
        return problem
    new, output = dtype_named(dtype), problem.problem.c.dtype
    if problem.mode in ("weight_only", "block"):  # Their scales belong to the types that they had.
        problem = replace(problem, mode="plain", scale_group=None, offsets=False)
    # The cube takes 4-bit floats only with MX scales, and has HF32 only for f32.
    mode = "mx" if new.is_float and new.bits == 4 else "plain" if problem.mode == "hf32" else problem.mode
    if is_model and mode == "mx" and not (new.is_float and new.bits < 16):
        mode = "plain"
    changed = partial(replace, problem, dtype=dtype, dtype_b=None, mode=mode)
    if not is_model or not output.is_float:
        return changed()
    changed = partial(changed, fixpipe_scale=False)
    if new.bits >= 16:
        return changed(out_dtype=None, scale=None)
    return changed(out_dtype=output.name, scale=None if mode == "mx" else "token_channel")
