"""Exported source, built unchanged for the CPU stand-in, gives the right values."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import Attention, Matmul, compile
from cubeline.dialects.cube import Cube
from cubeline.dialects.dma import Dma
from cubeline.dialects.sync import Sync
from cubeline.dialects.vector import Vector
from hypothesis import given, settings

from ..properties.cases import SHAPES_PER_KERNEL, families
from ..properties.test_properties import SEEDED
from . import export_cases as cases
from .export_cases import TARGETS, assert_same, exact_arrays, needs_compiler, run_exported, run_host, side_by_side

pytestmark = needs_compiler
RANDOM_CASES = int(os.environ.get("CUBELINE_EXPORT_CASES", "0"))
"""CI runs some. `make test` has no time for them."""
EXAMPLES = Path(__file__).parents[2] / "examples"


def assert_exports_rightly(program, directory, expected_by, tolerance=0.0, **options):
    arrays = exact_arrays(program)
    program.export(directory, *arrays, **options)
    assert_same(run_exported(directory, program.plan(), arrays), expected_by(*arrays), tolerance)


@pytest.mark.parametrize("arch", TARGETS)
def test_the_fixed_set_has_every_op_and_gives_the_right_values(arch, tmp_path):
    """Hand-written kernels have no reference but the simulator, which shares nothing with the stand-in."""
    compiled, by_hand = cases.compiled_program(arch), cases.hand_written_program(arch)
    assert_exports_rightly(compiled, tmp_path / "compiled", compiled.reference)
    assert_exports_rightly(by_hand, tmp_path / "by_hand", by_hand.run, tolerance=1e-5)

    sites = [
        site for program in (compiled, by_hand) for step in program.plan().steps for site in step.launch.trace.sites
    ]
    lowered = {op.name for dialect in (Cube, Dma, Sync, Vector) for op in dialect.operations if hasattr(op, "pipe")}
    assert lowered - {site.op.name for site in sites} == {"cube.load_mx" if arch == "2201" else "cube.load_sparse"}


def test_a_generic_kernel_takes_smaller_sizes_and_refuses_larger(tmp_path):
    form = {"layout_b": "col", "layout_c": "col", "bias": True}
    compile(Matmul(70, 50, 300, **form), l1=(32, 32, 64), split_k=2).export(tmp_path / "kernel", generic=True)
    smaller = compile(Matmul(33, 50, 65, **form), policy="catlass")
    arrays = exact_arrays(smaller)
    results = run_exported(tmp_path / "kernel", smaller.plan(), arrays, "--m=33", "--k=65")
    assert_same(results, smaller.reference(*arrays))
    assert "k is from 65 to 300" in run_host(tmp_path / "kernel", "--k=64").stderr


def test_the_host_program_compares_and_times_a_program_with_constants_and_odd_results(tmp_path):
    weights = np.random.default_rng(0).integers(-2, 3, (32, 32)).astype(float).tolist()
    text = f"""func.func @main(%x: tensor<20x32xf16>)
        -> (tensor<20x32xf16>, tensor<20x32xf16>, tensor<20x8xf16, #tile.storage<stride = 32>>, tensor<20x32xf16>) {{
      %w = arith.constant dense<{weights}> : tensor<32x32xf16>
      %h = tile.matmul %x, %w : tensor<20x32xf16>, tensor<32x32xf16> -> tensor<20x32xf16>
      %y = tile.matmul %h, %w : tensor<20x32xf16>, tensor<32x32xf16> -> tensor<20x32xf16>
      %part = tile.columns %h start(8) : tensor<20x32xf16> to tensor<20x8xf16, #tile.storage<stride = 32>>
      func.return %y, %x, %part, %y
        : tensor<20x32xf16>, tensor<20x32xf16>, tensor<20x8xf16, #tile.storage<stride = 32>>, tensor<20x32xf16>
    }}"""
    program = compile(text)
    program.export(tmp_path)
    done = run_host(tmp_path, "--repeats=1")
    assert done.returncode == 0, done.stderr
    assert "The result matches NumPy" in done.stdout
    assert re.search(rf"Measured: .* warm L2\nSimulated: {program.profile('warm').time_us:.2f} us", done.stdout)

    expected = np.fromfile(tmp_path / "expected2.bin", np.float16)
    expected[32 * 19 + 7] += 64
    expected.tofile(tmp_path / "expected2.bin")
    done = run_host(tmp_path, "--repeats=1")
    assert (done.returncode, "DIFFERS" in done.stdout) == (1, True)


def test_the_host_program_refuses_a_bias_that_could_saturate(tmp_path):
    problem, limit = Matmul(1, 2, 32, dtype="i8", bias=True, scale="channel", fixpipe_scale=True), 2**31 - 1 - 2**19
    arrays = np.full((1, 32), -128), np.full((32, 2), -128), [2.0**-20] * 2, [-limit, limit]
    compile(problem, policy="catlass").export(tmp_path, *arrays)
    assert "The result matches NumPy" in run_host(tmp_path, "--repeats=1").stdout
    np.int32([0, limit + 1]).tofile(tmp_path / "input3.bin")
    assert f"must be at most {limit}" in run_host(tmp_path, "--repeats=1").stderr


def test_names_that_mean_something_in_cpp_do_no_harm(tmp_path):
    text = (EXAMPLES / "hand_written.mlir").read_text()
    names = {"a": "stream", "b": "int", "c": "workspace", "core": "GetBlockIdx", "row": "half", "depth": "min_of"}
    names |= {"start": "a.b$c", "turn": "errno", "half": "int64_t", "sums": "params", "a1": "PIPE_M", "b1": "pipe_m"}
    text = re.sub(r"%(\w+)", lambda match: "%" + names.get(match[1], match[1]), text)
    program = compile(text.replace("@kernel", r'@"x*/\n#error \"%s\\"'))
    assert_exports_rightly(program, tmp_path / 'main "); #', program.reference)


def random_families():
    """The property tests' own cases. They are drawn first, so that one failure does not hide the others."""
    drawn = []
    if RANDOM_CASES:
        settings(SEEDED, max_examples=RANDOM_CASES // SHAPES_PER_KERNEL)(given(families())(lambda x: drawn.append(x)))()
    return list(enumerate(drawn))


@pytest.mark.parametrize(("number", "family"), random_families())
def test_random_kernels_are_exact(number, family, tmp_path):
    program = side_by_side(case.compile() for case in family)
    assert_exports_rightly(program, tmp_path / "kernel", program.reference, generic=number % 5 == 4)


@pytest.mark.parametrize("arch", TARGETS)
def test_attention_gives_the_right_values(arch, tmp_path):
    """In one step from keys in fractals, and in several steps of several parts."""
    prefill = Attention(1, 2, 1, 40, 75, 40, causal=True, dtype="bf16")
    decode = Attention(2, 4, 1, 2, 200, 48, 32, causal=True, latent=True, mask=(2, 1, 1, 200))
    program = side_by_side(
        [
            compile(prefill, TARGETS[arch], split_k=1, pad=("none", "nz", "none")),
            compile(decode, TARGETS[arch], split_k=2, l1=(16, 48, 64), cores=2),
        ]
    )
    assert_exports_rightly(program, tmp_path / "kernel", program.reference, tolerance=2e-2)
