import numpy as np
import pytest
from cubeline.compiler.driver.parsing import parse
from cubeline.compiler.driver.printing import text_of


def module_of(literal, kind):
    return parse(f"%w = arith.constant dense<{literal}> : tensor<{kind}>")


def hexadecimal(array):
    return f'"0x{array.tobytes().hex()}"'


@pytest.mark.parametrize(
    ("literal", "kind"),
    [
        (hexadecimal(np.arange(120, dtype=np.float16)), "10x12xf16"),
        (hexadecimal(np.arange(100, dtype=np.int32)), "100xi32"),
        (hexadecimal(np.arange(120, dtype=np.int8) % 2), "120xi1"),
        ("1.5", "300x2xbf16"),
        ("-3", "101xi4"),
        ("true", "200xi1"),
    ],
)
def test_a_constant_is_written_as_xdsl_writes_it(literal, kind):
    module = module_of(literal, kind)
    assert text_of(module) == str(module)
    assert text_of(module, with_weights=False).count("\n") == str(module).count("\n")
