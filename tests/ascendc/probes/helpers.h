// What the probes share. A probe reads x and y, and writes z.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

#define BUFFERS GM_ADDR x, GM_ADDR y, GM_ADDR z

// The calls with which every kernel must start and end.
struct Frame {
    __aicore__ Frame() { InitSocState(); }
    __aicore__ ~Frame() { PipeBarrier<PIPE_ALL>(); }
};

template <typename T>
__aicore__ GlobalTensor<T> gm(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

// One of a memory's tensors of 2,048 elements, which lie 8 KiB apart.
template <typename T>
__aicore__ LocalTensor<T> local(TPosition position, uint32_t slot = 0) {
    return LocalTensor<T>(position, slot * 8192, 2048);
}

template <typename T>
__aicore__ LocalTensor<T> ub(uint32_t slot) {
    return local<T>(TPosition::VECCALC, slot);
}

template <HardEvent event>
__aicore__ void order() {
    SetFlag<event>(0);
    WaitFlag<event>(0);
}

template <typename T>
__aicore__ LocalTensor<T> fetch(uint32_t slot, GM_ADDR source, uint32_t count) {
    DataCopy(ub<T>(slot), gm<T>(source), count);
    order<HardEvent::MTE2_V>();
    return ub<T>(slot);
}

template <typename T>
__aicore__ void store(GM_ADDR target, const LocalTensor<T>& tensor, uint32_t count) {
    order<HardEvent::V_MTE3>();
    DataCopy(gm<T>(target), tensor, count);
}

// Puts one fractal of x in L0A and one of y in L0B, so that their product is x times y's transpose.
template <typename T>
__aicore__ void load_fractals(GM_ADDR x, GM_ADDR y) {
    const LoadData2DParams one(0, 1, 1, 0, 0, false, 0);
    DataCopy(local<T>(TPosition::A1, 0), gm<T>(x), 512 / sizeof(T));
    DataCopy(local<T>(TPosition::A1, 1), gm<T>(y), 512 / sizeof(T));
    order<HardEvent::MTE2_MTE1>();
    LoadData(local<T>(TPosition::A2), local<T>(TPosition::A1, 0), one);
    LoadData(local<T>(TPosition::B2), local<T>(TPosition::A1, 1), one);
    order<HardEvent::MTE1_M>();
}

template <typename T>
__aicore__ void multiply(bool from_zero = true, uint8_t unit_flag = 0) {
    Mmad(local<float>(TPosition::CO1), local<T>(TPosition::A2), local<T>(TPosition::B2),
         MmadParams(16, 16, 32 / sizeof(T), unit_flag, false, from_zero));
}

__aicore__ inline void store_sums(GM_ADDR z, uint8_t unit_flag = 0) {
    FixpipeParamsV220 params(16, 16, 16, 16, false);
    params.unitFlag = unit_flag;
    if (!unit_flag) order<HardEvent::M_FIX>();
    Fixpipe(gm<float>(z), local<float>(TPosition::CO1), params);
}
