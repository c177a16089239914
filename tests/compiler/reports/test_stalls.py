import pytest
from cubeline.compiler import Matmul, chip_named, compile
from cubeline.runtime.timing.critical import bottleneck_sentence


def stalls_of(report):
    [kernel] = report.kernels
    return [(x, blocker) for x, blocker in zip(kernel.instructions(), kernel.blockers(), strict=True) if blocker]


def test_a_barrier_behind_a_wait_is_not_blamed_for_it(copy_text):
    wait = "sync.wait MTE2 to MTE3 event(%c0)"
    report = compile(copy_text.replace(wait, f"{wait}\n sync.barrier on(MTE3)")).profile()
    assert [(str(x.cause), x.pipe, blocker.pipe, blocker.op.name) for x, blocker in stalls_of(report)] == [
        ("flag", "MTE3", "MTE2", "dma.copy")
    ] * 4


@pytest.mark.parametrize("latency", [0, 500])
@pytest.mark.parametrize("problem", [Matmul(300, 500, 1000), Matmul(128, 256, 8192)], ids=str)
def test_a_stall_ends_when_what_it_waited_for_does(problem, latency):
    report = compile(problem, chip_named("910B2").replace(cross_core_latency=latency), "catlass").profile()
    ends = {}
    for x in report.instructions():
        ends.setdefault((x.core, x.op), []).append(x.end)
    checked = [(x, blocker) for x, blocker in stalls_of(report) if str(x.cause) == "flag"]
    assert len(checked) > 100
    for x, blocker in checked:
        assert not blocker.op.name.startswith("sync.")
        assert min(abs(x.start - end) for end in ends[blocker.core, blocker.op]) < 0.01


def test_the_headline_adds_up_the_rows_of_one_part_of_the_chip():
    cycles = {"launch": 31, "reads from L2": 25, "L2 bandwidth": 16, "Mmad": 28}
    assert bottleneck_sentence(cycles) == (
        "L2 is the bottleneck, at 41% of the critical path (reads from L2 25%, L2 bandwidth 16%), "
        "then the launch at 31%."
    )
