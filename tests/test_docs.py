"""The docs' examples run, their excerpts are real, and their links and generated pages are current."""

import importlib.util
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import Schedule, cli, compile
from cubeline.compiler.cli import opt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDES = """
    architecture attention catlass checking developing embedding export import layers reports schedules search
    timing tutorial types usage vendor walkthrough writing-kernels
"""
RUN_HERE = ["README.md", *(f"docs/{name}.md" for name in GUIDES.split())]
"""The other pages' examples need fixtures, and run beside their features' tests."""
WRITING_KERNELS = "docs/writing-kernels.md"


def blocks(page, opening):
    """The text of each fenced block that opens so, after any groups of `opening`."""
    return re.findall(rf"(?ms)^```{opening}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


def assert_quotes(excerpt, text):
    lines = (line.strip() for line in text.splitlines())
    for quoted in excerpt.splitlines():
        pattern = ".*".join(re.escape(part.strip()) for part in quoted.split("…"))
        assert any(re.fullmatch(pattern, line) for line in lines), f"{quoted}\nis not in its place in\n{text}"


@pytest.fixture
def run_command(monkeypatch, capsys):
    """Gives a command's status and output. All but pipelines run in this process, which is much quicker."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run(line):
        if " | " in line:
            done = subprocess.run(line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
            return done.returncode, done.stdout
        monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
        capsys.readouterr()
        status = {"cubeline": cli.main, "cubeline-opt": opt.main}[sys.argv[0]]()
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("page", RUN_HERE)
def test_examples_run(page, tmp_path, monkeypatch, run_command):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    scripts, namespace = blocks(page, "python"), {}
    commands = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("cubeline")]
    transcripts = [part for block in blocks(page, "console") for part in re.split(r"(?m)^\$ ", block)[1:]]
    assert scripts or commands or transcripts
    for script in scripts:
        exec(script, namespace)
    for command in commands:
        status, output = run_command(command)
        assert not status, output
    for transcript in transcripts:
        command, excerpt = transcript.split("\n", 1)
        assert_quotes(excerpt, run_command(command)[1])


def test_the_walkthrough_quotes_the_real_ir():
    program = compile((ROOT / "examples/walkthrough.mlir").read_text(encoding="utf-8"))
    excerpts = blocks("docs/walkthrough.md", r"mlir after=(\S+)")
    assert len(excerpts) > 5
    for stage, excerpt in excerpts:
        assert_quotes(excerpt, str(program.module_after(stage)))


def test_the_kernel_tutorial_quotes_the_real_examples():
    excerpts = blocks(WRITING_KERNELS, r"mlir from=(\S+)")
    assert len(excerpts) > 5
    for path, excerpt in excerpts:
        assert_quotes(excerpt, (ROOT / path).read_text(encoding="utf-8"))


def test_two_layers_are_right_with_either_stage():
    [(path, first, last, stage)] = blocks(WRITING_KERNELS, r"mlir replacing=(\S+):(\d+)-(\d+)")
    lines = (ROOT / path).read_text(encoding="utf-8").splitlines()
    random = np.random.default_rng(0)
    x, w1, w2 = ((random.standard_normal((rows, 128)) / 8).astype(np.float16) for rows in (1000, 128, 128))
    expected = np.tanh(x.astype(float) @ w1) @ w2
    for version in (lines, [*lines[: int(first) - 1], stage, *lines[int(last) :]]):
        np.testing.assert_allclose(compile("\n".join(version)).run(x, w1, w2), expected, atol=2e-3)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_schedule_field_is_documented():
    text = (ROOT / "docs/schedules.md").read_text(encoding="utf-8")
    assert [field.name for field in fields(Schedule) if f"`{field.name}`" not in text] == []


def test_the_reference_is_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize(
    ("name", "packages", "expected"),
    [
        ("host_compiler", [], "3 launches took"),
        ("pytorch_layer", ["torch_mlir"], "Kernel 2: 96×512×1024"),
        ("llama_layer", ["torch_mlir", "transformers"], "causal attention 1 of 64×64, 4/2 heads"),
    ],
)
def test_example_programs_run(name, packages, expected):
    if not all(map(importlib.util.find_spec, packages)):
        pytest.skip(f"it needs {' and '.join(packages)}")
    done = subprocess.run(
        [sys.executable, ROOT / f"examples/{name}.py"], check=True, capture_output=True, encoding="utf-8"
    )
    assert expected in done.stdout
