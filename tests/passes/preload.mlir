// RUN: cubeline-opt %s --split-input-file -p cubeline-outline,cubeline-distribute,cubeline-tile,cubeline-preload,cubeline-specialize | filecheck %s

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 4>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// The first step's tiles are loaded ahead of the loops, by each core that has a task.
// CHECK:      scf.if
// CHECK:        dma.slot %a_l1[%c0]
// CHECK:        tile.copy {{.*}} l1>
// CHECK:        tile.copy {{.*}} l1>
// CHECK:      scf.for %task
// CHECK:        scf.for %k_tile
// After a block's last tile comes the next block's first.
// CHECK:          [[WRAPS:%.+]] = arith.cmpi sge, [[NEXT:%.+]], %c3
// CHECK-NEXT:     %next_task = arith.select [[WRAPS]], {{%.+}}, %task
// CHECK-NEXT:     %next_k_tile = arith.select [[WRAPS]], %c0, [[NEXT]]
// CHECK-NEXT:     [[TURN:%.+]] = arith.addi %turn{{.*}}, %c1
// CHECK-NEXT:     [[EXISTS:%.+]] = arith.cmpi slt, %next_task, %c6
// CHECK:          scf.if [[EXISTS]] {
// CHECK-NEXT:       tile.swizzle %next_task
// CHECK:            dma.slot %a_l1{{\[}}[[TURN]]]
// CHECK:            tile.copy {{.*}} l1>
// CHECK:            tile.copy {{.*}} l1>
// CHECK:          scf.for %k_slice

// -----

func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x500xf16>) -> tensor<300x500xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 128], l0 = [128, 256, 64], cores = 4, stages = [3, 2, 1]>)
    : tensor<300x700xf16>, tensor<700x500xf16> -> tensor<300x500xf16>
  return %c : tensor<300x500xf16>
}

// With more slots the code is the same, and the issue queues carry the loads further ahead.
// CHECK:     dma.slot %a_l1[%c0]
// CHECK-NOT: dma.slot %a_l1[
// CHECK:     scf.for %task
// CHECK:       arith.addi %turn{{.*}}, %c1
