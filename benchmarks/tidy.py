"""Compares our clean-up and our way of applying a pattern with xDSL's own, by the CPU time to lower a kernel.

python benchmarks/tidy.py
"""

import gc
import time
from contextlib import nullcontext
from importlib import import_module
from unittest.mock import patch

from cubeline.compiler import Matmul, compile
from cubeline.compiler.driver.parsing import new_context
from cubeline.passes.pipeline import KERNEL_PASSES
from cubeline.passes.support import rewriting
from xdsl.pattern_rewriter import PatternRewriteWalker, RewritePattern

PROBLEMS = {
    "plain": Matmul(4096, 4096, 4096),
    "padded, split K": Matmul(16, 300, 7001),
    "dequantised": Matmul(1000, 1400, 1024, dtype="i8", out_dtype="f16", scale="token_channel", bias=True),
}
STOCK_PASSES = {
    "canonicalize": "CanonicalizePass",
    "loop_invariant_code_motion": "LoopInvariantCodeMotionPass",
    "common_subexpression_elimination": "CommonSubexpressionElimination",
    "dead_code_elimination": "DeadCodeElimination",
}
REPEATS = 3


def stock_passes():
    return [getattr(import_module(f"xdsl.transforms.{module}"), name)() for module, name in STOCK_PASSES.items()]


def stock_tidy(kernel):
    for step in stock_passes():
        step.apply(new_context(), kernel.parent_op())


class Collect(RewritePattern):
    def __init__(self, kind):
        self.kind, self.found = kind, []

    def match_and_rewrite(self, op, rewriter):
        if isinstance(op, self.kind):
            self.found.append(op)


def stock_find(root, kind):
    """One walk that rewrites nothing, which is the least that the walker would take for a pattern."""
    PatternRewriteWalker(pattern := Collect(kind), apply_recursively=False).rewrite_region(root.body)
    return pattern.found


VARIANTS = {
    "ours": nullcontext,
    "xDSL's clean-up": lambda: patch.object(rewriting, "tidy", stock_tidy),
    "xDSL's walker": lambda: patch.object(rewriting, "find", stock_find),
}


def lowering_of(outlined):
    """The seconds that it takes, and the ops that it leaves."""
    module, context = outlined.clone(), new_context()
    gc.collect()
    start = time.process_time()
    for step in KERNEL_PASSES:
        step.apply(context, module)
    return time.process_time() - start, sum(1 for _ in module.walk())


def main():
    start = time.process_time()
    stock_passes()
    print(f"importing xDSL's passes: {(time.process_time() - start) * 1000:.0f} ms")
    for name, problem in PROBLEMS.items():
        outlined, results = compile(problem, policy="catlass").module_after("outline", generic=True), {}
        for variant, patched in VARIANTS.items():
            with patched():
                results[variant] = seconds, ops = min(lowering_of(outlined) for _ in range(REPEATS))
            print(f"{name}, {variant}: {seconds * 1000:.0f} ms, {seconds / results['ours'][0]:.2f}×, {ops} ops")


if __name__ == "__main__":
    main()
