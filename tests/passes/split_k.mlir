// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-split-k,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<16x10240xf16>, %b: tensor<10240x16xf16>) -> tensor<16x16xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [16, 16, 256], l0 = [16, 16, 256], cores = 3, split_k = 3>)
    : tensor<16x10240xf16>, tensor<10240x16xf16> -> tensor<16x16xf16>
  return %c : tensor<16x16xf16>
}

// An f32 plane for each slice.
// CHECK:      %partials = dma.alloc %c768 slots(1) : memref<?xf32, "gm">
// CHECK:      cube.cores %core of %c3
// CHECK:        scf.for %task = %core to %c3 step %c3
// 40 tiles are 13 each, and one more for the first slice.
// CHECK:          [[IS_FIRST:%.+]] = arith.cmpi slt, %task, %c1
// CHECK-NEXT:     [[EXTRA:%.+]] = arith.select [[IS_FIRST]], %c1, %c0
// CHECK-NEXT:     arith.addi %c13, [[EXTRA]]
// CHECK:          [[A:%.+]] = tile.slice %a_task[%c0, %k_start] [%rows, %k_length]
// CHECK:          %acc = tile.product [[A]]
// CHECK:          tile.store %acc {{.*}} to !tile.matrix<f32, row, gm>
// The flat output is 4 chunks of 256 bytes, for 6 vector cores.
// CHECK:      vector.cores [[CORE:%.+]] of %c6
// CHECK:        tile.view %partials[%c1, %c256]
// CHECK:        scf.for %piece = [[CORE]] to %c4 step %c6
// CHECK:          tile.map {{.*}} planes(%c3) plane_stride(%c256) : !tile.matrix<f16, row, gm>

// -----

func.func @main(%a: tensor<384x4096xf16>, %b: tensor<4096x512xf16>) -> tensor<384x512xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, stream_k = true>)
    : tensor<384x4096xf16>, tensor<4096x512xf16> -> tensor<384x512xf16>
  return %c : tensor<384x512xf16>
}

// Of 6 blocks on 4 cores, the last 2 are shared. Their parts go to the workspace, and the others straight to C.
// CHECK: cube.cores
// CHECK:   %is_shared = arith.andi
// CHECK:   %acc = tile.product
// CHECK:   scf.if %is_shared {
// CHECK:     tile.store %acc {{.*}} to !tile.matrix<f32, row, gm>
// CHECK:   } else {
// CHECK:     tile.store %acc {{.*}} to !tile.matrix<f16, row, gm>
// CHECK:   tile.publish %partials
// CHECK: vector.cores
// CHECK:   tile.map {{.*}} planes(
