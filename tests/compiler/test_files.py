import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from cubeline.compiler import InputError, KernelLibrary
from cubeline.compiler.cli import main
from cubeline.compiler.cli.process import exit_status
from cubeline.compiler.reports.files import protecting, replacing


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "report.json"
    path.write_text("old")

    def interrupted():
        with replacing(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


@pytest.mark.parametrize("mode", [0o600, 0o755])
def test_a_replaced_file_keeps_its_mode_even_behind_a_link(tmp_path, mode):
    path, link = tmp_path / ("n" * 250), tmp_path / "link"
    path.write_text("old")
    path.chmod(mode)
    link.symlink_to(path)
    with replacing(link) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == mode
        file.write(b"new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == ("new", mode, True)


@pytest.mark.parametrize("make_name", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    "command",
    [
        "compile {input} -o {output}",
        "profile {input} --trace {output}",
        "profile 16x16x16 --compare {input} --html {output}",
        "profile 16x16x16 --target {input} --trace {output}",
        "run 16x16x16 --inputs {input} {input} -o {output}",
        "dump {input} --buffer a --line 1 -o {output}",
        "sweep {input} --html {output}",
        "sweep shapes.csv --target 910B3 {input} --html {output}",
    ],
)
def test_no_output_overwrites_an_input(tmp_path, capsys, command, make_name):
    source = output = tmp_path / "input.toml"
    source.write_text("precious")
    if make_name:
        make_name(source, output := tmp_path / "other name")
    assert main([word.format(input=source, output=output) for word in command.split()]) == 1
    assert "is the input, and would be overwritten" in capsys.readouterr().err
    assert source.read_text() == "precious"


def test_two_outputs_do_not_share_a_file(tmp_path, capsys):
    assert main(["profile", "16x16x16", "--trace", f"{tmp_path}/x", "--html", f"{tmp_path}/./x"]) == 1
    assert "two outputs" in capsys.readouterr().err


def test_a_library_is_replaced_whole_or_not_at_all(tmp_path):
    library = KernelLibrary()
    library._examples = dict(list(library._examples.items())[:2])
    library.write(tmp_path)
    *others, last = sorted(tmp_path.iterdir(), key=lambda path: f"{library.keys[-1]:016x}" in path.name)
    for path in others:
        path.write_text("old")
    with protecting([last]), pytest.raises(InputError, match="is the input"):
        library.write(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir() if path != last] == ["old", "old"]


def in_shell(command, folder):
    """With an empty module in `m.mlir`."""
    (folder / "m.mlir").write_text("builtin.module {}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command, shell=True, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it writes to /dev/full")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("cubeline targets > /dev/full", "cubeline: cannot write the output: No space left on device"),
        ("cubeline-opt m.mlir > /dev/full", "cubeline-opt: cannot write the output: No space left on device"),
        ("cubeline targets >&-", "cubeline: standard output is closed"),
        ("cubeline-opt -o m.mlir < m.mlir", "cubeline-opt: m.mlir is the input, and would be overwritten"),
        ("cubeline-opt m.mlir | true", ""),
    ],
)
def test_a_stream_that_fails_gives_one_line(tmp_path, command, message):
    assert in_shell(command, tmp_path).stderr.strip() == message


def test_writing_to_standard_output_by_name_keeps_what_is_there(tmp_path):
    in_shell("echo first > log; cubeline-opt m.mlir -o /dev/stdout >> log", tmp_path)
    assert (tmp_path / "log").read_text().startswith("first\nbuiltin.module")


def test_sigterm_leaves_no_partial_file(tmp_path):
    def command():
        with replacing(tmp_path / "trace.json") as file:
            file.write(b"half")
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(SystemExit, match="143"):
        exit_status("cubeline", command)
    assert not list(tmp_path.iterdir())
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
