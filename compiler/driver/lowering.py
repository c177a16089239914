"""The whole pipeline, as a list of passes that a host can add its own to."""

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.errors import InputError
from ...passes.pipeline import KERNEL_PASSES, resume
from ...passes.programs.outline import OutlinePass
from ...passes.support.rewriting import PREFIX
from ...passes.validate import ValidatePass

LOWERING_PASSES: tuple[ModulePass, ...] = (ValidatePass(), OutlinePass(), *KERNEL_PASSES)
"""From scheduled host ops to launches of finished kernels."""
STAGES = ("select", *(lowering.name.removeprefix(PREFIX) for lowering in LOWERING_PASSES))


def lower(context: Context, module: ModuleOp, last_pass: str | None = None) -> None:
    stage = STAGES[-1] if last_pass is None else last_pass.removeprefix(PREFIX)
    if stage not in STAGES:
        raise InputError(f"there is no pass {last_pass!r} to stop after; there are {', '.join(STAGES)}")
    resume(context, module, LOWERING_PASSES[: STAGES.index(stage)])
