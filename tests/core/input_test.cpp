#include <array>
#include <cstring>

#include "trial.hpp"

namespace retcon::test {
namespace {

Pad counting(int /*player*/, Tick tick) { return {static_cast<std::uint16_t>(tick + 1), true}; }

Pad final_input(Trial& trial, Tick tick, int player) {
  return trial.finals[1].at(tick).inputs[player].value_or(Pad{0xFFFF, true});
}

TEST(InputDelay, IsSetPerPlayer) {
  Trial trial(short_match());
  trial.script = counting;
  ASSERT_TRUE(trial.match(0).set_input_delay(0, 5));
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(final_input(trial, 4, 0), Pad{});
  EXPECT_EQ(final_input(trial, 5, 0), counting(0, 0));
  EXPECT_EQ(final_input(trial, 1, 1), Pad{});
  EXPECT_EQ(final_input(trial, 599, 1), counting(1, 597));
}

TEST(InputDelay, GrowingRepeatsTheLastInputWithoutItsMomentaryFields) {
  Trial trial(short_match());
  trial.script = counting;
  trial.run_through(0, 99);
  ASSERT_TRUE(trial.match(0).set_input_delay(0, 5));
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(final_input(trial, 101, 0), counting(0, 99));
  for (const Tick gap : {102, 103, 104}) EXPECT_EQ(final_input(trial, gap, 0), (Pad{100, false}));
  EXPECT_EQ(final_input(trial, 105, 0), counting(0, 100));
}

TEST(InputDelay, ShrinkingDropsSamplesForTicksAlreadyFilled) {
  Trial trial(short_match());
  trial.script = counting;
  trial.run_through(0, 99);
  ASSERT_TRUE(trial.match(0).set_input_delay(0, 0));
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(final_input(trial, 101, 0), counting(0, 99));
  EXPECT_EQ(final_input(trial, 102, 0), counting(0, 102));
}

int delay_of(Trial& trial) { return trial.match(0).player_stats(0)->input_delay_ticks; }

TEST(InputDelay, AutomaticFollowsTheLinkBothWays) {
  Trial trial(short_match(2, {.rtt_ms = 10}));
  trial.scenario.options.input_delay_ticks = automatic;
  trial.scenario.options.ticks = 2400;
  trial.sim().run_until(3000);
  EXPECT_LE(delay_of(trial), 1);
  ASSERT_TRUE(trial.sim().set_link({.rtt_ms = 500}));
  trial.sim().run_until(12000);
  EXPECT_GE(delay_of(trial), 7);
  const std::int64_t stalled = trial.match(0).stats().stalled_ticks;
  trial.sim().run_until(18000);
  EXPECT_EQ(trial.match(0).stats().stalled_ticks, stalled);
  ASSERT_TRUE(trial.sim().set_link({.rtt_ms = 10}));
  trial.run();
  EXPECT_LE(delay_of(trial), 1);
  trial.expect_agreement({0, 1});
}

TEST(InputDelay, AutomaticHoldsStillOnASteadyLinkAndAvoidsWaiting) {
  for (const Mode mode : {Mode::peers, Mode::lockstep, Mode::relay}) {
    Trial trial(short_match(3, typical_link, mode));
    trial.scenario.options.input_delay_ticks = automatic;
    trial.scenario.options.ticks = 1800;
    trial.run();
    trial.expect_agreement({0, 1, 2});
    EXPECT_LE(trial.events(0, EventKind::input_delay).size(), 2);
    EXPECT_LE(trial.machine(0).stats.stalled_ticks, 18);
    EXPECT_LE(delay_of(trial), mode == Mode::lockstep ? 7 : 3);
  }
}

TEST(SetInput, ATapBetweenTicksFiresExactlyOnceAtAnyFrameRate) {
  for (const double frame_rate : {20.0, 60.0, 500.0}) {
    Trial trial(short_match());
    trial.script = {};
    trial.scenario.machines = {{.id = 0, .frame_rate = frame_rate}};
    int taps = 0;
    trial.sim().before_update([&](MachineId id, Match& match) {
      const bool tap = id == 0 && taps < 20 && trial.sim().now_ms() > 1000 + 203 * taps;
      taps += tap ? 1 : 0;
      ASSERT_TRUE(match.set_input(Pad{7, tap}));
    });
    trial.run();
    trial.expect_agreement({0, 1});
    int fired = 0;
    for (Tick tick = 0; tick < 600; ++tick) fired += final_input(trial, tick, 0).tap ? 1 : 0;
    EXPECT_EQ(fired, 20) << frame_rate;
    EXPECT_EQ(final_input(trial, 599, 0).buttons, 7);
  }
}

TEST(SetInput, RefusesWhatIsNotThisMachinesToSet) {
  Trial trial(short_match());
  trial.script = {};
  Match& match = trial.match(0);
  EXPECT_THAT(match.set_input(1, Pad{}).error().message, HasSubstr("player 1 is not on machine 0"));
  EXPECT_FALSE(match.set_input(-1, Pad{}));
  EXPECT_FALSE(match.set_input(99, Pad{}));
  EXPECT_THAT(match.set_input(Stirred{}).error().message, HasSubstr("input type"));
  EXPECT_THAT(match.set_input_delay(0, 256).error().message, HasSubstr("from 0 to 255"));
  EXPECT_FALSE(match.set_input_delay(1, 1));
}

enum class Stance : std::int16_t { low = -3, high = 900 };

// Every scalar, with padding between them, at the size limit.
struct Wide {
  bool flag;
  std::int64_t big;
  std::int8_t tiny;
  float real;
  Stance stance;
  double precise;
  std::array<std::uint8_t, 13> bytes;
  std::array<std::int16_t, 2> stick;
  std::uint32_t undeclared;
};
static_assert(sizeof(Wide) == RETCON_MAX_INPUT_BYTES);

// Rest, single bits, small steps, ramps that wrap, and noise, each for a while.
std::uint64_t wave(std::uint64_t seed, Tick tick, bool noise_only) {
  Random phase(seed, tick / 23);
  const std::uint64_t base = phase.next();
  switch (noise_only ? 0 : phase.between(0, 5)) {
    case 0:
      return Random(seed, tick).next();
    case 1:
      return base ^ std::uint64_t{1} << (tick / 4 * 7 % 64);
    case 2:
      return base + tick / 5 * 3;
    case 3:
      return base + tick * (phase.next() >> phase.between(0, 63));
    case 4:
      return tick % 2 == 0 ? 0 : 0x8000800080008080;
    default:
      return base;
  }
}

Wide wide_input(std::uint64_t seed, int player, Tick tick, bool noise_only) {
  std::array<std::uint64_t, 8> words{};
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = wave(seed * 1000 + player * 10 + i, tick, noise_only);
  }
  words[0] &= ~std::uint64_t{0xFE};  // a bool is 0 or 1
  Wide input{};
  std::memcpy(&input, words.data(), sizeof input);
  return input;
}

auto declared_part(const Wide& in) {
  return std::tuple(in.flag, in.big, in.tiny, std::bit_cast<std::uint32_t>(in.real), in.stance,
                    std::bit_cast<std::uint64_t>(in.precise), in.bytes, in.stick);
}

// Returns the report, having checked every input of every final tick on every machine.
Report play_wide(const Scenario& scenario, bool noise_only) {
  Game<Wide> game;
  game.input(field("flag", &Wide::flag), field("big", &Wide::big), field("tiny", &Wide::tiny),
             field("real", &Wide::real), field("stance", &Wide::stance),
             field("precise", &Wide::precise), field("bytes", &Wide::bytes),
             field("stick", &Wide::stick));
  game.entity<Stirred>("stirred", 1, field("value", &Stirred::value));
  game.step([](World&, Step<Wide>&) {});
  game.sample(
      [&](int player, Tick tick) { return wide_input(scenario.seed, player, tick, noise_only); });
  int wrong = 0;
  game.confirmed([&](const View&, const Step<Wide>& step, std::uint64_t) {
    for (int player = 0; player < step.players(); ++player) {
      const Wide sent = wide_input(scenario.seed, player, step.tick(), noise_only);
      const Wide got = step.input(player);
      wrong += declared_part(got) == declared_part(sent) && got.undeclared == 0 ? 0 : 1;
    }
  });
  Report report = Simulator::create(scenario, game).value().run();
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_EQ(wrong, 0) << "seed " << scenario.seed;
  return report;
}

TEST(InputCoding, EveryScalarArrivesExactlyHoweverItMoves) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const double rtt_ms = Random(seed).unit() * 400;
    play_wide({.options = {.ticks = 500, .max_prediction_ticks = 30},
               .seed = seed,
               .link = {.rtt_ms = rtt_ms, .jitter_ms = 20, .loss = 0.2}},
              false);
  }
}

TEST(InputCoding, ABacklogLargerThanAPacketArrivesOverSeveral) {
  Scenario scenario{.options = {.ticks = 600, .max_prediction_ticks = 200}, .link = typical_link};
  scenario.incidents = {{.at_ms = 1000, .kind = Kind::cut, .machine = 0, .to = 1},
                        {.at_ms = 4000, .kind = Kind::heal, .machine = 0, .to = 1}};
  const Report report = play_wide(scenario, true);
  EXPECT_GT(report.machines[1].stats.deepest_rollback_ticks, 150);
  EXPECT_GT(report.machines[0].stats.largest_packet_bytes, 600);
  EXPECT_LE(report.machines[0].stats.largest_packet_bytes, RETCON_MAX_DATAGRAM_BYTES - 28);
}

TEST(InputCoding, TheMostPlayersWithTheLargestInputsAllGetThrough) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Scenario scenario{.options = {.mode = mode, .players = 16, .ticks = 60, .spectators = 1},
                      .link = typical_link};
    for (int player = 0; player < 16; ++player)
      scenario.options.player_machines.push_back(player % 8);
    for (const MachineReport& machine : play_wide(scenario, true).machines) {
      EXPECT_EQ(machine.ending, Ending::finished);
      EXPECT_LE(machine.stats.largest_packet_bytes, RETCON_MAX_DATAGRAM_BYTES - 28);
    }
  }
}

TEST(InputCoding, TheLargestDelayAndPredictionSurviveALongOutage) {
  Trial trial(short_match(3));
  Options& options = trial.scenario.options;
  options.ticks = 5000;
  options.input_delay_ticks = RETCON_MAX_INPUT_DELAY_TICKS;
  options.max_prediction_ticks = RETCON_MAX_PREDICTION_TICKS;
  options.timeout_ms = 30000;
  trial.scenario.incidents = {{.at_ms = 30000, .kind = Kind::cut, .machine = 0, .to = 1},
                              {.at_ms = 55000, .kind = Kind::heal, .machine = 0, .to = 1}};
  trial.run();
  trial.expect_agreement({0, 1, 2});
  trial.expect_scripted_inputs(1, RETCON_MAX_INPUT_DELAY_TICKS);
  EXPECT_EQ(trial.machine(1).stats.invalid_packets, 0);
}

}  // namespace
}  // namespace retcon::test
