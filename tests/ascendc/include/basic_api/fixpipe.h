// Stores from L0C. Headers: kernel_operator_fixpipe_intf.h, kernel_struct_fixpipe.h.
#pragma once

#include "copy.h"

namespace AscendC {

struct FixpipeConfig {
    constexpr FixpipeConfig(CO2Layout format) : format(format) {}
    CO2Layout format;
#if __NPU_ARCH__ == 3510
    constexpr FixpipeConfig(CO2Layout format, bool isToUB) : format(format), isToUB(isToUB) {}
    bool isToUB = false;
#else
    constexpr FixpipeConfig(CO2Layout format, bool) : format(format) {}
#endif
};
constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

// Huawei leaves deqScalar without a default, so here it starts as a NaN, which a store refuses.
struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride, bool reluEn)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), reluEn(reluEn) {}
    FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride, bool reluEn,
                      QuantMode_t quantPre, int64_t deqScalar, uint16_t ndNum, uint16_t srcNdStride,
                      uint16_t dstNdStride, uint8_t unitFlag, bool isChannelSplit = false)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), quantPre(quantPre),
          deqScalar(deqScalar), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride), reluEn(reluEn),
          unitFlag(unitFlag), isChannelSplit(isChannelSplit) {}
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = UINT64_MAX;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride) {}
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = UINT64_MAX;
    bool reluEn = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool subBlockId = false;
    std::conditional_t<format == CO2Layout::NZ, uint8_t,
                       std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>> params{};
    bool isChannelSplit = false;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

}  // namespace AscendC

namespace standin {

template <const AscendC::FixpipeConfig& config, typename Params>
Store common_store(const Params& p) {
    Store store{config.format, p.nSize, p.mSize, p.srcStride, p.dstStride, p.quantPre, p.deqScalar, p.reluEn,
                p.unitFlag, p.isChannelSplit};
#if __NPU_ARCH__ == 3510
    store.isToUB = config.isToUB;
#endif
    return store;
}

// On 3510 the header passes this struct's strides on as they are, so they take that architecture's units.
template <typename T, const AscendC::FixpipeConfig& config>
Store store_of(const AscendC::FixpipeParamsV220& p) {
    static_assert(config.format != AscendC::CO2Layout::COLUMN_MAJOR, "Fixpipe: columns need FixpipeParamsArch3510");
    Store store = common_store<config>(p);
    if (config.format == AscendC::CO2Layout::NZ) {
        store.dstStride *= __NPU_ARCH__ == 2201 ? 32 / sizeof(T) : 1;
    } else {
        store.ndNum = p.ndNum;
        store.srcNdStride = p.srcNdStride * (__NPU_ARCH__ == 2201 ? 16 : 1);
        store.dstNdStride = p.dstNdStride;
    }
    return store;
}

template <typename T, const AscendC::FixpipeConfig& config>
Store store_of(const AscendC::FixpipeParamsArch3510<config.format>& p) {
    Store store = common_store<config>(p);
    store.dualDstCtl = p.dualDstCtl;
    store.subBlockId = p.subBlockId;
    if constexpr (config.format == AscendC::CO2Layout::ROW_MAJOR) {
        store.ndNum = p.params.ndNum;
        store.srcNdStride = p.params.srcNdStride;
        store.dstNdStride = p.params.dstNdStride;
    } else if constexpr (config.format == AscendC::CO2Layout::COLUMN_MAJOR) {
        store.ndNum = p.params.dnNum;
        store.srcNdStride = p.params.srcNzMatrixStride;
        store.dstNdStride = p.params.dstDnMatrixStride;
        store.srcNzC0Stride = p.params.srcNzC0Stride;
    }
    return store;
}

}  // namespace standin

namespace AscendC {

// Pages: Fixpipe（L0C到GM数据搬运）, and its like for L1 and UB.
#define STANDIN_FIXPIPE(Destination, Params)                                                                       \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                 \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const Params& params) {                     \
        standin::fixpipe(dst.operand, src.operand, nullptr, standin::store_of<T, config>(params));                 \
    }                                                                                                              \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                 \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& cbufWorkspace, \
                 const Params& params) {                                                                           \
        standin::fixpipe(dst.operand, src.operand, &cbufWorkspace.operand, standin::store_of<T, config>(params));  \
    }
STANDIN_FIXPIPE(GlobalTensor, FixpipeParamsV220)
STANDIN_FIXPIPE(LocalTensor, FixpipeParamsV220)
#if __NPU_ARCH__ == 3510
STANDIN_FIXPIPE(GlobalTensor, FixpipeParamsArch3510<config.format>)
STANDIN_FIXPIPE(LocalTensor, FixpipeParamsArch3510<config.format>)
#endif
#undef STANDIN_FIXPIPE

// Pages: DataCopy（L0C到GM数据搬运）, DataCopy（L0C到L1数据搬运）.
template <typename T, typename U>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) {
    standin::copy_from_l0c(dst.operand, src.operand, params);
}
template <typename T, typename U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) {
    standin::copy_from_l0c(dst.operand, src.operand, params);
}

// Page: SetFixPipeConfig.
template <typename T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
    static_assert(!setRelu, "SetFixPipeConfig: setRelu must be false");
    standin::set_fixpipe_scales(preData.operand, isUnitFlag);
}
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre, bool isUnitFlag = false) {
    SetFixPipeConfig(quantPre, isUnitFlag);
}

// Pages: SetFixpipePreQuantFlag, SetFixpipeNz2ndFlag.
inline void SetFixpipePreQuantFlag(uint64_t config) { standin::set_fixpipe_scale(config); }
inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, standin::Field<uint16_t, uint32_t> dstNdStride) {
    standin::set_fixpipe_matrices({ndNum, srcNdStride, dstNdStride});
}

}  // namespace AscendC
