// RUN: cubeline-opt %s --split-input-file -p cubeline-allocate | filecheck %s

// Each slot starts at its memory's alignment, and a later section starts afresh.

!gm = memref<?xf16, "gm">
!p_l1 = memref<?xf16, "l1">
func.func @kernel() {
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %first = dma.alloc %c100 slots(1) : !gm
  %second = dma.alloc %c100 slots(1) : !gm
  "test.op"(%first, %second) : (!gm, !gm) -> ()
  cube.cores %core of %c1 {
    %a = dma.alloc %c100 slots(2) : !p_l1
    %b = dma.alloc %c100 slots(2) : !p_l1
    "test.op"(%a, %b) : (!p_l1, !p_l1) -> ()
  }
  cube.cores %core of %c1 {
    %again = dma.alloc %c100 slots(1) : !p_l1
    "test.op"(%again) : (!p_l1) -> ()
  }
  return
}

// CHECK:      %first = dma.alloc %c100 address(%c0)
// CHECK:      %second = dma.alloc %c100 address(%c512)
// CHECK:      %a = dma.alloc %c100 address(%c0)
// CHECK:      %b = dma.alloc %c100 address(%c448)
// CHECK:      %again = dma.alloc %c100 address(%c0)

// -----

// These two would overflow UB together. They are never live at once, so they become one.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c65536 = arith.constant 65536 : index
  vector.cores %core of %c1 {
    %first = dma.alloc %c65536 slots(1) : !ub
    %second = dma.alloc %c65536 slots(1) : !ub
    %first_slot = dma.slot %first[%c0] : !ub
    dma.copy %a_gm to %first_slot bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !gm to !ub
    dma.copy %first_slot to %c_gm bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !ub to !gm
    %second_slot = dma.slot %second[%c0] : !ub
    dma.copy %a_gm to %second_slot bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !gm to !ub
    dma.copy %second_slot to %c_gm bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !ub to !gm
  }
  return
}

// CHECK:      %first = dma.alloc %c65536 address(%c0)
// CHECK-NOT:  dma.alloc
// CHECK:      %second_slot = dma.slot %first[

// -----

// In a loop they stay apart, since a slot may hold a value for a later iteration. Only one marked `tile.fresh` does
// not.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c65536 = arith.constant 65536 : index
  vector.cores %core of %c1 {
    %first = dma.alloc %c65536 slots(1) : !ub
    %second = dma.alloc %c65536 slots(1) : !ub
    scf.for %i = %c0 to %n step %c1 {
      %first_slot = dma.slot %first[%c0] : !ub
      dma.copy %a_gm to %first_slot bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !gm to !ub
      dma.copy %first_slot to %c_gm bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !ub to !gm
      %second_slot = dma.slot %second[%c0] : !ub
      dma.copy %a_gm to %second_slot bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !gm to !ub
      dma.copy %second_slot to %c_gm bursts(%c1) length(%c65536) src_stride(%c65536) dst_stride(%c65536) : !ub to !gm
    }
  }
  return
}

// CHECK:      %second = dma.alloc %c65536 address(%c131072)
