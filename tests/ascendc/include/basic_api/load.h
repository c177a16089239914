// Loads into L0A and L0B. Headers: kernel_operator_mm_intf.h, kernel_struct_mm.h.
#pragma once

#include "tensors.h"

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[4], uint16_t l1H, uint16_t l1W, uint16_t channelSize, uint16_t kExtension,
                       uint16_t mExtension, uint16_t kStartPt, uint16_t mStartPt, uint8_t strideW, uint8_t strideH,
                       uint8_t filterW, uint8_t filterH, uint8_t dilationFilterW, uint8_t dilationFilterH,
                       bool enTranspose, bool enSmallK, standin::PadType<T> padValue)
        : LoadData3DParamsV2(pads, l1H, l1W, channelSize, kExtension, mExtension, kStartPt, mStartPt, strideW, strideH,
                             filterW, filterH, dilationFilterW, dilationFilterH, enTranspose, enSmallK, padValue,
                             false, false, false) {}
    LoadData3DParamsV2(const uint8_t pads[4], uint16_t l1H, uint16_t l1W, uint16_t channelSize, uint16_t kExtension,
                       uint16_t mExtension, uint16_t kStartPt, uint16_t mStartPt, uint8_t strideW, uint8_t strideH,
                       uint8_t filterW, uint8_t filterH, uint8_t dilationFilterW, uint8_t dilationFilterH,
                       bool enTranspose, bool enSmallK, standin::PadType<T> padValue, bool filterSizeW,
                       bool filterSizeH, bool fMatrixCtrl)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(l1H), l1W(l1W), channelSize(channelSize),
          kExtension(kExtension), mExtension(mExtension), kStartPt(kStartPt), mStartPt(mStartPt), strideW(strideW),
          strideH(strideH), filterW(filterW), filterH(filterH), dilationFilterW(dilationFilterW),
          dilationFilterH(dilationFilterH), enTranspose(enTranspose), enSmallK(enSmallK), padValue(padValue),
          filterSizeW(filterSizeW), filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl) {}
    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    standin::PadType<T> padValue = 0;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

}  // namespace AscendC

namespace standin {

template <typename T>
void load_3d(const AscendC::IsResetLoad3dConfig& config, const Operand& dst, const Operand& src,
             const AscendC::LoadData3DParamsV2<T>& p, bool with_stride) {
    if (config.isSetFMatrix) set_feature_map(p.l1H, p.l1W, p.padList);
    if (config.isSetPadding) set_load_padding(to_bits(p.padValue));
    load_3d(dst, src,
            {p.channelSize, p.kExtension, p.mExtension, p.kStartPt, p.mStartPt, p.strideW, p.strideH,
             p.filterW + 256 * p.filterSizeW, p.filterH + 256 * p.filterSizeH, p.dilationFilterW, p.dilationFilterH,
             p.enTranspose, p.enSmallK, p.fMatrixCtrl},
            with_stride);
}

}  // namespace standin

namespace AscendC {

// Page: LoadData_2D.
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params) {
    standin::load_2d(dst.operand, src.operand, params);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params) {
    standin::load_2d(dst.operand, src.operand, params);
}

// Page: LoadData_2D_V2.
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params) {
    standin::load_2d(dst.operand, src.operand, params);
}

// Page: LoadData_3D.
template <typename T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<typename LocalTensor<T>::PrimType>& params) {
    standin::load_3d(defaultConfig, dst.operand, src.operand, params, false);
}

// Pages: SetFmatrix, SetLoadDataPaddingValue. Both operands use the left register, the only one that is supported.
inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], const FmatrixMode& fmatrixMode) {
    if (fmatrixMode == FmatrixMode::FMATRIX_LEFT) standin::set_feature_map(l1H, l1W, padList);
}
template <typename T>
void SetLoadDataPaddingValue(T padValue) { standin::set_load_padding(standin::to_bits(padValue)); }

// Page: LoadDataWithTranspose.
template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params) {
    standin::load_transposed(dst.operand, src.operand, params);
}
template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params) {
    standin::load_transposed(dst.operand, src.operand, params);
}

#if __NPU_ARCH__ == 2201

// Page: LoadDataWithSparse.
template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                        const LoadData2dParams& params) {
    static_assert(std::is_same_v<T, int8_t> && std::is_same_v<U, uint8_t>, "LoadDataWithSparse takes int8_t, uint8_t");
    standin::load_sparse(dst.operand, src.operand, idx.operand, params);
}

#else

// Page: LoadData_2D_MX.
template <typename T, typename U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& mxParams) {
    static_assert(std::is_same_v<T, U>, "LoadData: dst and src must have the same type");
    standin::load_2d(dst.operand, src.operand, params);
    standin::load_scales(dst.operand, srcMx.operand, mxParams);
}

struct LoadDataRepeatParamWithStride {
    LoadDataRepeatParamWithStride() {}
    LoadDataRepeatParamWithStride(uint16_t repeatStride, uint8_t repeatTime, uint8_t repeatMode, uint16_t dstStride)
        : repeatStride(repeatStride), repeatTime(repeatTime), repeatMode(repeatMode), dstStride(dstStride) {}
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
    uint16_t dstStride = 0;
};

// Pages: SetLoadDataRepeatWithStride, LoadDataWithStride.
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
    standin::set_load_repeat(params.repeatTime, params.dstStride);
}
template <typename T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<typename LocalTensor<T>::PrimType>& params) {
    standin::load_3d(defaultConfig, dst.operand, src.operand, params, true);
}

#endif

}  // namespace AscendC
