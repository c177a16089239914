#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
#map3 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<2x24x40xf16>, %arg1: tensor<64x40xf16>, %arg2: tensor<64xf16>) -> tensor<2x24x32xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x24x40xf16> into tensor<48x40xf16>
    %0 = tensor.empty() : tensor<40x64xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<64x40xf16>) outs(%0 : tensor<40x64xf16>) permutation = [1, 0] 
    %1 = tensor.empty() : tensor<64xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg2 : tensor<64xf16>) outs(%1 : tensor<64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %20 = arith.extf %in : f16 to f32
      linalg.yield %20 : f32
    } -> tensor<64xf32>
    %3 = tensor.empty() : tensor<48x40xf32>
    %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<48x40xf16>) outs(%3 : tensor<48x40xf32>) {
    ^bb0(%in: f16, %out: f32):
      %20 = arith.extf %in : f16 to f32
      linalg.yield %20 : f32
    } -> tensor<48x40xf32>
    %5 = tensor.empty() : tensor<40x64xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<40x64xf16>) outs(%5 : tensor<40x64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %20 = arith.extf %in : f16 to f32
      linalg.yield %20 : f32
    } -> tensor<40x64xf32>
    %7 = tensor.empty() : tensor<48x64xf32>
    %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<48x64xf32>) -> tensor<48x64xf32>
    %9 = linalg.matmul ins(%4, %6 : tensor<48x40xf32>, tensor<40x64xf32>) outs(%8 : tensor<48x64xf32>) -> tensor<48x64xf32>
    %10 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%9, %2 : tensor<48x64xf32>, tensor<64xf32>) outs(%7 : tensor<48x64xf32>) {
    ^bb0(%in: f32, %in_2: f32, %out: f32):
      %20 = arith.addf %in, %in_2 : f32
      linalg.yield %20 : f32
    } -> tensor<48x64xf32>
    %11 = tensor.empty() : tensor<48x64xf16>
    %12 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<48x64xf32>) outs(%11 : tensor<48x64xf16>) {
    ^bb0(%in: f32, %out: f16):
      %20 = arith.truncf %in : f32 to f16
      linalg.yield %20 : f16
    } -> tensor<48x64xf16>
    %expanded = tensor.expand_shape %12 [[0, 1], [2]] output_shape [2, 24, 64] : tensor<48x64xf16> into tensor<2x24x64xf16>
    %extracted_slice = tensor.extract_slice %expanded[0, 0, 0] [2, 24, 32] [1, 1, 1] : tensor<2x24x64xf16> to tensor<2x24x32xf16>
    %extracted_slice_1 = tensor.extract_slice %expanded[0, 0, 32] [2, 24, 32] [1, 1, 1] : tensor<2x24x64xf16> to tensor<2x24x32xf16>
    %13 = tensor.empty() : tensor<2x24x32xf32>
    %14 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice : tensor<2x24x32xf16>) outs(%13 : tensor<2x24x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %20 = arith.extf %in : f16 to f32
      linalg.yield %20 : f32
    } -> tensor<2x24x32xf32>
    %15 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14 : tensor<2x24x32xf32>) outs(%13 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = arith.negf %in : f32
      %21 = math.exp %20 : f32
      %22 = arith.addf %21, %cst_0 : f32
      %23 = arith.divf %cst_0, %22 : f32
      linalg.yield %23 : f32
    } -> tensor<2x24x32xf32>
    %16 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14, %15 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%13 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_2: f32, %out: f32):
      %20 = arith.mulf %in, %in_2 : f32
      linalg.yield %20 : f32
    } -> tensor<2x24x32xf32>
    %17 = tensor.empty() : tensor<2x24x32xf16>
    %18 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%16 : tensor<2x24x32xf32>) outs(%17 : tensor<2x24x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %20 = arith.truncf %in : f32 to f16
      linalg.yield %20 : f16
    } -> tensor<2x24x32xf16>
    %19 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%18, %extracted_slice_1 : tensor<2x24x32xf16>, tensor<2x24x32xf16>) outs(%17 : tensor<2x24x32xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %20 = arith.mulf %in, %in_2 : f16
      linalg.yield %20 : f16
    } -> tensor<2x24x32xf16>
    return %19 : tensor<2x24x32xf16>
  }
}
