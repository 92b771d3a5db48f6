#include "arena/rules.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "arena/bot.hpp"
#include "arena/map.hpp"
#include "retcon/match.hpp"

namespace arena {
namespace {

constexpr Input fire = {.fire = true};

// A battle with all its players on one machine, run a tick at a time.
class Offline {
 public:
  explicit Offline(int players)
      : match_(retcon::Match::create(
                   game().step([this](retcon::World& world, retcon::Step<Input>& step) {
                     if (arrange_) std::exchange(arrange_, {})(world);
                     step_battle(world, step);
                   }),
                   {.players = players, .player_machines = std::vector(players, 0)})
                   .value()),
        players_(players) {
    run(1);
  }

  // Takes a tick.
  void place(int player, const Tank& tank) {
    arrange_ = [=](retcon::World& world) { *world.controlled_by<Tank>(player) = tank; };
    run(1);
  }

  void play(int ticks, const std::function<Input(int player)>& input_of) {
    for (int i = 0; i < ticks; ++i) {
      for (int player = 0; player < players_; ++player) {
        ASSERT_TRUE(match_.set_input(player, input_of(player)));
      }
      // Updates come faster than ticks, so that none runs two.
      for (const retcon::Tick before = tick(); tick() == before;) {
        ASSERT_TRUE(match_.update(now_us_ += 5000));
      }
      for (const retcon::Event& event : match_.events()) {
        ASSERT_NE(event.kind, retcon::EventKind::out_of_range) << event.message;
      }
    }
  }

  // Only player 0 does anything.
  void run(int ticks, Input input = {}) {
    play(ticks, [&](int player) { return player == 0 ? input : Input{}; });
  }

  [[nodiscard]] retcon::Tick tick() const { return match_.stats().tick; }
  [[nodiscard]] std::uint64_t hash() const { return match_.stats().confirmed_hash; }
  [[nodiscard]] retcon::View view() const { return match_.state(); }
  [[nodiscard]] Tank tank(int player) const { return *view().controlled_by<Tank>(player); }
  [[nodiscard]] Score score(int player) const { return *view().controlled_by<Score>(player); }
  [[nodiscard]] int shells() const {
    int count = 0;
    for ([[maybe_unused]] const auto shell : view().each<Shell>()) ++count;
    return count;
  }

 private:
  std::function<void(retcon::World&)> arrange_;
  retcon::Match match_;
  int players_;
  std::int64_t now_us_ = 0;
};

// The top of the floor is clear from end to end.
constexpr float lane_y = -10.5;

TEST(ArenaRules, TheStepsOwnSineIsCloseToTheTrueOne) {
  for (int step = -700; step <= 700; ++step) {
    const float radians = static_cast<float>(step) / 100;
    EXPECT_NEAR(heading(radians).x, std::cos(radians), 1e-5);
    EXPECT_NEAR(heading(radians).y, std::sin(radians), 1e-5);
  }
}

TEST(ArenaRules, EveryPlayerStartsClearOfTheWallsAndOfTheOthers) {
  const Offline battle(max_players);
  for (int player = 0; player < max_players; ++player) {
    const Vec2 at = battle.tank(player).position;
    EXPECT_EQ(clear_of_walls(at, tank_radius), at);
    for (int other = 0; other < player; ++other) {
      EXPECT_GT(length(at - battle.tank(other).position), 4 * tank_radius);
    }
  }
}

TEST(ArenaRules, ATankGathersSpeedAndComesToAFullStop) {
  Offline battle(1);
  battle.place(0, {.position = {0, lane_y}});
  battle.run(5, {.throttle = 127});
  EXPECT_LT(battle.tank(0).velocity.x, forward_speed / 2);
  battle.run(30, {.throttle = 127});
  EXPECT_NEAR(battle.tank(0).velocity.x, forward_speed, 0.01);
  battle.run(60, {.throttle = -128});
  EXPECT_NEAR(battle.tank(0).velocity.x, -reverse_speed, 0.01);
  battle.run(20);
  EXPECT_NEAR(length(battle.tank(0).velocity), 0, 1e-4);
}

TEST(ArenaRules, TheTurretSwingsTheShortWayWhateverTheHullDoes) {
  Offline battle(1);
  const Input up = {.turn = 1, .aim = 3 * aim_steps / 4 + 5 * aim_steps};
  battle.run(5, up);
  EXPECT_NEAR(battle.tank(0).turret, -0.58, 0.02);
  battle.run(15, up);
  EXPECT_NEAR(battle.tank(0).turret, -pi / 2, 0.002);
  EXPECT_NEAR(battle.tank(0).hull, 1.07, 0.03);
}

TEST(ArenaRules, AWallStopsATankAndShieldsWhatIsBehindIt) {
  Offline battle(2);
  battle.place(0, {.position = {-28, 0}});
  battle.place(1, {.position = {-21, 0}});
  battle.run(90, {.throttle = 1, .fire = true});
  EXPECT_NEAR(battle.tank(0).position.x, -24 - tank_radius, 0.002);
  EXPECT_LT(battle.tank(0).ammo, full_ammo);
  EXPECT_EQ(battle.tank(1).health, full_health);
}

TEST(ArenaRules, TanksCannotDriveThroughEachOther) {
  Offline battle(2);
  battle.place(0, {.position = {24, lane_y}});
  battle.place(1, {.position = {28, lane_y}});
  battle.run(240, {.throttle = 1});
  EXPECT_GT(length(battle.tank(1).position - battle.tank(0).position), 1.8 * tank_radius);
  EXPECT_GT(battle.tank(1).position.x, 28.2) << "it should have been pushed";
  EXPECT_LT(battle.tank(0).position.x, battle.tank(1).position.x);
}

TEST(ArenaRules, AGunReloadsRunsDryAndRefills) {
  Offline battle(1);
  battle.place(0, {.position = {-29, lane_y}});
  battle.run(ticks_between_shots, fire);
  EXPECT_EQ(battle.shells(), 1);
  battle.run(1, fire);
  EXPECT_EQ(battle.shells(), 2);
  battle.run(6 * ticks_between_shots, fire);
  EXPECT_EQ(battle.tank(0).ammo, 0);
  EXPECT_EQ(battle.tank(0).reload_ticks, 0);
  battle.run(full_ammo * ticks_per_new_shell);
  EXPECT_EQ(battle.tank(0).ammo, full_ammo);
  EXPECT_EQ(battle.shells(), 0);
}

TEST(ArenaRules, AShellHitsOnlyTheFirstTankInItsWay) {
  Offline battle(3);
  battle.place(0, {.position = {0, lane_y}});
  battle.place(1, {.position = {9, lane_y}});
  battle.place(2, {.position = {5, lane_y + 0.9F}});
  battle.run(1, fire);
  battle.run(30);
  EXPECT_EQ(battle.tank(0).health, full_health);
  EXPECT_EQ(battle.tank(1).health, full_health);
  EXPECT_EQ(battle.tank(2).health, full_health - shell_damage);
  EXPECT_EQ(battle.shells(), 0);
}

TEST(ArenaRules, AKillIsScoredOnceAndTheWreckIsReplacedFarAway) {
  Offline battle(2);
  battle.place(0, {.position = {0, lane_y}});
  battle.place(1, {.position = {5, lane_y}});
  const retcon::EntityId first_life = battle.state().controlled_by<Tank>(1).id();
  battle.run(full_health / shell_damage * ticks_between_shots, fire);
  ASSERT_EQ(battle.tank(1).health, 0);

  battle.play(40, [](int player) { return player == 0 ? fire : Input{1, 1, 300, true}; });
  EXPECT_NEAR(battle.tank(1).position.x, 5, 0.002);
  EXPECT_EQ(battle.tank(1).ammo, full_ammo);

  battle.run(respawn_ticks);
  EXPECT_FALSE(battle.state().find<Tank>(first_life));
  EXPECT_EQ(battle.tank(1).health, full_health);
  EXPECT_GT(length(battle.tank(1).position - battle.tank(0).position), 25);
  EXPECT_EQ(std::pair(+battle.score(0).kills, +battle.score(0).deaths), std::pair(1, 0));
  EXPECT_EQ(std::pair(+battle.score(1).kills, +battle.score(1).deaths), std::pair(0, 1));
}

// A change to the rules changes the hash, and must raise their version too.
TEST(ArenaRules, ACrowdStaysOutOfTheWallsAndEndsTheSameWithEveryCompiler) {
  Offline battle(max_players);
  for (int tick = 0; tick < 1200; ++tick) {
    battle.play(1, [&](int player) { return blind_bot(1, player, tick); });
    for (const auto tank : battle.state().each<Tank>()) {
      ASSERT_LT(length(clear_of_walls(tank->position, tank_radius) - tank->position), 0.01);
      ASSERT_FALSE(first_wall(tank->position, {}));
    }
  }
  EXPECT_EQ(battle.hash(), 0xE6ADE9CA838B0D8DU);
}

TEST(ArenaRules, ABotFindsItsWayRoundTheWallsToATankThatHides) {
  for (const Vec2 hideout : {Vec2{26, 0}, {16.5, 10}, {12.5, 0}, {4, -10.5}, {-8, 0}}) {
    Offline battle(2);
    battle.place(1, {.position = hideout});
    Bot bot(1, 0, 2);
    while (battle.score(0).kills == 0) {
      ASSERT_LT(battle.tick(), 60 * ticks_per_second) << hideout.x << ", " << hideout.y;
      battle.run(1, bot.play(battle.state(), battle.tick()));
    }
  }
}

}  // namespace
}  // namespace arena
