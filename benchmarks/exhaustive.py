"""How far the pruned search is from simulating every schedule in its space, on small problems."""

import argparse
import random

from cubeline.compiler import Matmul, chip_named, explain
from cubeline.compiler.policies.search.doubts import without_doubts
from cubeline.compiler.policies.search.space import Space
from cubeline.compiler.policies.search.trials import Trials

CHIP = without_doubts(chip_named("910B2"))
"""So that only pruning, and not caution, keeps the search from the fastest."""


def exhaustive(problem: Matmul) -> tuple[float, int]:
    """The best time, and how many schedules were simulated."""
    space, trials = Space(problem.problem, CHIP, {}), Trials(problem.problem, CHIP, False, 0)
    candidates = space.completed(space.outlines())
    for row in range(len(candidates)):
        trials.run(space.schedule(candidates, row))
    return trials.results[trials.best].time_us, len(trials.results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=8)
    arguments = parser.parse_args()
    rng, gaps = random.Random(arguments.seed), []
    for _ in range(arguments.count):
        sizes = rng.randint(8, 48), rng.randint(8, 48), rng.randint(16, 256)
        problem = Matmul(*sizes, layout_a=rng.choice(("row", "col")), layout_b=rng.choice(("row", "col")))
        (best, tried), found = exhaustive(problem), explain(problem, CHIP).candidates
        gaps.append(found[0].time_us / best - 1)
        print(f"{problem.problem}: the best of {len(found)} is {gaps[-1]:+.1%} from the best of {tried:,}")
    print(f"worst {max(gaps):+.1%}")
