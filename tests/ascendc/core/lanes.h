// The elements that a vector call covers: repeats of 256 bytes, under a mask. Pages: 连续计算, 高维切分, 掩码.
#pragma once

#include "results.h"

namespace standin {

// An operand in UB, addressed by repeat and lane.
class Strided {
public:
    Strided(const char* name, const Operand& operand, Strides strides)
        : view(name, operand, Memory::UB, block_bytes), strides(strides), c0(c0_of(operand.type)) {}
    explicit Strided(uint64_t scalar) : scalar(scalar) {}

    uint64_t get(int64_t repeat, int64_t lane) const {
        return scalar ? *scalar : view.get(block_at(repeat, lane), lane % c0);
    }
    void put(int64_t repeat, int64_t lane, uint64_t bits) const { view.put(block_at(repeat, lane), lane % c0, bits); }

private:
    int64_t block_at(int64_t repeat, int64_t lane) const {
        return (repeat * strides.repeat + lane / c0 * strides.block) * block_bytes;
    }

    std::optional<uint64_t> scalar;
    View view;
    Strides strides;
    int c0 = 1;
};

class Lanes {
public:
    // `widest` is the call's widest element type. This reads and writes the mask register, as the call does.
    Lanes(const Repeats& repeats, Type widest);

    bool is_active(int64_t repeat, int64_t lane) const {
        return count ? repeat * width + lane < *count : mask[lane / 64] >> lane % 64 & 1;
    }

    Strided dst(const Operand& operand) const;
    Strided src0(const Operand& operand) const { return {"src0", operand, strides_of(operand, given.src0)}; }
    Strided src1(Source source) const {
        return source.tensor ? Strided("src1", *source.tensor, strides_of(*source.tensor, given.src1))
                             : Strided(source.scalar);
    }

    // Queues the writing of `value(repeat, lane)` to each active lane. A repeat reads all before it writes any.
    void issue_map(const Strided& dst, std::function<uint64_t(int64_t, int64_t)> value) const;

    int64_t width, times;

private:
    Strides strides_of(const Operand& operand, Strides strides) const {
        return given.mask.kind == Mask::Count ? Strides{1, width / c0_of(operand.type)} : strides;
    }

    Repeats given;
    std::optional<int64_t> count;
    uint64_t mask[4] = {};
};

// On 3510, most calls take 8-bit types only with a count.
void require_vector_type(Type type, const Repeats& repeats, Types on_2201, Types added_on_3510);

// 3510 emulates these calls, and does not promise that an empty one does nothing.
void require_work(const char* field, int64_t amount);

}  // namespace standin
