import re

import pytest
from cubeline.compiler import compile
from cubeline.dialects.machine import chip_named

KERNEL = """
func.func @main(%x: tensor<1048576xf32>) -> tensor<1048576xf32> {
  %y = tile.launch @kernel(%x) : (tensor<1048576xf32>) -> tensor<1048576xf32>
  func.return %y : tensor<1048576xf32>
}
func.func @kernel(%x: GM, %y: GM) {
  CONSTANTS
  vector.cores %core of CORES {
    %u = dma.alloc %c16384 address(%c0) slots(1) : UB
    BODY
  }
  func.return
}"""


@pytest.fixture(scope="session")
def profile_of():
    """Times a vector kernel from %x to %y with %u in UB. `read(%x, %c64)` and `write(%y, %c64)` stand for copies."""

    def profile(body, cores=1, cache="cold", **settings):
        run = r"bursts(%c1) length(\2) src_stride(%c0) dst_stride(%c0)\3"
        body = re.sub(r"read\((%\w+), (%\w+)\)( bypass_l2|)", rf"dma.copy \1 to %u {run} : GM to UB", body)
        body = re.sub(r"write\((%\w+), (%\w+)\)( bypass_l2|)", rf"dma.copy %u to \1 {run} : UB to GM", body)
        text = KERNEL.replace("BODY", body).replace("CORES", f"%c{cores}")
        constants = (f"%c{x} = arith.constant {x} : index" for x in set(re.findall(r"%c(\d+)\b", text)))
        text = text.replace("CONSTANTS", "\n".join(constants))
        text = text.replace("GM", 'memref<?xf32, "gm">').replace("UB", 'memref<?xf32, "ub">')
        (kernel,) = compile(text, chip_named("910B2").replace(**settings)).profile(cache).kernels
        return kernel.profile

    return profile
