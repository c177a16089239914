"""What holds for every decision, on seeded random problems, chips and pins."""

import random

import pytest
from cubeline.compiler.policies.catlass import Template, decide, library_problems
from cubeline.compiler.problems.matmul import Matmul
from cubeline.dialects.errors import ScheduleError
from cubeline.dialects.machine import chip_named, known_chips
from cubeline.dialects.spec.problem import MAX_EXTENT
from cubeline.dialects.spec.schedule import Schedule
from cubeline.dialects.support.attributes import convert_fields
from cubeline.passes.analysis.legality import check_schedule


def random_size(rng):
    choices = rng.choice([0, 1, 1, 16, 65536, MAX_EXTENT]), 2 ** rng.randrange(16), int(2 ** rng.uniform(0, 17))
    return rng.choices(choices, weights=(1, 2, 6))[0]


def random_chip(rng):
    chip = rng.choice([chip_named("910B2"), rng.choice(known_chips())])
    if rng.random() < 0.6:
        return chip
    # The least of each holds one tile of any type.
    least = {"l1": 4096, "l0a": 2048, "l0b": 2048, "l0c": 16384, "ub": 1024, "l2": 2**20}
    sizes = {f"{name}_bytes": int(size * 2 ** rng.uniform(0, 12)) for name, size in least.items() if rng.random() < 0.5}
    return chip.replace(cube_cores=rng.choice([1, 2, 3, 7, 24, 100, 1024]), **sizes)


def random_problem(rng, chip):
    m, n, k = (random_size(rng) for _ in "mnk")
    dtype, dtype_b = rng.choice([(a, b) for mode, a, b in chip.arch.mmad_k_per_cycle if mode == "plain" and a != "i4"])
    options = {"batch": rng.choice([None, None, None, 0, 1, 3, 500]), "shared": rng.choice([None, "a", "b"])}
    for name in "abc":
        options[f"layout_{name}"] = layout = rng.choice(["row", "row", "col", "col", "nz", "zn"])
        if layout in ("row", "col") and rng.random() < 0.2:
            options[f"stride_{name}"] = min(max(m, n, k) + rng.choice([1, 70000]), MAX_EXTENT)
    return Matmul(m, n, k, dtype=dtype, dtype_b=dtype_b, **options).problem


def random_pins(rng):
    def tile():
        return tuple(rng.choice([0, 16, 24, 32, 64, 64, 96, 128, 128, 256, 4096]) for _ in "mnk")

    pins = {
        "template": rng.choice(list(Template)),
        "l1": tile(),
        "l0": tile(),
        "cores": rng.choice([0, 1, 3, 20, 40]),
        "split_k": rng.choice([0, 1, 2, 7]),
        "pad": (*rng.choices(["none", "nd", "block", "nz"], k=2), rng.choice(["none", "nd"])),
        "stages": tuple(rng.choices([1, 2, 3], k=3)),
        "region": tuple(rng.choices([1, 1, 4], k=2)),
        "k_depth": tuple(rng.choices([1, 1, 4], k=2)),
        "resident": rng.choice(["none", "a", "b"]),
        "engine": rng.choice(["cube", "vector"]),
    } | {
        name: rng.random() < 0.5 for name in ("stream_k", "local_c", "preload", "shuffle_k", "unit_flag", "transposed")
    }
    return convert_fields(Schedule, dict(rng.sample(list(pins.items()), rng.randint(1, 3))))


def cases(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        chip = random_chip(rng)
        yield rng, random_problem(rng, chip), chip


def test_every_problem_gets_a_schedule_that_runs_and_can_be_pinned_whole():
    templates = set()
    for _, problem, chip in cases(seed=1, count=2000):
        schedule = decide(problem, chip, {}).schedule
        check_schedule(problem, schedule, chip)
        assert vars(decide(problem, chip, vars(schedule)).schedule) == vars(schedule)
        templates.add(schedule.template)
    assert templates == set(Template)


def test_any_one_field_of_a_schedule_can_be_pinned():
    for rng, problem, chip in cases(seed=2, count=1500):
        name, value = rng.choice(list(vars(decide(problem, chip, {}).schedule).items()))
        assert getattr(decide(problem, chip, {name: value}).schedule, name) == value


def test_pins_are_honoured_or_refused():
    honoured = 0
    for rng, problem, chip in cases(seed=3, count=3000):
        pins = random_pins(rng)
        try:
            s = decide(problem, chip, pins).schedule
        except ScheduleError:
            continue
        honoured += 1
        check_schedule(problem, s, chip)
        assert {name: getattr(s, name) for name in pins} == pins
        assert (s.template == "AIV") == (s.engine == "vector")
        if problem.k:
            named = tuple(s.template == name for name in ("MultiCoreSplitK", "StreamK", "LocalPaddingC"))
            assert named == (s.split_k > 1, s.stream_k, s.local_c)
            assert any(named) or (s.template == "PaddingCommon") == (set(s.pad) != {"none"})
    assert honoured > 1000


@pytest.mark.parametrize("target", ["910B2", "950PR_9589"])
def test_a_key_names_one_kernel_of_the_library(target):
    rng, chip = random.Random(4), chip_named(target)
    kernels = {s.tiling_key: (problem.signature, s.structure) for problem, s in library_problems(chip)}
    for _ in range(1000):
        m, n, k = (max(1, random_size(rng)) for _ in "mnk")
        problem = Matmul(m, n, k, layout_a=rng.choice(["row", "col"]), layout_b=rng.choice(["row", "col"])).problem
        schedule = decide(problem, chip, {}).schedule
        assert kernels[schedule.tiling_key] == (problem.signature, schedule.structure)
