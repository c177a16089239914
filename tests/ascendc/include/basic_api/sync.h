// Flags and barriers. Header: kernel_operator_block_sync_intf.h.
#pragma once

#include "../standin/calls.h"

namespace AscendC {

// Page: SetFlag-WaitFlag(ISASI).
template <HardEvent event> void SetFlag(int32_t eventID) { standin::set_flag(event, eventID); }
template <HardEvent event> void WaitFlag(int32_t eventID) { standin::wait_flag(event, eventID); }

// Page: PipeBarrier(ISASI).
template <pipe_t pipe>
void PipeBarrier() {
    static_assert(pipe != PIPE_S, "PipeBarrier: pipe may not be PIPE_S");
    standin::pipe_barrier(pipe);
}

// Pages: CrossCoreSetFlag(ISASI), CrossCoreWaitFlag(ISASI).
template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId) { standin::cross_core_set(modeId, pipe, flagId); }
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId) { standin::cross_core_wait(modeId, pipe, flagId); }

}  // namespace AscendC
