"""Compiles the simulator's inner loop. Its modules are plain Python, and run as that where there is no C compiler."""

import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("runtime/timing")
# Without fused multiply-adds, the compiled loop rounds exactly as the interpreted one does.
FLAGS = ["-O2", "-g0", "-w", "-ffp-contract=off"]
DIRECTIVES = {
    "annotation_typing": False,  # The annotations are Python's. C's types are in the .pxd files.
    "infer_types": True,
    "cpow": True,
    "cdivision": True,
    "initializedcheck": False,
    "wraparound": False,
}

# Cython looks for a module's types under its full name, and the checkout has no folder named cubeline.
TYPES = Path("build/types")
(staged := TYPES / "cubeline" / SOURCES).mkdir(parents=True, exist_ok=True)
typed: list[Extension] = []
for types in sorted(SOURCES.glob("*.pxd")):
    shutil.copy(types, staged)
    name, source = f"cubeline.runtime.timing.{types.stem}", str(types.with_suffix(".py"))
    typed.append(Extension(name, [source], extra_compile_args=FLAGS))

extensions = cythonize(typed, build_dir="build", include_path=[str(TYPES)], compiler_directives=DIRECTIVES, force=True)
for extension in extensions:
    extension.optional = True

setup(ext_modules=extensions)
