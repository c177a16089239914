// RUN: cubeline-opt %s --split-input-file -p cubeline-specialize | filecheck %s

func.func @main(%x: tensor<8xf16>) {
  tile.launch @kernel(%x) parameters(<n = 100>) : (tensor<8xf16>) -> ()
  tile.launch @kernel(%x) parameters(<n = 16>) : (tensor<8xf16>) -> ()
  tile.launch @kernel(%x) parameters(<n = 100>) : (tensor<8xf16>) -> ()
  return
}

func.func @kernel(%x: memref<?xf16, "gm">) {
  %n = tile.param "n"
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  vector.cores %core of %c1 {
    %twice = arith.addi %n, %n : index
    %is_long = arith.cmpi sgt, %twice, %c64 : index
    "test.op"(%twice) : (index) -> ()
    scf.if %is_long {
      sync.barrier
    }
  }
  return
}

// Launches with equal parameters share a copy, with the arithmetic and the branch folded.

// CHECK:      tile.launch @kernel1(%x)
// CHECK-NEXT: tile.launch @kernel(%x)
// CHECK-NEXT: tile.launch @kernel1(%x)
// CHECK:      func.func @kernel1
// CHECK:        "test.op"(%c200)
// CHECK-NEXT:   sync.barrier
// CHECK:      func.func @kernel
// CHECK:        "test.op"(%c32)
// CHECK-NEXT: }
