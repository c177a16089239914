"""The tool's CPU time for each kind of kernel and each interface, at a usual size and with ten times the work.

Each cell has the time at the usual size, as a multiple of NumPy's for the same result (`Program.reference`), and then
how many times as long the larger one takes. A kernel library is timed last. Name some kinds, or `library`, to time
only those.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from cubeline.compiler import Attention, Conv2d, KernelLibrary, Matmul, compile
from cubeline.compiler.cli.opt import CubelineOpt
from cubeline.compiler.driver.comparison import compare
from cubeline.compiler.driver.lowering import LOWERING_PASSES
from cubeline.compiler.driver.tables import random_arguments
from cubeline.dialects.support.location import line_of
from cubeline.passes.lowering.specialize import SpecializePass

GROWTH = 10


def chain(count: int) -> str:
    """Equal matmuls, each of which takes the result of the one before."""
    matrix = "tensor<256x256xf16>"
    rest = f"contracting_dims = [1] x [0] : ({matrix}, {matrix}) -> {matrix}"
    steps = (f"  %x{i + 1} = stablehlo.dot_general %x{i}, %w, {rest}" for i in range(count))
    head = f"func.func @main(%x0: {matrix}, %w: {matrix}) -> {matrix} {{"
    return "\n".join([head, *steps, f"  return %x{count} : {matrix}", "}"])


def layer(sequences: int) -> str:
    """A transformer's layer as JAX writes it: a norm, attention and a gated MLP, on sequences of 256 tokens."""
    tokens = 256 * sequences
    sizes = f"{tokens}x1024", tokens, f"{tokens}x2816", "1024x1024", "1024x2816", "2816x1024"
    x, per_token, hidden, square, up, down = (f"tensor<{size}xf32>" for size in sizes)
    sizes = f"{sequences}x256x8x128", f"{sequences}x8x256x128", f"{sequences}x8x256x256", f"{sequences}x8x256"
    heads, by_head, scores, per_query = (f"tensor<{size}xf32>" for size in sizes)
    dot, scalar = "contracting_dims = [1] x [0]", "tensor<f32>"
    projections = "".join(
        f"""
  %{name}_rows = stablehlo.dot_general %normed, %w{name}, {dot} : ({x}, {square}) -> {x}
  %{name} = stablehlo.reshape %{name}_rows : ({x}) -> {heads}"""
        for name in "qkv"
    )
    return f"""func.func @main(%x: {x}, %wq: {square}, %wk: {square}, %wv: {square}, %wo: {square},
    %wgate: {up}, %wup: {up}, %wdown: {down}) -> {x} {{
  %zero = stablehlo.constant dense<0.0> : {scalar}
  %lowest = stablehlo.constant dense<0xFF800000> : {scalar}
  %squares = stablehlo.multiply %x, %x : {x}
  %energy = stablehlo.reduce(%squares init: %zero) applies stablehlo.add across dimensions = [1]
    : ({x}, {scalar}) -> {per_token}
  %scale = stablehlo.rsqrt %energy : {per_token}
  %scales = stablehlo.broadcast_in_dim %scale, dims = [0] : ({per_token}) -> {x}
  %normed = stablehlo.multiply %x, %scales : {x}{projections}
  %scores = stablehlo.dot_general %q, %k, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [3]
    : ({heads}, {heads}) -> {scores}
  %top = stablehlo.reduce(%scores init: %lowest) applies stablehlo.maximum across dimensions = [3]
    : ({scores}, {scalar}) -> {per_query}
  %tops = stablehlo.broadcast_in_dim %top, dims = [0, 1, 2] : ({per_query}) -> {scores}
  %shifted = stablehlo.subtract %scores, %tops : {scores}
  %powers = stablehlo.exponential %shifted : {scores}
  %total = stablehlo.reduce(%powers init: %zero) applies stablehlo.add across dimensions = [3]
    : ({scores}, {scalar}) -> {per_query}
  %totals = stablehlo.broadcast_in_dim %total, dims = [0, 1, 2] : ({per_query}) -> {scores}
  %weights = stablehlo.divide %powers, %totals : {scores}
  %mixed = stablehlo.dot_general %weights, %v, batching_dims = [0, 1] x [0, 2], contracting_dims = [3] x [1]
    : ({scores}, {heads}) -> {by_head}
  %by_token = stablehlo.transpose %mixed, dims = [0, 2, 1, 3] : ({by_head}) -> {heads}
  %rows = stablehlo.reshape %by_token : ({heads}) -> {x}
  %attended = stablehlo.dot_general %rows, %wo, {dot} : ({x}, {square}) -> {x}
  %y = stablehlo.add %x, %attended : {x}
  %gate = stablehlo.dot_general %y, %wgate, {dot} : ({x}, {up}) -> {hidden}
  %up = stablehlo.dot_general %y, %wup, {dot} : ({x}, {up}) -> {hidden}
  %sigmoid = stablehlo.logistic %gate : {hidden}
  %silu = stablehlo.multiply %gate, %sigmoid : {hidden}
  %gated = stablehlo.multiply %silu, %up : {hidden}
  %down = stablehlo.dot_general %gated, %wdown, {dot} : ({hidden}, {down}) -> {x}
  %z = stablehlo.add %y, %down : {x}
  return %z : {x}
}}"""


KINDS = {
    "plain": lambda times: Matmul(700 * times, 2560, 1800),
    "convolution": lambda times: Conv2d(4 * times, 96, 56, 56, 160, (3, 3), padding=1),
    "grouped": lambda times: Matmul(900 * times, 1408, 2048, groups=12),
    "quantised": lambda times: Matmul(48, 1536 * times, 4096, dtype_b="i4", mode="weight_only", scale_group=128),
    "gated": lambda times: Matmul(600 * times, 2816, 2048, gate="silu", dtype="bf16"),
    "attention": lambda times: Attention(times, 8, 2, 1100, 1100, 128, causal=True),
    "chain of matmuls": lambda times: chain(100 * times),
    "imported layer": layer,
}


class Seconds(dict[str, float]):
    def timed(self, name: str, action):
        gc.collect()
        start = time.process_time()
        result = action()
        self[name] = time.process_time() - start
        return result


def lower_with_opt(program, folder: Path):
    """An action that reads the scheduled program from a file, lowers it pass by pass, and writes it out."""
    source, passes = folder / "scheduled.mlir", ",".join(x.name for x in (*LOWERING_PASSES, SpecializePass))
    source.write_text(str(program.module_after("select")))
    return CubelineOpt(args=[str(source), "-p", passes, "-o", str(folder / "lowered.mlir")]).run


def dump_at_the_end(program, text: str, arrays):
    """An action that dumps a buffer after the transfer that a run makes last."""
    launch = compile(text).plan().steps[-1].launch
    segments = reversed(launch.ordering.segments)
    rows = ((stream.core, row) for stream, start, stop in segments for row in stream.rows[start:stop][::-1])
    sites = ((core, launch.trace.site_and_lane(row)[0]) for core, row in rows)
    core, site = next((core, site) for core, site in sites if site.gm_access)
    place = {"buffer": site.gm_access.buffer.name_hint, "line": line_of(site.op), "core": core.number}
    return partial(program.dump, *arrays, **place, occurrence=-1)


def seconds_of(source, folder: Path) -> Seconds:
    """In the order in which a user would ask, so that a later step finds the trace that an earlier one made."""
    timed = (seconds := Seconds()).timed
    program = timed("compile", lambda: compile(source))
    text = timed("print IR", lambda: str(program.module))
    timed("opt", lower_with_opt(program, folder))
    timed("check", program.check)
    report = timed("profile", program.profile)
    timed("page", lambda: report.page().save(folder / "page.html"))
    timed("trace", lambda: report.save_trace(folder / "trace.json"))
    arrays = random_arguments(program.plan(), program.argument_names, np.random.default_rng(0))
    result = timed("run", lambda: program.run(*arrays))
    expected = timed("NumPy", lambda: program.reference(*arrays))
    timed("compare", lambda: compare(program, arrays, [result], [expected]))
    timed("dump", dump_at_the_end(program, text, arrays))
    timed("export", lambda: program.export(folder / "project", *arrays))
    return seconds


def seconds_of_library(folder: Path) -> Seconds:
    """Its kernels are generic in shape, so only a launch has a size."""
    timed = (seconds := Seconds()).timed
    timed("write", lambda: KernelLibrary().write(folder))
    library = timed("open", lambda: KernelLibrary.open(folder))
    for times in 1, GROWTH:
        problem = KINDS["plain"](times)
        a, b = np.ones((problem.m, problem.k), np.float16), np.ones((problem.k, problem.n), np.float16)
        timed(f"launch ×{times}", partial(library.launch, library.tiling(problem), a, b))
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, wanted = Path(name), sys.argv[1:] or [*KINDS, "library"]
        interfaces = [name for name in seconds_of(chain(1), folder) if name != "NumPy"]  # It also does the imports.
        print(f"| Kind | NumPy | {' | '.join(interfaces)} |\n|{'---|' * (len(interfaces) + 2)}")
        for kind in (kind for kind in wanted if kind != "library"):
            usual, large = (seconds_of(KINDS[kind](times), folder) for times in (1, GROWTH))
            cells = [f"{usual[name] / usual['NumPy']:.2g}, ×{large[name] / usual[name]:.2g}" for name in interfaces]
            numpy = f"{usual['NumPy']:.2f} s, ×{large['NumPy'] / usual['NumPy']:.2g}"
            print(f"| {kind} | {numpy} | {' | '.join(cells)} |", flush=True)
        if "library" in wanted:
            steps = seconds_of_library(folder / "library").items()
            print(f"\nA kernel library: {', '.join(f'{name} {seconds:.2f} s' for name, seconds in steps)}")
