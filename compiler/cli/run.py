"""`cubeline run`."""

import argparse
import math
import sys
import zipfile
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ...dialects.errors import InputError
from ..driver.arrays import random_array
from ..driver.program import Program
from ..driver.reference import relative_error, tolerance
from ..reports.files import replacing
from . import profile
from .options import program_of

Array = NDArray[Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    profile.add_shared_arguments(parser)
    add_data(parser)
    parser.add_argument("--no-check", dest="check", action="store_false", help="run even a kernel that has faults")


def add_data(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="save the result as .npy, or several as .npz")


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--inputs", nargs="+", metavar="FILE", help=".npy files in order, or one .npz (default: random)"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the random inputs")


def inputs_of(program: Program, arguments: argparse.Namespace, *, with_reference: bool = False) -> list[Array]:
    if arguments.inputs:
        arrays = [array for path in arguments.inputs for array in _read(path)]
        program.check_size(program.plan([array.shape for array in arrays]), with_reference=with_reference)
        return arrays
    plan, random = program.plan(arguments.shapes), np.random.default_rng(abs(arguments.seed))
    program.check_size(plan, with_reference=with_reference)
    return [random_array(tensor.storage, random) for tensor in plan.arguments]


def run(arguments: argparse.Namespace) -> int:
    program = program_of(arguments)
    arrays = inputs_of(program, arguments, with_reference=True)
    results, expected = _listed(program.run(*arrays, check=arguments.check)), program.reference(*arrays)
    shapes = [array.shape for array in arrays]
    comparison: dict[str, object] | None = None
    verdict, matches = "Not compared with NumPy: a launch does not say what it `computes`.", True
    if expected is not None:
        error = max(map(relative_error, results, _listed(expected)), default=0.0)
        limit = tolerance(program.plan(shapes))
        matches = error <= limit
        comparison = {"matches": matches, "error": error if math.isfinite(error) else None, "tolerance": limit}
        figure = (
            f": the largest error is {error:.1e} of the largest value (tolerance {limit:.1e})" if error else " exactly"
        )
        verdict = f"The result {'matches' if matches else 'DIFFERS from'} NumPy{figure}."
    if not arguments.json or not matches:
        print(verdict, file=sys.stdout if matches else sys.stderr)
    if arguments.output:
        save(arguments.output, results)
    profile.show(program.profile(arguments.cache, shapes=shapes), arguments, numpy=comparison)
    return 0 if matches else 1


def _listed(results: Array | tuple[Array, ...]) -> list[Array]:
    return list(results) if isinstance(results, tuple) else [results]


def _read(path: str) -> list[Array]:
    """An archive's arrays are `arg0`, `arg1`, ... if it has those, and else all of them in order."""
    try:
        loaded = np.load(path)
        if isinstance(loaded, np.ndarray):
            return [cast(Array, loaded)]
        with loaded:
            numbered = [f"arg{number}" for number in range(len(loaded.files)) if f"arg{number}" in loaded]
            return [loaded[name] for name in numbered or loaded.files]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile):
        raise InputError(f"{path} is not a whole .npy or .npz file of numbers") from None


def save(path: str, results: list[Array]) -> None:
    """NumPy's format has no bf16 or fp8, so those are saved as the f32 that holds them exactly."""
    plain = [result if result.dtype.isbuiltin == 1 else result.astype(np.float32) for result in results]
    is_archive = Path(path).suffix.lower() == ".npz"
    if len(plain) != 1 and not is_archive:
        raise InputError(f"the program has {len(plain)} results, so save them to a .npz file")
    with replacing(path) as file:
        if is_archive:
            np.savez(file, *plain)
        else:
            np.save(file, plain[0])
