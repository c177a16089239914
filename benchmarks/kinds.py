"""The tool's CPU time for each kind of kernel and each interface, at a usual size and with ten times the work.

Each cell has the time at the usual size, as a multiple of NumPy's for the same result (`Program.reference`), and then
how many times as long the larger one takes. Name some kinds to time only those.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cubeline.compiler import Attention, Conv2d, Matmul, compile
from cubeline.compiler.driver.comparison import compare
from cubeline.compiler.driver.tables import random_arguments

GROWTH = 10


def chain(count: int) -> str:
    """Equal matmuls, each of which takes the result of the one before."""
    matrix = "tensor<256x256xf16>"
    rest = f"contracting_dims = [1] x [0] : ({matrix}, {matrix}) -> {matrix}"
    steps = (f"  %x{i + 1} = stablehlo.dot_general %x{i}, %w, {rest}" for i in range(count))
    head = f"func.func @main(%x0: {matrix}, %w: {matrix}) -> {matrix} {{"
    return "\n".join([head, *steps, f"  return %x{count} : {matrix}", "}"])


KINDS = {
    "plain": lambda times: Matmul(700 * times, 2560, 1800),
    "convolution": lambda times: Conv2d(4 * times, 96, 56, 56, 160, (3, 3), padding=1),
    "grouped": lambda times: Matmul(900 * times, 1408, 2048, groups=12),
    "quantised": lambda times: Matmul(48, 1536 * times, 4096, dtype_b="i4", mode="weight_only", scale_group=128),
    "gated": lambda times: Matmul(600 * times, 2816, 2048, gate="silu", dtype="bf16"),
    "attention": lambda times: Attention(times, 8, 2, 1100, 1100, 128, causal=True),
    "chain of matmuls": lambda times: chain(100 * times),
}


def seconds_of(source, folder: Path) -> dict[str, float]:
    """In the order in which a user would ask, so that a later step finds the trace that an earlier one made."""
    seconds: dict[str, float] = {}

    def timed(name: str, action):
        gc.collect()
        start = time.process_time()
        result = action()
        seconds[name] = time.process_time() - start
        return result

    program = timed("compile", lambda: compile(source))
    timed("print IR", lambda: str(program.module))
    timed("check", program.check)
    report = timed("profile", program.profile)
    timed("page", lambda: report.page().save(folder / "page.html"))
    timed("trace", lambda: report.save_trace(folder / "trace.json"))
    arrays = random_arguments(program.plan(), program.argument_names, np.random.default_rng(0))
    result = timed("run", lambda: program.run(*arrays))
    expected = timed("NumPy", lambda: program.reference(*arrays))
    timed("compare", lambda: compare(program, arrays, [result], [expected]))
    timed("export", lambda: program.export(folder / "project", *arrays))
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        interfaces = [name for name in seconds_of(chain(1), folder) if name != "NumPy"]  # It also does the imports.
        print(f"| Kind | NumPy | {' | '.join(interfaces)} |\n|{'---|' * (len(interfaces) + 2)}")
        for kind in sys.argv[1:] or KINDS:
            usual, large = (seconds_of(KINDS[kind](times), folder) for times in (1, GROWTH))
            cells = [f"{usual[name] / usual['NumPy']:.2g}, ×{large[name] / usual[name]:.2g}" for name in interfaces]
            numpy = f"{usual['NumPy']:.2f} s, ×{large['NumPy'] / usual['NumPy']:.2g}"
            print(f"| {kind} | {numpy} | {' | '.join(cells)} |", flush=True)
