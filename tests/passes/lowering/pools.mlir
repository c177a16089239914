// RUN: cubeline-opt %s -p cubeline-tile,cubeline-lower,cubeline-allocate | filecheck %s

// Two multiplies that share L0 have one accumulator and one buffer for each operand there, and two for each in L1.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %d_gm: !gm) {
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  %d = tile.view %d_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    scf.for %i = %c1 to %n step %c1 {
      %first = tile.buffer[%n, %n] : !sums
      tile.mma %a, %a into %first accumulate(%false) pipeline(<shared = [false, true]>) : !rows, !rows into !sums
      tile.store %first to %c : !sums to !rows
    }
    %second = tile.buffer[%n, %n] : !sums
    tile.mma %c, %a into %second accumulate(%false) pipeline(<shared = [false, true]>) : !rows, !rows into !sums
    tile.store %second to %d : !sums to !rows
  }
  return
}

// CHECK:     dma.alloc {{.*}} "l0c">
// CHECK-NOT: dma.alloc {{.*}} "l0c">
// CHECK:     dma.alloc {{.*}} "l0b">
// CHECK-NOT: dma.alloc {{.*}} "l0
// CHECK:     dma.alloc {{.*}} "l1">
// CHECK-NOT: dma.alloc {{.*}} "l0
