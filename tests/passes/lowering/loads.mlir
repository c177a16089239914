// RUN: cubeline-opt %s --split-input-file -p cubeline-lower | filecheck %s

// A B whose lines run along N is transposed on its way to L0.

!l1 = !tile.matrix<f16, nz, l1>
!l0b = !tile.matrix<f16, zn, l0b>
!p_l1 = memref<?xf16, "l1">
!p_l0b = memref<?xf16, "l0b">
func.func @kernel(%b_l1: !p_l1, %loaded_l0b: !p_l0b) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %b = tile.view %b_l1[%c64, %c64] : !p_l1 to !l1
  %loaded = tile.view %loaded_l0b[%c64, %c64] : !p_l0b to !l0b
  cube.cores %core of %c1 {
    tile.copy %b to %loaded : !l1 to !l0b
  }
  return
}

// CHECK:      cube.load %b_l1 to %loaded_l0b lines(%c64) depth(%c64) src_stride(%c64) transpose

// -----

// One whose lines run along K is one run of fractals.

!zn_l1 = !tile.matrix<f16, zn, l1>
!l0b = !tile.matrix<f16, zn, l0b>
!p_l1 = memref<?xf16, "l1">
!p_l0b = memref<?xf16, "l0b">
func.func @kernel(%b_l1: !p_l1, %loaded_l0b: !p_l0b) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %b = tile.view %b_l1[%c64, %c64] : !p_l1 to !zn_l1
  %loaded = tile.view %loaded_l0b[%c64, %c64] : !p_l0b to !l0b
  cube.cores %core of %c1 {
    tile.copy %b to %loaded : !zn_l1 to !l0b
  }
  return
}

// CHECK:      cube.load_2d %b_l1 to %loaded_l0b fractals(%c16) src_stride(%c1) dst_stride(%c1)

// -----

// A sparse B brings its indices along.

!staged = !tile.matrix<i8, zn, l1>
!loaded = !tile.matrix<i8, zn, l0b>
func.func @kernel(%b_l1: memref<?xi8, "l1">, %i_l1: memref<?xui2, "l1">, %b_l0: memref<?xi8, "l0b">,
                  %i_l0: memref<?xui2, "l0b_index">) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %values = tile.view %b_l1[%c64, %c32] : memref<?xi8, "l1"> to !staged
  %indices = tile.view %i_l1[%c64, %c32] : memref<?xui2, "l1"> to !tile.matrix<u2, zn, l1>
  %b = tile.decode %values[%c128, %c32] auxiliary(%indices : !tile.matrix<u2, zn, l1>) : !staged
  %to_values = tile.view %b_l0[%c64, %c32] : memref<?xi8, "l0b"> to !loaded
  %to_indices = tile.view %i_l0[%c64, %c32] : memref<?xui2, "l0b_index"> to !tile.matrix<u2, zn, l0b_index>
  %to = tile.decode %to_values[%c128, %c32] auxiliary(%to_indices : !tile.matrix<u2, zn, l0b_index>) : !loaded
  cube.cores %core of %c1 {
    tile.copy %b to %to : !staged to !loaded
  }
  return
}

// CHECK:      cube.load_sparse %b_l1 to %b_l0 {{.*}}fractals(%c4)
