"""The parts of a decoder layer as torch-mlir 20261001 and JAX 0.10 print them, each with the framework's own result."""

import json
import re
from collections import Counter
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from cubeline.compiler import compile
from cubeline.compiler.cli import main
from cubeline.dialects.errors import UnsupportedError

LAYERS = Path(__file__).parent / "inputs/layers"
TOLERANCE = {"float32": 1e-5, "float16": 3e-3, "bfloat16": 2e-2}


def load(name):
    case = np.load(LAYERS / f"{name}.npz")
    dtypes = [str(dtype) for dtype in case["dtypes"]]
    arrays = [case[f"arg{i}"].astype(getattr(ml_dtypes, dtype, dtype)) for i, dtype in enumerate(dtypes)]
    return (LAYERS / f"{name}.mlir").read_text(), arrays, case["expected"]


def assert_close(result, expected):
    assert result.shape == expected.shape
    assert np.abs(result.astype(float) - expected).max() <= TOLERANCE[result.dtype.name] * np.abs(expected).max()


def kernels(program):
    return Counter(kernel.name.removeprefix("tile.") for kernel in program.kernels)


@pytest.mark.parametrize("name", sorted(path.stem for path in LAYERS.glob("*.mlir")))
def test_the_result_is_the_frameworks(imported, name):
    text, arrays, expected = load(name)
    assert_close(imported(text)(*arrays), expected)


@pytest.mark.parametrize("name", ["jax_mask", "torch_sdpa_boolmask", "torch_dyn_norm", "torch_rope_pairs"])
def test_so_it_is_on_the_chip(name):
    """Each mask hides one whole row, for which JAX gives the values' mean and PyTorch zeros."""
    text, arrays, expected = load(name)
    program = compile(text, policy="catlass")
    assert_close(program.run(*arrays), expected)
    assert_close(program.reference(*arrays), expected)


def test_a_lowered_concatenation_is_read_back():
    text, arrays, expected = load("torch_rope_partial")
    program = compile(str(compile(text).module))
    assert_close(program.run(*arrays), expected)
    assert_close(program.reference(*arrays), expected)


@pytest.mark.parametrize(
    ("name", "heads", "kv_heads", "causal", "mask"),
    [
        ("torch_attention_causal_gqa", 4, 2, True, None),
        ("torch_eager_f32", 2, 2, True, None),
        ("torch_sdpa_causal_short", 2, 2, False, (1, 1, 12, 20)),  # PyTorch's starts at the first key.
        ("torch_sdpa_mask", 2, 2, False, (2, 1, 12, 20)),
        ("torch_dyn_sdpa", 2, 2, False, None),
        ("jax_attention_causal", 2, 2, True, None),
        ("jax_bias", 4, 2, False, (1, 4, 12, 20)),
        ("jax_lengths", 2, 2, False, (2, 1, 1, 20)),
        ("jax_plain", 1, 1, False, None),
    ],
)
def test_attention_is_one_kernel_that_repeats_neither_keys_nor_mask(imported, name, heads, kv_heads, causal, mask):
    (attention,) = (kernel for kernel in imported(load(name)[0]).kernels if kernel.name != "tile.elementwise")
    assert (attention.q.type.get_shape()[1], attention.k.type.get_shape()[1]) == (heads, kv_heads)
    assert (bool(attention.causal), attention.mask and attention.mask.type.get_shape()) == (causal, mask)


@pytest.mark.parametrize("name", ["torch_eager", "jax_einsum", "torch_softcap"])
def test_attention_that_rounds_or_caps_its_scores_stays_apart(imported, name):
    found = kernels(imported(load(name)[0]))
    assert (found["attention"], found["matmul"], found["reduce"]) == (0, 2, 2)


def shifted(x):
    return x - x.max(1, keepdims=True)


def normalised(x):
    return x / x.sum(1, keepdims=True)


@pytest.mark.parametrize(
    ("old", "new", "weights"),
    [
        (r"(maximum across dimensions =) \[1\]", r"\1 [0]", lambda s: normalised(np.exp(s - s.max(0)[:, None]))),
        (r"(add across dimensions =) \[1\]", r"\1 [0]", lambda s: (x := np.exp(shifted(s))) / x.sum(0)[:, None]),
        ("stablehlo.subtract", "stablehlo.multiply", lambda s: normalised(np.exp(s * s.max(1, keepdims=True)))),
        ("stablehlo.exponential", "stablehlo.abs", lambda s: normalised(-shifted(s))),
        ("dense<2.000000e-01>", "dense<-2.000000e-01>", lambda s: normalised(np.exp(-s))),
    ],
    ids=["max of columns", "sum of columns", "no shift", "no exp", "negative scale"],
)
def test_what_only_resembles_attention_is_not_fused(imported, old, new, weights):
    text, (q, k, v), _ = load("jax_plain")
    q = np.concatenate([q, q[:8] / 2])  # With square scores, the other axis fits too.
    program = imported(re.sub(old, new, re.sub(r"(?<=[<x])12(?=x)", "20", text)))
    assert not kernels(program)["attention"]
    assert_close(program(q, k, v), weights(q.astype(float) @ k.T * 0.2) @ v)


def test_attention_over_a_long_sequence_does_not_write_out_its_zeros(imported):
    text = re.sub(r"(?<=[<x ])(12|20)(?=[x,\]])", "16384", load("torch_sdpa_mask")[0])
    assert kernels(imported(text)) == {"attention": 1}


@pytest.mark.parametrize(
    ("name", "reductions"), [("torch_ln_offset", 2), ("torch_rms", 1), ("jax_ln", 2), ("torch_dyn_norm", 4)]
)
def test_a_norm_stores_only_its_statistics_and_its_result(imported, name, reductions):
    found = kernels(imported(load(name)[0]))
    assert (found["reduce"], found["elementwise"]) == (reductions, 2 if name == "torch_dyn_norm" else 1)


def test_a_variance_in_f32_is_stable_far_from_zero(imported):
    x = (np.random.default_rng(0).standard_normal((12, 20)) + 10_000).astype(np.float32)
    variance = x.astype(float).var(0, ddof=1)
    np.testing.assert_allclose(imported(load("torch_var")[0])(x), variance + variance**0.5, rtol=1e-4)


def test_other_arithmetic_in_f64_is_refused(imported):
    with pytest.raises(UnsupportedError, match=r"does not compute in f64|cannot multiply f64"):
        imported(load("torch_var")[0].replace("arith.subf", "arith.addf"))


@pytest.mark.parametrize(("start", "count", "step"), [(0, 4, 2), (1, 3, 2), (0, 3, 3), (2, 2, 4), (3, 2, 1), (6, 1, 5)])
def test_stepped_slices_are_read_and_written(imported, start, count, step):
    place, whole, part = f"[1, {start}] [2, {count}] [2, {step}]", "tensor<4x7xi32>", f"tensor<2x{count}xi32>"
    program = imported(f"""func.func @main(%x: {whole}, %y: {whole}) -> {whole} {{
      %part = tensor.extract_slice %x{place} : {whole} to {part}
      %r = tensor.insert_slice %part into %y{place} : {part} into {whole}
      return %r : {whole} }}""")
    x = np.arange(28, dtype=np.int32).reshape(4, 7)
    expected, where = -x, np.s_[1::2, start : start + count * step : step]
    expected[where] = x[where]
    np.testing.assert_array_equal(program(x, -x), expected)


def test_a_mask_of_truth_values_is_an_argument():
    program = compile("""func.func @main(%keep: tensor<4xi1>, %x: tensor<4xf32>) -> tensor<4xf32> {
      %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
      %r = stablehlo.select %keep, %x, %zero : tensor<4xi1>, tensor<4xf32>
      return %r : tensor<4xf32> }""")
    assert program.run(np.array([True, False, False, True]), np.float32([1, 2, 3, 4])).tolist() == [1, 0, 0, 4]


REFUSED = {
    "jax_argmax": "argmax",
    "jax_gather": "gathers",
    "jax_pool": "pooling",
    "jax_sort": "sorting",
    "jax_topk": "sorting",
    "torch_argmax": "argmax",
    "torch_conv1d": "1-D convolutions",
    "torch_cumsum": "cumulative sums",
    "torch_depthwise": "depthwise convolutions",
    "torch_gather": "gathers",
    "torch_pool": "pooling",
    "torch_sort": "sorting",
    "torch_transposed_conv": "transposed convolutions",
}


@pytest.mark.parametrize(("name", "kind"), REFUSED.items())
def test_what_is_out_of_scope_is_refused_by_name_or_left_out(capsys, name, kind):
    path = str(LAYERS / f"refused/{name}.mlir")
    assert main(["profile", path]) != 0
    assert re.search(rf"{name}.mlir:\d+:\d+: [\w.]+: .*{kind}", capsys.readouterr().err)
    assert main(["profile", path, "--partial", "--json", "--policy", "catlass"]) == 0
    assert kind in json.loads(capsys.readouterr().out)["left_out"][-1]["reason"]


def test_partial_times_the_work_on_both_sides_of_what_it_leaves_out(capsys):
    assert main(["profile", str(LAYERS / "refused/jax_sort.mlir"), "--partial", "--policy", "catlass"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("2 kernels")
    assert text.endswith("Left out, and so not timed:\n  line 9: stablehlo.sort: cubeline does not compile sorting\n")


def test_partial_also_leaves_out_what_needs_a_result_of_unknown_shape(capsys, tmp_path):
    (path := tmp_path / "f.mlir").write_text("""func.func @main(%x: tensor<?x8xf32>, %w: tensor<8x8xf32>)
        -> (tensor<?x8xf32>, tensor<8x8xf32>) {
      %a = stablehlo.abs %x : tensor<?x8xf32>
      %b = stablehlo.tan %a : tensor<?x8xf32>
      %c = stablehlo.abs %b : tensor<?x8xf32>
      %d = stablehlo.while(%i = %w) : tensor<8x8xf32> cond {
        %stop = stablehlo.constant dense<false> : tensor<i1>
        stablehlo.return %stop : tensor<i1>
      } do { stablehlo.return %i : tensor<8x8xf32> }
      %e = stablehlo.abs %d : tensor<8x8xf32>
      return %c, %e : tensor<?x8xf32>, tensor<8x8xf32> }""")
    assert main(["profile", str(path), "--partial", "--json", "--shapes", "5x8", "8x8"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert ([omission["line"] for omission in report["left_out"]], len(report["kernels"])) == ([4, 5, 6], 2)


def test_interleaved_halves_are_never_moved_an_element_at_a_time(imported):
    kernels = imported(load("torch_rope_pairs")[0]).kernels
    values = [value for kernel in kernels for value in (*kernel.operands, kernel.result)]
    assert len(kernels) == 4
    assert not [value for value in values if "stride" in str(value.type)]


@pytest.mark.parametrize("bound", [0.1, 0.7, -0.1, 0.5, 1e300])
@pytest.mark.parametrize(
    ("predicate", "test"), [("ogt", np.greater), ("oge", np.greater_equal), ("olt", np.less), ("ole", np.less_equal)]
)
def test_a_comparison_with_a_number_in_f64_is_exact(imported, bound, predicate, test):
    program = imported(f"""func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {{
      %bound = arith.constant dense<{bound:.17e}> : tensor<3xf64>
      %wide = arith.extf %x : tensor<3xf32> to tensor<3xf64>
      %holds = arith.cmpf {predicate}, %wide, %bound : tensor<3xf64>
      %r = arith.uitofp %holds : tensor<3xi1> to tensor<3xf32>
      return %r : tensor<3xf32> }}""")
    with np.errstate(over="ignore"):
        x = np.nextafter(np.float32(bound), np.float32([-np.inf, bound, np.inf]))
    np.testing.assert_array_equal(program(x), test(x.astype(float), bound))
