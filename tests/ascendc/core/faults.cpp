#include "faults.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "numbers.h"

namespace standin {

Culprit culprit;

uint64_t seed() {
    const char* text = std::getenv("ASCENDC_SEED");
    return text ? std::strtoull(text, nullptr, 10) : 0;
}

void fail(const char* format, ...) {
    constexpr int fault_status = 70;
    std::fflush(stdout);
    std::fprintf(stderr, "fault (seed %" PRIu64 "): ", seed());
    for (const char* part : {culprit.kernel, culprit.core, culprit.call}) {
        if (part) std::fprintf(stderr, "%s: ", part);
    }
    va_list arguments;
    va_start(arguments, format);
    std::vfprintf(stderr, format, arguments);
    va_end(arguments);
    std::fputc('\n', stderr);
    std::_Exit(fault_status);
}

void require(bool holds, const char* rule) {
    if (!holds) fail("%s", rule);
}

void require_range(const char* field, int64_t value, int64_t least, int64_t most) {
    if (value < least || value > most) {
        fail("%s is %" PRId64 ", outside [%" PRId64 ", %" PRId64 "]", field, value, least, most);
    }
}

void require_multiple(const char* field, int64_t value, int64_t unit) {
    if (value % unit) fail("%s is %" PRId64 ", not a multiple of %" PRId64, field, value, unit);
}

void require_modelled(bool is_modelled, const char* feature) {
    if (!is_modelled) fail("the stand-in does not model %s", feature);
}

void require_type(const char* operand, Type type, Types supported) {
    if (!supported.has(type)) fail("%s may not be %s here", operand, name_of(type));
}

}  // namespace standin
