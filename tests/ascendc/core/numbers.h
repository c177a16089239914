// The element types' values, beyond `encode` and `decode`.
#pragma once

#include <cstring>

#include "../include/standin/calls.h"

namespace standin {

const char* name_of(Type type);

inline bool is_integer(Type type) { return type <= Type::U64; }
inline bool is_fp8(Type type) { return type == Type::E4M3 || type == Type::E5M2; }

// Rounds to a whole number.
double round_by(RoundMode mode, double value);

// Every value of a type of up to 16 bits, by its bits.
const float* values_of(Type type);

// Element `index` of a packed array. The even one of two 4-bit elements is the byte's low half.
inline uint64_t get_bits(const uint8_t* array, int bits, int64_t index) {
    const auto get = [&](auto word) {
        std::memcpy(&word, array + index * sizeof word, sizeof word);
        return word;
    };
    switch (bits) {
        case 4: return array[index / 2] >> index % 2 * 4 & 15;
        case 8: return array[index];
        case 16: return get(uint16_t{});
        case 32: return get(uint32_t{});
        default: return get(uint64_t{});
    }
}

inline void put_bits(uint8_t* array, int bits, int64_t index, uint64_t value) {
    const auto put = [&](auto word) { std::memcpy(array + index * sizeof word, &word, sizeof word); };
    switch (bits) {
        case 4: array[index / 2] = (array[index / 2] & 0xf0 >> index % 2 * 4) | (value & 15) << index % 2 * 4; break;
        case 8: array[index] = value; break;
        case 16: put(uint16_t(value)); break;
        case 32: put(uint32_t(value)); break;
        default: put(value);
    }
}

inline int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
inline int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

}  // namespace standin
