import re
import shlex
import shutil
from pathlib import Path

import pytest
from cubeline.compiler import Matmul, sweep
from cubeline.compiler.cli import main

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/sweep.md").read_text(encoding="utf-8")


def blocks(language, page=PAGE):
    return "".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL))


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", blocks("sh").splitlines())
def test_commands(command, capsys):
    assert main([*shlex.split(command)[1:], "--workers", "1"]) == 0
    assert "is fastest" in capsys.readouterr().out


def test_python(capsys):
    exec(blocks("python"), {})
    assert "qkv 910B2" in capsys.readouterr().out
    assert Path("layers.csv").read_text().count("\n") == 7


def test_every_json_key_is_documented():
    result = sweep([(16, 16, 16)], policy="catlass").as_dict()
    keys = {*result, *result["rows"][0], *result["totals"][0]} - set(Matmul.__dataclass_fields__)
    assert [key for key in keys if f"`{key}`" not in PAGE] == []


def test_the_worked_model(capsys):
    page = (ROOT / "docs/sweep-models.md").read_text(encoding="utf-8")
    assert main([*shlex.split(blocks("sh", page).splitlines()[0])[1:], "--workers", "1"]) == 0
    printed = re.findall(r"(\w+) +(\d+×\d+×\d+) +bf16 +row/col +(\d+)", capsys.readouterr().out)
    assert sorted(printed) == sorted(re.findall(r"`(\w+)` \| (\d+×\d+×\d+) \| (\d+)", page)) != []


def test_the_question_of_a_served_model(capsys):
    page = (ROOT / "docs/sweep-models.md").read_text(encoding="utf-8")
    command, *excerpt = blocks("console", page).splitlines()
    assert main([*shlex.split(command)[2:], "--workers", "1"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    for line in excerpt:
        assert re.search(".*".join(re.escape(" ".join(part.split())) for part in line.split("…")), printed), line


def test_the_worked_table(read):
    table = blocks("csv", (ROOT / "docs/sweep-tables.md").read_text(encoding="utf-8"))
    assert [(x.problem.dtype, x.count) for x in read(table).layers] == [("bf16", 32), ("f16", 1)]
