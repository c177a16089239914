"""Folds a launch's parameters into its kernel."""

from collections import defaultdict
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
    """Copies each kernel for each set of parameters that it is launched with, and makes those constants.

    The copy runs the same instructions, and is easier to read.
    """

    name = "cubeline-specialize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        launches = defaultdict[SymbolRefAttr, dict[Hashable, list[host.LaunchOp]]](dict)
        for launch in find(op, host.LaunchOp):
            launches[launch.kernel].setdefault(launch.parameters, []).append(launch)
        names = SymbolNames(op)
        for by_parameters in launches.values():
            *others, last = by_parameters.values()
            kernel = last[0].callee
            for equal in others:
                copy = kernel.clone()
                copy.sym_name = StringAttr(names.new(kernel.sym_name.data))
                Rewriter.insert_op(copy, InsertPoint.before(kernel))
                _fold_parameters(copy, equal[0].arguments)
                for launch in equal:
                    launch.kernel = SymbolRefAttr(copy.sym_name)
            _fold_parameters(kernel, last[0].arguments)


def _fold_parameters(kernel: func.FuncOp, arguments: dict[str, int]) -> None:
    known = [op for op in find(kernel, tile.ParamOp) if op.parameter.data in arguments]
    for op in known:
        with before(op):
            constant = Index(arguments[op.parameter.data]).ssa
        Rewriter.replace_op(op, (), [constant])
    if known:
        tidy(kernel)
