#include "duel/art/effects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <vector>

#include "duel/attacks.hpp"
#include "retcon/random.hpp"

namespace duel {
namespace {

using retcon::Random;
using std::numbers::pi;
using window::polar;

void draw_flame(Canvas& canvas, double radius, double tail, double phase, const Paint& paint) {
  const auto flicker = [&](double offset) { return 0.3 * radius * std::sin(phase + offset); };
  canvas.blob({{1.2 * radius, 0.7 * radius},
               {0, 1.2 * radius},
               {-0.5 * tail, 0.8 * radius + flicker(0)},
               {-0.35 * tail, 0.35 * radius},
               {-1.3 * tail, flicker(2)},
               {-0.35 * tail, -0.35 * radius},
               {-0.6 * tail, -0.8 * radius + flicker(4)},
               {0, -1.2 * radius},
               {1.2 * radius, -0.7 * radius}},
              paint);
}

// A crescent that is widest near `to_radians`, where the fist or foot is now.
void draw_trail(Canvas& canvas, Point centre, double radius, double from_radians, double to_radians,
                Color color) {
  constexpr int segments = 14;
  std::vector<Point> edge(2 * segments + 2);
  for (int i = 0; i <= segments; ++i) {
    const double along = 1.0 * i / segments;
    const double angle = window::mix(from_radians, to_radians, along);
    edge[i] = centre + polar(angle, radius);
    edge[edge.size() - 1 - i] = centre + polar(angle, radius - 34 * along * along);
  }
  canvas.polygon(edge, Paint(edge.front(), edge[segments],
                             {color.faded(0), color, mix(color, white.faded(color.alpha), 0.8)}));
}

void draw_strike(Canvas& canvas, Action action, const Pose& pose, Color color) {
  if (action == Action::jab) {
    for (const double y : {-16.0, 16.0}) {
      canvas.capsule(pose.far_hand + Point{-70, y}, 0.2, pose.far_hand + Point{0, y}, 2.2, color);
    }
    return canvas.glow(pose.far_hand, 40, color);
  }
  const Point tip = action == Action::uppercut ? pose.far_hand : pose.near_foot;
  const double heading = angle_of(tip - pose.hip);
  const double swept = action == Action::sweep || action == Action::air_kick ? -0.7 : 1.4;
  draw_trail(canvas, pose.hip, length(tip - pose.hip) + 24, heading - swept, heading, color);
  canvas.glow(tip, 54, color);
}

// Quick at first, and coming to rest at 1.
double spread_at(double progress) { return 1 - std::pow(1 - progress, 3); }

void draw_number(Canvas& canvas, const Shown<Damage>& shown, Point at) {
  const double pop = std::max(1 - shown.age_seconds / 0.12, 0.0);
  const double size = std::round((34 + 1.3 * shown.what.amount) * (1 + 0.6 * pop * pop));
  const double opacity = std::min(4 * (1 - shown.progress), 1.0);
  canvas.text(fmt::format("-{}", shown.what.amount), at, {size, 0.5, true, 3.5, ink.faded(opacity)},
              Paint(at - Point{0, 0.7 * size}, at,
                    {white.faded(opacity), gold.faded(opacity), rgb(0xFF5A3C).faded(opacity)}));
}

}  // namespace

void draw_fireball(Canvas& canvas, const Fireball& ball, Color energy) {
  const double radius = fix16_to_dbl(radius_of(ball));
  const double tail = std::min(2 + 0.4 * ball.age_ticks, 5.5) * radius;
  const double phase = 0.7 * ball.age_ticks;
  {
    const Canvas::Transform flat(canvas, on_screen(ball.x, 0), {1, 0.18});
    canvas.glow({}, 6 * radius, energy.faded(0.7));
  }
  const Canvas::Transform flying(canvas, on_screen(ball.x, fireball_y), {1.0 * ball.direction, 1});
  canvas.glow({}, 70 + 2 * radius, energy.faded(0.85));
  draw_flame(canvas, 1.15 * radius, tail, phase,
             Paint({-tail, 0}, {}, {energy.faded(0.2), energy}));
  draw_flame(canvas, 0.85 * radius, 0.6 * tail, phase + 1, mix(energy, white, 0.55));
  draw_flame(canvas, 0.6 * radius, 0.3 * tail, phase + 2, white);
  canvas.arc({-4, 0}, 1.5 * radius, -1, 1, 2, mix(energy, white, 0.6).faded(0.8));
  Random embers(1);
  for (int i = 0; i < 14; ++i) {
    const double behind = std::fmod(embers.unit() + ball.age_ticks / 20.0, 1.0);
    const double y = (embers.unit() - 0.5) * radius * (2 + 2 * behind);
    canvas.circle({-1.3 * tail * behind, y}, 3.2 * (1 - behind), mix(white, energy, behind));
  }
}

void draw_spark(Canvas& canvas, const Shown<Spark>& shown) {
  const Spark& spark = shown.what;
  const double left = 1 - shown.progress;
  const double spread = spread_at(shown.progress);
  const bool blocked = spark.kind == Spark::Kind::block;
  const double size = spark.kind == Spark::Kind::heavy_hit ? 140 : blocked ? 80 : 100;
  const Color color = (blocked ? rgb(0x8FE6FF) : gold).faded(shown.opacity);
  const Color flash = white.faded(shown.opacity);
  const Canvas::Transform placed(canvas, on_screen(spark.x, spark.y), {1.0 * spark.direction, 1});
  canvas.glow({}, size, color.faded(left * left));
  canvas.arc({}, size * (0.2 + 0.45 * spread), 0, 2 * pi, 5 * left * left, flash.faded(left));

  Random random(shown.id);
  for (int i = 0; i < 16; ++i) {
    const double heading = (random.unit() - 0.5) * 4.4 + (blocked ? pi : 0);
    const double far = size * (0.5 + 0.8 * random.unit()) * (0.3 + 0.7 * spread);
    canvas.capsule(polar(heading, far * (1 - 0.5 * left)), 0.3, polar(heading, far), 3 * left,
                   mix(color, flash, random.unit()));
  }
  std::vector<Point> star;
  for (int i = 0; i < 16; ++i) {
    const double point = i % 2 == 0 ? 0.3 + 0.35 * random.unit() : 0.11;
    star.push_back(polar(i * pi / 8 + 0.2, size * point * left * left * left));
  }
  canvas.polygon(star, flash);
}

void draw_dust(Canvas& canvas, const Shown<Dust>& shown) {
  const double spread = spread_at(shown.progress);
  const Color color = rgb(0xFFC9B8).faded(0.3 * (1 - shown.progress) * shown.opacity);
  for (const double side : {-1.0, -0.6, 0.55, 1.0}) {
    canvas.ellipse(on_screen(shown.what.x, 0) + Point{side * (30 + 60 * spread), -10 * spread},
                   Point{22, 11} * (0.4 + spread), color);
  }
}

void draw_ring(Canvas& canvas, const Shown<Ring>& shown) {
  constexpr double chest_height = 110;
  const double left = 1 - shown.progress;
  const double radius =
      fix16_to_dbl(attacks::burst.reach) * (0.6 + 0.6 * spread_at(shown.progress));
  const Color energy = shown.what.energy.faded(left * shown.opacity);
  const Color flash = white.faded(energy.alpha);
  const Point feet = on_screen(shown.what.x, 0);
  {
    const Canvas::Transform flat(canvas, feet, {1, 0.14});
    canvas.glow({}, 320, energy);
    canvas.arc({}, 1.15 * radius, 0, 2 * pi, 22 * left, mix(energy, flash, 0.5));
  }
  const Canvas::Transform placed(canvas, feet - Point{0, chest_height});
  // A dome: the ring ends where it meets the floor.
  const double dip = std::asin(std::min(chest_height / radius, 1.0));
  canvas.glow({}, 240, energy.faded(left));
  canvas.arc({}, radius - 14, pi - dip, 2 * pi + dip, 34 * left, energy.faded(0.35));
  canvas.arc({}, radius - 4, pi - dip, 2 * pi + dip, 12 * left, energy);
  canvas.arc({}, radius, pi - dip, 2 * pi + dip, 4 * left, flash);
  Random random(shown.id);
  for (int i = 0; i < 26; ++i) {
    const double heading = window::mix(pi - 0.4, 2 * pi + 0.4, (i + random.unit()) / 26);
    const double far = radius * (0.85 + 0.4 * random.unit());
    canvas.capsule(polar(heading, far * (1 - 0.35 * left)), 0.3, polar(heading, far), 3.5 * left,
                   mix(energy, flash, random.unit()));
  }
}

void draw_numbers(Canvas& canvas, const std::vector<Shown<Damage>>& numbers) {
  constexpr Point elbow_room = {90, 46};
  Point newer = {};
  for (std::size_t left = numbers.size(); left > 0; --left) {
    const Shown<Damage>& shown = numbers[left - 1];
    const Damage& damage = shown.what;
    const double rise = spread_at(shown.progress);
    Point at = on_screen(damage.x, damage.y) + Point{damage.direction * 60 * rise, -50 - 80 * rise};
    at = {std::clamp(at.x, 60.0, screen_width - 60), std::max(at.y, 150.0)};
    // Those of a combo stack up, and do not hide each other.
    if (std::abs(at.x - newer.x) < elbow_room.x && std::abs(at.y - newer.y) < elbow_room.y) {
      at.y = newer.y - elbow_room.y;
    }
    draw_number(canvas, shown, at);
    newer = at;
  }
}

void draw_flourish(Canvas& canvas, const Fighter& fighter, const Pose& pose, Color energy) {
  if (fighter.action == Action::block || fighter.action == Action::low_block) {
    const double strength = fighter.stun_ticks > 0 ? 1 : 0.45;
    const Point centre = pose.hip + Point{-20, 52};
    canvas.arc(centre, 108, -0.75, 0.85, 14, energy.faded(0.3 * strength));
    canvas.arc(centre, 112, -0.8, 0.9, 3, mix(energy, white, 0.6).faded(strength));
  }
  const Attack* attack = attack_of(fighter.action);
  if (attack == nullptr) return;
  const int since_active = fighter.action_ticks - attack->startup_ticks;
  if (fighter.action == Action::cast || fighter.action == Action::burst) {
    if (since_active >= 0) return;
    const double gathered = 1.0 * fighter.action_ticks / attack->startup_ticks;
    const Point palms = mix(pose.near_hand, pose.far_hand, 0.5);
    canvas.glow(palms, 30 + 60 * gathered, energy);
    canvas.circle(palms, 14 * gathered, white);
  } else if (const double left = 1 - since_active / (attack->active_ticks + 5.0);
             since_active >= 0 && left > 0) {
    draw_strike(canvas, fighter.action, pose, energy.faded(0.85 * left));
  }
}

}  // namespace duel
