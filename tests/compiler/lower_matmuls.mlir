// RUN: cubeline-opt %s -p "cubeline-lower-matmuls{policy=catlass}" | filecheck %s

func.func @host(%a: tensor<32x64xf32>, %b: tensor<64x16xf32>, %c: tensor<32x16xf32>, %x: i32) -> (tensor<32x16xf32>, i32) {
  %twice = arith.addi %x, %x : i32
  %d = linalg.matmul ins(%a, %b : tensor<32x64xf32>, tensor<64x16xf32>) outs(%c : tensor<32x16xf32>) -> tensor<32x16xf32>
  "test.op"(%d) : (tensor<32x16xf32>) -> ()
  return %d, %twice : tensor<32x16xf32>, i32
}

// CHECK:      %twice = arith.addi %x, %x : i32
// CHECK-NEXT: [[D:%.+]] = tile.launch @kernel(%a, %b, %c)
// CHECK-NEXT: "test.op"([[D]])
// CHECK:      func.func @kernel
// CHECK:        cube.mmad
