// RUN: cubeline-opt %s -p cubeline-lower | filecheck %s

// Mmad's M and N round up to whole fractals, and its K is exact. Fixpipe writes only the rows and columns that there
// are.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!l0a = !tile.matrix<f16, zz, l0a>
!l0b = !tile.matrix<f16, zn, l0b>
!gm = memref<?xf16, "gm">
!p_l0a = memref<?xf16, "l0a">
!p_l0b = memref<?xf16, "l0b">
!p_l0c = memref<?xf32, "l0c">
func.func @kernel(%a_l0a: !p_l0a, %b_l0b: !p_l0b, %sums_l0c: !p_l0c, %c_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %c40 = arith.constant 40 : index
  %c50 = arith.constant 50 : index
  %c256 = arith.constant 256 : index
  %true = arith.constant true
  %a = tile.view %a_l0a[%c20, %c50] : !p_l0a to !l0a
  %b = tile.view %b_l0b[%c50, %c40] : !p_l0b to !l0b
  %sums = tile.view %sums_l0c[%c20, %c40] : !p_l0c to !sums
  %c = tile.view %c_gm[%c20, %c40] stride(%c256) : !gm to !rows
  cube.cores %core of %c1 {
    tile.mma %a, %b into %sums accumulate(%true) : !l0a, !l0b into !sums
    tile.store %sums to %c relu : !sums to !rows
  }
  return
}

// CHECK:      cube.mmad %a_l0a, %b_l0b into %sums_l0c m(%c32) n(%c48) k(%c50) accumulate(%c1)
// CHECK-NEXT: cube.fixpipe %sums_l0c to %c_gm rows(%c20) cols(%c40) src_stride(%c32) dst_stride(%c256) relu
