// RUN: cubeline-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: architecture 2201 has no MX load of f8e5m2
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %e8m0_l1: memref<?xf8E8M0FNU, "l1">, %e8m0_l0a_mx: memref<?xf8E8M0FNU, "l0a_mx">, %f8_l1: memref<?xf8E5M2, "l1">, %f8_l0a: memref<?xf8E5M2, "l0a">) {
    cube.cores %core of %n {
      cube.load_mx %f8_l1 to %f8_l0a src_scales(%e8m0_l1 : memref<?xf8E8M0FNU, "l1">) dst_scales(%e8m0_l0a_mx : memref<?xf8E8M0FNU, "l0a_mx">) scales_stride(%n) lines(%n) depth(%n) src_stride(%n) : memref<?xf8E5M2, "l1"> to memref<?xf8E5M2, "l0a">
    }
    return
  }
}

// -----

// CHECK: the scales' destination must be in l0a_mx, not l0b_mx
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %e8m0_l1: memref<?xf8E8M0FNU, "l1">, %e8m0_l0b_mx: memref<?xf8E8M0FNU, "l0b_mx">, %f8_l1: memref<?xf8E5M2, "l1">, %f8_l0a: memref<?xf8E5M2, "l0a">) {
    cube.cores %core of %n {
      cube.load_mx %f8_l1 to %f8_l0a src_scales(%e8m0_l1 : memref<?xf8E8M0FNU, "l1">) dst_scales(%e8m0_l0b_mx : memref<?xf8E8M0FNU, "l0b_mx">) scales_stride(%n) lines(%n) depth(%n) src_stride(%n) : memref<?xf8E5M2, "l1"> to memref<?xf8E5M2, "l0a">
    }
    return
  }
}

// -----

// CHECK: this load takes 4-bit types only to l0b
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %i4_l1: memref<?xi4, "l1">, %i4_l0a: memref<?xi4, "l0a">) {
    cube.cores %core of %n {
      cube.load_transpose %i4_l1 to %i4_l0a squares(%n) src_stride(%n) dst_stride(%n) dst_fractal_stride(%n) : memref<?xi4, "l1"> to memref<?xi4, "l0a">
    }
    return
  }
}

// -----

// CHECK: architecture 3510 has no sparse load
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %u2_l1: memref<?xui2, "l1">, %u2_l0b_index: memref<?xui2, "l0b_index">, %i8_l1: memref<?xi8, "l1">, %i8_l0b: memref<?xi8, "l0b">) {
    cube.cores %core of %n {
      cube.load_sparse %i8_l1 to %i8_l0b fractals(%n) src_index(%u2_l1 : memref<?xui2, "l1">) dst_index(%u2_l0b_index : memref<?xui2, "l0b_index">) : memref<?xi8, "l1"> to memref<?xi8, "l0b">
    }
    return
  }
}

// -----

// CHECK: the destination must be i8, not f16
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %u2_l1: memref<?xui2, "l1">, %u2_l0b_index: memref<?xui2, "l0b_index">, %f16_l1: memref<?xf16, "l1">, %f16_l0b: memref<?xf16, "l0b">) {
    cube.cores %core of %n {
      cube.load_sparse %f16_l1 to %f16_l0b fractals(%n) src_index(%u2_l1 : memref<?xui2, "l1">) dst_index(%u2_l0b_index : memref<?xui2, "l0b_index">) : memref<?xf16, "l1"> to memref<?xf16, "l0b">
    }
    return
  }
}

// -----

// CHECK: a window is height, width, filter_h
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f16_l1: memref<?xf16, "l1">, %f16_l0b: memref<?xf16, "l0b">) {
    cube.cores %core of %n {
      cube.load_im2col %f16_l1 to %f16_l0b first_line(%n) first_k(%n) lines(%n) depth(%n) window(%n) : memref<?xf16, "l1"> to memref<?xf16, "l0b">
    }
    return
  }
}

// -----

// CHECK: the im2col load takes types of 8 bits or more
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %i4_l1: memref<?xi4, "l1">, %i4_l0b: memref<?xi4, "l0b">) {
    cube.cores %core of %n {
      cube.load_im2col %i4_l1 to %i4_l0b first_line(%n) first_k(%n) lines(%n) depth(%n) window(%n, %n, %n, %n, %n, %n, %n, %n, %n, %n, %n) : memref<?xi4, "l1"> to memref<?xi4, "l0b">
    }
    return
  }
}

// -----

// CHECK: the Fixpipe buffer holds !tile.scale
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f32_l1: memref<?xf32, "l1">, %f32_fb: memref<?xf32, "fb">) {
    cube.cores %core of %n {
      cube.load_table %f32_l1 to %f32_fb count(%n) : memref<?xf32, "l1"> to memref<?xf32, "fb">
    }
    return
  }
}

// -----

// CHECK: architecture 2201 cannot load a bias of bf16 as f32
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %bf16_l1: memref<?xbf16, "l1">, %f32_bt: memref<?xf32, "bt">) {
    cube.cores %core of %n {
      cube.load_table %bf16_l1 to %f32_bt count(%n) : memref<?xbf16, "l1"> to memref<?xf32, "bt">
    }
    return
  }
}

// -----

// CHECK: MX scales come for both operands or for neither
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %e8m0_l0a_mx: memref<?xf8E8M0FNU, "l0a_mx">, %f8_l0a: memref<?xf8E5M2, "l0a">, %f8_l0b: memref<?xf8E5M2, "l0b">, %f32_l0c: memref<?xf32, "l0c">) {
    cube.cores %core of %n {
      cube.mmad %f8_l0a, %f8_l0b into %f32_l0c m(%n) n(%n) k(%n) accumulate(%n) a_scales(%e8m0_l0a_mx : memref<?xf8E8M0FNU, "l0a_mx">) : memref<?xf8E5M2, "l0a">, memref<?xf8E5M2, "l0b"> into memref<?xf32, "l0c">
    }
    return
  }
}

// -----

// CHECK: MX, sparse and hf32 exclude each other
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %e8m0_l0a_mx: memref<?xf8E8M0FNU, "l0a_mx">, %e8m0_l0b_mx: memref<?xf8E8M0FNU, "l0b_mx">, %f8_l0a: memref<?xf8E5M2, "l0a">, %f8_l0b: memref<?xf8E5M2, "l0b">, %f32_l0c: memref<?xf32, "l0c">) {
    cube.cores %core of %n {
      cube.mmad %f8_l0a, %f8_l0b into %f32_l0c m(%n) n(%n) k(%n) accumulate(%n) a_scales(%e8m0_l0a_mx : memref<?xf8E8M0FNU, "l0a_mx">) b_scales(%e8m0_l0b_mx : memref<?xf8E8M0FNU, "l0b_mx">) hf32 : memref<?xf8E5M2, "l0a">, memref<?xf8E5M2, "l0b"> into memref<?xf32, "l0c">
    }
    return
  }
}

// -----

// CHECK: architecture 2201 cannot multiply f16 by f16 in hf32 mode
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f16_l0a: memref<?xf16, "l0a">, %f16_l0b: memref<?xf16, "l0b">, %f32_l0c: memref<?xf32, "l0c">) {
    cube.cores %core of %n {
      cube.mmad %f16_l0a, %f16_l0b into %f32_l0c m(%n) n(%n) k(%n) accumulate(%n) hf32 : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
    }
    return
  }
}

// -----

// CHECK: a product of i4 takes no bias
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %i32_bt: memref<?xi32, "bt">, %i4_l0a: memref<?xi4, "l0a">, %i4_l0b: memref<?xi4, "l0b">, %i32_l0c: memref<?xi32, "l0c">) {
    cube.cores %core of %n {
      cube.mmad %i4_l0a, %i4_l0b into %i32_l0c m(%n) n(%n) k(%n) accumulate(%n) bias(%i32_bt : memref<?xi32, "bt">) : memref<?xi4, "l0a">, memref<?xi4, "l0b"> into memref<?xi32, "l0c">
    }
    return
  }
}

// -----

// CHECK: ties_away needs hf32
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f32_l0a: memref<?xf32, "l0a">, %f32_l0b: memref<?xf32, "l0b">, %f32_l0c: memref<?xf32, "l0c">) {
    cube.cores %core of %n {
      cube.mmad %f32_l0a, %f32_l0b into %f32_l0c m(%n) n(%n) k(%n) accumulate(%n) ties_away : memref<?xf32, "l0a">, memref<?xf32, "l0b"> into memref<?xf32, "l0c">
    }
    return
  }
}

// -----

// CHECK: architecture 2201 cannot turn GEMV mode off
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f16_l0a: memref<?xf16, "l0a">, %f16_l0b: memref<?xf16, "l0b">, %f32_l0c: memref<?xf32, "l0c">) {
    cube.cores %core of %n {
      cube.mmad %f16_l0a, %f16_l0b into %f32_l0c m(%n) n(%n) k(%n) accumulate(%n) no_gemv : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
    }
    return
  }
}

// -----

// CHECK: give one scale or a scale for each column, not both
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %scale_fb: memref<?x!tile.scale, "fb">, %f32_l0c: memref<?xf32, "l0c">, %i8_gm: memref<?xi8, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %i8_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) scale(%n) scales(%scale_fb : memref<?x!tile.scale, "fb">) : memref<?xf32, "l0c"> to memref<?xi8, "gm">
    }
    return
  }
}

// -----

// CHECK: Fixpipe cannot convert i32 to bf16 with a scale on architecture 2201
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %i32_l0c: memref<?xi32, "l0c">, %bf16_gm: memref<?xbf16, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %i32_l0c to %bf16_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) scale(%n) : memref<?xi32, "l0c"> to memref<?xbf16, "gm">
    }
    return
  }
}

// -----

// CHECK: Fixpipe cannot convert f32 to i8 without a scale
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %i8_gm: memref<?xi8, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %i8_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : memref<?xf32, "l0c"> to memref<?xi8, "gm">
    }
    return
  }
}

// -----

// CHECK: hybrid is a rounding of hif8
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f16_gm: memref<?xf16, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f16_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) hybrid : memref<?xf32, "l0c"> to memref<?xf16, "gm">
    }
    return
  }
}

// -----

// CHECK: nz and dn exclude each other
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f16_gm: memref<?xf16, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f16_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) nz dn : memref<?xf32, "l0c"> to memref<?xf16, "gm">
    }
    return
  }
}

// -----

// CHECK: architecture 2201 has no dn output
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f16_gm: memref<?xf16, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f16_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) dn : memref<?xf32, "l0c"> to memref<?xf16, "gm">
    }
    return
  }
}

// -----

// CHECK: row_step needs dn
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f16_gm: memref<?xf16, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f16_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) row_step(%n) : memref<?xf32, "l0c"> to memref<?xf16, "gm">
    }
    return
  }
}

// -----

// CHECK: channel_split is for f32 in nz layout
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f16_gm: memref<?xf16, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f16_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) nz channel_split : memref<?xf32, "l0c"> to memref<?xf16, "gm">
    }
    return
  }
}

// -----

// CHECK: channel_split is allowed only towards gm
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f32_l1: memref<?xf32, "l1">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f32_l1 rows(%n) cols(%n) src_stride(%n) dst_stride(%n) nz channel_split : memref<?xf32, "l0c"> to memref<?xf32, "l1">
    }
    return
  }
}

// -----

// CHECK: channel_split excludes the unit flag
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f32_gm: memref<?xf32, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f32_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) unit_flag(%n) nz channel_split : memref<?xf32, "l0c"> to memref<?xf32, "gm">
    }
    return
  }
}

// -----

// CHECK: on architecture 2201 l1 takes only nz layout, in a narrower type
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f32_l1: memref<?xf32, "l1">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f32_l1 rows(%n) cols(%n) src_stride(%n) dst_stride(%n) nz : memref<?xf32, "l0c"> to memref<?xf32, "l1">
    }
    return
  }
}

// -----

// CHECK: architecture 2201 has no path from l0c to ub
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f32_ub: memref<?xf32, "ub">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f32_ub rows(%n) cols(%n) src_stride(%n) dst_stride(%n) : memref<?xf32, "l0c"> to memref<?xf32, "ub">
    }
    return
  }
}

// -----

// CHECK: dual and second are for a destination in ub
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f32_gm: memref<?xf32, "gm">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f32_gm rows(%n) cols(%n) src_stride(%n) dst_stride(%n) second : memref<?xf32, "l0c"> to memref<?xf32, "gm">
    }
    return
  }
}

// -----

// CHECK: dual excludes conversion, a scale, relu, dn and second
builtin.module attributes {tile.target = #tile.target<soc = "950PR_9589">} {
  func.func @kernel(%n: index, %f32_l0c: memref<?xf32, "l0c">, %f32_ub: memref<?xf32, "ub">) {
    cube.cores %core of %n {
      cube.fixpipe %f32_l0c to %f32_ub rows(%n) cols(%n) src_stride(%n) dst_stride(%n) relu dual(rows) : memref<?xf32, "l0c"> to memref<?xf32, "ub">
    }
    return
  }
}

// -----

// CHECK: a vector operand has a type of 8 bits or more
builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @kernel(%n: index, %i4_ub: memref<?xi4, "ub">) {
    cube.cores %core of %n {
      vector.dup %i4_ub count(%n) scalar(0.0) : memref<?xi4, "ub">
    }
    return
  }
}
