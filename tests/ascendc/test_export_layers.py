"""An exported layer is built for one routing, and must serve another."""

import os

import numpy as np
import pytest
from cubeline.compiler import Matmul, compile

from ..properties.test_layers import assert_close, operands_of, random_layer, table_of
from .export_cases import needs_compiler, run_exported

pytestmark = needs_compiler
EXPERTS = Matmul(40, 128, 300, dtype_b="i4", mode="weight_only", scale_group=64, groups=3, gate="silu", out_dtype="f16")
CASES = [
    (EXPERTS, "910B2", {"cores": 2}),
    *map(random_layer, range(int(os.environ.get("CUBELINE_EXPORT_CASES", "0")) // 4)),
]
"""CI runs the random ones. `make test` has no time for them."""


@pytest.mark.parametrize(("layer", "target", "pins"), CASES)
def test_the_exported_kernel_reads_its_routing_as_it_runs(layer, target, pins, tmp_path):
    arrays, sizes, expected = operands_of(layer, np.random.default_rng(0))
    program = compile(layer, target, "catlass", **pins)
    program.export(tmp_path / "kernel")
    for name, values in table_of(layer, sizes).items():
        arrays.insert(program.argument_names.index(name), values)
    assert_close(run_exported(tmp_path / "kernel", program.plan(), arrays)[0], expected, layer.out_dtype)
