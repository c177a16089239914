// RUN: cubeline-opt %s --split-input-file -p cubeline-split-k | filecheck %s

// Each slice of K is a task, which stores its sums to a plane of the workspace. The map then runs on the sum of the
// planes.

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
  tile.tasks[%n, %n] by[%c128, %c256] cores(%c4) split_k(%c3) {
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
// CHECK:      cube.cores %core of %c4 {
// CHECK:        scf.for %task = %core
// CHECK:          [[A:%.+]] = tile.slice %a_rows[%c0, %k_start] [%rows, %k_length]
// CHECK-NEXT:     [[B:%.+]] = tile.slice %b_cols[%k_start, %c0] [%k_length, %cols]
// CHECK-NEXT:     tile.mma [[A]], [[B]] into %sums
// CHECK:          tile.store %sums to {{.*}} to !tile.matrix<f32, row, gm>
// CHECK:      tile.sum {{.*}} planes(%c3)
// CHECK:      vector.cores {{.*}} of %c8 {
// CHECK:        tile.map

// -----

// With Stream-K only the last round's blocks are shared. A core publishes its parts, and goes on to blocks of its
// own.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %b = tile.view %b_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  tile.tasks[%n, %n] by[%c128, %c256] cores(%c4) stream_k(%c1) {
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

// CHECK:      cube.cores %core of %c4 {
// CHECK:        scf.for %task
// CHECK:          tile.mma
// CHECK:          scf.if %is_shared {
// CHECK:            tile.store %sums
// CHECK-NEXT:     } else {
// CHECK-NEXT:       tile.map %sums to %block
// CHECK:            tile.publish
// CHECK:      vector.cores {{.*}} of %c8 {
// CHECK:        tile.sum
// CHECK:        tile.map
