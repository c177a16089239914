// RUN: cubeline-opt %s --split-input-file -p cubeline-allocate | filecheck %s

func.func @kernel() {
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %first = dma.alloc %c100 slots(1) : memref<?xf32, "gm">
  %second = dma.alloc %c100 slots(1) : memref<?xf32, "gm">
  cube.cores %core of %c1 {
    %a = dma.alloc %c100 slots(2) : memref<?xf16, "l1">
    %b = dma.alloc %c100 slots(2) : memref<?xf16, "l1">
    %a0 = dma.alloc %c100 slots(1) : memref<?xf16, "l0a">
    %a1 = dma.alloc %c100 slots(1) : memref<?xf16, "l0a">
  }
  cube.cores %core of %c1 {
    %again = dma.alloc %c100 slots(1) : memref<?xf16, "l1">
  }
  return
}

// Each slot starts at its memory's alignment.
// CHECK: %first = dma.alloc %c100 address(%c0)
// CHECK: %second = dma.alloc %c100 address(%c512)
// CHECK: %a = dma.alloc %c100 address(%c0)
// CHECK: %b = dma.alloc %c100 address(%c448)
// CHECK: %a0 = dma.alloc %c100 address(%c0)
// CHECK: %a1 = dma.alloc %c100 address(%c512)
// A later section starts afresh.
// CHECK: %again = dma.alloc %c100 address(%c0)
