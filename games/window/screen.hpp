// All that is in the window: the game's picture, its key hints, the notices and the overlay.
#pragma once

#include <memory>

#include "window/chronicle.hpp"
#include "window/overlay.hpp"
#include "window/window.hpp"

namespace window {

class Screen {
 public:
  Screen(std::unique_ptr<Window> opened, Program& program);

  Window& window() { return *window_; }
  // Takes the window's events. Returns false once the player wants to leave. The keys here and the
  // overlay's controls below write to `tuning`.
  bool poll(Tuning& tuning);
  void draw(Connection& connection, const Chronicle& chronicle, Tuning& tuning);

 private:
  [[nodiscard]] int overlay_top() const { return height - (overlay_shown_ ? Overlay::height : 0); }

  std::unique_ptr<Window> window_;
  Program& program_;
  Overlay overlay_;
  bool overlay_shown_ = true;
};

}  // namespace window
