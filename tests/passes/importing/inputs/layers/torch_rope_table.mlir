#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, 0)>
#map2 = affine_map<(d0, d1) -> (0, d1)>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map5 = affine_map<(d0, d1, d2) -> (d1, d2)>
module {
  func.func @main(%arg0: tensor<2x10x32xf16>) -> tensor<2x10x32xf16> {
    %c2_i64 = arith.constant 2 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 3.200000e+01 : f32
    %cst_1 = arith.constant 1.000000e+04 : f32
    %0 = tensor.empty() : tensor<10xf32>
    %1 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%0 : tensor<10xf32>) {
    ^bb0(%out: f32):
      %22 = linalg.index 0 : index
      %23 = arith.index_cast %22 : index to i64
      %24 = arith.sitofp %23 : i64 to f32
      %25 = arith.addf %24, %cst : f32
      linalg.yield %25 : f32
    } -> tensor<10xf32>
    %expanded = tensor.expand_shape %1 [[0, 1]] output_shape [10, 1] : tensor<10xf32> into tensor<10x1xf32>
    %2 = tensor.empty() : tensor<16xi64>
    %3 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%2 : tensor<16xi64>) {
    ^bb0(%out: i64):
      %22 = linalg.index 0 : index
      %23 = arith.index_cast %22 : index to i64
      %24 = arith.muli %23, %c2_i64 : i64
      linalg.yield %24 : i64
    } -> tensor<16xi64>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%3 : tensor<16xi64>) outs(%2 : tensor<16xi64>) {
    ^bb0(%in: i64, %out: i64):
      %22 = arith.sitofp %in : i64 to f32
      %23 = arith.negf %22 : f32
      %24 = arith.fptosi %23 : f32 to i64
      linalg.yield %24 : i64
    } -> tensor<16xi64>
    %5 = tensor.empty() : tensor<16xf32>
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%4 : tensor<16xi64>) outs(%5 : tensor<16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %22 = arith.sitofp %in : i64 to f32
      %23 = arith.divf %22, %cst_0 : f32
      linalg.yield %23 : f32
    } -> tensor<16xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%6 : tensor<16xf32>) outs(%5 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = math.powf %cst_1, %in : f32
      linalg.yield %22 : f32
    } -> tensor<16xf32>
    %expanded_2 = tensor.expand_shape %7 [[0, 1]] output_shape [1, 16] : tensor<16xf32> into tensor<1x16xf32>
    %8 = tensor.empty() : tensor<10x16xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel"]} ins(%expanded, %expanded_2 : tensor<10x1xf32>, tensor<1x16xf32>) outs(%8 : tensor<10x16xf32>) {
    ^bb0(%in: f32, %in_5: f32, %out: f32):
      %22 = arith.mulf %in, %in_5 : f32
      linalg.yield %22 : f32
    } -> tensor<10x16xf32>
    %concat = tensor.concat dim(1) %9, %9 : (tensor<10x16xf32>, tensor<10x16xf32>) -> tensor<10x32xf32>
    %10 = tensor.empty() : tensor<10x32xf32>
    %11 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%concat : tensor<10x32xf32>) outs(%10 : tensor<10x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = math.cos %in : f32
      linalg.yield %22 : f32
    } -> tensor<10x32xf32>
    %12 = tensor.empty() : tensor<10x32xf16>
    %13 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%11 : tensor<10x32xf32>) outs(%12 : tensor<10x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %22 = arith.truncf %in : f32 to f16
      linalg.yield %22 : f16
    } -> tensor<10x32xf16>
    %14 = tensor.empty() : tensor<2x10x32xf16>
    %15 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %13 : tensor<2x10x32xf16>, tensor<10x32xf16>) outs(%14 : tensor<2x10x32xf16>) {
    ^bb0(%in: f16, %in_5: f16, %out: f16):
      %22 = arith.mulf %in, %in_5 : f16
      linalg.yield %22 : f16
    } -> tensor<2x10x32xf16>
    %extracted_slice = tensor.extract_slice %arg0[0, 0, 16] [2, 10, 16] [1, 1, 1] : tensor<2x10x32xf16> to tensor<2x10x16xf16>
    %16 = tensor.empty() : tensor<2x10x16xf16>
    %17 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice : tensor<2x10x16xf16>) outs(%16 : tensor<2x10x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      %22 = arith.negf %in : f16
      linalg.yield %22 : f16
    } -> tensor<2x10x16xf16>
    %extracted_slice_3 = tensor.extract_slice %arg0[0, 0, 0] [2, 10, 16] [1, 1, 1] : tensor<2x10x32xf16> to tensor<2x10x16xf16>
    %concat_4 = tensor.concat dim(2) %17, %extracted_slice_3 : (tensor<2x10x16xf16>, tensor<2x10x16xf16>) -> tensor<2x10x32xf16>
    %18 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%concat : tensor<10x32xf32>) outs(%10 : tensor<10x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = math.sin %in : f32
      linalg.yield %22 : f32
    } -> tensor<10x32xf32>
    %19 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%18 : tensor<10x32xf32>) outs(%12 : tensor<10x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %22 = arith.truncf %in : f32 to f16
      linalg.yield %22 : f16
    } -> tensor<10x32xf16>
    %20 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%concat_4, %19 : tensor<2x10x32xf16>, tensor<10x32xf16>) outs(%14 : tensor<2x10x32xf16>) {
    ^bb0(%in: f16, %in_5: f16, %out: f16):
      %22 = arith.mulf %in, %in_5 : f16
      linalg.yield %22 : f16
    } -> tensor<2x10x32xf16>
    %21 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15, %20 : tensor<2x10x32xf16>, tensor<2x10x32xf16>) outs(%14 : tensor<2x10x32xf16>) {
    ^bb0(%in: f16, %in_5: f16, %out: f16):
      %22 = arith.addf %in, %in_5 : f16
      linalg.yield %22 : f16
    } -> tensor<2x10x32xf16>
    return %21 : tensor<2x10x32xf16>
  }
}
