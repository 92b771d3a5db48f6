// What a shot touches, and what its receipt says.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "gallery.hpp"

namespace retcon::test {
namespace {

using Way = Marksman::Way;

constexpr double quarter_turn = std::numbers::pi / 2;

// ---- What was seen is what is tested ----

struct Conditions {
  const char* name;
  LinkModel link;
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
    return Aim{.hold = tick > 100, .from = {0, 10, 0.45}, .path = {0, -20, 0}};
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

// ---- Receipts ----

TEST(Receipts, SayWhatWasTouchedHowFarBackAndWhereItIsNow) {
  Gallery gallery;
  gallery.run_to(2);
  const Frame frame = gallery.next_frame();
  const Vec3 drawn = frame.target().position;
  const Query query = ray_down(drawn + Vec3{0.3, 0, 0}, ~std::uint64_t{7});
  EXPECT_TRUE(gallery.match().view().now(0).cast(query).hit());
  EXPECT_FALSE(gallery.match().state().now(0).cast(query).hit());
  const Receipt receipt = gallery.judge(query);

  EXPECT_EQ(receipt.verdict, Verdict::hit);
  EXPECT_EQ(receipt.refusal, Refusal::none);
  EXPECT_EQ(receipt.player, 0);
  EXPECT_EQ(receipt.tag, ~std::uint64_t{7});
  EXPECT_EQ(receipt.entity, frame.target().id);
  // A 3-4-5 triangle.
  EXPECT_NEAR(receipt.contact.share, 9.6 / 20, 1e-9);
  EXPECT_TRUE(is_near(receipt.contact.point, drawn + Vec3{0.3, 0.4, 0}));
  EXPECT_TRUE(is_near(receipt.contact.normal, {0.6, 0.8, 0}));
  const double judged_s = gallery.seconds_at(receipt.tick);
  EXPECT_NEAR(receipt.rewound_ms, 1000 * (judged_s - frame.view_s), 1e-6);
  EXPECT_NEAR(receipt.rewound_ms, 100 + 100 + 30, 35);  // the round trip, the delay, and some ticks
  EXPECT_TRUE(is_near(receipt.present.position, {target_speed * judged_s, 0, 0}));
}

TEST(Receipts, OfAShotAtWhereTheTargetReallyIsSayMiss) {
  Gallery gallery;
  gallery.run_to(2);
  const Receipt receipt = gallery.judge(ray_down({target_speed * 2.085, 0, 0}));
  ASSERT_TRUE(is_near(gallery.on_course(gallery.seconds_at(receipt.tick)).position,
                      {target_speed * 2.085, 0, 0}, target_radius));
  EXPECT_EQ(receipt.verdict, Verdict::miss);
  EXPECT_EQ(receipt.entity, 0U);
}

TEST(Receipts, ComeOnceToEachSideWhateverIsLostUpToTheLastShotOfTheMatch) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    Gallery gallery({.rtt_ms = 120, .jitter_ms = 50, .loss = 0.4, .duplicate = 0.3}, 2);
    gallery.scenario.seed = seed;
    gallery.options.ticks = 120;
    gallery.set_frame_rate(60);
    std::vector<std::uint64_t> fired;
    gallery.on_frame = [&](MachineId id, Match& match) {
      if (id == 0 && match.shoot(ray_down({}, fired.size()))) fired.push_back(fired.size());
    };
    gallery.finish();
    EXPECT_GT(fired.size(), 60U);
    std::vector<std::uint64_t> answered;
    for (const Receipt& receipt : gallery.receipts[0]) answered.push_back(receipt.tag);
    std::ranges::sort(answered);
    EXPECT_EQ(answered, fired);
    gallery.expect_same_receipts();
    EXPECT_TRUE(gallery.receipts[1].empty());
    EXPECT_EQ(gallery.match(server).stats().lost_receipts, 0);
  }
}

TEST(Receipts, OfATriggerInTheLastTickReachItsClient) {
  Gallery gallery(bad_link);
  gallery.options.ticks = 150;
  gallery.script = [](int, Tick tick) { return Aim{.hold = tick > 130, .path = {1, 0, 0}}; };
  gallery.finish();
  ASSERT_FALSE(gallery.receipts[server].empty());
  EXPECT_EQ(gallery.receipts[server].back().tick, 149);
  gallery.expect_same_receipts();
}

TEST(Receipts, AreNotLostWhenManyShotsWaitForAFrozenServer) {
  Gallery gallery(steady_link, 6);
  gallery.viewers = {};
  gallery.run_to(1);
  ASSERT_TRUE(gallery.sim().schedule({.kind = Kind::freeze, .machine = server, .for_ms = 900}));
  for (int shot = 0; shot < 6 * 150; ++shot)
    ASSERT_TRUE(gallery.match(shot % 6).shoot(ray_down({})));
  gallery.run_for(3000);
  EXPECT_EQ(gallery.receipts[server].size(), 6U * 150);
  for (MachineId id = 0; id < 6; ++id) gallery.expect_same_receipts(id, id);
}

TEST(Receipts, GiveWayToSnapshotsUnderABudgetAndStillBringEachVerdict) {
  Gallery gallery;
  gallery.targets = 10;
  gallery.options.client_bytes_per_second = 8000;
  gallery.strips_receipts = true;
  gallery.set_frame_rate(60);
  gallery.script = [](int, Tick tick) {
    return Aim{.hold = tick >= 90 && tick < 270, .path = {500, 0, 0}};
  };
  gallery.run_to(4.5);
  std::set<double> snapshots;
  for (const Frame& frame : gallery.frames_from(settled_s)) snapshots.insert(frame.received_s);
  EXPECT_GT(snapshots.size(), 45U);  // of 56
  gallery.run_to(8);
  EXPECT_EQ(gallery.receipts[0].size(), 180U);
  gallery.expect_same_receipts();
  EXPECT_GT(std::ranges::count(gallery.receipts[0], 0U, &Receipt::subject), 90);
  EXPECT_EQ(std::ranges::count(gallery.receipts[server], 0U, &Receipt::subject), 0);
}

TEST(Receipts, GetPastMessagesThatTheGameDoesNotTake) {
  Gallery gallery;
  gallery.options.message_buffer_bytes = 1024;
  gallery.on_frame = [](MachineId id, Match& match) {
    static_cast<void>(match.send(id == server ? 0 : server, std::array<std::byte, 100>{}));
  };
  gallery.run_to(2);
  EXPECT_TRUE(gallery.judge(ray_down(gallery.next_frame().target().position)).hit());
}

TEST(Receipts, ThatNobodyTakesAreCountedAsLost) {
  Gallery gallery;
  gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
    for (int shot = 0; shot < 600 && step.tick() == 30; ++shot) world.now().shoot(ray_down({}));
  };
  gallery.run_to(1);
  EXPECT_EQ(gallery.receipts[server].size(), 512U);
  EXPECT_EQ(gallery.match(server).stats().lost_receipts, 600 - 512);
  EXPECT_TRUE(gallery.receipts[0].empty());
}

TEST(Receipts, AmongPeersComeOnceWhenFinalAndNeverForAShotThatWasRolledBack) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Gallery gallery(typical_link, 2);
    gallery.options.mode = mode;
    gallery.options.ticks = 150;
    gallery.options.spectators = 1;
    // Held for five ticks at a time, so a guess goes on firing after that.
    gallery.script = [](int player, Tick tick) {
      const Query query =
          ray_down({target_speed * static_cast<double>(tick - tick % 20) / 60, 0, 0});
      return Aim{0, false, player == 1 && tick % 20 < 5, 0, query.shape.centre, query.path};
    };
    gallery.on_frame = [&](MachineId id, Match& match) {
      if (gallery.receipts[id].empty()) return;
      ASSERT_LE(gallery.receipts[id].back().tick, match.stats().confirmed_tick);
    };
    gallery.finish();
    EXPECT_TRUE(std::ranges::any_of(gallery.stepped[0],
                                    [](const Receipt& shot) { return shot.tick % 20 >= 5; }));
    ASSERT_EQ(gallery.receipts[0].size(), 40U);
    for (int i = 0; i < 40; ++i) {
      const Receipt& receipt = gallery.receipts[0][i];
      EXPECT_EQ(receipt.tick, i / 5 * 20 + i % 5);
      EXPECT_EQ(receipt.hit(), i % 5 < 3);  // the present has moved on by 0.2 a tick
      EXPECT_EQ(receipt.rewound_ms, 0);
    }
    gallery.expect_same_receipts(1, 1);
    gallery.expect_same_receipts(2, 1);
  }
}

// ---- The hook ----

// Has the server's hook call `call`, for a shot fired now.
void on_shot(Gallery& gallery, std::function<void(World&, const Shot&)>& call) {
  gallery.adjust = [&call, earlier = gallery.adjust](Game<Aim>& game) {
    if (earlier) earlier(game);
    game.shot([&call](World& world, const Shot& shot) { call(world, shot); });
  };
}

TEST(Hook, JudgesInThePastAndChangesThePresentOrDeclines) {
  Gallery gallery;
  std::function<void(World&, const Shot&)> hook = [](World& world, const Shot& shot) {
    if (shot.query.tag == 2) return;
    const Receipt receipt = world.seen_by(shot.player).shoot(shot.query);
    if (receipt.hit()) world.find<Target>(receipt.entity)->hp -= 30;
  };
  on_shot(gallery, hook);
  gallery.run_to(2);
  EXPECT_TRUE(gallery.judge(ray_down(gallery.next_frame().target().position, 1)).hit());
  const Receipt declined = gallery.judge(ray_down(gallery.next_frame().target().position, 2));
  EXPECT_EQ(declined.verdict, Verdict::refused);
  EXPECT_EQ(declined.refusal, Refusal::declined);
  EXPECT_EQ(declined.tag, 2U);
  EXPECT_EQ(gallery.receipts[server].size(), 2U);
  EXPECT_EQ(gallery.match().state().first<Target>()->hp, 970);

  hook = [](World&, const Shot&) { ADD_FAILURE() << "it heard of a shot that was refused"; };
  EXPECT_EQ(gallery.judge(ray_down({}), 5000).refusal, Refusal::too_old);
}

TEST(Hook, IsNotAskedAboutAShotThatArrivesAfterTheLastTick) {
  Gallery gallery;
  gallery.options.ticks = 120;
  std::function<void(World&, const Shot&)> hook = [](World&, const Shot&) { ADD_FAILURE(); };
  on_shot(gallery, hook);
  gallery.run_to(1.98);
  ASSERT_TRUE(gallery.match().shoot(ray_down({})));
  gallery.finish();
  ASSERT_EQ(gallery.receipts[0].size(), 1U);
  EXPECT_EQ(gallery.receipts[0][0].refusal, Refusal::declined);
  gallery.expect_same_receipts();
}

TEST(Hook, MayFireSeveralPelletsForOneShot) {
  Gallery gallery;
  gallery.targets = 3;
  std::function<void(World&, const Shot&)> hook = [](World& world, const Shot& shot) {
    for (int lane = 0; lane < 4; ++lane) {
      Query pellet = shot.query;
      pellet.shape.centre.z += lane * lane_width;
      world.seen_by(shot.player).shoot(pellet);
    }
  };
  on_shot(gallery, hook);
  gallery.run_to(2);
  const Frame frame = gallery.next_frame();
  ASSERT_TRUE(gallery.match().shoot(ray_down(frame.target().position)));
  gallery.run_for(300);
  ASSERT_EQ(gallery.receipts[0].size(), 4U);
  for (std::size_t lane = 0; lane < 4; ++lane) {
    EXPECT_EQ(gallery.receipts[0][lane].entity, lane < 3 ? frame.targets[lane].id : 0);
  }
}

// ---- Shapes ----

// A head, a body that is shorter while it crouches, and a plank that sticks out along its own x.
enum Part : std::uint32_t { head = 1, body = 2, plank = 3 };

void give_bodies(Gallery& gallery) {
  gallery.target_rules.hit_radius = 2.5;
  gallery.adjust = [](Game<Aim>& game) {
    game.shapes<Target>([](const Target& target, Shapes& shapes) {
      if (target.hp <= 0) return;
      shapes.add(sphere({0, target.height + 0.5, 0}, 0.25, head));
      shapes.add(capsule({0, target.height / 2, 0}, target.height / 2, 0.25, no_rotation, body));
      shapes.add(box({1.5, 0, 0}, {0.5, 0.125, 0.125}, no_rotation, plank));
    });
  };
  gallery.course = [](Target& target, double t) {
    straight_course(target, t);
    target.height = 1;
  };
}

TEST(HitShapes, RaysAndSweepsTouchEachOfAnEntitysRewoundShapes) {
  Gallery gallery;
  give_bodies(gallery);
  gallery.run_to(2);
  struct Case {
    Shape moving;  // it starts 10 along z from the target, and goes 20 back
    std::uint32_t part;
    double gap;  // along z, between their centres as they touch
  };
  for (Case next : {Case{sphere({0, 1.5, 0}, 0), head, 0.25},
                    {sphere({0.15, 0.5, 0}, 0), body, 0.2},
                    {sphere({1.9, 0.1, 0}, 0), plank, 0.125},
                    {sphere({0.6, 0.5, 0}, 0), 0, 0},
                    {sphere({0, 1.8, 0}, 0.25), head, 0.4},
                    {sphere({-0.3, 0.5, 0}, 0.25), body, 0.4},
                    {sphere({1.5, 0, 0}, 0.25), plank, 0.375},
                    {sphere({0.6, 0.5, 0}, 0.25), 0, 0},
                    {capsule({1.5, 1, 0}, 1, 0.25), plank, 0.375},
                    {box({0, 0.5, 0}, {0.5, 0.25, 0.5}), body, 0.75}}) {
    SCOPED_TRACE(testing::Message() << next.moving.centre << " of kind " << next.moving.kind);
    next.moving.centre = next.moving.centre + gallery.next_frame().target().position;
    next.moving.centre.z += 10;
    const Receipt receipt = gallery.judge(sweep(next.moving, {0, 0, -20}));
    ASSERT_EQ(receipt.hit(), next.part != 0);
    if (!receipt.hit()) continue;
    EXPECT_EQ(receipt.contact.part, next.part);
    EXPECT_NEAR(10 - 20 * receipt.contact.share, next.gap, 1e-6);
  }
}

TEST(HitShapes, TheOldPoseIsTestedAfterATargetHasTurnedAndCrouched) {
  Gallery gallery;
  give_bodies(gallery);
  gallery.course = [](Target& target, double t) {
    target.height = t < 2 ? 1 : 0.25;
    target.turn = turned_about({0, 1, 0}, t < 2 ? quarter_turn : 0);
  };
  const std::array queries{ray({-5, 1.5, 0}, {10, 0, 0}), ray_down({0, 0, -1.5}),
                           ray_down({1.5, 0, 0})};
  for (const double seconds : {2.0, 3.0}) {
    gallery.run_to(seconds);
    for (const Query& query : queries) ASSERT_TRUE(gallery.match().shoot(query));
  }
  gallery.run_to(3.5);
  std::vector<std::uint32_t> parts;
  for (const Receipt& receipt : gallery.receipts[0]) {
    parts.push_back(receipt.hit() ? receipt.contact.part : 0);
  }
  ASSERT_EQ(parts, (std::vector<std::uint32_t>{head, plank, 0, 0, 0, plank}));
  const Receipt& first = gallery.receipts[0][0];
  EXPECT_NEAR(radians_between(first.tested.rotation, first.present.rotation), quarter_turn, 1e-4);
}

struct Token {
  std::array<float, 2> place;
  float heading;
};

TEST(HitShapes, AFlatEntityIsAtZeroZAndTurnsAboutZ) {
  Gallery gallery;
  gallery.targets = 0;
  gallery.adjust = [](Game<Aim>& game) {
    game.entity<Token>("token", 1, {.preset = Preset::shooter, .hit_radius = 3},
                       field("place", &Token::place).position(),
                       field("heading", &Token::heading).angle().orientation());
    game.shapes<Token>([](const Token&, Shapes& shapes) { shapes.add(sphere({2, 0, 0}, 0.25)); });
    game.setup([](World& world, int) {
      world.spawn(Token{{0, 7}, static_cast<float>(quarter_turn)});
    });
  };
  gallery.on_step = [](MachineId, World& world, Step<Aim>&) {
    world.first<Token>()->place[0] += 0.3F;
  };
  gallery.run_to(2);
  const Vec3 drawn{gallery.match().view().first<Token>()->place[0], 7, 0};
  const Receipt receipt = gallery.judge(ray(drawn + Vec3{-5, 2, 0}, {10, 0, 0}));
  EXPECT_TRUE(receipt.hit());
  EXPECT_EQ(receipt.tested.position, drawn);
}

struct Turret {
  std::array<std::int32_t, 3> cell;
  double heading;
};

TEST(HitShapes, AnAngleTurnsASolidEntityAboutYAndUpTo32ShapesCount) {
  Gallery gallery;
  gallery.targets = 0;
  gallery.adjust = [](Game<Aim>& game) {
    game.entity<Turret>("turret", 1, {.preset = Preset::shooter, .hit_radius = 40},
                        field("cell", &Turret::cell).position(),
                        field("heading", &Turret::heading).angle().precision(1e-5).orientation());
    game.shapes<Turret>([](const Turret&, Shapes& shapes) {
      for (std::uint32_t part = 1; part <= 33; ++part) {
        EXPECT_EQ(shapes.add(sphere({1.0 * part, 0, 0}, 0.25, part)), part <= 32);
      }
    });
    game.setup([](World& world, int) { world.spawn(Turret{{5, 0, 100}, quarter_turn}); });
  };
  gallery.run_to(1);
  EXPECT_EQ(gallery.judge(ray({5, 0, 0}, {0, 0, 100})).contact.part, 32U);
}

TEST(HitShapes, TheNearestIsHitUnlessItIsIgnoredOrTheShootersOwn) {
  Gallery gallery(steady_link, 2);
  gallery.targets = 3;
  gallery.runner_rules = gallery.target_rules;
  gallery.course = [](Target& target, double) { straight_course(target, 0); };
  gallery.run_to(2);
  const Frame frame = gallery.next_frame();
  EXPECT_EQ(gallery.judge(ray({0, 0, 20}, {0, 0, -40})).entity, frame.targets[2].id);
  Query query = ray({0, 0, 1.5}, {0, 0, -40});
  EXPECT_EQ(gallery.judge(query).entity, frame.targets[0].id);
  query.ignored = frame.targets[0].id;
  EXPECT_EQ(gallery.judge(query).entity, frame.runner(1).id);
  EXPECT_EQ(gallery.match().view().now().cast(query).entity, frame.runner(0).id);
  query.skip.targets = true;
  EXPECT_EQ(gallery.judge(query).verdict, Verdict::miss);
  EXPECT_EQ(gallery.judge(ray({0, 0, 20}, {0, 0, -13.4})).verdict, Verdict::miss);
}

TEST(HitShapes, ATypeWithoutARadiusIsNeverTouchedAndOneThatAllPredictIsNotRewound) {
  Gallery gallery(steady_link, 2);
  gallery.target_rules.prediction = Predict::all;
  gallery.run_to(2);
  EXPECT_EQ(gallery.judge(ray_down(gallery.next_frame().runner(1).position)).verdict,
            Verdict::miss);
  const Receipt receipt = gallery.judge(ray({-10, 0, 0}, {100, 0, 0}));
  EXPECT_TRUE(receipt.hit());
  EXPECT_EQ(receipt.tested.position, receipt.present.position);
}

TEST(HitShapes, EachTypeIsRewoundToItsOwnViewTime) {
  Gallery gallery(steady_link, 2);
  gallery.runner_rules = gallery.target_rules;
  gallery.runner_rules.interpolation_delay_ms = 300;
  gallery.script = [](int, Tick) { return Aim{.throttle = 3}; };
  gallery.run_to(2);
  const Frame frame = gallery.next_frame();
  ASSERT_TRUE(gallery.match().shoot(ray_down(frame.target().position)));
  ASSERT_TRUE(gallery.match().shoot(ray_down(frame.runner(1).position)));
  gallery.run_for(300);
  ASSERT_EQ(gallery.receipts[0].size(), 2U);
  EXPECT_EQ(gallery.receipts[0][0].tested.position, frame.target().position);
  EXPECT_EQ(gallery.receipts[0][1].tested.position, frame.runner(1).position);
}

TEST(HitShapes, AnOverlapFindsEachEntityWhereItWasSeen) {
  Gallery gallery;
  gallery.targets = 5;
  give_bodies(gallery);
  std::function<void(World&, const Shot&)> hook;
  on_shot(gallery, hook);
  gallery.run_to(2);
  const Frame frame = gallery.next_frame();
  const Vec3 middle = frame.targets[2].position + Vec3{0, 0.5, 0};
  const Quat along_z = turned_about({1, 0, 0}, quarter_turn);
  int calls = 0;
  hook = [&](World& world, const Shot& /*shot*/) {
    const auto found = [](const Moment& moment, const Shape& shape) {
      std::multiset<EntityId> ids;
      moment.overlap(shape, [&](const Receipt& receipt) { ids.insert(receipt.entity); });
      return ids;
    };
    const auto& all = frame.targets;
    const std::multiset three{all[1].id, all[2].id, all[3].id};
    const Moment seen = world.seen_by(0);
    EXPECT_EQ(found(seen, sphere(middle, 2.76)), three);
    EXPECT_EQ(found(seen, sphere(middle, 2.74)), std::multiset{all[2].id});
    EXPECT_EQ(found(seen, capsule(middle, 2.5, 0.26, along_z)), three);
    EXPECT_EQ(found(seen, box(middle, {0.1, 2, 2.76})), three);
    EXPECT_TRUE(found(world.now(), box(middle, {0.1, 2, 2.76})).empty());
    EXPECT_EQ(seen.overlap<2>(sphere(middle, 9), [&](const Receipt&) { ++calls; }), 5U);
  };
  gallery.judge(ray_down({}));
  EXPECT_EQ(calls, 2);
}

// ---- What is in the way ----

TEST(Cover, AMovingObstacleBlocksWhereItWasSeenOnlyIfItHasHistory) {
  for (const bool has_history : {true, false}) {
    Gallery gallery;
    gallery.slab_rules.preset = has_history ? Preset::shooter : Preset::arcade;
    gallery.course = [](Target& target, double) { target.position = {24, 0, 0}; };
    gallery.slab_course = [](double t) { return Vec3{12 * t, 3, 0}; };
    // The slab is over the target from 1.92 to 2.08 s.
    gallery.run_to(1.9);
    ASSERT_TRUE(gallery.match().shoot(ray_down({24, 0, 0})));
    gallery.run_to(2.15);
    const auto slab = gallery.match().view().first<Slab>();
    ASSERT_NEAR(slab->position.x, 24, 0.8);
    const EntityId slab_id = slab.id();
    Query query = ray_down({24, 0, 0});
    ASSERT_TRUE(gallery.match().shoot(query));
    query.skip.obstacles = true;
    ASSERT_TRUE(gallery.match().shoot(query));
    gallery.run_to(2.5);

    const std::vector<Receipt>& receipts = gallery.receipts[0];
    ASSERT_EQ(receipts.size(), 3U);
    EXPECT_TRUE(receipts[has_history ? 0 : 1].hit());
    const Receipt& blocked = receipts[has_history ? 1 : 0];
    EXPECT_EQ(blocked.verdict, Verdict::blocked);
    EXPECT_EQ(blocked.entity, slab_id);
    EXPECT_TRUE(is_near(blocked.contact.point, {24, 3.25, 0}));
    EXPECT_TRUE(receipts[2].hit());
  }
}

TEST(Cover, ThatABudgetHasPassedOverStillBlocksAfterAnOutageEitherWay) {
  for (const bool is_uplink : {false, true}) {
    SCOPED_TRACE(is_uplink);
    Gallery gallery;
    gallery.targets = 30;
    gallery.options.client_bytes_per_second = 6000;
    gallery.options.timeout_ms = 10'000;
    gallery.strips_receipts = true;
    gallery.viewers = {};
    gallery.set_frame_rate(30);
    gallery.course = round_course;
    gallery.slab_course = [](double) { return Vec3{50, 5, 0}; };
    gallery.run_to(3);
    is_uplink ? gallery.cut_for(5000, 0, server) : gallery.cut_for(2000);
    gallery.run_for(is_uplink ? 4990 : 2500);
    for (int shot = 0; shot < 6; ++shot) {
      ASSERT_EQ(gallery.match().view().now().cast(ray_down({50, 0, 0})).verdict, Verdict::blocked);
      ASSERT_EQ(gallery.judge(ray_down({50, 0, 0})).verdict, Verdict::blocked) << shot;
      gallery.run_for(150 * shot);
    }
  }
}

TEST(Cover, TheMapBlocksWhatIsBehindItAndNothingBeforeIt) {
  Gallery gallery;
  gallery.adjust = [](Game<Aim>& game) {
    game.map(*Scenery::create(std::array{box({0, 3, 0}, {999, 0.5, 9}, no_rotation, 77)}));
  };
  gallery.run_to(2);
  const auto aim = [&] { return ray_down(gallery.next_frame().target().position); };
  const Receipt blocked = gallery.judge(aim());
  EXPECT_EQ(blocked.verdict, Verdict::blocked);
  EXPECT_EQ(blocked.entity, 0U);
  EXPECT_EQ(blocked.contact.part, 77U);
  EXPECT_NEAR(blocked.contact.point.y, 3.5, 1e-9);

  Query through = aim();
  through.skip.map = true;
  EXPECT_TRUE(gallery.judge(through).hit());
  EXPECT_TRUE(gallery.judge(ray(aim().shape.centre - Vec3{0, 20, 0}, {0, 20, 0})).hit());
  const View view = gallery.match().view();
  EXPECT_EQ(view.now().overlap(sphere({0, 3, 0}, 1), [](const Receipt&) {}), 0U);
}

TEST(Cover, AGamesOwnColliderIsAskedAboutNearbyShapesAtTheirRewoundPoses) {
  Gallery gallery;
  gallery.targets = 30;
  std::vector<Shape> asked;
  gallery.adjust = [&](Game<Aim>& game) {
    game.shapes<Target>([](const Target&, Shapes& shapes) {
      shapes.add({RETCON_CUSTOM, 42, {0, 0.125, 0}, no_rotation, {}, 0.25});
    });
    // A ring, which a ray through the middle misses.
    game.collider([&](const Shape& moving, Vec3, const Shape& target) -> std::optional<Contact> {
      asked.push_back(target);
      if (std::abs(moving.centre.x - target.centre.x) < 0.1) return {};
      return Contact{0.75, target.centre, {0, 1, 0}, target.part};
    });
  };
  gallery.run_to(2);
  for (const double aside : {0.0, 0.2}) {
    asked.clear();
    const Vec3 drawn = gallery.next_frame().targets[11].position;
    const Receipt receipt = gallery.judge(ray_down(drawn + Vec3{aside, 0, 0}));
    ASSERT_EQ(asked.size(), 1U);
    EXPECT_EQ(asked[0].kind, RETCON_CUSTOM);
    EXPECT_EQ(asked[0].centre, drawn + (Vec3{0, 0.125, 0}));
    ASSERT_EQ(receipt.hit(), aside > 0);
    EXPECT_TRUE(!receipt.hit() || (receipt.contact.share == 0.75 && receipt.contact.part == 42));
  }
}

// ---- What the present decides ----

// Two targets fly one above the other. Something befalls the upper just as a shot is fired at it.
std::pair<Receipt, Frame> shoot_through_both(
    Gallery& gallery, const std::function<void(World&, Entity<Target>)>& befall) {
  gallery.targets = 2;
  gallery.course = [](Target& target, double t) {
    target.position = {target_speed * t, -3.0 * target.index, 0};
    target.height = 1;
  };
  gallery.on_step = [&](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() == 118) befall(world, world.first<Target>());
  };
  gallery.run_to(2);
  const Frame frame = gallery.next_frame();
  const Receipt receipt = gallery.judge(ray_down(frame.target().position));
  gallery.on_step = {};
  return {receipt, frame};
}

TEST(Fairness, ATargetThatHasSinceGoneOrBegunANewLifeIsNotTouched) {
  const std::initializer_list<std::function<void(World&, Entity<Target>)>> fates = {
      [](World& world, Entity<Target> target) { world.despawn(target.id()); },
      [](World& world, Entity<Target> target) {
        const Target reborn = *target;
        world.despawn(target.id());
        world.spawn(reborn);
      },
      [](World&, Entity<Target> target) { ++target->life; },
      [](World& world, Entity<Target> target) { world.set_controller(target.id(), 0); }};
  for (const auto& fate : fates) {
    SCOPED_TRACE(&fate - fates.begin());
    Gallery gallery;
    const auto [receipt, frame] = shoot_through_both(gallery, fate);
    EXPECT_EQ(receipt.entity, frame.targets[1].id);
  }
}

TEST(Fairness, TheDeadAreNotRevivedToBeShot) {
  Gallery gallery;
  give_bodies(gallery);
  const auto [receipt, frame] =
      shoot_through_both(gallery, [](World&, Entity<Target> target) { target->hp = 0; });
  EXPECT_GT(frame.target().hp, 0);
  EXPECT_EQ(receipt.entity, frame.targets[1].id);
}

TEST(Fairness, ATeleportSinceIsNoEscape) {
  Gallery gallery;
  const auto [receipt, frame] =
      shoot_through_both(gallery, [](World&, Entity<Target> target) { ++target->jumps; });
  EXPECT_EQ(receipt.entity, frame.target().id);
}

TEST(Fairness, AShieldThatIsUpNowBlocksAndADashNowLetsTheShotThrough) {
  Gallery shielded;
  const auto [blocked, first] =
      shoot_through_both(shielded, [](World&, Entity<Target> target) { target->shield = true; });
  EXPECT_FALSE(first.target().shield);
  EXPECT_EQ(blocked.verdict, Verdict::blocked);
  EXPECT_EQ(blocked.entity, first.target().id);
  EXPECT_TRUE(blocked.shielded);

  Gallery dashing;
  const auto [passed, second] =
      shoot_through_both(dashing, [](World&, Entity<Target> target) { target->dash = true; });
  EXPECT_EQ(passed.entity, second.targets[1].id);
  const Vec3 drawn = dashing.next_frame().target().position;
  const Receipt evaded = dashing.judge(ray(drawn + Vec3{0, 0, 5}, {0, 0, -10}));
  EXPECT_EQ(evaded.verdict, Verdict::miss);
  EXPECT_EQ(evaded.subject, second.target().id);
  EXPECT_TRUE(evaded.evaded);
}

TEST(Fairness, AShieldOrDashThatHasSinceEndedIsNoHelp) {
  Gallery gallery;
  gallery.course = [](Target& target, double t) { target.shield = target.dash = t < 1.95; };
  gallery.run_to(2);
  ASSERT_TRUE(gallery.next_frame().target().shield);
  const Receipt receipt = gallery.judge(ray_down({}));
  EXPECT_TRUE(receipt.hit());
  EXPECT_FALSE(receipt.shielded || receipt.evaded);
}

TEST(Fairness, AViewThatIsOlderThanTheCapIsJudgedAtTheCap) {
  for (const int cap_ms : {130, 400}) {
    Gallery gallery;
    gallery.target_rules.max_rewind_ms = cap_ms;
    gallery.run_to(2);
    const bool is_capped = cap_ms < 200;
    EXPECT_EQ(gallery.judge(ray_down(gallery.next_frame().target().position)).hit(), !is_capped);
    const Receipt along = gallery.judge(ray({}, {100, 0, 0}));
    ASSERT_TRUE(along.hit());
    EXPECT_EQ(along.capped, is_capped);
    EXPECT_NEAR(along.rewound_ms, is_capped ? cap_ms : 230, is_capped ? 0.01 : 35);
    EXPECT_NEAR(along.present.position.x - along.tested.position.x,
                target_speed * along.rewound_ms / 1000, 1e-6);
  }
}

// ---- The past ----

TEST(History, IsBlendedAtAnyTimeInTheWindowAndRefusedOutsideIt) {
  Gallery gallery;
  gallery.course = [](Target& target, double t) {
    round_course(target, t);
    target.height = target.fuel = t / 4;
    target.hp = target.stamp;
  };
  gallery.run_to(3);
  const Tick now = gallery.match(server).stats().tick;
  const View world = gallery.match(server).state();
  const auto present = world.first<Target>();
  for (const ViewTime time : {ViewTime{now - 90, 0}, {now - 50, 0.3}, {now - 4, 0.5}}) {
    const double seconds = gallery.seconds_at(time.tick, time.fraction);
    const auto past = world.at(time).recall<Target>(present.id());
    ASSERT_TRUE(past) << time.tick - now;
    EXPECT_TRUE(is_near(past->position, gallery.on_chord(seconds), 1e-4));
    EXPECT_LT(radians_between(past->turn, gallery.on_course(seconds).turn), 1e-4);
    EXPECT_NEAR(past->height, gallery.last_snapshot_s(seconds) / 4, 1e-12);
    EXPECT_EQ(past->hp, present->hp);
    EXPECT_EQ(past->fuel, present->fuel);
    const Receipt receipt = world.at(time).cast(ray_down(past->position + Vec3{0.49, 0, 0}));
    EXPECT_TRUE(receipt.hit());
    EXPECT_NEAR(receipt.rewound_ms, 1000 * (gallery.seconds_at(now) - seconds), 0.01);
  }
  for (const auto& [time, refusal] : {std::pair(ViewTime{now - 91, 0.9}, Refusal::too_old),
                                      {{INT64_MIN, 0}, Refusal::too_old},
                                      {{now, 0.1}, Refusal::in_future},
                                      {{INT64_MAX, 0}, Refusal::in_future}}) {
    EXPECT_EQ(world.at(time).recall<Target>(present.id()), tl::make_unexpected(refusal));
    EXPECT_EQ(world.at(time).cast(ray_down({})).refusal, refusal);
    std::vector<Refusal> heard;
    world.at(time).overlap(sphere({}, 9),
                           [&](const Receipt& one) { heard.push_back(one.refusal); });
    EXPECT_EQ(heard, std::vector{refusal});
  }
}

TEST(History, ReachesFromTheLastSnapshotUpToThePresent) {
  Gallery gallery;
  gallery.run_to(2.03);
  const Tick now = gallery.match(server).stats().tick;
  ASSERT_EQ(now % 3, 2);
  const View world = gallery.match(server).state();
  for (const ViewTime time : {ViewTime{now - 1, 0.5}, {now, 0}}) {
    const auto past = world.at(time).recall<Target>(world.first<Target>().id());
    ASSERT_TRUE(past);
    EXPECT_NEAR(past->position.x, target_speed * gallery.seconds_at(time.tick, time.fraction),
                1e-9);
    EXPECT_TRUE(world.at(time).cast(ray_down(past->position)).hit());
  }
}

TEST(History, HasWhatWasSpawnedSinceTheLastSnapshot) {
  Gallery gallery;
  gallery.targets = 0;
  gallery.options.snapshot_every_ticks = 6;
  gallery.course = [](Target&, double) {};
  int hits = 0;
  gallery.on_step = [&](MachineId id, World& world, Step<Aim>& step) {
    if (id != server || step.tick() > 66) return;
    hits += world.at({step.tick(), 0}).cast(ray_down({})).hit();
    if (step.tick() == 61) world.spawn(Target{});
  };
  gallery.run_to(1.2);
  EXPECT_EQ(hits, 5);
}

TEST(History, HasNoEntityThatWasNotThereOrIsGoneAndIsKeptByTheServerAlone) {
  Gallery gallery;
  gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() != 100) return;
    world.spawn(Target{.index = 1});
    world.despawn(world.first<Target>().id());
  };
  gallery.run_to(2);
  const EntityId gone = gallery.frames_from(1).front().target().id;
  const View world = gallery.match(server).state();
  const EntityId fresh = world.first<Target>().id();
  const auto absent = tl::make_unexpected(Refusal::none);
  EXPECT_EQ(world.at({90, 0}).recall<Target>(gone), absent);
  EXPECT_EQ(world.at({90, 0}).recall<Target>(fresh), absent);
  EXPECT_EQ(world.at({90, 0}).recall<Runner>(fresh), absent);
  EXPECT_TRUE(world.at({110, 0}).recall<Target>(fresh));
  EXPECT_EQ(gallery.match().state().at({110, 0}).cast(ray_down({})).refusal, Refusal::no_view);

  Gallery peers(steady_link, 2);
  peers.options.mode = Mode::peers;
  peers.run_to(1);
  EXPECT_EQ(peers.match().state().at({55, 0}).cast(ray_down({})).refusal, Refusal::no_view);
}

// ---- Projectiles ----

TEST(Projectiles, CatchUpAmongEntitiesWhereTheyWereInEachTick) {
  Gallery gallery({.rtt_ms = 200});
  Projectile flown{};
  std::function<void(World&, const Shot&)> hook = [&](World& world, const Shot& shot) {
    flown = {.position = shot.query.shape.centre, .velocity = shot.query.path};
    world.seen_by(shot.player).catch_up(flown, {}, shot.query.tag);
  };
  on_shot(gallery, hook);
  gallery.run_to(2);

  // It falls for a sixth of a second, in which the target moves on by 2.
  const Frame frame = gallery.next_frame();
  const Vec3 lead = frame.target().position + Vec3{2, 0, 0};
  const Receipt led = gallery.judge(ray(lead + Vec3{0, 10, 0}, {0, -60, 0}, 5));
  EXPECT_EQ(led.entity, frame.target().id);
  EXPECT_EQ(led.tag, 5U);
  EXPECT_TRUE(is_near(led.tested.position, lead, 0.25));
  EXPECT_TRUE(is_near(flown.position, lead + Vec3{0, 0.5, 0}, 0.1));

  const Frame later = gallery.next_frame();
  const Vec3 from = later.target().position + Vec3{0, 10, 0};
  const Receipt unled = gallery.judge(ray(from, {0, -60, 0}));
  EXPECT_EQ(unled.verdict, Verdict::miss);
  const double whole_ticks = std::floor(static_cast<double>(unled.tick) - later.view_s * 60);
  EXPECT_GT(whole_ticks, 17);
  EXPECT_TRUE(is_near(flown.position, from - Vec3{0, whole_ticks, 0}));
}

TEST(Projectiles, BounceOffTheMapAndObstaclesAndStopAtATarget) {
  Gallery gallery;
  gallery.course = [](Target& target, double) { target.position = {12.5, 2, 0}; };
  gallery.slab_course = [](double) { return Vec3{8, 4.25, 0}; };
  gallery.adjust = [](Game<Aim>& game) {
    game.map(*Scenery::create(std::array{box({0, -1, 0}, {99, 1, 99})}));
  };
  gallery.run_to(1);
  const Moment now = gallery.match(server).state().now();
  // Without gravity it zigzags: the floor at x = 3.9, the slab at 7.9, the floor at 11.9.
  Projectile ball{
      .position = {0, 3.9, 0}, .velocity = {15, -15, 0}, .bounces = 9, .restitution = 1};
  std::array<Vec3, 100> points{};
  const Forecast zigzag = now.forecast(ball, std::span(points).first(52));
  ASSERT_EQ(zigzag.points.size(), 52U);
  EXPECT_EQ(zigzag.end.verdict, Verdict::miss);
  for (std::size_t i = 0; i < 52; ++i) {
    const double x = 0.25 * static_cast<double>(i + 1);
    ASSERT_TRUE(is_near(points[i], {x, std::abs(std::remainder(x - 3.9, 8)), 0}, 1e-3));
  }

  ball.bounces = 1;
  const Forecast spent = now.forecast(ball, points);
  EXPECT_EQ(spent.end.verdict, Verdict::blocked);
  EXPECT_EQ(spent.end.entity, gallery.match(server).state().first<Slab>().id());
  EXPECT_TRUE(is_near(spent.points.back(), {7.9, 4, 0}, 1e-3));
  EXPECT_EQ(now.forecast(ball, points, {.obstacles = true}).end.verdict, Verdict::miss);

  ball = {.position = {0, 2, 0}, .velocity = {14, 0, 0}, .radius = 0.25, .bounces = 9};
  const Forecast struck = now.forecast(ball, points);
  EXPECT_TRUE(struck.end.hit());
  EXPECT_EQ(struck.points.size(), 51U);
  EXPECT_TRUE(is_near(struck.points.back(), {11.75, 2, 0}, 1e-3));
  EXPECT_TRUE(gallery.receipts[server].empty());
}

struct Grenade {
  Vec3 position;
  Vec3 velocity;
  int bounces;
  bool landed;
};

Projectile flight_of(const Grenade& grenade) {
  return {grenade.position,
          grenade.velocity,
          {0, -9.81, 0},
          0.1,
          grenade.bounces,
          0.6,
          0.2,
          0.01,
          0.05};
}

TEST(Projectiles, AnAimingArcIsTheSameOnBothSidesAndIsTheRealFlight) {
  const Grenade thrown{{0, 2, 0}, {4, 3, 0.35}, 3, false};
  Gallery gallery(typical_link);
  gallery.targets = 0;
  gallery.slab_course = [](double) { return Vec3{4, 0.5, 0}; };
  gallery.adjust = [](Game<Aim>& game) {
    game.entity<Grenade>("grenade", 1, field("position", &Grenade::position).precision(0.01),
                         field("velocity", &Grenade::velocity).precision(0.05),
                         field("bounces", &Grenade::bounces), field("landed", &Grenade::landed));
    const Quat tilt = turned_about({0, 0, 1}, 0.05);
    game.map(*Scenery::create(std::array{box({0, -1, 0}, {99, 1, 99}, tilt)}));
  };
  std::vector<Vec3> flight;
  gallery.on_step = [&](MachineId id, World& world, Step<Aim>& step) {
    if (step.tick() == 60) world.spawn(thrown);
    const auto grenade = world.first<Grenade>();
    if (id != server || !grenade || grenade->landed || step.tick() == 60) return;
    Projectile flying = flight_of(*grenade);
    const bool landed = world.now().fly(flying).verdict != Verdict::miss;
    *grenade = {flying.position, flying.velocity, flying.bounces, landed};
  };
  gallery.on_frame = [&](MachineId id, Match& match) {
    const auto grenade = match.state().first<Grenade>();
    if (id != server || !grenade || match.stats().tick <= 61) return;
    if (flight.empty() || flight.back() != grenade->position) flight.push_back(grenade->position);
  };
  gallery.run_to(0.9);
  const auto arc_in = [&](const View& view) {
    std::array<Vec3, 300> points{};
    const Forecast forecast = view.now(0).forecast(flight_of(thrown), points);
    EXPECT_EQ(forecast.end.verdict, Verdict::blocked);
    return std::vector(forecast.points.begin(), forecast.points.end());
  };
  const std::vector<Vec3> arc = arc_in(gallery.match().view());
  EXPECT_EQ(arc, arc_in(gallery.match(server).state()));
  gallery.run_to(6);
  EXPECT_EQ(flight, arc);
  EXPECT_EQ(gallery.match().view().first<Grenade>()->bounces, 0);
  EXPECT_EQ(gallery.match().view().first<Grenade>()->position, arc.back());
  // Half a second in, it is on the parabola but for rounding.
  EXPECT_TRUE(is_near(arc.at(29), {2, 2 + 1.5 - 9.81 / 8, 0.175}, 0.25));
}

}  // namespace
}  // namespace retcon::test
