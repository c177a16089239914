#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<2x24x40xf16>, %arg1: tensor<32x40xf16>, %arg2: tensor<32x40xf16>, %arg3: tensor<40x32xf16>) -> tensor<2x24x40xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %0 = tensor.empty() : tensor<40x32xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<32x40xf16>) outs(%0 : tensor<40x32xf16>) permutation = [1, 0] 
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x24x40xf16> into tensor<48x40xf16>
    %1 = tensor.empty() : tensor<48x32xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %3 = linalg.matmul ins(%collapsed, %transposed : tensor<48x40xf16>, tensor<40x32xf16>) outs(%2 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %4 = tensor.empty() : tensor<48x32xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<48x32xf32>) outs(%4 : tensor<48x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %23 = arith.truncf %in : f32 to f16
      linalg.yield %23 : f16
    } -> tensor<48x32xf16>
    %expanded = tensor.expand_shape %5 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf16> into tensor<2x24x32xf16>
    %6 = tensor.empty() : tensor<2x24x32xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x24x32xf16>) outs(%6 : tensor<2x24x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %23 = arith.extf %in : f16 to f32
      linalg.yield %23 : f32
    } -> tensor<2x24x32xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7 : tensor<2x24x32xf32>) outs(%6 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %23 = arith.negf %in : f32
      %24 = math.exp %23 : f32
      %25 = arith.addf %24, %cst_0 : f32
      %26 = arith.divf %cst_0, %25 : f32
      linalg.yield %26 : f32
    } -> tensor<2x24x32xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7, %8 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%6 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_6: f32, %out: f32):
      %23 = arith.mulf %in, %in_6 : f32
      linalg.yield %23 : f32
    } -> tensor<2x24x32xf32>
    %10 = tensor.empty() : tensor<2x24x32xf16>
    %11 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9 : tensor<2x24x32xf32>) outs(%10 : tensor<2x24x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %23 = arith.truncf %in : f32 to f16
      linalg.yield %23 : f16
    } -> tensor<2x24x32xf16>
    %transposed_1 = linalg.transpose ins(%arg2 : tensor<32x40xf16>) outs(%0 : tensor<40x32xf16>) permutation = [1, 0] 
    %12 = linalg.matmul ins(%collapsed, %transposed_1 : tensor<48x40xf16>, tensor<40x32xf16>) outs(%2 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %13 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%12 : tensor<48x32xf32>) outs(%4 : tensor<48x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %23 = arith.truncf %in : f32 to f16
      linalg.yield %23 : f16
    } -> tensor<48x32xf16>
    %expanded_2 = tensor.expand_shape %13 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf16> into tensor<2x24x32xf16>
    %14 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11, %expanded_2 : tensor<2x24x32xf16>, tensor<2x24x32xf16>) outs(%10 : tensor<2x24x32xf16>) {
    ^bb0(%in: f16, %in_6: f16, %out: f16):
      %23 = arith.mulf %in, %in_6 : f16
      linalg.yield %23 : f16
    } -> tensor<2x24x32xf16>
    %15 = tensor.empty() : tensor<32x40xf16>
    %transposed_3 = linalg.transpose ins(%arg3 : tensor<40x32xf16>) outs(%15 : tensor<32x40xf16>) permutation = [1, 0] 
    %collapsed_4 = tensor.collapse_shape %14 [[0, 1], [2]] : tensor<2x24x32xf16> into tensor<48x32xf16>
    %16 = tensor.empty() : tensor<48x40xf32>
    %17 = linalg.fill ins(%cst : f32) outs(%16 : tensor<48x40xf32>) -> tensor<48x40xf32>
    %18 = linalg.matmul ins(%collapsed_4, %transposed_3 : tensor<48x32xf16>, tensor<32x40xf16>) outs(%17 : tensor<48x40xf32>) -> tensor<48x40xf32>
    %19 = tensor.empty() : tensor<48x40xf16>
    %20 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%18 : tensor<48x40xf32>) outs(%19 : tensor<48x40xf16>) {
    ^bb0(%in: f32, %out: f16):
      %23 = arith.truncf %in : f32 to f16
      linalg.yield %23 : f16
    } -> tensor<48x40xf16>
    %expanded_5 = tensor.expand_shape %20 [[0, 1], [2]] output_shape [2, 24, 40] : tensor<48x40xf16> into tensor<2x24x40xf16>
    %21 = tensor.empty() : tensor<2x24x40xf16>
    %22 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_5 : tensor<2x24x40xf16>, tensor<2x24x40xf16>) outs(%21 : tensor<2x24x40xf16>) {
    ^bb0(%in: f16, %in_6: f16, %out: f16):
      %23 = arith.addf %in, %in_6 : f16
      linalg.yield %23 : f16
    } -> tensor<2x24x40xf16>
    return %22 : tensor<2x24x40xf16>
  }
}
