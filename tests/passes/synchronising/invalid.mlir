// RUN: cubeline-opt %s --split-input-file --verify-diagnostics -p cubeline-sync | filecheck %s

!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}cubeline-lower must replace this tile.buffer before cubeline-sync runs
    %sums = tile.buffer[%n, %n] : !sums
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}cubeline-allocate must place this buffer
    %buffer = dma.alloc %n slots(1) : !ub
  }
  return
}

// -----

func.func @kernel() attributes {sync.derive} {
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    // CHECK: :[[# @LINE + 1]]:{{.*}}this kernel's flags are derived, so it cannot have any of its own
    sync.barrier
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!p_l0a = memref<?xf16, "l0a">
!p_l0b = memref<?xf16, "l0b">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%a: !p_l0a, %b: !p_l0b, %sums: !p_l0c, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  cube.cores %core of %c1 {
    cube.mmad %a, %b into %sums m(%n) n(%n) k(%n) accumulate(%c0) unit_flag(%c3) : !p_l0a, !p_l0b into !p_l0c
    // CHECK: :[[# @LINE + 1]]:{{.*}}this has no unit flag, and another use of its accumulator has one
    cube.fixpipe %sums to %c_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    dma.copy %buffer to %a_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
    tile.publish
  }
  // CHECK: :[[# @LINE + 1]]:{{.*}}tile.publish signals only between cube and vector cores
  vector.cores %core of %c1 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    dma.copy %a_gm to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
  }
  return
}

// -----

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%u: !gm, %v: !gm, %w: !gm, %x: !gm, %y: !gm, %z: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    %sums = dma.alloc %n address(%c0) slots(1) : !p_l0c
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    scf.for %i = %c0 to %n step %c1 {
      cube.fixpipe %sums to %u rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %u to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      cube.fixpipe %sums to %v rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %v to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      cube.fixpipe %sums to %w rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %w to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      cube.fixpipe %sums to %x rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %x to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      cube.fixpipe %sums to %y rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %y to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      // CHECK: :[[# @LINE + 1]]:{{.*}}the kernel needs more than the chip's 11 cross-core flags
      cube.fixpipe %sums to %z rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
      tile.vector_stage {
      ^stage(%half: index):
        dma.copy %z to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
    }
  }
  return
}
