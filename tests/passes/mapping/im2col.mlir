// RUN: cubeline-opt %s -p cubeline-im2col | filecheck %s

// Twenty channels of a 14×14 image become two groups of 16, which the multiply reads through a 3×3 window.

!cols = !tile.matrix<f16, col, gm>
!nz = !tile.matrix<f16, nz, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%image_gm: !gm, %b_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c14 = arith.constant 14 : index
  %c20 = arith.constant 20 : index
  %c48 = arith.constant 48 : index
  %c49 = arith.constant 49 : index
  %c196 = arith.constant 196 : index
  %c288 = arith.constant 288 : index
  %c3136 = arith.constant 3136 : index
  %false = arith.constant false
  %image = tile.view %image_gm[%c196, %c20] : !gm to !cols
  %b = tile.view %b_gm[%c288, %c48] : !gm to !cols
  %a = tile.im2col %image[%c49, %c288] cores(%c2) room(%c3136)
    window(%c14, %c14, %c3, %c3, %c2, %c2, %c1, %c1, %c1, %c1, %c7) : !cols to !nz
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c49, %c48] : !sums
    tile.mma %a, %b into %sums accumulate(%false) : !nz, !cols into !sums
  }
  return
}

// CHECK:      %images = dma.alloc %c6272
// CHECK:      [[GROUPED:%.+]] = tile.view %images[%c196, %c20] stride(%c196)
// CHECK-NEXT: tile.copy %image to [[GROUPED]] cores(%c2)
// CHECK:      [[FILLED:%.+]] = tile.view %images[%c196, %c32] stride(%c196)
// CHECK-NEXT: %a = tile.decode [[FILLED]][%c49, %c288] window(%c14, %c14, %c3, %c3,
// CHECK:      tile.mma %a, %b
