"""How long the simulator takes for each type and mode, as a ratio to f16 on the same chip.

It prints CPU time for values (`run`) and for cycles (`profile`), and fails if a ratio is above 3.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from time import process_time

import numpy as np
from cubeline.compiler import Conv2d, Matmul, compile
from cubeline.compiler.driver.arrays import random_array

LIMIT = 3


def cases(size: int) -> dict[str, dict[str, Matmul | Conv2d]]:
    """By chip. Each does about as many multiply-adds as the f16 product."""
    f16 = Matmul(size, size, size, layout_b="col")
    channels = round(size / 9 / 16) * 16
    common = {
        "f16": f16,
        **{dtype: replace(f16, dtype=dtype) for dtype in ("bf16", "f32", "i8")},
        "hf32": replace(f16, dtype="f32", mode="hf32"),
        "f16, bias and ReLU": replace(f16, bias=True, relu=True),
        "i8, Fixpipe scale": replace(f16, dtype="i8", scale="channel", fixpipe_scale=True),
        "i8 to i8": replace(f16, dtype="i8", out_dtype="i8", scale="channel", fixpipe_scale=True),
        "i8, token_channel": replace(f16, dtype="i8", out_dtype="f16", scale="token_channel"),
        "f16 convolution": Conv2d(1, channels, 32, size // 32, size, (3, 3), padding=(1, 1, 1, 1)),
    }
    only_2201 = {
        "i4": replace(f16, dtype="i4"),
        "i4, transposed B": replace(f16, dtype="i4", layout_b="row"),
        "i8 sparse": replace(f16, dtype="i8", mode="sparse"),
    }
    only_3510 = {
        **{dtype: replace(f16, dtype=dtype) for dtype in ("f8e4m3", "f8e5m2", "hif8")},
        "hif8 to hif8": replace(f16, dtype="hif8", out_dtype="hif8"),
        **{f"mx {dtype}": replace(f16, dtype=dtype, mode="mx") for dtype in ("f8e4m3", "f4e2m1", "f4e1m2")},
    }
    return {"910B2": common | only_2201, "950PR": common | only_3510}


def best_time(work: Callable[[], object]) -> float:
    def once() -> float:
        start = process_time()
        work()
        return process_time() - start

    return min(once() for _ in range(3))


def measure(problem: Matmul | Conv2d, target: str) -> tuple[float, float]:
    random = np.random.default_rng(0)
    program = compile(problem, target, "catlass")
    arrays = [random_array(tensor.storage, random) for tensor in program.plan().arguments]
    return (
        best_time(lambda: compile(problem, target, "catlass").run(*arrays, check=False)),
        best_time(lambda: compile(problem, target, "catlass").profile().cycles),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2048, help="M, N and K; a multiple of 64")
    worst = 0.0
    for target, problems in cases(parser.parse_args().size).items():
        times = {name: measure(problem, target) for name, problem in problems.items()}
        print(f"{target:<22}{'run':>7}{'profile':>9}   (f16: {times['f16'][0]:.3f} s, {times['f16'][1]:.3f} s)")
        for name, pair in times.items():
            run, profile = (time / unit for time, unit in zip(pair, times["f16"], strict=True))
            print(f"  {name:<20}{run:>6.1f}×{profile:>8.1f}×")
            worst = max(worst, run, profile)
    print(f"The worst ratio is {worst:.1f}; the limit is {LIMIT}.")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
