"""Attention, against its definition in f64 and against PyTorch."""

import json
import os
import random

import numpy as np
import pytest
from cubeline.compiler import Attention, InputError, ScheduleError, UnsupportedError, compile
from cubeline.compiler.cli import main
from cubeline.compiler.driver.reference import relative_error

TARGETS = "910B2", "950PR"
TOLERANCE = {"f16": 3e-3, "bf16": 2e-2, "f32": 1e-4}
RANDOM_CASES = int(os.environ.get("CUBELINE_ATTENTION_CASES", "6"))


def arrays_for(attention, seed=0):
    """The scores are far from uniform, a third of the mask hides its key, and NaN lies past each sequence's end."""
    rng, problem = np.random.default_rng(seed), attention.problem
    shapes = dict(zip(problem.scoring.operand_names, problem.operands, strict=True))
    arrays = {name: rng.standard_normal(x.shape) for name, x in shapes.items()}
    arrays["q"] *= 2
    if attention.mask:
        arrays["mask"][rng.random(attention.mask) < 0.3] = -np.inf
    if attention.kv_lengths:
        arrays["kv_lengths"] = rng.choice(
            [0, 1, attention.kv_len, *rng.integers(attention.kv_len, size=4)], problem.batch
        )
        for name in {"k", "v"} & set(arrays):
            for sequence, length in enumerate(arrays["kv_lengths"]):
                arrays[name][sequence, :, length:] = np.nan
    return {name: array.astype(shapes[name].dtype.numpy) for name, array in arrays.items()}


def by_definition(attention, arrays):
    q, k, v = (arrays.get(name, arrays["k"]).astype(float) for name in "qkv")
    k, v = (
        np.nan_to_num(x).repeat(attention.heads // attention.kv_heads, 1) for x in (k, v[..., : attention.value_dim])
    )
    scale = attention.head_dim**-0.5 if attention.scale is None else attention.scale
    scores = q @ k.swapaxes(2, 3) * scale + np.asarray(arrays.get("mask", 0)).astype(float)
    lengths = np.reshape(arrays.get("kv_lengths", attention.kv_len), (-1, 1, 1, 1))
    queries_after = np.arange(attention.q_len)[::-1, None] * attention.causal
    scores = np.where(np.arange(attention.kv_len) < lengths - queries_after, scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True).clip(-1e300))
    return weights / weights.sum(-1, keepdims=True).clip(1e-300) @ v


def assert_right(attention, target="910B2", **pins):
    program, arrays = compile(attention, target, **pins), arrays_for(attention)
    expected = by_definition(attention, arrays)
    tolerance = max(TOLERANCE[attention.dtype], TOLERANCE[attention.out_dtype or attention.dtype])
    assert relative_error(program.run(*arrays.values()), expected) <= tolerance, (attention, target, pins)
    assert relative_error(program.reference(*arrays.values()), expected) <= tolerance
    return program


def random_case(seed):
    choose = random.Random(seed)

    def size(largest):
        return int(largest ** choose.random() + 0.5)

    batch, kv_heads, latent = size(3), size(3), choose.random() < 0.2
    heads, q_len, kv_len = kv_heads * size(5), size(200), choose.choice([size(1500), choose.randint(1, 700)])
    head_dim = choose.choice([64, 128, size(300), 576 if latent else 80])
    value_dim = min(size(600), head_dim) if latent else choose.choice([head_dim, size(400)])
    mask = (*(choose.choice([1, full]) for full in (batch, heads, q_len)), kv_len) if choose.random() < 0.4 else None
    attention = Attention(
        *(batch, heads, kv_heads, q_len, kv_len, head_dim, value_dim),
        causal=choose.random() < 0.5,
        dtype=choose.choice(["f16", "f16", "bf16", "f32"]),
        latent=latent,
        out_dtype=choose.choice([None, None, "f32"]),
        scale=choose.choice([None, None, 0.05, -0.1]),
        mask=mask,
        mask_dtype=mask and choose.choice([None, "f32"]),
        kv_lengths=choose.random() < 0.3,
    )
    options = {
        "cores": choose.choice([1, 2, 5]),
        "l1": (choose.choice([16, 48, 64]), choose.choice([48, 128, 256]), 64),
        "local_c": True,
        "unit_flag": choose.random() < 0.5,
        "bypass_l2": "b",
    }
    pins = {name: value for name, value in options.items() if choose.random() < 0.35}
    pins |= {"split_k": choose.choice([1, 1, 2, 5]), "pad": ("none", choose.choice(["none", "none", "nz"]), "none")}
    return attention, choose.choice(TARGETS), pins


@pytest.mark.parametrize("seed", range(RANDOM_CASES))
def test_random_problems_and_schedules(seed):
    attention, target, pins = random_case(seed)
    assert_right(attention, target, **pins)


@pytest.mark.parametrize("target", TARGETS)
def test_sequences_of_their_own_lengths_split_over_the_cores(target):
    attention = Attention(5, 4, 2, 3, 700, 64, causal=True, kv_lengths=True)
    program = assert_right(attention, target, split_k=3, cores=4)
    short, full = (program.profile(kv_lengths=[length] * 5) for length in (70, 700))
    assert short.hbm_bytes < full.hbm_bytes / 5
    with pytest.raises(InputError, match="from 0 to kv_len, 700, and one is 701"):
        program.profile(kv_lengths=[1, 2, 3, 4, 701])


def test_latent_attention_takes_no_values():
    program = assert_right(Attention(1, 96, 1, 1, 600, 576, 512, latent=True), split_k=1, l1=(96, 512, 128))
    assert program.argument_names == ["q", "k"]


def test_hidden_blocks_are_skipped_and_scores_stay_out_of_hbm():
    attention = {causal: Attention(1, 2, 2, 1024, 1024, 64, causal=causal) for causal in (False, True)}
    pins = {"split_k": 1, "l1": (128, 512, 128), "pad": ("none",) * 3}
    full, causal = (compile(x, **pins).profile().kernels[0] for x in attention.values())
    assert causal.profile.mmad_cycles == pytest.approx(full.profile.mmad_cycles * 36 / 64, rel=0.02)
    assert full.hbm_bytes == sum(x.nbytes for x in attention[False].problem.operands)


def test_a_long_decode_is_split_over_the_cores():
    attention = Attention(1, 8, 1, 1, 16_384, 128)
    assert compile(attention).profile().time_us < compile(attention, split_k=1).profile().time_us / 3


@pytest.mark.parametrize("pins", [{"split_k": 1}, {"split_k": 2, "l1": (16, 48, 128)}])
def test_masked_rows_and_huge_scores_are_as_in_pytorch(pins):
    torch = pytest.importorskip("torch")
    attention = Attention(1, 1, 1, 8, 200, 16, mask=(1, 1, 8, 200), mask_dtype="f32")
    q, k, v, mask = arrays_for(attention).values()
    mask[..., 0, :] = -np.inf
    mask[..., 1, :] = np.finfo(np.float32).min
    mask[..., 2, :150] = -np.inf
    mask[..., 3, 170] = 3e38
    mask[..., 4, 5] = np.inf
    mask[..., 5, 190] = np.nan
    q[..., 6, :] = 60_000
    tensors = [torch.from_numpy(x).float() for x in (q, k, v, mask)]
    expected = torch.nn.functional.scaled_dot_product_attention(*tensors).numpy()
    assert not expected[..., 0, :].any()
    assert relative_error(compile(attention, **pins).run(q, k, v, mask), expected) <= TOLERANCE["f16"]


@pytest.mark.parametrize("stage", ["select", "outline", None])
def test_printed_ir_is_the_same_program(stage):
    attention = Attention(2, 2, 1, 20, 150, 32, causal=True, scale=0.25, mask=(2, 1, 1, 150), kv_lengths=True)
    arrays, program = arrays_for(attention), compile(attention, split_k=2, l1=(32, 48, 64))
    stored = compile(str(program.module_after(stage)))
    assert np.array_equal(stored.run(*arrays.values()), program.run(*arrays.values()))
    assert np.array_equal(stored.reference(*arrays.values()), program.reference(*arrays.values()))


def test_the_length_of_the_cache_may_be_left_open():
    q, kv = "tensor<1x2x1x32xf16>", "tensor<1x2x?x32xf16>"
    program = compile(f"""func.func @main(%q: {q}, %k: {kv}, %v: {kv}) -> {q} {{
      %o = tile.attention %q, %k, %v : {q}, {kv}, {kv} -> {q}
      return %o : {q} }}""")
    for length in (1, 77):
        attention = Attention(1, 2, 2, 1, length, 32)
        arrays = arrays_for(attention)
        assert relative_error(program.run(*arrays.values()), by_definition(attention, arrays)) <= TOLERANCE["f16"]


@pytest.mark.parametrize(
    ("fields", "pins", "error", "message"),
    [
        ({"kv_heads": 3}, {}, InputError, r"heads \(4\) must be a multiple of kv_heads \(3\)"),
        ({"kv_len": 0}, {}, InputError, "kv_len is 0, and must be at least 1"),
        ({"dtype": "i8"}, {}, UnsupportedError, "q must be f16 or bf16 or f32, not i8"),
        ({"latent": True, "value_dim": 65}, {}, InputError, "value_dim is from 1 to 64"),
        ({"mask": (1, 2, 8, 8)}, {}, InputError, r"must broadcast to \(1, 4, 8, 8\)"),
        ({"scale": float("nan")}, {}, InputError, "the scale must be a finite f32"),
        ({"head_dim": 100_000}, {}, ScheduleError, "no schedule fits .* bytes of l1"),
        ({}, {"policy": "vendor"}, UnsupportedError, "no rules for attention"),
        ({}, {"stream_k": True}, ScheduleError, "stream_k means nothing to attention"),
        ({}, {"l1": (16, 100, 64)}, ScheduleError, "multiples of 16"),
    ],
)
def test_refusals(fields, pins, error, message):
    sizes = {"batch": 1, "heads": 4, "kv_heads": 2, "q_len": 8, "kv_len": 8, "head_dim": 64}
    with pytest.raises(error, match=message):
        compile(Attention(**sizes | fields), **pins)


def test_the_command_line(capsys):
    source = ["attention", "--heads", "4", "--kv-heads", "2", "--q-len", "1", "--kv-len", "77", "--head-dim", "32"]
    assert not main(["run", *source])
    assert "matches NumPy" in capsys.readouterr().out
    assert not main(["select", *source, "--json"])
    assert json.loads(capsys.readouterr().out)["kernels"][0]["name"] == "attention 1 of 1×77, 4/2 heads of 32→32 f16"
    assert main(["profile", *source, "--relu"])
    assert "--relu does not describe attention" in capsys.readouterr().err
