// RUN: cubeline-opt %s --split-input-file -p cubeline-prefetch | filecheck %s

// The vector cores follow their cube core's loop, and the one whose half it is reads the tile into UB.

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %c1024 = arith.constant 1024 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c4 {
    scf.for %i = %c0 to %n step %c1 {
      %tile = tile.slice %a[%i, %c0] [%c16, %c64] : !rows
      tile.prefetch %tile room(%c1024) half(%c1) : !rows
    }
  }
  return
}

// CHECK-NOT:  tile.prefetch
// CHECK:      vector.cores [[CORE:%.+]] of %c8 {
// CHECK:        %half = arith.remsi [[CORE]], %c2
// CHECK:        %dropped = dma.alloc %c1024 slots(1) : memref<?xf16, "ub">
// CHECK:        scf.for %i = %c0 to %n
// CHECK:          scf.if
// CHECK:            dma.copy {{.*}} to %dropped bursts(%c16) length(%c64) src_stride(%n)
// CHECK-NOT:  tile.prefetch

// -----

// What the kernel writes itself is in L2 already.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    tile.store %sums to %c : !sums to !rows
    tile.prefetch %c room(%n) half(%c0) : !rows
  }
  return
}

// CHECK:      tile.store
// CHECK-NEXT: }
// CHECK-NEXT: func.return
