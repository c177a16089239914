builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @main(%a: tensor<3x32xi8>, %b: tensor<32x5xi8>, %input: tensor<5xi32>) -> tensor<3x5xi32> {
    %0 = tile.launch @kernel(%a, %b, %input) parameters(<batch = 1, m = 3, n = 5, k = 32, a_stride = 32, a_batch_stride = 0, b_stride = 5, b_batch_stride = 0, in0_stride = 5, in0_batch_stride = 0, c_stride = 5, c_batch_stride = 0, m1 = 16, n1 = 32, k1 = 2048, m0 = 16, n0 = 32, k0 = 2048, cores = 1, split_k = 1, swizzle_offset = 3, swizzle_direction = 1, region_rows = 1, region_cols = 1, line_reads = 16>) schedule(<template = Small, l1 = [16, 32, 2048], l0 = [16, 32, 2048], cores = 1, stages = [1, 1, 1], shuffle_k = false, preload = false, unit_flag = false, tiling_key = 76561193665298432>) computes(<add(acc, in0)>) : (tensor<3x32xi8>, tensor<32x5xi8>, tensor<5xi32>) -> tensor<3x5xi32>
    func.return %0 : tensor<3x5xi32>
  }
  func.func @kernel(%a_gm: memref<?xi8, "gm">, %b_gm: memref<?xi8, "gm">, %in0_gm: memref<?xi32, "gm">, %c_gm: memref<?xi32, "gm">) {
    %c3 = arith.constant 3 : index
    %c32 = arith.constant 32 : index
    %c5 = arith.constant 5 : index
    %c16 = arith.constant 16 : index
    %c1 = arith.constant 1 : index
    %c15 = arith.constant 15 : index
    %c31 = arith.constant 31 : index
    %c0 = arith.constant 0 : index
    %c2048 = arith.constant 2048 : index
    %c64 = arith.constant 64 : index
    %c32768 = arith.constant 32768 : index
    %c63 = arith.constant 63 : index
    %c65536 = arith.constant 65536 : index
    %c512 = arith.constant 512 : index
    %c128 = arith.constant 128 : index
    %0 = arith.constant false
    %c2 = arith.constant 2 : index
    %c98304 = arith.constant 98304 : index
    %c10 = arith.constant 10 : index
    cube.cores %core of %c1 {
      sync.set FIX to M event(%c0)
      sync.set M to MTE1 event(%c1)
      sync.set M to MTE1 event(%c0)
      sync.set MTE1 to MTE2 event(%c2)
      sync.set MTE1 to MTE2 event(%c0)
      sync.set MTE1 to MTE2 event(%c1)
      %a_l1 = dma.alloc %c32768 address(%c0) slots(1) : memref<?xi8, "l1">
      %a_l0 = dma.alloc %c32768 address(%c0) slots(1) : memref<?xi8, "l0a">
      %b_l1 = dma.alloc %c65536 address(%c32768) slots(1) : memref<?xi8, "l1">
      %b_l0 = dma.alloc %c65536 address(%c0) slots(1) : memref<?xi8, "l0b">
      %c_l0 = dma.alloc %c512 address(%c0) slots(1) : memref<?xi32, "l0c">
      %bias_l1 = dma.alloc %c128 address(%c98304) slots(2) : memref<?xi32, "l1">
      %bias_bt = dma.alloc %c64 address(%c0) slots(1) : memref<?xi32, "bt">
      scf.for %task = %core to %c1 step %c1 {
        %1 = arith.floordivsi %task, %c3 : index
        %2 = arith.remsi %task, %c3 : index
        %3 = arith.muli %1, %c3 : index
        %4 = arith.subi %c1, %3 : index
        %5 = arith.minsi %c3, %4 : index
        %6 = arith.maxsi %5, %c1 : index
        %7 = arith.remsi %2, %6 : index
        %8 = arith.addi %3, %7 : index
        %9 = arith.floordivsi %2, %6 : index
        %10 = arith.remsi %1, %c2 : index
        %11 = arith.cmpi eq, %10, %c0 : index
        %12 = arith.subi %c0, %9 : index
        %13 = arith.select %11, %9, %12 : index
        %row = arith.muli %13, %c16 : index
        %col = arith.muli %8, %c32 : index
        %14 = arith.subi %c3, %row : index
        %rows = arith.minsi %c16, %14 : index
        %15 = arith.subi %c5, %col : index
        %cols = arith.minsi %c32, %15 : index
        %turn = dma.turn : index
        %c_l0_slot = dma.slot %c_l0[%turn] : memref<?xi32, "l0c">
        %turn_1 = dma.turn : index
        %bias_l1_slot = dma.slot %bias_l1[%turn_1] : memref<?xi32, "l1">
        %16 = dma.at %in0_gm[%col] : memref<?xi32, "gm">
        %17 = arith.remsi %turn_1, %c2 : index
        sync.wait MTE1 to MTE2 event(%17)
        dma.nd2nz %16 to %bias_l1_slot lines(%c1) length(%cols) src_stride(%c1) dst_stride(%c1) : memref<?xi32, "gm"> to memref<?xi32, "l1">
        sync.set MTE2 to MTE1 event(%17)
        %18 = arith.addi %rows, %c15 : index
        %19 = arith.floordivsi %18, %c16 : index
        %20 = arith.muli %19, %c16 : index
        %21 = arith.addi %cols, %c31 : index
        %22 = arith.floordivsi %21, %c32 : index
        %23 = arith.muli %22, %c32 : index
        %24 = arith.muli %row, %c32 : index
        %25 = arith.cmpi sle, %rows, %c16 : index
        %26 = arith.muli %20, %c32 : index
        %27 = arith.muli %rows, %c32 : index
        %28 = arith.cmpi eq, %cols, %c32 : index
        %29 = arith.andi %28, %0 : i1
        %30 = arith.floordivsi %cols, %c32 : index
        %31 = arith.cmpi sgt, %30, %c0 : index
        %32 = arith.remsi %cols, %c32 : index
        %33 = arith.cmpi sgt, %32, %c0 : index
        %34 = arith.andi %33, %0 : i1
        %35 = arith.muli %30, %c32 : index
        %36 = arith.subi %cols, %35 : index
        %37 = arith.floordivsi %23, %c32 : index
        %38 = arith.addi %cols, %c63 : index
        %39 = arith.floordivsi %38, %c64 : index
        %40 = arith.muli %39, %c64 : index
        sync.wait MTE2 to MTE1 event(%17)
        sync.wait FIX to M event(%c0)
        %41 = arith.floordivsi %20, %c16 : index
        %42 = arith.floordivsi %23, %c16 : index
        %43 = arith.muli %41, %42 : index
        %44 = arith.cmpi slt, %43, %c10 : index
        scf.for %k_tile = %c0 to %c1 step %c1 {
          %k_offset = arith.muli %k_tile, %c2048 : index
          %turn_2 = dma.turn : index
          %45 = arith.subi %c32, %k_offset : index
          %depth = arith.minsi %c2048, %45 : index
          %46 = arith.addi %depth, %c31 : index
          %47 = arith.floordivsi %46, %c32 : index
          %48 = arith.muli %47, %c32 : index
          %a_l1_slot = dma.slot %a_l1[%turn_2] : memref<?xi8, "l1">
          %49 = arith.addi %24, %k_offset : index
          %50 = dma.at %a_gm[%49] : memref<?xi8, "gm">
          %51 = arith.cmpi eq, %depth, %c32 : index
          %52 = arith.floordivsi %depth, %c32 : index
          %53 = arith.cmpi sgt, %52, %c0 : index
          %54 = arith.remsi %depth, %c32 : index
          %55 = arith.cmpi sgt, %54, %c0 : index
          %56 = arith.andi %55, %0 : i1
          %57 = arith.muli %52, %c32 : index
          %58 = arith.muli %57, %20 : index
          %59 = arith.subi %depth, %57 : index
          sync.wait MTE1 to MTE2 event(%c2)
          scf.if %25 {
            scf.for %line = %c0 to %rows step %c1 {
              %60 = arith.muli %line, %c32 : index
              scf.if %53 {
                %61 = dma.at %50[%60] : memref<?xi8, "gm">
                %62 = dma.at %a_l1_slot[%60] : memref<?xi8, "l1">
                dma.copy %61 to %62 bursts(%52) length(%c32) src_stride(%c32) dst_stride(%26) : memref<?xi8, "gm"> to memref<?xi8, "l1">
              }
              %63 = arith.addi %60, %57 : index
              %64 = arith.addi %58, %60 : index
              scf.if %56 {
                %65 = dma.at %50[%63] : memref<?xi8, "gm">
                %66 = dma.at %a_l1_slot[%64] : memref<?xi8, "l1">
                dma.nd2nz %65 to %66 lines(%c1) length(%59) src_stride(%c32) dst_stride(%20) : memref<?xi8, "gm"> to memref<?xi8, "l1">
              }
            }
            scf.if %55 {
              %67 = dma.at %50[%57] : memref<?xi8, "gm">
              %68 = dma.at %a_l1_slot[%58] : memref<?xi8, "l1">
              dma.nd2nz %67 to %68 lines(%rows) length(%59) src_stride(%c32) dst_stride(%20) : memref<?xi8, "gm"> to memref<?xi8, "l1">
            }
          } else {
            scf.if %51 {
              dma.copy %50 to %a_l1_slot bursts(%c1) length(%27) src_stride(%27) dst_stride(%27) : memref<?xi8, "gm"> to memref<?xi8, "l1">
            } else {
              dma.nd2nz %50 to %a_l1_slot lines(%rows) length(%depth) src_stride(%c32) dst_stride(%20) : memref<?xi8, "gm"> to memref<?xi8, "l1">
            }
          }
          %b_l1_slot = dma.slot %b_l1[%turn_2] : memref<?xi8, "l1">
          %69 = arith.muli %k_offset, %c5 : index
          %70 = arith.addi %69, %col : index
          %71 = dma.at %b_gm[%70] : memref<?xi8, "gm">
          %72 = arith.cmpi sle, %depth, %c16 : index
          %73 = arith.muli %48, %c32 : index
          %74 = arith.muli %35, %48 : index
          %75 = arith.muli %depth, %c32 : index
          scf.if %72 {
            scf.for %line_1 = %c0 to %depth step %c1 {
              %76 = arith.muli %line_1, %c5 : index
              %77 = arith.muli %line_1, %c32 : index
              scf.if %31 {
                %78 = dma.at %71[%76] : memref<?xi8, "gm">
                %79 = dma.at %b_l1_slot[%77] : memref<?xi8, "l1">
                dma.copy %78 to %79 bursts(%30) length(%c32) src_stride(%c32) dst_stride(%73) : memref<?xi8, "gm"> to memref<?xi8, "l1">
              }
              %80 = arith.addi %76, %35 : index
              %81 = arith.addi %74, %77 : index
              scf.if %34 {
                %82 = dma.at %71[%80] : memref<?xi8, "gm">
                %83 = dma.at %b_l1_slot[%81] : memref<?xi8, "l1">
                dma.nd2nz %82 to %83 lines(%c1) length(%36) src_stride(%c32) dst_stride(%48) : memref<?xi8, "gm"> to memref<?xi8, "l1">
              }
            }
            scf.if %33 {
              %84 = dma.at %71[%35] : memref<?xi8, "gm">
              %85 = dma.at %b_l1_slot[%74] : memref<?xi8, "l1">
              dma.nd2nz %84 to %85 lines(%depth) length(%36) src_stride(%c5) dst_stride(%48) : memref<?xi8, "gm"> to memref<?xi8, "l1">
            }
          } else {
            scf.if %29 {
              dma.copy %71 to %b_l1_slot bursts(%c1) length(%75) src_stride(%75) dst_stride(%75) : memref<?xi8, "gm"> to memref<?xi8, "l1">
            } else {
              dma.nd2nz %71 to %b_l1_slot lines(%depth) length(%cols) src_stride(%c5) dst_stride(%48) : memref<?xi8, "gm"> to memref<?xi8, "l1">
            }
          }
          sync.set MTE2 to MTE1 event(%c2)
          %86 = arith.floordivsi %48, %c16 : index
          sync.wait MTE2 to MTE1 event(%c2)
          scf.for %k_slice = %c0 to %depth step %c2048 {
            %87 = arith.subi %depth, %k_slice : index
            %88 = arith.minsi %c2048, %87 : index
            %turn_3 = dma.turn : index
            %89 = arith.addi %88, %c31 : index
            %90 = arith.floordivsi %89, %c32 : index
            %91 = arith.muli %90, %c32 : index
            %a_l0_slot = dma.slot %a_l0[%turn_3] : memref<?xi8, "l0a">
            %92 = arith.muli %k_slice, %20 : index
            %93 = dma.at %a_l1_slot[%92] : memref<?xi8, "l1">
            sync.wait M to MTE1 event(%c0)
            cube.load %93 to %a_l0_slot lines(%rows) depth(%88) src_stride(%20) : memref<?xi8, "l1"> to memref<?xi8, "l0a">
            %b_l0_slot = dma.slot %b_l0[%turn_3] : memref<?xi8, "l0b">
            %94 = arith.muli %k_slice, %c32 : index
            %95 = dma.at %b_l1_slot[%94] : memref<?xi8, "l1">
            scf.for %k = %c0 to %91 step %c32 {
              %96 = arith.muli %k, %c32 : index
              %97 = dma.at %95[%96] : memref<?xi8, "l1">
              %98 = arith.muli %k, %23 : index
              %99 = dma.at %b_l0_slot[%98] : memref<?xi8, "l0b">
              cube.load_transpose %97 to %99 squares(%37) src_stride(%86) dst_stride(%c2) dst_fractal_stride(%c1) : memref<?xi8, "l1"> to memref<?xi8, "l0b">
            }
            sync.set MTE1 to M event(%c0)
            %100 = arith.addi %k_tile, %k_slice : index
            %101 = arith.cmpi eq, %100, %c0 : index
            %accumulate = arith.minsi %100, %c1 : index
            sync.wait MTE1 to M event(%c0)
            scf.if %101 {
              %turn_4 = dma.turn : index
              %bias_bt_slot = dma.slot %bias_bt[%turn_4] : memref<?xi32, "bt">
              sync.wait M to MTE1 event(%c1)
              cube.load_table %bias_l1_slot to %bias_bt_slot count(%40) : memref<?xi32, "l1"> to memref<?xi32, "bt">
              sync.set MTE1 to M event(%c1)
              sync.wait MTE1 to M event(%c1)
              cube.mmad %a_l0_slot, %b_l0_slot into %c_l0_slot m(%20) n(%23) k(%88) accumulate(%accumulate) bias(%bias_bt_slot : memref<?xi32, "bt">) : memref<?xi8, "l0a">, memref<?xi8, "l0b"> into memref<?xi32, "l0c">
              sync.set M to MTE1 event(%c1)
              scf.if %44 {
                sync.barrier on(M)
              }
            } else {
              cube.mmad %a_l0_slot, %b_l0_slot into %c_l0_slot m(%20) n(%23) k(%88) accumulate(%accumulate) : memref<?xi8, "l0a">, memref<?xi8, "l0b"> into memref<?xi32, "l0c">
              scf.if %44 {
                sync.barrier on(M)
              }
            }
            sync.set M to MTE1 event(%c0)
          }
          sync.set MTE1 to MTE2 event(%c2)
        } {tile.loop = "k_tiles"}
        sync.set M to FIX event(%c0)
        sync.set MTE1 to MTE2 event(%17)
        %102 = arith.muli %row, %c5 : index
        %103 = arith.addi %102, %col : index
        %104 = dma.at %c_gm[%103] : memref<?xi32, "gm">
        sync.wait M to FIX event(%c0)
        cube.fixpipe %c_l0_slot to %104 rows(%rows) cols(%cols) src_stride(%20) dst_stride(%c5) : memref<?xi32, "l0c"> to memref<?xi32, "gm">
        sync.set FIX to M event(%c0)
      } {tile.loop = "tasks"}
      sync.wait MTE1 to MTE2 event(%c0)
      sync.wait MTE1 to MTE2 event(%c1)
      sync.wait MTE1 to MTE2 event(%c2)
      sync.wait M to MTE1 event(%c0)
      sync.wait M to MTE1 event(%c1)
      sync.wait FIX to M event(%c0)
    }
    func.return
  }
}
