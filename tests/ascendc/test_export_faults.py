"""Kernels that the first release compiled broke five rules of the chip. The stand-in must catch each when put back."""

import re

import numpy as np
import pytest
from cubeline.compiler import Matmul, compile

from . import export_cases as cases
from .export_cases import exact_arrays, needs_compiler, run_exported, run_host

pytestmark = needs_compiler


def in_phases():
    return compile(Matmul(70, 50, 150), "950PR", l1=(32, 32, 64), cores=2, pad=("nz", "nz", "none"), pad_phases=2)


def selection():
    return cases.hand_written([cases.in_ub("f16", 128, cases.SELECTION)], "910B2")


def one_square():
    return cases.hand_written([cases.transposing("f16", 16, 1)], "910B2")


# Without its fault, each of these kernels, or one like it, is in the fixed set of test_export.py.
@pytest.mark.parametrize(
    ("program", "right", "wrong", "complaint"),
    [
        pytest.param(in_phases, "SetFlag<0, PIPE_FIX>", "SetFlag<0, PIPE_MTE3>", "(?i)hang", id="a missing pipe"),
        pytest.param(selection, "VECCALC, 32768,", "VECCALC, 188416,", "DIFFERS|Select|reserve", id="Select's scratch"),
        pytest.param(selection, "CMPMODE::GE, 128)", "CMPMODE::GE, 112)", "DIFFERS|Compare", id="a part of a repeat"),
        pytest.param(
            one_square, "false, 1, 0, 0)", "false, 1, 16, 1)", "DIFFERS|TransData", id="strides of one repeat"
        ),
    ],
)
def test_a_broken_rule_is_caught(program, right, wrong, complaint, tmp_path):
    program().export(tmp_path)
    source = (tmp_path / "kernels.asc").read_text()
    assert right in source
    (tmp_path / "kernels.asc").write_text(source.replace(right, wrong))
    done = run_host(tmp_path, "--repeats=1")
    assert done.returncode != 0
    assert re.search(complaint, done.stdout + done.stderr), done.stdout + done.stderr


def test_an_image_in_l0b_is_caught(tmp_path):
    """The simulator runs that load as the first release meant it. The stand-in transposes, as the chip does."""
    window = "window(%c1, %c32, %c1, %c1, %c1, %c1, %c1, %c1, %c0, %c0, %c32)"
    load = f"cube.load_im2col %b1 to %b0 first_line(%c0) first_k(%c0) lines(%c32) depth(%c32) {window}"
    program = cases.hand_written([cases.on_cube(load, "cube.fixpipe %sums to %y SUMS : f32@l0c to f32@gm")], "910B2")
    a, image = exact_arrays(program)
    program.export(tmp_path / "kernel", check=False)
    (got,) = run_exported(tmp_path / "kernel", program.plan(), [a, image])
    np.testing.assert_array_equal(program.run(a, image, check=False), a @ image.T)
    np.testing.assert_array_equal(got, a @ image)
    assert not np.array_equal(got, a @ image.T)
