#include "duel/art/scene.hpp"

#include "duel/art/figure.hpp"
#include "duel/attacks.hpp"

namespace duel {
namespace {

Costume washed(Costume costume, Color wash, double share) {
  for (Color* part :
       {&costume.jacket, &costume.trousers, &costume.trim, &costume.skin, &costume.hair}) {
    *part = mix(*part, wash, share);
  }
  return costume;
}

Point shake_of(const std::vector<Shown<Spark>>& sparks) {
  constexpr int shake_ticks = 10;
  for (const Shown<Spark>& spark : sparks) {
    const auto age_ticks = static_cast<int>(std::lround(spark.age_seconds * ticks_per_second));
    if (spark.what.kind == Spark::Kind::heavy_hit && age_ticks < shake_ticks) {
      const int pixels = (shake_ticks - age_ticks) * (age_ticks % 2 == 0 ? 1 : -1);
      return {std::round(pixels * spark.opacity), 0};
    }
  }
  return {};
}

}  // namespace

void Scene::follow(retcon::Effect effect, double seconds) {
  sparks_.follow(effect, seconds);
  dust_.follow(effect, seconds);
  if (const auto* wave = effect.as<Shockwave>()) {
    rings_.follow(effect, {wave->x, costumes[effect.cause.player].energy}, seconds);
  }
  effect.late_ms = 0;  // a number has waited for the truth, and is still shown whole
  numbers_.follow(effect, seconds);
}

void Scene::draw(Canvas& canvas, const retcon::View& view, double seconds) {
  const auto catch_up = [&](double rate) { return 1 - std::exp(-rate * (seconds - seconds_)); };
  const Fixed middle_x = (fighter_of(view, 0).x + fighter_of(view, 1).x) / 2;
  focus_x_ = window::mix(focus_x_, fix16_to_dbl(middle_x), catch_up(6));
  for (int player = 0; player < players; ++player) {
    poses_[player] = mix(poses_[player], pose_of(fighter_of(view, player)), catch_up(42));
  }
  seconds_ = seconds;

  const auto sparks = sparks_.at(seconds);
  const Canvas::Transform shaken(canvas, shake_of(sparks));
  backdrop_.draw(canvas, focus_x_, seconds);
  for (const auto fighter : view.each<Fighter>()) {
    const double size = 1 - fix16_to_dbl(fighter->y) / 500;
    canvas.ellipse(on_screen(fighter->x, 0), Point{82, 11} * size, ink.faded(0.5 * size));
  }
  // An attacker's fist or foot must show in front of its target.
  const int front = attack_of(fighter_of(view, 1).action) != nullptr ? 1 : 0;
  for (const int player : {opponent_of(front), front}) {
    draw_fighter(canvas, fighter_of(view, player), player);
  }
  for (const auto ball : view.each<Fireball>()) {
    draw_fireball(canvas, *ball, costumes[ball.controller()].energy);
  }
  for (const auto& dust : dust_.at(seconds)) draw_dust(canvas, dust);
  for (const auto& ring : rings_.at(seconds)) draw_ring(canvas, ring);
  for (const auto& spark : sparks) draw_spark(canvas, spark);
  draw_numbers(canvas, numbers_.at(seconds));
}

void Scene::draw_fighter(Canvas& canvas, const Fighter& fighter, int player) const {
  const Pose& pose = poses_[player];
  const bool just_hit = fighter.freeze_ticks > 0 && fighter.combo_hits > 0;
  Costume costume = costumes[player];
  if (just_hit) costume = washed(costume, white, 0.09 * fighter.freeze_ticks);
  if (fighter.absent) costume = washed(costume, rgb(0x6A6480), 0.85);
  const double shudder = just_hit ? fighter.freeze_ticks % 2 * 6 - 3 : 0;

  const Canvas::Transform placed(canvas, on_screen(fighter.x, fighter.y) + Point{shudder, 0},
                                 {1.0 * fighter.facing, -1});
  if (fighter.power == full_power) {
    canvas.glow(pose.hip + Point{0, 30}, 140,
                costume.energy.faded(0.6 + 0.15 * std::sin(9 * seconds_)));
  }
  draw_figure(canvas, pose, costume, seconds_ + player);
  draw_flourish(canvas, fighter, pose, costume.energy);
}

}  // namespace duel
