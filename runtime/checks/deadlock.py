"""An order in which each core's instructions can run, or the waits that are never released."""

from dataclasses import replace

from ..trace import Core, Trace
from ..trace.ordering import awaited
from .finding import CheckError, Fault, Finding, Place
from .summary import Script


def in_running_order(scripts: dict[Core, Script]) -> dict[Core, Script]:
    """Each instruction then follows all that it waits for on its core. Raises a `CheckError` if that cannot be."""
    reordered: dict[Script, Script] = {}
    for core, script in scripts.items():
        if script not in reordered:
            reordered[script] = _reordered(core, script)
    return {core: reordered[script] for core, script in scripts.items()}


def _reordered(core: Core, script: Script) -> Script:
    wiring, variants = script.wiring(), script.variants
    if wiring.is_in_order:
        return script
    order, stuck = wiring.executable_order(int(variants.chip.timing.queue_depth))
    if stuck:
        raise CheckError([waits_for_ever(script.place(core, x), variants, script.rows[x]) for x in stuck])
    return replace(script, rows=script.rows[order], issued=order)


def waits_for_ever(place: Place, trace: Trace, row: int) -> Finding:
    return Finding(Fault.DEADLOCK, place, f"waits for ever for {awaited(trace, row)}")
