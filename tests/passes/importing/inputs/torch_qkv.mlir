#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<2x24x40xf16>, %arg1: tensor<48x40xf16>) -> tensor<2x24x16xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f16
    %0 = tensor.empty() : tensor<40x48xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<48x40xf16>) outs(%0 : tensor<40x48xf16>) permutation = [1, 0] 
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x24x40xf16> into tensor<48x40xf16>
    %1 = tensor.empty() : tensor<48x48xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<48x48xf32>) -> tensor<48x48xf32>
    %3 = linalg.matmul ins(%collapsed, %transposed : tensor<48x40xf16>, tensor<40x48xf16>) outs(%2 : tensor<48x48xf32>) -> tensor<48x48xf32>
    %4 = tensor.empty() : tensor<48x48xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<48x48xf32>) outs(%4 : tensor<48x48xf16>) {
    ^bb0(%in: f32, %out: f16):
      %18 = arith.truncf %in : f32 to f16
      linalg.yield %18 : f16
    } -> tensor<48x48xf16>
    %expanded = tensor.expand_shape %5 [[0, 1], [2]] output_shape [2, 24, 48] : tensor<48x48xf16> into tensor<2x24x48xf16>
    %extracted_slice = tensor.extract_slice %expanded[0, 0, 0] [2, 24, 16] [1, 1, 1] : tensor<2x24x48xf16> to tensor<2x24x16xf16>
    %extracted_slice_1 = tensor.extract_slice %expanded[0, 0, 16] [2, 24, 16] [1, 1, 1] : tensor<2x24x48xf16> to tensor<2x24x16xf16>
    %extracted_slice_2 = tensor.extract_slice %expanded[0, 0, 32] [2, 24, 16] [1, 1, 1] : tensor<2x24x48xf16> to tensor<2x24x16xf16>
    %6 = tensor.empty() : tensor<2x16x24xf16>
    %transposed_3 = linalg.transpose ins(%extracted_slice_1 : tensor<2x24x16xf16>) outs(%6 : tensor<2x16x24xf16>) permutation = [0, 2, 1] 
    %7 = tensor.empty() : tensor<2x24x24xf32>
    %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<2x24x24xf32>) -> tensor<2x24x24xf32>
    %9 = linalg.batch_matmul ins(%extracted_slice, %transposed_3 : tensor<2x24x16xf16>, tensor<2x16x24xf16>) outs(%8 : tensor<2x24x24xf32>) -> tensor<2x24x24xf32>
    %10 = tensor.empty() : tensor<2x24x24xf16>
    %11 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9 : tensor<2x24x24xf32>) outs(%10 : tensor<2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %18 = arith.truncf %in : f32 to f16
      linalg.yield %18 : f16
    } -> tensor<2x24x24xf16>
    %12 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<2x24x24xf16>) outs(%10 : tensor<2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %18 = arith.cmpf ugt, %in, %cst_0 : f16
      %19 = arith.select %18, %in, %cst_0 : f16
      linalg.yield %19 : f16
    } -> tensor<2x24x24xf16>
    %13 = tensor.empty() : tensor<2x24x16xf32>
    %14 = linalg.fill ins(%cst : f32) outs(%13 : tensor<2x24x16xf32>) -> tensor<2x24x16xf32>
    %15 = linalg.batch_matmul ins(%12, %extracted_slice_2 : tensor<2x24x24xf16>, tensor<2x24x16xf16>) outs(%14 : tensor<2x24x16xf32>) -> tensor<2x24x16xf32>
    %16 = tensor.empty() : tensor<2x24x16xf16>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<2x24x16xf32>) outs(%16 : tensor<2x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %18 = arith.truncf %in : f32 to f16
      linalg.yield %18 : f16
    } -> tensor<2x24x16xf16>
    return %17 : tensor<2x24x16xf16>
  }
}
