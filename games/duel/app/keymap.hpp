#pragma once

#include "duel/duel.hpp"
#include "window/controls.hpp"

namespace duel {

inline constexpr const char* keymap_help =
    "A D  walk       W  jump       S  crouch       J  punch       K  kick       L  fireball       "
    "SPACE  block       crouch + punch or kick  uppercut, sweep       F1  overlay       ESC  leave";

Input read_input(const window::Controls& controls);
bool wants_to_leave(const window::Controls& controls);
bool wants_overlay_toggled(const window::Controls& controls);

}  // namespace duel
