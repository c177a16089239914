"""A chip is data: its architecture's TOML file, its SoC's entry, and whatever a user overrides."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any, cast

from ..errors import TargetError
from .architecture import ARCHITECTURES, Architecture
from .timing import Parameter, Status, Timing
from .units import VECTOR_CORES_PER_CUBE, Memory

DEFAULT_TARGET = "910B2"
MAX_CUBE_CORES = 1024
_MAX_ON_CHIP_BYTES = 2**26
_SMALLEST_SETTING, _LARGEST_SETTING, _LARGEST_SIZE_OR_RATE = 1e-6, 1e9, 1e18
"""Wide enough to make a cost vanish, and narrow enough that products of fields stay finite."""
_TARGETS = Path(__file__).with_name("targets")


@dataclass(frozen=True)
class Chip:
    soc: str
    overrides: tuple[tuple[str, float], ...] = ()
    """The fields in which this chip differs from its SoC."""
    label: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        if not isinstance(cast(object, self.soc), str) or self.soc not in _read_bundled("socs"):
            raise TargetError(f"unknown SoC {self.soc!r}; `chip_named` takes any usual spelling")
        if not isinstance(cast(object, self.label), str):
            raise TargetError(f"a chip's label is text, not {self.label!r}")
        try:
            given = dict(self.overrides)
        except (TypeError, ValueError):
            raise TargetError(f"overrides are pairs of a field and its value, not {self.overrides!r:.80}") from None
        checked = {name: _stock_chip(self.soc)._checked(name, value) for name, value in given.items()}
        object.__setattr__(self, "overrides", tuple(sorted(checked.items())))
        for memory, size in self.capacity.items():
            if not 0 < size <= _MAX_ON_CHIP_BYTES:
                raise TargetError(f"{memory} would have {size} usable bytes; it needs 1 to {_MAX_ON_CHIP_BYTES}")
        if self.cube_cores > MAX_CUBE_CORES:
            raise TargetError(f"cube_cores is {self.cube_cores}, and the limit is {MAX_CUBE_CORES}")

    @cached_property
    def settings(self) -> Mapping[str, float]:
        """Every number that describes the chip, by its name in a target file."""
        soc = _read_bundled("socs")[self.soc]
        entries = _read_bundled(soc["arch"]) | soc
        return {name: _value_of(entry) for name, entry in entries.items() if name != "arch"} | dict(self.overrides)

    @property
    def name(self) -> str:
        if self.label:
            return self.label
        return f"{self.soc} (modified)" if self.overrides else self.soc

    @cached_property
    def arch(self) -> Architecture:
        return ARCHITECTURES[_read_bundled("socs")[self.soc]["arch"]]

    @cached_property
    def cube_cores(self) -> int:
        return int(self.settings["cube_cores"])

    @property
    def vector_cores(self) -> int:
        return self.cube_cores * VECTOR_CORES_PER_CUBE

    @property
    def clock_mhz(self) -> float:
        return self.settings["clock_mhz"]

    @property
    def l2_bytes(self) -> int:
        return int(self.settings["l2_bytes"])

    @property
    def hbm_capacity_bytes(self) -> int:
        return int(self.settings["hbm_capacity_bytes"])

    @property
    def hbm_bytes_per_cycle(self) -> float:
        """The nominal bandwidth, which no kernel exceeds."""
        return self.settings["hbm_gb_per_s"] * 1000 / self.clock_mhz

    @cached_property
    def capacity(self) -> Mapping[Memory, int]:
        """The bytes that a kernel may allocate in each on-chip memory. It may touch those that are `usable`."""
        return {
            memory: int(self.settings[f"{memory}_bytes"] - self.settings.get(f"{memory}_reserved_bytes", 0))
            for memory in Memory
            if f"{memory}_bytes" in self.settings
        }

    def usable(self, memory: Memory, *, is_mixed: bool = True, selects: bool = True) -> int:
        """The bytes below what Ascend C reserves at the top of a memory. By default, those that any kernel may touch.

        The reserves depend on whether the kernel has both kinds of core, and whether it has a `vector.select`.
        """
        reserved = 0
        if is_mixed and memory in (Memory.L1, Memory.UB):
            reserved += self.arch.mixed_kernel_bytes
        if selects and memory is Memory.UB:
            reserved += self.arch.select_scratch_bytes
        return max(min(self.capacity[memory], int(self.settings[f"{memory}_bytes"]) - reserved), 0)

    @cached_property
    def timing(self) -> Timing:
        return Timing(**{parameter.name: self.settings[parameter.name] for parameter in fields(Timing)})

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """Each field of `timing`, with how it is known and its plausible range."""
        entries, given = _read_bundled(self.arch.name), dict(self.overrides)
        parameters: dict[str, Parameter] = {}
        for name, value in vars(self.timing).items():
            entry = entries[name]
            if name in given:
                parameters[name] = Parameter(value, entry["unit"], Status.GIVEN, self.name, (value, value))
            else:
                low, high = entry.get("range", (value, value))
                parameters[name] = Parameter(
                    value, entry["unit"], Status(entry["status"]), entry["source"], (low, high)
                )
        return parameters

    def replace(self, /, **overrides: object) -> "Chip":
        """This chip with other values in some fields, such as `cube_cores=20`."""
        values = {name: _value_of(entry) for name, entry in overrides.items()}
        return Chip(self.soc, tuple((dict(self.overrides) | values).items()), self.label)

    def _checked(self, name: str, value: object) -> float:
        if name not in self.settings:
            raise TargetError(f"a target has no field {name!r}{_suggestion(str(name), self.settings)}")
        if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
            raise TargetError(f"{name} must be a number, zero or more, not {value!r}")
        is_duration = name.endswith(("_latency", "_cycles", "_us"))
        is_rate = name.endswith(("_per_cycle", "_per_s"))
        if value > (largest := _LARGEST_SIZE_OR_RATE if is_rate or name.endswith("_bytes") else _LARGEST_SETTING):
            raise TargetError(f"{name} is too large: the limit is {largest:g}")
        if 0 < value < _SMALLEST_SETTING and not is_duration:
            raise TargetError(f"{name} is too small: the limit is {_SMALLEST_SETTING:g}")
        if name.endswith(("_cores", "_bytes", "_depth")) and value != int(value):
            raise TargetError(f"{name} must be a whole number, not {value!r}")
        if value == 0 and not (is_duration or name.endswith(("_share", "_reserved_bytes"))):
            raise TargetError(f"{name} must be above zero")
        return float(value) if is_rate else value  # Times the cores, a whole number could pass 64 bits.


def known_chips() -> list[Chip]:
    return [_stock_chip(soc) for soc in _read_bundled("socs")]


def chip_named(target: "str | PathLike[str] | Chip") -> Chip:
    """The chip for a SoC's name in any usual spelling, or for a TOML file."""
    if isinstance(target, Chip):
        return target
    if isinstance(target, PathLike) or str(target).lower().endswith(".toml"):
        return _read_target_file(Path(target))
    return _stock_chip(_soc_spelled(str(target)))


@cache
def _stock_chip(soc: str) -> Chip:
    return Chip(soc)


@cache
def _soc_spelled(spelling: str) -> str:
    def bare(name: str) -> str:
        return re.sub(r"^ascend|[\s_-]", "", name.strip().lower())

    socs = _read_bundled("socs")
    families = {"950pr": "950PR_9589", "950dt": "950DT_9582"}
    found = ({bare(soc): soc for soc in socs} | families).get(bare(spelling))
    if found is None:
        raise TargetError(f"unknown target {spelling!r}{_suggestion(spelling.upper(), socs)}; see `cubeline targets`")
    return found


def _read_target_file(path: Path) -> Chip:
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        label = str(entries.pop("name", path.stem))
        base = Chip(_soc_spelled(str(entries.pop("base", DEFAULT_TARGET))), label=label)
        return base.replace(**entries)
    except (OSError, ValueError, RecursionError, TargetError) as error:
        raise TargetError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


@cache
def _read_bundled(name: str) -> dict[str, Any]:
    return tomllib.loads((_TARGETS / f"{name}.toml").read_text(encoding="utf-8"))


def _value_of(entry: Any) -> Any:
    """A field is a bare number, or a table that also gives its unit and source."""
    return cast(dict[str, Any], entry).get("value") if isinstance(entry, dict) else entry


def _suggestion(word: str, choices: Mapping[str, object]) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" (did you mean {close[0]}?)" if close else ""
