// How a machine draws what it steps and its corrections, with each preset and aid.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "frames.hpp"

namespace retcon::test {
namespace {

// ---- What a machine steps ----

struct Seating {
  const char* name;
  Mode mode;
  MachineId viewer;
  void (*arrange)(Gallery&) = [](Gallery&) {};
};

void seat(Gallery& gallery, const Seating& seating) {
  gallery.options.mode = seating.mode;
  gallery.scenario.machines.front().id = seating.viewer;
  gallery.viewers = {seating.viewer};
  gallery.script = full_throttle;
  seating.arrange(gallery);
}

void use_tasks(Gallery& gallery) { gallery.by_tasks = true; }

TEST(Stepped, IsDrawnAtAnEvenSpeedBetweenTheLastTwoStates) {
  const std::initializer_list<Seating> seatings = {
      {"a client", Mode::server, 0},
      {"a client by tasks", Mode::server, 0, use_tasks},
      {"a client with input delay", Mode::server, 0,
       [](Gallery& gallery) { gallery.options.input_delay_ticks = 3; }},
      {"a listen server", Mode::server, server,
       [](Gallery& gallery) {
         gallery.options.player_machines = {server, 0};
       }},
      {"a peer", Mode::peers, 0},
      {"a peer by tasks", Mode::peers, 1, use_tasks},
      {"a relay's client", Mode::relay, 0},
      {"lockstep", Mode::lockstep, 0,
       [](Gallery& gallery) { gallery.options.input_delay_ticks = 8; }},
      {"a peer's spectator", Mode::peers, 2,
       [](Gallery& gallery) { gallery.options.spectators = 1; }}};
  for (const Seating& seating : seatings) {
    SCOPED_TRACE(seating.name);
    Gallery gallery(steady_link, 2);
    seat(gallery, seating);
    gallery.run_to(4);
    const auto frames = gallery.frames_from(2.5, seating.viewer);
    for_each_pair(frames, [&](const Frame& last, const Frame& frame) {
      const Drawn<Runner>& runner = frame.runner();
      const double newest_x = frame.simulated.at(0).position.x;
      EXPECT_EQ(runner.look.source, Source::simulated);
      EXPECT_TRUE(runner.position.x >= newest_x - stride && runner.position.x <= newest_x);
      EXPECT_NEAR((runner.position.x - last.runner().position.x) / frame_s / (60 * stride), 1, 0.1);
      if (seating.mode == Mode::server && seating.viewer != server) return;
      EXPECT_NEAR(frame.target().position.x, target_speed * frame.view_s, 1e-3);
    });
  }
}

TEST(Stepped, AServersSpectatorInterpolatesEveryone) {
  Gallery gallery;
  gallery.options.spectators = 1;
  seat(gallery, {"", Mode::server, 1});
  gallery.run_to(2.5);
  for_each_pair(gallery.frames_from(settled_s, 1), [](const Frame& last, const Frame& frame) {
    EXPECT_EQ(frame.runner().look.source, Source::interpolated);
    EXPECT_NEAR((frame.runner().position.x - last.runner().position.x) / frame_s, 60 * stride, 0.2);
  });
}

// In the second second player 1 does something to player 0, who learns of it late.
void surprise(Gallery& gallery, const std::function<void(Runner&)>& deed) {
  gallery.script = [](int player, Tick tick) {
    return Aim{.throttle = 1, .tag = player == 1 && tick == 120};
  };
  gallery.on_step = [deed](MachineId, World& world, Step<Aim>& step) {
    const auto runner = world.controlled_by<Runner>(0);
    if (step.input(1).tag == 1 && step.tick() == 120 && runner) deed(*runner);
  };
  gallery.run_to(3.5);
}

const std::initializer_list<Seating> corrected_seatings = {
    {"a client", Mode::server, 0},
    {"a client by tasks", Mode::server, 0, use_tasks},
    {"a peer", Mode::peers, 0},
    {"a peer by tasks", Mode::peers, 0, use_tasks}};

TEST(Correction, FadesOnScreenAlikeAt30And240FramesASecondWhileTheStateAndHealthJump) {
  for (const Seating& seating : corrected_seatings) {
    for (const double frame_rate : {30.0, 240.0}) {
      SCOPED_TRACE(testing::Message() << seating.name << " at " << frame_rate);
      Gallery gallery(steady_link, 2);
      seat(gallery, seating);
      gallery.set_frame_rate(frame_rate);
      surprise(gallery, [](Runner& runner) {
        runner.position.y += 1.5;
        runner.hp -= 40;
      });
      const auto error = [](const Frame& frame) {
        return frame.simulated.at(0).position.y - frame.runner().position.y;
      };
      expect_fade(gallery.frames_from(settled_s), 1.5, 75, error);
      for (const Frame& frame : gallery.frames_from(settled_s)) {
        const Runner& simulated = frame.simulated.at(0);
        ASSERT_TRUE(simulated.position.y == 0 || simulated.position.y == 1.5);
        ASSERT_EQ(frame.runner().hp, simulated.position.y == 0 ? 100 : 60);
        ASSERT_EQ(frame.runner().look.fading, error(frame) != 0);
        ASSERT_TRUE(frame.runner().look.motion.valid);
      }
    }
  }
}

TEST(Correction, ThatIsFadingIsConstrainedToo) {
  Gallery gallery(steady_link, 2);
  gallery.adjust = [](Game<Aim>& game) {
    game.constrain<Runner>([](const Runner& known, Runner& drawn) {
      drawn.position.y = std::max(drawn.position.y, known.position.y - 0.5);
    });
  };
  surprise(gallery, [](Runner& runner) { runner.position.y += 1.5; });
  int at_the_wall = 0;
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    ASSERT_GE(frame.runner().position.y, frame.simulated.at(0).position.y - 0.5);
    at_the_wall += frame.runner().position.y == 1;
  }
  // It takes ln 3 time constants to fade from 1.5 to 0.5.
  EXPECT_NEAR(at_the_wall, std::log(3) * 0.075 / frame_s, 1.5);
}

TEST(Correction, OfARotationFadesByTheShortestArc) {
  Gallery gallery(steady_link, 2);
  gallery.options.mode = Mode::peers;
  gallery.script = [](int player, Tick tick) { return Aim{.wave = player == 1 && tick == 120}; };
  gallery.course = [](Target& target, double) {
    target.dial = target.hp > 0 ? 3 : -3;
    target.turn = turned_about({0, 1, 0}, target.dial);
  };
  gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
    if (step.input(1).wave) world.first<Target>()->hp = 0;
  };
  gallery.run_to(3.5);
  const auto frames = gallery.frames_from(settled_s);
  const Drawn<Target>& last = frames.back().target();
  const double arc = 2 * std::numbers::pi - 6;
  expect_fade(frames, arc, 75, [&](const Frame& frame) {
    return std::abs(std::remainder(frame.target().dial - last.dial, 2 * std::numbers::pi));
  });
  for (const Frame& frame : frames) {
    const Drawn<Target>& target = frame.target();
    ASSERT_TRUE(std::abs(target.dial) > 2.999 && std::abs(target.dial) <= std::numbers::pi);
    ASSERT_LT(radians_between(target.turn, turned_about({0, 1, 0}, target.dial)), 1e-3);
  }
}

// The runner's height is only ever drawn as it is simulated, with one break in its motion.
void expect_one_break(Gallery& gallery, retcon_break cause) {
  int breaks = 0;
  for_each_pair(gallery.frames_from(settled_s), [&](const Frame& last, const Frame& frame) {
    const Drawn<Runner>& runner = frame.runner();
    const double last_y = gallery.frames[0].back().simulated.at(0).position.y;
    EXPECT_TRUE(runner.position.y == 0 || runner.position.y == last_y) << runner.position.y;
    const bool moved = runner.position.y != last.runner().position.y;
    EXPECT_EQ(runner.look.motion.valid, !moved);
    EXPECT_EQ(runner.look.motion.cause, moved ? cause : RETCON_BREAK_NONE);
    breaks += moved;
  });
  EXPECT_EQ(breaks, 1);
}

TEST(Correction, PastTheThresholdSnaps) {
  for (const Seating& seating : corrected_seatings) {
    SCOPED_TRACE(seating.name);
    Gallery gallery(steady_link, 2);
    seat(gallery, seating);
    gallery.runner_rules.snap_threshold = 1;
    surprise(gallery, [](Runner& runner) { runner.position.y += 1.5; });
    expect_one_break(gallery, RETCON_BREAK_SNAP);
  }
}

TEST(Correction, ThatBringsATeleportNeverGlides) {
  for (const Seating& seating : corrected_seatings) {
    SCOPED_TRACE(seating.name);
    Gallery gallery(steady_link, 2);
    seat(gallery, seating);
    surprise(gallery, [](Runner& runner) {
      runner.position.y += 0.5;
      ++runner.jumps;
    });
    expect_one_break(gallery, RETCON_BREAK_TELEPORT);
  }
}

TEST(Correction, ThatIsStillFadingEndsWithATeleport) {
  for (const Seating& seating : corrected_seatings) {
    SCOPED_TRACE(seating.name);
    Gallery gallery(steady_link, 2);
    seat(gallery, seating);
    gallery.script = [](int player, Tick tick) { return Aim{.wave = player == 1 && tick == 120}; };
    gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
      const auto runner = world.controlled_by<Runner>(0);
      if (step.input(1).wave) runner->position.y += 1.5;
      if (step.tick() != 135) return;
      runner->position.y = 10;
      ++runner->jumps;
    };
    gallery.run_to(3);
    int interrupted = 0;
    for_each_pair(gallery.frames_from(settled_s), [&](const Frame& last, const Frame& frame) {
      if (frame.runner().jumps == 0) return;
      interrupted += last.runner().jumps == 0 && last.runner().look.fading;
      EXPECT_EQ(frame.runner().position.y, 10);
    });
    EXPECT_EQ(interrupted, 1);
  }
}

TEST(Stepped, ATeleportThatWasForeseenIsNotBlendedAcrossItsTick) {
  for (const Seating& seating : corrected_seatings) {
    SCOPED_TRACE(seating.name);
    Gallery gallery(steady_link, 2);
    seat(gallery, seating);
    gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
      if (step.tick() != 120) return;
      for (auto runner : world.each<Runner>()) {
        runner->position.y += 0.5;
        ++runner->jumps;
      }
    };
    gallery.run_to(3);
    expect_one_break(gallery, RETCON_BREAK_TELEPORT);
  }
}

TEST(Correction, ThatIsSpreadOverUpdatesNeverShowsTheReplay) {
  for (const Mode mode : {Mode::server, Mode::peers}) {
    Gallery gallery({.rtt_ms = 200}, 2);
    seat(gallery, {"", mode, 0});
    gallery.options.max_steps_per_update = 2;
    int held = 0;
    gallery.on_frame = [&](MachineId id, Match& match) {
      held += id == 0 && match.stats().tick > 120 && match.stats().view_held;
    };
    surprise(gallery, [](Runner& runner) { runner.position.y += 1.5; });
    EXPECT_GT(held, 1);
    for_each_pair(gallery.frames_from(settled_s), [](const Frame& last, const Frame& frame) {
      const Vec3 move = frame.runner().position - last.runner().position;
      EXPECT_GE(frame.runner().steps, last.runner().steps);
      EXPECT_GE(move.x, 0);
      EXPECT_TRUE(move.y >= 0 && move.y < 0.5) << move.y;
    });
    EXPECT_EQ(gallery.frames[0].back().runner().position.y, 1.5);
  }
}

TEST(Stepped, AnEntityThatStartsOrStopsBeingPredictedDoesNotJump) {
  Gallery gallery;
  gallery.course = [](Target& target, double t) { target.position = {4 * t, 0, 0}; };
  gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() == 120) world.set_controller(world.first<Target>().id(), 0);
    if (step.tick() == 210) world.set_controller(world.first<Target>().id(), no_player);
  };
  gallery.run_to(5);
  // Each change moves it by about a unit, of which one frame may show a tenth.
  for_each_pair(gallery.frames_from(settled_s), [](const Frame& last, const Frame& frame) {
    EXPECT_NEAR(frame.target().position.x - last.target().position.x, 4 * frame_s, 0.15);
    EXPECT_TRUE(frame.target().look.motion.valid);
  });
  const Frame& predicted = gallery.frames_from(3).front();
  EXPECT_EQ(predicted.target().look.source, Source::simulated);
  EXPECT_GT(predicted.target().position.x, 4 * predicted.view_s + 0.7);
  const Frame& last = gallery.frames[0].back();
  EXPECT_EQ(last.target().look.source, Source::interpolated);
  EXPECT_NEAR(last.target().position.x, 4 * last.view_s, 1e-9);
}

struct Pebble {
  Vec3 position;
  int age;
};

TEST(Stepped, APredictedSpawnThatIsHandedOverNeitherBlinksNorStartsAgain) {
  Gallery gallery;
  gallery.adjust = [](Game<Aim>& game) {
    game.entity<Pebble>("pebble", 2, {.predicted_spawns = true},
                        field("position", &Pebble::position).position(),
                        field("age", &Pebble::age));
  };
  gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() == 120) world.spawn(Pebble{}, 0);
    for (auto pebble : world.each<Pebble>()) {
      pebble->position.x += 0.05;
      if (++pebble->age == 3) world.set_controller(pebble.id(), no_player);
    }
  };
  std::vector<double> drawn;
  gallery.on_frame = [&](MachineId id, Match& match) {
    const auto pebble = id == 0 ? match.view().first<Pebble>() : Entity<const Pebble>();
    ASSERT_TRUE(id != 0 || pebble || drawn.empty());
    if (pebble) drawn.push_back(pebble->position.x);
  };
  gallery.run_to(3);
  ASSERT_GT(drawn.size(), 100U);
  for (std::size_t i = 1; i < drawn.size(); ++i) ASSERT_NEAR(drawn[i], drawn[i - 1], 0.08) << i;
  EXPECT_NEAR(drawn.back(), 3 * (gallery.frames[0].back().view_s - 2), 1e-3);
}

TEST(Stepped, AnEditOfADelegatedEntityShowsAtOnce) {
  Gallery gallery;
  gallery.runner_rules.delegable = true;
  gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() == 30) world.delegate(world.first<Runner>().id(), 0);
  };
  gallery.run_to(settled_s);
  for (int edit = 1; edit <= 20; ++edit) {
    gallery.match().edit<Runner>(gallery.frames[0].back().runner().id)->position.y = edit / 8.0;
    ASSERT_EQ(gallery.next_frame().runner().position.y, edit / 8.0);
  }
}

TEST(Stepped, AViewInsideACallbackIsTheState) {
  Gallery gallery(steady_link, 2);
  seat(gallery, {"", Mode::peers, 0});
  gallery.run_to(1);
  int calls = 0;
  gallery.on_step = [&](MachineId id, World&, Step<Aim>&) {
    const Match& match = gallery.match(id);
    EXPECT_EQ(match.view().first<Runner>()->position, match.state().first<Runner>()->position);
    ++calls;
  };
  gallery.run_to(1.2);
  EXPECT_GT(calls, 20);
}

TEST(Stepped, AnOwnEntityThatIsDespawnedDoesNotComeBackFromTheSnapshots) {
  for (const bool predicted_spawns : {false, true}) {
    Gallery gallery;
    gallery.runner_rules.predicted_spawns = predicted_spawns;
    gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
      if (step.tick() == 120) world.despawn(world.controlled_by<Runner>(0).id());
    };
    gallery.run_to(3);
    const auto frames = gallery.frames_from(settled_s);
    EXPECT_EQ(frames.front().runners.size(), 1U);
    EXPECT_EQ(frames.back().runners.size(), 0U);
    for_each_pair(frames, [](const Frame& last, const Frame& frame) {
      EXPECT_LE(frame.runners.size(), last.runners.size());
      if (frame.runners.empty()) return;
      EXPECT_GE(frame.runner().steps, last.runner().steps);
    });
  }
}

// ---- Presets and aids ----

TEST(Presets, EachPredictsCompensatesAndSmoothsAsItSays) {
  struct Row {
    Preset preset;
    bool predicts, compensates, smooths;
  };
  for (const Row row : {Row{Preset::shooter, true, true, true},
                        {Preset::arcade, true, false, true},
                        {Preset::observer, false, false, true},
                        {Preset::none, false, false, false}}) {
    SCOPED_TRACE(static_cast<int>(row.preset));
    Gallery gallery;
    gallery.runner_rules.preset = gallery.target_rules.preset = row.preset;
    gallery.run_to(2.5);
    const auto frames = gallery.frames_from(settled_s);
    EXPECT_NEAR(mean_trail_ms(frames), 100, 10);
    for (const Frame& frame : frames) {
      const double shown_s = row.smooths ? frame.view_s : gallery.last_snapshot_s(frame.view_s);
      ASSERT_NEAR(frame.target().position.x, target_speed * shown_s, 1e-9);
      ASSERT_EQ(frame.target().look.source, row.smooths ? Source::interpolated : Source::held);
      ASSERT_EQ(frame.runner().look.source == Source::simulated, row.predicts);
      ASSERT_EQ(frame.runner().steps > frame.received_s * 60, row.predicts);
    }
    EXPECT_EQ(gallery.judge(ray_down(frames.back().target().position)).hit(), row.compensates);
  }
}

TEST(Presets, AsSentBlendsNothingAmongPeersEither) {
  Gallery gallery(steady_link, 2);
  seat(gallery, {"", Mode::peers, 0});
  gallery.runner_rules.display = Display::as_sent;
  surprise(gallery, [](Runner& runner) { runner.position.y += 0.5; });
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    ASSERT_EQ(frame.runner().position, frame.simulated.at(0).position);
  }
}

TEST(Aids, WithoutSmoothingTheViewIsTheNewestState) {
  for (const Seating& seating : corrected_seatings) {
    Gallery gallery(steady_link, 2);
    seat(gallery, seating);
    gallery.on_frame = [](MachineId, Match& match) { match.set_aids({.smoothing = false}); };
    surprise(gallery, [](Runner& runner) { runner.position.y += 0.5; });
    for (const Frame& frame : gallery.frames_from(settled_s)) {
      ASSERT_EQ(frame.runner(0).position, frame.simulated.at(0).position) << seating.name;
      ASSERT_EQ(frame.runner(1).position, frame.simulated.at(1).position) << seating.name;
    }
  }
}

TEST(Aids, WithoutPredictionAClientDrawsItselfAsItDrawsOthersUntilThatIsBackOn) {
  Gallery gallery(steady_link, 2);
  gallery.script = full_throttle;
  gallery.run_to(settled_s);
  gallery.match().set_aids({.prediction = false});
  gallery.run_to(3);
  for (const Frame& frame : gallery.frames_from(2.4)) {
    ASSERT_EQ(frame.runner().look.source, Source::interpolated);
    ASSERT_EQ(frame.runner().steps, std::lround(60 * gallery.last_snapshot_s(frame.view_s)));
    ASSERT_GT(frame.simulated.at(0).steps, 60 * frame.received_s);
  }
  gallery.match().set_aids({});
  gallery.run_to(4);
  const Frame& last = gallery.frames[0].back();
  EXPECT_EQ(last.runner().look.source, Source::simulated);
  EXPECT_TRUE(is_near(last.runner().position, last.simulated.at(0).position, stride));
}

TEST(Aids, NeitherTheyNorDrawingChangeAnyHashOrPrediction) {
  for (const Mode mode : {Mode::server, Mode::peers}) {
    std::vector<std::vector<std::uint64_t>> hashes;
    std::vector<std::vector<double>> predictions(3);
    for (const int variant : {0, 1, 2}) {
      Gallery gallery(typical_link, 2);
      gallery.options.mode = mode;
      gallery.options.ticks = 180;
      gallery.course = round_course;
      gallery.script = [](int player, Tick tick) {
        return Aim{.throttle = static_cast<std::int8_t>(Random(player, tick / 9).between(-3, 3))};
      };
      gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
        for (auto runner : world.each<Runner>())
          runner->position.y += step.input(1).throttle / 64.0;
      };
      gallery.viewers = variant == 0 ? std::set<MachineId>{} : std::set<MachineId>{0, 1, server};
      Random random(1);
      gallery.on_frame = [&](MachineId, Match& match) {
        if (variant == 2) match.set_aids({random.chance(0.9), random.chance(0.9)});
        for (auto runner : match.state().each<Runner>()) {
          predictions[variant].push_back(runner->position.x + runner->position.y);
        }
      };
      gallery.finish();
      EXPECT_GT(gallery.match().stats().rollbacks, 5);
      hashes.push_back(gallery.hashes);
    }
    EXPECT_EQ(hashes[0].size(), 180U);
    EXPECT_TRUE(hashes[1] == hashes[0] && hashes[2] == hashes[0]);
    EXPECT_TRUE(predictions[1] == predictions[0] && predictions[2] == predictions[0]);
  }
}

TEST(Ending, AFrameIsStillMadeOnceForEachUpdate) {
  Gallery gallery;
  gallery.options.ticks = 100;
  gallery.finish();
  Match& match = gallery.match();
  const EntityId id = match.state().first<Target>().id();
  for (int call = 0; call < 3; ++call) {
    EXPECT_EQ(match.appearance(id)->motion.cause, RETCON_BREAK_SNAP);
  }
  ASSERT_TRUE(match.update(std::int64_t{1} << 61));
  EXPECT_TRUE(match.appearance(id)->motion.valid);
  EXPECT_EQ(match.appearance(id)->motion.translation, Vec3{});
}

TEST(Ending, TheViewIsTheLastState) {
  for (const Mode mode : {Mode::server, Mode::peers}) {
    Gallery gallery(typical_link, 2);
    gallery.options.mode = mode;
    gallery.options.ticks = 100;
    gallery.script = full_throttle;
    gallery.finish();
    const Match& match = gallery.match();
    EXPECT_TRUE(is_near(match.view().first<Target>()->position, {target_speed * 100 / 60, 0, 0}));
    for (auto runner : match.state().each<Runner>()) {
      EXPECT_EQ(match.view().find<Runner>(runner.id())->position, runner->position);
    }
  }
}

}  // namespace
}  // namespace retcon::test
