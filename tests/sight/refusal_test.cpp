// Claims, queries and declarations that are refused, and what a client cannot gain by lying.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "gallery.hpp"

namespace retcon::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

// The rate limit's second is a little short, as honest shots fall on frames.
constexpr double limit_span_ms = 980;

Query along_the_course() { return ray({-10, 0, 0}, {500, 0, 0}); }

// ---- View times ----

TEST(ViewTimeClaim, InsideTheWindowIsJudgedAtTheTimeClaimed) {
  for (const double earlier_ms : {1200.0, 40.0, -150.0}) {
    SCOPED_TRACE(earlier_ms);
    Gallery gallery;
    gallery.run_to(3);
    const double claimed_s = gallery.next_frame().view_s - earlier_ms / 1000;
    const Receipt receipt = gallery.judge(along_the_course(), earlier_ms);
    EXPECT_TRUE(receipt.hit());
    EXPECT_NEAR(receipt.tested.position.x, target_speed * claimed_s, 1e-3);
  }
}

TEST(ViewTimeClaim, OutsideTheWindowIsRefusedAndNeverClamped) {
  Gallery gallery;
  gallery.target_rules.max_rewind_ms = 500;
  gallery.run_to(3);
  int refused = 0;
  for (const auto& [earlier_ms, refusal] : {std::pair(1340.0, Refusal::too_old),
                                            {60'000, Refusal::too_old},
                                            {1e12, Refusal::too_old},
                                            {infinity, Refusal::too_old},
                                            {-300, Refusal::in_future},
                                            {-1e12, Refusal::in_future},
                                            {-infinity, Refusal::in_future}}) {
    SCOPED_TRACE(earlier_ms);
    const Receipt receipt = gallery.judge(along_the_course(), earlier_ms);
    EXPECT_EQ(receipt.verdict, Verdict::refused);
    EXPECT_EQ(receipt.refusal, refusal);
    EXPECT_EQ(receipt.entity, 0U);
    EXPECT_EQ(gallery.match(server).stats().refused_shots, ++refused);
  }
}

TEST(ViewTimeClaim, IsRefusedExactlyAtTheEdgesOfTheDeclaredWindow) {
  Gallery gallery;
  gallery.target_rules.compensation_window_ms = 600;  // the shortest of any type counts
  gallery.run_to(2);
  std::vector<double> claimed_s;
  for (double earlier_ms = -300; earlier_ms < 450; earlier_ms += 9) {
    claimed_s.push_back(gallery.frames[0].back().view_s - earlier_ms / 1000);
    ASSERT_TRUE(gallery.match().shoot(0, ray_down({}, claimed_s.size() - 1), earlier_ms));
  }
  gallery.run_for(500);
  ASSERT_EQ(gallery.receipts[0].size(), claimed_s.size());
  std::set<Refusal> seen;
  for (const Receipt& receipt : gallery.receipts[0]) {
    const double age_s = gallery.seconds_at(receipt.tick) - claimed_s.at(receipt.tag);
    const Refusal timely = age_s > 0.6 ? Refusal::too_old : Refusal::none;
    EXPECT_EQ(receipt.refusal, age_s < 0 ? Refusal::in_future : timely) << age_s;
    seen.insert(receipt.refusal);
  }
  EXPECT_EQ(seen.size(), 3U);
}

TEST(ViewTimeClaim, IsNotRefusedOverATypeThatCannotBeHit) {
  Gallery gallery;
  gallery.runner_rules = {.preset = Preset::shooter, .interpolation_delay_ms = 1450};
  gallery.run_to(3);
  EXPECT_TRUE(gallery.judge(ray_down(gallery.next_frame().target().position)).hit());
}

TEST(ViewTimeClaim, ThatGrewOldOnTheWayIsRefused) {
  Gallery gallery;
  gallery.run_to(2);
  gallery.cut_for(1600, 0, server);
  EXPECT_EQ(gallery.judge(along_the_course()).refusal, Refusal::too_old);
}

TEST(ViewTimeClaim, OfATriggerIsRefusedInTheStepIfTheLinkIsSlowerThanTheWindow) {
  Gallery gallery({.rtt_ms = 400});
  gallery.target_rules.compensation_window_ms = gallery.slab_rules.compensation_window_ms = 300;
  gallery.script = [](int, Tick tick) { return Aim{.tap = tick == 150, .path = {500, 0, 0}}; };
  gallery.run_to(3.5);
  ASSERT_EQ(gallery.receipts[0].size(), 1U);
  EXPECT_EQ(gallery.receipts[0][0].refusal, Refusal::too_old);
  EXPECT_EQ(gallery.match(server).state().first<Target>()->hp, 1000);
}

TEST(RateLimit, RefusesAShotTooManyAndSaysWhenToTryAgain) {
  for (const double past_retry_ms : {-20.0, 1.0}) {
    SCOPED_TRACE(past_retry_ms);
    Gallery gallery(steady_link, 2);
    gallery.options.shots_per_second = 5;
    gallery.options.player_machines = {0, 0};
    gallery.run_to(2);
    const double first_ms = gallery.next_frame().ms;
    for (int shot = 0; shot < 5; ++shot) {
      ASSERT_TRUE(gallery.match().shoot(along_the_course()));
      gallery.run_for(40);
    }
    gallery.run_for(200);
    EXPECT_EQ(std::ranges::count(gallery.receipts[0], Verdict::hit, &Receipt::verdict), 5);

    const double fired_ms = gallery.next_frame().ms;
    const Receipt refused = gallery.judge(along_the_course());
    EXPECT_EQ(refused.refusal, Refusal::too_frequent);
    EXPECT_NEAR(refused.retry_ms, first_ms + limit_span_ms - fired_ms, 10);
    ASSERT_TRUE(gallery.match().shoot(1, along_the_course()));
    gallery.run_for(200);
    EXPECT_TRUE(gallery.receipts[0].back().hit()) << "each player has an allowance of its own";

    gallery.sim().run_until(fired_ms + refused.retry_ms + past_retry_ms);
    gallery.next_frame();
    EXPECT_EQ(gallery.judge(along_the_course()).hit(), past_retry_ms > 0);
  }
}

TEST(RateLimit, TakesAHundredHonestShotsASecondEvenIfTheyBunchUpInAnOutage) {
  Gallery gallery(typical_link);
  gallery.set_frame_rate(100);
  gallery.run_to(1);
  int fired = 0;
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id != 0 || fired == 400) return;
    ASSERT_TRUE(match.shoot(along_the_course()));
    ++fired;
  };
  gallery.run_to(2.5);
  gallery.cut_for(600, 0, server);
  gallery.cut_for(600, server, 0);
  gallery.run_to(6);
  EXPECT_EQ(std::ranges::count(gallery.receipts[0], Verdict::hit, &Receipt::verdict), 400);
  EXPECT_EQ(gallery.match(server).stats().refused_shots, 0);
}

TEST(RateLimit, HoldsAFloodToItsAllowanceWhateverViewTimesItClaims) {
  Gallery gallery;
  gallery.options.shots_per_second = 20;
  gallery.run_to(2);
  Random random(1);
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id != 0) return;
    ASSERT_TRUE(match.shoot(0, along_the_course(), random.unit() * 1200));
  };
  gallery.run_to(4.8);
  EXPECT_EQ(std::ranges::count(gallery.receipts[server], Verdict::hit, &Receipt::verdict), 60);
}

TEST(RateLimit, HoldsAClientWithAFastClockToItsAllowanceOverTime) {
  Gallery gallery;
  gallery.options.shots_per_second = 20;
  gallery.scenario.machines.front() = {.id = 0, .clock_rate = 3, .frame_rate = 20};
  gallery.on_frame = [](MachineId id, Match& match) {
    if (id == 0) static_cast<void>(match.shoot(along_the_course()));
  };
  gallery.run_to(10);
  const auto& receipts = gallery.receipts[server];
  EXPECT_GT(receipts.size(), 400U);
  // Its clock is believed to within a second of the server's, which it can spend only once.
  EXPECT_LE(std::ranges::count(receipts, Verdict::hit, &Receipt::verdict), 20 * (10 + 2.5));
}

TEST(RateLimit, LeavesATriggerToTheStepEvenAtAHighTickRate) {
  Gallery gallery;
  gallery.options.tick_rate = 128;
  gallery.set_frame_rate(60);
  gallery.script = [](int, Tick tick) {
    return Aim{.hold = tick >= 128 && tick < 384, .path = {500, 0, 0}};
  };
  gallery.run_to(2.5);
  ASSERT_TRUE(gallery.match().shoot(ray_down({0, 0, 50})));
  gallery.run_to(3.3);
  EXPECT_EQ(std::ranges::count(gallery.receipts[0], Verdict::hit, &Receipt::verdict), 256);
  EXPECT_EQ(gallery.match(server).stats().refused_shots, 0);
}

// ---- Bent paths ----

// The target swerves aside and back while its shooter, who views far behind, takes no snapshots. So
// the shooter draws it going straight on. Returns the view time of each shot, by its tag.
std::vector<double> shoot_across_a_gap(Gallery& gallery) {
  gallery.target_rules.interpolation_delay_ms = 900;
  gallery.course = [](Target& target, double t) {
    target.position = {4 * t, 0, std::max(0.0, 5 - 20 * std::abs(t - 2.35))};
  };
  gallery.run_to(2.02);
  gallery.cut_for(650);
  gallery.run_to(2.9);
  std::vector<double> views_s;
  while (views_s.empty() || views_s.back() < 2.8) {
    gallery.run_for(20);
    views_s.push_back(gallery.next_frame().view_s);
    const Vec3 drawn = gallery.frames[0].back().target().position;
    EXPECT_TRUE(gallery.match().shoot(ray(drawn - Vec3{0, 0, 9}, {0, 0, 20}, views_s.size() - 1)));
  }
  gallery.run_for(300);
  EXPECT_EQ(gallery.receipts[0].size(), views_s.size());
  return views_s;
}

TEST(FarApartPair, BendsAPathByNoMoreThanTheDeclaredDistance) {
  for (const double declared : {double{automatic}, 3.0, 0.0}) {
    SCOPED_TRACE(declared);
    Gallery gallery;
    gallery.target_rules.claim_tolerance = declared;
    const std::vector<double> views_s = shoot_across_a_gap(gallery);
    const double tolerance = declared == automatic ? 1 : declared;
    int replaced = 0;
    for (const Receipt& receipt : gallery.receipts[0]) {
      const double view_s = views_s.at(receipt.tag);
      const Vec3 real = gallery.on_chord(view_s);
      const Vec3 drawn{4 * view_s, 0, 0};
      ASSERT_TRUE(receipt.hit());
      ASSERT_TRUE(is_near(receipt.tested.position, real.z > tolerance ? real : drawn));
      ASSERT_TRUE(real.z < 1e-9 || receipt.replaced == (real.z > tolerance));
      replaced += receipt.replaced;
    }
    EXPECT_GT(replaced, 5);
  }
}

TEST(FarApartPair, CannotKeepATargetAtThePlaceThatItHasLeft) {
  Gallery gallery;
  gallery.course = [](Target& target, double t) {
    straight_course(target, std::max(0.0, t - 2.1));
  };
  gallery.run_to(2);
  gallery.cut_for(900);
  gallery.run_for(700);
  ASSERT_EQ(gallery.next_frame().target().position, Vec3{});
  EXPECT_EQ(gallery.judge(ray_down({})).verdict, Verdict::miss);
}

TEST(FarApartPair, CannotKeepATargetStandingOrFacingAwayLongAfterItHasChanged) {
  for (const bool turns : {false, true}) {
    Gallery gallery;
    gallery.target_rules.hit_radius = 2.5;
    gallery.adjust = [](Game<Aim>& game) {
      game.shapes<Target>([](const Target& target, Shapes& shapes) {
        shapes.add(sphere({0, target.height, 0}, 0.25));
      });
    };
    gallery.course = [turns](Target& target, double t) {
      target.height = t < 2.1 || turns ? 2 : 1;
      target.turn = turned_about({1, 0, 0}, t < 2.1 || !turns ? 0 : 1);
    };
    gallery.run_to(2);
    gallery.cut_for(1100);
    const Query at_its_head = ray({-5, 2, 0}, {10, 0, 0});
    gallery.run_for(900);
    ASSERT_TRUE(gallery.match().view().now().cast(at_its_head).hit());
    EXPECT_EQ(gallery.judge(at_its_head).verdict, Verdict::miss) << turns;
  }
}

TEST(FarApartPair, CannotMakeCoverVanishThatWasSentAgainAndAgain) {
  Gallery gallery;
  gallery.course = [](Target&, double) {};
  gallery.slab_course = [](double t) { return Vec3{0, 3 + t / 100, 0}; };
  gallery.on_step = [&](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() == 60) world.despawn(world.first<Slab>().id());
    if (step.tick() == 130) world.spawn(Slab{{0, 3, 0}});
  };
  gallery.run_to(2);
  gallery.cut_for(1100);
  gallery.run_for(900);
  ASSERT_TRUE(gallery.match().view().now().cast(ray_down({})).hit());
  EXPECT_EQ(gallery.judge(ray_down({})).verdict, Verdict::blocked);
}

TEST(HiddenTarget, IsNotGivenAwayByAReceipt) {
  Gallery gallery;
  gallery.adjust = [](Game<Aim>& game) {
    game.visible<Target>([](const View&, int, Entity<const Target>) { return false; });
  };
  gallery.run_to(2);
  const Frame frame = gallery.next_frame();
  ASSERT_TRUE(frame.targets.empty());
  const Vec3 beside = gallery.on_course(frame.view_s).position + Vec3{0.6, 0, 0};
  ASSERT_TRUE(gallery.match().shoot(ray_down(beside)));
  gallery.run_for(300);
  const Receipt& receipt = gallery.receipts[0].at(0);
  EXPECT_EQ(receipt.verdict, Verdict::miss);
  EXPECT_EQ(receipt.subject, 0U);
  EXPECT_EQ(receipt.tested.position, Vec3{});
  EXPECT_EQ(receipt.present.position, Vec3{});

  // Blind fire can still hit it, and only the server learns what was hit, and where.
  const double view_s = gallery.next_frame().view_s;
  ASSERT_TRUE(gallery.match().shoot(along_the_course()));
  gallery.run_for(300);
  const Receipt& whole = gallery.receipts[server].at(1);
  EXPECT_TRUE(whole.hit() && whole.replaced && whole.entity != 0);
  EXPECT_NEAR(whole.tested.position.x, target_speed * view_s, 1e-9);
  const Receipt& blind = gallery.receipts[0].at(1);
  EXPECT_TRUE(blind.hit());
  EXPECT_TRUE(blind.entity == 0 && blind.subject == 0 && blind.contact.share == 0);
  for (const Vec3& place : {blind.tested.position, blind.present.position, blind.contact.point}) {
    EXPECT_EQ(place, Vec3{});
  }
}

TEST(HiddenTarget, ThatWasSeenIsNotFollowedIntoHidingByAReceipt) {
  Gallery gallery;
  gallery.strips_receipts = true;
  gallery.adjust = [](Game<Aim>& game) {
    game.visible<Target>(
        [](const View&, int, Entity<const Target> target) { return target->stamp < 120; });
  };
  gallery.run_to(2);
  const Vec3 drawn = gallery.next_frame().target().position;
  const Receipt receipt = gallery.judge(ray_down(drawn));
  EXPECT_TRUE(receipt.hit());
  EXPECT_EQ(receipt.tested.position, drawn);
  EXPECT_EQ(receipt.present.position, drawn);
  EXPECT_GT(gallery.receipts[server].at(0).present.position.x, drawn.x + 2);
}

// ---- Work ----

TEST(Work, AShotRebuildsOnlyWhatItComesNearAndNeverTheWholeRoom) {
  Gallery gallery(Impairment{});
  gallery.options.snapshot_every_ticks = 12;
  gallery.target_rules.display = Display::extrapolate;
  gallery.targets = 400;
  gallery.set_frame_rate(30);
  gallery.course = [](Target& target, double) {
    target.position = {0, 0, 10.0 * target.index};
    target.stamp = 0;
  };
  // The claims are past the client's snapshots, so each pose that is rebuilt is constrained.
  int rebuilds = 0;
  gallery.adjust = [&](Game<Aim>& game) {
    game.constrain<Target>([&](const Target&, Target&) { ++rebuilds; });
  };
  gallery.viewers = {};
  gallery.run_to(1.5);
  const auto judge = [&](const Query& query) {
    EXPECT_TRUE(gallery.match().shoot(query));
    rebuilds = 0;
    gallery.run_for(270);
    return gallery.receipts[server].back();
  };
  int after_the_last_snapshot = 0;
  for (int shot = 0; shot < 6; ++shot) {
    const Receipt receipt = judge(ray_down({0, 0, 1000}));
    EXPECT_TRUE(receipt.hit());
    EXPECT_EQ(rebuilds, receipt.extrapolated ? 1 : 0);
    after_the_last_snapshot +=
        receipt.rewound_ms < 1000.0 / 60 * static_cast<double>(receipt.tick % 12);
  }
  EXPECT_GT(after_the_last_snapshot, 0);
  EXPECT_TRUE(judge(sweep(sphere({}, 1e5), {1, 0, 0})).hit());
  EXPECT_GT(rebuilds, 0);
  EXPECT_LE(rebuilds, 128);
}

TEST(RateLimit, CountsAShotThatWaitedForRoomFromWhenItWasFired) {
  for (const bool match_ends : {false, true}) {
    Gallery gallery;
    gallery.options.ticks = match_ends ? 140 : 0;
    gallery.run_to(2);
    const double fired_ms = gallery.sim().now_ms();
    std::size_t sent = 0;
    gallery.on_frame = [&](MachineId id, Match& match) {
      const double waited_ms = gallery.sim().now_ms() - fired_ms;
      while (id == 0 && sent < 1000 && match.shoot(0, ray_down({}), waited_ms)) ++sent;
    };
    gallery.run_for(3000);
    const std::vector<Receipt>& receipts = gallery.receipts[server];
    EXPECT_EQ(receipts.size(), 1000U) << match_ends;
    EXPECT_EQ(std::ranges::count(receipts, Refusal::too_frequent, &Receipt::refusal), 900)
        << match_ends;
  }
}

TEST(RateLimit, RefusesNoHonestShotAfterAnOutageLongerThanTheWindow) {
  Gallery gallery;
  gallery.run_to(2);
  gallery.cut_for(2400, 0, server);
  double next_ms = gallery.sim().now_ms();
  gallery.on_frame = [&](MachineId id, Match& match) {
    for (; id == 0 && next_ms <= gallery.sim().now_ms(); next_ms += 11)
      ASSERT_TRUE(match.shoot(ray_down({})));
  };
  gallery.run_for(4000);
  const std::vector<Receipt>& receipts = gallery.receipts[server];
  EXPECT_GT(std::ranges::count(receipts, Refusal::too_old, &Receipt::refusal), 50);
  EXPECT_EQ(std::ranges::count(receipts, Refusal::too_frequent, &Receipt::refusal), 0);
}

// ---- Queries and calls ----

std::vector<Query> bad_queries() {
  Shape unknown = sphere({}, 1);
  unknown.kind = 9;
  return {ray({}, {}),
          ray({not_a_number, 0, 0}, {1, 0, 0}),
          ray({}, {0, not_a_number, 1}),
          ray({}, {infinity, 0, 0}),
          ray({0, 0, 1e13}, {1, 0, 0}),
          sweep(sphere({}, 1), {}),
          sweep(sphere({}, -1), {1, 0, 0}),
          sweep(sphere({}, not_a_number), {1, 0, 0}),
          sweep(box({}, {1, -1, 1}), {1, 0, 0}),
          sweep(box({}, {1, 1, 1}, {not_a_number, 0, 0, 1}), {1, 0, 0}),
          sweep(unknown, {1, 0, 0})};
}

void expect_failure(const Result<>& result, retcon_status status, const std::string& cause) {
  ASSERT_FALSE(result) << "nothing failed over " << cause;
  EXPECT_EQ(result.error().status, status) << result.error().message;
  EXPECT_NE(result.error().message.find(cause), std::string::npos) << result.error().message;
}

TEST(BadQuery, IsRefusedByEveryCallThatTakesOne) {
  Gallery gallery;
  gallery.run_to(1);
  const View world = gallery.match(server).state();
  for (const Query& query : bad_queries()) {
    expect_failure(gallery.match().shoot(query), RETCON_INVALID_ARGUMENT, "");
    for (const Moment& moment : {world.now(), world.at({50, 0}), gallery.match().view().now()}) {
      const Receipt receipt = moment.cast(query);
      EXPECT_EQ(receipt.verdict, Verdict::refused);
      EXPECT_EQ(receipt.refusal, Refusal::bad_query);
    }
  }
  Refusal heard = Refusal::none;
  world.now().overlap(sphere({}, not_a_number), [&](const Receipt& one) { heard = one.refusal; });
  EXPECT_EQ(heard, Refusal::bad_query);
  for (const double fraction : {not_a_number, -0.5, 1.0}) {
    EXPECT_EQ(world.at({50, fraction}).cast(along_the_course()).verdict, Verdict::refused);
  }
  expect_failure(gallery.match().shoot(0, along_the_course(), not_a_number),
                 RETCON_INVALID_ARGUMENT, "earlier_ms");
  gallery.run_for(300);
  EXPECT_TRUE(gallery.receipts[server].empty());
}

TEST(BadQuery, OfAProjectileIsRefused) {
  Gallery gallery;
  gallery.run_to(1);
  const View world = gallery.match(server).state();
  std::array<Vec3, 4> points{};
  for (Projectile bad : {Projectile{.position = {not_a_number, 0, 0}},
                         {.velocity = {0, infinity, 0}},
                         {.gravity = {0, not_a_number, 0}},
                         {.radius = -1},
                         {.restitution = 2},
                         {.friction = not_a_number},
                         {.position_precision = -1}}) {
    const Forecast forecast = world.now().forecast(bad, points);
    EXPECT_EQ(forecast.end.refusal, Refusal::bad_query);
    EXPECT_TRUE(forecast.points.empty());
    EXPECT_EQ(world.now().fly(bad).refusal, Refusal::bad_query);
    EXPECT_EQ(world.at({50, 0}).catch_up(bad).refusal, Refusal::bad_query);
  }
  Projectile resting{.position = {0, 9, 0}};
  EXPECT_EQ(world.now().fly(resting).verdict, Verdict::miss);
}

TEST(BadQuery, FromAnInputIsRefusedOnBothSides) {
  Gallery gallery;
  gallery.script = [](int, Tick tick) { return Aim{.tap = tick == 100}; };
  gallery.run_to(2);
  ASSERT_EQ(gallery.receipts[0].size(), 1U);
  EXPECT_EQ(gallery.receipts[0][0].refusal, Refusal::bad_query);
  gallery.expect_same_receipts();
}

TEST(ShootCall, FailsWithItsCauseWhenItCannotBeMade) {
  Gallery gallery(steady_link, 2);
  gallery.options.ticks = 150;
  const Query query = along_the_course();
  expect_failure(gallery.match().shoot(query), RETCON_OUT_OF_ORDER, "");
  gallery.run_to(1);
  for (const int player : {1, 2, no_player}) {
    expect_failure(gallery.match().shoot(player, query), RETCON_INVALID_ARGUMENT, "player");
    expect_failure(gallery.match(server).shoot(player, query), RETCON_INVALID_ARGUMENT, "player");
  }
  for (int shot = 0; shot < 256; ++shot) ASSERT_TRUE(gallery.match().shoot(query));
  expect_failure(gallery.match().shoot(query), RETCON_BUFFER_FULL, "too many");
  gallery.run_to(2.4);
  EXPECT_EQ(gallery.receipts[0].size(), 256U);
  EXPECT_TRUE(gallery.match().shoot(query));
  gallery.finish();
  expect_failure(gallery.match().shoot(query), RETCON_OUT_OF_ORDER, "");

  Gallery leaver;
  leaver.run_to(0.5);
  leaver.match().leave();
  expect_failure(leaver.match().shoot(query), RETCON_OUT_OF_ORDER, "");

  Gallery peers(steady_link, 2);
  peers.options.mode = Mode::peers;
  peers.run_to(0.5);
  expect_failure(peers.match().shoot(query), RETCON_NOT_ALLOWED, "peers");
}

TEST(RefusalText, NamesEachReason) {
  for (const auto& [refusal, word] : {std::pair(Refusal::too_old, "old"),
                                      {Refusal::in_future, "future"},
                                      {Refusal::too_frequent, "frequent"},
                                      {Refusal::bad_query, "query"},
                                      {Refusal::no_view, "view"},
                                      {Refusal::declined, "declined"}}) {
    EXPECT_NE(std::string(to_text(refusal)).find(word), std::string::npos) << to_text(refusal);
  }
  EXPECT_NE(retcon_refusal_text(99), nullptr);
}

// ---- Declarations ----

struct Drone {
  Vec3 place;
  Vec3 speed;
  Quat turn;
  float mass;
  int count;
  bool armed;
  EntityId owner;
  std::array<char, 8> label;
};

Result<> try_to_create(Game<Aim> game, Options options) {
  game.input(field("throttle", &Aim::throttle));
  options.mode = Mode::server;
  options.machine = server;
  return Match::create(game, options).map([](const Match&) {});
}

template <class... Fields>
void expect_refused(const std::string& cause, const Rules& rules, const Fields&... fields) {
  Game<Aim> game;
  game.entity<Drone>("drone", 4, rules, fields...);
  const Result<> created = try_to_create(game, {});
  expect_failure(created, RETCON_INVALID_GAME, "drone");
  expect_failure(created, RETCON_INVALID_GAME, cause);
}

TEST(SightDeclaration, RulesOutOfRangeAreRefusedByName) {
  const auto place = field("place", &Drone::place).position();
  expect_refused("extrapolation_order", {.extrapolation_order = 3}, place);
  expect_refused("fade_ms", {.fade_ms = -5}, place);
  expect_refused("interpolation_delay_ms", {.interpolation_delay_ms = -3}, place);
  expect_refused("extrapolation_window_ms", {.extrapolation_window_ms = adaptive}, place);
  for (const double radius : {-1.0, not_a_number, infinity}) {
    expect_refused("hit_radius", {.hit_radius = radius}, place);
  }
  expect_refused("claim_tolerance", {.claim_tolerance = not_a_number}, place);
  expect_refused("claim_tolerance", {.claim_tolerance = -3}, place);
  expect_refused("max_rewind_ms", {.max_rewind_ms = -5}, place);
  expect_refused("max_rewind_ms", {.preset = Preset::shooter, .max_rewind_ms = 1501}, place);
  expect_refused("hit_radius", {.obstacle = true}, place);
  expect_refused("position", {.hit_radius = 1}, field("place", &Drone::place));
}

TEST(SightDeclaration, AFieldThatCannotPlayItsPartIsRefusedByName) {
  const auto place = field("place", &Drone::place).position();
  const auto speed = field("speed", &Drone::speed);
  const auto turn = field("turn", &Drone::turn).quaternion().orientation();
  const auto mass = field("mass", &Drone::mass);
  const auto count = field("count", &Drone::count);
  expect_refused("armed", {}, field("armed", &Drone::armed).smooth());
  expect_refused("owner", {}, field("owner", &Drone::owner).reference().smooth());
  expect_refused("label", {}, field("label", &Drone::label).text().smooth());
  expect_refused("speed", {}, place, speed.orientation());
  expect_refused("orientation", {}, turn, mass.angle().orientation());
  expect_refused("nowhere", {}, place, speed.rate_of("nowhere"));
  expect_refused("speed", {}, speed.smooth().rate_of("speed"));
  expect_refused("mass", {}, place, mass.rate_of("place"));
  expect_refused("count", {}, count.rewindable().controller_only());
  expect_refused("count", {}, count.life().smooth());
  expect_refused("count", {}, count.life().rewindable());
  expect_refused("count", {}, count.shield().rewindable());
  expect_refused("count", {}, count.trigger());
  expect_refused("place", {}, place.controller_only());
  expect_refused("turn", {}, place, turn.controller_only());
}

TEST(SightDeclaration, MisplacedCallbacksFlagsAndOptionsAreRefusedByName) {
  Game<Aim> game;
  game.entity<Drone>("drone", 4, field("place", &Drone::place).position());
  const auto shapeless = [](const auto&, Shapes&) {};
  expect_failure(try_to_create(Game(game).shapes<Drone>(shapeless), {}), RETCON_INVALID_GAME,
                 "hit_radius");
  expect_failure(try_to_create(Game(game).shapes<Slab>(shapeless), {}), RETCON_INVALID_GAME,
                 "shapes");
  expect_failure(try_to_create(Game(game).constrain<Slab>([](const Slab&, Slab&) {}), {}),
                 RETCON_INVALID_GAME, "constrain");
  expect_failure(try_to_create(Game(game).input(field("tap", &Aim::tap).shield()), {}),
                 RETCON_INVALID_GAME, "tap");
  for (const int shots : {-1, 0, RETCON_MAX_SHOTS_PER_SECOND + 1}) {
    expect_failure(try_to_create(game, {.shots_per_second = shots}), RETCON_INVALID_OPTIONS,
                   "shots_per_second");
  }
}

TEST(SightDeclaration, MachinesThatWouldDrawAPoseDifferentlyRefuseEachOther) {
  const std::initializer_list<std::function<void(Rules&, Game<Aim>&)>> changes = {
      [](Rules& rules, Game<Aim>&) { rules.snap_threshold = 5; },
      [](Rules& rules, Game<Aim>&) { rules.fade_ms = 76; },
      [](Rules& rules, Game<Aim>&) { rules.extrapolation_order = 2; },
      [](Rules& rules, Game<Aim>&) { rules.interpolation_delay_ms = 90; },
      [](Rules&, Game<Aim>& game) { game.constrain<Target>([](const Target&, Target&) {}); }};
  for (const auto& change : changes) {
    Gallery gallery;
    // This changes the first machine's game, or the rules of the second.
    gallery.adjust = [&, is_first = true](Game<Aim>& game) mutable {
      if (std::exchange(is_first, false)) change(gallery.target_rules, game);
    };
    gallery.run_for(1500);
    EXPECT_EQ(gallery.match().phase(), Phase::failed) << &change - changes.begin();
  }
}

TEST(SightDeclaration, WhatIsLeftOutHasItsDefault) {
  Gallery gallery;
  const Rules rules = *gallery.match().rules<Target>();
  EXPECT_EQ(rules.extrapolation_order, 1);
  EXPECT_EQ(rules.fade_ms, 75);
  EXPECT_EQ(rules.claim_tolerance, 1);
  EXPECT_EQ(rules.max_rewind_ms, 1500);
}

}  // namespace
}  // namespace retcon::test
