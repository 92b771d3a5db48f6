// Queries of the server's past, and projectiles that fly through it.
#include <array>
#include <cmath>

#include "gallery.hpp"

namespace retcon::test {
namespace {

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

TEST(History, IsTheVerySnapshotsThatClientsReconcileWith) {
  Gallery gallery;
  gallery.course = round_course;
  gallery.precision = 0.01;
  std::map<Tick, Vec3> received;
  gallery.adjust = [&](Game<Aim>& game) {
    game.received([&](const View& view, Tick tick) {
      if (tick >= 60) received[tick] = view.first<Target>()->position;
    });
  };
  gallery.run_to(2);
  ASSERT_GT(received.size(), 15U);
  const View world = gallery.match(server).state();
  const auto past = [&](Tick tick) {
    return world.at({tick, 0}).recall<Target>(world.first<Target>().id()).value().position;
  };
  for (const auto& [tick, position] : received) EXPECT_EQ(past(tick), position) << tick;
  // No state between two snapshots is kept.
  EXPECT_TRUE(is_near(past(91), received[90] + (received[93] - received[90]) * (1.0 / 3)));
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
  return {.position = grenade.position,
          .velocity = grenade.velocity,
          .gravity = {0, -9.81, 0},
          .radius = 0.1,
          .bounces = grenade.bounces,
          .restitution = 0.6,
          .friction = 0.2,
          .position_precision = 0.01,
          .velocity_precision = 0.05};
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
