// What a game is told of the effects that its step emits. An effect's value names it.

#include <gmock/gmock.h>

#include <algorithm>

#include "trial.hpp"

namespace retcon::test {
namespace {

constexpr Tick moment = 150;
constexpr std::array each_policy{Cue::flame, Cue::thud, Cue::number};

// The table of policies.
std::string story_if_true(Cue cue) { return cue == Cue::number ? "start" : "start confirm"; }
std::string story_if_false(Cue cue) {
  if (cue == Cue::number) return "";
  return cue == Cue::flame ? "start cancel" : "start";
}

// Player 0 cannot foresee that the others guard from `moment` on.
Trial surprise(Mode mode = Mode::peers, int players = 2, const Impairment& link = steady_link) {
  Trial trial(short_match(mode, players, link));
  trial.script = [](int player, Tick tick) { return Pad{.guard = player > 0 && tick >= moment}; };
  return trial;
}

bool guarded(const Turn& turn, int player = 1) { return turn.step.input(player).guard; }

// Emits one effect in one tick: on the server at the first, and on the clients at the second.
auto once(Cue cue, Tick on_server, Tick on_clients, int player = 0) {
  return [=](Turn& turn) {
    if (turn.tick == (turn.machine == server ? on_server : on_clients)) {
      turn.emit(cue, 1, turn.by(player));
    }
  };
}
constexpr Tick never = -1;

// Effects of every policy that depend on where the heroes are, which shows any wrong guess. A
// server also shoves them.
void bustle(Turn& turn) {
  for (auto hero : turn.world.each<Hero>()) {
    if (turn.machine == server && turn.tick % 23 == 0) hero->x += stride;
    Random random(turn.tick, static_cast<std::uint64_t>((hero->x + 4096) / stride));
    if (!random.chance(0.2)) continue;
    turn.emit(each_policy[random.between(0, 2)], static_cast<int>(random.between(0, 3)),
              turn.by(hero.controller()), hero->x);
  }
}

Trial bustling(const Scenario& scenario) {
  Trial trial(scenario);
  trial.script = bot_input;
  trial.on_step = bustle;
  return trial;
}

void expect_every_machine_true(Trial& trial) {
  trial.finish();
  for (const MachineId id : trial.machines()) {
    EXPECT_GT(trial.truth(id).size(), 50U);
    trial.expect_true_effects(id);
    EXPECT_EQ(trial.stats(id).lost_effects, 0);
  }
}

// ---- Among peers ----

TEST(PeerEffects, FollowTheirPolicyWhetherTheyProveTrueOrFalse) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    for (const Cue cue : each_policy) {
      SCOPED_TRACE(describe(mode) + ", policy " + std::to_string(static_cast<int>(cue)));
      Trial trial = surprise(mode);
      trial.on_step = [cue](Turn& turn) {
        if (turn.tick != moment) return;
        turn.emit(cue, guarded(turn) ? 2 : 1, turn.by(0));
        turn.emit(cue, 3, turn.by(0));
      };
      trial.finish();
      ASSERT_EQ(trial.logs[0].passes.at(moment).runs, 2);
      EXPECT_EQ(trial.story(0, 1), story_if_false(cue));
      EXPECT_EQ(trial.story(0, 2), story_if_true(cue));
      EXPECT_EQ(trial.story(0, 3), story_if_true(cue)) << "the replay emitted it again";
      EXPECT_EQ(trial.story(1, 1), "");
      EXPECT_EQ(trial.story(1, 2), story_if_true(cue));

      const bool at_once =
          trial.told(0, 3).at(0).when.ms == trial.logs[0].passes.at(moment).first_ms;
      EXPECT_EQ(at_once, cue != Cue::number);
    }
  }
}

TEST(PeerEffects, AreConfirmedInTheFrameThatMakesTheirTickFinal) {
  Trial trial = surprise();
  trial.on_step = once(Cue::flame, never, moment);
  trial.on_frame = [&](MachineId id, Match& match) {
    ASSERT_EQ(trial.story(id, 1) == "start confirm", match.stats().confirmed_tick >= moment);
  };
  trial.finish();
}

TEST(PeerEffects, ThatAreRolledBackAndPredictedAgainAreNeitherDoubledNorLost) {
  Trial trial = surprise(Mode::peers, 3);
  trial.scenario.overrides = {{2, 0, {.rtt_ms = 300}}, {0, 2, {.rtt_ms = 300}}};
  std::vector<bool> emitted;
  trial.on_step = [&](Turn& turn) {
    if (turn.tick != moment) return;
    const bool level = guarded(turn, 1) == guarded(turn, 2);
    if (turn.machine == 0) emitted.push_back(level);
    for (int value = 0; level && value < 3; ++value) turn.emit(each_policy[value], value);
  };
  trial.finish();
  ASSERT_EQ(emitted, (std::vector{true, false, true}));
  EXPECT_EQ(trial.story(0, 0), "start cancel start confirm");
  EXPECT_EQ(trial.story(0, 1), "start confirm");
  EXPECT_EQ(trial.story(0, 2), "start");
  for (const Told& told : trial.told(0, 0)) EXPECT_EQ(told.id, trial.told(1, 0).at(0).id);
}

TEST(PeerEffects, ThatAreWithdrawnBeforeTheGameLooksAreNeverTold) {
  Trial trial = surprise();
  int false_ones = 0;
  trial.on_step = [&](Turn& turn) {
    if (turn.tick != moment) return;
    false_ones += guarded(turn) ? 0 : 1;
    for (const Cue cue : {Cue::flame, Cue::thud}) turn.emit(cue, guarded(turn) ? 2 : 1);
  };
  trial.run_through(moment - 1);
  trial.deaf = {0};
  trial.run_through(moment + 20);
  trial.deaf = {};
  trial.finish();
  EXPECT_EQ(false_ones, 1);
  EXPECT_EQ(trial.story(0, 1), "");
  trial.expect_true_effects(0);
}

TEST(PeerEffects, ThatAreEqualInOneTickStayDistinct) {
  Trial trial = surprise();
  trial.on_step = [](Turn& turn) {
    if (turn.tick != moment) return;
    for (int copy = guarded(turn) ? 1 : 0; copy < 3; ++copy) turn.emit(Cue::flame, 1);
  };
  trial.finish();
  EXPECT_EQ(trial.told(0, 1).size(), 6U) << trial.story(0, 1);
  EXPECT_EQ(trial.false_starts(0, Cue::flame), 1);
  trial.expect_true_effects(0);
  EXPECT_EQ(trial.story(1, 1), "start start confirm confirm");
}

TEST(PeerEffects, KeepTheirIdsWhenAReplayEmitsThemInAnotherOrder) {
  Trial trial = surprise();
  trial.on_step = [](Turn& turn) {
    if (turn.tick != moment) return;
    for (const int value : {1, 2}) turn.emit(Cue::flame, guarded(turn) ? 3 - value : value);
  };
  trial.finish();
  ASSERT_EQ(trial.logs[0].passes.at(moment).runs, 2);
  for (const int value : {1, 2}) {
    ASSERT_EQ(trial.story(0, value), "start confirm");
    EXPECT_EQ(trial.told(0, value)[0].id, trial.told(1, value).at(0).id);
  }
}

TEST(PeerEffects, WithAnotherCauseOrTypeAreOtherEffects) {
  Trial trial = surprise();
  trial.on_step = [](Turn& turn) {
    if (turn.tick != moment) return;
    const int who = guarded(turn) ? 1 : 0;
    turn.emit(Cue::flame, 1, {.entity = turn.by(who).entity});
    turn.emit(Cue::flame, 2, {.player = who});
    turn.emit(guarded(turn) ? Cue::thud : Cue::flame, 3);
  };
  trial.finish();
  EXPECT_EQ(trial.false_starts(0, Cue::flame), 3);
  trial.expect_true_effects(0);
}

TEST(PeerEffects, ThatARollbackMovesWithinTheirSlackAreTheSame) {
  // The last is moved to a tick that has not been run when the correction comes.
  for (const auto& [guessed, real] : {std::pair(0, 2), {2, 0}, {0, 12}}) {
    for (const int spare : {0, -1}) {
      SCOPED_TRACE(testing::Message() << guessed << " to " << real << ", spare " << spare);
      Trial trial = surprise(Mode::peers, 2, {.rtt_ms = 200});
      trial.switches.flame.slack_ticks = std::abs(real - guessed) + spare;
      trial.on_step = [from = guessed, to = real](Turn& turn) {
        if (turn.tick == moment + (guarded(turn) ? to : from)) turn.emit(Cue::flame, 1);
      };
      trial.finish();
      const std::vector<Told> told = trial.told(0, 1);
      ASSERT_EQ(told.size(), spare == 0 ? 2U : 4U) << trial.story(0, 1);
      EXPECT_EQ(told.front().tick, moment + guessed);
      EXPECT_EQ(told.front().id == told.back().id, spare == 0);
      trial.expect_true_effects(0);
    }
  }
}

TEST(PeerEffects, ThatRepeatWithinTheirSlackAreEachPlayed) {
  Trial trial = surprise(Mode::peers, 2, {.rtt_ms = 200});
  trial.switches.thud.slack_ticks = 8;
  trial.on_step = [](Turn& turn) {
    if (turn.tick % 3 == (guarded(turn) ? 1 : 0)) turn.emit(Cue::thud, 1);
  };
  expect_every_machine_true(trial);
  EXPECT_GT(trial.stats(0).rollbacks, 0);
  EXPECT_EQ(trial.false_starts(0, Cue::thud), 0);
}

TEST(PeerEffects, AreTheSameWhateverTheirIncidentalFieldsHold) {
  Trial trial = surprise();
  trial.on_step = [](Turn& turn) {
    if (turn.tick == moment) turn.emit(Cue::flame, 1, {}, guarded(turn) ? 7 : 5);
  };
  trial.finish();
  ASSERT_EQ(trial.story(0, 1), "start confirm");
  EXPECT_EQ(trial.told(0, 1)[0].place, 5);
  EXPECT_EQ(trial.told(0, 1)[1].place, 7);
}

TEST(PeerEffects, SayHowLateTheyAreAndHowToFade) {
  for (const int fade_ms : {automatic, 0, 450}) {
    Trial trial = surprise(Mode::peers, 2, {.rtt_ms = 240});
    trial.switches.flame.fade_ms = fade_ms;
    trial.on_step = [](Turn& turn) {
      if (turn.tick == moment) turn.emit(Cue::flame, guarded(turn) ? 2 : 1);
    };
    trial.finish();
    ASSERT_EQ(trial.story(0, 1), "start cancel");
    EXPECT_LE(trial.told(0, 1)[0].late_ms, tick_ms);
    EXPECT_EQ(trial.told(0, 1)[1].fade_ms, fade_ms == automatic ? 200 : fade_ms);

    const Told late = trial.told(0, 2).at(0);
    EXPECT_GT(late.late_ms, 80);
    EXPECT_NEAR(late.late_ms, late.when.ms - trial.logs[0].passes.at(moment).first_ms, tick_ms);
  }
}

TEST(PeerEffects, AreNotCancelledByAReplayThatHasYetToReachThem) {
  Trial trial = surprise(Mode::peers, 2, {.rtt_ms = 300});
  trial.scenario.options.max_steps_per_update = 2;
  trial.on_step = [](Turn& turn) { turn.emit(Cue::flame, static_cast<int>(turn.tick)); };
  expect_every_machine_true(trial);
  EXPECT_FALSE(trial.events(0, EventKind::replay_spread).empty());
  EXPECT_EQ(trial.false_starts(0, Cue::flame), 0);
}

TEST(PeerEffects, PastAnEndThatARollbackBringsAreCancelled) {
  Trial trial = surprise(Mode::peers, 2, {.rtt_ms = 200});
  trial.on_step = [](Turn& turn) {
    turn.emit(Cue::flame, static_cast<int>(turn.tick));
    if (guarded(turn)) turn.step.end_match();
  };
  expect_every_machine_true(trial);
  EXPECT_EQ(trial.story(0, moment), "start confirm");
  EXPECT_EQ(trial.story(0, moment + 1), "start cancel");
}

TEST(PeerEffects, NeverStartFalselyInLockstepOrForASpectator) {
  for (const Mode mode : {Mode::lockstep, Mode::peers, Mode::relay}) {
    SCOPED_TRACE(describe(mode));
    Trial trial = bustling(short_match(mode, 2, bad_link));
    trial.scenario.options.spectators = 1;
    expect_every_machine_true(trial);
    for (const Cue cue : {Cue::flame, Cue::thud}) {
      EXPECT_EQ(trial.false_starts(0, cue) > 0, mode != Mode::lockstep);
      EXPECT_EQ(trial.false_starts(2, cue), 0);
    }
  }
}

// ---- In server mode ----

TEST(ClientEffects, ThatArePredictedMergeWithTheServers) {
  for (const int every : {1, 4}) {
    for (const Cue cue : each_policy) {
      SCOPED_TRACE(testing::Message() << "every " << every << ", " << static_cast<int>(cue));
      Trial trial(short_match(Mode::server));
      trial.scenario.options.snapshot_every_ticks = every;
      trial.on_step = once(cue, moment, moment);
      trial.finish();
      for (const MachineId id : {server, 0, 1}) ASSERT_EQ(trial.story(id, 1), story_if_true(cue));

      const double ran_ms = trial.logs[0].passes.at(moment).first_ms;
      const double decided_ms = trial.logs[server].passes.at(moment).first_ms;
      EXPECT_EQ(trial.told(0, 1).front().when.ms == ran_ms, cue != Cue::number);
      EXPECT_NEAR(trial.told(0, 1).back().when.ms, decided_ms + 50 + every * tick_ms / 2,
                  (every / 2.0 + 1) * tick_ms);
      EXPECT_EQ(trial.told(server, 1).back().when.ms, decided_ms);
    }
  }
}

TEST(ClientEffects, ThatTheServerDoesNotEmitProveFalse) {
  for (const Cue cue : each_policy) {
    Trial trial(short_match(Mode::server));
    trial.on_step = once(cue, never, moment);
    trial.run_through(moment + 6, server);
    EXPECT_EQ(trial.logs[0].passes.at(moment).emitted.size(), 1U);
    EXPECT_EQ(trial.story(0, 1), story_if_false(cue));
    trial.finish();
    EXPECT_EQ(trial.story(0, 1), story_if_false(cue));
    EXPECT_EQ(trial.logs[1].passes.at(moment).emitted.size(), 1U);
    EXPECT_EQ(trial.story(1, 1), "") << "a client predicted another's effect";
  }
}

TEST(ClientEffects, ArePredictedForALocalPlayerOrAnEntityThatIsStepped) {
  Trial trial(short_match(Mode::server));
  trial.switches.props = 1;
  trial.switches.prop.prediction = Predict::all;
  trial.switches.thud.predicted = false;
  trial.on_step = [](Turn& turn) {
    if (turn.tick != moment || turn.machine == server) return;
    turn.emit(Cue::flame, 1, {.player = 0});
    turn.emit(Cue::flame, 2, {.entity = turn.by(0).entity});
    turn.emit(Cue::flame, 3, {.entity = turn.world.first<Prop>().id()});
    turn.emit(Cue::flame, 4);
    turn.emit(Cue::thud, 5, turn.by(0));
  };
  trial.finish();
  for (const int value : {1, 2, 3, 4, 5}) {
    EXPECT_EQ(trial.story(0, value), value <= 3 ? "start cancel" : "") << value;
    EXPECT_EQ(trial.story(1, value), value == 3 ? "start cancel" : "") << value;
  }
}

TEST(ClientEffects, SurviveTheReplaysOfACorrection) {
  Trial trial(short_match(Mode::server));
  trial.on_step = [](Turn& turn) {
    const auto hero = turn.world.controlled_by<Hero>(0);
    if (turn.machine == server && turn.tick == moment - 3) hero->x += 0.5;
    if (turn.tick != moment) return;
    turn.emit(Cue::flame, 1, turn.by(0), hero->x);
    turn.emit(Cue::flame, hero->x == 0 ? 2 : 3, turn.by(0));
  };
  trial.finish();
  ASSERT_GT(trial.logs[0].passes.at(moment).runs, 1);
  ASSERT_EQ(trial.story(0, 1), "start confirm");
  EXPECT_EQ(trial.told(0, 1)[0].place, 0);
  EXPECT_EQ(trial.told(0, 1)[1].place, 0.5);
  EXPECT_EQ(trial.story(0, 2), "start cancel");
  EXPECT_EQ(trial.story(0, 3), "start confirm");
}

TEST(ClientEffects, MergeWithTheServersWithinTheirSlack) {
  for (const int shift : {-3, 3}) {
    for (const int slack : {3, 2}) {
      SCOPED_TRACE(testing::Message() << "shift " << shift << ", slack " << slack);
      Trial trial(short_match(Mode::server));
      trial.switches.flame.slack_ticks = slack;
      trial.on_step = once(Cue::flame, moment + shift, moment);
      trial.finish();
      EXPECT_EQ(trial.told(0, 1).size(), slack == 3 ? 2U : 4U) << trial.story(0, 1);
      trial.expect_true_effects(0);
    }
  }
}

TEST(ClientEffects, ThatTheServerHasToldOfAreNotPredictedAfterwardsWithinTheirSlack) {
  Trial trial(short_match(Mode::server));
  trial.switches.thud.slack_ticks = 20;
  trial.on_step = once(Cue::thud, moment - 18, moment);
  trial.run_through(moment - 1);
  ASSERT_EQ(trial.story(0, 1), "start confirm");
  trial.finish();
  EXPECT_EQ(trial.story(0, 1), "start confirm");
}

TEST(ClientEffects, OfOthersStartInStepWithTheDelayedView) {
  for (const int every : {1, 3}) {
    Trial trial(short_match(Mode::server));
    trial.scenario.options.snapshot_every_ticks = every;
    trial.scenario.machines = {{.id = 1, .frame_rate = 144}};
    trial.switches.props = 1;
    trial.switches.prop.interpolation_delay_ms = 300;
    trial.on_step = [](Turn& turn) {
      if (turn.tick != moment) return;
      turn.emit(Cue::flame, 1, turn.by(0));
      turn.emit(Cue::number, 2, {.entity = turn.world.first<Prop>().id()});
      turn.emit(Cue::thud, 3);
    };
    trial.on_frame = [&](MachineId id, Match& match) {
      if (id != 1) return;
      ASSERT_EQ(!trial.told(1, 1).empty(), match.view_time<Hero>().tick > moment);
      ASSERT_EQ(!trial.told(1, 2).empty(), match.view_time<Prop>().tick > moment);
      ASSERT_EQ(!trial.told(1, 3).empty(), match.view_time<Prop>().tick > moment);
    };
    trial.finish();
    EXPECT_NEAR(trial.told(1, 2).at(0).when.ms - trial.told(1, 1).at(0).when.ms, 200, 15);
    for (const int value : {1, 2, 3}) EXPECT_LT(trial.told(1, value).at(0).late_ms, 8);
  }
}

TEST(ClientEffects, OfTheirOwnStartAsSoonAsTheyAreKnown) {
  Trial trial(short_match(Mode::server));
  trial.switches.flame.predicted = false;
  trial.on_step = once(Cue::flame, moment, moment);
  trial.finish();
  ASSERT_EQ(trial.story(0, 1), "start confirm");
  const Told own = trial.told(0, 1)[0];
  EXPECT_EQ(own.when.confirmed_tick, moment);
  EXPECT_NEAR(own.late_ms, own.when.ms - trial.logs[0].passes.at(moment).first_ms, tick_ms);
  EXPECT_GT(trial.told(1, 1).at(0).when.ms, own.when.ms + 70);
}

// Player 0 alone may see the props.
Trial hidden_props(int snapshot_every_ticks) {
  Trial trial(short_match(Mode::server));
  trial.scenario.options.snapshot_every_ticks = snapshot_every_ticks;
  trial.switches.props = 1;
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.visible<Prop>([](const View&, int player, Entity<const Prop>) { return player == 0; });
  };
  return trial;
}

TEST(ClientEffects, GoOnlyToThoseWhoMaySeeTheirCauseEvenIfItHasJustGone) {
  for (const int every : {1, 4}) {
    Trial trial = hidden_props(every);
    trial.on_step = [](Turn& turn) {
      if (turn.machine != server || (turn.tick != moment && turn.tick != moment + 11)) return;
      const EntityId prop = turn.world.first<Prop>().id();
      if (turn.tick != moment) turn.world.despawn(prop);
      turn.emit(Cue::flame, turn.tick == moment ? 1 : 2, {.entity = prop});
    };
    trial.finish();
    for (const int value : {1, 2}) {
      EXPECT_EQ(trial.story(0, value), "start confirm") << value;
      EXPECT_EQ(trial.story(1, value), "") << value;
    }
  }
}

TEST(ClientEffects, OfAnEntityThatLivedBetweenTwoSnapshotsAreSent) {
  Trial trial(short_match(Mode::server));
  trial.scenario.options.snapshot_every_ticks = 6;
  trial.on_step = [](Turn& turn) {
    if (turn.machine != server) return;
    if (turn.tick == moment + 1) turn.world.spawn(Prop{});
    if (turn.tick != moment + 2) return;
    const EntityId prop = turn.world.first<Prop>().id();
    EXPECT_TRUE(turn.emit(Cue::thud, 1, {.entity = prop}) && turn.world.despawn(prop));
  };
  trial.finish();
  EXPECT_EQ(trial.story(1, 1), "start confirm");
}

TEST(ClientEffects, OfAnEntityOutOfRangeAreNotSent) {
  Trial trial(short_match(Mode::server));
  trial.switches.hero.visible_within = 10;
  trial.switches.consensus = false;  // Trial's check of it knows nothing of distance
  trial.script = [](int player, Tick /*tick*/) {
    return Pad{.walk = static_cast<std::int8_t>(player)};
  };
  trial.on_step = [](Turn& turn) {
    if (turn.tick == 40) turn.emit(Cue::number, 1, turn.by(1));
    if (turn.tick == 200) turn.emit(Cue::number, 2, turn.by(1));
  };
  trial.finish();
  EXPECT_EQ(trial.story(0, 1), "start");
  EXPECT_EQ(trial.story(0, 2), "");
  EXPECT_EQ(trial.story(1, 2), "start");
}

TEST(ClientEffects, ComeFromTheJudgingOfAShotToo) {
  Trial trial(short_match(Mode::server));
  trial.switches.hero = {.preset = Preset::shooter, .hit_radius = 1};
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.shot([](World& world, const Shot& shot) {
      const Receipt receipt = world.seen_by(shot.player).shoot(shot.query);
      if (receipt.hit()) world.emit(Sign<Cue::number>{.value = 1}, {receipt.entity, shot.player});
    });
  };
  trial.run_through(moment);
  const EntityId victim = trial.match(0).view().controlled_by<Hero>(1).id();
  ASSERT_TRUE(trial.match(0).shoot(ray({0, 10, 0}, {0, -20, 0})));
  trial.finish();
  for (const MachineId id : {server, 0, 1}) {
    ASSERT_EQ(trial.story(id, 1), "start") << "machine " << id;
    EXPECT_EQ(trial.told(id, 1)[0].entity, victim);
    EXPECT_EQ(trial.told(id, 1)[0].id, trial.told(server, 1)[0].id);
  }
}

TEST(ClientEffects, AllArriveAfterAnOutageAndSayHowLateTheyAre) {
  Trial trial = bustling(short_match(Mode::server));
  trial.on_step = [](Turn& turn) {
    bustle(turn);
    if (turn.tick == settled_tick + 10) turn.emit(Cue::thud, 99, turn.by(1));
  };
  trial.run_through(settled_tick, server);
  trial.cut_for(1200, server, 0);
  expect_every_machine_true(trial);
  ASSERT_EQ(trial.story(0, 99), "start confirm");
  const Told late = trial.told(0, 99)[0];
  const double due_ms = trial.logs[server].passes.at(late.tick).first_ms + 50 + 100;
  EXPECT_GT(late.late_ms, 800);
  EXPECT_NEAR(late.late_ms, late.when.ms - due_ms, 3 * tick_ms);
}

TEST(ClientEffects, OfAnOutageWaitForRoomInTheLedgerAndAreCountedIfTheServerHasNone) {
  for (const int per_tick : {4, 100}) {
    Trial trial(short_match(Mode::server, 1));
    trial.scenario.options.max_effects = 256;
    trial.switches.number.per_tick = per_tick;
    trial.on_step = [=](Turn& turn) {
      const bool burst = turn.tick >= 60 && turn.tick < 150;
      for (int copy = 0; burst && copy < per_tick; ++copy) turn.emit(Cue::number, 100 + copy);
      if (turn.tick == 280) turn.emit(Cue::number, 99);
    };
    trial.run_through(59, server);
    trial.cut_for(1600, server, 0);
    trial.finish();
    const bool overflows = per_tick == 100;
    EXPECT_EQ(trial.stats(0).lost_effects > 0, overflows);
    EXPECT_EQ(!trial.events(0, EventKind::effects_lost).empty(), overflows);
    EXPECT_EQ(trial.stats(0).lost_effects, trial.stats(server).lost_effects);
    EXPECT_EQ(std::ssize(trial.proven(0)) + trial.stats(0).lost_effects,
              std::ssize(trial.truth(0)));
    EXPECT_EQ(trial.story(0, 99), "start");
  }
}

TEST(ClientEffects, ThatOutgrowAPacketArriveOverSeveral) {
  Trial trial(short_match(Mode::server, 1, bad_link));
  trial.switches.number.per_tick = 600;
  trial.on_step = [](Turn& turn) {
    for (int copy = 0; turn.tick == moment && copy < 600; ++copy) {
      turn.emit(Cue::number, copy * 20011, turn.by(0), copy);
    }
  };
  expect_every_machine_true(trial);
}

TEST(ClientEffects, BeginForALateJoinerWhenItJoins) {
  Trial trial = bustling(short_match(Mode::server));
  trial.scenario.incidents = {{2000, Kind::join, 1}};
  trial.finish();
  const std::vector<Emitted> heard = trial.proven(1);
  ASSERT_GT(heard.size(), 20U);
  EXPECT_GT(trial.logs[server].passes.at(heard.front().tick).first_ms, 2000);
  EXPECT_LT(trial.logs[server].passes.at(heard.front().tick).first_ms, 2600);
  std::vector<Emitted> since = trial.truth(1);
  std::erase_if(since, [&](const Emitted& effect) { return effect.tick < heard.front().tick; });
  EXPECT_EQ(heard, since);
  EXPECT_EQ(trial.stats(1).lost_effects, 0);
}

TEST(ClientEffects, OfTheLastTicksAreFlushedAndThosePastTheEndCancelled) {
  Trial trial(short_match(Mode::server, 2, bad_link));
  trial.scenario.options.snapshot_every_ticks = 4;
  trial.on_step = [](Turn& turn) {
    if (turn.tick > 60) turn.emit(Cue::flame, static_cast<int>(turn.tick), turn.by(0));
    if (turn.tick == moment) turn.step.end_match();
  };
  expect_every_machine_true(trial);
  EXPECT_EQ(trial.story(1, moment), "start confirm");
  EXPECT_EQ(trial.story(0, moment + 1), "start cancel");
}

TEST(ClientEffects, WorkForTheOwnPlayerOfAListenServerAndForASpectator) {
  Trial trial = bustling(short_match(Mode::server, 2, bad_link));
  trial.scenario.options.player_machines = {server, 0};
  trial.scenario.options.spectators = 1;
  trial.scenario.options.awaited_machines = {0, 1};
  expect_every_machine_true(trial);
  EXPECT_GT(trial.false_starts(0, Cue::flame), 0);
  EXPECT_EQ(trial.false_starts(server, Cue::flame), 0);
  EXPECT_EQ(trial.false_starts(1, Cue::flame), 0);
}

// ---- In every mode ----

TEST(Effects, AreEachProvenOnceWithTheSameIdEverywhereOnABadLink) {
  for (const Mode mode : {Mode::peers, Mode::relay, Mode::server}) {
    for (const bool by_tasks : {false, true}) {
      SCOPED_TRACE(describe(mode) + (by_tasks ? ", by tasks" : ""));
      Trial trial = bustling(short_match(mode, 3, bad_link));
      trial.scenario.options.start_tick = by_tasks ? Tick{1} << 40 : 0;
      trial.by_tasks = by_tasks;
      expect_every_machine_true(trial);
      EXPECT_GT(trial.false_starts(0, Cue::flame), 0);
      EXPECT_GT(trial.false_starts(0, Cue::thud), 0);

      std::map<Emitted, std::uint64_t> ids;
      for (const MachineId id : trial.machines()) {
        for (const Told& told : trial.logs[id].told) {
          ASSERT_EQ(ids.try_emplace(told, told.id).first->second, told.id) << told;
        }
      }
    }
  }
}

TEST(Effects, ThatArePersonalReachOnlyTheirPlayersMachine) {
  for (const Mode mode : every_mode) {
    Trial trial(short_match(mode));
    trial.scenario.options.spectators = 1;
    trial.switches.flame.personal = true;
    trial.on_step = once(Cue::flame, moment, moment, 1);
    trial.finish();
    for (const MachineId id : trial.machines()) {
      EXPECT_EQ(trial.story(id, 1), id == 1 ? "start confirm" : "") << describe(mode) << ' ' << id;
    }
  }
}

TEST(Effects, AreClampedAndRoundedBeforeTheyAreCompared) {
  for (const Mode mode : {Mode::peers, Mode::server}) {
    Trial trial(short_match(mode));
    trial.on_step = [](Turn& turn) {
      if (turn.tick == moment)
        turn.emit(Cue::flame, max_value + 5 + turn.machine, turn.by(0), 1.01);
    };
    trial.finish();
    for (const MachineId id : trial.machines()) {
      ASSERT_EQ(trial.story(id, max_value), "start confirm");
      EXPECT_EQ(trial.told(id, max_value)[0].place, 1);
    }
  }
}

TEST(Effects, ThatAreUnprovenAreCancelledWhenTheMachineLeavesOrIsCutOff) {
  for (const Mode mode : {Mode::peers, Mode::relay, Mode::server}) {
    for (const bool leaves : {true, false}) {
      if (mode == Mode::peers && !leaves) continue;  // it would play on alone
      SCOPED_TRACE(describe(mode) + (leaves ? ", leaving" : ", cut off"));
      Trial trial(short_match(mode, 2, {.rtt_ms = 200}));
      trial.scenario.options.timeout_ms = 1000;
      trial.on_step = [](Turn& turn) {
        if (turn.tick > 60) turn.emit(Cue::flame, static_cast<int>(turn.tick), turn.by(0));
      };
      trial.run_through(moment);
      trial.happen_now({.kind = leaves ? Kind::leave : Kind::cut, .machine = leaves ? 0 : server});
      trial.sim().run();
      EXPECT_EQ(trial.fate(0), leaves ? Fate::left : Fate::dropped);
      EXPECT_EQ(trial.story(0, moment - 30), "start confirm");
      EXPECT_GT(trial.false_starts(0, Cue::flame), 0);
      trial.expect_nothing_left_playing(0);
    }
  }
}

TEST(Effects, PastATicksLimitAreRefusedAndCounted) {
  for (const Mode mode : {Mode::peers, Mode::server}) {
    SCOPED_TRACE(describe(mode));
    Trial trial = surprise(mode);
    trial.switches.flame.per_tick = 3;
    trial.on_step = [](Turn& turn) {
      for (int value = 0; turn.tick == moment && value < 5; ++value) {
        EXPECT_EQ(turn.emit(Cue::flame, value, turn.by(0)), value < 3);
        EXPECT_TRUE(turn.emit(Cue::thud, 10 + value, turn.by(0)));
      }
    };
    trial.finish();
    for (const MachineId id : trial.machines()) trial.expect_true_effects(id);
    const MachineId judge = mode == Mode::server ? server : 1;
    EXPECT_EQ(trial.stats(judge).lost_effects, 2);
    const std::vector<LoggedEvent> events = trial.events(judge, EventKind::effects_lost);
    ASSERT_EQ(events.size(), 1U);
    EXPECT_THAT(events[0].message, testing::HasSubstr("flame"));
  }
}

TEST(Effects, ThatFindTheLedgerFullAreReportedAndChangeNoStep) {
  for (const Mode mode : {Mode::peers, Mode::server}) {
    SCOPED_TRACE(describe(mode));
    Trial trial(short_match(mode));
    trial.scenario.options.max_effects = 40;
    trial.on_step = [](Turn& turn) {
      if (turn.tick < 60) return;
      EXPECT_TRUE(turn.emit(Cue::flame, static_cast<int>(turn.tick), turn.by(1)));
    };
    trial.deaf = {0};
    trial.run_through(250);
    EXPECT_EQ(trial.events(0, EventKind::effects_lost).size(), 1U);
    trial.deaf = {};
    trial.finish();
    EXPECT_EQ(trial.story(0, 60), "start confirm");
    EXPECT_EQ(trial.story(0, 299), "start confirm");
    EXPECT_GT(trial.stats(0).lost_effects, 50);
    EXPECT_EQ(std::ssize(trial.proven(0)) + trial.stats(0).lost_effects, 240);
    trial.expect_nothing_left_playing(0);
    trial.expect_true_effects(1);
  }
}

TEST(Effects, OfNoTypeOrNoPlayerAreRefused) {
  Trial trial(short_match(Mode::peers));
  trial.on_step = [](Turn& turn) {
    EXPECT_FALSE(turn.world.emit(Prop{}));
    EXPECT_FALSE(turn.emit(Cue::flame, 1, {.player = 2}));
    EXPECT_FALSE(turn.emit(Cue::flame, 1, {.player = -2}));
  };
  trial.run_through(20);
  EXPECT_TRUE(trial.logs[0].told.empty());
}

// ---- Declarations ----

struct Odd {
  int n;
  float f;
};
template <std::size_t Size>
struct Wide {
  std::array<std::uint8_t, Size> bytes;
};

using Mistake = std::pair<std::function<void(Game<Pad>&)>, std::vector<std::string>>;

void expect_refusals(const std::vector<Mistake>& mistakes) {
  for (const auto& [make, words] : mistakes) {
    Game<Pad> game = declare_market({});
    make(game);
    const Result<Match> match = Match::create(game, {.mode = Mode::server});
    EXPECT_TRUE(!match && match.error().status == RETCON_INVALID_GAME) << words.back();
    if (match) continue;
    for (const auto& word : words) EXPECT_THAT(match.error().message, testing::HasSubstr(word));
  }
}

TEST(Declaring, ABadEffectIsRefusedWithItsCause) {
  const auto n = field("n", &Odd::n);
  const auto with = [n](EffectRules rules) {
    return [=](Game<Pad>& game) { game.effect<Odd>("odd", rules, n); };
  };
  const auto of = [](const Field<Odd>& only) {
    return [=](Game<Pad>& game) { game.effect<Odd>("odd", {}, only); };
  };
  expect_refusals({
      {with({.policy = Policy{3}}), {"'odd'", "policy"}},
      {with({.slack_ticks = -1}), {"'odd'", "slack_ticks"}},
      {with({.slack_ticks = 65}), {"'odd'", "slack_ticks", "64"}},
      {with({.fade_ms = -2}), {"'odd'", "fade_ms"}},
      {with({.per_tick = 0}), {"'odd'", "per_tick"}},
      {of(n.consensus()), {"'odd'", "'n'"}},
      {of(n.momentary()), {"'odd'", "'n'"}},
      {of(n.range(5, 1)), {"'odd'", "'n'", "range"}},
      {[](Game<Pad>& game) { game.effect<Odd>("", {}); }, {"effect", "name"}},
      {[](Game<Pad>& game) { game.effect<Odd>("flame", {}); }, {"two", "'flame'"}},
      {[](Game<Pad>& game) { game.effect<Sign<Cue::thud>>("odd", {}); }, {"'odd'", "'thud'"}},
      {[](Game<Pad>& game) { game.effect<Wide<129>>("odd", {}); }, {"'odd'", "128"}},
      {[n](Game<Pad>& game) { game.entity<Odd>("odd", 1, n.incidental()); }, {"'odd'", "'n'"}},
  });
  const Result<Match> match = Match::create(declare_market({}), {.max_effects = 0});
  ASSERT_FALSE(match);
  EXPECT_THAT(match.error().message, testing::HasSubstr("max_effects is 0"));
}

TEST(Declaring, ABadRequestIsRefusedWithItsCause) {
  const auto n = field("n", &Odd::n);
  const auto with = [](RequestRules rules, const Field<Odd>& only) {
    return [=](Game<Pad>& game) { game.request<Odd>("odd", rules, only); };
  };
  expect_refusals({
      {with({.cooldown_ms = -1}, n), {"'odd'", "cooldown_ms"}},
      {with({.timeout_ms = 0}, n), {"'odd'", "timeout_ms"}},
      {with({}, n.incidental()), {"'odd'", "'n'"}},
      {with({}, n.consensus()), {"'odd'", "'n'"}},
      {[](Game<Pad>& game) { game.request<Odd>("skill", {}); }, {"two", "'skill'"}},
      {[](Game<Pad>& game) { game.request<Skill>("odd", {}); }, {"'odd'", "'skill'"}},
      {[](Game<Pad>& game) { game.request<Wide<49>>("odd", {}); }, {"'odd'", "48"}},
      {[](Game<Pad>& game) { game.requests_per_second(-1); }, {"requests_per_second"}},
      {[](Game<Pad>& game) { game.requests_per_second(1001); }, {"requests_per_second", "1000"}},
  });
}

TEST(Declaring, AConsensusFieldThatWouldBeGuessedOrBlendedIsRefused) {
  const auto n = field("n", &Odd::n).consensus();
  const auto f = field("f", &Odd::f);
  std::vector<Mistake> mistakes;
  for (const auto& bad : {n.predicted(), n.smooth(), n.position(), n.rewindable(), n.teleports(),
                          n.life(), n.rate_of("f")}) {
    mistakes.push_back({[=](Game<Pad>& game) { game.entity<Odd>("odd", 1, f.smooth(), bad); },
                        {"'odd'", "'n'", "consensus"}});
  }
  expect_refusals(mistakes);
}

}  // namespace
}  // namespace retcon::test
