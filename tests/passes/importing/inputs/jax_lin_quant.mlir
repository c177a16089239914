module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xf16>, %arg1: tensor<40x32xf16>, %arg2: tensor<32xf16>) -> (tensor<24x32xi8> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xf16>, tensor<40x32xf16>) -> tensor<24x32xf16>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<32xf16>) -> tensor<1x32xf16>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x32xf16>) -> tensor<24x32xf16>
    %3 = stablehlo.add %0, %2 : tensor<24x32xf16>
    %cst = stablehlo.constant dense<2.000000e+01> : tensor<f16>
    %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %5 = stablehlo.multiply %3, %4 : tensor<24x32xf16>
    %6 = call @round(%5) : (tensor<24x32xf16>) -> tensor<24x32xf16>
    %c = stablehlo.constant dense<-128> : tensor<i32>
    %c_0 = stablehlo.constant dense<127> : tensor<i32>
    %7 = call @clip(%6, %c, %c_0) : (tensor<24x32xf16>, tensor<i32>, tensor<i32>) -> tensor<24x32xf16>
    %8 = stablehlo.convert %7 : (tensor<24x32xf16>) -> tensor<24x32xi8>
    return %8 : tensor<24x32xi8>
  }
  func.func private @round(%arg0: tensor<24x32xf16>) -> tensor<24x32xf16> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<24x32xf16>
    return %0 : tensor<24x32xf16>
  }
  func.func private @clip(%arg0: tensor<24x32xf16>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<24x32xf16> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f16>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %2 = stablehlo.maximum %1, %arg0 : tensor<24x32xf16>
    %3 = stablehlo.convert %arg2 : (tensor<i32>) -> tensor<f16>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %5 = stablehlo.minimum %4, %2 : tensor<24x32xf16>
    return %5 : tensor<24x32xf16>
  }
}
