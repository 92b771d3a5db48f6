#include "window/controls.hpp"

#include <algorithm>

namespace window {
namespace {

constexpr int stick_threshold = SDL_JOYSTICK_AXIS_MAX / 2;

bool held_on(SDL_GameController* pad, const Binding& binding) {
  if (binding.axis != SDL_CONTROLLER_AXIS_INVALID &&
      SDL_GameControllerGetAxis(pad, binding.axis) * binding.axis_sign > stick_threshold) {
    return true;
  }
  return std::ranges::any_of(
      binding.buttons, [&](auto button) { return SDL_GameControllerGetButton(pad, button) != 0; });
}

}  // namespace

void Controls::begin_frame() {
  keys_pressed_.reset();
  buttons_pressed_.reset();
  clicks_pressed_ = 0;
  pointed_at_.reset();
}

void Controls::handle(const SDL_Event& event) {
  switch (event.type) {
    case SDL_KEYDOWN:
      keys_held_.set(event.key.keysym.scancode);
      if (event.key.repeat == 0) keys_pressed_.set(event.key.keysym.scancode);
      break;
    case SDL_KEYUP:
      keys_held_.reset(event.key.keysym.scancode);
      break;
    case SDL_MOUSEMOTION:
      pointed_at_ = Point{1.0 * event.motion.x, 1.0 * event.motion.y};
      break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
      if (event.button.button > SDL_BUTTON_X2) break;
      pointed_at_ = Point{1.0 * event.button.x, 1.0 * event.button.y};
      if (event.button.state == SDL_PRESSED) {
        clicks_held_ |= SDL_BUTTON(event.button.button);
        clicks_pressed_ |= SDL_BUTTON(event.button.button);
      } else {
        clicks_held_ &= ~SDL_BUTTON(event.button.button);
      }
      break;
    case SDL_CONTROLLERBUTTONDOWN:
      buttons_pressed_.set(event.cbutton.button);
      break;
    case SDL_CONTROLLERDEVICEADDED:
      if (SDL_GameController* pad = SDL_GameControllerOpen(event.cdevice.which)) {
        pads_[SDL_JoystickGetDeviceInstanceID(event.cdevice.which)].reset(pad);
      }
      break;
    case SDL_CONTROLLERDEVICEREMOVED:
      pads_.erase(event.cdevice.which);
      break;
    default:
      break;
  }
}

bool Controls::pressed(const Binding& binding) const {
  return (binding.clicks & clicks_pressed_) != 0 ||
         std::ranges::any_of(binding.keys, [&](auto key) { return keys_pressed_[key]; }) ||
         std::ranges::any_of(binding.buttons, [&](auto each) { return buttons_pressed_[each]; });
}

bool Controls::held(const Binding& binding) const {
  return pressed(binding) || (binding.clicks & clicks_held_) != 0 ||
         std::ranges::any_of(binding.keys, [&](auto key) { return keys_held_[key]; }) ||
         std::ranges::any_of(pads_, [&](auto& pad) { return held_on(pad.second.get(), binding); });
}

std::optional<Point> Controls::stick(SDL_GameControllerAxis x, SDL_GameControllerAxis y) const {
  for (const auto& [id, pad] : pads_) {
    const Point lean = {1.0 * SDL_GameControllerGetAxis(pad.get(), x),
                        1.0 * SDL_GameControllerGetAxis(pad.get(), y)};
    if (length(lean) > stick_threshold) return lean;
  }
  return {};
}

}  // namespace window
