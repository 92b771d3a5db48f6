// Two features at once, or one near its limit.
#include <array>
#include <cmath>
#include <limits>

#include "trial.hpp"

namespace retcon::test {
namespace {

struct Barrel {
  std::array<std::uint32_t, 5> noise;
  int x;
};

struct Clock {
  Tick tick;
};

// Several packets of barrels that all predict and that move at tick 100, and then a clock.
void add_barrels(Trial& trial, int count) {
  trial.adjust = [count](Game<Pad>& game, Options& /*options*/) {
    game.entity<Barrel>("barrel", count, {.prediction = Predict::all},
                        field("noise", &Barrel::noise).authoritative(), field("x", &Barrel::x));
    game.entity<Clock>("clock", 1, {.preset = Preset::none}, field("tick", &Clock::tick));
  };
  trial.on_server = [count](World& world, Step<Pad>& step) {
    for (int barrel = 0; step.tick() == 0 && barrel < count; ++barrel) world.spawn(Barrel{});
    if (step.tick() == 0) world.spawn(Clock{});
    world.first<Clock>()->tick = step.tick();
    Random random(step.tick());
    for (auto barrel : world.each<Barrel>()) {
      for (std::uint32_t& word : barrel->noise) word = static_cast<std::uint32_t>(random.next());
      if (step.tick() == 100) barrel->x = 1000;
    }
  };
}

int moved_barrels(Match& match) {
  int moved = 0;
  for (auto barrel : match.state().each<Barrel>()) moved += barrel->x == 1000 ? 1 : 0;
  return moved;
}

TEST(Strain, EntitiesAreCorrectedEvenIfTheirPacketAlwaysComesWithTheNextSnapshot) {
  Trial trial(short_match(1, perfect_link));
  add_barrels(trial, 80);
  std::vector<std::vector<std::uint8_t>> held;
  double last_ms = 0;
  trial.loses = [&](MachineId from, MachineId /*to*/, auto bytes) {
    if (from != server) return false;
    if (std::exchange(last_ms, trial.sim().now_ms()) == trial.sim().now_ms()) {
      held.emplace_back(bytes.begin(), bytes.end());
      return true;
    }
    for (const auto& late : std::exchange(held, {}))
      EXPECT_TRUE(trial.sim().inject(server, 0, late));
    return false;
  };
  trial.run_through(110);
  ASSERT_FALSE(held.empty());
  EXPECT_EQ(moved_barrels(trial.match(0)), 80);
}

TEST(Strain, PredictedEntitiesThatOutgrowABudgetStarveNothing) {
  Trial trial(short_match());
  trial.scenario.options.client_bytes_per_second = 20000;
  add_barrels(trial, 300);
  trial.run_through(300);
  EXPECT_EQ(moved_barrels(trial.match(0)), 300);
  const auto clock = trial.match(0).state().first<Clock>();
  ASSERT_TRUE(clock);
  EXPECT_GT(clock->tick, 200);
}

TEST(Strain, KeepingALinkAliveLeavesRoomInTheSmallestBudget) {
  Trial trial(short_match());
  trial.scenario.options.client_bytes_per_second = 500;
  trial.scenario.options.timeout_ms = 500;
  trial.run_through(300);
  EXPECT_GT(trial.stats(0).confirmed_tick, 270);
}

struct Gun {
  int ammo;
  float heat;
};

// It is the server's until tick 60, and then player 0's.
void add_gun(Trial& trial) {
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.entity<Gun>("gun", 1, {.prediction = Predict::all, .delegable = true},
                     field("ammo", &Gun::ammo).range(1, 50).controller_only(),
                     field("heat", &Gun::heat));
  };
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 0) world.spawn(Gun{.ammo = 30});
    if (step.tick() == 60) world.delegate(world.first<Gun>().id(), 0);
  };
}

TEST(Strain, ADelegatedEntityKeepsItsPrivateFieldsWhichOthersReadAsZero) {
  Trial trial(short_match(2));
  add_gun(trial);
  trial.run_through(55);
  EXPECT_EQ(trial.match(1).state().first<Gun>()->ammo, 0);
  trial.finish();
  EXPECT_EQ(trial.match(server).state().first<Gun>()->ammo, 30);
  EXPECT_EQ(trial.match(0).state().first<Gun>()->ammo, 30);
  EXPECT_TRUE(trial.events(1, EventKind::out_of_range).empty());
}

TEST(Strain, AClaimThatIsNotFiniteIsRejected) {
  Trial trial(short_match());
  add_gun(trial);
  trial.run_through(100);
  Match& holder = trial.match(0);
  holder.edit<Gun>(holder.state().first<Gun>().id())->heat = std::numeric_limits<float>::infinity();
  trial.run_through(130);
  EXPECT_EQ(trial.match(server).state().first<Gun>()->heat, 0);
  EXPECT_GT(trial.stats(server).rejected_inputs, 0);
}

TEST(Strain, TheServerMovesADelegatedEntityByTakingItBackWithinOneStep) {
  Trial trial(short_match());
  trial.switches.props = 1;
  trial.script = [](int /*player*/, Tick /*tick*/) { return Pad{}; };
  trial.on_server = [](World& world, Step<Pad>& step) {
    const auto prop = world.first<Prop>();
    if (step.tick() == 90) {
      world.set_controller(prop.id(), no_player);
      prop->x = 500;
    }
    if (step.tick() == 30 || step.tick() == 90) world.delegate(prop.id(), 0);
  };
  trial.run_through(150);
  for (const MachineId id : {server, 0}) EXPECT_EQ(trial.match(id).state().first<Prop>()->x, 500);
}

TEST(Strain, TheInputOfAHiddenVehiclesDriverIsHiddenToo) {
  Trial trial(short_match(3));
  trial.switches.tank.prediction = Predict::all;
  trial.script = full_throttle;
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.visible<Tank>(
        [](const View&, int, Entity<const Tank> tank) { return tank.controller() != 1; });
  };
  std::array<bool, 3> heard{};
  trial.on_client = [&](MachineId id, World& /*world*/, Step<Pad>& step) {
    for (int player = 0; id == 0 && player < 3; ++player)
      heard[player] |= step.input(player).throttle != 0;
  };
  trial.finish();
  EXPECT_EQ(heard, (std::array{true, false, true}));
}

TEST(Strain, ALastMessageArrivesBeforeALeaveOrAKick) {
  const std::vector<std::byte> words(3000);
  for (const MachineId sender : {0, server}) {
    Trial trial(short_match(1, typical_link));
    trial.run_through(60);
    const MachineId receiver = sender == server ? 0 : server;
    ASSERT_TRUE(trial.match(sender).send(receiver, words));
    if (sender == server) {
      ASSERT_TRUE(trial.match(server).kick(0));
    } else {
      trial.match(0).leave();
    }
    trial.run_through(120);
    EXPECT_TRUE(trial.match(receiver).next_message());
    EXPECT_EQ(trial.match(0).phase(), sender == server ? Phase::dropped : Phase::left);
  }
}

TEST(Strain, AMatchEndsPromptlyWhateverTheTripTheIntervalOrTheBudget) {
  struct Case {
    int tick_rate, every_ticks, budget;
    double rtt_ms;
  };
  for (const Case& one : {Case{240, 1, 0, 450}, {20, 256, 0, 100}, {500, 1, 2000, 100}}) {
    Trial trial(short_match(2, {.rtt_ms = one.rtt_ms, .loss = 0.2}));
    Options& options = trial.scenario.options;
    options.tick_rate = one.tick_rate;
    options.ticks = 100;
    options.snapshot_every_ticks = one.every_ticks;
    options.client_bytes_per_second = one.budget;
    add_barrels(trial, 40);
    trial.finish();
    for (const MachineId id : {0, 1}) {
      trial.expect_agreement(id);
      EXPECT_LT(trial.events(id, EventKind::ended).at(0).at_ms -
                    trial.events(server, EventKind::ended).at(0).at_ms,
                3000);
    }
  }
}

template <std::size_t Size>
struct Noise {
  std::array<std::uint8_t, Size> bytes;
};

// One client, whose players' inputs never repeat, holds a packet's worth of delegated barrels.
template <std::size_t Size>
Result<Simulator> noisy_match(int players, int tick_rate, double rtt_ms) {
  Game<Noise<Size>> game;
  game.input(field("bytes", &Noise<Size>::bytes));
  game.template entity<Barrel>("barrel", 64, {.delegable = true}, field("noise", &Barrel::noise));
  game.step([](World& world, Step<Noise<Size>>& step) {
    while (step.joined(0) && world.delegate(world.spawn(Barrel{}).id(), 0)) {
    }
  });
  game.sample([](int player, Tick tick) {
    Noise<Size> input;
    Random random(tick, player);
    for (std::uint8_t& byte : input.bytes) byte = static_cast<std::uint8_t>(random.next());
    return input;
  });
  Scenario scenario = short_match(players, {.rtt_ms = rtt_ms});
  scenario.options.player_machines.assign(players, 0);
  scenario.options.tick_rate = tick_rate;
  scenario.options.ticks = 0;
  scenario.options.max_prediction_ticks = 4;
  scenario.incidents = {
      {1500, Kind::join, 0}, {3000, Kind::cut, 0, server}, {3600, Kind::heal, 0, server}};
  return Simulator::create(scenario, game);
}

TEST(Strain, InputsThatOutgrowAPacketAreStillOnTime) {
  std::array runs{noisy_match<8>(16, 60, 100).value(), noisy_match<64>(2, 60, 200).value(),
                  noisy_match<1>(1, 1000, 300).value()};
  for (Simulator& run : runs) {
    run.run_until(5000);
    const std::int64_t late_inputs = run.match(server)->stats().late_inputs;
    run.run_until(6000);
    EXPECT_TRUE(run.match(server)->player_stats(0)->present);
    EXPECT_EQ(run.match(server)->stats().late_inputs, late_inputs);
    EXPECT_EQ(run.match(server)->stats().invalid_packets, 0);
  }
  EXPECT_EQ(noisy_match<64>(3, 60, 0).error().message,
            "3 players on one client have inputs of 64 bytes each, and the limit for all is 128");
}

TEST(Strain, NoInputIsLateWhenTheDelayShrinks) {
  for (const Impairment& link : {perfect_link, steady_link}) {
    Trial trial(short_match(1, link));
    trial.scenario.options.input_delay_ticks = 10;
    trial.scenario.incidents = {{.at_ms = 3000, .kind = Kind::set_input_delay, .ticks = 0}};
    trial.finish();
    EXPECT_EQ(trial.stats(server).late_inputs, 0);
    EXPECT_EQ(trial.replaced_inputs(0, 200), 0);
  }
}

TEST(Strain, NoInputIsLateAtTheStartWhenFramesAreLongerThanTicks) {
  for (const double frame_rate : {15, 20, 25, 30, 45}) {
    for (const double start_ms : {0, 11, 23, 40}) {
      Trial trial(short_match(1, perfect_link));
      trial.scenario.options.ticks = 60;
      trial.scenario.machines = {{.start_ms = start_ms, .frame_rate = frame_rate}};
      trial.finish();
      EXPECT_EQ(trial.stats(server).late_inputs, 0) << frame_rate << " from " << start_ms;
    }
  }
}

TEST(Strain, APredictedSpawnHasTheServersIdEvenInAnotherSlot) {
  Trial trial(short_match());
  trial.switches.has_shells = true;
  trial.script = [](int /*player*/, Tick tick) { return Pad{0, tick == 200 || tick == 204}; };
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 202) world.despawn(world.first<Shell>().id());
  };
  trial.finish();
  const std::vector<Copy<Shell>> predicted = trial.frames_from(205).front().scene.shells;
  ASSERT_EQ(predicted.size(), 2U);
  EXPECT_EQ(predicted[1].id, trial.truth.at(205).shells.at(0).id);
}

TEST(Strain, AnEntityThatIsBeingDrivenDoesNotJumpBackWhenItIsDelegated) {
  Trial trial(short_match());
  trial.switches.props = 1;
  trial.script = full_throttle;
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 30) world.set_controller(world.first<Prop>().id(), 0);
    if (step.tick() == 150) world.delegate(world.first<Prop>().id(), 0);
  };
  trial.run_through(200);
  double x = 0;
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    ASSERT_GE(frame.scene.props[0].x, std::exchange(x, frame.scene.props[0].x)) << frame.tick;
  }
  EXPECT_TRUE(trial.match(0).state().first<Prop>().delegated());
}

TEST(Strain, AnEntityAtTheEdgeOfSightDoesNotComeAndGo) {
  Trial trial(short_match());
  trial.switches.props = 1;
  trial.switches.prop.visible_within = 8;
  trial.script = [](int /*player*/, Tick /*tick*/) { return Pad{}; };
  trial.on_server = [](World& world, Step<Pad>& step) {
    world.first<Prop>()->x = std::array{7.5, 8.5, 9.5, 8.5, 7.5, 7.5}[step.tick() / 60];
  };
  for (const auto& [tick, seen] :
       {std::pair(50, true), {110, true}, {170, false}, {230, false}, {290, true}}) {
    trial.run_through(tick);
    EXPECT_EQ(static_cast<bool>(trial.match(0).state().first<Prop>()), seen) << tick;
  }
}

struct Letter {
  std::array<std::uint64_t, 45> address;
  std::array<std::uint64_t, 45> contents;
};

TEST(Strain, PrivateFieldsThatArriveBeforeTheirEntityAreKept) {
  Trial trial(short_match());
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.entity<Letter>("letter", 2, {.preset = Preset::none}, field("address", &Letter::address),
                        field("contents", &Letter::contents).controller_only());
  };
  trial.on_server = [](World& world, Step<Pad>& step) {
    Random random(1);
    for (int count = 0; step.tick() == 359 && count < 2; ++count) {
      const auto letter = world.spawn(Letter{}, 0);
      for (std::uint64_t& word : letter->address) word = random.next();
      for (std::uint64_t& word : letter->contents) word = random.next();
    }
  };
  int large_packets = 0;
  trial.loses = [&](MachineId from, MachineId to, auto bytes) {
    return bytes.size() > 700 && ++large_packets == 2 && trial.sim().inject(from, to, bytes);
  };
  trial.finish();
  EXPECT_EQ(large_packets, 2);
  EXPECT_EQ(trial.match(0).state().first<Letter>()->contents,
            trial.match(server).state().first<Letter>()->contents);
}

TEST(Strain, AReaderThatTakesNothingIsSentOneBufferAndNoMore) {
  Trial trial(short_match());
  trial.scenario.options.message_buffer_bytes = 640;
  int accepted = 0;
  trial.on_frame = [&](MachineId id, Match& match) {
    if (id == 0 && match.send(server, std::array<std::byte, 64>{})) ++accepted;
  };
  trial.run_through(200);
  EXPECT_EQ(accepted, 10);
}

TEST(Strain, AnEmptyWorldIsReceivedToo) {
  Trial trial(short_match(1, perfect_link));
  trial.on_server = [](World& world, Step<Pad>& /*step*/) {
    world.despawn(world.first<Tank>().id());
  };
  int snapshots = 0;
  trial.on_received = [&](MachineId, const View&, Tick) { ++snapshots; };
  trial.finish();
  EXPECT_EQ(snapshots, 361);
}

}  // namespace
}  // namespace retcon::test
