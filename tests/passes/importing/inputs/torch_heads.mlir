#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
module {
  func.func @main(%arg0: tensor<2x24x40xf16>, %arg1: tensor<2x24x40xf16>, %arg2: tensor<2x24x40xf16>) -> tensor<2x24x40xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f16
    %expanded = tensor.expand_shape %arg0 [[0], [1], [2, 3]] output_shape [2, 24, 4, 10] : tensor<2x24x40xf16> into tensor<2x24x4x10xf16>
    %0 = tensor.empty() : tensor<2x4x24x10xf16>
    %transposed = linalg.transpose ins(%expanded : tensor<2x24x4x10xf16>) outs(%0 : tensor<2x4x24x10xf16>) permutation = [0, 2, 1, 3] 
    %expanded_1 = tensor.expand_shape %arg1 [[0], [1], [2, 3]] output_shape [2, 24, 4, 10] : tensor<2x24x40xf16> into tensor<2x24x4x10xf16>
    %1 = tensor.empty() : tensor<2x4x10x24xf16>
    %transposed_2 = linalg.transpose ins(%expanded_1 : tensor<2x24x4x10xf16>) outs(%1 : tensor<2x4x10x24xf16>) permutation = [0, 2, 3, 1] 
    %collapsed = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<2x4x24x10xf16> into tensor<8x24x10xf16>
    %collapsed_3 = tensor.collapse_shape %transposed_2 [[0, 1], [2], [3]] : tensor<2x4x10x24xf16> into tensor<8x10x24xf16>
    %2 = tensor.empty() : tensor<8x24x24xf32>
    %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %4 = linalg.batch_matmul ins(%collapsed, %collapsed_3 : tensor<8x24x10xf16>, tensor<8x10x24xf16>) outs(%3 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %5 = tensor.empty() : tensor<8x24x24xf16>
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4 : tensor<8x24x24xf32>) outs(%5 : tensor<8x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %15 = arith.truncf %in : f32 to f16
      linalg.yield %15 : f16
    } -> tensor<8x24x24xf16>
    %expanded_4 = tensor.expand_shape %6 [[0, 1], [2], [3]] output_shape [2, 4, 24, 24] : tensor<8x24x24xf16> into tensor<2x4x24x24xf16>
    %7 = tensor.empty() : tensor<2x4x24x24xf16>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_4 : tensor<2x4x24x24xf16>) outs(%7 : tensor<2x4x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %15 = arith.cmpf ugt, %in, %cst_0 : f16
      %16 = arith.select %15, %in, %cst_0 : f16
      linalg.yield %16 : f16
    } -> tensor<2x4x24x24xf16>
    %expanded_5 = tensor.expand_shape %arg2 [[0], [1], [2, 3]] output_shape [2, 24, 4, 10] : tensor<2x24x40xf16> into tensor<2x24x4x10xf16>
    %transposed_6 = linalg.transpose ins(%expanded_5 : tensor<2x24x4x10xf16>) outs(%0 : tensor<2x4x24x10xf16>) permutation = [0, 2, 1, 3] 
    %collapsed_7 = tensor.collapse_shape %8 [[0, 1], [2], [3]] : tensor<2x4x24x24xf16> into tensor<8x24x24xf16>
    %collapsed_8 = tensor.collapse_shape %transposed_6 [[0, 1], [2], [3]] : tensor<2x4x24x10xf16> into tensor<8x24x10xf16>
    %9 = tensor.empty() : tensor<8x24x10xf32>
    %10 = linalg.fill ins(%cst : f32) outs(%9 : tensor<8x24x10xf32>) -> tensor<8x24x10xf32>
    %11 = linalg.batch_matmul ins(%collapsed_7, %collapsed_8 : tensor<8x24x24xf16>, tensor<8x24x10xf16>) outs(%10 : tensor<8x24x10xf32>) -> tensor<8x24x10xf32>
    %12 = tensor.empty() : tensor<8x24x10xf16>
    %13 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<8x24x10xf32>) outs(%12 : tensor<8x24x10xf16>) {
    ^bb0(%in: f32, %out: f16):
      %15 = arith.truncf %in : f32 to f16
      linalg.yield %15 : f16
    } -> tensor<8x24x10xf16>
    %expanded_9 = tensor.expand_shape %13 [[0, 1], [2], [3]] output_shape [2, 4, 24, 10] : tensor<8x24x10xf16> into tensor<2x4x24x10xf16>
    %14 = tensor.empty() : tensor<2x24x4x10xf16>
    %transposed_10 = linalg.transpose ins(%expanded_9 : tensor<2x4x24x10xf16>) outs(%14 : tensor<2x24x4x10xf16>) permutation = [0, 2, 1, 3] 
    %collapsed_11 = tensor.collapse_shape %transposed_10 [[0], [1], [2, 3]] : tensor<2x24x4x10xf16> into tensor<2x24x40xf16>
    return %collapsed_11 : tensor<2x24x40xf16>
  }
}
