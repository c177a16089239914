#include "results.h"

#include <cmath>

namespace standin {

uint64_t Saturation::computed(Type type, double value) const {
    const bool is_affected = type == Type::F16 || (type == Type::BF16 && !is_3510());
    const bool saturates = is_integer(type) ? of_integers() : is_affected && of_floats();
    return encode(type, value, is_integer(type) ? RoundMode::CAST_TRUNC : RoundMode::CAST_RINT, saturates);
}

uint64_t Saturation::converted(Type type, double value, RoundMode mode) const {
    if (is_integer(type)) return encode(type, value, mode, !has(Registers::no_cast_saturation));
    const bool keeps_nan = is_fp8(type) && has(Registers::fp8_keeps_nan) && std::isnan(value);
    return encode(type, value, mode, type != Type::F32 && of_floats() && !keeps_nan);
}

Sink::Sink(const Operand& dst, Memory memory, int64_t alignment, Core& owner)
    : view("dst", dst, memory, alignment, owner),
      atomic(memory == Memory::GM ? this_core().registers.atomic : Atomic::None) {
    if (atomic != Atomic::None) require_type("dst of an atomic copy", dst.type, {type});
}

void Sink::store(int64_t offset, const uint8_t* bytes, int64_t count) const {
    uint8_t* target = view.write(offset, count);
    if (atomic == Atomic::None) {
        std::memmove(target, bytes, count);
        return;
    }
    const int bits = bits_of(type);
    for (int64_t i = 0; i < count * 8 / bits; ++i) {
        const double old = decode(type, get_bits(target, bits, i)), arriving = decode(type, get_bits(bytes, bits, i));
        const double result = atomic == Atomic::Add   ? old + arriving
                              : atomic == Atomic::Max ? larger(old, arriving)
                                                      : smaller(old, arriving);
        put_bits(target, bits, i, saturation.computed(type, result));
    }
}

}  // namespace standin
