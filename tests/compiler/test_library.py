import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from cubeline.compiler import (
    CheckError,
    InputError,
    KernelLibrary,
    Matmul,
    ScheduleError,
    TargetError,
    chip_named,
    compile,
)
from cubeline.compiler.cli import main
from cubeline.passes.support.rewriting import KernelPass


def kernel_of(problem, target="910B2", **pins):
    return compile(problem, target, "catlass", **pins).plan().steps[0].launch.kernel


def forbid_passes(monkeypatch):
    monkeypatch.setattr(KernelPass, "apply_to", lambda *_: pytest.fail("a pass ran"))


def multiplied(library, m, n, k):
    a, b = np.arange(m * k).reshape(m, k) % 3, np.arange(k * n).reshape(k, n) % 2
    np.testing.assert_array_equal(library.launch(library.tiling(Matmul(m, n, k)), a, b), (a @ b).astype(np.float16))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    assert main(["library", str(folder)]) == 0
    return folder


def test_a_second_shape_with_a_known_key_runs_no_pass(monkeypatch):
    first = compile(Matmul(16, 16, 10240), policy="catlass")
    forbid_passes(monkeypatch)
    second = compile(Matmul(32, 48, 7168), policy="catlass")
    assert second.schedule.tiling_key == first.schedule.tiling_key
    assert second.profile().cycles > 0
    assert (second.run(np.ones((32, 7168)), np.ones((7168, 48))) == 7168).all()


def test_the_cache_tells_apart_all_that_changes_the_ir():
    problem = Matmul(512, 512, 2048, layout_b="col")
    variants = [
        kernel_of(problem),
        kernel_of(problem, shuffle_k=False),
        kernel_of(problem, preload=False),
        kernel_of(problem, unit_flag=False),
        kernel_of(problem, "950PR"),
        kernel_of(Matmul(512, 512, 2048, layout_b="col", dtype="bf16")),
        kernel_of(Matmul(512, 512, 2048, layout_b="col", scale="token_channel")),
        kernel_of(
            Matmul(512, 512, 2048, layout_b="col", scale="token_channel"), chip_named("910B2").replace(ub_bytes=65536)
        ),
    ]
    assert len({str(kernel) for kernel in variants}) == len(variants)
    assert kernel_of(problem, "910B3") is variants[0]


def test_catlass_steps_one_by_one():
    library = KernelLibrary("910B2")
    tiling = library.tiling(Matmul(1000, 1000, 1000))
    assert (tiling.key, tiling.workspace_bytes) == (0x0200000000330000, 2 * 2 * 1008 * 1008)
    assert "96×256×256" in str(tiling)
    multiplied(library, 33, 47, 700)


@pytest.mark.parametrize("options", [{"layout_c": "col"}, {"stride_a": 70000, "stride_c": 100}])
def test_a_launch_takes_the_problem_as_it_is_stored(options):
    library, random = KernelLibrary(), np.random.default_rng(0)
    a, b = random.integers(-3, 4, (2, 32, 32))
    np.testing.assert_array_equal(library.launch(library.tiling(Matmul(32, 32, 32, **options)), a, b), a @ b)


def test_a_tiling_for_another_kernel_or_chip_is_refused():
    library = KernelLibrary("910B2")
    tiling = library.tiling(Matmul(1024, 1024, 64))
    with pytest.raises(ScheduleError, match=r"layout_b=col.* cannot run"):
        library.program(replace(tiling, key=tiling.key | 0x10))
    with pytest.raises(ScheduleError, match="910B3 has 20"):
        KernelLibrary("910B3").program(tiling)


def test_a_problem_that_the_keys_do_not_cover_is_refused():
    with pytest.raises(ScheduleError, match="no kernel"):
        KernelLibrary().tiling(Matmul(64, 64, 64, dtype="bf16"))
    with pytest.raises(InputError, match="no kernel with key"):
        KernelLibrary().kernel(0xFF)


def test_a_library_on_disk_launches_without_a_pass(folder, monkeypatch):
    entries = json.loads((folder / "launch_map.json").read_text())["kernels"]
    assert all(f"@{entry['name']}(" in (folder / entry["file"]).read_text() for entry in entries)
    forbid_passes(monkeypatch)
    library = KernelLibrary.open(folder, "910B3")
    assert len(library.keys) == len(entries)
    for shape in ((33, 47, 700), (16, 16, 6000), (70, 90, 1)):
        multiplied(library, *shape)


def test_a_wrong_library_is_refused(folder, tmp_path):
    with pytest.raises(TargetError, match="architecture 2201"):
        KernelLibrary.open(folder, "950PR")
    with pytest.raises(InputError, match="cannot read"):
        KernelLibrary.open(tmp_path)
    (tmp_path / "launch_map.json").write_text('{"version": 1}')
    with pytest.raises(InputError, match="not a launch map"):
        KernelLibrary.open(tmp_path)


def test_a_moved_library_works_and_a_damaged_one_is_noticed(folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    multiplied(KernelLibrary.open(moved), 32, 32, 32)
    kernel = moved / "Small_0100000000000000.mlir"
    kernel.write_text("\n".join(line for line in kernel.read_text().splitlines() if "MTE2 to MTE1" not in line))
    with pytest.raises(CheckError, match=rf"{kernel.name}:\d+.*race"):
        multiplied(KernelLibrary.open(moved), 32, 32, 32)
    shutil.copy(moved / "Small_0100000000000010.mlir", kernel)
    with pytest.raises(InputError, match="does not hold the kernel"):
        multiplied(KernelLibrary.open(moved), 32, 32, 32)


def test_a_function_with_unknown_sizes_takes_them_at_run_time():
    program = compile(
        """
        func.func @main(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>) -> tensor<?x?xf16> {
          %c = tile.matmul %a, %b : tensor<?x?xf16>, tensor<?x?xf16> -> tensor<?x?xf16>
          return %c : tensor<?x?xf16>
        }""",
        policy="catlass",
    )
    for m, n, k in ((3, 5, 7), (130, 20, 1500)):
        np.testing.assert_array_equal(program.run(np.ones((m, k)), np.ones((k, n))), np.full((m, n), k))
    with pytest.raises(InputError, match="shapes do not match"):
        program.run(np.ones((3, 4)), np.ones((5, 6)))
    with pytest.raises(InputError, match="needs its arguments"):
        program.profile()
