module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x10x32xf16>, %arg1: tensor<10x16xf16>, %arg2: tensor<10x16xf16>) -> (tensor<2x10x32xf16> {jax.result_info = "result"}) {
    %0 = stablehlo.slice %arg0 [0:2, 0:10, 0:32:2] : (tensor<2x10x32xf16>) -> tensor<2x10x16xf16>
    %1 = stablehlo.broadcast_in_dim %arg1, dims = [1, 2] : (tensor<10x16xf16>) -> tensor<1x10x16xf16>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2] : (tensor<1x10x16xf16>) -> tensor<2x10x16xf16>
    %3 = stablehlo.multiply %0, %2 : tensor<2x10x16xf16>
    %4 = stablehlo.slice %arg0 [0:2, 0:10, 1:32:2] : (tensor<2x10x32xf16>) -> tensor<2x10x16xf16>
    %5 = stablehlo.broadcast_in_dim %arg2, dims = [1, 2] : (tensor<10x16xf16>) -> tensor<1x10x16xf16>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<1x10x16xf16>) -> tensor<2x10x16xf16>
    %7 = stablehlo.multiply %4, %6 : tensor<2x10x16xf16>
    %8 = stablehlo.subtract %3, %7 : tensor<2x10x16xf16>
    %9 = stablehlo.slice %arg0 [0:2, 0:10, 0:32:2] : (tensor<2x10x32xf16>) -> tensor<2x10x16xf16>
    %10 = stablehlo.broadcast_in_dim %arg2, dims = [1, 2] : (tensor<10x16xf16>) -> tensor<1x10x16xf16>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<1x10x16xf16>) -> tensor<2x10x16xf16>
    %12 = stablehlo.multiply %9, %11 : tensor<2x10x16xf16>
    %13 = stablehlo.slice %arg0 [0:2, 0:10, 1:32:2] : (tensor<2x10x32xf16>) -> tensor<2x10x16xf16>
    %14 = stablehlo.broadcast_in_dim %arg1, dims = [1, 2] : (tensor<10x16xf16>) -> tensor<1x10x16xf16>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2] : (tensor<1x10x16xf16>) -> tensor<2x10x16xf16>
    %16 = stablehlo.multiply %13, %15 : tensor<2x10x16xf16>
    %17 = stablehlo.add %12, %16 : tensor<2x10x16xf16>
    %18 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<2x10x16xf16>) -> tensor<2x10x16x1xf16>
    %19 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<2x10x16xf16>) -> tensor<2x10x16x1xf16>
    %20 = stablehlo.concatenate %18, %19, dim = 3 : (tensor<2x10x16x1xf16>, tensor<2x10x16x1xf16>) -> tensor<2x10x16x2xf16>
    %21 = stablehlo.reshape %20 : (tensor<2x10x16x2xf16>) -> tensor<2x10x32xf16>
    return %21 : tensor<2x10x32xf16>
  }
}
