"""Every row of the vendor's tables, as one instruction: its values against NumPy, and its cycles."""

import csv
import itertools
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from cubeline.compiler import InputError, chip_named
from cubeline.dialects.machine import Memory

NAMES = {
    **{"half": "f16", "bfloat16_t": "bf16", "float": "f32", "int32_t": "i32", "int8_t": "i8", "uint8_t": "u8"},
    **{"int4b_t": "i4", "fp8_e4m3fn_t": "f8e4m3", "fp8_e5m2_t": "f8e5m2", "hifloat8_t": "hif8"},
    **{"fp4x2_e2m1_t": "f4e2m1", "fp4x2_e1m2_t": "f4e1m2"},
}
NUMPY = {
    **{"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "i32": np.int32, "i8": np.int8},
    **{"u8": np.uint8, "f8e4m3": ml_dtypes.float8_e4m3fn, "f8e5m2": ml_dtypes.float8_e5m2},
}
CODES = {
    "i4": {0: 0, 1: 1, 7: 7, -1: 15, -8: 8},
    "hif8": {0: 0, 0.5: 0x18, 1: 0x08, 1.5: 0x0C, 2: 0x10, 3: 0x14, 4: 0x20, -1: 0x88, -2: 0x90},
    "f4e2m1": {0: 0, 0.5: 1, 1: 2, 6: 7, -1.5: 11},
    "f4e1m2": {0: 0, 0.25: 1, 1: 4, 1.75: 7, -1.5: 14},
}
"""Some values of the types that NumPy cannot pack, with their bits as the vendor's documentation gives them."""


def table(name):
    with (Path(__file__).with_name("tables") / f"{name}.csv").open() as file:
        return [pytest.param(row, id=f"{row['table']}.{row['row']}") for row in csv.DictReader(file)]


def bits(values, dtype):
    return np.vectorize(CODES[dtype].get, otypes=[np.uint8])(values) if dtype in CODES else values.astype(NUMPY[dtype])


def packed(codes, width):
    return (codes.reshape(-1, 8 // width) << np.arange(0, 8, width)).sum(axis=1).astype(np.uint8)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_the_tables_have_133_rows():
    assert sum(len(table(name)) for name in ("mmad", "load", "conv_load", "fixpipe")) == 133


@pytest.mark.parametrize("example", ["ex1", "ex2"])
@pytest.mark.parametrize("row", table("mmad"))
def test_mmad(row, example, Bench, fractals, random):
    m, n, k, cycles = (int(row[f"{example}_{field}"]) for field in ("m", "n", "k", "cycles"))
    a_type, b_type, c_type = (NAMES[row[f"{name}_type"]] for name in ("a", "b", "acc"))
    a, b = (random.choice(list(CODES.get(t, range(-4, 5))), (side, k)) for t, side in ((a_type, m), (b_type, n)))

    def in_l0(lines, dtype, order="nz"):
        codes = fractals(bits(lines, dtype), int(row["k0"]), order)
        return packed(codes, 4) if row["k0"] == "64" else codes

    buffers = {"a": f"{a_type} l0a", "b": f"{b_type} l0b", "c": f"{c_type} l0c"}
    contents = {"a": in_l0(a, a_type, "zz" if row["arch"] == "2201" else "nz"), "b": in_l0(b, b_type)}
    fields = "hf32" * int(row["hf32"])
    if row["instruction"] == "MmadMx":
        fields, buffers = "a_scales(%s : {s}) b_scales(%t : {t})", buffers | {"s": "e8m0 l0a_mx", "t": "e8m0 l0b_mx"}
        s, t = (random.integers(126, 129, (side, k // 32), np.uint8) for side in (m, n))
        contents |= {"s": fractals(s, 2, "zz"), "t": fractals(t, 2, "zz")}
        a, b = a * np.exp2(s - 127.0).repeat(32, axis=1), b * np.exp2(t - 127.0).repeat(32, axis=1)
    if row["instruction"] == "MmadWithSparse":
        fields, buffers = "b_index(%i : {i})", buffers | {"i": "u2 l0b_index"}
        k = a.shape[1] // 4 * 4
        index = np.sort(random.integers(0, 3, (n, k // 4, 2), np.uint8))
        kept, b, a = b[:, : k // 2], np.zeros((n, k // 4, 4)), a[:, :k]
        np.put_along_axis(b, index + np.array([0, 1]), kept.reshape(index.shape), axis=2)
        contents |= {"b": in_l0(kept, "i8"), "i": packed(fractals(index.reshape(n, -1), 32), 2)}
    text = f"cube.mmad %a, %b into %c m({m}) n({n}) k({k}) accumulate(0) {fields} : {{a}}, {{b}} into {{c}}"
    bench = Bench(row["arch"], text, **buffers).run(**contents)
    assert bench.holds("c", fractals((a @ b.reshape(n, -1).T + 0).astype(NUMPY[c_type]), 16))
    assert (bench.cycles, bench.broken_limits) == (cycles, [])


@pytest.mark.parametrize("row", table("load"))
def test_load(row, Bench, fractals, random):
    arch, kind, memory, cycles = row["arch"], row["instruction"], row["dst"].lower(), int(row["ex_cycles"])
    tile = random.integers(0, 2**16, (128, 64), np.uint16)
    ends, buffers = ": {src} to {dst}", {"src": "f16 l1", "dst": f"f16 {memory}"}
    contents, expected = {"src": fractals(tile, 16)}, {"dst": fractals(tile, 16)}
    if kind == "LoadData2D":
        text = "cube.load_2d %src to %dst fractals(32) src_stride(1) dst_stride(1)"
    elif kind == "LoadData2DV2":
        text = "cube.load %src to %dst lines(128) depth(64) src_stride(128)"
    elif kind == "LoadDataWithTranspose":
        text = "cube.load_transpose %src to %dst squares(32) src_stride(1) dst_stride(1) dst_fractal_stride(1)"
        expected = {"dst": contents["src"].reshape(-1, 16, 16).swapaxes(1, 2)}
    elif kind == "LoadDataWithSparse":
        text = "cube.load_sparse %src to %dst fractals(32) src_index(%i : {i}) dst_index(%j : {j})"
        buffers = {"src": "i8 l1", "dst": "i8 l0b", "i": "u2 l1", "j": "u2 l0b_index"}
        contents["i"] = expected["j"] = tile[:32]
    elif kind == "LoadDataMX":
        text = "cube.load_mx %src to %dst src_scales(%s : {s}) dst_scales(%t : {t}) scales_stride(8) "
        text += "lines(128) depth(256) src_stride(128)"
        buffers = {"src": "f4e2m1 l1", "dst": f"f4e2m1 {memory[:3]}", "s": "e8m0 l1", "t": f"e8m0 {memory[:3]}_mx"}
        contents["s"] = expected["t"] = tile[:8]
        cycles += 64 if memory.endswith("_mx") else 32  # One instruction is two rows, whose cycles add.
    else:
        dtype, count = ("f32", 256) if memory == "bt" else ("scale", 128)
        text, buffers = (
            f"cube.load_table %src to %dst count({count})",
            {"src": f"{dtype} l1", "dst": f"{dtype} {memory}"},
        )
        expected = {"dst": contents["src"][:512]}
    if row["note"]:
        assert chip_named("950PR").arch.load_transpose_bytes_per_cycle[Memory(memory)] == int(row["bytes_per_cycle"])
        with pytest.raises(InputError, match="reaches only l0b"):
            Bench(arch, f"{text} {ends}", **buffers)
        return
    bench = Bench(arch, f"{text} {ends}", **buffers).run(**contents)
    assert all(bench.holds(name, array) for name, array in expected.items())
    assert (bench.cycles, bench.broken_limits) == (cycles, [])


@pytest.mark.parametrize("memory", ["l0a", "l0b"])
@pytest.mark.parametrize("example", ["ex1", "ex2"])
@pytest.mark.parametrize("row", table("conv_load"))
def test_convolution_load(row, example, memory, Bench, fractals, random):
    stride, rows = int(row[f"{example}_stride_w"]), int(row[f"{example}_n"])
    out_width = {1: 16, 3: 6, 4: 4, 7: 2, 16: 1}[rows]
    pixels, width = min(16, rows * out_width), (out_width - 1) * stride + 2
    image = random.integers(1, 2**16, (rows + 1, width, 16), np.uint16)
    padded = np.pad(image, ((1, 0), (1, 0), (0, 0)))
    places = list(itertools.product(range(rows), range(out_width)))[:pixels]
    matrix = np.array([padded[y : y + 3 : 2, x * stride : x * stride + 3].reshape(-1) for y, x in places])
    text = f"cube.load_im2col %src to %dst first_line(0) first_k(0) lines({pixels}) depth(96) "
    text += f"window({rows + 1}, {width}, 2, 3, 1, {stride}, 2, 1, 1, 1, {out_width}) : {{src}} to {{dst}}"
    bench = Bench(row["arch"], text, src="f16 l1", dst=f"f16 {memory}").run(src=image)
    loaded = bench.bytes("dst")[: 6 * 512].view(np.uint16).reshape(6, 16, 16)
    assert np.array_equal(loaded[:, :pixels], fractals(matrix, 16).reshape(6, 16, 16)[:, :pixels])
    assert (bench.cycles, bench.broken_limits) == (6 * int(row[f"{example}_{memory}_cycles_per_fractal"]), [])


@pytest.mark.parametrize(
    ("arch", "first_line", "height", "out_width", "broken"),
    [
        ("2201", 7, 8, 6, []),
        ("3510", 7, 8, 6, ["first_line"]),
        ("2201", 32768, 6000, 6, ["first_line"]),
        ("2201", 0, 8, 5, ["a count of outputs past out_width"]),
        ("2201", 0, 8, 262, ["padding at the right"]),
        ("2201", 1600, 8, 6, ["padding at the bottom"]),
    ],
)
def test_limits_of_the_convolution_load(arch, first_line, height, out_width, broken, Bench):
    text = f"cube.load_im2col %src to %dst first_line({first_line}) first_k(0) lines(16) depth(16) "
    text += f"window({height}, 8, 3, 3, 1, 1, 1, 1, 0, 0, {out_width}) : {{src}} to {{dst}}"
    assert Bench(arch, text, src="f16 l1", dst="f16 l0a").broken_limits == broken


@pytest.mark.parametrize("row", table("fixpipe"))
def test_fixpipe(row, Bench, fractals, random):
    m, n, source = int(row["ex_m"]), int(row["ex_n"]), NAMES[row["src_type"]]
    step, halves = 2 if row["src_nz_c0_stride"] == ">1" else 1, int(row["destinations"])
    sums = random.choice([0, 2, 4, 8, -2, -4], (m * step, n)).astype(NUMPY[source])
    for mode, name in itertools.product(row["quant_modes"].split(";"), row["dst_types"].split(";")):
        dtype, is_scaled = NAMES[name], "Q" in mode and mode != "NoQuant"
        scales = random.choice([0.5, 0.5 if dtype == "hif8" else 4], n if mode[0] == "V" else 1).astype(np.float32)
        parameters = scales.view(np.uint32).astype(np.uint64) | (dtype != "u8") << 46
        buffers, fields = {"src": f"{source} l0c", "dst": f"{dtype} {row['dst'].lower()}"}, ["row_step(2)"] * (step - 1)
        if is_scaled:
            fields.append("scales(%s : {s})" if mode[0] == "V" else f"scale({parameters[0]})")
            buffers["s"] = "scale fb"
        fields += {"NZ2NZ": ["nz"], "NZ2ND": [], "NZ2DN": ["dn"]}[row["layout"]]
        fields += ["channel_split"] * (row["channel"] == "split") + ["hybrid"] * mode.endswith("HYBRID")
        fields += ["dual(rows)"] * (halves - 1)
        stride = n if row["layout"] == "NZ2ND" else m // halves
        text = f"cube.fixpipe %src to %dst rows({m}) cols({n}) src_stride({m * step}) dst_stride({stride}) "
        text += " ".join(fields) + " : {src} to {dst}"
        if row["note"]:
            with pytest.raises(InputError, match="only towards gm"):
                Bench(row["arch"], text, **buffers)
            bench = Bench(row["arch"], text, **buffers | {"dst": f"{dtype} gm"})
        else:
            bench = Bench(row["arch"], text, **buffers)
        bench.run(src=fractals(sums, 16), **{"s": parameters} if is_scaled else {})
        values = sums[::step] * (scales if is_scaled else 1)
        for core, half in enumerate(np.split(bits(values.clip(min=0) if dtype == "u8" else values, dtype), halves)):
            in_fractals = fractals(half, {"merge": 32, "split": 8, "": 16}[row["channel"]])
            assert bench.holds("dst", {"NZ2NZ": in_fractals, "NZ2ND": half, "NZ2DN": half.T}[row["layout"]], core)
        cycles = bench.effect.cycles if row["note"] else bench.cycles
        assert (bench.effect.op.quantisation, cycles, bench.broken_limits) == (mode, int(row["ex_cycles"]), [])
