// RUN: cubeline-opt %s --split-input-file -p cubeline-lower | filecheck %s

// Most tiles are one ND-to-NZ conversion.

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %staged_l1: !p_l1) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c40 = arith.constant 40 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %c1000 = arith.constant 1000 : index
  %a = tile.view %a_gm[%c40, %c100] stride(%c1000) : !gm to !rows
  %staged = tile.view %staged_l1[%c40, %c100] stride(%c64) : !p_l1 to !l1
  cube.cores %core of %c1 {
    tile.copy %a to %staged line_reads(%c16) : !rows to !l1
  }
  return
}

// CHECK:      cube.cores
// CHECK-NEXT:   dma.nd2nz %a_gm to %staged_l1 lines(%c40) length(%c100) src_stride(%c1000) dst_stride(%c64)
// CHECK-NEXT: }

// -----

// A few lines are copied one by one. Their ragged ends are converted, so that nothing past them is read.

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %staged_l1: !p_l1) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %c1000 = arith.constant 1000 : index
  %a = tile.view %a_gm[%c3, %c100] stride(%c1000) : !gm to !rows
  %staged = tile.view %staged_l1[%c3, %c100] stride(%c64) : !p_l1 to !l1
  cube.cores %core of %c1 {
    tile.copy %a to %staged line_reads(%c16) : !rows to !l1
  }
  return
}

// CHECK:      scf.for %line = %c0 to %c3
// CHECK:        dma.copy {{.*}} bursts(%c6) length(%c16) src_stride(%c16) dst_stride(%c1024)
// CHECK:      dma.nd2nz {{.*}} lines(%c3) length(%c4)

// -----

// A stride that overflows its 16-bit field takes an instruction for each line.

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %staged_l1: !p_l1) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c40 = arith.constant 40 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %c65536 = arith.constant 65536 : index
  %a = tile.view %a_gm[%c40, %c100] stride(%c65536) : !gm to !rows
  %staged = tile.view %staged_l1[%c40, %c100] stride(%c64) : !p_l1 to !l1
  cube.cores %core of %c1 {
    tile.copy %a to %staged line_reads(%c16) : !rows to !l1
  }
  return
}

// CHECK:      scf.for %line = %c0 to %c40
// CHECK:        dma.nd2nz {{.*}} lines(%c1) length(%c100)

// -----

// Lines of one fractal's width are fractals already.

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %staged_l1: !p_l1) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c40 = arith.constant 40 : index
  %c64 = arith.constant 64 : index
  %a = tile.view %a_gm[%c40, %c16] stride(%c16) : !gm to !rows
  %staged = tile.view %staged_l1[%c40, %c16] stride(%c64) : !p_l1 to !l1
  cube.cores %core of %c1 {
    tile.copy %a to %staged line_reads(%c16) : !rows to !l1
  }
  return
}

// CHECK:      dma.copy %a_gm to %staged_l1 bursts(%c1) length(%c640)

// -----

// Fractals in GM are a burst for each panel.

!nz = !tile.matrix<f16, nz, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %staged_l1: !p_l1) {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c48 = arith.constant 48 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %a = tile.view %a_gm[%c40, %c100] stride(%c48) : !gm to !nz
  %staged = tile.view %staged_l1[%c40, %c100] stride(%c64) : !p_l1 to !l1
  cube.cores %core of %c1 {
    tile.copy %a to %staged : !nz to !l1
  }
  return
}

// CHECK:      dma.copy %a_gm to %staged_l1 bursts(%c7) length(%c640) src_stride(%c768) dst_stride(%c1024)

// -----

// Or an instruction for each, if the panels are too far apart.

!nz = !tile.matrix<f16, nz, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %staged_l1: !p_l1) {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %c65536 = arith.constant 65536 : index
  %a = tile.view %a_gm[%c40, %c100] stride(%c65536) : !gm to !nz
  %staged = tile.view %staged_l1[%c40, %c100] stride(%c64) : !p_l1 to !l1
  cube.cores %core of %c1 {
    tile.copy %a to %staged : !nz to !l1
  }
  return
}

// CHECK:      scf.for %panel = %c0 to %c7
// CHECK:        dma.copy {{.*}} bursts(%c1) length(%c640)
