#pragma once

#include <algorithm>

#include "snapshot/variants.hpp"

namespace retcon::core {

// How far apart the baselines of one sheet are. Close ones magnify their rounding, and distant ones
// miss how the motion has changed. Which matters more depends on the game, so now and then a
// snapshot is encoded both ways.
class Spacing {
 public:
  // Once for each snapshot.
  void review(std::int64_t snapshot) {
    if (trial_bits_ < bits_ - bits_ / 64) level_ = trial_level_;
    bits_ = trial_bits_ = 0;
    const bool goes_up = level_ == 0 || (level_ < max_level && snapshot / trial_interval % 2 == 0);
    trial_level_ = snapshot % trial_interval != 0 ? level_ : level_ + (goes_up ? 1 : -1);
  }

  [[nodiscard]] Ages choose(Ages usable) const { return spread(usable, level_); }
  // The same as `choose`, unless this snapshot is a trial.
  [[nodiscard]] Ages alternative(Ages usable) const { return spread(usable, trial_level_); }
  // Three of the `usable` that are spaced as the `usual` ones are, or if there are none as `choose`
  // would with none missing. Clients who have lost different packets then still fall into a few
  // cohorts. If that would take much older ones, it is all of them.
  [[nodiscard]] Ages narrow_to_share(Ages usable, Ages usual) const {
    const int last = std::min(newest_of(usable) + max_extra_age, max_baseline_age);
    for (int age = newest_of(usable); age <= last; ++age) {
      const Ages ages = usual != 0 ? usual >> newest_of(usual) << age : choose(~low_bits(age));
      if ((ages & ~usable) == 0 && has_all_baselines(ages))
        return usual != 0 ? ages : usable & ~low_bits(age);
    }
    return usable;
  }
  void note_trial(int bits, int alternative_bits) {
    bits_ += bits;
    trial_bits_ += alternative_bits;
  }

 private:
  static constexpr int max_level = 3;
  static constexpr int trial_interval = 12;

  // The newest, and two more. A level is in halves of the newest one's age.
  static Ages spread(Ages usable, int level) {
    const int gap = std::max(1, (std::countr_zero(usable) * level + 1) / 2);
    Ages chosen = 0;
    static_assert(used_baselines == 3);
    for (int left = used_baselines - 1; left >= 0 && usable != 0; --left) {
      const int age = std::countr_zero(usable);
      chosen |= Ages{1} << age;
      usable &= usable - 1;
      const Ages apart = usable & ~low_bits(std::min(age + gap, max_baseline_age));
      if (left < 2 ? apart != 0 : (apart & (apart - 1)) != 0) usable = apart;
    }
    return chosen;
  }

  int level_ = 1;
  int trial_level_ = 1;
  std::int64_t bits_ = 0;
  std::int64_t trial_bits_ = 0;
};

}  // namespace retcon::core
