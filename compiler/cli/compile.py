"""`cubeline compile`."""

import argparse
import sys

from ...dialects.errors import LimitError
from ..driver.lowering import STAGES
from ..driver.parsing import check_code_size
from ..driver.printing import text_of
from ..reports.files import write_text
from .options import add_json, add_source, print_json, program_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--after", metavar="PASS", help=f"stop after one of: {', '.join(STAGES)}")
    parser.add_argument("--generic", action="store_true", help="keep sizes and tiles as launch parameters")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the IR here")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    text = text_of(program_of(arguments).module_after(arguments.after, generic=arguments.generic)) + "\n"
    try:
        check_code_size("cubeline cannot read this IR again", text)
    except LimitError as error:
        advice = "" if arguments.generic else "; with --generic, launches of different sizes share kernels"
        print(f"cubeline: warning: {error}{advice}", file=sys.stderr)
    if arguments.output:
        write_text(arguments.output, text)
    if arguments.json:
        print_json({"ir": text})
    elif not arguments.output:
        print(text, end="")
