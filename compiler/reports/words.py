"""Figures and schedules in the words that every view uses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import TypeVar, cast

from ...dialects.spec.schedule import Engine, Schedule
from .cycles import Advice, KernelReport, ProgramCycles, Suggestion
from .stalls import Blocker

_NOT_OPTIONS = ("template", "cores", "engine", "l1", "l0", "stages", "tiling_key")
_MOST_NUMBERS = 6

Item = TypeVar("Item")


def printable(name: str) -> str:
    """A user's name, with the characters that would steer a terminal spelled out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)


def size(count: float) -> str:
    power = min(max(int(count).bit_length() - 1, 0) // 10, 4)
    return f"{count / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def duration(microseconds: float) -> str:
    return f"{microseconds:,.2f} µs"


def percent(share: float) -> str:
    return f"{share:.1%}"


def whole(count: float) -> str:
    return f"{count:,.0f}"


def speedup(ratio: float) -> str:
    return f"{ratio:.2f}× as fast"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def setting(report: ProgramCycles) -> str:
    return f"{printable(report.chip.name)}, {report.cache} L2"


def simulated(is_extended: bool) -> str:
    return "simulated in part, and extended" if is_extended else "simulated"


def figures(report: ProgramCycles | KernelReport) -> dict[str, str]:
    """The verdict, each figure under the words that follow it."""
    shown = {
        "with launch": duration(report.time_us),
        "cycles": whole(report.cycles),
        "cube use": percent(report.cube_utilization),
    }
    if report.bound_cycles:
        shown["the physical bound"] = f"{report.cycles / report.bound_cycles:,.2f}×"
    if isinstance(report, KernelReport) and report.l2_hit_rate is not None:
        shown["L2 hits"] = percent(report.l2_hit_rate)
    return shown


def gain(suggestion: Suggestion) -> str:
    return speedup(suggestion.speedup) + (" per row" if suggestion.is_per_row else "")


def conclusion(advice: Advice) -> str:
    """What is to be said beside the suggestions."""
    basis = f" The changes were {simulated(is_extended=True)}." if advice.is_extended else ""
    if advice.suggestions:
        others = f" No further gain from: {', '.join(advice.no_gain)}." * bool(advice.no_gain)
        return f"Each time is for that change alone, with a searched schedule.{others}{basis}"
    if advice.no_gain:
        return f"Nothing is left to try. No gain from: {', '.join(advice.no_gain)}.{basis}"
    return "Changes are simulated only for a matmul, a convolution or attention with a schedule."


def blocker(kernel: KernelReport, found: Blocker) -> str:
    return f"{found.op.name} on {found.core} {found.pipe}, line {kernel.listing[found.op].number}"


def traffic(kernel: KernelReport) -> dict[str, int]:
    """Bytes by path."""
    paths = {
        f"{source.name}→{destination.name}": moved for (source, destination), moved in kernel.profile.paths.items()
    }
    return {"HBM↔L2": kernel.hbm_bytes} | paths


def schedule_rows(schedule: Schedule | None) -> dict[str, str]:
    """What the schedule does, under the names that pin it."""
    if schedule is None:
        return {}
    head = f"{schedule.template} on {counted(schedule.cores, f'{schedule.engine} core')}"
    if schedule.engine is Engine.VECTOR:
        return {"Template": head, "Tiles": f"l1 {_joined(schedule.l1[:2], '×')}"}
    tiles = f"l1 {_joined(schedule.l1, '×')}, l0 {_joined(schedule.l0, '×')}, stages {_joined(schedule.stages)}"
    return {"Template": head, "Tiles": tiles, "Options": ", ".join(_options(schedule))}


def _options(schedule: Schedule) -> Iterator[str]:
    """The switches that are on, the swizzle, and any other field that is not at its default."""
    for field in (field for field in fields(schedule) if field.name not in _NOT_OPTIONS):
        value = getattr(schedule, field.name)
        if value is True:
            yield field.name
        elif value is not False and (value != field.default or field.name == "swizzle"):
            yield f"{field.name} {_joined(cast(tuple[object, ...], value)) if isinstance(value, tuple) else value}"


def _joined(values: tuple[object, ...], separator: str = ",") -> str:
    return separator.join(map(str, values))


def spelled(value: object) -> str:
    """A schedule's field, as the command line takes it."""
    return (
        _joined(cast(tuple[object, ...], value))
        if isinstance(value, tuple)
        else str(value).replace("True", "on").replace("False", "off")
    )


def numbered(items: Iterable[Item]) -> dict[Item, list[int]]:
    """Each different item, with its places counted from 1."""
    places: dict[Item, list[int]] = {}
    for number, item in enumerate(items, 1):
        places.setdefault(item, []).append(number)
    return places


def kernels_numbered(numbers: Sequence[int]) -> str:
    """Such as `Kernel 2`, or `Kernels 2, 5 and 8` for ones that do the same."""
    *others, last = map(str, numbers)
    if len(numbers) > _MOST_NUMBERS:
        others, last = others[: _MOST_NUMBERS - 1], f"{len(numbers) - _MOST_NUMBERS + 1:,} more"
    return f"Kernels {', '.join(others)} and {last}" if others else f"Kernel {last}"
