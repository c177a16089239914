import pytest
from cubeline.compiler import Matmul, compile

HOSTILE = "[red]x[/] </script><img src=x onerror=alert(1)> {{7*7}} &amp;"

TWO_LAYERS = """
func.func @main(%x: tensor<64x128xf16>, %u: tensor<128x256xf16>, %v: tensor<256x32xf16>) -> tensor<64x32xf16> {
  %0 = stablehlo.dot_general %x, %u, contracting_dims = [1] x [0]
    : (tensor<64x128xf16>, tensor<128x256xf16>) -> tensor<64x256xf16>
  %1 = stablehlo.dot_general %0, %v, contracting_dims = [1] x [0]
    : (tensor<64x256xf16>, tensor<256x32xf16>) -> tensor<64x32xf16>
  return %1 : tensor<64x32xf16>
}
"""

COPY = """
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @main(%x: tensor<4x64xf16>) -> tensor<4x64xf16> {
    %0 = tile.launch @"NAME"(%x) : (tensor<4x64xf16>) -> tensor<4x64xf16>
    func.return %0 : tensor<4x64xf16>
  }
  func.func @"NAME"(%x: memref<?xf16, "gm">, %y: memref<?xf16, "gm">) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c64 = arith.constant 64 : index
    vector.cores %core of %c4 {
      %row = dma.alloc %c64 address(%c0) slots(1) : memref<?xf16, "ub">
      %offset = arith.muli %core, %c64 : index
      %src = dma.at %x[%offset] : memref<?xf16, "gm">
      %dst = dma.at %y[%offset] : memref<?xf16, "gm">

      // A comment and a blank line, which printing drops.
      dma.copy %src to %row bursts(%c1) length(%c64) src_stride(%c64) dst_stride(%c64)
        : memref<?xf16, "gm"> to memref<?xf16, "ub">
      sync.set MTE2 to MTE3 event(%c0)
      sync.wait MTE2 to MTE3 event(%c0)
      dma.copy %row to %dst bursts(%c1) length(%c64) src_stride(%c64) dst_stride(%c64)
        : memref<?xf16, "ub"> to memref<?xf16, "gm">
    }
    func.return
  }
}
"""


@pytest.fixture(scope="session")
def hostile():
    """A name that means something to Rich, to Jinja and to a browser."""
    return HOSTILE


@pytest.fixture(scope="session")
def copy_text():
    """A hand-written kernel, in which each of four vector cores copies a row."""
    return COPY.replace("NAME", HOSTILE)


@pytest.fixture(scope="session")
def copy(copy_text):
    return compile(copy_text).profile()


@pytest.fixture(scope="session")
def two_layers_text():
    return TWO_LAYERS


@pytest.fixture(scope="session")
def two_layers():
    return compile(TWO_LAYERS, policy="catlass").profile()


@pytest.fixture(scope="session")
def padded():
    """Both kinds of core, with flags between them."""
    return compile(Matmul(1000, 1000, 1000), policy="catlass").profile()
