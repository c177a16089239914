#map = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<12x20xf16>) -> tensor<4x8xf16> {
    %cst = arith.constant 2.000000e+00 : f16
    %extracted_slice = tensor.extract_slice %arg0[1, 0] [4, 20] [3, 1] : tensor<12x20xf16> to tensor<4x20xf16>
    %extracted_slice_0 = tensor.extract_slice %extracted_slice[0, 2] [4, 8] [1, 2] : tensor<4x20xf16> to tensor<4x8xf16>
    %0 = tensor.empty() : tensor<4x8xf16>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_0 : tensor<4x8xf16>) outs(%0 : tensor<4x8xf16>) {
    ^bb0(%in: f16, %out: f16):
      %2 = arith.mulf %in, %cst : f16
      linalg.yield %2 : f16
    } -> tensor<4x8xf16>
    return %1 : tensor<4x8xf16>
  }
}
