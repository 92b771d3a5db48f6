#include "arena/rules.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "arena/bot.hpp"
#include "arena/effects.hpp"
#include "arena/hit_shapes.hpp"
#include "arena/map.hpp"
#include "arena/pulse.hpp"
#include "arena/weapons.hpp"
#include "retcon/match.hpp"

namespace arena {
namespace {

constexpr Input fire = {.fire = true};
constexpr Input beam = {.beam = 1};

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
  template <class T = Tank>
  void place(int player, const T& value) {
    arrange_ = [=](retcon::World& world) { *world.controlled_by<T>(player) = value; };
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
      while (const auto effect = match_.next_effect()) {
        if (effect->action != retcon::Action::start) continue;
        if (const auto* shown = effect->as<Beam>()) beams.push_back(*shown);
        if (const auto* harm = effect->as<Damage>()) numbers.push_back(harm->amount);
      }
    }
  }

  // Only player 0 does anything.
  void run(int ticks, Input input = {}) {
    play(ticks, [&](int player) { return player == 0 ? input : Input{}; });
  }

  // Of a shot by player 0, which takes a tick.
  retcon::Receipt shoot(const Input& input = beam) {
    run(1, input);
    return match_.next_receipt().value();
  }

  // Of pulses by those players in one tick: each "accepted", or why not.
  std::vector<std::string> pulse(std::initializer_list<int> players) {
    for (const int player : players) EXPECT_TRUE(match_.request(player, Pulse{}));
    run(1);
    std::vector<std::string> answers;
    while (const auto answer = match_.next_answer()) {
      answers.emplace_back(answer->accepted() ? "accepted" : fizzle_text(answer->reason));
    }
    return answers;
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

  std::vector<Beam> beams;
  std::vector<int> numbers;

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
  EXPECT_NEAR(battle.tank(0).position.x, -24 - tank_radius, 0.003);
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
  battle.place(2, {.position = {5, lane_y + 0.8F}});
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
  const retcon::EntityId first_life = battle.view().controlled_by<Tank>(1).id();
  battle.run(full_health / shell_damage * ticks_between_shots, fire);
  ASSERT_EQ(battle.tank(1).health, 0);

  battle.play(40, [](int player) {
    return player == 0 ? fire : Input{1, 1, 300, false, true, 1, 10, true};
  });
  EXPECT_NEAR(battle.tank(1).position.x, 5, 0.002);
  EXPECT_EQ(battle.tank(1).ammo, full_ammo);

  battle.run(respawn_ticks);
  EXPECT_FALSE(battle.view().find<Tank>(first_life));
  EXPECT_EQ(battle.tank(1).health, full_health);
  EXPECT_GT(length(battle.tank(1).position - battle.tank(0).position), 25);
  EXPECT_EQ(std::pair(+battle.score(0).kills, +battle.score(0).deaths), std::pair(1, 0));
  EXPECT_EQ(std::pair(+battle.score(1).kills, +battle.score(1).deaths), std::pair(0, 1));
}

TEST(ArenaRules, ABeamTellsWhichPartItHitAndTheEngineIsWeak) {
  constexpr float beside = lane_y + 1.4F;
  for (const auto& [target, part, harm] :
       {std::tuple(Tank{.position = {9, lane_y}, .hull = pi}, hull_part, beam_damage),
        {Tank{.position = {9, lane_y}}, engine_part, engine_beam_damage},
        {Tank{.position = {9, beside}, .hull = pi, .turret = -pi / 2}, turret_part, beam_damage}}) {
    Offline battle(2);
    battle.place(0, {.position = {0, lane_y}});
    battle.place(1, target);
    const retcon::Receipt receipt = battle.shoot();
    EXPECT_EQ(receipt.contact.part, part);
    EXPECT_EQ(battle.tank(1).health, full_health - harm);
    EXPECT_NEAR(battle.beams.at(0).to.x, receipt.contact.point.x, 0.001);
    battle.run(ticks_between_beams - 1, beam);
    EXPECT_EQ(battle.tank(1).health, full_health - harm) << "it should still be charging";
    EXPECT_EQ(battle.beams.size(), 1U);
    EXPECT_EQ(battle.numbers, std::vector{harm});
  }
}

TEST(ArenaRules, ASightCountsOnlyNearTheTrueGun) {
  constexpr Vec2 at = {0, lane_y};
  const auto beam_with = [&](const Sight& sight) {
    Offline battle(1);
    battle.place(0, {.position = at});
    battle.run(1, {.beam = 1, .sight = sight});
    return battle.beams.at(0);
  };
  const Beam believed = beam_with({at + Vec2{0.5, 0}, -0.3F});
  EXPECT_NEAR(believed.from.x, 0.5, 0.001);
  EXPECT_NEAR(believed.to.y, -half_floor.y, 0.002);

  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  for (const Sight& wild :
       {Sight{at + Vec2{1.1F, 0}, 0}, {at, 0.6F}, {at, 1e30F}, {{nan, 0}, 0}, {}}) {
    const Beam ignored = beam_with(wild);
    EXPECT_NEAR(length(ignored.from - at), 0, 0.001);
    EXPECT_NEAR(length(ignored.to - Vec2{half_floor.x, lane_y}), 0, 0.003);
  }
}

TEST(ArenaRules, TheRotorStopsShotsWhileItIsInTheWayButNoTank) {
  Offline battle(2);
  battle.place(0, {.position = {-7, 3}});
  battle.place(1, {.position = {7, 3}, .hull = pi});
  EXPECT_TRUE(battle.shoot().hit());
  battle.run(rotor_turn_ticks / 4 - 20);
  battle.run(1, fire);
  battle.run(30);
  const retcon::Receipt blocked = battle.shoot();
  EXPECT_EQ(blocked.verdict, retcon::Verdict::blocked);
  EXPECT_EQ(blocked.entity, battle.view().first<Rotor>().id());
  EXPECT_EQ(battle.tank(1).health, full_health - beam_damage);
  battle.run(90, {.throttle = 1});
  EXPECT_GT(battle.tank(0).position.x, 2);
}

TEST(ArenaRules, AShieldStopsEveryWeaponUntilItRunsOutOrItsTankFires) {
  Offline battle(2);
  EXPECT_GT(battle.tank(1).shield_ticks, raised_shield_ticks) << "a new tank has one";
  battle.place(0, {.position = {0, lane_y}});
  battle.place(1, {.position = {4, lane_y}, .hull = pi});
  battle.run(1, {.grenade = 4});
  battle.run(70);
  const auto raise = [](int player) { return Input{.shield = player == 1}; };
  battle.play(1, raise);
  EXPECT_TRUE(battle.shoot({.fire = true, .beam = 1}).shielded);
  battle.play(raised_shield_ticks, raise);
  EXPECT_FALSE(battle.view().first<Grenade>());
  EXPECT_EQ(battle.tank(1).health, full_health);
  EXPECT_EQ(battle.tank(1).shield_ticks, 0) << "the next has to wait";

  battle.run(1, {.shield = true});
  EXPECT_GT(battle.tank(0).shield_ticks, 0);
  battle.run(1, fire);
  EXPECT_EQ(battle.tank(0).shield_ticks, 0);
}

TEST(ArenaRules, AGrenadeFollowsItsForecastOverAndOffTheWalls) {
  int turned_back = 0;
  for (int throws = 0; throws < 24; ++throws) {
    Offline battle(1);
    const Sight sight = {{-13.5, 1}, wrapped(0.26F * static_cast<float>(throws))};
    const auto metres = static_cast<std::uint8_t>(1 + throws * 7 % 30);
    battle.place(0, {.position = sight.from, .turret = sight.angle});
    std::array<retcon::Vec3, longest_throw_ticks> points;
    const retcon::Forecast arc =
        battle.view().now(0).forecast(grenade_along(sight, metres), points, grenade_skips);
    ASSERT_EQ(arc.end.verdict, retcon::Verdict::blocked);
    for (const retcon::Vec3& point : arc.points) {
      battle.run(1, {.grenade = metres, .sight = sight});
      ASSERT_EQ(retcon::length(battle.view().first<Grenade>()->position - point), 0) << throws;
    }
    EXPECT_EQ(battle.view().first<Grenade>()->landed_ticks, 1);
    const retcon::Vec3 last_hop = arc.points.back() - arc.points[arc.points.size() - 3];
    turned_back += dot(flat(last_hop), heading(sight.angle)) < 0 ? 1 : 0;
  }
  EXPECT_GT(turned_back, 0);
}

TEST(ArenaRules, AGrenadeLandsAtItsRangeAndHarmsLessFurtherOffAndNotBehindAWall) {
  Offline battle(5);
  battle.place(0, {.position = {-9, -9.5}});
  battle.place(1, {.position = {3, -10.5}});
  battle.place(2, {.position = {6, -10.5}});
  battle.place(3, {.position = {9, -10.5}});
  battle.place(4, {.position = {3, -5.9F}});
  battle.run(1, {.grenade = 12});
  while (battle.view().first<Grenade>()->landed_ticks == 0) battle.run(1);
  EXPECT_NEAR(battle.view().first<Grenade>()->position.x, 3, 0.5);
  battle.run(fuse_ticks);
  EXPECT_LT(battle.tank(1).health, battle.tank(2).health);
  EXPECT_LT(battle.tank(2).health, full_health);
  EXPECT_EQ(battle.tank(3).health, full_health);
  EXPECT_EQ(battle.tank(4).health, full_health);
}

using Answers = std::vector<std::string>;

TEST(ArenaRules, APulseHarmsAndJamsThoseInReachButNotThroughAShieldOrAWall) {
  Offline battle(5);
  battle.place(0, {.position = {3, lane_y}});
  battle.place(1, {.position = {8, lane_y}});
  battle.place(2, {.position = {-1, lane_y}, .shield_ticks = raised_shield_ticks});
  battle.place(3, {.position = {3, -5.9F}});
  battle.place(4, {.position = {11, lane_y}});
  EXPECT_EQ(battle.pulse({0}), Answers{"accepted"});
  for (int player = 0; player < 5; ++player) {
    EXPECT_EQ(battle.tank(player).health, full_health - (player == 1 ? pulse_damage : 0));
    EXPECT_EQ(battle.tank(player).jam_ticks > 0, player == 1);
  }
  EXPECT_EQ(battle.pulse({0}), Answers{retcon_reason_text(retcon::reason::cooling_down)});
  EXPECT_EQ(battle.pulse({1}), Answers{"jammed"});
  EXPECT_EQ(battle.pulse({3}), Answers{"nobody in reach"});
  EXPECT_EQ(battle.numbers, std::vector{pulse_damage});
  battle.run(pulse_jam_ticks);
  EXPECT_EQ(battle.pulse({1}), Answers{"accepted"});
}

TEST(ArenaRules, OfTwoPulsesInOneTickNeitherComesFirst) {
  Offline battle(2);
  battle.place(0, {.position = {0, lane_y}, .health = 10});
  battle.place(1, {.position = {4, lane_y}, .health = 5});
  EXPECT_EQ(battle.pulse({0, 1}), (Answers{"accepted", "accepted"}));
  EXPECT_EQ(battle.numbers, (std::vector{5, 10}));
  EXPECT_EQ(battle.score(0).kills + battle.score(1).kills, 2);
}

TEST(ArenaRules, TheLastKillOfARoundBringsATruceAndThenAFreshStart) {
  Offline battle(3);
  battle.place(0, {.position = {0, lane_y}});
  battle.place(1, {.position = {4, lane_y}, .health = 1});
  battle.place(2, {.position = {8, lane_y}});
  battle.place(0, Score{.kills = kills_to_win - 1});
  battle.run(1, beam);
  EXPECT_FALSE(fighting(battle.view()));
  EXPECT_EQ(battle.view().first<Round>()->winner, 0);
  EXPECT_EQ(battle.pulse({2}), Answers{"the round is over"});
  battle.run(truce_ticks - 2, {.fire = true, .beam = 1});
  EXPECT_EQ(battle.tank(2).health, full_health);
  EXPECT_EQ(battle.score(0).kills, kills_to_win);

  battle.run(1);
  EXPECT_TRUE(fighting(battle.view()));
  for (int player = 0; player < 3; ++player) {
    EXPECT_EQ(battle.score(player).kills + battle.score(player).deaths, 0);
    EXPECT_EQ(battle.tank(player).shield_ticks, spawn_shield_ticks - 1);
  }
}

// A change to the rules changes the hash, and must raise their version too.
TEST(ArenaRules, ACrowdStaysOutOfTheWallsAndEndsTheSameWithEveryCompiler) {
  Offline battle(max_players);
  for (int tick = 0; tick < 1200; ++tick) {
    battle.play(1, [&](int player) { return blind_bot(1, player, tick); });
    for (const auto tank : battle.view().each<Tank>()) {
      ASSERT_LT(length(clear_of_walls(tank->position, tank_radius) - tank->position), 0.01);
      ASSERT_FALSE(first_wall(tank->position, {}));
    }
  }
  EXPECT_EQ(battle.hash(), 0x9CFC04E57F2044ABU);
}

TEST(ArenaRules, ABotFindsItsWayRoundTheWallsToATankThatHides) {
  for (const Vec2 hideout : {Vec2{26, 0}, {16.5, 10}, {12.5, 0}, {4, -10.5}, {-8, 0}}) {
    Offline battle(2);
    battle.place(1, {.position = hideout});
    Bot bot(1, 0, 2);
    while (battle.score(0).kills == 0) {
      ASSERT_LT(battle.tick(), 60 * ticks_per_second) << hideout.x << ", " << hideout.y;
      battle.run(1, bot.play(battle.view(), battle.tick()));
    }
  }
}

}  // namespace
}  // namespace arena
