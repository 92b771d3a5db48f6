#pragma once

#include <optional>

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
  [[nodiscard]] window::Rows standings(const retcon::View& view) const override;
  retcon::Result<> let_bot_play(retcon::MachineId machine, retcon::Match& match) override;
  retcon::Result<> press(retcon::Match& match, const window::Controls& controls) override;
  void draw(Canvas& canvas, const window::Frame& frame) override;

 private:
  retcon::Options options_;
  Settings settings_;
  window::Seats<Bot> seats_;
  std::optional<Scene> scene_;  // made at the first frame, which a headless run never draws
};

}  // namespace duel
