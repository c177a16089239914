// RUN: cubeline-opt %s -p cubeline-lower | filecheck %s

// Rows in UB are reduced block by block, and their maxima subtracted by stride. Nothing is copied on the way, and
// with `room` there is no loop over chunks.

!rows = !tile.matrix<f32, row, gm>
!held = !tile.matrix<f32, row, ub>
!each = !tile.matrix<f32, per_row, ub>
!gm = memref<?xf32, "gm">
func.func @kernel(%x_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c512 = arith.constant 512 : index
  %room = arith.constant 4096 : index
  %x = tile.view %x_gm[%c8, %c512] : !gm to !rows
  vector.cores %core of %c1 {
    %scores = tile.buffer[%c8, %c512] : !held
    %largest = tile.buffer[%c8, %c512] : !each
    tile.map %x to %scores : !rows to !held {
    ^element(%a: f32):
      tile.yield %a : f32
    }
    tile.map %scores to %largest room(%room) reduce(max) : !held to !each {
    ^element(%a: f32):
      tile.yield %a : f32
    }
    tile.map %scores, %largest to %scores room(%room) : !held, !each to !held {
    ^element(%a: f32, %b: f32):
      %shifted = arith.subf %a, %b : f32
      tile.yield %shifted : f32
    }
  }
  return
}

// CHECK:      dma.copy {{.*}} length(%c512)
// CHECK-NOT:  {{dma.copy|vector.copy|scf.for %line}}
// CHECK:      scf.for %strip
// CHECK:        vector.reduce_blocks max {{.*}} src_repeat_stride(%c64) dst_repeat_stride(%c8)
// CHECK:      vector.reduce_blocks max %scratch to
// CHECK:      vector.reduce_blocks max {{.*}} to %largest src_block_stride(%c0)
// CHECK-NOT:  {{dma.copy|vector.copy|scf.for %line}}
// CHECK:      vector.strided sub {{.*}}, %largest to {{.*}} rhs_block_stride(%c0) rhs_repeat_stride(%c1)
// CHECK-NOT:  {{dma.copy|vector.copy}}
