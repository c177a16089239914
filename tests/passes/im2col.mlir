// RUN: cubeline-opt %s -p cubeline-outline,cubeline-im2col,cubeline-specialize | filecheck %s
// RUN: cubeline-opt %s -p cubeline-outline,cubeline-im2col,cubeline-distribute,cubeline-tile,cubeline-lower,cubeline-specialize | filecheck %s --check-prefix LOWERED

func.func @main(%x: tensor<1x20x14x14xf16>, %w: tensor<48x20x3x3xf16>) -> tensor<1x48x7x7xf16> {
  %y = tile.conv2d %x, %w sliding(<stride = [2, 2], padding = [1, 1, 1, 1]>)
    schedule(<l1 = [64, 48, 144], l0 = [64, 48, 48], cores = 1, transposed = true>)
    : tensor<1x20x14x14xf16>, tensor<48x20x3x3xf16> -> tensor<1x48x7x7xf16>
  return %y : tensor<1x48x7x7xf16>
}

// Twenty channels become two groups of 16, so K is 32 × 9.
// CHECK: %filters = dma.alloc %c13824
// CHECK: tile.copy {{.*}} to !tile.matrix<f16, nz, gm>
// CHECK: %images = dma.alloc %c6272
// CHECK: tile.copy {{.*}} to !tile.matrix<f16, nz, gm>
// CHECK: tile.decode {{%.+}}[%c49, %c288] window(%c14, %c14, %c3, %c3, %c2, %c2, %c1, %c1, %c1, %c1, %c7)
// CHECK: tile.view %filters[%c288, %c48]
// CHECK: tile.gemm

// The missing channels are zeroed. A K tile is one group, so L1 holds 16 channels of the image.
// LOWERED: vector.dup
// LOWERED: vector.trans
// LOWERED: %a_l1 = dma.alloc %c3136 slots(2)
// LOWERED: cube.load_im2col {{.*}} to memref<?xf16, "l0a">
// LOWERED: cube.mmad
