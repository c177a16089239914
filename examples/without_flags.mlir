// C = A·B for 64×64 matrices, in instructions but with no address or flag. docs/writing-kernels.md goes through it.
!gm = memref<?xf16, "gm">
!l1 = memref<?xf16, "l1">
!l0a = memref<?xf16, "l0a">
!l0b = memref<?xf16, "l0b">
!l0c = memref<?xf32, "l0c">

func.func @main(%a: tensor<64x64xf16>, %b: tensor<64x64xf16>) -> tensor<64x64xf16> {
  %c = tile.launch @kernel(%a, %b) computes(<>) : (tensor<64x64xf16>, tensor<64x64xf16>) -> tensor<64x64xf16>
  func.return %c : tensor<64x64xf16>
}

func.func @kernel(%a: !gm, %b: !gm, %c: !gm) attributes {sync.derive} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %side = arith.constant 64 : index
  %size = arith.constant 4096 : index
  cube.cores %core of %c1 {
    %a_l1 = dma.alloc %size slots(1) : !l1
    %b_l1 = dma.alloc %size slots(1) : !l1
    %a_l0 = dma.alloc %size slots(1) : !l0a
    %b_l0 = dma.alloc %size slots(1) : !l0b
    %sums = dma.alloc %size slots(1) : !l0c
    dma.nd2nz %a to %a_l1 lines(%side) length(%side) src_stride(%side) dst_stride(%side) : !gm to !l1
    dma.nd2nz %b to %b_l1 lines(%side) length(%side) src_stride(%side) dst_stride(%side) : !gm to !l1
    cube.load %a_l1 to %a_l0 lines(%side) depth(%side) src_stride(%side) : !l1 to !l0a
    cube.load %b_l1 to %b_l0 lines(%side) depth(%side) src_stride(%side) transpose : !l1 to !l0b
    cube.mmad %a_l0, %b_l0 into %sums m(%side) n(%side) k(%side) accumulate(%c0) : !l0a, !l0b into !l0c
    cube.fixpipe %sums to %c rows(%side) cols(%side) src_stride(%side) dst_stride(%side) : !l0c to !gm
  }
  func.return
}
