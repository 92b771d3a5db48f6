// The local player's burst: ready, asked for, cooling down, or refused and why.
#pragma once

#include <string>

#include "duel/art/stage.hpp"
#include "retcon/requests.hpp"

namespace duel {

class BurstButton {
 public:
  explicit BurstButton(int player) : player_(player) {}

  void follow(const retcon::Readiness& readiness) { readiness_ = readiness; }
  void follow(const retcon::Answer& answer, double seconds);

  [[nodiscard]] bool contains(Point point) const;
  // The line under its name.
  [[nodiscard]] std::string status(const Fighter& fighter, double seconds) const;
  void draw(Canvas& canvas, const Fighter& fighter, double seconds) const;

 private:
  [[nodiscard]] Point corner() const;
  [[nodiscard]] bool shows_refusal(double seconds) const;
  void draw_dial(Canvas& canvas, Point centre, Color color, double seconds) const;

  int player_;
  retcon::Readiness readiness_;
  std::string refusal_;  // empty unless the last answer was one
  double answered_seconds_ = 0;
};

}  // namespace duel
