"""`cubeline-opt`: `xdsl-opt` with our dialects and passes."""

import sys
import textwrap
from collections.abc import Callable
from io import StringIO
from typing import IO

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.xdsl_opt_main import xDSLOptMain

from ...dialects.errors import CubelineError, InputError
from ...passes.importing import ImportPass
from ...passes.lowering.specialize import SpecializePass
from ..driver.embedding import LowerMatmulsPass
from ..driver.lowering import LOWERING_PASSES
from ..driver.parsing import LocatingParser, new_context, read_source, verify
from ..driver.printing import text_of
from ..driver.selection import SelectPass
from ..reports.files import write_text
from .process import exit_status, guarding_files, spare_the_collector

PASSES: tuple[type[ModulePass], ...] = (
    ImportPass,
    SelectPass,
    *map(type, LOWERING_PASSES),
    SpecializePass,
    LowerMatmulsPass,
)
_SPLIT = "// -----"
_LONGEST_MESSAGE = 200


class CubelineOpt(xDSLOptMain):
    def register_all_dialects(self) -> None:
        self.ctx = new_context()

    def register_all_passes(self) -> None:
        super().register_all_passes()
        for kind in PASSES:
            self.register_pass(kind.name, _factory(kind))

    def run(self) -> None:
        """With `--verify-diagnostics`, each part's error takes the place of its IR, as lit tests expect."""
        name = self.args.input_file
        text, output = read_source(name), StringIO()
        line = 0
        for number, part in enumerate(text.split(_SPLIT) if self.args.split_input_file else [text]):
            if number > 0:
                output.write(f"{_SPLIT}\n")
            try:
                self._transform("\n" * line + part, "<stdin>" if name == "-" else name, output)
            except CubelineError as error:
                if not (self.args.verify_diagnostics or self.args.parsing_diagnostics):
                    raise
                output.write(f"{error}\n")
            line += part.count("\n")
        if self.args.output_file:
            write_text(self.args.output_file, output.getvalue())
        else:
            sys.stdout.write(output.getvalue())

    def output_resulting_program(self, prog: ModuleOp) -> str:
        args = self.args
        is_styled = args.print_op_generic or args.print_no_properties or args.print_debuginfo or args.syntax_highlight
        return super().output_resulting_program(prog) if is_styled or args.target != "mlir" else f"{text_of(prog)}\n\n"

    def _transform(self, text: str, name: str, output: IO[str]) -> None:
        module: ModuleOp = LocatingParser(self.ctx, text, name).parse_module(not self.args.no_implicit_module)
        if not self.args.disable_verify:
            verify(module)
        try:
            self.apply_passes(module)
            output.write(self.output_resulting_program(module))
        except CubelineError:
            raise
        except DiagnosticException as error:
            raise InputError(f"{name}: {error}") from None
        except (AssertionError, NotImplementedError, ValueError) as error:  # How xDSL's own passes and targets refuse.
            raise InputError(f"{name}: {textwrap.shorten(repr(error), _LONGEST_MESSAGE)}") from None


def _factory(kind: type[ModulePass]) -> Callable[[], type[ModulePass]]:
    return lambda: kind


def main() -> None:
    spare_the_collector()
    if status := exit_status("cubeline-opt", _run):
        sys.exit(status)


def _run() -> None:
    try:
        driver = CubelineOpt(description=__doc__ or "")
    except (ValueError, ParseError) as error:
        raise InputError(f"bad --passes: {error}") from None
    driver.args.input_file = driver.args.input_file or "-"
    with guarding_files(driver.args):
        driver.run()
