#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d0, d1)>
#map3 = affine_map<(d0, d1) -> (d1)>
#map4 = affine_map<(d0, d1, d2) -> ()>
#map5 = affine_map<(d0) -> (d0)>
#map6 = affine_map<(d0) -> ()>
module {
  func.func @main(%arg0: tensor<4x5x24xf16>) -> tensor<5xf16> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0x7C00 : f16
    %cst_0 = arith.constant 0xFC00 : f16
    %0 = tensor.empty() : tensor<4x5xi64>
    %1 = linalg.fill ins(%c0_i64 : i64) outs(%0 : tensor<4x5xi64>) -> tensor<4x5xi64>
    %2 = tensor.empty() : tensor<4x5xf16>
    %3 = linalg.fill ins(%cst : f16) outs(%2 : tensor<4x5xf16>) -> tensor<4x5xf16>
    %4:2 = linalg.generic {indexing_maps = [#map, #map1, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0 : tensor<4x5x24xf16>) outs(%3, %1 : tensor<4x5xf16>, tensor<4x5xi64>) {
    ^bb0(%in: f16, %out: f16, %out_1: i64):
      %17 = linalg.index 2 : index
      %18 = arith.index_cast %17 : index to i64
      %19 = arith.minimumf %in, %out : f16
      %20 = arith.cmpf olt, %in, %out : f16
      %21 = arith.select %20, %18, %out_1 : i64
      linalg.yield %19, %21 : f16, i64
    } -> (tensor<4x5xf16>, tensor<4x5xi64>)
    %5 = tensor.empty() : tensor<5xi64>
    %6 = linalg.fill ins(%c0_i64 : i64) outs(%5 : tensor<5xi64>) -> tensor<5xi64>
    %7 = tensor.empty() : tensor<5xf16>
    %8 = linalg.fill ins(%cst : f16) outs(%7 : tensor<5xf16>) -> tensor<5xf16>
    %9:2 = linalg.generic {indexing_maps = [#map2, #map3, #map3], iterator_types = ["reduction", "parallel"]} ins(%4#0 : tensor<4x5xf16>) outs(%8, %6 : tensor<5xf16>, tensor<5xi64>) {
    ^bb0(%in: f16, %out: f16, %out_1: i64):
      %17 = linalg.index 0 : index
      %18 = arith.index_cast %17 : index to i64
      %19 = arith.minimumf %in, %out : f16
      %20 = arith.cmpf olt, %in, %out : f16
      %21 = arith.select %20, %18, %out_1 : i64
      linalg.yield %19, %21 : f16, i64
    } -> (tensor<5xf16>, tensor<5xi64>)
    %10 = tensor.empty() : tensor<f16>
    %11 = linalg.fill ins(%cst_0 : f16) outs(%10 : tensor<f16>) -> tensor<f16>
    %12 = linalg.generic {indexing_maps = [#map, #map4], iterator_types = ["reduction", "reduction", "reduction"]} ins(%arg0 : tensor<4x5x24xf16>) outs(%11 : tensor<f16>) {
    ^bb0(%in: f16, %out: f16):
      %17 = arith.maximumf %in, %out : f16
      linalg.yield %17 : f16
    } -> tensor<f16>
    %13 = linalg.generic {indexing_maps = [#map5, #map6, #map5], iterator_types = ["parallel"]} ins(%9#0, %12 : tensor<5xf16>, tensor<f16>) outs(%7 : tensor<5xf16>) {
    ^bb0(%in: f16, %in_1: f16, %out: f16):
      %17 = arith.addf %in, %in_1 : f16
      linalg.yield %17 : f16
    } -> tensor<5xf16>
    %14 = linalg.fill ins(%cst : f16) outs(%10 : tensor<f16>) -> tensor<f16>
    %15 = linalg.generic {indexing_maps = [#map, #map4], iterator_types = ["reduction", "reduction", "reduction"]} ins(%arg0 : tensor<4x5x24xf16>) outs(%14 : tensor<f16>) {
    ^bb0(%in: f16, %out: f16):
      %17 = arith.minimumf %in, %out : f16
      linalg.yield %17 : f16
    } -> tensor<f16>
    %16 = linalg.generic {indexing_maps = [#map5, #map6, #map5], iterator_types = ["parallel"]} ins(%13, %15 : tensor<5xf16>, tensor<f16>) outs(%7 : tensor<5xf16>) {
    ^bb0(%in: f16, %in_1: f16, %out: f16):
      %17 = arith.subf %in, %in_1 : f16
      linalg.yield %17 : f16
    } -> tensor<5xf16>
    return %16 : tensor<5xf16>
  }
}
