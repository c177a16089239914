// What Huawei's compiler builds in: qualifiers, the test for a core's kind, and the launch.
#pragma once

#include "../standin/calls.h"

// The runner reads a kernel's kind from its text, so the qualifiers mean nothing to the C++ compiler.
#define __global__
#define __aicore__
#define __cube__
#define __vector__
#define __mix__(cubes, vectors)
#define __schedmode__(mode)
#define __gm__
#define GM_ADDR __gm__ uint8_t*

#define ASCEND_IS_AIC (standin::place().is_cube)
#define ASCEND_IS_AIV (!standin::place().is_cube)

namespace standin {

template <typename Function>
struct BodyOf : Body {
    explicit BodyOf(Function function) : function(function) {}
    void run() const override { function(); }
    Function function;
};

// The runner turns `kernel<<<blocks, 0, stream>>>` into a call of this, whose result takes the kernel's arguments.
template <typename Function>
auto launcher(Kernel kernel, Function function, uint32_t blocks, decltype(nullptr), void* stream) {
    return [=](auto... arguments) { enqueue(kernel, blocks, stream, new BodyOf([=] { function(arguments...); })); };
}

}  // namespace standin
