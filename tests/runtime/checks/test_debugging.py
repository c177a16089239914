"""The example, and the tools for looking into it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import InputError, Matmul, compile
from cubeline.compiler.cli import main
from cubeline.dialects import sync

EXAMPLE = Path(__file__).parents[3] / "examples/hand_written.mlir"
MMAD = 58


@pytest.mark.parametrize("target", ["910B2", "950PR_9589"])
def test_the_example_is_sound_and_exact(example, operands, target):
    a, b = operands
    np.testing.assert_array_equal(example(target=target).run(a, b), a.astype(int) @ b.astype(int))


@pytest.mark.parametrize("target", ["910B2", "950PR_9589"])
def test_each_buffer_dumps_as_its_tile(example, operands, target):
    (a, b), program = operands, example(target=target)

    def dump(buffer, **options):
        return program.dump(a, b, buffer=buffer, line=MMAD, core=1, occurrence=1, shape=(64, 64), **options)

    for buffer, expected in {
        "a_l1": a[64:, 64:128],
        "%a_l0": a[64:, 64:128],
        "b_l1": b[64:128],
        "b_l0": b[64:128],
    }.items():
        np.testing.assert_array_equal(dump(buffer, slot=1), expected)
    np.testing.assert_array_equal(dump("sums"), a[64:, :128].astype(int) @ b[:128].astype(int))
    np.testing.assert_array_equal(program.dump(a, b, buffer="a", line=MMAD, occurrence=-1), a)
    assert np.isnan(program.dump(a, b, buffer="sums", line=46)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"line": 2}, "no instruction runs at line 2"),
        ({"buffer": "d"}, "sees no buffer %d, only %a, %b, %c, %a_l1"),
        ({"core": 2}, "cube 2 runs line 58 0 times"),
        ({"occurrence": 4}, "runs line 58 4 times"),
        ({"slot": 1}, "has no slot 1"),
        ({"shape": (65, 64)}, "does not fit"),
        ({"layout": "zigzag"}, "layout is one of"),
    ],
)
def test_a_wrong_dump_is_explained(example, operands, options, message):
    with pytest.raises(InputError, match=message):
        example().dump(*operands, **{"buffer": "sums", "line": MMAD} | options)


def test_a_compiled_matmul_is_dumped_by_the_lines_of_its_module(operands):
    (a, b), program = operands, compile(Matmul(128, 64, 200), policy="catlass", l1=(128, 64, 256))
    line = next(number for number, text in enumerate(str(program.module).splitlines(), 1) if "cube.fixpipe" in text)
    sums = program.dump(a, b, buffer="c_l0", line=line, shape=(128, 64))
    np.testing.assert_array_equal(sums, a.astype(int) @ b.astype(int))


def test_findings_in_ir_without_a_text_cite_its_module():
    module = compile(Matmul(64, 64, 64), policy="catlass").module
    next(
        op for op in module.walk() if isinstance(op, sync.WaitOp) and op.source.data == "MTE1" and op.pipe == "M"
    ).detach()
    program = compile(module)
    assert "cube.mmad" in str(program.module).splitlines()[program.check()[0].place.line - 1]


def test_run_fills_a_strided_view_and_nothing_else(operands):
    (a, b), whole = operands, np.full((128, 80), 7, np.float16)
    program = compile(Matmul(128, 64, 200, stride_c=80), policy="catlass")
    assert program.run(a, b, out=whole[:, :64]).base is whole
    np.testing.assert_array_equal(whole, np.hstack([a.astype(int) @ b.astype(int), np.full((128, 16), 7)]))
    with pytest.raises(InputError, match="writable array for each result: 128×64 f16"):
        program.run(a, b, out=whole)


def test_the_commands(capsys, tmp_path):
    broken = tmp_path / "broken.mlir"
    broken.write_text(re.sub(".*M to FIX.*", "", EXAMPLE.read_text()))
    assert main(["check", str(EXAMPLE)]) == 0
    assert capsys.readouterr().out == "No faults in 126 instructions on 910B2.\n"
    assert main(["check", str(broken), "--json"]) == 1
    assert [finding["line"] for finding in json.loads(capsys.readouterr().out)["findings"]] == [66]
    assert main(["run", str(broken)]) == 1
    assert f"{broken}:66:5: race" in capsys.readouterr().err
    assert main(["run", str(broken), "--no-check"]) == 0
    capsys.readouterr()
    assert main(["dump", str(EXAMPLE), *f"--buffer sums --line {MMAD} --matrix 64 32".split()]) == 0
    assert np.loadtxt(capsys.readouterr().out.splitlines()).shape == (64, 32)
