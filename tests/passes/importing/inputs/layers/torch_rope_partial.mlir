#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d1, d2)>
module {
  func.func @main(%arg0: tensor<2x10x40xbf16>, %arg1: tensor<10x16xbf16>, %arg2: tensor<10x16xbf16>) -> tensor<2x10x40xbf16> {
    %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [2, 10, 16] [1, 1, 1] : tensor<2x10x40xbf16> to tensor<2x10x16xbf16>
    %extracted_slice_0 = tensor.extract_slice %arg0[0, 0, 16] [2, 10, 24] [1, 1, 1] : tensor<2x10x40xbf16> to tensor<2x10x24xbf16>
    %0 = tensor.empty() : tensor<2x10x16xbf16>
    %1 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %arg1 : tensor<2x10x16xbf16>, tensor<10x16xbf16>) outs(%0 : tensor<2x10x16xbf16>) {
    ^bb0(%in: bf16, %in_4: bf16, %out: bf16):
      %6 = arith.mulf %in, %in_4 : bf16
      linalg.yield %6 : bf16
    } -> tensor<2x10x16xbf16>
    %extracted_slice_1 = tensor.extract_slice %extracted_slice[0, 0, 8] [2, 10, 8] [1, 1, 1] : tensor<2x10x16xbf16> to tensor<2x10x8xbf16>
    %2 = tensor.empty() : tensor<2x10x8xbf16>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice_1 : tensor<2x10x8xbf16>) outs(%2 : tensor<2x10x8xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %6 = arith.negf %in : bf16
      linalg.yield %6 : bf16
    } -> tensor<2x10x8xbf16>
    %extracted_slice_2 = tensor.extract_slice %extracted_slice[0, 0, 0] [2, 10, 8] [1, 1, 1] : tensor<2x10x16xbf16> to tensor<2x10x8xbf16>
    %concat = tensor.concat dim(2) %3, %extracted_slice_2 : (tensor<2x10x8xbf16>, tensor<2x10x8xbf16>) -> tensor<2x10x16xbf16>
    %4 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%concat, %arg2 : tensor<2x10x16xbf16>, tensor<10x16xbf16>) outs(%0 : tensor<2x10x16xbf16>) {
    ^bb0(%in: bf16, %in_4: bf16, %out: bf16):
      %6 = arith.mulf %in, %in_4 : bf16
      linalg.yield %6 : bf16
    } -> tensor<2x10x16xbf16>
    %5 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %4 : tensor<2x10x16xbf16>, tensor<2x10x16xbf16>) outs(%0 : tensor<2x10x16xbf16>) {
    ^bb0(%in: bf16, %in_4: bf16, %out: bf16):
      %6 = arith.addf %in, %in_4 : bf16
      linalg.yield %6 : bf16
    } -> tensor<2x10x16xbf16>
    %concat_3 = tensor.concat dim(2) %5, %extracted_slice_0 : (tensor<2x10x16xbf16>, tensor<2x10x24xbf16>) -> tensor<2x10x40xbf16>
    return %concat_3 : tensor<2x10x40xbf16>
  }
}
