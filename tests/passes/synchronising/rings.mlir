// RUN: cubeline-opt %s --split-input-file -p cubeline-sync | filecheck %s

// A kernel of one's own gets its flags too, if it has a structure and takes its buffers by slot.

func.func @copy(%src: memref<?xf16, "gm">, %dst: memref<?xf16, "gm">) attributes {tile.structure = #tile.structure<>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 256 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n slots(2) : memref<?xf16, "ub">
    scf.for %i = %c0 to %n step %c1 {
      %slot = dma.slot %ring[%i] : memref<?xf16, "ub">
      dma.copy %src to %slot bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "gm"> to memref<?xf16, "ub">
      vector.abs %slot to %slot count(%n) : memref<?xf16, "ub"> to memref<?xf16, "ub">
      vector.sqrt %slot to %slot count(%n) : memref<?xf16, "ub"> to memref<?xf16, "ub">
      dma.copy %slot to %dst bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "ub"> to memref<?xf16, "gm">
    }
  }
  return
}

// CHECK:      func.func @copy(%src: memref<?xf16, "gm">, %dst: memref<?xf16, "gm">) {
// CHECK:      sync.set MTE3 to MTE2 event(%c0)
// CHECK-NEXT: sync.set MTE3 to MTE2 event(%c1)
// CHECK:      scf.for
// CHECK:        [[ID:%.+]] = arith.remsi %i, %c2
// CHECK-NEXT:   sync.wait MTE3 to MTE2 event([[ID]])
// CHECK-NEXT:   dma.copy %src
// CHECK-NEXT:   sync.set MTE2 to V event([[ID]])
// CHECK:        sync.wait MTE2 to V event([[ID]])
// CHECK-NEXT:   vector.abs
// CHECK-NEXT:   sync.barrier on(V)
// CHECK-NEXT:   vector.sqrt
// CHECK-NEXT:   sync.set V to MTE3 event([[ID]])
// CHECK-NEXT:   sync.wait V to MTE3 event([[ID]])
// CHECK-NEXT:   dma.copy %slot
// CHECK-NEXT:   sync.set MTE3 to MTE2 event([[ID]])
// CHECK-NEXT: }
// CHECK-NEXT: sync.wait MTE3 to MTE2 event(%c0)
// CHECK-NEXT: sync.wait MTE3 to MTE2 event(%c1)
