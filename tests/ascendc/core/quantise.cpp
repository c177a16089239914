#include "quantise.h"

#include <algorithm>
#include <cmath>

namespace standin {
namespace {

struct Conversion {
    Type from;
    Types to;
};

Conversion conversion_of(QuantMode_t mode) {
    using enum Type;
    switch (mode) {
        case F322F16: case QF322F16_PRE: case VQF322F16_PRE: return {F32, {F16}};
        case F322BF16: case QF322BF16_PRE: case VQF322BF16_PRE: return {F32, {BF16}};
        case DEQF16: case VDEQF16: return {I32, {F16}};
        case QF322B8_PRE: case VQF322B8_PRE: return {F32, {I8, U8}};
        case REQ8: case VREQ8: return {I32, {I8, U8}};
        case QF322FP8_PRE: case VQF322FP8_PRE: return {F32, {E4M3}};
        case QF322HIF8_PRE: case VQF322HIF8_PRE: return {F32, {HIF8}};
        case QS322BF16_PRE: case VQS322BF16_PRE: return {I32, {BF16}};
        case QF322F32_PRE: case VQF322F32_PRE: return {F32, {F32}};
        default: fail("the stand-in does not model hybrid rounding, which is random");
    }
}

// The fields of a 64-bit quantisation parameter.
struct Parameter {
    uint64_t bits;

    // The hardware keeps ten bits of the mantissa.
    float scale() const { return decode(Type::F32, bits & 0xffffe000); }
    int shift() const { return (bits >> 32 & 15) + 1; }
    bool shifts() const { return !is_3510() && bits >> 36 & 1; }
    int offset() const { return int64_t(bits << 18) >> 55; }
    bool is_signed() const { return bits >> 46 & 1; }
};

}  // namespace

Quantiser::Quantiser(QuantMode_t mode, Type from, Type to, bool relu) : mode(mode), from(from), to(to), relu(relu) {
    require_type("src", from, {Type::F32, Type::I32});
    require(is_3510() || mode <= VREQ8, "only 3510 has this quantPre");
    const Conversion conversion = mode == NoQuant ? Conversion{from, {from}} : conversion_of(mode);
    if (conversion.from != from || !conversion.to.has(to)) {
        fail("quantPre does not convert %s to %s, and is never inferred", name_of(from), name_of(to));
    }
}

uint64_t Quantiser::operator()(uint32_t sum, uint64_t bits) const {
    double value = decode(from, sum);
    if (relu && value < 0) value = sum = 0;
    if (mode == NoQuant) return sum;
    if (!has_scale()) return saturation.converted(to, value);

    const Parameter parameter{bits};
    const float scale = parameter.scale();
    require(scale == 0 || std::isnormal(scale), "a scale is infinite, NaN, subnormal or unset");
    if (from == Type::I32 && parameter.shifts()) value = std::clamp(int32_t(sum) >> parameter.shift(), -32768, 32767);
    value = float(value) * scale;
    if (!is_integer(to)) return saturation.converted(to, value);
    const double whole = std::rint(std::clamp(value, -256.0, 255.0)) + parameter.offset();
    return encode(parameter.is_signed() ? Type::I8 : Type::U8, whole, RoundMode::CAST_RINT, true);
}

}  // namespace standin
