// The cube unit's products. Headers: kernel_operator_mm_intf.h, kernel_struct_mm.h.
#pragma once

#include "tensors.h"

namespace AscendC {

struct MmadParams {
    MmadParams() {}
    MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unitFlag, bool cmatrixSource, bool cmatrixInitVal)
        : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource), cmatrixInitVal(cmatrixInitVal) {}
    // The last four arguments served older chips, and these two ignore them.
    MmadParams(uint16_t m, uint16_t n, uint16_t k, bool isBias, int32_t, bool, bool, bool)
        : m(m), n(n), k(k), isBias(isBias) {}
    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
#if __NPU_ARCH__ == 3510
    bool disableGemv = false;
#endif
};

}  // namespace AscendC

namespace standin {

inline MmadFields fields_of(const AscendC::MmadParams& p) {
    MmadFields fields{p.m, p.n, p.k, p.unitFlag, p.cmatrixInitVal && !p.isBias, p.cmatrixSource, p.kDirectionAlign,
                      false};
#if __NPU_ARCH__ == 3510
    fields.disableGemv = p.disableGemv;
#endif
    return fields;
}

}  // namespace standin

namespace AscendC {

// Page: Mmad.
template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& p) {
    standin::mmad(standin::Product::Dense, dst.operand, fm.operand, filter.operand, nullptr, standin::fields_of(p));
}
template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const LocalTensor<V>& bias, const MmadParams& p) {
    standin::mmad(standin::Product::Dense, dst.operand, fm.operand, filter.operand, &bias.operand,
                  standin::fields_of(p));
}

#if __NPU_ARCH__ == 2201

// Page: MmadWithSparse.
template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                    const MmadParams& p) {
    static_assert(std::is_same_v<T, int32_t> && std::is_same_v<U, int8_t>, "MmadWithSparse takes int32_t, int8_t");
    standin::mmad(standin::Product::Sparse, dst.operand, fm.operand, filter.operand, nullptr, standin::fields_of(p));
}

#else

// Page: MmadMx.
template <typename T, typename U, typename S>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& p) {
    standin::mmad(standin::Product::Mx, dst.operand, fm.operand, filter.operand, nullptr, standin::fields_of(p));
}
template <typename T, typename U, typename S, typename V>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
            const LocalTensor<V>& bias, const MmadParams& p) {
    standin::mmad(standin::Product::Mx, dst.operand, fm.operand, filter.operand, &bias.operand, standin::fields_of(p));
}

#endif

// Pages: SetHF32Mode, SetHF32TransMode.
inline void SetHF32Mode(HF32Mode mode) { standin::set_hf32(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(HF32TransMode mode) { standin::set_hf32_ties(mode == HF32TransMode::NEAREST_EVEN); }

// Page: SetMMColumnMajor-SetMMRowMajor. The order of a product's fractals changes only its time.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

}  // namespace AscendC
