builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @main(%a: tensor<1x1152xf16>, %b: tensor<1152x4304xf16>, %c: tensor<4304xf16>) -> tensor<1x4304xf16> {
    %0 = tile.launch @kernel(%a, %b, %c) parameters(<batch = 1, m = 1, n = 4304, k = 1152, a_stride = 1152, a_batch_stride = 0, b_stride = 4304, b_batch_stride = 0, in0_stride = 4304, in0_batch_stride = 0, c_stride = 4304, c_batch_stride = 0, m1 = 16, n1 = 272, k1 = 64, m0 = 16, n0 = 272, k0 = 32, cores = 16, split_k = 1, swizzle_offset = 1, swizzle_direction = 1, region_rows = 1, region_cols = 1, line_reads = 0, pad_phases = 8>) schedule(<template = PaddingCommon, l1 = [16, 272, 64], l0 = [16, 272, 32], cores = 16, pad = [none, nz, none], pad_phases = 8, swizzle = [1, 1], stages = [4, 2, 1], shuffle_k = false, line_reads = 0>) computes(<f16(acc), add(t0, in0), f16(t1), tanh(t2), f16(t3), mul(t2, t4)>) : (tensor<1x1152xf16>, tensor<1152x4304xf16>, tensor<4304xf16>) -> tensor<1x4304xf16>
    func.return %0 : tensor<1x4304xf16>
  }
  func.func @kernel(%a_gm: memref<?xf16, "gm">, %b_gm: memref<?xf16, "gm">, %in0_gm: memref<?xf16, "gm">, %c_gm: memref<?xf16, "gm">) {
    %c1 = arith.constant 1 : index
    %c1152 = arith.constant 1152 : index
    %c4304 = arith.constant 4304 : index
    %c15 = arith.constant 15 : index
    %c16 = arith.constant 16 : index
    %c4958208 = arith.constant 4958208 : index
    %c2 = arith.constant 2 : index
    %c9916416 = arith.constant 9916416 : index
    %c512 = arith.constant 512 : index
    %c0 = arith.constant 0 : index
    %b_padded = dma.alloc %c4958208 address(%c0) slots(1) : memref<?xf16, "gm">
    %c24576 = arith.constant 24576 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c18 = arith.constant 18 : index
    %c8 = arith.constant 8 : index
    %0 = arith.constant false
    %c7 = arith.constant 7 : index
    %c2160 = arith.constant 2160 : index
    %c31 = arith.constant 31 : index
    %c255 = arith.constant 255 : index
    %c18432 = arith.constant 18432 : index
    %c98304 = arith.constant 98304 : index
    vector.cores %core of %c32 {
      sync.cross_set partners flag(%c1) after(MTE2)
      sync.cross_set partners flag(%c1) after(MTE2)
      sync.cross_set partners flag(%c1) after(MTE2)
      sync.cross_set partners flag(%c1) after(MTE2)
      sync.set MTE3 to V event(%c0)
      sync.set MTE3 to V event(%c1)
      sync.set V to MTE2 event(%c0)
      sync.set V to MTE2 event(%c1)
      %1 = arith.addi %core, %c32 : index
      %lines_ub = dma.alloc %c24576 address(%c0) slots(2) : memref<?xf16, "ub">
      %fractals_ub = dma.alloc %c24576 address(%c98304) slots(2) : memref<?xf16, "ub">
      scf.for %phase = %c0 to %c8 step %c1 {
        %2 = arith.muli %phase, %c18 : index
        %3 = arith.addi %2, %c7 : index
        %4 = arith.floordivsi %3, %c8 : index
        %5 = arith.addi %phase, %c1 : index
        %6 = arith.cmpi slt, %5, %c8 : index
        %7 = arith.muli %5, %c18 : index
        %8 = arith.addi %7, %c7 : index
        %9 = arith.floordivsi %8, %c8 : index
        %10 = arith.select %6, %9, %c18 : index
        %11 = arith.muli %4, %c64 : index
        %12 = arith.subi %10, %4 : index
        %13 = arith.muli %12, %c64 : index
        %14 = arith.subi %c1152, %11 : index
        %15 = arith.minsi %13, %14 : index
        %16 = arith.addi %15, %c7 : index
        %17 = arith.floordivsi %16, %c8 : index
        %18 = arith.muli %17, %c2 : index
        %19 = arith.addi %18, %c31 : index
        %20 = arith.floordivsi %19, %c32 : index
        %21 = arith.maxsi %20, %c1 : index
        %22 = arith.muli %21, %c32 : index
        %23 = arith.floordivsi %22, %c2 : index
        %24 = arith.maxsi %23, %c1 : index
        %25 = arith.subi %24, %c1 : index
        %26 = arith.addi %15, %25 : index
        %27 = arith.floordivsi %26, %24 : index
        %28 = arith.addi %27, %c7 : index
        %29 = arith.floordivsi %28, %c8 : index
        %30 = arith.muli %29, %c8 : index
        %31 = arith.minsi %30, %c8 : index
        %32 = arith.maxsi %31, %c8 : index
        %33 = arith.subi %32, %c1 : index
        %34 = arith.addi %15, %33 : index
        %35 = arith.floordivsi %34, %32 : index
        %36 = arith.muli %35, %c2 : index
        %37 = arith.muli %phase, %36 : index
        %38 = arith.remsi %37, %c32 : index
        %39 = arith.subi %1, %38 : index
        %40 = arith.remsi %39, %c32 : index
        scf.for %piece = %40 to %36 step %c32 {
          %41 = arith.floordivsi %piece, %c2 : index
          %42 = arith.remsi %41, %35 : index
          %43 = arith.muli %42, %32 : index
          %44 = arith.remsi %piece, %c2 : index
          %45 = arith.muli %44, %c2160 : index
          %46 = arith.cmpi slt, %43, %15 : index
          %47 = arith.cmpi slt, %45, %c4304 : index
          %48 = arith.andi %46, %47 : i1
          %49 = arith.subi %15, %43 : index
          %50 = arith.minsi %32, %49 : index
          %51 = arith.subi %c4304, %45 : index
          %52 = arith.minsi %c2160, %51 : index
          %53 = arith.addi %52, %c15 : index
          %54 = arith.floordivsi %53, %c16 : index
          %55 = arith.muli %54, %c16 : index
          %56 = arith.addi %11, %43 : index
          %57 = arith.muli %56, %c4304 : index
          %58 = arith.addi %57, %45 : index
          %59 = arith.floordivsi %55, %c16 : index
          %60 = arith.addi %50, %c7 : index
          %61 = arith.floordivsi %60, %c8 : index
          %62 = arith.muli %61, %c8 : index
          %63 = arith.cmpi slt, %54, %61 : index
          %64 = arith.muli %59, %c8 : index
          %65 = arith.cmpi sle, %64, %c255 : index
          %66 = arith.andi %63, %65 : i1
          %67 = arith.select %66, %54, %61 : index
          %68 = arith.select %66, %c1, %64 : index
          %69 = arith.select %66, %62, %c8 : index
          %70 = arith.select %66, %61, %54 : index
          %71 = arith.select %66, %64, %c1 : index
          %72 = arith.select %66, %c8, %62 : index
          %73 = arith.muli %62, %c16 : index
          %74 = arith.muli %45, %c1152 : index
          %75 = arith.muli %56, %c16 : index
          %76 = arith.addi %74, %75 : index
          %77 = arith.muli %50, %c16 : index
          scf.if %48 {
            %turn = dma.turn : index
            %lines_ub_slot = dma.slot %lines_ub[%turn] : memref<?xf16, "ub">
            %fractals_ub_slot = dma.slot %fractals_ub[%turn] : memref<?xf16, "ub">
            %78 = dma.at %b_gm[%58] : memref<?xf16, "gm">
            %79 = arith.remsi %turn, %c2 : index
            sync.wait V to MTE2 event(%79)
            dma.copy %78 to %lines_ub_slot bursts(%50) length(%52) src_stride(%c4304) dst_stride(%55) : memref<?xf16, "gm"> to memref<?xf16, "ub">
            sync.set MTE2 to V event(%79)
            sync.wait MTE2 to V event(%79)
            sync.wait MTE3 to V event(%79)
            scf.for %strip = %c0 to %67 step %c1 {
              %80 = arith.muli %strip, %68 : index
              %81 = arith.muli %80, %c16 : index
              %82 = dma.at %lines_ub_slot[%81] : memref<?xf16, "ub">
              %83 = arith.muli %strip, %69 : index
              %84 = arith.muli %83, %c16 : index
              %85 = dma.at %fractals_ub_slot[%84] : memref<?xf16, "ub">
              vector.copy %82 to %85 repeats(%70) blocks(%c8) src_block_stride(%59) src_repeat_stride(%71) dst_block_stride(%c1) dst_repeat_stride(%72) : memref<?xf16, "ub"> to memref<?xf16, "ub">
            }
            sync.set V to MTE3 event(%79)
            sync.set V to MTE2 event(%79)
            %86 = dma.at %b_padded[%76] : memref<?xf16, "gm">
            sync.wait V to MTE3 event(%79)
            dma.copy %fractals_ub_slot to %86 bursts(%54) length(%77) src_stride(%73) dst_stride(%c18432) : memref<?xf16, "ub"> to memref<?xf16, "gm">
            sync.set MTE3 to V event(%79)
          }
        }
        sync.cross_set partners flag(%c2) after(MTE3)
      }
      sync.wait V to MTE2 event(%c0)
      sync.wait V to MTE2 event(%c1)
      sync.wait MTE3 to V event(%c0)
      sync.wait MTE3 to V event(%c1)
      sync.barrier
    }
    %c272 = arith.constant 272 : index
    %c4352 = arith.constant 4352 : index
    %c69632 = arith.constant 69632 : index
    %c4 = arith.constant 4 : index
    %ring = dma.alloc %c69632 address(%c9916416) slots(4) : memref<?xf32, "gm">
    %c1024 = arith.constant 1024 : index
    %c17408 = arith.constant 17408 : index
    %c8704 = arith.constant 8704 : index
    %c8192 = arith.constant 8192 : index
    %c1023 = arith.constant 1023 : index
    %c3 = arith.constant 3 : index
    %c10 = arith.constant 10 : index
    cube.cores %core_1 of %c16 {
      sync.set M to MTE1 event(%c0)
      sync.set M to MTE1 event(%c1)
      sync.set MTE1 to MTE2 event(%c0)
      sync.set MTE1 to MTE2 event(%c1)
      sync.set MTE1 to MTE2 event(%c2)
      sync.set MTE1 to MTE2 event(%c3)
      %87 = arith.muli %core_1, %c16 : index
      %88 = arith.muli %87, %c272 : index
      %a_l1 = dma.alloc %c1024 address(%c0) slots(4) : memref<?xf16, "l1">
      %a_l0 = dma.alloc %c512 address(%c0) slots(2) : memref<?xf16, "l0a">
      %b_l1 = dma.alloc %c17408 address(%c8192) slots(4) : memref<?xf16, "l1">
      %b_l0 = dma.alloc %c8704 address(%c0) slots(2) : memref<?xf16, "l0b">
      %c_l0 = dma.alloc %c4352 address(%c0) slots(1) : memref<?xf32, "l0c">
      %89 = arith.cmpi slt, %core_1, %c16 : index
      %90 = arith.subi %c16, %core_1 : index
      %91 = arith.minsi %c1, %90 : index
      %92 = arith.maxsi %91, %c1 : index
      %93 = arith.remsi %c0, %92 : index
      %94 = arith.addi %core_1, %93 : index
      %95 = arith.floordivsi %c0, %92 : index
      %96 = arith.remsi %core_1, %c2 : index
      %97 = arith.cmpi eq, %96, %c0 : index
      %98 = arith.subi %c0, %95 : index
      %99 = arith.select %97, %95, %98 : index
      %row = arith.muli %99, %c16 : index
      %100 = arith.subi %c1, %row : index
      %rows = arith.minsi %c16, %100 : index
      %101 = arith.addi %rows, %c15 : index
      %102 = arith.floordivsi %101, %c16 : index
      %103 = arith.muli %102, %c16 : index
      %104 = arith.muli %row, %c1152 : index
      %col = arith.muli %94, %c272 : index
      %105 = arith.subi %c4304, %col : index
      %cols = arith.minsi %c272, %105 : index
      %106 = arith.muli %col, %c1152 : index
      %107 = arith.addi %cols, %c15 : index
      %108 = arith.floordivsi %107, %c16 : index
      scf.if %89 {
        %a_l1_slot = dma.slot %a_l1[%c0] : memref<?xf16, "l1">
        sync.cross_wait partners flag(%c2)
        sync.cross_set all flag(%c3) after(MTE3)
        sync.cross_wait all flag(%c3)
        %109 = dma.at %a_gm[%104] : memref<?xf16, "gm">
        sync.wait MTE1 to MTE2 event(%c0)
        dma.nd2nz %109 to %a_l1_slot lines(%rows) length(%c64) src_stride(%c1152) dst_stride(%103) : memref<?xf16, "gm"> to memref<?xf16, "l1">
        %b_l1_slot = dma.slot %b_l1[%c0] : memref<?xf16, "l1">
        %110 = dma.at %b_padded[%106] : memref<?xf16, "gm">
        dma.copy %110 to %b_l1_slot bursts(%108) length(%c1024) src_stride(%c18432) dst_stride(%c1024) : memref<?xf16, "gm"> to memref<?xf16, "l1">
        sync.set MTE2 to MTE1 event(%c0)
      }
      %111 = arith.cmpi sge, %core_1, %c16 : index
      scf.if %111 {
        scf.for %phase_1 = %c0 to %c8 step %c1 {
          sync.cross_wait partners flag(%c2)
          sync.cross_set all flag(%c3) after(MTE3)
          sync.cross_wait all flag(%c3)
        }
      }
      scf.for %task = %core_1 to %c16 step %c16 {
        %112 = arith.subi %c16, %task : index
        %113 = arith.minsi %c1, %112 : index
        %114 = arith.maxsi %113, %c1 : index
        %115 = arith.remsi %c0, %114 : index
        %116 = arith.addi %task, %115 : index
        %117 = arith.floordivsi %c0, %114 : index
        %118 = arith.remsi %task, %c2 : index
        %119 = arith.cmpi eq, %118, %c0 : index
        %120 = arith.subi %c0, %117 : index
        %121 = arith.select %119, %117, %120 : index
        %row_1 = arith.muli %121, %c16 : index
        %col_1 = arith.muli %116, %c272 : index
        %122 = arith.subi %c1, %row_1 : index
        %rows_1 = arith.minsi %c16, %122 : index
        %123 = arith.subi %c4304, %col_1 : index
        %cols_1 = arith.minsi %c272, %123 : index
        %turn_1 = dma.turn : index
        %c_l0_slot = dma.slot %c_l0[%turn_1] : memref<?xf32, "l0c">
        %124 = arith.addi %rows_1, %c15 : index
        %125 = arith.floordivsi %124, %c16 : index
        %126 = arith.muli %125, %c16 : index
        %127 = arith.addi %cols_1, %c15 : index
        %128 = arith.floordivsi %127, %c16 : index
        %129 = arith.muli %128, %c16 : index
        %130 = arith.addi %task, %c16 : index
        %131 = arith.floordivsi %126, %c16 : index
        %132 = arith.floordivsi %129, %c16 : index
        %133 = arith.muli %131, %132 : index
        %134 = arith.cmpi slt, %133, %c10 : index
        scf.for %k_tile = %c0 to %c18 step %c1 {
          %k_offset = arith.muli %k_tile, %c64 : index
          %turn_2 = dma.turn : index
          %135 = arith.subi %c1152, %k_offset : index
          %depth = arith.minsi %c64, %135 : index
          %136 = arith.addi %depth, %c15 : index
          %137 = arith.floordivsi %136, %c16 : index
          %138 = arith.muli %137, %c16 : index
          %a_l1_slot_1 = dma.slot %a_l1[%turn_2] : memref<?xf16, "l1">
          %139 = arith.addi %k_tile, %c1 : index
          %140 = arith.cmpi sge, %139, %c18 : index
          %next_task = arith.select %140, %130, %task : index
          %next_k_tile = arith.select %140, %c0, %139 : index
          %141 = arith.addi %turn_2, %c1 : index
          %142 = arith.cmpi slt, %next_task, %c16 : index
          %k_offset_1 = arith.muli %next_k_tile, %c64 : index
          %143 = arith.subi %c1152, %k_offset_1 : index
          %depth_1 = arith.minsi %c64, %143 : index
          %144 = arith.addi %depth_1, %c15 : index
          %145 = arith.floordivsi %144, %c16 : index
          %146 = arith.muli %145, %c16 : index
          %147 = arith.cmpi slt, %141, %c18 : index
          %148 = arith.muli %141, %c8 : index
          %149 = arith.remsi %148, %c18 : index
          %150 = arith.cmpi slt, %149, %c8 : index
          %151 = arith.andi %147, %150 : i1
          %152 = arith.subi %c16, %next_task : index
          %153 = arith.minsi %c1, %152 : index
          %154 = arith.maxsi %153, %c1 : index
          %155 = arith.remsi %c0, %154 : index
          %156 = arith.addi %next_task, %155 : index
          %157 = arith.floordivsi %c0, %154 : index
          %158 = arith.remsi %next_task, %c2 : index
          %159 = arith.cmpi eq, %158, %c0 : index
          %160 = arith.subi %c0, %157 : index
          %161 = arith.select %159, %157, %160 : index
          %row_2 = arith.muli %161, %c16 : index
          %162 = arith.subi %c1, %row_2 : index
          %rows_2 = arith.minsi %c16, %162 : index
          %163 = arith.addi %rows_2, %c15 : index
          %164 = arith.floordivsi %163, %c16 : index
          %165 = arith.muli %164, %c16 : index
          %166 = arith.muli %row_2, %c1152 : index
          %167 = arith.addi %166, %k_offset_1 : index
          %168 = arith.cmpi eq, %depth_1, %c16 : index
          %169 = arith.andi %168, %0 : i1
          %170 = arith.muli %rows_2, %c16 : index
          %col_2 = arith.muli %156, %c272 : index
          %171 = arith.subi %c4304, %col_2 : index
          %cols_2 = arith.minsi %c272, %171 : index
          %172 = arith.muli %col_2, %c1152 : index
          %173 = arith.muli %k_offset_1, %c16 : index
          %174 = arith.addi %172, %173 : index
          %175 = arith.addi %cols_2, %c15 : index
          %176 = arith.floordivsi %175, %c16 : index
          %177 = arith.muli %depth_1, %c16 : index
          %178 = arith.muli %146, %c16 : index
          %179 = arith.remsi %141, %c4 : index
          scf.if %142 {
            %a_l1_slot_2 = dma.slot %a_l1[%141] : memref<?xf16, "l1">
            scf.if %151 {
              sync.cross_wait partners flag(%c2)
              sync.cross_set all flag(%c3) after(MTE3)
              sync.cross_wait all flag(%c3)
            }
            %180 = dma.at %a_gm[%167] : memref<?xf16, "gm">
            sync.wait MTE1 to MTE2 event(%179)
            scf.if %169 {
              dma.copy %180 to %a_l1_slot_2 bursts(%c1) length(%170) src_stride(%170) dst_stride(%170) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            } else {
              dma.nd2nz %180 to %a_l1_slot_2 lines(%rows_2) length(%depth_1) src_stride(%c1152) dst_stride(%165) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            }
            %b_l1_slot_1 = dma.slot %b_l1[%141] : memref<?xf16, "l1">
            %181 = dma.at %b_padded[%174] : memref<?xf16, "gm">
            dma.copy %181 to %b_l1_slot_1 bursts(%176) length(%177) src_stride(%c18432) dst_stride(%178) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            sync.set MTE2 to MTE1 event(%179)
          }
          %b_l1_slot_2 = dma.slot %b_l1[%turn_2] : memref<?xf16, "l1">
          %182 = arith.remsi %turn_2, %c4 : index
          sync.wait MTE2 to MTE1 event(%182)
          scf.for %k_slice = %c0 to %depth step %c32 {
            %183 = arith.subi %depth, %k_slice : index
            %184 = arith.minsi %c32, %183 : index
            %turn_3 = dma.turn : index
            %a_l0_slot = dma.slot %a_l0[%turn_3] : memref<?xf16, "l0a">
            %185 = arith.muli %k_slice, %126 : index
            %186 = dma.at %a_l1_slot_1[%185] : memref<?xf16, "l1">
            %187 = arith.remsi %turn_3, %c2 : index
            sync.wait M to MTE1 event(%187)
            cube.load %186 to %a_l0_slot lines(%rows_1) depth(%184) src_stride(%126) : memref<?xf16, "l1"> to memref<?xf16, "l0a">
            %b_l0_slot = dma.slot %b_l0[%turn_3] : memref<?xf16, "l0b">
            %188 = arith.muli %k_slice, %c16 : index
            %189 = dma.at %b_l1_slot_2[%188] : memref<?xf16, "l1">
            cube.load %189 to %b_l0_slot lines(%cols_1) depth(%184) src_stride(%138) transpose : memref<?xf16, "l1"> to memref<?xf16, "l0b">
            sync.set MTE1 to M event(%187)
            %190 = arith.addi %k_tile, %k_slice : index
            %accumulate = arith.minsi %190, %c1 : index
            %191 = arith.addi %k_slice, %c32 : index
            %192 = arith.cmpi sge, %191, %depth : index
            %193 = arith.andi %140, %192 : i1
            %unit_flag = arith.select %193, %c3, %c2 : index
            sync.wait MTE1 to M event(%187)
            cube.mmad %a_l0_slot, %b_l0_slot into %c_l0_slot m(%126) n(%129) k(%184) accumulate(%accumulate) unit_flag(%unit_flag) : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
            sync.set M to MTE1 event(%187)
            scf.if %134 {
              sync.barrier on(M)
            }
          }
          sync.set MTE1 to MTE2 event(%182)
        } {tile.loop = "k_tiles"}
        %turn_4 = dma.turn : index
        %ring_slot = dma.slot %ring[%turn_4] : memref<?xf32, "gm">
        %194 = dma.at %ring_slot[%88] : memref<?xf32, "gm">
        sync.cross_wait partners flag(%c1)
        cube.fixpipe %c_l0_slot to %194 rows(%rows_1) cols(%cols_1) src_stride(%126) dst_stride(%c272) unit_flag(%c3) : memref<?xf32, "l0c"> to memref<?xf32, "gm">
        sync.cross_set partners flag(%c0) after(FIX)
      } {tile.loop = "tasks"}
      sync.wait MTE1 to MTE2 event(%c0)
      sync.wait MTE1 to MTE2 event(%c1)
      sync.wait MTE1 to MTE2 event(%c2)
      sync.wait MTE1 to MTE2 event(%c3)
      sync.wait M to MTE1 event(%c0)
      sync.wait M to MTE1 event(%c1)
      sync.cross_wait partners flag(%c1)
      sync.cross_wait partners flag(%c1)
      sync.cross_wait partners flag(%c1)
      sync.cross_wait partners flag(%c1)
    }
    %c5440 = arith.constant 5440 : index
    %c4096 = arith.constant 4096 : index
    %c47616 = arith.constant 47616 : index
    %c69376 = arith.constant 69376 : index
    %c80256 = arith.constant 80256 : index
    %c102016 = arith.constant 102016 : index
    %c123776 = arith.constant 123776 : index
    %c145536 = arith.constant 145536 : index
    %c167296 = arith.constant 167296 : index
    %c172736 = arith.constant 172736 : index
    vector.cores %core_2 of %c32 {
      sync.set MTE3 to V event(%c0)
      sync.set MTE3 to V event(%c1)
      sync.set V to MTE2 event(%c0)
      sync.set V to MTE2 event(%c1)
      %cube_core = arith.floordivsi %core_2, %c2 : index
      %195 = arith.muli %cube_core, %c16 : index
      %196 = arith.muli %195, %c272 : index
      %197 = arith.remsi %core_2, %c2 : index
      %in0_ub = dma.alloc %c1024 address(%c0) slots(2) : memref<?xf16, "ub">
      %acc_ub = dma.alloc %c5440 address(%c4096) slots(2) : memref<?xf32, "ub">
      %out_ub = dma.alloc %c5440 address(%c47616) slots(2) : memref<?xf16, "ub">
      %scratch = dma.alloc %c5440 address(%c69376) slots(1) : memref<?xf16, "ub">
      %scratch_1 = dma.alloc %c5440 address(%c80256) slots(1) : memref<?xf32, "ub">
      %scratch_2 = dma.alloc %c5440 address(%c102016) slots(1) : memref<?xf32, "ub">
      %scratch_3 = dma.alloc %c5440 address(%c123776) slots(1) : memref<?xf32, "ub">
      %scratch_4 = dma.alloc %c5440 address(%c145536) slots(1) : memref<?xf32, "ub">
      %scratch_5 = dma.alloc %c5440 address(%c167296) slots(1) : memref<?xi8, "ub">
      %scratch_6 = dma.alloc %c5440 address(%c172736) slots(1) : memref<?xf32, "ub">
      scf.for %task_1 = %cube_core to %c16 step %c16 {
        %198 = arith.subi %c16, %task_1 : index
        %199 = arith.minsi %c1, %198 : index
        %200 = arith.maxsi %199, %c1 : index
        %201 = arith.remsi %c0, %200 : index
        %202 = arith.addi %task_1, %201 : index
        %203 = arith.floordivsi %c0, %200 : index
        %204 = arith.remsi %task_1, %c2 : index
        %205 = arith.cmpi eq, %204, %c0 : index
        %206 = arith.subi %c0, %203 : index
        %207 = arith.select %205, %203, %206 : index
        %row_3 = arith.muli %207, %c16 : index
        %col_3 = arith.muli %202, %c272 : index
        %208 = arith.subi %c1, %row_3 : index
        %rows_3 = arith.minsi %c16, %208 : index
        %209 = arith.subi %c4304, %col_3 : index
        %cols_3 = arith.minsi %c272, %209 : index
        %turn_5 = dma.turn : index
        %ring_slot_1 = dma.slot %ring[%turn_5] : memref<?xf32, "gm">
        %210 = dma.at %ring_slot_1[%196] : memref<?xf32, "gm">
        %211 = arith.floordivsi %rows_3, %c2 : index
        %212 = arith.remsi %rows_3, %c2 : index
        %213 = arith.muli %197, %211 : index
        %214 = arith.minsi %197, %212 : index
        %215 = arith.addi %213, %214 : index
        %216 = arith.cmpi slt, %197, %212 : index
        %217 = arith.select %216, %c1, %c0 : index
        %218 = arith.addi %211, %217 : index
        %219 = arith.maxsi %cols_3, %c1 : index
        %220 = arith.addi %219, %c1023 : index
        %221 = arith.floordivsi %220, %c1024 : index
        %222 = arith.subi %221, %c1 : index
        %223 = arith.addi %219, %222 : index
        %224 = arith.floordivsi %223, %221 : index
        %225 = arith.addi %224, %c31 : index
        %226 = arith.floordivsi %225, %c32 : index
        %pitch = arith.muli %226, %c32 : index
        %227 = arith.floordivsi %c5440, %pitch : index
        %228 = arith.minsi %227, %c255 : index
        %229 = arith.addi %row_3, %215 : index
        %230 = arith.floordivsi %pitch, %c8 : index
        sync.cross_wait partners flag(%c0)
        scf.for %line = %c0 to %218 step %228 {
          %231 = arith.subi %218, %line : index
          %232 = arith.minsi %228, %231 : index
          %233 = arith.addi %229, %line : index
          %234 = arith.addi %215, %line : index
          %235 = arith.muli %234, %c272 : index
          %236 = arith.muli %232, %pitch : index
          %237 = arith.muli %233, %c4304 : index
          scf.for %place = %c0 to %cols_3 step %pitch {
            %238 = arith.subi %cols_3, %place : index
            %239 = arith.minsi %pitch, %238 : index
            %turn_6 = dma.turn : index
            %in0_ub_slot = dma.slot %in0_ub[%turn_6] : memref<?xf16, "ub">
            %240 = arith.addi %col_3, %place : index
            %241 = dma.at %in0_gm[%240] : memref<?xf16, "gm">
            %242 = arith.remsi %turn_6, %c2 : index
            sync.wait V to MTE2 event(%242)
            dma.copy %241 to %in0_ub_slot bursts(%c1) length(%239) src_stride(%239) dst_stride(%c1024) : memref<?xf16, "gm"> to memref<?xf16, "ub">
            %acc_ub_slot = dma.slot %acc_ub[%turn_6] : memref<?xf32, "ub">
            %243 = arith.addi %235, %place : index
            %244 = dma.at %210[%243] : memref<?xf32, "gm">
            dma.copy %244 to %acc_ub_slot bursts(%232) length(%239) src_stride(%c272) dst_stride(%pitch) : memref<?xf32, "gm"> to memref<?xf32, "ub">
            sync.set MTE2 to V event(%242)
            %out_ub_slot = dma.slot %out_ub[%turn_6] : memref<?xf16, "ub">
            sync.wait MTE2 to V event(%242)
            vector.cast %acc_ub_slot to %scratch count(%236) : memref<?xf32, "ub"> to memref<?xf16, "ub">
            sync.barrier on(V)
            vector.cast %scratch to %scratch_1 count(%236) : memref<?xf16, "ub"> to memref<?xf32, "ub">
            vector.cast %in0_ub_slot to %scratch_2 count(%239) : memref<?xf16, "ub"> to memref<?xf32, "ub">
            sync.set V to MTE2 event(%242)
            scf.for %strip_1 = %c0 to %pitch step %c64 {
              %245 = arith.subi %pitch, %strip_1 : index
              %246 = arith.minsi %c64, %245 : index
              %247 = dma.at %scratch_2[%strip_1] : memref<?xf32, "ub">
              %248 = dma.at %scratch_3[%strip_1] : memref<?xf32, "ub">
              %249 = arith.floordivsi %246, %c8 : index
              sync.barrier on(V)
              vector.copy %247 to %248 repeats(%232) blocks(%249) src_block_stride(%c1) src_repeat_stride(%c0) dst_block_stride(%c1) dst_repeat_stride(%230) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            }
            sync.barrier on(V)
            vector.add %scratch_1, %scratch_3 to %scratch_1 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.cast %scratch_1 to %scratch count(%236) : memref<?xf32, "ub"> to memref<?xf16, "ub">
            sync.barrier on(V)
            vector.cast %scratch to %scratch_1 count(%236) : memref<?xf16, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.mul %scratch_1 to %scratch_2 count(%236) scalar(2.0) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.exp %scratch_2 to %scratch_2 count(%236) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.add %scratch_2 to %scratch_2 count(%236) scalar(1.0) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            vector.dup %scratch_3 count(%236) scalar(-2.0) : memref<?xf32, "ub">
            sync.barrier on(V)
            vector.div %scratch_3, %scratch_2 to %scratch_2 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.add %scratch_2 to %scratch_2 count(%236) scalar(1.0) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            vector.mul %scratch_1, %scratch_1 to %scratch_3 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.mul %scratch_3 to %scratch_4 count(%236) scalar(-0.05396825396825397) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.add %scratch_4 to %scratch_4 count(%236) scalar(0.13333333333333333) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.mul %scratch_3, %scratch_4 to %scratch_4 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.add %scratch_4 to %scratch_4 count(%236) scalar(-0.3333333333333333) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.mul %scratch_3, %scratch_4 to %scratch_4 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.add %scratch_4 to %scratch_4 count(%236) scalar(1.0) : memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.mul %scratch_1, %scratch_4 to %scratch_4 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            vector.dup %scratch_6 count(%236) scalar(0.0225) : memref<?xf32, "ub">
            sync.barrier on(V)
            vector.compare gt %scratch_6, %scratch_3 to %scratch_5 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xi8, "ub">
            sync.barrier on(V)
            vector.select %scratch_4, %scratch_2 to %scratch_2 mask(%scratch_5 : memref<?xi8, "ub">) count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.cast %scratch_2 to %scratch count(%236) : memref<?xf32, "ub"> to memref<?xf16, "ub">
            sync.barrier on(V)
            vector.cast %scratch to %scratch_2 count(%236) : memref<?xf16, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            vector.mul %scratch_1, %scratch_2 to %scratch_1 count(%236) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
            sync.barrier on(V)
            sync.wait MTE3 to V event(%242)
            vector.cast %scratch_1 to %out_ub_slot count(%236) : memref<?xf32, "ub"> to memref<?xf16, "ub">
            sync.set V to MTE3 event(%242)
            %250 = arith.addi %237, %240 : index
            %251 = dma.at %c_gm[%250] : memref<?xf16, "gm">
            sync.wait V to MTE3 event(%242)
            dma.copy %out_ub_slot to %251 bursts(%232) length(%239) src_stride(%pitch) dst_stride(%c4304) : memref<?xf16, "ub"> to memref<?xf16, "gm">
            sync.set MTE3 to V event(%242)
          }
        }
        sync.cross_set partners flag(%c1) after(MTE2)
      }
      sync.wait V to MTE2 event(%c0)
      sync.wait V to MTE2 event(%c1)
      sync.wait MTE3 to V event(%c0)
      sync.wait MTE3 to V event(%c1)
    }
    func.return
  }
}
