// RUN: cubeline-opt %s -p cubeline-lower | filecheck %s

// Sixteen lines are loaded, rearranged eight to an instruction, and stored a burst to a panel.

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c304 = arith.constant 304 : index
  %c700 = arith.constant 700 : index
  %c23296 = arith.constant 23296 : index
  %a = tile.view %a_gm[%c16, %c700] : !gm to !rows
  %c = tile.view %c_gm[%c16, %c700] stride(%c304) : !gm to !nz
  vector.cores %core of %c1 {
    tile.copy %a to %c room(%c23296) : !rows to !nz
  }
  return
}

// CHECK:      %lines_ub = dma.alloc %c23296 slots(2)
// CHECK:      %fractals_ub = dma.alloc %c23296 slots(2)
// CHECK:      dma.copy %a_gm to %lines_ub_slot bursts(%c16) length(%c700) src_stride(%c700) dst_stride(%c704)
// CHECK:      scf.for %strip = %c0 to %c2
// CHECK:        vector.copy
// CHECK:      dma.copy %fractals_ub_slot to %c_gm bursts(%c44) length(%c256) src_stride(%c256) dst_stride(%c4864)
