// Huawei's enumerations. Only their names are Huawei's: no kernel should depend on their values.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// A leading V means one scale for each column.
enum QuantMode_t {
    NoQuant, F322F16, F322BF16,
    DEQF16, VDEQF16,
    QF322B8_PRE, VQF322B8_PRE,
    REQ8, VREQ8,
    QF322FP8_PRE, VQF322FP8_PRE,
    QF322HIF8_PRE, VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID,
    QS322BF16_PRE, VQS322BF16_PRE,
    QF322F16_PRE, VQF322F16_PRE,
    QF322BF16_PRE, VQF322BF16_PRE,
    QF322F32_PRE, VQF322F32_PRE,
};

namespace AscendC {

enum class TPosition { GM, A1, A2, B1, B2, C1, C2, CO1, VECIN, VECOUT, VECCALC, TSCM, C2PIPE2GM, MAX };
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
enum class RoundMode : uint8_t {
    CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID,
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class ReduceType { SUM, MAX, MIN };
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT };
enum class CacheRwMode { READ, WRITE, RW };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// kernel_event.h lists these pairs, and no others. A value's octal digits are its source and target pipes.
#define STANDIN_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to
#define STANDIN_EVENTS(a, b) STANDIN_EVENT(a, b), STANDIN_EVENT(b, a)
enum class HardEvent : uint8_t {
    STANDIN_EVENTS(S, V), STANDIN_EVENTS(S, MTE2), STANDIN_EVENTS(S, MTE3),
    STANDIN_EVENTS(V, M), STANDIN_EVENTS(V, MTE1), STANDIN_EVENTS(V, MTE2), STANDIN_EVENTS(V, MTE3),
    STANDIN_EVENTS(M, MTE1), STANDIN_EVENTS(M, MTE2), STANDIN_EVENTS(M, FIX),
    STANDIN_EVENTS(MTE1, MTE2), STANDIN_EVENTS(MTE1, MTE3), STANDIN_EVENTS(MTE1, FIX),
    STANDIN_EVENTS(MTE2, MTE3), STANDIN_EVENTS(MTE2, FIX),
    STANDIN_EVENT(V, V), STANDIN_EVENT(M, S),
    STANDIN_EVENT(FIX, S), STANDIN_EVENT(FIX, MTE3), STANDIN_EVENT(FIX, FIX),
};
#undef STANDIN_EVENTS
#undef STANDIN_EVENT

}  // namespace AscendC
