#map = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<24x40xbf16>, %arg1: tensor<32x40xf8E4M3FN>) -> tensor<24x32xbf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = tensor.empty() : tensor<32x40xbf16>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<32x40xf8E4M3FN>) outs(%0 : tensor<32x40xbf16>) {
    ^bb0(%in: f8E4M3FN, %out: bf16):
      %8 = arith.extf %in : f8E4M3FN to bf16
      linalg.yield %8 : bf16
    } -> tensor<32x40xbf16>
    %2 = tensor.empty() : tensor<40x32xbf16>
    %transposed = linalg.transpose ins(%1 : tensor<32x40xbf16>) outs(%2 : tensor<40x32xbf16>) permutation = [1, 0] 
    %3 = tensor.empty() : tensor<24x32xf32>
    %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<24x32xf32>) -> tensor<24x32xf32>
    %5 = linalg.matmul ins(%arg0, %transposed : tensor<24x40xbf16>, tensor<40x32xbf16>) outs(%4 : tensor<24x32xf32>) -> tensor<24x32xf32>
    %6 = tensor.empty() : tensor<24x32xbf16>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%5 : tensor<24x32xf32>) outs(%6 : tensor<24x32xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %8 = arith.truncf %in : f32 to bf16
      linalg.yield %8 : bf16
    } -> tensor<24x32xbf16>
    return %7 : tensor<24x32xbf16>
  }
}
