// The three ways to hand over state.
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <set>

#include "trial.hpp"

namespace retcon::test {
namespace {

Game<Pad> bare_game() {
  Game<Pad> game;
  game.input(field("buttons", &Pad::buttons));
  game.sample(bot_input);
  return game;
}

// A simulation that keeps its own state, of a size that changes.
struct Engine {
  void advance(const Step<Pad>& step) {
    const unsigned mixed = step.input(0).buttons * 3 + step.input(1).buttons;
    cells.push_back(cells.back() * 31 + mixed);
    if (cells.size() > 2U + mixed % 40) cells.erase(cells.begin(), cells.end() - 2);
  }
  [[nodiscard]] std::size_t size_bytes() const { return cells.size() * sizeof cells[0]; }
  void save(Save& save) {
    ++saves;
    save.size = size_bytes();
    if (save.size <= save.capacity) std::memcpy(save.data, cells.data(), save.size);
  }
  void load(std::span<const std::byte> bytes) {
    cells.resize(bytes.size() / sizeof cells[0]);
    std::memcpy(cells.data(), bytes.data(), bytes.size());
  }

  std::vector<std::uint64_t> cells{1};
  std::array<std::uint64_t, 100> region{};
  int saves = 0;
  int replays = 0;
};

constexpr std::size_t engine_capacity = 512;

using Declare = std::function<void(Game<Pad>&, Engine&, MachineId)>;

struct Played {
  Report report;
  std::map<MachineId, Engine> engines;
};

void carry_out_tasks(Match& match, Engine& engine) {
  while (const std::optional<Task> task = match.next_task()) {
    if (task->kind() == Task::Kind::save) {
      engine.save(task->save());
    } else if (task->kind() == Task::Kind::load) {
      engine.load({static_cast<const std::byte*>(task->save().data), task->save().size});
    } else {
      EXPECT_EQ(task->tick(), task->step<Pad>().tick());
      engine.advance(task->step<Pad>());
      engine.replays += task->replay() ? 1 : 0;
    }
  }
}

Played play(const Scenario& scenario, const Declare& declare) {
  Played played;
  Simulator sim = Simulator::create(scenario, [&](const Options& options) {
                    Game<Pad> game = bare_game();
                    declare(game, played.engines[options.machine], options.machine);
                    return Match::create(game, options);
                  }).value();
  sim.after_update([&](MachineId id, Match& match) { carry_out_tasks(match, played.engines[id]); });
  played.report = sim.run();
  return played;
}

// Plays on a bad link, and compares both machines with one that holds both players.
Played expect_same_as_offline(const Declare& declare) {
  Scenario offline = short_match();
  offline.options.player_machines = {0, 0};
  Played reference = play(offline, declare);
  EXPECT_EQ(reference.report.machines[0].stats.rollbacks, 0);

  Played played = play(short_match(2, bad_link), declare);
  EXPECT_TRUE(played.report.ok) << played.report.problem;
  for (const MachineReport& machine : played.report.machines) {
    EXPECT_GT(machine.stats.rollbacks, 20);
    EXPECT_EQ(machine.stats.confirmed_hash, reference.report.machines[0].stats.confirmed_hash);
    EXPECT_EQ(played.engines[machine.id].cells, reference.engines[0].cells);
    EXPECT_EQ(played.engines[machine.id].region[5], reference.engines[0].region[5]);
  }
  return played;
}

Tick desync_tick(const Played& played) {
  for (const LoggedEvent& event : played.report.machines[0].events) {
    if (event.kind == EventKind::desync) return event.tick;
  }
  return -1;
}

std::string failure_of(const Played& played) {
  const auto& events = played.report.machines[0].events;
  const auto ended = std::ranges::find(events, EventKind::ended, &LoggedEvent::kind);
  EXPECT_EQ(ended->value, RETCON_PHASE_FAILED);
  return ended->message;
}

void stir_region(Engine& engine, const Step<Pad>& step) {
  engine.region[5] = engine.region[5] * 31 + step.input(0).buttons * 3 + step.input(1).buttons;
  engine.region[step.tick() % 90 + 10] ^= engine.region[5];
}

void declare_callbacks(Game<Pad>& game, Engine& engine, std::size_t capacity = engine_capacity) {
  game.opaque(
      capacity, [&](Save& save) { engine.save(save); }, [&](auto bytes) { engine.load(bytes); });
  game.step([&](World&, Step<Pad>& step) { engine.advance(step); });
}

TEST(Regions, RollBackInPlace) {
  Played played = expect_same_as_offline([](Game<Pad>& game, Engine& engine, MachineId) {
    game.region("low", engine.region.data(), 7 * sizeof(std::uint64_t));
    game.region("high", &engine.region[7], 93 * sizeof(std::uint64_t));
    game.step([&](World&, Step<Pad>& step) { stir_region(engine, step); });
  });
  EXPECT_NE(played.engines[0].region[5], 0);
  EXPECT_EQ(played.engines[0].region, played.engines[1].region);
}

TEST(Regions, EveryByteOfAPortableOneIsHashed) {
  const Played played = play(short_match(), [](Game<Pad>& game, Engine& engine, MachineId id) {
    game.region("all", engine.region.data(), sizeof engine.region);
    game.step([&engine, id](World&, Step<Pad>& step) {
      if (step.tick() == 77 && id == 1) engine.region.back() ^= std::uint64_t{1} << 63;
    });
  });
  EXPECT_EQ(desync_tick(played), 77);
}

TEST(Regions, ALocalOneMayHoldPointers) {
  expect_same_as_offline([](Game<Pad>& game, Engine& engine, MachineId) {
    engine.region[0] = reinterpret_cast<std::uintptr_t>(&engine);
    game.region("arena", engine.region.data(), sizeof engine.region, Region::local);
    game.hash([&] { return engine.region[5]; });
    game.step([&](World&, Step<Pad>& step) { stir_region(engine, step); });
  });
}

TEST(Opaque, RollsBackThroughTasksInTheGamesOwnLoop) {
  Played played = expect_same_as_offline(
      [](Game<Pad>& game, Engine&, MachineId) { game.opaque(engine_capacity); });
  EXPECT_EQ(played.engines[0].replays, played.report.machines[0].stats.replayed_ticks);
}

TEST(Opaque, MixesWithEntitiesAndRegions) {
  expect_same_as_offline([](Game<Pad>& game, Engine& engine, MachineId) {
    declare_callbacks(game, engine);
    game.region("all", engine.region.data(), sizeof engine.region);
    game.entity<Stirred>("stirred", 1, field("value", &Stirred::value));
    game.setup([](World& world, int) { world.spawn(Stirred{}); });
    game.step([&](World& world, Step<Pad>& step) {
      engine.advance(step);
      stir_region(engine, step);
      world.first<Stirred>()->value += engine.cells.back() ^ engine.region[5];
    });
  });
}

TEST(Opaque, TheGameMayAllocateItsSavesAndGetsEachBackOnce) {
  std::map<void*, std::vector<std::uint64_t>> saves;
  std::size_t most = 0;
  expect_same_as_offline([&](Game<Pad>& game, Engine& engine, MachineId) {
    declare_callbacks(game, engine);
    const auto save_copy = [&](Save& save) {
      std::vector<std::uint64_t> copy = engine.cells;
      save = {copy.data(), engine.size_bytes(), 0};
      saves[save.data] = std::move(copy);
      most = std::max(most, saves.size());
    };
    game.opaque(0, save_copy, [&](auto bytes) { engine.load(bytes); });
    game.release([&](void* data) { EXPECT_EQ(saves.erase(data), 1); });
  });
  EXPECT_TRUE(saves.empty());
  EXPECT_LE(most, 2 * 9);
}

TEST(Opaque, SavesThatDifferBetweenMachinesNeedTheGamesHash) {
  const auto declare = [](bool with_hash) {
    return [with_hash](Game<Pad>& game, Engine& engine, MachineId id) {
      declare_callbacks(game, engine);
      const auto save_with_junk = [&engine, id](Save& save) {
        engine.save(save);
        static_cast<char*>(save.data)[save.size++] = static_cast<char>(id);
      };
      game.opaque(engine_capacity, save_with_junk,
                  [&](auto bytes) { engine.load(bytes.first(bytes.size() - 1)); });
      if (with_hash) game.hash([&] { return engine.cells.back(); });
    };
  };
  EXPECT_EQ(desync_tick(play(short_match(), declare(false))), 0);
  expect_same_as_offline(declare(true));
}

TEST(Opaque, StatesThatCannotBeReturnedToAreNotSavedYetStillChecked) {
  for (const Mode mode : {Mode::lockstep, Mode::peers}) {
    Played played = play(short_match(2, {.rtt_ms = 20, .loss = 0.2}, mode),
                         [](Game<Pad>& game, Engine& engine, MachineId id) {
                           declare_callbacks(game, engine);
                           game.hash([&] { return engine.cells.back(); });
                           game.step([&engine, id](World&, Step<Pad>& step) {
                             engine.advance(step);
                             if (id == 1 && step.tick() == 333) ++engine.cells.back();
                           });
                         });
    EXPECT_LE(played.engines[0].saves, mode == Mode::lockstep ? 0 : 400);
    EXPECT_EQ(desync_tick(played), 333);
  }
}

TEST(Opaque, ASaveThatIsTooLargeOrUnansweredEndsTheMatchWithItsCause) {
  const Played too_large = play(short_match(), [](Game<Pad>& game, Engine& engine, MachineId id) {
    declare_callbacks(game, engine, id == 0 ? 64 : engine_capacity);
  });
  EXPECT_THAT(failure_of(too_large),
              HasSubstr("72 bytes is larger than the declared capacity of 64"));
  EXPECT_EQ(too_large.report.machines[1].ending, Ending::finished);

  const Played unanswered = play(short_match(), [](Game<Pad>& game, Engine& engine, MachineId) {
    declare_callbacks(game, engine);
    game.opaque(
        8, [](Save&) {}, [](auto) {});
  });
  EXPECT_THAT(failure_of(unanswered), HasSubstr("did not set the size"));
}

TEST(Opaque, AnUpdateWithTasksLeftIsRefusedAndLosesNothing) {
  Game<Pad> game = bare_game();
  game.opaque(engine_capacity);
  Match match = Match::create(game, {.players = 1}).value();
  ASSERT_TRUE(match.update(0));
  EXPECT_THAT(match.update(16667).error().message, HasSubstr("tasks left"));
  Engine engine;
  carry_out_tasks(match, engine);
  EXPECT_TRUE(match.update(16667));
  EXPECT_EQ(match.stats().confirmed_tick, 0);
}

struct Spark {
  std::int32_t age;
  std::uint16_t cause;
};

TEST(Entities, SpawnsAndDespawnsRollBackWithTheSameIds) {
  std::map<const Engine*, std::vector<EntityId>> ids;
  std::vector<const Engine*> order;
  expect_same_as_offline([&](Game<Pad>& game, Engine& engine, MachineId) {
    ids[&engine].clear();
    order.push_back(&engine);
    game.entity<Spark>("spark", 6, field("age", &Spark::age), field("cause", &Spark::cause));
    game.step([](World& world, Step<Pad>& step) {
      for (const Entity<Spark> spark : world.each<Spark>()) {
        if (++spark->age > spark->cause % 9) world.despawn(spark.id());
      }
      for (const int player : {0, 1}) {
        const std::uint16_t buttons = step.input(player).buttons;
        if (buttons % 3 != 0) world.spawn(Spark{0, buttons}, player);
      }
    });
    game.confirmed([&ids, &engine](const View& view, const Step<Pad>&, std::uint64_t) {
      for (const auto spark : view.each<Spark>()) ids[&engine].push_back(spark.id());
    });
  });
  EXPECT_GT(std::set(ids[order[1]].begin(), ids[order[1]].end()).size(), 300);
  EXPECT_EQ(ids[order[1]], ids[order[2]]);
}

TEST(Entities, StaleIdsFullTypesAndUndeclaredTypesFindNothing) {
  Game<Pad> game = bare_game();
  game.entity<Spark>("spark", 2, field("age", &Spark::age));
  game.entity<Stirred>("stirred", 1, field("value", &Stirred::value));
  EntityId kept = 0;
  game.setup([&](World& world, int) {
    const EntityId stale = world.spawn(Spark{1, 0}).id();
    kept = world.spawn(Spark{2, 0}, 1).id();
    EXPECT_FALSE(world.spawn(Spark{3, 0}));
    EXPECT_TRUE(world.despawn(stale));
    EXPECT_FALSE(world.despawn(stale));
    EXPECT_NE(world.spawn(Spark{4, 0}).id(), stale);
    EXPECT_FALSE(world.find<Spark>(stale));
    EXPECT_FALSE(world.find<Spark>(0));
    EXPECT_FALSE(world.find<Spark>(world.spawn(Stirred{}).id()));
    EXPECT_FALSE(world.spawn(Pad{}));
    EXPECT_FALSE(world.despawn(~EntityId{0}));
  });
  const Match match = Match::create(game, {}).value();
  EXPECT_EQ(match.state().find<Spark>(kept)->age, 2);
  EXPECT_EQ(match.state().find<Spark>(kept).controller(), 1);
  EXPECT_EQ(match.state().first<Spark>()->age, 4);
}

struct Padded {
  std::uint8_t small;
  double real;
  void* pointer;
  std::int32_t whole;
};

struct Reordered {
  std::int32_t whole;
  std::uint8_t small;
  double real;
};

template <class Body>
std::uint64_t hash_of(std::uint8_t small, double real, std::int32_t whole, int padding) {
  Game<Pad> game = bare_game();
  game.entity<Body>("body", 3, field("small", &Body::small), field("real", &Body::real),
                    field("whole", &Body::whole));
  game.step([=](World& world, Step<Pad>&) {
    Body& body = *world.spawn(Body{});
    std::memset(&body, padding, sizeof body);
    body.small = small;
    body.real = real;
    body.whole = whole;
  });
  Match match = Match::create(game, {.players = 1}).value();
  EXPECT_TRUE(match.update(0));
  return match.stats().confirmed_hash;
}

TEST(Hashes, IgnorePaddingPointersLayoutAndTheBitsOfANan) {
  const std::uint64_t plain = hash_of<Padded>(1, 2.5, -3, 0);
  EXPECT_EQ(hash_of<Padded>(1, 2.5, -3, 0xAB), plain);
  EXPECT_EQ(hash_of<Reordered>(1, 2.5, -3, 0x11), plain);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(hash_of<Padded>(1, nan, -3, 0), hash_of<Padded>(1, -std::nan("7"), -3, 0));
  EXPECT_NE(hash_of<Padded>(1, nan, -3, 0), hash_of<Padded>(1, HUGE_VAL, -3, 0));

  EXPECT_NE(hash_of<Padded>(2, 2.5, -3, 0), plain);
  EXPECT_NE(hash_of<Padded>(1, std::nextafter(2.5, 3), -3, 0), plain);
  EXPECT_NE(hash_of<Padded>(1, 2.5, 3, 0), plain);
  // Machines with other compilers must get this very value.
  EXPECT_EQ(plain, 14239714618500623354U);
}

}  // namespace
}  // namespace retcon::test
