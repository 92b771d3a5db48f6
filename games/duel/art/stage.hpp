// Where the fight lies on the screen, and the colours of its two sides.
#pragma once

#include <array>

#include "duel/state.hpp"
#include "window/canvas.hpp"

namespace duel {

using window::Canvas;
using window::Color;
using window::Paint;
using window::Point;
using window::rgb;
using window::white;

inline constexpr double screen_width = 1280;
inline constexpr double centre_x = screen_width / 2;
inline constexpr double floor_y = 540;
inline constexpr Color ink = rgb(0x150B22);
inline constexpr Color gold = rgb(0xFFD25E);

inline Point on_screen(Fixed x, Fixed y) {
  return {centre_x + fix16_to_dbl(x), floor_y - fix16_to_dbl(y)};
}

struct Costume {
  const char* name;
  Color jacket;
  Color trousers;
  Color trim;
  Color skin;
  Color hair;
  Color energy;
  bool ponytail;
};

inline constexpr std::array<Costume, players> costumes = {{
    {"AZURE", rgb(0xEAF2FF), rgb(0x2F62D8), rgb(0x1FD6D0), rgb(0xF0B088), rgb(0x23305E),
     rgb(0x35C8FF), false},
    {"EMBER", rgb(0xE5304A), rgb(0xE8CFAE), rgb(0xFFC43D), rgb(0xC98560), rgb(0xF5ECE4),
     rgb(0xFF7A26), true},
}};

}  // namespace duel
