// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-tile,cubeline-shuffle-k,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// CHECK:      scf.for %k_tile = %c0 to %c3 step %c1 {
// CHECK-NEXT:   [[SUM:%.+]] = arith.addi %k_tile, %core
// CHECK-NEXT:   %shuffled = arith.remsi [[SUM]], %c3
// CHECK-NEXT:   %k_offset = arith.muli %shuffled, %c256

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, shuffle_k = false>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// CHECK:      scf.for %k_tile
// CHECK-NEXT:   %k_offset = arith.muli %k_tile, %c256
