"""What is done once for equal kernels, and what must never be shared."""

import json
import pickle

import numpy as np
import pytest
from cubeline.compiler import InputError, Matmul, compile
from cubeline.compiler.cli import main
from cubeline.compiler.driver import parsing
from cubeline.runtime import launch

SQUARE, WIDE = "tensor<32x32xf16>", "tensor<32x48xf16>"
REPEATED = f"""func.func @main(%x: {SQUARE}, %w: {SQUARE}, %v: {WIDE}) -> ({SQUARE}, {SQUARE}, {SQUARE}, {WIDE}) {{
  %0 = tile.matmul %x, %w : {SQUARE}, {SQUARE} -> {SQUARE}
  %1 = tile.matmul %0, %w : {SQUARE}, {SQUARE} -> {SQUARE}
  %2 = tile.matmul %1, %v : {SQUARE}, {WIDE} -> {WIDE}
  %3 = tile.matmul %1, %w : {SQUARE}, {SQUARE} -> {SQUARE}
  return %3, %3, %x, %2 : {SQUARE}, {SQUARE}, {SQUARE}, {WIDE}
}}"""


@pytest.fixture(scope="module")
def program():
    return compile(REPEATED, policy="catlass")


def arguments():
    random = np.random.default_rng(0)
    return [random.integers(-1, 2, shape).astype(np.float16) for shape in ((32, 32), (32, 32), (32, 48))]


def test_equal_kernels_are_shown_once_and_counted_each_time(program):
    report = program.profile()
    headings = [line.split(":")[0] for line in str(report).splitlines() if line.startswith("Kernel") and ":" in line]
    assert headings == ["Kernel 1", "Kernels 2 and 4", "Kernel 3"]
    assert len(report.as_dict()["kernels"]) == 4
    page = report.page().html
    assert page.count('<section class="grid"') == 3
    assert '<button data-tab="1">4. ' in page


def test_equal_launches_share_a_kernel_in_the_ir(program):
    x, w, v = arguments()
    reopened = compile(str(program.module))
    assert len({step.launch.kernel for step in reopened.plan().steps}) == 2
    last, _, _, wide = reopened.run(x, w, v)
    np.testing.assert_array_equal(last, x @ w @ w @ w)
    np.testing.assert_array_equal(wide, x @ w @ w @ v)


def test_compile_warns_of_ir_that_is_too_long_to_read_again(monkeypatch, capsys):
    assert main(["compile", "32x32x32", "--policy", "catlass"]) == 0
    text, warning = capsys.readouterr()
    assert not warning
    monkeypatch.setattr(parsing, "MAX_CODE_BYTES", len(text) - 1)
    assert main(["compile", "32x32x32", "--policy", "catlass"]) == 0
    assert "cannot read this IR again" in capsys.readouterr().err


def test_a_dump_reaches_each_launch_of_a_shared_kernel(program):
    x, w, v = arguments()
    lines = str(program.module).splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "cube.fixpipe" in text)

    def stored(occurrence):
        return program.dump(x, w, v, buffer="c_gm", line=line, occurrence=occurrence)

    for occurrence, power in (0, 1), (1, 2), (2, 3), (-1, 3), (-3, 1):
        np.testing.assert_array_equal(stored(occurrence)[:16, :16], (x @ np.linalg.matrix_power(w, power))[:16, :16])
    for occurrence in 3, -4:
        with pytest.raises(InputError, match=f"runs line {line} 3 times"):
            stored(occurrence)


@pytest.mark.parametrize("method", ["run", "reference"])
def test_results_share_memory_with_nothing(program, method):
    given = arguments()
    results = getattr(program, method)(*given)
    for number, result in enumerate(results):
        assert not any(np.shares_memory(result, other) for other in (*given, *results[:number]))
    assert all(array.flags.writeable for array in (*given, *results))


def test_an_argument_is_not_copied_if_it_already_lies_as_in_gm(program):
    given = arguments()
    for copy in (False, True):
        plan, buffers = program.load(given, copy=copy)
        assert np.shares_memory(buffers[plan.arguments[0].buffer], given[0]) != copy


def test_a_kernel_that_writes_its_input_leaves_the_callers_array():
    text = str(compile(Matmul(32, 32, 32), policy="catlass").module)
    head, body = text.split("cube.cores", 1)
    x, w, _ = arguments()
    result = compile(f"{head}cube.cores{body.replace('%c_gm', '%a_gm')}").run(x, w, check=False)
    assert np.isnan(result).all()
    np.testing.assert_array_equal(x, arguments()[0])


def test_check_counts_the_instructions_of_equal_long_kernels_once(monkeypatch, capsys, tmp_path):
    traces, traced = [], launch.Launch.traced
    monkeypatch.setattr(launch, "PART_INSTRUCTIONS", 0)
    monkeypatch.setattr(launch.Launch, "traced", lambda *args, **options: traces.append(1) or traced(*args, **options))

    def check(count):
        """How many traces it makes, and how many instructions it reports."""
        steps = (f"%x{i + 1} = tile.matmul %x{i}, %x0 : {SQUARE}, {SQUARE} -> {SQUARE}" for i in range(count))
        text = f"func.func @main(%x0: {SQUARE}) -> {SQUARE} {{ {' '.join(steps)} return %x{count} : {SQUARE} }}"
        (path := tmp_path / "chain.mlir").write_text(text)
        traces.clear()
        assert main(["check", str(path), "--policy", "catlass", "--json"]) == 0
        return len(traces), json.loads(capsys.readouterr().out)["instructions"]

    made, instructions = check(1)
    assert check(5) == (made, 5 * instructions)


def test_a_steps_decision_holds_no_trace_and_can_be_pickled():
    (step,) = compile(Matmul(64, 64, 64)).plan().steps
    assert pickle.loads(pickle.dumps(step.decision)) == step.decision
