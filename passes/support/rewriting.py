"""The base of the passes over kernels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, get_args

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from ...dialects.errors import InputError
from ...dialects.support.location import located
from .builder import before
from .tidy import tidy
from .walk import OpT, find, functions_in, ops_in

PREFIX = "cubeline-"


class Pattern(RewritePattern, ABC, Generic[OpT]):
    """A rewrite of one kind of op. What it builds goes before that op, and takes its location."""

    @property
    def kind(self) -> type[OpT]:
        return get_args(type(self).__orig_bases__[0])[0]  # pyright: ignore

    def matches(self, op: OpT) -> bool:
        return True

    @abstractmethod
    def rewrite(self, op: OpT, rewriter: PatternRewriter) -> None: ...

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.kind) and self.matches(op):
            with before(op):
                self.rewrite(op, rewriter)
            rewriter.has_done_action = True

    def apply(self, root: Operation) -> bool:
        """Visits only the ops of its kind, where xDSL's walker would try it on all of a kernel's index arithmetic."""
        has_changed = False
        for op in find(root, self.kind):
            if op.parent is not None:
                self.match_and_rewrite(op, rewriter := PatternRewriter(op))
                has_changed |= rewriter.has_done_action
        return has_changed


@dataclass(frozen=True)
class KernelPass(ModulePass):
    """Applies its patterns, in order, to each function. It finds its work in the IR, so a second run does nothing."""

    patterns: ClassVar[tuple[Pattern[Any], ...]] = ()
    needs: ClassVar[dict[type[Operation], str]] = {}
    """Ops that must be gone, each with the pass that replaces it."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for kernel in functions_in(op):
            self.apply_to(kernel)

    def apply_to(self, kernel: func.FuncOp) -> None:
        for op in ops_in(kernel) if self.needs else ():
            if type(op) in self.needs:
                raise too_early(op, self.needs[type(op)], self.name)
        if self.rewrite(kernel):
            tidy(kernel)

    def rewrite(self, kernel: func.FuncOp) -> bool:
        """Says whether the kernel has changed."""
        changes = [pattern.apply(kernel) for pattern in self.patterns]
        return any(changes)


def too_early(op: Operation, needed: str, running: str) -> InputError:
    return InputError(located(op, f"{PREFIX}{needed} must replace this {op.name} before {running} runs"))
