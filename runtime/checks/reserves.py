"""Accesses to the bytes that Ascend C keeps for itself, at the top of UB and L1."""

from collections.abc import Iterable, Iterator

from ...dialects import vector
from ...dialects.machine import CoreKind, Memory
from ..trace import Trace
from ..trace.lanes import first_lane
from .finding import COMPILE_AGAIN, Fault, Finding, Place
from .uses import Use


def check_reserves(trace: Trace, uses: Iterable[Use]) -> Iterator[Finding]:
    """Only a touch counts. A buffer may be allocated there."""
    is_mixed = all(trace.launched(kind) for kind in CoreKind)
    selects = any(isinstance(site.op, vector.SelectOp) for site in trace.sites)
    for use in uses:
        if (memory := use.access.memory) is Memory.GM:
            continue
        usable = trace.chip.usable(memory, is_mixed=is_mixed, selects=selects)
        if usable == trace.chip.capacity[memory]:
            continue
        if (lane := first_lane(use.unless_empty(use.address + use.access.extent > usable))) is not None:
            causes = {"both kinds of core": is_mixed, "a vector.select": selects and memory is Memory.UB}
            kernel = f"a kernel with {' and '.join(cause for cause, applies in causes.items() if applies)}"
            span = use.span_in(lane)
            message = f"{use.verb} {span}, and in {kernel} Ascend C reserves {memory} from byte {usable} on"
            advice = f"Use smaller buffers or tiles. {COMPILE_AGAIN}"
            yield Finding(Fault.RESERVED, Place.of(use.site, lane), message, span, advice=advice)
