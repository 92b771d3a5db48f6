#pragma once

#include <array>
#include <optional>

#include "arena/arena.hpp"
#include "window/controls.hpp"
#include "window/program.hpp"

namespace arena {

inline constexpr auto key_hints = std::to_array<window::KeyHint>({{"W S", "drive"},
                                                                  {"A D", "turn"},
                                                                  {"MOUSE", "aim"},
                                                                  {"CLICK", "beam"},
                                                                  {"SPACE", "shell"},
                                                                  {"HOLD Q", "grenade"},
                                                                  {"SHIFT", "shield"},
                                                                  {"F", "pulse"}});

// All but the aim and the grenade.
inline Input read_input(const window::Controls& controls) {
  const auto either_way = [&](const window::Binding& less, const window::Binding& more) {
    return static_cast<std::int8_t>(int{controls.held(more)} - int{controls.held(less)});
  };
  constexpr auto x = SDL_CONTROLLER_AXIS_LEFTX;
  constexpr auto y = SDL_CONTROLLER_AXIS_LEFTY;
  return {.throttle = either_way({{SDL_SCANCODE_S}, {SDL_CONTROLLER_BUTTON_DPAD_DOWN}, y},
                                 {{SDL_SCANCODE_W}, {SDL_CONTROLLER_BUTTON_DPAD_UP}, y, -1}),
          .turn = either_way({{SDL_SCANCODE_A}, {SDL_CONTROLLER_BUTTON_DPAD_LEFT}, x, -1},
                             {{SDL_SCANCODE_D}, {SDL_CONTROLLER_BUTTON_DPAD_RIGHT}, x}),
          .fire = controls.held(
              {.keys = {SDL_SCANCODE_SPACE},
               .buttons = {SDL_CONTROLLER_BUTTON_A, SDL_CONTROLLER_BUTTON_RIGHTSHOULDER}}),
          .beam = controls.held({.keys = {SDL_SCANCODE_E},
                                 .axis = SDL_CONTROLLER_AXIS_TRIGGERRIGHT,
                                 .clicks = SDL_BUTTON_LMASK}),
          .shield = controls.held(
              {{SDL_SCANCODE_LSHIFT, SDL_SCANCODE_RSHIFT}, {SDL_CONTROLLER_BUTTON_LEFTSHOULDER}})};
}

// Letting go throws it.
inline bool aims_grenade(const window::Controls& controls) {
  return controls.held({.keys = {SDL_SCANCODE_Q},
                        .axis = SDL_CONTROLLER_AXIS_TRIGGERLEFT,
                        .clicks = SDL_BUTTON_RMASK});
}

inline bool asks_for_pulse(const window::Controls& controls) {
  return controls.pressed(
      {.keys = {SDL_SCANCODE_F}, .buttons = {SDL_CONTROLLER_BUTTON_X}, .clicks = SDL_BUTTON_MMASK});
}

inline bool skips_kill_cam(const window::Controls& controls) {
  return controls.pressed({{SDL_SCANCODE_TAB}, {SDL_CONTROLLER_BUTTON_B}});
}

// The direction of the arrow keys or the right stick, while either is in use.
inline std::optional<window::Point> read_aim(const window::Controls& controls) {
  const auto key = [&](SDL_Scancode code) { return controls.held({{code}}) ? 1.0 : 0.0; };
  const window::Point arrows = {key(SDL_SCANCODE_RIGHT) - key(SDL_SCANCODE_LEFT),
                                key(SDL_SCANCODE_DOWN) - key(SDL_SCANCODE_UP)};
  if (length(arrows) > 0) return arrows;
  return controls.stick(SDL_CONTROLLER_AXIS_RIGHTX, SDL_CONTROLLER_AXIS_RIGHTY);
}

}  // namespace arena
