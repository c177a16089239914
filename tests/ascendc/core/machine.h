// The cores of one launch. Each has a scalar unit, which runs the kernel's C++ and issues instructions to its pipes.
#pragma once

#include <optional>
#include <string>

#include "faults.h"
#include "pipe.h"

namespace standin {

// The scalar unit sets these, and an instruction keeps the values that they had when it was issued.
struct Registers {
    static constexpr int no_float_saturation = 48, fp8_keeps_nan = 50, integer_saturation = 53, no_cast_saturation = 59;

    bool is_initialised = false;
    uint64_t control = uint64_t(1) << 60;
    Atomic atomic = Atomic::None;
    Type atomic_type = Type::F32;
    bool hf32 = false, hf32_ties_to_even = true;
    bool mask_is_count = false;
    uint64_t mask_low = UINT64_MAX, mask_high = UINT64_MAX;
    struct FeatureMap {
        int64_t height, width, left, right, top, bottom;
    };
    std::optional<FeatureMap> feature_map;
    std::optional<uint64_t> copy_padding;
    uint64_t load_padding = 0;
    int64_t load_repeats = 1;
    std::optional<int64_t> load_dst_stride;
    std::optional<Operand> fixpipe_scales;
    std::optional<uint64_t> fixpipe_scale;
    std::optional<AscendC::Nz2NdParams> fixpipe_matrices;
};

struct Flags {
    static constexpr int events = 64, ids = 8, cross_ids = 16;

    bool awaits_wait[events][ids] = {};  // In the order of the program.
    int raised[events][ids] = {};        // In the order of execution.
    int sent[3][cross_ids] = {};         // For each mode, sets that the rest of the group has yet to match.
    int counters[3 * cross_ids] = {};    // Modes 0 to 2 share the first 16, and mode 4 has the others.
};

// Of 512 bytes of L0C. Page: UnitFlag.
enum class UnitFlag : uint8_t { Writable, Filling, Readable };

struct Core {
    Place place;
    std::string name;
    Pipe pipes[PIPE_ALL];
    Registers registers;
    Flags flags;
    std::vector<UnitFlag> unit_flags = std::vector<UnitFlag>(512);
    std::vector<uint8_t> memories[int(Memory::SparseIndices) + 1];
    bool ends_in_barrier = false;
    const char* dropped_call = nullptr;  // The last one that named a pipe which this core lacks.
};

// Runs every core of a launch to its end.
void run_kernel(const Kernel& kernel, int64_t blocks, const Body& body);

// The rest is for the launch in progress.
const Kernel& kernel();
inline bool is_3510() { return kernel().architecture == 3510; }

Core& this_core();
std::vector<Core*> cores_where(const std::function<bool(const Place&)>& matches);
Core& partner(bool is_cube, int64_t sub_block);

bool has_pipe(const Core& core, pipe_t pipe);
const char* name_of(pipe_t pipe);

// Names the call for faults, and says whether this core performs it: the headers skip one for the other kind of core.
enum class Unit { Cube, Vector, Any };
bool begin_call(const char* call, Unit unit);

// Queues an instruction under the name of the current call. On PIPE_S, it holds up the scalar unit until it is done.
void issue(pipe_t pipe, Instruction instruction);

// Queues work that its pipe may overlap with its neighbours, up to a barrier.
void issue_work(pipe_t pipe, std::function<void()> work);
void issue_barrier(pipe_t pipe);

// Tells the scheduler that another core's flags have changed.
void wake(const Core& core);

// Reports a flag that a finished core leaves raised (sync.cpp).
void require_flags_lowered(const Core& core);

}  // namespace standin
