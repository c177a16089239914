import json

import pytest
from cubeline.compiler import Attention, Matmul, compile
from cubeline.compiler.cli import main


def test_each_suggestion_gives_the_time_that_it_promises(capsys, tmp_path):
    report = compile(Matmul(8, 520, 1000), policy="catlass", cores=1).profile().advised()
    suggestions = {each.change: each for each in report.kernels[0].advice.suggestions}
    assert {"the search's schedule", "NZ weights", "a larger batch"} <= suggestions.keys()
    for each in suggestions.values():
        shape = f"{each.how.split()[-1]}x520x1000" if each.is_per_row else "8x520x1000"
        options = [] if each.is_per_row else each.how.removesuffix(", with no pins").split()
        assert main(["profile", shape, *options, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["time_us"] == each.time_us
        assert each.speedup == pytest.approx(report.time_us / each.time_us * (4 if each.is_per_row else 1))

    report.save_trace(tmp_path / "trace.json")
    gain = f"{suggestions['NZ weights'].speedup:.2f}× as fast"
    trace = json.dumps(json.loads((tmp_path / "trace.json").read_text()), ensure_ascii=False)
    assert all(gain in view for view in (str(report), report.page().html, trace))


def test_it_says_when_nothing_is_left(copy):
    assert "Nothing is left to try" in str(compile(Matmul(512, 512, 512, layout_b="nz")).profile().advised())
    assert "simulated only for a matmul" in str(copy.advised())


def test_it_says_when_its_times_are_extended_beside_a_full_profile():
    report = compile(Matmul(16384, 16384, 6144, layout_b="nz"), policy="catlass").profile(full=True).advised()
    fields = report.as_dict()
    assert (fields["extended"], fields["kernels"][0]["advice"]["is_extended"]) == (False, True)
    assert "The changes were simulated in part, and extended." in " ".join(str(report).split())
    assert "extended" not in str(compile(Matmul(512, 512, 512, layout_b="nz")).profile().advised())


def test_a_terminal_gets_advice_and_a_script_does_not_wait_for_it(capsys, monkeypatch):
    assert main(["profile", "16x16x16"]) == 0
    assert "add --advice" in capsys.readouterr().out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert main(["profile", "16x16x16"]) == 0
    assert "a larger batch" in capsys.readouterr().out


def test_attention_is_told_what_the_search_would_give():
    attention = Attention(1, 8, 8, 256, 256, 64)
    [suggestion] = compile(attention, cores=1).profile().advised().kernels[0].advice.suggestions
    searched = compile(attention).profile()
    assert suggestion.time_us == searched.time_us
    assert "Nothing is left to try" in str(searched.advised())


@pytest.mark.parametrize(
    ("options", "how"),
    [
        ({"stride_b": 600}, "--layout-b nz, with no --stride-b"),
        ({"layout_a": "col", "stride_a": 16}, "M = 32, with no --stride-a"),
    ],
)
def test_a_suggestion_names_the_stride_that_it_cannot_keep(options, how):
    report = compile(Matmul(8, 520, 1000, **options)).profile().advised()
    assert how in {each.how for each in report.kernels[0].advice.suggestions}
