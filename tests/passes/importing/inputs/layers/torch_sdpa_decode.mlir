#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d3, d4)>
#map2 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x4x1x32xbf16>, %arg1: tensor<2x1x40x32xbf16>, %arg2: tensor<2x1x40x16xbf16>) -> tensor<2x4x1x16xbf16> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<2x4x1x40xf32>
    %cst_2 = arith.constant 0xFFF0000000000000 : f64
    %cst_3 = arith.constant 0.42044820762685725 : f64
    %0 = tensor.empty() : tensor<2x4x1x32xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x4x1x32xbf16>) outs(%0 : tensor<2x4x1x32xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %39 = arith.extf %in : bf16 to f32
      linalg.yield %39 : f32
    } -> tensor<2x4x1x32xf32>
    %2 = tensor.empty() : tensor<2x1x40x32xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x1x40x32xbf16>) outs(%2 : tensor<2x1x40x32xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %39 = arith.extf %in : bf16 to f32
      linalg.yield %39 : f32
    } -> tensor<2x1x40x32xf32>
    %4 = tensor.empty() : tensor<2x1x40x16xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x1x40x16xbf16>) outs(%4 : tensor<2x1x40x16xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %39 = arith.extf %in : bf16 to f32
      linalg.yield %39 : f32
    } -> tensor<2x1x40x16xf32>
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<2x4x1x32xf32>) outs(%0 : tensor<2x4x1x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = arith.truncf %cst_3 : f64 to f32
      %40 = arith.mulf %in, %39 : f32
      linalg.yield %40 : f32
    } -> tensor<2x4x1x32xf32>
    %7 = tensor.empty() : tensor<2x1x4x40x32xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%3 : tensor<2x1x40x32xf32>) outs(%7 : tensor<2x1x4x40x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x1x4x40x32xf32>
    %collapsed = tensor.collapse_shape %8 [[0], [1, 2], [3], [4]] : tensor<2x1x4x40x32xf32> into tensor<2x4x40x32xf32>
    %9 = tensor.empty() : tensor<2x1x4x40x16xf32>
    %10 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%5 : tensor<2x1x40x16xf32>) outs(%9 : tensor<2x1x4x40x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x1x4x40x16xf32>
    %11 = tensor.empty() : tensor<2x4x32x40xf32>
    %transposed = linalg.transpose ins(%collapsed : tensor<2x4x40x32xf32>) outs(%11 : tensor<2x4x32x40xf32>) permutation = [0, 1, 3, 2] 
    %12 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<2x4x32x40xf32>) outs(%11 : tensor<2x4x32x40xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = arith.truncf %cst_3 : f64 to f32
      %40 = arith.mulf %in, %39 : f32
      linalg.yield %40 : f32
    } -> tensor<2x4x32x40xf32>
    %collapsed_4 = tensor.collapse_shape %6 [[0, 1], [2], [3]] : tensor<2x4x1x32xf32> into tensor<8x1x32xf32>
    %collapsed_5 = tensor.collapse_shape %12 [[0, 1], [2], [3]] : tensor<2x4x32x40xf32> into tensor<8x32x40xf32>
    %13 = tensor.empty() : tensor<8x1x40xf32>
    %14 = linalg.fill ins(%cst : f32) outs(%13 : tensor<8x1x40xf32>) -> tensor<8x1x40xf32>
    %15 = linalg.batch_matmul ins(%collapsed_4, %collapsed_5 : tensor<8x1x32xf32>, tensor<8x32x40xf32>) outs(%14 : tensor<8x1x40xf32>) -> tensor<8x1x40xf32>
    %expanded = tensor.expand_shape %15 [[0, 1], [2], [3]] output_shape [2, 4, 1, 40] : tensor<8x1x40xf32> into tensor<2x4x1x40xf32>
    %16 = tensor.empty() : tensor<2x4x1xi64>
    %17 = linalg.fill ins(%c0_i64 : i64) outs(%16 : tensor<2x4x1xi64>) -> tensor<2x4x1xi64>
    %18 = tensor.empty() : tensor<2x4x1xf32>
    %19 = linalg.fill ins(%cst_0 : f32) outs(%18 : tensor<2x4x1xf32>) -> tensor<2x4x1xf32>
    %20:2 = linalg.generic {indexing_maps = [#map, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%expanded : tensor<2x4x1x40xf32>) outs(%19, %17 : tensor<2x4x1xf32>, tensor<2x4x1xi64>) {
    ^bb0(%in: f32, %out: f32, %out_10: i64):
      %39 = linalg.index 3 : index
      %40 = arith.index_cast %39 : index to i64
      %41 = arith.maximumf %in, %out : f32
      %42 = arith.cmpf ogt, %in, %out : f32
      %43 = arith.select %42, %40, %out_10 : i64
      linalg.yield %41, %43 : f32, i64
    } -> (tensor<2x4x1xf32>, tensor<2x4x1xi64>)
    %expanded_6 = tensor.expand_shape %20#0 [[0], [1], [2, 3]] output_shape [2, 4, 1, 1] : tensor<2x4x1xf32> into tensor<2x4x1x1xf32>
    %21 = tensor.empty() : tensor<2x4x1x40xf32>
    %22 = linalg.generic {indexing_maps = [#map, #map4, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_6 : tensor<2x4x1x40xf32>, tensor<2x4x1x1xf32>) outs(%21 : tensor<2x4x1x40xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %39 = arith.subf %in, %in_10 : f32
      linalg.yield %39 : f32
    } -> tensor<2x4x1x40xf32>
    %23 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<2x4x1x40xf32>) outs(%21 : tensor<2x4x1x40xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = math.exp %in : f32
      linalg.yield %39 : f32
    } -> tensor<2x4x1x40xf32>
    %24 = tensor.empty() : tensor<2x4x1x1xf32>
    %25 = linalg.fill ins(%cst : f32) outs(%24 : tensor<2x4x1x1xf32>) -> tensor<2x4x1x1xf32>
    %26 = linalg.generic {indexing_maps = [#map, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%23 : tensor<2x4x1x40xf32>) outs(%25 : tensor<2x4x1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = arith.addf %in, %out : f32
      linalg.yield %39 : f32
    } -> tensor<2x4x1x1xf32>
    %27 = linalg.generic {indexing_maps = [#map, #map4, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23, %26 : tensor<2x4x1x40xf32>, tensor<2x4x1x1xf32>) outs(%21 : tensor<2x4x1x40xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %39 = arith.divf %in, %in_10 : f32
      linalg.yield %39 : f32
    } -> tensor<2x4x1x40xf32>
    %28 = tensor.empty() : tensor<2x4x1x40xi1>
    %29 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x4x1x40xf32>) outs(%28 : tensor<2x4x1x40xi1>) {
    ^bb0(%in: f32, %out: i1):
      %39 = arith.extf %in : f32 to f64
      %40 = arith.cmpf oeq, %39, %cst_2 : f64
      linalg.yield %40 : i1
    } -> tensor<2x4x1x40xi1>
    %30 = tensor.empty() : tensor<2x4x1x1xi1>
    %31 = linalg.fill ins(%true : i1) outs(%30 : tensor<2x4x1x1xi1>) -> tensor<2x4x1x1xi1>
    %32 = linalg.generic {indexing_maps = [#map, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%29 : tensor<2x4x1x40xi1>) outs(%31 : tensor<2x4x1x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %39 = arith.andi %in, %out : i1
      linalg.yield %39 : i1
    } -> tensor<2x4x1x1xi1>
    %33 = linalg.generic {indexing_maps = [#map4, #map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32, %cst_1, %27 : tensor<2x4x1x1xi1>, tensor<2x4x1x40xf32>, tensor<2x4x1x40xf32>) outs(%21 : tensor<2x4x1x40xf32>) {
    ^bb0(%in: i1, %in_10: f32, %in_11: f32, %out: f32):
      %39 = arith.select %in, %in_10, %in_11 : f32
      linalg.yield %39 : f32
    } -> tensor<2x4x1x40xf32>
    %collapsed_7 = tensor.collapse_shape %33 [[0, 1], [2], [3]] : tensor<2x4x1x40xf32> into tensor<8x1x40xf32>
    %collapsed_8 = tensor.collapse_shape %10 [[0, 1, 2], [3], [4]] : tensor<2x1x4x40x16xf32> into tensor<8x40x16xf32>
    %34 = tensor.empty() : tensor<8x1x16xf32>
    %35 = linalg.fill ins(%cst : f32) outs(%34 : tensor<8x1x16xf32>) -> tensor<8x1x16xf32>
    %36 = linalg.batch_matmul ins(%collapsed_7, %collapsed_8 : tensor<8x1x40xf32>, tensor<8x40x16xf32>) outs(%35 : tensor<8x1x16xf32>) -> tensor<8x1x16xf32>
    %expanded_9 = tensor.expand_shape %36 [[0, 1], [2], [3]] output_shape [2, 4, 1, 16] : tensor<8x1x16xf32> into tensor<2x4x1x16xf32>
    %37 = tensor.empty() : tensor<2x4x1x16xbf16>
    %38 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9 : tensor<2x4x1x16xf32>) outs(%37 : tensor<2x4x1x16xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %39 = arith.truncf %in : f32 to bf16
      linalg.yield %39 : bf16
    } -> tensor<2x4x1x16xbf16>
    return %38 : tensor<2x4x1x16xbf16>
  }
}
