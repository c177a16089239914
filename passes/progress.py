"""Which passes a kernel has been through, and which may come next."""

from xdsl.dialects import func
from xdsl.dialects.builtin import StringAttr

from ..dialects import tile
from ..dialects.errors import InputError
from ..dialects.support.location import located

PREFIX = "cubeline-"
DONE = "tile.done"
"""A kernel's attribute that lists the passes it has been through."""

ORDER = (
    *("im2col", "pad", "distribute", "split-k", "fuse", "handoff"),
    *("tile", "shuffle-k", "prefetch", "preload", "overlap"),
    *("lower", "sync"),
)
"""A pass relies on the form that those before it leave. `allocate` does not, and may run at any time."""

_REPLACED_BY = {
    tile.ConvolveOp.name: "im2col",
    tile.GemmOp.name: "distribute",
    tile.ProductOp.name: "tile",
    **dict.fromkeys((tile.MmaOp.name, tile.StoreOp.name, tile.CopyOp.name, tile.MapOp.name), "lower"),
}


def stages_done(kernel: func.FuncOp) -> list[str]:
    done = kernel.attributes.get(DONE)
    return done.data.split() if isinstance(done, StringAttr) else []


def begin_stage(kernel: func.FuncOp, stage: str) -> None:
    """Records the stage, or refuses it if it comes too late or too early."""
    done, position = stages_done(kernel), ORDER.index(stage)
    if later := [other for other in ORDER[position + 1 :] if other in done]:
        message = f"{PREFIX}{stage} must come before {PREFIX}{later[0]}, which @{kernel.sym_name.data} has been through"
        raise InputError(located(kernel, message))
    if skipped := set(ORDER[:position]) - set(done):
        for op in kernel.walk():
            if (needed := _REPLACED_BY.get(op.name)) in skipped:
                raise InputError(located(op, f"{PREFIX}{needed} must replace {op.name} before {PREFIX}{stage} runs"))
    kernel.attributes[DONE] = StringAttr(" ".join([*done, stage]))


def remaining_stages(kernel: func.FuncOp) -> tuple[str, ...]:
    """Those after the last one done. One that was left out before that stays out."""
    return ORDER[max((ORDER.index(stage) + 1 for stage in stages_done(kernel) if stage in ORDER), default=0) :]
