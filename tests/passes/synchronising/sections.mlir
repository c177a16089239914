// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-pad,cubeline-distribute,cubeline-split-k,cubeline-handoff,cubeline-tile,cubeline-lower,cubeline-sync,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<16x7000xf16>, %b: tensor<7000x300xf16>) -> tensor<16x300xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, split_k = 2, pad = [none, nz, none]>)
    : tensor<16x7000xf16>, tensor<7000x300xf16> -> tensor<16x300xf16>
  return %c : tensor<16x300xf16>
}

// All vector cores finish converting B, and then release their cube cores.
// CHECK:      vector.cores
// CHECK:        sync.cross_set all flag(%c0) after(MTE3)
// CHECK-NEXT:   sync.cross_wait all flag(%c0)
// CHECK-NEXT:   sync.cross_set partners flag(%c1) after(MTE3)
// CHECK:      cube.cores
// CHECK:        sync.cross_wait partners flag(%c1)
// CHECK:        cube.fixpipe
// The reduction waits for every cube core: its own, and through the barrier all others.
// CHECK:        sync.cross_set partners flag(%c2) after(FIX)
// CHECK:      vector.cores
// CHECK-NEXT:   sync.cross_wait partners flag(%c2)
// CHECK-NEXT:   sync.cross_set all flag(%c3)
// CHECK-NEXT:   sync.cross_wait all flag(%c3)
