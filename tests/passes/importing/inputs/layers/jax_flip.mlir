module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<12x40xf16>) -> (tensor<12x40xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.reshape %arg0 : (tensor<12x40xf16>) -> tensor<12x20x2xf16>
    %1 = stablehlo.reverse %0, dims = [2] : tensor<12x20x2xf16>
    %2 = stablehlo.reshape %1 : (tensor<12x20x2xf16>) -> tensor<12x40xf16>
    return %2 : tensor<12x40xf16>
  }
}
