// The cube unit. Pages: Mmad, MmadMx, MmadWithSparse, GEMV, HF32, K-方向对齐约束, UnitFlag.
#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <span>

#include "results.h"
#include "tile.h"

namespace standin {
namespace {

// Sums are made in doubles and rounded once for each Mmad, since the chip's own order is undocumented.
using Values = std::vector<double>;

// Sixteen lines at a time, with the lines' values side by side for each step of K.
struct Panels {
    Panels(int64_t lines, int64_t depth) : depth(depth), values(round_up(lines, fractal_lines) * depth) {}
    double& at(int64_t line, int64_t k) {
        return values[(line / fractal_lines * depth + k) * fractal_lines + line % fractal_lines];
    }
    int64_t depth;
    Values values;
};

Panels read_panels(const View& from, Type type, Fractals layout, int64_t lines, int64_t depth) {
    const int bits = bits_of(type);
    const int64_t c0 = c0_of(type);
    const float* table = bits < 32 ? values_of(type) : nullptr;
    Panels panels(lines, depth);
    for (int64_t line = 0; line < lines; ++line) {
        for (int64_t first = 0; first < depth; first += c0) {
            const int64_t fractal = line / fractal_lines * layout.next_lines + first / c0 * layout.next_block;
            const uint8_t* block = from.read(fractal * fractal_bytes + line % fractal_lines * block_bytes, block_bytes);
            double* target = &panels.at(line, first);
            for (int64_t i = 0; i < std::min(c0, depth - first); ++i) {
                const uint32_t code = get_bits(block, bits, i);
                target[i * fractal_lines] = table ? table[code] : std::bit_cast<float>(code);
            }
        }
    }
    return panels;
}

// With GEMV, A's one row lies in L0A as a plain array.
Panels read_row(const View& from, Type type, int64_t depth) {
    Panels panels(1, depth);
    for (int64_t k = 0; k < depth; ++k) panels.at(0, k) = decode(type, from.get(0, k));
    return panels;
}

// The page gives 3510 ten bits of mantissa, as an exception to the eleven of earlier chips. It leaves NEAREST_ZERO's
// ties unclear; the page of Matmul's SetHF32, which sets the same bit, sends them away from zero.
void round_to_hf32(Panels& panels, bool ties_to_even) {
    const int mantissa = is_3510() ? 10 : 11;
    for (double& value : panels.values) {
        if (!std::isnormal(value)) continue;
        const int step = std::max(std::ilogb(value), -126) - mantissa;
        const RoundMode mode = ties_to_even ? RoundMode::CAST_RINT : RoundMode::CAST_ROUND;
        value = float(std::ldexp(round_by(mode, std::ldexp(value, -step)), step));
    }
}

// One scale serves 32 steps of K. Page: 辅助矩阵分形格式详解.
void apply_scales(Panels& panels, const View& scales, int64_t lines) {
    const float* table = values_of(Type::E8M0);
    for (int64_t line = 0; line < lines; ++line) {
        for (int64_t k = 0; k < panels.depth; ++k) {
            const int64_t block = line / fractal_lines * (panels.depth / 64) + k / 64;
            panels.at(line, k) *= table[scales.get(block * block_bytes, line % fractal_lines * 2 + k / 32 % 2)];
        }
    }
}

// Of two weights, the first is among the first three of its four steps of K, and the second among the last three.
Panels expand_sparse(Panels& dense, const View& indices, int64_t lines) {
    Panels full(lines, round_up(dense.depth, 2) * 2);
    for (int64_t line = 0; line < lines; ++line) {
        for (int64_t k = 0; k < dense.depth; ++k) {
            const int64_t weight = (k / block_bytes * lines + line) * block_bytes + k % block_bytes;
            const int64_t index = indices.get(weight / 4) >> weight % 4 * 2 & 3;
            full.at(line, k / 2 * 4 + std::min<int64_t>(k % 2 + index, 3)) += dense.at(line, k);
        }
    }
    return full;
}

// Adds one line of A times one panel of B to 16 sums.
void accumulate(double* sums, const double* a, const double* b, int64_t depth) {
    double local[fractal_lines];
    std::copy_n(sums, fractal_lines, local);
    for (int64_t k = 0; k < depth * fractal_lines; k += fractal_lines) {
#pragma GCC unroll 16
        for (int column = 0; column < fractal_lines; ++column) local[column] += a[k] * b[k + column];
    }
    std::copy_n(local, fractal_lines, sums);
}

struct Multiply {
    Product product;
    MmadFields p;
    Operand c, a, b;
    std::optional<View> bias;
    View sums{"dst", c, Memory::L0C, 1024};
    View left{"fm", a, Memory::L0A, fractal_bytes}, right{"filter", b, Memory::L0B, fractal_bytes};
    bool hf32 = this_core().registers.hf32 && a.type == Type::F32;
    bool hf32_ties_to_even = this_core().registers.hf32_ties_to_even;
    Saturation saturation = {};
    int64_t rows = round_up(p.m, fractal_lines), columns = round_up(p.n, fractal_lines);
    Values result = {};  // As L0C holds it: panels of 16 columns, row by row.

    bool is_gemv() const { return p.m == 1 && !p.disableGemv; }

    Panels read_a() const {
        if (is_gemv()) return read_row(left, a.type, p.k);
        const int64_t padded_depth = p.kDirectionAlign && a.type == Type::F32 ? round_up(p.k, 16) : p.k;
        const Fractals zz{0, ceil_div(padded_depth, c0_of(a.type)), 1}, nz{0, 1, rows / fractal_lines};
        return read_panels(left, a.type, is_3510() ? nz : zz, rows, p.k);
    }

    Panels read_b() const {
        const Fractals zn{0, 1, columns / fractal_lines};
        if (product != Product::Sparse) return read_panels(right, b.type, zn, columns, p.k);
        Panels dense = read_panels(right, b.type, zn, columns, ceil_div(p.k, 2));
        const View indices = view_of("filter's indices", Memory::SparseIndices, Type::U8, b.offset / 4);
        return expand_sparse(dense, indices, columns);
    }

    // Rows and columns that only complete a fractal are computed too, from whatever lies there.
    void compute() {
        Panels lhs = read_a(), rhs = read_b();
        if (hf32) {
            round_to_hf32(lhs, hf32_ties_to_even);
            round_to_hf32(rhs, hf32_ties_to_even);
        }
        if (product == Product::Mx) {
            apply_scales(lhs, view_of("fm's scales", Memory::ScalesA, Type::E8M0, a.offset / 16), rows);
            apply_scales(rhs, view_of("filter's scales", Memory::ScalesB, Type::E8M0, b.offset / 16), columns);
        }
        result.assign(rows * columns, 0);
        for (int64_t column = 0, first = 0; column < columns; column += fractal_lines) {
            for (int64_t row = 0; row < rows; ++row, first += fractal_lines) {
                for (int64_t i = 0; i < fractal_lines && !p.cmatrixInitVal; ++i) {
                    result[first + i] = decode(c.type, bias ? bias->get(0, column + i) : sums.get(0, first + i));
                }
                if (is_gemv() && row > 0) std::fill_n(&result[first], fractal_lines, NAN);
                else accumulate(&result[first], &lhs.at(row, 0), &rhs.at(column, 0), p.k);
            }
        }
    }

    void store() {
        const bool saturates = is_integer(c.type) || saturation.of_floats();
        for (int64_t i = 0; i < rows * columns; ++i) {
            sums.put(0, i, encode(c.type, result[i], RoundMode::CAST_RINT, saturates));
        }
    }
};

void check_types(Product product, Type c, Type a, Type b) {
    using enum Type;
    constexpr Types fp8 = {E4M3, E5M2}, fp4 = {E2M1, E1M2}, common = {I8, F16, BF16, F32};
    if (product == Product::Mx) require_type("fm", a, fp8 | fp4);
    else require_type("fm", a, common | (is_3510() ? fp8 | Types{HIF8} : Types{I4}));
    require_type("filter", b, fp8.has(a) ? fp8 : fp4.has(a) ? fp4 : Types{a});
    require_type("dst", c, {is_integer(a) ? I32 : F32});
}

void check_fields(Product product, const Operand& a, const Operand& b, const MmadFields& p) {
    require_range("m", p.m, 0, 4095);
    require_range("n", p.n, 0, 4095);
    require_range("k", p.k, 0, 4095);
    require(p.unitFlag == 0 || p.unitFlag == 2 || p.unitFlag == 3, "unitFlag must be 0, 2 or 3");
    require(!p.kDirectionAlign || (!is_3510() && product == Product::Dense), "kDirectionAlign must be false here");
    if (a.type == Type::I4) require_multiple("k", p.k, 2);
    if (product == Product::Sparse) require(p.m != 1, "m may not be 1, since this product has no GEMV mode");
    if (product == Product::Mx) require_multiple("k", p.k, 64);
    if (product == Product::Mx && is_fp8(a.type)) {
        require_multiple("the address of fm", a.offset, 1024);
        require_multiple("the address of filter", b.offset, 1024);
    }
}

}  // namespace

void mmad(Product product, const Operand& c, const Operand& a, const Operand& b, const Operand* bias,
          const MmadFields& p) {
    static const char* const names[] = {"Mmad", "MmadMx", "MmadWithSparse"};
    if (!begin_call(names[int(product)], Unit::Cube)) return;
    check_types(product, c.type, a.type, b.type);
    check_fields(product, a, b, p);
    if (!p.m || !p.n || !p.k) return;

    // cmatrixInitVal wins over a bias: the headers pass it on as it is.
    std::optional<View> table;
    if (bias) {
        require(a.type != Type::I4, "int4b_t takes no bias");
        require_type("bias", bias->type, {c.type});
        table = View("bias", *bias, Memory::Bias, 64);
    } else if (p.cmatrixSource) {
        table = view_of("bias", Memory::Bias, c.type, 0);
    }
    const auto multiply = std::make_shared<Multiply>(Multiply{product, p, c, a, b, table});
    const int64_t bytes = multiply->rows * multiply->columns * 4;
    multiply->sums.write(0, bytes);

    const std::span flags = std::span(this_core().unit_flags).subspan(c.offset / 512, p.unitFlag ? bytes / 512 : 0);
    const auto mark = [=](UnitFlag state) {
        if (p.unitFlag == 3) std::ranges::fill(flags, state);
    };
    const auto store = [=] {
        multiply->store();
        mark(UnitFlag::Readable);
    };
    // The hardware orders a large product before the next. After a small one, the next can read L0C too early.
    const bool is_small = (p.m / 16) * (p.n / 16) < 10;
    Instruction instruction{
        .can_start = [=] { return std::ranges::count(flags, UnitFlag::Writable) == std::ssize(flags); },
        .start = [=] {
            mark(UnitFlag::Filling);
            multiply->compute();
            if (!is_small) store();
        },
    };
    if (is_small) instruction.finish = store;
    issue(PIPE_M, std::move(instruction));
}

}  // namespace standin
