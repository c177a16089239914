// RUN: cubeline-opt %s --split-input-file -p cubeline-lower | filecheck %s

// A buffer in a loop becomes a multi-buffer outside it, as large as its room in whole fractals. The kernel is marked
// as still lacking flags.

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c100 = arith.constant 100 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %staged = tile.buffer[%n, %n] room(%c40, %c100) slots(3) : !l1
      tile.copy %a to %staged : !rows to !l1
    }
  }
  return
}

// CHECK:      attributes {sync.derive}
// CHECK:      [[RING:%.+]] = dma.alloc %c5376 slots(3) : memref<?xf16, "l1">
// CHECK:      scf.for %i
// CHECK-NEXT:   %turn = dma.turn
// CHECK-NEXT:   [[SLOT:%.+]] = dma.slot [[RING]][%turn]
// CHECK:        dma.nd2nz %a_gm to [[SLOT]] lines(%n) length(%n) src_stride(%n) dst_stride(%c48)

// -----

// In GM, each core has its own part of each slot.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%sums_l0c: !p_l0c) {
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  cube.cores %core of %c4 {
    %sums = tile.view %sums_l0c[%c64, %c64] : !p_l0c to !sums
    %own = tile.buffer[%c64, %c64] slots(2) : !rows
    tile.store %sums to %own : !sums to !rows
  }
  return
}

// CHECK:      dma.alloc %c16384 slots(2) : memref<?xf16, "gm">
// CHECK:      cube.cores
// CHECK:        [[START:%.+]] = arith.muli %c4096, %core
// CHECK-NEXT:   [[OWN:%.+]] = dma.at {{%.+}}[[[START]]]
// CHECK-NEXT:   cube.fixpipe %sums_l0c to [[OWN]]
