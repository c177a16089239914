// The loads into L0A and L0B that move whole fractals.
#include <cstdlib>

#include "tile.h"

namespace standin {
namespace {

constexpr Types loadable = {Type::I8, Type::U8, Type::I32, Type::U32, Type::F16, Type::BF16, Type::F32};

// A square is the fewest fractals that transpose into fractals: 32-bit ones lie side by side, and narrow ones stacked.
int64_t fractals_in_square(Type type) { return bits_of(type) == 32 ? 2 : c0_of(type) / fractal_lines; }

// Page: LoadDataWithTranspose. Here the source's start and stride count fractals.
void load_squares(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParamsV2& p, int64_t unit) {
    const Type type = src.type;
    const bool takes_4_bits = !is_3510() && dst.memory == Memory::L0B;
    require_type("T", type, takes_4_bits ? loadable | Types{Type::I4} : loadable);
    require(!is_3510() || dst.memory == Memory::L0B, "on 3510, dst must be in L0B");
    require_modelled(!is_3510() || bits_of(type) != 32,
                     "32-bit types on 3510, where a repeat is four fractals by the page but two by the header");
    const View to = l0_destination(dst), from("src", src, Memory::L1, block_bytes);
    const int64_t side = bits_of(type) == 32 ? fractal_lines : c0_of(type);
    issue_work(PIPE_MTE1, [=] {
        for (int64_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
            const int64_t first = (p.startIndex + (p.addrMode ? -repeat : repeat) * p.srcStride) * unit;
            Tile square(side, side / c0_of(type));
            square.read(from, {first, p.srcFracGap + 1, p.srcFracGap + 1});
            square.transposed(type, side).write(to, {repeat * (p.dstGap + 1), p.dstFracGap + 1, p.dstFracGap + 1});
        }
    });
}

}  // namespace

// Page: LoadData_2D.
void load_2d(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& p) {
    if (!begin_call("LoadData with LoadData2DParams", Unit::Cube)) return;
    const bool from_gm = src.memory == Memory::GM;
    const Types types = loadable | Types{Type::I16, Type::U16};
    require_type("T", src.type, is_3510() || from_gm ? types : types | Types{Type::I4});
    require_modelled(dst.memory != Memory::L1, "this load into L1");
    require(!from_gm || !is_3510(), "3510 has no route from GM to L0");
    require(!p.ifTranspose || (bits_of(src.type) == 16 && !from_gm), "ifTranspose needs a 16-bit type in L1");
    require_range("addrMode", p.addrMode, 0, 0);
    require(!is_3510() || !p.dstGap || p.repeatTimes < 2, "dstGap has no effect on 3510, so it must be 0");
    if (!p.repeatTimes) return;
    const View to = l0_destination(dst), from("src", src, from_gm ? Memory::GM : Memory::L1, from_gm ? 1 : block_bytes);
    issue_work(from_gm ? PIPE_MTE2 : PIPE_MTE1, [=] {
        Tile fractal(fractal_lines, 1);
        for (int64_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
            fractal.read(from, {p.startIndex + repeat * p.srcStride, 0, 0});
            if (p.ifTranspose) fractal = fractal.transposed(src.type, fractal_lines);
            fractal.write(to, {repeat * (p.dstGap + 1), 0, 0});
        }
    });
}

// Page: LoadData_2D_V2.
void load_2d(const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& p) {
    using enum Type;
    if (!begin_call("LoadData with LoadData2DParamsV2", Unit::Cube)) return;
    require(is_3510(), "only 3510 has this load");
    require_type("T", src.type, loadable | Types{HIF8, E4M3, E5M2, E2M1, E1M2});
    require_range("mStep", p.mStep, 0, 255);
    require_range("kStep", p.kStep, 0, 255);
    if (!p.mStep || !p.kStep) return;
    if (p.ifTranspose && bits_of(src.type) == 32) require_multiple("kStep", p.kStep, fractals_in_square(src.type));
    else if (p.ifTranspose) require_multiple("mStep", p.mStep, fractals_in_square(src.type));
    const View to = l0_destination(dst), from("src", src, Memory::L1, block_bytes);
    issue_work(PIPE_MTE1, [=] {
        Tile tile(p.mStep * fractal_lines, p.kStep);
        tile.read(from, {int64_t(p.kStartPosition) * std::abs(p.srcStride) + p.mStartPosition, 1, p.srcStride});
        if (p.ifTranspose) tile = tile.transposed(src.type, p.mStep * fractal_lines);
        tile.write(to, {0, 1, p.dstStride});
    });
}

// Page: LoadData_2D_MX. A block holds two scales for each of 16 lines, at a sixteenth of the operand's address.
void load_scales(const Operand& dst, const Operand& scales, const AscendC::LoadData2DMxParams& p) {
    using enum Type;
    if (!begin_call("LoadData with LoadData2DMxParams", Unit::Cube)) return;
    require_type("T", dst.type, {E4M3, E5M2, E2M1, E1M2});
    const Memory memory = dst.memory == Memory::L0A ? Memory::ScalesA : Memory::ScalesB;
    const View to = view_of("dst's scales", memory, E8M0, dst.offset / 16);
    const View from("srcMx", scales, Memory::L1, block_bytes);
    issue_work(PIPE_MTE1, [=] {
        const int64_t bytes = p.yStep * block_bytes;
        for (int64_t x = 0; bytes && x < p.xStep; ++x) {
            const int64_t first = (p.xStartPosition + x) * p.srcStride + p.yStartPosition;
            std::memcpy(to.write(x * p.dstStride * block_bytes, bytes), from.read(first * block_bytes, bytes), bytes);
        }
    });
}

void load_transposed(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParams& p) {
    if (!begin_call("LoadDataWithTranspose", Unit::Cube) || !p.repeatTimes) return;
    load_squares(dst, src, {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap, 0, p.addrMode},
                 fractals_in_square(src.type));
}

void load_transposed(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParamsV2& p) {
    if (!begin_call("LoadDataWithTranspose", Unit::Cube) || !p.repeatTimes) return;
    require(is_3510(), "only 3510 takes LoadData2dTransposeParamsV2");
    load_squares(dst, src, p, 1);
}

// Page: LoadDataWithSparse. Each weight has an index of two bits, so those lie at a quarter of its address.
void load_sparse(const Operand& dst, const Operand& src, const Operand& idx, const AscendC::LoadData2DParams& p) {
    if (!begin_call("LoadDataWithSparse", Unit::Cube) || !p.repeatTimes) return;
    const View to("dst", dst, Memory::L0B, fractal_bytes), from("src", src, Memory::L1, block_bytes);
    const View indices_to = view_of("dst's indices", Memory::SparseIndices, Type::U8, dst.offset / 4);
    const View indices_from("idx", idx, Memory::L1, block_bytes);
    const int64_t first = p.startIndex * fractal_bytes, bytes = p.repeatTimes * fractal_bytes;
    issue_work(PIPE_MTE1, [=] {
        std::memcpy(to.write(0, bytes), from.read(first, bytes), bytes);
        std::memcpy(indices_to.write(0, bytes / 4), indices_from.read(first / 4, bytes / 4), bytes / 4);
    });
}

}  // namespace standin
