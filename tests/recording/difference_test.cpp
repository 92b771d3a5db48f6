// One fault is named alike by the live machines, by their recordings, and by a playback.
#include "studio.hpp"

namespace retcon::test {
namespace {

constexpr Tick faulty_tick = 1130;

struct FaultCase {
  const char* name;
  Variant variant;
  std::function<void(World&, Step<Stick>&, Outside&)> fault;
  retcon_difference_kind kind;
  std::string field;
  std::string subject;
  std::string good = {};
  std::string bad = {};
};

std::vector<FaultCase> fault_cases() {
  const auto second_rover = [](World& world) { return world.controlled_by<Rover>(1); };
  const auto cargo = [=](World& world, auto&, auto&) { second_rover(world)->cargo[2] = -7; };
  const auto soil = [](auto&, auto&, Outside& outside) {
    outside.soil[outside.soil.size() - 3] ^= 0x40;
  };
  return {{"an array",
           {},
           cargo,
           RETCON_DIFFERS_IN_FIELD,
           "cargo",
           "field 'cargo'[2] of rover 0x100000001",
           "0",
           "-7"},
          {"a large world",
           {.pebbles = 30000},
           [](World& world, auto&, auto&) { world.first<Kite>()->height = 0.1F; },
           RETCON_DIFFERS_IN_FIELD,
           "height",
           "field 'height' of kite",
           "0",
           "0.100000001"},
          {"a despawn",
           {},
           [=](World& world, auto&, auto&) { world.despawn(second_rover(world).id()); },
           RETCON_DIFFERS_IN_ENTITY,
           "",
           "slot 1 of rover",
           "entity 0x100000001",
           "free"},
          {"a controller",
           {},
           [=](World& world, auto&, auto&) {
             world.set_controller(second_rover(world).id(), no_player);
           },
           RETCON_DIFFERS_IN_ENTITY,
           "",
           "slot 1 of rover",
           "player 1's",
           "nobody's"},
          {"a small region",
           {.region_bytes = 1001},
           soil,
           RETCON_DIFFERS_IN_REGION,
           "soil",
           "byte 998 of region 'soil'",
           "0x00",
           "0x40"},
          {"a large region",
           {.region_bytes = 300000},
           soil,
           RETCON_DIFFERS_IN_REGION,
           "soil",
           "to 299999 of region 'soil'"},
          {"an opaque save",
           {.opaque = true},
           [](auto&, auto&, Outside& outside) { ++outside.weather; },
           RETCON_DIFFERS_IN_HASH,
           "",
           "the game's own state"},
          {"the end",
           {},
           [](auto&, Step<Stick>& step, auto&) { step.end_match(); },
           RETCON_DIFFERS_IN_ENDING,
           "",
           "the match",
           "going on",
           "over"}};
}

Variant with_fault(const FaultCase& known) {
  Variant variant = known.variant;
  variant.fault = [fault = known.fault](World& world, Step<Stick>& step, Outside& outside) {
    if (step.tick() == faulty_tick) fault(world, step, outside);
  };
  return variant;
}

// The first side is the good one.
void expect_named(const Difference& difference, const FaultCase& known) {
  EXPECT_EQ(difference.kind, known.kind);
  EXPECT_EQ(difference.tick, faulty_tick);
  EXPECT_EQ(difference.field, known.field);
  EXPECT_THAT(difference.message, HasSubstr(known.subject));
  EXPECT_STRNE(difference.ours, difference.theirs);
  if (known.good.empty()) return;
  EXPECT_EQ(difference.ours, known.good);
  EXPECT_EQ(difference.theirs, known.bad);
}

TEST(Difference, IsNamedLiveByADiffAndByAPlayback) {
  int number = 0;
  for (const FaultCase& known : fault_cases()) {
    SCOPED_TRACE(known.name);
    Studio studio(recorded_match(++number % 3 == 0 ? Mode::relay : Mode::peers, 170),
                  with_fault(known));
    studio.scenario.link.loss = 0.2;
    EXPECT_FALSE(studio.run().ok);
    const Result<Difference> compared = [&] {
      Recording bad = opened(studio.files[1]);
      return opened(studio.files[0]).compare(bad);
    }();
    ASSERT_TRUE(compared);
    expect_named(*compared, known);

    for (const MachineId id : {0, 1}) {
      const auto events = studio.events(id, EventKind::desync);
      ASSERT_EQ(events.size(), 1);
      EXPECT_EQ(events[0].tick, faulty_tick);
      EXPECT_EQ(events[0].field, known.field);
      EXPECT_EQ(events[0].entity, compared->entity);
      const std::array<std::string, 2> values{compared->ours, compared->theirs};
      EXPECT_THAT(events[0].message, HasSubstr(values[id] + " here and " + values[1 - id] +
                                               " on machine " + std::to_string(1 - id)));
    }

    Theatre mended(studio.files[1], known.variant);
    mended.play_to_end();
    ASSERT_EQ(mended.differences.size(), 1);
    expect_named(mended.differences[0], known);
    Theatre faulty(studio.files[1], studio.variant);
    faulty.play_to_end();
    EXPECT_TRUE(faulty.differences.empty());
  }
}

TEST(Difference, LeavesAPlaybackFollowingWhatWasRecorded) {
  Studio studio(recorded_match(Mode::peers, 170), with_fault(fault_cases()[0]));
  studio.run();
  Theatre theatre(studio.files[1]);
  theatre.play_to_end();
  EXPECT_EQ(theatre.hashes, studio.hashes[1]);
}

TEST(Difference, HasOnlyItsTickWhereNoStatesWereKept) {
  Studio studio(recorded_match(Mode::peers, 170), with_fault(fault_cases()[0]));
  studio.scenario.options.desync_trail_bytes = 0;
  studio.scenario.options.record_changes = false;
  studio.run();
  ASSERT_EQ(studio.events(0, EventKind::desync).size(), 1);
  EXPECT_EQ(studio.events(0, EventKind::desync)[0].message,
            "the step of tick 1130 gave one state here and another on machine 1");
  Recording bad = opened(studio.files[1]);
  const Difference difference = opened(studio.files[0]).compare(bad).value();
  EXPECT_EQ(difference.kind, RETCON_DIFFERS_SOMEWHERE);
  EXPECT_EQ(difference.tick, faulty_tick);
}

TEST(Difference, IsNamedByEveryPairThroughHeavyLoss) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Studio studio(recorded_match(seed % 2 == 0 ? Mode::peers : Mode::relay, 131 + 20 * (seed - 1)),
                  with_fault(fault_cases()[0]));
    studio.scenario.seed = seed;
    studio.scenario.options.players = 3;
    studio.scenario.options.record_bytes = 0;
    studio.scenario.link = {.rtt_ms = 200, .jitter_ms = 60, .loss = 0.3, .duplicate = 0.1};
    studio.run();
    for (const MachineId id : {0, 1, 2}) {
      const auto events = studio.events(id, EventKind::desync);
      ASSERT_EQ(events.size(), id == 1 ? 2 : 1);
      for (const auto& event : events) EXPECT_EQ(event.field, "cargo") << seed << " " << id;
    }
  }
}

TEST(Difference, IsNowhereBetweenTwoRecordingsOfOneMatch) {
  Studio studio(recorded_match(Mode::peers, 250));
  studio.sim().run_until(3000);
  Recording early = opened(studio.sim().match(1)->clip(1100).value());
  studio.run();
  const Difference difference = opened(studio.files[0]).compare(early).value();
  EXPECT_EQ(difference.kind, RETCON_DIFFERS_NOWHERE);
  EXPECT_EQ(difference.tick, early.info().end_tick - 1);
  EXPECT_EQ(std::stoull(difference.ours, nullptr, 16), studio.hashes[0][difference.tick]);

  Recording late = opened(studio.sim().match(0)->clip(1249).value());
  EXPECT_THAT(early.compare(late).error().message, HasSubstr("no tick in common"));
}

TEST(Difference, SaysWhenTheInputsOrTheMatchesWereOthers) {
  const auto recording_of = [](std::uint64_t seed, int players) {
    Studio studio(recorded_match(Mode::peers, 30));
    studio.scenario.seed = seed;
    studio.scenario.options.players = players;
    studio.run();
    return opened(studio.files[0]);
  };
  Recording first = recording_of(1, 2);
  EXPECT_THAT(recording_of(5, 2).compare(first)->message, HasSubstr("the inputs differ: after"));
  EXPECT_THAT(recording_of(1, 3).compare(first).error().message,
              HasSubstr("number of players: 3 and 2"));
}

TEST(ForcedRollbacks, ReachEachDepthAndFindStateThatIsNotSaved) {
  Studio studio(recorded_match(Mode::lockstep, 60), {.region_bytes = 20000, .opaque = true});
  studio.run();
  std::map<Activity, int> activities;
  Theatre sound(studio.files[0], studio.variant,
                {.max_rollback_ticks = 4, .activity = [&](Activity now) { ++activities[now]; }});
  sound.play_to_end();
  EXPECT_TRUE(sound.differences.empty());
  EXPECT_EQ(sound.hashes, studio.hashes[0]);
  EXPECT_EQ(sound.sparks, studio.sparks[0]);
  EXPECT_EQ(sound.match->stats().rollbacks, 1 + 2 + 3 + 57 * 4);
  EXPECT_EQ(sound.steps, 60 + 1 + 3 + 6 + 57 * 10);
  EXPECT_EQ(activities[Activity::step], sound.steps);

  Variant leaky;
  leaky.fault = [](World& world, Step<Stick>& step, Outside& outside) {
    if (step.tick() >= 1030)
      world.first<Rover>()->flags = static_cast<std::uint8_t>(++outside.unsaved);
  };
  Studio straight(recorded_match(Mode::lockstep, 60), leaky);
  straight.faulty = 0;
  straight.run();
  Theatre forced(straight.files[0], leaky, {.max_rollback_ticks = 4});
  forced.play_to_end();
  ASSERT_EQ(forced.differences.size(), 1);
  EXPECT_STREQ(forced.differences[0].message,
               "after the step of tick 1030, field 'flags' of rover 0x100000000 is 2 here and 1 in "
               "the recording");
}

}  // namespace
}  // namespace retcon::test
