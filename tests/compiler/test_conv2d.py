import itertools
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import CapacityError, Conv2d, CubelineError, ScheduleError, chip_named, compile
from cubeline.compiler.cli import main

A2, A5 = (chip_named(soc).replace(cube_cores=3) for soc in ("910B2", "950PR"))
TILES = {"l1": (32, 48, 96), "l0": (32, 48, 32)}


def convolved(x, w, conv):
    """One tap at a time."""
    x = np.pad(x, ((0, 0), (0, 0), conv.padding[:2], conv.padding[2:]))
    sizes = [x.shape[2 + i] - (conv.kernel[i] - 1) * conv.dilation[i] for i in range(2)]
    total = 0
    for i, j in itertools.product(*map(range, conv.kernel)):
        shifted = x[:, :, i * conv.dilation[0] :, j * conv.dilation[1] :][:, :, : sizes[0], : sizes[1]]
        total += np.einsum("nchw,fc->nfhw", shifted[:, :, :: conv.stride[0], :: conv.stride[1]], w[:, :, i, j])
    return total


def im2col_destinations(program):
    return {op.dst.type.memory_space.data for op in program.module.walk() if op.name == "cube.load_im2col"}


@pytest.mark.parametrize(
    ("conv", "chip", "pins"),
    [
        (Conv2d(2, 19, 14, 13, 35, 3, padding=1, out_dtype="f32"), A2, {}),
        (Conv2d(1, 3, 37, 41, 20, 7, stride=2, padding=3, dtype="f32"), A5, TILES),
        (Conv2d(1, 70, 12, 17, 33, (2, 3), stride=(1, 3), dilation=(3, 2), dtype="i8"), A2, TILES),
        (Conv2d(3, 40, 9, 9, 17, 3, padding=(0, 2, 1, 0), dtype="f8e4m3"), A5, {**TILES, "split_k": 3}),
        (Conv2d(2, 24, 10, 10, 40, 3, dtype="bf16", out_dtype="f32"), A2, {**TILES, "stream_k": True}),
        (Conv2d(1, 24, 10, 10, 70, 3, out_dtype="f32"), A2, {**TILES, "resident": "b"}),
        (Conv2d(1, 300, 5, 20, 9, 1, padding=(6, 2), stride=(2, 1), out_dtype="f32"), A2, TILES),
        (Conv2d(1, 2, 34, 34, 5, 17, stride=17, dtype="f32", mode="hf32"), A2, {}),
        (Conv2d(1, 1, 1, 1, 1, 1), A2, {}),
        (Conv2d(2, 20, 40, 21, 40, 3, stride=(2, 1), padding=(3, 9, 1, 1), dtype="i8"), A5, TILES),
        (Conv2d(2, 20, 9, 9, 40, 3, out_dtype="f32"), A5, {**TILES, "pad": ("none", "nz", "nd")}),
    ],
    ids=lambda value: str(value.problem) if isinstance(value, Conv2d) else "",
)
def test_values(conv, chip, pins):
    random = np.random.default_rng(0)
    x, w = (random.integers(-4, 5, shape) for shape in conv.argument_shapes)
    program = compile(conv, chip, "catlass", **pins)
    assert np.array_equal(program.run(x, w), convolved(x, w, conv))
    assert im2col_destinations(program) == {"l0a"}


@pytest.mark.parametrize("chip", [A2, A5])
def test_scale_bias_and_relu_go_by_filter_and_survive_printing(chip):
    conv, random = Conv2d(2, 5, 9, 8, 21, 3, scale="channel", bias=True, relu=True), np.random.default_rng(0)
    x, w, scale, bias = arrays = [random.integers(-3, 4, shape) for shape in conv.argument_shapes]
    expected = np.maximum(convolved(x, w, conv) * scale[:, None, None] + bias[:, None, None], 0)
    program = compile(str(compile(conv, chip, "catlass").module))
    assert np.array_equal(program.run(*arrays), expected)
    assert np.array_equal(program.reference(*arrays), expected)


def test_an_infinity_reaches_only_its_own_outputs():
    x = np.ones((1, 3, 5, 5))
    x[0, 0, 0, 0] = np.inf
    got = compile(Conv2d(1, 3, 5, 5, 1, 3, padding=1), A2, "catlass").run(x, np.ones((1, 3, 3, 3)))
    assert np.argwhere(~np.isfinite(got[0, 0])).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_bias_and_relu_stay_on_the_cube_core():
    conv, random = Conv2d(2, 5, 9, 8, 21, 3, bias=True, relu=True), np.random.default_rng(0)
    x, w, bias = arrays = [random.integers(-3, 4, shape) for shape in conv.argument_shapes]
    program = compile(conv, A2, "catlass")
    assert np.array_equal(program.run(*arrays), np.maximum(convolved(x, w, conv) + bias[:, None, None], 0))
    assert not {"vector.add", "vector.max"} & {op.name for op in program.module.walk()}


@pytest.mark.parametrize("name", ["torch_conv", "jax_conv_nhwc"])
def test_an_exported_convolution_has_its_image_in_l0a(name):
    text = (Path(__file__).parents[1] / "passes" / "importing" / "inputs" / f"{name}.mlir").read_text()
    assert im2col_destinations(compile(text, policy="catlass")) == {"l0a"}


def test_the_image_cannot_be_pinned_to_b():
    with pytest.raises(ScheduleError, match="the image is A"):
        compile(Conv2d(1, 8, 8, 8, 8, 3), transposed=False)


@pytest.mark.parametrize(
    ("conv", "chip", "message"),
    [
        (Conv2d(1, 1, 2, 300, 1, 1, padding=(0, 200, 0, 0)), A2, "pixels into its patch"),
        (Conv2d(1, 1, 400, 3, 1, 1, stride=(20, 1)), A5, "multiple of 16 pixels"),
        (Conv2d(1, 1, 70, 70, 1, 70), A2, "along K in its patch"),
    ],
)
def test_what_the_load_cannot_address_is_refused(conv, chip, message):
    with pytest.raises(ScheduleError, match=message):
        compile(conv, chip, "catlass")


def stored(name):
    return (Path(__file__).parents[1] / "stored" / name).read_text()


@pytest.mark.parametrize(
    ("name", "conv", "l1"),
    [
        ("conv2d_scheduled.mlir", Conv2d(1, 20, 9, 9, 40, 3, padding=1, bias=True), (48, 32, 96)),
        # Its 512 biases are too many for the bias table, so it is scheduled anew.
        ("conv2d_many_filters_scheduled.mlir", Conv2d(1, 4, 4, 4, 512, 3, padding=1, bias=True), None),
    ],
)
def test_a_schedule_stored_with_the_image_as_b_is_mirrored(name, conv, l1):
    program, random = compile(stored(name), policy="catlass"), np.random.default_rng(0)
    x, w, bias = arrays = [random.integers(-2, 3, shape) for shape in conv.argument_shapes]
    assert np.array_equal(program.run(*arrays), convolved(x, w, conv) + bias[:, None, None])
    assert im2col_destinations(program) == {"l0a"}
    assert l1 in (None, program.plan().steps[0].schedule.l1)


def test_a_kernel_stored_with_the_image_in_l0b_opens_and_gets_a_finding():
    program = compile(stored("conv2d_lowered.mlir"))
    [finding] = (each for each in program.check() if each.place.op.name == "cube.load_im2col")
    assert "writes l0b" in finding.message
    assert "make it again" in finding.advice
    assert program.profile().cycles > 0


def test_rows_too_long_for_l1_are_refused():
    with pytest.raises(CapacityError, match="l1 needs"):
        compile(Conv2d(1, 8, 1, 20000, 8, (1, 5)), policy="catlass")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"stride": (1, 2, 3)}, "stride takes 2 values"), ({"scale": "token_channel"}, "scale is one of")],
)
def test_bad_fields(options, message):
    with pytest.raises(CubelineError, match=message):
        Conv2d(1, 1, 8, 8, 1, 3, **options)


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("1x5x12x12 --filters 8x3x3 --stride 2 --padding 1 --bias", 0, "conv 3×3 stride 2×2 on 5×12×12"),
        ("1x5x12x12", 2, "needs --filters"),
        ("1x5x12x12 --filters 8x3x3 --layout-a col", 2, "--layout-a describes a matmul"),
        ("8x8x8 --stride 2", 2, "--stride describes a convolution"),
    ],
)
def test_command_line(arguments, status, text, capsys):
    assert bool(main(["run", *arguments.split()])) == bool(status)
    assert text in "".join(capsys.readouterr())
