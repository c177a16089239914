module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xf8E4M3FN>, %arg1: tensor<40x32xf8E5M2>, %arg2: tensor<f32>) -> (tensor<24x32xbf16> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xf8E4M3FN>, tensor<40x32xf8E5M2>) -> tensor<24x32xf32>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<24x32xf32>
    %2 = stablehlo.multiply %0, %1 : tensor<24x32xf32>
    %3 = stablehlo.convert %2 : (tensor<24x32xf32>) -> tensor<24x32xbf16>
    return %3 : tensor<24x32xbf16>
  }
}
