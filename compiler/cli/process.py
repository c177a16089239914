"""What every command does as a process: it guards its files, and ends with a message rather than a traceback."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from itertools import combinations
from typing import Any

from ...dialects.errors import CubelineError, InputError
from ..reports.files import STDIN, STDOUT, check_can_write, protecting

_INPUT_OPTIONS = ("source", "input_file", "inputs", "target", "compare")
_OUTPUT_OPTIONS = ("output", "output_file", "trace", "html")
_KILLED_BY = 128
"""A shell reports a process that a signal ended as this plus the signal's number."""


def exit_status(program: str, command: Callable[[], int | None]) -> int:
    """Runs the command. Whatever stops it, the partial files that it was writing are removed on the way out."""
    status = 0
    try:
        _prepare_stdout()
        with _exiting_on_termination():
            try:
                status = command() or 0
            finally:
                sys.stdout.flush()
    except CubelineError as error:
        return _fail(program, str(error))
    except MemoryError:
        return _fail(program, "this machine has too little memory for a problem of this size")
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        _discard_unwritten_output()
    except OSError as error:
        _discard_unwritten_output()
        return _fail(program, f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
    except KeyboardInterrupt:
        return _KILLED_BY + signal.SIGINT
    return status


def spare_the_collector() -> None:
    """For a process that is one command. Looking for garbage among its modules, and at its end, takes 0.1 s."""
    gc.freeze()
    gc.set_threshold(100_000)  # A search allocates little garbage, and each full collection goes through its kernels.
    atexit.register(gc.freeze)


@contextmanager
def guarding_files(arguments: argparse.Namespace) -> Generator[None]:
    """Refuses an output that cannot be written, or would overwrite an input or another output."""
    outputs = _values_of(arguments, _OUTPUT_OPTIONS)
    inputs = [STDIN if path == "-" else path for path in _values_of(arguments, _INPUT_OPTIONS)]
    for first, second in combinations(outputs, 2):
        is_device = os.path.exists(first) and not os.path.isfile(first)
        if os.path.realpath(first) == os.path.realpath(second) and not is_device:
            raise InputError(f"two outputs would both be written to {second}")
    with protecting(inputs):
        for path in outputs:
            check_can_write(path)
        yield


def _values_of(arguments: argparse.Namespace, options: tuple[str, ...]) -> list[str]:
    values: list[Any] = []
    for option in options:
        given: Any = getattr(arguments, option, None) or []
        values += given if isinstance(given, list) else [given]
    return [str(value) for value in values]


def _prepare_stdout() -> None:
    stream: object = sys.stdout
    if not stream:
        raise InputError("standard output is closed")
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="replace")  # Not every terminal has × and µ.


@contextmanager
def _exiting_on_termination() -> Generator[None]:
    """By default these signals end Python at once, and no `finally` runs. One that `nohup` ignores stays ignored."""
    known = (number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP"))
    caught = [number for number in known if signal.getsignal(number) is signal.SIG_DFL]
    for number in caught:
        signal.signal(number, lambda received, _: sys.exit(_KILLED_BY + received))
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _discard_unwritten_output() -> None:
    """Python would try it again at exit, and print that it failed."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)


def _fail(program: str, message: str) -> int:
    print(f"{program}: {message}", file=sys.stderr)
    return 1
