module {
  func.func @main(%arg0: tensor<1x4x16xf32>, %arg1: tensor<4x4x3xf32>) -> tensor<1x4x14xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = tensor.empty() : tensor<1x4x14xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<1x4x14xf32>) -> tensor<1x4x14xf32>
    %2 = linalg.conv_1d_ncw_fcw {dilations = dense<1> : vector<1xi64>, strides = dense<1> : vector<1xi64>} ins(%arg0, %arg1 : tensor<1x4x16xf32>, tensor<4x4x3xf32>) outs(%1 : tensor<1x4x14xf32>) -> tensor<1x4x14xf32>
    return %2 : tensor<1x4x14xf32>
  }
}
