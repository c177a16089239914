// RUN: cubeline-opt %s --split-input-file -p cubeline-pad | filecheck %s

// A matrix that is read is copied to the workspace first.

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c300 = arith.constant 300 : index
  %c700 = arith.constant 700 : index
  %a = tile.view %a_gm[%c300, %c700] : !gm to !rows
  %c = tile.view %c_gm[%c300, %c700] : !gm to !rows
  %padded = tile.pad %a cores(%c8) : !rows to !nz
  cube.cores %core of %c1 {
    %staged = tile.buffer[%c300, %c700] : !l1
    tile.copy %padded to %staged : !nz to !l1
  }
  return
}

// CHECK:      [[SPACE:%.+]] = dma.alloc %c214016
// CHECK:      [[NZ:%.+]] = tile.view [[SPACE]][%c300, %c700] stride(%c304)
// CHECK-NEXT: tile.copy %a to [[NZ]] cores(%c8)
// CHECK:      cube.cores
// CHECK:        tile.copy [[NZ]] to %staged

// -----

// One that is written is copied back afterwards. Its lines start on 512-byte boundaries.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c100 = arith.constant 100 : index
  %c200 = arith.constant 200 : index
  %c = tile.view %c_gm[%c100, %c200] : !gm to !rows
  %padded = tile.pad %c cores(%c8) : !rows to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c100, %c200] : !sums
    tile.store %sums to %padded : !sums to !rows
  }
  return
}

// CHECK:      [[ALIGNED:%.+]] = tile.view {{.*}}[%c100, %c200] stride(%c256)
// CHECK:      cube.cores
// CHECK:        tile.store %sums to [[ALIGNED]]
// CHECK-NEXT: }
// CHECK-NEXT: tile.map [[ALIGNED]] to %c cores(%c8)
