module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xf16>, %arg1: tensor<40x32xf16>, %arg2: tensor<32xf16>) -> (tensor<24x32xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xf16>, tensor<40x32xf16>) -> tensor<24x32xf16>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<32xf16>) -> tensor<1x32xf16>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x32xf16>) -> tensor<24x32xf16>
    %3 = stablehlo.add %0, %2 : tensor<24x32xf16>
    %4 = call @tril(%3) : (tensor<24x32xf16>) -> tensor<24x32xf16>
    return %4 : tensor<24x32xf16>
  }
  func.func private @tril(%arg0: tensor<24x32xf16>) -> tensor<24x32xf16> {
    %0 = stablehlo.iota dim = 0 : tensor<24x32xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<24x32xi32>
    %2 = stablehlo.add %0, %1 : tensor<24x32xi32>
    %3 = stablehlo.iota dim = 1 : tensor<24x32xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<24x32xi32>, tensor<24x32xi32>) -> tensor<24x32xi1>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f16>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<24x32xf16>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<24x32xi1>, tensor<24x32xf16>
    return %6 : tensor<24x32xf16>
  }
}
