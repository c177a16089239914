// RUN: cubeline-opt %s -p cubeline-pad | filecheck %s

// The cube cores make the fractals themselves. Each of the 8 takes two pieces of 20 whole rows through its L1.

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c320 = arith.constant 320 : index
  %c701 = arith.constant 701 : index
  %a = tile.view %a_gm[%c320, %c701] : !gm to !rows
  %padded = tile.pad %a cores(%c8) on_cubes : !rows to !nz
  cube.cores %reader of %c1 {
    %staged = tile.buffer[%c320, %c701] : !l1
    tile.copy %padded to %staged : !nz to !l1
  }
  return
}

// CHECK:      [[NZ:%.+]] = tile.view %padded{{.*}}[%c320, %c701] stride(%c320)
// CHECK:      cube.cores %core of %c8 {
// CHECK-NEXT:   scf.for %piece = %core to %c16 step %c8 {
// CHECK:          %piece_l1 = tile.buffer{{.*}} room(%c20, %c704) slots(3)
// CHECK:          tile.copy {{.*}} to %piece_l1 : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
// CHECK:          tile.copy %piece_l1 to {{.*}} : !tile.matrix<f16, nz, l1> to !tile.matrix<f16, nz, gm>
// CHECK:      cube.cores %reader of %c1 {
// CHECK:        tile.copy [[NZ]] to %staged
