module @jit_jq attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<12x64xbf16>, %arg1: tensor<64x32xi8>) -> (tensor<12x32xbf16> {jax.result_info = "result"}) {
    %0 = stablehlo.abs %arg0 : tensor<12x64xbf16>
    %cst = stablehlo.constant dense<0xFF80> : tensor<bf16>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.maximum across dimensions = [1] : (tensor<12x64xbf16>, tensor<bf16>) -> tensor<12xbf16>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0] : (tensor<12xbf16>) -> tensor<12x1xbf16>
    %3 = stablehlo.convert %2 : (tensor<12x1xbf16>) -> tensor<12x1xf32>
    %cst_0 = stablehlo.constant dense<1.270000e+02> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<12x1xf32>
    %5 = stablehlo.divide %3, %4 : tensor<12x1xf32>
    %6 = stablehlo.convert %arg0 : (tensor<12x64xbf16>) -> tensor<12x64xf32>
    %7 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<12x1xf32>) -> tensor<12x64xf32>
    %8 = stablehlo.divide %6, %7 : tensor<12x64xf32>
    %9 = call @round(%8) : (tensor<12x64xf32>) -> tensor<12x64xf32>
    %c = stablehlo.constant dense<-127> : tensor<i32>
    %c_1 = stablehlo.constant dense<127> : tensor<i32>
    %10 = call @clip(%9, %c, %c_1) : (tensor<12x64xf32>, tensor<i32>, tensor<i32>) -> tensor<12x64xf32>
    %11 = stablehlo.convert %10 : (tensor<12x64xf32>) -> tensor<12x64xi8>
    %12 = stablehlo.dot_general %11, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<12x64xi8>, tensor<64x32xi8>) -> tensor<12x32xi32>
    %13 = stablehlo.convert %12 : (tensor<12x32xi32>) -> tensor<12x32xf32>
    %14 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<12x1xf32>) -> tensor<12x32xf32>
    %15 = stablehlo.multiply %13, %14 : tensor<12x32xf32>
    %16 = stablehlo.convert %15 : (tensor<12x32xf32>) -> tensor<12x32xbf16>
    return %16 : tensor<12x32xbf16>
  }
  func.func private @round(%arg0: tensor<12x64xf32>) -> tensor<12x64xf32> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<12x64xf32>
    return %0 : tensor<12x64xf32>
  }
  func.func private @clip(%arg0: tensor<12x64xf32>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<12x64xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<12x64xf32>
    %2 = stablehlo.maximum %1, %arg0 : tensor<12x64xf32>
    %3 = stablehlo.convert %arg2 : (tensor<i32>) -> tensor<f32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> tensor<12x64xf32>
    %5 = stablehlo.minimum %4, %2 : tensor<12x64xf32>
    return %5 : tensor<12x64xf32>
  }
}
