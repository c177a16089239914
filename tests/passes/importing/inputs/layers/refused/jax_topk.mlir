module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<8x16xf16>) -> (tensor<8x2xf16> {jax.result_info = "result"}) {
    %values, %indices = chlo.top_k(%arg0, k = 2) : tensor<8x16xf16> -> (tensor<8x2xf16>, tensor<8x2xi32>)
    return %values : tensor<8x2xf16>
  }
}
