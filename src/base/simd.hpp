// Highway, as the core uses it. Dispatch is static, as the dynamic kind needs globals.
#pragma once

// Highway 1.0 has no target for plain x86-64 and would use scalars there, but all that is taken
// from this one is SSE2.
#if defined(__x86_64__) && !defined(__SSSE3__)
#define HWY_BASELINE_TARGETS HWY_SSSE3
#endif
#include <hwy/highway.h>

namespace retcon::core {

namespace simd = hwy::HWY_NAMESPACE;

}  // namespace retcon::core
