#include "arena/art/fireworks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arena/art/sprites.hpp"
#include "arena/hit_shapes.hpp"
#include "retcon/random.hpp"

namespace arena {
namespace {

using retcon::Random;

struct Burst {
  Point at;
  Color color;
  double share;  // of its life
  double opacity;
  std::uint64_t seed;
};

template <class Shown>
Burst burst_of(const Shown& shown, Vec2 at) {
  return {point(at), livery_of(shown.what.cause.player).color, shown.progress, shown.opacity,
          shown.id};
}

// Those whose tank is in the view.
template <class Running, class Draw>
void at_tanks(const Running& running, const retcon::View& view, double seconds, Draw draw) {
  for (const auto& shown : running.at(seconds)) {
    if (const auto tank = view.find<Tank>(shown.what.cause.entity)) draw(shown, tank);
  }
}

template <class Running>
double jolt(const Running& running, retcon::EntityId tank, double seconds) {
  double most = 0;
  for (const auto& shown : running.at(seconds)) {
    if (shown.what.cause.entity == tank) most = std::max(most, std::exp(-10 * shown.age_seconds));
  }
  return most;
}

void draw_streaks(Canvas& canvas, const Burst& burst, int count, double reach, Color heat) {
  Random random(burst.seed);
  const double head = std::sqrt(burst.share);
  for (int i = 0; i < count; ++i) {
    const Point way = polar(2 * pi * random.unit(), reach * (0.4 + 0.6 * random.unit()));
    canvas.line({burst.at + way * mix(burst.share, head, 0.4), burst.at + way * head}, 0.09,
                mix(hot, i % 3 == 0 ? burst.color : heat, head)
                    .faded(burst.opacity * (1 - burst.share * burst.share)));
  }
}

void draw_sparks(Canvas& canvas, const Burst& burst, Surface surface) {
  const Color heat = surface == Surface::shield ? shield_color : flame;
  const bool bites = surface == Surface::armour;
  canvas.glow(burst.at, 1.8, mix(heat, burst.color, 0.4).faded(1 - burst.share));
  draw_streaks(canvas, burst, bites ? 18 : 12, bites ? 3.2 : 2.3, heat);
}

void draw_explosion(Canvas& canvas, const Burst& burst) {
  const double spread = std::sqrt(burst.share);
  const double left = burst.opacity * (1 - burst.share);
  const double glare = 0.6 * burst.opacity * (1 - spread);
  canvas.haze(burst.at, 2 + 3 * spread, rgb(0x14151C).faded(left));
  canvas.glow(burst.at, 6, flame.faded(glare));
  canvas.arc(burst.at, 1 + 3.6 * spread, 0, 2 * pi, 0.25 * (1 - burst.share), hot.faded(glare));
  Random random(burst.seed, 1);
  for (int puff = 0; puff < 11; ++puff) {
    const Point at = burst.at + polar(2 * pi * random.unit(), 2 * spread * random.unit());
    const double radius = (0.6 + 0.7 * random.unit()) * (0.6 + spread);
    canvas.glow(at, 1.7 * radius, mix(flame, rgb(0xF0401A), burst.share).faded(0.8 * left));
  }
  draw_streaks(canvas, burst, 18, 5, flame);
}

void draw_shockwave(Canvas& canvas, const Burst& burst) {
  const double left = burst.opacity * (1 - burst.share);
  const double radius = pulse_radius * (1 - std::pow(1 - burst.share, 5));
  const Color color = mix(pulse_color, burst.color, 0.35);
  canvas.circle(burst.at, radius, color.faded(0.16 * left));
  canvas.glow(burst.at, 4, color.faded(left * left));
  canvas.arc(burst.at, radius, 0, 2 * pi, 0.7, color.faded(0.25 * left));
  canvas.arc(burst.at, radius, 0, 2 * pi, 0.14, mix(color, white, 0.6).faded(left));
  canvas.arc(burst.at, 0.72 * radius, 0, 2 * pi, 0.06, color.faded(0.6 * left));
  constexpr int bolts = 9;
  // The bolts leap a dozen times in its life.
  Random random(burst.seed, static_cast<std::uint64_t>(12 * burst.share));
  for (int bolt = 0; bolt < bolts; ++bolt) {
    const Point way = polar(2 * pi * (bolt + 0.7 * random.unit()) / bolts, radius);
    draw_bolt(canvas, burst.at + way * 0.25, burst.at + way, random.next(), color.faded(left));
  }
}

void draw_beam(Canvas& canvas, const Beam& beam, Color color, double left) {
  const Point to = point(beam.to);
  const Point way = to - point(beam.from);
  const Point muzzle =
      point(beam.from) + polar(angle_of(way), std::min<double>(barrel_length, length(way)));
  canvas.line({muzzle, to}, 0.3 + 0.5 * left, color.faded(0.3 * left));
  canvas.line({muzzle, to}, 0.1 + 0.22 * left, color.faded(0.9 * left));
  canvas.line({muzzle, to}, 0.04 + 0.1 * left, white.faded(left));
  canvas.glow(muzzle, 1.6, color.faded(left));
}

void draw_shot(Canvas& canvas, const Tank& tank, Weapon weapon, double share) {
  if (weapon == Weapon::pulse) {
    canvas.glow(point(tank.position), 3.5, white.faded(1 - share));
    return;
  }
  const Point muzzle = point(tank.position) + polar(tank.turret, 1.8);
  const double left = std::max(1 - 2 * share, 0.0);
  canvas.glow(muzzle, weapon == Weapon::shell ? 2.2 : 1.2, flame.faded(left));
  canvas.circle(muzzle, 0.4 * left, hot);
}

// It pops up, rises and fades.
void draw_number(Canvas& canvas, const Burst& burst, int amount, double size) {
  const double rise = 1 - std::pow(1 - burst.share, 3);
  const double top = 0.9 - half_floor.y;
  const Point at = {burst.at.x, std::max(burst.at.y - 1.6 - 1.5 * rise, top)};
  const double pop = 1 + 0.6 * std::max(1 - 8 * burst.share, 0.0);
  const double opacity = std::min(3 * (1 - burst.share), 1.0);
  const Canvas::Transform in_pixels(canvas, at, Point{1, 1} * (pop / pixels_per_metre));
  canvas.text(fmt::to_string(amount), {},
              {.size = size, .italic = true, .outline_width = 3, .outline = ink.faded(opacity)},
              burst.color.faded(opacity));
}

}  // namespace

void Fireworks::follow(const retcon::Effect& effect, double seconds) {
  const auto offer = [&]<class T>(window::Visuals<Caused<T>>& running) {
    if (const T* what = effect.as<T>()) running.follow(effect, {*what, effect.cause}, seconds);
  };
  offer(shots_);
  offer(beams_);
  offer(sparks_);
  offer(blasts_);
  offer(shockwaves_);
  offer(wrecks_);
  offer(arrivals_);
  if (const auto* harm = effect.as<Damage>()) {
    numbers_.follow(effect, {{*harm, effect.cause}, free_lane(effect.cause.entity, seconds)},
                    seconds);
  }
}

int Fireworks::free_lane(retcon::EntityId tank, double seconds) const {
  const auto numbers = numbers_.at(seconds);
  int lane = 0;
  const auto takes_it = [&](const auto& number) {
    return number.what.cause.entity == tank && number.what.lane == lane;
  };
  while (std::ranges::any_of(numbers, takes_it)) lane = lane > 0 ? -lane : 1 - lane;
  return lane;
}

double Fireworks::recoil(retcon::EntityId tank, double seconds) const {
  return std::max(jolt(shots_, tank, seconds), jolt(beams_, tank, seconds));
}

double Fireworks::flash(retcon::EntityId tank, double seconds) const {
  return jolt(numbers_, tank, seconds);
}

void Fireworks::draw_under_tanks(Canvas& canvas, double seconds) const {
  for (const auto& wave : shockwaves_.at(seconds)) {
    draw_shockwave(canvas, burst_of(wave, wave.what.at));
  }
}

void Fireworks::draw_over_tanks(Canvas& canvas, const retcon::View& view, double seconds) const {
  for (const auto& beam : beams_.at(seconds)) {
    draw_beam(canvas, beam.what, livery_of(beam.what.cause.player).color, 1 - beam.progress);
  }
  at_tanks(shots_, view, seconds, [&](const auto& shot, auto tank) {
    draw_shot(canvas, *tank, shot.what.weapon, shot.progress);
  });
  for (const auto& sparks : sparks_.at(seconds)) {
    draw_sparks(canvas, burst_of(sparks, sparks.what.at), sparks.what.surface);
  }
  for (const auto& blast : blasts_.at(seconds)) {
    canvas.glow(point(blast.what.at), 1.6 * blast_radius,
                hot.faded(blast.opacity * std::pow(1 - blast.progress, 3)));
    draw_explosion(canvas, burst_of(blast, blast.what.at));
  }
  at_tanks(wrecks_, view, seconds, [&](const auto& wreck, auto tank) {
    draw_explosion(canvas, burst_of(wreck, tank->position));
  });
  at_tanks(arrivals_, view, seconds, [&](const auto& arrival, auto tank) {
    const Burst burst = burst_of(arrival, tank->position);
    const Color color = burst.color.faded(1 - burst.share);
    canvas.glow(burst.at, 3, color);
    canvas.arc(burst.at, mix(3.5, 1.3, std::sqrt(burst.share)), 0, 2 * pi, 0.12, color);
  });
}

void Fireworks::draw_numbers(Canvas& canvas, const retcon::View& view, int player,
                             double seconds) const {
  at_tanks(numbers_, view, seconds, [&](const auto& number, auto victim) {
    const bool taken = victim.controller() == player;
    const bool dealt = number.what.cause.player == player;
    Burst burst = burst_of(number, victim->position);
    burst.at.x += 1.8 * number.what.lane;
    burst.color = taken ? alarm_color : (dealt ? rgb(0xFFE066) : mix(burst.color, white, 0.6));
    draw_number(canvas, burst, number.what.amount, taken || dealt ? 26 : 18);
  });
}

}  // namespace arena
