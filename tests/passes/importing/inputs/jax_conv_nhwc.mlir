module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x10x8x3xf16>, %arg1: tensor<3x3x3x8xf16>, %arg2: tensor<8xf16>) -> (tensor<2x5x4x8xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = [[0, 1], [0, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x10x8x3xf16>, tensor<3x3x3x8xf16>) -> tensor<2x5x4x8xf16>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [3] : (tensor<8xf16>) -> tensor<1x1x1x8xf16>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2, 3] : (tensor<1x1x1x8xf16>) -> tensor<2x5x4x8xf16>
    %3 = stablehlo.add %0, %2 : tensor<2x5x4x8xf16>
    %4 = call @relu(%3) : (tensor<2x5x4x8xf16>) -> tensor<2x5x4x8xf16>
    return %4 : tensor<2x5x4x8xf16>
  }
  func.func private @relu(%arg0: tensor<2x5x4x8xf16>) -> tensor<2x5x4x8xf16> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f16>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<2x5x4x8xf16>
    %1 = stablehlo.maximum %arg0, %0 : tensor<2x5x4x8xf16>
    return %1 : tensor<2x5x4x8xf16>
  }
}
