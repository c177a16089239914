// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-pad,cubeline-distribute,cubeline-split-k,cubeline-handoff,cubeline-tile,cubeline-lower,cubeline-sync,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// A and B turn together, so they share their flags. Mmad and Fixpipe interlock with none.
// CHECK:      sync.wait MTE1 to MTE2
// CHECK:      sync.set MTE2 to MTE1
// CHECK:      sync.wait MTE2 to MTE1
// CHECK:      scf.for %k_slice
// CHECK:        sync.wait M to MTE1
// CHECK:        cube.load
// CHECK-NOT:    sync.
// CHECK:        cube.load
// CHECK-NEXT:   sync.set MTE1 to M
// CHECK:        %unit_flag = arith.select {{%.+}}, %c3, %c2
// CHECK:        cube.mmad {{.*}} unit_flag(%unit_flag)
// CHECK-NEXT:   sync.set M to MTE1
// Only a tile of under ten fractals needs a barrier.
// CHECK-NEXT:   scf.if
// CHECK-NEXT:     sync.barrier on(M)
// CHECK:      sync.set MTE1 to MTE2
// CHECK-NOT:  FIX
// CHECK:      cube.fixpipe {{.*}} unit_flag(%c3)

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, unit_flag = false>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// CHECK:      sync.wait FIX to M
// CHECK:      scf.for %k_tile
// CHECK-NOT:  unit_flag(
// CHECK:      sync.set M to FIX
// CHECK:      sync.wait M to FIX
// CHECK-NEXT: cube.fixpipe
// CHECK-NEXT: sync.set FIX to M
