// The vector calls that only move bits.
#pragma once

#include "repeats.h"

namespace AscendC {

// Page: Duplicate.
template <typename T>
void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, const int32_t& count) {
    standin::duplicate(dst.operand, standin::to_bits(scalarValue), standin::counted(count));
}
#define STANDIN_DUPLICATE(MaskType)                                                                               \
    template <typename T, bool isSetMask = true>                                                                  \
    void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, MaskType mask, uint8_t repeatTime,            \
                   uint16_t dstBlockStride, uint8_t dstRepeatStride) {                                            \
        standin::duplicate(dst.operand, standin::to_bits(scalarValue),                                            \
                           {standin::mask_of(isSetMask, mask), repeatTime, {dstBlockStride, dstRepeatStride}});   \
    }
STANDIN_DUPLICATE(uint64_t)
STANDIN_DUPLICATE(uint64_t*)

// Page: Copy（UBToUB掩码式高维数据搬运）.
#define STANDIN_COPY(MaskType, Name)                                                                          \
    template <typename T, bool isSetMask = true>                                                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, MaskType mask, uint8_t repeatTime,        \
              const CopyRepeatParams& p) {                                                                    \
        standin::copy_lanes(dst.operand, src.operand,                                                         \
                            {standin::mask_of(isSetMask, mask), repeatTime, {p.dstStride, p.dstRepeatSize},   \
                             {p.srcStride, p.srcRepeatSize}});                                                \
    }
STANDIN_BOTH_MASKS(STANDIN_COPY, Copy)

#if __NPU_ARCH__ == 3510
// Page: Copy（UBToUB连续数据搬运）.
template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    standin::copy_lanes(dst.operand, src.operand, standin::counted(count));
}
#endif

// Page: Brcb.
template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime, const BrcbRepeatParams& params) {
    standin::brcb(dst.operand, src.operand, repeatTime, params);
}

// Page: GatherMask, with its fixed patterns.
template <typename T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt = standin::gather_pattern(dst.operand, src0.operand, src1Pattern, reduceMode, mask, params);
}

// Page: TransDataTo5HD.
constexpr int NCHW_CONV_ADDR_LIST_SIZE = 16;
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params) {
    standin::Operand dsts[NCHW_CONV_ADDR_LIST_SIZE], srcs[NCHW_CONV_ADDR_LIST_SIZE];
    for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        dsts[i] = dstList[i].operand;
        srcs[i] = srcList[i].operand;
    }
    standin::transpose_lines(dsts, srcs, params);
}
template <typename T>
void TransDataTo5HD(uint64_t dstList[NCHW_CONV_ADDR_LIST_SIZE], uint64_t srcList[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& params) {
    LocalTensor<T> dsts[NCHW_CONV_ADDR_LIST_SIZE], srcs[NCHW_CONV_ADDR_LIST_SIZE];
    for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        dsts[i].operand = standin::rest_of_ub(standin::type_of<T>, dstList[i]);
        srcs[i].operand = standin::rest_of_ub(standin::type_of<T>, srcList[i]);
    }
    TransDataTo5HD(dsts, srcs, params);
}

}  // namespace AscendC
