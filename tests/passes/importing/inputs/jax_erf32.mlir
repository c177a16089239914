module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xf32>, %arg1: tensor<40x32xf32>) -> (tensor<24x32xf32> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xf32>, tensor<40x32xf32>) -> tensor<24x32xf32>
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<24x32xf32>
    %2 = stablehlo.multiply %1, %0 : tensor<24x32xf32>
    %3 = stablehlo.negate %0 : tensor<24x32xf32>
    %cst_0 = stablehlo.constant dense<0.707106769> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<24x32xf32>
    %5 = stablehlo.multiply %3, %4 : tensor<24x32xf32>
    %6 = chlo.erfc %5 : tensor<24x32xf32> -> tensor<24x32xf32>
    %7 = stablehlo.multiply %2, %6 : tensor<24x32xf32>
    return %7 : tensor<24x32xf32>
  }
}
