// RUN: cubeline-opt %s -p 'cubeline-import{embedded=true}' | filecheck %s

// The host keeps its loop, the arithmetic before the product, and the op that cubeline lacks.
// CHECK-LABEL: func.func private @host
// CHECK:         %scaled = arith.mulf %x, %x
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      %[[W:.*]] = tile.reinterpret %w
// CHECK-NEXT:      %[[Y:.*]] = tile.matmul %h, %[[W]] inputs(%scaled : tensor<8x8xf32>) epilogue(<if_gt(acc, in0, acc, in0)>)
// CHECK-NEXT:      %z = math.sin %[[Y]]
// CHECK-NEXT:      scf.yield %z
func.func private @host(%x: tensor<8x8xf32>, %w: tensor<8x8xf32>, %from: index, %to: index) -> tensor<8x8xf32> {
  %zero = arith.constant dense<0.0> : tensor<8x8xf32>
  %scaled = arith.mulf %x, %x : tensor<8x8xf32>
  %result = scf.for %i = %from to %to step %from iter_args(%h = %x) -> (tensor<8x8xf32>) {
    %t = linalg.transpose ins(%w : tensor<8x8xf32>) outs(%zero : tensor<8x8xf32>) permutation = [1, 0]
    %p = linalg.matmul ins(%h, %t : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zero : tensor<8x8xf32>) -> tensor<8x8xf32>
    %above = stablehlo.compare GT, %p, %scaled : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xi1>
    %y = stablehlo.select %above, %p, %scaled : tensor<8x8xi1>, tensor<8x8xf32>
    %z = math.sin %y : tensor<8x8xf32>
    scf.yield %z : tensor<8x8xf32>
  }
  return %result : tensor<8x8xf32>
}

// A product on memrefs is written back in place. Other work on memrefs stays.
// CHECK-LABEL: func.func @in_place
// CHECK-NEXT:    linalg.add ins(%a, %a
// CHECK-NEXT:    bufferization.to_tensor %a
// CHECK:         %[[SUM:.*]] = tile.matmul
// CHECK-NEXT:    bufferization.materialize_in_destination %[[SUM]] in writable %c
func.func @in_place(%a: memref<8x8xf32>, %c: memref<8x8xf32>) {
  linalg.add ins(%a, %a : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  linalg.matmul ins(%a, %a : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  return
}

// What does not fuse into the product stays: work on a result that is stored anyway, a plain sum, and a last view.
// CHECK-LABEL: func.func @unfused
// CHECK-NEXT:    stablehlo.iota
// CHECK:         %[[P:.*]] = tile.matmul
// CHECK-NEXT:    math.exp %[[P]]
// CHECK:         "linalg.reduce"(%[[P]]
// CHECK:         linalg.transpose ins(%[[P]]
// CHECK-NOT:     tile.
func.func @unfused(%x: tensor<8x8xf32>, %zeros: tensor<8xf32>) -> (tensor<8x8xf32>, tensor<8xf32>, tensor<8x8xf32>) {
  %too_large_to_fold = stablehlo.iota dim = 0 : tensor<400000000xi32>
  %ones = arith.constant dense<1.0> : tensor<8x8xf32>
  %p = stablehlo.dot %x, %ones : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %e = math.exp %p : tensor<8x8xf32>
  %s = linalg.reduce { arith.addf } ins(%p : tensor<8x8xf32>) outs(%zeros : tensor<8xf32>) dimensions = [1]
  %t = linalg.transpose ins(%p : tensor<8x8xf32>) outs(%x : tensor<8x8xf32>) permutation = [1, 0]
  return %e, %s, %t : tensor<8x8xf32>, tensor<8xf32>, tensor<8x8xf32>
}
