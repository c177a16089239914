#map = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<?x40xf16>, %arg1: tensor<64x40xf16>) -> tensor<?x32xf16> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %0 = tensor.empty() : tensor<40x64xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<64x40xf16>) outs(%0 : tensor<40x64xf16>) permutation = [1, 0] 
    %dim = tensor.dim %arg0, %c0 : tensor<?x40xf16>
    %1 = tensor.empty(%dim) : tensor<?x64xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?x64xf32>) -> tensor<?x64xf32>
    %3 = linalg.matmul ins(%arg0, %transposed : tensor<?x40xf16>, tensor<40x64xf16>) outs(%2 : tensor<?x64xf32>) -> tensor<?x64xf32>
    %4 = tensor.empty(%dim) : tensor<?x64xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<?x64xf32>) outs(%4 : tensor<?x64xf16>) {
    ^bb0(%in: f32, %out: f16):
      %13 = arith.truncf %in : f32 to f16
      linalg.yield %13 : f16
    } -> tensor<?x64xf16>
    %extracted_slice = tensor.extract_slice %5[0, 0] [%dim, 32] [1, 1] : tensor<?x64xf16> to tensor<?x32xf16>
    %extracted_slice_1 = tensor.extract_slice %5[0, 32] [%dim, 32] [1, 1] : tensor<?x64xf16> to tensor<?x32xf16>
    %6 = tensor.empty(%dim) : tensor<?x32xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice : tensor<?x32xf16>) outs(%6 : tensor<?x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %13 = arith.extf %in : f16 to f32
      linalg.yield %13 : f32
    } -> tensor<?x32xf32>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%7 : tensor<?x32xf32>) outs(%6 : tensor<?x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %13 = arith.negf %in : f32
      %14 = math.exp %13 : f32
      %15 = arith.addf %14, %cst_0 : f32
      %16 = arith.divf %cst_0, %15 : f32
      linalg.yield %16 : f32
    } -> tensor<?x32xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel"]} ins(%7, %8 : tensor<?x32xf32>, tensor<?x32xf32>) outs(%6 : tensor<?x32xf32>) {
    ^bb0(%in: f32, %in_2: f32, %out: f32):
      %13 = arith.mulf %in, %in_2 : f32
      linalg.yield %13 : f32
    } -> tensor<?x32xf32>
    %10 = tensor.empty(%dim) : tensor<?x32xf16>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%9 : tensor<?x32xf32>) outs(%10 : tensor<?x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %13 = arith.truncf %in : f32 to f16
      linalg.yield %13 : f16
    } -> tensor<?x32xf16>
    %12 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel"]} ins(%11, %extracted_slice_1 : tensor<?x32xf16>, tensor<?x32xf16>) outs(%10 : tensor<?x32xf16>) {
    ^bb0(%in: f16, %in_2: f16, %out: f16):
      %13 = arith.mulf %in, %in_2 : f16
      linalg.yield %13 : f16
    } -> tensor<?x32xf16>
    return %12 : tensor<?x32xf16>
  }
}
