builtin.module attributes {tile.target = #tile.target<soc = "950PR_9599">} {
  func.func @main(%a: tensor<300x700xf16>, %b: tensor<700x200xf16>) -> tensor<300x200xf16> {
    %0 = tile.launch @kernel(%a, %b) parameters(<batch = 1, m = 300, n = 200, k = 700, a_stride = 700, a_batch_stride = 0, b_stride = 200, b_batch_stride = 0, c_stride = 200, c_batch_stride = 0, m1 = 64, n1 = 48, k1 = 256, m0 = 64, n0 = 48, k0 = 256, cores = 25, split_k = 1, swizzle_offset = 4, swizzle_direction = 0, region_rows = 1, region_cols = 1, line_reads = 0, pad_phases = 3>) schedule(<template = PaddingCommon, l1 = [64, 48, 256], l0 = [64, 48, 256], cores = 25, pad = [nz, nz, none], pad_phases = 3, swizzle = [4, 0], stages = [4, 2, 1], shuffle_k = false, line_reads = 0>) computes(<>) : (tensor<300x700xf16>, tensor<700x200xf16>) -> tensor<300x200xf16>
    func.return %0 : tensor<300x200xf16>
  }
  func.func @kernel(%a_gm: memref<?xf16, "gm">, %b_gm: memref<?xf16, "gm">, %c_gm: memref<?xf16, "gm">) {
    %c300 = arith.constant 300 : index
    %c700 = arith.constant 700 : index
    %c200 = arith.constant 200 : index
    %c15 = arith.constant 15 : index
    %c16 = arith.constant 16 : index
    %c304 = arith.constant 304 : index
    %c704 = arith.constant 704 : index
    %c214016 = arith.constant 214016 : index
    %c2 = arith.constant 2 : index
    %c428032 = arith.constant 428032 : index
    %c0 = arith.constant 0 : index
    %a_padded = dma.alloc %c214016 address(%c0) slots(1) : memref<?xf16, "gm">
    %c1983 = arith.constant 1983 : index
    %c1984 = arith.constant 1984 : index
    %c1 = arith.constant 1 : index
    %c25 = arith.constant 25 : index
    %c50 = arith.constant 50 : index
    %c13 = arith.constant 13 : index
    %c208 = arith.constant 208 : index
    %c146432 = arith.constant 146432 : index
    %b_padded = dma.alloc %c146432 address(%c428032) slots(1) : memref<?xf16, "gm">
    %c256 = arith.constant 256 : index
    %c255 = arith.constant 255 : index
    %c3 = arith.constant 3 : index
    %c15872 = arith.constant 15872 : index
    %c8 = arith.constant 8 : index
    %c240 = arith.constant 240 : index
    %c49 = arith.constant 49 : index
    %c7 = arith.constant 7 : index
    %c72 = arith.constant 72 : index
    %c71 = arith.constant 71 : index
    %c4864 = arith.constant 4864 : index
    %c11264 = arith.constant 11264 : index
    %c63488 = arith.constant 63488 : index
    %c126976 = arith.constant 126976 : index
    %c190464 = arith.constant 190464 : index
    %c104 = arith.constant 104 : index
    vector.cores %core of %c50 {
      sync.set MTE3 to V event(%c2)
      sync.set MTE3 to V event(%c3)
      sync.set V to MTE2 event(%c2)
      sync.set V to MTE2 event(%c3)
      sync.set MTE3 to V event(%c0)
      sync.set MTE3 to V event(%c1)
      sync.set V to MTE2 event(%c0)
      sync.set V to MTE2 event(%c1)
      %0 = arith.addi %core, %c50 : index
      %lines_ub = dma.alloc %c15872 address(%c0) slots(2) : memref<?xf16, "ub">
      %fractals_ub = dma.alloc %c15872 address(%c63488) slots(2) : memref<?xf16, "ub">
      %lines_ub_1 = dma.alloc %c15872 address(%c126976) slots(2) : memref<?xf16, "ub">
      %fractals_ub_1 = dma.alloc %c15872 address(%c190464) slots(2) : memref<?xf16, "ub">
      scf.for %phase = %c0 to %c3 step %c1 {
        %1 = arith.muli %phase, %c3 : index
        %2 = arith.addi %1, %c2 : index
        %3 = arith.floordivsi %2, %c3 : index
        %4 = arith.addi %phase, %c1 : index
        %5 = arith.cmpi slt, %4, %c3 : index
        %6 = arith.muli %4, %c3 : index
        %7 = arith.addi %6, %c2 : index
        %8 = arith.floordivsi %7, %c3 : index
        %9 = arith.select %5, %8, %c3 : index
        %10 = arith.muli %3, %c256 : index
        %11 = arith.subi %9, %3 : index
        %12 = arith.muli %11, %c256 : index
        %13 = arith.subi %c700, %10 : index
        %14 = arith.minsi %12, %13 : index
        %15 = arith.addi %14, %c1983 : index
        %16 = arith.floordivsi %15, %c1984 : index
        %17 = arith.maxsi %16, %c1 : index
        %18 = arith.subi %17, %c1 : index
        %19 = arith.addi %14, %18 : index
        %20 = arith.floordivsi %19, %17 : index
        %21 = arith.addi %20, %c15 : index
        %22 = arith.floordivsi %21, %c16 : index
        %23 = arith.muli %22, %c16 : index
        %24 = arith.maxsi %23, %c16 : index
        %25 = arith.floordivsi %c15872, %24 : index
        %26 = arith.floordivsi %25, %c8 : index
        %27 = arith.muli %26, %c8 : index
        %28 = arith.minsi %27, %c240 : index
        %29 = arith.subi %28, %c1 : index
        %30 = arith.addi %c300, %29 : index
        %31 = arith.floordivsi %30, %28 : index
        %32 = arith.muli %31, %17 : index
        %33 = arith.addi %32, %c49 : index
        %34 = arith.floordivsi %33, %c50 : index
        %35 = arith.maxsi %34, %c1 : index
        %36 = arith.muli %35, %c50 : index
        %37 = arith.maxsi %17, %c1 : index
        %38 = arith.floordivsi %36, %37 : index
        %39 = arith.maxsi %38, %c1 : index
        %40 = arith.subi %39, %c1 : index
        %41 = arith.addi %c300, %40 : index
        %42 = arith.floordivsi %41, %39 : index
        %43 = arith.addi %42, %c7 : index
        %44 = arith.floordivsi %43, %c8 : index
        %45 = arith.muli %44, %c8 : index
        %46 = arith.minsi %45, %28 : index
        %47 = arith.maxsi %46, %c8 : index
        %48 = arith.subi %47, %c1 : index
        %49 = arith.addi %c300, %48 : index
        %50 = arith.floordivsi %49, %47 : index
        %51 = arith.muli %50, %17 : index
        %52 = arith.addi %14, %c71 : index
        %53 = arith.floordivsi %52, %c72 : index
        %54 = arith.addi %53, %c49 : index
        %55 = arith.floordivsi %54, %c50 : index
        %56 = arith.maxsi %55, %c1 : index
        %57 = arith.muli %56, %c50 : index
        %58 = arith.maxsi %57, %c1 : index
        %59 = arith.subi %58, %c1 : index
        %60 = arith.addi %14, %59 : index
        %61 = arith.floordivsi %60, %58 : index
        %62 = arith.addi %61, %c7 : index
        %63 = arith.floordivsi %62, %c8 : index
        %64 = arith.muli %63, %c8 : index
        %65 = arith.minsi %64, %c72 : index
        %66 = arith.maxsi %65, %c8 : index
        %67 = arith.subi %66, %c1 : index
        %68 = arith.addi %14, %67 : index
        %69 = arith.floordivsi %68, %66 : index
        %70 = arith.addi %51, %69 : index
        %71 = arith.muli %phase, %70 : index
        %72 = arith.remsi %71, %c50 : index
        %73 = arith.subi %0, %72 : index
        %74 = arith.remsi %73, %c50 : index
        scf.for %piece = %74 to %51 step %c50 {
          %75 = arith.floordivsi %piece, %17 : index
          %76 = arith.remsi %75, %50 : index
          %77 = arith.muli %76, %47 : index
          %78 = arith.remsi %piece, %17 : index
          %79 = arith.muli %78, %24 : index
          %80 = arith.cmpi slt, %77, %c300 : index
          %81 = arith.cmpi slt, %79, %14 : index
          %82 = arith.andi %80, %81 : i1
          %83 = arith.subi %c300, %77 : index
          %84 = arith.minsi %47, %83 : index
          %85 = arith.subi %14, %79 : index
          %86 = arith.minsi %24, %85 : index
          %87 = arith.addi %86, %c15 : index
          %88 = arith.floordivsi %87, %c16 : index
          %89 = arith.muli %88, %c16 : index
          %90 = arith.addi %10, %79 : index
          %91 = arith.muli %77, %c700 : index
          %92 = arith.addi %91, %90 : index
          %93 = arith.floordivsi %89, %c16 : index
          %94 = arith.addi %84, %c7 : index
          %95 = arith.floordivsi %94, %c8 : index
          %96 = arith.muli %95, %c8 : index
          %97 = arith.cmpi slt, %88, %95 : index
          %98 = arith.muli %93, %c8 : index
          %99 = arith.cmpi sle, %98, %c255 : index
          %100 = arith.andi %97, %99 : i1
          %101 = arith.select %100, %88, %95 : index
          %102 = arith.select %100, %c1, %98 : index
          %103 = arith.select %100, %96, %c8 : index
          %104 = arith.select %100, %95, %88 : index
          %105 = arith.select %100, %98, %c1 : index
          %106 = arith.select %100, %c8, %96 : index
          %107 = arith.muli %96, %c16 : index
          %108 = arith.muli %90, %c304 : index
          %109 = arith.muli %77, %c16 : index
          %110 = arith.addi %108, %109 : index
          %111 = arith.muli %84, %c16 : index
          scf.if %82 {
            %turn = dma.turn : index
            %lines_ub_slot = dma.slot %lines_ub_1[%turn] : memref<?xf16, "ub">
            %fractals_ub_slot = dma.slot %fractals_ub_1[%turn] : memref<?xf16, "ub">
            %112 = dma.at %a_gm[%92] : memref<?xf16, "gm">
            %113 = arith.remsi %turn, %c2 : index
            sync.wait V to MTE2 event(%113)
            dma.copy %112 to %lines_ub_slot bursts(%84) length(%86) src_stride(%c700) dst_stride(%89) : memref<?xf16, "gm"> to memref<?xf16, "ub">
            sync.set MTE2 to V event(%113)
            sync.wait MTE2 to V event(%113)
            sync.wait MTE3 to V event(%113)
            scf.for %strip = %c0 to %101 step %c1 {
              %114 = arith.muli %strip, %102 : index
              %115 = arith.muli %114, %c16 : index
              %116 = dma.at %lines_ub_slot[%115] : memref<?xf16, "ub">
              %117 = arith.muli %strip, %103 : index
              %118 = arith.muli %117, %c16 : index
              %119 = dma.at %fractals_ub_slot[%118] : memref<?xf16, "ub">
              vector.copy %116 to %119 repeats(%104) blocks(%c8) src_block_stride(%93) src_repeat_stride(%105) dst_block_stride(%c1) dst_repeat_stride(%106) : memref<?xf16, "ub"> to memref<?xf16, "ub">
            }
            sync.set V to MTE3 event(%113)
            sync.set V to MTE2 event(%113)
            %120 = dma.at %a_padded[%110] : memref<?xf16, "gm">
            sync.wait V to MTE3 event(%113)
            dma.copy %fractals_ub_slot to %120 bursts(%88) length(%111) src_stride(%107) dst_stride(%c4864) : memref<?xf16, "ub"> to memref<?xf16, "gm">
            sync.set MTE3 to V event(%113)
          }
        }
        %121 = arith.addi %71, %51 : index
        %122 = arith.remsi %121, %c50 : index
        %123 = arith.subi %0, %122 : index
        %124 = arith.remsi %123, %c50 : index
        scf.for %piece_1 = %124 to %69 step %c50 {
          %125 = arith.remsi %piece_1, %69 : index
          %126 = arith.muli %125, %66 : index
          %127 = arith.cmpi slt, %126, %14 : index
          %128 = arith.subi %14, %126 : index
          %129 = arith.minsi %66, %128 : index
          %130 = arith.addi %10, %126 : index
          %131 = arith.muli %130, %c200 : index
          %132 = arith.addi %129, %c7 : index
          %133 = arith.floordivsi %132, %c8 : index
          %134 = arith.muli %133, %c8 : index
          %135 = arith.cmpi slt, %c13, %133 : index
          %136 = arith.select %135, %c13, %133 : index
          %137 = arith.select %135, %c1, %c104 : index
          %138 = arith.select %135, %134, %c8 : index
          %139 = arith.select %135, %133, %c13 : index
          %140 = arith.select %135, %c104, %c1 : index
          %141 = arith.select %135, %c8, %134 : index
          %142 = arith.muli %134, %c16 : index
          %143 = arith.muli %130, %c16 : index
          %144 = arith.muli %129, %c16 : index
          scf.if %127 {
            %turn_1 = dma.turn : index
            %lines_ub_slot_1 = dma.slot %lines_ub[%turn_1] : memref<?xf16, "ub">
            %fractals_ub_slot_1 = dma.slot %fractals_ub[%turn_1] : memref<?xf16, "ub">
            %145 = dma.at %b_gm[%131] : memref<?xf16, "gm">
            %146 = arith.remsi %turn_1, %c2 : index
            %147 = arith.addi %146, %c2 : index
            sync.wait V to MTE2 event(%147)
            dma.copy %145 to %lines_ub_slot_1 bursts(%129) length(%c200) src_stride(%c200) dst_stride(%c208) : memref<?xf16, "gm"> to memref<?xf16, "ub">
            sync.set MTE2 to V event(%147)
            sync.wait MTE2 to V event(%147)
            sync.wait MTE3 to V event(%147)
            scf.for %strip_1 = %c0 to %136 step %c1 {
              %148 = arith.muli %strip_1, %137 : index
              %149 = arith.muli %148, %c16 : index
              %150 = dma.at %lines_ub_slot_1[%149] : memref<?xf16, "ub">
              %151 = arith.muli %strip_1, %138 : index
              %152 = arith.muli %151, %c16 : index
              %153 = dma.at %fractals_ub_slot_1[%152] : memref<?xf16, "ub">
              vector.copy %150 to %153 repeats(%139) blocks(%c8) src_block_stride(%c13) src_repeat_stride(%140) dst_block_stride(%c1) dst_repeat_stride(%141) : memref<?xf16, "ub"> to memref<?xf16, "ub">
            }
            sync.set V to MTE3 event(%147)
            sync.set V to MTE2 event(%147)
            %154 = dma.at %b_padded[%143] : memref<?xf16, "gm">
            sync.wait V to MTE3 event(%147)
            dma.copy %fractals_ub_slot_1 to %154 bursts(%c13) length(%144) src_stride(%142) dst_stride(%c11264) : memref<?xf16, "ub"> to memref<?xf16, "gm">
            sync.set MTE3 to V event(%147)
          }
        }
        sync.cross_set partners flag(%c0) after(MTE3)
      }
      sync.wait V to MTE2 event(%c0)
      sync.wait V to MTE2 event(%c1)
      sync.wait MTE3 to V event(%c0)
      sync.wait MTE3 to V event(%c1)
      sync.wait V to MTE2 event(%c2)
      sync.wait V to MTE2 event(%c3)
      sync.wait MTE3 to V event(%c2)
      sync.wait MTE3 to V event(%c3)
    }
    %c64 = arith.constant 64 : index
    %c48 = arith.constant 48 : index
    %c5 = arith.constant 5 : index
    %c4 = arith.constant 4 : index
    %c16384 = arith.constant 16384 : index
    %c12288 = arith.constant 12288 : index
    %c3072 = arith.constant 3072 : index
    %c20 = arith.constant 20 : index
    %c4096 = arith.constant 4096 : index
    %c131072 = arith.constant 131072 : index
    %c10 = arith.constant 10 : index
    cube.cores %core_1 of %c25 {
      sync.set M to MTE1 event(%c0)
      sync.set M to MTE1 event(%c1)
      sync.set MTE1 to MTE2 event(%c0)
      sync.set MTE1 to MTE2 event(%c1)
      sync.set MTE1 to MTE2 event(%c2)
      sync.set MTE1 to MTE2 event(%c3)
      %a_l1 = dma.alloc %c16384 address(%c0) slots(4) : memref<?xf16, "l1">
      %a_l0 = dma.alloc %c16384 address(%c0) slots(2) : memref<?xf16, "l0a">
      %b_l1 = dma.alloc %c12288 address(%c131072) slots(4) : memref<?xf16, "l1">
      %b_l0 = dma.alloc %c12288 address(%c0) slots(2) : memref<?xf16, "l0b">
      %c_l0 = dma.alloc %c3072 address(%c0) slots(1) : memref<?xf32, "l0c">
      %155 = arith.cmpi slt, %core_1, %c25 : index
      %156 = arith.floordivsi %core_1, %c20 : index
      %157 = arith.remsi %core_1, %c20 : index
      %158 = arith.muli %156, %c4 : index
      %159 = arith.subi %c5, %158 : index
      %160 = arith.minsi %c4, %159 : index
      %161 = arith.maxsi %160, %c1 : index
      %162 = arith.remsi %157, %161 : index
      %163 = arith.addi %158, %162 : index
      %164 = arith.floordivsi %157, %161 : index
      %165 = arith.remsi %156, %c2 : index
      %166 = arith.cmpi eq, %165, %c0 : index
      %167 = arith.subi %c4, %164 : index
      %168 = arith.select %166, %164, %167 : index
      %row = arith.muli %163, %c64 : index
      %169 = arith.subi %c300, %row : index
      %rows = arith.minsi %c64, %169 : index
      %170 = arith.addi %rows, %c15 : index
      %171 = arith.floordivsi %170, %c16 : index
      %172 = arith.muli %171, %c16 : index
      %173 = arith.muli %row, %c16 : index
      %174 = arith.muli %rows, %c16 : index
      %175 = arith.muli %172, %c16 : index
      %col = arith.muli %168, %c48 : index
      %176 = arith.subi %c200, %col : index
      %cols = arith.minsi %c48, %176 : index
      %177 = arith.muli %col, %c704 : index
      %178 = arith.addi %cols, %c15 : index
      %179 = arith.floordivsi %178, %c16 : index
      scf.if %155 {
        %a_l1_slot = dma.slot %a_l1[%c0] : memref<?xf16, "l1">
        sync.cross_wait partners flag(%c0)
        sync.cross_set all flag(%c1) after(MTE3)
        sync.cross_wait all flag(%c1)
        %180 = dma.at %a_padded[%173] : memref<?xf16, "gm">
        sync.wait MTE1 to MTE2 event(%c0)
        dma.copy %180 to %a_l1_slot bursts(%c16) length(%174) src_stride(%c4864) dst_stride(%175) : memref<?xf16, "gm"> to memref<?xf16, "l1">
        %b_l1_slot = dma.slot %b_l1[%c0] : memref<?xf16, "l1">
        %181 = dma.at %b_padded[%177] : memref<?xf16, "gm">
        dma.copy %181 to %b_l1_slot bursts(%179) length(%c4096) src_stride(%c11264) dst_stride(%c4096) : memref<?xf16, "gm"> to memref<?xf16, "l1">
        sync.set MTE2 to MTE1 event(%c0)
      }
      %182 = arith.cmpi sge, %core_1, %c25 : index
      scf.if %182 {
        scf.for %phase_1 = %c0 to %c3 step %c1 {
          sync.cross_wait partners flag(%c0)
          sync.cross_set all flag(%c1) after(MTE3)
          sync.cross_wait all flag(%c1)
        }
      }
      scf.for %task = %core_1 to %c25 step %c25 {
        %183 = arith.floordivsi %task, %c20 : index
        %184 = arith.remsi %task, %c20 : index
        %185 = arith.muli %183, %c4 : index
        %186 = arith.subi %c5, %185 : index
        %187 = arith.minsi %c4, %186 : index
        %188 = arith.maxsi %187, %c1 : index
        %189 = arith.remsi %184, %188 : index
        %190 = arith.addi %185, %189 : index
        %191 = arith.floordivsi %184, %188 : index
        %192 = arith.remsi %183, %c2 : index
        %193 = arith.cmpi eq, %192, %c0 : index
        %194 = arith.subi %c4, %191 : index
        %195 = arith.select %193, %191, %194 : index
        %row_1 = arith.muli %190, %c64 : index
        %col_1 = arith.muli %195, %c48 : index
        %196 = arith.subi %c300, %row_1 : index
        %rows_1 = arith.minsi %c64, %196 : index
        %197 = arith.subi %c200, %col_1 : index
        %cols_1 = arith.minsi %c48, %197 : index
        %turn_2 = dma.turn : index
        %c_l0_slot = dma.slot %c_l0[%turn_2] : memref<?xf32, "l0c">
        %198 = arith.addi %rows_1, %c15 : index
        %199 = arith.floordivsi %198, %c16 : index
        %200 = arith.muli %199, %c16 : index
        %201 = arith.addi %cols_1, %c15 : index
        %202 = arith.floordivsi %201, %c16 : index
        %203 = arith.muli %202, %c16 : index
        %204 = arith.addi %task, %c25 : index
        %205 = arith.floordivsi %200, %c16 : index
        %206 = arith.floordivsi %203, %c16 : index
        %207 = arith.muli %205, %206 : index
        %208 = arith.cmpi slt, %207, %c10 : index
        scf.for %k_tile = %c0 to %c3 step %c1 {
          %k_offset = arith.muli %k_tile, %c256 : index
          %turn_3 = dma.turn : index
          %209 = arith.subi %c700, %k_offset : index
          %depth = arith.minsi %c256, %209 : index
          %210 = arith.addi %depth, %c15 : index
          %211 = arith.floordivsi %210, %c16 : index
          %212 = arith.muli %211, %c16 : index
          %a_l1_slot_1 = dma.slot %a_l1[%turn_3] : memref<?xf16, "l1">
          %213 = arith.addi %k_tile, %c1 : index
          %214 = arith.cmpi sge, %213, %c3 : index
          %next_task = arith.select %214, %204, %task : index
          %next_k_tile = arith.select %214, %c0, %213 : index
          %215 = arith.addi %turn_3, %c1 : index
          %216 = arith.cmpi slt, %next_task, %c25 : index
          %k_offset_1 = arith.muli %next_k_tile, %c256 : index
          %217 = arith.subi %c700, %k_offset_1 : index
          %depth_1 = arith.minsi %c256, %217 : index
          %218 = arith.addi %depth_1, %c15 : index
          %219 = arith.floordivsi %218, %c16 : index
          %220 = arith.muli %219, %c16 : index
          %221 = arith.cmpi slt, %215, %c3 : index
          %222 = arith.muli %215, %c3 : index
          %223 = arith.remsi %222, %c3 : index
          %224 = arith.cmpi slt, %223, %c3 : index
          %225 = arith.andi %221, %224 : i1
          %226 = arith.floordivsi %next_task, %c20 : index
          %227 = arith.remsi %next_task, %c20 : index
          %228 = arith.muli %226, %c4 : index
          %229 = arith.subi %c5, %228 : index
          %230 = arith.minsi %c4, %229 : index
          %231 = arith.maxsi %230, %c1 : index
          %232 = arith.remsi %227, %231 : index
          %233 = arith.addi %228, %232 : index
          %234 = arith.floordivsi %227, %231 : index
          %235 = arith.remsi %226, %c2 : index
          %236 = arith.cmpi eq, %235, %c0 : index
          %237 = arith.subi %c4, %234 : index
          %238 = arith.select %236, %234, %237 : index
          %row_2 = arith.muli %233, %c64 : index
          %239 = arith.subi %c300, %row_2 : index
          %rows_2 = arith.minsi %c64, %239 : index
          %240 = arith.addi %rows_2, %c15 : index
          %241 = arith.floordivsi %240, %c16 : index
          %242 = arith.muli %241, %c16 : index
          %243 = arith.muli %k_offset_1, %c304 : index
          %244 = arith.muli %row_2, %c16 : index
          %245 = arith.addi %243, %244 : index
          %246 = arith.muli %rows_2, %c16 : index
          %247 = arith.muli %242, %c16 : index
          %col_2 = arith.muli %238, %c48 : index
          %248 = arith.subi %c200, %col_2 : index
          %cols_2 = arith.minsi %c48, %248 : index
          %249 = arith.muli %col_2, %c704 : index
          %250 = arith.muli %k_offset_1, %c16 : index
          %251 = arith.addi %249, %250 : index
          %252 = arith.addi %cols_2, %c15 : index
          %253 = arith.floordivsi %252, %c16 : index
          %254 = arith.muli %depth_1, %c16 : index
          %255 = arith.muli %220, %c16 : index
          %256 = arith.remsi %215, %c4 : index
          scf.if %216 {
            %a_l1_slot_2 = dma.slot %a_l1[%215] : memref<?xf16, "l1">
            scf.if %225 {
              sync.cross_wait partners flag(%c0)
              sync.cross_set all flag(%c1) after(MTE3)
              sync.cross_wait all flag(%c1)
            }
            %257 = dma.at %a_padded[%245] : memref<?xf16, "gm">
            sync.wait MTE1 to MTE2 event(%256)
            dma.copy %257 to %a_l1_slot_2 bursts(%219) length(%246) src_stride(%c4864) dst_stride(%247) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            %b_l1_slot_1 = dma.slot %b_l1[%215] : memref<?xf16, "l1">
            %258 = dma.at %b_padded[%251] : memref<?xf16, "gm">
            dma.copy %258 to %b_l1_slot_1 bursts(%253) length(%254) src_stride(%c11264) dst_stride(%255) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            sync.set MTE2 to MTE1 event(%256)
          }
          %b_l1_slot_2 = dma.slot %b_l1[%turn_3] : memref<?xf16, "l1">
          %259 = arith.remsi %turn_3, %c4 : index
          sync.wait MTE2 to MTE1 event(%259)
          scf.for %k_slice = %c0 to %depth step %c256 {
            %260 = arith.subi %depth, %k_slice : index
            %261 = arith.minsi %c256, %260 : index
            %turn_4 = dma.turn : index
            %a_l0_slot = dma.slot %a_l0[%turn_4] : memref<?xf16, "l0a">
            %262 = arith.muli %k_slice, %200 : index
            %263 = dma.at %a_l1_slot_1[%262] : memref<?xf16, "l1">
            %264 = arith.remsi %turn_4, %c2 : index
            sync.wait M to MTE1 event(%264)
            cube.load %263 to %a_l0_slot lines(%rows_1) depth(%261) src_stride(%200) : memref<?xf16, "l1"> to memref<?xf16, "l0a">
            %b_l0_slot = dma.slot %b_l0[%turn_4] : memref<?xf16, "l0b">
            %265 = arith.muli %k_slice, %c16 : index
            %266 = dma.at %b_l1_slot_2[%265] : memref<?xf16, "l1">
            cube.load %266 to %b_l0_slot lines(%cols_1) depth(%261) src_stride(%212) transpose : memref<?xf16, "l1"> to memref<?xf16, "l0b">
            sync.set MTE1 to M event(%264)
            %267 = arith.addi %k_tile, %k_slice : index
            %accumulate = arith.minsi %267, %c1 : index
            %268 = arith.addi %k_slice, %c256 : index
            %269 = arith.cmpi sge, %268, %depth : index
            %270 = arith.andi %214, %269 : i1
            %unit_flag = arith.select %270, %c3, %c2 : index
            sync.wait MTE1 to M event(%264)
            cube.mmad %a_l0_slot, %b_l0_slot into %c_l0_slot m(%200) n(%203) k(%261) accumulate(%accumulate) unit_flag(%unit_flag) : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
            sync.set M to MTE1 event(%264)
            scf.if %208 {
              sync.barrier on(M)
            }
          }
          sync.set MTE1 to MTE2 event(%259)
        } {tile.loop = "k_tiles"}
        %271 = arith.muli %row_1, %c200 : index
        %272 = arith.addi %271, %col_1 : index
        %273 = dma.at %c_gm[%272] : memref<?xf16, "gm">
        cube.fixpipe %c_l0_slot to %273 rows(%rows_1) cols(%cols_1) src_stride(%200) dst_stride(%c200) unit_flag(%c3) : memref<?xf32, "l0c"> to memref<?xf16, "gm">
      } {tile.loop = "tasks"}
      sync.wait MTE1 to MTE2 event(%c0)
      sync.wait MTE1 to MTE2 event(%c1)
      sync.wait MTE1 to MTE2 event(%c2)
      sync.wait MTE1 to MTE2 event(%c3)
      sync.wait M to MTE1 event(%c0)
      sync.wait M to MTE1 event(%c1)
    }
    func.return
  }
}
