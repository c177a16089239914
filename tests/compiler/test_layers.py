"""What users meet of grouped, quantised and gated products. tests/properties/test_layers.py covers their values."""

import numpy as np
import pytest
from cubeline.compiler import (
    InputError,
    Matmul,
    ScheduleError,
    UnsupportedError,
    compile,
    deinterleave_gate,
    quantize_blocks,
    quantize_mx,
    quantize_weights,
)
from cubeline.compiler.driver.reference import relative_error
from cubeline.dialects.machine import CoreKind, Memory

RANDOM = np.random.default_rng(0)
X, W = RANDOM.standard_normal((20, 200)), RANDOM.standard_normal((200, 140))


@pytest.fixture(scope="module")
def experts():
    return compile(Matmul(40, 64, 96, groups=4), policy="catlass")


@pytest.mark.parametrize(
    ("sizes", "message"),
    [([5, -1, 0, 0], "group 1 a negative size"), ([20, 20, 1, 0], "covers 41 rows"), ([1.5, 0, 0, 0], "cannot")],
)
def test_an_impossible_routing_is_refused(experts, sizes, message):
    with pytest.raises(InputError, match=message):
        experts.profile(group_sizes=sizes)


def test_with_no_routing_an_even_one_is_assumed_and_said(experts):
    plan = experts.plan()
    assert (plan.tables["group_sizes"].tolist(), plan.assumed) == ([10] * 4, ["group_sizes"])
    assert "group_sizes = [10, 10, 10, 10] (assumed)" in str(experts.profile())


def test_an_empty_group_reads_no_weights_and_no_vector_core_starts(experts):
    def weights_read(sizes):
        trace = experts.plan(group_sizes=sizes).steps[0].launch.trace
        assert not trace.launched(CoreKind.VECTOR)
        reads = (x for x in trace.sites if x.gm_access and x.gm_access.buffer is trace.kernel.args[1])
        return sum(np.broadcast_to(x.gm_access.nbytes, x.scope.size).sum() for x in reads)

    assert [weights_read(sizes) for sizes in ([0] * 4, [0, 9, 0, 0], [9] * 4)] == [0, 96 * 64 * 2, 4 * 96 * 64 * 2]


def test_lowered_ir_keeps_its_table_and_its_reference(experts):
    a, b = (RANDOM.integers(-3, 4, shape).astype(np.float16) for shape in ((40, 96), (4, 96, 64)))
    stored, sizes = compile(str(experts.module)), {"group_sizes": [0, 30, 0, 3]}
    expected = np.concatenate([a[:30] @ b[1], a[30:33] @ b[3], np.zeros((7, 64))])
    assert np.array_equal(stored.run(a, b, **sizes), expected)
    assert np.array_equal(stored.reference(a, b, **sizes), expected)


@pytest.mark.parametrize(("target", "needs_workspace"), [("910B2", True), ("950PR_9589", False)])
def test_widened_weights_go_straight_to_l1_where_ub_reaches_it(target, needs_workspace):
    launch = compile(Matmul(8, 64, 256, dtype_b="i8", mode="weight_only"), target, "catlass").plan().steps[0].launch
    assert (Memory.GM in launch.peak_bytes) == needs_workspace


@pytest.mark.parametrize(
    ("fields", "most"),
    [({"dtype_b": "i8"}, 0.01), ({"dtype_b": "i4", "scale_group": 32, "offsets": True}, 0.12)],
)
def test_quantize_weights_makes_the_operands(fields, most):
    program = compile(Matmul(20, 140, 200, mode="weight_only", **fields), policy="catlass")
    assert relative_error(program.run(X.astype(np.float16), *quantize_weights(W, **fields)), X @ W) < most


def test_quantize_blocks_makes_the_operands():
    program = compile(Matmul(20, 140, 200, dtype="i8", mode="block"), policy="catlass")
    assert relative_error(program.run(*quantize_blocks(X, W, "i8")), X @ W) < 0.02


def test_an_mx_product_takes_any_k():
    (a, a_scales), (b, b_scales) = quantize_mx(X, "f8e4m3", axis=-1), quantize_mx(W, "f8e4m3", axis=-2)
    program = compile(Matmul(20, 140, 200, dtype="f8e4m3", mode="mx"), "950PR_9589", "catlass")
    assert relative_error(program.run(a, b, a_scales, b_scales), X @ W) < 0.06


def test_interleaved_weights_are_put_in_halves():
    x, w = (X / 8).astype(np.float16), W.astype(np.float16)
    wide = x.astype(float) @ w.astype(float)
    got = compile(Matmul(20, 140, 200, gate="silu"), policy="catlass").run(x, deinterleave_gate(w))
    assert relative_error(got, wide[:, ::2] / (1 + np.exp(-wide[:, ::2])) * wide[:, 1::2]) < 1e-3


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"n": 33, "gate": "silu"}, InputError, "N must be even"),
        ({"gate": "relu"}, InputError, "gate is one of"),
        ({"groups": 0}, InputError, "at least one"),
        ({"groups": 2, "layout_a": "col"}, UnsupportedError, "row layout"),
        ({"mode": "weight_only"}, InputError, "needs dtype_b"),
        ({"scale_group": 64}, InputError, "weight_only"),
        ({"mode": "weight_only", "dtype_b": "i8", "scale_group": 48}, InputError, "multiple of 32"),
        ({"mode": "weight_only", "dtype_b": "f8e4m3"}, UnsupportedError, "950PR chips can"),
        ({"mode": "block"}, UnsupportedError, "i8 or fp8"),
        ({"mode": "block", "dtype": "i8", "gate": "silu"}, UnsupportedError, "multiple of 128"),
        ({"k": 2**18, "dtype": "i8", "groups": 2}, ScheduleError, "could saturate"),
    ],
)
def test_what_cannot_be_compiled_says_why(fields, error, message):
    with pytest.raises(error, match=message):
        compile(Matmul(**{"m": 8, "n": 64, "k": 64} | fields))


def test_the_vector_cores_can_pad_a_beside_a_gated_multiply():
    x, w = (X / 8).astype(np.float16), W.astype(np.float16)
    pins = {"l1": (16, 64, 64), "cores": 2, "pad": ("nz", "none", "none"), "pad_phases": 2, "shuffle_k": False}
    gate, up = np.split(x.astype(float) @ w.astype(float), 2, axis=1)
    got = compile(Matmul(20, 140, 200, gate="silu"), policy="catlass", **pins).run(x, w)
    assert relative_error(got, gate / (1 + np.exp(-gate)) * up) < 1e-3


@pytest.mark.parametrize("offsets", [False, True])
@pytest.mark.parametrize("size", [1e-5, 1e-6])
def test_tiny_weights_are_neither_clipped_nor_lost(size, offsets):
    b, scales, *shifts = (x.astype(float) for x in quantize_weights(W * size, "i8", offsets=offsets))
    assert np.abs((b + sum(shifts)) * scales - W * size).max() < 0.03 * size


def test_a_grouped_kernel_does_not_bet_on_an_even_routing():
    """Weights that bypass L2 gain a little if each group is one block, and are fetched again for each further one."""
    layer, random = Matmul(4000, 4096, 2048, dtype="bf16", layout_b="nz", groups=32), np.random.default_rng(4000)
    sizes = random.multinomial(layer.m, random.dirichlet(np.full(layer.groups, 1.5)))
    bypassing = compile(layer, l1=(128, 256, 256), bypass_l2="b").profile(group_sizes=sizes)
    for pins in {}, {"l1": (128, 256, 256)}:
        assert compile(layer, **pins).profile(group_sizes=sizes).time_us < 0.9 * bypassing.time_us
