// What a store from L0C does to each sum. Pages: 随路量化, 随路量化与随路ReLU场景组合, and the scripts that they cite.
#pragma once

#include "results.h"

namespace standin {

class Quantiser {
public:
    // Requires the mode to fit both types, and this architecture.
    Quantiser(QuantMode_t mode, Type from, Type to, bool relu);

    bool has_scale() const { return mode > F322BF16; }
    bool has_scale_for_each_column() const { return has_scale() && (mode - DEQF16) % 2; }

    uint64_t operator()(uint32_t sum, uint64_t parameter) const;

private:
    QuantMode_t mode;
    Type from, to;
    bool relu;
    Saturation saturation;
};

}  // namespace standin
