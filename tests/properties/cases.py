"""Random problems, chips and legal schedules."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from cubeline.compiler import Matmul, Schedule, ScheduleError, chip_named, compile
from cubeline.dialects.geometry import k_granule
from cubeline.dialects.legality import check_schedule
from cubeline.dialects.schedule import Engine, Padding, Resident
from hypothesis import strategies as st

one_of = st.sampled_from
TARGETS = "910B2", "910B4", "950PR_9589", "950PR_950z"
SHAPES_PER_KERNEL = 5
SIZES = st.one_of(st.integers(1, 150), st.integers(17, 150), one_of([16, 32, 64, 128, 33, 200, 1, 2, 0]))


@dataclass(frozen=True)
class Case:
    matmul: Matmul
    target: str
    schedule: Schedule

    def compile(self):
        return compile(self.matmul, self.target, policy=lambda *_: self.schedule)

    def arrays(self):
        """Small integers, so that every sum is exact in any order."""
        random, problem = np.random.default_rng(0), self.matmul.problem
        storages = zip(self.matmul.argument_shapes, (problem.a, problem.b, *problem.inputs), strict=True)
        return [random.integers(-2, 3, shape).astype(storage.dtype.numpy) for shape, storage in storages]


@st.composite
def forms(draw):
    """A Matmul's fields but for its sizes and strides."""
    fields = {"dtype": draw(one_of(["f16", "bf16", "f32", "i8"]))}
    fields |= {f"layout_{name}": draw(one_of(["row", "col", "row", "col", "nz", "zn"])) for name in "abc"}
    if batch := draw(one_of([0] * 6 + [1, 2, 3])):
        fields |= {"batch": batch, "shared": draw(one_of([None, "a", "b"]))}
    if draw(st.booleans()):
        fields["out_dtype"] = draw(one_of([None, "f32", "f16", "bf16", "i8"]))
        fields["scale"] = draw(one_of([None, None, "tensor", "channel", "token_channel"]))
        fields |= {"bias": draw(st.booleans()), "relu": draw(st.booleans())}
    return fields


@st.composite
def matmuls(draw, form):
    m, n, k = draw(SIZES), draw(SIZES), draw(SIZES)
    strides = {}
    for name, (rows, cols) in zip("abc", ((m, k), (k, n), (m, n)), strict=True):
        length = {"row": cols, "col": rows}.get(form[f"layout_{name}"])
        if length is not None and (gap := draw(one_of([0] * 12 + [1, 3, 16, 66_000]))):
            strides[f"stride_{name}"] = length + gap
    return Matmul(m, n, k, **form, **strides)


@st.composite
def changes(draw, granule):
    """Groups of schedule fields, each of which may or may not be legal beside the others."""
    l1 = 16 * draw(one_of([2, 1, 3, 4, 8])), 16 * draw(one_of([2, 1, 3, 4, 8])), granule * draw(st.integers(1, 4))
    block = tuple(16 * draw(st.integers(1, side // 16)) for side in l1[:2])
    depth, paddings = granule * draw(st.integers(1, l1[2] // granule)), one_of(Padding)
    padded = draw(paddings), draw(paddings), draw(one_of([Padding.NONE, Padding.ND]))
    always = [
        {"transposed": draw(st.booleans())},
        {"l1": l1, "l0": (*l1[:2], depth)},
        {"cores": draw(one_of([2, 1, 3, 5])), "swizzle": (draw(st.integers(1, 3)), draw(st.integers(0, 1)))},
        {"stages": (draw(one_of([2, 1, 3])), draw(one_of([2, 1, 3])), draw(one_of([1, 2])))},
        {"shuffle_k": draw(st.booleans()), "line_reads": draw(one_of([16, 0, 100]))},
    ]
    sometimes = [
        {"engine": Engine.VECTOR},
        {"l1": l1, "l0": (*block, depth)},
        {"split_k": draw(st.integers(2, 4))},
        {"stream_k": True},
        {"prefetch": True},
        {"pad": padded},
        {"pad": (*padded[:2], Padding.ND), "local_c": True},
        {"region": (draw(st.integers(1, 3)), draw(st.integers(1, 3)))},
        {"k_depth": draw(one_of([(1, 2), (2, 1), (3, 1)]))},
        {"resident": Resident.A, "region": (1, draw(st.integers(1, 3)))},
        {"resident": Resident.B, "region": (draw(st.integers(1, 3)), 1)},
    ]
    chosen = draw(st.permutations(sometimes))[: draw(one_of([2, 0, 1, 3, 4, 6]))]
    return [*always, *chosen, {"preload": draw(st.booleans())}, {"unit_flag": draw(st.booleans())}]


def legal_schedule(problem, chip, changes):
    """Starts from a schedule that is always legal, and keeps each change that leaves it so."""
    tile, engine = (max(k_granule(problem), 32),) * 3, Engine.CUBE if problem.k else Engine.VECTOR
    transposed = not problem.c.layout.lines_are_rows
    schedule = Schedule(l1=tile, l0=tile, cores=1, preload=False, unit_flag=False, transposed=transposed, engine=engine)
    for change in changes:
        with suppress(ScheduleError):
            check_schedule(problem, changed := replace(schedule, **change), chip)
            schedule = changed
    return schedule


@st.composite
def families(draw):
    """Cases of different sizes that mostly share a kernel, which takes longer to compile than they take to test."""
    target, form = draw(one_of(TARGETS)), draw(forms())
    wishes = draw(changes(k_granule(Matmul(64, 64, 64, **form).problem)))
    family = draw(st.lists(matmuls(form), min_size=SHAPES_PER_KERNEL, max_size=SHAPES_PER_KERNEL, unique=True))
    return [Case(matmul, target, legal_schedule(matmul.problem, chip_named(target), wishes)) for matmul in family]
