// Highway, as the core uses it. Dispatch is static, as the dynamic kind needs globals.
#pragma once

// Highway 1.0 has no target for plain x86-64 and would use scalars there, so the core asks for
// SSSE3.
#if defined(__x86_64__) && !defined(__SSSE3__)
#define HWY_BASELINE_TARGETS HWY_SSSE3
#endif
// The kernels keep vectors in structs, which those of no fixed size cannot be.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#include <hwy/highway.h>

namespace retcon::core {

namespace simd = hwy::HWY_NAMESPACE;

}  // namespace retcon::core
