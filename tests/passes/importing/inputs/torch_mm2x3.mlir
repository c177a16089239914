#map = affine_map<(d0, d1, d2) -> (d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<24x40xf16>, %arg1: tensor<3x40x32xf16>) -> tensor<3x24x32xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = tensor.empty() : tensor<3x24x40xf16>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<24x40xf16>) outs(%0 : tensor<3x24x40xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<3x24x40xf16>
    %2 = tensor.empty() : tensor<3x24x32xf32>
    %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<3x24x32xf32>) -> tensor<3x24x32xf32>
    %4 = linalg.batch_matmul ins(%1, %arg1 : tensor<3x24x40xf16>, tensor<3x40x32xf16>) outs(%3 : tensor<3x24x32xf32>) -> tensor<3x24x32xf32>
    %5 = tensor.empty() : tensor<3x24x32xf16>
    %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4 : tensor<3x24x32xf32>) outs(%5 : tensor<3x24x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %7 = arith.truncf %in : f32 to f16
      linalg.yield %7 : f16
    } -> tensor<3x24x32xf16>
    return %6 : tensor<3x24x32xf16>
  }
}
