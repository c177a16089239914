"""A measurement, and how the model predicts it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from ...dialects.machine import Chip

Settings = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Case:
    source: str
    name: str
    chip: Chip
    measured: Mapping[str, float]
    """Microseconds, by quantity: `time`, and for some the busy time of a pipe."""
    model: Callable[[Chip], Mapping[str, float]]
    parameters: Collection[str] | None = None
    """Those that it depends on, if they are known. The solver then takes no slope for the others."""

    def predicted(self, settings: Settings) -> Mapping[str, float]:
        return self.model(self.chip_with(settings))

    def chip_with(self, settings: Settings) -> Chip:
        return self.chip.replace(**fields_for(self.chip, settings))

    def depends_on(self, parameter: str) -> bool:
        return self.parameters is None or parameter in self.parameters


def fields_for(chip: Chip, settings: Settings) -> dict[str, float]:
    """The settings that are fields of this chip. One named `SOC.field` is for that SoC alone, and comes first."""
    found = {name: settings.get(f"{chip.soc}.{name}", settings.get(name)) for name in chip.settings}
    return {name: _as_field(name, value) for name, value in found.items() if value is not None}


def _as_field(name: str, value: float) -> float:
    return max(round(value), 1) if value and name.endswith(("_bytes", "_depth")) else value
