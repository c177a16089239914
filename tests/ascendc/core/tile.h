// A matrix on its way from L1 to L0. Both hold fractals of 16 lines by one block.
#pragma once

#include "memory.h"

namespace standin {

// Where a matrix's fractals lie, in fractals from an operand's start.
struct Fractals {
    int64_t first, next_lines, next_block;
};

class Tile {
public:
    // It starts as poison, and has room for whole fractals.
    Tile(int64_t lines, int64_t blocks)
        : lines(round_up(lines, fractal_lines)), blocks(blocks), bytes(this->lines * blocks * block_bytes, poison) {}

    uint8_t* at(int64_t line, int64_t block) { return &bytes[(line * blocks + block) * block_bytes]; }

    void read(const View& from, Fractals layout) {
        for_each_block(layout, [&](uint8_t* block, int64_t offset) {
            std::memcpy(block, from.read(offset, block_bytes), block_bytes);
        });
    }

    void write(const View& to, Fractals layout) {
        for_each_block(layout, [&](uint8_t* block, int64_t offset) {
            std::memcpy(to.write(offset, block_bytes), block, block_bytes);
        });
    }

    // Its first `count` lines, as columns.
    Tile transposed(Type type, int64_t count) {
        const int bits = bits_of(type);
        const int64_t columns = blocks * c0_of(type);
        Tile result(columns, ceil_div(count, c0_of(type)));
        for (int64_t line = 0; line < count; ++line) {
            for (int64_t column = 0; column < columns; ++column) {
                put_bits(result.at(column, 0), bits, line, get_bits(at(line, 0), bits, column));
            }
        }
        return result;
    }

private:
    void for_each_block(Fractals layout, auto visit) {
        for (int64_t line = 0; line < lines; ++line) {
            const int64_t first = layout.first + line / fractal_lines * layout.next_lines;
            for (int64_t block = 0; block < blocks; ++block) {
                visit(at(line, block),
                      (first + block * layout.next_block) * fractal_bytes + line % fractal_lines * block_bytes);
            }
        }
    }

    int64_t lines, blocks;
    std::vector<uint8_t> bytes;
};

inline View l0_destination(const Operand& dst) {
    return {"dst", dst, dst.memory == Memory::L0B ? Memory::L0B : Memory::L0A, fractal_bytes};
}

}  // namespace standin
