"""Integer sums that are deep enough to saturate in L0C, where every other integer sum wraps."""

from collections.abc import Iterator

import numpy as np

from ...dialects import cube
from ...dialects.spec.overflow import deepest_sum
from ...dialects.support.instruction import dtype_of
from ..trace.lanes import Array, first_lane
from .finding import Fault, Finding
from .summary import Script, Summary

_ADVICE = (
    "Split K, and add the parts on the vector cores. "
    "If an earlier cubeline scheduled this product, make it again: `cubeline compile` its shape or source."
)


def check_saturation(summary: Summary) -> Iterator[Finding]:
    variants = summary.variants
    products = {
        site: site.op
        for site in variants.sites
        if isinstance(site.op, cube.MmadOp) and not dtype_of(site.op.c).is_float
    }
    if not products:
        return

    def column(operand: str) -> Array:
        return variants.column(lambda x: x.scope[getattr(products[x], operand)] if x in products else 0, np.int64)

    deepest = min(deepest_sum(dtype_of(op.a), dtype_of(op.b)) for op in products.values())
    is_product = variants.column(lambda site: site in products, bool)
    accumulator, k, accumulates = column("c"), column("k"), column("accumulate")
    first, most, seen = None, 0, set[Script]()
    for core, script in summary.scripts.items():
        if script in seen:
            continue
        seen.add(script)
        positions = np.flatnonzero(is_product.take(script.rows))
        positions = positions[np.argsort(accumulator[script.rows[positions]], kind="stable")]
        depths = _depths(k[script.rows[positions]], accumulates[script.rows[positions]] == 0)
        most = max(most, int(depths.max(initial=0)))
        if first is None and (nth := first_lane(depths > deepest)) is not None:
            first = script.place(core, positions[nth])
    if first:
        message = f"adds to a sum of {most:,} integer products, and past {deepest:,} the sum could saturate"
        yield Finding(Fault.RULE, first, message, advice=_ADVICE)


def _depths(k: Array, starts_sum: Array) -> Array:
    """For each accumulator's Mmads in order, how much of K it has summed after each."""
    total = k.cumsum()
    return total - np.maximum.accumulate(np.where(starts_sum, total - k, 0))
