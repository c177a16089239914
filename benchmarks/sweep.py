"""Times `cubeline sweep` on a table of distinct random shapes, with one worker and with all cores."""

import argparse
import json
import math
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CUBELINE = Path(sys.executable).with_name("cubeline")


def table(count: int, seed: int) -> str:
    """M from 1 to 8,192, N and K from 16 to 16,384, all log-uniform, in the four plain layouts."""
    rng, shapes = random.Random(seed), set[tuple[int, int, int]]()

    def size(low: int, high: int) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(high))))

    while len(shapes) < count:
        shapes.add((size(1, 8192), size(16, 16384), size(16, 16384)))
    rows = [(*shape, rng.choice(("row", "col")), rng.choice(("row", "col"))) for shape in sorted(shapes)]
    return "".join(",".join(map(str, row)) + "\n" for row in [("m", "n", "k", "layout_a", "layout_b"), *rows])


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(label: str, path: Path, *options: str) -> float:
    start, cpu_start = time.perf_counter(), cpu_seconds()
    output = subprocess.run([CUBELINE, "sweep", path, "--json", *options], check=True, stdout=subprocess.PIPE).stdout
    wall, cpu = time.perf_counter() - start, cpu_seconds() - cpu_start
    print(f"{label}: {len(json.loads(output)['rows']):,} shapes in {wall:.1f} s, {cpu:.1f} s of CPU", flush=True)
    return wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--policy", default="catlass")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shapes.csv")
        path.write_text(table(arguments.count, arguments.seed))
        together = timed("all cores", path, "--policy", arguments.policy)
        alone = timed("one worker", path, "--policy", arguments.policy, "--workers", "1")
    print(f"all cores are {alone / together:.2f}x as fast as one")


if __name__ == "__main__":
    main()
