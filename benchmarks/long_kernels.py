"""How far a time that is extended from a kernel's steady state lies from a simulation of all of it."""

import argparse
import math
import time
from collections.abc import Iterator

import numpy as np
from cubeline.compiler import Attention, LimitError, Matmul, compile

TARGETS = "910B2", "910B4", "950PR_9589"
KINDS = (
    {},
    {},
    {"dtype": "bf16", "bias": True, "relu": True},
    {"layout_a": "col"},
    {"dtype": "bf16", "gate": "silu"},
    {"dtype": "i8", "out_dtype": "bf16", "scale": "token_channel"},
    {"dtype_b": "i8", "mode": "weight_only", "scale_group": 128},
)
MOST_INSTRUCTIONS = 40_000_000
"""A whole simulation of more would take several gigabytes."""


def between(random: np.random.Generator, low: float, high: float) -> int:
    return round(math.exp(random.uniform(math.log(low), math.log(high))))


def products(random: np.random.Generator) -> Iterator[tuple[Matmul, str]]:
    """Larger than L2. Half are ragged."""
    while True:
        m, k = between(random, 2000, 100_000), between(random, 500, 20_000)
        n, granule = between(random, 2e12, 8e12) // (m * (k + 1000)), int(random.choice([1, 256]))
        if n >= 2000:
            m, n, k = (size // granule * granule for size in (m, n, k))
            kind, layout = KINDS[random.integers(len(KINDS))], str(random.choice(["row", "col"]))
            problem = Matmul(m, n + n % 2 * ("gate" in kind), k, layout_b=layout, **kind)
            yield problem, str(random.choice(["catlass", "vendor", "search"]))


def attentions(random: np.random.Generator) -> Iterator[tuple[Attention, str]]:
    """An encoder's, decode, and latent decode."""
    while True:
        keys, kv_heads, sharing = between(random, 500, 20_000), between(random, 1, 8), between(random, 1, 8)
        heads, dim, scores = kv_heads * sharing, int(random.choice([64, 128])), between(random, 6e8, 3e9)
        tokens = between(random, 200, 3000)
        yield Attention(max(scores // (heads * tokens**2), 1), heads, kv_heads, tokens, tokens, dim, dim), "search"
        yield Attention(between(random, 2e7, 6e7) // (kv_heads * keys), heads, kv_heads, 1, keys, dim, dim), "search"
        yield Attention(between(random, 2e6, 6e6) // keys, 128, 1, 1, keys, 576, 512, latent=True), "search"


def compare(problems: Iterator, count: int, random: np.random.Generator) -> None:
    errors, byte_errors, costs = [], [], []
    while len(errors) < count:
        (problem, policy), target = next(problems), str(random.choice(TARGETS))
        program = compile(problem, target, policy)
        try:
            start, extended, middle = time.process_time(), program.profile(), time.process_time()
        except LimitError:
            continue
        if not extended.is_extended or not extended.kernels[0].launch.runs_at_most(MOST_INSTRUCTIONS):
            continue
        full = program.profile(full=True)
        errors.append(extended.time_us / full.time_us - 1)
        byte_errors.append(extended.hbm_bytes / full.hbm_bytes - 1)
        costs.append((middle - start) / (time.process_time() - middle))
        figures = f"time {errors[-1]:+.2%}, HBM bytes {byte_errors[-1]:+.0%}, in {costs[-1]:.2f} of the time"
        print(f"{problem.problem} on {target}, {policy}: {figures}", flush=True)
    for name, each in ("time", np.abs(errors)), ("HBM bytes", np.abs(byte_errors)):
        print(f"Error in {name}: {np.median(each):.1%} at the median, {each.max():.1%} at worst")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--products", type=int, default=40)
    parser.add_argument("--attentions", type=int, default=24)
    arguments = parser.parse_args()
    for kind, count in (products, arguments.products), (attentions, arguments.attentions):
        if count:
            random = np.random.default_rng(arguments.seed)
            compare(kind(random), count, random)


if __name__ == "__main__":
    main()
