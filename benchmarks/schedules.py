"""The search against CATLASS, by kind of shape. Every time is simulated."""

import argparse
from collections import defaultdict
from statistics import geometric_mean

from cubeline.compiler import Chip, Matmul, Schedule, chip_named, explain
from cubeline.compiler.policies.search.doubts import Pace, at_extreme
from cubeline.compiler.policies.search.trials import set_up
from workloads import limit_us, problems

TARGETS = ("910B2", "950PR")


def compare(chip: Chip, seed: int, each: int) -> dict[str, list[tuple[float, float]]]:
    """CATLASS's time and ours, as multiples of the limit."""
    results = defaultdict(list)
    for kind, problem in problems(seed, each):
        decision, limit = explain(problem, chip), limit_us(problem, chip)
        times = {candidate.schedule: candidate.time_us / limit for candidate in decision.candidates}
        results[kind].append((times[decision.baseline], times[decision.schedule]))
    return {**results, "all": [pair for pairs in results.values() for pair in pairs]}


def means(pairs: list[tuple[float, float]]) -> tuple[float, float]:
    return geometric_mean(theirs for theirs, _ in pairs), geometric_mean(ours for _, ours in pairs)


def print_table(results: dict[str, dict[str, list[tuple[float, float]]]]) -> None:
    print("| Chip | Kind | CATLASS over the limit | Search over the limit | Speed-up |\n|---|---|---|---|---|")
    for target, kinds in results.items():
        for kind, pairs in kinds.items():
            theirs, ours = means(pairs)
            print(f"| {target} | {kind} | {theirs - 1:.0%} | {ours - 1:.0%} | {theirs / ours:.2f}× |")


def plot(results: dict[str, dict[str, list[tuple[float, float]]]], path: str) -> None:
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, len(results), figsize=(10, 3.6), sharey=True, layout="constrained")
    for panel, (target, kinds) in zip(panels, results.items(), strict=True):
        for side, (label, colour) in enumerate((("CATLASS's choice", "#9aa3ad"), ("search", "#1f6feb"))):
            excess = [100 * (means(pairs)[side] - 1) for pairs in kinds.values()]
            places = [number + 0.4 * side - 0.2 for number in range(len(kinds))]
            panel.bar_label(panel.bar(places, excess, 0.38, label=label, color=colour), fmt="%.0f", fontsize=8)
        panel.set_xticks(range(len(kinds)), list(kinds))
        panel.set_title(f"{target}, simulated")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("time over the attainable limit, %")
    panels[-1].legend(frameon=False)
    figure.savefig(path, dpi=130)


def print_sensitivity(chip: Chip, seed: int, each: int) -> None:
    """The schedules are chosen once and then timed on altered chips, as they would be on a card unlike our model."""
    chosen = [(problem, explain(problem, chip)) for _, problem in problems(seed, each)]

    def report(condition: str, altered: Chip, barrier_us: float = 0) -> None:
        def time_us(problem: Matmul, schedule: Schedule) -> float:
            has_barrier = schedule.cube_sum or schedule.cube_pad
            return set_up(problem.problem, schedule, altered, False).profile().time_us + barrier_us * has_barrier

        speedups = [time_us(problem, d.baseline) / time_us(problem, d.schedule) for problem, d in chosen]
        print(f"| {condition} | {geometric_mean(speedups):.2f}× | {min(speedups):.2f}× |", flush=True)

    print("| The chip | Mean speed-up | Least |\n|---|---|---|")
    report("as modelled", chip)
    for pace in Pace:
        report(f"has every unsure parameter at its {pace.name.lower()} end", at_extreme(chip, pace))
    half_rate = chip.timing.ub_write_bytes_per_cycle / 2
    report("copies from L1 and UB to GM at half the rate", chip.replace(ub_write_bytes_per_cycle=half_rate))
    for barrier_us in 2, chip.timing.mixed_launch_us:
        report(f"takes {barrier_us:g} µs more to launch cube cores that wait for each other", chip, barrier_us)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=15, help="problems of each kind")
    parser.add_argument("--plot", metavar="FILE", help="also draw the table (needs matplotlib)")
    parser.add_argument("--doubts", action="store_true", help="instead, time the choices on altered 910B2s")
    arguments = parser.parse_args()
    if arguments.doubts:
        print_sensitivity(chip_named(TARGETS[0]), arguments.seed, arguments.each)
    else:
        found = {target: compare(chip_named(target), arguments.seed, arguments.each) for target in TARGETS}
        print_table(found)
        if arguments.plot:
            plot(found, arguments.plot)
