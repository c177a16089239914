// Elementwise arithmetic, Compare and Select. Each call has a page of its own name.
#include <cmath>

#include "lanes.h"

namespace standin {
namespace {

struct Signature {
    const char* call;
    Types on_2201, added_on_3510;
};

Signature signature_of(Operation operation) {
    using enum Type;
    using enum Operation;
    constexpr Types floats = {F16, F32}, numbers = {I16, I32, F16, F32}, bytes = {I8, U8};
    constexpr Types more = {U16, U32, BF16}, shorts = {I16, U16}, words = {I32, U32};
    switch (operation) {
        case Add: return {"Add", numbers, more | bytes};
        case Sub: return {"Sub", numbers, more | bytes};
        case Mul: return {"Mul", numbers, more};
        case Div: return {"Div", floats, shorts | words};
        case Max: return {"Max", numbers, more | bytes};
        case Min: return {"Min", numbers, more | bytes};
        case And: return {"And", shorts, bytes | words};
        case Or: return {"Or", shorts, bytes | words};
        case Adds: return {"Adds", numbers, bytes | Types{BF16}};
        case Subs: return {"Subs", numbers, {BF16}};
        case Muls: return {"Muls", numbers, {BF16}};
        case Divs: return {"Divs", floats, {}};
        case Maxs: return {"Maxs", numbers, bytes | Types{BF16}};
        case Mins: return {"Mins", numbers, bytes | Types{BF16}};
        case LeakyRelu: return {"LeakyRelu", floats, {}};
        case ShiftLeft: return {"ShiftLeft", shorts | words, bytes};
        case ShiftRight: return {"ShiftRight", shorts | words, bytes};
        case Abs: return {"Abs", floats, {I8, I16, I32}};
        case Exp: return {"Exp", floats, {}};
        case Ln: return {"Ln", floats, {}};
        case Sqrt: return {"Sqrt", floats, {}};
        case Rsqrt: return {"Rsqrt", floats, {}};
        case Reciprocal: return {"Reciprocal", floats, {}};
        case Relu: return {"Relu", {F16, I32, F32}, {}};
        default: return {"Not", shorts, bytes | words | floats};
    }
}

// Correctly rounded, which the chip's Exp, Ln, Div and roots need not be.
double calculate(Operation operation, double x, double y) {
    using enum Operation;
    switch (operation) {
        case Add: case Adds: return x + y;
        case Sub: case Subs: return x - y;
        case Mul: case Muls: return x * y;
        case Div: case Divs: return x / y;
        case Max: case Maxs: return larger(x, y);
        case Min: case Mins: return smaller(x, y);
        case LeakyRelu: return x < 0 ? x * y : x;
        case ShiftRight: return std::floor(std::ldexp(x, -std::fmin(y, 64)));
        case Abs: return std::abs(x);
        case Exp: return std::exp(x);
        case Ln: return std::log(x);
        case Sqrt: return std::sqrt(x);
        case Rsqrt: return 1 / std::sqrt(x);
        case Reciprocal: return 1 / x;
        default: return larger(x, 0);
    }
}

// A signed value keeps its sign bit, and loses the one below.
uint64_t shift_left(Type type, uint64_t bits, uint64_t distance) {
    if (distance > uint64_t(bits_of(type))) return 0;
    const uint64_t sign = uint64_t(1) << (bits_of(type) - 1);
    const bool is_signed = decode(type, sign) < 0;
    return is_signed ? (bits & sign) | (bits << distance & ~sign) : bits << distance;
}

uint64_t apply(Operation operation, Type type, uint64_t a, uint64_t b, Saturation saturation) {
    using enum Operation;
    if (operation == And) return a & b;
    if (operation == Or) return a | b;
    if (operation == Not) return ~a;
    if (operation == ShiftLeft) return shift_left(type, a, b);
    const double result = calculate(operation, decode(type, a), decode(type, b));
    // A double cannot hold the low bits of so large a product.
    const bool wraps_far = is_integer(type) && (operation == Mul || operation == Muls) && std::abs(result) >= 0x1p53;
    return wraps_far && !saturation.of_integers() ? a * b : saturation.computed(type, result);
}

bool holds(AscendC::CMPMODE mode, double x, double y) {
    using enum AscendC::CMPMODE;
    switch (mode) {
        case LT: return x < y;
        case GT: return x > y;
        case EQ: return x == y;
        case LE: return x <= y;
        case GE: return x >= y;
        default: return x != y;
    }
}

constexpr Types compared_on_3510 = {Type::I8, Type::U8, Type::I16, Type::U16, Type::I32, Type::U32, Type::BF16};

}  // namespace

void elementwise(Operation operation, const Operand& dst, const Operand& src0, Source src1, const Repeats& repeats) {
    const Signature signature = signature_of(operation);
    if (!begin_call(signature.call, Unit::Vector)) return;
    const Type type = dst.type;
    require_vector_type(type, repeats, signature.on_2201, signature.added_on_3510);
    if (operation == Operation::ShiftLeft || operation == Operation::ShiftRight) {
        require_range("scalarValue", decode(type, src1.scalar), 0, is_3510() ? UINT32_MAX : bits_of(type));
    }
    const Lanes lanes(repeats, type);
    const Strided x = lanes.src0(src0), y = lanes.src1(src1);
    const Saturation saturation;
    lanes.issue_map(lanes.dst(dst), [=](int64_t repeat, int64_t lane) {
        return apply(operation, type, x.get(repeat, lane), y.get(repeat, lane), saturation);
    });
}

// Writes one bit for each lane, with no gaps. A count is rounded down to whole repeats, and 2201 ignores a mask.
void compare(const Operand& dst, const Operand& src0, Source src1, AscendC::CMPMODE mode, Repeats repeats) {
    using enum Type;
    if (!begin_call(src1.tensor ? "Compare" : "Compares", Unit::Vector)) return;
    const Type type = src0.type;
    require_vector_type(type, repeats, mode == AscendC::CMPMODE::EQ ? Types{F16, F32, I32} : Types{F16, F32},
                        compared_on_3510);
    require_type("dst", dst.type, {I8, U8});
    const bool is_counted = repeats.mask.kind == Mask::Count;
    if (is_counted) repeats.mask.low -= repeats.mask.low % (8 * c0_of(type));
    else if (!is_3510()) repeats.mask = {Mask::Register};
    const Lanes lanes(repeats, type);
    const Strided x = lanes.src0(src0), y = lanes.src1(src1);
    const View to("dst", dst, Memory::UB, block_bytes);
    issue_work(PIPE_V, [=] {
        for (int64_t first = 0; first < lanes.times * lanes.width; first += 8) {
            const int64_t repeat = first / lanes.width;
            uint8_t byte = 0;
            for (int64_t bit = 0, lane = first % lanes.width; bit < 8; ++bit, ++lane) {
                if (is_3510() && !lanes.is_active(repeat, lane)) continue;
                byte |= holds(mode, decode(type, x.get(repeat, lane)), decode(type, y.get(repeat, lane))) << bit;
            }
            to.put(first / 8, 0, byte);
        }
    });
}

void select(const Operand& dst, const Operand& choices, const Operand& src0, Source src1, AscendC::SELMODE mode,
            const Repeats& repeats) {
    using enum Type;
    using enum AscendC::SELMODE;
    if (!begin_call("Select", Unit::Vector)) return;
    require_vector_type(dst.type, repeats, {F16, F32}, compared_on_3510);
    require_type("selMask", choices.type, {U8, U16, U32, U64});
    require((mode == VSEL_TENSOR_SCALAR_MODE) == !src1.tensor, "selMode does not fit src1");
    const View bits("selMask", choices, Memory::UB, block_bytes);
    if (!is_3510()) {
        // The header passes the mask's address, or the scalar, through the reserved UB, with a barrier behind it.
        require(kernel().reserves_ub, "it needs the scratch that --cce-disable-asc-reserved-ubuf takes away");
        issue_barrier(PIPE_V);
    }
    const Lanes lanes(repeats, dst.type);
    const Strided x = lanes.src0(src0), y = lanes.src1(src1);
    const int64_t bits_each_repeat = mode == VSEL_CMPMASK_SPR ? 0 : lanes.width;
    lanes.issue_map(lanes.dst(dst), [=](int64_t repeat, int64_t lane) {
        const int64_t bit = repeat * bits_each_repeat + lane;
        return (*bits.read(bit / 8, 1) >> bit % 8 & 1 ? x : y).get(repeat, lane);
    });
}

}  // namespace standin
