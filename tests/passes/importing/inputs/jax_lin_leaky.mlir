module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xf16>, %arg1: tensor<40x32xf16>, %arg2: tensor<32xf16>) -> (tensor<24x32xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xf16>, tensor<40x32xf16>) -> tensor<24x32xf16>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<32xf16>) -> tensor<1x32xf16>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x32xf16>) -> tensor<24x32xf16>
    %3 = stablehlo.add %0, %2 : tensor<24x32xf16>
    %4 = call @leaky_relu(%3) : (tensor<24x32xf16>) -> tensor<24x32xf16>
    return %4 : tensor<24x32xf16>
  }
  func.func private @leaky_relu(%arg0: tensor<24x32xf16>) -> tensor<24x32xf16> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f16>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %1 = stablehlo.compare GE, %arg0, %0, FLOAT : (tensor<24x32xf16>, tensor<24x32xf16>) -> tensor<24x32xi1>
    %cst_0 = stablehlo.constant dense<1.000210e-02> : tensor<f16>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %3 = stablehlo.multiply %2, %arg0 : tensor<24x32xf16>
    %4 = call @_where(%1, %arg0, %3) : (tensor<24x32xi1>, tensor<24x32xf16>, tensor<24x32xf16>) -> tensor<24x32xf16>
    return %4 : tensor<24x32xf16>
  }
  func.func private @_where(%arg0: tensor<24x32xi1>, %arg1: tensor<24x32xf16>, %arg2: tensor<24x32xf16>) -> tensor<24x32xf16> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<24x32xi1>, tensor<24x32xf16>
    return %0 : tensor<24x32xf16>
  }
}
