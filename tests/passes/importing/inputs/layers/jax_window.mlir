module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<1x20x4x32xbf16>, %arg1: tensor<1x20x1x32xbf16>, %arg2: tensor<1x20x1x32xbf16>) -> (tensor<1x20x4x32xbf16> {jax.result_info = "result"}) {
    %c = stablehlo.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]> : tensor<20xi32>
    %c_0 = stablehlo.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]> : tensor<20xi32>
    %0 = stablehlo.reshape %arg0 : (tensor<1x20x4x32xbf16>) -> tensor<1x20x1x4x32xbf16>
    %1 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1x20x1x4x32xbf16>, tensor<1x20x1x32xbf16>) -> tensor<1x1x20x4x20xf32>
    %cst = stablehlo.constant dense<0.176776692> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x1x20x4x20xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<1x1x20x4x20xf32>
    %c_1 = stablehlo.constant dense<true> : tensor<i1>
    %4 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i1>) -> tensor<1x1x20x20xi1>
    %c_2 = stablehlo.constant dense<true> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i1>) -> tensor<20x20xi1>
    %6 = call @tril(%5) : (tensor<20x20xi1>) -> tensor<20x20xi1>
    %7 = stablehlo.broadcast_in_dim %6, dims = [2, 3] : (tensor<20x20xi1>) -> tensor<1x1x20x20xi1>
    %8 = stablehlo.and %4, %7 : tensor<1x1x20x20xi1>
    %9 = stablehlo.broadcast_in_dim %c, dims = [0] : (tensor<20xi32>) -> tensor<20x1xi32>
    %10 = stablehlo.broadcast_in_dim %c_0, dims = [1] : (tensor<20xi32>) -> tensor<1x20xi32>
    %c_3 = stablehlo.constant dense<5> : tensor<i32>
    %11 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<1x20xi32>
    %12 = stablehlo.add %10, %11 : tensor<1x20xi32>
    %13 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<20x1xi32>) -> tensor<20x20xi32>
    %14 = stablehlo.broadcast_in_dim %12, dims = [0, 1] : (tensor<1x20xi32>) -> tensor<20x20xi32>
    %15 = stablehlo.compare LE, %13, %14, SIGNED : (tensor<20x20xi32>, tensor<20x20xi32>) -> tensor<20x20xi1>
    %16 = stablehlo.broadcast_in_dim %c, dims = [0] : (tensor<20xi32>) -> tensor<20x1xi32>
    %17 = stablehlo.broadcast_in_dim %c_0, dims = [1] : (tensor<20xi32>) -> tensor<1x20xi32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %18 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<1x20xi32>
    %19 = stablehlo.subtract %17, %18 : tensor<1x20xi32>
    %20 = stablehlo.broadcast_in_dim %16, dims = [0, 1] : (tensor<20x1xi32>) -> tensor<20x20xi32>
    %21 = stablehlo.broadcast_in_dim %19, dims = [0, 1] : (tensor<1x20xi32>) -> tensor<20x20xi32>
    %22 = stablehlo.compare GE, %20, %21, SIGNED : (tensor<20x20xi32>, tensor<20x20xi32>) -> tensor<20x20xi1>
    %23 = stablehlo.and %22, %15 : tensor<20x20xi1>
    %24 = stablehlo.broadcast_in_dim %23, dims = [2, 3] : (tensor<20x20xi1>) -> tensor<1x1x20x20xi1>
    %25 = stablehlo.and %8, %24 : tensor<1x1x20x20xi1>
    %cst_5 = stablehlo.constant dense<-2.38197633E+38> : tensor<f32>
    %26 = call @_where(%25, %3, %cst_5) : (tensor<1x1x20x20xi1>, tensor<1x1x20x4x20xf32>, tensor<f32>) -> tensor<4x1x1x20x20xf32>
    %cst_6 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %27 = stablehlo.reduce(%26 init: %cst_6) applies stablehlo.maximum across dimensions = [4] : (tensor<4x1x1x20x20xf32>, tensor<f32>) -> tensor<4x1x1x20xf32>
    %cst_7 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %28 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<4x1x1x20xf32>
    %29 = stablehlo.maximum %28, %27 : tensor<4x1x1x20xf32>
    %30 = stablehlo.broadcast_in_dim %29, dims = [0, 1, 2, 3] : (tensor<4x1x1x20xf32>) -> tensor<4x1x1x20x1xf32>
    %31 = stablehlo.broadcast_in_dim %30, dims = [0, 1, 2, 3, 4] : (tensor<4x1x1x20x1xf32>) -> tensor<4x1x1x20x20xf32>
    %32 = stablehlo.subtract %26, %31 : tensor<4x1x1x20x20xf32>
    %33 = stablehlo.exponential %32 : tensor<4x1x1x20x20xf32>
    %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %34 = stablehlo.reduce(%33 init: %cst_8) applies stablehlo.add across dimensions = [4] : (tensor<4x1x1x20x20xf32>, tensor<f32>) -> tensor<4x1x1x20xf32>
    %35 = stablehlo.broadcast_in_dim %34, dims = [0, 1, 2, 3] : (tensor<4x1x1x20xf32>) -> tensor<4x1x1x20x1xf32>
    %36 = stablehlo.broadcast_in_dim %35, dims = [0, 1, 2, 3, 4] : (tensor<4x1x1x20x1xf32>) -> tensor<4x1x1x20x20xf32>
    %37 = stablehlo.divide %33, %36 : tensor<4x1x1x20x20xf32>
    %38 = stablehlo.convert %37 : (tensor<4x1x1x20x20xf32>) -> tensor<4x1x1x20x20xbf16>
    %39 = stablehlo.dot_general %arg2, %38, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<1x20x1x32xbf16>, tensor<4x1x1x20x20xbf16>) -> tensor<1x1x32x4x20xbf16>
    %40 = stablehlo.transpose %39, dims = [3, 0, 4, 1, 2] : (tensor<1x1x32x4x20xbf16>) -> tensor<4x1x20x1x32xbf16>
    %41 = stablehlo.transpose %40, dims = [1, 2, 3, 0, 4] : (tensor<4x1x20x1x32xbf16>) -> tensor<1x20x1x4x32xbf16>
    %42 = stablehlo.reshape %41 : (tensor<1x20x1x4x32xbf16>) -> tensor<1x20x4x32xbf16>
    return %42 : tensor<1x20x4x32xbf16>
  }
  func.func private @tril(%arg0: tensor<20x20xi1>) -> tensor<20x20xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<20x20xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<20x20xi32>
    %2 = stablehlo.add %0, %1 : tensor<20x20xi32>
    %3 = stablehlo.iota dim = 1 : tensor<20x20xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<20x20xi32>, tensor<20x20xi32>) -> tensor<20x20xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<20x20xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<20x20xi1>, tensor<20x20xi1>
    return %6 : tensor<20x20xi1>
  }
  func.func private @_where(%arg0: tensor<1x1x20x20xi1>, %arg1: tensor<1x1x20x4x20xf32>, %arg2: tensor<f32>) -> tensor<4x1x1x20x20xf32> {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<1x1x20x20xf32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1, 2, 3, 4] : (tensor<1x1x20x20xi1>) -> tensor<4x1x1x20x20xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [1, 2, 3, 4] : (tensor<1x1x20x20xf32>) -> tensor<4x1x1x20x20xf32>
    %3 = stablehlo.transpose %arg1, dims = [3, 0, 1, 2, 4] : (tensor<1x1x20x4x20xf32>) -> tensor<4x1x1x20x20xf32>
    %4 = stablehlo.select %1, %3, %2 : tensor<4x1x1x20x20xi1>, tensor<4x1x1x20x20xf32>
    return %4 : tensor<4x1x1x20x20xf32>
  }
}
