// RUN: cubeline-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: a view has the element type and memory of its pointer
!rows = !tile.matrix<f16, row, gm>
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%n: index, %p_l1: !p_l1) {
  %x = tile.view %p_l1[%n, %n] : !p_l1 to !rows
  return
}

// -----

// CHECK: batch takes 2 values: matrices, stride
!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%n: index, %gm: !gm) {
  %x = tile.view %gm[%n, %n] batch(%n) : !gm to !rows
  return
}

// -----

// CHECK: a buffer must be in gm or l1 or l0c or ub, not l0a
!l0a = !tile.matrix<f16, zz, l0a>
func.func @kernel(%n: index) {
  %x = tile.buffer[%n, %n] : !l0a
  return
}

// -----

// CHECK: room takes 2 values: rows, columns
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index) {
  %x = tile.buffer[%n, %n] room(%n) : !rows
  return
}

// -----

// CHECK: a buffer has at least one slot
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index) {
  %x = tile.buffer[%n, %n] slots(0) : !rows
  return
}

// -----

// CHECK: only an accumulator has blocks
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index) {
  %x = tile.buffer[%n, %n] blocks(%n, %n) : !rows
  return
}

// -----

// CHECK: a buffer in l1 has nz or zn layout
!plain = !tile.matrix<f16, row, l1>
func.func @kernel(%n: index) {
  %x = tile.buffer[%n, %n] : !plain
  return
}

// -----

// CHECK: it lies outside all tasks
!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    %x = tile.pad %rows cores(%n) : !rows to !nz
  }
  return
}

// -----

// CHECK: both matrices must be in gm
!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.pad %rows cores(%n) : !rows to !l1
  return
}

// -----

// CHECK: padding keeps the element type
!rows = !tile.matrix<f16, row, gm>
!wide = !tile.matrix<f32, row, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.pad %rows cores(%n) : !rows to !wide
  return
}

// -----

// CHECK: padding takes elements of whole bytes
!nibbles = !tile.matrix<i4, row, gm>
func.func @kernel(%n: index, %nibbles: !nibbles) {
  %x = tile.pad %nibbles cores(%n) : !nibbles to !nibbles
  return
}

// -----

// CHECK: col layout cannot be padded to nz
!cols = !tile.matrix<f16, col, gm>
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %cols: !cols) {
  %x = tile.pad %cols cores(%n) : !cols to !nz
  return
}

// -----

// CHECK: blocks and fractals exclude each other
!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.pad %rows cores(%n) blocks(%n, %n) : !rows to !nz
  return
}

// -----

// CHECK: phases need a result in fractals, and a k_axis of 0 or 1
!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.pad %rows cores(%n) phases(%n, %n, %n) : !rows to !nz
  return
}

// -----

// CHECK: it takes col layout in gm to nz layout in gm
!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.im2col %rows[%n, %n] cores(%n) room(%n) window(%n, %n, %n, %n, %n, %n, %n, %n, %n, %n, %n) : !rows to !nz
  return
}

// -----

// CHECK: a window is height, width,
!cols = !tile.matrix<f16, col, gm>
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %cols: !cols) {
  %x = tile.im2col %cols[%n, %n] cores(%n) room(%n) window(%n) : !cols to !nz
  return
}

// -----

// CHECK: give either an auxiliary matrix or a window
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.decode %rows[%n, %n] : !rows
  return
}

// -----

// CHECK: an auxiliary matrix is e8m0 scales or u2 indices
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.decode %rows[%n, %n] auxiliary(%rows : !rows) : !rows
  return
}

// -----

// CHECK: an image must be in nz layout
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.decode %rows[%n, %n] window(%n, %n, %n, %n, %n, %n, %n, %n, %n, %n, %n) : !rows
  return
}

// -----

// CHECK: an image in gm needs room
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %nz: !nz) {
  %x = tile.decode %nz[%n, %n] window(%n, %n, %n, %n, %n, %n, %n, %n, %n, %n, %n) : !nz
  return
}

// -----

// CHECK: the planes must be f32 or i32
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %x = tile.sum %rows planes(%n) stride(%n) : !rows
  return
}

// -----

// CHECK: B must be in l0b, not gm
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!l0a = !tile.matrix<f16, zz, l0a>
func.func @kernel(%rows: !rows, %sums: !sums, %l0a: !l0a) {
  %false = arith.constant false
  tile.mma %l0a, %rows into %sums accumulate(%false) : !l0a, !rows into !sums
  return
}

// -----

// CHECK: operands in L0 take no tiles or pipeline
!sums = !tile.matrix<f32, nz, l0c>
!l0a = !tile.matrix<f16, zz, l0a>
!l0b = !tile.matrix<f16, zn, l0b>
func.func @kernel(%n: index, %sums: !sums, %l0a: !l0a, %l0b: !l0b) {
  %false = arith.constant false
  tile.mma %l0a, %l0b into %sums accumulate(%false) k_tiles(%n, %n) : !l0a, !l0b into !sums
  return
}

// -----

// CHECK: A must be in gm or l1, not ub
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!in_ub = !tile.matrix<f16, row, ub>
func.func @kernel(%rows: !rows, %sums: !sums, %in_ub: !in_ub) {
  %false = arith.constant false
  tile.mma %in_ub, %rows into %sums accumulate(%false) : !in_ub, !rows into !sums
  return
}

// -----

// CHECK: B cannot be in per_col layout
!sums = !tile.matrix<f32, nz, l0c>
!wide = !tile.matrix<f32, row, gm>
!bias = !tile.matrix<f32, per_col, gm>
func.func @kernel(%sums: !sums, %wide: !wide, %bias: !bias) {
  %false = arith.constant false
  tile.mma %wide, %bias into %sums accumulate(%false) : !wide, !bias into !sums
  return
}

// -----

// CHECK: the accumulator must be in l0c, not gm
!rows = !tile.matrix<f16, row, gm>
!wide = !tile.matrix<f32, row, gm>
func.func @kernel(%rows: !rows, %wide: !wide) {
  %false = arith.constant false
  tile.mma %rows, %rows into %wide accumulate(%false) : !rows, !rows into !wide
  return
}

// -----

// CHECK: f16 accumulates in f32, not f16
!rows = !tile.matrix<f16, row, gm>
!narrow = !tile.matrix<f16, nz, l0c>
func.func @kernel(%n: index, %rows: !rows, %narrow: !narrow) {
  %false = arith.constant false
  tile.mma %rows, %rows into %narrow accumulate(%false) : !rows, !rows into !narrow
  return
}

// -----

// CHECK: the bias must be in per_col layout
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!wide = !tile.matrix<f32, row, gm>
func.func @kernel(%rows: !rows, %sums: !sums, %wide: !wide) {
  %false = arith.constant false
  tile.mma %rows, %rows into %sums accumulate(%false) bias(%wide : !wide) : !rows, !rows into !sums
  return
}

// -----

// CHECK: k_tiles takes 2 values
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
func.func @kernel(%n: index, %rows: !rows, %sums: !sums) {
  %false = arith.constant false
  tile.mma %rows, %rows into %sums accumulate(%false) k_tiles(%n) : !rows, !rows into !sums
  return
}

// -----

// CHECK: the source must be in l0c, not gm
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%rows: !rows) {
  tile.store %rows to %rows : !rows to !rows
  return
}

// -----

// CHECK: Fixpipe cannot write col layout here; use tile.map
!cols = !tile.matrix<f16, col, gm>
!sums = !tile.matrix<f32, nz, l0c>
func.func @kernel(%cols: !cols, %sums: !sums) {
  tile.store %sums to %cols : !sums to !cols
  return
}

// -----

// CHECK: the scales must be in per_col layout
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!wide = !tile.matrix<f32, row, gm>
func.func @kernel(%rows: !rows, %sums: !sums, %wide: !wide) {
  tile.store %sums to %rows scales(%wide : !wide) : !sums to !rows
  return
}

// -----

// CHECK: the scales must be scale
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!bias = !tile.matrix<f32, per_col, gm>
func.func @kernel(%rows: !rows, %sums: !sums, %bias: !bias) {
  tile.store %sums to %rows scales(%bias : !bias) : !sums to !rows
  return
}

// -----

// CHECK: a copy keeps the element type
!l1 = !tile.matrix<f16, nz, l1>
!wide = !tile.matrix<f32, row, gm>
func.func @kernel(%l1: !l1, %wide: !wide) {
  tile.copy %wide to %l1 : !wide to !l1
  return
}

// -----

// CHECK: the destination must be in gm or l1, not l0a
!rows = !tile.matrix<f16, row, gm>
!l0a = !tile.matrix<f16, zz, l0a>
func.func @kernel(%rows: !rows, %l0a: !l0a) {
  tile.copy %rows to %l0a : !rows to !l0a
  return
}

// -----

// CHECK: a copy makes fractals, not col layout
!rows = !tile.matrix<f16, row, gm>
!cols = !tile.matrix<f16, col, gm>
func.func @kernel(%rows: !rows, %cols: !cols) {
  tile.copy %rows to %cols : !rows to !cols
  return
}

// -----

// CHECK: within gm a copy takes row or col to nz or zn
!nz = !tile.matrix<f16, nz, gm>
func.func @kernel(%n: index, %nz: !nz) {
  tile.copy %nz to %nz : !nz to !nz
  return
}

// -----

// CHECK: a copy into l1 takes col layout to zn
!cols = !tile.matrix<f16, col, gm>
!l1 = !tile.matrix<f16, nz, l1>
func.func @kernel(%cols: !cols, %l1: !l1) {
  tile.copy %cols to %l1 : !cols to !l1
  return
}

// -----

// CHECK: the result must be !tile.matrix<f16, zn, l1>
!cols = !tile.matrix<f16, col, gm>
!l1 = !tile.matrix<f16, nz, l1>
func.func @kernel(%cols: !cols) {
  %x = tile.load %cols : !cols to !l1
  return
}

// -----

// CHECK: the tile must be in gm, not l1
!l1 = !tile.matrix<f16, nz, l1>
func.func @kernel(%n: index, %l1: !l1) {
  tile.prefetch %l1 room(%n) half(%n) : !l1
  return
}

// -----

// CHECK: an input must be in gm or ub or l0c, not l1
!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
func.func @kernel(%rows: !rows, %l1: !l1) {
  tile.map %l1 to %rows : !l1 to !rows {
  ^element(%x: f16):
    tile.yield %x : f16
  }
  return
}

// -----

// CHECK: it cannot write per_col
!wide = !tile.matrix<f32, row, gm>
!bias = !tile.matrix<f32, per_col, gm>
func.func @kernel(%wide: !wide, %bias: !bias) {
  tile.map %wide to %bias : !wide to !bias {
  ^element(%x: f32):
    tile.yield %x : f32
  }
  return
}

// -----

// CHECK: the body must take (f32)
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
func.func @kernel(%rows: !rows, %sums: !sums) {
  tile.map %sums to %rows : !sums to !rows {
  ^element(%x: f16):
    tile.yield %x : f16
  }
  return
}

// -----

// CHECK: the body must end by yielding f16; tile.convert gives it that type
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
func.func @kernel(%rows: !rows, %sums: !sums) {
  tile.map %sums to %rows : !sums to !rows {
  ^element(%x: f32):
    tile.yield %x : f32
  }
  return
}

// -----

// CHECK: a task takes its row, column, rows, columns, number in the batch
func.func @kernel(%n: index) {
  tile.tasks[%n, %n] by[%n, %n] cores(%n) batch(%n) {
  ^task(%i: index, %j: index, %h: index, %w: index):
  }
  return
}

// -----

// CHECK: a loop over tasks lies directly in a kernel
func.func @kernel(%n: index) {
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    tile.tasks[%n, %n] by[%n, %n] cores(%n) {
    ^task(%i: index, %j: index, %h: index, %w: index):
    }
  }
  return
}

// -----

// CHECK: split_k and stream_k exclude each other
func.func @kernel(%n: index) {
  tile.tasks[%n, %n] by[%n, %n] cores(%n) split_k(%n) stream_k(%n) {
  ^task(%i: index, %j: index, %h: index, %w: index):
  }
  return
}

// -----

// CHECK: a stage's body takes the number of its half
func.func @kernel() {
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    tile.vector_stage {
    ^stage(%half: i32):
    }
  }
  return
}

// -----

// CHECK: a vector stage lies in tile.tasks or cube.cores
func.func @kernel() {
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    tile.vector_stage {
    ^stage(%half: index):
    }
  }
  return
}

// -----

// CHECK: the lead is at least 1
func.func @kernel(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cube.cores %core of %n {
    scf.for %i = %c0 to %n step %c1 {
      tile.ahead by 0 {
        sync.barrier
      }
    }
  }
  return
}

// -----

// CHECK: it lies directly in a loop
func.func @kernel() {
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    tile.ahead by 1 {
      sync.barrier
    }
  }
  return
}

// -----

// CHECK: a matrix in l0b has zn layout
!p_l0b = memref<?xf16, "l0b">
func.func @kernel(%n: index, %p_l0b: !p_l0b) {
  %x = tile.view %p_l0b[%n, %n] : !p_l0b to !tile.matrix<f16, nz, l0b>
  return
}

// -----

// CHECK: tile.buffer: it lies in tile.tasks or a section
!l1 = !tile.matrix<f16, nz, l1>
func.func @kernel(%n: index) {
  %x = tile.buffer[%n, %n] : !l1
  return
}

// -----

// CHECK: tile.mma: it lies in tile.tasks or a section
!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
func.func @kernel(%rows: !rows, %sums: !sums) {
  %false = arith.constant false
  tile.mma %rows, %rows into %sums accumulate(%false) : !rows, !rows into !sums
  return
}

// -----

// CHECK: a loop or a branch around it lies in tile.tasks or a section
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tile.map %rows to %rows : !rows to !rows {
    ^element(%x: f16):
      tile.yield %x : f16
    }
  }
  return
}

// -----

// CHECK: only work outside all tasks and sections has cores or pieces
!rows = !tile.matrix<f16, row, gm>
func.func @kernel(%n: index, %rows: !rows) {
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    tile.map %rows to %rows cores(%n) : !rows to !rows {
    ^element(%x: f16):
      tile.yield %x : f16
    }
  }
  return
}

// -----

// CHECK: the axis is 0 or 1
func.func @kernel() {
  %rank, %count = tile.sharers axis(2)
  return
}

// -----

// CHECK: it lies in tile.tasks
func.func @kernel() {
  %rank, %count = tile.sharers axis(0)
  return
}

// -----

func.func @concat_of_an_argument(%x: tensor<8x4xf32, #tile.storage<stride = 8>>) {
  // CHECK: tile.concat: each part must be a kernel's result that nothing else uses
  %y = tile.concat %x, %x : tensor<8x4xf32, #tile.storage<stride = 8>>, tensor<8x4xf32, #tile.storage<stride = 8>> to tensor<8x8xf32>
  return
}

// -----

func.func @concat_of_dense_parts(%x: tensor<8x4xf32>) {
  %a = tile.elementwise %x epilogue(<neg(in0)>) : tensor<8x4xf32> -> tensor<8x4xf32>
  %b = tile.elementwise %x epilogue(<abs(in0)>) : tensor<8x4xf32> -> tensor<8x4xf32>
  // CHECK: tile.concat: each part must have the result's rows, element type and stride
  %y = tile.concat %a, %b : tensor<8x4xf32>, tensor<8x4xf32> to tensor<8x8xf32>
  return
}
