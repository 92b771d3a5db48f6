// What the players hold.
#pragma once

#include <libretro.h>

#include <array>
#include <cstdint>

#include "retcon/random.hpp"

namespace frontend {

inline constexpr int max_players = 4;

using Buttons = std::uint16_t;  // bit n is RETRO_DEVICE_ID_JOYPAD_* number n
using Pads = std::array<Buttons, max_players>;

// Lets everyone steer in a game that reads only the first pad.
inline Pads merged_into_first(const Pads& pads) {
  Pads merged{};
  for (const Buttons buttons : pads) merged[0] |= buttons;
  return merged;
}

// It depends on its arguments alone, so an offline run can repeat a networked one.
inline Buttons bot_buttons(std::uint64_t seed, int player, std::int64_t tick) {
  constexpr int hold_ticks = 7;
  retcon::Random random(seed, tick / hold_ticks * max_players + player);
  Buttons buttons = 0;
  for (const int id :
       {RETRO_DEVICE_ID_JOYPAD_UP, RETRO_DEVICE_ID_JOYPAD_DOWN, RETRO_DEVICE_ID_JOYPAD_LEFT,
        RETRO_DEVICE_ID_JOYPAD_RIGHT, RETRO_DEVICE_ID_JOYPAD_A, RETRO_DEVICE_ID_JOYPAD_B,
        RETRO_DEVICE_ID_JOYPAD_X, RETRO_DEVICE_ID_JOYPAD_Y}) {
    if (random.chance(0.25)) buttons |= static_cast<Buttons>(1 << id);
  }
  return buttons;
}

}  // namespace frontend
