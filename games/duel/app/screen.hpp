// All that is in the window: the fight, the notices and the overlay.
#pragma once

#include <memory>

#include "duel/app/chronicle.hpp"
#include "duel/art/scene.hpp"
#include "window/overlay.hpp"
#include "window/window.hpp"

namespace duel {

class Screen {
 public:
  Screen(std::unique_ptr<window::Window> opened, const Launch& launch);

  window::Window& window() { return *window_; }
  // Takes the window's events. Returns false once the player wants to leave.
  bool poll();
  // The overlay's sliders write to `tuning`.
  void draw(Connection& connection, const Chronicle& chronicle, const Seat& seat,
            window::Tuning& tuning);

 private:
  std::unique_ptr<window::Window> window_;
  Scene scene_;
  window::Overlay overlay_;
  int player_;
  bool opponent_is_bot_;
  bool overlay_shown_ = true;
};

}  // namespace duel
