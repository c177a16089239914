#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> ()>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x2x12x32xf16>, %arg1: tensor<2x2x20x32xf16>, %arg2: tensor<2x2x20x32xf16>, %arg3: tensor<12x20xf16>) -> tensor<2x2x12x32xf16> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<2x2x12x20xf32>
    %cst_2 = arith.constant dense<0.000000e+00> : tensor<f16>
    %cst_3 = arith.constant dense<0xFC00> : tensor<f16>
    %cst_4 = arith.constant 0.42044820762685725 : f64
    %cst_5 = arith.constant 0xFFF0000000000000 : f64
    %cst_6 = arith.constant 0.000000e+00 : f16
    %0 = tensor.empty() : tensor<12x20xi1>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%arg3 : tensor<12x20xf16>) outs(%0 : tensor<12x20xi1>) {
    ^bb0(%in: f16, %out: i1):
      %39 = arith.cmpf ogt, %in, %cst_6 : f16
      linalg.yield %39 : i1
    } -> tensor<12x20xi1>
    %2 = tensor.empty() : tensor<12x20xf16>
    %3 = linalg.generic {indexing_maps = [#map, #map1, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%1, %cst_2, %cst_3 : tensor<12x20xi1>, tensor<f16>, tensor<f16>) outs(%2 : tensor<12x20xf16>) {
    ^bb0(%in: i1, %in_12: f16, %in_13: f16, %out: f16):
      %39 = arith.select %in, %in_12, %in_13 : f16
      linalg.yield %39 : f16
    } -> tensor<12x20xf16>
    %4 = tensor.empty() : tensor<2x2x12x32xf32>
    %5 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x2x12x32xf16>) outs(%4 : tensor<2x2x12x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %39 = arith.extf %in : f16 to f32
      linalg.yield %39 : f32
    } -> tensor<2x2x12x32xf32>
    %6 = tensor.empty() : tensor<2x2x20x32xf32>
    %7 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x2x20x32xf16>) outs(%6 : tensor<2x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %39 = arith.extf %in : f16 to f32
      linalg.yield %39 : f32
    } -> tensor<2x2x20x32xf32>
    %8 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x2x20x32xf16>) outs(%6 : tensor<2x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %39 = arith.extf %in : f16 to f32
      linalg.yield %39 : f32
    } -> tensor<2x2x20x32xf32>
    %9 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%5 : tensor<2x2x12x32xf32>) outs(%4 : tensor<2x2x12x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = arith.truncf %cst_4 : f64 to f32
      %40 = arith.mulf %in, %39 : f32
      linalg.yield %40 : f32
    } -> tensor<2x2x12x32xf32>
    %10 = tensor.empty() : tensor<2x2x32x20xf32>
    %transposed = linalg.transpose ins(%7 : tensor<2x2x20x32xf32>) outs(%10 : tensor<2x2x32x20xf32>) permutation = [0, 1, 3, 2] 
    %11 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<2x2x32x20xf32>) outs(%10 : tensor<2x2x32x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = arith.truncf %cst_4 : f64 to f32
      %40 = arith.mulf %in, %39 : f32
      linalg.yield %40 : f32
    } -> tensor<2x2x32x20xf32>
    %collapsed = tensor.collapse_shape %9 [[0, 1], [2], [3]] : tensor<2x2x12x32xf32> into tensor<4x12x32xf32>
    %collapsed_7 = tensor.collapse_shape %11 [[0, 1], [2], [3]] : tensor<2x2x32x20xf32> into tensor<4x32x20xf32>
    %12 = tensor.empty() : tensor<4x12x20xf32>
    %13 = linalg.fill ins(%cst : f32) outs(%12 : tensor<4x12x20xf32>) -> tensor<4x12x20xf32>
    %14 = linalg.batch_matmul ins(%collapsed, %collapsed_7 : tensor<4x12x32xf32>, tensor<4x32x20xf32>) outs(%13 : tensor<4x12x20xf32>) -> tensor<4x12x20xf32>
    %expanded = tensor.expand_shape %14 [[0, 1], [2], [3]] output_shape [2, 2, 12, 20] : tensor<4x12x20xf32> into tensor<2x2x12x20xf32>
    %15 = tensor.empty() : tensor<2x2x12x20xf32>
    %16 = linalg.generic {indexing_maps = [#map2, #map3, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %3 : tensor<2x2x12x20xf32>, tensor<12x20xf16>) outs(%15 : tensor<2x2x12x20xf32>) {
    ^bb0(%in: f32, %in_12: f16, %out: f32):
      %39 = arith.extf %in_12 : f16 to f32
      %40 = arith.addf %in, %39 : f32
      linalg.yield %40 : f32
    } -> tensor<2x2x12x20xf32>
    %17 = tensor.empty() : tensor<2x2x12xi64>
    %18 = linalg.fill ins(%c0_i64 : i64) outs(%17 : tensor<2x2x12xi64>) -> tensor<2x2x12xi64>
    %19 = tensor.empty() : tensor<2x2x12xf32>
    %20 = linalg.fill ins(%cst_0 : f32) outs(%19 : tensor<2x2x12xf32>) -> tensor<2x2x12xf32>
    %21:2 = linalg.generic {indexing_maps = [#map2, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%16 : tensor<2x2x12x20xf32>) outs(%20, %18 : tensor<2x2x12xf32>, tensor<2x2x12xi64>) {
    ^bb0(%in: f32, %out: f32, %out_12: i64):
      %39 = linalg.index 3 : index
      %40 = arith.index_cast %39 : index to i64
      %41 = arith.maximumf %in, %out : f32
      %42 = arith.cmpf ogt, %in, %out : f32
      %43 = arith.select %42, %40, %out_12 : i64
      linalg.yield %41, %43 : f32, i64
    } -> (tensor<2x2x12xf32>, tensor<2x2x12xi64>)
    %expanded_8 = tensor.expand_shape %21#0 [[0], [1], [2, 3]] output_shape [2, 2, 12, 1] : tensor<2x2x12xf32> into tensor<2x2x12x1xf32>
    %22 = linalg.generic {indexing_maps = [#map2, #map5, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%16, %expanded_8 : tensor<2x2x12x20xf32>, tensor<2x2x12x1xf32>) outs(%15 : tensor<2x2x12x20xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %39 = arith.subf %in, %in_12 : f32
      linalg.yield %39 : f32
    } -> tensor<2x2x12x20xf32>
    %23 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<2x2x12x20xf32>) outs(%15 : tensor<2x2x12x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = math.exp %in : f32
      linalg.yield %39 : f32
    } -> tensor<2x2x12x20xf32>
    %24 = tensor.empty() : tensor<2x2x12x1xf32>
    %25 = linalg.fill ins(%cst : f32) outs(%24 : tensor<2x2x12x1xf32>) -> tensor<2x2x12x1xf32>
    %26 = linalg.generic {indexing_maps = [#map2, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%23 : tensor<2x2x12x20xf32>) outs(%25 : tensor<2x2x12x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %39 = arith.addf %in, %out : f32
      linalg.yield %39 : f32
    } -> tensor<2x2x12x1xf32>
    %27 = linalg.generic {indexing_maps = [#map2, #map5, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23, %26 : tensor<2x2x12x20xf32>, tensor<2x2x12x1xf32>) outs(%15 : tensor<2x2x12x20xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %39 = arith.divf %in, %in_12 : f32
      linalg.yield %39 : f32
    } -> tensor<2x2x12x20xf32>
    %28 = tensor.empty() : tensor<2x2x12x20xi1>
    %29 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%16 : tensor<2x2x12x20xf32>) outs(%28 : tensor<2x2x12x20xi1>) {
    ^bb0(%in: f32, %out: i1):
      %39 = arith.extf %in : f32 to f64
      %40 = arith.cmpf oeq, %39, %cst_5 : f64
      linalg.yield %40 : i1
    } -> tensor<2x2x12x20xi1>
    %30 = tensor.empty() : tensor<2x2x12x1xi1>
    %31 = linalg.fill ins(%true : i1) outs(%30 : tensor<2x2x12x1xi1>) -> tensor<2x2x12x1xi1>
    %32 = linalg.generic {indexing_maps = [#map2, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%29 : tensor<2x2x12x20xi1>) outs(%31 : tensor<2x2x12x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %39 = arith.andi %in, %out : i1
      linalg.yield %39 : i1
    } -> tensor<2x2x12x1xi1>
    %33 = linalg.generic {indexing_maps = [#map5, #map2, #map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32, %cst_1, %27 : tensor<2x2x12x1xi1>, tensor<2x2x12x20xf32>, tensor<2x2x12x20xf32>) outs(%15 : tensor<2x2x12x20xf32>) {
    ^bb0(%in: i1, %in_12: f32, %in_13: f32, %out: f32):
      %39 = arith.select %in, %in_12, %in_13 : f32
      linalg.yield %39 : f32
    } -> tensor<2x2x12x20xf32>
    %collapsed_9 = tensor.collapse_shape %33 [[0, 1], [2], [3]] : tensor<2x2x12x20xf32> into tensor<4x12x20xf32>
    %collapsed_10 = tensor.collapse_shape %8 [[0, 1], [2], [3]] : tensor<2x2x20x32xf32> into tensor<4x20x32xf32>
    %34 = tensor.empty() : tensor<4x12x32xf32>
    %35 = linalg.fill ins(%cst : f32) outs(%34 : tensor<4x12x32xf32>) -> tensor<4x12x32xf32>
    %36 = linalg.batch_matmul ins(%collapsed_9, %collapsed_10 : tensor<4x12x20xf32>, tensor<4x20x32xf32>) outs(%35 : tensor<4x12x32xf32>) -> tensor<4x12x32xf32>
    %expanded_11 = tensor.expand_shape %36 [[0, 1], [2], [3]] output_shape [2, 2, 12, 32] : tensor<4x12x32xf32> into tensor<2x2x12x32xf32>
    %37 = tensor.empty() : tensor<2x2x12x32xf16>
    %38 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_11 : tensor<2x2x12x32xf32>) outs(%37 : tensor<2x2x12x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %39 = arith.truncf %in : f32 to f16
      linalg.yield %39 : f16
    } -> tensor<2x2x12x32xf16>
    return %38 : tensor<2x2x12x32xf16>
  }
}
