#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<()[s0] -> (s0 * 3)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<?x3x24x40xf16>, %arg1: tensor<?x3x40x32xf16>) -> tensor<?x3x24x32xf16> {
    %c0_i64 = arith.constant 0 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %cst = arith.constant 0.000000e+00 : f32
    %dim = tensor.dim %arg0, %c0 : tensor<?x3x24x40xf16>
    %0 = arith.index_cast %dim : index to i64
    %1 = arith.cmpi sge, %0, %c0_i64 : i64
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %2 = tensor.empty(%dim) : tensor<?x3x24x40xf16>
    %3 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%2 : tensor<?x3x24x40xf16>) {
    ^bb0(%out: f16):
      %13 = linalg.index 0 : index
      %14 = linalg.index 1 : index
      %15 = linalg.index 2 : index
      %16 = linalg.index 3 : index
      %17 = arith.cmpi eq, %dim, %c1 : index
      %18 = arith.select %17, %c0, %13 : index
      %extracted = tensor.extract %arg0[%18, %14, %15, %16] : tensor<?x3x24x40xf16>
      linalg.yield %extracted : f16
    } -> tensor<?x3x24x40xf16>
    %collapsed = tensor.collapse_shape %3 [[0, 1], [2], [3]] : tensor<?x3x24x40xf16> into tensor<?x24x40xf16>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %4 = tensor.empty(%dim) : tensor<?x3x40x32xf16>
    %5 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%4 : tensor<?x3x40x32xf16>) {
    ^bb0(%out: f16):
      %13 = linalg.index 0 : index
      %14 = linalg.index 1 : index
      %15 = linalg.index 2 : index
      %16 = linalg.index 3 : index
      %dim_1 = tensor.dim %arg1, %c0 : tensor<?x3x40x32xf16>
      %17 = arith.cmpi eq, %dim_1, %c1 : index
      %18 = arith.select %17, %c0, %13 : index
      %extracted = tensor.extract %arg1[%18, %14, %15, %16] : tensor<?x3x40x32xf16>
      linalg.yield %extracted : f16
    } -> tensor<?x3x40x32xf16>
    %collapsed_0 = tensor.collapse_shape %5 [[0, 1], [2], [3]] : tensor<?x3x40x32xf16> into tensor<?x40x32xf16>
    %6 = affine.apply #map1()[%dim]
    %7 = tensor.empty(%6) : tensor<?x24x32xf32>
    %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<?x24x32xf32>) -> tensor<?x24x32xf32>
    %9 = linalg.batch_matmul ins(%collapsed, %collapsed_0 : tensor<?x24x40xf16>, tensor<?x40x32xf16>) outs(%8 : tensor<?x24x32xf32>) -> tensor<?x24x32xf32>
    %10 = tensor.empty(%6) : tensor<?x24x32xf16>
    %11 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9 : tensor<?x24x32xf32>) outs(%10 : tensor<?x24x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %13 = arith.truncf %in : f32 to f16
      linalg.yield %13 : f16
    } -> tensor<?x24x32xf16>
    %12 = arith.divsi %6, %c3 : index
    %expanded = tensor.expand_shape %11 [[0, 1], [2], [3]] output_shape [%12, 3, 24, 32] : tensor<?x24x32xf16> into tensor<?x3x24x32xf16>
    return %expanded : tensor<?x3x24x32xf16>
  }
}
