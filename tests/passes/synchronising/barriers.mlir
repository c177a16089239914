// RUN: cubeline-opt %s --split-input-file -p cubeline-sync | filecheck %s

// On 2201, one vector instruction can overtake the last.

!ub = memref<?xf16, "ub">
func.func @kernel(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    vector.abs %buffer to %buffer count(%n) : !ub to !ub
    vector.sqrt %buffer to %buffer count(%n) : !ub to !ub
  }
  return
}

// CHECK:      vector.abs
// CHECK-NEXT: sync.barrier on(V)
// CHECK-NEXT: vector.sqrt

// -----

// A slot that is read may be the one that another `dma.slot` wrote.

!ub = memref<?xf16, "ub">
func.func @kernel(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.cores %core of %c1 {
    %ring = dma.alloc %n address(%c0) slots(2) : !ub
    %buffer = dma.alloc %n address(%c0) slots(1) : !ub
    scf.for %i = %c0 to %n step %c1 {
      %this = dma.slot %ring[%i] : !ub
      vector.abs %this to %buffer count(%n) : !ub to !ub
      %j = arith.addi %i, %c1 : index
      %next = dma.slot %ring[%j] : !ub
      vector.dup %next count(%n) scalar(1.0) : !ub
    }
  }
  return
}

// CHECK:      sync.barrier on(V)
// CHECK-NEXT: vector.abs
// CHECK:      sync.barrier on(V)
// CHECK-NEXT: vector.dup

// -----

// On 3510 it cannot.

!ub = memref<?xf16, "ub">
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    vector.cores %core of %c1 {
      %buffer = dma.alloc %n address(%c0) slots(1) : !ub
      vector.abs %buffer to %buffer count(%n) : !ub to !ub
      vector.sqrt %buffer to %buffer count(%n) : !ub to !ub
    }
    return
  }
}

// CHECK:      vector.abs
// CHECK-NEXT: vector.sqrt

// -----

// Only an Mmad of under ten fractals needs a barrier.

!p_l0a = memref<?xf16, "l0a">
!p_l0b = memref<?xf16, "l0b">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%a: !p_l0a, %b: !p_l0b, %sums: !p_l0c) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c48 = arith.constant 48 : index
  %c64 = arith.constant 64 : index
  cube.cores %core of %c1 {
    cube.mmad %a, %b into %sums m(%c64) n(%c64) k(%c16) accumulate(%c1) : !p_l0a, !p_l0b into !p_l0c
    cube.mmad %a, %b into %sums m(%c48) n(%c48) k(%c16) accumulate(%c1) : !p_l0a, !p_l0b into !p_l0c
  }
  return
}

// CHECK:      cube.mmad {{.*}} m(%c64)
// CHECK-NEXT: cube.mmad {{.*}} m(%c48)
// CHECK-NEXT: sync.barrier on(M)
