// RUN: cubeline-opt %s | cubeline-opt --print-op-generic | cubeline-opt | filecheck %s

// Every attribute survives printing, in both forms.

// CHECK: #tile.target<soc = "910B3", cube_cores = 3>
builtin.module attributes {tile.target = #tile.target<soc = "Ascend910B3", cube_cores = 3>} {
  func.func @main(%a: tensor<64x128xf16>, %b: tensor<32x128xf16>, %bias: tensor<32xf16>) {
    // CHECK: %bt = tile.reinterpret %b : tensor<32x128xf16> to tensor<128x32xf16, #tile.storage<layout = col>>
    %bt = tile.reinterpret %b : tensor<32x128xf16> to tensor<128x32xf16, #tile.storage<layout = col>>
    // CHECK: epilogue(<add(acc, in0), max(t0, "-inf"), mul(t1, 1.0e-07)>)
    // CHECK-SAME: schedule(<l1 = [16, 16, 16], l0 = [16, 16, 16], cores = 2, pad = [nz, none, nd], preload = false>)
    %c = tile.matmul %a, %bt inputs(%bias : tensor<32xf16>) epilogue(<add(acc, in0), max(t0, "-inf"), mul(t1, 1.0e-7)>)
      schedule(<l1 = [16, 16, 16], l0 = [16, 16, 16], cores = 2, pad = [nz, none, nd], preload = false, shuffle_k = true>)
      : tensor<64x128xf16>, tensor<128x32xf16, #tile.storage<layout = col>> -> tensor<64x32xf16>
    return
  }

  func.func @kernel() {
    %n = tile.param "n"
    // CHECK: vector.cores %core of %n {
    vector.cores %core of %n {
      // CHECK-NEXT: %x = dma.alloc %n slots(2) : memref<?xf32, "ub">
      %x = dma.alloc %n slots(2) : memref<?xf32, "ub">
      // CHECK-NEXT: vector.add %x to %x count(%n) scalar(0.5) : memref<?xf32, "ub"> to memref<?xf32, "ub">
      vector.add %x to %x count(%n) scalar(0.5) : memref<?xf32, "ub"> to memref<?xf32, "ub">
      // CHECK-NEXT: sync.set V to MTE3 event(%core)
      sync.set V to MTE3 event(%core)
      // CHECK-NEXT: sync.cross_set siblings flag(%n) after(MTE3)
      sync.cross_set siblings flag(%n) after(MTE3)
      // MLIR's own vector dialect is there too.
      // CHECK-NEXT: vector.broadcast %n : index to vector<4xindex>
      %v = vector.broadcast %n : index to vector<4xindex>
    }
    return
  }
}
