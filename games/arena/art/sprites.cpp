#include "arena/art/sprites.hpp"

#include <algorithm>
#include <vector>

#include "arena/hit_shapes.hpp"
#include "retcon/testkit/random.hpp"

namespace arena {
namespace {

using retcon::testkit::Random;

constexpr Color gunmetal = rgb(0x4B5468);
constexpr Color smoke = rgb(0x14151C);
constexpr Color hot = rgb(0xFFF1C2);

// Height shows as a shift up the screen, away from a shadow on the floor.
Point raised(retcon::Vec3 at) { return {at.x, at.y - 0.6 * (at.z - floor_level - grenade_radius)}; }

void draw_hull(Canvas& canvas, const Tank& tank, Color color, double travelled) {
  {
    const Canvas::Transform cast(canvas, point(tank.position) + shadow_offset, {1, 1}, tank.hull);
    canvas.rounded({-1.1, -0.9}, {2.2, 1.8}, 0.3, ink.faded(0.5));
  }
  const Canvas::Transform placed(canvas, point(tank.position), {1, 1}, tank.hull);
  constexpr double pitch = 0.32;
  const double crawl = travelled - pitch * std::floor(travelled / pitch);
  for (const double top : {-0.9, 0.46}) {
    canvas.rounded({-1.1, top}, {2.2, 0.44}, 0.14, ink);
    for (int link = 0; link < 6; ++link) {
      canvas.rectangle({-1.02 + crawl + pitch * link, top + 0.06}, {0.15, 0.32}, gunmetal);
    }
  }
  canvas.polygon({{-1, -0.66}, {0.7, -0.66}, {1.08, -0.4}, {1.08, 0.4}, {0.7, 0.66}, {-1, 0.66}},
                 ink);
  canvas.polygon(
      {{-0.94, -0.6}, {0.68, -0.6}, {1.02, -0.37}, {1.02, 0.37}, {0.68, 0.6}, {-0.94, 0.6}},
      mix(color, ink, 0.4));
  canvas.polygon({{0.68, -0.6}, {1.02, -0.37}, {1.02, 0.37}, {0.68, 0.6}}, color);
  for (const double x : {-0.86, -0.72}) canvas.rectangle({x, -0.4}, {0.07, 0.8}, ink.faded(0.65));
  if (tank.health == 0) return;
  canvas.glow({1.9, 0}, 1.5, hot.faded(0.25));
  for (const double y : {-0.32, 0.32}) canvas.circle({0.93, y}, 0.09, hot);
}

void draw_turret(Canvas& canvas, const Tank& tank, Color color, double recoil) {
  canvas.circle(point(tank.position) + shadow_offset * 0.5, 0.55, ink.faded(0.45));
  const Canvas::Transform placed(canvas, point(tank.position), {1, 1}, tank.turret);
  const double muzzle = (tank.health > 0 ? 1.6 : 1) - 0.35 * recoil;
  canvas.rectangle({0, -0.16}, {muzzle, 0.32}, ink);
  canvas.rectangle({0, -0.1}, {muzzle, 0.2}, mix(color, white, 0.45));
  canvas.rounded({muzzle - 0.26, -0.2}, {0.36, 0.4}, 0.06, ink);
  canvas.rectangle({muzzle - 0.2, -0.14}, {0.24, 0.28}, mix(color, white, 0.3));
  canvas.rounded({-0.58, -0.49}, {1.14, 0.98}, 0.36, ink);
  canvas.rounded({-0.52, -0.43}, {1.02, 0.86}, 0.3, color);
  canvas.rounded({-0.3, -0.3}, {0.7, 0.6}, 0.25, mix(color, white, 0.35));
  canvas.circle({-0.14, 0.06}, 0.19, mix(color, ink, 0.6));
  canvas.circle({-0.14, 0.06}, 0.12, color);
}

// In these, `share` is how far through its life the burst is.
void draw_sparks(Canvas& canvas, const Burst& burst, double share, int count, double reach) {
  Random random(burst.seed);
  for (int i = 0; i < count; ++i) {
    const Point way = polar(2 * pi * random.unit(), reach * (0.4 + 0.6 * random.unit()));
    const double head = std::sqrt(share);
    canvas.line({burst.at + way * mix(share, head, 0.4), burst.at + way * head}, 0.09,
                mix(hot, i % 3 == 0 ? burst.color : flame, head).faded(1 - share * share));
  }
}

void draw_explosion(Canvas& canvas, const Burst& burst, double share) {
  const double spread = std::sqrt(share);
  canvas.haze(burst.at, 2 + 3 * spread, smoke.faded(1 - share));
  canvas.glow(burst.at, 6, flame.faded(0.6 * (1 - spread)));
  canvas.arc(burst.at, 1 + 3.6 * spread, 0, 2 * pi, 0.25 * (1 - share),
             hot.faded(0.6 * (1 - spread)));
  Random random(burst.seed, 1);
  for (int puff = 0; puff < 11; ++puff) {
    const Point at = burst.at + polar(2 * pi * random.unit(), 2 * spread * random.unit());
    const double radius = (0.6 + 0.7 * random.unit()) * (0.6 + spread);
    canvas.glow(at, 1.7 * radius, mix(flame, rgb(0xF0401A), share).faded(0.8 * (1 - share)));
  }
  draw_sparks(canvas, burst, share, 18, 5);
}

}  // namespace

void draw_tank(Canvas& canvas, const Tank& tank, Color color, const TankMotion& motion) {
  color = tank.health > 0 ? mix(color, white, motion.flash) : mix(color, rgb(0x26242A), 0.88);
  draw_hull(canvas, tank, color, motion.travelled);
  draw_turret(canvas, tank, color, motion.recoil);
}

void draw_fire(Canvas& canvas, Point at, double seconds) {
  constexpr int puffs = 5;
  canvas.glow(at, 1.4, rgb(0xFF5A1E).faded(0.6 + 0.15 * std::sin(23 * seconds)));
  for (int puff = 0; puff < puffs; ++puff) {
    const double share = std::fmod(1.1 * seconds + 1.0 * puff / puffs, 1);
    canvas.haze(at + Point{1.2 * share + 0.2 * std::sin(5.0 * puff), -1.8 * share},
                0.7 + 1.2 * share,
                mix(flame, rgb(0x8A8FA0), std::min(3 * share, 1.0)).faded(1 - share));
  }
}

void draw_shell(Canvas& canvas, const Shell& shell, Color color, double metres_flown) {
  const Point at = point(shell.position);
  const Point back = point(shell.velocity) * (-1.0 / shell_speed);
  const Point tail = at + back * std::clamp(metres_flown, 0.4, 3.6);
  canvas.glow(at, 1.3, color.faded(0.7));
  canvas.capsule(tail, 0.03, at, 0.2, Paint(tail, at, {color.faded(0), color}));
  canvas.capsule(at + back * 0.4, 0.07, at, 0.13, hot);
}

void draw_shield(Canvas& canvas, const Tank& tank, double seconds) {
  const Point at = point(tank.position);
  const double strength = std::min(0.3 + tank.shield_ticks / 12.0, 1.0);
  canvas.circle(at, 1.75, shield_color.faded(0.16 * strength));
  canvas.arc(at, 1.75, 0, 2 * pi, 0.07, shield_color.faded(0.7 * strength));
  for (int part = 0; part < 3; ++part) {
    const double from = 5 * seconds + part * 2.0 * pi / 3;
    canvas.arc(at, 1.75, from, from + 1, 0.16, mix(shield_color, white, 0.5).faded(strength));
  }
}

void draw_rotor(Canvas& canvas, const Rotor& rotor, double seconds) {
  constexpr Color light = rgb(0xB98CFF);
  const auto [reach, half_width] = point(half_rotor);
  for (const double turn : {0.0F, pi}) {
    const Canvas::Transform placed(canvas, point(rotor.position), {1, 1}, rotor.angle + turn);
    for (const double lag : {0.1, 0.2, 0.32}) {
      canvas.polygon({{}, {reach, 0}, polar(-lag, reach)}, light.faded(0.06));
    }
    canvas.line({{}, {reach, 0}}, 5 * half_width, light.faded(0.16));
    canvas.line({{}, {reach, 0}}, 2 * half_width, light.faded(0.7));
    canvas.line({{}, {reach, 0}}, 0.09, mix(light, white, 0.8));
    canvas.glow({reach * std::fmod(0.8 * seconds, 1), 0}, 0.8, light);
    canvas.glow({reach, 0}, 1.1, light);
    canvas.rounded({-0.1, -0.3}, {1.3, 0.6}, 0.15, ink);
    canvas.rounded({-0.1, -0.22}, {1.22, 0.44}, 0.1, mix(gunmetal, light, 0.35));
  }
  canvas.circle(point(rotor.position), 0.42, ink);
  canvas.circle(point(rotor.position), 0.28, mix(light, white, 0.55));
}

void draw_beam(Canvas& canvas, const Beam& beam, Color color, double age_seconds) {
  const double left = std::max(1 - age_seconds * ticks_per_second / beam_ticks, 0.0);
  const Point to = point(beam.to);
  const Point way = to - point(beam.from);
  const Point muzzle =
      point(beam.from) + polar(angle_of(way), std::min<double>(barrel_length, length(way)));
  canvas.line({muzzle, to}, 0.3 + 0.5 * left, color.faded(0.3 * left));
  canvas.line({muzzle, to}, 0.1 + 0.22 * left, color.faded(0.9 * left));
  canvas.line({muzzle, to}, 0.04 + 0.1 * left, white.faded(left));
  canvas.glow(muzzle, 1.6, color.faded(left));
}

void draw_grenade(Canvas& canvas, const Grenade& grenade, Color color) {
  const Point below = point(flat(grenade.position));
  const Point at = raised(grenade.position);
  if (grenade.landed_ticks > 0) {
    const double burnt = 1.0 * grenade.landed_ticks / fuse_ticks;
    canvas.circle(below, blast_radius * burnt, flame.faded(0.14));
    canvas.arc(below, blast_radius, 0, 2 * pi, 0.08, flame.faded(0.7));
  }
  canvas.circle(below, 1.2 * grenade_radius, ink.faded(0.55));
  canvas.glow(at, 1.2, color.faded(0.8));
  canvas.circle(at, grenade_radius + 0.11, ink);
  canvas.circle(at, grenade_radius + 0.03, color);
  canvas.circle(at, 0.13, hot);
}

void draw_arc(Canvas& canvas, std::span<const retcon::Vec3> points, Color color) {
  if (points.empty()) return;
  std::vector<Point> shadow;
  for (const retcon::Vec3& each : points) shadow.push_back(point(flat(each)));
  canvas.line(shadow, 0.12, ink.faded(0.45));
  const Point end = shadow.back();
  canvas.circle(end, blast_radius, color.faded(0.1));
  for (int dash = 0; dash < 16; ++dash) {
    canvas.arc(end, blast_radius, (dash - 0.3) * pi / 8, (dash + 0.3) * pi / 8, 0.08,
               color.faded(0.8));
  }
  const Color dot = mix(color, white, 0.6);
  for (std::size_t i = 4; i < points.size(); i += 2) canvas.circle(raised(points[i]), 0.1, dot);
  canvas.arc(raised(points.back()), 0.36, 0, 2 * pi, 0.1, dot);
}

bool draw_burst(Canvas& canvas, const Burst& burst, double seconds) {
  constexpr std::array lasts_seconds = {0.12, 0.35, 0.9, 0.6, 0.55};  // by kind
  const double share =
      (seconds - burst.began_seconds) / lasts_seconds[static_cast<int>(burst.kind)];
  if (share >= 1) return false;
  switch (burst.kind) {
    case Burst::Kind::muzzle:
      canvas.glow(burst.at, 2.2, flame.faded(1 - share));
      canvas.circle(burst.at, 0.4 * (1 - share), hot);
      break;
    case Burst::Kind::impact:
      canvas.glow(burst.at, 1.8, mix(flame, burst.color, 0.4).faded(1 - share));
      draw_sparks(canvas, burst, share, 9, 1.7);
      break;
    case Burst::Kind::blast:
      canvas.glow(burst.at, 1.6 * blast_radius, hot.faded(std::pow(1 - share, 3)));
      [[fallthrough]];
    case Burst::Kind::explosion:
      draw_explosion(canvas, burst, share);
      break;
    case Burst::Kind::arrival:
      canvas.glow(burst.at, 3, burst.color.faded(1 - share));
      canvas.arc(burst.at, mix(3.5, 1.3, std::sqrt(share)), 0, 2 * pi, 0.12,
                 burst.color.faded(1 - share));
      break;
  }
  return true;
}

}  // namespace arena
