#include "duel/app/keymap.hpp"

namespace duel {
namespace {

using window::Binding;

const Binding left = {{SDL_SCANCODE_A, SDL_SCANCODE_LEFT},
                      {SDL_CONTROLLER_BUTTON_DPAD_LEFT},
                      SDL_CONTROLLER_AXIS_LEFTX,
                      -1};
const Binding right = {{SDL_SCANCODE_D, SDL_SCANCODE_RIGHT},
                       {SDL_CONTROLLER_BUTTON_DPAD_RIGHT},
                       SDL_CONTROLLER_AXIS_LEFTX};
const Binding jump = {{SDL_SCANCODE_W, SDL_SCANCODE_UP},
                      {SDL_CONTROLLER_BUTTON_DPAD_UP},
                      SDL_CONTROLLER_AXIS_LEFTY,
                      -1};
const Binding crouch = {{SDL_SCANCODE_S, SDL_SCANCODE_DOWN},
                        {SDL_CONTROLLER_BUTTON_DPAD_DOWN},
                        SDL_CONTROLLER_AXIS_LEFTY};
const Binding block = {{SDL_SCANCODE_SPACE},
                       {SDL_CONTROLLER_BUTTON_LEFTSHOULDER, SDL_CONTROLLER_BUTTON_RIGHTSHOULDER}};
const Binding punch = {{SDL_SCANCODE_J, SDL_SCANCODE_Z}, {SDL_CONTROLLER_BUTTON_X}};
const Binding kick = {{SDL_SCANCODE_K, SDL_SCANCODE_X}, {SDL_CONTROLLER_BUTTON_A}};
const Binding fireball = {{SDL_SCANCODE_L, SDL_SCANCODE_C},
                          {SDL_CONTROLLER_BUTTON_B, SDL_CONTROLLER_BUTTON_Y}};

}  // namespace

Input read_input(const window::Controls& controls) {
  return {.move = static_cast<std::int8_t>(int{controls.held(right)} - int{controls.held(left)}),
          .jump = controls.held(jump),
          .crouch = controls.held(crouch),
          .block = controls.held(block),
          .punch = controls.pressed(punch),
          .kick = controls.pressed(kick),
          .fireball = controls.pressed(fireball)};
}

}  // namespace duel
