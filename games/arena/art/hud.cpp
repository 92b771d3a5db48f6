#include "arena/art/hud.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "arena/state.hpp"

namespace arena {
namespace {

using ScoreEntity = retcon::Entity<const Score>;

constexpr double card_gap = 6;
constexpr double widest_card = 150;

void draw_card(Canvas& canvas, ScoreEntity score, double left, double width, bool own) {
  const Livery& livery = livery_of(score.controller());
  if (own) canvas.rounded({left - 2, 4}, {width + 4, 34}, 7, livery.color);
  canvas.rounded(
      {left, 6}, {width, 30}, 5,
      Paint({left, 0}, {left + width, 0}, {mix(livery.color, ink, 0.68), rgb(0x161B2E)}));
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
  constexpr double width = 96;
  double left = 22;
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

}  // namespace

void draw_hud(Canvas& canvas, const retcon::View& view, int player, bool bot_plays, double bottom) {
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

  const auto own = view.controlled_by<Tank>(player);
  if (own && own->health > 0) draw_readiness(canvas, *own, livery_of(player).color, bottom - 4);
  const Point line = {screen_width / 2, bottom - 32};
  const window::TextStyle style = {.size = 18, .italic = true, .outline_width = 3, .outline = ink};
  if (bot_plays) {
    canvas.text("A BOT HAS YOUR TANK: PRESS A KEY TO PLAY", line, style,
                mix(livery_of(player).color, white, 0.5));
  } else if (own && own->health == 0) {
    const double seconds = 1.0 * (respawn_ticks - own->wreck_ticks) / ticks_per_second;
    canvas.text(fmt::format("DESTROYED: A NEW TANK IN {:.1f}", seconds), line, style, flame);
  }
}

}  // namespace arena
