// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-tile,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// CHECK:      %a_l1 = dma.alloc %c32768 slots(2) : memref<?xf16, "l1">
// CHECK-NEXT: %a_l0 = dma.alloc %c8192 slots(2) : memref<?xf16, "l0a">
// CHECK-NEXT: %b_l1 = dma.alloc %c65536 slots(2) : memref<?xf16, "l1">
// CHECK-NEXT: %b_l0 = dma.alloc %c16384 slots(2) : memref<?xf16, "l0b">
// CHECK-NEXT: %c_l0 = dma.alloc %c32768 slots(1) : memref<?xf32, "l0c">
// CHECK:      scf.for %k_tile = %c0 to %c3 step %c1 {
// CHECK:        %depth = arith.minsi %c256,
// CHECK:        tile.copy {{%.+}} to %a_staged : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
// CHECK:        tile.copy {{%.+}} to %b_staged : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
// CHECK:        scf.for %k_slice = %c0 to %depth step %c64 {
// CHECK:          tile.copy {{%.+}} to %a_loaded : {{.*}} to !tile.matrix<f16, zz, l0a>
// CHECK:          tile.copy {{%.+}} to %b_loaded : {{.*}} to !tile.matrix<f16, zn, l0b>
// CHECK:          tile.mma %a_loaded, %b_loaded into %acc
// CHECK:      } {tile.loop = "k_tiles"}
// CHECK:      tile.store

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [64, 128, 128], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// L0 tiles smaller than the block have loops of their own, for the multiply and for the store.
// CHECK: scf.for %k_slice
// CHECK:   scf.for %l0_row = %c0 to %rows step %c64
// CHECK:     tile.copy {{%.+}} to %a_loaded
// CHECK:     scf.for %l0_col = %c0 to %cols step %c128
// CHECK:       tile.mma
// CHECK: scf.for %l0_row
// CHECK:   scf.for %l0_col
// CHECK:     tile.store

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, region = [1, 2], resident = a>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// A resident A is loaded once for the task, with all of K.
// CHECK: %a_l1 = dma.alloc %c90112 slots(1)
// CHECK: tile.copy %a_task to %a_staged
// CHECK: scf.for %block_col
// CHECK:   scf.for %k_tile
// CHECK-NOT: to %a_staged
// CHECK:     tile.copy {{%.+}} to %b_staged

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, k_depth = [2, 1]>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// A comes two K tiles at a time.
// CHECK: scf.for %k_tile = %c0 to %c2
// CHECK:   tile.copy {{%.+}} to %a_staged
// CHECK:   scf.for %k_tile_1
// CHECK:     tile.copy {{%.+}} to %b_staged
