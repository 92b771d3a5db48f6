#include "arena/art/hud.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <tuple>
#include <vector>

#include "arena/state.hpp"

namespace arena {
namespace {

using ScoreEntity = retcon::Entity<const Score>;

constexpr double card_gap = 6;
constexpr double widest_card = 150;
constexpr double gauge_width = 96;
constexpr double margin = 22;
constexpr Color amber = rgb(0xFFB042);

void draw_card(Canvas& canvas, ScoreEntity score, double left, double width, bool own) {
  const Livery& livery = livery_of(score.controller());
  if (own) canvas.rounded({left - 2, 4}, {width + 4, 34}, 7, livery.color);
  canvas.rounded(
      {left, 6}, {width, 30}, 5,
      Paint({left, 0}, {left + width, 0}, {mix(livery.color, ink, 0.68), rgb(0x161B2E)}));
  const double to_win = std::min(1.0 * score->kills / kills_to_win, 1.0);
  canvas.rectangle({left + 4, 33}, {(width - 8) * to_win, 2}, livery.color);
  canvas.circle({left + 14, 21}, 5, livery.color);
  if (width > 130) {
    canvas.text(own ? "YOU" : livery.name, {left + 26, 27}, {.size = 16, .anchor = 0},
                mix(livery.color, white, 0.5));
  }
  const double split = left + width - 28;
  canvas.text(fmt::to_string(score->kills), {split, 29}, {.size = 22, .anchor = 1}, white);
  canvas.text(fmt::format("/{}", score->deaths), {split + 3, 29}, {.size = 13, .anchor = 0},
              white.faded(0.5));
}

void draw_readiness(Canvas& canvas, const Tank& tank, Color color, double baseline) {
  constexpr double width = gauge_width;
  double left = margin;
  canvas.rectangle({left - 2, baseline - 14}, {3 * width + 2 * card_gap + 4, 18}, ink);
  for (const auto& [name, wait, full] :
       {std::tuple("BEAM", tank.beam_wait_ticks, ticks_between_beams),
        {"GRENADE", tank.grenade_wait_ticks, ticks_between_grenades},
        {"SHIELD", tank.shield_wait_ticks, ticks_between_shields}}) {
    canvas.rectangle({left, baseline - 12}, {width * (1 - 1.0 * wait / full), 15},
                     color.faded(wait == 0 ? 0.6 : 0.25));
    canvas.text(name, {left + width / 2, baseline}, {.size = 13}, white.faded(wait == 0 ? 1 : 0.5));
    left += width + card_gap;
  }
}

void draw_reason(Canvas& canvas, std::string reason, Point tip) {
  for (char& letter : reason) letter = static_cast<char>(std::toupper(letter));
  const double width = 24 + 8.0 * static_cast<double>(reason.size());
  canvas.rounded(tip + Point{-width / 2, -29}, {width, 23}, 5, alarm_color);
  canvas.polygon({tip, tip + Point{-7, -7}, tip + Point{7, -7}}, alarm_color);
  canvas.text(reason, tip + Point{0, -12}, {.size = 15}, ink);
}

void draw_pulse_button(Canvas& canvas, const ButtonFace& face, bool jammed, double baseline,
                       double seconds) {
  constexpr Point size = {172, 15};
  const Point corner = {margin + 3 * (gauge_width + card_gap), baseline - 12};
  const Point middle = {corner.x + size.x / 2, baseline};
  canvas.rectangle(corner - Point{2, 2}, size + Point{4, 3}, ink);
  switch (face.state) {
    case ButtonFace::State::ready:
      canvas.rectangle(corner, size, jammed ? alarm_color.faded(0.35) : pulse_color);
      canvas.text(jammed ? "PULSE: JAMMED" : "PULSE", middle, {.size = 13}, jammed ? white : ink);
      break;
    case ButtonFace::State::pending:
      canvas.rectangle(corner, size, amber.faded(0.85 + 0.15 * std::sin(30 * seconds)));
      canvas.text("PULSE: ASKING", middle, {.size = 13}, ink);
      break;
    case ButtonFace::State::cooling:
      const double charged = std::max(1 - 1000 * face.wait_seconds / pulse_cooldown_ms, 0.0);
      canvas.rectangle(corner, {size.x * charged, size.y}, pulse_color.faded(0.3));
      canvas.text(fmt::format("PULSE IN {:.1f}", face.wait_seconds), middle, {.size = 13},
                  white.faded(0.75));
      break;
  }
  if (face.reason != nullptr) draw_reason(canvas, face.reason, {middle.x, corner.y - 3});
}

void draw_congestion(Canvas& canvas, double baseline, double seconds) {
  constexpr double width = 146;
  constexpr double left = screen_width - margin - width;
  canvas.rectangle({left - 2, baseline - 14}, {width + 4, 18}, ink);
  canvas.rectangle({left, baseline - 12}, {width, 15}, amber.faded(0.2));
  // One bar of four.
  for (int bar = 0; bar < 4; ++bar) {
    const double height = 4 + 2.5 * bar;
    canvas.rectangle({left + 8 + 5 * bar, baseline + 1 - height}, {3, height},
                     amber.faded(bar == 0 ? 0.8 + 0.2 * std::sin(6 * seconds) : 0.25));
  }
  canvas.text("LINK CONGESTED", {left + 36, baseline}, {.size = 13, .anchor = 0}, amber);
}

void draw_truce(Canvas& canvas, const Round& round, const Dashboard& dashboard, double middle) {
  const Livery& winner = livery_of(round.winner);
  const Color shade = ink.faded(0.85);
  canvas.rectangle({0, middle - 52}, {screen_width, 104},
                   Paint({0, 0}, {screen_width, 0}, {ink.faded(0), shade, shade, ink.faded(0)}));
  canvas.text(round.winner == dashboard.player ? "YOU WIN THE ROUND"
                                               : fmt::format("{} WINS THE ROUND", winner.name),
              {screen_width / 2, middle + 6}, {.size = 46, .italic = true},
              mix(winner.color, white, 0.25));
  // A client's tick passes the end before it hears of the new round.
  const int ticks = std::max<int>(static_cast<std::int16_t>(round.ends_at - dashboard.tick), 1);
  canvas.text(fmt::format("THE NEXT BEGINS IN {}", (ticks - 1) / ticks_per_second + 1),
              {screen_width / 2, middle + 36}, {.size = 17}, white.faded(0.75));
}

void draw_scoreboard(Canvas& canvas, const retcon::View& view, int player) {
  std::vector<ScoreEntity> scores;
  for (const auto score : view.each<Score>()) scores.push_back(score);
  std::ranges::sort(scores, {}, [](ScoreEntity score) {
    return std::tuple(-score->kills, score->deaths, score.controller());
  });
  const auto count = static_cast<double>(std::max<std::size_t>(scores.size(), 1));
  const double pitch = std::min(widest_card + card_gap, (screen_width - card_gap) / count);
  double left = (screen_width - pitch * count + card_gap) / 2;
  for (const ScoreEntity score : scores) {
    draw_card(canvas, score, left, pitch - card_gap, score.controller() == player);
    left += pitch;
  }
}

}  // namespace

void draw_hud(Canvas& canvas, const window::Frame& frame, const Dashboard& dashboard) {
  const int player = dashboard.player;
  const double bottom = frame.bottom;
  draw_scoreboard(canvas, frame.view, player);
  if (const auto round = frame.view.first<Round>(); round && round->phase == Round::Phase::truce) {
    draw_truce(canvas, *round, dashboard, (scoreboard_height + bottom) / 2);
  }
  if (dashboard.congested) draw_congestion(canvas, bottom - 4, frame.seconds);

  const auto own = frame.view.controlled_by<Tank>(player);
  if (own && own->health > 0) draw_readiness(canvas, *own, livery_of(player).color, bottom - 4);
  if (own) {
    draw_pulse_button(canvas, dashboard.pulse, own->jam_ticks > 0, bottom - 4, frame.seconds);
  }
  const Point line = {screen_width / 2, bottom - 56};
  const window::TextStyle style = {.size = 18, .italic = true, .outline_width = 3, .outline = ink};
  if (dashboard.bot_plays) {
    canvas.text("A BOT HAS YOUR TANK: PRESS A KEY TO PLAY", line, style,
                mix(livery_of(player).color, white, 0.5));
  } else if (own && own->health == 0) {
    const double seconds = 1.0 * (respawn_ticks - own->wreck_ticks) / ticks_per_second;
    canvas.text(fmt::format("DESTROYED: A NEW TANK IN {:.1f}", seconds), line, style, flame);
  }
}

}  // namespace arena
