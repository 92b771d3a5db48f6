// Requests, from the call to the answer. Trial::finish compares each answer with what the final
// ticks did.

#include <gmock/gmock.h>

#include <algorithm>

#include "trial.hpp"

namespace retcon::test {
namespace {

constexpr int no_mana = 7;  // one of the game's reasons
constexpr std::array both_families{Mode::peers, Mode::server};

MachineId authority_in(Mode mode) { return mode == Mode::server ? server : 0; }

testing::AssertionResult ends(Trial& trial, const Asked& request, Outcome outcome, int why = 0) {
  const Heard& answer = trial.await(request);
  if (answer.outcome == outcome && answer.reason == why) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "its outcome is " << static_cast<int>(answer.outcome)
                                     << " for reason " << answer.reason;
}

Ruling refuse_every_fifth(Turn& /*turn*/, const Given& given) {
  return given.serial % 5 == 0 ? Ruling{Outcome::rejected, no_mana} : Ruling{};
}

// Each of those players asks once in that many frames, while its match runs.
void keep_asking(Trial& trial, const std::vector<int>& players, int frames, EntityId target = 0) {
  trial.on_frame = [=, &trial, counts = std::map<int, int>()](MachineId id, Match& match) mutable {
    for (const int player : players) {
      if (testkit::machine_of_player(trial.scenario.options, player) != id) continue;
      if (match.phase() == Phase::running && counts[player]++ % frames == 0) {
        trial.try_to_ask(player, target);
      }
    }
  };
}

int count_answers(const Trial& trial, int player, Outcome outcome, std::optional<int> why = {}) {
  return static_cast<int>(std::ranges::count_if(trial.asked, [&](const Asked& request) {
    return request.player == player && request.answer && request.answer->outcome == outcome &&
           (!why || request.answer->reason == *why);
  }));
}

int score_on(Trial& trial, MachineId id, int player = 0) {
  return trial.match(id).state().controlled_by<Hero>(player)->score;
}

TEST(Requests, ArePendingAtOnceAndThenAccepted) {
  for (const Mode mode : every_mode) {
    SCOPED_TRACE(describe(mode));
    Trial trial(short_match(mode));
    trial.scenario.options.spectators = 1;
    trial.by_tasks = mode == Mode::relay;
    trial.run_through(settled_tick);
    Match& match = trial.match(0);
    EXPECT_TRUE(match.readiness<Skill>().ready());
    const EntityId target = match.state().controlled_by<Hero>(1).id();
    const Asked& request = trial.ask(0, target, 5);
    ASSERT_TRUE(match.answer(request.id));
    EXPECT_EQ(match.answer(request.id)->outcome, Outcome::pending);
    EXPECT_EQ(match.answer(request.id)->as<Skill>()->power, 5);
    EXPECT_EQ(match.readiness<Skill>().pending, 1);
    EXPECT_TRUE(match.readiness<Trade>().ready());

    ASSERT_TRUE(ends(trial, request, Outcome::accepted));
    const Heard& answer = *request.answer;
    EXPECT_EQ(answer.name, "skill");
    EXPECT_EQ(answer.target, target);
    EXPECT_EQ(answer.tick, request.when.next_tick + trial.scenario.options.input_delay_ticks);
    EXPECT_LT(answer.when.ms - request.when.ms, 200);
    EXPECT_TRUE(match.answer(request.id)->accepted());
    EXPECT_TRUE(match.readiness<Skill>().ready());
    trial.finish();
    EXPECT_EQ(trial.given(authority_in(mode), request).at(0).target, target);
    for (const MachineId id : trial.machines()) EXPECT_EQ(score_on(trial, id), 5);
  }
}

TEST(Requests, AreRejectedWithTheStepsReasonOrForItsSilence) {
  for (const Mode mode : both_families) {
    Trial trial(short_match(mode));
    trial.judge = [](Turn& /*turn*/, const Given& given) {
      return given.serial == 0 ? Ruling{Outcome::rejected, no_mana, 750} : Ruling{Outcome::pending};
    };
    trial.run_through(settled_tick);
    const Asked& refused = trial.ask(0);
    const Asked& ignored = trial.ask<Trade>(0);
    EXPECT_TRUE(ends(trial, refused, Outcome::rejected, no_mana));
    EXPECT_TRUE(ends(trial, ignored, Outcome::rejected, reason::unanswered));
    EXPECT_EQ(refused.answer->wait_ms, 750);
    EXPECT_EQ(ignored.answer->tick, refused.answer->tick + 1);
    EXPECT_NEAR(trial.match(0).readiness<Skill>().wait_ms, 650, 100);
    trial.finish();
  }
}

TEST(Requests, AreGivenToAClientsOwnStepOnlyIfPredicted) {
  for (const bool predicted : {true, false}) {
    Trial trial(short_match(Mode::server));
    trial.switches.skill.predicted = predicted;
    // A correction makes the client replay the request's tick.
    trial.on_step = [](Turn& turn) {
      if (turn.machine == server && turn.tick == settled_tick - 2) turn.world.first<Hero>()->x += 1;
    };
    trial.run_through(settled_tick);
    const Asked& request = trial.ask(0);
    trial.run_through(settled_tick + 2);
    trial.on_frame = [&](MachineId id, Match& match) {
      if (id != 0 || request.answer) return;
      EXPECT_EQ(match.state().first<Hero>()->casts, predicted ? 1 : 0);
    };
    trial.finish();
    EXPECT_GT(trial.logs[0].passes.at(request.answer->tick).runs, 1);
    EXPECT_EQ(trial.given(0, request).size(), predicted ? 1U : 0U);
    EXPECT_TRUE(trial.given(1, request).empty());
  }
}

TEST(Requests, EndOnceAndTakeEffectAtMostOnceOnABadLink) {
  for (const Mode mode : every_mode) {
    SCOPED_TRACE(describe(mode));
    Trial trial(short_match(mode, 3, bad_link));
    trial.scenario.options.start_tick = 65400;
    trial.script = bot_input;
    trial.by_tasks = mode == Mode::server;
    trial.judge = refuse_every_fifth;
    keep_asking(trial, {0, 1, 2}, mode == Mode::lockstep ? 12 : 5);
    trial.finish();
    EXPECT_GT(trial.stats(0).repeated_packets, 0);
    for (int player = 0; player < 3; ++player) {
      EXPECT_GT(count_answers(trial, player, Outcome::rejected, no_mana), 2);
      const int accepted = count_answers(trial, player, Outcome::accepted);
      EXPECT_GT(accepted, 15);
      EXPECT_EQ(score_on(trial, authority_in(mode), player), accepted);
    }
  }
}

TEST(Requests, OutlastACutInEitherDirection) {
  for (const Mode mode : {Mode::peers, Mode::relay, Mode::server}) {
    for (const bool outward : {true, false}) {
      SCOPED_TRACE(describe(mode) + (outward ? ", outward" : ", inward"));
      Trial trial(short_match(mode));
      const MachineId other = mode == Mode::peers ? 1 : server;
      trial.run_through(settled_tick);
      trial.cut_for(900, outward ? 0 : other, outward ? other : 0);
      trial.run_for(100);
      const Asked& request = trial.ask(0);
      EXPECT_TRUE(ends(trial, request, Outcome::accepted));
      // A peer's tick is final once it has the other's input, whoever has its own.
      if (mode == Mode::server || !outward) {
        EXPECT_GT(request.answer->when.ms - request.when.ms, 800);
      }
      trial.finish();
      for (const MachineId id : trial.machines()) EXPECT_EQ(score_on(trial, id), 1);
    }
  }
}

TEST(Requests, ThatExpireNeverTakeEffect) {
  Trial trial(short_match(Mode::server));
  trial.switches.skill.timeout_ms = 300;
  trial.run_through(settled_tick);
  trial.cut_for(900, 0, server);
  const Asked& brief = trial.ask(0);
  const Asked& patient = trial.ask<Trade>(0, 0, 4);
  EXPECT_TRUE(ends(trial, brief, Outcome::timed_out, reason::expired));
  EXPECT_TRUE(ends(trial, patient, Outcome::accepted));
  trial.finish();
  EXPECT_EQ(score_on(trial, server), 4);
  EXPECT_EQ(trial.match(0).state().first<Hero>()->casts, 1);
}

TEST(Requests, ThatWereSentStayPendingWhileTheServerIsSilent) {
  Trial trial(short_match(Mode::server));
  trial.switches.skill.timeout_ms = 300;
  trial.run_through(settled_tick);
  trial.cut_for(1500, server, 0);
  const Asked& request = trial.ask(0);
  trial.run_for(1400);
  EXPECT_EQ(score_on(trial, server), 1);
  EXPECT_EQ(trial.match(0).answer(request.id)->outcome, Outcome::pending);
  EXPECT_TRUE(ends(trial, request, Outcome::accepted));
  trial.finish();
}

TEST(Requests, ThatAStalledPeerCannotSendInTimeExpire) {
  Trial trial(short_match(Mode::lockstep));
  trial.switches.skill.timeout_ms = 300;
  trial.run_through(settled_tick);
  trial.happen_now({.kind = Kind::freeze, .machine = 1, .for_ms = 1500});
  trial.run_for(500);
  const Asked& request = trial.ask(0);
  EXPECT_TRUE(ends(trial, request, Outcome::timed_out, reason::expired));
  EXPECT_NEAR(request.answer->when.ms - request.when.ms, 300, 2 * tick_ms);
  trial.finish();
  EXPECT_EQ(score_on(trial, 1), 0);
}

TEST(Requests, ThatAreOpenWhenTheMatchEndsHereTimeOut) {
  for (const Mode mode : every_mode) {
    for (const Kind how : {Kind::heal, Kind::leave, Kind::kill}) {
      if (how == Kind::kill && (mode == Mode::peers || mode == Mode::lockstep)) continue;
      SCOPED_TRACE(describe(mode) + ", ending " + std::to_string(static_cast<int>(how)));
      Trial trial(short_match(mode));
      trial.scenario.options.timeout_ms = 1000;
      trial.run_through(how == Kind::heal ? 290 : settled_tick);
      for (int count = 0; count < 15; ++count) trial.ask(0);
      if (how != Kind::heal)
        trial.happen_now({.kind = how, .machine = how == Kind::kill ? server : 0});
      trial.sim().run();
      trial.expect_true_answers();
      EXPECT_TRUE(ends(trial, trial.asked.back(), Outcome::timed_out, reason::ended));
      EXPECT_EQ(trial.match(0).readiness<Skill>().pending, 0);
      EXPECT_EQ(trial.match(0).request(Skill{}).error().status, RETCON_OUT_OF_ORDER);
      if (how != Kind::heal) continue;
      EXPECT_GT(score_on(trial, 1), 0);
      EXPECT_EQ(count_answers(trial, 0, Outcome::accepted), score_on(trial, 1));
    }
  }
}

TEST(Requests, OfAClientThatRejoinsAreNotMistakenForThoseBefore) {
  Trial trial(short_match(Mode::server));
  trial.scenario.options.timeout_ms = 500;
  trial.scenario.options.ticks = 420;
  trial.judge = refuse_every_fifth;
  keep_asking(trial, {0}, 4);
  trial.run_through(settled_tick);
  trial.happen_now({.kind = Kind::kill});
  trial.run_for(700);
  const int before = count_answers(trial, 0, Outcome::accepted);
  trial.happen_now({.kind = Kind::rejoin});
  trial.finish();
  EXPECT_GT(score_on(trial, server), 20);
  EXPECT_EQ(score_on(trial, server), count_answers(trial, 0, Outcome::accepted) - before);
}

TEST(Requests, WhoseAnswerARollbackFlipsAreAnsweredOnlyWhenItIsFinal) {
  for (const bool guard_refuses : {true, false}) {
    Trial trial(short_match(Mode::peers, 2, {.rtt_ms = 200}));
    trial.switches.skill.cooldown_ms = 1000;
    trial.script = [](int /*player*/, Tick tick) { return Pad{.guard = tick >= settled_tick}; };
    std::vector<bool> rulings;
    trial.judge = [&](Turn& turn, const Given& given) {
      if (given.serial > 0) return Ruling{};
      const bool refused = turn.step.input(1).guard == guard_refuses;
      if (turn.machine == 0) rulings.push_back(refused);
      return refused ? Ruling{Outcome::rejected, no_mana} : Ruling{};
    };
    trial.run_through(settled_tick);
    const Asked& first = trial.ask(0);
    const Asked& second = trial.ask(0);
    trial.finish();
    ASSERT_EQ(rulings, (std::vector{!guard_refuses, guard_refuses}));
    EXPECT_EQ(first.answer->accepted(), !guard_refuses);
    EXPECT_GE(first.answer->when.confirmed_tick, first.answer->tick);
    // The cooldown rolls back too.
    EXPECT_EQ(second.answer->accepted(), guard_refuses);
    EXPECT_EQ(second.answer->reason, guard_refuses ? 0 : reason::cooling_down);
  }
}

TEST(Requests, AreNotRepeatedByAGuessOrByAGrowingInputDelay) {
  for (const Mode mode : both_families) {
    Trial trial(short_match(mode, 2, {.rtt_ms = 200}));
    std::set<Tick> ticks;
    trial.judge = [&](Turn& turn, const Given& given) {
      if (given.serial == 0) ticks.insert(turn.tick);
      return Ruling{};
    };
    trial.run_through(settled_tick);
    trial.ask(0);
    trial.run_through(settled_tick + 1);
    ASSERT_TRUE(trial.match(0).set_input_delay(0, 8));
    trial.run_through(settled_tick + 40);
    // Nor are they dropped with the samples of a delay that shrinks.
    ASSERT_TRUE(trial.match(0).set_input_delay(0, 0));
    for (int count = 0; count < 3; ++count) trial.ask(0);
    trial.finish();
    EXPECT_EQ(ticks.size(), 1U);
    EXPECT_EQ(score_on(trial, 1), 4);
  }
}

TEST(Requests, HaveTheirAnswerByTheStateThatShowsTheResultWhateverIsLost) {
  for (const int every : {1, 6}) {
    for (const int lost : {0, 1, 2, 5}) {
      SCOPED_TRACE(testing::Message() << "every " << every << ", losing " << lost);
      Trial trial(short_match(Mode::server, 1));
      trial.scenario.options.snapshot_every_ticks = every;
      trial.scenario.options.ticks = 200;
      trial.run_through(settled_tick);
      const Asked& request = trial.ask(0);
      int dropped = 0;
      trial.loses = [&](MachineId from, MachineId /*to*/, auto /*bytes*/) {
        return from == server && score_on(trial, server) > 0 && dropped < lost && ++dropped > 0;
      };
      trial.on_frame = [&](MachineId id, Match& match) {
        if (id == 0 && score_on(trial, 0) > 0) {
          ASSERT_TRUE(match.answer(request.id)->accepted());
        }
      };
      trial.finish();
      EXPECT_EQ(dropped, lost);
      EXPECT_EQ(score_on(trial, 0), 1);
      // With nothing lost it does not wait for a snapshot.
      const double decided_ms = trial.logs[server].passes.at(request.answer->tick).first_ms;
      EXPECT_LE(request.answer->when.ms - decided_ms, 51 + (1 + lost * every) * tick_ms);
    }
  }
}

TEST(Requests, HaveTheirAnswersByThatStateHoweverManyAreUnacknowledged) {
  Trial trial(short_match(Mode::server, 1, {.rtt_ms = 700}));
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) { game.requests_per_second(1000); };
  trial.judge = [](Turn&, const Given& given) {
    return given.serial % 2 == 1 ? Ruling{} : Ruling{Outcome::rejected, 100000, 60000};
  };
  trial.run_through(settled_tick);
  for (int count = 0; count < RETCON_MAX_OPEN_REQUESTS; ++count) trial.ask(0);
  trial.finish();
  EXPECT_EQ(score_on(trial, 0), RETCON_MAX_OPEN_REQUESTS / 2);
}

TEST(Requests, CoolDownOnTheAuthoritysTicksHoweverFastTheAskersClockRuns) {
  for (const Mode mode : both_families) {
    SCOPED_TRACE(describe(mode));
    Trial trial(short_match(mode));
    trial.scenario.options.ticks = 420;
    trial.scenario.machines = {{.id = 0, .clock_rate = 1.05}};
    trial.switches.skill.cooldown_ms = 500;
    keep_asking(trial, {0}, 4);
    trial.finish();
    std::optional<Tick> last;
    for (const Asked& request : trial.asked) {
      const Heard& answer = *request.answer;
      if (answer.outcome == Outcome::timed_out) continue;
      ASSERT_EQ(answer.accepted(), !last || answer.tick >= *last + 30) << answer.tick;
      if (answer.accepted()) last = answer.tick;
      EXPECT_EQ(answer.reason, answer.accepted() ? 0 : reason::cooling_down);
      EXPECT_NEAR(answer.wait_ms, static_cast<double>(*last + 30 - answer.tick) * tick_ms, 1);
    }
    EXPECT_GT(count_answers(trial, 0, Outcome::accepted), 10);
    EXPECT_GT(count_answers(trial, 0, Outcome::rejected), 50);
  }
}

TEST(Requests, AreCoolingDownUntilTheVeryTick) {
  for (const Mode mode : both_families) {
    for (const int early_ticks : {0, 1}) {
      Trial trial(short_match(mode));
      trial.switches.skill.cooldown_ms = 500;
      trial.run_through(settled_tick);
      const Tick due = trial.await(trial.ask(0)).tick + 30;
      trial.run_through(due - early_ticks - 1);
      const Heard& next = trial.await(trial.ask(0));
      ASSERT_EQ(next.tick, due - early_ticks);
      EXPECT_EQ(next.accepted(), early_ticks == 0) << describe(mode);
    }
  }
}

TEST(Requests, MadeAsSoonAsTheyAreReadyAreNeverTooEarlyAndLoseNoTime) {
  for (const Mode mode : every_mode) {
    SCOPED_TRACE(describe(mode));
    Trial trial(short_match(mode));
    trial.scenario.options.ticks = 420;
    trial.scenario.machines = {{.id = 0, .clock_rate = 1.03, .frame_rate = 144}};
    trial.judge = [](Turn&, const Given&) { return Ruling{.wait_ms = 500}; };
    trial.run_through(settled_tick);
    trial.on_frame = [&](MachineId id, Match& match) {
      if (id == 0 && match.readiness<Skill>().ready()) trial.try_to_ask(0);
    };
    trial.finish();
    EXPECT_EQ(count_answers(trial, 0, Outcome::rejected), 0);
    ASSERT_GE(count_answers(trial, 0, Outcome::accepted), 9);
    EXPECT_LE(trial.asked[8].answer->tick - trial.asked[0].answer->tick, 8 * 32);
  }
}

TEST(Requests, OfPlayersWhoShareAMachineHaveTheirOwnTicksAndCooldowns) {
  for (const Mode mode : both_families) {
    for (const MachineId host : {0, authority_in(mode)}) {
      Trial trial(short_match(mode, 3));
      trial.scenario.options.player_machines = {host, host, host + 1};
      trial.switches.skill.cooldown_ms = 1000;
      trial.run_through(settled_tick, host);
      const Asked& left = trial.ask(0, 0, 2);
      EXPECT_EQ(trial.match(host).readiness<Skill>(1).pending, 0);
      const Asked& right = trial.ask(1, 0, 3);
      const Asked& other_type = trial.ask<Trade>(1, 0, 4);
      const Asked& again = trial.ask(1);
      trial.finish();
      EXPECT_EQ(left.answer->tick, right.answer->tick);
      EXPECT_TRUE(other_type.answer->accepted());
      EXPECT_EQ(again.answer->reason, reason::cooling_down);
      EXPECT_EQ(score_on(trial, host + 1, 0), 2);
      EXPECT_EQ(score_on(trial, host + 1, 1), 7);
    }
  }
}

TEST(Requests, InAFloodAreLimitedWithoutHurtingAnotherPlayer) {
  for (const Mode mode : both_families) {
    SCOPED_TRACE(describe(mode));
    Trial trial(short_match(mode));
    trial.adjust = [](Game<Pad>& game, Options& /*options*/) { game.requests_per_second(5); };
    trial.run_through(60);
    int frames = 0;
    trial.on_frame = [&](MachineId id, Match& match) {
      if (match.stats().tick >= 240) return;
      if (id == 0) trial.try_to_ask(0);
      if (id == 1 && ++frames % 15 == 0) trial.ask(1);
    };
    trial.finish();
    // Five at once, and five in each of three seconds.
    EXPECT_NEAR(count_answers(trial, 0, Outcome::accepted), 20, 1);
    const int limited = count_answers(trial, 0, Outcome::rejected, reason::too_frequent);
    EXPECT_GT(limited, 150);
    if (mode == Mode::server) {
      EXPECT_EQ(trial.stats(server).limited_requests, limited);
    }
    EXPECT_EQ(score_on(trial, authority_in(mode), 1), frames / 15);
  }
}

TEST(Requests, ThatAreTooFrequentSayWhenARetryWillSucceed) {
  for (const Mode mode : both_families) {
    for (const int early_ticks : {0, 2}) {
      Trial trial(short_match(mode));
      trial.adjust = [](Game<Pad>& game, Options& /*options*/) { game.requests_per_second(1); };
      trial.run_through(settled_tick);
      trial.ask(0);
      const Asked& excess = trial.ask(0);
      ASSERT_TRUE(ends(trial, excess, Outcome::rejected, reason::too_frequent));
      const Tick due = excess.answer->tick + (excess.answer->wait_ms * 60 + 500) / 1000;
      trial.run_through(due - early_ticks - 1);
      const Heard& retry = trial.await(trial.ask(0));
      ASSERT_EQ(retry.tick, due - early_ticks);
      EXPECT_EQ(retry.accepted(), early_ticks == 0) << describe(mode);
    }
  }
}

TEST(Requests, PastAFullQueueAreRefusedUntilAnswersAreTaken) {
  for (const Mode mode : both_families) {
    Trial trial(short_match(mode));
    trial.adjust = [](Game<Pad>& game, Options& /*options*/) { game.requests_per_second(1000); };
    trial.run_through(60);
    Match& match = trial.match(0);
    for (int round = 0; round < 3; ++round) {
      for (int count = 0; count < RETCON_MAX_OPEN_REQUESTS; ++count) trial.ask(0);
      trial.deaf = {0};
      trial.run_for(900);
      EXPECT_EQ(match.readiness<Skill>().pending, 0);
      const Result<RequestId> refused = match.request(Skill{});
      ASSERT_FALSE(refused);
      EXPECT_EQ(refused.error().status, RETCON_BUFFER_FULL);
      EXPECT_THAT(refused.error().message, testing::HasSubstr("32"));
      trial.deaf = {};
      trial.run_for(20);
    }
    trial.finish();
    EXPECT_EQ(score_on(trial, 1), 96);
    EXPECT_FALSE(match.answer(trial.asked[31].id));
    EXPECT_TRUE(match.answer(trial.asked[32].id));
  }
}

TEST(Requests, WhoseTargetHasGoneNeverReachTheStep) {
  for (const Mode mode : both_families) {
    Trial trial(short_match(mode));
    trial.switches.props = 1;
    trial.on_step = [](Turn& turn) {
      if (turn.tick != settled_tick) return;
      turn.world.despawn(turn.world.first<Prop>().id());
      turn.world.spawn(Prop{});
    };
    const EntityId prop = trial.match(0).state().first<Prop>().id();
    trial.run_through(settled_tick);
    for (const EntityId target : {prop, ~EntityId{0}, EntityId{1}}) {
      const Asked& request = trial.ask(0, target);
      EXPECT_TRUE(ends(trial, request, Outcome::rejected, reason::no_target));
      EXPECT_TRUE(trial.given(authority_in(mode), request).empty());
    }
    trial.finish();
  }
}

TEST(Requests, ThatCannotBeMadeAreRefusedAtTheCall) {
  for (const Mode mode : both_families) {
    Trial trial(short_match(mode));
    trial.scenario.options.spectators = 1;
    Match& match = trial.match(0);
    EXPECT_EQ(match.request(Skill{}).error().status, RETCON_OUT_OF_ORDER);
    trial.run_through(settled_tick);
    const auto expect_refused = [](const Result<RequestId>& made, const char* cause) {
      ASSERT_FALSE(made) << cause;
      EXPECT_THAT(made.error().message, testing::HasSubstr(cause));
    };
    for (const int player : {1, 2, -1}) expect_refused(match.request(player, Skill{}), "player");
    expect_refused(trial.match(2).request(Skill{}), "player");
    expect_refused(match.request(Prop{}), "type");
    EXPECT_EQ(retcon_match_request(match.handle(), 0, 0, nullptr, 0, nullptr, nullptr),
              RETCON_INVALID_ARGUMENT);
    EXPECT_FALSE(match.answer(0) || match.answer(12345));
    EXPECT_EQ(match.readiness<Skill>().pending, 0);

    expect_refused(match.request(Skill{0, max_power + 1}), "field 'power'");
    trial.ask(0, 0, max_power);
    trial.finish();
    EXPECT_EQ(score_on(trial, 1), max_power);
  }
}

TEST(Requests, OfTheLargestSizeTravelWithTheLargestInput) {
  struct Full {
    std::array<std::uint8_t, RETCON_MAX_INPUT_BYTES> bytes;
  };
  struct Letter {
    std::array<std::uint8_t, RETCON_MAX_REQUEST_BYTES> bytes;
  };
  const auto noise = []<class T>(T filled, std::uint64_t seed) {
    Random random(seed);
    for (std::uint8_t& byte : filled.bytes) byte = static_cast<std::uint8_t>(random.next());
    return filled;
  };
  Game<Full> game;
  game.input(field("bytes", &Full::bytes)).requests_per_second(60);
  game.entity<Prop>("prop", 1, field("x", &Prop::x));
  game.request<Letter>("letter", {.timeout_ms = 5000}, field("bytes", &Letter::bytes));
  game.sample([&](int player, Tick tick) { return noise(Full{}, tick * 4 + player); });
  game.step([&](World& world, Step<Full>& /*step*/) {
    for (const Request<Letter> letter : world.requests<Letter>()) {
      const auto wanted = noise(Letter{}, letter->bytes[0]).bytes;
      if (std::equal(wanted.begin() + 1, wanted.end(), letter->bytes.begin() + 1)) letter.accept();
    }
  });
  for (const Mode mode : {Mode::peers, Mode::relay, Mode::server}) {
    Scenario scenario = short_match(mode, 4, bad_link);
    scenario.options.player_machines = {0, 0, 1, 1};
    Result<Simulator> sim = Simulator::create(scenario, game);
    ASSERT_TRUE(sim) << sim.error().message;
    sim->run_until(2000);
    for (std::uint8_t seed = 0; seed < RETCON_MAX_OPEN_REQUESTS; ++seed) {
      Letter letter = noise(Letter{}, seed);
      letter.bytes[0] = seed;
      for (const MachineId id : {0, 1})
        ASSERT_TRUE(sim->match(id)->request(2 * id + seed % 2, letter));
    }
    EXPECT_TRUE(sim->run().ok) << describe(mode);
    int accepted = 0;
    for (const MachineId id : {0, 1}) {
      while (const auto answer = sim->match(id)->next_answer()) accepted += int{answer->accepted()};
    }
    EXPECT_EQ(accepted, 2 * RETCON_MAX_OPEN_REQUESTS) << describe(mode);
  }
}

// Player 0 asks about a prop that is delegated to `holder`.
class Referral : public testing::Test {
 protected:
  Referral() {
    trial.scenario.options.ticks = 420;
    trial.scenario.options.timeout_ms = 1000;
    trial.switches.props = 1;
    trial.on_step = [this](Turn& turn) {
      if (turn.machine != server) return;
      const Entity<Prop> held = turn.world.first<Prop>();
      if (!holder) {
        turn.world.despawn(held.id());
      } else if (*holder == no_player) {
        turn.world.set_controller(held.id(), no_player);
      } else if (held.controller() != *holder && turn.step.present(*holder)) {
        turn.world.delegate(held.id(), *holder);
      }
    };
    trial.judge = [this](Turn& turn, const Given& /*given*/) {
      steps.push_back(turn.machine);
      return turn.machine == objector ? Ruling{Outcome::rejected, no_mana, 250} : Ruling{};
    };
  }

  void settle() {
    trial.run_through(settled_tick);
    prop = trial.match(0).state().first<Prop>().id();
  }

  // Returns once the server has it, and the holder cannot have heard of it.
  const Asked& ask_a_cut_off_holder() {
    settle();
    trial.happen_now({.kind = Kind::cut, .machine = server, .to = 1});
    const Asked& request = trial.ask(0, prop);
    trial.run_for(250);
    EXPECT_FALSE(request.answer);
    return request;
  }

  Trial trial{short_match(Mode::server, 3)};
  std::optional<int> holder = 1;  // empty: it is despawned
  MachineId objector = no_machine;
  EntityId prop = 0;
  std::vector<MachineId> steps;  // that were given a request, in order
};

TEST_F(Referral, GoesToTheHolderAndThenToTheServer) {
  // Corrections make the holder replay the tick in which it is asked.
  trial.on_step = [hand_over = trial.on_step](Turn& turn) {
    hand_over(turn);
    const Entity<Hero> hero = turn.world.controlled_by<Hero>(1);
    if (turn.machine == server && hero) hero->x += stride;
  };
  settle();
  EXPECT_TRUE(ends(trial, trial.ask(0, prop), Outcome::accepted));
  trial.finish();
  EXPECT_GT(trial.stats(1).rollbacks, 100);
  EXPECT_EQ(steps, (std::vector<MachineId>{1, server}));
  EXPECT_EQ(score_on(trial, 2), 1);
}

TEST_F(Referral, EndsWithTheHoldersRejection) {
  objector = 1;
  settle();
  const Asked& request = trial.ask(0, prop);
  EXPECT_TRUE(ends(trial, request, Outcome::rejected, no_mana));
  EXPECT_EQ(request.answer->wait_ms, 250);
  trial.finish();
  EXPECT_EQ(steps, std::vector<MachineId>{1});
}

TEST_F(Referral, LetsNoHolderShutTheAskerOutForOverTenSeconds) {
  trial.judge = [](Turn&, const Given&) { return Ruling{Outcome::rejected, no_mana, 60'000}; };
  settle();
  EXPECT_EQ(trial.await(trial.ask(0, prop)).wait_ms, 10'000);
}

TEST_F(Referral, LeavesTheServerTheLastWord) {
  objector = server;
  settle();
  EXPECT_TRUE(ends(trial, trial.ask(0, prop), Outcome::rejected, no_mana));
  trial.finish();
  EXPECT_EQ(steps, (std::vector<MachineId>{1, server}));
}

TEST_F(Referral, ReachesTheAskerOnceIfItIsTheHolder) {
  holder = 0;
  settle();
  EXPECT_TRUE(ends(trial, trial.ask(0, prop), Outcome::accepted));
  trial.finish();
  EXPECT_EQ(steps, (std::vector<MachineId>{0, server}));
}

TEST_F(Referral, IsNotNeededWhenAListenServersPlayerHoldsTheTarget) {
  trial.scenario.options.player_machines = {0, server, 1};
  settle();
  EXPECT_TRUE(ends(trial, trial.ask(0, prop), Outcome::accepted));
  trial.finish();
  EXPECT_EQ(steps, std::vector<MachineId>{server});
}

TEST_F(Referral, HoldsBackTheSameMachinesLaterRequestsButNobodyElses) {
  settle();
  const Asked& referred = trial.ask(0, prop);
  const Asked& next = trial.ask(0);
  const Asked& unrelated = trial.ask(2);
  trial.finish();
  EXPECT_EQ(score_on(trial, server), 2);
  EXPECT_GE(next.answer->tick, referred.answer->tick);
  EXPECT_LT(unrelated.answer->tick, referred.answer->tick - 3);
}

TEST_F(Referral, WaitsForAHolderWhoIsFrozenBriefly) {
  settle();
  trial.happen_now({.kind = Kind::freeze, .machine = 1, .for_ms = 700});
  const Asked& request = trial.ask(0, prop);
  EXPECT_TRUE(ends(trial, request, Outcome::accepted));
  EXPECT_GT(request.answer->when.ms - request.when.ms, 700);
  trial.finish();
  EXPECT_EQ(steps, (std::vector<MachineId>{1, server}));
}

TEST_F(Referral, ExpiresIfTheHolderIsFrozenForTooLong) {
  trial.switches.skill.timeout_ms = 400;
  settle();
  trial.happen_now({.kind = Kind::freeze, .machine = 1, .for_ms = 900});
  const Asked& request = trial.ask(0, prop);
  EXPECT_TRUE(ends(trial, request, Outcome::timed_out, reason::expired));
  EXPECT_GT(request.answer->when.ms - request.when.ms, 900) << "only the holder could tell";
  trial.finish();
  EXPECT_EQ(steps, std::vector<MachineId>{});
}

TEST_F(Referral, FallsToTheServerIfTheHolderDies) {
  const Asked& request = ask_a_cut_off_holder();
  trial.happen_now({.kind = Kind::kill, .machine = 1});
  EXPECT_TRUE(ends(trial, request, Outcome::accepted));
  trial.finish();
  EXPECT_EQ(steps, std::vector<MachineId>{server});
}

TEST_F(Referral, FallsToTheServerIfThatTakesTheTargetBack) {
  const Asked& request = ask_a_cut_off_holder();
  holder = no_player;
  EXPECT_TRUE(ends(trial, request, Outcome::accepted));
  trial.happen_now({.kind = Kind::heal, .machine = server, .to = 1});
  trial.finish();
  EXPECT_EQ(steps, std::vector<MachineId>{server});
}

TEST_F(Referral, FollowsTheTargetToANewHolder) {
  const Asked& request = ask_a_cut_off_holder();
  holder = 2;
  objector = 2;
  EXPECT_TRUE(ends(trial, request, Outcome::rejected, no_mana));
  trial.happen_now({.kind = Kind::heal, .machine = server, .to = 1});
  trial.finish();
  EXPECT_EQ(steps, std::vector<MachineId>{2});
}

TEST_F(Referral, TakesNoWordOfTheOldHolderForTheNewOnes) {
  objector = 1;
  settle();
  // The old holder's rejection arrives while the new one has yet to hear of the request.
  trial.cut_for(400, 1, server);
  trial.cut_for(700, server, 2);
  const Asked& request = trial.ask(0, prop);
  trial.run_for(250);
  ASSERT_EQ(steps, std::vector<MachineId>{1});
  holder = 2;
  EXPECT_TRUE(ends(trial, request, Outcome::accepted));
  EXPECT_EQ(steps, (std::vector<MachineId>{1, 2, server}));
}

TEST_F(Referral, IsRejectedIfTheTargetGoes) {
  const Asked& request = ask_a_cut_off_holder();
  holder.reset();
  EXPECT_TRUE(ends(trial, request, Outcome::rejected, reason::no_target));
}

TEST_F(Referral, EndsOnceOnABadLinkThoughTheTargetKeepsChangingHands) {
  for (const int ticks_held : {3, 25, 70}) {
    SCOPED_TRACE(ticks_held);
    Trial run(short_match(Mode::server, 3, bad_link));
    run.scenario.options.ticks = 600;
    run.switches.props = 1;
    run.on_step = [ticks_held](Turn& turn) {
      if (turn.tick % ticks_held != 0) return;
      turn.world.delegate(turn.world.first<Prop>().id(),
                          static_cast<int>(turn.tick / ticks_held % 3));
    };
    run.judge = refuse_every_fifth;
    run.run_through(60);
    keep_asking(run, {0, 1}, 30, run.match(0).state().first<Prop>().id());
    run.finish();
    for (const int player : {0, 1}) {
      const int accepted = count_answers(run, player, Outcome::accepted);
      EXPECT_EQ(score_on(run, server, player), accepted);
      EXPECT_GT(
          ticks_held > 3 ? accepted : count_answers(run, player, Outcome::timed_out) + accepted, 3);
    }
  }
}

}  // namespace
}  // namespace retcon::test
