// RUN: cubeline-opt %s --split-input-file -p cubeline-sync | filecheck %s

// All vector cores finish writing, and then release their cube cores.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  vector.cores %core of %c8 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    dma.copy %buffer to %a_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
  }
  cube.cores %core of %c4 {
    %staged = dma.alloc %n address(%c0) slots(1) : !p_l1
    dma.copy %a_gm to %staged bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !p_l1
  }
  return
}

// CHECK:      dma.copy %buffer to %a_gm
// CHECK:      vector.cores
// CHECK-NEXT:   sync.cross_set all flag([[ALL:%.+]]) after(MTE3)
// CHECK-NEXT:   sync.cross_wait all flag([[ALL]])
// CHECK-NEXT:   sync.cross_set partners flag([[GO:%.+]]) after(MTE3)
// CHECK:      cube.cores
// CHECK-NEXT:   sync.cross_wait partners flag([[GO]])
// CHECK:      dma.copy %a_gm to %staged

// -----

// Sections that share nothing run side by side.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
!p_l1 = memref<?xf16, "l1">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  vector.cores %core of %c8 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    dma.copy %buffer to %a_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
  }
  cube.cores %core of %c4 {
    %staged = dma.alloc %n address(%c0) slots(1) : !p_l1
    dma.copy %c_gm to %staged bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !p_l1
  }
  return
}

// CHECK:      func.func @kernel
// CHECK-NOT:  sync.
// CHECK:      func.return
