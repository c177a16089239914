// RUN: cubeline-opt %s --split-input-file -p cubeline-distribute | filecheck %s

// Each core scans the table, carrying the next group's first row and its own first task there.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm, %sizes: memref<?xi64, "gm">, %m: index, %side: index, %experts: index, %cores: index) {
  %c = tile.view %c_gm[%m, %side] : !gm to !rows
  tile.tasks[%m, %side] by[%side, %side] cores(%cores) batch(%experts) groups(%sizes : memref<?xi64, "gm">) {
  ^task(%row: index, %col: index, %rows: index, %cols: index, %expert: index):
    %block = tile.slice %c[%row, %col] [%rows, %cols] : !rows
    %sums = tile.buffer[%rows, %cols] room(%side, %side) : !sums
    tile.store %sums to %block : !sums to !rows
  }
  return
}

// CHECK:      cube.cores %core of %cores {
// CHECK:        scf.for %group = %c0 to %experts step %c1 iter_args(%first_row = %c0, %earlier_tasks = %c0)
// CHECK-NEXT:     %entry = dma.read %sizes[%group]
// CHECK:          %group_rows = arith.minsi
// CHECK:          arith.remsi %earlier_tasks, %cores
// CHECK:          %first_task = arith.remsi
// CHECK:          scf.for %task = %first_task to {{%.+}} step %cores {
// CHECK:            tile.store
// CHECK:          scf.yield

// -----

// With `rest`, the scan only finds where the groups end.

!rows = !tile.matrix<f16, row, gm>
!sums = !tile.matrix<f32, nz, l0c>
!gm = memref<?xf16, "gm">
func.func @kernel(%c_gm: !gm, %ends: memref<?xi64, "gm">, %m: index, %side: index, %experts: index, %cores: index) {
  %c = tile.view %c_gm[%m, %side] : !gm to !rows
  tile.tasks[%m, %side] by[%side, %side] cores(%cores) batch(%experts) groups(%ends : memref<?xi64, "gm">) ends rest {
  ^task(%row: index, %col: index, %rows: index, %cols: index, %expert: index):
    %block = tile.slice %c[%row, %col] [%rows, %cols] : !rows
    %sums = tile.buffer[%rows, %cols] room(%side, %side) : !sums
    tile.store %sums to %block : !sums to !rows
  }
  return
}

// CHECK:      %entry = dma.read %ends[%group]
// CHECK-NEXT: arith.maxsi %entry, %first_row
// CHECK:      scf.yield
// CHECK:      scf.for %task = %core to
// CHECK:        tile.store
