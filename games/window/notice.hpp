#pragma once

#include <string>

#include "window/canvas.hpp"

namespace window {

struct Notice {
  std::string title;
  std::string detail;
  bool alarming = false;
};

// A band across the window.
void draw_notice(Canvas& canvas, const Notice& notice);

}  // namespace window
