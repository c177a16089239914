// The vector calls that only move bits. Each has a page of its own name.
#include "lanes.h"

namespace standin {
namespace {

constexpr Types movable = {Type::I16, Type::U16, Type::I32, Type::U32, Type::F16, Type::BF16, Type::F32};
constexpr Types narrow = {Type::I8, Type::U8, Type::HIF8, Type::E4M3, Type::E5M2, Type::E8M0};

}  // namespace

void duplicate(const Operand& dst, uint64_t bits, const Repeats& repeats) {
    if (!begin_call("Duplicate", Unit::Vector)) return;
    require_modelled(bits_of(dst.type) > 4, "4-bit types here");
    require_vector_type(dst.type, repeats, movable, narrow);
    const Lanes lanes(repeats, dst.type);
    lanes.issue_map(lanes.dst(dst), [=](int64_t, int64_t) { return bits; });
}

void copy_lanes(const Operand& dst, const Operand& src, const Repeats& repeats) {
    if (!begin_call("Copy", Unit::Vector)) return;
    require_modelled(bits_of(dst.type) > 4, "4-bit types here");
    require_modelled(!this_core().registers.mask_is_count, "Copy's own kind of counter mode");
    require_type("T", dst.type, is_3510() ? movable | narrow : movable);
    require_range("dstRepeatSize", repeats.dst.repeat, 0, 4095);
    require_range("srcRepeatSize", repeats.src0.repeat, 0, 4095);
    const Lanes lanes(repeats, dst.type);
    const Strided x = lanes.src0(src);
    lanes.issue_map(lanes.dst(dst), [=](int64_t repeat, int64_t lane) { return x.get(repeat, lane); });
}

void brcb(const Operand& dst, const Operand& src, int64_t repeats, const AscendC::BrcbRepeatParams& params) {
    if (!begin_call("Brcb", Unit::Vector)) return;
    require_type("T", dst.type, is_3510() ? movable | Types{Type::I8, Type::U8} : movable);
    require_work("repeatTime", repeats);
    require(params.dstBlkStride != 0, "dstBlkStride may not be 0");
    require(dst.offset != src.offset, "dst and src may not be the same memory");
    const Strided to("dst", dst, {params.dstBlkStride, params.dstRepStride});
    const View from("src", src, Memory::UB, block_bytes);
    const int64_t c0 = c0_of(dst.type);
    issue_work(PIPE_V, [=] {
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            for (int64_t lane = 0; lane < 8 * c0; ++lane) to.put(repeat, lane, from.get(0, repeat * 8 + lane / c0));
        }
    });
}

// Page: GatherMask. A count is that of each repeat, however long. Returns how many elements are kept.
uint64_t gather_pattern(const Operand& dst, const Operand& src, int pattern, bool is_counted, int64_t count,
                        const AscendC::GatherMaskParams& p) {
    if (!begin_call("GatherMask", Unit::Vector)) return 0;
    require_type("T", dst.type, is_3510() ? movable | Types{Type::I8, Type::U8} : movable);
    require_range("src1Pattern", pattern, 1, 7);
    if (is_counted) require_range("mask", count, 1, UINT32_MAX);
    set_mask_mode(AscendC::MaskMode::NORMAL);
    const int64_t period = pattern <= 2 ? 2 : pattern <= 6 ? 4 : 1;
    const int64_t first = pattern <= 2 ? pattern - 1 : pattern <= 6 ? pattern - 3 : 0;
    const int64_t kept = ceil_div((is_counted ? count : 8 * c0_of(src.type)) - first, period);
    const View to("dst", dst, Memory::UB, block_bytes);
    const Strided from("src0", src, {p.src0BlockStride, p.src0RepeatStride});
    issue_work(PIPE_V, [=] {
        for (int64_t i = 0; i < p.repeatTimes * kept; ++i) to.put(0, i, from.get(i / kept, first + i % kept * period));
    });
    return p.repeatTimes * kept;
}

// Page: TransDataTo5HD. A repeat reads 16 lines, and writes their columns one after another through the 16 blocks of
// dstList: half a block each for 8-bit types, and two blocks each for 32-bit ones.
void transpose_lines(const Operand* dsts, const Operand* srcs, const AscendC::TransDataTo5HDParams& p) {
    using enum Type;
    if (!begin_call("TransDataTo5HD", Unit::Vector)) return;
    constexpr int lines = 16;
    constexpr Types types = {I8, U8, I16, U16, I32, U32, F16, F32};
    const Type type = dsts[0].type;
    require_type("T", type, is_3510() ? types | Types{BF16} : types);
    std::vector<View> to, from;
    for (int i = 0; i < lines; ++i) {
        to.emplace_back("dstList", dsts[i], Memory::UB, block_bytes);
        from.emplace_back("srcList", srcs[i], Memory::UB, block_bytes);
    }
    const bool is_narrow = bits_of(type) == 8;
    const int64_t per_block = is_narrow ? lines : c0_of(type);
    const int64_t src_half = is_narrow && p.srcHighHalf ? lines : 0, dst_half = is_narrow && p.dstHighHalf ? lines : 0;
    issue_work(PIPE_V, [=] {
        std::vector<uint64_t> columns(lines * per_block);
        for (int64_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
            // A lone repeat has its strides added, as if it were the second.
            const int64_t step = (p.repeatTimes == 1 ? 1 : repeat) * block_bytes;
            for (int64_t i = 0; i < lines * per_block; ++i) {
                columns[i] = from[i % lines].get(step * p.srcRepStride, src_half + i / lines);
            }
            for (int64_t i = 0; i < lines * per_block; ++i) {
                to[i / per_block].put(step * p.dstRepStride, dst_half + i % per_block, columns[i]);
            }
        }
    });
}

}  // namespace standin
