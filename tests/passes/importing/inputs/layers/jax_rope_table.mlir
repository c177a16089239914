module @jit_jr attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x10x32xbf16>) -> (tensor<2x10x32xbf16> {jax.result_info = "result"}) {
    %0 = stablehlo.iota dim = 0 : tensor<10xi32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<10xi32>) -> tensor<10x1xi32>
    %2 = stablehlo.iota dim = 0 : tensor<16xi32>
    %3 = stablehlo.convert %2 : (tensor<16xi32>) -> tensor<16xf32>
    %cst = stablehlo.constant dense<1.600000e+01> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %5 = stablehlo.divide %3, %4 : tensor<16xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+04> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<16xf32>
    %7 = stablehlo.power %6, %5 : tensor<16xf32>
    %8 = stablehlo.convert %1 : (tensor<10x1xi32>) -> tensor<10x1xf32>
    %9 = stablehlo.broadcast_in_dim %7, dims = [1] : (tensor<16xf32>) -> tensor<1x16xf32>
    %10 = stablehlo.broadcast_in_dim %8, dims = [0, 1] : (tensor<10x1xf32>) -> tensor<10x16xf32>
    %11 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<1x16xf32>) -> tensor<10x16xf32>
    %12 = stablehlo.divide %10, %11 : tensor<10x16xf32>
    %13 = stablehlo.slice %arg0 [0:2, 0:10, 0:16] : (tensor<2x10x32xbf16>) -> tensor<2x10x16xbf16>
    %14 = stablehlo.slice %arg0 [0:2, 0:10, 16:32] : (tensor<2x10x32xbf16>) -> tensor<2x10x16xbf16>
    %15 = stablehlo.cosine %12 : tensor<10x16xf32>
    %16 = stablehlo.convert %13 : (tensor<2x10x16xbf16>) -> tensor<2x10x16xf32>
    %17 = stablehlo.broadcast_in_dim %15, dims = [1, 2] : (tensor<10x16xf32>) -> tensor<1x10x16xf32>
    %18 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<1x10x16xf32>) -> tensor<2x10x16xf32>
    %19 = stablehlo.multiply %16, %18 : tensor<2x10x16xf32>
    %20 = stablehlo.sine %12 : tensor<10x16xf32>
    %21 = stablehlo.convert %14 : (tensor<2x10x16xbf16>) -> tensor<2x10x16xf32>
    %22 = stablehlo.broadcast_in_dim %20, dims = [1, 2] : (tensor<10x16xf32>) -> tensor<1x10x16xf32>
    %23 = stablehlo.broadcast_in_dim %22, dims = [0, 1, 2] : (tensor<1x10x16xf32>) -> tensor<2x10x16xf32>
    %24 = stablehlo.multiply %21, %23 : tensor<2x10x16xf32>
    %25 = stablehlo.subtract %19, %24 : tensor<2x10x16xf32>
    %26 = stablehlo.cosine %12 : tensor<10x16xf32>
    %27 = stablehlo.convert %14 : (tensor<2x10x16xbf16>) -> tensor<2x10x16xf32>
    %28 = stablehlo.broadcast_in_dim %26, dims = [1, 2] : (tensor<10x16xf32>) -> tensor<1x10x16xf32>
    %29 = stablehlo.broadcast_in_dim %28, dims = [0, 1, 2] : (tensor<1x10x16xf32>) -> tensor<2x10x16xf32>
    %30 = stablehlo.multiply %27, %29 : tensor<2x10x16xf32>
    %31 = stablehlo.sine %12 : tensor<10x16xf32>
    %32 = stablehlo.convert %13 : (tensor<2x10x16xbf16>) -> tensor<2x10x16xf32>
    %33 = stablehlo.broadcast_in_dim %31, dims = [1, 2] : (tensor<10x16xf32>) -> tensor<1x10x16xf32>
    %34 = stablehlo.broadcast_in_dim %33, dims = [0, 1, 2] : (tensor<1x10x16xf32>) -> tensor<2x10x16xf32>
    %35 = stablehlo.multiply %32, %34 : tensor<2x10x16xf32>
    %36 = stablehlo.add %30, %35 : tensor<2x10x16xf32>
    %37 = stablehlo.concatenate %25, %36, dim = 2 : (tensor<2x10x16xf32>, tensor<2x10x16xf32>) -> tensor<2x10x32xf32>
    %38 = stablehlo.convert %37 : (tensor<2x10x32xf32>) -> tensor<2x10x32xbf16>
    return %38 : tensor<2x10x32xbf16>
  }
}
