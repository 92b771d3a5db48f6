#include "duel/art/hud.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "duel/burst.hpp"

namespace duel {
namespace {

using Stage = Round::Stage;

constexpr double bar_start = 66;  // from the middle of the screen
constexpr double bar_length = 520;

// A slanted bar that runs outward from the middle of the screen.
void draw_bar(Canvas& canvas, double start, double span, double top, double height,
              const Paint& paint) {
  if (span <= 0) return;
  const double slant = 0.45 * height;
  canvas.polygon({{start + slant, top},
                  {start + slant + span, top},
                  {start + span, top + height},
                  {start, top + height}},
                 paint);
}

void draw_gauges(Canvas& canvas, const Fighter& fighter, double health_before_combo,
                 const Costume& costume, double side) {
  const Canvas::Transform mirrored(canvas, {centre_x, 0}, {side, 1});
  const Color health = fighter.health > full_health / 4 ? gold : rgb(0xFF6A4A);
  draw_bar(canvas, bar_start - 7, bar_length + 11, 22, 34, white.faded(0.85));
  draw_bar(canvas, bar_start - 4, bar_length + 6, 24, 30, ink);
  draw_bar(canvas, bar_start, bar_length * health_before_combo / full_health, 27, 24,
           rgb(0xE02848));
  draw_bar(canvas, bar_start, bar_length * fighter.health / full_health, 27, 24,
           Paint({0, 27}, {0, 51},
                 {mix(health, white, 0.65), health, mix(health, rgb(0xE0501C), 0.55)}));

  constexpr double power_length = 220;
  const bool charged = fighter.power == full_power;
  draw_bar(canvas, bar_start - 12, power_length + 6, 62, 13, ink);
  draw_bar(canvas, bar_start - 8, power_length * fighter.power / full_power, 65, 7,
           mix(costume.energy, white, charged ? 0.6 : 0));
  draw_bar(canvas, bar_start - 11 + power_length * burst_cost / full_power, 2, 62, 13,
           white.faded(0.8));
}

void draw_side(Canvas& canvas, const retcon::View& view, int player, double health_before_combo,
               const std::string& caption) {
  const Fighter& fighter = fighter_of(view, player);
  const Costume& costume = costumes[player];
  const double side = player == 0 ? -1 : 1;
  const auto at = [&](double outward, double y) { return Point{centre_x + side * outward, y}; };
  const double outer_end = player;
  const double inner_end = 1 - outer_end;

  draw_gauges(canvas, fighter, health_before_combo, costume, side);
  canvas.text(costume.name, at(588, 86), {28, outer_end, true, 3, ink}, white);
  canvas.text(caption, at(492, 85), {16, outer_end, true, 2.5, ink},
              mix(costume.energy, white, 0.3));
  if (fighter.power == full_power) {
    canvas.text("GREAT FIREBALL READY", at(56, 92), {14, inner_end, true, 2, ink}, white);
  }
  if (const int hits = fighter_of(view, opponent_of(player)).combo_hits; hits > 1) {
    canvas.text(fmt::format("{} HITS", hits), at(588, 212), {48, outer_end, true, 4, ink},
                Paint({0, 177}, {0, 212}, {white, costume.energy}));
  }
}

void draw_clock(Canvas& canvas, const Round& round) {
  const Canvas::Transform centred(canvas, {centre_x, 0});
  canvas.polygon({{-54, 14}, {54, 14}, {32, 70}, {-32, 70}}, white.faded(0.85));
  canvas.polygon({{-51, 16}, {51, 16}, {30.5, 68}, {-30.5, 68}}, ink);
  const int seconds = (round.ticks_left + ticks_per_second - 1) / ticks_per_second;
  canvas.text(fmt::to_string(seconds), {0, 57}, {.size = 42}, seconds > 10 ? white : gold);
  canvas.text(fmt::format("{} - {}", round.wins[0], round.wins[1]), {0, 93},
              {.size = 20, .outline_width = 2.5, .outline = ink}, gold);
}

void announce(Canvas& canvas, const std::string& words, double size, int age_ticks) {
  const double settling = std::max(1 - age_ticks / 8.0, 0.0);
  size = std::round(size * (1 + 0.8 * settling * settling));
  canvas.text(words, {centre_x, 240}, {size, 0.5, true, 6, ink},
              Paint({0, 240 - 0.7 * size}, {0, 240}, {white, gold, rgb(0xFF5A3C)}));
}

void draw_announcement(Canvas& canvas, const Round& round) {
  constexpr int call_ticks = 40;
  constexpr int verdict_ticks = 80;
  const int age = round.stage_ticks;
  if (round.stage == Stage::intro) {
    if (age > 0) announce(canvas, fmt::format("ROUND {}", round.number), 100, age);
  } else if (round.stage == Stage::fight) {
    if (age < call_ticks) announce(canvas, "FIGHT!", 130, age);
  } else if (age < verdict_ticks) {
    if (round.stage == Stage::knockout) announce(canvas, "K.O.", 170, age);
    if (round.stage == Stage::time_up) announce(canvas, "TIME", 130, age);
  } else if (round.winner == nobody) {
    announce(canvas, "DRAW", 100, age - verdict_ticks);
  } else {
    announce(
        canvas,
        fmt::format("{} WINS{}", costumes[round.winner].name, round.decisive ? " THE MATCH" : ""),
        90, age - verdict_ticks);
  }
}

}  // namespace

void Hud::draw(Canvas& canvas, const retcon::View& view, const Captions& captions, double seconds) {
  constexpr double drain_per_second = 60;
  const Round& round = *view.first<Round>();
  for (int player = 0; player < players; ++player) {
    const Fighter& fighter = fighter_of(view, player);
    const double drained = fighter.combo_hits > 0 ? 0 : drain_per_second * (seconds - seconds_);
    double& before = health_before_combo_[player];
    before = std::max<double>(before - drained, fighter.health);
    draw_side(canvas, view, player, before, captions[player]);
  }
  seconds_ = seconds;
  draw_clock(canvas, round);
  draw_announcement(canvas, round);
}

}  // namespace duel
