// RUN: cubeline-opt %s --split-input-file --verify-diagnostics -p cubeline-handoff,cubeline-overlap,cubeline-skew | filecheck %s

!rows = !tile.matrix<f16, row, gm>
!in_ub = !tile.matrix<f16, col, ub>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %kept = tile.buffer[%n, %n] : !in_ub
    // CHECK: :[[# @LINE + 1]]:{{.*}}each vector core has its own ub, so this needs a tile.vector_stage
    tile.map %a to %kept : !rows to !in_ub {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %own = tile.buffer[%n, %n] : !nz
    // CHECK: :[[# @LINE + 1]]:{{.*}}a map can write nz layout only to a matrix that is made outside all tasks
    tile.map %a to %own : !rows to !nz {
    ^element(%x: f16):
      %y = math.exp %x : f16
      tile.yield %y : f16
    }
  }
  return
}

// -----

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c256 = arith.constant 256 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  // CHECK: :[[# @LINE + 1]]:{{.*}}matrices that are padded in phases must be the operands of one tiled multiply
  %padded = tile.pad %a cores(%c8) phases(%c2, %c1, %c256) k_axis(1) : !rows to !nz
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    tile.mma %padded, %c into %sums accumulate(%false) : !nz, !rows into !sums
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) attributes {sync.derive} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    scf.for %i = %c0 to %n step %c1 {
      %turn = dma.turn : index
      %slot = dma.slot %ring[%turn] : !ub
      // CHECK: :[[# @LINE + 1]]:{{.*}}cubeline-sync must come before cubeline-skew
      tile.ahead by 1 {
        dma.copy %a_gm to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
    }
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    scf.for %i = %c0 to %n step %c1 {
      %turn = dma.turn : index
      %slot = dma.slot %ring[%turn] : !ub
      // CHECK: :[[# @LINE + 1]]:{{.*}}%ring has 2 slots, and needs 3
      tile.ahead by 2 {
        dma.copy %a_gm to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
    }
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    %turn = dma.turn : index
    %slot = dma.slot %ring[%turn] : !ub
    scf.for %i = %c0 to %n step %c1 {
      // CHECK: :[[# @LINE + 1]]:{{.*}}it shares %ring with other iterations
      tile.ahead by 1 {
        dma.copy %a_gm to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
    }
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    scf.for %i = %c0 to %n step %c1 {
      %turn = dma.turn : index
      %slot = dma.slot %ring[%turn] : !ub
      dma.copy %a_gm to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      // CHECK: :[[# @LINE + 1]]:{{.*}}it follows a use of %ring that runs less far ahead
      tile.ahead by 1 {
        dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
      }
    }
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    %end = scf.for %i = %c0 to %n step %c1 iter_args(%place = %c0) -> (index) {
      %turn = dma.turn : index
      %slot = dma.slot %ring[%turn] : !ub
      %from = dma.at %a_gm[%place] : !gm
      // CHECK: :[[# @LINE + 1]]:{{.*}}it uses a value that is not known before its iteration starts
      tile.ahead by 1 {
        dma.copy %from to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
      %next = arith.addi %place, %i : index
      scf.yield %next : index
    }
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ring = dma.alloc %n address(%c0) slots(2) : !gm
  cube.cores %core of %c1 {
    %sums = dma.alloc %n address(%c0) slots(1) : !p_l0c
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    scf.for %i = %c0 to %n step %c1 {
      %turn = dma.turn : index
      %slot = dma.slot %ring[%turn] : !gm
      // CHECK: :[[# @LINE + 1]]:{{.*}}%ring passes between cores, and is used in another place too
      tile.ahead by 1 {
        cube.fixpipe %sums to %slot rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      }
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %slot to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
    }
    scf.for %i = %c0 to %n step %c1 {
      %turn = dma.turn : index
      %slot = dma.slot %ring[%turn] : !gm
      cube.fixpipe %sums to %slot rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %slot to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
    }
  }
  return
}
