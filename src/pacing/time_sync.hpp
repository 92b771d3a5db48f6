// Shares the burden of rollbacks evenly, by stretching the ticks of whoever is ahead.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/types.hpp"

namespace retcon::core {

// How two machines stand to each other. Each measures how many ticks it runs past the other's
// inputs, which is how deep it must roll back. Half the difference is its lead.
class Lead {
 public:
  // What is sent, in sixteenths of a tick.
  using Report = std::int64_t;

  void sample(Tick ticks_guessed) {
    if (weight_ > steady_weight) [[unlikely]]
      weight_ = std::max(weight_ / (1 + weight_), steady_weight);
    ours_ += (static_cast<float>(ticks_guessed) - ours_) * weight_;
  }
  [[nodiscard]] bool can_report() const { return weight_ < 0.3F; }
  [[nodiscard]] Report report() const {
    return static_cast<Report>(ours_ * report_scale + (ours_ < 0 ? -0.5F : 0.5F));
  }
  void hear(Report report) {
    theirs_ = static_cast<float>(report) / report_scale;
    heard_ = true;
  }

  [[nodiscard]] bool known() const { return heard_ && can_report(); }
  [[nodiscard]] float ticks() const { return known() ? (ours_ - theirs_) / 2 : 0; }

 private:
  static constexpr float report_scale = 16;
  static constexpr float steady_weight = 1.0F / 16;

  float ours_ = 0;
  float theirs_ = 0;
  float weight_ = 1e9F;  // the first samples get 1, 1/2, 1/3 ...: a plain mean
  bool heard_ = false;
};

// Turns the lead into a stretch. One term removes an offset. The other learns a difference in
// clock rates, which would otherwise keep the faster machine ahead for good.
class Pacer {
 public:
  // `ticks` have run since the last call. A correction shows after `round_trip_ticks`.
  void steer(float lead_ticks, float ticks, float round_trip_ticks) {
    const float gain = 1 / (32 + 2 * round_trip_ticks);
    // A large lead comes from a pause or a late start, and says nothing about the clocks.
    const float evidence = std::clamp(lead_ticks, -max_evidence_ticks, max_evidence_ticks);
    drift_ += (evidence * gain * gain * drift_gain - drift_ * drift_leak) * ticks;
    drift_ = std::clamp(drift_, -max_drift, max_drift);
    const float offset = lead_ticks - std::clamp(lead_ticks, -noise_ticks, noise_ticks);
    stretch_ = std::clamp(offset * gain + drift_ - noise_drift, 0.0F, max_stretch);
  }

  void rest() { stretch_ = 0; }
  [[nodiscard]] float stretch() const { return stretch_; }

 private:
  static constexpr float noise_ticks = 0.3F;
  static constexpr float noise_drift = 0.002F;
  static constexpr float max_evidence_ticks = 1;
  static constexpr float drift_gain = 0.2F;
  static constexpr float drift_leak = 1.0F / 8192;
  static constexpr float max_drift = 0.06F;
  static constexpr float max_stretch = 0.12F;

  float drift_ = 0;
  float stretch_ = 0;
};

}  // namespace retcon::core
