// RUN: cubeline-opt %s --split-input-file -p cubeline-handoff | filecheck %s

// On 2201 the sums pass through a multi-buffer in GM, and each vector core takes half of the rows.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %c = tile.view %c_gm[%n, %n] : !gm to !rows
  cube.cores %core of %c1 {
    %sums = tile.buffer[%n, %n] : !sums
    tile.map %sums to %c : !sums to !rows {
    ^element(%x: f32):
      %y = math.exp %x : f32
      %rounded = arith.truncf %y : f32 to f16
      tile.yield %rounded : f16
    }
  }
  return
}

// CHECK:      %ring = tile.buffer[%n, %n] room(%n, %n) slots(4) : !tile.matrix<f32, row, gm>
// CHECK-NEXT: tile.store %sums to %ring
// CHECK:      tile.vector_stage {
// CHECK:        [[TO:%.+]] = tile.slice %c[
// CHECK-NEXT:   [[FROM:%.+]] = tile.slice %ring[
// CHECK-NEXT:   tile.map [[FROM]] to [[TO]]

// -----

// On 3510 Fixpipe writes the halves straight to UB, in strips.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%c_gm: !gm, %n: index) {
    %c1 = arith.constant 1 : index
    %c = tile.view %c_gm[%n, %n] : !gm to !rows
    cube.cores %core of %c1 {
      %sums = tile.buffer[%n, %n] : !sums
      tile.map %sums to %c : !sums to !rows {
      ^element(%x: f32):
        %y = math.exp %x : f32
        %rounded = arith.truncf %y : f32 to f16
        tile.yield %rounded : f16
      }
    }
    return
  }
}

// CHECK:      %ring = dma.alloc %c16384 slots(2) : memref<?xf32, "ub">
// CHECK:      scf.for %strip
// CHECK:        tile.store {{.*}} to !tile.matrix<f32, row, ub>
// CHECK:        tile.vector_stage {
// CHECK:          tile.map {{.*}} : !tile.matrix<f32, row, ub> to !tile.matrix<f16, row, gm>

// -----

// The two vector cores take the pieces of a conversion in turn.

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm, %c_gm: !gm, %n: index) {
  %c1 = arith.constant 1 : index
  %a = tile.view %a_gm[%n, %n] : !gm to !rows
  %c = tile.view %c_gm[%n, %n] : !gm to !nz
  cube.cores %core of %c1 {
    tile.copy %a to %c : !rows to !nz
  }
  return
}

// CHECK:      tile.vector_stage {
// CHECK:        scf.for %piece = %half to {{%.+}} step %c2 {
// CHECK:          tile.copy {{.*}} room(

// -----

// Each vector core holds its half of the rows of a buffer in UB that the cube core's maps share.

!rows = !tile.matrix<f16, row, gm>
!kept = !tile.matrix<f16, row, ub>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c = tile.view %c_gm[%c64, %c64] : !gm to !rows
  cube.cores %core of %c1 {
    %kept = tile.buffer[%c64, %c64] : !kept
    tile.map %c to %kept : !rows to !kept {
    ^element(%x: f16):
      tile.yield %x : f16
    }
  }
  return
}

// CHECK:      %kept = tile.buffer[%c32, %c64] room(%c32, %c64) : !tile.matrix<f16, row, ub>
// CHECK:      tile.vector_stage {
// CHECK:        tile.slice %kept[%c0, %c0]

// -----

// On 3510, a tile of B that a map makes goes from UB to L1, and never to GM.

!rows = !tile.matrix<f16, row, gm>
!bytes = !tile.matrix<i8, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%a_gm: memref<?xf16, "gm">, %b_gm: memref<?xi8, "gm">, %n: index) {
    %c1 = arith.constant 1 : index
    %false = arith.constant false
    %a = tile.view %a_gm[%n, %n] : memref<?xf16, "gm"> to !rows
    %b = tile.view %b_gm[%n, %n] : memref<?xi8, "gm"> to !bytes
    cube.cores %core of %c1 {
      %widened = tile.buffer[%n, %n] room(%n, %n) slots(4) : !rows
      tile.map %b to %widened : !bytes to !rows {
      ^element(%x: i8):
        %y = tile.convert %x : i8 to f16
        tile.yield %y : f16
      }
      %sums = tile.buffer[%n, %n] : !sums
      tile.mma %a, %widened into %sums accumulate(%false) k_tiles(%n, %n) : !rows, !rows into !sums
    }
    return
  }
}

// CHECK:      %b_l1 = tile.buffer[%n, %n] room(%n, %n) slots(2) : !tile.matrix<f16, nz, l1>
// CHECK:      tile.map {{.*}} to !tile.matrix<f16, nz, l1>
// CHECK:      tile.mma %a, %b_l1
