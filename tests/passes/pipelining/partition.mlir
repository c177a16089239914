// RUN: cubeline-opt %s -p cubeline-partition | filecheck %s

// The stage moves to a section of twice as many vector cores, which repeats the loop.

!gm = memref<?xf16, "gm">
!ub = memref<?xf16, "ub">
func.func @kernel(%a_gm: !gm, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  cube.cores %core of %c4 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    scf.for %i = %c0 to %n step %c1 {
      sync.cross_set partners flag(%c0) after(FIX)
      tile.vector_stage {
      ^stage(%half: index):
        sync.cross_wait partners flag(%c0)
        %from = dma.at %a_gm[%half] : !gm
        dma.copy %from to %buffer bursts(%c1) length(%n) src_stride(%n) dst_stride(%n) : !gm to !ub
      }
    }
  }
  return
}

// CHECK:      cube.cores %core of %c4 {
// CHECK-NEXT:   scf.for %i = %c0 to %n step %c1 {
// CHECK-NEXT:     sync.cross_set partners
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK:      vector.cores [[CORE:%.+]] of %c8 {
// CHECK-NEXT:   %half = arith.remsi [[CORE]], %c2
// CHECK-NEXT:   %buffer = dma.alloc
// CHECK-NEXT:   scf.for {{%.+}} = %c0 to %n step %c1 {
// CHECK-NEXT:     sync.cross_wait partners
// CHECK-NEXT:     %from = dma.at %a_gm[%half]
// CHECK-NEXT:     dma.copy %from to %buffer
