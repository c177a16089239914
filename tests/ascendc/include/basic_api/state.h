// A core's place in the launch, and the registers that outlast a call.
#pragma once

#include "elements.h"

namespace AscendC {

// Pages: GetBlockIdx, GetBlockNum, GetSubBlockIdx, GetSubBlockNum, GetTaskRatio.
inline int64_t GetBlockNum() { return standin::place().blocks; }
inline int64_t GetSubBlockIdx() { return standin::place().sub_block; }
inline int64_t GetSubBlockNum() { return standin::place().sub_blocks; }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetBlockIdx() { return standin::place().block * GetSubBlockNum() + GetSubBlockIdx(); }

// Pages: InitSocState, Trap.
inline void InitSocState() { standin::init_soc_state(); }
inline void Trap() { standin::trap(); }

// Pages: SetCtrlSpr, GetCtrlSpr, SetSaturationFlag. Mmad's page shows SetOverflow.
template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value) { standin::set_control(startBit, endBit, value); }
template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr() { return standin::get_control(startBit, endBit); }

enum class SaturationMode : uint8_t { FLOAT = 48, CAST = 59 };  // Each is the bit that turns it off.
template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) { standin::set_control_bit(static_cast<int>(mode), !enableSat); }
template <SaturationMode mode>
bool GetSaturationFlag() { return !standin::get_control(static_cast<int>(mode), static_cast<int>(mode)); }

struct AscendCUtils {
    static void SetOverflow(uint64_t ctrlValue) { SetSaturationFlag<SaturationMode::FLOAT>(ctrlValue != 1); }
};

// Pages: SetAtomicAdd, SetAtomicMax, SetAtomicMin, DisableDmaAtomic.
template <typename T> void SetAtomicAdd() { standin::set_atomic(standin::Atomic::Add, standin::type_of<T>); }
template <typename T> void SetAtomicMax() { standin::set_atomic(standin::Atomic::Max, standin::type_of<T>); }
template <typename T> void SetAtomicMin() { standin::set_atomic(standin::Atomic::Min, standin::type_of<T>); }
inline void DisableDmaAtomic() { standin::set_atomic(standin::Atomic::None, standin::Type::F32); }
inline void SetAtomicNone() { DisableDmaAtomic(); }

// Pages: SetMaskCount, SetMaskNorm, SetVectorMask, ResetMask.
constexpr uint64_t MASK_PLACEHOLDER = 0;
inline void SetMaskCount() { standin::set_mask_mode(MaskMode::COUNTER); }
inline void SetMaskNorm() { standin::set_mask_mode(MaskMode::NORMAL); }
inline void ResetMask() { standin::set_mask(UINT64_MAX, UINT64_MAX); }
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) { standin::set_mask(maskHigh, maskLow); }
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len) {
    if (mode == MaskMode::COUNTER) standin::set_mask(0, len);
    else standin::set_leading_mask(standin::type_of<T>, len);
}

}  // namespace AscendC
