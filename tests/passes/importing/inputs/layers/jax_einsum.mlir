module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<1x20x2x32xf16>, %arg1: tensor<1x20x2x32xf16>, %arg2: tensor<1x20x2x32xf16>) -> (tensor<1x20x2x32xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.iota dim = 0 : tensor<20x20xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<20x20xi32>
    %2 = stablehlo.add %0, %1 : tensor<20x20xi32>
    %3 = stablehlo.iota dim = 1 : tensor<20x20xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<20x20xi32>, tensor<20x20xi32>) -> tensor<20x20xi1>
    %cst = stablehlo.constant dense<5.656250e+00> : tensor<f16>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<1x20x2x32xf16>
    %6 = stablehlo.divide %arg0, %5 : tensor<1x20x2x32xf16>
    %7 = stablehlo.dot_general %6, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [3], precision = [DEFAULT, DEFAULT] : (tensor<1x20x2x32xf16>, tensor<1x20x2x32xf16>) -> tensor<1x2x20x20xf16>
    %cst_0 = stablehlo.constant dense<-1.000000e+04> : tensor<f32>
    %8 = call @_where(%4, %7, %cst_0) : (tensor<20x20xi1>, tensor<1x2x20x20xf16>, tensor<f32>) -> tensor<1x2x20x20xf16>
    %cst_1 = stablehlo.constant dense<0xFC00> : tensor<f16>
    %9 = stablehlo.reduce(%8 init: %cst_1) applies stablehlo.maximum across dimensions = [3] : (tensor<1x2x20x20xf16>, tensor<f16>) -> tensor<1x2x20xf16>
    %cst_2 = stablehlo.constant dense<0xFC00> : tensor<f16>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f16>) -> tensor<1x2x20xf16>
    %11 = stablehlo.maximum %10, %9 : tensor<1x2x20xf16>
    %12 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<1x2x20xf16>) -> tensor<1x2x20x1xf16>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2, 3] : (tensor<1x2x20x1xf16>) -> tensor<1x2x20x20xf16>
    %14 = stablehlo.subtract %8, %13 : tensor<1x2x20x20xf16>
    %15 = stablehlo.exponential %14 : tensor<1x2x20x20xf16>
    %16 = stablehlo.convert %15 : (tensor<1x2x20x20xf16>) -> tensor<1x2x20x20xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %17 = stablehlo.reduce(%16 init: %cst_3) applies stablehlo.add across dimensions = [3] : (tensor<1x2x20x20xf32>, tensor<f32>) -> tensor<1x2x20xf32>
    %18 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<1x2x20xf32>) -> tensor<1x2x20x1xf32>
    %19 = stablehlo.convert %18 : (tensor<1x2x20x1xf32>) -> tensor<1x2x20x1xf16>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2, 3] : (tensor<1x2x20x1xf16>) -> tensor<1x2x20x20xf16>
    %21 = stablehlo.divide %15, %20 : tensor<1x2x20x20xf16>
    %22 = stablehlo.dot_general %arg2, %21, batching_dims = [0, 2] x [0, 1], contracting_dims = [1] x [3], precision = [DEFAULT, DEFAULT] : (tensor<1x20x2x32xf16>, tensor<1x2x20x20xf16>) -> tensor<1x2x32x20xf16>
    %23 = stablehlo.transpose %22, dims = [0, 3, 1, 2] : (tensor<1x2x32x20xf16>) -> tensor<1x20x2x32xf16>
    return %23 : tensor<1x20x2x32xf16>
  }
  func.func private @_where(%arg0: tensor<20x20xi1>, %arg1: tensor<1x2x20x20xf16>, %arg2: tensor<f32>) -> tensor<1x2x20x20xf16> {
    %0 = stablehlo.convert %arg2 : (tensor<f32>) -> tensor<f16>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [2, 3] : (tensor<20x20xi1>) -> tensor<1x2x20x20xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f16>) -> tensor<1x2x20x20xf16>
    %3 = stablehlo.select %1, %arg1, %2 : tensor<1x2x20x20xi1>, tensor<1x2x20x20xf16>
    return %3 : tensor<1x2x20x20xf16>
  }
}
