#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0, d1) -> (0, d1)>
#map3 = affine_map<(d0, d1) -> (d0, 0)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> ()>
#map6 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<1x2x12x32xf16>, %arg1: tensor<1x2x20x32xf16>, %arg2: tensor<1x2x20x32xf16>) -> tensor<1x2x12x32xf16> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<1x2x12x20xf32>
    %cst_2 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_3 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_4 = arith.constant dense<true> : tensor<12x20xi1>
    %cst_5 = arith.constant 0xFFF0000000000000 : f64
    %cst_6 = arith.constant 0.42044820762685725 : f64
    %0 = tensor.empty() : tensor<1x2x12x32xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<1x2x12x32xf16>) outs(%0 : tensor<1x2x12x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %46 = arith.extf %in : f16 to f32
      linalg.yield %46 : f32
    } -> tensor<1x2x12x32xf32>
    %2 = tensor.empty() : tensor<1x2x20x32xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<1x2x20x32xf16>) outs(%2 : tensor<1x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %46 = arith.extf %in : f16 to f32
      linalg.yield %46 : f32
    } -> tensor<1x2x20x32xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<1x2x20x32xf16>) outs(%2 : tensor<1x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %46 = arith.extf %in : f16 to f32
      linalg.yield %46 : f32
    } -> tensor<1x2x20x32xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<1x2x12x32xf32>) outs(%0 : tensor<1x2x12x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %46 = arith.truncf %cst_6 : f64 to f32
      %47 = arith.mulf %in, %46 : f32
      linalg.yield %47 : f32
    } -> tensor<1x2x12x32xf32>
    %6 = tensor.empty() : tensor<20xi64>
    %7 = linalg.generic {indexing_maps = [#map1], iterator_types = ["parallel"]} outs(%6 : tensor<20xi64>) {
    ^bb0(%out: i64):
      %46 = linalg.index 0 : index
      %47 = arith.index_cast %46 : index to i64
      linalg.yield %47 : i64
    } -> tensor<20xi64>
    %expanded = tensor.expand_shape %7 [[0, 1]] output_shape [1, 20] : tensor<20xi64> into tensor<1x20xi64>
    %8 = tensor.empty() : tensor<12xi64>
    %9 = linalg.generic {indexing_maps = [#map1], iterator_types = ["parallel"]} outs(%8 : tensor<12xi64>) {
    ^bb0(%out: i64):
      %46 = linalg.index 0 : index
      %47 = arith.index_cast %46 : index to i64
      linalg.yield %47 : i64
    } -> tensor<12xi64>
    %expanded_7 = tensor.expand_shape %9 [[0, 1]] output_shape [12, 1] : tensor<12xi64> into tensor<12x1xi64>
    %10 = tensor.empty() : tensor<12x20xi64>
    %11 = linalg.generic {indexing_maps = [#map2, #map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%expanded, %expanded_7 : tensor<1x20xi64>, tensor<12x1xi64>) outs(%10 : tensor<12x20xi64>) {
    ^bb0(%in: i64, %in_14: i64, %out: i64):
      %46 = arith.subi %in, %in_14 : i64
      linalg.yield %46 : i64
    } -> tensor<12x20xi64>
    %12 = tensor.empty() : tensor<12x20xi1>
    %13 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%11 : tensor<12x20xi64>) outs(%12 : tensor<12x20xi1>) {
    ^bb0(%in: i64, %out: i1):
      %46 = arith.cmpi sle, %in, %c0_i64 : i64
      linalg.yield %46 : i1
    } -> tensor<12x20xi1>
    %14 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%13, %cst_4 : tensor<12x20xi1>, tensor<12x20xi1>) outs(%12 : tensor<12x20xi1>) {
    ^bb0(%in: i1, %in_14: i1, %out: i1):
      %46 = arith.andi %in, %in_14 : i1
      linalg.yield %46 : i1
    } -> tensor<12x20xi1>
    %15 = tensor.empty() : tensor<12x20xf32>
    %16 = linalg.generic {indexing_maps = [#map4, #map5, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%14, %cst_2, %cst_3 : tensor<12x20xi1>, tensor<f32>, tensor<f32>) outs(%15 : tensor<12x20xf32>) {
    ^bb0(%in: i1, %in_14: f32, %in_15: f32, %out: f32):
      %46 = arith.select %in, %in_14, %in_15 : f32
      linalg.yield %46 : f32
    } -> tensor<12x20xf32>
    %17 = tensor.empty() : tensor<1x2x32x20xf32>
    %transposed = linalg.transpose ins(%3 : tensor<1x2x20x32xf32>) outs(%17 : tensor<1x2x32x20xf32>) permutation = [0, 1, 3, 2] 
    %18 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<1x2x32x20xf32>) outs(%17 : tensor<1x2x32x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %46 = arith.truncf %cst_6 : f64 to f32
      %47 = arith.mulf %in, %46 : f32
      linalg.yield %47 : f32
    } -> tensor<1x2x32x20xf32>
    %collapsed = tensor.collapse_shape %5 [[0, 1], [2], [3]] : tensor<1x2x12x32xf32> into tensor<2x12x32xf32>
    %collapsed_8 = tensor.collapse_shape %18 [[0, 1], [2], [3]] : tensor<1x2x32x20xf32> into tensor<2x32x20xf32>
    %19 = tensor.empty() : tensor<2x12x20xf32>
    %20 = linalg.fill ins(%cst : f32) outs(%19 : tensor<2x12x20xf32>) -> tensor<2x12x20xf32>
    %21 = linalg.batch_matmul ins(%collapsed, %collapsed_8 : tensor<2x12x32xf32>, tensor<2x32x20xf32>) outs(%20 : tensor<2x12x20xf32>) -> tensor<2x12x20xf32>
    %expanded_9 = tensor.expand_shape %21 [[0, 1], [2], [3]] output_shape [1, 2, 12, 20] : tensor<2x12x20xf32> into tensor<1x2x12x20xf32>
    %22 = tensor.empty() : tensor<1x2x12x20xf32>
    %23 = linalg.generic {indexing_maps = [#map, #map6, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9, %16 : tensor<1x2x12x20xf32>, tensor<12x20xf32>) outs(%22 : tensor<1x2x12x20xf32>) {
    ^bb0(%in: f32, %in_14: f32, %out: f32):
      %46 = arith.addf %in, %in_14 : f32
      linalg.yield %46 : f32
    } -> tensor<1x2x12x20xf32>
    %24 = tensor.empty() : tensor<1x2x12xi64>
    %25 = linalg.fill ins(%c0_i64 : i64) outs(%24 : tensor<1x2x12xi64>) -> tensor<1x2x12xi64>
    %26 = tensor.empty() : tensor<1x2x12xf32>
    %27 = linalg.fill ins(%cst_0 : f32) outs(%26 : tensor<1x2x12xf32>) -> tensor<1x2x12xf32>
    %28:2 = linalg.generic {indexing_maps = [#map, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%23 : tensor<1x2x12x20xf32>) outs(%27, %25 : tensor<1x2x12xf32>, tensor<1x2x12xi64>) {
    ^bb0(%in: f32, %out: f32, %out_14: i64):
      %46 = linalg.index 3 : index
      %47 = arith.index_cast %46 : index to i64
      %48 = arith.maximumf %in, %out : f32
      %49 = arith.cmpf ogt, %in, %out : f32
      %50 = arith.select %49, %47, %out_14 : i64
      linalg.yield %48, %50 : f32, i64
    } -> (tensor<1x2x12xf32>, tensor<1x2x12xi64>)
    %expanded_10 = tensor.expand_shape %28#0 [[0], [1], [2, 3]] output_shape [1, 2, 12, 1] : tensor<1x2x12xf32> into tensor<1x2x12x1xf32>
    %29 = linalg.generic {indexing_maps = [#map, #map8, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23, %expanded_10 : tensor<1x2x12x20xf32>, tensor<1x2x12x1xf32>) outs(%22 : tensor<1x2x12x20xf32>) {
    ^bb0(%in: f32, %in_14: f32, %out: f32):
      %46 = arith.subf %in, %in_14 : f32
      linalg.yield %46 : f32
    } -> tensor<1x2x12x20xf32>
    %30 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%29 : tensor<1x2x12x20xf32>) outs(%22 : tensor<1x2x12x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %46 = math.exp %in : f32
      linalg.yield %46 : f32
    } -> tensor<1x2x12x20xf32>
    %31 = tensor.empty() : tensor<1x2x12x1xf32>
    %32 = linalg.fill ins(%cst : f32) outs(%31 : tensor<1x2x12x1xf32>) -> tensor<1x2x12x1xf32>
    %33 = linalg.generic {indexing_maps = [#map, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%30 : tensor<1x2x12x20xf32>) outs(%32 : tensor<1x2x12x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %46 = arith.addf %in, %out : f32
      linalg.yield %46 : f32
    } -> tensor<1x2x12x1xf32>
    %34 = linalg.generic {indexing_maps = [#map, #map8, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%30, %33 : tensor<1x2x12x20xf32>, tensor<1x2x12x1xf32>) outs(%22 : tensor<1x2x12x20xf32>) {
    ^bb0(%in: f32, %in_14: f32, %out: f32):
      %46 = arith.divf %in, %in_14 : f32
      linalg.yield %46 : f32
    } -> tensor<1x2x12x20xf32>
    %35 = tensor.empty() : tensor<1x2x12x20xi1>
    %36 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23 : tensor<1x2x12x20xf32>) outs(%35 : tensor<1x2x12x20xi1>) {
    ^bb0(%in: f32, %out: i1):
      %46 = arith.extf %in : f32 to f64
      %47 = arith.cmpf oeq, %46, %cst_5 : f64
      linalg.yield %47 : i1
    } -> tensor<1x2x12x20xi1>
    %37 = tensor.empty() : tensor<1x2x12x1xi1>
    %38 = linalg.fill ins(%true : i1) outs(%37 : tensor<1x2x12x1xi1>) -> tensor<1x2x12x1xi1>
    %39 = linalg.generic {indexing_maps = [#map, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%36 : tensor<1x2x12x20xi1>) outs(%38 : tensor<1x2x12x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %46 = arith.andi %in, %out : i1
      linalg.yield %46 : i1
    } -> tensor<1x2x12x1xi1>
    %40 = linalg.generic {indexing_maps = [#map8, #map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%39, %cst_1, %34 : tensor<1x2x12x1xi1>, tensor<1x2x12x20xf32>, tensor<1x2x12x20xf32>) outs(%22 : tensor<1x2x12x20xf32>) {
    ^bb0(%in: i1, %in_14: f32, %in_15: f32, %out: f32):
      %46 = arith.select %in, %in_14, %in_15 : f32
      linalg.yield %46 : f32
    } -> tensor<1x2x12x20xf32>
    %collapsed_11 = tensor.collapse_shape %40 [[0, 1], [2], [3]] : tensor<1x2x12x20xf32> into tensor<2x12x20xf32>
    %collapsed_12 = tensor.collapse_shape %4 [[0, 1], [2], [3]] : tensor<1x2x20x32xf32> into tensor<2x20x32xf32>
    %41 = tensor.empty() : tensor<2x12x32xf32>
    %42 = linalg.fill ins(%cst : f32) outs(%41 : tensor<2x12x32xf32>) -> tensor<2x12x32xf32>
    %43 = linalg.batch_matmul ins(%collapsed_11, %collapsed_12 : tensor<2x12x20xf32>, tensor<2x20x32xf32>) outs(%42 : tensor<2x12x32xf32>) -> tensor<2x12x32xf32>
    %expanded_13 = tensor.expand_shape %43 [[0, 1], [2], [3]] output_shape [1, 2, 12, 32] : tensor<2x12x32xf32> into tensor<1x2x12x32xf32>
    %44 = tensor.empty() : tensor<1x2x12x32xf16>
    %45 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13 : tensor<1x2x12x32xf32>) outs(%44 : tensor<1x2x12x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %46 = arith.truncf %in : f32 to f16
      linalg.yield %46 : f16
    } -> tensor<1x2x12x32xf16>
    return %45 : tensor<1x2x12x32xf16>
  }
}
