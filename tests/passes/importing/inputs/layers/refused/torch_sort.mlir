#map = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<8x16xf32>, %arg1: tensor<16x16xf32>) -> tensor<8x16xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = tensor.empty() : tensor<8x16xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<8x16xf32>) -> tensor<8x16xf32>
    %2 = linalg.matmul ins(%arg0, %arg1 : tensor<8x16xf32>, tensor<16x16xf32>) outs(%1 : tensor<8x16xf32>) -> tensor<8x16xf32>
    %3 = tensor.empty() : tensor<8x16xi64>
    %4 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel"]} outs(%3 : tensor<8x16xi64>) {
    ^bb0(%out: i64):
      %8 = linalg.index 1 : index
      %9 = arith.index_cast %8 : index to i64
      linalg.yield %9 : i64
    } -> tensor<8x16xi64>
    %5:2 = tm_tensor.sort dimension(1) outs(%2, %4 : tensor<8x16xf32>, tensor<8x16xi64>) {
    ^bb0(%arg2: f32, %arg3: f32, %arg4: i64, %arg5: i64):
      %8 = arith.cmpf ole, %arg2, %arg3 : f32
      tm_tensor.yield %8 : i1
    } -> tensor<8x16xf32>, tensor<8x16xi64>
    %6 = tensor.empty() : tensor<16x16xf32>
    %transposed = linalg.transpose ins(%arg1 : tensor<16x16xf32>) outs(%6 : tensor<16x16xf32>) permutation = [1, 0] 
    %7 = linalg.matmul ins(%5#0, %transposed : tensor<8x16xf32>, tensor<16x16xf32>) outs(%1 : tensor<8x16xf32>) -> tensor<8x16xf32>
    return %7 : tensor<8x16xf32>
  }
}
