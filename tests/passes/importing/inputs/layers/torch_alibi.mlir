#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1) -> (0, d1)>
#map2 = affine_map<(d0, d1) -> (d0, 0)>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0, d1, d2) -> (d0, 0, 0)>
#map5 = affine_map<(d0, d1, d2) -> (d1, d2)>
#map6 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map7 = affine_map<(d0, d1) -> ()>
#map8 = affine_map<(d0, d1, d2) -> ()>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d1, d2, d3)>
#map11 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map12 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x2x20x32xf16>, %arg1: tensor<2x2x20x32xf16>, %arg2: tensor<2x2x20x32xf16>) -> tensor<2x2x20x32xf16> {
    %c0_i64 = arith.constant 0 : i64
    %c1_i64 = arith.constant 1 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<2x2x20x20xf32>
    %cst_2 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_3 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_4 = arith.constant dense<1.000000e+00> : tensor<20x20xf32>
    %cst_5 = arith.constant 0.42044820762685725 : f64
    %cst_6 = arith.constant 0xFFF0000000000000 : f64
    %cst_7 = arith.constant dense_resource<torch_tensor_2_torch.float32> : tensor<2xf32>
    %expanded = tensor.expand_shape %cst_7 [[0, 1, 2]] output_shape [2, 1, 1] : tensor<2xf32> into tensor<2x1x1xf32>
    %0 = tensor.empty() : tensor<20xi64>
    %1 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%0 : tensor<20xi64>) {
    ^bb0(%out: i64):
      %48 = linalg.index 0 : index
      %49 = arith.index_cast %48 : index to i64
      linalg.yield %49 : i64
    } -> tensor<20xi64>
    %expanded_8 = tensor.expand_shape %1 [[0, 1]] output_shape [1, 20] : tensor<20xi64> into tensor<1x20xi64>
    %expanded_9 = tensor.expand_shape %1 [[0, 1]] output_shape [20, 1] : tensor<20xi64> into tensor<20x1xi64>
    %2 = tensor.empty() : tensor<20x20xi64>
    %3 = linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel"]} ins(%expanded_8, %expanded_9 : tensor<1x20xi64>, tensor<20x1xi64>) outs(%2 : tensor<20x20xi64>) {
    ^bb0(%in: i64, %in_16: i64, %out: i64):
      %48 = arith.subi %in, %in_16 : i64
      linalg.yield %48 : i64
    } -> tensor<20x20xi64>
    %4 = tensor.empty() : tensor<2x20x20xf32>
    %5 = linalg.generic {indexing_maps = [#map4, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded, %3 : tensor<2x1x1xf32>, tensor<20x20xi64>) outs(%4 : tensor<2x20x20xf32>) {
    ^bb0(%in: f32, %in_16: i64, %out: f32):
      %48 = arith.sitofp %in_16 : i64 to f32
      %49 = arith.mulf %in, %48 : f32
      linalg.yield %49 : f32
    } -> tensor<2x20x20xf32>
    %6 = tensor.empty() : tensor<20x20xi1>
    %7 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<20x20xi64>) outs(%6 : tensor<20x20xi1>) {
    ^bb0(%in: i64, %out: i1):
      %48 = arith.cmpi sge, %in, %c1_i64 : i64
      linalg.yield %48 : i1
    } -> tensor<20x20xi1>
    %8 = tensor.empty() : tensor<20x20xf32>
    %9 = linalg.generic {indexing_maps = [#map3, #map3, #map7, #map3], iterator_types = ["parallel", "parallel"]} ins(%7, %cst_4, %cst_3 : tensor<20x20xi1>, tensor<20x20xf32>, tensor<f32>) outs(%8 : tensor<20x20xf32>) {
    ^bb0(%in: i1, %in_16: f32, %in_17: f32, %out: f32):
      %48 = arith.select %in, %in_16, %in_17 : f32
      linalg.yield %48 : f32
    } -> tensor<20x20xf32>
    %10 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%9 : tensor<20x20xf32>) outs(%6 : tensor<20x20xi1>) {
    ^bb0(%in: f32, %out: i1):
      %48 = arith.cmpf une, %in, %cst : f32
      linalg.yield %48 : i1
    } -> tensor<20x20xi1>
    %11 = linalg.generic {indexing_maps = [#map5, #map8, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10, %cst_2, %5 : tensor<20x20xi1>, tensor<f32>, tensor<2x20x20xf32>) outs(%4 : tensor<2x20x20xf32>) {
    ^bb0(%in: i1, %in_16: f32, %in_17: f32, %out: f32):
      %48 = arith.select %in, %in_16, %in_17 : f32
      linalg.yield %48 : f32
    } -> tensor<2x20x20xf32>
    %12 = tensor.empty() : tensor<2x20x20xf16>
    %13 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<2x20x20xf32>) outs(%12 : tensor<2x20x20xf16>) {
    ^bb0(%in: f32, %out: f16):
      %48 = arith.truncf %in : f32 to f16
      linalg.yield %48 : f16
    } -> tensor<2x20x20xf16>
    %14 = tensor.empty() : tensor<2x2x20x32xf32>
    %15 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x2x20x32xf16>) outs(%14 : tensor<2x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %48 = arith.extf %in : f16 to f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x32xf32>
    %16 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x2x20x32xf16>) outs(%14 : tensor<2x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %48 = arith.extf %in : f16 to f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x32xf32>
    %17 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x2x20x32xf16>) outs(%14 : tensor<2x2x20x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %48 = arith.extf %in : f16 to f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x32xf32>
    %18 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x2x20x32xf32>) outs(%14 : tensor<2x2x20x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %48 = arith.truncf %cst_5 : f64 to f32
      %49 = arith.mulf %in, %48 : f32
      linalg.yield %49 : f32
    } -> tensor<2x2x20x32xf32>
    %19 = tensor.empty() : tensor<2x2x32x20xf32>
    %transposed = linalg.transpose ins(%16 : tensor<2x2x20x32xf32>) outs(%19 : tensor<2x2x32x20xf32>) permutation = [0, 1, 3, 2] 
    %20 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<2x2x32x20xf32>) outs(%19 : tensor<2x2x32x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %48 = arith.truncf %cst_5 : f64 to f32
      %49 = arith.mulf %in, %48 : f32
      linalg.yield %49 : f32
    } -> tensor<2x2x32x20xf32>
    %collapsed = tensor.collapse_shape %18 [[0, 1], [2], [3]] : tensor<2x2x20x32xf32> into tensor<4x20x32xf32>
    %collapsed_10 = tensor.collapse_shape %20 [[0, 1], [2], [3]] : tensor<2x2x32x20xf32> into tensor<4x32x20xf32>
    %21 = tensor.empty() : tensor<4x20x20xf32>
    %22 = linalg.fill ins(%cst : f32) outs(%21 : tensor<4x20x20xf32>) -> tensor<4x20x20xf32>
    %23 = linalg.batch_matmul ins(%collapsed, %collapsed_10 : tensor<4x20x32xf32>, tensor<4x32x20xf32>) outs(%22 : tensor<4x20x20xf32>) -> tensor<4x20x20xf32>
    %expanded_11 = tensor.expand_shape %23 [[0, 1], [2], [3]] output_shape [2, 2, 20, 20] : tensor<4x20x20xf32> into tensor<2x2x20x20xf32>
    %24 = tensor.empty() : tensor<2x2x20x20xf32>
    %25 = linalg.generic {indexing_maps = [#map9, #map10, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_11, %13 : tensor<2x2x20x20xf32>, tensor<2x20x20xf16>) outs(%24 : tensor<2x2x20x20xf32>) {
    ^bb0(%in: f32, %in_16: f16, %out: f32):
      %48 = arith.extf %in_16 : f16 to f32
      %49 = arith.addf %in, %48 : f32
      linalg.yield %49 : f32
    } -> tensor<2x2x20x20xf32>
    %26 = tensor.empty() : tensor<2x2x20xi64>
    %27 = linalg.fill ins(%c0_i64 : i64) outs(%26 : tensor<2x2x20xi64>) -> tensor<2x2x20xi64>
    %28 = tensor.empty() : tensor<2x2x20xf32>
    %29 = linalg.fill ins(%cst_0 : f32) outs(%28 : tensor<2x2x20xf32>) -> tensor<2x2x20xf32>
    %30:2 = linalg.generic {indexing_maps = [#map9, #map11, #map11], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%25 : tensor<2x2x20x20xf32>) outs(%29, %27 : tensor<2x2x20xf32>, tensor<2x2x20xi64>) {
    ^bb0(%in: f32, %out: f32, %out_16: i64):
      %48 = linalg.index 3 : index
      %49 = arith.index_cast %48 : index to i64
      %50 = arith.maximumf %in, %out : f32
      %51 = arith.cmpf ogt, %in, %out : f32
      %52 = arith.select %51, %49, %out_16 : i64
      linalg.yield %50, %52 : f32, i64
    } -> (tensor<2x2x20xf32>, tensor<2x2x20xi64>)
    %expanded_12 = tensor.expand_shape %30#0 [[0], [1], [2, 3]] output_shape [2, 2, 20, 1] : tensor<2x2x20xf32> into tensor<2x2x20x1xf32>
    %31 = linalg.generic {indexing_maps = [#map9, #map12, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%25, %expanded_12 : tensor<2x2x20x20xf32>, tensor<2x2x20x1xf32>) outs(%24 : tensor<2x2x20x20xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %48 = arith.subf %in, %in_16 : f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x20xf32>
    %32 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%31 : tensor<2x2x20x20xf32>) outs(%24 : tensor<2x2x20x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %48 = math.exp %in : f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x20xf32>
    %33 = tensor.empty() : tensor<2x2x20x1xf32>
    %34 = linalg.fill ins(%cst : f32) outs(%33 : tensor<2x2x20x1xf32>) -> tensor<2x2x20x1xf32>
    %35 = linalg.generic {indexing_maps = [#map9, #map12], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%32 : tensor<2x2x20x20xf32>) outs(%34 : tensor<2x2x20x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %48 = arith.addf %in, %out : f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x1xf32>
    %36 = linalg.generic {indexing_maps = [#map9, #map12, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32, %35 : tensor<2x2x20x20xf32>, tensor<2x2x20x1xf32>) outs(%24 : tensor<2x2x20x20xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %48 = arith.divf %in, %in_16 : f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x20xf32>
    %37 = tensor.empty() : tensor<2x2x20x20xi1>
    %38 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%25 : tensor<2x2x20x20xf32>) outs(%37 : tensor<2x2x20x20xi1>) {
    ^bb0(%in: f32, %out: i1):
      %48 = arith.extf %in : f32 to f64
      %49 = arith.cmpf oeq, %48, %cst_6 : f64
      linalg.yield %49 : i1
    } -> tensor<2x2x20x20xi1>
    %39 = tensor.empty() : tensor<2x2x20x1xi1>
    %40 = linalg.fill ins(%true : i1) outs(%39 : tensor<2x2x20x1xi1>) -> tensor<2x2x20x1xi1>
    %41 = linalg.generic {indexing_maps = [#map9, #map12], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%38 : tensor<2x2x20x20xi1>) outs(%40 : tensor<2x2x20x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %48 = arith.andi %in, %out : i1
      linalg.yield %48 : i1
    } -> tensor<2x2x20x1xi1>
    %42 = linalg.generic {indexing_maps = [#map12, #map9, #map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%41, %cst_1, %36 : tensor<2x2x20x1xi1>, tensor<2x2x20x20xf32>, tensor<2x2x20x20xf32>) outs(%24 : tensor<2x2x20x20xf32>) {
    ^bb0(%in: i1, %in_16: f32, %in_17: f32, %out: f32):
      %48 = arith.select %in, %in_16, %in_17 : f32
      linalg.yield %48 : f32
    } -> tensor<2x2x20x20xf32>
    %collapsed_13 = tensor.collapse_shape %42 [[0, 1], [2], [3]] : tensor<2x2x20x20xf32> into tensor<4x20x20xf32>
    %collapsed_14 = tensor.collapse_shape %17 [[0, 1], [2], [3]] : tensor<2x2x20x32xf32> into tensor<4x20x32xf32>
    %43 = tensor.empty() : tensor<4x20x32xf32>
    %44 = linalg.fill ins(%cst : f32) outs(%43 : tensor<4x20x32xf32>) -> tensor<4x20x32xf32>
    %45 = linalg.batch_matmul ins(%collapsed_13, %collapsed_14 : tensor<4x20x20xf32>, tensor<4x20x32xf32>) outs(%44 : tensor<4x20x32xf32>) -> tensor<4x20x32xf32>
    %expanded_15 = tensor.expand_shape %45 [[0, 1], [2], [3]] output_shape [2, 2, 20, 32] : tensor<4x20x32xf32> into tensor<2x2x20x32xf32>
    %46 = tensor.empty() : tensor<2x2x20x32xf16>
    %47 = linalg.generic {indexing_maps = [#map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_15 : tensor<2x2x20x32xf32>) outs(%46 : tensor<2x2x20x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %48 = arith.truncf %in : f32 to f16
      linalg.yield %48 : f16
    } -> tensor<2x2x20x32xf16>
    return %47 : tensor<2x2x20x32xf16>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_2_torch.float32: "0x040000000000003F0000803E"
    }
  }
#-}
