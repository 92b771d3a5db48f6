#pragma once

#include <array>

#include "duel/art/burst_button.hpp"
#include "duel/duel.hpp"
#include "window/controls.hpp"
#include "window/program.hpp"

namespace duel {

inline constexpr auto key_hints = std::to_array<window::KeyHint>({{"A D", "walk"},
                                                                  {"W", "jump"},
                                                                  {"S", "crouch"},
                                                                  {"J", "punch"},
                                                                  {"K", "kick"},
                                                                  {"L", "fireball"},
                                                                  {"I", "burst"},
                                                                  {"SPACE", "block"},
                                                                  {"S+J", "uppercut"},
                                                                  {"S+K", "sweep"}});

Input read_input(const window::Controls& controls);
bool asks_for_burst(const window::Controls& controls, const BurstButton& button);

}  // namespace duel
