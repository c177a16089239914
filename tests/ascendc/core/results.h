// How a result is written, as the core's registers stood when its instruction was issued.
#pragma once

#include "memory.h"

namespace standin {

// What becomes of a value that its type cannot hold. Page: SetCtrlSpr(ISASI).
class Saturation {
public:
    bool of_floats() const { return !has(Registers::no_float_saturation); }
    bool of_integers() const { return has(Registers::integer_saturation); }
    uint64_t computed(Type type, double value) const;
    uint64_t converted(Type type, double value, RoundMode mode = RoundMode::CAST_RINT) const;

private:
    bool has(int bit) const { return control >> bit & 1; }

    uint64_t control = this_core().registers.control;
};

// A copy's destination, which in GM may combine what arrives with what is there. Page: SetAtomicAdd.
class Sink {
public:
    Sink(const Operand& dst, Memory memory, int64_t alignment, Core& owner = this_core());
    void store(int64_t offset, const uint8_t* bytes, int64_t count) const;

private:
    View view;
    Atomic atomic;
    Type type = this_core().registers.atomic_type;
    Saturation saturation;
};

// The pages do not say what becomes of a NaN. These keep it, so that poison shows.
inline double larger(double a, double b) { return a != a || a > b ? a : b; }
inline double smaller(double a, double b) { return a != a || a < b ? a : b; }

}  // namespace standin
