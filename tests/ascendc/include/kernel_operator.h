// The stand-in's side of Ascend C's basic API. Each call has Huawei's signature, and hands its arguments to core/.
// These headers are C++17, as Huawei's compiler is, and include almost nothing, so that a kernel builds quickly.
#pragma once

#if __NPU_ARCH__ != 2201 && __NPU_ARCH__ != 3510
#error "__NPU_ARCH__ must be 2201 or 3510"
#endif

#include "basic_api/copy.h"
#include "basic_api/fixpipe.h"
#include "basic_api/language.h"
#include "basic_api/load.h"
#include "basic_api/mmad.h"
#include "basic_api/rearrange.h"
#include "basic_api/reduce.h"
#include "basic_api/state.h"
#include "basic_api/sync.h"
#include "basic_api/vector.h"
