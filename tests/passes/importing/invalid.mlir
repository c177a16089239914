// RUN: cubeline-opt %s --split-input-file --verify-diagnostics -p cubeline-import | filecheck %s

func.func @unknown(%x: tensor<8xf32>) -> tensor<8xf32> {
  // CHECK: invalid.mlir:5:3: math.tan: cubeline cannot compile this op
  %y = math.tan %x : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @shapes(%a: tensor<8x4xf32>, %c: tensor<8x4xf32>) -> tensor<8x4xf32> {
  // CHECK: invalid.mlir:13:3: linalg.matmul: the shapes do not match: a size of 8 meets one of 4
  %d = linalg.matmul ins(%a, %a : tensor<8x4xf32>, tensor<8x4xf32>) outs(%c : tensor<8x4xf32>) -> tensor<8x4xf32>
  return %d : tensor<8x4xf32>
}

// -----

func.func @difference(%x: tensor<8x4xf32>, %low: tensor<f32>) -> tensor<8xf32> {
  // CHECK: stablehlo.reduce: cubeline cannot compile a reduction by subtract
  %y = stablehlo.reduce(%x init: %low) applies stablehlo.subtract across dimensions = [1] : (tensor<8x4xf32>, tensor<f32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @wide_integers(%a: tensor<8x8xi32>) -> tensor<8x8xi32> {
  // CHECK: stablehlo.dot: the cube unit cannot multiply i32 by i32
  %c = stablehlo.dot %a, %a : (tensor<8x8xi32>, tensor<8x8xi32>) -> tensor<8x8xi32>
  return %c : tensor<8x8xi32>
}

// -----

// CHECK: func.func: unknown element type f64
func.func @doubles(%a: tensor<8xf64>) -> tensor<8xf64> {
  %b = stablehlo.add %a, %a : tensor<8xf64>
  return %b : tensor<8xf64>
}

// -----

func.func @padding(%x: tensor<8xf32>) -> tensor<15xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  // CHECK: stablehlo.pad: cubeline cannot pad between elements
  %y = stablehlo.pad %x, %zero, low = [0], high = [0], interior = [1] : (tensor<8xf32>, tensor<f32>) -> tensor<15xf32>
  return %y : tensor<15xf32>
}

// -----

func.func @recursion(%x: tensor<8xf32>) -> tensor<8xf32> {
  // CHECK: func.call: @recursion calls itself
  %y = call @recursion(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @wrong_result(%x: tensor<8x4xf32>) -> tensor<8x4xf16> {
  // CHECK: stablehlo.transpose: the result is 4x8xf32, not tensor<8x4xf16>
  %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<8x4xf32>) -> tensor<8x4xf16>
  return %y : tensor<8x4xf16>
}

// -----

func.func private @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
  memref.copy %a, %b : memref<8xf32> to memref<8xf32>
  return
}
func.func @aliases(%a: memref<8xf32>) {
  // CHECK: func.call: cubeline cannot follow a memref that a call takes twice
  call @copy(%a, %a) : (memref<8xf32>, memref<8xf32>) -> ()
  return
}

// -----

func.func @no_custom_syntax(%a: memref<8xf32>) {
  // CHECK: memref.rank: cubeline cannot compile this op
  %rank = memref.rank %a : memref<8xf32>
  return
}
