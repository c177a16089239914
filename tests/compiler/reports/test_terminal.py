import io
import json
import re
from pathlib import Path

import pytest
from cubeline.compiler import LimitError, Matmul, Schedule, compile
from cubeline.compiler.cli import main
from cubeline.compiler.reports import cycles, terminal, words

DOCS = Path(__file__).parents[3] / "docs" / "reports.md"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def ordinary_terminal(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")


def profile(capsys, *arguments):
    assert main(["profile", *map(str, arguments), "--policy", "catlass"]) == 0
    return capsys.readouterr().out


def test_verdict_comes_first_and_then_each_section(padded):
    text = str(padded)
    _, figures, sentence = text.splitlines()[:3]
    assert figures.startswith(f"{padded.time_us:.2f} µs with launch, {padded.cycles:,} cycles")
    assert f"{padded.cycles / padded.bound_cycles:.2f}× the physical bound" in figures
    assert sentence == padded.bottleneck
    titles = [block.split("  ")[0] for block in text.split("\n\n")[1:]]
    assert titles == ["Schedule", "Pipes", "Longest stalls", "Buffers", "Critical path", "Traffic", "Instructions"]


def test_the_schedule_names_what_is_on():
    schedule = Schedule(l1=(128, 256, 256), l0=(128, 256, 64), cores=1, split_k=3, preload=False)
    assert words.schedule_rows(schedule) == {
        "Template": "Common on 1 cube core",
        "Tiles": "l1 128×256×256, l0 128×256×64, stages 2,2,1",
        "Options": "split_k 3, swizzle 3,1, shuffle_k, unit_flag",
    }


def test_a_pipes_bar_is_as_long_as_its_share(padded):
    [kernel] = padded.kernels
    busy = [use.busy for use in kernel.pipes if use.pipe == "M"]
    share = sum(busy) / len(busy) / kernel.profile.cycles
    bar, figure = re.search(r"^cube M +(\S+) +(\S+)", str(padded), re.MULTILINE).groups()
    assert figure == f"{share:.1%}"
    assert bar.count("█") == round(share * len(bar))


def test_colour_is_for_terminals_only(padded):
    screen = Terminal()
    terminal.show(terminal.summary(padded), screen)
    assert "\x1b[" in screen.getvalue()
    assert "…" not in screen.getvalue()
    assert "\x1b" not in str(padded)


def test_several_kernels_have_a_total_and_a_part_each(two_layers):
    text = str(two_layers)
    assert text.startswith("2 kernels on 910B2")
    assert f"{sum(kernel.time_us for kernel in two_layers.kernels):.2f} µs" in text.splitlines()[1]
    assert re.findall(r"^Kernel \d: (\S+)", text, re.MULTILINE) == ["64×256×128", "64×32×256"]
    assert sum(two_layers.critical_path.values()) == pytest.approx(two_layers.time_us * two_layers.chip.clock_mhz)


def test_names_stay_text(copy, copy_text, hostile):
    assert hostile in str(copy)
    assert "<img" not in copy._repr_mimebundle_()["text/html"]
    assert r"\x1b[2J" in str(compile(copy_text.replace(hostile, r"\1B[2J")).profile())


def test_a_notebook_gets_the_same_words(padded):
    bundle = padded._repr_mimebundle_(include=None, exclude=None)
    assert bundle["text/plain"] == str(padded)
    assert padded.bottleneck in bundle["text/html"]


@pytest.mark.parametrize(
    ("count", "text"), [(0, "0 B"), (1023, "1023 B"), (1536, "1.5 KiB"), (2**20, "1 MiB"), (3 * 2**40, "3 TiB")]
)
def test_sizes(count, text):
    assert words.size(count) == text


def test_per_core_has_a_row_for_each_pipe_of_each_core(capsys):
    text = profile(capsys, "256x512x64", "--l1", "128x256x64", "--per-core")
    assert re.findall(r"^cube (\d) M +[█░·]", text, re.MULTILINE) == ["0", "1", "2", "3"]


def test_instructions_cite_the_users_own_lines(capsys, tmp_path, copy_text):
    (tmp_path / "copy.mlir").write_text(copy_text)
    text = profile(capsys, tmp_path / "copy.mlir", "--instructions")
    rows = re.findall(r"^vector \d +\w+ +([\d.]+) +([\d.]+) +(?:128)? +(\d+) +(\S+)", text, re.MULTILINE)
    assert len(rows) == 4 * 4
    for start, end, line, name in rows:
        assert float(start) <= float(end)
        assert copy_text.split("\n")[int(line) - 1].split()[0] == name


def test_compiled_kernels_cite_the_lines_of_the_generic_program(two_layers, two_layers_text):
    printed = str(compile(two_layers_text, policy="catlass").module_after(generic=True)).split("\n")
    for kernel in two_layers.kernels:
        for line in kernel.listing.lines[1:]:
            assert printed[line.number - 1].strip() == line.text.strip()


def test_ir_is_annotated_with_counts_and_bytes(capsys):
    text = profile(capsys, "256x512x64", "--l1", "128x256x64", "--ir")
    assert re.search(r"^ +\d+ +4 +[\d,]+ +256 KiB +cube\.fixpipe", text, re.MULTILINE)


def test_json_has_exactly_the_documented_fields(capsys):
    report = json.loads(profile(capsys, "64x64x64", "--json", "--instructions", "--advice", "--compare", "catlass"))
    [kernel] = report["kernels"]
    nested = kernel["pipes"][0], kernel["kinds"]["cube.mmad"], kernel["instructions"][0], kernel["advice"]
    nested += (kernel["advice"]["suggestions"][0],)
    fields = {name for record in (report, kernel, *nested) for name in record}
    table = "".join(re.findall(r"^\|.*", DOCS.read_text("utf-8").split("## JSON")[1].split("\n## ")[0], re.MULTILINE))
    only_with_partial = {"left_out", "reason"}
    assert fields | only_with_partial == set(re.findall(r"`(\w+)`", table))
    assert report["version"] == 1
    assert kernel["paths"]["l0c->gm"] == 64 * 64 * 2
    assert len(kernel["instructions"]) == sum(kind["count"] for kind in kernel["kinds"].values())


def test_json_refuses_too_many_instructions(padded, monkeypatch):
    monkeypatch.setattr(cycles, "MAX_LISTED", 100)
    with pytest.raises(LimitError, match="up to 100 instructions"):
        padded.as_dict(instructions=True)


def test_compare_drops_the_pins(capsys):
    pinned, free = (compile(Matmul(512, 512, 512), policy="catlass", **pins).profile() for pins in ({"cores": 1}, {}))
    text = profile(capsys, "512x512x512", "--cores", "1", "--compare", "catlass")
    assert text.startswith(f"catlass is {pinned.time_us / free.time_us:.2f}× as fast as pinned")


def test_lowered_ir_compares_with_a_file_and_not_with_a_policy(capsys, tmp_path, copy_text):
    first, second = tmp_path / "a.mlir", tmp_path / "b.mlir"
    first.write_text(copy_text)
    second.write_text(copy_text)
    assert "take the same time" in " ".join(profile(capsys, first, "--compare", second).split())
    for other, message in (("catlass", "already scheduled"), ("catlas", "takes a policy")):
        assert main(["profile", str(first), "--compare", other]) == 1
        assert message in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--trace", "--html"])
def test_a_file_that_cannot_be_written_is_an_error(capsys, tmp_path, option):
    assert main(["profile", "16x16x16", "--policy", "catlass", option, str(tmp_path / "missing" / "out")]) == 1
    assert "cannot write" in capsys.readouterr().err
