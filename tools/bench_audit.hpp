// Judges what the machines of a mixer match were told about effects. What is true is worked out
// from the final inputs alone, with none of the game's code.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mixer/mixer.hpp"
#include "retcon/random.hpp"

namespace retcon::tool::audit {

struct Identity {
  Tick tick;
  int player;
  std::uint64_t payload;
  Policy policy;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied 0 for a pointer
  auto operator<=>(const Identity&) const = default;
};

// Each effect counts once for each machine.
struct Counts {
  template <class... Parts>
  void violate(fmt::format_string<Parts...> format, Parts&&... parts) {
    if (violations++ == 0) first_violation = fmt::format(format, std::forward<Parts>(parts)...);
  }

  std::int64_t matches = 0;
  std::int64_t true_effects = 0;
  std::int64_t restarts = 0;  // of true ones, after a cancel
  std::int64_t false_cancellable = 0;
  std::int64_t false_run_out = 0;
  std::int64_t violations = 0;
  std::string first_violation;
};

class Oracle {
 public:
  explicit Oracle(const Options& options)
      : served_(options.mode == Mode::server), states_(served_ ? options.players : 1) {}

  // Each final tick, in order.
  void add(const Step<mixer::Buttons>& step) {
    if (!served_) return stir(step, 0, step.players(), no_player);
    for (int player = 0; player < step.players(); ++player) {
      if (step.present(player)) stir(step, player, player + 1, player);
    }
  }

  // In ascending order.
  [[nodiscard]] const std::vector<Identity>& truth() const { return truth_; }

 private:
  void stir(const Step<mixer::Buttons>& step, int first, int end, int owner) {
    std::uint64_t& state = states_[first];
    state = retcon::Random(state ^ step.tick()).next();
    for (int player = first; player < end; ++player) {
      if (step.present(player)) state = retcon::Random(state ^ step.input(player).buttons).next();
    }
    if (state % 16 > 2) return;
    const std::array policies{Policy::cancellable, Policy::run_out, Policy::confirmed};
    truth_.push_back({step.tick(), owner, state, policies[state % 16]});
  }

  bool served_;
  std::vector<std::uint64_t> states_;
  std::vector<Identity> truth_;
};

// All that one machine was told.
class Listener {
 public:
  void hear(const Effect& effect, Tick final_tick) {
    const bool claims_truth =
        effect.action == Action::confirm || effect.policy == Policy::confirmed;
    const char letter = effect.action == Action::start    ? 's'
                        : effect.action == Action::cancel ? 'x'
                                                          : 'c';
    heard_.push_back({{effect.tick, effect.cause.player, mixer::payload_of(effect), effect.policy},
                      claims_truth && effect.tick > final_tick ? '!' : letter});
  }

  // `place` says which machine of which match this is.
  void judge(const std::vector<Identity>& truth, std::string_view place, Counts& counts) {
    std::ranges::stable_sort(heard_, {}, &Heard::identity);
    std::int64_t found = 0;
    for (auto next = heard_.begin(); next != heard_.end();) {
      const Identity identity = next->identity;
      std::string story;
      for (; next != heard_.end() && next->identity == identity; ++next) story += next->letter;
      const bool is_true = std::ranges::binary_search(truth, identity);
      found += is_true ? 1 : 0;
      if (count(story, identity.policy, is_true, counts)) continue;
      counts.violate(
          "{}: a {} effect of tick {} with payload {:016x} went \"{}\" (s: start, x: cancel, "
          "c: confirm, !: taken as true too soon)",
          place, is_true, identity.tick, identity.payload, story);
    }
    counts.true_effects += std::ssize(truth);
    for (; found < std::ssize(truth); ++found) {
      counts.violate("{}: a true effect never started", place);
    }
  }

 private:
  struct Heard {
    Identity identity;
    char letter;
  };

  // Returns whether the policy allows that story.
  static bool count(std::string_view story, Policy policy, bool is_true, Counts& counts) {
    if (policy == Policy::confirmed) return is_true && story == "s";
    if (policy == Policy::cancellable) {
      for (; story.starts_with("sx"); story.remove_prefix(2)) counts.restarts += is_true ? 1 : 0;
    }
    if (is_true) return story == "sc";
    ++(policy == Policy::cancellable ? counts.false_cancellable : counts.false_run_out);
    return story == (policy == Policy::cancellable ? "" : "s");
  }

  std::vector<Heard> heard_;
};

}  // namespace retcon::tool::audit
