#include "arena/rules.hpp"

#include <algorithm>
#include <limits>

#include "arena/effects.hpp"
#include "arena/map.hpp"
#include "arena/pulse.hpp"
#include "arena/state.hpp"
#include "arena/weapons.hpp"

namespace arena {
namespace {

using retcon::World;

constexpr float acceleration = 26;
constexpr float hull_turn_rate = 3.2F;
constexpr float turret_turn_rate = 7;
// Less than a radius less a tick's drive, so that no shove puts a tank's centre inside a wall.
constexpr float longest_shove = 0.5F;

float sign(int value) { return static_cast<float>(std::clamp(value, -1, 1)); }

void deploy(World& world, int player) {
  const auto room_at = [&](Vec2 start) {
    float room = std::numeric_limits<float>::max();
    for (const auto tank : world.each<Tank>()) {
      room = std::min(room, length(tank->position - start));
    }
    return room;
  };
  const Vec2 start = std::ranges::max(starts, {}, room_at);
  const float inward = start.x < 0 ? 0 : pi;
  const auto tank = world.spawn(
      Tank{.position = start, .hull = inward, .turret = inward, .shield_ticks = spawn_shield_ticks},
      player);
  if (tank) world.emit(Deployed{}, cause_of(tank));
}

template <class... Types>
void despawn_all_of(World& world, int player) {
  const auto despawn = [&](auto entities) {
    for (const auto entity : entities) {
      if (entity.controller() == player) world.despawn(entity.id());
    }
  };
  (despawn(world.each<Types>()), ...);
}

void seat_players(World& world, const retcon::Step<Input>& step) {
  for (int player = 0; player < std::min(step.players(), max_players); ++player) {
    if (step.left(player)) despawn_all_of<Tank, Shell, Grenade, Score>(world, player);
    if (step.joined(player)) {
      world.spawn(Score{}, player);
      deploy(world, player);
    }
  }
}

void replace_wrecks(World& world) {
  for (const auto tank : world.each<Tank>()) {
    if (tank->health > 0 || ++tank->wreck_ticks < respawn_ticks) continue;
    const int player = tank.controller();
    world.despawn(tank.id());
    deploy(world, player);
  }
}

// The most kills win. Of equals, which take a kill each in one tick, the earlier on the board does.
void declare_winner(World& world, retcon::Tick tick) {
  retcon::Entity<Score> best;
  for (const auto score : world.each<Score>()) {
    if (!best || score->kills > best->kills) best = score;
  }
  const auto round = world.first<Round>();
  if (!round || !fighting(world) || !best || best->kills < kills_to_win) return;
  *round = {Round::Phase::truce, static_cast<std::uint8_t>(best.controller()),
            static_cast<std::uint16_t>(tick + truce_ticks)};
  world.emit(RoundWon{});
}

void end_truce(World& world, retcon::Tick tick) {
  const auto round = world.first<Round>();
  if (fighting(world) || round->ends_at != static_cast<std::uint16_t>(tick)) return;
  *round = {};
  for (const auto tank : world.each<Tank>()) world.despawn(tank.id());
  for (const auto score : world.each<Score>()) {
    *score = {};
    deploy(world, score.controller());
  }
}

// From the tick alone, so that a client's shells meet it where the server's will.
void turn_rotor(World& world, retcon::Tick tick) {
  const auto phase = static_cast<float>((tick + 1) % rotor_turn_ticks);
  for (const auto rotor : world.each<Rotor>()) {
    rotor->angle = wrapped(phase * (2 * pi / rotor_turn_ticks));
  }
}

void work_shield(World& world, retcon::Entity<Tank> tank, bool raising) {
  count_down(tank->shield_ticks);
  count_down(tank->shield_wait_ticks);
  if (!raising || tank->health == 0 || tank->shield_ticks > 0 || tank->shield_wait_ticks > 0)
    return;
  tank->shield_ticks = raised_shield_ticks;
  tank->shield_wait_ticks = ticks_between_shields;
  world.emit(ShieldRaised{}, cause_of(tank));
}

void steer(Tank& tank, const Input& input) {
  tank.hull = wrapped(tank.hull + sign(input.turn) * hull_turn_rate * tick_seconds);
  const float aim = static_cast<float>(input.aim % aim_steps) * (2 * pi / aim_steps);
  const float swing = turret_turn_rate * tick_seconds;
  tank.turret = wrapped(tank.turret + std::clamp(wrapped(aim - tank.turret), -swing, swing));
}

// A steady rate of change reaches its goal. A decay would stall on the velocity's grid.
void accelerate(Tank& tank, int throttle) {
  const float speed = sign(throttle) * (throttle > 0 ? forward_speed : reverse_speed);
  const Vec2 change = heading(tank.hull) * speed - tank.velocity;
  const float most = acceleration * tick_seconds;
  tank.velocity = tank.velocity + change * (most / std::max(length(change), most));
}

// Moves a tank out of something, and takes away its speed into it.
void push(Tank& tank, Vec2 way_out) {
  const float distance = length(way_out);
  if (distance == 0) return;
  const Vec2 outward = way_out * (1 / distance);
  tank.position = tank.position + way_out;
  tank.velocity = tank.velocity - outward * std::min(dot(tank.velocity, outward), 0.0F);
}

// Each tank moves only itself, so a client can predict its own from the others as last received.
void give_way(Tank& tank, const World& world) {
  Vec2 shove;
  for (const auto other : world.each<Tank>()) {
    const Vec2 apart = tank.position - other->position;
    const float distance = length(apart);
    if (other->health == 0 || distance == 0 || distance >= 2 * tank_radius) continue;
    shove = shove + apart * ((2 * tank_radius - distance) / (2 * distance));
  }
  push(tank, shove * (longest_shove / std::max(length(shove), longest_shove)));
}

void drive(Tank& tank, const Input& input, const World& world) {
  const bool working = tank.health > 0;
  if (working) steer(tank, input);
  accelerate(tank, working ? input.throttle : 0);
  tank.position = tank.position + tank.velocity * tick_seconds;
  if (working) give_way(tank, world);
  push(tank, clear_of_walls(tank.position, tank_radius) - tank.position);
}

}  // namespace

void step_battle(World& world, const retcon::Step<Input>& step) {
  seat_players(world, step);
  replace_wrecks(world);
  end_truce(world, step.tick());
  for (const auto tank : world.each<Tank>()) {
    work_shield(world, tank, step.input(tank.controller()).shield);
  }
  // Before anything moves, as this state is the nearest to what the players have seen.
  for (const auto tank : world.each<Tank>()) {
    work_sighted_weapons(world, tank, step.input(tank.controller()));
  }
  answer_pulses(world);
  turn_rotor(world, step.tick());
  for (const auto tank : world.each<Tank>()) drive(*tank, step.input(tank.controller()), world);
  fly_shells(world);
  // After that, so that every shell is in at least one state.
  for (const auto tank : world.each<Tank>()) {
    work_gun(world, tank, step.input(tank.controller()).fire);
  }
  // In the tick of the throw too, so that a flight starts from the same numbers as its forecast.
  fly_grenades(world);
  declare_winner(world, step.tick());
}

}  // namespace arena
