"""One example of each kernel in CATLASS's f16 library."""

from collections.abc import Iterator
from itertools import product

from ....dialects.machine import F16, Chip, Layout
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import NO_PADDING, Padding, Schedule
from ....dialects.spec.storage import Storage
from ..decision import Pins
from .policy import decide
from .templates import Template

_CUBE_EXAMPLES = {
    Template.COMMON: ((1024, 1024, 1024), (Padding.NONE,)),
    Template.SMALL: ((16, 16, 16), (Padding.NONE,)),
    Template.PADDING_COMMON: ((1000, 1000, 1000), (Padding.NONE, Padding.ND)),
    Template.SPLIT_K: ((16, 16, 10240), (Padding.NONE,)),
    Template.STREAM_K: ((1280, 768, 4096), (Padding.NONE,)),
    Template.LOCAL_PADDING_C: ((8192, 8200, 64), (Padding.ND,)),
}
"""For each template, a shape that it can run, and the paddings of C that it has kernels for."""
_VECTOR_SHAPES = (2, 65536, 1), (2, 64, 1), (256, 16, 1)
"""A shape for each of AIV's variants."""


def library_problems(chip: Chip) -> list[tuple[Problem, Schedule]]:
    """A problem and its schedule for every key that the policy can give a dense f16 problem, in the keys' order.

    Like CATLASS's own library, it has every combination of layouts and paddings, whether or not a shape leads there.
    """
    examples = ((problem, decide(problem, chip, pins).schedule) for problem, pins in _examples())
    by_key = {schedule.tiling_key: (problem, schedule) for problem, schedule in examples}
    return [by_key[key] for key in sorted(key for key in by_key if key is not None)]


def _examples() -> Iterator[tuple[Problem, Pins]]:
    layouts, input_pads = (Layout.ROW, Layout.COL), (Padding.NONE, Padding.NZ)
    for template, (shape, output_pads) in _CUBE_EXAMPLES.items():
        never_pads = template in (Template.COMMON, Template.SMALL)
        pads = [NO_PADDING] if never_pads else product(input_pads, input_pads, output_pads)
        for pad in pads:
            if (template, pad) != (Template.PADDING_COMMON, NO_PADDING):
                for layout_a, layout_b in product(layouts, layouts):
                    yield _f16_problem(*shape, layout_a, layout_b), {"template": template, "pad": pad}
    for shape in _VECTOR_SHAPES:
        yield _f16_problem(*shape, Layout.ROW, Layout.ROW), {}


def _f16_problem(m: int, n: int, k: int, layout_a: Layout, layout_b: Layout) -> Problem:
    return Problem(Storage((m, k), F16, layout_a), Storage((k, n), F16, layout_b), Storage((m, n), F16))
