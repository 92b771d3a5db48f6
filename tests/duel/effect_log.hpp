// All that one machine's game was told to do about effects.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "duel/effects.hpp"
#include "retcon/match.hpp"

namespace duel {

class EffectLog {
 public:
  // The tick, the type, the player, and its kind, cue, stage or amount.
  using Fact = std::tuple<retcon::Tick, std::string, int, int>;

  struct Entry {
    retcon::Action action;
    retcon::Policy policy;
    std::uint64_t id;
    Fact fact;
  };

  void take_from(retcon::Match& match) {
    while (const auto effect = match.next_effect()) {
      entries_.push_back(
          {effect->action,
           effect->policy,
           effect->id,
           {effect->tick, std::string(effect->name), effect->cause.player, detail_of(*effect)}});
    }
  }

  // Those that proved true, in order of their ticks.
  [[nodiscard]] std::vector<Fact> truths() const {
    std::vector<Fact> facts;
    for (const Entry& entry : entries_) {
      if (entry.action == retcon::Action::confirm || entry.policy == retcon::Policy::confirmed) {
        facts.push_back(entry.fact);
      }
    }
    std::sort(facts.begin(), facts.end());
    return facts;
  }

  // What was done about the effects of one type that have this detail.
  template <class Detail>
  [[nodiscard]] std::vector<retcon::Action> actions(const std::string& name, Detail detail) const {
    std::vector<retcon::Action> found;
    for (const Entry& entry : entries_) {
      if (std::get<1>(entry.fact) == name && std::get<3>(entry.fact) == static_cast<int>(detail)) {
        found.push_back(entry.action);
      }
    }
    return found;
  }

  [[nodiscard]] int count(retcon::Action action, retcon::Policy policy) const {
    return static_cast<int>(std::count_if(entries_.begin(), entries_.end(), [&](const Entry& each) {
      return each.action == action && each.policy == policy;
    }));
  }

 private:
  static int detail_of(const retcon::Effect& effect) {
    if (const auto* spark = effect.as<Spark>()) return static_cast<int>(spark->kind);
    if (const auto* sound = effect.as<ShortSound>()) return static_cast<int>(sound->cue);
    if (const auto* sound = effect.as<LongSound>()) return static_cast<int>(sound->cue);
    if (const auto* gong = effect.as<Gong>()) return static_cast<int>(gong->stage);
    if (const auto* damage = effect.as<Damage>()) return damage->amount;
    return 0;
  }

  std::vector<Entry> entries_;
};

}  // namespace duel
