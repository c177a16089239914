// RUN: cubeline-opt %s -p "cubeline-select{policy=catlass}" | filecheck %s

func.func @main(%a: tensor<16x10240xf16>, %b: tensor<10240x16xf16>, %x: tensor<?x10240xf16>) {
  %c = tile.matmul %a, %b : tensor<16x10240xf16>, tensor<10240x16xf16> -> tensor<16x16xf16>
  %y = tile.matmul %x, %b : tensor<?x10240xf16>, tensor<10240x16xf16> -> tensor<?x16xf16>
  return
}

// CHECK: %c = tile.matmul %a, %b schedule(<template = MultiCoreSplitK, l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 16, split_k = 16
// An op with a ? waits for its sizes.
// CHECK-NEXT: %y = tile.matmul %x, %b :
