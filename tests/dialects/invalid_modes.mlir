// RUN: cubeline-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: takes an N×C×H×W image and F×C×H×W weights
func.func @main(%x: tensor<1x4x8x8xf16>, %w: tensor<2x5x3x3xf16>) {
  %y = tile.conv2d %x, %w sliding(<>) : tensor<1x4x8x8xf16>, tensor<2x5x3x3xf16> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: the convolution gives a dense 1×2×6×6 f16
func.func @main(%x: tensor<1x4x8x8xf16>, %w: tensor<2x4x3x3xf16>) {
  %y = tile.conv2d %x, %w sliding(<>) : tensor<1x4x8x8xf16>, tensor<2x4x3x3xf16> -> tensor<1x2x8x8xf16>
  return
}

// -----

// CHECK: operands must be dense and row-major
func.func @main(%x: tensor<1x4x8x8xf16, #tile.storage<layout = col>>, %w: tensor<2x4x3x3xf16>) {
  %y = tile.conv2d %x, %w sliding(<>) : tensor<1x4x8x8xf16, #tile.storage<layout = col>>, tensor<2x4x3x3xf16> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: is larger than the padded image
func.func @main(%x: tensor<1x4x8x8xf16>, %w: tensor<2x4x3x3xf16>) {
  %y = tile.conv2d %x, %w sliding(<dilation = [4, 1]>) : tensor<1x4x8x8xf16>, tensor<2x4x3x3xf16> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: a stride or dilation is at least 1
func.func @main(%x: tensor<1x4x8x8xf16>, %w: tensor<2x4x3x3xf16>) {
  %y = tile.conv2d %x, %w sliding(<stride = [0, 1]>) : tensor<1x4x8x8xf16>, tensor<2x4x3x3xf16> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: the im2col load takes at most 63
func.func @main(%x: tensor<1x4x8x8xf16>, %w: tensor<2x4x3x3xf16>) {
  %y = tile.conv2d %x, %w sliding(<stride = [64, 1]>) : tensor<1x4x8x8xf16>, tensor<2x4x3x3xf16> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: channels, image and filter cannot be empty
func.func @main(%x: tensor<1x0x8x8xf16>, %w: tensor<2x0x3x3xf16>) {
  %y = tile.conv2d %x, %w sliding(<>) : tensor<1x0x8x8xf16>, tensor<2x0x3x3xf16> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: the im2col load cannot feed i4 by i4
func.func @main(%x: tensor<1x4x8x8xi4>, %w: tensor<2x4x3x3xi4>) {
  %y = tile.conv2d %x, %w sliding(<>) : tensor<1x4x8x8xi4>, tensor<2x4x3x3xi4> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: must span both H and W of the result, or neither
func.func @main(%x: tensor<1x4x8x8xf16>, %w: tensor<2x4x3x3xf16>, %r: tensor<6xf16>) {
  %y = tile.conv2d %x, %w inputs(%r : tensor<6xf16>) sliding(<>) : tensor<1x4x8x8xf16>, tensor<2x4x3x3xf16> -> tensor<1x2x6x6xf16>
  return
}

// -----

// CHECK: in mx mode takes at least 4 operands
func.func @main(%a: tensor<4x64xf8E5M2>, %b: tensor<64x4xf8E5M2>) {
  %c = tile.matmul %a, %b mode(mx) : tensor<4x64xf8E5M2>, tensor<64x4xf8E5M2> -> tensor<4x4xf32>
  return
}

// -----

// CHECK: its layout must be dense col or zn
func.func @main(%a: tensor<4x8xi8>, %b: tensor<4x4xi8>, %i: tensor<4x4xui2>) {
  %c = tile.matmul %a, %b inputs(%i : tensor<4x4xui2>) mode(sparse) : tensor<4x8xi8>, tensor<4x4xi8> -> tensor<4x4xi32>
  return
}

// -----

// CHECK: b_index must be 4×4 u2 in zn layout
func.func @main(%a: tensor<4x8xi8>, %b: tensor<4x4xi8, #tile.storage<layout = col>>, %i: tensor<4x4xui2>) {
  %c = tile.matmul %a, %b inputs(%i : tensor<4x4xui2>) mode(sparse) : tensor<4x8xi8>, tensor<4x4xi8, #tile.storage<layout = col>> -> tensor<4x4xi32>
  return
}

// -----

// CHECK: in sparse mode it must be a multiple of 4
func.func @main(%a: tensor<4x6xi8>, %b: tensor<3x4xi8, #tile.storage<layout = col>>, %i: tensor<3x4xui2>) {
  %c = tile.matmul %a, %b inputs(%i : tensor<3x4xui2>) mode(sparse) : tensor<4x6xi8>, tensor<3x4xi8, #tile.storage<layout = col>> -> tensor<4x4xi32>
  return
}

// -----

// CHECK: is not a whole number of bytes
func.func @main(%a: tensor<4x6xi4, #tile.storage<stride = 7>>, %b: tensor<6x4xi4>) {
  %c = tile.matmul %a, %b  : tensor<4x6xi4, #tile.storage<stride = 7>>, tensor<6x4xi4> -> tensor<4x4xi32>
  return
}
