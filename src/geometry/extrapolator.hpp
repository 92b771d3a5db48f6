// The extrapolator of motion.h, for arguments that are valid.
#pragma once

#include <cstdint>

#include "retcon/motion.h"

namespace retcon::core {

retcon_estimate estimate_at(const retcon_extrapolator& extrapolator, std::int64_t now_us);
// Returns why the estimate jumped, if it did.
retcon_break take_truth(retcon_extrapolator& extrapolator, const retcon_kinematics& truth,
                        std::int64_t truth_us, std::int64_t now_us);

}  // namespace retcon::core
