"""Folds a launch's parameters into its kernel."""

from collections.abc import Hashable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tile
from ...dialects.tile import host
from ..support.builder import Index, before
from ..support.symbols import SymbolNames
from ..support.tidy import tidy
from ..support.walk import find


@dataclass(frozen=True)
class SpecializePass(ModulePass):
    """Gives each launch its own copy of its kernel, with constants for the parameters.

    The copy runs the same instructions, and is easier to read.
    """

    name = "cubeline-specialize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        launches, names = find(op, host.LaunchOp), SymbolNames(op)
        last_launch = {launch.kernel: launch for launch in launches}
        callees = {symbol: launch.callee for symbol, launch in last_launch.items()}
        folded: dict[Hashable, func.FuncOp] = {}
        for launch in launches:
            kernel = callees[launch.kernel]
            if launch is last_launch[launch.kernel]:
                _fold_parameters(kernel, launch.arguments)
                continue
            if (key := (kernel, launch.parameters)) not in folded:
                folded[key] = kernel.clone()
                _fold_parameters(folded[key], launch.arguments)
            copy = folded[key].clone()
            copy.sym_name = StringAttr(names.new(kernel.sym_name.data))
            Rewriter.insert_op(copy, InsertPoint.before(kernel))
            launch.kernel = SymbolRefAttr(copy.sym_name)


def _fold_parameters(kernel: func.FuncOp, arguments: dict[str, int]) -> None:
    known = [op for op in find(kernel, tile.ParamOp) if op.parameter.data in arguments]
    for op in known:
        with before(op):
            constant = Index(arguments[op.parameter.data]).ssa
        Rewriter.replace_op(op, (), [constant])
    if known:
        tidy(kernel)
