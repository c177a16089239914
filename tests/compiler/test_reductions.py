"""Row reductions, and maps on buffers in UB, against NumPy."""

import numpy as np
import pytest
from cubeline.compiler import InputError, compile

TARGETS = "910B2", "950PR"


def tensor(shape, dtype, layout="row"):
    encoding = ", #tile.storage<layout = col>" * (layout == "col")
    return f"tensor<{'x'.join(map(str, shape))}x{dtype}{encoding}>"


def reduction(combiner, inputs, result, epilogue=""):
    arguments = ", ".join(f"%x{number}: {kind}" for number, kind in enumerate(inputs))
    names = ", ".join(f"%x{number}" for number in range(len(inputs)))
    return f"""func.func @main({arguments}) -> {result} {{
      %y = tile.reduce {combiner} {names} {epilogue} : {", ".join(inputs)} -> {result}
      return %y : {result} }}"""


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("combiner", "shape", "layout"),
    [
        ("max", (1, 1), "row"),
        ("max", (1000, 37), "row"),
        ("min", (3, 5, 513), "row"),
        ("sum", (2, 40_003), "row"),
        ("sum", (20_000, 3), "row"),
        ("sum", (150, 700), "col"),
    ],
)
def test_rows_of_any_width(combiner, shape, layout, target):
    x = np.random.default_rng(0).integers(-50, -1, shape).astype(np.float16)
    x *= -1 if combiner == "min" else 1  # Filler of zeros would then win.
    program = compile(reduction(combiner, [tensor(shape, "f16", layout)], tensor((*shape[:-1], 1), "f32")), target)
    expected = getattr(x.astype(float), combiner)(axis=-1, keepdims=True)
    assert np.array_equal(program.run(x), expected)
    assert np.array_equal(program.reference(x), expected)


def test_a_softmax_denominator_survives_printing():
    x = np.random.default_rng(0).standard_normal((70, 1500), np.float32) * 30
    largest, per_row = x.max(-1, keepdims=True), tensor((70, 1), "f32")
    source = reduction("sum", [tensor(x.shape, "f32"), per_row], per_row, "epilogue(<sub(in0, in1), exp(t0)>)")
    stored = compile(str(compile(source).module))
    expected = np.exp(x.astype(float) - largest).sum(-1, keepdims=True)
    np.testing.assert_allclose(stored.run(x, largest), expected, rtol=1e-5)
    np.testing.assert_allclose(stored.reference(x, largest), expected, rtol=1e-5)


def test_nan_wins():
    x = np.ones((2, 100), np.float32)
    x[0, 70] = np.nan
    got = compile(reduction("max", [tensor(x.shape, "f32")], tensor((2, 1), "f32"))).run(x)
    assert np.array_equal(got, [[np.nan], [1]], equal_nan=True)


@pytest.mark.parametrize(
    ("shape", "result", "message"),
    [((4, 0), (4, 1), "at least one element"), ((4, 8), (4,), "the result is a dense 4×1 f32")],
)
def test_refusals(shape, result, message):
    with pytest.raises(InputError, match=message):
        compile(reduction("max", [tensor(shape, "f32")], tensor(result, "f32")))


def softmax_in_ub(rows, cols):
    kind, pointer = tensor((rows, cols), "f32"), 'memref<?xf32, "gm">'
    return f"""
    !gm = !tile.matrix<f32, row, gm>  !ub = !tile.matrix<f32, row, ub>  !each = !tile.matrix<f32, per_row, ub>
    func.func @main(%x: {kind}) -> {kind} {{
      %y = tile.launch @softmax(%x) : ({kind}) -> {kind}
      return %y : {kind} }}
    func.func @softmax(%x_gm: {pointer}, %y_gm: {pointer}) {{
      %c1 = arith.constant 1 : index  %m = arith.constant {rows} : index  %n = arith.constant {cols} : index
      %x = tile.view %x_gm[%m, %n] : {pointer} to !gm
      %y = tile.view %y_gm[%m, %n] : {pointer} to !gm
      vector.cores %core of %c1 {{
        %s = tile.buffer[%m, %n] : !ub
        %stat = tile.buffer[%m, %n] : !each
        tile.map %x to %s : !gm to !ub {{ ^e(%a: f32): tile.yield %a : f32 }}
        tile.map %s to %stat reduce(max) : !ub to !each {{ ^e(%a: f32): tile.yield %a : f32 }}
        tile.map %s, %stat to %s : !ub, !each to !ub {{ ^e(%a: f32, %b: f32):
          %d = arith.subf %a, %b : f32  %p = math.exp %d : f32  tile.yield %p : f32 }}
        tile.map %s to %stat reduce(sum) : !ub to !each {{ ^e(%a: f32): tile.yield %a : f32 }}
        tile.map %stat to %stat : !each to !each {{ ^e(%a: f32):
          %one = arith.constant 1.0 : f32  %r = arith.divf %one, %a : f32  tile.yield %r : f32 }}
        tile.map %s, %stat to %s : !ub, !each to !ub {{ ^e(%a: f32, %b: f32):
          %p = arith.mulf %a, %b : f32  tile.yield %p : f32 }}
        tile.map %s to %y : !ub to !gm {{ ^e(%a: f32): tile.yield %a : f32 }}
      }}
      return }}"""


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("shape", [(13, 200), (3, 2101), (300, 5)])
def test_maps_work_on_buffers_in_place(shape, target):
    x = np.random.default_rng(0).standard_normal(shape, np.float32) * 5
    program = compile(softmax_in_ub(*shape), target)
    weights = np.exp(x.astype(float))
    np.testing.assert_allclose(program.run(x), weights / weights.sum(-1, keepdims=True), rtol=1e-5)
    [kernel] = program.profile().kernels
    assert "ub->ub" not in kernel.paths
    assert "vector.copy" not in kernel.kinds


@pytest.mark.parametrize(
    ("target", "instruction", "dtype", "elements_per_cycle"),
    [
        ("910B2", "reduce_blocks", "f32", 64),
        ("910B2", "reduce_blocks", "f16", 128 / 7),
        ("910B2", "reduce_repeats", "f32", 64 / 7),
        ("910B2", "reduce_repeats", "f16", 128 / 7),
        ("950PR", "reduce_blocks", "f16", 128),
        ("950PR", "reduce_repeats", "f32", 64),
    ],
)
def test_rates_are_those_of_the_vector_performance_summary(target, instruction, dtype, elements_per_cycle):
    ub, lanes = f'memref<?x{dtype}, "ub">', 128 if dtype == "f16" else 64
    constants = " ".join(f"%c{x} = arith.constant {x} : index" for x in (0, 1, 8, 100, lanes, 32768))
    source = f"""
    func.func @main() -> tensor<1xf32> {{
      %y = tile.launch @kernel() : () -> tensor<1xf32>
      return %y : tensor<1xf32> }}
    func.func @kernel(%y: memref<?xf32, "gm">) {{ {constants}
      vector.cores %core of %c1 {{
        %src = dma.alloc %c100 address(%c0) slots(1) : {ub}
        %dst = dma.alloc %c100 address(%c32768) slots(1) : {ub}
        vector.{instruction} sum %src to %dst src_block_stride(%c1) src_repeat_stride(%c8) dst_repeat_stride(%c1)
          repeats(%c100) count(%c{lanes}) : {ub} to {ub} }}
      return }}"""
    [kernel] = compile(source, target).profile().kernels
    assert kernel.kinds[f"vector.{instruction}"].cycles == pytest.approx(100 * lanes / elements_per_cycle)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%stat reduce(max)", "%stat room(%n) reduce(max)", "takes 2912 elements of ub, and has room for 200"),
        ("[%m, %n] : !ub", "[%m, %n] capacity(%n) : !ub", "takes 2912 elements of ub, and has room for 200"),
        ("%stat reduce(max)", "%stat", "needs reduce, or inputs in per_row or scalar layout"),
        ("%s to %y", "%s to %y reduce(sum)", "a reduction writes f32 in per_row layout"),
    ],
)
def test_maps_that_make_no_sense_are_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        compile(softmax_in_ub(13, 200).replace(old, new))
