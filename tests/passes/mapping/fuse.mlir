// RUN: cubeline-opt %s --split-input-file -p cubeline-fuse | filecheck %s

// A bias goes to the multiply. ReLU and the rounding are Fixpipe's, so no map is left.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!bias = !tile.matrix<f32, per_col, gm>
!gm = memref<?xf16, "gm">
!gm32 = memref<?xf32, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %bias_gm: !gm32, %n: index) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  %bias = tile.view %bias_gm[%n, %n] : !gm32 to !bias
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    tile.mma %a, %a into %sums accumulate(%false) : !rows, !rows into !sums
    tile.map %sums, %bias to %c : !sums, !bias to !rows {
    ^element(%x: f32, %b: f32):
      %zero = arith.constant 0.0 : f32
      %biased = arith.addf %x, %b : f32
      %y = arith.maximumf %biased, %zero : f32
      %rounded = arith.truncf %y : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// CHECK:      tile.mma %a, %a into %sums accumulate(%false) bias(%bias
// CHECK-NEXT: tile.store %sums to %c relu
// CHECK-NEXT: }

// -----

// Fixpipe has no exponential, so this map stays whole.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    tile.mma %a, %a into %sums accumulate(%false) : !rows, !rows into !sums
    tile.map %sums to %c : !sums to !rows {
    ^element(%x: f32):
      %y = math.exp %x : f32
      %rounded = arith.truncf %y : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// CHECK-NOT:  tile.store
// CHECK:      tile.map %sums to %c
// CHECK:        math.exp

// -----

// Fixpipe writes rows. For a result in columns, a map is left that only transposes them.

!rows = !tile.matrix<f16, row, gm>
!cols = !tile.matrix<f16, col, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !cols
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    tile.mma %a, %a into %sums accumulate(%false) : !rows, !rows into !sums
    tile.map %sums to %c : !sums to !cols {
    ^element(%x: f32):
      %rounded = arith.truncf %x : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// CHECK:      %rows = tile.buffer[%n, %n] room(%n, %n) slots(4) : !tile.matrix<f16, row, gm>
// CHECK-NEXT: tile.store %sums to %rows
// CHECK-NEXT: tile.map %rows to %c
