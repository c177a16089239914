// RUN: cubeline-opt %s -p cubeline-shuffle-k | filecheck %s

// At step i, core c takes (i + c) mod n.

func.func @kernel(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  cube.cores %core of %c4 {
    scf.for %i = %c0 to %n step %c1 {
      %k = tile.shuffle %i of %n
      "test.op"(%k) : (index) -> ()
    }
  }
  return
}

// CHECK:      [[STEPS:%.+]] = arith.maxsi %n, %c1
// CHECK:      scf.for %i
// CHECK-NEXT:   [[SUM:%.+]] = arith.addi %i, %core
// CHECK-NEXT:   %k = arith.remsi [[SUM]], [[STEPS]]
// CHECK-NEXT:   "test.op"(%k)
