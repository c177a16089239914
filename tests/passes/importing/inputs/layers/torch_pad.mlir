module {
  func.func @main(%arg0: tensor<5x20xf16>) -> tensor<6x25xf16> {
    %cst = arith.constant 1.500000e+00 : f16
    %padded = tensor.pad %arg0 low[0, 2] high[1, 3] {
    ^bb0(%arg1: index, %arg2: index):
      tensor.yield %cst : f16
    } : tensor<5x20xf16> to tensor<6x25xf16>
    return %padded : tensor<6x25xf16>
  }
}
