// The three ways to say which elements a vector call covers. Pages: 连续计算, 高维切分, 掩码.
#pragma once

#include "tensors.h"

namespace standin {

inline Repeats counted(int64_t count) { return {{Mask::Count, uint64_t(count)}}; }

inline Mask mask_of(bool isSetMask, uint64_t lanes) { return {isSetMask ? Mask::Leading : Mask::Register, lanes}; }
inline Mask mask_of(bool isSetMask, const uint64_t* bits) {
    return isSetMask ? Mask{Mask::Bits, bits[0], bits[1]} : Mask{Mask::Register};
}

inline Repeats strided(Mask mask, int64_t times, const AscendC::UnaryRepeatParams& p) {
    return {mask, times, {p.dstBlkStride, p.dstRepStride}, {p.srcBlkStride, p.srcRepStride}};
}
inline Repeats strided(Mask mask, int64_t times, const AscendC::BinaryRepeatParams& p) {
    return {mask, times, {p.dstBlkStride, p.dstRepStride}, {p.src0BlkStride, p.src0RepStride},
            {p.src1BlkStride, p.src1RepStride}};
}

template <typename T> Source source_of(const AscendC::LocalTensor<T>& tensor) { return {&tensor.operand}; }
template <typename T> Source source_of(const T& scalar) { return {nullptr, to_bits(scalar)}; }

}  // namespace standin

// Defines a call twice: with a number of leading lanes, and with a bit for each lane.
#define STANDIN_BOTH_MASKS(define, ...) define(uint64_t, __VA_ARGS__) define(const uint64_t*, __VA_ARGS__)
