#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
#map3 = affine_map<(d0) -> (d0)>
module {
  func.func @main(%arg0: tensor<12x20xf32>) -> tensor<20xf32> {
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 1.100000e+01 : f64
    %cst_1 = arith.constant 1.200000e+01 : f64
    %0 = tensor.empty() : tensor<12x20xf64>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<12x20xf32>) outs(%0 : tensor<12x20xf64>) {
    ^bb0(%in: f32, %out: f64):
      %16 = arith.extf %in : f32 to f64
      linalg.yield %16 : f64
    } -> tensor<12x20xf64>
    %2 = tensor.empty() : tensor<1x20xf64>
    %3 = linalg.fill ins(%cst : f64) outs(%2 : tensor<1x20xf64>) -> tensor<1x20xf64>
    %4 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["reduction", "parallel"]} ins(%1 : tensor<12x20xf64>) outs(%3 : tensor<1x20xf64>) {
    ^bb0(%in: f64, %out: f64):
      %16 = arith.addf %in, %out : f64
      linalg.yield %16 : f64
    } -> tensor<1x20xf64>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%4 : tensor<1x20xf64>) outs(%2 : tensor<1x20xf64>) {
    ^bb0(%in: f64, %out: f64):
      %16 = arith.divf %in, %cst_1 : f64
      linalg.yield %16 : f64
    } -> tensor<1x20xf64>
    %6 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%1, %5 : tensor<12x20xf64>, tensor<1x20xf64>) outs(%0 : tensor<12x20xf64>) {
    ^bb0(%in: f64, %in_2: f64, %out: f64):
      %16 = arith.subf %in, %in_2 : f64
      linalg.yield %16 : f64
    } -> tensor<12x20xf64>
    %7 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel"]} ins(%6, %6 : tensor<12x20xf64>, tensor<12x20xf64>) outs(%0 : tensor<12x20xf64>) {
    ^bb0(%in: f64, %in_2: f64, %out: f64):
      %16 = arith.mulf %in, %in_2 : f64
      linalg.yield %16 : f64
    } -> tensor<12x20xf64>
    %8 = tensor.empty() : tensor<20xf64>
    %9 = linalg.fill ins(%cst : f64) outs(%8 : tensor<20xf64>) -> tensor<20xf64>
    %10 = linalg.generic {indexing_maps = [#map, #map2], iterator_types = ["reduction", "parallel"]} ins(%7 : tensor<12x20xf64>) outs(%9 : tensor<20xf64>) {
    ^bb0(%in: f64, %out: f64):
      %16 = arith.addf %in, %out : f64
      linalg.yield %16 : f64
    } -> tensor<20xf64>
    %11 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%10 : tensor<20xf64>) outs(%8 : tensor<20xf64>) {
    ^bb0(%in: f64, %out: f64):
      %16 = arith.divf %in, %cst_0 : f64
      linalg.yield %16 : f64
    } -> tensor<20xf64>
    %12 = tensor.empty() : tensor<20xf32>
    %13 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%11 : tensor<20xf64>) outs(%12 : tensor<20xf32>) {
    ^bb0(%in: f64, %out: f32):
      %16 = arith.truncf %in : f64 to f32
      linalg.yield %16 : f32
    } -> tensor<20xf32>
    %14 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%13 : tensor<20xf32>) outs(%12 : tensor<20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %16 = math.sqrt %in : f32
      linalg.yield %16 : f32
    } -> tensor<20xf32>
    %15 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel"]} ins(%13, %14 : tensor<20xf32>, tensor<20xf32>) outs(%12 : tensor<20xf32>) {
    ^bb0(%in: f32, %in_2: f32, %out: f32):
      %16 = arith.addf %in, %in_2 : f32
      linalg.yield %16 : f32
    } -> tensor<20xf32>
    return %15 : tensor<20xf32>
  }
}
