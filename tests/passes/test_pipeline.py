"""Passes find their work in the IR, so they can be repeated, left out and resumed."""

import numpy as np
import pytest
from cubeline.compiler import InputError, Matmul, compile
from cubeline.compiler.driver.parsing import new_context
from cubeline.passes.pipeline import KERNEL_PASSES

PASSES = {step.name.removeprefix("cubeline-"): step for step in KERNEL_PASSES}
RELEASED_ORDER = (
    "im2col pad distribute split-k fuse handoff tile shuffle-k prefetch preload overlap lower allocate sync"
)
PINS = {"template": "Common", "l1": (32, 32, 64), "cores": 2}


def after(stages, **pins):
    module = compile(Matmul(40, 40, 150), policy="catlass", **PINS, **pins).module_after("outline")
    for stage in stages:
        PASSES[stage].apply(new_context(), module)
    return str(module)


def assert_multiplies(text):
    random = np.random.default_rng(0)
    a, b = random.integers(-2, 3, (40, 150)), random.integers(-2, 3, (150, 40))
    np.testing.assert_array_equal(compile(text).run(a, b), a @ b)


def test_a_repeated_pass_changes_nothing():
    assert after([stage for stage in PASSES for _ in range(2)]) == after(PASSES)


@pytest.mark.parametrize(("left_out", "trace"), [("shuffle-k", "shuffled"), ("preload", "ahead"), ("skew", "ahead")])
def test_an_optimisation_can_be_left_out(left_out, trace):
    text = after([stage for stage in PASSES if stage != left_out])
    assert trace in after(PASSES)
    assert trace not in text
    assert_multiplies(text)


def test_the_passes_of_the_last_release_still_make_a_program():
    assert_multiplies(after(RELEASED_ORDER.split()))


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ("tile", "cubeline-distribute or cubeline-split-k must replace this tile.tasks before cubeline-tile"),
        ("distribute tile", "cubeline-handoff must move this map before cubeline-tile"),
        ("distribute fuse lower", "cubeline-tile must replace this tile.buffer before cubeline-lower"),
        ("distribute fuse tile sync", "cubeline-lower must replace this tile.copy before cubeline-sync"),
        ("distribute fuse tile lower sync", "cubeline-allocate must place this buffer before cubeline-sync"),
        ("distribute fuse tile preload lower allocate skew", "cubeline-sync must come before cubeline-skew"),
    ],
)
def test_a_pass_out_of_order_is_refused(stages, message):
    with pytest.raises(InputError, match=message):
        after(stages.split())
