#pragma once

#include "retcon/impairment.h"
#include "retcon/options.hpp"

namespace window {

// What the overlay's sliders and check boxes set.
struct Tuning {
  static constexpr int max_delay_ms = 250;
  static constexpr int max_jitter_ms = 50;
  static constexpr int max_loss_percent = 50;
  static constexpr int max_kbps = 2000;
  static constexpr int max_input_delay_ticks = 10;

  int delay_ms = 0;  // one way
  int jitter_ms = 0;
  int loss_percent = 0;
  int kbps = 0;  // 0: unlimited
  int input_delay_ticks = 2;
  bool auto_input_delay = false;
  bool prediction = true;
  bool smoothing = true;
  bool compensation = true;

  bool operator==(const Tuning&) const = default;

  [[nodiscard]] retcon_impairment impairment() const {
    return {2.0 * delay_ms, 1.0 * jitter_ms, loss_percent / 100.0, 0, 1.0 * kbps};
  }
  // As Options and Match::set_input_delay take it.
  [[nodiscard]] int input_delay() const {
    return auto_input_delay ? retcon::automatic : input_delay_ticks;
  }
};

}  // namespace window
