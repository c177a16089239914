// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-split-k,cubeline-fuse | filecheck %s

func.func @main(%a: tensor<64x96xf16>, %b: tensor<96x80xf16>, %bias: tensor<80xf16>) -> tensor<64x80xf16> {
  %c = tile.matmul %a, %b inputs(%bias : tensor<80xf16>) epilogue(<f32(in0), add(t0, acc), f16(t1), max(t2, 0.0)>)
    schedule(<l1 = [64, 80, 96], l0 = [64, 80, 96], cores = 1>) : tensor<64x96xf16>, tensor<96x80xf16> -> tensor<64x80xf16>
  return %c : tensor<64x80xf16>
}

// The bias table widens the bias, and ReLU commutes with the rounding.
// CHECK: tile.product {{.*}} bias({{%.+}} : !tile.matrix<f16, per_col, gm>)
// CHECK: tile.store %acc to {{%\w+}} relu :

// -----

// From i32 to f16 Fixpipe saturates, so the epilogue must say so.
func.func @main(%a: tensor<64x96xi8>, %b: tensor<96x80xi8>, %s: tensor<80x!tile.scale>) -> tensor<64x80xf16> {
  %c = tile.matmul %a, %b inputs(%s : tensor<80x!tile.scale>) epilogue(<mul(acc, in0), min(t0, 65504.0), max(t1, -65504.0)>)
    schedule(<l1 = [64, 96, 96], l0 = [64, 96, 96], cores = 1, unit_flag = false>) : tensor<64x96xi8>, tensor<96x80xi8> -> tensor<64x80xf16>
  return %c : tensor<64x80xf16>
}

// CHECK: tile.store {{.*}} scales({{%.+}} : !tile.matrix<scale, per_col, gm>) :

// -----

func.func @main(%a: tensor<64x96xf16>, %b: tensor<96x80xf16>) -> (tensor<64x80xi8>, tensor<64x80xi8>) {
  %c = tile.matmul %a, %b epilogue(<mul(acc, 0.375)>)
    schedule(<l1 = [64, 80, 96], l0 = [64, 80, 96], cores = 1>) : tensor<64x96xf16>, tensor<96x80xf16> -> tensor<64x80xi8>
  %d = tile.matmul %a, %b epilogue(<mul(acc, 0.1)>)
    schedule(<l1 = [64, 80, 96], l0 = [64, 80, 96], cores = 1>) : tensor<64x96xf16>, tensor<96x80xf16> -> tensor<64x80xi8>
  return %c, %d : tensor<64x80xi8>, tensor<64x80xi8>
}

// Fixpipe holds the first constant exactly, and would cut the second.
// CHECK: tile.store {{.*}} scale(0.375) :
// CHECK: tile.store {{.*}} epilogue(<mul(acc, 0.1)>)

// -----

func.func @main(%a: tensor<64x96xi8>, %b: tensor<96x80xi8>, %bias: tensor<80xi32>) -> tensor<64x80xf16> {
  %c = tile.matmul %a, %b inputs(%bias : tensor<80xi32>) epilogue(<add(acc, in0), mul(t0, 0.5)>)
    schedule(<l1 = [64, 96, 96], l0 = [64, 96, 96], cores = 1, unit_flag = false>) : tensor<64x96xi8>, tensor<96x80xi8> -> tensor<64x80xf16>
  return %c : tensor<64x80xf16>
}

// Mmad and Fixpipe would both saturate where the program overflows, so nothing moves.
// CHECK-NOT: bias(
// CHECK: tile.store {{.*}} epilogue(<add(acc, in0), mul(t0, 0.5)>)

// -----

func.func @main(%a: tensor<64x96xf16>, %b: tensor<96x80xf16>, %bias: tensor<80xf32>) -> tensor<64x80xf16> {
  %c = tile.matmul %a, %b inputs(%bias : tensor<80xf32>) epilogue(<add(acc, in0), max(t0, 0.0)>)
    schedule(<l1 = [64, 80, 48], l0 = [64, 80, 48], cores = 2, split_k = 2>)
    : tensor<64x96xf16>, tensor<96x80xf16> -> tensor<64x80xf16>
  return %c : tensor<64x80xf16>
}

// With K split, both follow the sum.
// CHECK-NOT: bias(
// CHECK:     tile.map {{.*}}epilogue(<add(acc, in0), max(t0, 0.0)>)
