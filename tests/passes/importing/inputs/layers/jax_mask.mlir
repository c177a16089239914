module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x12x2x32xf32>, %arg1: tensor<2x20x2x32xf32>, %arg2: tensor<2x20x2x32xf32>, %arg3: tensor<2x1x12x20xf32>) -> (tensor<2x12x2x32xf32> {jax.result_info = "result"}) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x1x12x20xf32>
    %1 = stablehlo.compare GT, %arg3, %0, FLOAT : (tensor<2x1x12x20xf32>, tensor<2x1x12x20xf32>) -> tensor<2x1x12x20xi1>
    %2 = stablehlo.reshape %arg0 : (tensor<2x12x2x32xf32>) -> tensor<2x12x2x1x32xf32>
    %3 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 3, 4] : (tensor<2x1x12x20xi1>) -> tensor<2x1x1x12x20xi1>
    %4 = stablehlo.dot_general %2, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x12x2x1x32xf32>, tensor<2x20x2x32xf32>) -> tensor<2x2x12x1x20xf32>
    %cst_0 = stablehlo.constant dense<0.176776692> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<2x2x12x1x20xf32>
    %6 = stablehlo.multiply %4, %5 : tensor<2x2x12x1x20xf32>
    %c = stablehlo.constant dense<true> : tensor<i1>
    %7 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i1>) -> tensor<2x2x12x20xi1>
    %8 = stablehlo.broadcast_in_dim %7, dims = [1, 2, 3, 4] : (tensor<2x2x12x20xi1>) -> tensor<1x2x2x12x20xi1>
    %9 = stablehlo.transpose %3, dims = [2, 0, 1, 3, 4] : (tensor<2x1x1x12x20xi1>) -> tensor<1x2x1x12x20xi1>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2, 3, 4] : (tensor<1x2x1x12x20xi1>) -> tensor<1x2x2x12x20xi1>
    %11 = stablehlo.and %8, %10 : tensor<1x2x2x12x20xi1>
    %cst_1 = stablehlo.constant dense<-2.38197633E+38> : tensor<f32>
    %12 = call @_where(%11, %6, %cst_1) : (tensor<1x2x2x12x20xi1>, tensor<2x2x12x1x20xf32>, tensor<f32>) -> tensor<1x2x2x12x20xf32>
    %cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst_2) applies stablehlo.maximum across dimensions = [4] : (tensor<1x2x2x12x20xf32>, tensor<f32>) -> tensor<1x2x2x12xf32>
    %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<1x2x2x12xf32>
    %15 = stablehlo.maximum %14, %13 : tensor<1x2x2x12xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2, 3] : (tensor<1x2x2x12xf32>) -> tensor<1x2x2x12x1xf32>
    %17 = stablehlo.broadcast_in_dim %16, dims = [0, 1, 2, 3, 4] : (tensor<1x2x2x12x1xf32>) -> tensor<1x2x2x12x20xf32>
    %18 = stablehlo.subtract %12, %17 : tensor<1x2x2x12x20xf32>
    %19 = stablehlo.exponential %18 : tensor<1x2x2x12x20xf32>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %20 = stablehlo.reduce(%19 init: %cst_4) applies stablehlo.add across dimensions = [4] : (tensor<1x2x2x12x20xf32>, tensor<f32>) -> tensor<1x2x2x12xf32>
    %21 = stablehlo.broadcast_in_dim %20, dims = [0, 1, 2, 3] : (tensor<1x2x2x12xf32>) -> tensor<1x2x2x12x1xf32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [0, 1, 2, 3, 4] : (tensor<1x2x2x12x1xf32>) -> tensor<1x2x2x12x20xf32>
    %23 = stablehlo.divide %19, %22 : tensor<1x2x2x12x20xf32>
    %24 = stablehlo.dot_general %arg2, %23, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<2x20x2x32xf32>, tensor<1x2x2x12x20xf32>) -> tensor<2x2x32x1x12xf32>
    %25 = stablehlo.transpose %24, dims = [3, 0, 4, 1, 2] : (tensor<2x2x32x1x12xf32>) -> tensor<1x2x12x2x32xf32>
    %26 = stablehlo.transpose %25, dims = [1, 2, 3, 0, 4] : (tensor<1x2x12x2x32xf32>) -> tensor<2x12x2x1x32xf32>
    %27 = stablehlo.reshape %26 : (tensor<2x12x2x1x32xf32>) -> tensor<2x12x2x32xf32>
    return %27 : tensor<2x12x2x32xf32>
  }
  func.func private @_where(%arg0: tensor<1x2x2x12x20xi1>, %arg1: tensor<2x2x12x1x20xf32>, %arg2: tensor<f32>) -> tensor<1x2x2x12x20xf32> {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<2x2x12x20xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [1, 2, 3, 4] : (tensor<2x2x12x20xf32>) -> tensor<1x2x2x12x20xf32>
    %2 = stablehlo.transpose %arg1, dims = [3, 0, 1, 2, 4] : (tensor<2x2x12x1x20xf32>) -> tensor<1x2x2x12x20xf32>
    %3 = stablehlo.select %arg0, %2, %1 : tensor<1x2x2x12x20xi1>, tensor<1x2x2x12x20xf32>
    return %3 : tensor<1x2x2x12x20xf32>
  }
}
