"""The corners of Mmad's and Fixpipe's arithmetic, and the fields that they refuse."""

import numpy as np
import pytest

MMAD = "cube.mmad %a, %b into %c m({m}) n(16) k({k}) accumulate({accumulate}) {fields} : {{a}}, {{b}} into {{c}}"


def parameter(scale, offset=0, shift=0, signed=True):
    fields = (shift - 1 | 16) << 32 if shift else 0
    return int(np.float32(scale).view(np.uint32)) | fields | (offset & 511) << 37 | signed << 46


@pytest.fixture
def fixpipe(Bench):
    def convert(sums, dtype, fields, arch="2201"):
        source = "f32" if sums.dtype == np.float32 else "i32"
        text = f"cube.fixpipe %c to %out rows(1) cols({len(sums)}) src_stride(16) dst_stride(16) {fields}"
        bench = Bench(arch, text + " : {c} to {out}", c=f"{source} l0c", out=f"{dtype} gm").run(c=sums)
        return bench.bytes("out").view({"i8": "i1", "f16": "f2", "f32": "f4"}.get(dtype, "u1"))[: len(sums)].tolist()

    return convert


def test_a_scale_loses_its_low_13_bits(fixpipe):
    assert fixpipe(np.float32([1]), "f32", f"scale({parameter(1 + 2**-10 + 2**-11)})", "3510") == [1 + 2**-10]


def test_bytes_round_to_even_clamp_to_9_bits_and_then_take_the_offset(fixpipe):
    sums = np.float32([1, 3, 5, 9000, -9000, np.nan])
    assert fixpipe(sums, "i8", f"scale({parameter(0.5, offset=-200)})") == [-128, -128, -128, 55, -128, -128]
    assert fixpipe(sums, "u8", f"scale({parameter(0.5, offset=10, signed=False)})") == [10, 12, 12, 255, 0, 10]


def test_relu_comes_before_the_offset(fixpipe):
    assert fixpipe(np.int32([-7, 7]), "i8", f"scale({parameter(1, offset=-3)}) relu") == [-3, 4]


def test_only_2201_shifts(fixpipe):
    sums, fields = np.int32([1000, -1001, 2**30]), f"scale({parameter(0.5, shift=3)})"
    assert fixpipe(sums, "f16", fields) == [62.5, -63, 16384]
    assert fixpipe(sums, "f16", fields, "3510") == [500, -500.5, 65504]


def test_floats_keep_infinities_and_nans(fixpipe):
    got = fixpipe(np.float32([1e9, -np.inf, np.nan]), "f16", "relu")
    assert np.array_equal(got, [np.inf, 0, np.nan], equal_nan=True)


def test_hybrid_rounding_is_unbiased_where_hif8_is_coarse(fixpipe):
    low_bits = np.arange(16, dtype=np.uint32) * 1024 + 512
    sums, one = (np.float32(17).view(np.uint32) + low_bits).view(np.float32), f"scale({parameter(1)})"
    assert set(fixpipe(sums, "hif8", one, "3510")) == {0x40}
    assert sorted(fixpipe(sums, "hif8", f"{one} hybrid", "3510")) == [0x40] * 12 + [0x41] * 4


def test_an_odd_last_panel_of_bytes_stays_16_wide(Bench, fractals):
    sums = np.arange(16 * 48, dtype=np.int32).reshape(16, 48) % 100
    text = f"cube.fixpipe %c to %out rows(16) cols(48) src_stride(16) dst_stride(16) scale({parameter(1)}) nz"
    bench = Bench("2201", text + " : {c} to {out}", c="i32 l0c", out="i8 l1").run(c=fractals(sums, 16))
    assert bench.holds("out", np.concatenate([sums[:, :32].flat, sums[:, 32:].flat, [-1] * 256]).astype(np.int8))


@pytest.mark.parametrize(
    ("fields", "parts"), [("dual(cols)", {0: np.s_[:16], 1: np.s_[16:]}), ("second", {1: np.s_[:]})]
)
def test_which_ub_gets_which_columns(fields, parts, Bench, fractals):
    sums = np.arange(16 * 32, dtype=np.float32).reshape(16, 32)
    text = f"cube.fixpipe %c to %out rows(16) cols(32) src_stride(16) dst_stride({32 // len(parts)}) {fields}"
    bench = Bench("3510", text + " : {c} to {out}", c="f32 l0c", out="f32 ub").run(c=fractals(sums, 16))
    assert all(bench.holds("out", sums[:, columns], core) for core, columns in parts.items())


@pytest.mark.parametrize(
    ("arch", "fields", "bits", "expected"),
    [("2201", "hf32", 11, [0, 2]), ("3510", "hf32", 10, [0, 2]), ("3510", "hf32 ties_away", 10, [1, 2])],
)
def test_hf32_rounds_ties(arch, fields, bits, expected, Bench, fractals):
    a = np.float32([[1 + 0.5 * 2**-bits], [1 + 1.5 * 2**-bits]])
    bench = Bench(arch, MMAD.format(m=2, k=1, accumulate=0, fields=fields), a="f32 l0a", b="f32 l0b", c="f32 l0c")
    sums = bench.run(a=fractals(a, 8), b=np.float32([1])).bytes("c").view(np.float32)
    assert ((sums[[0, 16]] - 1) * 2**bits).tolist() == expected


@pytest.mark.parametrize(("arch", "fields"), [("2201", ""), ("3510", ""), ("3510", "no_gemv")])
def test_one_row_is_read_as_a_vector(arch, fields, Bench, fractals):
    a, b = np.arange(40, dtype=np.float16)[None], np.arange(640, dtype=np.float16).reshape(16, 40) % 7
    bench = Bench(arch, MMAD.format(m=1, k=40, accumulate=0, fields=fields), a="f16 l0a", b="f16 l0b", c="f32 l0c")
    assert bench.run(a=fractals(a, 16) if fields else a, b=fractals(b, 16)).holds("c", np.float32(a) @ b.T)


@pytest.mark.parametrize(("accumulate", "start"), [(0, np.arange(16)), (1, 2**31 - 2)])
def test_a_sum_starts_from_the_bias_or_from_l0c_and_saturates(accumulate, start, Bench):
    text = MMAD.format(m=16, k=32, accumulate=accumulate, fields="bias(%t : {t})")
    bench = Bench("2201", text, a="i8 l0a", b="i8 l0b", c="i32 l0c", t="i32 bt")
    bench.run(a=np.ones(512, "i1"), b=np.ones(512, "i1"), c=np.full(256, 2**31 - 2, "i4"), t=np.arange(16, dtype="i4"))
    assert bench.holds("c", np.broadcast_to(np.minimum(start + 32, 2**31 - 1), (16, 16)).astype("i4"))


def test_mx_needs_a_k_of_whole_scale_fractals(Bench):
    text = MMAD.format(m=16, k=96, accumulate=0, fields="a_scales(%s : {s}) b_scales(%t : {t})")
    bench = Bench("3510", text, a="f8e5m2 l0a", b="f8e5m2 l0b", c="f32 l0c", s="e8m0 l0a_mx", t="e8m0 l0b_mx")
    assert bench.broken_limits == ["k"]


@pytest.mark.parametrize(
    ("fields", "broken"),
    [
        ("rows(3) cols(32) src_stride(16) dst_stride(32) dual(rows)", "rows"),
        ("rows(2) cols(48) src_stride(16) dst_stride(32) dual(cols)", "cols"),
        ("rows(2) cols(8) src_stride(16) dst_stride(12)", "dst_stride in bytes"),
        ("rows(8) cols(16) src_stride(16) dst_stride(8) unit_flag(0) row_step(2) dn", "row_step under the unit flag"),
    ],
)
def test_fixpipe_limits(fields, broken, Bench):
    bench = Bench("3510", f"cube.fixpipe %c to %out {fields} : {{c}} to {{out}}", c="f32 l0c", out="f32 ub")
    assert bench.broken_limits == [broken]
