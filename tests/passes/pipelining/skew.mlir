// RUN: cubeline-opt %s --split-input-file -p cubeline-skew | filecheck %s

// Each step loads for the next one, if there is one. The first step also loads for itself. Flags are left out here:
// they move with their stage.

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
      %from = dma.at %a_gm[%i] : !gm
      tile.ahead by 1 {
        dma.copy %from to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
      dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
    }
  }
  return
}

// CHECK:      scf.for %i
// CHECK:        %is_first = arith.cmpi eq, %i, %c0
// CHECK:        [[START:%.+]] = arith.select %is_first, %c0, %c1
// CHECK-NEXT:   scf.for %ahead = [[START]] to %c2 step %c1 {
// CHECK:          %next_i = arith.select {{%.+}}, %i,
// CHECK-NEXT:     [[IS_REAL:%.+]] = arith.cmpi slt, %next_i, %n
// CHECK:          %next_turn = arith.addi %ahead, %turn
// CHECK:          scf.if [[IS_REAL]] {
// CHECK-NEXT:       [[FROM:%.+]] = dma.at %a_gm[%next_i]
// CHECK-NEXT:       [[TO:%.+]] = dma.slot %ring[%next_turn]
// CHECK-NEXT:       dma.copy [[FROM]] to [[TO]]
// CHECK:        dma.copy %slot to %c_gm

// -----

// An inner loop that surely runs joins the outer one, so only the very first step loads twice.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    scf.for %task = %c0 to %n step %c1 {
      scf.for %i = %c0 to %c4 step %c1 {
        %turn = dma.turn : index
        %slot = dma.slot %ring[%turn] : !ub
        %from = dma.at %a_gm[%i] : !gm
        tile.ahead by 1 {
          dma.copy %from to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
        }
        dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
      }
    }
  }
  return
}

// CHECK:      %is_first = arith.andi
// CHECK:      %next_task = arith.select
// CHECK:      arith.cmpi slt, %next_task, %n

// -----

// One that may not run starts afresh each time.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    scf.for %task = %c0 to %n step %c1 {
      scf.for %i = %c0 to %n step %c1 {
        %turn = dma.turn : index
        %slot = dma.slot %ring[%turn] : !ub
        %from = dma.at %a_gm[%i] : !gm
        tile.ahead by 1 {
          dma.copy %from to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
        }
        dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
      }
    }
  }
  return
}

// CHECK:      %is_first = arith.cmpi eq, %i, %c0
// CHECK-NOT:  %next_task
