builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @main(%a: tensor<40x1000xf16>, %b: tensor<1000x24xf16>) -> tensor<40x24xf16> {
    %0 = tile.launch @kernel(%a, %b) parameters(<batch = 1, m = 40, n = 24, k = 1000, a_stride = 1000, a_batch_stride = 0, b_stride = 24, b_batch_stride = 0, c_stride = 24, c_batch_stride = 0, m1 = 32, n1 = 32, k1 = 1024, m0 = 32, n0 = 32, k0 = 512, cores = 2, split_k = 1, swizzle_offset = 3, swizzle_direction = 0, region_rows = 1, region_cols = 1, line_reads = 16>) schedule(<template = PaddingCommon, l1 = [32, 32, 1024], l0 = [32, 32, 512], cores = 2, pad = [none, nz, none], swizzle = [3, 0], tiling_key = 144115188076052480>) computes(<>) : (tensor<40x1000xf16>, tensor<1000x24xf16>) -> tensor<40x24xf16>
    func.return %0 : tensor<40x24xf16>
  }
  func.func @kernel(%a_gm: memref<?xf16, "gm">, %b_gm: memref<?xf16, "gm">, %c_gm: memref<?xf16, "gm">) {
    %c40 = arith.constant 40 : index
    %c1000 = arith.constant 1000 : index
    %c24 = arith.constant 24 : index
    %c15 = arith.constant 15 : index
    %c16 = arith.constant 16 : index
    %c63 = arith.constant 63 : index
    %c1008 = arith.constant 1008 : index
    %c2 = arith.constant 2 : index
    %c32 = arith.constant 32 : index
    %c32256 = arith.constant 32256 : index
    %c0 = arith.constant 0 : index
    %b_padded = dma.alloc %c32256 address(%c0) slots(1) : memref<?xf16, "gm">
    %c1 = arith.constant 1 : index
    %c1024 = arith.constant 1024 : index
    %c24576 = arith.constant 24576 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %c16128 = arith.constant 16128 : index
    %c98304 = arith.constant 98304 : index
    vector.cores %core of %c4 {
      sync.set MTE3 to V event(%c0)
      sync.set MTE3 to V event(%c1)
      sync.set V to MTE2 event(%c0)
      sync.set V to MTE2 event(%c1)
      %lines_ub = dma.alloc %c24576 address(%c0) slots(2) : memref<?xf16, "ub">
      %fractals_ub = dma.alloc %c24576 address(%c98304) slots(2) : memref<?xf16, "ub">
      scf.for %piece = %core to %c63 step %c4 {
        %0 = arith.remsi %piece, %c63 : index
        %1 = arith.muli %0, %c16 : index
        %2 = arith.subi %c1000, %1 : index
        %3 = arith.minsi %c16, %2 : index
        %turn = dma.turn : index
        %lines_ub_slot = dma.slot %lines_ub[%turn] : memref<?xf16, "ub">
        %fractals_ub_slot = dma.slot %fractals_ub[%turn] : memref<?xf16, "ub">
        %4 = arith.muli %1, %c24 : index
        %5 = dma.at %b_gm[%4] : memref<?xf16, "gm">
        %6 = arith.remsi %turn, %c2 : index
        sync.wait V to MTE2 event(%6)
        dma.copy %5 to %lines_ub_slot bursts(%3) length(%c24) src_stride(%c24) dst_stride(%c32) : memref<?xf16, "gm"> to memref<?xf16, "ub">
        sync.set MTE2 to V event(%6)
        %7 = arith.addi %3, %c7 : index
        %8 = arith.floordivsi %7, %c8 : index
        %9 = arith.muli %8, %c8 : index
        %10 = arith.cmpi slt, %c2, %8 : index
        %11 = arith.select %10, %c2, %8 : index
        %12 = arith.select %10, %c1, %c16 : index
        %13 = arith.select %10, %9, %c8 : index
        %14 = arith.select %10, %8, %c2 : index
        %15 = arith.select %10, %c16, %c1 : index
        %16 = arith.select %10, %c8, %9 : index
        sync.wait MTE2 to V event(%6)
        sync.wait MTE3 to V event(%6)
        scf.for %strip = %c0 to %11 step %c1 {
          %17 = arith.muli %strip, %12 : index
          %18 = arith.muli %17, %c16 : index
          %19 = dma.at %lines_ub_slot[%18] : memref<?xf16, "ub">
          %20 = arith.muli %strip, %13 : index
          %21 = arith.muli %20, %c16 : index
          %22 = dma.at %fractals_ub_slot[%21] : memref<?xf16, "ub">
          vector.copy %19 to %22 repeats(%14) blocks(%c8) src_block_stride(%c2) src_repeat_stride(%15) dst_block_stride(%c1) dst_repeat_stride(%16) : memref<?xf16, "ub"> to memref<?xf16, "ub">
        }
        sync.set V to MTE3 event(%6)
        sync.set V to MTE2 event(%6)
        %23 = arith.muli %9, %c16 : index
        %24 = arith.muli %1, %c16 : index
        %25 = dma.at %b_padded[%24] : memref<?xf16, "gm">
        %26 = arith.muli %3, %c16 : index
        sync.wait V to MTE3 event(%6)
        dma.copy %fractals_ub_slot to %25 bursts(%c2) length(%26) src_stride(%23) dst_stride(%c16128) : memref<?xf16, "ub"> to memref<?xf16, "gm">
        sync.set MTE3 to V event(%6)
      }
      sync.wait V to MTE2 event(%c0)
      sync.wait V to MTE2 event(%c1)
      sync.wait MTE3 to V event(%c0)
      sync.wait MTE3 to V event(%c1)
      sync.cross_set all flag(%c0) after(MTE3)
      sync.cross_wait all flag(%c0)
      sync.cross_set partners flag(%c1) after(MTE3)
    }
    %c3 = arith.constant 3 : index
    %c32768 = arith.constant 32768 : index
    %c512 = arith.constant 512 : index
    %c16384 = arith.constant 16384 : index
    %c131072 = arith.constant 131072 : index
    %c10 = arith.constant 10 : index
    %c62 = arith.constant 62 : index
    %c992 = arith.constant 992 : index
    %c16000 = arith.constant 16000 : index
    cube.cores %core_1 of %c2 {
      sync.cross_wait partners flag(%c1)
      sync.set M to MTE1 event(%c0)
      sync.set M to MTE1 event(%c1)
      sync.set MTE1 to MTE2 event(%c0)
      sync.set MTE1 to MTE2 event(%c1)
      %a_l1 = dma.alloc %c32768 address(%c0) slots(2) : memref<?xf16, "l1">
      %a_l0 = dma.alloc %c16384 address(%c0) slots(2) : memref<?xf16, "l0a">
      %b_l1 = dma.alloc %c32768 address(%c131072) slots(2) : memref<?xf16, "l1">
      %b_l0 = dma.alloc %c16384 address(%c0) slots(2) : memref<?xf16, "l0b">
      %c_l0 = dma.alloc %c1024 address(%c0) slots(1) : memref<?xf32, "l0c">
      %27 = arith.cmpi slt, %core_1, %c2 : index
      %28 = arith.floordivsi %core_1, %c3 : index
      %29 = arith.remsi %core_1, %c3 : index
      %30 = arith.muli %28, %c3 : index
      %31 = arith.subi %c2, %30 : index
      %32 = arith.minsi %c3, %31 : index
      %33 = arith.maxsi %32, %c1 : index
      %34 = arith.remsi %29, %33 : index
      %35 = arith.addi %30, %34 : index
      %36 = arith.floordivsi %29, %33 : index
      %37 = arith.remsi %28, %c2 : index
      %38 = arith.cmpi eq, %37, %c0 : index
      %39 = arith.subi %c0, %36 : index
      %40 = arith.select %38, %36, %39 : index
      %row = arith.muli %35, %c32 : index
      %41 = arith.subi %c40, %row : index
      %rows = arith.minsi %c32, %41 : index
      %42 = arith.addi %rows, %c15 : index
      %43 = arith.floordivsi %42, %c16 : index
      %44 = arith.muli %43, %c16 : index
      %45 = arith.muli %row, %c1000 : index
      %46 = arith.cmpi sle, %rows, %c16 : index
      %47 = arith.muli %44, %c16 : index
      %48 = arith.muli %c992, %44 : index
      %col = arith.muli %40, %c32 : index
      %49 = arith.subi %c24, %col : index
      %cols = arith.minsi %c32, %49 : index
      %50 = arith.muli %col, %c1008 : index
      %51 = arith.addi %cols, %c15 : index
      %52 = arith.floordivsi %51, %c16 : index
      scf.if %27 {
        %a_l1_slot = dma.slot %a_l1[%c0] : memref<?xf16, "l1">
        %53 = dma.at %a_gm[%45] : memref<?xf16, "gm">
        sync.wait MTE1 to MTE2 event(%c0)
        scf.if %46 {
          scf.for %line = %c0 to %rows step %c1 {
            %54 = arith.muli %line, %c1000 : index
            %55 = arith.muli %line, %c16 : index
            %56 = dma.at %53[%54] : memref<?xf16, "gm">
            %57 = dma.at %a_l1_slot[%55] : memref<?xf16, "l1">
            dma.copy %56 to %57 bursts(%c62) length(%c16) src_stride(%c16) dst_stride(%47) : memref<?xf16, "gm"> to memref<?xf16, "l1">
          }
          %58 = dma.at %53[%c992] : memref<?xf16, "gm">
          %59 = dma.at %a_l1_slot[%48] : memref<?xf16, "l1">
          dma.nd2nz %58 to %59 lines(%rows) length(%c8) src_stride(%c1000) dst_stride(%44) : memref<?xf16, "gm"> to memref<?xf16, "l1">
        } else {
          dma.nd2nz %53 to %a_l1_slot lines(%rows) length(%c1000) src_stride(%c1000) dst_stride(%44) : memref<?xf16, "gm"> to memref<?xf16, "l1">
        }
        %b_l1_slot = dma.slot %b_l1[%c0] : memref<?xf16, "l1">
        %60 = dma.at %b_padded[%50] : memref<?xf16, "gm">
        dma.copy %60 to %b_l1_slot bursts(%52) length(%c16000) src_stride(%c16128) dst_stride(%c16128) : memref<?xf16, "gm"> to memref<?xf16, "l1">
        sync.set MTE2 to MTE1 event(%c0)
      }
      scf.for %task = %core_1 to %c2 step %c2 {
        %61 = arith.floordivsi %task, %c3 : index
        %62 = arith.remsi %task, %c3 : index
        %63 = arith.muli %61, %c3 : index
        %64 = arith.subi %c2, %63 : index
        %65 = arith.minsi %c3, %64 : index
        %66 = arith.maxsi %65, %c1 : index
        %67 = arith.remsi %62, %66 : index
        %68 = arith.addi %63, %67 : index
        %69 = arith.floordivsi %62, %66 : index
        %70 = arith.remsi %61, %c2 : index
        %71 = arith.cmpi eq, %70, %c0 : index
        %72 = arith.subi %c0, %69 : index
        %73 = arith.select %71, %69, %72 : index
        %row_1 = arith.muli %68, %c32 : index
        %col_1 = arith.muli %73, %c32 : index
        %74 = arith.subi %c40, %row_1 : index
        %rows_1 = arith.minsi %c32, %74 : index
        %75 = arith.subi %c24, %col_1 : index
        %cols_1 = arith.minsi %c32, %75 : index
        %turn_1 = dma.turn : index
        %c_l0_slot = dma.slot %c_l0[%turn_1] : memref<?xf32, "l0c">
        %76 = arith.addi %rows_1, %c15 : index
        %77 = arith.floordivsi %76, %c16 : index
        %78 = arith.muli %77, %c16 : index
        %79 = arith.addi %cols_1, %c15 : index
        %80 = arith.floordivsi %79, %c16 : index
        %81 = arith.muli %80, %c16 : index
        %82 = arith.addi %task, %c2 : index
        %83 = arith.floordivsi %78, %c16 : index
        %84 = arith.floordivsi %81, %c16 : index
        %85 = arith.muli %83, %84 : index
        %86 = arith.cmpi slt, %85, %c10 : index
        scf.for %k_tile = %c0 to %c1 step %c1 {
          %turn_2 = dma.turn : index
          %a_l1_slot_1 = dma.slot %a_l1[%turn_2] : memref<?xf16, "l1">
          %87 = arith.addi %k_tile, %c1 : index
          %88 = arith.cmpi sge, %87, %c1 : index
          %next_task = arith.select %88, %82, %task : index
          %89 = arith.addi %turn_2, %c1 : index
          %90 = arith.cmpi slt, %next_task, %c2 : index
          %91 = arith.floordivsi %next_task, %c3 : index
          %92 = arith.remsi %next_task, %c3 : index
          %93 = arith.muli %91, %c3 : index
          %94 = arith.subi %c2, %93 : index
          %95 = arith.minsi %c3, %94 : index
          %96 = arith.maxsi %95, %c1 : index
          %97 = arith.remsi %92, %96 : index
          %98 = arith.addi %93, %97 : index
          %99 = arith.floordivsi %92, %96 : index
          %100 = arith.remsi %91, %c2 : index
          %101 = arith.cmpi eq, %100, %c0 : index
          %102 = arith.subi %c0, %99 : index
          %103 = arith.select %101, %99, %102 : index
          %row_2 = arith.muli %98, %c32 : index
          %104 = arith.subi %c40, %row_2 : index
          %rows_2 = arith.minsi %c32, %104 : index
          %105 = arith.addi %rows_2, %c15 : index
          %106 = arith.floordivsi %105, %c16 : index
          %107 = arith.muli %106, %c16 : index
          %108 = arith.muli %row_2, %c1000 : index
          %109 = arith.cmpi sle, %rows_2, %c16 : index
          %110 = arith.muli %107, %c16 : index
          %111 = arith.muli %c992, %107 : index
          %col_2 = arith.muli %103, %c32 : index
          %112 = arith.subi %c24, %col_2 : index
          %cols_2 = arith.minsi %c32, %112 : index
          %113 = arith.muli %col_2, %c1008 : index
          %114 = arith.addi %cols_2, %c15 : index
          %115 = arith.floordivsi %114, %c16 : index
          %116 = arith.remsi %89, %c2 : index
          scf.if %90 {
            %a_l1_slot_2 = dma.slot %a_l1[%89] : memref<?xf16, "l1">
            %117 = dma.at %a_gm[%108] : memref<?xf16, "gm">
            sync.wait MTE1 to MTE2 event(%116)
            scf.if %109 {
              scf.for %line_1 = %c0 to %rows_2 step %c1 {
                %118 = arith.muli %line_1, %c1000 : index
                %119 = arith.muli %line_1, %c16 : index
                %120 = dma.at %117[%118] : memref<?xf16, "gm">
                %121 = dma.at %a_l1_slot_2[%119] : memref<?xf16, "l1">
                dma.copy %120 to %121 bursts(%c62) length(%c16) src_stride(%c16) dst_stride(%110) : memref<?xf16, "gm"> to memref<?xf16, "l1">
              }
              %122 = dma.at %117[%c992] : memref<?xf16, "gm">
              %123 = dma.at %a_l1_slot_2[%111] : memref<?xf16, "l1">
              dma.nd2nz %122 to %123 lines(%rows_2) length(%c8) src_stride(%c1000) dst_stride(%107) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            } else {
              dma.nd2nz %117 to %a_l1_slot_2 lines(%rows_2) length(%c1000) src_stride(%c1000) dst_stride(%107) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            }
            %b_l1_slot_1 = dma.slot %b_l1[%89] : memref<?xf16, "l1">
            %124 = dma.at %b_padded[%113] : memref<?xf16, "gm">
            dma.copy %124 to %b_l1_slot_1 bursts(%115) length(%c16000) src_stride(%c16128) dst_stride(%c16128) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            sync.set MTE2 to MTE1 event(%116)
          }
          %b_l1_slot_2 = dma.slot %b_l1[%turn_2] : memref<?xf16, "l1">
          %125 = arith.remsi %turn_2, %c2 : index
          sync.wait MTE2 to MTE1 event(%125)
          scf.for %k_slice = %c0 to %c1000 step %c512 {
            %126 = arith.subi %c1000, %k_slice : index
            %127 = arith.minsi %c512, %126 : index
            %turn_3 = dma.turn : index
            %a_l0_slot = dma.slot %a_l0[%turn_3] : memref<?xf16, "l0a">
            %128 = arith.muli %k_slice, %78 : index
            %129 = dma.at %a_l1_slot_1[%128] : memref<?xf16, "l1">
            %130 = arith.remsi %turn_3, %c2 : index
            sync.wait M to MTE1 event(%130)
            cube.load %129 to %a_l0_slot lines(%rows_1) depth(%127) src_stride(%78) : memref<?xf16, "l1"> to memref<?xf16, "l0a">
            %b_l0_slot = dma.slot %b_l0[%turn_3] : memref<?xf16, "l0b">
            %131 = arith.muli %k_slice, %c16 : index
            %132 = dma.at %b_l1_slot_2[%131] : memref<?xf16, "l1">
            cube.load %132 to %b_l0_slot lines(%cols_1) depth(%127) src_stride(%c1008) transpose : memref<?xf16, "l1"> to memref<?xf16, "l0b">
            sync.set MTE1 to M event(%130)
            %133 = arith.addi %k_tile, %k_slice : index
            %accumulate = arith.minsi %133, %c1 : index
            %134 = arith.addi %k_slice, %c512 : index
            %135 = arith.cmpi sge, %134, %c1000 : index
            %136 = arith.andi %88, %135 : i1
            %unit_flag = arith.select %136, %c3, %c2 : index
            sync.wait MTE1 to M event(%130)
            cube.mmad %a_l0_slot, %b_l0_slot into %c_l0_slot m(%78) n(%81) k(%127) accumulate(%accumulate) unit_flag(%unit_flag) : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
            sync.set M to MTE1 event(%130)
            scf.if %86 {
              sync.barrier on(M)
            }
          }
          sync.set MTE1 to MTE2 event(%125)
        } {tile.loop = "k_tiles"}
        %137 = arith.muli %row_1, %c24 : index
        %138 = arith.addi %137, %col_1 : index
        %139 = dma.at %c_gm[%138] : memref<?xf16, "gm">
        cube.fixpipe %c_l0_slot to %139 rows(%rows_1) cols(%cols_1) src_stride(%78) dst_stride(%c24) unit_flag(%c3) : memref<?xf32, "l0c"> to memref<?xf16, "gm">
      } {tile.loop = "tasks"}
      sync.wait MTE1 to MTE2 event(%c0)
      sync.wait MTE1 to MTE2 event(%c1)
      sync.wait M to MTE1 event(%c0)
      sync.wait M to MTE1 event(%c1)
    }
    func.return
  }
}
