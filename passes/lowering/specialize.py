"""Folds a launch's parameters into its kernel."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tile
from ...dialects.tile import host
from ..programs.outline import unused_name
from ..support.builder import Index, before
from ..support.tidy import tidy
from ..support.walk import find


@dataclass(frozen=True)
class SpecializePass(ModulePass):
    """Gives each launch its own copy of its kernel, with constants for the parameters.

    The copy runs the same instructions, and is easier to read.
    """

    name = "cubeline-specialize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        launches = find(op, host.LaunchOp)
        for position, launch in enumerate(launches):
            kernel = launch.callee
            if any(later.kernel == launch.kernel for later in launches[position + 1 :]):
                copy = kernel.clone()
                copy.sym_name = StringAttr(unused_name(op, kernel.sym_name.data))
                Rewriter.insert_op(copy, InsertPoint.before(kernel))
                kernel, launch.kernel = copy, SymbolRefAttr(copy.sym_name)
            _fold_parameters(kernel, launch.arguments)


def _fold_parameters(kernel: func.FuncOp, arguments: dict[str, int]) -> None:
    known = [op for op in find(kernel, tile.ParamOp) if op.parameter.data in arguments]
    for op in known:
        with before(op):
            constant = Index(arguments[op.parameter.data]).ssa
        Rewriter.replace_op(op, (), [constant])
    if known:
        tidy(kernel)
