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
