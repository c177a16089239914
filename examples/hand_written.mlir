// C = A·B for a 128×200 A and a 200×64 B, written by hand. Each of two cube cores takes 64 rows, and walks K in tiles
// of 64 through double buffers. docs/checking.md goes through it.
func.func @main(%a: tensor<128x200xf16>, %b: tensor<200x64xf16>) -> tensor<128x64xf16> {
  %c = tile.launch @kernel(%a, %b) computes(<>) : (tensor<128x200xf16>, tensor<200x64xf16>) -> tensor<128x64xf16>
  func.return %c : tensor<128x64xf16>
}

func.func @kernel(%a: memref<?xf16, "gm">, %b: memref<?xf16, "gm">, %c: memref<?xf16, "gm">) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %side = arith.constant 64 : index
  %k = arith.constant 200 : index
  %tile = arith.constant 4096 : index
  %after_a = arith.constant 16384 : index
  cube.cores %core of %c2 {
    %a_l1 = dma.alloc %tile address(%c0) slots(2) : memref<?xf16, "l1">
    %b_l1 = dma.alloc %tile address(%after_a) slots(2) : memref<?xf16, "l1">
    %a_l0 = dma.alloc %tile address(%c0) slots(2) : memref<?xf16, "l0a">
    %b_l0 = dma.alloc %tile address(%c0) slots(2) : memref<?xf16, "l0b">
    %sums = dma.alloc %tile address(%c0) slots(1) : memref<?xf32, "l0c">
    %row = arith.muli %core, %side : index
    %a_row = arith.muli %row, %k : index

    // Both halves of each buffer start free.
    sync.set MTE1 to MTE2 event(%c0)
    sync.set MTE1 to MTE2 event(%c1)
    sync.set M to MTE1 event(%c0)
    sync.set M to MTE1 event(%c1)

    scf.for %start = %c0 to %k step %side {
      %turn = dma.turn : index
      %half = arith.remsi %turn, %c2 : index
      %left = arith.subi %k, %start : index
      %depth = arith.minsi %left, %side : index
      %a_offset = arith.addi %a_row, %start : index
      %b_offset = arith.muli %start, %side : index
      %a_gm = dma.at %a[%a_offset] : memref<?xf16, "gm">
      %b_gm = dma.at %b[%b_offset] : memref<?xf16, "gm">
      %a1 = dma.slot %a_l1[%turn] : memref<?xf16, "l1">
      %b1 = dma.slot %b_l1[%turn] : memref<?xf16, "l1">
      %a0 = dma.slot %a_l0[%turn] : memref<?xf16, "l0a">
      %b0 = dma.slot %b_l0[%turn] : memref<?xf16, "l0b">

      sync.wait MTE1 to MTE2 event(%half)
      dma.nd2nz %a_gm to %a1 lines(%side) length(%depth) src_stride(%k) dst_stride(%side) : memref<?xf16, "gm"> to memref<?xf16, "l1">
      dma.nd2nz %b_gm to %b1 lines(%depth) length(%side) src_stride(%side) dst_stride(%side) : memref<?xf16, "gm"> to memref<?xf16, "l1">
      sync.set MTE2 to MTE1 event(%half)

      sync.wait MTE2 to MTE1 event(%half)
      sync.wait M to MTE1 event(%half)
      cube.load %a1 to %a0 lines(%side) depth(%depth) src_stride(%side) : memref<?xf16, "l1"> to memref<?xf16, "l0a">
      cube.load %b1 to %b0 lines(%side) depth(%depth) src_stride(%side) transpose : memref<?xf16, "l1"> to memref<?xf16, "l0b">
      sync.set MTE1 to MTE2 event(%half)
      sync.set MTE1 to M event(%half)

      sync.wait MTE1 to M event(%half)
      cube.mmad %a0, %b0 into %sums m(%side) n(%side) k(%depth) accumulate(%turn) : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
      sync.set M to MTE1 event(%half)
    }

    %c_offset = arith.muli %row, %side : index
    %c_gm = dma.at %c[%c_offset] : memref<?xf16, "gm">
    sync.set M to FIX event(%c0)
    sync.wait M to FIX event(%c0)
    cube.fixpipe %sums to %c_gm rows(%side) cols(%side) src_stride(%side) dst_stride(%side) : memref<?xf32, "l0c"> to memref<?xf16, "gm">

    // A flag left raised would reach the next kernel.
    sync.wait MTE1 to MTE2 event(%c0)
    sync.wait MTE1 to MTE2 event(%c1)
    sync.wait M to MTE1 event(%c0)
    sync.wait M to MTE1 event(%c1)
  }
  func.return
}
