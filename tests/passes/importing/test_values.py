"""Corners where the IR's value is not the obvious one. Each expected value is worked out from the specification."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from cubeline.compiler import Matmul, compile
from cubeline.dialects.errors import UnsupportedError


def function(arguments, result, body):
    return f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def on_floats(op, element="f32", arguments="%x", before=""):
    kind = f"tensor<?x{element}>"
    typed = ", ".join(f"{name}: {kind}" for name in arguments.split(", "))
    return function(typed, kind, f"{before}%r = {op} : {kind}")


SIGNS = """
%zero = arith.constant dense<0.0> : tensor<2x2xf32>
%p = arith.cmpf ogt, %x, %zero : tensor<2x2xf32>
%none = arith.constant dense<false> : tensor<2x2xi1>
"""
TWO_I1 = "ins(%p, %p : tensor<2x2xi1>, tensor<2x2xi1>)"


@pytest.mark.parametrize(
    "product",
    [
        "stablehlo.dot %p, %p : (tensor<2x2xi1>, tensor<2x2xi1>) -> tensor<2x2xi1>",
        f"linalg.matmul {TWO_I1} outs(%none : tensor<2x2xi1>) -> tensor<2x2xi1>",
        f"linalg.matmul {TWO_I1} outs(%p : tensor<2x2xi1>) -> tensor<2x2xi1>",
    ],
)
def test_a_product_of_truth_values_is_an_or(imported, product):
    body = f"{SIGNS} %d = {product} %r = arith.uitofp %d : tensor<2x2xi1> to tensor<2x2xf32>"
    program = imported(function("%x: tensor<2x2xf32>", "tensor<2x2xf32>", body))
    assert program(np.float32([[1, 0], [1, 1]])).tolist() == [[1, 0], [1, 1]]


def test_a_sum_of_truth_values_is_an_or(imported):
    body = f"""{SIGNS} %false = stablehlo.constant dense<false> : tensor<i1>
      %d = stablehlo.reduce(%p init: %false) applies stablehlo.add across dimensions = [1]
        : (tensor<2x2xi1>, tensor<i1>) -> tensor<2xi1>
      %r = stablehlo.convert %d : (tensor<2xi1>) -> tensor<2xi32>"""
    program = imported(function("%x: tensor<2x2xf32>", "tensor<2xi32>", body))
    assert program(np.float32([[1, 1], [0, 0]])).tolist() == [1, 0]


def test_linalg_casts_true_to_minus_one(imported):
    body = f"""{SIGNS} %r = linalg.matmul ins(%p, %x : tensor<2x2xi1>, tensor<2x2xf32>)
      outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>"""
    program = imported(function("%x: tensor<2x2xf32>", "tensor<2x2xf32>", body))
    assert program(np.float32([[1, 0], [2, 3]])).tolist() == [[-1, 0], [-3, -3]]


@pytest.mark.parametrize("digits", ["0D01", "010001010000000001"], ids=["bits", "bytes"])
def test_a_hexadecimal_mask(imported, digits):
    body = f'%m = arith.constant dense<"0x{digits}"> : tensor<9xi1> '
    body += "%r = arith.uitofp %m : tensor<9xi1> to tensor<9xf32>"
    assert imported(function("", "tensor<9xf32>", body))().tolist() == [1, 0, 1, 1, 0, 0, 0, 0, 1]


def sum_of(element, terms):
    body = f"""{terms}
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %r = stablehlo.reduce(%t init: %zero) applies stablehlo.add across dimensions = [0]
        : (tensor<64xf32>, tensor<f32>) -> tensor<f32>"""
    return function(f"%x: tensor<64x{element}>", "tensor<f32>", body)


@pytest.mark.parametrize(("narrow", "expected"), [("f8E5M2", 1.25), ("bf16", 1.2578125), ("f16", 1.2548828125)])
def test_a_cast_before_a_sum_is_kept(imported, narrow, expected):
    terms = f"""%m = stablehlo.multiply %x, %x : tensor<64xf32>
      %q = stablehlo.convert %m : (tensor<64xf32>) -> tensor<64x{narrow}>
      %t = stablehlo.convert %q : (tensor<64x{narrow}>) -> tensor<64xf32>"""
    assert imported(sum_of("f32", terms))(np.full(64, 1.12, np.float32)) == 64 * expected


def test_a_narrow_product_overflows_before_a_wide_sum(imported):
    terms = """%m = stablehlo.multiply %x, %x : tensor<64xf16>
      %t = stablehlo.convert %m : (tensor<64xf16>) -> tensor<64xf32>"""
    assert imported(sum_of("f16", terms))(np.full(64, 300, np.float16)) == math.inf


def dot_with_algorithm(left="bf16", right="bf16", accumulation="f32", parts=1):
    body = f"""%r = stablehlo.dot_general %x, %y, contracting_dims = [0] x [0], algorithm = <
      lhs_precision_type = {left}, rhs_precision_type = {right}, accumulation_type = {accumulation},
      lhs_component_count = {parts}, rhs_component_count = {parts}, num_primitive_operations = {parts},
      allow_imprecise_accumulation = false> : (tensor<1xf32>, tensor<1xf32>) -> tensor<f32>"""
    return function("%x: tensor<1xf32>, %y: tensor<1xf32>", "tensor<f32>", body)


@pytest.mark.parametrize(("right", "expected"), [("bf16", 1), ("f16", 1 + 2**-9)])
def test_an_algorithm_rounds_each_operand(imported, right, expected):
    x = np.float32([1 + 2**-9 + 2**-15])
    assert imported(dot_with_algorithm(right=right))(x, x) == expected


@pytest.mark.parametrize("change", [{"left": "tf32"}, {"accumulation": "f16"}, {"parts": 3}])
def test_any_other_algorithm_is_refused(imported, change):
    with pytest.raises(UnsupportedError, match=r":2:1: stablehlo\.dot_general: cubeline takes an algorithm of"):
        imported(dot_with_algorithm(**change))


def reduction_returning(value):
    body = f"""%zero = stablehlo.constant dense<0.0> : tensor<f16>
      %r = stablehlo.reduce(%x init: %zero) across dimensions = [0] : (tensor<2xf16>, tensor<f16>) -> tensor<f32>
        reducer(%a: tensor<f32>, %b: tensor<f32>) {{
          %sum = stablehlo.add %b, %a : tensor<f32>
          %twice = stablehlo.add %sum, %sum : tensor<f32>
          stablehlo.return {value} : tensor<f32>
        }}"""
    return function("%x: tensor<2xf16>", "tensor<f32>", body)


def test_a_reduction_sums_in_its_bodys_type(imported):
    assert imported(reduction_returning("%sum"))(np.float16([2048, 1])) == 2049


@pytest.mark.parametrize("value", ["%a", "%b", "%twice"])
def test_a_body_that_returns_no_sum_is_refused(imported, value):
    with pytest.raises(UnsupportedError, match=r"stablehlo\.reduce: .* returns one op of its two arguments"):
        imported(reduction_returning(value))


def test_a_convolution_casts_its_inputs_to_its_output(imported):
    body = """%zero = arith.constant dense<0.0> : tensor<1x1x1x2xf16>
      %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x1x1x3xf32>, tensor<1x1x1x2xf32>)
        outs(%zero : tensor<1x1x1x2xf16>) -> tensor<1x1x1x2xf16>"""
    program = imported(function("%x: tensor<1x1x1x3xf32>, %w: tensor<1x1x1x2xf32>", "tensor<1x1x1x2xf16>", body))
    assert program(np.float32([[[[1 + 2**-12, 1, 3]]]]), np.float32([[[[1, -1]]]])).ravel().tolist() == [0, -2]


@pytest.mark.parametrize(
    "numbers",
    [
        "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]",
        """raw input_batch_dimension = 0, input_feature_dimension = 3, input_spatial_dimensions = [1, 2],
           kernel_input_feature_dimension = 2, kernel_output_feature_dimension = 3, kernel_spatial_dimensions = [0, 1],
           output_feature_dimension = 3, output_spatial_dimensions = [1, 2]""",
    ],
    ids=["letters", "raw"],
)
def test_negative_padding_crops(imported, numbers):
    body = f"""%r = "stablehlo.convolution"(%x, %w) {{
        dimension_numbers = #stablehlo.conv<{numbers}>, padding = dense<[[1, -1], [-1, 0]]> : tensor<2x2xi64>
      }} : (tensor<1x3x3x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x2x1x1xf32>"""
    program = imported(function("%x: tensor<1x3x3x1xf32>, %w: tensor<2x2x1x1xf32>", "tensor<1x2x1x1xf32>", body))
    image = np.arange(9, dtype=np.float32).reshape(1, 3, 3, 1)
    assert program(image, np.ones((2, 2, 1, 1), np.float32)).ravel().tolist() == [1 + 2, 1 + 2 + 4 + 5]


def nearest_f16(exact):
    guess = np.float16(float(exact))
    neighbours = guess, np.nextafter(guess, np.float16(-np.inf)), np.nextafter(guess, np.float16(np.inf))
    return min(neighbours, key=lambda value: abs(Fraction(float(value)) - exact))


def test_fma_rounds_once(imported):
    random = np.random.default_rng(0)
    x, y = np.float16(random.integers(33, 128, (2, 500)))  # Many products are ties, which a tiny z decides.
    z = np.float16(random.choice([2.0**-24, -(2.0**-24), 0, 0.37, -900], 500))
    exact = [Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c)) for a, b, c in zip(x, y, z, strict=True)]
    expected = np.float16([nearest_f16(value) for value in exact])
    assert (expected != np.float16(np.float32(x) * y + z)).any()
    np.testing.assert_array_equal(imported(on_floats("math.fma %x, %y, %z", "f16", "%x, %y, %z"))(x, y, z), expected)


@pytest.mark.parametrize("element", ["f32", "bf16"])
def test_an_fma_whose_product_would_round_is_refused(imported, element):
    with pytest.raises(UnsupportedError, match=r":2:1: math\.fma: the chip cannot multiply and add"):
        imported(on_floats("math.fma %x, %x, %x", element))


@pytest.mark.parametrize("exponent", [0.0, 0.5, -0.5, 1.5, -2.5, 2.0, 3.0, -3.0])
def test_pow_at_special_values(imported, exponent):
    x = np.float32([-np.inf, -2, 0, 1, 2, np.inf, np.nan])
    body = f"%e = arith.constant dense<{exponent}> : tensor<7xf32> %r = math.powf %x, %e : tensor<7xf32>"
    with np.errstate(all="ignore"):
        expected = np.float_power(x, np.full(7, exponent))
    np.testing.assert_allclose(imported(function("%x: tensor<7xf32>", "tensor<7xf32>", body))(x), expected, 1e-6)


def test_an_integer_power_is_not_approximated(imported):
    body = "%two = stablehlo.constant dense<2> : tensor<4xi32> %r = stablehlo.power %two, %x : tensor<4xi32>"
    with pytest.raises(UnsupportedError, match="a power of integers needs a constant exponent"):
        imported(function("%x: tensor<4xi32>", "tensor<4xi32>", body))


@pytest.mark.parametrize(
    ("op", "expected"), [("round", [-3, -1, 0, 1, 3, 2**23, np.inf]), ("trunc", [-2, 0, 0, 0, 2, 2**23 - 1, np.inf])]
)
def test_round_and_trunc(imported, op, expected):
    x = np.float32([-2.5, -0.5, 0.49999997, 0.5, 2.5, 2**23 - 0.5, np.inf])
    assert imported(on_floats(f"math.{op} %x"))(x).tolist() == expected


@pytest.mark.parametrize(("op", "element"), [("extui", "i32"), ("uitofp", "f16")])
def test_a_byte_is_widened_without_its_sign(imported, op, element):
    kind = f"tensor<4x{element}>"
    program = imported(function("%x: tensor<4xi8>", kind, f"%r = arith.{op} %x : tensor<4xi8> to {kind}"))
    assert program(np.int8([-128, -1, 0, 127])).tolist() == [128, 255, 0, 127]


def test_another_rounding_mode_is_refused(imported):
    body = "%r = arith.truncf %x toward_zero : tensor<4xf32> to tensor<4xf16>"
    with pytest.raises(UnsupportedError, match=r"arith\.truncf: cubeline rounds only to nearest even"):
        imported(function("%x: tensor<4xf32>", "tensor<4xf16>", body))


def test_subtracting_the_lowest_integer_wraps():
    body = "%low = arith.constant dense<-2147483648> : tensor<2xi32> %r = arith.subi %x, %low : tensor<2xi32>"
    program = compile(function("%x: tensor<2xi32>", "tensor<2xi32>", body), policy="catlass")
    assert program.run(np.int32([-1, 0])).tolist() == [2**31 - 1, -(2**31)]


@pytest.mark.parametrize("operands", ["%x, %w", "%w, %x", "%w, %w"])
def test_a_weight_of_one_value_costs_one_product(operands):
    kind = "tensor<256x256xf32>"
    body = f"%w = arith.constant dense<1.5> : {kind} %r = stablehlo.dot {operands} : ({kind}, {kind}) -> {kind}"
    program = compile(function(f"%x: {kind}", kind, body), policy="catlass")
    assert program.profile().cycles <= compile(Matmul(256, 256, 256, dtype="f32"), policy="catlass").profile().cycles


@pytest.mark.parametrize("weight", ["%wide", "%scaled"])
def test_a_constant_int8_weight_stays_int8(imported, weight):
    w, x = np.arange(-32, 32, dtype=np.int8).reshape(8, 8), np.eye(8, dtype=ml_dtypes.bfloat16)
    kind = "tensor<8x8xbf16>"
    body = f"""%w = stablehlo.constant dense<"0x{w.tobytes().hex()}"> : tensor<8x8xi8>
      %wide = stablehlo.convert %w : (tensor<8x8xi8>) -> {kind}
      %scale = stablehlo.constant dense<0.5> : {kind}
      %scaled = stablehlo.multiply %wide, %scale : {kind}
      %r = stablehlo.dot %x, {weight} : ({kind}, {kind}) -> {kind}"""
    program = imported(function(f"%x: {kind}", kind, body))
    constants = [op.result.type for op in program.module.walk() if op.name == "arith.constant"]
    assert [str(constant.element_type) for constant in constants] == ["i8"]
    np.testing.assert_array_equal(program(x).astype(float), w * (0.5 if weight == "%scaled" else 1))


def test_memrefs_are_copied_and_followed_into_calls(imported):
    kind = "memref<2x2xf32>"
    program = imported(f"""
        func.func private @square(%a: {kind}, %c: {kind}) {{
          linalg.matmul ins(%a, %a : {kind}, {kind}) outs(%c : {kind})
          return
        }}
        func.func @main(%a: {kind}, %c: {kind}) {{
          memref.copy %a, %c : {kind} to {kind}
          call @square(%a, %c) : ({kind}, {kind}) -> ()
          return
        }}""")
    a = np.float32([[1, 2], [3, 4]])
    np.testing.assert_array_equal(program(a, np.zeros_like(a)), a + a @ a)
