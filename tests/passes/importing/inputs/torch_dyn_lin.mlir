#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<?x40xf16>, %arg1: tensor<32x40xf16>, %arg2: tensor<32xf16>, %arg3: tensor<?x32xf16>) -> tensor<?x32xf16> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f16
    %cst_1 = arith.constant 2.000000e+00 : f16
    %cst_2 = arith.constant 5.000000e-01 : f16
    %0 = tensor.empty() : tensor<40x32xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<32x40xf16>) outs(%0 : tensor<40x32xf16>) permutation = [1, 0] 
    %1 = tensor.empty() : tensor<32xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg2 : tensor<32xf16>) outs(%1 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %16 = arith.extf %in : f16 to f32
      linalg.yield %16 : f32
    } -> tensor<32xf32>
    %dim = tensor.dim %arg0, %c0 : tensor<?x40xf16>
    %3 = tensor.empty(%dim) : tensor<?x40xf32>
    %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x40xf16>) outs(%3 : tensor<?x40xf32>) {
    ^bb0(%in: f16, %out: f32):
      %16 = arith.extf %in : f16 to f32
      linalg.yield %16 : f32
    } -> tensor<?x40xf32>
    %5 = tensor.empty() : tensor<40x32xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<40x32xf16>) outs(%5 : tensor<40x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %16 = arith.extf %in : f16 to f32
      linalg.yield %16 : f32
    } -> tensor<40x32xf32>
    %7 = tensor.empty(%dim) : tensor<?x32xf32>
    %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<?x32xf32>) -> tensor<?x32xf32>
    %9 = linalg.matmul ins(%4, %6 : tensor<?x40xf32>, tensor<40x32xf32>) outs(%8 : tensor<?x32xf32>) -> tensor<?x32xf32>
    %10 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%9, %2 : tensor<?x32xf32>, tensor<32xf32>) outs(%7 : tensor<?x32xf32>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %16 = arith.addf %in, %in_4 : f32
      linalg.yield %16 : f32
    } -> tensor<?x32xf32>
    %11 = tensor.empty(%dim) : tensor<?x32xf16>
    %12 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<?x32xf32>) outs(%11 : tensor<?x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %16 = arith.truncf %in : f32 to f16
      linalg.yield %16 : f16
    } -> tensor<?x32xf16>
    %13 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%12 : tensor<?x32xf16>) outs(%11 : tensor<?x32xf16>) {
    ^bb0(%in: f16, %out: f16):
      %16 = math.sqrt %cst_1 : f16
      %17 = arith.divf %in, %16 : f16
      %18 = math.erf %17 : f16
      %19 = arith.addf %18, %cst_0 : f16
      %20 = arith.mulf %19, %cst_2 : f16
      %21 = arith.mulf %in, %20 : f16
      linalg.yield %21 : f16
    } -> tensor<?x32xf16>
    %dim_3 = tensor.dim %arg3, %c0 : tensor<?x32xf16>
    %14 = arith.cmpi eq, %dim, %dim_3 : index
    cf.assert %14, "mismatched size for broadcast"
    %15 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%13, %arg3 : tensor<?x32xf16>, tensor<?x32xf16>) outs(%11 : tensor<?x32xf16>) {
    ^bb0(%in: f16, %in_4: f16, %out: f16):
      %16 = arith.addf %in, %in_4 : f16
      linalg.yield %16 : f16
    } -> tensor<?x32xf16>
    return %15 : tensor<?x32xf16>
  }
}
