"""Integer sums that are deep enough to saturate in L0C, where every other integer sum wraps."""

from collections.abc import Iterator

import numpy as np

from ...dialects import cube
from ...dialects.spec.overflow import deepest_sum
from ...dialects.support.instruction import dtype_of
from ..trace import Site, Trace
from ..trace.lanes import Array, spread
from .finding import Fault, Finding, Place

_ADVICE = (
    "Split K, and add the parts on the vector cores. "
    "If an earlier cubeline scheduled this product, make it again: `cubeline compile` its shape or source."
)


def check_saturation(trace: Trace) -> Iterator[Finding]:
    products = {
        site: site.op for site in trace.sites if isinstance(site.op, cube.MmadOp) and not dtype_of(site.op.c).is_float
    }
    if not products:
        return
    deepest = min(deepest_sum(dtype_of(op.a), dtype_of(op.b)) for op in products.values())
    rows, depths = _depths(trace, products)
    if (too_deep := depths > deepest).any():
        message = f"adds to a sum of {depths.max():,} integer products, and past {deepest:,} the sum could saturate"
        yield Finding(Fault.RULE, Place.at(trace, rows[too_deep.argmax()]), message, advice=_ADVICE)


def _depths(trace: Trace, products: dict[Site, cube.MmadOp]) -> tuple[Array, Array]:
    """The row of each Mmad that runs, and how much of K its accumulator has summed after it."""
    position = np.empty(trace.size, np.int32)
    for program in trace.programs.values():
        position[program] = np.arange(len(program))

    def column(operand: str) -> Array:
        return np.concatenate([spread(x.scope[getattr(op, operand)], x.scope.size) for x, op in products.items()])

    rows = np.flatnonzero(trace.column(lambda site: site in products, bool))
    cores = np.concatenate([site.scope.core for site in products])
    order = np.lexsort((position[rows], column("c"), cores))  # Each accumulator's Mmads, in program order.
    k, starts_sum = column("k")[order], column("accumulate")[order] == 0
    total = k.cumsum()
    before_start = np.maximum.accumulate(np.where(starts_sum, total - k, 0))
    return rows[order], total - before_start
