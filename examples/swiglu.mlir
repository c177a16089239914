// y = silu(x·gate) * (x·up), as one kernel. docs/writing-kernels.md goes through it.
!rows = !tile.matrix<f16, row, gm>
!cols = !tile.matrix<f16, col, gm>
!sums = !tile.matrix<f32, nz, l0c>

// The weights lie as PyTorch keeps them: one output's K values together.
!weights = tensor<1000x1400xf16, #tile.storage<layout = col>>
func.func @main(%x: tensor<300x1000xf16>, %gate: !weights, %up: !weights) -> tensor<300x1400xf16> {
  %y = tile.launch @swiglu(%x, %gate, %up) parameters(<m = 300, n = 1400, k = 1000, cores = 20>)
    : (tensor<300x1000xf16>, !weights, !weights) -> tensor<300x1400xf16>
  func.return %y : tensor<300x1400xf16>
}

func.func @swiglu(%x_gm: memref<?xf16, "gm">, %gate_gm: memref<?xf16, "gm">, %up_gm: memref<?xf16, "gm">,
                  %y_gm: memref<?xf16, "gm">) {
  %m = tile.param "m"
  %n = tile.param "n"
  %k = tile.param "k"
  %cores = tile.param "cores"
  %c0 = arith.constant 0 : index
  %side = arith.constant 128 : index
  %false = arith.constant false
  %x = tile.view %x_gm[%m, %k] : memref<?xf16, "gm"> to !rows
  %gate = tile.view %gate_gm[%k, %n] : memref<?xf16, "gm"> to !cols
  %up = tile.view %up_gm[%k, %n] : memref<?xf16, "gm"> to !cols
  %y = tile.view %y_gm[%m, %n] : memref<?xf16, "gm"> to !rows

  tile.tasks[%m, %n] by[%side, %side] cores(%cores) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %x_rows = tile.slice %x[%row, %c0] [%rows, %k] : !rows
    %gate_cols = tile.slice %gate[%c0, %col] [%k, %cols] : !cols
    %up_cols = tile.slice %up[%c0, %col] [%k, %cols] : !cols
    %y_block = tile.slice %y[%row, %col] [%rows, %cols] : !rows

    // The cube core multiplies.
    %gate_sums = tile.buffer[%rows, %cols] room(%side, %side) : !sums
    %up_sums = tile.buffer[%rows, %cols] room(%side, %side) : !sums
    tile.mma %x_rows, %gate_cols into %gate_sums accumulate(%false) : !rows, !cols into !sums
    tile.mma %x_rows, %up_cols into %up_sums accumulate(%false) : !rows, !cols into !sums

    // Its two vector cores finish the block, while it starts on the next.
    tile.map %gate_sums, %up_sums to %y_block : !sums, !sums to !rows {
    ^element(%g: f32, %u: f32):
      %one = arith.constant 1.0 : f32
      %minus_g = arith.negf %g : f32
      %decay = math.exp %minus_g : f32
      %denominator = arith.addf %decay, %one : f32
      %silu = arith.divf %g, %denominator : f32
      %product = arith.mulf %silu, %u : f32
      %rounded = arith.truncf %product : f32 to f16
      tile.yield %rounded : f16
    }
  }
  func.return
}
