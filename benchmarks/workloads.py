"""Seeded f16 problems of the kinds that people run."""

import math
import random
from collections.abc import Iterator

from cubeline.compiler import Chip, Matmul
from cubeline.dialects.machine import round_up

_MODEL_WIDTHS = (512, 1024, 1280, 2048, 2560, 4096, 6144, 8192, 12288)


def problems(seed: int, each: int) -> Iterator[tuple[str, Matmul]]:
    rng = random.Random(seed)

    def between(low: int, high: int) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(high))))

    def layout() -> str:
        return rng.choice(("row", "col"))

    def layer(tokens: int) -> Matmul:
        return Matmul(tokens, rng.choice(_MODEL_WIDTHS), rng.choice(_MODEL_WIDTHS), layout_b=layout())

    def any_layout(*sizes: int) -> Matmul:
        return Matmul(*sizes, layout_a=layout(), layout_b=layout())

    for _ in range(each):
        yield "decode", layer(between(1, 64))
        yield "prefill", layer(round_up(between(128, 2048), 16))
        yield "deep K", any_layout(between(8, 256), between(8, 256), between(1024, 65536))
        yield "ragged", any_layout(*(between(30, 5000) for _ in range(3)))
        yield "small", any_layout(*(round_up(between(16, 768), 16) for _ in range(3)))


def limit_us(problem: Matmul, chip: Chip) -> float:
    """What a kernel could attain: a launch and one load's latency, and then the slowest unit at its measured rate.

    It is fixed, so that it does not move with the cycle model. docs/search.md gives its sources.
    """
    m, n, k = problem.m, problem.n, problem.k
    cycles = math.prod(round_up(size, 16) for size in (m, n, k)) / 16**3 / chip.cube_cores
    read_bytes_per_us = {"2201": 1.35e6, "3510": 1.585e6}[chip.arch.name]
    return 2.5 + max(1.02 * cycles / chip.clock_mhz, 2 * k * (m + n) / read_bytes_per_us, 2 * m * n / 3.7e6)
