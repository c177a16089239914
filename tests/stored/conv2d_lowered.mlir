builtin.module attributes {tile.target = #tile.target<soc = "910B2">} {
  func.func @main(%image: tensor<1x16x6x6xf16>, %weights: tensor<16x16x3x3xf16>) -> tensor<1x16x4x4xf16> {
    %0 = tile.launch @kernel(%image, %weights) parameters(<batch = 1, m = 16, n = 16, k = 144, b_stride = 36, b_batch_stride = 0, a_stride = 9, a_batch_stride = 144, c_stride = 16, c_batch_stride = 0, channels = 16, height = 6, width = 6, filter_h = 3, filter_w = 3, stride_h = 1, stride_w = 1, dilation_h = 1, dilation_w = 1, pad_top = 0, pad_left = 0, out_width = 4, m1 = 16, n1 = 16, k1 = 1024, m0 = 16, n0 = 16, k0 = 1024, cores = 1, split_k = 1, swizzle_offset = 3, swizzle_direction = 1, region_rows = 1, region_cols = 1, line_reads = 16, patch = 576>) schedule(<template = Small, l1 = [16, 16, 1024], l0 = [16, 16, 1024], cores = 1, stages = [1, 1, 1], shuffle_k = false, preload = false, unit_flag = false>) computes(<>) sliding(<>) : (tensor<1x16x6x6xf16>, tensor<16x16x3x3xf16>) -> tensor<1x16x4x4xf16>
    func.return %0 : tensor<1x16x4x4xf16>
  }
  func.func @kernel(%b_gm: memref<?xf16, "gm">, %a_gm: memref<?xf16, "gm">, %c_gm: memref<?xf16, "gm">) {
    %c16 = arith.constant 16 : index
    %c36 = arith.constant 36 : index
    %c9 = arith.constant 9 : index
    %c6 = arith.constant 6 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c15 = arith.constant 15 : index
    %c144 = arith.constant 144 : index
    %c256 = arith.constant 256 : index
    %c2304 = arith.constant 2304 : index
    %c2 = arith.constant 2 : index
    %c4608 = arith.constant 4608 : index
    %filters = dma.alloc %c2304 address(%c0) slots(1) : memref<?xf16, "gm">
    %c19456 = arith.constant 19456 : index
    %c8 = arith.constant 8 : index
    %c77824 = arith.constant 77824 : index
    %c155648 = arith.constant 155648 : index
    %0 = arith.constant false
    %c128 = arith.constant 128 : index
    vector.cores %core of %c2 {
      sync.set MTE3 to V event(%c0)
      sync.set MTE3 to V event(%c1)
      sync.set V to MTE2 event(%c0)
      sync.set V to MTE2 event(%c1)
      %lines_ub = dma.alloc %c19456 address(%c0) slots(2) : memref<?xf16, "ub">
      %fractals_ub = dma.alloc %c19456 address(%c77824) slots(2) : memref<?xf16, "ub">
      %turned_ub = dma.alloc %c19456 address(%c155648) slots(1) : memref<?xf16, "ub">
      scf.for %piece = %core to %c1 step %c2 {
        %turn = dma.turn : index
        %lines_ub_slot = dma.slot %lines_ub[%turn] : memref<?xf16, "ub">
        %fractals_ub_slot = dma.slot %fractals_ub[%turn] : memref<?xf16, "ub">
        %1 = arith.muli %piece, %c2304 : index
        %2 = dma.at %a_gm[%1] : memref<?xf16, "gm">
        %3 = arith.remsi %turn, %c2 : index
        sync.wait V to MTE2 event(%3)
        dma.copy %2 to %lines_ub_slot bursts(%c256) length(%c9) src_stride(%c9) dst_stride(%c16) : memref<?xf16, "gm"> to memref<?xf16, "ub">
        sync.set MTE2 to V event(%3)
        sync.wait MTE2 to V event(%3)
        scf.for %square = %c0 to %c9 step %c16 {
          %4 = dma.at %lines_ub_slot[%square] : memref<?xf16, "ub">
          %5 = arith.muli %square, %c256 : index
          %6 = dma.at %turned_ub[%5] : memref<?xf16, "ub">
          sync.barrier on(V)
          vector.trans %4 to %6 repeats(%c16) src_pitch(%c16) src_repeat_stride(%c256) dst_pitch(%c256) dst_repeat_stride(%c16) : memref<?xf16, "ub"> to memref<?xf16, "ub">
        }
        sync.set V to MTE2 event(%3)
        sync.wait MTE3 to V event(%3)
        scf.for %strip = %c0 to %c2 step %c1 {
          %7 = arith.muli %strip, %c128 : index
          %8 = arith.muli %7, %c16 : index
          %9 = dma.at %turned_ub[%8] : memref<?xf16, "ub">
          %10 = arith.muli %strip, %c8 : index
          %11 = arith.muli %10, %c16 : index
          %12 = dma.at %fractals_ub_slot[%11] : memref<?xf16, "ub">
          sync.barrier on(V)
          vector.copy %9 to %12 repeats(%c16) blocks(%c8) src_block_stride(%c16) src_repeat_stride(%c1) dst_block_stride(%c1) dst_repeat_stride(%c16) : memref<?xf16, "ub"> to memref<?xf16, "ub">
        }
        sync.set V to MTE3 event(%3)
        %13 = dma.at %filters[%1] : memref<?xf16, "gm">
        sync.wait V to MTE3 event(%3)
        dma.copy %fractals_ub_slot to %13 bursts(%c16) length(%c144) src_stride(%c256) dst_stride(%c144) : memref<?xf16, "ub"> to memref<?xf16, "gm">
        sync.set MTE3 to V event(%3)
      }
      sync.wait V to MTE2 event(%c0)
      sync.wait V to MTE2 event(%c1)
      sync.wait MTE3 to V event(%c0)
      sync.wait MTE3 to V event(%c1)
      sync.barrier
    }
    %c576 = arith.constant 576 : index
    %images = dma.alloc %c576 address(%c4608) slots(1) : memref<?xf16, "gm">
    %c48 = arith.constant 48 : index
    %c768 = arith.constant 768 : index
    %c5 = arith.constant 5 : index
    %c40 = arith.constant 40 : index
    %c640 = arith.constant 640 : index
    vector.cores %core_1 of %c2 {
      sync.set MTE3 to V event(%c0)
      sync.set MTE3 to V event(%c1)
      sync.set V to MTE2 event(%c0)
      sync.set V to MTE2 event(%c1)
      %lines_ub_1 = dma.alloc %c19456 address(%c0) slots(2) : memref<?xf16, "ub">
      %fractals_ub_1 = dma.alloc %c19456 address(%c77824) slots(2) : memref<?xf16, "ub">
      %turned_ub_1 = dma.alloc %c19456 address(%c155648) slots(1) : memref<?xf16, "ub">
      scf.for %piece_1 = %core_1 to %c1 step %c2 {
        %turn_1 = dma.turn : index
        %lines_ub_slot_1 = dma.slot %lines_ub_1[%turn_1] : memref<?xf16, "ub">
        %fractals_ub_slot_1 = dma.slot %fractals_ub_1[%turn_1] : memref<?xf16, "ub">
        %14 = arith.remsi %turn_1, %c2 : index
        sync.wait V to MTE2 event(%14)
        dma.copy %b_gm to %lines_ub_slot_1 bursts(%c16) length(%c36) src_stride(%c36) dst_stride(%c48) : memref<?xf16, "gm"> to memref<?xf16, "ub">
        sync.set MTE2 to V event(%14)
        sync.wait MTE2 to V event(%14)
        scf.for %square_1 = %c0 to %c36 step %c16 {
          %15 = dma.at %lines_ub_slot_1[%square_1] : memref<?xf16, "ub">
          %16 = arith.muli %square_1, %c16 : index
          %17 = dma.at %turned_ub_1[%16] : memref<?xf16, "ub">
          sync.barrier on(V)
          vector.trans %15 to %17 repeats(%c1) src_pitch(%c48) src_repeat_stride(%c768) dst_pitch(%c16) dst_repeat_stride(%c16) : memref<?xf16, "ub"> to memref<?xf16, "ub">
        }
        sync.set V to MTE2 event(%14)
        sync.wait MTE3 to V event(%14)
        scf.for %strip_1 = %c0 to %c1 step %c1 {
          %18 = arith.muli %strip_1, %c16 : index
          %19 = dma.at %turned_ub_1[%18] : memref<?xf16, "ub">
          %20 = arith.muli %strip_1, %c40 : index
          %21 = arith.muli %20, %c16 : index
          %22 = dma.at %fractals_ub_slot_1[%21] : memref<?xf16, "ub">
          sync.barrier on(V)
          vector.copy %19 to %22 repeats(%c5) blocks(%c8) src_block_stride(%c1) src_repeat_stride(%c8) dst_block_stride(%c1) dst_repeat_stride(%c8) : memref<?xf16, "ub"> to memref<?xf16, "ub">
        }
        sync.set V to MTE3 event(%14)
        sync.wait V to MTE3 event(%14)
        dma.copy %fractals_ub_slot_1 to %images bursts(%c1) length(%c576) src_stride(%c640) dst_stride(%c576) : memref<?xf16, "ub"> to memref<?xf16, "gm">
        sync.set MTE3 to V event(%14)
      }
      sync.wait V to MTE2 event(%c0)
      sync.wait V to MTE2 event(%c1)
      sync.wait MTE3 to V event(%c0)
      sync.wait MTE3 to V event(%c1)
      sync.cross_set all flag(%c0) after(MTE3)
      sync.cross_wait all flag(%c0)
      sync.cross_set partners flag(%c1) after(MTE3)
    }
    %c1024 = arith.constant 1024 : index
    %c16384 = arith.constant 16384 : index
    %c32768 = arith.constant 32768 : index
    %c10 = arith.constant 10 : index
    cube.cores %core_2 of %c1 {
      sync.cross_wait partners flag(%c1)
      sync.set FIX to M event(%c0)
      sync.set M to MTE1 event(%c0)
      sync.set MTE1 to MTE2 event(%c0)
      %a_l1 = dma.alloc %c16384 address(%c0) slots(1) : memref<?xf16, "l1">
      %a_l0 = dma.alloc %c16384 address(%c0) slots(1) : memref<?xf16, "l0a">
      %b_l1 = dma.alloc %c576 address(%c32768) slots(1) : memref<?xf16, "l1">
      %b_l0 = dma.alloc %c16384 address(%c0) slots(1) : memref<?xf16, "l0b">
      %c_l0 = dma.alloc %c256 address(%c0) slots(1) : memref<?xf32, "l0c">
      scf.for %task = %core_2 to %c1 step %c1 {
        %23 = arith.floordivsi %task, %c3 : index
        %24 = arith.remsi %task, %c3 : index
        %25 = arith.muli %23, %c3 : index
        %26 = arith.subi %c1, %25 : index
        %27 = arith.minsi %c3, %26 : index
        %28 = arith.maxsi %27, %c1 : index
        %29 = arith.remsi %24, %28 : index
        %30 = arith.addi %25, %29 : index
        %31 = arith.floordivsi %24, %28 : index
        %32 = arith.remsi %23, %c2 : index
        %33 = arith.cmpi eq, %32, %c0 : index
        %34 = arith.subi %c0, %31 : index
        %35 = arith.select %33, %31, %34 : index
        %row = arith.muli %35, %c16 : index
        %col = arith.muli %30, %c16 : index
        %36 = arith.subi %c16, %row : index
        %rows = arith.minsi %c16, %36 : index
        %37 = arith.subi %c16, %col : index
        %cols = arith.minsi %c16, %37 : index
        %turn_2 = dma.turn : index
        %c_l0_slot = dma.slot %c_l0[%turn_2] : memref<?xf32, "l0c">
        %38 = arith.addi %rows, %c15 : index
        %39 = arith.floordivsi %38, %c16 : index
        %40 = arith.muli %39, %c16 : index
        %41 = arith.floordivsi %col, %c4 : index
        %42 = arith.minsi %41, %c5 : index
        %43 = arith.addi %col, %cols : index
        %44 = arith.subi %43, %c1 : index
        %45 = arith.floordivsi %44, %c4 : index
        %46 = arith.addi %45, %c1 : index
        %47 = arith.subi %46, %c1 : index
        %48 = arith.addi %47, %c2 : index
        %49 = arith.addi %48, %c1 : index
        %image_row = arith.maxsi %42, %c0 : index
        %50 = arith.minsi %49, %c6 : index
        %51 = arith.subi %50, %image_row : index
        %image_rows = arith.maxsi %51, %c1 : index
        %52 = arith.muli %image_row, %c6 : index
        %53 = arith.muli %image_rows, %c6 : index
        %54 = arith.subi %image_row, %42 : index
        %55 = arith.muli %42, %c4 : index
        %56 = arith.subi %col, %55 : index
        %57 = arith.addi %cols, %c15 : index
        %58 = arith.floordivsi %57, %c16 : index
        %59 = arith.muli %58, %c16 : index
        %60 = arith.muli %row, %c144 : index
        %61 = arith.cmpi sle, %rows, %c16 : index
        %62 = arith.muli %40, %c16 : index
        %63 = arith.muli %rows, %c16 : index
        %64 = arith.muli %52, %c16 : index
        %65 = arith.muli %53, %c16 : index
        sync.wait FIX to M event(%c0)
        %66 = arith.floordivsi %40, %c16 : index
        %67 = arith.floordivsi %59, %c16 : index
        %68 = arith.muli %66, %67 : index
        %69 = arith.cmpi slt, %68, %c10 : index
        scf.for %k_tile = %c0 to %c1 step %c1 {
          %k_offset = arith.muli %k_tile, %c1024 : index
          %turn_3 = dma.turn : index
          %70 = arith.subi %c144, %k_offset : index
          %depth = arith.minsi %c1024, %70 : index
          %a_l1_slot = dma.slot %a_l1[%turn_3] : memref<?xf16, "l1">
          %71 = arith.addi %60, %k_offset : index
          %72 = dma.at %filters[%71] : memref<?xf16, "gm">
          %73 = arith.cmpi eq, %depth, %c16 : index
          %74 = arith.andi %73, %0 : i1
          %75 = arith.floordivsi %depth, %c16 : index
          %76 = arith.cmpi sgt, %75, %c0 : index
          %77 = arith.remsi %depth, %c16 : index
          %78 = arith.cmpi sgt, %77, %c0 : index
          %79 = arith.andi %78, %0 : i1
          %80 = arith.muli %75, %c16 : index
          %81 = arith.muli %80, %40 : index
          %82 = arith.subi %depth, %80 : index
          sync.wait MTE1 to MTE2 event(%c0)
          scf.if %61 {
            scf.for %line = %c0 to %rows step %c1 {
              %83 = arith.muli %line, %c144 : index
              %84 = arith.muli %line, %c16 : index
              scf.if %76 {
                %85 = dma.at %72[%83] : memref<?xf16, "gm">
                %86 = dma.at %a_l1_slot[%84] : memref<?xf16, "l1">
                dma.copy %85 to %86 bursts(%75) length(%c16) src_stride(%c16) dst_stride(%62) : memref<?xf16, "gm"> to memref<?xf16, "l1">
              }
              %87 = arith.addi %83, %80 : index
              %88 = arith.addi %81, %84 : index
              scf.if %79 {
                %89 = dma.at %72[%87] : memref<?xf16, "gm">
                %90 = dma.at %a_l1_slot[%88] : memref<?xf16, "l1">
                dma.nd2nz %89 to %90 lines(%c1) length(%82) src_stride(%c16) dst_stride(%40) : memref<?xf16, "gm"> to memref<?xf16, "l1">
              }
            }
            scf.if %78 {
              %91 = dma.at %72[%80] : memref<?xf16, "gm">
              %92 = dma.at %a_l1_slot[%81] : memref<?xf16, "l1">
              dma.nd2nz %91 to %92 lines(%rows) length(%82) src_stride(%c144) dst_stride(%40) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            }
          } else {
            scf.if %74 {
              dma.copy %72 to %a_l1_slot bursts(%c1) length(%63) src_stride(%63) dst_stride(%63) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            } else {
              dma.nd2nz %72 to %a_l1_slot lines(%rows) length(%depth) src_stride(%c144) dst_stride(%40) : memref<?xf16, "gm"> to memref<?xf16, "l1">
            }
          }
          %93 = arith.floordivsi %k_offset, %c144 : index
          %94 = arith.addi %k_offset, %depth : index
          %95 = arith.subi %94, %c1 : index
          %96 = arith.floordivsi %95, %c144 : index
          %97 = arith.addi %96, %c1 : index
          %98 = arith.muli %93, %c16 : index
          %99 = arith.subi %97, %93 : index
          %100 = arith.muli %99, %c16 : index
          %101 = arith.muli %93, %c144 : index
          %102 = arith.subi %k_offset, %101 : index
          %b_l1_slot = dma.slot %b_l1[%turn_3] : memref<?xf16, "l1">
          %103 = arith.muli %98, %c36 : index
          %104 = arith.addi %103, %64 : index
          %105 = dma.at %images[%104] : memref<?xf16, "gm">
          %106 = arith.addi %100, %c15 : index
          %107 = arith.floordivsi %106, %c16 : index
          dma.copy %105 to %b_l1_slot bursts(%107) length(%65) src_stride(%c576) dst_stride(%65) : memref<?xf16, "gm"> to memref<?xf16, "l1">
          sync.set MTE2 to MTE1 event(%c0)
          sync.wait MTE2 to MTE1 event(%c0)
          scf.for %k_slice = %c0 to %depth step %c1024 {
            %108 = arith.subi %depth, %k_slice : index
            %109 = arith.minsi %c1024, %108 : index
            %turn_4 = dma.turn : index
            %a_l0_slot = dma.slot %a_l0[%turn_4] : memref<?xf16, "l0a">
            %110 = arith.muli %k_slice, %40 : index
            %111 = dma.at %a_l1_slot[%110] : memref<?xf16, "l1">
            sync.wait M to MTE1 event(%c0)
            cube.load %111 to %a_l0_slot lines(%rows) depth(%109) src_stride(%40) : memref<?xf16, "l1"> to memref<?xf16, "l0a">
            %b_l0_slot = dma.slot %b_l0[%turn_4] : memref<?xf16, "l0b">
            %112 = arith.addi %102, %k_slice : index
            cube.load_im2col %b_l1_slot to %b_l0_slot first_line(%56) first_k(%112) lines(%cols) depth(%109) window(%image_rows, %c6, %c3, %c3, %c1, %c1, %c1, %c1, %54, %c0, %c4) : memref<?xf16, "l1"> to memref<?xf16, "l0b">
            sync.set MTE1 to M event(%c0)
            %113 = arith.addi %k_tile, %k_slice : index
            %accumulate = arith.minsi %113, %c1 : index
            sync.wait MTE1 to M event(%c0)
            cube.mmad %a_l0_slot, %b_l0_slot into %c_l0_slot m(%40) n(%59) k(%109) accumulate(%accumulate) : memref<?xf16, "l0a">, memref<?xf16, "l0b"> into memref<?xf32, "l0c">
            sync.set M to MTE1 event(%c0)
            scf.if %69 {
              sync.barrier on(M)
            }
          }
          sync.set MTE1 to MTE2 event(%c0)
        } {tile.loop = "k_tiles"}
        sync.set M to FIX event(%c0)
        %114 = arith.muli %row, %c16 : index
        %115 = arith.addi %114, %col : index
        %116 = dma.at %c_gm[%115] : memref<?xf16, "gm">
        sync.wait M to FIX event(%c0)
        cube.fixpipe %c_l0_slot to %116 rows(%rows) cols(%cols) src_stride(%40) dst_stride(%c16) : memref<?xf32, "l0c"> to memref<?xf16, "gm">
        sync.set FIX to M event(%c0)
      } {tile.loop = "tasks"}
      sync.wait MTE1 to MTE2 event(%c0)
      sync.wait M to MTE1 event(%c0)
      sync.wait FIX to M event(%c0)
    }
    func.return
  }
}
