// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-pad,cubeline-distribute,cubeline-tile,cubeline-lower,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, pad = [nz, none, none]>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// Sixteen lines at a time are loaded, rearranged eight to an instruction, and stored a burst to a panel.
// CHECK: %lines_ub = dma.alloc %c23296 slots(2)
// CHECK: %fractals_ub = dma.alloc %c23296 slots(2)
// CHECK: scf.for %piece = %core to %c19 step %c8
// CHECK:   dma.copy {{.*}} to %lines_ub_slot {{.*}} src_stride(%c700)
// CHECK:   scf.for %strip
// CHECK:     vector.copy
// CHECK:   dma.copy %fractals_ub_slot {{.*}} dst_stride(%c4864)
