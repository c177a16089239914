"""`cubeline sweep`."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from ...dialects.errors import InputError
from ...dialects.machine import DEFAULT_TARGET, DTYPES
from ..driver.selection import DEFAULT_POLICY, POLICIES
from ..reports.files import STDOUT, is_same_file, write_text
from ..reports.words import printable
from ..sweeps import Sweep, SweepInterrupted, sweep
from ..sweeps.models.schemes import SCHEMES
from ..sweeps.models.serving import DEFAULT_TOKENS
from ..sweeps.results import writer_for
from ..sweeps.terminal import show
from .options import add_cache, add_pins_to_compare, pins_to_compare

_ERRORS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TABLE [options]\n(TABLE comes first, since some options take several values)"
    text = "a CSV table of shapes, a kernel_details.csv, a Hugging Face config.json, or - for standard input"
    parser.add_argument("source", metavar="TABLE", help=text)
    add_cache(parser)

    compared = parser.add_argument_group("what to compare: give several values, or repeat the option")
    for flag, text in {
        "--target": f"SoCs or TOML files (default: a profile's own chip, or {DEFAULT_TARGET})",
        "--dtype": f"types for A and B: {', '.join(DTYPES)}; or for a config.json a scheme: "
        f"{', '.join(SCHEMES)} (default: the file's own)",
        "--layout-b": "how the weights lie: row, col, nz or zn (default: the file's own)",
        "--policy": f"{', '.join(POLICIES)} (default: {DEFAULT_POLICY})",
    }.items():
        compared.add_argument(flag, nargs="+", action="extend", default=[], help=text)

    model = parser.add_argument_group("for a config.json")
    text = f"tokens in a forward pass (default: {' '.join(map(str, DEFAULT_TOKENS))})"
    model.add_argument("--tokens", nargs="+", action="extend", type=_count, metavar="N", help=text)
    text = "sequences that share those tokens (default: one for each token, as in decoding)"
    model.add_argument("--batch", type=_count, metavar="N", help=text)
    text = "tokens in each sequence; it adds attention and the KV cache"
    model.add_argument("--context", type=_count, metavar="N", help=text)
    for flag, kind in (("--tp", "tensor"), ("--ep", "expert")):
        text = f"{kind}-parallel sizes to compare (default: 1)"
        model.add_argument(flag, nargs="+", action="extend", type=_count, metavar="N", help=text)
    text = "the n-th most popular expert has a weight of n^-X (default: 0, so all are as likely)"
    model.add_argument("--skew", type=float, metavar="X", help=text)

    output = parser.add_argument_group("output")
    printed = output.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print JSON, not the table")
    printed.add_argument("--csv", action="store_true", help="print CSV, not the table")
    printed.add_argument("--top", type=_count, metavar="N", help="print only the first rows of each table")
    text = "also write a .csv, .json or .html file; may be repeated"
    output.add_argument("-o", "--output", action="append", default=[], type=Path, metavar="FILE", help=text)
    output.add_argument("--html", type=Path, metavar="FILE", help="also write a web page")

    where = parser.add_argument_group("where to run").add_mutually_exclusive_group()
    where.add_argument("--workers", type=_count, metavar="N", help="local processes (default: one for each core)")
    where.add_argument("--dask", metavar="ADDRESS", help="a Dask scheduler, as in tcp://127.0.0.1:8786")
    add_pins_to_compare(parser)


def run(arguments: argparse.Namespace) -> int:
    files: dict[Path, Callable[[Sweep], str]] = {path: writer_for(path) for path in arguments.output}
    files |= {arguments.html: Sweep.to_html} if arguments.html else {}
    try:
        with _termination_as_interrupt(), _executor(arguments.dask) as executor:
            result = sweep(
                arguments.source,
                _split(arguments.target),
                _split(arguments.policy),
                dtype=_split(arguments.dtype),
                tokens=arguments.tokens,
                batch=arguments.batch,
                context=arguments.context,
                tp=arguments.tp,
                ep=arguments.ep,
                skew=arguments.skew,
                layout_b=_split(arguments.layout_b),
                pins=pins_to_compare(arguments),
                cache=arguments.cache,
                executor=executor,
                workers=arguments.workers,
                progress=True,
            )
    except SweepInterrupted as interrupt:
        _report(interrupt.sweep, {_beside_earlier(path): writer for path, writer in files.items()}, arguments)
        raise
    _report(result, files, arguments)
    return 1 if result.errors else 0


def _beside_earlier(path: Path) -> Path:
    """Where unfinished results go, so that they do not replace an earlier sweep's."""
    if not path.is_file() or not path.stat().st_size or is_same_file(path, STDOUT):
        return path
    beside = path.with_stem(f"{path.stem}.interrupted")
    print(f"cubeline: {path} is kept, and the finished rows go to {beside}", file=sys.stderr)
    return beside


def _report(result: Sweep, files: dict[Path, Callable[[Sweep], str]], arguments: argparse.Namespace) -> None:
    try:
        for path, writer in files.items():
            write_text(path, writer(result))
    finally:  # A full disk must not cost the results.
        if arguments.json or arguments.csv:
            sys.stdout.buffer.write((result.to_json() if arguments.json else result.to_csv()).encode())
        else:
            show(result, sys.stdout, arguments.top)
    errors = result.errors
    messages = errors[:_ERRORS_SHOWN]
    if len(errors) > _ERRORS_SHOWN:
        messages.append(f"and {len(errors) - _ERRORS_SHOWN:,} more errors; CSV, JSON and HTML list them all")
    if arguments.csv:  # The other formats hold these themselves.
        messages += result.notes
    sys.stdout.flush()
    sys.stderr.writelines(f"cubeline: {printable(message)}\n" for message in messages)


@contextmanager
def _termination_as_interrupt() -> Generator[None]:
    """`timeout` and batch schedulers stop a job with SIGTERM. Its rows are worth as much as after Ctrl-C."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


@contextmanager
def _executor(dask_address: str | None) -> Generator[Executor | None]:
    if dask_address is None:
        yield None
        return
    try:
        client = import_module("distributed").Client(dask_address)
    except ImportError:
        raise InputError("--dask needs Dask: pip install 'cubeline[dask]'") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {dask_address}: {error}") from None
    with client:
        yield client.get_executor()


def _split(values: list[str]) -> list[str]:
    """`a,b` is `a b`."""
    return [part for value in values for part in ([value] if os.path.exists(value) else value.split(",")) if part]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above zero, not {text!r}")
    return int(text)
