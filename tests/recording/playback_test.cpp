#include <cstdlib>

#include "studio.hpp"

namespace retcon::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Incident = testkit::Incident;

MachineId recorder_of(Mode mode) { return mode == Mode::server ? server : 0; }

TEST(Playback, GivesEveryHashOfTheMatchInEachMode) {
  for (const Mode mode : {Mode::peers, Mode::lockstep, Mode::relay, Mode::server}) {
    SCOPED_TRACE(static_cast<int>(mode));
    Studio studio(recorded_match(mode, 250));
    studio.scenario.options.players = 3;
    studio.scenario.options.spectators = 1;
    studio.scenario.incidents = {{.at_ms = 2500, .kind = Incident::Kind::leave, .machine = 2}};
    ASSERT_TRUE(studio.run().ok);
    const MachineId id = recorder_of(mode);
    Theatre theatre(studio.files[id]);
    theatre.play_to_end();
    EXPECT_THAT(theatre.differences, IsEmpty());
    EXPECT_EQ(theatre.hashes.size(), 250);
    EXPECT_EQ(theatre.hashes, studio.hashes[id]);
    EXPECT_EQ(theatre.sparks, studio.sparks[id]);
    EXPECT_EQ(theatre.match->phase(), Phase::finished);
    EXPECT_FALSE(theatre.match->active());
    EXPECT_FALSE(theatre.match->player_stats(2)->present);
    // A spectator records as a peer does, and a server's clients and a relay do not.
    EXPECT_EQ(studio.files[3].empty(), mode == Mode::server);
    EXPECT_EQ(studio.files[server].empty(), mode != Mode::server);
  }
}

TEST(Playback, RepeatsAServersShotsRequestsAndDelegations) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Studio studio(recorded_match(Mode::server, 300));
    studio.scenario.seed = seed;
    if (seed % 2 == 0) studio.scenario.options.player_machines = {server, 0};
    // Without the changes, nothing brings a playback that strays back.
    studio.scenario.options.record_changes = false;
    ASSERT_TRUE(studio.run().ok);
    Theatre theatre(studio.files[server], {}, {.max_rollback_ticks = seed > 2 ? 3 : 0});
    theatre.play_to_end();
    EXPECT_THAT(theatre.differences, IsEmpty()) << seed;
    EXPECT_EQ(theatre.hashes, studio.hashes[server]);
    for (const int player : {0, 1}) {
      const Rover& rover = *theatre.match->state().controlled_by<Rover>(player);
      EXPECT_GT(rover.cargo[0], 0);
      EXPECT_GT(rover.cargo[1], 0);
      EXPECT_GT(theatre.match->state().controlled_by<Kite>(player)->height, 100);
    }
  }
}

TEST(Playback, GivesTheVerdictsOfTheShots) {
  for (const bool has_hook : {true, false}) {
    Studio studio(recorded_match(Mode::server, 200), {.has_hook = has_hook});
    studio.run();
    Theatre theatre(studio.files[server], studio.variant);
    theatre.play_to_end();
    // The server also judges the shots that come after its last tick.
    ASSERT_GE(theatre.verdicts.size() + 3, studio.verdicts[server].size());
    studio.verdicts[server].resize(theatre.verdicts.size());
    EXPECT_EQ(theatre.verdicts, studio.verdicts[server]);
    EXPECT_GT(theatre.verdicts.size(), 20);
  }
}

TEST(Playback, IsRefusedTheRegionsOfAnotherMatch) {
  Studio studio(recorded_match(Mode::peers, 10), {.region_bytes = 8});
  studio.run();
  Outside outside;
  const Game<Stick> game = rover_game(studio.variant, outside);
  {
    const Result<Match> live = Match::create(game, {});
    EXPECT_THAT(Match::play(game, opened(studio.files[0])).error().message,
                HasSubstr("needs its own"));
  }
  EXPECT_TRUE(Match::play(game, opened(studio.files[0])));
}

TEST(Playback, SeeksToTheSameStatesFromAnywhere) {
  const std::array<Variant, 4> variants{{{},
                                         {.region_bytes = 40000},
                                         {.opaque = true},
                                         {.region_bytes = 100, .is_local = true, .opaque = true}}};
  for (const Variant& variant : variants) {
    for (const Mode mode : {Mode::peers, Mode::server}) {
      Studio studio(recorded_match(mode, 330), variant);
      ASSERT_TRUE(studio.run().ok);
      const MachineId id = recorder_of(mode);
      EXPECT_EQ(opened(studio.files[id]).info().key_frames, variant.is_local ? 0 : 3);
      Theatre theatre(studio.files[id], variant, {.max_steps_per_update = 40});
      ASSERT_TRUE(theatre.match->set_speed(0));
      for (const Tick tick : {1250, 1017, 1330, 1200, 1201, 1099, 1001, 1300}) {
        const int steps = theatre.steps;
        theatre.seek(tick);
        ASSERT_EQ(theatre.tick(), tick);
        EXPECT_EQ(theatre.match->stats().confirmed_hash, studio.hashes[id][tick - 1]) << tick;
        EXPECT_LT(theatre.steps - steps, variant.is_local ? 331 : 100);
        EXPECT_EQ(theatre.match->active(), tick < 1330);
        EXPECT_TRUE(theatre.match->player_stats(1)->present);
      }
      EXPECT_THAT(theatre.differences, IsEmpty());
      EXPECT_THAT(theatre.sparks, IsEmpty());
      EXPECT_THAT(theatre.verdicts, IsEmpty());
      theatre.seek(-5);
      EXPECT_EQ(theatre.tick(), 1000);
      theatre.play_to_end();
      EXPECT_EQ(theatre.sparks, studio.sparks[id]);
    }
  }
}

// As a GGPO game does: it runs its own loop, and allocates its saves.
class Looper {
 public:
  Looper() {
    game.input(field("x", &Stick::x)).opaque(0).release([this](void* data) {
      EXPECT_EQ(saves.erase(data), 1);
    });
  }

  void update(Match& match, std::int64_t now_us) {
    ASSERT_TRUE(match.update(now_us));
    while (const std::optional task = match.next_task()) {
      if (task->kind() == Task::Kind::step) {
        total = total * 3 + task->step<Stick>().input(0).x;
      } else if (task->kind() == Task::Kind::load) {
        total = *saves.at(task->save().data);
      } else {
        auto save = std::make_unique<std::uint64_t>(total);
        task->save() = {save.get(), sizeof total, 0};
        saves[task->save().data] = std::move(save);
      }
    }
  }

  Game<Stick> game;
  std::uint64_t total = 5;
  std::map<void*, std::unique_ptr<std::uint64_t>> saves;
};

TEST(Playback, HandsOutTasksAndGivesBackEverySave) {
  Looper live;
  Match match = Match::create(live.game, {.players = 1, .ticks = 50, .record_bytes = 1}).value();
  std::map<Tick, std::uint64_t> totals{{0, live.total}};
  for (std::int64_t frame = 0; match.active(); ++frame) {
    ASSERT_TRUE(match.set_input(Stick{static_cast<std::int8_t>(frame)}));
    live.update(match, frame * 10'000);
    totals[match.stats().tick] = live.total;
  }
  Looper again;
  {
    Match playback =
        Match::play(again.game, opened(match.clip().value()), {.max_rollback_ticks = 3}).value();
    for (const Tick tick : {50, 20, 0, 35}) {
      ASSERT_TRUE(playback.seek(tick));
      again.update(playback, 0);
      EXPECT_EQ(again.total, totals.at(tick)) << tick;
    }
    for (const Event& event : playback.events()) EXPECT_NE(event.kind, EventKind::desync);
  }
  EXPECT_THAT(again.saves, IsEmpty());
}

TEST(Playback, PausesStepsAndKeepsItsSpeed) {
  Studio studio(recorded_match(Mode::peers, 300));
  studio.run();
  Theatre theatre(studio.files[0]);
  const auto ticks_in_a_second = [&](double speed) {
    EXPECT_TRUE(theatre.match->set_speed(speed));
    const Tick before = theatre.tick();
    for (int i = 0; i < 100; ++i) theatre.update(10);
    return static_cast<double>(theatre.tick() - before);
  };
  theatre.update();
  EXPECT_NEAR(ticks_in_a_second(1), 60, 1);
  EXPECT_EQ(ticks_in_a_second(0), 0);
  EXPECT_NEAR(ticks_in_a_second(0.25), 15, 1);
  EXPECT_NEAR(ticks_in_a_second(3), 180, 1);

  theatre.seek(1109);
  theatre.sparks.clear();
  for (const auto& [ticks, tick] : {std::pair(1, 1110), {1, 1111}, {-12, 1099}, {-1, 1098}}) {
    ASSERT_TRUE(theatre.match->seek_by(ticks));
    theatre.update(100);
    theatre.update(100);
    EXPECT_EQ(theatre.tick(), tick);
    const View view = theatre.match->view();
    EXPECT_NEAR(view.first<Rover>()->position.x, theatre.match->state().first<Rover>()->position.x,
                1e-9);
  }
  EXPECT_THAT(theatre.sparks, ElementsAre(1110));

  EXPECT_THAT(theatre.match->set_speed(-1).error().message, HasSubstr("seek to go back"));
  EXPECT_FALSE(theatre.match->set_speed(NAN));
  EXPECT_FALSE(theatre.match->set_viewer(2));
  EXPECT_FALSE(theatre.match->set_input(0, Stick{}));
  EXPECT_EQ(studio.sim().match(0)->seek(0).error().status, RETCON_NOT_ALLOWED);
}

TEST(Playback, ShowsTheLastSecondsFromAPlayersViewWhileTheMatchGoesOn) {
  Studio studio(recorded_match(Mode::server, 400));
  studio.takes_recordings = false;
  studio.sim().run_until(5000);
  Match& live = *studio.sim().match(server);
  const Tick now = live.stats().tick;
  const Result<File> clip = live.clip(now - 60, Clip::bare);
  ASSERT_TRUE(clip);
  EXPECT_LT(clip->size(), live.clip(now - 60)->size());
  const RecordingInfo info = opened(*clip).info();
  EXPECT_EQ(info.first_tick, (now - 60) / 100 * 100);
  EXPECT_EQ(info.end_tick, now);
  EXPECT_EQ(info.phase, RETCON_PHASE_RUNNING);
  EXPECT_FALSE(info.cut_off || info.has_changes);

  Theatre theatre(*clip);
  ASSERT_TRUE(theatre.match->set_viewer(0, 100));
  std::map<Tick, std::array<double, 2>> truth;
  for (theatre.seek(now - 60); theatre.match->active(); theatre.update()) {
    for (const int player : {0, 1})
      truth[theatre.tick()][player] =
          theatre.match->state().controlled_by<Rover>(player)->position.x;
    const View view = theatre.match->view();
    EXPECT_NEAR(view.controlled_by<Rover>(0)->position.x, truth[theatre.tick()][0], 1e-9);
    if (truth.contains(theatre.tick() - 6)) {
      EXPECT_NEAR(view.controlled_by<Rover>(1)->position.x, truth[theatre.tick() - 6][1], 1e-9);
    }
    ASSERT_TRUE(theatre.match->seek_by(1));
  }
  EXPECT_EQ(truth.size(), 60);
  EXPECT_THAT(theatre.differences, IsEmpty());
  EXPECT_TRUE(studio.run().ok);
  EXPECT_EQ(studio.sim().match(0)->clip().error().status, RETCON_NOT_ALLOWED);
}

// It changes so much that the least memory for a recording holds a few seconds.
Variant busy_variant() {
  return {.region_bytes = 4096, .fault = [](World&, Step<Stick>& step, Outside& outside) {
            Random random(step.tick());
            for (std::uint8_t& byte : outside.soil) byte = static_cast<std::uint8_t>(random.next());
          }};
}

Scenario cramped_match() {
  Scenario scenario = recorded_match(Mode::peers, 300);
  scenario.options.players = 1;
  scenario.options.record_bytes = 1;
  scenario.options.key_frame_ticks = 20;
  return scenario;
}

TEST(Recorder, KeepsTheNewestPartForWhenItIsWanted) {
  Studio studio(cramped_match(), busy_variant());
  studio.faulty = 0;
  studio.takes_recordings = false;
  studio.run();
  const File file = studio.sim().match(0)->clip().value();
  EXPECT_GT(opened(file).info().first_tick, 1100);
  Theatre theatre(file, studio.variant);
  theatre.play_to_end();
  EXPECT_THAT(theatre.differences, IsEmpty());
  EXPECT_EQ(theatre.hashes[1299], studio.hashes[0][1299]);
  EXPECT_THAT(studio.events(0, EventKind::recording_lost), IsEmpty());
}

TEST(Recorder, StartsAClipAtTheLastKeyFrameAtOrBeforeItsTick) {
  Studio studio(recorded_match(Mode::peers, 250));
  studio.run();
  for (const auto& [from, first] :
       {std::pair(1099, 1000), {1100, 1100}, {1199, 1100}, {1200, 1200}})
    EXPECT_EQ(opened(studio.sim().match(0)->clip(from).value()).info().first_tick, first);
}

TEST(Recorder, NeedsLittleMemoryIfItIsTakenAndSaysWhenItIsNot) {
  for (const bool keeps_taking : {true, false}) {
    Studio studio(cramped_match(), busy_variant());
    studio.faulty = 0;
    studio.sim().run_until(1500);
    studio.takes_recordings = keeps_taking;
    studio.run();
    EXPECT_EQ(studio.events(0, EventKind::recording_lost).size(), keeps_taking ? 0 : 1);
    EXPECT_EQ(opened(studio.files[0]).info().cut_off, !keeps_taking);
    Theatre theatre(studio.files[0], studio.variant);
    theatre.play_to_end();
    EXPECT_THAT(theatre.differences, IsEmpty());
    EXPECT_EQ(theatre.tick() == 1300, keeps_taking);
  }
}

TEST(Recorder, SaysWhenATickHasMoreHitTestsThanItHasRoomFor) {
  Variant variant;
  variant.fault = [](World& world, Step<Stick>& step, Outside&) {
    for (int i = 0; step.tick() == 1050 && i < 2000; ++i)
      EXPECT_NE(world.at({1040, 0}).cast(ray({}, {1, 0, 0})).verdict, Verdict::refused);
  };
  for (const bool is_roomy : {false, true}) {
    Studio studio(recorded_match(Mode::server, 80), variant);
    studio.faulty = server;
    studio.scenario.options.record_bytes = is_roomy ? 8 << 20 : 1;
    studio.run();
    EXPECT_EQ(studio.events(server, EventKind::recording_lost).size(), is_roomy ? 0 : 1);
    EXPECT_EQ(opened(studio.files[server]).info().end_tick, is_roomy ? 1080 : 1050);
    EXPECT_EQ(studio.sim().match(server)->clip(1060).has_value(), is_roomy);
  }
}

TEST(Recorder, KeepsUpWithTheClockInASlowMatch) {
  Studio studio(recorded_match(Mode::lockstep));
  studio.scenario.link = {.rtt_ms = 200};
  studio.sim().run_until(4500);
  const Tick final = studio.sim().match(0)->stats().confirmed_tick;
  ASSERT_LT(final, 1059);
  EXPECT_GT(opened(studio.files[0]).info().end_tick, final - 15);
}

TEST(Recorder, ChangesNothingThatIsSent) {
  for (const Mode mode : {Mode::peers, Mode::server}) {
    Studio recorded(recorded_match(mode, 150));
    Studio plain(recorded_match(mode, 150));
    plain.scenario.options.record_bytes = 0;
    EXPECT_EQ(recorded.run().machines.back().stats.sent_bytes,
              plain.run().machines.back().stats.sent_bytes);
    EXPECT_EQ(recorded.hashes, plain.hashes);
  }
}

TEST(Recorder, LogsFiguresThatAddUpToTheStats) {
  Studio studio(recorded_match(Mode::server, 400));
  studio.scenario.link.loss = 0;
  studio.scenario.options.record_notes = "map: <dunes>";
  studio.run();
  Recording recording = opened(studio.files[server]);
  EXPECT_STREQ(recording.info().notes, "map: <dunes>");
  std::map<int, double> totals;
  std::map<std::string, std::int64_t> bytes;
  std::vector<EventKind> events;
  ASSERT_TRUE(recording.read_log(
      [&](const Figure& figure) {
        const auto value = static_cast<double>(figure.value);
        totals[figure.kind] += value;
        if (figure.kind == RETCON_FIGURE_RTT_US) {
          EXPECT_NEAR(value, 110000, 30000);
        }
        if (figure.kind == RETCON_FIGURE_FIELD_BYTES)
          bytes[std::string(figure.entity_type) + "." + figure.field] += figure.value;
      },
      [&](const Event& event) { events.push_back(event.kind); }));
  EXPECT_THAT(events, ElementsAre(EventKind::started, EventKind::joined, EventKind::joined,
                                  EventKind::ended));
  const auto sent_bytes = static_cast<double>(studio.sim().match(server)->stats().sent_bytes);
  EXPECT_NEAR(totals[RETCON_FIGURE_SENT_BYTES], sent_bytes, 0.05 * sent_bytes);
  EXPECT_THAT(totals[RETCON_FIGURE_FIELD_BYTES] / sent_bytes,
              testing::AllOf(testing::Gt(0.2), testing::Lt(0.9)));
  EXPECT_GT(bytes["rover.position"], 3 * bytes["rover.flags"]);

  std::int64_t corrections = 0;
  for (const MachineId client : {0, 1}) {
    for (const auto& field : studio.sim().match(client)->field_stats())
      corrections += field.corrections;
  }
  // Those of the last second are not told in time.
  EXPECT_GT(totals[RETCON_FIGURE_CORRECTIONS], corrections * 2 / 3);
  EXPECT_LE(totals[RETCON_FIGURE_CORRECTIONS], corrections);
}

TEST(Recorder, AndPlaybackAllocateOnlyWhenTheyAreCreated) {
  std::pair<int, int> counts;
  const retcon_allocator counting{&counts,
                                  [](void* context, std::size_t size) {
                                    ++static_cast<std::pair<int, int>*>(context)->first;
                                    return std::malloc(size);
                                  },
                                  [](void* context, void* data, std::size_t) {
                                    ++static_cast<std::pair<int, int>*>(context)->second;
                                    std::free(data);
                                  }};
  {
    Studio studio(recorded_match(Mode::server, 150));
    studio.scenario.options.allocator = counting;
    studio.sim();
    int created = counts.first;
    studio.run();
    EXPECT_EQ(counts.first, created);
    Theatre theatre(studio.files[server], {}, {.allocator = counting});
    created = counts.first;
    theatre.seek(1120);
    theatre.play_to_end();
    EXPECT_EQ(counts.first, created);
  }
  EXPECT_EQ(counts.first, counts.second);
}

}  // namespace
}  // namespace retcon::test
