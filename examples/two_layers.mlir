// y = tanh(x·w1)·w2, as one kernel. docs/writing-kernels.md goes through it.
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>

func.func @main(%x: tensor<1000x128xf16>, %w1: tensor<128x128xf16>, %w2: tensor<128x128xf16>) -> tensor<1000x128xf16> {
  %y = tile.launch @layers(%x, %w1, %w2) parameters(<m = 1000, cores = 2>)
    : (tensor<1000x128xf16>, tensor<128x128xf16>, tensor<128x128xf16>) -> tensor<1000x128xf16>
  func.return %y : tensor<1000x128xf16>
}

func.func @layers(%x_gm: memref<?xf16, "gm">, %w1_gm: memref<?xf16, "gm">, %w2_gm: memref<?xf16, "gm">,
                  %y_gm: memref<?xf16, "gm">) {
  %m = tile.param "m"
  %cores = tile.param "cores"
  %c0 = arith.constant 0 : index
  %height = arith.constant 64 : index
  %width = arith.constant 128 : index
  %false = arith.constant false
  %x = tile.view %x_gm[%m, %width] : memref<?xf16, "gm"> to !rows
  %w1 = tile.view %w1_gm[%width, %width] : memref<?xf16, "gm"> to !rows
  %w2 = tile.view %w2_gm[%width, %width] : memref<?xf16, "gm"> to !rows
  %y = tile.view %y_gm[%m, %width] : memref<?xf16, "gm"> to !rows

  tile.tasks[%m, %width] by[%height, %width] cores(%cores) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %x_rows = tile.slice %x[%row, %c0] [%rows, %width] : !rows
    %y_rows = tile.slice %y[%row, %c0] [%rows, %width] : !rows
    %hidden = tile.buffer[%rows, %width] room(%height, %width) slots(2) : !rows

    tile.ahead by 1 {
      %first = tile.buffer[%rows, %width] room(%height, %width) : !sums
      tile.mma %x_rows, %w1 into %first accumulate(%false) : !rows, !rows into !sums
      tile.map %first to %hidden : !sums to !rows {
      ^element(%sum: f32):
        %activated = math.tanh %sum : f32
        %rounded = arith.truncf %activated : f32 to f16
        tile.yield %rounded : f16
      }
    }

    %second = tile.buffer[%rows, %width] room(%height, %width) : !sums
    tile.mma %hidden, %w2 into %second accumulate(%false) : !rows, !rows into !sums
    tile.store %second to %y_rows : !sums to !rows
  }
  func.return
}
