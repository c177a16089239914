import numpy as np
import pytest
from cubeline.compiler import InputError, Matmul, compile
from cubeline.compiler.driver.parsing import new_context
from cubeline.passes.kernel import KernelPass
from cubeline.passes.pipeline import KERNEL_PASSES
from cubeline.passes.progress import ORDER

PASSES = {step.stage: step for step in KERNEL_PASSES if isinstance(step, KernelPass)}


def after(*stages):
    program = compile(Matmul(40, 40, 150), policy="catlass", template="Common", l1=(32, 32, 64))
    module = program.module_after("outline")
    for stage in stages:
        PASSES[stage].apply(new_context(), module)
    return str(module)


def test_the_order_is_the_pipelines():
    assert tuple(PASSES) == ORDER


def test_a_repeated_pass_changes_nothing():
    assert after("distribute", "tile", "tile", "distribute") == after("distribute", "tile")


def test_a_pass_that_was_left_out_stays_out():
    """ShuffleK after Preload would rotate the tiles that are multiplied, and not those that are loaded."""
    program, random = compile(after("distribute", "tile", "preload")), np.random.default_rng(0)
    a, b = random.integers(-2, 3, (40, 150)), random.integers(-2, 3, (150, 40))
    np.testing.assert_array_equal(program.run(a, b), a @ b)
    assert "shuffled" not in str(program.module)


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        (["distribute", "tile", "preload", "shuffle-k"], "cubeline-shuffle-k must come before cubeline-preload"),
        (["tile"], "cubeline-distribute must replace tile.gemm before cubeline-tile"),
        (["distribute", "lower"], "cubeline-tile must replace tile.product"),
        (["distribute", "tile", "sync"], "cubeline-lower must replace tile.copy"),
    ],
)
def test_a_pass_out_of_order_is_refused(stages, message):
    with pytest.raises(InputError, match=message):
        after(*stages)
