"""The host program and the PyTorch op compile against the real headers of acl, PyTorch and torch_npu.

CUBELINE_TORCH_NPU names a directory that holds the `torch_npu` package, which need not work: only its headers are used.
"""

import importlib.util
import os
import re
import subprocess
from pathlib import Path

import pytest
from cubeline.compiler import Matmul, compile

from .export_cases import needs_compiler

TORCH_NPU = os.environ.get("CUBELINE_TORCH_NPU")
pytestmark = [needs_compiler, pytest.mark.skipif(not TORCH_NPU, reason="CUBELINE_TORCH_NPU is not set")]

TWO_RESULTS = """func.func @main(%x: tensor<2x32xf16>) -> (tensor<2x32xf16>, tensor<2x32xf16>) {
  %w = arith.constant dense<0.5> : tensor<32x32xf16>
  %y = tile.matmul %x, %w : tensor<2x32xf16>, tensor<32x32xf16> -> tensor<2x32xf16>
  func.return %y, %x : tensor<2x32xf16>, tensor<2x32xf16>
}"""


@pytest.mark.parametrize(
    "source", [Matmul(40, 50, 64, dtype="i8", layout_a="nz", layout_b="col"), TWO_RESULTS], ids=["generic", "constants"]
)
def test_the_host_side_compiles(source, tmp_path):
    compile(source).export(tmp_path, generic=True)
    launches = (tmp_path / "launch.asc").read_text()
    (tmp_path / "launch.cpp").write_text(re.sub(r'#include "kernels.asc"|\w+<<<[^;]*', "", launches))
    npu = Path(TORCH_NPU, "torch_npu/include")
    torch = Path(importlib.util.find_spec("torch").origin).with_name("include")
    headers = [f"-isystem{path}" for path in (npu, npu / "third_party/acl/inc", torch)]
    command = ["g++", "-std=c++20", "-fsyntax-only", "-Wall", "-Werror", *headers]
    done = subprocess.run(
        [*command, "main.cpp", "launch.cpp", "torch_op.cpp"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
