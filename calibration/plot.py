"""Simulated against measured time."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

_STYLES = {"2201": ("#2a6fbb", "o", "2201 (A2, A3)"), "3510": ("#d9730d", "^", "3510 (950)")}
_BAND = 0.1


def plot(groups: Mapping[str, Sequence[tuple[str, float, float]]], path: Path) -> None:
    """A column for each group of (architecture, measured µs, simulated µs): the times, and under them their ratio."""
    figure = Figure(figsize=(3.2 * len(groups), 5.8), layout="constrained")
    top, bottom = figure.subplots(2, len(groups), sharex="col", height_ratios=(3, 2), squeeze=False)
    for (title, points), times, ratios in zip(groups.items(), top, bottom, strict=True):
        values = [time for _, *pair in points for time in pair]
        span = min(values) / 1.5, max(values) * 1.5
        times.plot(span, span, color="0.6", linewidth=0.8)
        ratios.axhspan(1 - _BAND, 1 + _BAND, color="0.92", label=f"within {_BAND:.0%}")
        ratios.axhline(1, color="0.6", linewidth=0.8)
        for arch, (colour, marker, label) in _STYLES.items():
            pairs = [(measured, simulated) for name, measured, simulated in points if name == arch]
            style = {"color": colour, "marker": marker, "s": 16, "alpha": 0.7, "linewidths": 0, "zorder": 3}
            times.scatter([x for x, _ in pairs], [y for _, y in pairs], label=label, **style)
            ratios.scatter([x for x, _ in pairs], [y / x for x, y in pairs], **style)
        times.set(title=title, xscale="log", yscale="log", xlim=span, ylim=span)
        ratios.set(xlabel="measured (µs)", ylim=(0, 1.9))
        for axes in (times, ratios):
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(which="minor", labelbottom=False, labelleft=False)
    for axes, label in ((top[0], "simulated (µs)"), (bottom[0], "simulated ÷ measured")):
        axes.set_ylabel(label)
        axes.legend(frameon=False, loc="upper left")
    figure.savefig(path, dpi=110)
