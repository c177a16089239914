#include "lanes.h"

namespace standin {

Lanes::Lanes(const Repeats& repeats, Type widest) : width(8 * c0_of(widest)), times(repeats.times), given(repeats) {
    Registers& registers = this_core().registers;
    const Mask& argument = repeats.mask;
    if (argument.kind == Mask::Count) {
        require_range("count", argument.low, 0, INT32_MAX);
        count = argument.low;
        // On 2201 the call counts by way of the mask register, and then resets that.
        if (!is_3510()) {
            registers.mask_is_count = false;
            set_mask(UINT64_MAX, UINT64_MAX);
        }
    } else {
        if (argument.kind == Mask::Leading && !registers.mask_is_count) set_leading_mask(widest, argument.low);
        else if (argument.kind != Mask::Register) set_mask(argument.high, argument.low);
        if (registers.mask_is_count) count = registers.mask_low;
        mask[0] = registers.mask_low;
        mask[1] = registers.mask_high;
        // Only an 8-bit type has lanes past the register's 128.
        for (uint64_t lane = 128; argument.kind == Mask::Leading && !count && lane < argument.low; ++lane) {
            mask[lane / 64] |= uint64_t(1) << lane % 64;
        }
    }
    if (count) times = ceil_div(*count, width);
    else require_range("repeatTime", times, 0, 255);
    require_work(count ? "count" : "repeatTime", times);
}

Strided Lanes::dst(const Operand& operand) const {
    const Strides strides = strides_of(operand, given.dst);
    bool has_one_block = true;
    for (int64_t lane = c0_of(operand.type); lane < width; ++lane) has_one_block &= !is_active(0, lane);
    require(strides.block != 0 || has_one_block, "the block stride of dst may not be 0");
    return {"dst", operand, strides};
}

void Lanes::issue_map(const Strided& dst, std::function<uint64_t(int64_t, int64_t)> value) const {
    issue_work(PIPE_V, [*this, dst, value] {
        std::vector<uint64_t> results(width);
        for (int64_t repeat = 0; repeat < times; ++repeat) {
            for (int64_t lane = 0; lane < width; ++lane) {
                if (is_active(repeat, lane)) results[lane] = value(repeat, lane);
            }
            for (int64_t lane = 0; lane < width; ++lane) {
                if (is_active(repeat, lane)) dst.put(repeat, lane, results[lane]);
            }
        }
    });
}

void require_vector_type(Type type, const Repeats& repeats, Types on_2201, Types added_on_3510) {
    require_modelled(bits_of(type) < 64 || !is_3510(), "64-bit vectors");
    require_type("T", type, is_3510() ? on_2201 | added_on_3510 : on_2201);
    require(bits_of(type) > 8 || repeats.mask.kind == Mask::Count, "T may be this narrow only with a count");
}

void require_work(const char* field, int64_t amount) {
    if (is_3510() && !amount) fail("%s is 0, which 3510 does not promise to skip", field);
}

}  // namespace standin
