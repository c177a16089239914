"""What a fused epilogue costs: Linear + bias + GELU, as PyTorch and JAX export it, against the bare matmul.

It prints simulated cycles, and fails if the epilogue adds more than 5%.
"""

import argparse
import re
import sys
from itertools import product
from pathlib import Path

from cubeline.compiler import Matmul, compile

LIMIT = 1.05
EXPORTS = Path(__file__).parents[1] / "tests/passes/importing/inputs"
WEIGHT_LAYOUTS = {"torch": "col", "jax": "row"}


def export(framework: str, size: int) -> str:
    """With every dimension set to `size`."""
    return re.sub(r"(?<=[<x])\d\d+(?=x)", str(size), (EXPORTS / f"{framework}_linear_gelu.mlir").read_text())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=4096, help="M, N and K")
    parser.add_argument("--target", default="910B2")
    arguments, worst = parser.parse_args(), 0.0
    size = arguments.size
    print(f"{'':<16}{'bare':>10}{'fused':>10}{'ratio':>8}")
    for (framework, layout), policy in product(WEIGHT_LAYOUTS.items(), ("search", "catlass")):
        sources = Matmul(size, size, size, layout_b=layout), export(framework, size)
        bare, fused = (compile(source, arguments.target, policy).profile().cycles for source in sources)
        print(f"{framework:<7}{policy:<9}{bare:>10,.0f}{fused:>10,.0f}{fused / bare:>8.3f}")
        worst = max(worst, fused / bare)
    print(f"The worst ratio is {worst:.3f}; the limit is {LIMIT}.")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
