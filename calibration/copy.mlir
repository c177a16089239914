// asc-devkit's copy benchmark. Each core reads its rows of a matrix tile by tile, `passes` times over each stripe
// of columns. With `core_rows` = 0 every core reads the same rows, from a tile `stagger` further on than its neighbour.
// copies.py fills in the kind of core, the memory and the instruction.
func.func @copy(%matrix: memref<?xf16, "gm">) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cores = tile.param "cores"
  %rows = tile.param "rows"
  %cols = tile.param "cols"
  %core_rows = tile.param "core_rows"
  %tile_rows = tile.param "tile_rows"
  %tile_cols = tile.param "tile_cols"
  %stripe_cols = tile.param "stripe_cols"
  %passes = tile.param "passes"
  %stagger = tile.param "stagger"
  %tile_size = arith.muli %tile_rows, %tile_cols : index
  $kind.cores %core of %cores {
    %buffer = dma.alloc %tile_size address(%c0) slots(1) : memref<?xf16, "$memory">
    %first_row = arith.muli %core, %core_rows : index
    %core_tiles = arith.muli %core, %stagger : index
    %shift = arith.muli %core_tiles, %tile_rows : index
    scf.for %stripe = %c0 to %cols step %stripe_cols {
      %next_stripe = arith.addi %stripe, %stripe_cols : index
      %stripe_end = arith.minsi %next_stripe, %cols : index
      scf.for %pass = %c0 to %passes step %c1 {
        scf.for %step = %c0 to %rows step %tile_rows {
          %shifted = arith.addi %step, %shift : index
          %wrapped = arith.remsi %shifted, %rows : index
          %row = arith.addi %first_row, %wrapped : index
          %row_start = arith.muli %row, %cols : index
          scf.for %col = %stripe to %stripe_end step %tile_cols {
            %cols_left = arith.subi %cols, %col : index
            %length = arith.minsi %tile_cols, %cols_left : index
            %start = arith.addi %row_start, %col : index
            %tile = dma.at %matrix[%start] : memref<?xf16, "gm">
            $read : memref<?xf16, "gm"> to memref<?xf16, "$memory">
          }
        }
      }
    }
  }
  func.return
}
