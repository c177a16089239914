# ruff: noqa: F821  (lit defines `config`)
import os
import sys
from pathlib import Path

import lit.formats

root = Path(__file__).parent
config.name = "cubeline"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = str(root)
config.test_exec_root = str(root / "build" / "lit")
config.excludes = [".venv", "build", "calibration", "examples", "inputs", "stored"]
config.environment["OPENBLAS_NUM_THREADS"] = "1"
config.environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
