module @jit_matmul attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x1x24x40xf16>, %arg1: tensor<1x3x40x32xf16>) -> (tensor<2x3x24x32xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.reshape %arg0 : (tensor<2x1x24x40xf16>) -> tensor<2x24x40xf16>
    %1 = stablehlo.reshape %arg1 : (tensor<1x3x40x32xf16>) -> tensor<3x40x32xf16>
    %2 = stablehlo.dot_general %0, %1, contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<2x24x40xf16>, tensor<3x40x32xf16>) -> tensor<2x24x3x32xf16>
    %3 = stablehlo.transpose %2, dims = [0, 2, 1, 3] : (tensor<2x24x3x32xf16>) -> tensor<2x3x24x32xf16>
    return %3 : tensor<2x3x24x32xf16>
  }
}
