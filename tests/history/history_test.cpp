// Regions whose history holds only the blocks that changed.
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <optional>
#include <string>

#include "canvas.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::test {
namespace {

using testkit::LoggedEvent;
using testkit::Report;
using testkit::Scenario;
using testkit::Simulator;

constexpr std::size_t block = RETCON_REGION_BLOCK_BYTES;
constexpr Easel told{.tells = true};
constexpr Easel found{};

Scenario lossy_match(Mode mode = Mode::peers, Tick ticks = 150) {
  return {.options = {.mode = mode, .ticks = ticks, .input_delay_ticks = 1},
          .link = {.rtt_ms = 160, .jitter_ms = 30, .loss = 0.1}};
}

// One canvas for each machine, in the order of the scenario's machines.
class Studio {
 public:
  Studio(const Scenario& scenario, const Painting& painting, const std::vector<Easel>& easels) {
    const std::vector<MachineId> ids = testkit::machines_of(scenario.options);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      canvases.emplace_back(painting, easels[i % easels.size()]);
    }
    sim.emplace(Simulator::create(scenario, [this, ids](const Options& options) {
                  const auto place = std::ranges::find(ids, options.machine) - ids.begin();
                  return Match::create(canvases[place].game(), options);
                }).value());
  }

  [[nodiscard]] std::vector<LoggedEvent> events(MachineId id, EventKind kind) const {
    std::vector<LoggedEvent> chosen;
    for (const LoggedEvent& event : sim->events(id)) {
      if (event.kind == kind) chosen.push_back(event);
    }
    return chosen;
  }

  std::deque<Canvas> canvases;
  std::optional<Simulator> sim;
};

// Runs the match, and compares each machine that steps with one that holds every player.
Report expect_right(Studio& studio, Scenario scenario, const Painting& painting, Region kind) {
  Report report = studio.sim->run();
  EXPECT_TRUE(report.ok) << report.problem;
  scenario.options.mode = Mode::lockstep;
  scenario.options.max_prediction_ticks = automatic;
  scenario.options.spectators = 0;
  scenario.incidents.clear();
  scenario.options.player_machines.assign(scenario.options.players, 0);
  Studio offline(scenario, painting, {{.kind = kind}});
  offline.sim->run();
  EXPECT_EQ(std::ssize(offline.canvases[0].hashes), scenario.options.ticks);
  for (std::size_t i = 0; i < report.machines.size(); ++i) {
    if (report.machines[i].id == server) continue;
    SCOPED_TRACE("machine " + std::to_string(i));
    EXPECT_EQ(studio.canvases[i].wrong_states, 0);
    EXPECT_TRUE(studio.canvases[i].copy() == offline.canvases[0].copy());
    EXPECT_TRUE(studio.canvases[i].hashes == offline.canvases[0].hashes);
  }
  return report;
}

// The hash after ten ticks of a match that starts from those bytes.
std::uint64_t hash_after(std::vector<std::uint8_t> bytes,
                         const std::function<void(std::span<std::uint8_t>, Tick)>& step = {}) {
  Game<Brush> game;
  game.input(field("colour", &Brush::colour));
  game.region("bytes", bytes.data(), bytes.size());
  game.step([&](World&, Step<Brush>& now) {
    if (step) step(bytes, now.tick());
  });
  const Scenario scenario{.options = {.players = 1, .ticks = 10}};
  return Simulator::create(scenario, game)->run().machines[0].stats.confirmed_hash;
}

std::vector<std::uint8_t> noise(std::size_t size) {
  std::vector<std::uint8_t> bytes(size);
  Random random(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.next());
  return bytes;
}

Recording record(const Painting& painting, const Easel& easel) {
  Scenario scenario = lossy_match();
  scenario.options.record_bytes = 1 << 22;
  scenario.options.key_frame_ticks = 10;
  Studio studio(scenario, painting, {easel});
  EXPECT_TRUE(studio.sim->run().ok);
  return Recording::open(studio.sim->match(0)->clip().value()).value();
}

struct Viewing {
  std::optional<Difference> difference;
  int shallow_events = 0;
  Stats stats{};
};

Viewing view(const Recording& recording, Canvas& canvas, int rollback_ticks, Tick from = 0) {
  Match match =
      Match::play(canvas.game(), recording, {.max_rollback_ticks = rollback_ticks}).value();
  EXPECT_TRUE(match.seek(from));
  Viewing viewing;
  for (std::int64_t now_us = 0; now_us < 10'000'000; now_us += 100'000) {
    match.update(now_us);
    for (const Event& event : match.events()) {
      if (event.kind == EventKind::desync) viewing.difference = *event.difference;
      viewing.shallow_events += event.kind == EventKind::history_shallow ? 1 : 0;
    }
  }
  viewing.stats = match.stats();
  EXPECT_EQ(viewing.stats.tick, 150);
  return viewing;
}

std::string refusal_of(const Game<Brush>& game) {
  const Result<Match> match = Match::create(game, {});
  return match ? "" : match.error().message;
}

TEST(RegionHistory, EveryStateEqualsAFullCopy) {
  constexpr std::array<std::size_t, 9> sizes{1, 7, 255, 256, 257, 3001, 8192, 8193, 40037};
  constexpr std::array modes{Mode::peers, Mode::peers, Mode::relay, Mode::lockstep};
  const char* wanted = std::getenv("RETCON_HISTORY_SEEDS");
  int replayed_steps = 0;
  std::size_t shallow_machines = 0;
  for (std::uint64_t seed = 1; seed <= (wanted != nullptr ? std::stoull(wanted) : 18); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    Scenario scenario = lossy_match(modes[seed % modes.size()], 100);
    scenario.seed = seed;
    scenario.options.players = static_cast<int>(random.between(2, 3));
    scenario.options.spectators = static_cast<int>(random.between(0, 1));
    scenario.options.max_steps_per_update = random.chance(0.3) ? 3 : 0;
    if (scenario.options.mode != Mode::lockstep) {
      scenario.options.max_prediction_ticks = static_cast<int>(random.between(1, 12));
    }
    const Painting painting{.size = sizes[seed % sizes.size()],
                            .strokes = static_cast<int>(random.between(1, 8)),
                            .flood_every_ticks = random.chance(0.5) ? 13 : 0};
    const Region kind = random.chance(0.25) ? Region::local : Region::portable;
    std::vector<Easel> easels(4);
    for (Easel& easel : easels) {
      easel = {random.chance(0.5), static_cast<std::size_t>(random.between(0, 3)) * 700,
               static_cast<std::size_t>(random.between(0, 63)), kind};
    }
    Studio studio(scenario, painting, easels);
    expect_right(studio, scenario, painting, kind);
    for (MachineId id = 0; id < scenario.options.players; ++id) {
      replayed_steps += studio.canvases[id].replayed_steps;
      shallow_machines += studio.events(id, EventKind::history_shallow).empty() ? 0 : 1;
    }
  }
  EXPECT_GT(replayed_steps, 300);
  EXPECT_GT(shallow_machines, 3);
}

TEST(RegionHistory, WithNoBoundEveryByteMayChangeInEveryTick) {
  const Painting painting{.flood_every_ticks = 1};
  Scenario scenario = lossy_match();
  scenario.link.rtt_ms = 400;
  Studio studio(scenario, painting, {told, found});
  const Report report = expect_right(studio, scenario, painting, Region::portable);
  for (const MachineId id : {0, 1}) {
    EXPECT_EQ(report.machines[id].stats.deepest_rollback_ticks, 8);
    EXPECT_TRUE(studio.events(id, EventKind::history_shallow).empty());
  }
}

TEST(RegionHistory, WithinItsBoundItCostsNoDepthAndLittleMemory) {
  // A stroke of a block's length touches at most two.
  const Painting painting{.size = 300000, .strokes = 4, .longest_stroke = block};
  Scenario scenario = lossy_match(Mode::peers, 60);
  scenario.link.rtt_ms = 400;
  Studio studio(scenario, painting, {{.tells = true, .change_bytes_per_tick = 8 * block}, found});
  const Report report = expect_right(studio, scenario, painting, Region::portable);
  EXPECT_EQ(report.machines[0].stats.deepest_rollback_ticks, 8);
  EXPECT_TRUE(studio.events(0, EventKind::history_shallow).empty());
  EXPECT_LT(report.machines[0].stats.history_bytes, painting.size * 3 / 2);
  EXPECT_GT(report.machines[1].stats.history_bytes, 9 * painting.size);
}

TEST(RegionHistory, PastItsBoundItPredictsLessAndSaysSo) {
  const Painting painting{.size = 64 * block, .flood_every_ticks = 1};
  const Scenario scenario = lossy_match();
  // Eight ticks of that hold two floods, and the shadow a third.
  Studio studio(scenario, painting, {{.change_bytes_per_tick = 16 * block}, found});
  const Report report = expect_right(studio, scenario, painting, Region::portable);
  EXPECT_EQ(report.machines[0].stats.deepest_rollback_ticks, 3);
  EXPECT_GT(report.machines[0].stats.stalled_ticks, 20);

  const std::vector<LoggedEvent> shallow = studio.events(0, EventKind::history_shallow);
  ASSERT_EQ(shallow.size(), 1);
  EXPECT_EQ(shallow[0].field, "canvas");
  EXPECT_EQ(shallow[0].value, 3);
  EXPECT_EQ(shallow[0].amount, 64 * block);
  EXPECT_TRUE(studio.events(1, EventKind::history_shallow).empty());
}

TEST(RegionHistory, AReplayThatFillsItWaitsWithTheViewHeld) {
  const Painting painting{.strokes = 0};
  Studio studio(lossy_match(), painting, {{.change_bytes_per_tick = block}});
  // Nothing changes until a tick is run again.
  Canvas& canvas = studio.canvases[0];
  Tick newest = -1;
  canvas.after_step = [&](Tick tick) {
    if (tick <= newest) std::memset(canvas.bytes().data(), canvas.replayed_steps, painting.size);
    newest = std::max(newest, tick);
  };
  int held_frames = 0;
  std::uint64_t shown = 0;
  studio.sim->after_update([&](MachineId id, Match& match) {
    if (id != 0) return;
    const std::uint64_t value = match.state().first<Tally>()->value;
    if (match.stats().view_held) {
      ++held_frames;
      EXPECT_EQ(value, shown);
    }
    shown = value;
  });
  studio.sim->run();
  EXPECT_GT(held_frames, 10);
  EXPECT_EQ(canvas.wrong_states, 0);
  EXPECT_EQ(canvas.hashes.size(), 150);
}

TEST(RegionHistory, AFullOneNamesThePlayerThatItWaitsFor) {
  Scenario scenario = lossy_match();
  scenario.link = {};
  scenario.incidents = {
      {.at_ms = 1500, .kind = testkit::Incident::Kind::freeze, .machine = 1, .for_ms = 500}};
  const Painting painting{.flood_every_ticks = 1};
  Studio studio(scenario, painting, {{.change_bytes_per_tick = block}});
  expect_right(studio, scenario, painting, Region::portable);
  ASSERT_FALSE(studio.events(0, EventKind::waiting).empty());
  EXPECT_EQ(studio.events(0, EventKind::waiting)[0].player, 1);
}

TEST(RegionHistory, AClientRollsBackRightWithinAndPastItsBound) {
  for (const std::size_t bound : {std::size_t{0}, 4 * block}) {
    SCOPED_TRACE(bound);
    Scenario scenario = lossy_match(Mode::server, 300);
    scenario.options.players = 1;
    Canvas ours({.flood_every_ticks = 11}, {.tells = true, .change_bytes_per_tick = bound});
    Canvas theirs({}, found);
    struct Pawn {
      std::int32_t place;
    };
    auto sim = Simulator::create(scenario, [&](const Options& options) {
      const bool is_server = options.machine == server;
      Game<Brush> game = (is_server ? theirs : ours).game();
      game.entity<Pawn>("pawn", 1, field("place", &Pawn::place));
      game.setup([](World& world, int /*players*/) { world.spawn(Pawn{}, 0); });
      game.step([&, is_server](World& world, Step<Brush>& step) {
        // Only the server knows of this push, so the client is corrected.
        world.first<Pawn>()->place += is_server && step.tick() % 7 == 0 ? 5 : 1;
        if (!is_server) ours.advance(world, step);
      });
      return Match::create(game, options);
    });
    const Report report = sim->run();
    EXPECT_EQ(report.machines[0].ending, testkit::Ending::finished);
    EXPECT_GT(ours.replayed_steps, 20);
    EXPECT_EQ(ours.wrong_states, 0);
    EXPECT_EQ(
        std::ranges::count(sim->events(0), EventKind::history_shallow, &LoggedEvent::kind) > 0,
        bound > 0);
  }
}

TEST(RegionHistory, BlocksThatAreToldButEqualTakeNoRoom) {
  const Painting painting{.strokes = 1, .longest_stroke = 1};
  const Scenario scenario = lossy_match();
  Studio studio(scenario, painting, {{.tells = true, .change_bytes_per_tick = 1}});
  for (Canvas& canvas : studio.canvases) {
    canvas.after_step = [&canvas](Tick) { canvas.changes.tell(nullptr, SIZE_MAX); };
  }
  expect_right(studio, scenario, painting, Region::portable);
  EXPECT_TRUE(studio.events(0, EventKind::history_shallow).empty());
}

TEST(RegionHistory, ARollbackUndoesWhatWasWrittenBetweenUpdates) {
  for (const bool tells : {false, true}) {
    Studio studio(lossy_match(), {.strokes = 0}, {{.tells = tells, .kind = Region::local}});
    Canvas& canvas = studio.canvases[0];
    std::int64_t rollbacks = 0;
    studio.sim->run_until(1000);
    studio.sim->before_update([&](MachineId id, Match& match) {
      if (id != 0) return;
      rollbacks = match.stats().rollbacks;
      canvas.changes.edit(canvas.bytes()[1000]) = 1;
    });
    int seen = 0;
    canvas.after_step = [&](Tick) {
      if (studio.sim->match(0)->stats().rollbacks > rollbacks) {
        ++seen;
        EXPECT_EQ(canvas.bytes()[1000], 0);
      }
      canvas.changes.edit(canvas.bytes()[1000]) = 0;
    };
    studio.sim->run();
    EXPECT_GT(seen, 10);
  }
}

TEST(RegionHistory, ABlockThatFoundNoRoomAndWasChangedBackLeavesTheHashRight) {
  constexpr Tick surprise_tick = 50;
  std::array<std::vector<std::uint8_t>, 2> regions;
  Scenario scenario{.options = {.ticks = 80}, .link = {.rtt_ms = 200}};
  Simulator sim =
      Simulator::create(scenario, [&](const Options& options) {
        std::vector<std::uint8_t>& bytes = regions[options.machine];
        bytes.resize(64 * block);
        Game<Brush> game;
        game.input(field("colour", &Brush::colour));
        game.region("bytes", bytes.data(), bytes.size(), Region::portable,
                    {.change_bytes_per_tick = block});
        game.sample([](int /*player*/, Tick tick) { return Brush{tick >= surprise_tick}; });
        // Only a wrong guess floods it, so no replay writes these blocks.
        game.step([&bytes](World&, Step<Brush>& step) {
          if (step.input(0).colour != step.input(1).colour) std::ranges::fill(bytes, 1);
        });
        return Match::create(game, options);
      }).value();
  int floods = 0;
  sim.after_update([&](MachineId id, Match& /*match*/) {
    floods += id == 0 && regions[0].back() != 0;
    if (id == 0) std::ranges::fill(regions[0], 0);
  });
  const Report report = sim.run();
  EXPECT_GT(floods, 0);
  EXPECT_TRUE(report.ok) << report.problem;
}

TEST(RegionHistory, TheGameMayFillARegionUntoldUntilTheFirstTick) {
  for (const Mode mode : {Mode::peers, Mode::lockstep}) {
    Studio studio(lossy_match(mode), {}, {told, found});
    for (Canvas& canvas : studio.canvases) std::ranges::fill(canvas.bytes(), 9);
    const Report report = studio.sim->run();
    EXPECT_TRUE(report.ok) << report.problem;
    EXPECT_EQ(studio.canvases[0].wrong_states, 0);
  }
}

TEST(RegionHistory, NothingIsAllocatedAfterCreation) {
  int allocations = 0;
  Scenario scenario = lossy_match();
  scenario.options.allocator = {&allocations,
                                [](void* count, std::size_t size) {
                                  ++*static_cast<int*>(count);
                                  return std::malloc(size);
                                },
                                [](void*, void* memory, std::size_t) { std::free(memory); }};
  Studio studio(scenario, {.flood_every_ticks = 20},
                {{.tells = true, .change_bytes_per_tick = block}, found});
  const int at_creation = allocations;
  EXPECT_TRUE(studio.sim->run().ok);
  EXPECT_GT(at_creation, 0);
  EXPECT_EQ(allocations, at_creation);
}

// A recording's key frames and digests are taken from old states, here of a history that is full.
TEST(RegionHistory, ARecordingOfItPlaysFromEachKeyFrame) {
  for (const std::size_t size : {3001, 20000}) {
    const Painting painting{.size = size, .flood_every_ticks = 13};
    const Recording recording = record(painting, {.tells = true, .change_bytes_per_tick = 1000});
    EXPECT_GE(recording.info().key_frames, 14);
    for (Tick from = 0; from < 150; from += 10) {
      Canvas canvas(painting, from % 20 == 0 ? told : found);
      const Viewing viewing = view(recording, canvas, 0, from);
      EXPECT_FALSE(viewing.difference) << viewing.difference->message;
    }
  }
}

TEST(RegionHistory, ForcedRollbacksPassItsBoundButReportIt) {
  const Painting painting{.strokes = 2, .longest_stroke = block};
  const Recording recording = record(painting, found);
  Canvas tight(painting, {.tells = true, .change_bytes_per_tick = 1});
  const Viewing past = view(recording, tight, 5);
  EXPECT_FALSE(past.difference) << past.difference->message;
  EXPECT_EQ(past.stats.deepest_rollback_ticks, 5);
  EXPECT_EQ(tight.wrong_states, 0);
  EXPECT_GT(past.shallow_events, 0);

  Canvas ample(painting, {.tells = true, .change_bytes_per_tick = 4 * block});
  const Viewing within = view(recording, ample, 5);
  EXPECT_EQ(within.shallow_events, 0);
  EXPECT_LT(within.stats.history_bytes, 2 * painting.size);
}

TEST(RegionChanges, ForcedRollbacksNameTheBytesThatWereNotTold) {
  const Painting painting{.strokes = 0};
  const Recording recording = record(painting, found);
  for (const auto& [first, end] : {std::pair(0, 1), {700, 1300}, {19999, 20000}}) {
    Canvas canvas(painting, told);
    const std::span untold = canvas.bytes().subspan(first, end - first);
    canvas.after_step = [untold](Tick tick) {
      if (tick == 40) std::ranges::fill(untold, 1);
    };
    const std::optional difference = view(recording, canvas, 2).difference;
    ASSERT_TRUE(difference);
    EXPECT_EQ(difference->kind, RETCON_DIFFERS_UNTOLD);
    EXPECT_EQ(difference->tick, 40);
    EXPECT_STREQ(difference->field, "canvas");
    EXPECT_EQ(difference->first_byte, first);
    EXPECT_EQ(difference->end_byte, end);
  }
}

TEST(RegionHash, DependsOnTheBytesAndNotOnHowTheyCameAbout) {
  for (const std::size_t size : {5, 8192, 300001}) {
    const std::vector<std::uint8_t> goal = noise(size);
    const auto approach = [&](std::span<std::uint8_t> bytes, Tick tick) {
      for (std::size_t at = tick * size / 10; at < (tick + 1) * size / 10; ++at)
        bytes[at] = goal[at];
    };
    EXPECT_EQ(hash_after(std::vector<std::uint8_t>(size), approach), hash_after(goal));
  }
}

TEST(RegionHash, TakesInEveryByteAndEachBlocksPlace) {
  const std::vector<std::uint8_t> bytes = noise(2 * block + 3);
  const std::uint64_t hash = hash_after(bytes);
  for (std::size_t at = 0; at < bytes.size(); at += at + 4 < bytes.size() ? 7 : 1) {
    const auto flip = [at](std::span<std::uint8_t> live, Tick tick) { live[at] ^= tick == 5; };
    EXPECT_NE(hash_after(bytes, flip), hash) << at;
  }
  std::vector<std::uint8_t> swapped = bytes;
  std::swap_ranges(&swapped[0], &swapped[block], &swapped[block]);
  EXPECT_NE(hash_after(swapped), hash);
}

// Machines and recordings of other platforms and versions rely on this value.
TEST(RegionHash, IsPinned) { EXPECT_EQ(hash_after(noise(300001)), 0x3E845847EA2849A2U); }

TEST(RegionChanges, WhatLiesOutsideTheRegionOrTheMatchIsIgnored) {
  const Scenario scenario = lossy_match();
  Studio studio(scenario, {}, {{.tells = true, .misalignment = 40}});
  Canvas& canvas = studio.canvases[0];
  const std::span bytes = canvas.bytes();
  canvas.after_step = [&](Tick) {
    canvas.changes.tell(bytes.data() - 40, 40);
    canvas.changes.tell(bytes.data() - 40, 41);
    canvas.changes.tell(bytes.data() + bytes.size(), 1000);
    canvas.changes.tell(&bytes.back(), SIZE_MAX);
    canvas.changes.tell(bytes.data(), 0);
    retcon_changes_tell(nullptr, bytes.data(), 1);
  };
  canvas.after_step(0);
  expect_right(studio, scenario, {}, Region::portable);
  studio.sim.reset();
  EXPECT_EQ(canvas.changes.handle()->listener, nullptr);
}

TEST(RegionChanges, ARematchMayBeginBeforeTheOldMatchIsDestroyed) {
  Studio studio(lossy_match(), {}, {told});
  studio.sim->run();
  auto rematch = Simulator::create(lossy_match(), [&](Options options) {
    options.start_tick = 1000;
    return Match::create(studio.canvases[options.machine].game(), options);
  });
  rematch->run_until(1000);
  studio.sim.reset();
  EXPECT_NE(studio.canvases[0].changes.handle()->listener, nullptr);
  rematch->run();
  EXPECT_EQ(studio.canvases[0].wrong_states, 0);
  EXPECT_EQ(studio.canvases[0].hashes.size(), 300);
  EXPECT_EQ(studio.canvases[0].hashes, studio.canvases[1].hashes);
}

TEST(RegionChanges, AreRefusedIfSharedOrInsideTheirRegion) {
  Canvas canvas({}, told);
  struct {
    int value;
    Changes changes;
  } more{};
  EXPECT_EQ(refusal_of(canvas.game().region("more", &more.value, sizeof(int), Region::portable,
                                            {.changes = &canvas.changes})),
            "region 'more' needs `changes` of its own, not those of 'canvas'");
  EXPECT_EQ(refusal_of(canvas.game().region("more", &more, sizeof more, Region::portable,
                                            {.changes = &more.changes})),
            "region 'more' holds its own `changes`, which must not roll back");
}

}  // namespace
}  // namespace retcon::test
