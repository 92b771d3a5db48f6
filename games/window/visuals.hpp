// The effects of one type that are on the screen, as the effect ledger says.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "retcon/effects.hpp"

namespace window {

template <class T>
class Visuals {
 public:
  struct Shown {
    T what;
    double age_seconds;
    double progress;  // from 0 to 1 over its life
    double opacity;   // below 1 once it is cancelled
    std::uint64_t id;
  };

  explicit Visuals(double life_seconds) : life_seconds_(life_seconds) {}

  // Starts one as old as the effect is late, or fades it out if the effect is cancelled. Effects
  // of other types are ignored.
  void follow(const retcon::Effect& effect, double seconds) {
    if (const T* what = effect.as<T>()) follow(effect, *what, seconds);
  }

  // For a T that the game makes from the effect.
  void follow(const retcon::Effect& effect, const T& what, double seconds) {
    const bool starts = effect.action == retcon::Action::start;
    std::erase_if(running_, [&](const Running& each) {
      return is_over(each, seconds) || (starts && each.id == effect.id);
    });
    if (starts) running_.push_back({what, effect.id, seconds - effect.late_ms / 1000});
    if (effect.action != retcon::Action::cancel) return;
    for (Running& each : running_) {
      if (each.id == effect.id) each.fade = {seconds, effect.fade_ms / 1000.0};
    }
  }

  // In the order in which they started.
  [[nodiscard]] std::vector<Shown> at(double seconds) const {
    std::vector<Shown> shown;
    for (const Running& each : running_) {
      if (is_over(each, seconds)) continue;
      const double age = std::max(seconds - each.born, 0.0);
      const double faded = each.fade ? (seconds - each.fade->from) / each.fade->length : 0;
      shown.push_back({each.what, age, age / life_seconds_, 1 - faded, each.id});
    }
    return shown;
  }

 private:
  struct Fade {
    double from;
    double length;
  };

  struct Running {
    T what;
    std::uint64_t id;
    double born;
    std::optional<Fade> fade = {};
  };

  [[nodiscard]] bool is_over(const Running& each, double seconds) const {
    return seconds >= each.born + life_seconds_ ||
           (each.fade && seconds >= each.fade->from + each.fade->length);
  }

  double life_seconds_;
  std::vector<Running> running_;
};

}  // namespace window
