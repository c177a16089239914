// RUN: cubeline-opt %s -p cubeline-lower | filecheck %s

// Only the transfers through the view with the hint go past L2, wherever in it they start.

!rows = !tile.matrix<f16, row, gm>
!staged = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %weights_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %a = tile.view %a_gm[%c32, %c64] : !gm to !rows
  %weights = tile.view %weights_gm[%c64, %c64] bypass_l2 : !gm to !rows
  %lower_half = tile.slice %weights[%c32, %c0] [%c32, %c64] : !rows
  cube.cores %core of %c1 {
    %staged = tile.buffer[%c32, %c64] : !staged
    tile.copy %a to %staged : !rows to !staged
    tile.copy %lower_half to %staged : !rows to !staged
  }
  return
}

// CHECK: dma.nd2nz %a_gm {{.*}} dst_stride(%c32) :
// CHECK: dma.nd2nz {{.*}} dst_stride(%c32) bypass_l2 :
