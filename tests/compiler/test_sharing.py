"""What is done once for equal kernels, and what must never be shared."""

import numpy as np
import pytest
from cubeline.compiler import Matmul, compile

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


def test_each_launch_gets_a_kernel_with_its_own_sizes(program):
    x, w, v = arguments()
    reopened = compile(str(program.module))
    assert len({step.launch.kernel for step in reopened.plan().steps}) == 4
    last, _, _, wide = reopened.run(x, w, v)
    np.testing.assert_array_equal(last, x @ w @ w @ w)
    np.testing.assert_array_equal(wide, x @ w @ w @ v)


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
