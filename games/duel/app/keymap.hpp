#pragma once

#include <array>

#include "duel/duel.hpp"
#include "window/controls.hpp"

namespace duel {

struct KeyHint {
  const char* keys;
  const char* action;
};

inline constexpr std::array<KeyHint, 11> key_hints = {{{"A D", "walk"},
                                                       {"W", "jump"},
                                                       {"S", "crouch"},
                                                       {"J", "punch"},
                                                       {"K", "kick"},
                                                       {"L", "fireball"},
                                                       {"SPACE", "block"},
                                                       {"S+J", "uppercut"},
                                                       {"S+K", "sweep"},
                                                       {"F1", "overlay"},
                                                       {"ESC", "leave"}}};

Input read_input(const window::Controls& controls);
bool wants_to_leave(const window::Controls& controls);
bool wants_overlay_toggled(const window::Controls& controls);

}  // namespace duel
