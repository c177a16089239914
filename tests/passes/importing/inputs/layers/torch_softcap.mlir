#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
module {
  func.func @main(%arg0: tensor<2x12x32xbf16>, %arg1: tensor<2x20x32xbf16>, %arg2: tensor<2x20x32xbf16>) -> tensor<2x12x32xbf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant 5.000000e+00 : bf16
    %0 = tensor.empty() : tensor<2x32x20xbf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<2x20x32xbf16>) outs(%0 : tensor<2x32x20xbf16>) permutation = [0, 2, 1] 
    %1 = tensor.empty() : tensor<2x12x20xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<2x12x20xf32>) -> tensor<2x12x20xf32>
    %3 = linalg.batch_matmul ins(%arg0, %transposed : tensor<2x12x32xbf16>, tensor<2x32x20xbf16>) outs(%2 : tensor<2x12x20xf32>) -> tensor<2x12x20xf32>
    %4 = tensor.empty() : tensor<2x12x20xbf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3 : tensor<2x12x20xf32>) outs(%4 : tensor<2x12x20xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %27 = arith.truncf %in : f32 to bf16
      linalg.yield %27 : bf16
    } -> tensor<2x12x20xbf16>
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%5 : tensor<2x12x20xbf16>) outs(%4 : tensor<2x12x20xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %27 = arith.divf %in, %cst_1 : bf16
      linalg.yield %27 : bf16
    } -> tensor<2x12x20xbf16>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<2x12x20xbf16>) outs(%4 : tensor<2x12x20xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %27 = math.tanh %in : bf16
      linalg.yield %27 : bf16
    } -> tensor<2x12x20xbf16>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7 : tensor<2x12x20xbf16>) outs(%4 : tensor<2x12x20xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %27 = arith.mulf %in, %cst_1 : bf16
      linalg.yield %27 : bf16
    } -> tensor<2x12x20xbf16>
    %9 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<2x12x20xbf16>) outs(%1 : tensor<2x12x20xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %27 = arith.extf %in : bf16 to f32
      linalg.yield %27 : f32
    } -> tensor<2x12x20xf32>
    %10 = tensor.empty() : tensor<2x12xi64>
    %11 = linalg.fill ins(%c0_i64 : i64) outs(%10 : tensor<2x12xi64>) -> tensor<2x12xi64>
    %12 = tensor.empty() : tensor<2x12xf32>
    %13 = linalg.fill ins(%cst_0 : f32) outs(%12 : tensor<2x12xf32>) -> tensor<2x12xf32>
    %14:2 = linalg.generic {indexing_maps = [#map, #map1, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%9 : tensor<2x12x20xf32>) outs(%13, %11 : tensor<2x12xf32>, tensor<2x12xi64>) {
    ^bb0(%in: f32, %out: f32, %out_2: i64):
      %27 = linalg.index 2 : index
      %28 = arith.index_cast %27 : index to i64
      %29 = arith.maximumf %in, %out : f32
      %30 = arith.cmpf ogt, %in, %out : f32
      %31 = arith.select %30, %28, %out_2 : i64
      linalg.yield %29, %31 : f32, i64
    } -> (tensor<2x12xf32>, tensor<2x12xi64>)
    %expanded = tensor.expand_shape %14#0 [[0], [1, 2]] output_shape [2, 12, 1] : tensor<2x12xf32> into tensor<2x12x1xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9, %expanded : tensor<2x12x20xf32>, tensor<2x12x1xf32>) outs(%1 : tensor<2x12x20xf32>) {
    ^bb0(%in: f32, %in_2: f32, %out: f32):
      %27 = arith.subf %in, %in_2 : f32
      linalg.yield %27 : f32
    } -> tensor<2x12x20xf32>
    %16 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<2x12x20xf32>) outs(%1 : tensor<2x12x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %27 = math.exp %in : f32
      linalg.yield %27 : f32
    } -> tensor<2x12x20xf32>
    %17 = tensor.empty() : tensor<2x12x1xf32>
    %18 = linalg.fill ins(%cst : f32) outs(%17 : tensor<2x12x1xf32>) -> tensor<2x12x1xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map2], iterator_types = ["parallel", "parallel", "reduction"]} ins(%16 : tensor<2x12x20xf32>) outs(%18 : tensor<2x12x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %27 = arith.addf %in, %out : f32
      linalg.yield %27 : f32
    } -> tensor<2x12x1xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%16, %19 : tensor<2x12x20xf32>, tensor<2x12x1xf32>) outs(%1 : tensor<2x12x20xf32>) {
    ^bb0(%in: f32, %in_2: f32, %out: f32):
      %27 = arith.divf %in, %in_2 : f32
      linalg.yield %27 : f32
    } -> tensor<2x12x20xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20 : tensor<2x12x20xf32>) outs(%4 : tensor<2x12x20xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %27 = arith.truncf %in : f32 to bf16
      linalg.yield %27 : bf16
    } -> tensor<2x12x20xbf16>
    %22 = tensor.empty() : tensor<2x12x32xf32>
    %23 = linalg.fill ins(%cst : f32) outs(%22 : tensor<2x12x32xf32>) -> tensor<2x12x32xf32>
    %24 = linalg.batch_matmul ins(%21, %arg2 : tensor<2x12x20xbf16>, tensor<2x20x32xbf16>) outs(%23 : tensor<2x12x32xf32>) -> tensor<2x12x32xf32>
    %25 = tensor.empty() : tensor<2x12x32xbf16>
    %26 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%24 : tensor<2x12x32xf32>) outs(%25 : tensor<2x12x32xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %27 = arith.truncf %in : f32 to bf16
      linalg.yield %27 : bf16
    } -> tensor<2x12x32xbf16>
    return %26 : tensor<2x12x32xbf16>
  }
}
