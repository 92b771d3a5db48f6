// A little game on a line: heroes walk and use skills, gold moves between chests, and props are
// carried. Its numbers are multiples of powers of two, so tests can compare them exactly.
#pragma once

#include <cstdint>

#include "retcon/retcon.hpp"

namespace retcon::test {

inline constexpr double stride = 0.125;  // a tick's walk
inline constexpr int max_chests = 448;
inline constexpr int gold_per_chest = 100;  // at first
inline constexpr int max_gold = 1 << 20;
inline constexpr int max_value = 1 << 24;  // of an effect, or a request's serial number
inline constexpr int max_power = 9;

struct Pad {
  std::int8_t walk;
  bool guard;
};

struct Hero {
  double x;
  int casts;  // predicted: its player's accepted requests
  int hp;     // consensus
  int score;  // consensus: the power of those requests
};

struct Chest {
  double x;
  int gold;  // consensus
  int code;  // consensus, for its controller alone
};

struct Prop {
  double x;
};

// The effects: one for each policy, and one that is decoration.
enum class Cue { flame, thud, number, spark };

template <Cue>
struct Sign {
  int value;
  int undeclared;
  double place;  // incidental
};

// The requests.
template <int>
struct Wish {
  int serial;  // no two in a trial have the same
  int power;
  int undeclared;
};
using Skill = Wish<0>;
using Trade = Wish<1>;

struct Switches {
  Rules hero = {.snap_threshold = 1};
  Rules chest = {.preset = Preset::observer};
  Rules prop = {.delegable = true};
  EffectRules flame = {.policy = Policy::cancellable};
  EffectRules thud = {.policy = Policy::run_out};
  EffectRules number = {.policy = Policy::confirmed};
  EffectRules spark = {.policy = Policy::cancellable, .decoration = true};
  RequestRules skill = {};
  RequestRules trade = {};
  bool consensus = true;        // without it, those fields are only authoritative
  bool hides_odd_gold = false;  // nobody but its controller sees a chest with an odd sum
  int chests = 0;               // these are nobody's at first
  int props = 0;
};

inline void walk_heroes(World& world, const Step<Pad>& step) {
  for (int player = 0; player < step.players(); ++player) {
    if (step.joined(player)) world.spawn(Hero{.hp = 100}, player);
    if (step.left(player)) world.despawn(world.controlled_by<Hero>(player).id());
  }
  for (auto hero : world.each<Hero>()) hero->x += step.input(hero.controller()).walk * stride;
}

// All but the step.
Game<Pad> declare_market(const Switches& switches);

}  // namespace retcon::test
