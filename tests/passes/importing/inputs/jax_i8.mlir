module @jit_matmul attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xi8>, %arg1: tensor<40x32xi8>) -> (tensor<24x32xi8> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xi8>, tensor<40x32xi8>) -> tensor<24x32xi8>
    return %0 : tensor<24x32xi8>
  }
}
