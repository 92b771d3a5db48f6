// A fighting game for two players, in fixed point.
#pragma once

#include <cstdint>

#include "retcon/game.hpp"

namespace duel {

// With fewer, a fighter stands idle, as it does for an absent player. Further players are ignored.
inline constexpr int players = 2;

// The fields are declared in this order, under these names. Every value is legal.
struct Input {
  std::int8_t move = 0;  // negative walks left and positive right
  bool jump = false;
  bool crouch = false;
  bool block = false;
  // Taps, declared momentary.
  bool punch = false;
  bool kick = false;
  bool fireball = false;

  bool operator==(const Input&) const = default;
};

// A request: a shockwave all round the fighter, which costs power and has a cooldown.
struct Burst {};

// Machines with different settings refuse each other.
struct Settings {
  std::uint8_t rounds_to_win = 0;  // 0: rounds follow each other for ever
  bool absence_forfeits = false;   // the match ends soon after a player has gone
};

// All its state is in entities, so one Game serves any number of matches.
retcon::Game<Input> make_game(const Settings& settings = {});

// Those of a recording, from its `game_settings`.
Settings settings_of(std::uint64_t game_settings);

// A bot that never looks at the fight, so an offline run can repeat its inputs.
Input blind_bot(std::uint64_t seed, int player, retcon::Tick tick);

}  // namespace duel
