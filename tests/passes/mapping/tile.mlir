// RUN: cubeline-opt %s --split-input-file -p cubeline-tile | filecheck %s

// K is cut into tiles of 256 in L1, and those into slices of 64 in L0. Each operand has two slots at each level.
// Only the first Mmad overwrites.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm, %c_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %c700 = arith.constant 700 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c128, %c700] : !gm to !rows
  %b = tile.view %b_gm[%c700, %c128] : !gm to !rows
  %c = tile.view %c_gm[%c128, %c128] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c128, %c128] : !sums
    tile.mma %a, %b into %sums accumulate(%false) k_tiles(%c256, %c64) : !rows, !rows into !sums
    tile.store %sums to %c : !sums to !rows
  }
  return
}

// CHECK:      %c_l0 = dma.alloc %c16384 slots(1)
// CHECK:      %a_l1 = dma.alloc %c32768 slots(2)
// CHECK:      %a_l0 = dma.alloc %c8192 slots(2)
// CHECK:      scf.for %k_tile = %c0 to %c3 step %c1 {
// CHECK:        tile.copy {{.*}} to %a_staged
// CHECK:        tile.copy {{.*}} to %b_staged
// CHECK:        scf.for %k_slice = %c0 to %depth step %c64 {
// CHECK:          %accumulate = arith.cmpi sgt, {{%.+}}, %c0
// CHECK:          tile.copy {{.*}} to %a_loaded {{.*}} !tile.matrix<f16, zz, l0a>
// CHECK:          tile.copy {{.*}} to %b_loaded {{.*}} !tile.matrix<f16, zn, l0b>
// CHECK:          tile.mma %a_loaded, %b_loaded into {{%.+}} accumulate(%accumulate)
// CHECK:      tile.store

// -----

// An operand that was loaded stays in L1, and a multiply that accumulates does so from its first Mmad.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %b_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %true = arith.constant true
  %a = tile.view %a_gm[%c128, %c128] : !gm to !rows
  %b = tile.view %b_gm[%c128, %c128] : !gm to !rows
  cube.cores %core of %c1 {
    %resident = tile.load %a : !rows to !l1
    %sums = tile.buffer[%c128, %c128] : !sums
    tile.mma %resident, %b into %sums accumulate(%true) : !l1, !rows into !sums
  }
  return
}

// CHECK:      %a_l1 = dma.alloc %c16384 slots(1)
// CHECK:      tile.copy %a to
// CHECK:      scf.for %k_tile
// CHECK-NOT:  to %a_staged
// CHECK:        tile.mma {{.*}} accumulate(%true)

// -----

// A bias passes through L1 to the bias table, which only the first Mmad reads.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!bias = !tile.matrix<f32, per_col, gm>
!gm = memref<?xf16, "gm">
!gm32 = memref<?xf32, "gm">
func.func @kernel(%a_gm: !gm, %bias_gm: !gm32) {
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %false = arith.constant false
  %a = tile.view %a_gm[%c128, %c128] : !gm to !rows
  %bias = tile.view %bias_gm[%c128, %c128] : !gm32 to !bias
  cube.cores %core of %c1 {
    %sums = tile.buffer[%c128, %c128] : !sums
    tile.mma %a, %a into %sums accumulate(%false) bias(%bias : !bias) : !rows, !rows into !sums
  }
  return
}

// CHECK:      tile.copy %bias to {{.*}} !tile.matrix<f32, per_col, l1>
// CHECK:      scf.if %accumulate {
// CHECK-NOT:  bias(
// CHECK:      } else {
// CHECK:        tile.copy {{.*}} !tile.matrix<f32, per_col, bt>
// CHECK-NEXT:   tile.mma {{.*}} bias(

// -----

// MX scales go with their operand. A slot of them in L0 is 1/16 of the operand's, as their addresses must be.

!sums = !tile.matrix<f32, nz, l0c>
!bytes = memref<?xf8E5M2, "gm">
!exponents = memref<?xf8E8M0FNU, "gm">
!fp8 = !tile.matrix<f8e5m2, row, gm>
!a_scales = !tile.matrix<e8m0, nz, gm>
!b_scales = !tile.matrix<e8m0, zn, gm>
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%x: !bytes, %s: !exponents) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %false = arith.constant false
    %a = tile.view %x[%c64, %c128] : !bytes to !fp8
    %b = tile.view %x[%c128, %c32] : !bytes to !fp8
    %a_scales = tile.view %s[%c64, %c4] : !exponents to !a_scales
    %b_scales = tile.view %s[%c4, %c32] : !exponents to !b_scales
    %scaled_a = tile.decode %a[%c64, %c128] auxiliary(%a_scales : !a_scales) : !fp8
    %scaled_b = tile.decode %b[%c128, %c32] auxiliary(%b_scales : !b_scales) : !fp8
    cube.cores %core of %c1 {
      %sums = tile.buffer[%c64, %c32] : !sums
      tile.mma %scaled_a, %scaled_b into %sums accumulate(%false) k_tiles(%c128, %c64) mode(mx) : !fp8, !fp8 into !sums
    }
    return
  }
}

// CHECK:      %a_l0 = dma.alloc %c4096 slots(2)
// CHECK:      %a_scales_l0 = dma.alloc %c256 slots(2) : memref<?xf8E8M0FNU, "l0a_mx">
// CHECK:      %a_loaded = tile.decode
// CHECK:      tile.mma %a_loaded, %b_loaded {{.*}} mode(mx)
