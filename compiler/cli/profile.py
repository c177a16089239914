"""`cubeline profile`."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.errors import InputError
from ...dialects.tile import host
from ..api import compile
from ..driver.parsing import parse, read_source
from ..driver.plan import Shapes, entry_of
from ..driver.program import Program
from ..driver.selection import POLICIES, suited_to
from ..driver.tables import Tables
from ..problems.attention import Attention
from ..problems.description import Description
from ..reports import lines, terminal, words
from ..reports.report import Report
from .options import add_json, add_shapes, add_source, pins_of, print_json, source_of, tables_of

if TYPE_CHECKING:
    from ...passes.importing.partial import Omission

_LONGEST_ADVISED_US = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    text = f"set beside it a policy's schedule, with no pins ({', '.join(POLICIES)}), or another MLIR file"
    parser.add_argument("--compare", metavar="OTHER", help=text)
    text = "time what can be compiled of an MLIR file, and list the ops that were left out"
    parser.add_argument("--partial", action="store_true", help=text)


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """What to compile, and all that `show` reads."""
    add_source(parser)
    add_shapes(parser)
    add_json(parser)
    group = parser.add_argument_group("the report")
    text = "simulate what to try next (default for profile: on a terminal, in a page and in a trace)"
    group.add_argument("--advice", action=argparse.BooleanOptionalAction, help=text)
    group.add_argument("--per-core", action="store_true", help="show each core's pipes, not their mean")
    group.add_argument("--ir", action="store_true", help="list the kernel's IR, with each op's cycles")
    group.add_argument("--instructions", action="store_true", help="list every instruction, with its start and end")
    group.add_argument("--full", action="store_true", help="simulate all of a long kernel, and not a stretch of it")
    group.add_argument("--trace", metavar="FILE", help="write a Chrome trace, for Perfetto")
    group.add_argument("--html", metavar="FILE", help="write a page with a timeline, a roofline and more")


def run(arguments: argparse.Namespace) -> None:
    source, pins = source_of(arguments), pins_of(arguments)
    left_out = _leave_out(source, arguments) if arguments.partial else None
    program = compile(source, arguments.target, suited_to(arguments.cache, arguments.policy), **pins)
    rival = _rival(source, program, arguments) if arguments.compare else None
    report = profile_of(program, arguments, arguments.shapes, tables_of(arguments))
    if arguments.advice is None:
        arguments.advice = _is_worth_advising(report, arguments)
    more: dict[str, object] = {} if left_out is None else {"left_out": [asdict(omission) for omission in left_out]}
    reports = {"": report}
    if rival is not None:
        label = "pinned" if pins else arguments.policy
        if isinstance(source, ModuleOp) and arguments.compare not in POLICIES:
            label = arguments.source
        other = f"{label} again" if arguments.compare == label else arguments.compare
        reports = {label: report, other: profile_of(rival, arguments, arguments.shapes, tables_of(arguments))}
    _show(reports, arguments, more)
    if left_out is not None and not arguments.json:
        print("\nLeft out, and so not timed:" if left_out else "\nNothing was left out.")
        for omission in left_out:
            print(f"  line {omission.line}: {omission.op}: {omission.reason}")


def _leave_out(source: Description | Attention | ModuleOp, arguments: argparse.Namespace) -> "list[Omission]":
    """Imports `source` in place. What it leaves out gives it more arguments, whose shapes join `--shapes`."""
    from ...passes.importing.partial import import_partly  # It is large, and a shape does not need it.

    if not isinstance(source, ModuleOp):
        return []
    if arguments.compare and arguments.compare not in POLICIES:
        raise InputError("with --partial, --compare takes a policy, since another file would leave out other work")
    omissions = import_partly(source)
    if arguments.shapes:
        added = entry_of(source).args[len(arguments.shapes) :]
        arguments.shapes = [*arguments.shapes, *(host.shape_of(x.type) for x in added if host.is_static([x]))]
    return omissions


def _is_worth_advising(report: Report, arguments: argparse.Namespace) -> bool:
    """Advice takes several searches. A script should not wait for them, nor anyone for those of a huge kernel."""
    is_watched = arguments.html or arguments.trace or (sys.stdout.isatty() and not arguments.json)
    return bool(is_watched) and report.time_us <= _LONGEST_ADVISED_US


def profile_of(program: Program, arguments: argparse.Namespace, shapes: Shapes | None, tables: Tables) -> Report:
    is_full = any((arguments.full, arguments.instructions, arguments.trace, arguments.html))
    return program.profile(arguments.cache, shapes=shapes, full=is_full, **tables)


def _rival(source: Description | Attention | ModuleOp, program: Program, arguments: argparse.Namespace) -> Program:
    other = arguments.compare
    if other not in POLICIES:
        if not Path(other).exists():
            raise InputError(f"--compare takes a policy ({', '.join(POLICIES)}) or an MLIR file, not {other}")
        return compile(parse(read_source(other), other), program.chip, suited_to(arguments.cache, arguments.policy))
    if isinstance(source, ModuleOp) and any(map(_is_scheduled, source.walk())):
        raise InputError(f"this IR is already scheduled, so {other} has no choice; compare it with another file")
    return compile(source, program.chip, suited_to(arguments.cache, other))


def _is_scheduled(op: Operation) -> bool:
    return isinstance(op, host.LaunchOp) or (isinstance(op, host.KernelOp) and op.schedule is not None)


def show(report: Report, arguments: argparse.Namespace, **more: object) -> None:
    """`more` is added to the JSON."""
    _show({"": report}, arguments, more)


def _show(reports: dict[str, Report], arguments: argparse.Namespace, more: dict[str, object]) -> None:
    """The files come first, since a reader such as `head` can end the command."""
    (label, report), *rivals = reports.items()
    if arguments.advice:
        reports[label] = report = report.advised()
    if arguments.trace:
        report.save_trace(arguments.trace)
    if arguments.html:
        from ..reports.page import Page

        Page(reports).save(arguments.html)
    if arguments.json:
        compared = {"compared": {label: rival.as_dict() for label, rival in rivals}} if rivals else {}
        return print_json(report.as_dict(instructions=arguments.instructions) | compared | more)
    if rivals:
        terminal.show(terminal.comparison(reports), sys.stdout)
        print()
    terminal.show(terminal.summary(report, per_core=arguments.per_core), sys.stdout)
    if not arguments.advice and any(kernel.problem for kernel in report.kernels):
        print("\nTo simulate what to try next, add --advice.")
    for wanted, listed in ((arguments.ir, lines.annotated_lines), (arguments.instructions, lines.instruction_lines)):
        for kernel, numbers in words.numbered(report.kernels if wanted else ()).items():
            print(f"\n{words.kernels_numbered(numbers)}" if len(report.kernels) > 1 else "")
            sys.stdout.writelines(f"{line}\n" for line in listed(kernel))
