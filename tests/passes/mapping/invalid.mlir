// RUN: cubeline-opt %s --split-input-file --verify-diagnostics -p cubeline-pad,cubeline-split-k,cubeline-tile | filecheck %s

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c2 = arith.constant 2 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}a padded matrix is either read or written, not both
  %padded = tile.pad %a cores(%c2) : !rows to !rows
  tile.map %padded to %padded : !rows to !rows {
  ^element(%x: f16):
    %y = math.exp %x : f16
    tile.yield %y : f16
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c2 = arith.constant 2 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}a matrix that is written can be padded only in lines
  %padded = tile.pad %c cores(%c2) : !rows to !nz
  tile.map %a to %padded : !rows to !nz {
  ^element(%x: f16):
    %y = math.exp %x : f16
    tile.yield %y : f16
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c2 = arith.constant 2 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  %padded = tile.pad %a cores(%c2) : !rows to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}this uses a matrix while its padded copy stands in for it
  tile.map %c to %a : !rows to !rows {
  ^element(%x: f16):
    %y = math.exp %x : f16
    tile.yield %y : f16
  }
  tile.map %padded to %c : !rows to !rows {
  ^element(%x: f16):
    %y = math.exp %x : f16
    tile.yield %y : f16
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}to split K, a task must be one tile.mma
  tile.tasks[%n, %n] by[%c128, %c256] cores(%c4) split_k(%c2) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    tile.map %a to %c : !rows to !rows {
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
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  tile.tasks[%n, %n] by[%c128, %c256] cores(%c4) split_k(%c2) {
  ^task(%row: index, %col: index, %rows: index, %cols: index):
    %sums = tile.buffer[%n, %n] : !sums
    tile.mma %a, %a into %sums accumulate(%false) : !rows, !rows into !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}each of its matrices must be the task's block
    tile.map %sums to %c : !sums to !rows {
    ^element(%x: f32):
      %y = math.exp %x : f32
      %rounded = arith.truncf %y : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}what is loaded must be either the A or the B
    %both = tile.load %a : !rows to !l1
    %sums = tile.buffer[%n, %n] : !sums
    tile.mma %both, %both into %sums accumulate(%false) : !l1, !l1 into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}cubeline-handoff must move this map before cubeline-tile runs
    tile.map %sums to %c : !sums to !rows {
    ^element(%x: f32):
      %y = math.exp %x : f32
      %rounded = arith.truncf %y : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %all = tile.buffer[%n, %n] : !sums
    %sums = tile.slice %all[%c0, %c0] [%n, %n] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}a tile.buffer takes whole multiplies
    tile.mma %a, %a into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}A has no scales or indices, which does not suit mx mode
    tile.mma %a, %a into %sums accumulate(%false) mode(mx) : !rows, !rows into !sums
  }
  return
}

// -----

!bytes = memref<?xi8, "gm">
!i8_rows = !tile.matrix<i8, row, gm>
!i8_cols = !tile.matrix<i8, col, gm>
!i32_sums = !tile.matrix<i32, nz, l0c>
func.func @kernel(%a_gm: !bytes, %n: index) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %true = arith.constant true
  %a = tile.view %a_gm[%n, %n] : !bytes to !i8_rows
  %b = tile.view %a_gm[%n, %n] : !bytes to !i8_cols
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}the multiplies into this transpose different 8 or 4-bit operands
    %sums = tile.buffer[%n, %n] : !i32_sums
    tile.mma %a, %b into %sums accumulate(%false) : !i8_rows, !i8_cols into !i32_sums
    tile.mma %a, %a into %sums accumulate(%true) : !i8_rows, !i8_rows into !i32_sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %all = tile.buffer[%n, %n] blocks(%c16, %c16) : !sums
    %sums = tile.slice %all[%c0, %c0] [%n, %n] : !sums
    // CHECK: :[[# @LINE + 1]]:{{.*}}an accumulator in blocks is stored whole
    tile.store %sums to %c : !sums to !rows
  }
  return
}

// -----

!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    scf.for %i = %c0 to %n step %c1 {
      // CHECK: :[[# @LINE + 1]]:{{.*}}the room of this tile.buffer cannot depend on %i
      %sums = tile.buffer[%i, %n] : !sums
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm, %c_gm: !gm, %n: index, %is_a: i1) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %b = tile.view %b_gm[%n, %n] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}a matrix must go straight from one tile op to the next
  %either = arith.select %is_a, %a, %b : !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    tile.mma %either, %b into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}
