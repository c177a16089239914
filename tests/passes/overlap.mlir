// RUN: cubeline-opt %s -p cubeline-outline,cubeline-pad,cubeline-distribute,cubeline-tile,cubeline-overlap,cubeline-specialize | filecheck %s
// RUN: cubeline compile %s | filecheck %s --check-prefix SYNC

func.func @main(%a: tensor<300x701xf16>, %b: tensor<701x501xf16>) -> tensor<300x501xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 128], l0 = [128, 256, 64], cores = 8, pad = [nz, nz, none], pad_phases = 3, shuffle_k = false>)
    : tensor<300x701xf16>, tensor<701x501xf16> -> tensor<300x501xf16>
  return %c : tensor<300x501xf16>
}

// One section converts a third of K of both operands at a time.
// CHECK:      vector.cores
// CHECK:        scf.for %phase = %c0 to %c3
// CHECK:          tile.copy {{.*}} to !tile.matrix<f16, nz, gm>
// CHECK:          tile.copy {{.*}} to !tile.matrix<f16, nz, gm>
// CHECK:          tile.publish %a_padded
// CHECK-NOT:  vector.cores
// CHECK:      cube.cores
// Two of the eight cores have no block, and still take part.
// CHECK:        scf.for {{%.+}} = %c0 to %c3
// CHECK-NEXT:     tile.acquire %a_padded
// CHECK:        scf.for %k_tile
// CHECK:          scf.if
// CHECK-NEXT:       tile.acquire %a_padded
// CHECK-NEXT:     }
// CHECK-NEXT:     tile.copy {{.*}} l1>

// The vector cores only signal. The cube cores hold the barrier.
// SYNC:      vector.cores
// SYNC-NOT:    sync.cross_wait
// SYNC:        sync.cross_set partners flag(%c0) after(MTE3)
// SYNC-NOT:    sync.cross_wait
// SYNC:      cube.cores
// SYNC:        sync.cross_wait partners flag(%c0)
// SYNC-NEXT:   sync.cross_set all flag(%c1)
// SYNC-NEXT:   sync.cross_wait all flag(%c1)
