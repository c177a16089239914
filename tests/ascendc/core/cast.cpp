// Page: Cast, with its tables of the pairs of types and their rounding modes.
#include "lanes.h"

namespace standin {
namespace {

constexpr unsigned only(RoundMode mode) { return 1u << int(mode); }

// The modes that a pair of types allows, as bits; none if the pair is unsupported.
unsigned modes_of(Type from, Type to) {
    using enum Type;
    using enum RoundMode;
    constexpr unsigned none = only(CAST_NONE);
    constexpr unsigned five =
        only(CAST_RINT) | only(CAST_FLOOR) | only(CAST_CEIL) | only(CAST_ROUND) | only(CAST_TRUNC);
    struct Row {
        Types from, to;
        unsigned on_2201, on_3510;
    };
    static constexpr Row rows[] = {
        {{I4, I8, U8}, {F16}, none, none},
        {{I16, F16, BF16}, {F32}, none, none},
        {{I16}, {F16}, five | none, five},
        {{F16}, {I4, I8, U8}, five | none, five},
        {{F16, F32}, {I16, I32}, five, five},
        {{BF16}, {I32}, five, five},
        {{I32}, {I16}, none, none},
        {{I32}, {F32}, five | none, five},
        {{F32}, {F16}, five | none | only(CAST_ODD), five | none | only(CAST_ODD)},
        {{F32}, {BF16, F32}, five, five},
        {{I4}, {I16, BF16}, 0, none},
        {{I8}, {I16, I32}, 0, none},
        {{U8}, {U16, U32}, 0, none},
        {{E2M1, E1M2}, {BF16}, 0, none},
        {{HIF8}, {F16, F32}, 0, none},
        {{E4M3, E5M2}, {F32}, 0, none},
        {{I16}, {I4, U8, I32, U32}, 0, none},
        {{U16}, {U8, U32}, 0, none},
        {{I32, U32}, {U8, I16, U16}, 0, none},
        {{F16, F32}, {HIF8}, 0, only(CAST_ROUND)},
        {{F16}, {BF16}, 0, five},
        {{BF16}, {E2M1, E1M2, F16}, 0, five},
        {{F32}, {E4M3, E5M2}, 0, only(CAST_RINT)},
    };
    for (const Row& row : rows) {
        if (row.from.has(from) && row.to.has(to)) return is_3510() ? row.on_3510 : row.on_2201;
    }
    return 0;
}

}  // namespace

void cast(const Operand& dst, const Operand& src, RoundMode mode, const Repeats& repeats) {
    if (!begin_call("Cast", Unit::Vector)) return;
    const Type from = src.type, to = dst.type;
    require_modelled(bits_of(from) < 64 && bits_of(to) < 64, "64-bit vectors");
    require_modelled(from != Type::I32 || to != Type::F16, "int32_t to half, which goes through SetDeqScale");
    require_modelled(mode != RoundMode::CAST_HYBRID, "hybrid rounding, which is random");
    const unsigned modes = modes_of(from, to);
    if (!modes) fail("%d has no cast from %s to %s", kernel().architecture, name_of(from), name_of(to));
    if (!(modes & only(mode))) fail("roundMode is not one of those from %s to %s", name_of(from), name_of(to));
    if ((from == Type::I4 || to == Type::I4) && repeats.mask.kind != Mask::Bits) {
        require_multiple("count or mask", repeats.mask.low, 2);
    }
    const Lanes lanes(repeats, bits_of(from) > bits_of(to) ? from : to);
    const Strided x = lanes.src0(src);
    const Saturation saturation;
    lanes.issue_map(lanes.dst(dst), [=](int64_t repeat, int64_t lane) {
        const double value = decode(from, x.get(repeat, lane));
        // From float to float rounds to a whole number.
        return saturation.converted(to, from == to ? round_by(mode, value) : value, mode);
    });
}

}  // namespace standin
