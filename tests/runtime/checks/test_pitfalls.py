"""Faults that users of other Ascend compilers have reported. Each test cites its report."""

import re
from itertools import product

import numpy as np
import pytest
from cubeline.compiler import CapacityError, CheckError, Fault, InputError, Matmul, ScheduleError, chip_named, compile
from cubeline.compiler.driver.parsing import parse
from cubeline.dialects.machine import dtype_named

TARGETS = "910B2", "950PR_9589"
LAYOUTS = list(product(("row", "col"), repeat=2))
PLAIN = {"policy": "catlass", "template": "Common", "pad": ("none",) * 3}


def operands_of(matmul):
    random, dtype = np.random.default_rng(0), dtype_named(matmul.dtype).numpy
    return [random.integers(-3, 4, shape).astype(dtype) for shape in matmul.argument_shapes]


def assert_exact(matmul, target="910B2", **pins):
    """`run` starts with NaN in all memory, and checks that no buffers overlap and that all flags end lowered."""
    a, b, *bias = operands_of(matmul)
    got = compile(matmul, target, **pins).run(a, b, *bias)
    np.testing.assert_array_equal(got, a.astype(int) @ b.astype(int) + sum(bias))


@pytest.mark.parametrize("target", TARGETS)
def test_a_ragged_last_k_tile(target):
    """tile-ai/tilelang-ascend issue 1341."""
    assert_exact(Matmul(64, 128, 200), target, l1=(64, 128, 128), **PLAIN)
    assert_exact(Matmul(32, 32, 80, dtype="i8"), target, l1=(32, 32, 64), **PLAIN)
    with pytest.raises(ScheduleError, match=r"multiples of \(16, 16, 32\)"):
        compile(Matmul(32, 32, 80, dtype="i8"), target, l1=(32, 32, 48), **PLAIN)


def test_a_k_that_is_rounded_up_over_padding(example):
    """The same report: the cube summed 80 values of K for a tail of 72."""
    one_short_tile = ("200", "56"), ("k(%depth)", "k(%side)")
    assert example(one_short_tile[0]).check() == []
    assert [finding.fault for finding in example(*one_short_tile).check()] == [Fault.UNWRITTEN]


@pytest.mark.parametrize(
    ("dtype", "layout_a", "layout_b"),
    [(dtype, a, b) for dtype in ("i8", "f32", "i4") for a, b in LAYOUTS if (dtype, a) != ("i4", "col")],
)
def test_the_width_of_a_fractal_follows_the_type(dtype, layout_a, layout_b):
    """tile-ai/tilelang-ascend issue 1395."""
    matmul = Matmul(48, 96, 256, dtype=dtype, layout_a=layout_a, layout_b=layout_b)
    assert_exact(matmul, l1=(64, 128, 256), l0=(64, 128, 128), stages=(2, 1, 1), **PLAIN)


@pytest.mark.parametrize(("layout_a", "layout_b"), LAYOUTS)
@pytest.mark.parametrize("target", TARGETS)
def test_f32_in_every_layout(target, layout_a, layout_b):
    """tile-ai/tilelang-ascend issue 1396."""
    for sizes in (16, 16, 16), (24, 40, 36):
        assert_exact(Matmul(*sizes, dtype="f32", layout_a=layout_a, layout_b=layout_b), target, policy="catlass")


def test_a_2d_load_cannot_transpose_f32(example):
    load = "cube.load_2d %b1 to %b0 fractals(%c1) src_stride(%c1) dst_stride(%c1)"
    with pytest.raises(InputError, match=r"53:7: .* transposes only 16-bit types, not f32"):
        example(("f16", "f32"), ("cube.load %b1 to %b0 lines(%side) depth(%depth) src_stride(%side)", load))


def test_fixpipe_reads_l0c_with_the_stride_that_mmad_wrote(example, operands):
    """hw-native-sys/pypto issue 2470."""
    assert_exact(Matmul(80, 64, 64, dtype="i8"), l1=(64, 64, 64), **PLAIN)
    sixteen_rows = ("128x", "16x"), ("of %c2", "of %c1"), ("%a1 lines(%side)", "%a1 lines(%c16)")
    sixteen_rows += ("m(%side)", "m(%c16)"), ("rows(%side)", "rows(%c16)")
    sixteen_rows += (("sync.wait MTE1 to M event(%half)", "sync.wait MTE1 to M event(%half) sync.barrier on(M)"),)
    a, b = operands[0][:16], operands[1]
    right = example(*sixteen_rows, ("cols(%side) src_stride(%side)", "cols(%side) src_stride(%c16)"))
    np.testing.assert_array_equal(right.run(a, b), a.astype(int) @ b.astype(int))
    wrong = example(*sixteen_rows)
    assert (wrong.run(a, b, check=False) == right.run(a, b)).all(0).tolist() == [True] * 16 + [False] * 48
    with pytest.raises(CheckError, match="unwritten bytes of %sums"):
        wrong.run(a, b)


def test_quantised_halves_round_to_even():
    """tile-ai/tilelang-mlir-ascend pull 49."""
    a, b = np.eye(16, 32, dtype=np.int8), np.tile(np.array([1, 3, 5, -1], np.int8), (32, 8))
    by_tensor, by_channel = (
        compile(Matmul(16, 32, 32, dtype="i8", out_dtype="i8", scale=x), policy="catlass")
        for x in ("tensor", "channel")
    )
    assert by_tensor.run(a, b, np.float32(0.5)).tolist() == [[0, 2, 2, 0] * 8] * 16
    scales = np.arange(32, dtype=np.float32) / 2
    np.testing.assert_array_equal(by_channel.run(a, b, scales), np.rint(b[:16] * scales))
    with pytest.raises(InputError, match=r"shape \(16,\)"):
        by_channel.run(a, b, scales[:16])


def test_fixpipe_truncates_a_scale():
    a, b = np.eye(16, 32, dtype=np.int8), np.ones((32, 32), np.int8)
    program = compile(Matmul(16, 32, 32, dtype="i8", scale="channel", fixpipe_scale=True), policy="catlass")
    assert (program.run(a, b, np.full(32, 0.1, np.float32)) == 0.0999755859375).all()
    assert (program.run(a, b, np.full(32, 1 + 2**-10 - 2**-20, np.float32)) == 1).all()


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("k", [32, 64, 96, 256])
def test_synchronisation_ends_with_few_tiles_and_idle_cores(k, bias):
    """hw-native-sys/PTOAS issue 112."""
    for split_k in {1, k // 32}:
        assert_exact(
            Matmul(32, 32, k, dtype="f32", bias=bias), policy="catlass", l1=(32, 32, 32), split_k=split_k, cores=12
        )


def test_a_removed_set_is_reported_with_its_pipe_and_event():
    text = str(compile(Matmul(32, 32, 96, dtype="f32"), l1=(32, 32, 32), **PLAIN).module)
    findings = compile(re.sub(".*sync.set MTE1 to M .*", "", text)).check()
    assert [(x.fault, x.place.pipe, x.message) for x in findings] == [
        (Fault.DEADLOCK, "M", "waits for ever for event 0 from MTE1 to M")
    ]


def test_double_buffering_keeps_its_overlap():
    """tile-ai/tilelang-ascend issue 110."""
    tiles = {"l1": (128, 256, 64), "l0": (128, 256, 64), "preload": False}
    one, two = (compile(Matmul(128, 256, 1024), stages=(n, n, 1), **tiles, **PLAIN) for n in (1, 2))
    timed = list(two.profile().instructions())
    loads, mmads = ([x for x in timed if x.op.name == name] for name in ("dma.nd2nz", "cube.mmad"))
    assert all(any(x.start < mmad.end and mmad.start < x.end for x in loads) for mmad in mmads[:-2])
    assert not any(x.op.name == "sync.barrier" and x.pipe == "S" for x in timed)
    assert two.profile().cycles < one.profile().cycles


@pytest.mark.parametrize("target", TARGETS)
def test_l0b_is_never_overfilled(target):
    """tile-ai/tilelang-ascend pull 1312, and hw-native-sys/pypto issue 2633."""
    matmul, tiles = Matmul(64, 512, 128), {"l1": (64, 256, 128), "l0": (64, 256, 128)}
    assert_exact(matmul, target)
    assert_exact(matmul, target, stages=(2, 1, 1), **tiles, **PLAIN)
    with pytest.raises(CapacityError, match=r"(?s)l0b needs 131,072 bytes .* has 65,536.* fits"):
        compile(matmul, target, stages=(2, 2, 1), **tiles, **PLAIN)


def test_an_overflow_lists_the_buffers_the_capacity_and_a_size_that_fits(vector_kernel):
    """triton-lang/triton-ascend issue 302."""
    tile = "%tile = dma.alloc %c{} address(%c512) slots(2) : UB"
    listed = r"ub needs 262,656 bytes and 910B2 has 196,608: u 256 .* tile 262,144 .* at most 24,512 elements"
    with pytest.raises(CapacityError, match=listed):
        vector_kernel(tile.format(128 * 256))
    vector_kernel(tile.format(24_512))


def test_linalg_matmul_widens_and_adds_to_its_outs():
    """xdslproject/xdsl pull 3903."""
    for narrow, wide in ("f16", "f32"), ("i8", "i32"):
        factor, result = f"tensor<16x16x{narrow}>", f"tensor<16x16x{wide}>"
        text = f"""func.func @main(%a: {factor}, %b: {factor}, %c: {result}) -> {result} {{
          %d = linalg.matmul ins(%a, %b : {factor}, {factor}) outs(%c : {result}) -> {result}
          return %d : {result}
        }}"""
        a, b, c = np.random.default_rng(0).integers(-100, 100, (3, 16, 16))
        np.testing.assert_array_equal(compile(str(parse(text))).run(a, b, c), a @ b + c)


@pytest.mark.parametrize(("sizes", "cycles"), [((16, 16, 16), 1), ((30, 40, 70), 30)])
def test_an_mmad_takes_the_cycles_counted_by_hand(sizes, cycles):
    """scalesim-project/SCALE-Sim issue 125."""
    ideal = chip_named("910B2").replace(mmad_gap_cycles=0, mmad_latency=0)
    report = compile(Matmul(*sizes), ideal, l1=(32, 48, 80), l0=(32, 48, 80), **PLAIN).profile()
    (mmad,) = (x for x in report.instructions() if x.op.name == "cube.mmad")
    assert mmad.end - mmad.start == pytest.approx(cycles)
    assert all(use.busy <= report.cycles for use in report.kernels[0].profile.pipes)
