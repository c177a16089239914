// The 3D load. Pages: LoadData_3D and LoadDataWithStride, and load3d.py, to which the first refers.
#include <algorithm>

#include "tile.h"

namespace standin {
namespace {

// The matrix that an image unfolds into: a line for each position of the filter, and a block for each group of
// channels and each tap. L1 holds the image as groups × height × width × one block.
struct Unfolded {
    Registers::FeatureMap image;
    Im2col p;
    Type type;
    uint64_t padding;

    static int64_t positions(int64_t size, int64_t filter, int64_t dilation, int64_t stride) {
        const int64_t room = size - (filter - 1) * dilation - 1;
        require(room >= 0, "the filter is larger than the padded image");
        return room / stride + 1;
    }
    int64_t out_width() const {
        return positions(image.width + image.left + image.right, p.filterW, p.dilationFilterW, p.strideW);
    }
    int64_t lines() const {
        const int64_t height = image.height + image.top + image.bottom;
        return positions(height, p.filterH, p.dilationFilterH, p.strideH) * out_width();
    }
    int64_t taps() const { return p.filterH * p.filterW; }
    int64_t blocks() const { return p.channelSize / c0_of(type) * taps(); }

    // What lies past the matrix's edge, or past `mExtension` in the last fractal, is undocumented and stays poison.
    Tile cut(const View& from) const {
        const int64_t c0 = c0_of(type), width = out_width(), first_block = p.kStartPt / c0;
        uint8_t pad_block[block_bytes] = {};
        for (int64_t i = 0; i < c0; ++i) put_bits(pad_block, bits_of(type), i, padding);
        Tile tile(p.mExtension, ceil_div(p.kExtension, c0));
        const int64_t line_count = std::min(p.mExtension, lines() - p.mStartPt);
        for (int64_t block = 0; block < std::min(ceil_div(p.kExtension, c0), blocks() - first_block); ++block) {
            const int64_t group = (first_block + block) / taps(), tap = (first_block + block) % taps();
            const int64_t tap_y = tap / p.filterW * p.dilationFilterH - image.top;
            const int64_t tap_x = tap % p.filterW * p.dilationFilterW - image.left;
            for (int64_t line = 0; line < line_count; ++line) {
                const int64_t y = (p.mStartPt + line) / width * p.strideH + tap_y;
                const int64_t x = (p.mStartPt + line) % width * p.strideW + tap_x;
                const bool is_inside = 0 <= y && y < image.height && 0 <= x && x < image.width;
                const int64_t offset = ((group * image.height + y) * image.width + x) * block_bytes;
                std::memcpy(tile.at(line, block), is_inside ? from.read(offset, block_bytes) : pad_block, block_bytes);
            }
        }
        return tile;
    }
};

// LoadDataWithStride's page lists no 8-bit type for L0B, but on 3510 LoadData_3D's page, the header and the sample
// load_data_with_stride all have them.
void check_type(Type type, bool to_l0b, bool transposes) {
    using enum Type;
    constexpr Types wide = {F16, BF16, I32, U32, F32};
    if (is_3510()) require_type("T", type, wide | Types{I8, U8, HIF8, E4M3, E5M2});
    else if (to_l0b) require_type("T, on the way to L0B,", type, wide);
    else if (transposes) require_type("T, with enTranspose,", type, wide);
    else require_type("T", type, wide | Types{I4, I8, U8});
}

void check_fields(const Unfolded& matrix) {
    const Im2col& p = matrix.p;
    const int64_t c0 = c0_of(matrix.type);
    require(!p.enSmallK && !p.fMatrixCtrl, "enSmallK and fMatrixCtrl must be false");
    require_range("mStartPt", p.mStartPt, 0, 32767);
    require_range("strideW", p.strideW, 0, 63);
    require_range("strideH", p.strideH, 0, 63);
    require_modelled(p.strideW && p.strideH, "a stride of 0");
    require_modelled(p.channelSize % c0 == 0, "a channelSize that is not whole blocks");
    require_multiple("kStartPt", p.kStartPt, c0);
    if (ceil_div(p.kStartPt + p.kExtension, c0) < matrix.blocks()) require_multiple("kExtension", p.kExtension, c0);
    const bool reaches_last_fractal = p.mStartPt + round_up(p.mExtension, fractal_lines) >= matrix.lines();
    if (!reaches_last_fractal && bits_of(matrix.type) < 32) require_multiple("mExtension", p.mExtension, fractal_lines);
}

}  // namespace

void load_3d(const Operand& dst, const Operand& src, const Im2col& p, bool with_stride) {
    if (!begin_call(with_stride ? "LoadDataWithStride" : "LoadData with LoadData3DParamsV2", Unit::Cube)) return;
    const Registers& registers = this_core().registers;
    const bool to_l0b = dst.memory == Memory::L0B, transposes = to_l0b || p.enTranspose;
    check_type(src.type, to_l0b, transposes);
    require(registers.feature_map.has_value(), "SetFmatrix must come first");
    if (with_stride) require(registers.load_dst_stride.has_value(), "SetLoadDataRepeatWithStride must come first");
    const int64_t repeats = with_stride ? registers.load_repeats : 1;
    require_modelled(repeats <= 1, "repeats of this load");
    const Unfolded matrix{*registers.feature_map, p, src.type, registers.load_padding};
    const bool is_empty = !matrix.image.height || !matrix.image.width || !p.channelSize || !p.kExtension ||
                          !p.mExtension || !p.filterW || !p.filterH || !repeats;
    if (is_empty) return;
    check_fields(matrix);

    const int64_t c0 = c0_of(src.type);
    Fractals layout;
    if (with_stride) {
        layout = {0, 1, *registers.load_dst_stride};
    } else if (is_3510()) {
        // SetLoadDataRepeatStride, in kernel_operator_mm_impl.h, looks at enTranspose even for L0B.
        layout = {0, 1, ceil_div(p.enTranspose ? p.kExtension : p.mExtension, fractal_lines)};
    } else if (to_l0b) {
        layout = {0, 1, ceil_div(p.kExtension, fractal_lines)};
    } else {
        // A transposed depth is padded to 16, even for 32-bit types. Page: K-方向对齐约束.
        layout = {0, ceil_div(transposes ? round_up(p.mExtension, fractal_lines) : p.kExtension, c0), 1};
    }
    const View to = l0_destination(dst), from("src", src, Memory::L1, block_bytes);
    issue_work(PIPE_MTE1, [=] {
        Tile tile = matrix.cut(from);
        if (transposes) tile = tile.transposed(src.type, p.mExtension);
        tile.write(to, layout);
    });
}

}  // namespace standin
