"""`cubeline run`."""

import argparse
import sys
import zipfile
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects.builtin import ModuleOp

from ...dialects.errors import InputError
from ..driver.comparison import compare
from ..driver.program import Program
from ..driver.tables import among_arrays, random_arguments
from ..reports.files import replacing
from . import profile
from .options import program_of, source_of, tables_of

Array = NDArray[Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    profile.add_shared_arguments(parser)
    add_data(parser)
    parser.add_argument("--expected", metavar="FILE", help="also compare with this .npy, or .npz of several results")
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
        read = [array for path in arguments.inputs for array in _read(path)]
        arrays = list(map(np.asarray, among_arrays(read, program.argument_names, tables_of(arguments))))
        program.check_size(program.plan([array.shape for array in arrays]), with_reference=with_reference)
        return arrays
    plan, random = program.plan(arguments.shapes, **tables_of(arguments)), np.random.default_rng(abs(arguments.seed))
    program.check_size(plan, with_reference=with_reference)
    return random_arguments(plan, program.argument_names, random)


def run(arguments: argparse.Namespace) -> int:
    if arguments.expected and not arguments.inputs:
        raise InputError("--expected needs the --inputs that gave that result")
    source = source_of(arguments)
    program, is_imported = program_of(arguments, source), _is_imported(source)
    arrays = inputs_of(program, arguments, with_reference=True)
    given = _read(arguments.expected, "expected") if arguments.expected else None
    if not all(np.can_cast(array.dtype, np.float64) for array in given or ()):
        raise InputError(f"{arguments.expected} does not hold real numbers; save bf16 and fp8 as f32")
    results, reference = _listed(program.run(*arrays, check=arguments.check)), program.reference(*arrays)
    with_numpy = None if reference is None else compare(program, arrays, results, _listed(reference))
    with_given = None if given is None else compare(program, arrays, results, given)

    if with_numpy:
        lines = [with_numpy.describe("NumPy on the imported tile ops" if is_imported else "NumPy")]
    else:
        lines = ["Not compared with NumPy: a launch does not say what it `computes`."]
    if with_given:
        lines.append(with_given.describe(arguments.expected))
    elif is_imported:
        lines.append("The import itself was not checked: for that, give the framework's result with --expected.")
    matches = all(comparison.matches for comparison in (with_numpy, with_given) if comparison)
    if not arguments.json or not matches:
        print("\n".join(lines), file=sys.stdout if matches else sys.stderr)
    if arguments.output:
        save(arguments.output, results)
    profile.show(
        profile.profile_of(program, arguments, [array.shape for array in arrays], program.plan_of(arrays).tables),
        arguments,
        numpy=with_numpy and with_numpy.as_dict() | {"after_import": is_imported},
        expected=with_given and with_given.as_dict(),
    )
    return 0 if matches else 1


def _is_imported(source: object) -> bool:
    if not isinstance(source, ModuleOp):
        return False
    from ...passes.importing.functions import foreign_functions  # It is large, and a shape does not need it.

    return bool(foreign_functions(source))


def _listed(results: Array | tuple[Array, ...]) -> list[Array]:
    return list(results) if isinstance(results, tuple) else [results]


def _read(path: str, name: str = "arg") -> list[Array]:
    """An archive's arrays are `name`, or `name0`, `name1`, ... if it has those, and else all of them in order."""
    try:
        loaded = np.load(path)
        if isinstance(loaded, np.ndarray):
            return [cast(Array, loaded)]
        with loaded:
            keys = [name, *(f"{name}{number}" for number in range(len(loaded.files)))]
            return [loaded[key] for key in [key for key in keys if key in loaded] or loaded.files]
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
