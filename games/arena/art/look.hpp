// The scale of the picture, and the players' colours.
#pragma once

#include <array>

#include "arena/arena.hpp"
#include "arena/vec2.hpp"
#include "window/canvas.hpp"

namespace arena {

using window::Canvas;
using window::Color;
using window::mix;
using window::Paint;
using window::Point;
using window::polar;
using window::rgb;
using window::white;

inline constexpr double screen_width = 1280;
inline constexpr double scoreboard_height = 42;
inline constexpr double pixels_per_metre = 20;
inline constexpr Color ink = rgb(0x070912);
inline constexpr Color flame = rgb(0xFF9A3C);
inline constexpr Color hot = rgb(0xFFF1C2);
inline constexpr Color shield_color = rgb(0x8FE6FF);
inline constexpr Color pulse_color = rgb(0x7AF5FF);
inline constexpr Color alarm_color = rgb(0xFF5468);
inline constexpr Point shadow_offset = {0.22, 0.3};  // of something a metre tall

inline Point point(Vec2 vector) { return {vector.x, vector.y}; }

struct Livery {
  const char* name;
  Color color;
};

inline constexpr std::array<Livery, max_players> liveries = {{
    {"AZURE", rgb(0x35B6FF)},
    {"EMBER", rgb(0xFF5A47)},
    {"LIME", rgb(0x93E03A)},
    {"GOLD", rgb(0xFFCB3D)},
    {"VIOLET", rgb(0xA67BFF)},
    {"MINT", rgb(0x37E2B8)},
    {"ROSE", rgb(0xFF77C2)},
    {"FROST", rgb(0xD9E4F2)},
    {"RUST", rgb(0xD9803A)},
    {"COBALT", rgb(0x5670FF)},
    {"MOSS", rgb(0x5FA860)},
    {"SAND", rgb(0xD6BD8C)},
    {"PLUM", rgb(0xC94FD0)},
    {"TEAL", rgb(0x2AA2B0)},
    {"WINE", rgb(0xC93A62)},
    {"SLATE", rgb(0x8D9AB5)},
}};

// A client draws whatever controller its server names, so any number must do.
inline const Livery& livery_of(int player) {
  return liveries[static_cast<unsigned>(player) % liveries.size()];
}

}  // namespace arena
