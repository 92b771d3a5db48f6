#pragma once

#include <optional>

#include "duel/app/soundtrack.hpp"
#include "duel/art/burst_button.hpp"
#include "duel/art/hud.hpp"
#include "duel/art/scene.hpp"
#include "duel/bot.hpp"
#include "window/program.hpp"
#include "window/seats.hpp"

namespace duel {

class Program final : public window::Program {
 public:
  Program(const window::Launch& launch, int rounds_to_win);

  [[nodiscard]] window::About about() const override;
  [[nodiscard]] retcon::Options options() const override { return options_; }
  [[nodiscard]] retcon::Result<retcon::Match> create_match(
      const retcon::Options& options) const override;
  [[nodiscard]] retcon::Result<retcon::Match> play(
      const retcon::Recording& recording) const override;
  [[nodiscard]] window::Rows standings(const retcon::View& view) const override;
  retcon::Result<> let_bot_play(retcon::MachineId machine, retcon::Match& match) override;
  void follow(retcon::Match& match, const window::Tuning& tuning, double seconds) override;
  void on_effect(const retcon::Effect& effect, window::Mixer& mixer, double seconds) override;
  void on_answer(const retcon::Answer& answer, window::Mixer& mixer, double seconds) override;
  retcon::Result<> press(retcon::Match& match, const window::Controls& controls) override;
  void draw(Canvas& canvas, const window::Frame& frame) override;

  [[nodiscard]] const BurstButton& button() const { return button_; }

 private:
  retcon::Options options_;
  Settings settings_;
  bool replaying_;
  window::Seats<Bot> seats_;
  Hud hud_;
  BurstButton button_;
  // These two are made at the first frame, which a headless run never draws.
  std::optional<Scene> scene_;
  std::optional<Soundtrack> soundtrack_;
};

}  // namespace duel
