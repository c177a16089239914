import json
from dataclasses import replace

import numpy as np
import pytest
from cubeline.compiler import (
    Conv2d,
    LimitError,
    Matmul,
    Schedule,
    ScheduleError,
    TilingKey,
    chip_named,
    compile,
    explain,
    select,
)
from cubeline.compiler.cli import main
from cubeline.compiler.driver import kernels
from cubeline.compiler.driver.arrays import random_array
from cubeline.compiler.driver.reference import relative_error, tolerance
from cubeline.compiler.policies.search import Search
from cubeline.compiler.policies.search.doubts import Pace, at_extreme, without_doubts
from cubeline.compiler.policies.search.space import Space
from cubeline.compiler.policies.search.trials import Setup, Trials, set_up
from cubeline.dialects.spec.schedule import NO_PADDING
from cubeline.runtime.timing.memory import Cache

CHIP = chip_named("910B2")
PROBLEMS = [
    (Matmul(3, 768, 2048), "910B2"),
    (Matmul(61, 171, 9001, layout_a="col"), "910B2"),
    (Matmul(333, 777, 555, layout_b="col", layout_c="col"), "910B3"),
    (Matmul(200, 300, 1), "910B2"),
    (Matmul(100, 260, 3000, stride_c=300, dtype="bf16"), "950PR"),
    (Matmul(64, 96, 700, batch=5, shared="b", dtype="f32", bias=True, relu=True), "910B2"),
    (Matmul(130, 520, 1024, dtype="i8", out_dtype="f16", scale="token_channel"), "950PR"),
    (Matmul(96, 200, 1024, dtype="i4", layout_b="col"), "910B2"),
    (Matmul(96, 192, 1024, dtype="f8e4m3", mode="mx", out_dtype="bf16", layout_b="col"), "950PR"),
    (Conv2d(2, 24, 20, 20, 40, 3), "910B2"),
]


@pytest.mark.parametrize(("problem", "target"), PROBLEMS, ids=lambda value: str(getattr(value, "problem", value)))
def test_the_result_is_right_and_never_slower_than_catlass(problem, target):
    program = compile(problem, target)
    random = np.random.default_rng(0)
    arrays = [random_array(tensor.storage, random) for tensor in program.plan().arguments]
    assert relative_error(program.run(*arrays), program.reference(*arrays)) <= tolerance(program.plan())
    assert program.profile().time_us <= compile(problem, target, "catlass").profile().time_us


def test_it_beats_catlass_where_that_leaves_cores_idle():
    decision = explain(Matmul(1, 768, 3072))
    times = {candidate.schedule: candidate.time_us for candidate in decision.candidates}
    assert decision.baseline == select(Matmul(1, 768, 3072), policy="catlass")
    assert times[decision.schedule] < 0.6 * times[decision.baseline]


def test_the_result_does_not_depend_on_what_is_cached():
    problem = Matmul(123, 456, 789)
    kernels._KERNELS.clear()
    assert explain(problem) == explain(problem)


@pytest.mark.parametrize(
    "pins",
    [
        {"l1": (64, 64, 256)},
        {"l0": (32, 64, 64)},
        {"cores": 5, "shuffle_k": False},
        {"split_k": 3, "unit_flag": False},
        {"stream_k": True},
        {"pad": ("nd", "block", "none")},
        {"pad": ("nz", "none", "nd"), "local_c": False},
        {"stages": (1, 1, 1)},
        {"prefetch": True, "swizzle": (2, 0)},
        {"pad_phases": 3},
        {"template": "StreamK"},
        {"resident": "a", "region": (1, 2)},
        {"k_depth": (2, 1)},
        {"cube_sum": True},
        {"cube_pad": True, "bypass_l2": "a"},
    ],
    ids=str,
)
def test_pins_are_honoured(pins):
    schedule = select(Matmul(200, 301, 1501), **pins)
    assert {name: getattr(schedule, name) for name in pins} == pins


@pytest.mark.parametrize(
    "pins", [{"l1": (512, 512, 512)}, {"cores": 0}, {"l1": (0, 16, 16)}, {"split_k": 2**40}], ids=str
)
def test_impossible_pins_are_refused(pins):
    with pytest.raises(ScheduleError):
        select(Matmul(600, 600, 600), **pins)


def test_a_pin_that_leaves_no_candidate_is_refused_with_the_reason():
    with pytest.raises(ScheduleError, match="split_k is 2"):
        select(Matmul(64, 64, 16), split_k=2)


def test_a_search_within_catlass_gives_a_key():
    decision = explain(Matmul(1, 768, 3072), policy="search-catlass")
    assert TilingKey.unpack(decision.schedule.tiling_key).template == decision.schedule.template
    assert decision.schedule != decision.baseline
    assert decision.workspace_bytes is not None


def test_a_warm_search_judges_with_the_operands_in_l2():
    problem = Matmul(1, 768, 3072)
    warm, cold = (compile(problem, policy=policy).profile("warm").time_us for policy in ("search-warm", "search"))
    assert warm < cold


def test_pruning_costs_under_two_percent():
    problem, chip = Matmul(64, 48, 64, layout_b="col"), without_doubts(CHIP)
    pins = {"stream_k": False, "split_k": 1, "pad": NO_PADDING, "stages": (2, 2, 1)}
    space, trials = Space(problem.problem, chip, pins), Trials(problem.problem, chip, False, 0)
    candidates = space.completed(space.outlines())
    tried = sum(trials.run(space.schedule(candidates, row)) for row in range(len(candidates)))
    assert tried > 50
    assert explain(problem, chip, **pins).candidates[0].time_us <= 1.02 * trials.results[trials.best].time_us


def starts_vector_cores(problem, target=CHIP, **pins):
    return "vector.cores" in str(compile(problem, target, **pins).module)


def test_a_deep_k_is_summed_and_a_ragged_operand_padded_without_the_vector_cores():
    deep, ragged = Matmul(67, 78, 7430), Matmul(485, 259, 1481)
    assert select(deep).cube_sum
    assert select(ragged).cube_pad
    assert not any(map(starts_vector_cores, (deep, ragged)))


def test_prefetch_takes_a_pin_even_where_it_would_be_free():
    chip = CHIP.replace(mixed_launch_us=0, nd2nz_miss_cycles=8)
    problem = Matmul(16, 2048, 1024, layout_b="col")
    assert not any(candidate.schedule.prefetch for candidate in explain(problem, chip).candidates)
    assert compile(problem, chip, prefetch=True).profile().time_us < compile(problem, chip).profile().time_us


@pytest.mark.parametrize("is_measured", [False, True])
def test_the_vector_cores_must_gain_more_than_their_launch_may_cost(is_measured):
    chip = chip_named("950PR")
    chip = chip.replace(mixed_launch_us=chip.timing.mixed_launch_us) if is_measured else chip
    alone = Schedule(l1=(16, 16, 512), l0=(16, 16, 512), cores=1, line_reads=0)
    split = replace(alone, cores=8, split_k=8)
    trials = Trials(Matmul(16, 16, 6144, layout_b="col").problem, chip, False, 0)
    assert all([trials.run(alone), trials.run(split)])
    assert 0 < trials.results[alone].time_us - trials.results[split].time_us < 4
    assert trials.choose() == (split if is_measured else alone)


@pytest.mark.parametrize(
    "problem", [Matmul(12, 2560, 1024), Matmul(176, 416, 32, layout_b="col")], ids=["thin", "small"]
)
def test_the_choice_does_not_lose_to_catlass_at_either_end_of_any_guess(problem):
    decision = explain(problem)
    for name, parameter in CHIP.parameters.items():
        for end in parameter.range if parameter.status == "guessed" else ():
            chip = CHIP.replace(**{name: end})
            ours, theirs = (
                set_up(problem.problem, x, chip, False).profile() for x in (decision.schedule, decision.baseline)
            )
            assert ours.time_us <= 1.01 * theirs.time_us, f"{name} = {end}"


@pytest.mark.parametrize(
    ("baseline", "bet", "reason"),
    [
        ({"l1": (64, 64, 512), "cores": 4}, {"l1": (32, 32, 512), "cores": 16}, "core_launch_us"),
        ({"l1": (64, 64, 512), "cores": 4}, {"l1": (64, 64, 128), "cores": 4}, "slow ends"),
    ],
)
def test_a_schedule_that_wins_only_by_a_guess_is_passed_over(baseline, bet, reason):
    baseline, bet = (Schedule(l0=(*x["l1"][:2], 128), **x) for x in (baseline, bet))
    trials = Trials(Matmul(128, 128, 512, layout_b="col").problem, CHIP, False, 0)
    trials.run_baseline(baseline)
    trials.run(bet)
    chosen, faster = trials.ranking(trials.choose())
    assert (chosen.schedule, faster.schedule) == (baseline, bet)
    assert faster.time_us < chosen.time_us
    assert reason in faster.passed_over


def test_a_sum_on_the_cube_cores_must_gain_more_than_its_launch_may_cost():
    alone = Schedule(l1=(16, 16, 256), l0=(16, 16, 256), cores=1)
    summed = Schedule(l1=(16, 16, 256), l0=(16, 16, 256), cores=3, split_k=3, cube_sum=True)
    for k, chosen in (2048, alone), (10240, summed):
        trials = Trials(Matmul(16, 16, k).problem, CHIP, False, 0)
        trials.run_baseline(alone)
        trials.run(summed)
        assert trials.results[summed].time_us < trials.results[alone].time_us
        assert trials.choose() == chosen


def test_select_sets_the_candidates_beside_catlass(capsys):
    assert main(["select", "1x768x3072"]) == 0
    text = capsys.readouterr().out
    assert all(words in text for words in ("× as fast", "CATLASS's choice", "µs less on", "across the ranges"))


def test_select_gives_a_range_around_each_time(capsys):
    assert main(["select", "1x768x3072", "--json"]) == 0
    (kernel,) = json.loads(capsys.readouterr().out)["kernels"]
    assert all(each["range_us"][0] < each["time_us"] < each["range_us"][1] for each in kernel["candidates"])


@pytest.mark.parametrize("layout_c", ["row", "col"])
def test_a_warm_search_sees_the_cache_that_a_warm_profile_does(layout_c):
    chip = chip_named("910B2").replace(l2_bytes=2**20)
    problem = Matmul(512, 256, 1024, layout_c=layout_c)
    best = explain(problem, chip, "search-warm").candidates[0]
    assert compile(problem, chip, "search-warm").profile("warm").time_us == best.time_us


def test_a_problem_past_the_limits_is_tried_once_and_gets_catlass(monkeypatch):
    tried = []

    def refuse(problem, schedule, *_):
        tried.append(schedule)
        raise LimitError("too many instructions")

    monkeypatch.setattr("cubeline.compiler.policies.search.trials.set_up", refuse)
    problem = Matmul(600, 600, 600)
    assert [select(problem)] == tried == [select(problem, policy="catlass")]


def test_a_problem_far_past_the_budget_gets_one_trial_beside_the_choice_of_catlass():
    decision = Search(budget=-(10**9))(Matmul(1, 768, 3072).problem, chip_named("910B2"), {})
    assert len(decision.candidates) == 2
    assert decision.baseline in [each.schedule for each in decision.candidates]


def test_a_layers_decision_says_that_its_times_are_extended():
    assert explain(Matmul(16384, 32768, 4096, gate="silu")).is_extended
    assert not explain(Matmul(64, 512, 256, gate="silu")).is_extended


def test_it_knows_that_far_apart_lines_are_read_one_by_one():
    """Unpadded, each tile of A would take an instruction for each of its rows."""
    candidates = explain(Matmul(512, 512, 65536)).candidates
    assert len(candidates) > 1
    assert {candidate.schedule.pad[0] for candidate in candidates} == {"nz"}


@pytest.mark.parametrize("pace", list(Pace))
def test_a_trial_is_retimed_as_a_new_simulation_would_time_it(pace):
    (step,) = compile(Matmul(700, 901, 1103), policy="catlass").plan().steps
    other = at_extreme(step.launch.chip, pace)
    retimed = Setup(step.launch, Cache()).time_us_on(other)
    assert step.launch.profile().time_us != retimed == replace(step.launch, chip=other).profile().time_us


def test_it_stops_once_little_is_left_to_gain():
    """Reading these weights from HBM is all but the whole time, on any schedule."""
    assert len(explain(Matmul(1, 16384, 8192, layout_b="col")).candidates) == 2
