"""Within its stated bounds, a generic kernel is sound and exact, and needs no more room than was exported."""

import os
import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from cubeline.compiler import Matmul
from cubeline.compiler.backends.ascendc.sizes import open_sizes
from cubeline.compiler.backends.ascendc.statements import text_of
from cubeline.compiler.driver.reference import evaluate
from cubeline.dialects.machine import ceil_div, round_up
from cubeline.runtime import checks
from hypothesis import assume, given, note, settings

from ...properties.cases import families
from ...properties.test_properties import SEEDED

CASES = int(os.environ.get("CUBELINE_CASES", "100"))


def evaluated(expression, sizes):
    scope = {"sizes": SimpleNamespace(**sizes), "ceil_div": ceil_div, "round_up": round_up}
    return eval(text_of(expression).replace("/", "//"), scope)


def some_value(size, rng):
    allowed = [
        value
        for value in range(size.lowest, size.highest + 1)
        if value % size.multiple == 0 and round_up(value, 16) % size.padded_multiple == 0
    ]
    assert size.highest in allowed
    return rng.choice([allowed[0], rng.choice(allowed), rng.choice(allowed), allowed[-1]])


@settings(SEEDED, max_examples=CASES // 12)
@given(families())
def test_smaller_sizes_are_right(family):
    assume(isinstance(family[0].source, Matmul))
    rng = random.Random(0)
    for case in family:
        plan = case.compile().plan()
        if (opened := open_sizes(plan)).sizes:
            sizes = {size.name: some_value(size, rng) for size in opened.sizes}
            note((case, sizes))
            assert_runs_at(case, plan, opened, sizes)


def assert_runs_at(case, plan, opened, sizes):
    smaller = replace(case, source=replace(case.source, **strides_kept(plan), **sizes))
    problem, (step,) = smaller.source.problem, plan.steps
    storages = dict(zip((*step.operands, step.arguments[-1]), (*problem.operands, problem.c), strict=True))
    for tensor, storage in zip((*plan.arguments, *plan.results), storages.values(), strict=True):
        assert evaluated(opened.bytes_of(tensor), sizes) == storage.nbytes

    parameters = {name: evaluated(value, sizes) for name, value in opened.parameters.items()}
    seen = [storages[x].transposed if case.schedule.transposed else storages[x] for x in step.arguments]
    launch = replace(step.launch, parameters=step.launch.parameters | parameters, buffers=tuple(seen))
    assert checks.check(launch) == []
    assert launch.workspace_bytes <= step.launch.workspace_bytes

    arrays = [array.reshape(x.shape) for array, x in zip(smaller.arrays(), problem.operands, strict=True)]
    data = {x: storages[x].pack(array) for x, array in zip(step.operands, arrays, strict=True)}
    data[step.arguments[-1]] = result = np.zeros(problem.c.nbytes, np.uint8)
    launch.run([data[tensor] for tensor in step.arguments])
    np.testing.assert_array_equal(problem.c.unpack(result).astype(float), evaluate(problem, arrays).astype(float))


def strides_kept(plan):
    """A stride that is no more than a line's length leaves an array dense."""
    problem = plan.steps[0].problem
    return {f"stride_{name}": getattr(problem, name).leading_stride for name in "abc"}
