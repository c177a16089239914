"""cubeline inside another compiler: one pass that lowers a host's matmuls, and a cost model to query."""

from dataclasses import dataclass

from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, ModuleOp, StringAttr
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ...dialects.errors import InputError
from ...dialects.machine import Chip, chip_named
from ...dialects.support.attributes import TargetAttr, convert, target_of
from ...dialects.support.location import located
from ...dialects.tile import host
from ...passes.importing import ImportPass
from ..api import Target
from ..reports.report import Report
from .lowering import LOWERING_PASSES
from .program import Program
from .selection import DEFAULT_POLICY, Policy, Selector


@dataclass(frozen=True)
class _SchedulePass(ModulePass):
    """`cubeline-select`, with a policy and pins that no command line could spell."""

    name = "cubeline-select"
    selector: Selector
    chip: Chip | None

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if any(isinstance(inner, host.KernelOp) for inner in op.walk()):
            op.attributes[TargetAttr.name] = TargetAttr(self.chip or target_of(op))
            self.selector.apply(op)


def passes(target: Target | None = None, policy: str | Policy = DEFAULT_POLICY, **pins: object) -> list[ModulePass]:
    """The passes that lower the matmuls in a host's module, in order. A host can put its own between them."""
    chip = None if target is None else chip_named(target)
    importing = ImportPass(embedded=True, target=chip.soc if chip else None)
    return [importing, _SchedulePass(Selector.of(policy, pins), chip), *LOWERING_PASSES]


@dataclass(frozen=True)
class LowerMatmulsPass(ModulePass):
    """Runs the whole pipeline on each contraction and what fuses with it, and leaves all other ops alone.

    Each becomes a `tile.launch` of a new kernel in the module. One with `?` dimensions stays a `tile.matmul`, which
    is scheduled when it runs.
    """

    name = "cubeline-lower-matmuls"
    target: str | None = None
    policy: str = DEFAULT_POLICY

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for step in passes(self.target, self.policy):
            step.apply(ctx, convert("op", op, ModuleOp))


def cost(op: Operation, target: Target | None = None, policy: str | Policy = DEFAULT_POLICY, **pins: object) -> Report:
    """The simulated cycles of the contraction `op`, or of each one inside it, once and from a cold cache.

    Casts, transposes and elementwise work around a contraction count as they would when lowered. The IR is unchanged.
    """
    if not isinstance(op, Operation):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InputError(f"cost takes an xDSL op, not {type(op).__name__}; for others, use `compile(...).profile()`")
    root = op.get_toplevel_object()
    if not isinstance(root, ModuleOp):
        raise InputError("the op must be in a module")
    module, mark = root.clone(), FileLineColLoc(StringAttr("<asked>"), IntAttr(0), IntAttr(0))
    asked = set(op.walk())
    for original, copy in zip(root.walk(), module.walk(), strict=True):
        copy.location = mark if original in asked else copy.location  # The import hands locations on.
    chip, selector = target_of(op) if target is None else chip_named(target), Selector.of(policy, pins)
    ImportPass(embedded=True, target=chip.soc).apply(Context(), module)
    kernels = [x for x in module.walk() if isinstance(x, host.KernelOp | host.LaunchOp) and x.location is mark]
    if not kernels:
        raise InputError(located(op, f"{op.name} neither is nor holds a contraction that cubeline can compile"))
    reports = [alone(kernel, chip, selector).profile() for kernel in kernels]
    return Report(chip, "cold", tuple(kernel for report in reports for kernel in report.kernels))


def alone(op: host.KernelOp | host.LaunchOp, chip: Chip, selector: Selector) -> Program:
    """A program of this one op, which takes its operands."""
    main = func.FuncOp("main", (op.operand_types, op.result_types))
    callees = [op.callee.clone()] if isinstance(op, host.LaunchOp) else []
    with ImplicitBuilder(main.body) as arguments:
        copy = op.clone_without_regions()
        copy.operands = arguments
        func.ReturnOp(*copy.results)
    return Program(ModuleOp([main, *callees], {TargetAttr.name: TargetAttr(chip)}), selector)
