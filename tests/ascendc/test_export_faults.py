"""Kernels that the first release compiled broke five rules of the chip. The stand-in must catch each when put back."""

import re
from pathlib import Path

import pytest
from cubeline.compiler import Matmul, compile

from . import export_cases as cases
from .export_cases import needs_compiler, run_host

pytestmark = needs_compiler


def in_phases():
    return compile(Matmul(70, 50, 150), "950PR", l1=(32, 32, 64), cores=2, pad=("nz", "nz", "none"), pad_phases=2)


def selection():
    return cases.hand_written([cases.in_ub("f16", 128, cases.SELECTION)], "910B2")


def one_square():
    return cases.hand_written([cases.transposing("f16", 16, 1)], "910B2")


def assert_is_caught(directory, complaint):
    done = run_host(directory, "--repeats=1")
    assert done.returncode != 0
    assert re.search(complaint, done.stdout + done.stderr), done.stdout + done.stderr


# Without its fault, each of these kernels is in the fixed set of test_export.py.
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
    assert_is_caught(tmp_path, complaint)


def test_an_image_in_l0b_is_caught(tmp_path):
    stored = (Path(__file__).parents[1] / "stored/conv2d_lowered.mlir").read_text()
    compile(stored).export(tmp_path, check=False)
    assert_is_caught(tmp_path, "DIFFERS|LoadData|Mmad")
