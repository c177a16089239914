module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x12x4x32xbf16>, %arg1: tensor<2x20x2x32xbf16>, %arg2: tensor<2x20x2x32xbf16>, %arg3: tensor<1x4x12x20xbf16>) -> (tensor<2x12x4x32xbf16> {jax.result_info = "result"}) {
    %0 = stablehlo.reshape %arg0 : (tensor<2x12x4x32xbf16>) -> tensor<2x12x2x2x32xbf16>
    %1 = stablehlo.reshape %arg3 : (tensor<1x4x12x20xbf16>) -> tensor<1x2x2x12x20xbf16>
    %2 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x12x2x2x32xbf16>, tensor<2x20x2x32xbf16>) -> tensor<2x2x12x2x20xf32>
    %cst = stablehlo.constant dense<0.176776692> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x2x12x2x20xf32>
    %4 = stablehlo.multiply %2, %3 : tensor<2x2x12x2x20xf32>
    %5 = stablehlo.convert %1 : (tensor<1x2x2x12x20xbf16>) -> tensor<1x2x2x12x20xf32>
    %6 = stablehlo.transpose %4, dims = [3, 0, 1, 2, 4] : (tensor<2x2x12x2x20xf32>) -> tensor<2x2x2x12x20xf32>
    %7 = stablehlo.transpose %5, dims = [2, 0, 1, 3, 4] : (tensor<1x2x2x12x20xf32>) -> tensor<2x1x2x12x20xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3, 4] : (tensor<2x1x2x12x20xf32>) -> tensor<2x2x2x12x20xf32>
    %9 = stablehlo.add %6, %8 : tensor<2x2x2x12x20xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %10 = stablehlo.reduce(%9 init: %cst_0) applies stablehlo.maximum across dimensions = [4] : (tensor<2x2x2x12x20xf32>, tensor<f32>) -> tensor<2x2x2x12xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<2x2x2x12xf32>
    %12 = stablehlo.maximum %11, %10 : tensor<2x2x2x12xf32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2, 3] : (tensor<2x2x2x12xf32>) -> tensor<2x2x2x12x1xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2, 3, 4] : (tensor<2x2x2x12x1xf32>) -> tensor<2x2x2x12x20xf32>
    %15 = stablehlo.subtract %9, %14 : tensor<2x2x2x12x20xf32>
    %16 = stablehlo.exponential %15 : tensor<2x2x2x12x20xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %17 = stablehlo.reduce(%16 init: %cst_2) applies stablehlo.add across dimensions = [4] : (tensor<2x2x2x12x20xf32>, tensor<f32>) -> tensor<2x2x2x12xf32>
    %18 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2, 3] : (tensor<2x2x2x12xf32>) -> tensor<2x2x2x12x1xf32>
    %19 = stablehlo.broadcast_in_dim %18, dims = [0, 1, 2, 3, 4] : (tensor<2x2x2x12x1xf32>) -> tensor<2x2x2x12x20xf32>
    %20 = stablehlo.divide %16, %19 : tensor<2x2x2x12x20xf32>
    %21 = stablehlo.convert %20 : (tensor<2x2x2x12x20xf32>) -> tensor<2x2x2x12x20xbf16>
    %22 = stablehlo.dot_general %arg2, %21, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<2x20x2x32xbf16>, tensor<2x2x2x12x20xbf16>) -> tensor<2x2x32x2x12xbf16>
    %23 = stablehlo.transpose %22, dims = [3, 0, 4, 1, 2] : (tensor<2x2x32x2x12xbf16>) -> tensor<2x2x12x2x32xbf16>
    %24 = stablehlo.transpose %23, dims = [1, 2, 3, 0, 4] : (tensor<2x2x12x2x32xbf16>) -> tensor<2x12x2x2x32xbf16>
    %25 = stablehlo.reshape %24 : (tensor<2x12x2x2x32xbf16>) -> tensor<2x12x4x32xbf16>
    return %25 : tensor<2x12x4x32xbf16>
  }
}
