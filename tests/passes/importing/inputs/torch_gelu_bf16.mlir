#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<24x40xbf16>, %arg1: tensor<32x40xbf16>, %arg2: tensor<32xbf16>) -> tensor<24x32xbf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : bf16
    %cst_1 = arith.constant 2.000000e+00 : bf16
    %cst_2 = arith.constant 5.000000e-01 : bf16
    %0 = tensor.empty() : tensor<40x32xbf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<32x40xbf16>) outs(%0 : tensor<40x32xbf16>) permutation = [1, 0] 
    %1 = tensor.empty() : tensor<32xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg2 : tensor<32xbf16>) outs(%1 : tensor<32xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %14 = arith.extf %in : bf16 to f32
      linalg.yield %14 : f32
    } -> tensor<32xf32>
    %3 = tensor.empty() : tensor<24x40xf32>
    %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<24x40xbf16>) outs(%3 : tensor<24x40xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %14 = arith.extf %in : bf16 to f32
      linalg.yield %14 : f32
    } -> tensor<24x40xf32>
    %5 = tensor.empty() : tensor<40x32xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<40x32xbf16>) outs(%5 : tensor<40x32xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %14 = arith.extf %in : bf16 to f32
      linalg.yield %14 : f32
    } -> tensor<40x32xf32>
    %7 = tensor.empty() : tensor<24x32xf32>
    %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<24x32xf32>) -> tensor<24x32xf32>
    %9 = linalg.matmul ins(%4, %6 : tensor<24x40xf32>, tensor<40x32xf32>) outs(%8 : tensor<24x32xf32>) -> tensor<24x32xf32>
    %10 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%9, %2 : tensor<24x32xf32>, tensor<32xf32>) outs(%7 : tensor<24x32xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %14 = arith.addf %in, %in_3 : f32
      linalg.yield %14 : f32
    } -> tensor<24x32xf32>
    %11 = tensor.empty() : tensor<24x32xbf16>
    %12 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<24x32xf32>) outs(%11 : tensor<24x32xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %14 = arith.truncf %in : f32 to bf16
      linalg.yield %14 : bf16
    } -> tensor<24x32xbf16>
    %13 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%12 : tensor<24x32xbf16>) outs(%11 : tensor<24x32xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %14 = math.sqrt %cst_1 : bf16
      %15 = arith.divf %in, %14 : bf16
      %16 = math.erf %15 : bf16
      %17 = arith.addf %16, %cst_0 : bf16
      %18 = arith.mulf %17, %cst_2 : bf16
      %19 = arith.mulf %in, %18 : bf16
      linalg.yield %19 : bf16
    } -> tensor<24x32xbf16>
    return %13 : tensor<24x32xbf16>
  }
}
