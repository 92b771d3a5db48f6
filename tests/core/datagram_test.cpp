// The handshake, and datagrams that do not belong. The wire format is taken from docs/wire.md.
#include <cstring>
#include <tuple>

#include "../forgery.hpp"
#include "trial.hpp"

namespace retcon::test {
namespace {

using Capture = std::vector<std::tuple<double, MachineId, MachineId, Bytes>>;

void capture(Trial& trial, Capture& all) {
  trial.sim().filter([&](MachineId from, MachineId to, auto bytes) {
    all.emplace_back(trial.sim().now_ms(), from, to, Bytes(bytes.begin(), bytes.end()));
    return true;
  });
}

bool is_greeting(std::span<const std::uint8_t> bytes) { return bytes[0] == 'R'; }

void expect_refusal(Trial& trial, const std::string& at_zero, const std::string& at_one) {
  EXPECT_FALSE(trial.run().ok);
  for (const MachineId id : {0, 1}) {
    EXPECT_EQ(trial.match(id).phase(), Phase::failed);
    EXPECT_FALSE(trial.match(id).active());
    EXPECT_TRUE(trial.steps[id].empty());
    EXPECT_THAT(trial.events(id, EventKind::ended).at(0).message,
                HasSubstr(id == 0 ? at_zero : at_one));
  }
  EXPECT_LT(trial.sim().now_ms(), 3000);
}

TEST(Handshake, FailsAtBothEndsAndNamesTheDifference) {
  using Change = std::function<void(Game<Pad>&, Options&)>;
  const auto rename = [](Game<Pad>& game, const char* name, std::uint32_t version,
                         const char* input) {
    game = Game<Pad>(name, version);
    game.input(field(input, &Pad::buttons), field("tap", &Pad::tap).momentary());
    game.entity<Stirred>("stirred", 1, field("value", &Stirred::value));
  };
  const std::vector<std::tuple<Change, std::string, std::string>> cases{
      {[](auto&, auto& options) { options.tick_rate = 30; },
       "machine 1 has a different tick rate: 30 there, 60 here", "tick rate: 60 there, 30 here"},
      {[](auto&, auto& options) { options.mode = Mode::lockstep; }, "lockstep there, peers here",
       "mode"},
      {[](auto&, auto& options) { options.players = 3; }, "players: 3 there", "players: 2 there"},
      {[](auto&, auto& options) {
         options.player_machines = {1, 0};
       },
       "seating", "seating"},
      {[](auto& game, auto&) { game.settings(1ULL << 63); }, "game settings", "game settings"},
      {[](auto&, auto& options) { options.spectators = 1; }, "spectators: 1", "spectators"},
      {[](auto&, auto& options) { options.start_tick = 9; }, "start tick: 9 there", "start tick"},
      {[](auto&, auto& options) { options.ticks = 0; }, "ticks: 0 there, 600 here",
       "number of ticks"},
      {[&](auto& game, auto&) { rename(game, "other", 0, "buttons"); }, "game (name", "game (name"},
      {[&](auto& game, auto&) { rename(game, "stirring", 2, "buttons"); }, "game version: 2",
       "version"},
      {[&](auto& game, auto&) { rename(game, "stirring", 0, "keys"); },
       "input schema, first in field input.buttons", "input schema, first in field input.keys"},
      {[](Game<Pad>& game, auto&) { game.entity<Pad>("pad", 1, field("tap", &Pad::tap)); },
       "state schema, first in a further type of entity", "prediction of entity pad"}};
  for (const auto& one : cases) {
    Trial trial(short_match(2, bad_link));
    trial.adjust = [&](Game<Pad>& game, Options& options) {
      if (options.machine == 1) std::get<0>(one)(game, options);
    };
    expect_refusal(trial, std::get<1>(one), std::get<2>(one));
  }
}

TEST(Handshake, NamesAnotherWireVersionWhateverFollowsItsPrefix) {
  Trial trial(short_match(2, {}));
  trial.sim().filter([&](MachineId from, MachineId to, auto bytes) {
    Bytes future(bytes.begin(), bytes.begin() + 29);
    future[4] = 9;
    future.resize(90, 0xEE);
    const auto checksum = static_cast<std::uint32_t>(XXH3_64bits(future.data(), 86));
    std::memcpy(&future[86], &checksum, sizeof checksum);
    EXPECT_TRUE(trial.sim().inject(from, to, future));
    return false;
  });
  expect_refusal(trial, "wire version: 9 there, 1 here", "wire version");
}

TEST(Handshake, AWrongSpectatorIsRefusedAndThePlayersGoOn) {
  Trial trial(short_match());
  trial.scenario.options.spectators = 1;
  trial.adjust = [](Game<Pad>&, Options& options) {
    options.tick_rate = options.machine == 2 ? 50 : 60;
  };
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(trial.match(2).phase(), Phase::failed);
  EXPECT_THAT(trial.events(2, EventKind::refused).at(0).message, HasSubstr("tick rate"));
}

TEST(Handshake, GivesUpOnAMachineThatNeverAnswers) {
  Trial trial(short_match(3));
  trial.scenario.options.connect_timeout_ms = 4000;
  trial.scenario.incidents = {{.at_ms = 0, .kind = Kind::kill, .machine = 2}};
  trial.run();
  const LoggedEvent ended = trial.events(0, EventKind::ended).at(0);
  EXPECT_EQ(ended.message, "machine 2 did not answer within 4000 ms");
  EXPECT_NEAR(ended.at_ms, 4000, 20);
}

TEST(Handshake, ThatFailsAnywhereFailsEverywhereWithItsCause) {
  Trial relayed(short_match(3, typical_link, Mode::relay));
  relayed.scenario.machines = {{.id = 2, .start_ms = 1000}};
  relayed.adjust = [](Game<Pad>&, Options& options) {
    options.tick_rate += options.machine == 2 ? 1 : 0;
  };
  relayed.run();
  EXPECT_EQ(relayed.match(0).phase(), Phase::failed);
  EXPECT_EQ(relayed.events(0, EventKind::ended).at(0).message,
            "the server has met a machine with a different tick rate");

  Trial cut(short_match(4));
  cut.scenario.incidents = cut_both_ways(0, 2, 3);
  cut.adjust = [](Game<Pad>&, Options& options) {
    options.connect_timeout_ms = 9000 - 2000 * options.machine;
  };
  for (const MachineReport& machine : cut.run().machines)
    EXPECT_EQ(machine.ending, Ending::unfinished);
  EXPECT_LT(cut.sim().now_ms(), 5000);
}

TEST(Handshake, APlayerMayStartAfreshWhileAnotherIsAwaited) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    for (const bool says_goodbye : {false, true}) {
      Trial trial(short_match(3, typical_link, mode));
      trial.scenario.machines = {{.id = 2, .start_ms = 12000}};
      trial.sim().run_until(1000);
      if (says_goodbye) trial.match(1).leave();
      trial.sim().run_until(1200);
      ASSERT_TRUE(
          trial.sim().schedule({.at_ms = 0, .kind = Kind::freeze, .machine = 1, .for_ms = 8000}));
      trial.restart(1);
      trial.run();
      trial.expect_agreement({0, 1, 2});
      EXPECT_TRUE(trial.leavers(0).empty());
    }
  }
}

TEST(Handshake, SucceedsWhenARoundTripSpansThousandsOfTicks) {
  Trial trial(short_match(2, {.rtt_ms = 2200}));
  trial.scenario.options.tick_rate = 1000;
  trial.scenario.options.ticks = 20;
  trial.run();
  trial.expect_agreement({0, 1});
}

TEST(Handshake, SaysSoWhenBothClaimTheSameMachine) {
  Trial trial(short_match());
  trial.scenario.options.connect_timeout_ms = 1000;
  trial.adjust = [](Game<Pad>&, Options& options) { options.machine = 0; };
  trial.run();
  EXPECT_THAT(trial.events(1, EventKind::ended).at(0).message,
              HasSubstr("a greeting from machine 0 for machine 1 came here instead"));
}

TEST(Handshake, PlayStartsTogetherOnceTheLastPlayerIsThere) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(short_match(4, bad_link, mode));
    trial.scenario.machines = {{.id = 2, .start_ms = 20000}};
    trial.run();
    trial.expect_agreement({0, 1, 2, 3});
    for (const MachineId id : {0, 1, 3}) {
      EXPECT_NEAR(trial.steps[id][0].at_ms, trial.steps[2][0].at_ms, 51);
    }
  }
}

TEST(Handshake, ARematchIgnoresThePacketsOfTheMatchBefore) {
  Trial before(short_match());
  before.scenario.options.tick_rate = 120;  // its greetings must not fail the rematch either
  Trial same(short_match());
  Capture old;
  for (Trial* earlier : {&before, &same}) {
    earlier->script = [](int, Tick) { return Pad{0xDEAD, true}; };
    earlier->scenario.incidents = {{.at_ms = 3000, .kind = Kind::leave, .machine = 1}};
    capture(*earlier, old);
    earlier->run();
  }
  std::ranges::sort(old);

  Trial rematch(short_match());
  rematch.scenario.seed = 2;
  for (const auto& [at_ms, from, to, bytes] : old) {
    rematch.sim().run_until(at_ms + 40);
    ASSERT_TRUE(rematch.sim().inject(from, to, bytes));
  }
  rematch.run();
  rematch.expect_agreement({0, 1});
  rematch.expect_scripted_inputs(0, 2);
  EXPECT_TRUE(rematch.leavers(0).empty());
  EXPECT_GT(rematch.machine(0).stats.invalid_packets, 400);
}

// Feeds machine 0 whatever `forge` makes of each real datagram, once it is running. Nothing that
// it does may differ from a clean run. Returns its statistics, and how many it was fed.
std::pair<Stats, std::int64_t> expect_no_effect(
    const std::function<std::vector<Bytes>(const Bytes&)>& forge) {
  const Impairment link{.rtt_ms = 100};
  Trial clean(short_match(2, link));
  Capture expected;
  capture(clean, expected);
  clean.run();

  Trial trial(short_match(2, link));
  Capture sent;
  capture(trial, sent);
  std::int64_t fed = 0;
  std::size_t next = 0;
  trial.sim().before_update([&](MachineId id, Match& match) {
    if (id != 0 || match.phase() != Phase::running) return;
    for (; next < sent.size() && std::get<0>(sent[next]) < trial.sim().now_ms() - 60; ++next) {
      if (std::get<2>(sent[next]) != 0) continue;
      for (const Bytes& forged : forge(std::get<3>(sent[next]))) {
        EXPECT_TRUE(trial.sim().inject(1, 0, forged));
        ++fed;
      }
    }
  });
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_TRUE(sent == expected);
  EXPECT_EQ(clean.machine(0).stats.invalid_packets + clean.machine(0).stats.repeated_packets, 0);
  return {trial.machine(0).stats, fed};
}

TEST(BadDatagrams, EveryTruncationExtensionAndFlippedBitIsDroppedAndCounted) {
  const auto [stats, fed] = expect_no_effect([](const Bytes& real) {
    std::vector<Bytes> forged;
    forged.reserve(forged.size() + real.size());
    for (std::size_t size = 0; size < real.size(); ++size) {
      forged.emplace_back(real.begin(), real.begin() + size);
    }
    for (const std::size_t size :
         {real.size() + 1, std::size_t{1200}, std::size_t{1201}, std::size_t{9000}}) {
      forged.push_back(real);
      forged.back().resize(size);
    }
    for (std::size_t bit = 0; bit < real.size() * 8; ++bit) {
      forged.push_back(real);
      forged.back()[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
    }
    return forged;
  });
  EXPECT_GT(fed, 50000);
  EXPECT_EQ(stats.invalid_packets, fed);
}

TEST(BadDatagrams, RepeatsAreDroppedAndCountedHoweverOld) {
  std::vector<Bytes> history;
  const auto [stats, fed] = expect_no_effect([&](const Bytes& real) {
    history.push_back(real);
    std::vector<Bytes> repeats;
    for (const std::size_t age : {0, 1, 20, 31, 32, 127, 128, 129, 256}) {
      if (age < history.size()) repeats.push_back(history[history.size() - 1 - age]);
    }
    return repeats;
  });
  EXPECT_GT(stats.repeated_packets, 1500);
  EXPECT_EQ(stats.invalid_packets + stats.repeated_packets, fed);
}

TEST(BadDatagrams, TheRepeatOfOneThatWasOvertakenIsCountedToo) {
  Trial trial(short_match(2, {}));
  trial.run_through(0, 100);
  Bytes held;
  trial.sim().filter([&](MachineId from, MachineId, auto bytes) {
    if (from != 1 || !held.empty()) return true;
    held.assign(bytes.begin(), bytes.end());
    return false;
  });
  for (const int repeats : {0, 1}) {
    trial.run_through(0, 105 + 5 * repeats);
    ASSERT_TRUE(trial.sim().inject(1, 0, held));
    trial.run_through(0, 107 + 5 * repeats);
    EXPECT_EQ(trial.match(0).stats().repeated_packets, repeats);
  }
}

TEST(BadDatagrams, OneThatAcknowledgesInputsNeverSentIsDropped) {
  // With one seed both matches have the same keys, and in this one machine 0 sends further ahead.
  Trial ahead(short_match(2, {}));
  ASSERT_TRUE(ahead.match(0).set_input_delay(0, 8));
  ASSERT_TRUE(ahead.match(0).allow_ticks(100) && ahead.match(1).allow_ticks(100));
  Capture sent;
  capture(ahead, sent);
  ahead.sim().run_until(3000);
  const auto last = std::find_if(sent.rbegin(), sent.rend(),
                                 [](const auto& packet) { return std::get<1>(packet) == 1; });

  Trial trial(short_match(2, {}));
  ASSERT_TRUE(trial.match(0).allow_ticks(100) && trial.match(1).allow_ticks(100));
  trial.sim().run_until(2500);
  ASSERT_TRUE(trial.sim().inject(1, 0, std::get<3>(*last)));
  trial.sim().run_until(3000);
  EXPECT_EQ(trial.match(0).stats().invalid_packets, 1);
  ASSERT_TRUE(trial.match(0).allow_ticks(500) && trial.match(1).allow_ticks(500));
  trial.run();
  trial.expect_agreement({0, 1});
}

TEST(BadDatagrams, NoiseIsDroppedAndCounted) {
  Random random(5);
  const auto [stats, fed] = expect_no_effect([&](const Bytes& real) {
    std::vector<Bytes> forged(300);
    for (Bytes& bytes : forged) {
      bytes.resize(random.between(1, 24));
      for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.next());
      if (random.chance(0.5)) bytes[0] = static_cast<std::uint8_t>(real[0] + 20);
    }
    return forged;
  });
  EXPECT_EQ(stats.invalid_packets, fed);
}

TEST(BadDatagrams, RealOnesUnderAnotherNameOrReflectedAreDropped) {
  Trial trial(short_match(3, {}));
  std::int64_t fed = 0;
  trial.sim().filter([&](MachineId from, MachineId to, auto bytes) {
    if (is_greeting(bytes) || trial.match(0).phase() != Phase::running) return true;
    const std::vector<MachineId> names = from == 1 && to == 0
                                             ? std::vector{2, 0, 7, 999, server, no_machine}
                                         : from == 0 ? std::vector{to}
                                                     : std::vector<MachineId>{};
    for (const MachineId name : names) fed += trial.sim().inject(name, 0, bytes) ? 1 : 0;
    return true;
  });
  trial.run();
  trial.expect_agreement({0, 1, 2});
  EXPECT_EQ(trial.machine(0).stats.invalid_packets, fed);
}

// A valid tag is what one stray in 2^24 has by chance. What follows it must be safe to read.
TEST(BadDatagrams, ADamagedBodyUnderAValidTagNeverCrashesOrHangs) {
  std::int64_t rejected = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    Trial trial(short_match(3, {.rtt_ms = 60}, seed % 2 == 0 ? Mode::peers : Mode::relay));
    trial.scenario.seed = seed;
    trial.scenario.options.spectators = 1;
    trial.scenario.options.ticks = 150;
    trial.scenario.options.timeout_ms = 500;
    trial.scenario.options.connect_timeout_ms = 2000;
    trial.scenario.incidents = {{.at_ms = 1200, .kind = Kind::kill, .machine = 2}};
    Random random(seed);
    std::map<MachineId, std::uint64_t> nonces;
    std::map<std::pair<MachineId, MachineId>, std::uint64_t> sequences;
    trial.sim().filter([&](MachineId from, MachineId to, auto real) {
      if (is_greeting(real)) {
        std::memcpy(&nonces[from], &real[9], sizeof(std::uint64_t));
        return true;
      }
      const std::uint64_t key =
          XXH3_64bits_withSeed(&nonces[from], 8, nonces[to]) + ++sequences[{from, to}];
      Bytes body(real.begin(), real.end() - 3);
      std::uint64_t tag = tag_of(body, key);
      EXPECT_EQ(std::memcmp(&tag, &real[body.size()], 3), 0);
      if (!random.chance(0.05)) return true;
      body.resize(body.size() + random.between(0, 1) * random.between(0, 200), 0xFF);
      for (int flips = 3; flips > 0; --flips) {
        body[random.between(1, std::ssize(body) - 1)] ^=
            static_cast<std::uint8_t>(1 << random.between(0, 7));
      }
      tag = tag_of(body, key);
      for (int i = 0; i < 3; ++i) body.push_back(static_cast<std::uint8_t>(tag >> 8 * i));
      return !trial.sim().inject(from, to, body);
    });
    for (const MachineReport& machine : trial.run().machines)
      rejected += machine.stats.invalid_packets;
  }
  EXPECT_GT(rejected, 1000);
}

TEST(BadDatagrams, AnInputOutsideItsRangeReachesNoStep) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(short_match(2, {.rtt_ms = 60}, mode));
    trial.scenario.options.ticks = 100;
    trial.scenario.options.timeout_ms = 500;
    int highest = 0;
    trial.adjust = [&](Game<Pad>& game, Options& /*options*/) {
      game = Game<Pad>();
      game.input(field("buttons", &Pad::buttons).range(0, 9))
          .entity<Stirred>("stirred", 1, field("value", &Stirred::value))
          .sample([](int /*player*/, Tick tick) { return Pad{std::uint16_t(tick * 7 % 10)}; })
          .step([&](World& /*world*/, Step<Pad>& step) {
            highest = std::max(highest, int{step.input(1).buttons});
          });
    };
    // Ahead of each of machine 1's packets goes a copy with one bit flipped, towards its end.
    Tagger tagger;
    std::uint64_t number = 0;
    trial.sim().filter([&](MachineId from, MachineId to, auto real) {
      if (tagger.overhear(from, to, real) || from != 1) return true;
      Octets body(real.begin() + (real[0] == 2 ? 5 : 1), real.end() - 3);
      if (++number < 20 || body.size() < 4) return true;
      body[body.size() - 1 - number / 8 % 3] ^= static_cast<std::uint8_t>(1 << number % 8);
      EXPECT_TRUE(trial.sim().inject(from, to, tagger.packet(from, to, number, body)));
      return true;
    });
    trial.sim().run_until(5000);
    EXPECT_EQ(highest, 9);
    EXPECT_GT(trial.match(mode == Mode::relay ? server : 0).stats().invalid_packets, 0);
  }
}

TEST(TransportErrors, BecomeEventsAtALimitedRateAndPlayGoesOn) {
  Trial trial(short_match());
  trial.sim().before_update([](MachineId id, Match& match) {
    if (id == 0) retcon_match_report_transport_error(match.handle(), 1, "100% of %s is full");
  });
  trial.run();
  trial.expect_agreement({0, 1});
  const auto errors = trial.events(0, EventKind::transport_error);
  EXPECT_EQ(errors.size(), 11);
  EXPECT_EQ(errors.at(0).message, "100% of %s is full");
  EXPECT_EQ(errors.at(0).machine, 1);
}

}  // namespace
}  // namespace retcon::test
