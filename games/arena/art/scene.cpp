#include "arena/art/scene.hpp"

#include <algorithm>
#include <array>

#include "arena/art/verdicts.hpp"
#include "arena/map.hpp"
#include "arena/pulse.hpp"
#include "arena/weapons.hpp"

namespace arena {
namespace {

constexpr std::size_t trail_points = 25;
constexpr float trail_spacing = 0.5F;

void draw_trail(Canvas& canvas, const std::deque<Tank>& trail) {
  // A few strokes of one shade each cost far less than one for each point.
  constexpr std::size_t stroke_points = 6;
  for (std::size_t from = 0; from + 1 < trail.size(); from += stroke_points) {
    for (const double side : {-1, 1}) {
      std::vector<Point> points;
      for (std::size_t i = from; i <= from + stroke_points && i < trail.size(); ++i) {
        points.push_back(point(trail[i].position) + polar(trail[i].hull + pi / 2, 0.68 * side));
      }
      canvas.line(points, 0.34, ink.faded(0.06 + 0.011 * static_cast<double>(from)));
    }
  }
}

void draw_gauges(Canvas& canvas, const Tank& tank, Color color, bool own) {
  const Point bar = point(tank.position) + Point{-1, -1.9};
  canvas.rounded(bar - Point{0.07, 0.07}, {2.14, 0.36}, 0.1, ink.faded(0.8));
  canvas.rectangle(bar, {2.0 * tank.health / full_health, 0.22}, color);
  if (!own) return;
  // Only its controller is told a tank's ammunition.
  for (int shell = 0; shell < full_ammo; ++shell) {
    const Point at = point(tank.position) + Point{0.4 * (shell - 2), 1.9};
    canvas.circle(at, 0.18, ink.faded(0.8));
    canvas.circle(at, 0.12, shell < tank.ammo ? white : white.faded(0.15));
  }
  // The ring closes as the beam charges.
  const double charge = 1 - 1.0 * tank.beam_wait_ticks / ticks_between_beams;
  canvas.arc(point(tank.position), 1.55, -pi / 2, 2 * pi * charge - pi / 2, 0.07, color.faded(0.8));
}

// The very query that a pull of the trigger in this frame would have judged.
void draw_sight(Canvas& canvas, const retcon::View& view, retcon::Entity<const Tank> tank) {
  const Color color = livery_of(tank.controller()).color;
  const retcon::Query query = beam_along(sight_of(*tank));
  const retcon::Receipt first = view.now(tank.controller()).cast(query);
  const double share = first.verdict == retcon::Verdict::miss ? 1 : first.contact.share;
  const Point from = point(tank->position);
  const Point to = from + point(flat(query.path * share));
  canvas.line({from, to}, 0.06, color.faded(tank->beam_wait_ticks == 0 ? 0.6 : 0.2));
  canvas.glow(to, first.hit() ? 1.2 : 0.5, color);
  canvas.glow(from, 2.8, color.faded(0.4));
}

// Brighter while a pulse would find someone in this frame. The server may still know better.
void draw_reach(Canvas& canvas, const retcon::View& view, retcon::Entity<const Tank> tank) {
  constexpr int dashes = 20;
  const Color color = pulse_color.faded(anyone_in_reach(view, tank.controller()) ? 0.6 : 0.14);
  for (int dash = 0; dash < dashes; ++dash) {
    const double from = 2.0 * pi * dash / dashes;
    canvas.arc(point(tank->position), pulse_radius, from, from + 0.08, 0.08, color);
  }
}

void draw_throw(Canvas& canvas, const retcon::View& view, const Tank& tank, const Crew& crew) {
  std::array<retcon::Vec3, longest_throw_ticks> points;
  const retcon::Forecast forecast =
      view.now(crew.player)
          .forecast(grenade_along(sight_of(tank), crew.throw_metres), points, grenade_skips);
  draw_arc(canvas, forecast.points,
           tank.grenade_wait_ticks == 0 ? livery_of(crew.player).color : rgb(0x555A6E));
}

}  // namespace

void Scene::draw(Canvas& canvas, const window::Frame& frame, const Crew& crew,
                 const ShotLog& shots) {
  centre_ = {screen_width / 2, std::round((scoreboard_height + frame.bottom) / 2)};
  watch(frame.view, frame.seconds);

  canvas.stamp(*backdrop_, centre_ - backdrop_size * 0.5);
  // Under the battle, which it must not hide.
  if (frame.overlay_shown) {
    draw_receipts(canvas, shots, centre_ - point(half_floor) * pixels_per_metre + Point{4, 4});
  }
  const Canvas::Transform in_metres(canvas, centre_, {pixels_per_metre, pixels_per_metre});
  draw_battle(canvas, frame.view, crew);
  if (frame.overlay_shown) draw_poses(canvas, shots, seconds_);
  draw_hit_markers(canvas, shots, frame.view, seconds_);
  fireworks_.draw_numbers(canvas, frame.view, crew.player, seconds_);
}

void Scene::draw_around(Canvas& canvas, Point focus, const retcon::View& view, double seconds,
                        int player) {
  watch(view, seconds);
  const Canvas::Transform panned(canvas, focus * -pixels_per_metre);
  canvas.stamp(*backdrop_, backdrop_size * -0.5);
  const Canvas::Transform in_metres(canvas, {}, {pixels_per_metre, pixels_per_metre});
  draw_battle(canvas, view, {player});
  fireworks_.draw_numbers(canvas, view, player, seconds_);
}

void Scene::draw_battle(Canvas& canvas, const retcon::View& view, const Crew& crew) {
  for (const auto& [id, seen] : tanks_) draw_trail(canvas, seen.trail);
  const auto own = view.controlled_by<Tank>(crew.player);
  const bool playing = own && own->health > 0;
  if (playing) draw_sight(canvas, view, own);
  if (playing && crew.pulse_ready) draw_reach(canvas, view, own);
  fireworks_.draw_under_tanks(canvas, seconds_);
  draw_tanks(canvas, view);
  for (const auto rotor : view.each<Rotor>()) draw_rotor(canvas, *rotor, seconds_);
  for (const auto shell : view.each<Shell>()) {
    draw_shell(canvas, *shell, livery_of(shell.controller()).color,
               length(shell->position - shell_origins_.at(shell.id())));
  }
  if (playing && crew.throw_metres > 0) draw_throw(canvas, view, *own, crew);
  for (const auto grenade : view.each<Grenade>()) {
    draw_grenade(canvas, *grenade, livery_of(grenade.controller()).color);
  }
  fireworks_.draw_over_tanks(canvas, view, seconds_);
  for (const auto tank : view.each<Tank>()) {
    if (looks_wrecked(*tank)) continue;
    draw_gauges(canvas, *tank, livery_of(tank.controller()).color, tank.id() == own.id());
  }
}

void Scene::draw_tanks(Canvas& canvas, const retcon::View& view) {
  for (const bool wrecks : {true, false}) {
    for (const auto tank : view.each<Tank>()) {
      if (looks_wrecked(*tank) != wrecks) continue;
      draw_tank(canvas, *tank, livery_of(tank.controller()).color,
                {tanks_.at(tank.id()).travelled, fireworks_.recoil(tank.id(), seconds_),
                 fireworks_.flash(tank.id(), seconds_)});
      if (wrecks) draw_fire(canvas, point(tank->position), seconds_);
      if (!wrecks && tank->jam_ticks > 0) draw_jam(canvas, *tank, seconds_);
      if (tank->shield_ticks > 0) draw_shield(canvas, *tank, seconds_);
    }
  }
}

Vec2 Scene::on_floor(Point pixel) const {
  const Point at = (pixel - centre_) * (1 / pixels_per_metre);
  return {static_cast<float>(at.x), static_cast<float>(at.y)};
}

std::optional<Vec2> Scene::place_of(retcon::EntityId tank) const {
  const auto seen = tanks_.find(tank);
  return seen != tanks_.end() ? std::optional(seen->second.tank.position) : std::nullopt;
}

void Scene::watch(const retcon::View& view, double seconds) {
  // No trail crosses a jump in a replay.
  if (seconds - std::exchange(seconds_, seconds) > 2) tanks_.clear();
  std::erase_if(tanks_, [&](const auto& seen) { return !view.find<Tank>(seen.first); });
  for (const auto tank : view.each<Tank>()) {
    auto& [before, travelled, trail] = tanks_.try_emplace(tank.id(), SeenTank{*tank}).first->second;
    travelled += dot(tank->position - before.position, heading(tank->hull));
    if (trail.empty() || length(tank->position - trail.back().position) > trail_spacing) {
      trail.push_back(*tank);
      if (trail.size() > trail_points) trail.pop_front();
    }
    before = *tank;
  }
  std::erase_if(shell_origins_, [&](const auto& seen) { return !view.find<Shell>(seen.first); });
  for (const auto shell : view.each<Shell>())
    shell_origins_.try_emplace(shell.id(), shell->position);
}

}  // namespace arena
