// RUN: cubeline-opt %s --split-input-file -p cubeline-preload | filecheck %s

// The marked copies of one step become one stage.

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %b = tile.view %b_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %a_staged = tile.buffer[%n, %n] slots(2) : !l1
      %b_staged = tile.buffer[%n, %n] slots(2) : !l1
      tile.copy %a to %a_staged preload : !rows to !l1
      tile.copy %b to %b_staged preload : !rows to !l1
    }
  }
  return
}

// CHECK:      tile.ahead by 1 {
// CHECK-NEXT:   tile.copy %a to %a_staged :
// CHECK-NEXT:   tile.copy %b to %b_staged :
// CHECK-NEXT: }

// -----

// Outside a loop there is no step to be ahead of.

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %staged = tile.buffer[%n, %n] : !l1
    tile.copy %a to %staged preload : !rows to !l1
  }
  return
}

// CHECK-NOT:  tile.ahead
// CHECK:      tile.copy %a to %staged :
