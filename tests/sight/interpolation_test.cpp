// What a client draws between snapshots, and the clock that it draws them by.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "frames.hpp"

namespace retcon::test {
namespace {

constexpr double snapshot_s = 0.05;

// ---- Between snapshots ----

TEST(Interpolation, DrawsTheLineBetweenTwoSnapshots) {
  Gallery gallery;
  gallery.course = round_course;
  gallery.run_to(2.5);
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    ASSERT_TRUE(is_near(frame.target().position, gallery.on_chord(frame.view_s)));
    ASSERT_EQ(frame.target().look.source, Source::interpolated);
    ASSERT_FALSE(frame.target().look.stale || frame.target().look.fading);
  }
}

TEST(Interpolation, FollowsACubicExactlyWhereTheVelocityIsDeclared) {
  Gallery gallery;
  gallery.has_rates = true;
  gallery.course = [](Target& target, double t) {
    target.position = {t * t * t, 4 * t * t, 0};
    target.velocity = {3 * t * t, 8 * t, 0};
    target.turn = turned_about({0, 0.6, 0.8}, 4 * t * t);
    target.spin = Vec3{0, 0.6, 0.8} * (8 * t);
  };
  gallery.run_to(2.5);
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    const Target real = gallery.on_course(frame.view_s);
    ASSERT_TRUE(is_near(frame.target().position, real.position));
    // An even turn between snapshots would be off by up to 0.0025.
    ASSERT_LT(radians_between(frame.target().turn, real.turn), 2e-4);
  }
}

TEST(Interpolation, TurnsEvenlyByTheShortestArc) {
  for (const double rate : {40.0, -40.0}) {
    Gallery gallery;
    gallery.course = [rate](Target& target, double t) {
      target.dial = std::remainder(rate * t, 2 * std::numbers::pi);
      target.turn = turned_about({0.6, 0, 0.8}, rate * t);
    };
    gallery.run_to(2.5);
    for (const Frame& frame : gallery.frames_from(settled_s)) {
      const Target real = gallery.on_course(frame.view_s);
      const Target& drawn = frame.target();
      ASSERT_NEAR(std::remainder(drawn.dial - real.dial, 2 * std::numbers::pi), 0, 1e-4);
      ASSERT_LE(std::abs(drawn.dial), std::numbers::pi);
      ASSERT_LT(radians_between(drawn.turn, real.turn), 1e-4);
      const auto [x, y, z, w] = drawn.turn;
      ASSERT_NEAR(x * x + y * y + z * z + w * w, 1, 1e-9);
    }
  }
}

TEST(Interpolation, RoundsSmoothIntegersAndStepsEveryOtherField) {
  Gallery gallery;
  gallery.course = [](Target& target, double t) {
    target.glow = static_cast<int>(std::lround(600 * t));
    target.height = t;
    target.velocity = {t, 0, 0};
  };
  gallery.run_to(2.5);
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    const double last_s = gallery.last_snapshot_s(frame.view_s);
    ASSERT_NEAR(frame.target().glow, 600 * frame.view_s, 0.5 + 1e-9);
    ASSERT_EQ(frame.target().stamp, std::lround(last_s * 60));
    ASSERT_NEAR(frame.target().height, last_s, 1e-12);
    ASSERT_NEAR(frame.target().velocity.x, last_s, 1e-12);
  }
}

TEST(Interpolation, NeverBlendsHealthOrShowsItApartFromTheFieldsOfItsSnapshot) {
  for (const Display display : {Display::interpolate, Display::extrapolate}) {
    Gallery gallery(bad_link);
    gallery.target_rules.display = display;
    gallery.course = [](Target& target, double t) {
      round_course(target, t);
      target.hp = 100'000 - 100 * target.stamp;
    };
    gallery.run_to(4);
    for (const Frame& frame : gallery.frames_from(settled_s)) {
      ASSERT_EQ(frame.target().stamp % 3, 0);
      ASSERT_EQ(frame.target().hp, 100'000 - 100 * frame.target().stamp);
    }
  }
}

TEST(Interpolation, DrawsASteadySpeedFromTwentySnapshotsASecond) {
  Gallery gallery(typical_link);
  gallery.precision = 0.001;
  gallery.run_to(12);
  const auto frames = gallery.frames_from(settled_s);
  std::size_t uneven = 0;
  for_each_pair(frames, [&](const Frame& last, const Frame& frame) {
    const double speed = (frame.target().position.x - last.target().position.x) / frame_s;
    if (std::abs(speed / target_speed - 1) > 0.05) ++uneven;
  });
  EXPECT_LE(uneven, frames.size() / 100);
}

// ---- The playback clock ----

TEST(Playback, TrailsTheArrivingSnapshotsByEachTypesOwnDelay) {
  for (const int delay_ms : {automatic, 250}) {
    Gallery gallery;
    gallery.target_rules.interpolation_delay_ms = delay_ms;
    gallery.slab_rules.interpolation_delay_ms = 400;
    gallery.slab_course = [](double t) { return Vec3{t, 0, 0}; };
    gallery.run_to(3);
    const double expected_ms = delay_ms == automatic ? 100 : delay_ms;
    EXPECT_NEAR(mean_trail_ms(gallery.frames_from(settled_s)), expected_ms, 10);

    const ViewTime time = gallery.match().view_time<Slab>();
    const double slab_s = gallery.seconds_at(time.tick, time.fraction);
    EXPECT_NEAR(1000 * (gallery.frames[0].back().view_s - slab_s), 400 - expected_ms, 0.1);
    EXPECT_NEAR(gallery.match().view().first<Slab>()->position.x, slab_s, 1e-9);
    EXPECT_TRUE(time.fraction >= 0 && time.fraction < 1);
  }
}

TEST(Playback, HasAnAdaptiveDelayThatGrowsWithABadLinkAndShrinksAgain) {
  Gallery gallery;
  gallery.target_rules.interpolation_delay_ms = adaptive;
  const auto delay_ms = [&] { return gallery.match().stats().adaptive_delay_ms; };
  gallery.run_to(8);
  const double clean_ms = delay_ms();
  EXPECT_GE(clean_ms, 1000 * snapshot_s);
  EXPECT_LT(clean_ms, 90);
  EXPECT_NEAR(mean_trail_ms(gallery.frames_from(7)), clean_ms, 10);
  EXPECT_EQ(share_extrapolated(gallery.frames_from(settled_s)), 0);

  ASSERT_TRUE(gallery.sim().set_link({.rtt_ms = 100, .jitter_ms = 45, .loss = 0.15}));
  gallery.run_to(20);
  EXPECT_GT(delay_ms(), clean_ms + 50);
  EXPECT_LT(delay_ms(), 400);
  EXPECT_LT(share_extrapolated(gallery.frames_from(12)), 0.03);

  ASSERT_TRUE(gallery.sim().set_link(steady_link));
  gallery.run_to(45);
  EXPECT_LT(delay_ms(), clean_ms + 15);
  for_each_pair(gallery.frames_from(settled_s), [](const Frame& last, const Frame& frame) {
    EXPECT_NEAR((frame.view_s - last.view_s) / frame_s, 1, 0.25);
  });
}

TEST(Playback, KeepsItsDelayAndAnEvenPaceWhenAClockDrifts) {
  for (const double clock_rate : {0.99, 1.01}) {
    SCOPED_TRACE(clock_rate);
    Gallery gallery(typical_link);
    gallery.scenario.machines.push_back({.id = server, .clock_rate = clock_rate});
    gallery.run_to(15);
    for_each_pair(gallery.frames_from(settled_s), [&](const Frame& last, const Frame& frame) {
      EXPECT_NEAR((frame.view_s - last.view_s) / frame_s / clock_rate, 1, 0.05);
    });
    // By then the clocks are 120 ms apart.
    EXPECT_NEAR(mean_trail_ms(gallery.frames_from(12)), 100, 50);
  }
}

TEST(Playback, NeverRunsBackwardsWhenTheLatencyChanges) {
  for (const auto& [before_ms, after_ms] : {std::pair(40.0, 400.0), {400.0, 40.0}}) {
    SCOPED_TRACE(after_ms);
    Gallery gallery({.rtt_ms = before_ms});
    gallery.run_to(3);
    ASSERT_TRUE(gallery.sim().set_link({.rtt_ms = after_ms}));
    gallery.run_to(16);
    for_each_pair(gallery.frames[0], [](const Frame& last, const Frame& frame) {
      EXPECT_GE(frame.view_s, last.view_s);
    });
    for_each_pair(gallery.frames_from(settled_s), [](const Frame& last, const Frame& frame) {
      EXPECT_NEAR((frame.view_s - last.view_s) / frame_s, 1, 0.5);
    });
    EXPECT_NEAR(mean_trail_ms(gallery.frames_from(14.5)), 100, 15);
  }
}

TEST(Playback, IsBackAtItsDelaySoonAfterEitherMachineFreezes) {
  for (const MachineId frozen : {0, server}) {
    SCOPED_TRACE(frozen);
    Gallery gallery;
    gallery.scenario.incidents = {
        {.at_ms = 2000, .kind = Kind::freeze, .machine = frozen, .for_ms = 2000}};
    gallery.run_for(8000);
    // A server's ticks stand still while it is frozen, so the clock has to be set back, once.
    int setbacks = 0;
    for_each_pair(gallery.frames[0], [&](const Frame& last, const Frame& frame) {
      if (frame.view_s >= last.view_s) return;
      ++setbacks;
      EXPECT_EQ(frame.target().look.motion.cause, RETCON_BREAK_SNAP);
    });
    EXPECT_EQ(setbacks, frozen == server ? 1 : 0);
    const auto last_second = std::span(gallery.frames[0]).last(144);
    EXPECT_NEAR(mean_trail_ms(last_second), 100, 15);
    EXPECT_EQ(share_extrapolated(last_second), 0);
  }
}

TEST(Playback, DrawsTheSameFramesInAMatchThatIsAgesOld) {
  Gallery young(typical_link);
  Gallery old(typical_link);
  old.options.start_tick = RETCON_MAX_TICK - 1000;
  for (Gallery* gallery : {&young, &old}) {
    gallery->course = round_course;
    gallery->script = full_throttle;
    gallery->run_to(2);
  }
  ASSERT_EQ(old.frames[0].size(), young.frames[0].size());
  for (std::size_t i = 144; i < old.frames[0].size(); ++i) {
    ASSERT_EQ(old.frames[0][i].view_s, young.frames[0][i].view_s);
    ASSERT_EQ(old.frames[0][i].target().position, young.frames[0][i].target().position);
    ASSERT_EQ(old.frames[0][i].runner().position, young.frames[0][i].runner().position);
  }
}

TEST(Playback, ShowsWhatSetupSpawnedUntilTheFirstSnapshot) {
  Gallery gallery;
  int frames = 0;
  gallery.on_frame = [&](MachineId, Match& match) {
    const auto target = match.view().first<Target>();
    ASSERT_TRUE(target && target->position.x >= 0);
    frames += match.phase() == Phase::connecting;
  };
  gallery.run_to(0.5);
  EXPECT_GT(frames, 5);
}

TEST(Playback, OfALateJoinerStartsAtItsFirstSnapshot) {
  Gallery gallery(steady_link, 2);
  gallery.scenario.incidents = {{.at_ms = 3000, .kind = Kind::join, .machine = 0}};
  gallery.run_to(5);
  const auto frames = gallery.frames_from(1);
  const double first_s = frames.front().received_s;
  EXPECT_GT(first_s, 2.5);
  for (const Frame& frame : frames) {
    // It does not glide from where `setup` put it.
    ASSERT_NEAR(frame.target().position.x, target_speed * std::max(first_s, frame.view_s), 1e-9);
  }
  EXPECT_NEAR(mean_trail_ms(gallery.frames_from(4)), 100, 10);
}

}  // namespace
}  // namespace retcon::test
