module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<24x40xf16>, %arg1: tensor<40x2x16xf16>) -> (tensor<24x16xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24x40xf16>, tensor<40x2x16xf16>) -> tensor<24x2x16xf16>
    %1 = stablehlo.slice %0 [0:24, 0:1, 0:16] : (tensor<24x2x16xf16>) -> tensor<24x1x16xf16>
    %2 = stablehlo.reshape %1 : (tensor<24x1x16xf16>) -> tensor<24x16xf16>
    %3 = stablehlo.multiply %2, %2 : tensor<24x16xf16>
    %4 = stablehlo.multiply %3, %2 : tensor<24x16xf16>
    %cst = stablehlo.constant dense<4.470830e-02> : tensor<f16>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<24x16xf16>
    %6 = stablehlo.multiply %5, %4 : tensor<24x16xf16>
    %7 = stablehlo.add %2, %6 : tensor<24x16xf16>
    %cst_0 = stablehlo.constant dense<7.978520e-01> : tensor<f16>
    %8 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f16>) -> tensor<24x16xf16>
    %9 = stablehlo.multiply %8, %7 : tensor<24x16xf16>
    %10 = stablehlo.tanh %9 : tensor<24x16xf16>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f16>
    %11 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f16>) -> tensor<24x16xf16>
    %12 = stablehlo.add %11, %10 : tensor<24x16xf16>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<f16>
    %13 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f16>) -> tensor<24x16xf16>
    %14 = stablehlo.multiply %13, %12 : tensor<24x16xf16>
    %15 = stablehlo.multiply %2, %14 : tensor<24x16xf16>
    %16 = stablehlo.slice %0 [0:24, 1:2, 0:16] : (tensor<24x2x16xf16>) -> tensor<24x1x16xf16>
    %17 = stablehlo.reshape %16 : (tensor<24x1x16xf16>) -> tensor<24x16xf16>
    %18 = stablehlo.multiply %15, %17 : tensor<24x16xf16>
    return %18 : tensor<24x16xf16>
  }
}
