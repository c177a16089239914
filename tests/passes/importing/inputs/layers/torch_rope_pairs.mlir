#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d1, d2)>
module {
  func.func @main(%arg0: tensor<2x10x32xf16>, %arg1: tensor<10x16xf16>, %arg2: tensor<10x16xf16>) -> tensor<2x10x32xf16> {
    %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [2, 10, 16] [1, 1, 2] : tensor<2x10x32xf16> to tensor<2x10x16xf16>
    %extracted_slice_0 = tensor.extract_slice %arg0[0, 0, 1] [2, 10, 16] [1, 1, 2] : tensor<2x10x32xf16> to tensor<2x10x16xf16>
    %0 = tensor.empty() : tensor<2x10x16xf16>
    %1 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %arg1 : tensor<2x10x16xf16>, tensor<10x16xf16>) outs(%0 : tensor<2x10x16xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %7 = arith.mulf %in, %in_2 : f16
      linalg.yield %7 : f16
    } -> tensor<2x10x16xf16>
    %2 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice_0, %arg2 : tensor<2x10x16xf16>, tensor<10x16xf16>) outs(%0 : tensor<2x10x16xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %7 = arith.mulf %in, %in_2 : f16
      linalg.yield %7 : f16
    } -> tensor<2x10x16xf16>
    %3 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %2 : tensor<2x10x16xf16>, tensor<2x10x16xf16>) outs(%0 : tensor<2x10x16xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %7 = arith.subf %in, %in_2 : f16
      linalg.yield %7 : f16
    } -> tensor<2x10x16xf16>
    %4 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %arg2 : tensor<2x10x16xf16>, tensor<10x16xf16>) outs(%0 : tensor<2x10x16xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %7 = arith.mulf %in, %in_2 : f16
      linalg.yield %7 : f16
    } -> tensor<2x10x16xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice_0, %arg1 : tensor<2x10x16xf16>, tensor<10x16xf16>) outs(%0 : tensor<2x10x16xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %7 = arith.mulf %in, %in_2 : f16
      linalg.yield %7 : f16
    } -> tensor<2x10x16xf16>
    %6 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4, %5 : tensor<2x10x16xf16>, tensor<2x10x16xf16>) outs(%0 : tensor<2x10x16xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %7 = arith.addf %in, %in_2 : f16
      linalg.yield %7 : f16
    } -> tensor<2x10x16xf16>
    %expanded = tensor.expand_shape %3 [[0], [1], [2, 3]] output_shape [2, 10, 16, 1] : tensor<2x10x16xf16> into tensor<2x10x16x1xf16>
    %expanded_1 = tensor.expand_shape %6 [[0], [1], [2, 3]] output_shape [2, 10, 16, 1] : tensor<2x10x16xf16> into tensor<2x10x16x1xf16>
    %concat = tensor.concat dim(3) %expanded, %expanded_1 : (tensor<2x10x16x1xf16>, tensor<2x10x16x1xf16>) -> tensor<2x10x16x2xf16>
    %collapsed = tensor.collapse_shape %concat [[0], [1], [2, 3]] : tensor<2x10x16x2xf16> into tensor<2x10x32xf16>
    return %collapsed : tensor<2x10x32xf16>
  }
}
