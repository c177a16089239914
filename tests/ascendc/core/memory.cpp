// Sizes are from the guide's pages NPU架构版本2201 and NPU架构版本3510.
#include "memory.h"

#include <cinttypes>
#include <cstdlib>
#include <map>

namespace standin {
namespace {

constexpr int64_t KiB = 1024;

// Never destroyed, since a program may free its buffers as it exits.
std::map<const void*, Buffer>& gm_buffers = *new std::map<const void*, Buffer>;

// Page: 通用说明和约束.
Memory memory_at(AscendC::TPosition position) {
    using enum AscendC::TPosition;
    switch (position) {
        case A1: case B1: case C1: case TSCM: return Memory::L1;
        case A2: return Memory::L0A;
        case B2: return Memory::L0B;
        case CO1: return Memory::L0C;
        case C2: return Memory::Bias;
        case C2PIPE2GM: return Memory::Fixpipe;
        case VECIN: case VECOUT: case VECCALC: return Memory::UB;
        default: fail("pos is no local memory");
    }
}

// The top of a memory that is not the kernel's. On 3510 the reserves lie above the sizes here.
int64_t reserved_in(Memory memory) {
    if (is_3510()) return 0;
    const bool is_mixed = kernel().cubes && kernel().vectors;
    const int64_t for_mixing = is_mixed && (memory == Memory::UB || memory == Memory::L1) ? 256 : 0;
    return for_mixing + (memory == Memory::UB && kernel().reserves_ub ? 8 * KiB : 0);
}

View scalar_view(const Operand& tensor) {
    require_modelled(bits_of(tensor.type) >= 8, "4-bit scalars");
    return {"the tensor", tensor, tensor.memory == Memory::GM ? Memory::GM : Memory::UB, bits_of(tensor.type) / 8};
}

}  // namespace

int64_t size_of(Memory memory) {
    switch (memory) {
        case Memory::L1: return 512 * KiB;
        case Memory::L0A: case Memory::L0B: return 64 * KiB;
        case Memory::L0C: return (is_3510() ? 256 : 128) * KiB;
        case Memory::Bias: return (is_3510() ? 4 : 1) * KiB;
        case Memory::Fixpipe: return (is_3510() ? 4 : 2) * KiB;
        case Memory::UB: return (is_3510() ? 248 : 192) * KiB;
        case Memory::ScalesA: case Memory::ScalesB: return 4 * KiB;  // Page: LoadData_2D_MX.
        case Memory::SparseIndices: return 16 * KiB;                 // Page: LoadDataWithSparse.
        default: return 0;
    }
}

const char* name_of(Memory memory) {
    static const char* const names[] = {
        "no memory", "GM", "L1", "L0A", "L0B", "L0C", "the bias table", "the Fixpipe buffer", "UB", "L0A_MX", "L0B_MX",
        "the sparse index buffer",
    };
    return names[int(memory)];
}

// Page: LocalTensor构造函数, and CreateTensor in kernel_tensor_impl.h.
Operand local_tensor(Type type, AscendC::TPosition position, int64_t address, int64_t elements) {
    begin_call("LocalTensor", Unit::Any);
    const Memory memory = memory_at(position);
    const int64_t end = address + elements * bits_of(type) / 8, usable = size_of(memory) - reserved_in(memory);
    require_multiple("addr", address, block_bytes);
    require_multiple("tileSize", elements, c0_of(type));
    require(elements > 0, "tileSize may not be 0");
    if (end > usable) {
        fail("it ends at byte %" PRId64 " of %s, where this kernel owns %" PRId64 "%s", end, name_of(memory), usable,
             reserved_in(memory) ? ": 2201 keeps 8 KiB of UB as scratch for Select, and 256 bytes of UB and of L1 in "
                                   "a kernel with both kinds of core" : "");
    }
    return {type, memory, nullptr, address, end};
}

Operand rest_of_ub(Type type, int64_t address) {
    return {type, Memory::UB, nullptr, address, size_of(Memory::UB) - reserved_in(Memory::UB)};
}

// The scalar unit's accesses happen as they are issued, ahead of whatever the pipes have yet to do.
uint64_t get_value(const Operand& tensor) {
    begin_call("GetValue", Unit::Any);
    return scalar_view(tensor).get(0);
}

void set_value(const Operand& tensor, uint64_t bits) {
    begin_call("SetValue", Unit::Any);
    scalar_view(tensor).put(0, 0, bits);
}

View::View(const char* name, const Operand& operand, Memory memory, int64_t alignment, Core& owner)
    : name(name), memory(memory), bits(bits_of(operand.type)), start(operand.offset) {
    if (operand.memory != memory) fail("%s is in %s, not %s", name, name_of(operand.memory), name_of(memory));
    if (memory == Memory::GM) {
        const Buffer buffer = find_gm(operand.buffer);
        if (!buffer.data) fail("%s is in no buffer from aclrtMalloc", name);
        base = buffer.data;
        start += static_cast<const uint8_t*>(operand.buffer) - base;
        readable = writable = buffer.size;
    } else {
        std::vector<uint8_t>& bytes = owner.memories[int(memory)];
        bytes.resize(size_of(memory), poison);
        base = bytes.data();
        readable = bytes.size();
        // Huawei's samples declare tensors in L0 without the padding that the cube unit writes.
        const bool is_l0 = memory == Memory::L0A || memory == Memory::L0B || memory == Memory::L0C;
        writable = is_l0 ? readable : operand.end;
    }
    if (start % alignment) {
        fail("%s is at byte %" PRId64 " in %s, not a multiple of %" PRId64, name, start, name_of(memory), alignment);
    }
}

void View::fail_outside(int64_t address, int64_t bytes, int64_t limit) const {
    const char* bound = memory == Memory::GM ? "buffer" : limit < readable ? "tensor" : "memory";
    fail("%s reaches bytes [%" PRId64 ", %" PRId64 ") in %s, outside its %s, which ends at %" PRId64, name, address,
         address + bytes, name_of(memory), bound, limit);
}

View view_of(const char* name, Memory memory, Type type, int64_t address) {
    return {name, {type, memory, nullptr, address, size_of(memory)}, memory, 1};
}

void* allocate_gm(size_t bytes) {
    // The spare end keeps one buffer's end from being the next one's start.
    constexpr int64_t alignment = 512;
    auto* data = static_cast<uint8_t*>(std::aligned_alloc(alignment, round_up(bytes + 1, alignment)));
    require(data, "out of memory");
    std::memset(data, poison, bytes);
    gm_buffers[data] = {data, int64_t(bytes)};
    return data;
}

void free_gm(void* pointer) {
    require(gm_buffers.erase(pointer), "devPtr is no buffer from aclrtMalloc");
    std::free(pointer);
}

Buffer find_gm(const void* pointer) {
    auto after = gm_buffers.upper_bound(pointer);
    if (after == gm_buffers.begin()) return {};
    const Buffer buffer = (--after)->second;
    return pointer <= buffer.data + buffer.size ? buffer : Buffer{};
}

}  // namespace standin
