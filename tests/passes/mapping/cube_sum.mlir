// RUN: cubeline-opt %s -p cubeline-split-k | filecheck %s

// The cube cores add up the parts themselves: each part is a row of a matrix, which they multiply by a row of ones.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %b = tile.view %b_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  tile.tasks[%n, %n] by[%c128, %c256] cores(%c4) split_k(%c3) cube_sum {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %a_rows = tile.slice %a[%row, %c0] [%rows, %n] : !rows
    %b_cols = tile.slice %b[%c0, %col] [%n, %cols] : !rows
    %block = tile.slice %c[%row, %col] [%rows, %cols] : !rows
    %sums = tile.buffer[%rows, %cols] room(%c128, %c256) : !sums
    tile.mma %a_rows, %b_cols into %sums accumulate(%false) : !rows, !rows into !sums
    tile.map %sums to %block : !sums to !rows {
    ^element(%x: f32):
      %rounded = arith.truncf %x : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// CHECK:      %partials = dma.alloc
// CHECK:      cube.cores {{.*}} of %c4 {
// CHECK:        tile.store %sums to {{.*}} to !tile.matrix<f32, row, gm>
// CHECK:      [[PARTS:%.+]] = tile.view %partials[%c3,
// CHECK:      cube.cores {{.*}} of %c4 {
// CHECK-NEXT:   %ones = tile.buffer[%c1, %c3] : !tile.matrix<f32, nz, l1>
// CHECK-NEXT:   tile.fill %ones scalar(1.0)
// CHECK-NEXT:   scf.for %piece
// CHECK:          [[COLUMNS:%.+]] = tile.slice [[PARTS]][%c0,
// CHECK-NEXT:     tile.mma %ones, [[COLUMNS]] into %total accumulate(%false)
// CHECK:          tile.map %total to
// CHECK-NOT:  vector.cores
