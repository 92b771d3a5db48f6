// The keyboard, the mouse and every gamepad, as one set of buttons. Pads may come and go at any
// time.
#pragma once

#include <SDL.h>

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "window/geometry.hpp"
#include "window/owned.hpp"

namespace window {

// All the ways to press one of a game's buttons.
struct Binding {
  std::vector<SDL_Scancode> keys;
  std::vector<SDL_GameControllerButton> buttons = {};
  SDL_GameControllerAxis axis = SDL_CONTROLLER_AXIS_INVALID;
  int axis_sign = 1;
  std::uint32_t clicks = 0;  // mouse buttons, such as SDL_BUTTON_LMASK
};

// SDL's game controller subsystem must outlive it.
class Controls {
 public:
  // Forgets the presses of the frame before.
  void begin_frame();
  void handle(const SDL_Event& event);

  // A key or button went down in this frame, even if it is up again.
  [[nodiscard]] bool pressed(const Binding& binding) const;
  // It is down, or was pressed in this frame.
  [[nodiscard]] bool held(const Binding& binding) const;
  // Where the mouse is on the canvas, if it moved or clicked in this frame.
  [[nodiscard]] std::optional<Point> pointed_at() const { return pointed_at_; }
  // The way that a stick leans, if one is outside its dead zone.
  [[nodiscard]] std::optional<Point> stick(SDL_GameControllerAxis x,
                                           SDL_GameControllerAxis y) const;

 private:
  std::bitset<SDL_NUM_SCANCODES> keys_held_;
  std::bitset<SDL_NUM_SCANCODES> keys_pressed_;
  std::bitset<256> buttons_pressed_;
  std::uint32_t clicks_held_ = 0;
  std::uint32_t clicks_pressed_ = 0;
  std::optional<Point> pointed_at_;
  std::map<SDL_JoystickID, Owned<SDL_GameController, SDL_GameControllerClose>> pads_;
};

}  // namespace window
