"""A program's simulated cycles, kernel by kernel and in total."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from xdsl.ir import Operation

from ...dialects.errors import LimitError
from ...dialects.machine import Chip, CoreKind, Memory, Pipe
from ...dialects.spec.operator import Operator
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Schedule
from ...runtime.launch import Launch
from ...runtime.timing.critical import bottleneck_sentence
from ...runtime.timing.profile import OpUse, PipeUse, Profile, TimedInstruction
from .listing import Listing
from .stalls import Blocker, Stall, blockers_of, longest_stalls

FORMAT_VERSION = 1
"""Of `as_dict`. It rises when a field goes or changes its meaning, not when one is added."""
MAX_LISTED = 1_000_000
"""Instructions in `as_dict`, where each takes about a kilobyte of memory."""
PIPE_ORDER = (Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.V, Pipe.FIX, Pipe.MTE3, Pipe.S)
"""As data flows through a core."""


@dataclass(frozen=True)
class KindUse:
    count: int
    cycles: float
    bytes: int


@dataclass(frozen=True)
class MeanPipeUse:
    """One pipe's cycles, averaged over the cores of a kind that gave it work."""

    kind: CoreKind
    pipe: Pipe
    cores: int
    busy: float
    stalled: float
    busiest: float


@dataclass(frozen=True)
class Suggestion:
    change: str
    how: str
    """The options that make the change."""
    time_us: float
    speedup: float
    is_per_row: bool
    """Whether the changed problem has more rows, so that the speed-up is of the time for each."""


@dataclass(frozen=True)
class Advice:
    suggestions: tuple[Suggestion, ...]
    no_gain: tuple[str, ...]
    """The other changes that were simulated."""
    is_extended: bool = False
    """Whether any change was simulated in part, and extended. That is so even beside a full profile."""


@dataclass(frozen=True)
class KernelReport:
    launch: Launch
    profile: Profile
    problem: Problem | None
    schedule: Schedule | None
    program_text: Callable[[], str] = str
    """Prints the whole program, generic in shape. It runs the passes, so it is called only for line numbers."""
    operator: Operator | None = None
    advice: Advice | None = None
    """What to try next, once `Report.advised` has simulated it."""

    @property
    def name(self) -> str:
        return str(self.problem or self.operator or self.launch.kernel.sym_name.data)

    @property
    def cycles(self) -> int:
        """From the first instruction to the last core's end."""
        return round(self.profile.cycles)

    @property
    def time_us(self) -> float:
        """With the launch."""
        return self.profile.time_us

    @property
    def is_extended(self) -> bool:
        """Whether the figures come from the kernel's start, its end and a stretch of its steady state."""
        return self.profile.is_extended

    @property
    def cube_utilization(self) -> float:
        """The share of all the chip's cube cycles that Mmads took."""
        return _share(self.profile.mmad_cycles, self.profile.cycles * self.launch.chip.cube_cores)

    @property
    def bound_cycles(self) -> float:
        """What the cube's peak rate and HBM's nominal bandwidth allow, for this kernel's Mmads and operands."""
        return self.profile.bound_cycles

    @property
    def l2_hit_rate(self) -> float | None:
        return self.profile.l2_hit_rate

    @property
    def hbm_bytes(self) -> int:
        return self.profile.hbm_bytes

    @property
    def critical_path(self) -> dict[str, float]:
        """Cycles by cause, the largest first. The launch is among them."""
        return self.profile.critical_path

    @property
    def bottleneck(self) -> str:
        return self.profile.bottleneck

    @property
    def pipes(self) -> list[PipeUse]:
        return self.profile.pipes

    @property
    def mean_pipes(self) -> list[MeanPipeUse]:
        means: list[MeanPipeUse] = []
        for kind, pipe in product(CoreKind, PIPE_ORDER):
            if uses := [use for use in self.pipes if (use.core.kind, use.pipe) == (kind, pipe)]:
                busy, stalled = [use.busy for use in uses], sum(use.stalled for use in uses)
                means.append(MeanPipeUse(kind, pipe, len(uses), sum(busy) / len(uses), stalled / len(uses), max(busy)))
        return means

    @cached_property
    def uses(self) -> dict[Operation, OpUse]:
        """For each op that ran."""
        return {use.op: use for use in self.profile.ops}

    @property
    def kinds(self) -> dict[str, KindUse]:
        """Totals by the name of the instruction."""
        kinds: dict[str, KindUse] = {}
        for use in self.profile.ops:
            so_far = kinds.get(use.op.name, KindUse(0, 0, 0))
            kinds[use.op.name] = KindUse(so_far.count + use.count, so_far.cycles + use.cycles, so_far.bytes + use.bytes)
        return kinds

    @property
    def paths(self) -> dict[str, int]:
        """Bytes moved, by `source->destination`."""
        return {f"{source}->{destination}": size for (source, destination), size in self.profile.paths.items()}

    @property
    def buffers(self) -> dict[Memory, int]:
        """Peak bytes in each memory. For GM it is the workspace."""
        return self.launch.peak_bytes

    def instructions(self) -> Iterator[TimedInstruction]:
        return self.profile.instructions()

    def blockers(self) -> Iterator[Blocker | None]:
        """For each of `instructions`, the work that it waited for if it stalled."""
        return blockers_of(self.profile.whole)

    @cached_property
    def longest_stalls(self) -> list[Stall]:
        """On the first core of each kind, added up by the op that was waited for. An extended kernel has none."""
        return [] if self.is_extended else longest_stalls(self.profile)

    @cached_property
    def listing(self) -> Listing:
        """The kernel's IR, with the line numbers that all views cite."""
        return Listing(self.launch.kernel, self.program_text)

    def as_dict(self, *, instructions: bool = False) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "name": self.name,
            "schedule": self.schedule and asdict(self.schedule),
            **_verdict(self),
            "launch_us": self.profile.launch_us,
            "l2_hit_rate": self.l2_hit_rate,
            "pipes": [{**vars(use), "core": str(use.core)} for use in self.pipes],
            "kinds": {name: asdict(use) for name, use in self.kinds.items()},
            "paths": self.paths,
            "buffers": self.buffers,
        }
        if self.advice:
            fields["advice"] = asdict(self.advice)
        if instructions:
            fields["instructions"] = list(map(self._entry, self.instructions(), self.blockers()))
        return fields

    def __repr__(self) -> str:
        return f"<KernelReport of {self.name}: {self.time_us:.2f} µs>"

    def _entry(self, timed: TimedInstruction, blocker: Blocker | None) -> dict[str, Any]:
        names = {"core": str(timed.core), "op": timed.op.name, "cause": timed.cause and str(timed.cause)}
        waited_for = blocker and self.place_of(blocker)
        return vars(timed) | names | {"line": self.listing[timed.op].number, "waited_for": waited_for}

    def place_of(self, blocker: Blocker) -> dict[str, Any]:
        op = blocker.op
        return {"core": str(blocker.core), "pipe": blocker.pipe, "op": op.name, "line": self.listing[op].number}


@dataclass(frozen=True)
class ProgramCycles:
    """All that a `Report` says. Its views are drawn from this."""

    chip: Chip
    cache: str
    kernels: tuple[KernelReport, ...]
    tables: tuple[str, ...] = ()
    """The values that the times are for, of each argument that steers a kernel."""

    def __post_init__(self) -> None:
        """Equal kernels become one object, so that what a view derives from it is derived once."""
        first: dict[KernelReport, KernelReport] = {}
        object.__setattr__(self, "kernels", tuple(first.setdefault(kernel, kernel) for kernel in self.kernels))

    @property
    def cycles(self) -> int:
        return sum(kernel.cycles for kernel in self.kernels)

    @cached_property
    def time_us(self) -> float:
        return sum(kernel.time_us for kernel in self.kernels)

    @property
    def is_extended(self) -> bool:
        return any(kernel.is_extended for kernel in self.kernels)

    @property
    def whole(self) -> "ProgramCycles":
        """With every instruction simulated, as a timeline needs."""
        return replace(self, kernels=tuple(replace(kernel, profile=kernel.profile.whole) for kernel in self.kernels))

    @property
    def cube_utilization(self) -> float:
        weighted = sum(kernel.cube_utilization * kernel.profile.cycles for kernel in self.kernels)
        return _share(weighted, sum(kernel.profile.cycles for kernel in self.kernels))

    @property
    def bound_cycles(self) -> float:
        return sum(kernel.bound_cycles for kernel in self.kernels)

    @property
    def hbm_bytes(self) -> int:
        return sum(kernel.hbm_bytes for kernel in self.kernels)

    @property
    def critical_path(self) -> dict[str, float]:
        cycles = defaultdict[str, float](float)
        for kernel in self.kernels:
            for cause, spent in kernel.critical_path.items():
                cycles[cause] += spent
        return dict(sorted(cycles.items(), key=lambda item: -item[1]))

    @property
    def bottleneck(self) -> str:
        return bottleneck_sentence(self.critical_path)

    def instructions(self) -> Iterator[TimedInstruction]:
        """Kernel by kernel. Each one's times start from zero."""
        return (instruction for kernel in self.kernels for instruction in kernel.instructions())

    def as_dict(self, *, instructions: bool = False) -> dict[str, Any]:
        """What `--json` prints."""
        if instructions and (count := sum(kernel.launch.trace.size for kernel in self.kernels)) > MAX_LISTED:
            raise LimitError(f"JSON lists up to {MAX_LISTED:,} instructions, not {count:,}; the text has no limit")
        return {
            "version": FORMAT_VERSION,
            "simulated": True,
            "target": self.chip.name,
            "cache": self.cache,
            "clock_mhz": self.chip.clock_mhz,
            **({"tables": list(self.tables)} if self.tables else {}),
            **_verdict(self),
            "kernels": [kernel.as_dict(instructions=instructions) for kernel in self.kernels],
        }


def _verdict(report: ProgramCycles | KernelReport) -> dict[str, Any]:
    names = "cycles", "time_us", "cube_utilization", "bound_cycles", "hbm_bytes", "bottleneck", "critical_path"
    return {name: getattr(report, name) for name in names} | {"extended": report.is_extended}


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
