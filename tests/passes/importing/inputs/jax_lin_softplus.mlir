module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xf16>, %arg1: tensor<40x32xf16>, %arg2: tensor<32xf16>) -> (tensor<24x32xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xf16>, tensor<40x32xf16>) -> tensor<24x32xf16>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<32xf16>) -> tensor<1x32xf16>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x32xf16>) -> tensor<24x32xf16>
    %3 = stablehlo.add %0, %2 : tensor<24x32xf16>
    %4 = call @softplus(%3) : (tensor<24x32xf16>) -> tensor<24x32xf16>
    return %4 : tensor<24x32xf16>
  }
  func.func private @softplus(%arg0: tensor<24x32xf16>) -> tensor<24x32xf16> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f16>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %1 = stablehlo.maximum %arg0, %0 : tensor<24x32xf16>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %3 = stablehlo.subtract %arg0, %2 : tensor<24x32xf16>
    %4 = stablehlo.compare NE, %3, %3, FLOAT : (tensor<24x32xf16>, tensor<24x32xf16>) -> tensor<24x32xi1>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %6 = stablehlo.add %arg0, %5 : tensor<24x32xf16>
    %7 = stablehlo.abs %3 : tensor<24x32xf16>
    %8 = stablehlo.negate %7 : tensor<24x32xf16>
    %9 = stablehlo.exponential %8 : tensor<24x32xf16>
    %10 = stablehlo.log_plus_one %9 : tensor<24x32xf16>
    %11 = stablehlo.add %1, %10 : tensor<24x32xf16>
    %12 = stablehlo.select %4, %6, %11 : tensor<24x32xi1>, tensor<24x32xf16>
    return %12 : tensor<24x32xf16>
  }
}
