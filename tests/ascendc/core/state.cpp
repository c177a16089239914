// The calls that write a core's registers.
#include <algorithm>

#include "machine.h"

namespace standin {
namespace {

Registers& registers() { return this_core().registers; }

uint64_t low_ones(int64_t count) { return count >= 64 ? UINT64_MAX : (uint64_t(1) << std::max<int64_t>(count, 0)) - 1; }

}  // namespace

// Page: InitSocState. It leaves bit 48 of the control register as it was; here a launch starts with that at 0.
void init_soc_state() {
    Registers& state = registers();
    state.is_initialised = true;
    state.atomic = Atomic::None;
    state.mask_is_count = false;
    state.load_padding = 0;
    set_mask(UINT64_MAX, UINT64_MAX);
    const uint64_t kept = state.control & uint64_t(1) << Registers::no_float_saturation;
    if (is_3510()) state.control = Registers{}.control | kept;
}

// Page: SetCtrlSpr(ISASI).
void set_control(int first_bit, int last_bit, int64_t value) {
    begin_call("SetCtrlSpr", Unit::Any);
    require(is_3510() || (first_bit == 48 && last_bit == 48), "2201 supports only bit 48");
    const int modelled[] = {Registers::no_float_saturation, Registers::fp8_keeps_nan, Registers::integer_saturation,
                            Registers::no_cast_saturation};
    require_modelled(first_bit == last_bit && std::ranges::count(modelled, first_bit), "these bits");
    require_range("value", value, 0, 1);
    set_control_bit(first_bit, value);
}

int64_t get_control(int first_bit, int last_bit) {
    return registers().control >> first_bit & low_ones(last_bit - first_bit + 1);
}

void set_control_bit(int bit, bool value) {
    registers().control = (registers().control & ~(uint64_t(1) << bit)) | uint64_t(value) << bit;
}

// Pages: SetAtomicAdd, SetAtomicMax(ISASI), SetAtomicMin(ISASI).
void set_atomic(Atomic operation, Type type) {
    using enum Type;
    begin_call(operation == Atomic::Add ? "SetAtomicAdd" : "SetAtomicMax or SetAtomicMin", Unit::Any);
    require_type("T", type, {I8, I16, I32, F16, BF16, F32});
    registers().atomic = operation;
    registers().atomic_type = type;
}

void set_hf32(bool enabled) { registers().hf32 = enabled; }
void set_hf32_ties(bool to_even) { registers().hf32_ties_to_even = to_even; }

void set_mask_mode(AscendC::MaskMode mode) { registers().mask_is_count = mode == AscendC::MaskMode::COUNTER; }

void set_mask(uint64_t high, uint64_t low) {
    registers().mask_high = high;
    registers().mask_low = low;
}

void set_leading_mask(Type type, int64_t lanes) {
    require_range("mask", lanes, 0, 2048 / bits_of(type));
    set_mask(low_ones(lanes - 64), low_ones(lanes));
}

// Page: SetFmatrix.
void set_feature_map(int64_t height, int64_t width, const uint8_t* pads) {
    if (!begin_call("LoadData or SetFmatrix", Unit::Cube)) return;
    require_range("l1H", height, 0, 32767);
    require_range("l1W", width, 0, 32767);
    registers().feature_map = {height, width, pads[0], pads[1], pads[2], pads[3]};
}

void set_copy_padding(uint64_t bits) { registers().copy_padding = bits; }
void set_load_padding(uint64_t bits) { registers().load_padding = bits; }

void set_load_repeat(int64_t times, int64_t dst_stride) {
    registers().load_repeats = times;
    registers().load_dst_stride = dst_stride;
}

// Page: SetFixPipeConfig.
void set_fixpipe_scales(const Operand& scales, bool clears_unit_flags) {
    if (!begin_call("SetFixPipeConfig", Unit::Cube)) return;
    if (clears_unit_flags) {
        issue(PIPE_FIX, {.start = [&flags = this_core().unit_flags] { std::ranges::fill(flags, UnitFlag::Writable); }});
        if (scales.memory == Memory::L0C) return;
    }
    require_type("T", scales.type, {Type::U64});
    require(scales.memory == Memory::Fixpipe, "quantPre must be in the Fixpipe buffer");
    require_multiple("the address of quantPre", scales.offset, 128);
    registers().fixpipe_scales = scales;
}

void set_fixpipe_scale(uint64_t scale) { registers().fixpipe_scale = scale; }

// Page: SetFixpipeNz2ndFlag.
void set_fixpipe_matrices(const AscendC::Nz2NdParams& matrices) {
    if (!begin_call("SetFixpipeNz2ndFlag", Unit::Cube)) return;
    require_range("ndNum", matrices.ndNum, 1, 65535);
    registers().fixpipe_matrices = matrices;
}

void trap() {
    begin_call("Trap", Unit::Any);
    fail("the kernel stopped itself");
}

}  // namespace standin
