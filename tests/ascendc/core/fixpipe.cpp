// Stores from L0C. Pages: Fixpipe（L0C到GM数据搬运）and its like for L1 and UB, NZ2NZ, NZ2ND, NZ2DN, F32-Channel-Split,
// Int8-Channel-Merge, L0C-Buffer到UB双目标模式, UnitFlag.
#include <algorithm>

#include "quantise.h"

namespace standin {
namespace {

using AscendC::CO2Layout;

constexpr int64_t panel_columns = 16, sum_line_bytes = 64;
enum Dual { one_core, by_rows, by_columns };

void check_layout(const Operand& dst, const Operand& src, const Store& s) {
    const bool to_gm = dst.memory == Memory::GM;
    require_range("nSize", s.nSize, 0, 4095);
    require(s.dstStride != 0, "dstStride may not be 0");
    require(s.unitFlag == 0 || s.unitFlag == 2 || s.unitFlag == 3, "unitFlag must be 0, 2 or 3");
    require(is_3510() || to_gm || (s.layout == CO2Layout::NZ && bits_of(dst.type) < 32),
            "on 2201, a store to L1 must be NZ, and narrow its sums");
    if (s.isChannelSplit) {
        require(to_gm && s.layout == CO2Layout::NZ && src.type == Type::F32 && dst.type == Type::F32 && !s.unitFlag,
                "isChannelSplit needs float sums stored as NZ float to GM, with no unitFlag");
    }
    // The pages ask for an nSize in multiples of 16 in every layout, but the headers and samples only for NZ.
    switch (s.layout) {
        case CO2Layout::NZ:
            require_multiple("nSize", s.nSize, s.isChannelSplit ? 8 : 16);
            require_multiple("dstStride, in elements,", s.dstStride, c0_of(dst.type));
            break;
        case CO2Layout::ROW_MAJOR:
            if (!is_3510()) require_range("mSize", s.mSize, 0, 8192);
            if (!is_3510() && s.ndNum > 1) require_range("srcNdStride", s.srcNdStride / fractal_lines, 0, 512);
            if (!to_gm) require_multiple("nSize", s.nSize, c0_of(dst.type));
            break;
        case CO2Layout::COLUMN_MAJOR:
            require_range("mSize", s.mSize, 0, 32767);  // The header's limit.
            require_range("srcNzC0Stride", s.srcNzC0Stride, 1, s.unitFlag ? 1 : 65535);
            if (!to_gm) require_multiple("mSize", s.mSize, c0_of(dst.type));
    }
}

void check_dual(const Store& s) {
    require_range("dualDstCtl", s.dualDstCtl, one_core, by_columns);
    if (s.dualDstCtl == one_core) return;
    require(s.layout != CO2Layout::COLUMN_MAJOR && s.quantPre == NoQuant && !s.reluEn,
            "dualDstCtl excludes columns, quantPre and reluEn");
    if (s.dualDstCtl == by_rows) require_multiple("mSize", s.mSize, 2);
    else require_multiple("nSize", s.nSize, 32);
}

// One sink, or with two destinations one for each vector core.
std::vector<Sink> sinks_of(const Operand& dst, const Store& s) {
    if (dst.memory == Memory::GM) return {Sink(dst, Memory::GM, s.layout == CO2Layout::ROW_MAJOR ? 1 : block_bytes)};
    if (dst.memory != Memory::UB) return {Sink(dst, Memory::L1, block_bytes)};
    require(is_3510(), "2201 has no route from L0C to UB");
    check_dual(s);
    const auto ub_of = [&](int64_t core) { return Sink(dst, Memory::UB, block_bytes, partner(false, core)); };
    if (s.dualDstCtl == one_core) return {ub_of(s.subBlockId)};
    return {ub_of(0), ub_of(1)};
}

// Where an element lands in a matrix of `columns`.
int64_t element_at(const Store& s, Type type, int64_t row, int64_t column, int64_t columns) {
    if (s.layout == CO2Layout::ROW_MAJOR) return row * s.dstStride + column;
    if (s.layout == CO2Layout::COLUMN_MAJOR) return column * s.dstStride + row;
    // Panels of 8-bit elements merge in pairs, but for an odd one at the end.
    const int64_t width = s.isChannelSplit ? 8 : std::max(panel_columns, c0_of(type));
    const int64_t panel = column / width;
    return panel * s.dstStride + row * std::min(width, columns - panel * width) + column % width;
}

int64_t line_at(const Store& s, int64_t matrix, int64_t row, int64_t column) {
    return matrix * s.srcNdStride + column / panel_columns * s.srcStride + row * s.srcNzC0Stride;
}

// Those of whole fractals, since the rows that complete the last one are read and dropped.
std::vector<UnitFlag*> unit_flags_of(const Operand& src, const Store& s) {
    std::vector<UnitFlag*> flags;
    for (int64_t matrix = 0; matrix < s.ndNum; ++matrix) {
        for (int64_t column = 0; column < s.nSize; column += panel_columns) {
            for (int64_t row = 0; row < round_up(s.mSize, fractal_lines); row += 8) {
                const int64_t address = src.offset + line_at(s, matrix, row, column) * sum_line_bytes;
                require(address < size_of(Memory::L0C), "src reaches past the end of L0C");
                flags.push_back(&this_core().unit_flags[address / 512]);
            }
        }
    }
    return flags;
}

void issue_store(const Operand& dst, const Operand& src, const Operand* scales_in_l1, const Store& s) {
    const Quantiser quantise(s.quantPre, src.type, dst.type, s.reluEn);
    if (!s.nSize || !s.mSize || !s.ndNum) return;
    check_layout(dst, src, s);
    const std::vector<Sink> sinks = sinks_of(dst, s);
    const View sums("src", src, Memory::L0C, sum_line_bytes);
    std::optional<View> scales;
    if (scales_in_l1) {
        require(quantise.has_scale_for_each_column(), "with cbufWorkspace, quantPre must be a mode that starts with V");
        scales = View("cbufWorkspace", *scales_in_l1, Memory::L1, block_bytes);
    } else if (quantise.has_scale_for_each_column()) {
        const std::optional<Operand>& table = this_core().registers.fixpipe_scales;
        require(table.has_value(), "this quantPre needs cbufWorkspace, or SetFixPipeConfig first");
        scales = View("the scales", *table, Memory::Fixpipe, 128);
    }

    const int64_t rows = s.mSize / (sinks.size() == 2 && s.dualDstCtl == by_rows ? 2 : 1);
    const int64_t columns = s.nSize / (sinks.size() == 2 && s.dualDstCtl == by_columns ? 2 : 1);
    const int64_t size = bits_of(dst.type) / 8;
    const auto work = [=] {
        std::vector<uint64_t> parameters(s.nSize, s.deqScalar);
        for (int64_t column = 0; scales && column < s.nSize; ++column) parameters[column] = scales->get(0, column);
        for (int64_t matrix = 0; matrix < s.ndNum; ++matrix) {
            for (int64_t row = 0; row < s.mSize; ++row) {
                for (int64_t column = 0; column < s.nSize; ++column) {
                    const int64_t line = line_at(s, matrix, row, column) * sum_line_bytes;
                    const uint64_t bits = quantise(sums.get(line, column % panel_columns), parameters[column]);
                    const int64_t element = element_at(s, dst.type, row % rows, column % columns, columns);
                    sinks[row >= rows || column >= columns].store((matrix * s.dstNdStride + element) * size,
                                                                  reinterpret_cast<const uint8_t*>(&bits), size);
                }
            }
        }
    };
    if (!s.unitFlag) return issue_work(PIPE_FIX, work);
    const std::vector<UnitFlag*> flags = unit_flags_of(src, s);
    const auto is_readable = [](const UnitFlag* flag) { return *flag == UnitFlag::Readable; };
    issue(PIPE_FIX, {
        .can_start = [=] { return std::ranges::all_of(flags, is_readable); },
        .start = [=] {
            work();
            for (UnitFlag* flag : flags) *flag = s.unitFlag == 3 ? UnitFlag::Writable : UnitFlag::Readable;
        },
    });
}

// The headers pass scales from L1 through the start of the Fixpipe buffer, so what a kernel kept there is lost.
void overwrite_fixpipe_buffer(int64_t columns) {
    const View buffer = view_of("the scales", Memory::Fixpipe, Type::U64, 0);
    const int64_t bytes = std::min(round_up(columns * 8, 128), size_of(Memory::Fixpipe));
    issue_work(PIPE_FIX, [=] { std::memset(buffer.write(0, bytes), poison, bytes); });
    this_core().registers.fixpipe_scales.reset();
}

}  // namespace

void fixpipe(const Operand& dst, const Operand& src, const Operand* scales_in_l1, const Store& store) {
    if (!begin_call("Fixpipe", Unit::Cube)) return;
    require(!is_3510() || store.isToUB == (dst.memory == Memory::UB), "config.isToUB must say whether dst is in UB");
    if (scales_in_l1) overwrite_fixpipe_buffer(store.nSize);
    // The headers put a barrier before every store, but for 2201's plain one to L1.
    if (is_3510() || dst.memory == Memory::GM || scales_in_l1) issue_barrier(PIPE_FIX);
    issue_store(dst, src, scales_in_l1, store);
}

// Pages: DataCopy（L0C到GM数据搬运）, DataCopy（L0C到L1数据搬运）. This has no barrier, and takes the rest from registers.
void copy_from_l0c(const Operand& dst, const Operand& src, const AscendC::DataCopyCO12DstParams& p) {
    if (!begin_call("DataCopy with DataCopyCO12DstParams", Unit::Cube)) return;
    const Registers& registers = this_core().registers;
    require(p.quantPre <= VREQ8, "only Fixpipe has this quantPre");
    require_range("reluPre", p.reluPre, 0, 1);
    require_modelled(dst.memory != Memory::UB, "this store to UB");
    Store store{p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, p.nSize, p.mSize, p.srcStride,
                p.dstStride * (p.nz2ndEn ? 1 : c0_of(dst.type)), p.quantPre,
                registers.fixpipe_scale.value_or(UINT64_MAX), p.reluPre == 1, p.unitFlag, p.channelSplit};
    if (p.nz2ndEn) {
        require(registers.fixpipe_matrices.has_value(), "with nz2ndEn, SetFixpipeNz2ndFlag must come first");
        store.ndNum = registers.fixpipe_matrices->ndNum;
        store.srcNdStride = registers.fixpipe_matrices->srcNdStride * (is_3510() ? 1 : fractal_lines);
        store.dstNdStride = registers.fixpipe_matrices->dstNdStride;
    }
    issue_store(dst, src, nullptr, store);
}

}  // namespace standin
