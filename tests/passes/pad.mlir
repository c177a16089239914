// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-pad,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, pad = [nz, block, nd]>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// A becomes fractals, 304 lines to a panel.
// CHECK:      %a_padded = dma.alloc %c214016 slots(1) : memref<?xf16, "gm">
// CHECK-NEXT: [[A:%.+]] = tile.view %a_padded[%c300, %c700] stride(%c304) {{.*}} !tile.matrix<f16, nz, gm>
// CHECK-NEXT: tile.copy %a to [[A]]
// B is stored one L1 tile at a time.
// CHECK:      [[B:%.+]] = tile.view %b_padded[%c700, %c500] stride(%c512) blocks(%c256, %c256)
// CHECK-NEXT: tile.map to [[B]] src(%b
// C's rows start on 512 bytes, and are copied to their place afterwards.
// CHECK:      [[C:%.+]] = tile.view %c_padded[%c300, %c500] stride(%c512)
// CHECK-NEXT: tile.gemm [[A]], [[B]] to [[C]]
// CHECK-NEXT: tile.map to %c src([[C]]

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16, #tile.storage<layout = col>>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4, pad = [none, nz, none]>)
    : tensor<300x700xf16>, tensor<700x500xf16, #tile.storage<layout = col>> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// The lines of a column-major operand are its columns, so its fractals are zn.
// CHECK-NOT: %a_padded
// CHECK:     tile.view %b_padded[%c700, %c500] stride(%c512) {{.*}} !tile.matrix<f16, zn, gm>
// CHECK:     tile.gemm %a, {{%.+}} to %c
