// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// Four cores share 3 × 2 blocks. Those at an edge are smaller.
// CHECK:      cube.cores %core of %c4 {
// CHECK-NEXT:   scf.for %task = %core to %c6 step %c4 {
// CHECK-NEXT:     [[I:%.+]], [[J:%.+]] = tile.swizzle %task in[%c3, %c2] offset(%c3) direction(%c1)
// CHECK-NEXT:     %row = arith.muli [[I]], %c128
// CHECK-NEXT:     %col = arith.muli [[J]], %c256
// CHECK-NEXT:     [[LEFT:%.+]] = arith.subi %c300, %row
// CHECK-NEXT:     %rows = arith.minsi %c128, [[LEFT]]
// CHECK:          %a_task = tile.slice %a[%row, %c0] [%rows, %c700]
// CHECK-NEXT:     %b_task = tile.slice %b[%c0, %col] [%c700, %cols]
// CHECK-NEXT:     [[C:%.+]] = tile.slice %c[%row, %col] [%rows, %cols]
// CHECK-NEXT:     %acc = tile.product %a_task, %b_task
// CHECK-NEXT:     tile.store %acc to [[C]]

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, region = [1, 2]>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// A task is a row of two blocks.
// CHECK: scf.for %task = %core to %c3 step %c4
// CHECK:   scf.for %block_col = %c0 to %cols step %c256
// CHECK:     tile.product

// -----

func.func @main(%a: tensor<300x1xf16>, %b: tensor<1x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [100, 256, 0], l0 = [100, 256, 0], cores = 6, engine = vector>)
    : tensor<300x1xf16>, tensor<1x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// With K = 1 the vector cores multiply a column by a row.
// CHECK-NOT: cube.cores
// CHECK:     tile.view %a_gm{{.*}} !tile.matrix<f16, per_row, gm>
// CHECK:     tile.view %b_gm{{.*}} !tile.matrix<f16, per_col, gm>
// CHECK:     vector.cores %core of %c6
// CHECK:       scf.for %piece = %core to %c6 step %c6
// CHECK:         tile.map {{.*}} epilogue(<mul(in0, in1)>)
