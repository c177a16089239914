// Copies by the memory transfer engines. Headers: kernel_operator_data_copy_intf.h, kernel_struct_data_copy.h.
#pragma once

#include "tensors.h"

namespace standin {

// The fields that 3510 widens.
template <typename On2201, typename On3510>
using Field = std::conditional_t<__NPU_ARCH__ == 3510, On3510, On2201>;

}  // namespace standin

namespace AscendC {

constexpr int32_t ONE_BLK_SIZE = 32, BLOCK_CUBE = 16;

struct DataCopyExtParams {
    using Stride = standin::Field<uint32_t, int64_t>;
    DataCopyExtParams() {}
    DataCopyExtParams(uint16_t count, uint32_t len, Stride srcStride, Stride dstStride, uint32_t rsv)
        : blockCount(count), blockLen(len), srcStride(srcStride), dstStride(dstStride), rsv(rsv) {}
    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Stride srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool isPad, uint8_t leftPadding, uint8_t rightPadding, T padValue)
        : isPad(isPad), leftPadding(leftPadding), rightPadding(rightPadding),
          paddingValue(standin::from_bits<standin::PadType<T>>(standin::to_bits(padValue))) {}
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    standin::PadType<T> paddingValue = 0;
};

struct Nd2NzParams {
    using Length = standin::Field<uint16_t, uint32_t>;
    using Stride = standin::Field<uint16_t, uint64_t>;
    Nd2NzParams() {}
    Nd2NzParams(uint16_t ndNum, uint16_t nValue, Length dValue, Stride srcNdMatrixStride, Stride srcDValue,
                uint16_t dstNzC0Stride, uint16_t dstNzNStride, Length dstNzMatrixStride)
        : ndNum(ndNum), nValue(nValue), dValue(dValue), srcNdMatrixStride(srcNdMatrixStride), srcDValue(srcDValue),
          dstNzC0Stride(dstNzC0Stride), dstNzNStride(dstNzNStride), dstNzMatrixStride(dstNzMatrixStride) {}
    uint16_t ndNum = 0, nValue = 0;
    Length dValue = 0;
    Stride srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Length dstNzMatrixStride = 0;
};

struct Dn2NzParams {
    Dn2NzParams() {}
    Dn2NzParams(uint16_t dnNum, uint16_t nValue, uint32_t dValue, uint64_t srcDnMatrixStride, uint64_t srcDValue,
                uint16_t dstNzC0Stride, uint16_t dstNzNStride, uint32_t dstNzMatrixStride)
        : dnNum(dnNum), nValue(nValue), dValue(dValue), srcDnMatrixStride(srcDnMatrixStride), srcDValue(srcDValue),
          dstNzC0Stride(dstNzC0Stride), dstNzNStride(dstNzNStride), dstNzMatrixStride(dstNzMatrixStride) {}
    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

template <typename T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, T initValue)
        : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue) {}
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
};

// Pages: DataCopy（…高维切分数据搬运）for each route, and those for the bias table and the Fixpipe buffer.
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params) {
    standin::copy_blocks(dst.operand, src.operand, params);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    standin::copy_blocks(dst.operand, src.operand, params);
}
template <typename T, typename U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
    standin::copy_blocks(dst.operand, src.operand, params);
}

// Pages: DataCopy（…连续数据搬运）.
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
    standin::copy_count(dst.operand, src.operand, count);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    standin::copy_count(dst.operand, src.operand, count);
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    standin::copy_count(dst.operand, src.operand, count);
}

// Page: DataCopy（GMToL1随路转换-ND2NZ搬运）.
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p) {
    standin::copy_to_nz(dst.operand, src.operand,
                        {false, p.ndNum, p.nValue, p.dValue, int64_t(p.srcNdMatrixStride), int64_t(p.srcDValue),
                         p.dstNzC0Stride, p.dstNzNStride, p.dstNzMatrixStride});
}

#if __NPU_ARCH__ == 3510
// Page: DataCopy（GMToL1随路转换-DN2NZ搬运）.
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& p) {
    standin::copy_to_nz(dst.operand, src.operand,
                        {true, p.dnNum, p.nValue, p.dValue, int64_t(p.srcDnMatrixStride), int64_t(p.srcDValue),
                         p.dstNzC0Stride, p.dstNzNStride, p.dstNzMatrixStride});
}
#endif

// Page: DataCopyPad（GMToUB非对齐数据搬运）.
template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& p,
                 const DataCopyPadExtParams<T>& pad) {
    standin::copy_pad_in(dst.operand, src.operand, {p.blockCount, p.blockLen, p.srcStride, p.dstStride},
                         {pad.isPad, pad.leftPadding, pad.rightPadding, standin::to_bits(pad.paddingValue)});
}

// Page: SetPadValue(ISASI).
template <typename T>
void SetPadValue(T paddingValue) { standin::set_copy_padding(standin::to_bits(paddingValue)); }

// Page: DataCopyPad（UBToGM非对齐数据搬运）.
template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& p) {
    standin::copy_pad_out(dst.operand, src.operand, {p.blockCount, p.blockLen, p.srcStride, p.dstStride});
}

// Page: Fill. InitConstValue is its older name.
template <typename T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<typename LocalTensor<T>::PrimType>& p) {
    standin::fill(dst.operand, p.repeatTimes, p.blockNum, p.dstGap, standin::to_bits(p.initValue));
}
template <typename T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<typename LocalTensor<T>::PrimType>& p) {
    Fill(dst, p);
}

}  // namespace AscendC
