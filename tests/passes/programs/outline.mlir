// RUN: cubeline-opt %s --split-input-file -p cubeline-outline | filecheck %s

// Two products that differ only in their sizes launch one kernel.

func.func @main(%a: tensor<64x128xf16>, %b: tensor<128x32xf16>, %d: tensor<32x16xf16>) -> tensor<64x16xf16> {
  %ab = tile.matmul %a, %b schedule(<l1 = [64, 32, 128], l0 = [64, 32, 64], cores = 1>)
    : tensor<64x128xf16>, tensor<128x32xf16> -> tensor<64x32xf16>
  %abd = tile.matmul %ab, %d schedule(<l1 = [32, 16, 32], l0 = [32, 16, 32], cores = 2>)
    : tensor<64x32xf16>, tensor<32x16xf16> -> tensor<64x16xf16>
  return %abd : tensor<64x16xf16>
}

// CHECK:      %ab = tile.launch @kernel(%a, %b) parameters(<batch = 1, m = 64, n = 32, k = 128,
// CHECK-SAME:   m1 = 64, n1 = 32, k1 = 128,
// CHECK:      %abd = tile.launch @kernel(%ab, %d) parameters(<batch = 1, m = 64, n = 16, k = 32,
// CHECK:      func.func @kernel(%a_gm: memref<?xf16, "gm">, %b_gm: memref<?xf16, "gm">, %c_gm: memref<?xf16, "gm">)
// CHECK:        %m = tile.param "m"
// CHECK:        %a = tile.view %a_gm[%m, %k] stride(%a_stride)
// CHECK:        tile.tasks[%m, %n] by[%m1, %n1] cores(%cores)
// CHECK:          %sums = tile.buffer[%rows, %cols] room(%m1, %n1)
// CHECK-NEXT:     tile.mma %a_task, %b_task into %sums {{.*}} k_tiles(%k1, %k0)
// CHECK-SAME:       pipeline(<shuffle_k = true, preload = true>)
// CHECK-NEXT:     tile.map %sums to %c_task
// CHECK:        func.return
// CHECK-NEXT: }
// CHECK-NEXT: }

// -----

// A column-major C is the row-major product of the transposes, so B comes first.

func.func @main(%a: tensor<64x128xf16>, %b: tensor<128x32xf16>) -> tensor<64x32xf16, #tile.storage<layout = col>> {
  %c = tile.matmul %a, %b schedule(<l1 = [32, 64, 128], l0 = [32, 64, 64], cores = 1, transposed = true>)
    : tensor<64x128xf16>, tensor<128x32xf16> -> tensor<64x32xf16, #tile.storage<layout = col>>
  return %c : tensor<64x32xf16, #tile.storage<layout = col>>
}

// CHECK: tile.launch @kernel(%b, %a) parameters(<batch = 1, m = 32, n = 64, k = 128,
// CHECK: tile.mma {{.*}} : !tile.matrix<f16, col, gm>, !tile.matrix<f16, col, gm> into
// CHECK: tile.map {{.*}} to !tile.matrix<f16, row, gm>
