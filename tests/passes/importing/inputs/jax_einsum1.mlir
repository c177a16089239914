module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x3x5x7xf16>, %arg1: tensor<2x7x3x8xf16>) -> (tensor<2x5x3x8xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg1, %arg0, batching_dims = [0, 2] x [0, 1], contracting_dims = [1] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x7x3x8xf16>, tensor<2x3x5x7xf16>) -> tensor<2x3x8x5xf16>
    %1 = stablehlo.transpose %0, dims = [0, 3, 1, 2] : (tensor<2x3x8x5xf16>) -> tensor<2x5x3x8xf16>
    return %1 : tensor<2x5x3x8xf16>
  }
}
