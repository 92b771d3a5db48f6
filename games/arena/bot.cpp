#include "arena/bot.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "arena/map.hpp"
#include "arena/pulse_button.hpp"
#include "arena/weapons.hpp"
#include "retcon/testkit/bot.hpp"

namespace arena {
namespace {

constexpr int thought_ticks = 8;
constexpr float fighting_distance = 11;
constexpr float firing_distance = 28;

float angle_of(Vec2 direction) { return std::atan2(direction.y, direction.x); }

bool in_sight(Vec2 from, Vec2 to) { return !first_wall(from, to - from); }

bool under_fire(const retcon::View& view, retcon::Entity<const Tank> self) {
  for (const auto tank : view.each<Tank>()) {
    if (tank->health == 0 || tank.id() == self.id()) continue;
    if (view.now(tank.controller()).cast(beam_along(sight_of(*tank))).entity == self.id()) {
      return true;
    }
  }
  return false;
}

bool lands_near(const retcon::View& view, const retcon::Projectile& grenade, Vec2 mark) {
  std::array<retcon::Vec3, longest_throw_ticks> points;
  const auto arc = view.now().forecast(grenade, points, grenade_skips).points;
  return !arc.empty() && length(flat(arc.back()) - mark) < blast_radius;
}

// The course nearest to `wanted` that has room ahead. Favouring the present one stops dithering.
float open_course(const retcon::View& view, const Tank& self, float wanted) {
  constexpr int courses = 24;
  constexpr float look_ahead = 4.5F;
  float best = wanted;
  float best_worth = std::numeric_limits<float>::lowest();
  for (int i = 0; i < courses; ++i) {
    const float course = wrapped(wanted + 2 * pi * static_cast<float>(i) / courses);
    const Vec2 way = heading(course);
    // A step ahead, as a tank that touches a corner is already within the margin.
    const Vec2 nose = self.position + way * 0.4F;
    const float room = first_wall(nose, way * look_ahead, 0.95F * tank_radius).value_or(1);
    float worth = 4 * room + dot(way, heading(wanted)) + 0.7F * dot(way, heading(self.hull));
    for (const auto other : view.each<Tank>()) {
      const float gap = length(other->position - (self.position + way * 3));
      if (&*other != &self && other->health > 0 && gap < 2.5F * tank_radius) worth -= 2;
    }
    if (worth > best_worth) {
      best_worth = worth;
      best = course;
    }
  }
  return best;
}

}  // namespace

std::uint16_t aim_along(Vec2 direction) {
  const long steps = std::lround(angle_of(direction) * aim_steps / (2 * pi));
  return static_cast<std::uint16_t>((steps + aim_steps) % aim_steps);
}

Input blind_bot(std::uint64_t seed, int player, retcon::Tick tick) {
  retcon::Random whim = retcon::testkit::Bot(seed, player).at(tick);
  Input input;
  input.throttle = static_cast<std::int8_t>(whim.chance(0.8) ? 1 : whim.between(-1, 0));
  input.turn = static_cast<std::int8_t>(whim.between(-1, 1));
  input.aim = static_cast<std::uint16_t>(whim.between(0, aim_steps - 1));
  input.fire = tick % ticks_between_shots == whim.between(0, ticks_between_shots - 1);
  if (tick % 30 == 0) {
    input.beam = whim.chance(0.3) ? 1 : 0;
    input.grenade = static_cast<std::uint8_t>(whim.chance(0.2) ? whim.between(1, 30) : 0);
    input.shield = whim.chance(0.1);
  }
  return input;
}

retcon::Result<> let_bot_pulse(retcon::Match& match, int player) {
  constexpr int glance_ticks = 24;
  if ((match.stats().tick + 7 * player) % glance_ticks != 0) return {};
  const retcon::View view = match.view();
  const auto self = view.controlled_by<Tank>(player);
  const bool able = self && self->health > 0 && self->jam_ticks == 0 && self->shield_ticks == 0;
  if (!able || !fighting(view) || !anyone_in_reach(view, player)) return {};
  return press_pulse(match, player);
}

Bot::Bot(std::uint64_t seed, int player, int skill)
    : random_(seed, player), player_(player), skill_(skill) {}

Input Bot::play(const retcon::View& view, retcon::Tick tick) {
  const auto self = view.controlled_by<Tank>(player_);
  if (skill_ == 0 || !self || self->health == 0) return {};
  if (tick >= next_thought_) {
    next_thought_ = tick + thought_ticks;
    think(view, *self);
    wary_ = wary_ && under_fire(view, self);
  }

  const float off_course = wrapped(course_ - self->hull);
  Input input = {.throttle = static_cast<std::int8_t>(std::abs(off_course) < 1 ? 1 : 0),
                 .aim = aim_along(heading(course_))};
  if (std::abs(off_course) > 0.12F) input.turn = off_course > 0 ? 1 : -1;

  input.shield = wary_ && self->shield_wait_ticks == 0;
  if (const auto target = view.find<Tank>(target_); target && target->health > 0) {
    attack(view, *self, *target, input);
  }
  return input;
}

void Bot::attack(const retcon::View& view, const Tank& self, const Tank& target,
                 Input& input) const {
  const float distance = length(target.position - self.position);
  // A beam needs no lead, at any ping.
  const bool beaming = self.beam_wait_ticks == 0;
  const Vec2 mark =
      target.position +
      (beaming ? aim_error_ * 0.6F : target.velocity * (distance / shell_speed) + aim_error_);
  const Vec2 way = mark - self.position;
  input.aim = aim_along(way);
  // Firing would drop its own shield, and waste a shot on the target's.
  if (self.shield_ticks > 0 || input.shield || target.shield_ticks > 0) return;
  if (distance > firing_distance || std::abs(wrapped(angle_of(way) - self.turret)) > 0.06F) return;

  const Sight sight = sight_of(self);
  if (eager_ && in_sight(self.position, mark)) {
    input.beam = beaming ? 1 : 0;
    input.fire = !beaming && self.reload_ticks == 0 && self.ammo > 0;
  } else if (const auto metres = static_cast<std::uint8_t>(length(way) + 1);
             lobbing_ && self.grenade_wait_ticks == 0 &&
             lands_near(view, grenade_along(sight, metres), mark)) {
    input.grenade = metres;
  }
  if (input.beam != 0 || input.grenade != 0) input.sight = sight;
}

void Bot::think(const retcon::View& view, const Tank& self) {
  const auto spread = [&] {
    return static_cast<float>((2 * random_.unit() - 1) * (1.5 * (top_skill - skill_) + 0.5));
  };
  aim_error_ = {spread(), spread()};
  eager_ = random_.chance(1.0 * skill_ * skill_ / (top_skill * top_skill));
  lobbing_ = random_.chance(0.05 * skill_);
  wary_ =
      self.health < full_health / 2 && self.shield_wait_ticks == 0 && random_.chance(0.2 * skill_);
  if (random_.chance(0.04)) circling_ = -circling_;
  if (patrol_point_ == Vec2{} || length(patrol_point_ - self.position) < 4) {
    patrol_point_ = starts[random_.between(0, std::ssize(starts) - 1)];
  }

  const auto target = choose_target(view, self);
  target_ = target.id();
  const Vec2 way = (target ? target->position : patrol_point_) - self.position;
  float wanted = angle_of(way);
  if (target && length(way) < fighting_distance && in_sight(self.position, target->position)) {
    wanted += circling_ * (length(way) < fighting_distance / 2 ? 0.7F : 0.45F) * pi;
  }
  course_ = open_course(view, self, wanted);
}

retcon::Entity<const Tank> Bot::choose_target(const retcon::View& view, const Tank& self) const {
  retcon::Entity<const Tank> best;
  float least_effort = std::numeric_limits<float>::max();
  for (const auto tank : view.each<Tank>()) {
    if (tank.controller() == player_ || tank->health == 0) continue;
    float effort = length(tank->position - self.position);
    if (!in_sight(self.position, tank->position)) effort += 12;
    if (tank.id() == target_) effort -= 4;
    if (effort < least_effort) {
      least_effort = effort;
      best = tank;
    }
  }
  return best;
}

}  // namespace arena
