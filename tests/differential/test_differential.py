"""Random programs give the same here as on XLA and IREE. CUBELINE_PROGRAMS says how many of each dialect to try."""

import os

import numpy as np
import pytest
from cubeline.compiler import compile

from .executors import Iree, Xla
from .linalg import Linalg
from .programs import mantissa_bits
from .stablehlo import StableHLO

PROGRAMS = int(os.environ.get("CUBELINE_PROGRAMS", "6"))


@pytest.mark.parametrize("seed", range(PROGRAMS))
@pytest.mark.parametrize(("dialect", "executor"), [(StableHLO, Xla), (Linalg, Iree)], ids=["xla", "iree"])
def test_a_random_program_gives_the_executors_result(dialect, executor, seed):
    pytest.importorskip(executor.package)
    program = dialect(seed)
    # As we write it, as MLIR prints it, and in generic form.
    text = executor.reprinted(str(program), generic=seed % 3 == 2) if seed % 3 else str(program)
    chip = "950PR" if seed % 2 or "f8E" in text else "910B2"
    got, expected = compile(text, chip, "catlass").run(*program.arrays, check=False), executor.run(program)

    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    got, expected = got.astype(np.float64), expected.astype(np.float64)
    if program.is_exact:
        np.testing.assert_array_equal(got, expected, err_msg=text)
    else:
        two_last_places = 2.0 ** (1 - mantissa_bits(program.result.element))
        np.testing.assert_allclose(got, expected, rtol=max(two_last_places, 3e-5), atol=1e-6, err_msg=text)
