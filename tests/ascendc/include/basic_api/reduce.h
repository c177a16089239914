// Reductions. Pages: ReduceDataBlock, ReduceRepeat. BlockReduce* and WholeReduce* are their older names, in
// kernel_operator_vec_reduce_intf_impl.h, where BlockReduce* takes its repeats before its mask.
#pragma once

#include "repeats.h"

namespace AscendC {

#define STANDIN_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define STANDIN_REPEATS {standin::mask_of(isSetMask, mask), repeatTime, {1, dstRepStride}, {srcBlkStride, srcRepStride}}

#define STANDIN_BLOCK_REDUCE(MaskType, Name, type)                                                                  \
    template <typename T, bool isSetMask = true>                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, MaskType mask,              \
              STANDIN_STRIDES) {                                                                                    \
        standin::reduce_blocks(#Name, ReduceType::type, dst.operand, src.operand, STANDIN_REPEATS);                 \
    }

#define STANDIN_WHOLE_REDUCE(MaskType, Name, type)                                                                  \
    template <typename T, bool isSetMask = true>                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, MaskType mask, int32_t repeatTime,              \
              STANDIN_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                \
        standin::reduce_repeats(#Name, ReduceType::type, dst.operand, src.operand, STANDIN_REPEATS, order);         \
    }

#define STANDIN_REDUCTIONS(MaskType)                                                                                \
    template <ReduceType type, typename T, typename U, bool isSetMask = true>                                       \
    void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, MaskType mask, int32_t repeatTime,   \
                         STANDIN_STRIDES) {                                                                         \
        standin::reduce_blocks("ReduceDataBlock", type, dst.operand, src.operand, STANDIN_REPEATS);                 \
    }                                                                                                               \
    template <ReduceType type, typename T, typename U, bool isSetMask = true>                                       \
    void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, MaskType mask, int32_t repeatTime,      \
                      STANDIN_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                        \
        standin::reduce_repeats("ReduceRepeat", type, dst.operand, src.operand, STANDIN_REPEATS, order);            \
    }                                                                                                               \
    template <typename T, bool isSetMask = true>                                                                    \
    void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, MaskType mask, int32_t repeatTime,    \
                        STANDIN_STRIDES) {                                                                          \
        standin::reduce_repeats("WholeReduceSum", ReduceType::SUM, dst.operand, src.operand, STANDIN_REPEATS, {});  \
    }                                                                                                               \
    STANDIN_WHOLE_REDUCE(MaskType, WholeReduceMax, MAX)                                                             \
    STANDIN_WHOLE_REDUCE(MaskType, WholeReduceMin, MIN)                                                             \
    STANDIN_BLOCK_REDUCE(MaskType, BlockReduceSum, SUM)                                                             \
    STANDIN_BLOCK_REDUCE(MaskType, BlockReduceMax, MAX)                                                             \
    STANDIN_BLOCK_REDUCE(MaskType, BlockReduceMin, MIN)

STANDIN_REDUCTIONS(int32_t)
STANDIN_REDUCTIONS(const uint64_t*)

}  // namespace AscendC
