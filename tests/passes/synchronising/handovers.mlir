// RUN: cubeline-opt %s --split-input-file -p cubeline-sync | filecheck %s

// A multi-buffer goes from pipe to pipe with a flag for each slot. The slots start free, and no flag is left raised.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    scf.for %i = %c0 to %n step %c1 {
      %slot = dma.slot %ring[%i] : !ub
      dma.copy %a_gm to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      vector.abs %slot to %slot count(%n) : !ub to !ub
      dma.copy %slot to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
    }
  }
  return
}

// CHECK:      sync.set MTE3 to MTE2 event(%c0)
// CHECK-NEXT: sync.set MTE3 to MTE2 event(%c1)
// CHECK:      scf.for
// CHECK:        [[ID:%.+]] = arith.remsi %i, %c2
// CHECK-NEXT:   sync.wait MTE3 to MTE2 event([[ID]])
// CHECK-NEXT:   dma.copy %a_gm
// CHECK-NEXT:   sync.set MTE2 to V event([[ID]])
// CHECK-NEXT:   sync.wait MTE2 to V event([[ID]])
// CHECK-NEXT:   vector.abs
// CHECK-NEXT:   sync.set V to MTE3 event([[ID]])
// CHECK:        sync.wait V to MTE3 event([[ID]])
// CHECK:        dma.copy %slot
// CHECK-NEXT:   sync.set MTE3 to MTE2 event([[ID]])
// CHECK-NEXT: }
// CHECK-NEXT: sync.wait MTE3 to MTE2 event(%c0)
// CHECK-NEXT: sync.wait MTE3 to MTE2 event(%c1)

// -----

// A plain buffer is ordered too: a read after a write, and a write after a read.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    dma.copy %a_gm to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
    dma.copy %buffer to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
    dma.copy %a_gm to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
  }
  return
}

// CHECK:      dma.copy %a_gm
// CHECK-NEXT: sync.set MTE2 to MTE3
// CHECK-NEXT: sync.wait MTE2 to MTE3
// CHECK-NEXT: dma.copy %buffer
// CHECK-NEXT: sync.set MTE3 to MTE2
// CHECK-NEXT: sync.wait MTE3 to MTE2
// CHECK-NEXT: dma.copy %a_gm

// -----

// A branch gives the buffer back to the pipe that had it, so the flags pair up whichever way it goes.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index, %is_wanted: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    scf.if %is_wanted {
      dma.copy %a_gm to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      vector.abs %buffer to %buffer count(%n) : !ub to !ub
    }
    dma.copy %buffer to %c_gm bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !ub to !gm
  }
  return
}

// CHECK:      sync.set V to MTE2
// CHECK-NEXT: scf.if %is_wanted {
// CHECK-NEXT:   sync.wait V to MTE2
// CHECK:        vector.abs
// CHECK-NEXT:   sync.set V to MTE2
// CHECK-NEXT: }
// CHECK-NEXT: sync.wait V to MTE2
// CHECK-NEXT: sync.set MTE2 to MTE3

// -----

// A loop starts with its flag raised. Here that event was just used, so MTE2 first hears that it is down.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    dma.copy %a_gm to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
    scf.for %i = %c0 to %n step %c1 {
      vector.abs %buffer to %buffer count(%n) : !ub to !ub
      dma.copy %a_gm to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
    }
  }
  return
}

// CHECK:      sync.set MTE2 to V event(%c0)
// CHECK-NEXT: sync.wait MTE2 to V event(%c0)
// CHECK-NEXT: sync.set V to MTE2 event(%c0)
// CHECK-NEXT: sync.wait V to MTE2 event(%c0)
// CHECK-NEXT: sync.set MTE2 to V event(%c0)
// CHECK-NEXT: scf.for

// -----

// A cube core hands a buffer to its vector cores with a cross-core flag.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%c_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cube.cores %core of %c1 {
    %sums = dma.alloc %n address(%c0) slots(1) : !p_l0c
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    cube.fixpipe %sums to %c_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : !p_l0c to !gm
    tile.vector_stage {
    ^stage(%half: index):
      dma.copy %c_gm to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
    }
  }
  return
}

// CHECK:      cube.fixpipe
// CHECK-NEXT: sync.cross_set partners flag(%c0) after(FIX)
// CHECK:      tile.vector_stage {
// CHECK:        sync.cross_wait partners flag(%c0)
// CHECK:        dma.copy %c_gm
