// RUN: cubeline-opt %s -p cubeline-outline,cubeline-distribute,cubeline-handoff,cubeline-tile,cubeline-lower,cubeline-allocate,cubeline-sync,cubeline-specialize | filecheck %s

builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
    %c = tile.matmul %a, %b epilogue(<exp(acc)>) schedule(<l1 = [256, 256, 128], l0 = [256, 256, 64], cores = 4>)
      : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
    return %c : tensor<300x500xf16>
  }
}

// Fixpipe writes half of a strip's rows to each vector core, whose own buffers follow the ring.
// CHECK:     %ring = dma.alloc %c16384 address(%c0) slots(2) : memref<?xf32, "ub">
// CHECK-NOT: dma.alloc {{.*}}"gm"
// CHECK:     scf.for %strip
// CHECK:       sync.cross_wait partners
// CHECK:       cube.fixpipe {{.*}} dual(rows) : memref<?xf32, "l0c"> to memref<?xf32, "ub">
// CHECK:       sync.cross_set partners {{.*}} after(FIX)
// CHECK:     vector.cores
// CHECK:       address(%c131072)
// CHECK:       vector.exp
// CHECK:       sync.cross_set partners {{.*}} after(V)
