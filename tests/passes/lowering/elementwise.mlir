// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-lower,cubeline-specialize | filecheck %s

func.func @main(%x: tensor<64x64xf16>, %bias: tensor<64xf32>) -> tensor<64x64xf16> {
  %y = tile.elementwise %x, %bias epilogue(<add(in0, in1), max(t0, 0.0)>)
    schedule(<l1 = [32, 64, 0], l0 = [32, 64, 0], cores = 2, engine = vector>)
    : tensor<64x64xf16>, tensor<64xf32> -> tensor<64x64xf16>
  return %y : tensor<64x64xf16>
}

// A chunk is loaded, widened, added to the bias spread over its rows, rounded and stored.
// CHECK: dma.copy {{.*}} to %in0_ub_slot
// CHECK: dma.copy {{.*}} to %in1_ub_slot bursts(%c1)
// CHECK: vector.cast %in0_ub_slot to [[X:%[^ ]+]]
// CHECK: vector.copy {{.*}} src_block_stride(%c1) src_repeat_stride(%c0)
// CHECK: vector.add [[X]],
// CHECK: vector.max {{.*}} scalar(0.0)
// CHECK: vector.cast {{.*}} to %out_ub_slot
// CHECK: dma.copy %out_ub_slot to
