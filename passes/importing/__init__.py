"""Imports linalg and StableHLO programs to `tile` ops."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.errors import UnsupportedError


@dataclass(frozen=True)
class ImportPass(ModulePass):
    name = "cubeline-import"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for inner in op.walk():
            if inner.dialect_name() in ("linalg", "stablehlo"):
                raise UnsupportedError(f"{inner.name}: cubeline cannot compile this op")
