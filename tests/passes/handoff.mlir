// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-handoff,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b epilogue(<tanh(acc)>) schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// The cube core leaves each block, unrounded, in its part of a ring.
// CHECK:     %ring = dma.alloc %c131072 slots(4) : memref<?xf32, "gm">
// CHECK:     cube.cores
// CHECK:       scf.for %task = %core to %c6 step %c4
// CHECK:         dma.slot %ring[%turn]
// CHECK-NOT:     epilogue
// CHECK:         tile.store %acc {{.*}} to !tile.matrix<f32, row, gm>
// Its vector cores follow the same loop.
// CHECK:     vector.cores {{%.+}} of %c8
// CHECK:       scf.for {{%.+}} = %cube_core to %c6 step %c4
// CHECK:         dma.slot %ring
// CHECK:         tile.map {{.*}}epilogue(<tanh(acc)>)

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, pad = [none, none, nd], local_c = true, region = [1, 2]>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// With local_c, a slot holds a whole region, already in C's type.
// CHECK: %ring = dma.alloc %c262144 slots(4) : memref<?xf16, "gm">
// CHECK: dma.slot %ring
// CHECK: scf.for %block_col
// CHECK:   tile.store
// CHECK: vector.cores
// CHECK:   tile.map

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// Fixpipe does a plain store alone.
// CHECK: cube.cores
// CHECK-NOT: vector.cores
