// Checked access to GM and to a core's own memories.
#pragma once

#include "machine.h"
#include "numbers.h"

namespace standin {

constexpr int64_t block_bytes = 32, fractal_lines = 16, fractal_bytes = fractal_lines * block_bytes;

// What memory holds until it is written: a NaN in most float types, and -1 in the integers.
constexpr uint8_t poison = 0xff;

// Elements in a block.
inline int64_t c0_of(Type type) { return block_bytes * 8 / bits_of(type); }

// An operand's bytes, by their offset from its start.
class View {
public:
    View() = default;
    // Requires `operand` to be in `memory`, and aligned. A local memory is that of `owner`.
    View(const char* name, const Operand& operand, Memory memory, int64_t alignment, Core& owner = this_core());

    // A read may pass a local tensor's end, as those of whole fractals do, but not its memory's.
    const uint8_t* read(int64_t offset, int64_t bytes) const { return at(offset, bytes, readable); }
    uint8_t* write(int64_t offset, int64_t bytes) const { return at(offset, bytes, writable); }

    // Element `index`, counted from byte `offset`.
    uint64_t get(int64_t offset, int64_t index = 0) const {
        return get_bits(read(offset + index * bits / 8, (bits + 7) / 8), bits, bits == 4 ? index % 2 : 0);
    }
    void put(int64_t offset, int64_t index, uint64_t value) const {
        put_bits(write(offset + index * bits / 8, (bits + 7) / 8), bits, bits == 4 ? index % 2 : 0, value);
    }

private:
    uint8_t* at(int64_t offset, int64_t bytes, int64_t limit) const {
        offset += start;
        if (offset < 0 || offset + bytes > limit) fail_outside(offset, bytes, limit);
        return base + offset;
    }
    [[noreturn]] void fail_outside(int64_t address, int64_t bytes, int64_t limit) const;

    const char* name = nullptr;
    Memory memory = Memory::None;
    int bits = 8;
    uint8_t* base = nullptr;
    int64_t start = 0, readable = 0, writable = 0;
};

// The whole of a local memory.
View view_of(const char* name, Memory memory, Type type, int64_t address);
int64_t size_of(Memory memory);
const char* name_of(Memory memory);

struct Buffer {
    uint8_t* data = nullptr;
    int64_t size = 0;
};

void* allocate_gm(size_t bytes);
void free_gm(void* pointer);
// The allocation that holds `pointer` or ends at it; empty if there is none.
Buffer find_gm(const void* pointer);

}  // namespace standin
