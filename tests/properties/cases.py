"""Random problems, chips and legal schedules."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from cubeline.compiler import Conv2d, InputError, Matmul, Schedule, ScheduleError, UnsupportedError, chip_named, compile
from cubeline.compiler.driver.arrays import random_array
from cubeline.dialects.machine import DTYPES, Mode, round_up
from cubeline.dialects.spec.schedule import Bypass, Engine, Padding, Resident
from cubeline.passes.analysis.footprint import k_granule
from cubeline.passes.analysis.legality import check_schedule, check_supported
from hypothesis import reject
from hypothesis import strategies as st

one_of = st.sampled_from
TARGETS = "910B2", "910B4", "950PR_9589", "950PR_950z"
SHAPES_PER_KERNEL = 5
_TO_FRACTALS = [(Padding(a), Padding(b), Padding.NONE) for a, b in (("nz", "nz"), ("nz", "none"), ("none", "nz"))]
SIZES = st.one_of(st.integers(1, 150), st.integers(17, 150), one_of([16, 32, 64, 128, 33, 200, 1, 2, 0]))


@dataclass(frozen=True)
class Case:
    source: Matmul | Conv2d
    target: str
    schedule: Schedule

    def compile(self):
        return compile(self.source, self.target, policy=lambda *_: self.schedule)

    def arrays(self):
        """Small integers, and scales that are powers of two, so that every sum is exact in any order."""
        random = np.random.default_rng(0)

        def values(storage):
            if storage.dtype.name not in DTYPES:
                return random_array(storage, random)
            return storage.dtype.convert(random.integers(-2, 3, storage.shape))

        operands = zip(self.source.operands, self.source.argument_shapes, strict=True)
        return [values(storage).reshape(shape) for storage, shape in operands]


@st.composite
def arithmetic(draw, arch):
    """The types, the mode and the epilogue. Half have one of the four common types."""
    common = [(Mode.PLAIN, name, name) for name in ("f16", "bf16", "f32", "i8")]
    mode, a, b = draw(one_of(common) | one_of(list(arch.mmad_k_per_cycle)))
    fields = {"mode": mode.value, "dtype": a, "dtype_b": b}
    if draw(st.booleans()):
        fields["out_dtype"] = draw(one_of([None, *sorted({result for _, result in arch.cast_elements_per_cycle})]))
        fields["scale"] = draw(one_of([None, None, "tensor", "channel", "channel"]))
        fields |= {"bias": draw(st.booleans()), "relu": draw(st.booleans())}
    return fields


@st.composite
def matmul_forms(draw, arch):
    """A Matmul's fields but for its sizes and strides."""
    fields = draw(arithmetic(arch))
    fields |= {f"layout_{name}": draw(one_of(["row", "col", "row", "col", "nz", "zn"])) for name in "abc"}
    if batch := draw(one_of([0] * 6 + [1, 2, 3])):
        fields |= {"batch": batch, "shared": draw(one_of([None, "a", "b"]))}
    if fields.get("scale") == "channel":
        fields |= draw(one_of([{}, {"scale": "token_channel"}, {"fixpipe_scale": True}]))
    return fields


@st.composite
def matmul_sizes(draw, form):
    depth = 2 if DTYPES[form["dtype"]].bits < 8 or form["mode"] == "mx" else 1
    m, n, k = draw(SIZES), draw(SIZES), draw(SIZES) * depth + draw(st.integers(0, depth - 1))
    sizes = {"m": m, "n": n, "k": (k := round_up(k, Mode(form["mode"]).k_multiple))}
    for name, (rows, cols) in zip("abc", ((m, k), (k, n), (m, n)), strict=True):
        length = {"row": cols, "col": rows}.get(form[f"layout_{name}"])
        if length is not None and (gap := draw(one_of([0] * 12 + [1, 3, 16, 66_000]))):
            sizes[f"stride_{name}"] = round_up(length + gap, depth)
    return sizes


@st.composite
def convolution_sizes(draw):
    def some(count, lowest, highest):
        return tuple(draw(st.integers(lowest, highest)) for _ in range(count))

    sizes = dict(zip(("channels", "filters", "height", "width"), some(2, 1, 40) + some(2, 5, 14), strict=True))
    window = {"kernel": some(2, 1, 3), "stride": some(2, 1, 2), "padding": some(4, 0, 2), "dilation": some(2, 1, 2)}
    return sizes | window | {"batch": draw(st.integers(1, 2))}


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
        {"split_k": draw(st.integers(2, 4)), "cube_sum": True},
        {"stream_k": True, "stream_lead": draw(st.integers(0, 3))},
        {"prefetch": True},
        {"bypass_l2": draw(one_of(Bypass))},
        {"pad": draw(one_of(_TO_FRACTALS)), "pad_phases": draw(st.integers(1, 4)), "shuffle_k": False},
        {"pad": draw(one_of(_TO_FRACTALS)), "cube_pad": True},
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
    transposed = problem.must_be_transposed
    schedule = Schedule(l1=tile, l0=tile, cores=1, preload=False, unit_flag=False, transposed=transposed, engine=engine)
    for change in changes:
        with suppress(ScheduleError):
            check_schedule(problem, changed := replace(schedule, **change), chip)
            schedule = changed
    return schedule


@st.composite
def families(draw):
    """Cases of different sizes that mostly share a kernel, which takes longer to compile than they take to test."""
    target, kind = draw(one_of(TARGETS)), draw(one_of([Matmul] * 7 + [Conv2d]))
    chip = chip_named(target)
    form = draw(matmul_forms(chip.arch) if kind is Matmul else arithmetic(chip.arch))
    sizes = matmul_sizes(form) if kind is Matmul else convolution_sizes()
    family = draw(st.lists(sizes, min_size=SHAPES_PER_KERNEL, max_size=SHAPES_PER_KERNEL, unique_by=str))
    try:
        sources = [kind(**form, **each) for each in family]
        for source in sources:
            check_supported(source.problem, chip)
    except (InputError, UnsupportedError):
        reject()
    wishes = draw(changes(k_granule(sources[0].problem)))
    return [Case(source, target, legal_schedule(source.problem, chip, wishes)) for source in sources]
