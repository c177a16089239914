builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @main(%image: tensor<1x20x9x9xf16>, %weights: tensor<40x20x3x3xf16>, %input: tensor<40xf32>) -> tensor<1x40x9x9xf16> {
    %0 = tile.reinterpret %input : tensor<40xf32> to tensor<40x1x1xf32>
    %1 = tile.conv2d %image, %weights inputs(%0 : tensor<40x1x1xf32>) sliding(<padding = [1, 1, 1, 1]>) epilogue(<add(acc, in0)>) schedule(<l1 = [32, 48, 96], l0 = [32, 48, 96], cores = 4, resident = b>) : tensor<1x20x9x9xf16>, tensor<40x20x3x3xf16> -> tensor<1x40x9x9xf16>
    func.return %1 : tensor<1x40x9x9xf16>
  }
}
