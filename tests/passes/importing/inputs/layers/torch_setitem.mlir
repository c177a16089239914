#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d1, d2)>
module {
  func.func @main(%arg0: tensor<3x10x32xf16>, %arg1: tensor<10x16xf16>) -> tensor<3x10x32xf16> {
    %0 = tensor.empty() : tensor<3x10x32xf16>
    %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [3, 10, 16] [1, 1, 2] : tensor<3x10x32xf16> to tensor<3x10x16xf16>
    %1 = tensor.empty() : tensor<3x10x16xf16>
    %2 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %arg1 : tensor<3x10x16xf16>, tensor<10x16xf16>) outs(%1 : tensor<3x10x16xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %4 = arith.mulf %in, %in_2 : f16
      linalg.yield %4 : f16
    } -> tensor<3x10x16xf16>
    %inserted_slice = tensor.insert_slice %2 into %0[0, 0, 0] [3, 10, 16] [1, 1, 2] : tensor<3x10x16xf16> into tensor<3x10x32xf16>
    %extracted_slice_0 = tensor.extract_slice %arg0[0, 0, 1] [3, 10, 16] [1, 1, 2] : tensor<3x10x32xf16> to tensor<3x10x16xf16>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice_0 : tensor<3x10x16xf16>) outs(%1 : tensor<3x10x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      %4 = arith.negf %in : f16
      linalg.yield %4 : f16
    } -> tensor<3x10x16xf16>
    %inserted_slice_1 = tensor.insert_slice %3 into %inserted_slice[0, 0, 1] [3, 10, 16] [1, 1, 2] : tensor<3x10x16xf16> into tensor<3x10x32xf16>
    return %inserted_slice_1 : tensor<3x10x32xf16>
  }
}
