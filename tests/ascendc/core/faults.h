// Reporting a broken rule. The first fault ends the program, with a message that names the kernel, core and call.
#pragma once

#include <initializer_list>

#include "../include/standin/calls.h"

namespace standin {

// Who is acting, for a fault's message. Any member may be null.
struct Culprit {
    const char* kernel = nullptr;
    const char* core = nullptr;
    const char* call = nullptr;
};
extern Culprit culprit;

uint64_t seed();

[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

void require(bool holds, const char* rule);
void require_range(const char* field, int64_t value, int64_t least, int64_t most);
void require_multiple(const char* field, int64_t value, int64_t unit);

// For what the chip can do, but the pages leave unclear or the stand-in lacks.
void require_modelled(bool is_modelled, const char* feature);

class Types {
public:
    constexpr Types(std::initializer_list<Type> types) {
        for (Type type : types) members |= 1u << int(type);
    }
    constexpr bool has(Type type) const { return members >> int(type) & 1; }
    constexpr Types operator|(Types other) const {
        other.members |= members;
        return other;
    }

private:
    uint32_t members = 0;
};

void require_type(const char* operand, Type type, Types supported);

}  // namespace standin
