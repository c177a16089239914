"""Each type and mode on ragged shapes, against plain NumPy."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from cubeline.compiler import (
    InputError,
    Matmul,
    ScheduleError,
    UnsupportedError,
    chip_named,
    compile,
    compress_sparse,
    quantize,
    quantize_mx,
)

A2, A5 = (chip_named(soc).replace(cube_cores=3) for soc in ("910B2", "950PR"))
SMALL_TILES = {"l1": (64, 128, 128), "l0": (64, 64, 64)}
FP8, FP4 = ("f8e4m3", "f8e5m2"), ("f4e2m1", "f4e1m2")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def wide(array):
    return array.astype(np.float64)


def program(problem, chip, **pins):
    return compile(problem, chip, "catlass", **pins)


@pytest.mark.parametrize(
    ("chip", "a_type", "b_type", "layouts"),
    [
        *((A2, "i4", "i4", layouts) for layouts in ("row row", "row col", "nz nz")),
        *((A5, a, b, "row col") for a, b in itertools.product(FP8, FP8)),
        (A5, "f8e4m3", "f8e5m2", "col row"),
        (A5, "hif8", "hif8", "zn nz"),
    ],
)
def test_narrow_types_are_exact_on_small_integers(chip, a_type, b_type, layouts, random):
    a, b = random.integers(-8, 8, (2, 77, 333)), random.integers(-8, 8, (333, 139))
    layout_a, layout_b = layouts.split()
    problem = Matmul(
        77, 139, 333, dtype=a_type, dtype_b=b_type, layout_a=layout_a, layout_b=layout_b, batch=2, shared="b"
    )
    assert np.array_equal(program(problem, chip, **SMALL_TILES).run(a, b), a @ b)


@pytest.mark.parametrize(("chip", "bits"), [(A2, 11), (A5, 10)])
def test_hf32_rounds_its_inputs_and_is_faster(chip, bits, random):
    a, b = random.standard_normal((70, 99), np.float32), random.standard_normal((99, 45), np.float32)

    def rounded(array):
        mantissa, exponent = np.frexp(wide(array))
        return np.ldexp(np.rint(np.ldexp(mantissa, bits + 1)), exponent - bits - 1)

    got = program(Matmul(70, 45, 99, dtype="f32", mode="hf32"), chip).run(a, b)
    assert np.abs(got - rounded(a) @ rounded(b)).max() < 1e-4 < 1e-3 < np.abs(got - wide(a) @ b).max()
    fast, exact = (
        program(Matmul(512, 512, 512, dtype="f32", mode=x), chip).profile().cycles for x in ("hf32", "plain")
    )
    assert fast < exact


@pytest.mark.parametrize(
    ("types", "options", "pins"),
    [
        *(
            (types, {"layout_b": "col"}, SMALL_TILES)
            for kinds in (FP8, FP4)
            for types in itertools.product(kinds, kinds)
        ),
        (FP8, {"layout_a": "col", "layout_c": "col"}, {}),
        (FP4, {"layout_a": "col"}, {**SMALL_TILES, "split_k": 2}),
    ],
)
def test_mx(types, options, pins, random):
    a, a_scales = quantize_mx(random.standard_normal((83, 300)) * 2.0 ** random.integers(-4, 4, 300), types[0], axis=-1)
    b, b_scales = quantize_mx(
        random.standard_normal((300, 141)) * 2.0 ** random.integers(-4, 4, 141), types[1], axis=-2
    )
    expected = (wide(a) * wide(a_scales).repeat(32, axis=1)) @ (wide(b) * wide(b_scales).repeat(32, axis=0))
    problem = Matmul(83, 141, 320, dtype=types[0], dtype_b=types[1], mode="mx", **options)
    got = program(problem, A5, **pins).run(a, b, a_scales, b_scales)
    assert np.abs(got - expected).max() < 1e-5 * np.abs(expected).max()


def test_mx_scales_too_far_apart_for_one_copy(random):
    a, a_scales = quantize_mx(random.standard_normal((3, 128)), "f4e2m1", axis=-1)
    b, b_scales = quantize_mx(random.standard_normal((128, 32790)), "f4e2m1", axis=-2)
    expected = (wide(a) * wide(a_scales).repeat(32, axis=1)) @ (wide(b) * wide(b_scales).repeat(32, axis=0))
    problem = Matmul(3, 32790, 128, dtype="f4e2m1", mode="mx", layout_b="col")
    assert np.array_equal(program(problem, A5).run(a, b, a_scales, b_scales), expected)


@pytest.mark.parametrize(("layout", "pins"), [("col", {}), ("zn", SMALL_TILES), ("col", {"stream_k": True})])
def test_sparse(layout, pins, random):
    a = random.integers(-128, 128, (75, 332))
    is_kept = random.permuted(np.tile([1, 1, 0, 0], (83, 150, 1)), axis=2).swapaxes(1, 2).reshape(332, 150)
    b = random.integers(-128, 128, (332, 150)) * is_kept * (random.random((332, 150)) < 0.8)
    problem = Matmul(75, 150, 332, dtype="i8", mode="sparse", layout_b=layout)
    assert np.array_equal(program(problem, A2, **pins).run(a, *compress_sparse(b)), a @ b)


@pytest.mark.parametrize("pins", [{}, SMALL_TILES, {"split_k": 2}, {"local_c": True}])
@pytest.mark.parametrize(("chip", "out"), [(A2, "f16"), (A2, "i8"), (A5, "bf16")])
def test_fixpipe_scales_give_one_result_on_any_schedule(chip, out, pins, random):
    a, b, bias = (random.integers(-8, 8, shape) for shape in ((90, 200), (200, 301), 301))
    scales = random.uniform(0.01, 0.3, 301).astype(np.float32)
    values = np.maximum(a @ b + bias, 0).astype(np.float32) * (scales.view(np.uint32) >> 13 << 13).view(np.float32)
    expected = (
        np.rint(values).clip(max=127) if out == "i8" else values.astype({"f16": "f2"}.get(out, ml_dtypes.bfloat16))
    )
    problem = Matmul(90, 301, 200, dtype="i8", out_dtype=out, scale="channel", fixpipe_scale=True, bias=True, relu=True)
    compiled = program(problem, chip, **pins)
    assert np.array_equal(compiled.run(a, b, scales, bias), expected)
    assert ("vector.strided mul" in str(compiled.module)) == ("split_k" in pins)


@pytest.mark.parametrize(("split_k", "layout"), [(1, "row"), (2, "row"), (1, "col")])
def test_fixpipe_scales_saturate_on_any_schedule(split_k, layout):
    problem = Matmul(2, 3, 512, dtype="i8", scale="channel", fixpipe_scale=True, layout_c=layout)
    compiled = program(problem, A2, split_k=split_k)
    arrays = np.full((2, 512), 100) * [[1], [-1]], np.full((512, 3), 100), [1, 2**-6, 2**-10]
    expected = [[65504, 65504, 5000], [-65504, -65504, -5000]]
    assert compiled.run(*arrays).tolist() == compiled.reference(*arrays).tolist() == expected


@pytest.mark.parametrize("chip", [A2, A5])
def test_an_ordinary_scale_keeps_all_its_bits(chip, random):
    a, b = random.integers(-8, 8, (259, 70)), random.integers(-8, 8, (70, 277))
    rows, cols = random.random(259, np.float32), random.random(277, np.float32)
    problem = Matmul(259, 277, 70, dtype="i8", out_dtype="f32", scale="token_channel")
    got = program(problem, chip, l1=(256, 128 if chip is A2 else 256, 128)).run(a, b, rows, cols)
    assert np.array_equal(got, (a @ b).astype(np.float32) * cols * rows[:, None])


@pytest.mark.parametrize("out", ["u8", "i8", "f8e4m3", "f8e5m2", "hif8"])
def test_narrow_outputs(out, random):
    a, b = random.integers(-4, 4, (37, 50)), random.integers(-4, 4, (50, 43))
    got = program(Matmul(37, 43, 50, out_dtype=out), A5).run(a, b)
    assert np.array_equal(wide(got), wide(quantize(a @ b, out)))


def test_printed_ir_keeps_the_mode(random):
    (a, s), (b, t) = (quantize_mx(random.standard_normal((64, 64)), "f4e1m2", axis=axis) for axis in (-1, -2))
    compiled = program(Matmul(64, 64, 64, dtype="f4e1m2", mode="mx", layout_c="col", bias=True), A5)
    arrays, expected = (a, b, s, t, np.ones(64)), compiled.run(a, b, s, t, np.ones(64))
    for stage in ("select", "outline", "tile", "sync"):
        again = compile(str(compiled.module_after(stage)))
        assert np.array_equal(again.run(*arrays), expected)
        assert np.allclose(again.reference(*arrays), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("chip", "options", "message"),
    [
        (A2, {"dtype": "f8e4m3"}, "cannot multiply f8e4m3 by f8e4m3; 950.* can"),
        (A5, {"dtype": "i4"}, "cannot multiply i4 by i4; 910B.* can"),
        (A5, {"dtype": "f4e2m1"}, "only in mx mode"),
        (A5, {"dtype": "i8", "mode": "sparse", "layout_b": "col"}, "in sparse mode.*910B"),
        (A2, {"dtype": "i8", "mode": "sparse", "layout_b": "col", "layout_c": "col"}, "in col layout; no chip"),
        (A2, {"dtype": "i4", "layout_a": "col"}, "cannot transpose i4"),
        (A2, {"out_dtype": "hif8"}, "cannot convert a result to hif8; 950"),
    ],
)
def test_what_a_chip_lacks_is_refused(chip, options, message):
    with pytest.raises(UnsupportedError, match=message):
        program(Matmul(64, 64, 64, **options), chip)


def test_a_bias_must_fit_its_table():
    with pytest.raises(ScheduleError, match="bt needs 2,048 bytes"):
        program(Matmul(16, 512, 64, bias=True), A2, l1=(16, 512, 64), l0=(16, 512, 32))
    assert program(Matmul(16, 512, 64, bias=True), A2, l1=(16, 512, 64)).schedule.l0[1] == 256


@pytest.mark.parametrize(
    ("options", "arrays", "message"),
    [
        ({"dtype": "i4"}, [np.full((4, 4), 8)] * 2, "values that i4 cannot"),
        ({"scale": "channel", "fixpipe_scale": True}, [np.eye(4), np.eye(4), -np.ones(4)], "positive and normal"),
        ({"dtype": "i8", "mode": "sparse", "layout_b": "col"}, [np.eye(4), *[np.full((2, 4), 3)] * 2], "0, 1 or 2"),
    ],
)
def test_values_that_a_type_lacks_are_refused(options, arrays, message):
    with pytest.raises(InputError, match=message):
        program(Matmul(4, 4, 4, **options), A2).run(*arrays)


def test_the_bias_table_covers_the_n_that_a_transposed_4_bit_b_pads_to():
    problem = Matmul(1, 1, 64, dtype="f4e2m1", mode="mx", bias=True)
    arrays = np.ones((1, 64)), np.ones((64, 1)), np.ones((1, 2)), np.ones((2, 1)), [3]
    assert program(problem, A5, l1=(32, 32, 64), l0=(32, 32, 64)).run(*arrays) == 67
