"""Programs as torch-mlir 20261001 and JAX 0.10 print them, each with its inputs and the framework's own result."""

import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from cubeline.compiler import Matmul, compile
from cubeline.dialects.errors import InputError

INPUTS = Path(__file__).parent / "inputs"
TOLERANCE = {"int8": 0, "float32": 1e-5, "float16": 3e-3, "bfloat16": 2e-2, "float8_e4m3fn": 1e-2}


def load(name):
    case = np.load(INPUTS / f"{name}.npz")
    dtypes = [str(dtype) for dtype in case["dtypes"]]
    arrays = [case[f"arg{i}"].astype(getattr(ml_dtypes, dtype, dtype)) for i, dtype in enumerate(dtypes)]
    return (INPUTS / f"{name}.mlir").read_text(), arrays, case["expected"], TOLERANCE[dtypes[0]]


@pytest.mark.parametrize("on_chip", [False, True], ids=["numpy", "chip"])
@pytest.mark.parametrize("name", sorted(path.stem for path in INPUTS.glob("*.mlir")))
def test_the_result_is_the_frameworks(imported, name, on_chip):
    text, arrays, expected, tolerance = load(name)
    run = compile(text, "950PR" if "fp8" in name else "910B2", "catlass").run if on_chip else imported(text)
    result = run(*arrays).astype(np.float64)
    assert result.shape == expected.shape
    assert np.abs(result - expected).max() <= tolerance * np.abs(expected).max()


@pytest.mark.parametrize(
    ("name", "factors"),
    [
        ("jax_erf32", ["f32"]),
        ("jax_fp8mix", ["f8E4M3FN"]),
        ("jax_swiglu", ["f16"] * 2),
        ("torch_addmm", ["f16"]),
        ("torch_gelu_bf16", ["bf16"]),
        ("torch_i8i32", ["i8"]),
        ("torch_lin_t", ["f16"]),
        ("torch_matvec", ["f16"]),
        ("torch_mm2x3", ["f16"]),
        ("torch_res3d", ["f16"]),
        ("torch_seq", ["bf16"] * 2),
        ("torch_swiglu", ["f16"] * 2),
        ("torch_swiglu_fused", ["f16"] * 2),
        ("jax_geglu", ["bf16"]),
        ("jax_w8a16_after", ["bf16"]),
        ("torch_w8a16", ["f16"]),
        ("torch_w8a16_groups", ["bf16"]),
    ],
)
def test_each_product_is_one_kernel_on_the_narrow_type(imported, name, factors):
    assert [str(kernel.a.type.element_type) for kernel in imported(load(name)[0]).kernels] == factors


@pytest.mark.parametrize("name", ["torch_linear_gelu", "jax_linear_gelu", "torch_res3d", "torch_conv"])
def test_embedding_fuses_all_that_follows_a_product(imported, name):
    text, arrays, _, _ = load(name)
    embedded, whole = imported(text, embedded=True), imported(text)
    assert len(embedded.kernels) == len(whole.kernels)
    assert not [op.name for op in embedded.module.walk() if op.name.startswith(("linalg.", "stablehlo."))]
    np.testing.assert_array_equal(embedded(*arrays), whole(*arrays))


def test_dynamic_sizes_that_must_agree_are_checked(imported):
    text, (x, w, y), _, _ = load("jax_dyn2")
    with pytest.raises(InputError, match="dimension 0 of argument 2"):
        imported(text)(x, w, y.reshape(24, 3, 32))


@pytest.mark.parametrize("policy", ["search", "catlass"])
@pytest.mark.parametrize(("name", "layout_b"), [("torch_linear_gelu", "col"), ("jax_linear_gelu", "row")])
def test_a_fused_bias_and_gelu_add_at_most_5_percent(policy, name, layout_b):
    text = re.sub(r"(?<=[<x])\d\d+(?=x)", "4096", load(name)[0])
    bare = compile(Matmul(4096, 4096, 4096, layout_b=layout_b), policy=policy).profile().cycles
    assert compile(text, policy=policy).profile().cycles <= 1.05 * bare


@pytest.mark.parametrize("n", [33, 37])
def test_a_comparison_beside_filler_passes_the_checks(n):
    text = re.sub(r"(?<=[<x])32(?=x)", str(n), load("torch_linear_gelu")[0])
    assert compile(text, policy="catlass").check() == []
