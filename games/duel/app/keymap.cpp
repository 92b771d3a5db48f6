#include "duel/app/keymap.hpp"

namespace duel {
namespace {

using window::Binding;

const Binding left_keys = {{SDL_SCANCODE_A, SDL_SCANCODE_LEFT},
                           {SDL_CONTROLLER_BUTTON_DPAD_LEFT},
                           SDL_CONTROLLER_AXIS_LEFTX,
                           -1};
const Binding right_keys = {{SDL_SCANCODE_D, SDL_SCANCODE_RIGHT},
                            {SDL_CONTROLLER_BUTTON_DPAD_RIGHT},
                            SDL_CONTROLLER_AXIS_LEFTX};
const Binding jump_keys = {{SDL_SCANCODE_W, SDL_SCANCODE_UP},
                           {SDL_CONTROLLER_BUTTON_DPAD_UP},
                           SDL_CONTROLLER_AXIS_LEFTY,
                           -1};
const Binding crouch_keys = {{SDL_SCANCODE_S, SDL_SCANCODE_DOWN},
                             {SDL_CONTROLLER_BUTTON_DPAD_DOWN},
                             SDL_CONTROLLER_AXIS_LEFTY};
const Binding block_keys = {
    {SDL_SCANCODE_SPACE},
    {SDL_CONTROLLER_BUTTON_LEFTSHOULDER, SDL_CONTROLLER_BUTTON_RIGHTSHOULDER}};
const Binding punch_keys = {{SDL_SCANCODE_J, SDL_SCANCODE_Z}, {SDL_CONTROLLER_BUTTON_X}};
const Binding kick_keys = {{SDL_SCANCODE_K, SDL_SCANCODE_X}, {SDL_CONTROLLER_BUTTON_A}};
const Binding fireball_keys = {{SDL_SCANCODE_L, SDL_SCANCODE_C}, {SDL_CONTROLLER_BUTTON_B}};
const Binding burst_keys = {{SDL_SCANCODE_I, SDL_SCANCODE_V}, {SDL_CONTROLLER_BUTTON_Y}};
const Binding click = {.keys = {}, .clicks = SDL_BUTTON_LMASK};

}  // namespace

Input read_input(const window::Controls& controls) {
  return {.move = static_cast<std::int8_t>(int{controls.held(right_keys)} -
                                           int{controls.held(left_keys)}),
          .jump = controls.held(jump_keys),
          .crouch = controls.held(crouch_keys),
          .block = controls.held(block_keys),
          .punch = controls.pressed(punch_keys),
          .kick = controls.pressed(kick_keys),
          .fireball = controls.pressed(fireball_keys)};
}

bool asks_for_burst(const window::Controls& controls, const BurstButton& button) {
  const auto pointer = controls.pointed_at();
  return controls.pressed(burst_keys) ||
         (controls.pressed(click) && pointer && button.contains(*pointer));
}

}  // namespace duel
