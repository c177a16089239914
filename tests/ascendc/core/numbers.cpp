// Bits to values and back. Pages: 内置数据类型, precision_conversion.
#include "numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace standin {
namespace {

// A sign, an exponent and a mantissa, with subnormals. The codes are those of the positive values.
struct Format {
    int mantissa, bias;
    uint32_t largest, overflow, nan;
};

Format format_of(Type type) {
    switch (type) {
        case Type::F16: return {10, 15, 0x7bff, 0x7c00, 0x7fff};
        case Type::BF16: return {7, 127, 0x7f7f, 0x7f80, 0x7fff};
        case Type::E5M2: return {2, 15, 0x7b, 0x7c, 0x7f};
        case Type::E4M3: return {3, 7, 0x7e, 0x7f, 0x7f};
        case Type::E2M1: return {1, 1, 7, 7, 0};
        case Type::E1M2: return {2, 1, 7, 7, 0};
        default: return {23, 127, 0x7f7fffff, 0x7f800000, 0x7fffffff};
    }
}

double decode_float(Type type, uint32_t bits) {
    const Format format = format_of(type);
    const uint32_t sign = 1u << (bits_of(type) - 1), code = bits & (sign - 1);
    const int exponent = code >> format.mantissa, hidden = exponent ? 1 << format.mantissa : 0;
    double size = std::ldexp(hidden + code % (1 << format.mantissa),
                             std::max(exponent, 1) - format.bias - format.mantissa);
    if (code > format.largest) size = code == format.overflow && code != format.nan ? INFINITY : NAN;
    return bits & sign ? -size : size;
}

uint32_t encode_float(Type type, double value, RoundMode mode, bool saturate) {
    const Format format = format_of(type);
    if (std::isnan(value)) return saturate ? 0 : format.nan;
    const uint32_t sign = uint32_t(std::signbit(value)) << (bits_of(type) - 1);
    if (std::isinf(value)) return sign | (saturate ? format.largest : format.overflow);
    const int exponent = std::max(std::ilogb(value), 1 - format.bias);
    const double steps = std::abs(round_by(mode, std::ldexp(value, format.mantissa - exponent)));
    const int64_t code = (int64_t(exponent + format.bias - 1) << format.mantissa) + int64_t(steps);
    if (code <= format.largest) return sign | code;
    const bool rounds_inwards = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                                mode == (sign ? RoundMode::CAST_CEIL : RoundMode::CAST_FLOOR);
    return sign | (saturate || rounds_inwards ? format.largest : format.overflow);
}

constexpr uint8_t hif8_nan = 0x80, hif8_infinity = 0x6f, hif8_largest = 0x6e;

// A prefix says how many bits the exponent has. That has a sign, and a hidden leading one. Infinity is left as the
// finite value that its fields spell.
double hif8_size(uint8_t code) {
    if (code < 8) return code ? std::ldexp(1, code - 23) : 0;
    const int exponent_bits = code >= 0x20 ? (code >> 5) + 1 : code >> 4;
    const int mantissa_bits = std::min(3, 5 - exponent_bits);
    int exponent = 0;
    if (exponent_bits) {
        const int top = 1 << (exponent_bits - 1), field = code >> mantissa_bits;
        exponent = (field & top ? -1 : 1) * (top + field % top);
    }
    return std::ldexp((1 << mantissa_bits) + code % (1 << mantissa_bits), exponent - mantissa_bits);
}

double decode_hif8(uint8_t bits) {
    if (bits == hif8_nan) return NAN;
    const double size = (bits & 0x7f) == hif8_infinity ? INFINITY : hif8_size(bits & 0x7f);
    return bits & 0x80 ? -size : size;
}

// To the nearest, with ties away from zero.
uint8_t encode_hif8(double value, bool saturate) {
    if (std::isnan(value)) return saturate ? 0 : hif8_nan;
    static const std::vector<uint8_t> ascending = [] {
        std::vector<uint8_t> codes;
        for (int code = 0; code < 128; ++code) codes.push_back(code);
        std::sort(codes.begin(), codes.end(), [](uint8_t a, uint8_t b) { return hif8_size(a) < hif8_size(b); });
        return codes;
    }();
    const double size = std::abs(value);
    const auto above = std::partition_point(ascending.begin() + 1, ascending.end() - 1,
                                            [&](uint8_t code) { return hif8_size(code) < size; });
    uint8_t code = 2 * size >= hif8_size(above[-1]) + hif8_size(*above) ? *above : above[-1];
    if (saturate && code == hif8_infinity) code = hif8_largest;
    return code && value < 0 ? code | 0x80 : code;
}

bool is_signed(Type type) {
    return type == Type::I4 || type == Type::I8 || type == Type::I16 || type == Type::I32 || type == Type::I64;
}

uint64_t encode_integer(Type type, double value, RoundMode mode, bool saturate) {
    if (std::isnan(value)) return 0;
    const int bits = saturate ? bits_of(type) - is_signed(type) : 63;
    const double bound = std::ldexp(1, bits), whole = round_by(mode, value);
    if (whole >= bound) return UINT64_MAX >> (64 - bits);
    return int64_t(std::max(whole, saturate && !is_signed(type) ? 0 : -bound));
}

}  // namespace

const char* name_of(Type type) {
    static const char* const names[] = {
        "int4b_t", "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "half",
        "bfloat16_t", "float", "hifloat8_t", "fp8_e4m3fn_t", "fp8_e5m2_t", "fp8_e8m0_t", "fp4x2_e2m1_t", "fp4x2_e1m2_t",
    };
    return names[int(type)];
}

double round_by(RoundMode mode, double value) {
    switch (mode) {
        case RoundMode::CAST_FLOOR: return std::floor(value);
        case RoundMode::CAST_CEIL: return std::ceil(value);
        case RoundMode::CAST_ROUND: return std::round(value);
        case RoundMode::CAST_TRUNC: return std::trunc(value);
        case RoundMode::CAST_ODD: return std::fmod(std::floor(value), 2) ? std::floor(value) : std::ceil(value);
        default: return std::rint(value);
    }
}

const float* values_of(Type type) {
    static std::vector<float> tables[int(Type::E1M2) + 1];
    std::vector<float>& table = tables[int(type)];
    for (int bits = table.size(); bits < 1 << bits_of(type); ++bits) table.push_back(decode(type, bits));
    return table.data();
}

double decode(Type type, uint64_t bits) {
    if (type == Type::F32) return std::bit_cast<float>(uint32_t(bits));
    if (type == Type::HIF8) return decode_hif8(bits);
    if (type == Type::E8M0) return bits == 0xff ? NAN : std::ldexp(1, int(bits) - 127);
    if (!is_integer(type)) return decode_float(type, bits);
    const int spare = 64 - bits_of(type);
    return is_signed(type) ? double(int64_t(bits << spare) >> spare) : double(bits << spare >> spare);
}

uint64_t encode(Type type, double value, RoundMode mode, bool saturate) {
    if (type == Type::F32 && mode == RoundMode::CAST_RINT && std::isfinite(float(value))) {
        return std::bit_cast<uint32_t>(float(value));
    }
    if (type == Type::HIF8) return encode_hif8(value, saturate);
    return is_integer(type) ? encode_integer(type, value, mode, saturate) : encode_float(type, value, mode, saturate);
}

}  // namespace standin
