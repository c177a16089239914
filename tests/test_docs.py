"""The docs' examples run, their excerpts are real, and their links and generated pages are current."""

import importlib.util
import re
import runpy
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from cubeline.compiler import Schedule, compile

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_HERE = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in ("catlass", "embedding", "export", "search", "timing", "usage", "vendor", "walkthrough")
    ),
]
"""The other pages' examples need fixtures, and run beside their features' tests."""


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", RUN_HERE)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    scripts, namespace = blocks(page, "python"), {}
    commands = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("cubeline")]
    assert scripts or commands
    for script in scripts:
        exec(script, namespace)
    for command in commands:
        program, *words = command.partition(" #")[0].split()
        subprocess.run([Path(sys.executable).with_name(program), *words], check=True, capture_output=True)


def test_the_walkthrough_quotes_the_real_ir():
    program = compile((ROOT / "examples/walkthrough.mlir").read_text())
    excerpts = re.findall(r"(?ms)^```mlir after=(\S+)\n(.*?)^```", (ROOT / "docs/walkthrough.md").read_text("utf-8"))
    assert len(excerpts) > 5
    for stage, excerpt in excerpts:
        lines = (line.strip() for line in str(program.module_after(stage)).splitlines())
        for quoted in excerpt.splitlines():
            pattern = ".*".join(re.escape(part.strip()) for part in quoted.split("…"))
            assert any(re.fullmatch(pattern, line) for line in lines), f"after {stage}: {quoted}"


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
    ("name", "expected"), [("host_compiler", "3 launches took"), ("pytorch_layer", "Kernel 2: 96×512×1024")]
)
def test_example_programs_run(name, expected):
    if name == "pytorch_layer" and importlib.util.find_spec("torch_mlir") is None:
        pytest.skip("it needs the torch extra")
    done = subprocess.run(
        [sys.executable, ROOT / f"examples/{name}.py"], check=True, capture_output=True, encoding="utf-8"
    )
    assert expected in done.stdout
