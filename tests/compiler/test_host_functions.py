"""Host functions as users write them by hand."""

import numpy as np
import pytest
from cubeline.compiler import CubelineError, compile

SCHEDULE = "schedule(<l1 = [16, 16, 16], l0 = [16, 16, 16], cores = 2>)"


def matmul(a="4x5", b="5x6", c="4x6", clauses="", target='#tile.target<soc = "910B2">'):
    a, b, c = (f"tensor<{shape}xf16>" for shape in (a, b, c))
    return f"""builtin.module attributes {{tile.target = {target}}} {{
      func.func @main(%a: {a}, %b: {b}) -> {c} {{
        %c = tile.matmul %a, %b {clauses} : {a}, {b} -> {c}
        return %c : {c}
      }}
    }}"""


@pytest.mark.parametrize("text", [matmul(c="?x?"), matmul(a="?x5", c="?x6", clauses=SCHEDULE)])
def test_ir_with_unknown_sizes_can_be_printed_and_taken_back(text):
    program = compile(str(compile(text, policy="catlass").module), policy="catlass")
    np.testing.assert_array_equal(program.run(np.ones((4, 5)), np.ones((5, 6))), np.full((4, 6), 5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (matmul("2x1x4x5", "1x2x5x6", "2x1x4x6"), "shapes do not match"),
        (matmul("2x3x4x5", "3x2x5x6", "2x3x4x6"), "shapes do not match"),
        (matmul(f"4x{10**22}", f"{10**22}x6"), "limit of each size"),
        (matmul(clauses=SCHEDULE.replace(">", ", cores = 3>")), "cores is given twice"),
        (matmul(target='"910B3"'), "is written as #tile.target"),
        (matmul(target='#tile.target<soc = "chip.TOML">'), "not a file"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(CubelineError, match=message):
        compile(text)


def test_shapes_are_whole_numbers_of_any_type():
    program = compile(matmul(a="?x5", c="?x6"), policy="catlass")
    narrow = program.profile(shapes=np.int8([(100, 5), (5, 6)]))
    assert narrow.cycles == compile(matmul(a="100x5", c="100x6"), policy="catlass").profile().cycles
    for rows, message in ((-4, "negative"), (4.5, "whole number")):
        with pytest.raises(CubelineError, match=message):
            program.profile(shapes=[(rows, 5), (5, 6)])
