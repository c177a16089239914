"""What `cubeline run` compares, and what it says of that."""

import json

import numpy as np
from cubeline.compiler import Matmul, compile
from cubeline.compiler.cli import main
from cubeline.compiler.driver.comparison import compare

SQUARE = """func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot %x, %x : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}"""


def test_only_a_sum_at_a_rounding_step_may_fall_either_way():
    program = compile(Matmul(1, 2, 1, out_dtype="i32"), policy="catlass")
    arrays, expected = [np.float16([[1]]), np.float16([[2.5, 7.25]])], [np.int32([[2, 7]])]
    at_the_step = compare(program, arrays, [np.int32([[3, 7]])], expected)
    assert (at_the_step.matches, at_the_step.borderline) == (True, 1)
    assert not compare(program, arrays, [np.int32([[4, 7]])], expected).matches
    assert not compare(program, arrays, [np.int32([[2, 8]])], expected).matches


def test_a_float_sum_that_is_rounded_to_i32_matches(capsys):
    assert main(["run", "256x256x4096", "--out-dtype", "i32", "--policy", "catlass"]) == 0
    assert "matches NumPy" in capsys.readouterr().out


def test_only_a_result_from_outside_checks_the_import(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "square.mlir").write_text(SQUARE)
    x = np.float32([[1, 2], [3, 4]])
    np.savez("case.npz", arg0=x, expected=x @ x)
    np.save("wrong.npy", x * x)
    command = ["run", "square.mlir", "--policy", "catlass", "--inputs", "case.npz"]

    assert main(command) == 0
    assert "The import itself was not checked" in capsys.readouterr().out
    assert main([*command, "--expected", "case.npz", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["numpy"]["after_import"]
    assert report["expected"]["matches"]
    assert main([*command, "--expected", "wrong.npy"]) == 1
    assert "DIFFERS from wrong.npy" in capsys.readouterr().err
