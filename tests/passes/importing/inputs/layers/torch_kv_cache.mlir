#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<1x2x1x32xf16>, %arg1: tensor<1x2x19x32xf16>, %arg2: tensor<1x2x19x32xf16>, %arg3: tensor<1x2x1x32xf16>, %arg4: tensor<1x2x1x32xf16>) -> tensor<1x2x1x32xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<1x2x1x20xf32>
    %cst_2 = arith.constant 0xFFF0000000000000 : f64
    %cst_3 = arith.constant 0.42044820762685725 : f64
    %concat = tensor.concat dim(2) %arg1, %arg3 : (tensor<1x2x19x32xf16>, tensor<1x2x1x32xf16>) -> tensor<1x2x20x32xf16>
    %concat_4 = tensor.concat dim(2) %arg2, %arg4 : (tensor<1x2x19x32xf16>, tensor<1x2x1x32xf16>) -> tensor<1x2x20x32xf16>
    %0 = tensor.empty() : tensor<1x2x1x32xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<1x2x1x32xf16>) outs(%0 : tensor<1x2x1x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %34 = arith.extf %in : f16 to f32
      linalg.yield %34 : f32
    } -> tensor<1x2x1x32xf32>
    %2 = tensor.empty() : tensor<1x2x20x32xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat : tensor<1x2x20x32xf16>) outs(%2 : tensor<1x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %34 = arith.extf %in : f16 to f32
      linalg.yield %34 : f32
    } -> tensor<1x2x20x32xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_4 : tensor<1x2x20x32xf16>) outs(%2 : tensor<1x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %34 = arith.extf %in : f16 to f32
      linalg.yield %34 : f32
    } -> tensor<1x2x20x32xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<1x2x1x32xf32>) outs(%0 : tensor<1x2x1x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = arith.truncf %cst_3 : f64 to f32
      %35 = arith.mulf %in, %34 : f32
      linalg.yield %35 : f32
    } -> tensor<1x2x1x32xf32>
    %6 = tensor.empty() : tensor<1x2x32x20xf32>
    %transposed = linalg.transpose ins(%3 : tensor<1x2x20x32xf32>) outs(%6 : tensor<1x2x32x20xf32>) permutation = [0, 1, 3, 2] 
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<1x2x32x20xf32>) outs(%6 : tensor<1x2x32x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = arith.truncf %cst_3 : f64 to f32
      %35 = arith.mulf %in, %34 : f32
      linalg.yield %35 : f32
    } -> tensor<1x2x32x20xf32>
    %collapsed = tensor.collapse_shape %5 [[0, 1], [2], [3]] : tensor<1x2x1x32xf32> into tensor<2x1x32xf32>
    %collapsed_5 = tensor.collapse_shape %7 [[0, 1], [2], [3]] : tensor<1x2x32x20xf32> into tensor<2x32x20xf32>
    %8 = tensor.empty() : tensor<2x1x20xf32>
    %9 = linalg.fill ins(%cst : f32) outs(%8 : tensor<2x1x20xf32>) -> tensor<2x1x20xf32>
    %10 = linalg.batch_matmul ins(%collapsed, %collapsed_5 : tensor<2x1x32xf32>, tensor<2x32x20xf32>) outs(%9 : tensor<2x1x20xf32>) -> tensor<2x1x20xf32>
    %expanded = tensor.expand_shape %10 [[0, 1], [2], [3]] output_shape [1, 2, 1, 20] : tensor<2x1x20xf32> into tensor<1x2x1x20xf32>
    %11 = tensor.empty() : tensor<1x2x1xi64>
    %12 = linalg.fill ins(%c0_i64 : i64) outs(%11 : tensor<1x2x1xi64>) -> tensor<1x2x1xi64>
    %13 = tensor.empty() : tensor<1x2x1xf32>
    %14 = linalg.fill ins(%cst_0 : f32) outs(%13 : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
    %15:2 = linalg.generic {indexing_maps = [#map, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%expanded : tensor<1x2x1x20xf32>) outs(%14, %12 : tensor<1x2x1xf32>, tensor<1x2x1xi64>) {
    ^bb0(%in: f32, %out: f32, %out_10: i64):
      %34 = linalg.index 3 : index
      %35 = arith.index_cast %34 : index to i64
      %36 = arith.maximumf %in, %out : f32
      %37 = arith.cmpf ogt, %in, %out : f32
      %38 = arith.select %37, %35, %out_10 : i64
      linalg.yield %36, %38 : f32, i64
    } -> (tensor<1x2x1xf32>, tensor<1x2x1xi64>)
    %expanded_6 = tensor.expand_shape %15#0 [[0], [1], [2, 3]] output_shape [1, 2, 1, 1] : tensor<1x2x1xf32> into tensor<1x2x1x1xf32>
    %16 = tensor.empty() : tensor<1x2x1x20xf32>
    %17 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_6 : tensor<1x2x1x20xf32>, tensor<1x2x1x1xf32>) outs(%16 : tensor<1x2x1x20xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %34 = arith.subf %in, %in_10 : f32
      linalg.yield %34 : f32
    } -> tensor<1x2x1x20xf32>
    %18 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%17 : tensor<1x2x1x20xf32>) outs(%16 : tensor<1x2x1x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = math.exp %in : f32
      linalg.yield %34 : f32
    } -> tensor<1x2x1x20xf32>
    %19 = tensor.empty() : tensor<1x2x1x1xf32>
    %20 = linalg.fill ins(%cst : f32) outs(%19 : tensor<1x2x1x1xf32>) -> tensor<1x2x1x1xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map2], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%18 : tensor<1x2x1x20xf32>) outs(%20 : tensor<1x2x1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = arith.addf %in, %out : f32
      linalg.yield %34 : f32
    } -> tensor<1x2x1x1xf32>
    %22 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%18, %21 : tensor<1x2x1x20xf32>, tensor<1x2x1x1xf32>) outs(%16 : tensor<1x2x1x20xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %34 = arith.divf %in, %in_10 : f32
      linalg.yield %34 : f32
    } -> tensor<1x2x1x20xf32>
    %23 = tensor.empty() : tensor<1x2x1x20xi1>
    %24 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x2x1x20xf32>) outs(%23 : tensor<1x2x1x20xi1>) {
    ^bb0(%in: f32, %out: i1):
      %34 = arith.extf %in : f32 to f64
      %35 = arith.cmpf oeq, %34, %cst_2 : f64
      linalg.yield %35 : i1
    } -> tensor<1x2x1x20xi1>
    %25 = tensor.empty() : tensor<1x2x1x1xi1>
    %26 = linalg.fill ins(%true : i1) outs(%25 : tensor<1x2x1x1xi1>) -> tensor<1x2x1x1xi1>
    %27 = linalg.generic {indexing_maps = [#map, #map2], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%24 : tensor<1x2x1x20xi1>) outs(%26 : tensor<1x2x1x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %34 = arith.andi %in, %out : i1
      linalg.yield %34 : i1
    } -> tensor<1x2x1x1xi1>
    %28 = linalg.generic {indexing_maps = [#map2, #map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%27, %cst_1, %22 : tensor<1x2x1x1xi1>, tensor<1x2x1x20xf32>, tensor<1x2x1x20xf32>) outs(%16 : tensor<1x2x1x20xf32>) {
    ^bb0(%in: i1, %in_10: f32, %in_11: f32, %out: f32):
      %34 = arith.select %in, %in_10, %in_11 : f32
      linalg.yield %34 : f32
    } -> tensor<1x2x1x20xf32>
    %collapsed_7 = tensor.collapse_shape %28 [[0, 1], [2], [3]] : tensor<1x2x1x20xf32> into tensor<2x1x20xf32>
    %collapsed_8 = tensor.collapse_shape %4 [[0, 1], [2], [3]] : tensor<1x2x20x32xf32> into tensor<2x20x32xf32>
    %29 = tensor.empty() : tensor<2x1x32xf32>
    %30 = linalg.fill ins(%cst : f32) outs(%29 : tensor<2x1x32xf32>) -> tensor<2x1x32xf32>
    %31 = linalg.batch_matmul ins(%collapsed_7, %collapsed_8 : tensor<2x1x20xf32>, tensor<2x20x32xf32>) outs(%30 : tensor<2x1x32xf32>) -> tensor<2x1x32xf32>
    %expanded_9 = tensor.expand_shape %31 [[0, 1], [2], [3]] output_shape [1, 2, 1, 32] : tensor<2x1x32xf32> into tensor<1x2x1x32xf32>
    %32 = tensor.empty() : tensor<1x2x1x32xf16>
    %33 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9 : tensor<1x2x1x32xf32>) outs(%32 : tensor<1x2x1x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %34 = arith.truncf %in : f32 to f16
      linalg.yield %34 : f16
    } -> tensor<1x2x1x32xf16>
    return %33 : tensor<1x2x1x32xf16>
  }
}
