"""How far a time that is extended from a kernel's steady state lies from a simulation of all of it."""

import argparse
import time

import numpy as np
from cubeline.compiler import Matmul, compile

SHAPES = {
    "square": lambda draw: (draw(17_000, 22_000), draw(17_000, 22_000), draw(2000, 4000)),
    "wide": lambda draw: (draw(3000, 6000), draw(100_000, 160_000), draw(2000, 3000)),
    "tall": lambda draw: (draw(100_000, 160_000), draw(3000, 6000), draw(1000, 3000)),
    "shallow": lambda draw: (draw(50_000, 60_000), draw(50_000, 60_000), draw(300, 600)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--target", default="910B2")
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    print(f"{'':28}{'time':>8}{'HBM bytes':>11}{'tool':>7}")
    for shape_of in SHAPES.values():
        ragged = shape_of(lambda low, high: int(random.integers(low, high)))
        for shape in ragged, tuple(size // 256 * 256 or 256 for size in ragged):
            program = compile(Matmul(*shape), arguments.target, "catlass")
            start, extended, middle = time.process_time(), program.profile(), time.process_time()
            full, end = program.profile(full=True), time.process_time()
            errors = f"{extended.time_us / full.time_us - 1:+8.2%}{extended.hbm_bytes / full.hbm_bytes - 1:+11.0%}"
            print(f"{'×'.join(map(str, shape)):28}{errors}{(middle - start) / (end - middle):6.2f}×", flush=True)


if __name__ == "__main__":
    main()
