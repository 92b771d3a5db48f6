#include "duel/art/burst_button.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "duel/burst.hpp"

namespace duel {
namespace {

constexpr Point button_size = {196, 52};
constexpr double refusal_seconds = 1.5;

const char* words_for(int reason) {
  if (reason < 0) return retcon_reason_text(reason);
  switch (static_cast<Refusal>(reason)) {
    case Refusal::not_fighting:
      return "wait for the fight";
    case Refusal::no_power:
      return "not enough power";
    case Refusal::stunned:
      return "you were stunned";
    case Refusal::airborne:
      return "not in the air";
  }
  return "refused";
}

}  // namespace

void BurstButton::follow(const retcon::Answer& answer, double seconds) {
  refusal_ = answer.accepted() ? "" : words_for(answer.reason);
  answered_seconds_ = seconds;
}

Point BurstButton::corner() const {
  constexpr double from_edge = 48;
  return {player_ == 0 ? from_edge : screen_width - from_edge - button_size.x, 102};
}

bool BurstButton::contains(Point point) const {
  const Point within = point - corner();
  return within.x >= 0 && within.y >= 0 && within.x < button_size.x && within.y < button_size.y;
}

bool BurstButton::shows_refusal(double seconds) const {
  return !refusal_.empty() && readiness_.pending == 0 &&
         seconds < answered_seconds_ + refusal_seconds;
}

std::string BurstButton::status(const Fighter& fighter, double seconds) const {
  if (readiness_.pending > 0) return "asking...";
  if (shows_refusal(seconds)) return refusal_;
  if (readiness_.wait_ms > 0) return fmt::format("{:.1f} s", readiness_.wait_ms / 1000);
  return fighter.power < burst_cost ? fmt::format("needs {} power", burst_cost) : "ready";
}

void BurstButton::draw(Canvas& canvas, const Fighter& fighter, double seconds) const {
  const bool refused = shows_refusal(seconds);
  const bool usable = readiness_.ready() && fighter.power >= burst_cost;
  Color color = usable ? costumes[player_].energy : rgb(0x9A90B8);
  if (readiness_.pending > 0) color = gold;
  if (refused) color = rgb(0xFF5A6A);
  const double since = seconds - answered_seconds_;
  const double shake = refused ? 7 * std::exp(-9 * since) * std::sin(55 * since) : 0;

  const Canvas::Transform placed(canvas, corner() + Point{shake, 0});
  const double radius = button_size.y / 2;
  canvas.rounded({}, button_size, radius, color);
  canvas.rounded({2, 2}, button_size - Point{4, 4}, radius - 2, ink);
  if (usable) canvas.glow({radius, radius}, 50, color.faded(0.6 + 0.2 * std::sin(5 * seconds)));
  draw_dial(canvas, {radius, radius}, color, seconds);
  canvas.text("BURST", {56, 24}, {20, 0, true}, usable ? white : mix(color, white, 0.5));
  canvas.text(status(fighter, seconds), {56, 42}, {15, 0}, mix(color, white, 0.25));
}

void BurstButton::draw_dial(Canvas& canvas, Point centre, Color color, double seconds) const {
  constexpr double turn = 2 * std::numbers::pi;
  constexpr double radius = 17;
  const bool pending = readiness_.pending > 0;
  const double from = pending ? 3 * turn * seconds : -turn / 4;
  const double share = pending ? 0.3 : 1 - std::min(readiness_.wait_ms / burst_cooldown_ms, 1.0);
  canvas.arc(centre, radius, 0, turn, 4, color.faded(0.25));
  canvas.arc(centre, radius, from, from + share * turn, 4, color);
  std::vector<Point> star(16);
  for (int i = 0; i < std::ssize(star); ++i) {
    star[i] = centre + window::polar(i * turn / 16, i % 2 == 0 ? 12 : 5);
  }
  canvas.polygon(star, mix(color, white, 0.6));
}

}  // namespace duel
