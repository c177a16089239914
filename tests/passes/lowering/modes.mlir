// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-fuse,cubeline-tile,cubeline-lower,cubeline-specialize | filecheck %s

!a_scales = tensor<64x4xf8E8M0FNU, #tile.storage<layout = nz>>
!b_scales = tensor<4x32xf8E8M0FNU, #tile.storage<layout = zn>>
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @main(%a: tensor<64x128xf8E5M2>, %b: tensor<128x32xf8E5M2>, %s: !a_scales, %t: !b_scales) -> tensor<64x32xf32> {
    %c = tile.matmul %a, %b inputs(%s, %t : !a_scales, !b_scales) mode(mx)
      schedule(<l1 = [64, 32, 128], l0 = [64, 32, 64], cores = 1>)
      : tensor<64x128xf8E5M2>, tensor<128x32xf8E5M2> -> tensor<64x32xf32>
    return %c : tensor<64x32xf32>
  }
}

// A slot of scales in L0 is 1/16 of its operand's, as their addresses must be.
// CHECK: %a_l0 = dma.alloc %c4096 slots(2)
// CHECK: %a_scales_l0 = dma.alloc %c256 slots(2) : memref<?xf8E8M0FNU, "l0a_mx">
// CHECK: cube.load_mx {{.*}} "l0a">
// CHECK: cube.load_mx {{.*}} transpose {{.*}} "l0b">
// CHECK: cube.mmad {{.*}} a_scales({{.*}}) b_scales(

// -----

!values = tensor<64x32xi8, #tile.storage<layout = col>>
!index = tensor<64x32xui2, #tile.storage<layout = zn>>
func.func @main(%a: tensor<64x128xi8>, %b: !values, %i: !index) -> tensor<64x32xi32> {
  %c = tile.matmul %a, %b inputs(%i : !index) mode(sparse) schedule(<l1 = [64, 32, 128], l0 = [64, 32, 128], cores = 1>)
    : tensor<64x128xi8>, !values -> tensor<64x32xi32>
  return %c : tensor<64x32xi32>
}

// CHECK: %b_l0 = dma.alloc %c2048 slots(2)
// CHECK: cube.load_sparse
// CHECK: cube.mmad {{.*}} b_index(

// -----

func.func @main(%a: tensor<64x64xf32>, %b: tensor<64x32xf32>, %bias: tensor<32xf32>, %s: tensor<32x!tile.scale>) -> tensor<64x32xi8> {
  %c = tile.matmul %a, %b inputs(%bias, %s : tensor<32xf32>, tensor<32x!tile.scale>)
    epilogue(<add(acc, in0), mul(t0, in1)>) mode(hf32) schedule(<l1 = [64, 32, 64], l0 = [64, 32, 32], cores = 1>)
    : tensor<64x64xf32>, tensor<64x32xf32> -> tensor<64x32xi8>
  return %c : tensor<64x32xi8>
}

// Only a block's first Mmad reads the bias table.
// CHECK:      cube.load_table {{.*}} "bt">
// CHECK-NEXT: cube.mmad {{.*}} bias({{.*}}) hf32
// CHECK-NEXT: } else {
// CHECK-NOT:  bias(
// CHECK:      cube.load_table {{.*}} "fb">
// CHECK:      cube.fixpipe {{.*}} scales(
