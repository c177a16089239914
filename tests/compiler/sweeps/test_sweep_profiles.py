import csv
import io
from pathlib import Path

import pytest
from cubeline.compiler import InputError, Layer, Matmul, compile, sweep

PROFILE = Path(__file__).with_name("kernel_details.csv")
HEADER = "Type,Duration(us),Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats"


def profile(inputs, output, kind="MatMul", types="FLOAT16;FLOAT16", formats="ND;ND", out_type="FLOAT16", time="9"):
    """A sound matmul, and then this one."""
    text = io.StringIO()
    sound = ["MatMul", "9", '"1,2;2,3"', "FLOAT16;FLOAT16", "FORMAT_ND;FORMAT_ND", '"1,3"', "FLOAT16", "FORMAT_ND"]
    row = [kind, time, f'"{inputs}"', types, formats, f'"{output}"', out_type, "ND"]
    csv.writer(text).writerows([HEADER.split(","), sound, row])
    return text.getvalue()


def quantized(inputs, types, formats="ND;ND", out_type="FLOAT16"):
    return profile(inputs, "8,32", "QuantBatchMatmulV3", types, formats, out_type)


GROUPED = profile(
    "9,32;4,2,2,16,32;0;4,64;0;0;0;4;9",
    "9,64",
    "GroupedMatmul",
    "INT8;INT8;INT32;FLOAT;FLOAT;FLOAT16;FLOAT16;INT64;FLOAT",
    "ND;FRACTAL_NZ",
)
MX = quantized("8,64;32,64;32,1,2;;;8,1,2", "DT_FLOAT8_E4M3FN;DT_FLOAT8_E4M3FN;DT_FLOAT8_E8M0;;;DT_FLOAT8_E8M0")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (profile("8,32;32,16", "8,16"), Matmul(8, 16, 32)),
        (
            profile("8,256;256,4;2,32;2,32", "8,32", "WeightQuantBatchMatmulV2", "FLOAT16;INT32;FLOAT16;FLOAT16"),
            Matmul(8, 32, 256, dtype_b="i4", mode="weight_only", scale_group=128, offsets=True),
        ),
        (profile("8,32;16,32", "8,16"), Matmul(8, 16, 32, layout_b="col")),
        (profile("32,8;32,16", "8,16"), Matmul(8, 16, 32, layout_a="col")),
        (profile("32,8;16,32", "8,16"), Matmul(8, 16, 32, layout_a="col", layout_b="col")),
        (profile("8,32;32,16;;", "8,16", out_type="FLOAT"), Matmul(8, 16, 32, out_dtype="f32")),
        (profile("8,32;32,16;16", "8,16", types="FLOAT16;FLOAT16;FLOAT"), Matmul(8, 16, 32, bias=True)),
        (profile("2,3,8,32;2,3,32,16", "2,3,8,16", "BatchMatMulV2"), Matmul(8, 16, 32, batch=6)),
        (profile("4,8,32;32,16", "4,8,16", "BatchMatMul"), Matmul(8, 16, 32, batch=4, shared="b")),
        (profile("8,60;2,4,16,16", "8,20", formats="ND;FRACTAL_NZ"), Matmul(8, 20, 60, layout_b="nz")),
        (profile("8,60;4,2,16,16", "8,20", formats="ND;FRACTAL_NZ"), Matmul(8, 20, 60, layout_b="zn")),
        (
            profile("8,64;64,32;32;;;8", "8,32", "QuantBatchMatmulV3", "INT8;INT8;FLOAT;;;FLOAT", out_type="DT_BF16"),
            Matmul(8, 32, 64, dtype="i8", out_dtype="bf16", scale="token_channel"),
        ),
        (MX, Matmul(8, 32, 64, dtype="f8e4m3", out_dtype="f16", mode="mx", layout_b="col")),
        (
            quantized("8,64;1,4,16,32;32", "INT8;INT8;UINT64", "ND;FRACTAL_NZ_C0_32;ND"),
            Matmul(8, 32, 64, dtype="i8", out_dtype="f16", scale="channel", fixpipe_scale=True, layout_b="nz"),
        ),
        (
            quantized("8,64;64,32;32", "INT8;INT8;FLOAT", out_type="INT32"),
            Matmul(8, 32, 64, dtype="i8", out_dtype="i32"),
        ),
    ],
)
def test_shapes_give_the_matmul(read, text, expected):
    layer = read(text).layers[1]
    assert (layer.problem, layer.note) == (expected, "")


@pytest.mark.parametrize(
    ("inputs", "output", "note"),
    [
        ("32,32;32,16", "32,16", "A is square, so its layout is ambiguous; taken as row"),
        ("8,32;32,32", "8,32", "B is square, so its layout is ambiguous; taken as col"),
    ],
)
def test_a_square_operand_is_noted(read, inputs, output, note):
    assert read(profile(inputs, output)).layers[1].note == note


def test_an_assumed_routing_is_noted(read):
    layer = read(GROUPED).layers[1]
    assert layer.problem == Matmul(
        9, 64, 32, dtype="i8", out_dtype="f16", layout_b="nz", scale="token_channel", groups=4
    )
    assert layer.note == "its routing is assumed: 2 or 3 rows for each of 4 experts"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (profile("8,32;32,16", "8,16", "GroupedMatmul"), "whose weights are a list"),
        (profile("8,32;32,16", "8,16", "GroupedMatmulSwigluQuant"), "GroupedMatmulSwigluQuant is not a plain matmul"),
        (quantized("8,256;256,32;2,1;;;8,2", "INT8;INT8;FLOAT;;;FLOAT"), "scales for each block or group"),
        (quantized("8,64;2,4,16,16;32", "INT8;INT8;UINT64", "ND;FRACTAL_NZ_C0_16;ND"), "the format FRACTAL_NZ_C0_16"),
        (profile("N/A", "N/A"), "no shapes were recorded"),
        (profile("-1,32;32,16", "-1,16"), "of unknown size"),
        (profile("8,32;32,16", "8,16", types="COMPLEX64;COMPLEX64"), "the types COMPLEX64"),
        (profile("2,1,8,32;1,3,32,16", "2,3,8,16", "BatchMatMul"), "broadcast in part"),
    ],
)
def test_what_cannot_be_simulated_is_counted(read, text, reason):
    workload = read(text)
    assert [(reason in why, count) for why, count in workload.skipped.items()] == [(True, 1)]
    assert (len(workload.layers), workload.bad_rows) == (1, [])


@pytest.mark.parametrize(
    "text", [profile("8,32;33,16", "8,16"), profile("8,x;32,16", "8,16"), profile("8,32;32,16", "8,16", time="soon")]
)
def test_a_broken_row_is_reported(read, text):
    workload = read(text)
    assert (len(workload.layers), [line for line, _ in workload.bad_rows]) == (1, [3])


@pytest.mark.parametrize("decimal_mark", ".,")
def test_a_profile_saved_again_with_semicolons(read, decimal_mark):
    def saved_cell(cell):
        return cell if cell.endswith("\t") else cell.replace(".", decimal_mark)  # The tab keeps a start time as text.

    text, rows = io.StringIO(), csv.reader(PROFILE.read_text().splitlines())
    csv.writer(text, delimiter=";").writerows(map(saved_cell, row) for row in rows)
    saved, original = read(text.getvalue()), read(PROFILE.read_text())
    assert (saved.layers, saved.chip) == (original.layers, original.chip)


def test_a_kernel_that_ran_in_hf32_is_simulated_so(read):
    workload = read(PROFILE.read_text().replace("DT_BF16", "FLOAT").replace(",20,NO", ",20,YES"))
    assert [layer.problem.mode == "hf32" for layer in workload.layers] == [True, False]
    assert workload.retyped(workload.layers[0].problem, "f16") == Matmul(256, 512, 128, layout_b="col")


def test_scales_go_when_a_layer_is_widened(read):
    for text in (MX, quantized("8,64;32,64;32", "INT8;INT8;UINT64")):
        workload = read(text)
        assert workload.retyped(workload.layers[1].problem, "bf16") == Matmul(8, 32, 64, dtype="bf16", layout_b="col")


def test_a_profile_without_shapes_says_how_to_get_them(read):
    with pytest.raises(InputError, match="Level1"):
        read("Name,Type,Accelerator Core,Duration(us)\nmm,MatMul,AI_CORE,9\n")


@pytest.mark.parametrize(
    ("old", "new", "chip"),
    [
        ("", "", "910B4 at 1650 MHz"),
        ("1250.000", "625.000", "910B3 at 1650 MHz"),
        (",20,NO", ",24,NO", "910B2 at 1400 MHz"),
        ("aic_total_cycles", "other", "910B4"),
        ("Block Dim", "other", "910B2"),
    ],
)
def test_the_chip_is_inferred(read, old, new, chip):
    workload = read(PROFILE.read_text().replace(old, new))
    assert workload.chip.name == chip
    assert chip in workload.notes[0]


def test_a_profile_is_ranked_by_time_to_gain():
    result = sweep(PROFILE, "910B3", "catlass")
    assert result.rows[0].gain_us >= result.rows[1].gain_us >= 0
    forward, backward = sorted(result.rows, key=lambda row: row.layer.line)
    assert (forward.layer.count, forward.layer.measured_us, backward.layer.measured_us) == (2, 31.0, 45.25)
    problem = Matmul(256, 512, 128, dtype="bf16", layout_b="col")
    assert forward.predicted_us == compile(problem, "910B3", "vendor").profile().time_us
    assert forward.time_us <= forward.predicted_us
    assert forward.gain_us == pytest.approx(2 * 31.0 * (1 - forward.time_us / forward.predicted_us))
    assert forward.unexplained_us == 2 * (31.0 - forward.predicted_us)
    assert result.as_dict()["skipped_us"] == {"not a matmul": 2150, "FlashAttentionScore is not a plain matmul": 80}
    assert "Skipped 3 rows, measured at 2.23 ms: not a matmul (2, 2.15 ms)" in repr(result)
    assert result.workload.skipped == {"not a matmul": 2, "FlashAttentionScore is not a plain matmul": 1}
    assert f"#{result.rows.index(backward) + 1}: A is square" in repr(result)
    assert f"{forward.schedule.template} {forward.schedule.l1[0]}×" in repr(result)
    assert "inferred" not in repr(result)


def test_the_models_error_is_no_gain():
    result = sweep([Layer("slow", Matmul(64, 64, 64), count=10, measured_us=1000)], policy="vendor")
    [totals] = result.as_dict()["totals"]
    assert totals["gain_us"] == 0
    assert totals["unexplained_us"] == pytest.approx(10_000 - totals["total_us"])


def test_another_type_or_chip_is_set_against_what_was_measured():
    layer = Layer("", Matmul(512, 512, 2048), measured_us=100)
    same, narrow, slower, _ = sweep([layer], ["910B2", "910B4"], "vendor", dtype=["f16", "i8"], workers=1).rows
    assert same.predicted_us == narrow.predicted_us == slower.predicted_us == same.time_us
    assert narrow.gain_us > same.gain_us == 0 > slower.gain_us


def test_beating_a_stand_in_of_our_own_is_no_gain():
    plain, grouped = Matmul(64, 64, 64), Matmul(64, 64, 64, groups=2)
    layers = [Layer("plain", plain, measured_us=100), Layer("experts", grouped, measured_us=300)]
    result = sweep(layers, policy="vendor", workers=1)
    assert {row.layer.name: row.gain_us for row in result.rows} == {"plain": 0, "experts": None}
    assert "of 100.0 µs measured: 0.0%. 300.0 µs measured in kernels whose gain is not known" in repr(result)
