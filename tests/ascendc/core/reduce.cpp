// Pages: ReduceDataBlock, ReduceRepeat.
#include <cmath>

#include "lanes.h"

namespace standin {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

struct Reduced {
    double value;
    int64_t lane;
};

struct Reduction {
    ReduceType kind;
    Type type;
    Lanes lanes;
    Strided source;
    Saturation saturation = {};

    // By a binary tree, with each sum rounded to the elements' type. Of equal extremes, the first wins.
    std::optional<Reduced> over(int64_t repeat, int64_t first, int64_t count) const {
        if (count == 1) {
            if (!lanes.is_active(repeat, first)) return {};
            return Reduced{decode(type, source.get(repeat, first)), first};
        }
        const auto low = over(repeat, first, count / 2), high = over(repeat, first + count / 2, count / 2);
        if (!low || !high) return low ? low : high;
        if (kind == ReduceType::SUM) {
            return Reduced{decode(type, saturation.computed(type, low->value + high->value)), 0};
        }
        const bool is_beaten = kind == ReduceType::MAX ? high->value > low->value : high->value < low->value;
        return is_beaten || std::isnan(high->value) ? high : low;
    }
};

Reduction reduction_of(ReduceType kind, const Operand& dst, const Operand& src, const Repeats& repeats) {
    require_modelled(!is_3510() || !is_integer(src.type), "reductions of integers");
    require_type("src", src.type, {Type::F16, Type::F32});
    require_type("dst", dst.type, {src.type});
    require_range("dstRepStride", repeats.dst.repeat, 0, 65535);
    require_range("srcBlkStride", repeats.src0.block, 0, 65535);
    require_range("srcRepStride", repeats.src0.repeat, 0, 65535);
    const Lanes lanes(repeats, src.type);
    return {kind, src.type, lanes, lanes.src0(src)};
}

}  // namespace

// A block with no active lane is left alone on 2201, and gets the reduction's identity on 3510.
void reduce_blocks(const char* call, ReduceType kind, const Operand& dst, const Operand& src, const Repeats& repeats) {
    if (!begin_call(call, Unit::Vector)) return;
    const Reduction reduction = reduction_of(kind, dst, src, repeats);
    const int64_t c0 = c0_of(src.type), unit = 8 * bits_of(dst.type) / 8;
    const View to("dst", dst, Memory::UB, unit);
    const double identity = kind == ReduceType::SUM ? 0 : kind == ReduceType::MAX ? -INFINITY : INFINITY;
    issue_work(PIPE_V, [=] {
        for (int64_t repeat = 0; repeat < reduction.lanes.times; ++repeat) {
            for (int64_t block = 0; block < 8; ++block) {
                const std::optional<Reduced> result = reduction.over(repeat, block * c0, c0);
                if (!result && !is_3510()) continue;
                to.put(repeat * repeats.dst.repeat * unit, block, encode(dst.type, result ? result->value : identity));
            }
        }
    });
}

// An index is an unsigned integer as wide as the value beside it, or of 32 bits when it stands alone.
void reduce_repeats(const char* call, ReduceType kind, const Operand& dst, const Operand& src, const Repeats& repeats,
                    ReduceOrder order) {
    using enum ReduceOrder;
    if (!begin_call(call, Unit::Vector)) return;
    const Reduction reduction = reduction_of(kind, dst, src, repeats);
    if (kind == ReduceType::SUM) order = ORDER_ONLY_VALUE;
    const int bits = bits_of(dst.type);
    const int64_t unit = order == ORDER_ONLY_VALUE ? bits / 8 : order == ORDER_ONLY_INDEX ? 4 : bits / 4;
    const View to("dst", dst, Memory::UB, unit);
    issue_work(PIPE_V, [=] {
        for (int64_t repeat = 0; repeat < reduction.lanes.times; ++repeat) {
            const std::optional<Reduced> result = reduction.over(repeat, 0, reduction.lanes.width);
            if (!result) continue;
            const uint64_t value = encode(dst.type, result->value), index = result->lane;
            const uint64_t entries[] = {value | index << bits, index | value << bits, value, index};  // By `order`.
            put_bits(to.write(repeat * repeats.dst.repeat * unit, unit), unit * 8, 0, entries[int(order)]);
        }
    });
}

}  // namespace standin
