// RUN: cubeline-opt %s -p cubeline-lower | filecheck %s

// A fill covers whole fractals: one row of 20 f32 lies in three panels of 16 lines by 8.

func.func @kernel() {
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  cube.cores %core of %c1 {
    %ones = tile.buffer[%c1, %c20] : !tile.matrix<f32, nz, l1>
    tile.fill %ones scalar(1.0) : !tile.matrix<f32, nz, l1>
  }
  return
}

// CHECK: cube.fill %ones_slot count(%c384) scalar(1.0) : memref<?xf32, "l1">
