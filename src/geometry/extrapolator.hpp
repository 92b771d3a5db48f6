// The extrapolator of motion.h, for arguments that are valid.
#pragma once

#include <cstdint>

#include "retcon/motion.h"

namespace retcon::core {

struct Extrapolator {
  retcon_extrapolation rules;
  retcon_kinematics truth;
  std::int64_t truth_us;
  retcon_vec3 offset;  // from the new guess to what was drawn, at `offset_us`
  std::int64_t offset_us;
  bool has_truth;
};

retcon_estimate estimate_at(const Extrapolator& extrapolator, std::int64_t now_us);
// Returns why the estimate jumped, if it did.
retcon_break take_truth(Extrapolator& extrapolator, const retcon_kinematics& truth,
                        std::int64_t truth_us, std::int64_t now_us);

}  // namespace retcon::core
