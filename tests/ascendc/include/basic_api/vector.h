// The vector unit's arithmetic. Each call has a page of its own name. Headers: kernel_operator_vec_*_intf.h.
#pragma once

#include "repeats.h"

namespace AscendC {

// Only some calls take their bits as constants, so these take a mutable array, as Huawei's do.
#define STANDIN_MUTABLE_MASKS(define, ...) define(uint64_t, __VA_ARGS__) define(uint64_t*, __VA_ARGS__)

#define STANDIN_TWO_SOURCES_MASKED(MaskType, Name, Second, Params)                                              \
    template <typename T, bool isSetMask = true>                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const Second& src1, MaskType mask,         \
              uint8_t repeatTime, const Params& params) {                                                       \
        standin::elementwise(standin::Operation::Name, dst.operand, src0.operand, standin::source_of(src1),     \
                             standin::strided(standin::mask_of(isSetMask, mask), repeatTime, params));          \
    }
#define STANDIN_TWO_SOURCES(Name, Second, Params)                                                               \
    template <typename T>                                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const Second& src1, const int32_t& count) { \
        standin::elementwise(standin::Operation::Name, dst.operand, src0.operand, standin::source_of(src1),     \
                             standin::counted(count));                                                          \
    }                                                                                                           \
    STANDIN_MUTABLE_MASKS(STANDIN_TWO_SOURCES_MASKED, Name, Second, Params)
#define STANDIN_BINARY(Name) STANDIN_TWO_SOURCES(Name, LocalTensor<T>, BinaryRepeatParams)
#define STANDIN_WITH_SCALAR(Name) STANDIN_TWO_SOURCES(Name, T, UnaryRepeatParams)

#define STANDIN_UNARY_MASKED(MaskType, Name)                                                            \
    template <typename T, bool isSetMask = true>                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, MaskType mask, uint8_t repeatTime,  \
              const UnaryRepeatParams& params) {                                                        \
        standin::elementwise(standin::Operation::Name, dst.operand, src.operand, {},                    \
                             standin::strided(standin::mask_of(isSetMask, mask), repeatTime, params));  \
    }
#define STANDIN_UNARY(Name)                                                                                    \
    template <typename T>                                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {                    \
        standin::elementwise(standin::Operation::Name, dst.operand, src.operand, {}, standin::counted(count)); \
    }                                                                                                          \
    STANDIN_MUTABLE_MASKS(STANDIN_UNARY_MASKED, Name)

STANDIN_BINARY(Add)
STANDIN_BINARY(Sub)
STANDIN_BINARY(Mul)
STANDIN_BINARY(Div)
STANDIN_BINARY(Max)
STANDIN_BINARY(Min)
STANDIN_BINARY(And)
STANDIN_BINARY(Or)

STANDIN_WITH_SCALAR(Adds)
STANDIN_WITH_SCALAR(Muls)
STANDIN_WITH_SCALAR(Maxs)
STANDIN_WITH_SCALAR(Mins)
STANDIN_WITH_SCALAR(LeakyRelu)
STANDIN_WITH_SCALAR(ShiftLeft)
STANDIN_WITH_SCALAR(ShiftRight)
#if __NPU_ARCH__ == 3510
STANDIN_WITH_SCALAR(Subs)
STANDIN_WITH_SCALAR(Divs)
#endif

STANDIN_UNARY(Abs)
STANDIN_UNARY(Exp)
STANDIN_UNARY(Ln)
STANDIN_UNARY(Sqrt)
STANDIN_UNARY(Rsqrt)
STANDIN_UNARY(Reciprocal)
STANDIN_UNARY(Relu)
STANDIN_UNARY(Not)

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, uint32_t count) {
    standin::cast(dst.operand, src.operand, roundMode, standin::counted(count));
}
#define STANDIN_CAST(MaskType, Name)                                                                           \
    template <typename T, typename U, bool isSetMask = true>                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, MaskType mask, \
              uint8_t repeatTime, const UnaryRepeatParams& params) {                                           \
        standin::cast(dst.operand, src.operand, roundMode,                                                     \
                      standin::strided(standin::mask_of(isSetMask, mask), repeatTime, params));                \
    }
STANDIN_BOTH_MASKS(STANDIN_CAST, Cast)

#define STANDIN_COMPARE_MASKED(MaskType, Name, Second, Params)                                            \
    template <typename T, typename U, bool isSetMask = true>                                              \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const Second& src1, CMPMODE cmpMode, \
              MaskType mask, uint8_t repeatTime, const Params& params) {                                  \
        standin::compare(dst.operand, src0.operand, standin::source_of(src1), cmpMode,                    \
                         standin::strided(standin::mask_of(isSetMask, mask), repeatTime, params));        \
    }
#define STANDIN_COMPARE(Name, Second, Params)                                                                    \
    template <typename T, typename U>                                                                            \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const Second& src1, CMPMODE cmpMode,        \
              uint32_t count) {                                                                                  \
        standin::compare(dst.operand, src0.operand, standin::source_of(src1), cmpMode, standin::counted(count)); \
    }                                                                                                            \
    STANDIN_BOTH_MASKS(STANDIN_COMPARE_MASKED, Name, Second, Params)
STANDIN_COMPARE(Compare, LocalTensor<T>, BinaryRepeatParams)
STANDIN_COMPARE(Compares, T, UnaryRepeatParams)
STANDIN_COMPARE(CompareScalar, T, UnaryRepeatParams)

#define STANDIN_SELECT_MASKED(MaskType, Second)                                                                      \
    template <typename T, typename U, bool isSetMask = true>                                                         \
    void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,                \
                const Second& src1, SELMODE selMode, MaskType mask, uint8_t repeatTime,                              \
                const BinaryRepeatParams& params) {                                                                  \
        standin::select(dst.operand, selMask.operand, src0.operand, standin::source_of(src1), selMode,               \
                        standin::strided(standin::mask_of(true, mask), repeatTime, params));                         \
    }
#define STANDIN_SELECT(Second)                                                                         \
    template <typename T, typename U>                                                                  \
    void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,  \
                const Second& src1, SELMODE selMode, uint32_t count) {                                 \
        standin::select(dst.operand, selMask.operand, src0.operand, standin::source_of(src1), selMode, \
                        standin::counted(count));                                                      \
    }                                                                                                  \
    STANDIN_MUTABLE_MASKS(STANDIN_SELECT_MASKED, Second)
STANDIN_SELECT(LocalTensor<T>)
STANDIN_SELECT(T)

}  // namespace AscendC
