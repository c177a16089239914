import numpy as np
import pytest
from cubeline.compiler import compile


@pytest.mark.parametrize(("op", "function"), [("sub", np.subtract), ("div", np.divide)])
@pytest.mark.parametrize("operands", [("t0", "t1"), ("t1", "t0")])
def test_an_instruction_that_overwrites_an_operand_keeps_their_order(op, function, operands):
    program = compile(f"""
    func.func @main(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {{
      %y = tile.elementwise %x epilogue(<add(in0, 1.0), mul(in0, 4.0), {op}({", ".join(operands)}), mul(t2, 2.0)>)
        : tensor<4x8xf32> -> tensor<4x8xf32>
      return %y : tensor<4x8xf32>
    }}""")
    x = np.arange(1, 33, dtype=np.float32).reshape(4, 8)
    values = {"t0": x + 1, "t1": x * 4}
    np.testing.assert_array_equal(program.run(x), function(*(values[name] for name in operands)) * 2)
