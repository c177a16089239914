// RUN: cubeline-opt %s -p cubeline-overlap | filecheck %s

// The vector cores convert A's four K tiles in two phases. A cube core acquires a phase before every other load.

!rows = !tile.matrix<f16, row, gm>
!nz = !tile.matrix<f16, nz, gm>
!l1 = !tile.matrix<f16, nz, l1>
!gm = memref<?xf16, "gm">
func.func @kernel(%a_gm: !gm) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %c1024 = arith.constant 1024 : index
  %a = tile.view %a_gm[%c128, %c1024] : !gm to !rows
  %padded = tile.pad %a cores(%c8) phases(%c2, %c1, %c256) k_axis(1) : !rows to !nz
  cube.cores %core of %c4 {
    scf.for %k = %c0 to %c1024 step %c256 {
      %tile = tile.slice %padded[%c0, %k] [%c128, %c256] : !nz
      %staged = tile.buffer[%c128, %c256] slots(2) : !l1
      tile.copy %tile to %staged : !nz to !l1
    }
  }
  return
}

// CHECK:      vector.cores {{.*}} of %c8 {
// CHECK:        scf.for %phase = %c0 to %c2 step %c1 {
// CHECK:          scf.for %piece
// CHECK:            tile.copy {{.*}} to !tile.matrix<f16, nz, gm>
// CHECK:          tile.publish
// CHECK:      cube.cores
// CHECK:        scf.for %k
// CHECK:          %loads = dma.turn
// CHECK:          scf.if
// CHECK-NEXT:       tile.acquire
// CHECK-NEXT:     }
// CHECK-NEXT:     tile.copy %tile to %staged
