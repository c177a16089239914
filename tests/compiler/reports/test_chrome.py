import json
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from cubeline.compiler import Matmul, compile
from cubeline.compiler.reports import chrome


class Trace:
    """The file, read as Perfetto reads it: in whole nanoseconds."""

    def __init__(self, report, folder):
        report.save_trace(folder / "trace.json")
        self.events = json.loads((folder / "trace.json").read_text())["traceEvents"]
        self.names = {x["tid"]: x["args"]["name"] for x in self.events if x["name"] == "thread_name"}
        self.tracks = defaultdict(list)
        for event in (x for x in self.events if x["ph"] == "X"):
            event["track"], event["start"] = self.names[event["tid"]], round(event["ts"] * 1000)
            event["stop"] = event["start"] + round(event["dur"] * 1000)
            self.tracks[event["track"]].append(event)

    def slices(self, *categories):
        return [x for track in self.tracks.values() for x in track if x["cat"] in categories]

    def arrows(self):
        ends = defaultdict(list)
        for event in (x for x in self.events if x["ph"] in "sf"):
            time = round(event["ts"] * 1000)
            [around] = [x for x in self.tracks[self.names[event["tid"]]] if x["start"] <= time < x["stop"]]
            ends[event["name"], event["id"]].append(around)
        return [(name, tail, head) for (name, _), (tail, head) in ends.items()]

    def assert_no_overlap(self):
        for track in self.tracks.values():
            assert all(x["stop"] <= y["start"] for x, y in pairwise(track))


def test_a_slice_for_each_instruction_that_does_work(padded, tmp_path):
    trace, ns_per_cycle = Trace(padded, tmp_path), 1000 / padded.chip.clock_mhz
    trace.assert_no_overlap()
    [kernel], expected = trace.slices("kernel"), defaultdict(list)
    for timed in padded.instructions():
        if not timed.op.name.startswith("sync."):
            expected[f"{timed.core} {timed.pipe}"].append(timed)
    assert set(trace.tracks) == {*expected, "kernels"}
    for name, instructions in expected.items():
        slices = [x for x in trace.tracks[name] if x["cat"] == "instruction"]
        for shown, timed in zip(slices, instructions, strict=True):
            assert shown["args"]["ir"].startswith(timed.op.name)
            assert shown["args"]["bytes"] == timed.bytes
            assert abs(shown["start"] - kernel["start"] - timed.start * ns_per_cycle) <= 1


def test_stalls_add_up_to_those_of_the_report(padded, tmp_path):
    trace = Trace(padded, tmp_path)
    for use in padded.kernels[0].pipes:
        stalls = [x["args"].get("stall_cycles", 0) for x in trace.tracks[f"{use.core} {use.pipe}"]]
        assert sum(stalls) == pytest.approx(use.stalled, abs=0.05 * len(stalls))


def test_arrows_join_the_work_on_both_sides_of_a_flag(copy, copy_text, hostile, tmp_path):
    trace = Trace(copy, tmp_path)
    joined = [(name, tail["track"], head["track"]) for name, tail, head in trace.arrows()]
    assert joined == [("flag", f"vector {core} MTE2", f"vector {core} MTE3") for core in range(4)]
    _, load, store = trace.arrows()[0]
    assert (load["name"], store["name"]) == ("dma.copy x→row", "dma.copy row→y")
    assert store["args"]["stall_cause"] == "flag"
    assert store["args"]["waited_for"] == f"dma.copy on vector 0 MTE2, line {load['args']['line']}"
    assert copy_text.split("\n")[store["args"]["line"] - 1].strip() == store["args"]["ir"]
    assert [x["name"] for x in trace.slices("kernel")] == [hostile]


def test_arrows_run_forward_within_and_between_cores(padded, tmp_path):
    arrows = Trace(padded, tmp_path).arrows()
    assert {name for name, _, _ in arrows} == {"flag", "unit flag", "cross core"}
    for name, tail, head in arrows:
        assert tail["cat"] == head["cat"] == "instruction"
        assert tail["start"] <= head["start"]
        assert (tail["pid"] != head["pid"]) == (name == "cross core")


def test_kernels_follow_each_other(two_layers, tmp_path):
    trace = Trace(two_layers, tmp_path)
    trace.assert_no_overlap()
    assert [x["cat"] for x in trace.tracks["kernels"]] == ["launch", "kernel"] * 2
    assert trace.tracks["kernels"][-1]["stop"] == pytest.approx(two_layers.time_us * 1000, abs=2)


def test_groups_keep_every_instruction_and_byte_of_a_long_kernel(tmp_path, monkeypatch):
    report = compile(Matmul(1024, 1024, 2048), policy="catlass").profile()
    monkeypatch.setattr(chrome, "MAX_SLICES", 500)
    trace = Trace(report, tmp_path)
    trace.assert_no_overlap()
    work = trace.slices("instruction", "group")
    kinds = [use for name, use in report.kernels[0].kinds.items() if not name.startswith("sync.")]
    assert 0 < Counter(x["cat"] for x in work)["instruction"] <= 500
    assert len(work) < 2.5 * 500
    assert sum(x["args"].get("count", 1) for x in work) == sum(use.count for use in kinds)
    assert sum(x["args"]["bytes"] for x in work) == sum(use.bytes for use in kinds)
    assert all(tail["cat"] == head["cat"] == "instruction" for _, tail, head in trace.arrows())
