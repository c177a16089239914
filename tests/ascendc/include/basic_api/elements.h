// Element types. Page: 内置数据类型.
#pragma once

#include <type_traits>

#include "../standin/calls.h"

namespace standin {

template <Type type>
struct Float16 {
    Float16() = default;
    template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
    Float16(Number value) : bits(encode(type, value)) {}
    operator float() const { return decode(type, bits); }
    uint16_t bits;
};

// The scalar unit can neither make nor read these.
template <Type type>
struct Opaque {
    uint8_t bits;
};

struct Int4 {
    Int4(int value = 0) : bits(value & 15) {}
    uint8_t bits;
};

template <typename T> struct TypeOf;
template <Type type> using Is = std::integral_constant<Type, type>;
template <Type type> struct TypeOf<Float16<type>> : Is<type> {};
template <Type type> struct TypeOf<Opaque<type>> : Is<type> {};
template <> struct TypeOf<Int4> : Is<Type::I4> {};
template <> struct TypeOf<int8_t> : Is<Type::I8> {};
template <> struct TypeOf<uint8_t> : Is<Type::U8> {};
template <> struct TypeOf<int16_t> : Is<Type::I16> {};
template <> struct TypeOf<uint16_t> : Is<Type::U16> {};
template <> struct TypeOf<int32_t> : Is<Type::I32> {};
template <> struct TypeOf<uint32_t> : Is<Type::U32> {};
template <> struct TypeOf<int64_t> : Is<Type::I64> {};
template <> struct TypeOf<uint64_t> : Is<Type::U64> {};
template <> struct TypeOf<float> : Is<Type::F32> {};
template <typename T> constexpr Type type_of = TypeOf<T>::value;

// A struct holds the padding of an opaque type as a byte.
template <typename T> struct PadTypeOf { using type = T; };
template <Type opaque> struct PadTypeOf<Opaque<opaque>> { using type = uint8_t; };
template <typename T> using PadType = typename PadTypeOf<T>::type;

template <typename T>
uint64_t to_bits(const T& value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

template <typename T>
T from_bits(uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return value;
}

}  // namespace standin

using half = standin::Float16<standin::Type::F16>;
using bfloat16_t = standin::Float16<standin::Type::BF16>;

#if __NPU_ARCH__ == 3510
using hifloat8_t = standin::Opaque<standin::Type::HIF8>;
using fp8_e4m3fn_t = standin::Opaque<standin::Type::E4M3>;
using fp8_e5m2_t = standin::Opaque<standin::Type::E5M2>;
using fp8_e8m0_t = standin::Opaque<standin::Type::E8M0>;
using fp4x2_e2m1_t = standin::Opaque<standin::Type::E2M1>;
using fp4x2_e1m2_t = standin::Opaque<standin::Type::E1M2>;
#endif

namespace AscendC {
using int4b_t = standin::Int4;
}
