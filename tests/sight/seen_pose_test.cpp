// A shot is tested against the very pose that its shooter drew, however it was fired.
#include <algorithm>
#include <cmath>

#include "gallery.hpp"

namespace retcon::test {
namespace {

using Way = Marksman::Way;

struct Conditions {
  const char* name;
  Impairment link;
  void (*arrange)(Gallery&) = [](Gallery&) {};
  bool guesses = false;  // many shots must be at extrapolated poses, and many at fading ones
};

void PrintTo(const Conditions& conditions, std::ostream* out) { *out << conditions.name; }

void extrapolate(Gallery& gallery) { gallery.target_rules.display = Display::extrapolate; }

void extrapolate_curves(Gallery& gallery) {
  extrapolate(gallery);
  gallery.has_rates = true;
  gallery.target_rules.extrapolation_order = 2;
}

void constrain_guesses(Gallery& gallery) {
  extrapolate(gallery);
  gallery.adjust = [](Game<Aim>& game) {
    game.constrain<Target>([](const Target& known, Target& drawn) {
      drawn.position.x = std::clamp(drawn.position.x, -0.8, std::max(0.8, known.position.x));
    });
  };
}

void interrupt_snapshots(Gallery& gallery) {
  for (double ms = 700; ms < 4000; ms += 800) {
    gallery.scenario.incidents.push_back({ms, Kind::cut, server, 0});
    gallery.scenario.incidents.push_back({ms + 400, Kind::heal, server, 0});
  }
}

void fill_several_packets(Gallery& gallery) { gallery.targets = 40; }

void limit_the_budget(Gallery& gallery) {
  gallery.targets = 24;
  gallery.options.client_bytes_per_second = 9000;
  gallery.strips_receipts = true;
  gallery.course = [](Target& target, double t) {
    round_course(target, t);
    target.position.z += 10 * target.index;  // so that no guess strays into another's lane
  };
}

void limit_interest(Gallery& gallery) {
  gallery.targets = 6;
  gallery.strips_receipts = true;
  gallery.target_rules.visible_within = 12;  // one lane goes in and out
  gallery.adjust = [](Game<Aim>& game) {
    game.visible<Target>([](const View&, int, Entity<const Target> target) {
      return target->index != 1 || target->stamp % 40 < 25;
    });
  };
}

void teleport_often(Gallery& gallery) {
  gallery.course = [](Target& target, double t) {
    round_course(target, t);
    target.jumps = static_cast<std::uint8_t>(target.stamp / 17);
    target.position.x += target.jumps % 3 * 40;
  };
}

void rest_often(Gallery& gallery) {
  gallery.course = [](Target& target, double t) {
    round_course(target, std::min(std::fmod(t, 1.0), 0.4) + 0.4 * std::floor(t));
    target.stamp = 0;
  };
}

const std::initializer_list<Conditions> all_conditions = {
    {"PerfectLink", {}},
    {"BadLink", bad_link},
    {"Curves", bad_link, [](Gallery& gallery) { gallery.has_rates = true; }},
    {"Rounded", bad_link, [](Gallery& gallery) { gallery.precision = 0.001; }},
    {"AdaptiveDelay", bad_link,
     [](Gallery& gallery) { gallery.target_rules.interpolation_delay_ms = adaptive; }},
    {"AsSent", bad_link, [](Gallery& gallery) { gallery.target_rules.display = Display::as_sent; }},
    {"Extrapolated", bad_link, extrapolate, true},
    {"ExtrapolatedCurves", bad_link, extrapolate_curves, true},
    {"Constrained", bad_link, constrain_guesses, true},
    {"Outages", typical_link, interrupt_snapshots, true},
    {"SeveralPacketsASnapshot", bad_link, fill_several_packets},
    {"Budget", typical_link, limit_the_budget, true},
    {"Interest", bad_link, limit_interest},
    {"Teleports", bad_link, teleport_often},
    {"Rests", bad_link, rest_often},
    {"EverySnapshot", bad_link, [](Gallery& gallery) { gallery.options.snapshot_every_ticks = 1; }},
    {"InputDelay", typical_link, [](Gallery& gallery) { gallery.options.input_delay_ticks = 5; }},
    {"ByTasks", typical_link, [](Gallery& gallery) { gallery.by_tasks = true; }},
    {"AgesOld", typical_link,
     [](Gallery& gallery) { gallery.options.start_tick = RETCON_MAX_TICK - 1000; }},
    {"LateJoin", typical_link, [](Gallery& gallery) {
       gallery.scenario.incidents = {{.at_ms = 1000, .kind = Kind::join, .machine = 0}};
     }}};

class SeenPose : public testing::TestWithParam<Conditions> {
 protected:
  // Returns the server's receipts, after checking each.
  static std::vector<Receipt> play(Gallery& gallery, Marksman& marksman) {
    gallery.targets = 3;
    gallery.course = round_course;
    gallery.viewers = {};
    gallery.target_rules.claim_tolerance = 100;
    GetParam().arrange(gallery);
    if (gallery.target_rules.display == Display::extrapolate) marksman.fading_within = 0.001;
    if (gallery.options.client_bytes_per_second > 0) marksman.fading_within = 0.05;
    gallery.on_frame = [&](MachineId id, Match& match) {
      if (id == 0 && match.stats().confirmed_tick >= gallery.options.start_tick) {
        marksman.on_frame(gallery, match);
      }
    };
    gallery.run_to(4);
    gallery.on_frame = [](MachineId id, Match& match) {
      if (id == 0) static_cast<void>(match.set_input(Aim{}));
    };
    gallery.run_to(5.5);
    if (gallery.options.client_bytes_per_second > 0)
      gallery.run_to(7);  // receipts share the budget
    gallery.expect_same_receipts();

    const std::vector<Receipt>& receipts = gallery.receipts[server];
    for (const Receipt& receipt : receipts) {
      EXPECT_TRUE(marksman.agrees_with(receipt));
      if (HasFailure()) break;
    }
    if (GetParam().guesses) {
      EXPECT_GT(std::ranges::count(receipts, true, &Receipt::extrapolated), 5);
      EXPECT_GT(std::ranges::count(receipts, true, &Receipt::fading), 5);
    }
    return receipts;
  }
};

TEST_P(SeenPose, IsTestedBitForBitForAShotFromTheGameLoop) {
  Gallery gallery(GetParam().link);
  Marksman marksman(Way::call, 0, 2);
  const std::vector<Receipt> receipts = play(gallery, marksman);
  EXPECT_GT(receipts.size(), 150U);
  EXPECT_EQ(receipts.size(), marksman.sightings.size());
}

TEST_P(SeenPose, IsTestedBitForBitForATapInTheStep) {
  Gallery gallery(GetParam().link);
  Marksman marksman(Way::tap, 0, 11);
  const std::vector<Receipt> receipts = play(gallery, marksman);
  EXPECT_GT(receipts.size(), 25U);
  // The client's own step foresaw each verdict, unless it had since lost sight of the target.
  if (gallery.target_rules.visible_within > 0) return;
  EXPECT_GE(gallery.stepped[0].size(), receipts.size());
  for (const Receipt& predicted : gallery.stepped[0]) ASSERT_TRUE(marksman.agrees_with(predicted));
}

INSTANTIATE_TEST_SUITE_P(Under, SeenPose, testing::ValuesIn(all_conditions),
                         testing::PrintToStringParamName());

// Lets each marksman fire from the machine of its player for a second, and checks every receipt.
void expect_true_marksmen(Gallery& gallery, std::vector<Marksman>& marksmen) {
  gallery.course = round_course;
  gallery.run_to(settled_s);
  const auto machine_of = [&](int player) {
    return testkit::machine_of_player(gallery.options, player);
  };
  gallery.on_frame = [&](MachineId id, Match& match) {
    for (int player = 0; player < std::ssize(marksmen); ++player) {
      if (id != machine_of(player)) continue;
      if (gallery.seconds_at(match.stats().tick) < 2.5) {
        marksmen[player].on_frame(gallery, match);
      } else {
        ASSERT_TRUE(match.set_input(player, Aim{}));
      }
    }
  };
  gallery.run_to(3.2);
  std::map<int, std::size_t> counts;
  for (const Receipt& receipt : gallery.receipts[server]) {
    ASSERT_TRUE(marksmen.at(receipt.player).agrees_with(receipt));
    ++counts[receipt.player];
  }
  for (int player = 0; player < std::ssize(marksmen); ++player) {
    EXPECT_GT(counts[player], 5U);
    EXPECT_EQ(counts[player], marksmen[player].sightings.size());
    gallery.expect_same_receipts(machine_of(player), player);
  }
}

TEST(Trigger, ATapBetweenTicksKeepsItsOwnAimAndViewWhileTheAimTurnsOn) {
  Gallery gallery;
  std::vector<Marksman> marksmen{{Way::tap, 0, 7}};
  marksmen[0].turns_away = true;
  expect_true_marksmen(gallery, marksmen);
}

TEST(Trigger, ATapKeepsItsAimAmongPeersToo) {
  Gallery gallery(steady_link, 2);
  gallery.options.mode = Mode::peers;
  gallery.run_to(1);
  std::uint32_t frames = 0;
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id != 0) return;
    const bool taps = ++frames % 7 == 0 && frames <= 70;
    ASSERT_TRUE(match.set_input(taps ? Aim{.tap = true, .tag = frames, .path = {0, 1, 0}} : Aim{}));
  };
  gallery.run_to(2.5);
  ASSERT_EQ(gallery.receipts[1].size(), 10U);
  for (std::size_t i = 0; i < 10; ++i) {
    EXPECT_EQ(gallery.receipts[1][i].tag, 7 * (i + 1));
    EXPECT_EQ(gallery.receipts[1][i].refusal, Refusal::none);
  }
}

TEST(Shapes, ThatStickOutOfTheHitRadiusAreReportedOnce) {
  // The slab's corners are 1.436 from its centre.
  for (const double radius : {1.43, 1.44}) {
    Gallery gallery;
    gallery.slab_rules.hit_radius = radius;
    gallery.slab_course = [](double) { return Vec3{0, 0, -50}; };
    gallery.run_to(2);
    for (int shot = 0; shot < 2; ++shot) gallery.judge(ray_down({0, 0, -50}));
    const std::vector events = gallery.sim().report().machines.back().events;
    const auto count =
        std::ranges::count(events, EventKind::out_of_range, &testkit::LoggedEvent::kind);
    EXPECT_EQ(count, radius < 1.436 ? 1 : 0);
  }
}

TEST(Shooter, MayDrawFewerFramesThanThereAreTicks) {
  for (const Way way : {Way::call, Way::tap}) {
    Gallery gallery;
    gallery.set_frame_rate(25);
    std::vector<Marksman> marksmen{{way, 0, 2}};
    expect_true_marksmen(gallery, marksmen);
  }
}

TEST(Shooter, MayShareItsClientWithOthers) {
  Gallery gallery(steady_link, 4);
  gallery.options.player_machines = {0, 1, 0, 1};
  std::vector<Marksman> marksmen{
      {Way::tap, 0, 7}, {Way::call, 1, 2}, {Way::tap, 2, 5}, {Way::call, 3, 3}};
  expect_true_marksmen(gallery, marksmen);
  for (const Receipt& receipt : gallery.receipts[0]) EXPECT_EQ(receipt.player % 2, 0);
}

TEST(Shooter, HitsASplitScreenPartnerWhereBothPredictIt) {
  Gallery gallery(steady_link, 2);
  gallery.options.player_machines = {0, 0};
  gallery.runner_rules = gallery.target_rules;
  gallery.script = [](int, Tick) { return Aim{.throttle = 2}; };
  gallery.run_to(2);
  const Drawn<Runner> partner = gallery.next_frame().runner(1);
  const Receipt receipt = gallery.judge(ray_down(partner.position));
  EXPECT_EQ(receipt.entity, partner.id);
  EXPECT_EQ(receipt.tested.position, receipt.present.position);
  EXPECT_EQ(receipt.rewound_ms, 0);
}

TEST(Shooter, OnAListenServerHitsWhatItDrawsBetweenTicks) {
  for (const Way way : {Way::call, Way::tap}) {
    Gallery gallery(steady_link, 2);
    gallery.options.player_machines = {server, 0};
    gallery.scenario.machines.push_back({.id = server, .frame_rate = 144});
    std::vector<Marksman> marksmen{{way, 0, 7}, {way, 1, 5}};
    expect_true_marksmen(gallery, marksmen);
  }
}

TEST(Shooter, OnAListenServerWithAnInputDelayIsJudgedOnTheTruthAtItsViewTime) {
  Gallery gallery(steady_link, 2);
  gallery.options.player_machines = {server, 0};
  gallery.options.input_delay_ticks = 10;
  gallery.viewers = {server};
  gallery.run_to(1);
  const Vec3 drawn = gallery.match(server).view().first<Target>()->position;
  const Query query = ray_down(drawn);
  ASSERT_TRUE(
      gallery.match(server).set_input(Aim{0, true, false, 0, query.shape.centre, query.path}));
  gallery.run_to(1.5);
  const Receipt& receipt = gallery.receipts[server].at(0);
  EXPECT_TRUE(receipt.hit());
  EXPECT_TRUE(is_near(receipt.tested.position, drawn, 0.001));
  EXPECT_GT(receipt.rewound_ms, 160);
}

TEST(Shooter, WithoutSmoothingHitsTheNewestSnapshot) {
  for (const Way way : {Way::call, Way::tap}) {
    Gallery gallery;
    gallery.match().set_aids({.smoothing = false});
    std::vector<Marksman> marksmen{{way}};
    expect_true_marksmen(gallery, marksmen);
  }
}

TEST(Shooter, ThatRejoinsIsJudgedOnWhatItsNewMatchDraws) {
  Gallery gallery;
  gallery.run_to(0.3);
  gallery.judge(ray_down({}));
  ASSERT_TRUE(gallery.sim().schedule({gallery.sim().now_ms(), Kind::leave, 0}));
  ASSERT_TRUE(gallery.sim().schedule({gallery.sim().now_ms() + 200, Kind::rejoin, 0}));
  gallery.receipts.clear();
  std::vector<Marksman> marksmen{{Way::call}};
  expect_true_marksmen(gallery, marksmen);
}

TEST(Shooter, IsJudgedRightlyAfterItsPacketsAndShotsHaveOutgrownTheirNumbers) {
  Gallery gallery({.rtt_ms = 30, .jitter_ms = 3, .loss = 0.05});
  gallery.options.tick_rate = gallery.options.shots_per_second = 1000;
  gallery.options.snapshot_every_ticks = 1;
  gallery.target_rules.interpolation_delay_ms = 10;
  gallery.set_frame_rate(250);
  gallery.viewers = {};
  Marksman marksman(Way::call, 0, 1);
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id == 0) marksman.on_frame(gallery, match);
  };
  gallery.run_to(17.5);
  EXPECT_GT(gallery.match(server).stats().sent_packets, 1 << 14);
  EXPECT_GT(gallery.receipts[0].size(), 1U << 12);
  for (const Receipt& receipt : gallery.receipts[0]) ASSERT_TRUE(marksman.agrees_with(receipt));
}

TEST(Trigger, ATapLosesNoOtherTapAndNoLaterInputOfTheSameTick) {
  Gallery gallery;
  int waves = 0;
  gallery.on_step = [&](MachineId id, World&, Step<Aim>& step) {
    waves += id == server && step.input(0).wave;
  };
  gallery.run_to(2);
  for (const Aim& aim : {Aim{.tap = true, .path = {1, 0, 0}}, {.wave = true}, {.throttle = 1}}) {
    ASSERT_TRUE(gallery.match().set_input(aim));
  }
  gallery.run_to(2.5);
  ASSERT_EQ(gallery.receipts[server].size(), 1U);
  EXPECT_EQ(gallery.receipts[server][0].verdict, Verdict::miss);
  EXPECT_EQ(waves, 1);
  EXPECT_GT(gallery.match(server).state().first<Runner>()->position.x, 20 * stride);
}

TEST(Trigger, OfAClientThatNeverDrawsGetsTheVerdictThatItForesaw) {
  Gallery gallery;
  gallery.viewers = {};
  gallery.script = [](int, Tick tick) { return Aim{.tap = tick == 100, .path = {99, 0, 0}}; };
  gallery.run_to(2);
  ASSERT_EQ(gallery.receipts[0].size(), 1U);
  EXPECT_EQ(gallery.receipts[0][0].verdict, gallery.stepped[0].at(0).verdict);
  EXPECT_EQ(gallery.receipts[0][0].tested.position, gallery.stepped[0].at(0).tested.position);
}

TEST(Trigger, OnAReplaySeesWhatItSawTheFirstTime) {
  Gallery gallery(bad_link);
  gallery.course = round_course;
  gallery.target_rules.display = Display::extrapolate;
  gallery.script = [](int, Tick tick) {
    return Aim{.hold = tick > 30, .from = {0, 10, 0.45}, .path = {0, -20, 0}};
  };
  gallery.on_step = [](MachineId id, World& world, Step<Aim>&) {
    if (const auto runner = world.first<Runner>(); runner && id == server)
      runner->position.y += 0.01;
  };
  gallery.run_to(3);
  std::map<Tick, Vec3> first_time;
  for (const Receipt& receipt : gallery.stepped[0]) {
    const Vec3& tested = receipt.tested.position;
    ASSERT_EQ(first_time.emplace(receipt.tick, tested).first->second, tested) << receipt.tick;
  }
  EXPECT_GT(gallery.stepped[0].size(), 2 * first_time.size());
  EXPECT_GT(std::ranges::count(gallery.stepped[0], Verdict::hit, &Receipt::verdict), 5);
}

TEST(Trigger, ThatIsHeldFiresInEachTickAtTheFrameBeforeItsInput) {
  Gallery gallery;
  gallery.course = round_course;
  gallery.run_to(settled_s);
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id != 0) return;
    const Query query = ray_down(gallery.frames[0].back().target().position);
    const auto frame = static_cast<std::uint32_t>(gallery.frames[0].size() - 1);
    ASSERT_TRUE(match.set_input(Aim{0, false, true, frame, query.shape.centre, query.path}));
  };
  gallery.run_to(3);
  const std::vector<Receipt>& receipts = gallery.receipts[server];
  ASSERT_GT(receipts.size(), 70U);
  EXPECT_EQ(receipts.back().tick - receipts.front().tick + 1, std::ssize(receipts));
  for (const Receipt& receipt : receipts) {
    ASSERT_TRUE(receipt.hit());
    ASSERT_EQ(receipt.tested.position, gallery.frames[0].at(receipt.tag).target().position);
  }
  EXPECT_EQ(gallery.match(server).state().first<Target>()->hp, 1000 - std::ssize(receipts));
}

struct Button {
  bool is_down;
  std::uint32_t noise;  // so that inputs fill much of each packet
};

TEST(Trigger, ThatSixteenPlayersOfOneClientHoldGivesEachAView) {
  Game<Button> game;
  game.input(field("is_down", &Button::is_down).trigger(), field("noise", &Button::noise));
  game.entity<Slab>("slab", 1, {.preset = Preset::shooter, .hit_radius = 1},
                    field("position", &Slab::position).position());
  game.setup([](World& world, int) { world.spawn(Slab{}); });
  game.sample([](int player, Tick tick) {
    return Button{tick >= 90 && tick < 150,
                  static_cast<std::uint32_t>(Random(player, tick).next())};
  });
  game.step([](World& world, Step<Button>& step) {
    for (int player = 0; player < step.players(); ++player) {
      if (step.input(player).is_down) world.seen_by(player).shoot(ray_down({}));
    }
  });
  Scenario scenario{.options = {.mode = Mode::server, .players = 16, .ticks = 180},
                    .link = steady_link};
  scenario.options.player_machines.assign(16, 0);
  auto simulator = Simulator::create(scenario, game);
  ASSERT_TRUE(simulator);
  std::vector<Receipt> receipts;
  simulator->after_update([&](MachineId id, Match& match) {
    while (const auto receipt = id == server ? match.next_receipt() : std::nullopt) {
      receipts.push_back(*receipt);
    }
  });
  simulator->run();
  ASSERT_EQ(receipts.size(), 16U * 60);
  for (std::size_t i = 0; i < receipts.size(); ++i) {
    ASSERT_TRUE(receipts[i].hit()) << "player " << receipts[i].player;
    // With an earlier tick's view, it would be rewound further than the first player's.
    ASSERT_EQ(receipts[i].rewound_ms, receipts[i - i % 16].rewound_ms);
  }
}

TEST(Trigger, KeepsItsViewWhileItsInputWaitsOnAStalledServer) {
  Gallery gallery;
  gallery.options.max_prediction_ticks = 64;
  gallery.run_to(2);
  ASSERT_TRUE(gallery.sim().schedule({.kind = Kind::freeze, .machine = server, .for_ms = 1000}));
  Marksman marksman(Way::tap, 0, 9);
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id == 0) marksman.on_frame(gallery, match);
  };
  gallery.run_to(4);
  EXPECT_GT(gallery.receipts[server].size(), 25U);
  EXPECT_EQ(std::ranges::count(gallery.receipts[server], Refusal::no_view, &Receipt::refusal), 0);
}

TEST(Trigger, ThatIsHeldCostsNoMoreOnALongerLink) {
  const auto bytes_per_second = [](double rtt_ms) {
    Gallery gallery({.rtt_ms = rtt_ms});
    gallery.script = [](int, Tick) { return Aim{.hold = true, .path = {1, 0, 0}}; };
    gallery.run_to(2);
    const std::int64_t before = gallery.match().stats().sent_bytes;
    gallery.run_to(3);
    return gallery.match().stats().sent_bytes - before;
  };
  const std::int64_t on_a_long_link = bytes_per_second(300);
  EXPECT_LT(on_a_long_link, bytes_per_second(100) * 5 / 4);
  EXPECT_LT(on_a_long_link, 7000);
}

TEST(Trigger, FromASampleCallbackFiresAtTheLastFrame) {
  Gallery gallery;
  Vec3 drawn{};
  gallery.script = [&](int, Tick tick) {
    if (tick != 120) return Aim{};
    drawn = gallery.frames[0].back().target().position;
    return Aim{.tap = true, .from = drawn + Vec3{0, 10, 0}, .path = {0, -20, 0}};
  };
  gallery.run_to(2.5);
  ASSERT_EQ(gallery.receipts[0].size(), 1U);
  EXPECT_TRUE(gallery.receipts[0][0].hit());
  EXPECT_EQ(gallery.receipts[0][0].tick, 120);
  EXPECT_EQ(gallery.receipts[0][0].tested.position, drawn);
}

// Taps once at the middle of the first target and then aims at nothing. Returns where that was
// drawn.
Vec3 tap_once(Gallery& gallery) {
  const Vec3 drawn = gallery.next_frame().target().position;
  const Aim aim{.tap = true, .from = drawn + Vec3{0, 10, 0}, .path = {0, -20, 0}};
  EXPECT_TRUE(gallery.match().set_input(aim));
  gallery.next_frame();
  EXPECT_TRUE(gallery.match().set_input(Aim{}));
  return drawn;
}

TEST(Trigger, ThatArrivesLateStillFiresOnceWithItsOwnAimAtWhatWasSeen) {
  Gallery gallery;
  gallery.run_to(2);
  gallery.cut_for(150, 0, server);
  const Vec3 drawn = tap_once(gallery);
  gallery.run_to(3);
  ASSERT_EQ(gallery.receipts[0].size(), 1U);
  const Receipt& receipt = gallery.receipts[0][0];
  EXPECT_GT(receipt.tick, gallery.stepped[0].at(0).tick + 3);
  EXPECT_TRUE(receipt.hit());
  EXPECT_EQ(receipt.tested.position, drawn);
}

TEST(Trigger, GivesAViewForAQuarterOfASecondAndNoneBeforeOrAfter) {
  Gallery gallery;
  std::map<Tick, tl::expected<Target, Refusal>> recalled;
  gallery.on_step = [&](MachineId id, World& world, Step<Aim>& step) {
    if (id != server) return;
    recalled[step.tick()] = world.seen_by(0).recall<Target>(world.first<Target>().id());
  };
  gallery.run_to(2);
  const Vec3 drawn = tap_once(gallery);
  gallery.run_to(3);
  const Tick fired = gallery.receipts[server].at(0).tick;
  for (const auto& [tick, target] : recalled) {
    const bool has_view = tick >= fired && tick <= fired + 15;
    ASSERT_EQ(target.has_value(), has_view) << tick - fired << " ticks after the tap";
    ASSERT_TRUE(has_view ? target->position == drawn : target.error() == Refusal::no_view);
  }
}

TEST(Trigger, OfAnotherMachinesPlayerOrOfNoPlayerSeesThePresent) {
  Gallery gallery(steady_link, 2);
  int checks = 0;
  gallery.on_step = [&](MachineId id, World& world, Step<Aim>& /*step*/) {
    const auto target = world.first<Target>();
    const Receipt receipt = world.seen_by(id == 0 ? 1 : no_player).cast(ray_down(target->position));
    checks += id == 0;
    ASSERT_TRUE(receipt.hit() && receipt.rewound_ms == 0);
  };
  gallery.run_to(1);
  EXPECT_GT(checks, 30);
  EXPECT_TRUE(gallery.receipts[server].empty()) << "a cast gave a receipt";
}

}  // namespace
}  // namespace retcon::test
