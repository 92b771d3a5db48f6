#include <gtest/gtest.h>

#include "duel/attacks.hpp"
#include "duel/burst.hpp"
#include "offline_duel.hpp"

namespace duel {
namespace {

using Stage = Round::Stage;

constexpr Input standing_block = {.block = true};
constexpr Input crouching_block = {.crouch = true, .block = true};

class DuelAtRange : public testing::Test, public OfflineDuel {
 protected:
  DuelAtRange() { run(intro_ticks); }
};

class DuelUpClose : public testing::Test, public OfflineDuel {
 protected:
  DuelUpClose() { close_in(); }

  int damage_of(const Input& attack, const Input& defence) {
    const int before = fighter(1).health;
    run(70, attack, defence);
    return before - fighter(1).health;
  }
};

// The first player walks up and kicks until the round is over.
void win_round(OfflineDuel& duel) {
  duel.run_until([&] { return duel.round().stage == Stage::fight; });
  while (duel.round().stage == Stage::fight) duel.run(45, {.move = 1, .kick = true});
}

TEST(DuelRounds, NobodyMovesBeforeTheFightBegins) {
  OfflineDuel duel;
  const Fixed start = duel.fighter(0).x;
  duel.run(intro_ticks, {.move = 1});
  EXPECT_EQ(duel.fighter(0).x, start);
  duel.run(1, {.move = 1});
  EXPECT_GT(duel.fighter(0).x, start);
}

TEST(DuelRounds, AKnockoutScoresAndTheNextRoundStartsAfresh) {
  OfflineDuel duel;
  win_round(duel);
  EXPECT_EQ(duel.round().stage, Stage::knockout);
  EXPECT_EQ(duel.fighter(1).health, 0);
  duel.run(outro_ticks);
  EXPECT_EQ(duel.round().number, 2);
  EXPECT_EQ(duel.round().wins, (std::array{1, 0}));
  EXPECT_EQ(duel.fighter(1).health, full_health);
  EXPECT_FALSE(duel.over());
}

TEST(DuelRounds, TheMatchEndsWhenEnoughRoundsAreWon) {
  OfflineDuel duel({.rounds_to_win = 2});
  win_round(duel);
  duel.run(outro_ticks + 2);
  EXPECT_FALSE(duel.over());
  win_round(duel);
  duel.run(outro_ticks + 2);
  EXPECT_TRUE(duel.over());
}

TEST_F(DuelUpClose, TheHealthierFighterWinsWhenTimeIsUp) {
  run(fight_ticks - 30, {}, {.punch = true});
  EXPECT_EQ(round().stage, Stage::time_up);
  EXPECT_EQ(round().wins, (std::array{0, 1}));
}

TEST_F(DuelAtRange, EqualHealthIsADraw) {
  run(fight_ticks);
  EXPECT_EQ(round().stage, Stage::time_up);
  EXPECT_EQ(round().wins, (std::array{0, 0}));
}

TEST_F(DuelAtRange, WallsStopAFighterWhateverNumberItsInputHolds) {
  run(120, {.move = -128}, {.move = 127});
  EXPECT_EQ(fighter(0).x, -wall_x);
  EXPECT_EQ(fighter(1).x, wall_x);
}

TEST_F(DuelUpClose, FightersCannotWalkThroughEachOther) {
  run(300, {.move = 1});
  EXPECT_LT(fighter(0).x, fighter(1).x);
}

TEST_F(DuelUpClose, AJumpCrossesOverAndBothTurnRound) {
  run(1, {.move = 1, .jump = true});
  run(60);
  EXPECT_EQ(fighter(0).y, 0);
  EXPECT_GT(fighter(0).x, fighter(1).x);
  EXPECT_EQ(fighter(0).facing, -1);
  EXPECT_EQ(fighter(1).facing, 1);
}

TEST_F(DuelUpClose, AStrikeLandsOnceAfterItsStartUpAndPushesBack) {
  const Fixed start = fighter(1).x;
  run(attacks::kick.startup_ticks, {.kick = true});
  EXPECT_EQ(fighter(1).health, full_health);
  run(1);
  EXPECT_EQ(fighter(1).action, Action::reel);
  run(60);
  EXPECT_EQ(fighter(1).health, full_health - attacks::kick.blow.damage);
  EXPECT_GT(fighter(1).x, start);
}

TEST_F(DuelAtRange, AMissMustBeRecoveredFrom) {
  const Fixed start = fighter(0).x;
  run(attacks::kick.total_ticks(), {.move = 1, .kick = true});
  EXPECT_EQ(fighter(0).x, start);
  run(1, {.move = 1});
  EXPECT_GT(fighter(0).x, start);
  EXPECT_EQ(fighter(1).health, full_health);
}

TEST_F(DuelUpClose, EqualStrikesTrade) {
  run(30, {.punch = true}, {.punch = true});
  EXPECT_EQ(fighter(0).health, full_health - attacks::jab.blow.damage);
  EXPECT_EQ(fighter(1).health, fighter(0).health);
  EXPECT_EQ(fighter(1).x, -fighter(0).x);
}

TEST_F(DuelUpClose, ABlockStopsAKick) { EXPECT_EQ(damage_of({.kick = true}, standing_block), 0); }

TEST_F(DuelUpClose, ACrouchDucksAJab) {
  EXPECT_EQ(damage_of({.punch = true}, {.crouch = true}), 0);
}

TEST_F(DuelUpClose, ASweepMustBeBlockedLow) {
  constexpr Input sweep = {.crouch = true, .kick = true};
  EXPECT_EQ(damage_of(sweep, crouching_block), 0);
  EXPECT_EQ(damage_of(sweep, standing_block), attacks::sweep.blow.damage);
}

TEST_F(DuelUpClose, AnAirKickMustBeBlockedHigh) {
  const auto damage_against = [&](const Input& defence) {
    run(28, {.jump = true}, defence);
    return damage_of({.kick = true}, defence);
  };
  EXPECT_EQ(damage_against(standing_block), 0);
  EXPECT_EQ(damage_against(crouching_block), attacks::air_kick.blow.damage);
}

TEST_F(DuelUpClose, AJabChainsIntoAKickAndAFireballThatHitStunLeavesNoTimeToBlock) {
  run(6, {.punch = true});
  run(16, {.kick = true}, standing_block);
  run_until([&] { return fighter(1).combo_hits == 2; }, {}, standing_block);
  run(60, {.fireball = true}, standing_block);
  EXPECT_EQ(full_health - fighter(1).health,
            attacks::jab.blow.damage + attacks::kick.blow.damage + attacks::fireball.damage);
}

TEST_F(DuelAtRange, AFireballFliesHitsAndIsGone) {
  run(attacks::cast.startup_ticks + 1, {.fireball = true});
  EXPECT_EQ(fireballs(), 1);
  run_until([&] { return fireballs() == 0; });
  EXPECT_EQ(fighter(1).health, full_health - attacks::fireball.damage);
}

TEST_F(DuelAtRange, AFireballCanBeJumpedAndThenLeavesTheStage) {
  run(28, {.fireball = true});
  run(1, {}, {.move = -1, .jump = true});
  run_until([&] { return fireballs() == 0; });
  EXPECT_EQ(fighter(1).health, full_health);
}

TEST_F(DuelAtRange, FireballsCancelOut) {
  run(attacks::cast.startup_ticks + 1, {.fireball = true}, {.fireball = true});
  EXPECT_EQ(fireballs(), 2);
  run_until([&] { return fireballs() == 0; });
  EXPECT_EQ(fighter(0).health, full_health);
  EXPECT_EQ(fighter(1).health, full_health);
}

TEST_F(DuelAtRange, FullPowerIsSpentOnAGreatFireballThatBeatsAPlainOne) {
  run_until([&] { return fighter(0).power == full_power; }, standing_block, {.fireball = true});
  run(150, standing_block);
  run(150, {.fireball = true}, {.fireball = true});
  EXPECT_EQ(fighter(0).health, full_health);
  EXPECT_EQ(fighter(1).health, full_health - attacks::great_fireball.damage);
  EXPECT_LT(fighter(0).power, full_power);
}

class DuelBurst : public testing::Test, public OfflineDuel {
 protected:
  // Kicks that are blocked give the second player power, and leave both at full health.
  void charge(int power = burst_cost) {
    close_in();
    while (fighter(1).power < power) {
      run(30, {.move = 1}, standing_block);
      run(45, {.kick = true}, standing_block);
    }
    run(30, {.move = 1});
    run(1);
  }

  void expect_refusal(Refusal why) {
    const int power = fighter(1).power;
    const retcon::Answer answer = burst(1);
    EXPECT_EQ(answer.outcome, retcon::Outcome::rejected);
    EXPECT_EQ(answer.reason, static_cast<int>(why));
    EXPECT_EQ(fighter(1).power, power);
    EXPECT_NE(fighter(1).action, Action::burst);
    EXPECT_TRUE(match().readiness<Burst>(1).ready());
  }
};

TEST_F(DuelBurst, ItCostsPowerAndKnocksTheOpponentDown) {
  charge();
  const int power = fighter(1).power;
  ASSERT_TRUE(burst(1).accepted());
  EXPECT_EQ(fighter(1).power, power - burst_cost);
  run(attacks::burst.startup_ticks);
  EXPECT_EQ(fighter(0).action, Action::fall);
  EXPECT_EQ(fighter(0).health, full_health - attacks::burst.blow.damage);
  EXPECT_EQ(effects().actions("shockwave", 0).size(), 2) << "a start and a confirm";
}

TEST_F(DuelBurst, ItThrowsOffAnOpponentWhoHasJumpedBehind) {
  charge();
  run(1, {.move = 1, .jump = true});
  run_until([&] { return fighter(0).x > fighter(1).x - fixed(20); });
  ASSERT_TRUE(burst(1).accepted());
  run(attacks::burst.startup_ticks);
  ASSERT_EQ(fighter(1).facing, -1);
  EXPECT_GT(fighter(0).x, fighter(1).x);
  EXPECT_EQ(fighter(0).velocity_x, attacks::burst.blow.push);
}

TEST_F(DuelBurst, ItSweepsAFireballAway) {
  charge();
  run(90, {.move = -1});
  run(1, {.fireball = true});
  run_until([&] {
    const auto ball = match().state().first<Fireball>();
    return ball && fighter(1).x - ball->x < fixed(260);
  });
  ASSERT_TRUE(burst(1).accepted());
  run(attacks::burst.startup_ticks + 1);
  EXPECT_EQ(fireballs(), 0);
  EXPECT_EQ(fighter(1).health, full_health);
}

TEST_F(DuelBurst, TheStepSaysWhyItRefuses) {
  run(1);
  expect_refusal(Refusal::not_fighting);
  run(intro_ticks);
  expect_refusal(Refusal::no_power);
  charge();
  run(5, {}, {.jump = true});
  expect_refusal(Refusal::airborne);
  run(60);
  run(attacks::jab.startup_ticks + 2, {.punch = true});
  expect_refusal(Refusal::stunned);
}

TEST_F(DuelBurst, AnotherWaitsForTheCooldown) {
  charge(2 * burst_cost);
  EXPECT_EQ(burst(1).wait_ms, burst_cooldown_ms);
  run(4 * ticks_per_second);
  EXPECT_NEAR(match().readiness<Burst>(1).wait_ms, burst_cooldown_ms - 4000, 40);
  EXPECT_EQ(burst(1).reason, retcon::reason::cooling_down);
  run(ticks_per_second);
  EXPECT_TRUE(burst(1).accepted());
}

}  // namespace
}  // namespace duel
