// DataCopy, DataCopyPad and Fill.
#include <algorithm>

#include "results.h"

namespace standin {
namespace {

struct Route {
    Unit unit;
    pipe_t pipe;
    int64_t dst_alignment = block_bytes;
    int64_t length_unit = block_bytes;
};

// Pages: 数据通路, and each route's own.
Route route_between(Memory dst, Memory src) {
    using enum Memory;
    if (src == GM && dst == UB) return {Unit::Vector, PIPE_MTE2};
    if (src == GM && dst == L1) return {Unit::Cube, PIPE_MTE2};
    if (src == UB && dst == GM) return {Unit::Vector, PIPE_MTE3, 1};
    if (src == UB && dst == UB) return {Unit::Vector, PIPE_V};
    if (src == UB && dst == L1 && is_3510()) return {Unit::Vector, PIPE_MTE3};
    if (src == L1 && dst == GM && !is_3510()) return {Unit::Cube, PIPE_MTE3, 1};
    if (src == L1 && dst == Bias) return {Unit::Cube, PIPE_MTE1, 64, is_3510() ? 32 : 64};
    // The page counts 64 bytes on 3510, but there DataCopyL12FBImpl doubles blockLen, as data_copy_l0c2gm expects.
    if (src == L1 && dst == Fixpipe) return {Unit::Cube, PIPE_FIX, 128, 128};
    fail("%d has no route from %s to %s", kernel().architecture, name_of(src), name_of(dst));
}

// Page: DataCopy（L1ToBiasTable-Buffer数据搬运）. The table holds 32-bit values, so 16-bit ones are widened.
void copy_to_bias_table(const Operand& dst, const Operand& src, const Route& route, int64_t length) {
    using enum Type;
    require_type("src", src.type, is_3510() ? Types{F16, BF16, I32, F32} : Types{F16, I32, F32});
    require_type("dst", dst.type, {src.type == I32 ? I32 : F32});
    if (is_3510()) require_multiple("blockLen", length, 2);
    const View to("dst", dst, Memory::Bias, route.dst_alignment), from("src", src, Memory::L1, block_bytes);
    issue_work(route.pipe, [=] {
        for (int64_t i = 0; i < length * route.length_unit * 8 / bits_of(src.type); ++i) {
            const uint64_t bits = from.get(0, i);
            to.put(0, i, src.type == dst.type ? bits : encode(F32, decode(src.type, bits)));
        }
    });
}

void check_runs(Type type, const ByteRuns& runs) {
    require(bits_of(type) >= 8, "T may not be a 4-bit type");
    require_range("blockCount", runs.blockCount, 0, 4095);
    require_range("blockLen", runs.blockLen, 0, 2097151);
    require_multiple("blockLen", runs.blockLen, bits_of(type) / 8);
}

int64_t largest_gm_gap() { return is_3510() ? (int64_t(1) << 40) - 1 : UINT32_MAX; }
int64_t largest_ub_gap() { return is_3510() ? UINT16_MAX : UINT32_MAX; }

}  // namespace

void copy_blocks(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params) {
    begin_call("DataCopy", Unit::Any);
    const Route route = route_between(dst.memory, src.memory);
    if (!begin_call("DataCopy", route.unit)) return;
    const bool is_ub_to_l1 = src.memory == Memory::UB && dst.memory == Memory::L1;
    require_range("blockCount", params.blockCount, is_ub_to_l1, 4095);
    require_range("blockLen", params.blockLen, is_ub_to_l1, 65535);
    if (!params.blockCount || !params.blockLen) return;
    if (dst.memory == Memory::Bias || dst.memory == Memory::Fixpipe) {
        require_modelled(params.blockCount == 1, "several runs to a table, whose gaps the pages describe in two ways");
    }
    if (dst.memory == Memory::Bias) return copy_to_bias_table(dst, src, route, params.blockLen);
    if (dst.memory == Memory::Fixpipe) require_type("src", src.type, {Type::U64});
    require_type("dst", dst.type, {src.type});
    if (is_ub_to_l1 && kernel().vectors == 2) {
        require(kernel().has_ssbuf, "UB to L1 in __mix__(1, 2) needs -DENABLE_CV_COMM_VIA_SSBUF=true");
    }
    const Sink to(dst, dst.memory, route.dst_alignment, is_ub_to_l1 ? partner(true, 0) : this_core());
    const View from("src", src, src.memory, src.memory == Memory::GM ? 1 : block_bytes);
    const int64_t bytes = params.blockLen * route.length_unit;
    issue_work(route.pipe, [=] {
        for (int64_t run = 0; run < params.blockCount; ++run) {
            to.store(run * (bytes + params.dstGap * block_bytes),
                     from.read(run * (bytes + params.srcGap * block_bytes), bytes), bytes);
        }
    });
}

// A count that is not whole blocks is rounded down.
void copy_count(const Operand& dst, const Operand& src, int64_t count) {
    begin_call("DataCopy", Unit::Any);
    const int64_t length = count * bits_of(src.type) / 8 / route_between(dst.memory, src.memory).length_unit;
    require_range("count, in blocks,", length, 0, 65535);
    copy_blocks(dst, src, {1, uint16_t(length), 0, 0});
}

// Page: DataCopyPad（GMToUB非对齐数据搬运）. A run is written up to the end of its last block.
void copy_pad_in(const Operand& dst, const Operand& src, const ByteRuns& runs, const Padding& padding) {
    if (!begin_call("DataCopyPad", Unit::Vector)) return;
    check_runs(src.type, runs);
    require_range("srcStride", runs.srcStride, is_3510() ? -runs.blockLen : 0, largest_gm_gap());
    require_range("dstStride", runs.dstStride, 0, largest_ub_gap());
    require_range("leftPadding", padding.leftPadding, 0, c0_of(src.type));
    require_range("rightPadding", padding.rightPadding, 0, c0_of(src.type));
    if (!runs.blockCount || !runs.blockLen) return;
    const View to("dst", dst, Memory::UB, block_bytes), from("src", src, Memory::GM, 1);
    const int bits = bits_of(src.type);
    const int64_t left = padding.leftPadding * bits / 8, right = padding.rightPadding * bits / 8;
    const int64_t written = round_up(left + runs.blockLen + right, block_bytes);
    const std::optional<uint64_t> preset = padding.isPad ? std::nullopt : this_core().registers.copy_padding;
    issue_work(PIPE_MTE2, [=] {
        for (int64_t run = 0; run < runs.blockCount; ++run) {
            const uint8_t* source = from.read(run * (runs.blockLen + runs.srcStride), runs.blockLen);
            uint8_t* target = to.write(run * (written + runs.dstStride * block_bytes), written);
            uint64_t filler = padding.isPad ? padding.paddingValue : UINT64_MAX;
            if (preset) filler = *preset;
            else if (!left && !right) filler = get_bits(source, bits, 0);
            for (int64_t i = 0; i < padding.leftPadding; ++i) put_bits(target, bits, i, filler);
            std::memcpy(target + left, source, runs.blockLen);
            for (int64_t i = (left + runs.blockLen) * 8 / bits; i < written * 8 / bits; ++i) {
                put_bits(target, bits, i, filler);
            }
        }
    });
}

// Page: DataCopyPad（UBToGM非对齐数据搬运）.
void copy_pad_out(const Operand& dst, const Operand& src, const ByteRuns& runs) {
    if (!begin_call("DataCopyPad", Unit::Vector)) return;
    check_runs(src.type, runs);
    require_range("srcStride", runs.srcStride, 0, largest_ub_gap());
    require_range("dstStride", runs.dstStride, 0, largest_gm_gap());
    if (!runs.blockCount || !runs.blockLen) return;
    const Sink to(dst, Memory::GM, 1);
    const View from("src", src, Memory::UB, block_bytes);
    const int64_t pitch = round_up(runs.blockLen, block_bytes) + runs.srcStride * block_bytes;
    issue_work(PIPE_MTE3, [=] {
        for (int64_t run = 0; run < runs.blockCount; ++run) {
            to.store(run * (runs.blockLen + runs.dstStride), from.read(run * pitch, runs.blockLen), runs.blockLen);
        }
    });
}

// Pages: DataCopy（GMToL1随路转换-ND2NZ搬运）, and its like for DN2NZ. Zeros complete a line's last block.
void copy_to_nz(const Operand& dst, const Operand& src, const ToNz& p) {
    begin_call("DataCopy", Unit::Any);
    require_modelled(dst.memory != Memory::UB, "ND to NZ into UB");
    if (!begin_call(p.from_columns ? "DataCopy with Dn2NzParams" : "DataCopy with Nd2NzParams", Unit::Cube)) return;
    require(bits_of(src.type) < 64, "T may not be a 64-bit type");
    const int64_t size = std::max(bits_of(src.type) / 8, 1);  // The 4-bit types are counted in bytes.
    const int64_t largest_stride = p.from_columns ? largest_gm_gap() : 65535;
    require_range("ndNum", p.ndNum, 0, 4095);
    require_range("nValue", p.nValue, 0, 16384);
    require_range("dValue", p.dValue, 0, p.from_columns ? 2097151 : 65535);
    if (!p.ndNum || !p.nValue || !p.dValue) return;
    require_range("srcNdMatrixStride", p.srcNdMatrixStride, 0, largest_stride);
    require_range("srcDValue", p.srcDValue, 1, largest_stride);
    require_range("dstNzC0Stride", p.dstNzC0Stride, 1, 16384);
    require_range("dstNzNStride", p.dstNzNStride, 1, 16384);
    require_range("dstNzMatrixStride", p.dstNzMatrixStride, 0, 16384);
    if (p.ndNum > 1) require_multiple("dstNzMatrixStride", p.dstNzMatrixStride, block_bytes / size);
    const View to("dst", dst, Memory::L1, block_bytes), from("src", src, Memory::GM, 1);
    issue_work(PIPE_MTE2, [=] {
        std::vector<uint8_t> line(round_up(p.dValue * size, block_bytes));
        for (int64_t matrix = 0; matrix < p.ndNum; ++matrix) {
            const int64_t first = matrix * p.srcNdMatrixStride;
            for (int64_t n = 0; n < p.nValue; ++n) {
                if (p.from_columns) {
                    for (int64_t d = 0; d < p.dValue; ++d) {
                        std::memcpy(&line[d * size], from.read((first + d * p.srcDValue + n) * size, size), size);
                    }
                } else {
                    const int64_t bytes = p.dValue * size;
                    std::memcpy(line.data(), from.read((first + n * p.srcDValue) * size, bytes), bytes);
                }
                for (int64_t block = 0; block < std::ssize(line) / block_bytes; ++block) {
                    const int64_t offset = matrix * p.dstNzMatrixStride * size +
                                           (block * p.dstNzC0Stride + n * p.dstNzNStride) * block_bytes;
                    std::memcpy(to.write(offset, block_bytes), &line[block * block_bytes], block_bytes);
                }
            }
        }
    });
}

// Page: Fill.
void fill(const Operand& dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t bits) {
    using enum Type;
    if (!begin_call("Fill", Unit::Cube)) return;
    require_type("T", dst.type, {I16, U16, I32, U32, F16, BF16, F32});
    require_range("repeatTimes", repeats, 0, 32767);
    require_range("blockNum", blocks, 0, 32767);
    require_range("dstGap", gap, 0, 32767);
    const bool is_l0 = !is_3510() && (dst.memory == Memory::L0A || dst.memory == Memory::L0B);
    const int64_t unit = is_l0 ? fractal_bytes : block_bytes;
    const View to("dst", dst, is_l0 ? dst.memory : Memory::L1, unit);
    issue_work(is_l0 ? PIPE_MTE1 : PIPE_MTE2, [=] {
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            for (int64_t i = 0; i < blocks * unit * 8 / bits_of(dst.type); ++i) {
                to.put(repeat * (blocks + gap) * unit, i, bits);
            }
        }
    });
}

}  // namespace standin
