// The emulator with its window or bot: all that is the same with and without Retcon.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <optional>

#include "emulator.hpp"
#include "settings.hpp"
#include "window.hpp"

namespace frontend {

class Console {
 public:
  explicit Console(const Settings& settings)
      : settings_(settings), emulator_(settings.core_path, settings.rom_path, settings.players) {
    if (settings.headless) return;
    window_.emplace(fmt::format("retcon-libretro: player {}", settings.machine),
                    emulator_.av_info());
  }

  Emulator& emulator() { return emulator_; }

  [[nodiscard]] int tick_rate() const {
    if (settings_.tick_rate != 0) return settings_.tick_rate;
    return static_cast<int>(std::lround(emulator_.av_info().timing.fps));
  }

  // Returns false once the user has asked to quit.
  bool poll() { return !window_ || window_->poll(); }

  [[nodiscard]] Buttons sample(int player, std::int64_t tick) const {
    if (settings_.bot || !window_) return bot_buttons(settings_.seed, player, tick);
    return player == settings_.machine ? window_->buttons() : Buttons{};
  }

  void run_tick(const Pads& pads, Emulator::Wanted wanted) {
    emulator_.run_tick(settings_.share_pad ? merged_into_first(pads) : pads, wanted);
    if (window_) window_->play(emulator_.sound());
    picture_changed_ |= wanted.picture;
  }

  void show() {
    if (window_ && picture_changed_) window_->show(emulator_.picture());
    picture_changed_ = false;
  }

 private:
  const Settings& settings_;
  Emulator emulator_;
  std::optional<Window> window_;
  bool picture_changed_ = false;
};

}  // namespace frontend
