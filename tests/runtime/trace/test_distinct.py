import numpy as np
import pytest
from cubeline.runtime.trace.distinct import distinct


@pytest.mark.parametrize("spread", [3, 2**20, 2**55])
def test_rows_are_numbered_as_numpy_sorts_them(spread):
    random = np.random.default_rng(spread)
    table = random.integers(-spread, spread, (5, 4))[random.integers(5, size=(300, 4)), np.arange(4)]
    rows, places = distinct([table[:, 0], 7, *table.T[1:]], len(table))
    expected, inverse = np.unique(table, axis=0, return_inverse=True)
    np.testing.assert_array_equal(table[rows], expected)
    np.testing.assert_array_equal(places, inverse)
