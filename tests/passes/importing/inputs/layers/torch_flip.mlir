#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<8x40xf16>) -> tensor<8x40xf16> {
    %cst = arith.constant 0.000000e+00 : f16
    %c1 = arith.constant 1 : index
    %expanded = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [8, 2, 20] : tensor<8x40xf16> into tensor<8x2x20xf16>
    %0 = tensor.empty() : tensor<8x2x20xf16>
    %1 = linalg.fill ins(%cst : f16) outs(%0 : tensor<8x2x20xf16>) -> tensor<8x2x20xf16>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<8x2x20xf16>) outs(%1 : tensor<8x2x20xf16>) {
    ^bb0(%in: f16, %out: f16):
      %3 = linalg.index 0 : index
      %4 = linalg.index 1 : index
      %5 = linalg.index 2 : index
      %6 = arith.subi %c1, %4 : index
      %extracted = tensor.extract %expanded[%3, %6, %5] : tensor<8x2x20xf16>
      linalg.yield %extracted : f16
    } -> tensor<8x2x20xf16>
    %collapsed = tensor.collapse_shape %2 [[0], [1, 2]] : tensor<8x2x20xf16> into tensor<8x40xf16>
    return %collapsed : tensor<8x40xf16>
  }
}
