"""The tool's own speed, as ratios within one run: against a fixed piece of Python, and against NumPy's matmul."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import heapq
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from cubeline.compiler import Matmul, compile, select
from workloads import problems


def cpu_seconds(action) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def million_events() -> None:
    """The unit: what any event-driven simulator in Python spends on a million events, at the least."""
    queue = [(0.0, pipe) for pipe in range(128)]
    for _ in range(1_000_000):
        when, pipe = queue[0]
        heapq.heapreplace(queue, (when + 1 + pipe % 7, pipe))


def cold_seconds(*words: str) -> float:
    start = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("cubeline"), *words], check=True, capture_output=True)
    return time.perf_counter() - start


def program(size: int):
    return compile(Matmul(size, size, size, layout_b="col"), policy="catlass")


def profile(size: int) -> None:
    program(size).profile()


if __name__ == "__main__":
    unit = min(cpu_seconds(million_events) for _ in range(3))

    def show(name: str, seconds: float) -> None:
        print(f"| {name} | {seconds / unit:.2f} | {seconds:.3f} s |", flush=True)

    print(f"The unit is {unit:.3f} s.\n\n| Task | Units | Time |\n|---|---|---|")
    for size in (512, 4096, 8192):
        show(f"profile {size}³", min(cpu_seconds(partial(profile, size)) for _ in range(3)))
    show("check 4096³", cpu_seconds(lambda: program(4096).check()))
    for _, problem in problems(1, 2):
        select(problem)
    searches = [cpu_seconds(partial(select, problem)) for _, problem in problems(2, 8)]
    show("search, median", statistics.median(searches))
    show("search, worst", max(searches))
    for policy in ("catlass", "search"):
        walls = [cold_seconds("profile", "1000x1000x1000", "--policy", policy) for _ in range(3)]
        show(f"cold `cubeline profile`, {policy}", statistics.median(walls))

    a, b = np.random.default_rng(0).standard_normal((2, 4096, 4096), np.float32)
    halves = a.astype(np.float16), b.astype(np.float16)
    ratio = cpu_seconds(lambda: program(4096).run(*halves)) / min(cpu_seconds(lambda: a @ b) for _ in range(2))
    print(f"\nValues and checks for 4096³ take {ratio:.1f} times NumPy's f32 matmul.")
