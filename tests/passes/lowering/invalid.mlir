// RUN: cubeline-opt %s --split-input-file --verify-diagnostics -p cubeline-lower | filecheck %s

!rows = !tile.matrix<f16, row, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c4 = arith.constant 4 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}cubeline-distribute or cubeline-split-k must replace this tile.tasks before cubeline-lower runs
  tile.tasks[%n, %n] by[%c128, %c256] cores(%c4) {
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
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}cubeline-distribute must replace this tile.map
  tile.map %a to %c : !rows to !rows {
  ^element(%x: f16):
    %y = math.exp %x : f16
    tile.yield %y : f16
  }
  return
}

// -----

!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}cubeline-tile must replace this tile.buffer
    %sums = tile.buffer[%n, %n] : !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%a_gm: !gm, %n: index, %c_l0: !p_l0c) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %sums = tile.view %c_l0[%n, %n] : !p_l0c to !sums
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}operands in gm or l1 need an accumulator that is a tile.buffer
    tile.mma %a, %a into %sums accumulate(%false) : !rows, !rows into !sums
  }
  return
}

// -----

!sums = !tile.matrix<f32, nz, l0c>
!in_ub = !tile.matrix<f16, row, ub>
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%c_l0: !p_l0c, %n: index) {
  %c1 = arith.constant 1 : index
  %sums = tile.view %c_l0[%n, %n] : !p_l0c to !sums
  cube.cores %core of %c1 {
    %kept = tile.buffer[%n, %n] : !in_ub
    // CHECK: :[[# @LINE + 1]]:{{.*}}the Fixpipe of 910B2 cannot reach ub
    tile.store %sums to %kept : !sums to !in_ub
  }
  return
}

// -----

!l1 = !tile.matrix<f16, nz, l1>
!p_l0a = memref<?xf16, "l0a">
!for_3510 = !tile.matrix<f16, nz, l0a>
func.func @kernel(%a_l0: !p_l0a, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_l0[%n, %n] : !p_l0a to !for_3510
  cube.cores %core of %c1 {
    %staged = tile.buffer[%n, %n] : !l1
    // CHECK: :[[# @LINE + 1]]:{{.*}}l0a of 910B2 has zz layout, not nz
    tile.copy %staged to %a : !l1 to !for_3510
  }
  return
}

// -----

!sums = !tile.matrix<f32, nz, l0c>
!l0a = !tile.matrix<f16, zz, l0a>
!l0b = !tile.matrix<f16, zn, l0b>
!p_l0a = memref<?xf16, "l0a">
!p_l0b = memref<?xf16, "l0b">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%a_l0: !p_l0a, %b_l0: !p_l0b, %c_l0: !p_l0c, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %false = arith.constant false
  %a = tile.view %a_l0[%n, %n] : !p_l0a to !l0a
  %b = tile.view %b_l0[%n, %n] : !p_l0b to !l0b
  %sums = tile.view %c_l0[%n, %n] : !p_l0c to !sums
  %part = tile.slice %a[%c0, %c16] [%n, %c16] : !l0a
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}in l0a this takes a whole matrix
    tile.mma %part, %b into %sums accumulate(%false) : !l0a, !l0b into !sums
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  vector.cores %core of %c1 {
    %staged = tile.buffer[%n, %n] : !l1
    // CHECK: :[[# @LINE + 1]]:{{.*}}this tile.copy is work for a cube core
    tile.copy %a to %staged : !rows to !l1
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, zn, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !nz
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  vector.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}an input in fractals, or of 4 bits, must have lines like the result's
    tile.map %a to %c : !nz to !rows {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!cols = !tile.matrix<f16, col, gm>
!in_ub = !tile.matrix<f16, row, ub>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c = tile.view %c_gm[%c16, %c16] : !gm to !cols
  vector.cores %core of %c1 {
    %kept = tile.buffer[%c16, %c16] : !in_ub
    // CHECK: :[[# @LINE + 1]]:{{.*}}an input in ub, must be in col layout like the result
    tile.map %kept to %c : !in_ub to !cols {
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
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  vector.cores %core of %c1 {
    tile.map %a to %c : !rows to !rows {
    ^element(%x: f16):
      // CHECK: :[[# @LINE + 1]]:{{.*}}the vector cores have no math.sin
      %y = math.sin %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!in_ub = !tile.matrix<f16, row, ub>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %c384 = arith.constant 384 : index
  %a = tile.view %a_gm[%c384, %c256] : !gm to !rows
  vector.cores %core of %c1 {
    %kept = tile.buffer[%c384, %c256] : !in_ub
    // CHECK: :[[# @LINE + 1]]:{{.*}}this epilogue needs at least
    tile.map %a to %kept : !rows to !in_ub {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!sums = !tile.matrix<f32, nz, l0c>
!p_l0c = memref<?xf32, "l0c">
!staged = memref<?xf32, "l1">
!for_a = memref<?xf32, "l0a">
!for_b = memref<?xf32, "l0b">
!a = !tile.matrix<f32, zz, l0a>
!b = !tile.matrix<f32, zn, l0b>
func.func @kernel(%a_l1: !staged, %a_l0: !for_a, %b_l0: !for_b, %c_l0: !p_l0c, %n: index) {
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %in_rows = tile.view %a_l1[%n, %n] : !staged to !tile.matrix<f32, nz, l1>
  %in_cols = tile.view %a_l1[%n, %n] : !staged to !tile.matrix<f32, zn, l1>
  %a = tile.view %a_l0[%n, %n] : !for_a to !a
  %b = tile.view %b_l0[%n, %n] : !for_b to !b
  %sums = tile.view %c_l0[%n, %n] : !p_l0c to !sums
  cube.cores %core of %c1 {
    tile.copy %in_rows to %a : !tile.matrix<f32, nz, l1> to !a
    tile.copy %in_cols to %a : !tile.matrix<f32, zn, l1> to !a
    // CHECK: :[[# @LINE + 1]]:{{.*}}A's buffer is loaded both with and without a transpose
    tile.mma %a, %b into %sums accumulate(%false) : !a, !b into !sums
  }
  return
}
