"""What an export writes and refuses. Whether the source is right is for tests/ascendc."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import CheckError, InputError, Matmul, UnsupportedError, chip_named, compile
from cubeline.compiler.backends.ascendc.pointers import C_TYPES
from cubeline.compiler.backends.ascendc.writer import RULES
from cubeline.compiler.cli import main
from cubeline.dialects.cube import Cube
from cubeline.dialects.dma import Dma
from cubeline.dialects.machine import DTYPES
from cubeline.dialects.sync import Sync
from cubeline.dialects.vector import Vector
from cubeline.runtime.trace.lanes import SCALAR_OPS

ROOT = Path(__file__).parents[3]
EXAMPLE = (ROOT / "examples/hand_written.mlir").read_text()


def test_every_lowered_op_has_a_rule_and_every_type_a_name():
    lowered = {op for dialect in (Cube, Dma, Sync, Vector) for op in dialect.operations} | SCALAR_OPS
    assert [op.name for op in lowered if op not in RULES] == []
    assert DTYPES.keys() <= C_TYPES.keys()


def test_the_source_has_the_problem_the_time_and_the_names_of_the_ir(tmp_path):
    program = compile(EXAMPLE)
    export = program.export(tmp_path)
    source = (tmp_path / "kernels.asc").read_text()
    assert export.time_us == program.profile().time_us
    assert "// 128×64×200 f16→f16" in source
    assert f"{export.time_us:.2f} µs with a cold L2" in source
    assert "for (int64_t start = 0; start < 200; start += 64) {" in source
    assert "const int64_t depth = min_of(left, 64);" in source
    assert "fit(" not in source
    assert "--cce-auto-sync=off" in (tmp_path / "CMakeLists.txt").read_text()


def test_the_cache_hint_is_put_on_the_tensor_in_gm(tmp_path):
    compile(re.sub(r"((?:dma.nd2nz|cube.fixpipe) .*\))", r"\1 bypass_l2", EXAMPLE)).export(tmp_path)
    source = (tmp_path / "kernels.asc").read_text()
    assert len(re.findall(r"DataCopy\([^,]*, bypassing_l2\(", source)) == 2
    assert re.search(r"Fixpipe.*\(bypassing_l2\(", source)
    assert "SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE)" in (tmp_path / "kernel_helpers.h").read_text()


def test_a_kernel_with_findings_is_exported_only_on_request_and_says_so(tmp_path):
    program = compile(EXAMPLE.replace("sync.wait M to FIX event(%c0)", ""))
    with pytest.raises(CheckError):
        program.export(tmp_path / "kernel")
    assert not (tmp_path / "kernel").exists()
    (warning,) = program.export(tmp_path, check=False).warnings
    assert "FAULTY" in warning
    assert all(warning in (tmp_path / name).read_text() for name in ("kernels.asc", "README.md"))


def test_a_value_too_wide_for_its_field_stops_the_kernel(tmp_path):
    text = EXAMPLE.replace("%k = arith", "%wide = arith.constant 65736 : index %k = arith")
    compile(text.replace("src_stride(%k)", "src_stride(%wide)")).export(tmp_path, check=False)
    assert "fit(/* src_stride */ 65736, 1, 65535);" in (tmp_path / "kernels.asc").read_text()


def test_a_value_that_is_negative_only_in_a_later_iteration_stops_the_kernel(tmp_path):
    text = re.sub(r"(%start = %c0 to) %k", r"\1 %past", EXAMPLE)
    program = compile(text.replace("%k = arith", "%past = arith.constant 320 : index %k = arith"))
    assert "has length -56" in str(program.check()[0])
    program.export(tmp_path, check=False)
    assert "fit(/* length */ depth, 0, 65535);" in (tmp_path / "kernels.asc").read_text()


def test_the_comment_spells_out_the_epilogue(tmp_path):
    compile(Matmul(16, 16, 16, bias=True, relu=True), policy="catlass").export(tmp_path)
    assert "// Epilogue: t0 = add(acc, in0); t1 = max(t0, 0.0)\n" in (tmp_path / "kernels.asc").read_text()


def test_an_all_flag_that_a_card_would_wait_on_for_ever_is_refused(tmp_path):
    section = "vector.cores %v of %c1 { sync.cross_set all flag(%c0) after(MTE3) sync.cross_wait all flag(%c0) }"
    with pytest.raises(UnsupportedError, match=r":\d+:\d+: a card starts 4 vector cores"):
        compile(EXAMPLE.replace("  cube.cores", f"{section} cube.cores")).export(tmp_path, check=False)


def test_a_long_chain_of_pointers_exports(tmp_path):
    steps = "".join(f'%p{i + 1} = dma.at %p{i}[%nothing] : memref<?xf16, "gm">\n' for i in range(1500))
    first = '%nothing = arith.remsi %row, %side : index %p0 = dma.at %c[%c0] : memref<?xf16, "gm">'
    compile(EXAMPLE.replace("%c_gm = dma.at %c[", f"{first} {steps} %c_gm = dma.at %p1500[")).export(tmp_path)
    assert (tmp_path / "kernels.asc").stat().st_size < 100_000


def test_a_kernel_takes_its_workspace_even_if_that_is_empty(tmp_path):
    spare = '%spare = dma.alloc %c0 address(%c0) slots(1) : memref<?xf16, "gm">'
    compile(EXAMPLE.replace("  cube.cores", f"{spare} cube.cores")).export(tmp_path)
    assert "GM_ADDR workspace" in (tmp_path / "kernels.asc").read_text()
    assert "result, workspace);" in (tmp_path / "launch.asc").read_text()


def test_other_files_and_edits_are_never_lost(tmp_path):
    program = compile(EXAMPLE)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match=r"holds README\.md, which cubeline did not write"):
        program.export(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", "notes.txt"]

    (tmp_path / "README.md").unlink()
    compile(Matmul(16, 16, 16, bias=True)).export(tmp_path)
    program.export(tmp_path)
    assert not (tmp_path / "input2.bin").exists()

    (tmp_path / "kernels.asc").write_text("tuned")
    with pytest.raises(InputError, match=r"kernels\.asc"):
        program.export(tmp_path)
    program.export(tmp_path, force=True)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_chips_name_stays_text(tmp_path):
    name = 'x\\\n#error "%s" <b>*/'
    (tmp_path / "chip.toml").write_text(f'base = "910B2"\nname = {json.dumps(name)}\n')
    export = compile(EXAMPLE, chip_named(tmp_path / "chip.toml")).export(tmp_path / "kernel")
    for file in (file for file in export.files if not file.endswith(".bin")):
        assert not re.search(r'#error|"%s"|<b>', (tmp_path / "kernel" / file).read_text()), file


def test_a_huge_problem_makes_a_small_project(tmp_path):
    export = compile(Matmul(200_000, 200_000, 200_000), policy="catlass").export(tmp_path)
    assert export.time_us is None
    assert "NOT CHECKED" in export.warnings[0]
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 100_000


def test_the_command_takes_inputs_and_prints_the_bounds(tmp_path, capsys):
    a, b = np.ones((20, 30), np.float16), np.full((30, 40), 2, np.float16)
    np.savez(tmp_path / "inputs.npz", a, b)
    options = ["--generic", "--inputs", str(tmp_path / "inputs.npz"), "--json"]
    assert main(["export", "20x40x30", str(tmp_path / "kernel"), *options]) == 0
    assert json.loads(capsys.readouterr().out)["bounds"][0] == "m is from 1 to 20"
    np.testing.assert_array_equal(np.fromfile(tmp_path / "kernel/expected0.bin", np.float16), (a @ b).ravel())


def test_a_file_in_place_of_the_directory_gets_a_message(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["export", "16x16x16", str(tmp_path / "file")]) == 1
    assert "cannot write" in capsys.readouterr().err


def test_the_docs_quote_a_real_kernel_and_the_open_questions_of_its_readme(tmp_path):
    compile(EXAMPLE).export(tmp_path)
    page = (ROOT / "docs/export.md").read_text(encoding="utf-8")
    excerpt = re.search(r"(?s)```cpp\n(.*?)```", page)[1]
    assert excerpt in re.sub(r"(?m)^ +", "", (tmp_path / "kernels.asc").read_text())
    assert (tmp_path / "README.md").read_text().partition("## Open questions")[2] in page
