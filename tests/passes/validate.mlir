// RUN: cubeline-opt %s --split-input-file --verify-diagnostics -p cubeline-validate | filecheck %s

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %k = tile.param "k"
  %part = tile.slice %a[%c0, %c0] [%c64, %k] : !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c64, %c64] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}the matrices disagree about K: 32 and 64
    tile.mma %part, %a into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}
func.func @main(%x: tensor<64x64xf16>) {
  tile.launch @kernel(%x) parameters(<k = 64>) : (tensor<64x64xf16>) -> ()
  tile.launch @kernel(%x) parameters(<k = 32>) : (tensor<64x64xf16>) -> ()
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm) {
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %c = tile.view %c_gm[%c64, %c64] : !gm to !rows
  tile.tasks[%c64, %c64] by[%c32, %c64] cores(%c4) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %band = tile.slice %a[%row, %col] [%rows, %cols] : !rows
    // CHECK: :[[# @LINE + 1]]:{{.*}}the matrices disagree about the rows: 32 and 64
    tile.map %band to %c : !rows to !rows {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm) {
  %c4 = arith.constant 4 : index
  %c48 = arith.constant 48 : index
  %c64 = arith.constant 64 : index
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  tile.tasks[%c64, %c64] by[%c48, %c64] cores(%c4) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    // CHECK: :[[# @LINE + 1]]:{{.*}}this slice takes 48 rows from row 48, and its source has 64
    %band = tile.slice %a[%row, %col] [%c48, %cols] : !rows
    tile.map %band to %band : !rows to !rows {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm) {
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c = tile.view %c_gm[%c64, %c64] : !gm to !rows
  tile.tasks[%c64, %c64] by[%c32, %c64] cores(%c4) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    // CHECK: :[[# @LINE + 1]]:{{.*}}this is 32×64, and has room for 16×64
    %sums = tile.buffer[%rows, %cols] room(%c16, %c64) : !sums
    %band = tile.slice %c[%row, %col] [%rows, %cols] : !rows
    tile.store %sums to %band : !sums to !rows
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %c = tile.view %c_gm[%c64, %c64] : !gm to !rows
  cube.cores %core of %c1 {
    %all = tile.buffer[%c64, %c128] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}this slice starts at column 8; in l0c that must be a multiple of 16
    %sums = tile.slice %all[%c0, %c8] [%c64, %c64] : !sums
    tile.store %sums to %c : !sums to !rows
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!in_ub = !tile.matrix<f16, row, ub>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c64 = arith.constant 64 : index
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  vector.cores %core of %c1 {
    %kept = tile.buffer[%c64, %c64] : !in_ub
    // CHECK: :[[# @LINE + 1]]:{{.*}}this slice's lines end at 10, and are written up to the next multiple of 16
    %to = tile.slice %kept[%c0, %c0] [%c64, %c10] : !in_ub
    %from = tile.slice %a[%c0, %c0] [%c64, %c10] : !rows
    tile.map %from to %to : !rows to !in_ub {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  %c64 = arith.constant 64 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %b = tile.view %b_gm[%c64, %c64] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c64, %c64] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}the depth in L0 is 24, and must be a positive multiple of 16
    tile.mma %a, %b into %sums accumulate(%false) k_tiles(%c64, %c24) : !rows, !rows into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  %c64 = arith.constant 64 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %b = tile.view %b_gm[%c64, %c64] : !gm to !rows
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}a block's side is 24, and must be a positive multiple of 16
    %sums = tile.buffer[%c64, %c64] blocks(%c24, %c64) : !sums
    tile.mma %a, %b into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %false = arith.constant false
  %x = tile.view %a_gm[%c64, %c0] : !gm to !rows
  %y = tile.view %b_gm[%c0, %c64] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c64, %c64] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}K is 0, and a multiply needs at least 1
    tile.mma %x, %y into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %b = tile.view %b_gm[%c64, %c64] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}split_k is 2, but K has only 1 tiles of 256
  tile.tasks[%c64, %c64] by[%c32, %c64] cores(%c4) split_k(%c2) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %sums = tile.buffer[%c64, %c64] : !sums
    tile.mma %a, %b into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %b = tile.view %b_gm[%c64, %c64] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}the tasks' height is 0, and must be at least 1
  tile.tasks[%c64, %c64] by[%c0, %c64] cores(%c4) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %sums = tile.buffer[%c64, %c64] : !sums
    tile.mma %a, %b into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  %b = tile.view %b_gm[%c64, %c64] : !gm to !rows
  %padded = tile.pad %a cores(%c2) blocks(%c32, %c32) : !rows to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c64, %c64] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}this moves 64 at a time from 0, of a matrix in blocks of 32
    tile.mma %padded, %b into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}

// -----

!staged = !tile.matrix<i8, nz, l1>
!loaded = !tile.matrix<i8, zn, l0b>
func.func @kernel(%b_l0: memref<?xi8, "l0b">) {
  %c1 = arith.constant 1 : index
  %c48 = arith.constant 48 : index
  %c64 = arith.constant 64 : index
  %b = tile.view %b_l0[%c64, %c48] : memref<?xi8, "l0b"> to !loaded
  cube.cores %core of %c1 {
    %staged = tile.buffer[%c64, %c48] : !staged
    // CHECK: :[[# @LINE + 1]]:{{.*}}the destination's stride is 48, and must be 64
    tile.copy %staged to %b : !staged to !loaded
  }
  return
}

// -----

// A slice is held to its source only in the iterations that use it.
// CHECK: func.func @kernel
!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %a = tile.view %a_gm[%c64, %c64] : !gm to !rows
  vector.cores %core of %c1 {
    scf.for %row = %c0 to %c128 step %c32 {
      %band = tile.slice %a[%row, %c0] [%c32, %c64] : !rows
      %is_inside = arith.cmpi slt, %row, %c64 : index
      scf.if %is_inside {
        tile.map %band to %band : !rows to !rows {
        ^element(%x: f16):
          %y = math.exp %x : f16
          tile.yield %y : f16
        }
      }
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c64 = arith.constant 64 : index
  %c4096 = arith.constant 4096 : index
  %a = tile.view %a_gm[%c64, %c64] batch(%c3, %c4096) : !gm to !rows
  vector.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}this takes one matrix, and is given a batch of 3
    tile.map %a to %a : !rows to !rows {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}
