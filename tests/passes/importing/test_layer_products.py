"""A weight's dequantisation joins its product only where the result is the same."""

import numpy as np
import pytest
from cubeline.compiler import compile

X, W, G = "tensor<4x64xf16>", "tensor<64x32xi8>", "tensor<2x32x32x{}>"
RANDOM = np.random.default_rng(0)


def program(body, returned=""):
    """`body` makes f16 weights %w from those in two groups, %q, and from the scales %s and offsets %o of each."""
    return f"""func.func @main(%x: {X}, %b: {W}, %s1: tensor<2x32xf16>, %o1: tensor<2x32xf16>)
        -> (tensor<4x32xf16>{returned and ", " + G.format("f16")}) {{
      %q = stablehlo.reshape %b : ({W}) -> {G.format("i8")}
      %s = stablehlo.broadcast_in_dim %s1, dims = [0, 2] : (tensor<2x32xf16>) -> {G.format("f16")}
      %o = stablehlo.broadcast_in_dim %o1, dims = [0, 2] : (tensor<2x32xf16>) -> {G.format("f16")}
      {body}
      %flat = stablehlo.reshape %w : ({G.format("f16")}) -> tensor<64x32xf16>
      %y = stablehlo.dot_general %x, %flat, contracting_dims = [1] x [0] : ({X}, tensor<64x32xf16>) -> tensor<4x32xf16>
      return %y{returned} : tensor<4x32xf16>{returned and ", " + G.format("f16")}
    }}"""


def converted(name, source, dtype):
    return f"%{name}_{dtype} = stablehlo.convert %{name} : ({G.format(source)}) -> {G.format(dtype)}\n"


SCALED = converted("q", "i8", "f16") + f"%w = stablehlo.multiply %s, %q_f16 : {G.format('f16')}"
ROUNDED_TWICE = f"""{converted("q", "i8", "f16")}
    %sum = stablehlo.add %q_f16, %o : {G.format("f16")}
    %w = stablehlo.multiply %sum, %s : {G.format("f16")}"""
ROUNDED_ONCE = f"""{converted("q", "i8", "f32")} {converted("s", "f16", "f32")} {converted("o", "f16", "f32")}
    %sum = stablehlo.add %q_f32, %o_f32 : {G.format("f32")}
    %wide = stablehlo.multiply %sum, %s_f32 : {G.format("f32")}
    %w = stablehlo.convert %wide : ({G.format("f32")}) -> {G.format("f16")}"""


@pytest.mark.parametrize(
    ("body", "returned", "kernels", "weights"),
    [
        (SCALED, "", 1, lambda q, s, o: q.astype(np.float16) * s),
        (SCALED, ", %w", 2, lambda q, s, o: q.astype(np.float16) * s),
        (ROUNDED_ONCE, "", 1, lambda q, s, o: (q.astype(np.float32) + o) * s),
        (ROUNDED_TWICE, "", 2, lambda q, s, o: (q.astype(np.float16) + o) * s),
    ],
    ids=["scaled", "also returned", "rounded once", "rounded twice"],
)
def test_groups_of_weights(body, returned, kernels, weights):
    x, b = np.eye(4, 64, 30, np.float16), RANDOM.integers(-128, 128, (64, 32), np.int8)
    scales, offsets = RANDOM.standard_normal((2, 2, 32)).astype(np.float16)
    compiled = compile(program(body, returned), policy="catlass")
    result = compiled.run(x, b, scales, offsets)
    expected = weights(b, scales.repeat(32, 0), offsets.repeat(32, 0)).astype(np.float16)[30:34]
    assert np.array_equal(result[0] if returned else result, expected)
    assert len(compiled.plan().steps) == kernels


def shifted(difference, zero_type):
    """A program whose weights are `difference` of %q_f16 and %o_f16, which it leaves in %d, times the scales."""
    to_f16 = converted("q", "i8", "f16") + converted("o", zero_type, "f16")
    text = program(f"{to_f16} {difference}\n %w = stablehlo.multiply %d, %s : {G.format('f16')}")
    lines = [line.replace("xf16", f"x{zero_type}") if "_dim %o1" in line else line for line in text.splitlines()]
    return "\n".join(lines).replace("%o1: tensor<2x32xf16>", f"%o1: tensor<2x32x{zero_type}>")


@pytest.mark.parametrize(
    ("step", "zero_type", "is_joined", "weights"),
    [
        ("subtract %q_f16, %o_f16", "i8", True, lambda q, o: q - o),
        ("add %q_f16, %o_f16", "i8", True, lambda q, o: q + o),
        ("subtract %o_f16, %q_f16", "i8", False, lambda q, o: o - q),
        ("subtract %q_f16, %o_f16", "f16", False, lambda q, o: q - o),
    ],
    ids=["subtracted", "added", "reversed", "rounded twice"],
)
def test_zero_points(step, zero_type, is_joined, weights):
    x, b = np.eye(4, 64, 30, np.float16), RANDOM.integers(-128, 128, (64, 32), np.int8)
    scales = RANDOM.standard_normal((2, 32)).astype(np.float16)
    zeros = RANDOM.uniform(-128, 127, (2, 32)).astype(np.int8 if zero_type == "i8" else np.float16)
    compiled = compile(shifted(f"%d = stablehlo.{step} : {G.format('f16')}", zero_type), policy="catlass")
    expected = weights(b.astype(np.float16), zeros.astype(np.float16).repeat(32, 0)) * scales.repeat(32, 0)
    assert np.array_equal(compiled.run(x, b, scales, zeros), expected[30:34])
    assert ("widens" in str(compiled.module)) == is_joined
