// Pages: LocalTensor构造函数, SetGlobalBuffer, operator, ReinterpretCast, GetPhyAddr, GetValue, SetValue,
// SetL2CacheHint.
// Sizes and offsets of the 4-bit types count single elements, two to a byte (kernel_tensor_impl.h).
#pragma once

#include "elements.h"

namespace standin {

inline Operand advanced(Operand tensor, int64_t elements) {
    tensor.offset += elements * bits_of(tensor.type) / 8;
    return tensor;
}

template <typename Tensor>
Tensor reinterpreted(Operand operand) {
    Tensor tensor;
    operand.type = tensor.operand.type;
    tensor.operand = operand;
    return tensor;
}

}  // namespace standin

namespace AscendC {

template <typename T>
struct LocalTensor {
    using PrimType = T;

    LocalTensor() {}
    LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
        : operand(standin::local_tensor(standin::type_of<T>, pos, addr, tileSize)) {}

    LocalTensor operator[](uint32_t offset) const {
        return standin::reinterpreted<LocalTensor>(standin::advanced(operand, offset));
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const { return standin::reinterpreted<LocalTensor<U>>(operand); }
    uint32_t GetSize() const { return (operand.end - operand.offset) * 8 / standin::bits_of(operand.type); }
    uint64_t GetPhyAddr() const { return operand.offset; }
    T GetValue(uint32_t index) const { return standin::from_bits<T>(standin::get_value((*this)[index].operand)); }
    template <typename U>
    void SetValue(uint32_t index, U value) const {
        standin::set_value((*this)[index].operand, standin::to_bits(static_cast<T>(value)));
    }

    standin::Operand operand{standin::type_of<T>};
};

template <typename T>
struct GlobalTensor {
    using PrimType = T;

    GlobalTensor() {}

    void SetGlobalBuffer(T* buffer) { operand = {standin::type_of<T>, standin::Memory::GM, buffer}; }
    void SetGlobalBuffer(T* buffer, uint64_t /*bufferSize*/) { SetGlobalBuffer(buffer); }
    GlobalTensor operator[](uint64_t offset) const {
        return standin::reinterpreted<GlobalTensor>(standin::advanced(operand, offset));
    }
#if __NPU_ARCH__ == 3510
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const { return standin::reinterpreted<GlobalTensor<U>>(operand); }
#endif
    const T* GetPhyAddr() const {
        return reinterpret_cast<const T*>(static_cast<const uint8_t*>(operand.buffer) + operand.offset);
    }
    T GetValue(uint64_t offset) const { return standin::from_bits<T>(standin::get_value((*this)[offset].operand)); }
    void SetValue(uint64_t offset, T value) { standin::set_value((*this)[offset].operand, standin::to_bits(value)); }
    // A hint changes no value.
    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {}

    standin::Operand operand{standin::type_of<T>};
};

// The scalar unit's data cache is not modelled.
template <typename T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>&) {}

}  // namespace AscendC
