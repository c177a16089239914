// RUN: cubeline-opt %s -p cubeline-outline,cubeline-distribute,cubeline-tile,cubeline-prefetch,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 128], l0 = [128, 256, 64], cores = 4, prefetch = true, shuffle_k = false>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// The vector cores walk their cube core's steps. A tile is read where it is this core's turn.
// CHECK:      vector.cores %core of %c8
// CHECK:        scf.for {{%.+}} = %cube_core to %c6 step %c4
// CHECK:          scf.for %k_tile = %c0 to %c6
// CHECK:            scf.if
// CHECK-NEXT:         sync.barrier on(MTE2)
// CHECK:              dma.copy {{.*}} src_stride(%c700) {{.*}} to memref<?xf16, "ub">
// CHECK:            scf.if
// CHECK-NEXT:         sync.barrier on(MTE2)
// CHECK:              dma.copy {{.*}} src_stride(%c500) {{.*}} to memref<?xf16, "ub">
// The cube cores are as they were, and wait for none of it.
// CHECK:      cube.cores
// CHECK-NOT:    sync.
