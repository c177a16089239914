// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-tile,cubeline-lower,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<128x256xf16>, %b: tensor<256x256xf16>) -> tensor<128x256xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<128x256xf16>, tensor<256x256xf16> -> tensor<128x256xf16>
  return %c : tensor<128x256xf16>
}

// A row-major B is turned on its way to L0. Only the first Mmad of a block overwrites.
// CHECK:     scf.for %k_slice
// CHECK:       cube.load {{.*}} to %a_l0_slot lines({{%.+}}) depth({{%.+}}) src_stride({{%[^)]+}}) :
// CHECK:       cube.load {{.*}} to %b_l0_slot {{.*}} transpose
// CHECK:       cube.mmad %a_l0_slot, %b_l0_slot into %c_l0_slot {{.*}} accumulate(%accumulate)
// CHECK:     cube.fixpipe %c_l0_slot {{.*}} rows(%rows) cols(%cols) {{.*}} dst_stride(%c256)
// CHECK-NOT: tile.view

// -----

func.func @main(%a: tensor<128x256xf16>, %b: tensor<256x256xf16, #tile.storage<layout = col>>) -> tensor<128x256xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<128x256xf16>, tensor<256x256xf16, #tile.storage<layout = col>> -> tensor<128x256xf16>
  return %c : tensor<128x256xf16>
}

// A column-major B is one run of fractals.
// CHECK: cube.load_2d {{.*}} to %b_l0_slot fractals({{%.+}}) src_stride(%c1) dst_stride(%c1)
