// RUN: cubeline-opt %s --split-input-file -p cubeline-import | filecheck %s

// A transpose becomes a layout, widening folds, and the bias, ReLU and last rounding fuse.
// CHECK-LABEL: func.func @linear
// CHECK-NEXT:    %[[W:.*]] = tile.reinterpret %w : tensor<32x128xf16> to tensor<128x32xf16, #tile.storage<layout = col>>
// CHECK-NEXT:    %[[Y:.*]] = tile.matmul %x, %[[W]] inputs(%bias : tensor<32xf16>) epilogue(<add(acc, in0), max(t0, 0.0)>)
// CHECK-NEXT:    func.return %[[Y]] : tensor<64x32xf16>
// CHECK-NOT:   @relu
func.func @linear(%x: tensor<64x128xf16>, %w: tensor<32x128xf16>, %bias: tensor<32xf16>) -> tensor<64x32xf16> {
  %t = stablehlo.transpose %w, dims = [1, 0] : (tensor<32x128xf16>) -> tensor<128x32xf16>
  %a = stablehlo.convert %x : (tensor<64x128xf16>) -> tensor<64x128xf32>
  %b = stablehlo.convert %t : (tensor<128x32xf16>) -> tensor<128x32xf32>
  %p = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<64x128xf32>, tensor<128x32xf32>) -> tensor<64x32xf32>
  %wide = stablehlo.convert %bias : (tensor<32xf16>) -> tensor<32xf32>
  %rows = stablehlo.broadcast_in_dim %wide, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %sum = stablehlo.add %p, %rows : tensor<64x32xf32>
  %half = stablehlo.convert %sum : (tensor<64x32xf32>) -> tensor<64x32xf16>
  %y = call @relu(%half) : (tensor<64x32xf16>) -> tensor<64x32xf16>
  return %y : tensor<64x32xf16>
}
func.func private @relu(%x: tensor<64x32xf16>) -> tensor<64x32xf16> {
  %zero = stablehlo.constant dense<0.0> : tensor<64x32xf16>
  %y = stablehlo.maximum %x, %zero : tensor<64x32xf16>
  return %y : tensor<64x32xf16>
}

// -----

// The indexing decides: this generic is A·Bᵀ, stored transposed and added to `outs`.
// CHECK-LABEL: func.func @generic
// CHECK:         tile.matmul %a, %{{.*}} epilogue(<add(acc, in0)>)
// CHECK-SAME:      tensor<16x16xi8, #tile.storage<layout = col>> -> tensor<16x16xi32, #tile.storage<layout = col>>
func.func @generic(%a: tensor<16x16xi8>, %b: tensor<16x16xi8>, %c: tensor<16x16xi32>) -> tensor<16x16xi32> {
  %d = linalg.generic {
    indexing_maps = [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (n, m)>],
    iterator_types = ["reduction", "parallel", "parallel"]
  } ins(%a, %b : tensor<16x16xi8>, tensor<16x16xi8>) outs(%c : tensor<16x16xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.extsi %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %sum, %2 : i32
    linalg.yield %3 : i32
  } -> tensor<16x16xi32>
  return %d : tensor<16x16xi32>
}

// -----

// Memrefs become tensors, and the one that is written is returned.
// CHECK-LABEL: func.func @memrefs(%a: tensor<?x16xf16>, %b: tensor<16x8xf16>, %c: tensor<?x8xf32>) -> tensor<?x8xf32>
// CHECK:         cf.assert %{{.*}}, "dimension 0 of argument 2 does not fit the other shapes"
// CHECK-NEXT:    tile.matmul %a, %b inputs(%c : tensor<?x8xf32>) epilogue(<add(acc, in0)>)
func.func @memrefs(%a: memref<?x16xf16>, %b: memref<16x8xf16>, %c: memref<?x8xf32>) {
  linalg.matmul ins(%a, %b : memref<?x16xf16>, memref<16x8xf16>) outs(%c : memref<?x8xf32>)
  return
}

// -----

// StableHLO's generic form reads the same.
// CHECK-LABEL: func.func @generic_form
// CHECK-NEXT:    tile.matmul %a, %a : tensor<2x8x8xf32>, tensor<2x8x8xf32> -> tensor<2x8x8xf32>
func.func @generic_form(%a: tensor<2x8x8xf32>) -> tensor<2x8x8xf32> {
  %0 = "stablehlo.dot_general"(%a, %a) <{
    dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0],
                                           lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>,
    precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]
  }> : (tensor<2x8x8xf32>, tensor<2x8x8xf32>) -> tensor<2x8x8xf32>
  return %0 : tensor<2x8x8xf32>
}

// -----

// Our own ops stay as they are.
// CHECK-LABEL: func.func @imported
// CHECK-NEXT:    %c = tile.matmul %a, %a : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf16>
func.func @imported(%a: tensor<8x8xf16>) -> tensor<8x8xf16> {
  %c = tile.matmul %a, %a : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf16>
  return %c : tensor<8x8xf16>
}

// -----

// Named elementwise ops broadcast by their indexing maps, and each rounding but the last is a step.
// CHECK-LABEL: func.func @named
// CHECK:         tile.matmul %a, %a inputs(%{{.*}} : tensor<8x1xf16>) epilogue(<f16(acc), mul(t0, in0), f16(t1), tanh(t2)>)
#all = affine_map<(m, n) -> (m, n)>
func.func @named(%a: tensor<8x8xf16>, %scale: tensor<8xf16>) -> tensor<8x8xf16> {
  %zero = arith.constant dense<0.0> : tensor<8x8xf16>
  %p = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    {cast = #linalg.type_fn<cast_signed>} ins(%a, %a : tensor<8x8xf16>, tensor<8x8xf16>) outs(%zero : tensor<8x8xf16>) -> tensor<8x8xf16>
  %q = linalg.elementwise kind = #linalg.elementwise_kind<mul> indexing_maps = [#all, affine_map<(m, n) -> (m)>, #all]
    ins(%p, %scale : tensor<8x8xf16>, tensor<8xf16>) outs(%zero : tensor<8x8xf16>) -> tensor<8x8xf16>
  %y = linalg.tanh ins(%q : tensor<8x8xf16>) outs(%zero : tensor<8x8xf16>) -> tensor<8x8xf16>
  return %y : tensor<8x8xf16>
}

// -----

// A public function is inlined too, and stays.
// CHECK-LABEL: func.func @square
// CHECK-NEXT:    tile.matmul %a, %a
// CHECK-LABEL: func.func @main
// CHECK-NEXT:    tile.matmul %x, %x
func.func @square(%a: tensor<8x8xf16>) -> tensor<8x8xf16> {
  %c = stablehlo.dot %a, %a : (tensor<8x8xf16>, tensor<8x8xf16>) -> tensor<8x8xf16>
  return %c : tensor<8x8xf16>
}
func.func @main(%x: tensor<8x8xf16>) -> tensor<8x8xf16> {
  %y = call @square(%x) : (tensor<8x8xf16>) -> tensor<8x8xf16>
  return %y : tensor<8x8xf16>
}

// -----

// Each part of a concatenation is written straight to its columns, and a reduction fuses the work before it.
// CHECK-LABEL: func.func @pieces
// CHECK-NEXT:    %[[LEFT:.*]] = tile.elementwise %x epilogue(<neg(in0)>) : tensor<8x4xf32> -> tensor<8x4xf32, #tile.storage<stride = 6>>
// CHECK-NEXT:    %[[RIGHT:.*]] = tile.elementwise %y
// CHECK-NEXT:    %[[BOTH:.*]] = tile.concat %[[LEFT]], %[[RIGHT]] : {{.*}} to tensor<8x6xf32>
// CHECK-NEXT:    tile.reduce max %[[BOTH]] epilogue(<abs(in0)>) : tensor<8x6xf32> -> tensor<8x1xf32>
func.func @pieces(%x: tensor<8x4xf32>, %y: tensor<8x2xf32>) -> tensor<8xf32> {
  %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %minus = stablehlo.negate %x : tensor<8x4xf32>
  %both = stablehlo.concatenate %minus, %y, dim = 1 : (tensor<8x4xf32>, tensor<8x2xf32>) -> tensor<8x6xf32>
  %size = stablehlo.abs %both : tensor<8x6xf32>
  %r = stablehlo.reduce(%size init: %low) applies stablehlo.maximum across dimensions = [1] : (tensor<8x6xf32>, tensor<f32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
