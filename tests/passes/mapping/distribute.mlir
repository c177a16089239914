// RUN: cubeline-opt %s --split-input-file -p cubeline-distribute | filecheck %s

// Core c takes tasks c, c + 4, and so on, of a grid of 3 × 2. Blocks at an edge are smaller.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm) {
  %c4 = arith.constant 4 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %c300 = arith.constant 300 : index
  %c500 = arith.constant 500 : index
  %c = tile.view %c_gm[%c300, %c500] : !gm to !rows
  tile.tasks[%c300, %c500] by[%c128, %c256] cores(%c4) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %block = tile.slice %c[%row, %col] [%rows, %cols] : !rows
    %sums = tile.buffer[%rows, %cols] room(%c128, %c256) : !sums
    tile.store %sums to %block : !sums to !rows
  }
  return
}

// CHECK:      cube.cores %core of %c4 {
// CHECK-NEXT:   scf.for %task = %core to %c6 step %c4 {
// CHECK:          [[LEFT:%[0-9]+]] = arith.subi %c300, %row
// CHECK-NEXT:     %rows = arith.minsi %c128, [[LEFT]]
// CHECK:          %block = tile.slice %c[%row, %col] [%rows, %cols]

// -----

// A map outside all tasks goes to the vector cores, here in eight pieces of 16 lines by 32 elements.

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm) {
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %c = tile.view %c_gm[%c64, %c64] : !gm to !rows
  tile.map %a to %c cores(%c2) piece(%c16, %c32) : !rows to !rows {
  ^element(%x: f16):
    %y = math.exp %x : f16
    tile.yield %y : f16
  }
  return
}

// CHECK:      vector.cores %core of %c2 {
// CHECK-NEXT:   scf.for %piece = %core to %c8 step %c2 {
// CHECK:          [[TO:%.+]] = tile.slice %c[
// CHECK-NEXT:     [[FROM:%.+]] = tile.slice %a[
// CHECK-NEXT:     tile.map [[FROM]] to [[TO]] :

// -----

// So does a conversion to fractals, in pieces of 16 lines that fit UB.

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm) {
  %c8 = arith.constant 8 : index
  %c300 = arith.constant 300 : index
  %c700 = arith.constant 700 : index
  %a = tile.view %a_gm[%c300, %c700] : !gm to !rows
  %c = tile.view %c_gm[%c300, %c700] : !gm to !nz
  tile.copy %a to %c cores(%c8) : !rows to !nz
  return
}

// CHECK:      vector.cores %core of %c8 {
// CHECK-NEXT:   scf.for %piece = %core to %c19 step %c8 {
// CHECK:          tile.copy {{.*}} room(%c23296)
