#pragma once

#include <span>

#include "window/program.hpp"
#include "window/window.hpp"

namespace window {

inline constexpr double hints_height = 26;

inline void draw_key_hints(Canvas& canvas, std::span<const KeyHint> hints, double bottom) {
  const double spacing = width / static_cast<double>(hints.size());
  canvas.rectangle({0, bottom - hints_height}, {width, hints_height}, rgb(0x150B22).faded(0.6));
  double x = 0.5 * spacing;
  for (const KeyHint& hint : hints) {
    canvas.text(hint.keys, {x, bottom - 8}, {.size = 15, .anchor = 1}, rgb(0xFFD25E));
    canvas.text(hint.action, {x + 7, bottom - 8}, {.size = 15, .anchor = 0}, rgb(0xD9CCF0));
    x += spacing;
  }
}

}  // namespace window
