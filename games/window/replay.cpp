#include "window/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "window/time_bar.hpp"

namespace window {
namespace {

constexpr double most_speed = 8;  // and its inverse the least
constexpr int seek_seconds = 5;
constexpr double leap_seconds = 3;

}  // namespace

bool Replay::obey(const Controls& controls) {
  bool obeyed = false;
  const auto key = [&](SDL_Scancode code, SDL_GameControllerButton button) {
    const bool pressed = controls.pressed({{code}, {button}});
    obeyed = obeyed || pressed;
    return pressed;
  };
  const int jump = seek_seconds * info_.tick_rate;
  if (key(SDL_SCANCODE_SPACE, SDL_CONTROLLER_BUTTON_A)) {
    const bool again = at_end();
    if (again) seek(info_.first_tick);
    set_pace(!again && !paused_, speed_);
  }
  if (key(SDL_SCANCODE_UP, SDL_CONTROLLER_BUTTON_DPAD_UP)) set_pace(paused_, speed_ * 2);
  if (key(SDL_SCANCODE_DOWN, SDL_CONTROLLER_BUTTON_DPAD_DOWN)) set_pace(paused_, speed_ / 2);
  if (key(SDL_SCANCODE_COMMA, SDL_CONTROLLER_BUTTON_LEFTSHOULDER)) step(-1);
  if (key(SDL_SCANCODE_PERIOD, SDL_CONTROLLER_BUTTON_RIGHTSHOULDER)) step(1);
  if (key(SDL_SCANCODE_LEFT, SDL_CONTROLLER_BUTTON_DPAD_LEFT)) seek(tick() - jump);
  if (key(SDL_SCANCODE_RIGHT, SDL_CONTROLLER_BUTTON_DPAD_RIGHT)) seek(tick() + jump);
  if (key(SDL_SCANCODE_HOME, SDL_CONTROLLER_BUTTON_X)) seek(info_.first_tick);
  if (key(SDL_SCANCODE_END, SDL_CONTROLLER_BUTTON_Y)) seek(info_.end_tick);
  drag(controls);
  return obeyed;
}

void Replay::drag(const Controls& controls) {
  const Binding button = {.keys = {}, .clicks = SDL_BUTTON_LMASK};
  const auto pointer = controls.pointed_at();
  if (controls.pressed(button)) dragging_ = pointer && pointer->y >= time_bar_top;
  dragging_ = dragging_ && controls.held(button);
  if (!dragging_ || !pointer) return;
  const auto ticks = static_cast<double>(info_.end_tick - info_.first_tick);
  seek(info_.first_tick + std::llround(ticks * time_bar_share(pointer->x)));
}

void Replay::step(int ticks) {
  paused_ = true;
  match_.seek_by(ticks);
  seconds_ += ticks > 0 ? 1.0 * ticks / info_.tick_rate : leap_seconds;
}

void Replay::seek(retcon::Tick to) {
  match_.seek(std::clamp(to, info_.first_tick, info_.end_tick));
  seconds_ += leap_seconds;
}

void Replay::set_pace(bool paused, double speed) {
  paused_ = paused;
  speed_ = std::clamp(speed, 1 / most_speed, most_speed);
  match_.set_speed(paused_ ? 0 : speed_);
}

retcon::Result<> Replay::advance(double elapsed_seconds) {
  real_seconds_ += elapsed_seconds;
  if (!paused_) seconds_ += elapsed_seconds * speed_;
  auto status = match_.update(std::llround(real_seconds_ * 1e6));
  for (const retcon::Event& event : match_.events()) {
    if (event.kind == retcon::EventKind::desync && !desync_) desync_ = event.message;
    if (event.kind == retcon::EventKind::ended && match_.phase() == retcon::Phase::failed) {
      return tl::make_unexpected(retcon::Error{RETCON_BAD_RECORDING, std::string(event.message)});
    }
  }
  return status;
}

std::string Replay::pace() const {
  if (at_end()) return info_.cut_off ? "cut off" : "the end";
  return paused_ ? fmt::format("paused, {:g}x", speed_) : fmt::format("{:g}x", speed_);
}

}  // namespace window
