builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @main(%image: tensor<1x4x4x4xf16>, %weights: tensor<512x4x3x3xf16>, %input: tensor<512xf32>) -> tensor<1x512x4x4xf16> {
    %0 = tile.reinterpret %input : tensor<512xf32> to tensor<512x1x1xf32>
    %1 = tile.conv2d %image, %weights inputs(%0 : tensor<512x1x1xf32>) sliding(<padding = [1, 1, 1, 1]>) epilogue(<add(acc, in0)>) schedule(<template = PaddingCommon, l1 = [512, 16, 16], l0 = [512, 16, 16], cores = 1, pad = [nz, none, none], swizzle = [3, 0]>) : tensor<1x4x4x4xf16>, tensor<512x4x3x3xf16> -> tensor<1x512x4x4xf16>
    func.return %1 : tensor<1x512x4x4xf16>
  }
}
