#include "arena/art/sprites.hpp"

#include <algorithm>
#include <vector>

#include "arena/hit_shapes.hpp"
#include "retcon/random.hpp"

namespace arena {
namespace {

constexpr Color gunmetal = rgb(0x4B5468);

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
  if (looks_wrecked(tank)) return;
  canvas.glow({1.9, 0}, 1.5, hot.faded(0.25));
  for (const double y : {-0.32, 0.32}) canvas.circle({0.93, y}, 0.09, hot);
}

void draw_turret(Canvas& canvas, const Tank& tank, Color color, double recoil) {
  canvas.circle(point(tank.position) + shadow_offset * 0.5, 0.55, ink.faded(0.45));
  const Canvas::Transform placed(canvas, point(tank.position), {1, 1}, tank.turret);
  const double muzzle = (looks_wrecked(tank) ? 1 : 1.6) - 0.35 * recoil;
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

}  // namespace

void draw_tank(Canvas& canvas, const Tank& tank, Color color, const TankMotion& motion) {
  color = looks_wrecked(tank) ? mix(color, rgb(0x26242A), 0.88) : mix(color, white, motion.flash);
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

void draw_bolt(Canvas& canvas, Point from, Point to, std::uint64_t seed, Color color) {
  constexpr int kinks = 6;
  retcon::Random random(seed);
  const Point across = {from.y - to.y, to.x - from.x};
  std::vector<Point> points = {from};
  for (int kink = 1; kink < kinks; ++kink) {
    points.push_back(mix(from, to, 1.0 * kink / kinks) + across * (0.24 * random.unit() - 0.12));
  }
  points.push_back(to);
  canvas.line(points, 0.22, color.faded(0.35));
  canvas.line(points, 0.07, mix(color, white.faded(color.alpha), 0.6));
}

void draw_jam(Canvas& canvas, const Tank& tank, double seconds) {
  retcon::Random random(static_cast<std::uint64_t>(14 * seconds));
  const Color color = pulse_color.faded(std::min(0.3 + tank.jam_ticks / 60.0, 1.0));
  for (int bolt = 0; bolt < 2; ++bolt) {
    const double from = 2 * pi * random.unit();
    draw_bolt(canvas, point(tank.position) + polar(from, 1.3),
              point(tank.position) + polar(from + 1.9, 1.3), random.next(), color);
  }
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

}  // namespace arena
