// RUN: cubeline-opt %s --split-input-file -p cubeline-lower,cubeline-specialize | filecheck %s

// Most tiles are one ND-to-NZ conversion.
func.func @kernel(%gm: memref<?xf16, "gm">) attributes {tile.structure = #tile.structure<>} {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %lines = arith.constant 40 : index
  %length = arith.constant 100 : index
  %stride = arith.constant 1000 : index
  cube.cores %core of %c1 {
    %l1 = dma.alloc %c64 slots(1) : memref<?xf16, "l1">
    %src = tile.view %gm[%lines, %length] stride(%stride) : memref<?xf16, "gm"> to !tile.matrix<f16, row, gm>
    %dst = tile.view %l1[%lines, %length] stride(%c64) : memref<?xf16, "l1"> to !tile.matrix<f16, nz, l1>
    tile.copy %src to %dst : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
  }
  return
}
func.func @main(%x: tensor<1xf16>) {
  tile.launch @kernel(%x) parameters(<line_reads = 16>) : (tensor<1xf16>) -> ()
  return
}

// CHECK:      dma.alloc
// CHECK-NEXT: dma.nd2nz %gm to %l1 lines(%c40) length(%c100) src_stride(%c1000) dst_stride(%c64)
// CHECK-NEXT: }

// -----

// A few lines are copied one by one. Their ragged ends are converted, so that nothing past them is read.
func.func @kernel(%gm: memref<?xf16, "gm">) attributes {tile.structure = #tile.structure<>} {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %lines = arith.constant 3 : index
  %length = arith.constant 100 : index
  %stride = arith.constant 1000 : index
  cube.cores %core of %c1 {
    %l1 = dma.alloc %c64 slots(1) : memref<?xf16, "l1">
    %src = tile.view %gm[%lines, %length] stride(%stride) : memref<?xf16, "gm"> to !tile.matrix<f16, row, gm>
    %dst = tile.view %l1[%lines, %length] stride(%c64) : memref<?xf16, "l1"> to !tile.matrix<f16, nz, l1>
    tile.copy %src to %dst : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
  }
  return
}
func.func @main(%x: tensor<1xf16>) {
  tile.launch @kernel(%x) parameters(<line_reads = 16>) : (tensor<1xf16>) -> ()
  return
}

// CHECK: scf.for %line = %c0 to %c3
// CHECK:   dma.copy {{.*}} bursts(%c6) length(%c16) src_stride(%c16) dst_stride(%c1024)
// CHECK: dma.nd2nz {{.*}} lines(%c3) length(%c4)

// -----

// A stride that overflows its 16-bit field takes an instruction for each line.
func.func @kernel(%gm: memref<?xf16, "gm">) attributes {tile.structure = #tile.structure<>} {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %lines = arith.constant 40 : index
  %length = arith.constant 100 : index
  %stride = arith.constant 65536 : index
  cube.cores %core of %c1 {
    %l1 = dma.alloc %c64 slots(1) : memref<?xf16, "l1">
    %src = tile.view %gm[%lines, %length] stride(%stride) : memref<?xf16, "gm"> to !tile.matrix<f16, row, gm>
    %dst = tile.view %l1[%lines, %length] stride(%c64) : memref<?xf16, "l1"> to !tile.matrix<f16, nz, l1>
    tile.copy %src to %dst : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
  }
  return
}
func.func @main(%x: tensor<1xf16>) {
  tile.launch @kernel(%x) parameters(<line_reads = 16>) : (tensor<1xf16>) -> ()
  return
}

// CHECK: scf.for %line = %c0 to %c40
// CHECK:   dma.nd2nz {{.*}} lines(%c1) length(%c100)

// -----

// Lines of one fractal's width are fractals already.
func.func @kernel(%gm: memref<?xf16, "gm">) attributes {tile.structure = #tile.structure<>} {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %lines = arith.constant 40 : index
  %length = arith.constant 16 : index
  %stride = arith.constant 16 : index
  cube.cores %core of %c1 {
    %l1 = dma.alloc %c64 slots(1) : memref<?xf16, "l1">
    %src = tile.view %gm[%lines, %length] stride(%stride) : memref<?xf16, "gm"> to !tile.matrix<f16, row, gm>
    %dst = tile.view %l1[%lines, %length] stride(%c64) : memref<?xf16, "l1"> to !tile.matrix<f16, nz, l1>
    tile.copy %src to %dst : !tile.matrix<f16, row, gm> to !tile.matrix<f16, nz, l1>
  }
  return
}
func.func @main(%x: tensor<1xf16>) {
  tile.launch @kernel(%x) parameters(<line_reads = 16>) : (tensor<1xf16>) -> ()
  return
}

// CHECK: dma.copy %gm to %l1 bursts(%c1) length(%c640)

// -----

// Fractals in GM are a burst for each panel.
func.func @kernel(%gm: memref<?xf16, "gm">) attributes {tile.structure = #tile.structure<>} {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %lines = arith.constant 40 : index
  %length = arith.constant 100 : index
  %stride = arith.constant 48 : index
  cube.cores %core of %c1 {
    %l1 = dma.alloc %c64 slots(1) : memref<?xf16, "l1">
    %src = tile.view %gm[%lines, %length] stride(%stride) : memref<?xf16, "gm"> to !tile.matrix<f16, nz, gm>
    %dst = tile.view %l1[%lines, %length] stride(%c64) : memref<?xf16, "l1"> to !tile.matrix<f16, nz, l1>
    tile.copy %src to %dst : !tile.matrix<f16, nz, gm> to !tile.matrix<f16, nz, l1>
  }
  return
}
func.func @main(%x: tensor<1xf16>) {
  tile.launch @kernel(%x) parameters(<line_reads = 16>) : (tensor<1xf16>) -> ()
  return
}

// CHECK: dma.copy %gm to %l1 bursts(%c7) length(%c640) src_stride(%c768) dst_stride(%c1024)

// -----

func.func @kernel(%gm: memref<?xf16, "gm">) attributes {tile.structure = #tile.structure<>} {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %lines = arith.constant 40 : index
  %length = arith.constant 100 : index
  %stride = arith.constant 65536 : index
  cube.cores %core of %c1 {
    %l1 = dma.alloc %c64 slots(1) : memref<?xf16, "l1">
    %src = tile.view %gm[%lines, %length] stride(%stride) : memref<?xf16, "gm"> to !tile.matrix<f16, nz, gm>
    %dst = tile.view %l1[%lines, %length] stride(%c64) : memref<?xf16, "l1"> to !tile.matrix<f16, nz, l1>
    tile.copy %src to %dst : !tile.matrix<f16, nz, gm> to !tile.matrix<f16, nz, l1>
  }
  return
}
func.func @main(%x: tensor<1xf16>) {
  tile.launch @kernel(%x) parameters(<line_reads = 16>) : (tensor<1xf16>) -> ()
  return
}

// CHECK: scf.for %panel = %c0 to %c7
// CHECK:   dma.copy {{.*}} bursts(%c1) length(%c640)
