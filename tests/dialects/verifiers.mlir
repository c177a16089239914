// RUN: cubeline-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: tile.matmul: the shapes do not match
func.func @main(%a: tensor<4x8xf16>, %b: tensor<9x4xf16>) {
  %c = tile.matmul %a, %b : tensor<4x8xf16>, tensor<9x4xf16> -> tensor<4x4xf16>
  return
}

// -----

// CHECK: uses in0, which is not defined
func.func @main(%a: tensor<4x8xf16>, %b: tensor<8x4xf16>) {
  %c = tile.matmul %a, %b epilogue(<add(acc, in0)>) : tensor<4x8xf16>, tensor<8x4xf16> -> tensor<4x4xf16>
  return
}

// -----

// CHECK: an epilogue has no step 'sin'
func.func @main(%a: tensor<4x8xf16>, %b: tensor<8x4xf16>) {
  %c = tile.matmul %a, %b epilogue(<sin(acc)>) : tensor<4x8xf16>, tensor<8x4xf16> -> tensor<4x4xf16>
  return
}

// -----

// CHECK: tile.schedule needs l0, cores
func.func @main(%a: tensor<4x8xf16>, %b: tensor<8x4xf16>) {
  %c = tile.matmul %a, %b schedule(<l1 = [16, 16, 16]>) : tensor<4x8xf16>, tensor<8x4xf16> -> tensor<4x4xf16>
  return
}

// -----

// CHECK: unknown element type f64
func.func @main(%a: tensor<4x8xf64>, %b: tensor<8x4xf64>) {
  %c = tile.matmul %a, %b : tensor<4x8xf64>, tensor<8x4xf64> -> tensor<4x4xf64>
  return
}

// -----

// CHECK: there is no kernel named @missing
func.func @main() {
  tile.launch @missing() : () -> ()
  return
}

// -----

// CHECK: the element types must be the same, not f16 and f32
func.func @kernel(%n: index, %x: memref<?xf16, "gm">, %y: memref<?xf32, "l1">) {
  cube.cores %core of %n {
    dma.copy %x to %y bursts(%n) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "gm"> to memref<?xf32, "l1">
  }
  return
}

// -----

// CHECK: has no path from l1 to l1
func.func @kernel(%n: index, %x: memref<?xf16, "l1">, %y: memref<?xf16, "l1">) {
  cube.cores %core of %n {
    dma.copy %x to %y bursts(%n) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "l1"> to memref<?xf16, "l1">
  }
  return
}

// -----

// CHECK: a cube core cannot reach ub
func.func @kernel(%n: index, %x: memref<?xf16, "gm">, %y: memref<?xf16, "ub">) {
  cube.cores %core of %n {
    dma.copy %x to %y bursts(%n) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "gm"> to memref<?xf16, "ub">
  }
  return
}

// -----

// CHECK: must name its memory
func.func @kernel(%n: index, %x: memref<?xf16, "gm">, %y: memref<?xf16, "sram">) {
  cube.cores %core of %n {
    dma.copy %x to %y bursts(%n) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "gm"> to memref<?xf16, "sram">
  }
  return
}

// -----

// CHECK: must be inside cube.cores or vector.cores
func.func @kernel(%n: index, %x: memref<?xf16, "gm">, %y: memref<?xf16, "l1">) {
  dma.copy %x to %y bursts(%n) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "gm"> to memref<?xf16, "l1">
  return
}

// -----

// CHECK: the source must be in gm, not l1
func.func @kernel(%n: index, %x: memref<?xf16, "l1">, %y: memref<?xf16, "l1">) {
  cube.cores %core of %n {
    dma.nd2nz %x to %y lines(%n) length(%n) src_stride(%n) dst_stride(%n) : memref<?xf16, "l1"> to memref<?xf16, "l1">
  }
  return
}

// -----

// CHECK: bypass_l2 is for a transfer to or from GM
func.func @kernel(%n: index, %x: memref<?xf16, "ub">, %y: memref<?xf16, "ub">) {
  vector.cores %core of %n {
    dma.copy %x to %y bursts(%n) length(%n) src_stride(%n) dst_stride(%n) bypass_l2 : memref<?xf16, "ub"> to memref<?xf16, "ub">
  }
  return
}

// -----

// CHECK: transposes only 16-bit types, not f32
func.func @kernel(%n: index, %x: memref<?xf32, "l1">, %y: memref<?xf32, "l0b">) {
  cube.cores %core of %n {
    cube.load_2d %x to %y fractals(%n) src_stride(%n) dst_stride(%n) transpose : memref<?xf32, "l1"> to memref<?xf32, "l0b">
  }
  return
}

// -----

// CHECK: always transposes into l0b
func.func @kernel(%n: index, %x: memref<?xf16, "l1">, %y: memref<?xf16, "l0b">) {
  cube.cores %core of %n {
    cube.load %x to %y lines(%n) depth(%n) src_stride(%n) : memref<?xf16, "l1"> to memref<?xf16, "l0b">
  }
  return
}

// -----

// CHECK: A must be in l0a, not l0b
func.func @kernel(%n: index, %a: memref<?xf16, "l0b">, %b: memref<?xf16, "l0b">, %c: memref<?xf32, "l0c">) {
  cube.cores %core of %n {
    cube.mmad %a, %b into %c m(%n) n(%n) k(%n) accumulate(%n) : memref<?xf16, "l0b">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
  }
  return
}

// -----

// CHECK: cannot multiply f16 by bf16
func.func @kernel(%n: index, %a: memref<?xf16, "l0a">, %b: memref<?xbf16, "l0b">, %c: memref<?xf32, "l0c">) {
  cube.cores %core of %n {
    cube.mmad %a, %b into %c m(%n) n(%n) k(%n) accumulate(%n) : memref<?xf16, "l0a">, memref<?xbf16, "l0b"> into memref<?xf32, "l0c">
  }
  return
}

// -----

// CHECK: i8 accumulates in i32, not f32
func.func @kernel(%n: index, %a: memref<?xi8, "l0a">, %b: memref<?xi8, "l0b">, %c: memref<?xf32, "l0c">) {
  cube.cores %core of %n {
    cube.mmad %a, %b into %c m(%n) n(%n) k(%n) accumulate(%n) : memref<?xi8, "l0a">, memref<?xi8, "l0b"> into memref<?xf32, "l0c">
  }
  return
}

// -----

// CHECK: a vector core has no M pipe
func.func @kernel(%n: index, %a: memref<?xf16, "l0a">, %b: memref<?xf16, "l0b">, %c: memref<?xf32, "l0c">) {
  vector.cores %core of %n {
    cube.mmad %a, %b into %c m(%n) n(%n) k(%n) accumulate(%n) : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
  }
  return
}

// -----

// CHECK: a vector operand must be in ub, not gm
func.func @kernel(%n: index, %x: memref<?xf16, "gm">, %y: memref<?xf16, "ub">) {
  vector.cores %core of %n {
    vector.abs %x to %y count(%n) : memref<?xf16, "gm"> to memref<?xf16, "ub">
  }
  return
}

// -----

// CHECK: has no vector exp on bf16
func.func @kernel(%n: index, %x: memref<?xbf16, "ub">, %y: memref<?xbf16, "ub">) {
  vector.cores %core of %n {
    vector.exp %x to %y count(%n) : memref<?xbf16, "ub"> to memref<?xbf16, "ub">
  }
  return
}

// -----

// CHECK: has no cast from bf16 to f16
func.func @kernel(%n: index, %x: memref<?xbf16, "ub">, %y: memref<?xf16, "ub">) {
  vector.cores %core of %n {
    vector.cast %x to %y count(%n) : memref<?xbf16, "ub"> to memref<?xf16, "ub">
  }
  return
}

// -----

// CHECK: give either a second operand or a scalar
func.func @kernel(%n: index, %x: memref<?xf16, "ub">, %y: memref<?xf16, "ub">) {
  vector.cores %core of %n {
    vector.add %x to %y count(%n) : memref<?xf16, "ub"> to memref<?xf16, "ub">
  }
  return
}

// -----

// CHECK: a cube core has no flags from M to MTE3
func.func @kernel(%n: index, %p: memref<?xf16, "ub">) {
  cube.cores %core of %n {
    sync.set M to MTE3 event(%n)
  }
  return
}

// -----

// CHECK: a barrier on the scalar pipe is illegal
func.func @kernel(%n: index, %p: memref<?xf16, "ub">) {
  cube.cores %core of %n {
    sync.barrier on(S)
  }
  return
}

// -----

// CHECK: only vector cores have siblings
func.func @kernel(%n: index, %p: memref<?xf16, "ub">) {
  cube.cores %core of %n {
    sync.cross_wait siblings flag(%n)
  }
  return
}

// -----

// CHECK: a slot is taken directly from a dma.alloc
func.func @kernel(%n: index, %p: memref<?xf16, "ub">) {
  vector.cores %core of %n {
    %s = dma.slot %p[%n] : memref<?xf16, "ub">
  }
  return
}
