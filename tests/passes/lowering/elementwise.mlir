// RUN: cubeline-opt %s -p cubeline-lower | filecheck %s

// A chunk is loaded, widened, added to the bias, which a repeat stride of 0 gives to every row, rounded and stored.

!rows = !tile.matrix<f16, row, gm>
!bias = !tile.matrix<f32, per_col, gm>
!gm = memref<?xf16, "gm">
!gm32 = memref<?xf32, "gm">
func.func @kernel(%a_gm: !gm, %bias_gm: !gm32, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  %bias = tile.view %bias_gm[%n, %n] : !gm32 to !bias
  vector.cores %core of %c1 {
    tile.map %a, %bias to %c : !rows, !bias to !rows {
    ^element(%x: f16, %b: f32):
      %wide = arith.extf %x : f16 to f32
      %biased = arith.addf %wide, %b : f32
      %rounded = arith.truncf %biased : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// CHECK:      scf.for %line
// CHECK:        scf.for %place
// CHECK:          dma.copy {{.*}} to %in_ub_slot
// CHECK:          dma.copy {{.*}} bursts(%c1)
// CHECK:          vector.cast %in_ub_slot to
// CHECK:          scf.for %strip
// CHECK:            vector.strided add {{.*}} rhs_block_stride(%c1) rhs_repeat_stride(%c0)
// CHECK:          vector.cast {{.*}} to %out_ub_slot
// CHECK:          dma.copy %out_ub_slot to
