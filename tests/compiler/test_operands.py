import numpy as np
import pytest
from cubeline.compiler import InputError, compress_sparse, quantize, quantize_mx
from cubeline.dialects.machine import HIF8


def test_hif8_has_the_documented_values():
    values = HIF8.decode(np.arange(256, dtype=np.uint8))
    assert np.array_equal(values[[0x00, 0x80, 0x6F, 0xEF, 0x01]], [0, np.nan, np.inf, -np.inf, 2**-22], equal_nan=True)
    positive = np.sort(values[np.isfinite(values) & (values > 0)])
    exponents, counts = np.unique(np.frexp(positive)[1] - 1, return_counts=True)
    widths = [1 if e < -15 or e == 15 else 2 if abs(e) >= 8 else 4 if abs(e) >= 4 else 8 for e in range(-22, 16)]
    assert (exponents.tolist(), counts.tolist()) == (list(range(-22, 16)), widths)
    assert np.array_equal(HIF8.encode(values), np.arange(256))


def test_hif8_rounds_ties_away_and_overflows_from_40960():
    given = np.float32([1.0625, -1.0625, 1.0624, 40959, 40960, 2**-23, 2**-23.01])
    assert HIF8.convert(given).tolist() == [1.125, -1.125, 1, 32768, np.inf, 2**-22, 0]
    assert np.isnan(HIF8.convert(np.uint32([0x7F800001]).view(np.float32)))


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [("i4", [-8, 0, 2, 7]), ("f4e1m2", [-1.75, 0.5, 1.5, 1.75]), ("f8e4m3", [-448, 0.375, 1.625, 448])],
)
def test_quantize_rounds_to_even_and_saturates(dtype, expected):
    assert quantize([-1e6, 0.375, 1.625, 1e6], dtype).astype(float).tolist() == expected


@pytest.mark.parametrize(("dtype", "error"), [("f8e4m3", 2**-4), ("f4e2m1", 2**-2), ("f4e1m2", 1 / 7)])
def test_mx_keeps_each_block_to_its_own_precision(dtype, error):
    values = np.random.default_rng(0).standard_normal((3, 32, 5)) * [[[1e-20]], [[1]], [[1e20]]]
    elements, scales = quantize_mx(values.reshape(96, 5), dtype, axis=0)
    assert (elements.shape, scales.shape, elements[96:].astype(float).any()) == ((128, 5), (4, 5), False)
    restored = elements[:96].astype(float).reshape(3, 32, 5) * scales[:3, None].astype(float)
    assert (np.abs(restored - values) <= error * np.abs(values).max(axis=1, keepdims=True)).all()


def test_pruning_keeps_the_two_largest():
    values, index = compress_sparse(np.array([[1, -9, 2, 5, 7, 6, 0, 1]]).T, prune=True)
    assert (values.T.tolist(), index.T.tolist()) == ([[-9, 5, 7, 6]], [[1, 2, 0, 0]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: compress_sparse(np.ones((4, 2))), "2 groups of four along K have more than two nonzeros"),
        (lambda: compress_sparse(np.zeros((6, 2))), "multiple of 4"),
        (lambda: compress_sparse(np.full((4, 2), 0.5)), "holds i8 values"),
        (lambda: quantize_mx(np.ones((2, 2)), "f16", axis=-1), "an MX operand is one of"),
        (lambda: quantize_mx(np.ones((2, 2, 2)), "f4e2m1", axis=0), "last two"),
        (lambda: quantize_mx([[np.inf]], "f4e2m1", axis=0), "finite"),
        (lambda: quantize(["one"], "i4"), "real numbers"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(InputError, match=message):
        make()
