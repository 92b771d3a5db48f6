// What a client draws past its newest snapshot.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "frames.hpp"

namespace retcon::test {
namespace {

// Lets no snapshot through from the second second on, and returns the time of the last.
double starve(Gallery& gallery, double ms) {
  gallery.run_to(2);
  gallery.cut_for(ms);
  gallery.run_for(ms);
  return gallery.frames[0].back().received_s;
}

TEST(Extrapolation, HasAnErrorThatGrowsWithTheNextPowerOfTime) {
  for (const bool has_rates : {false, true}) {
    for (const int order : {0, 1, 2}) {
      SCOPED_TRACE(testing::Message() << "order " << order << ", rates " << has_rates);
      Gallery gallery;
      // Close snapshots, so that little of the error is from estimating derivatives.
      gallery.options.tick_rate = 240;
      gallery.options.snapshot_every_ticks = 1;
      gallery.has_rates = has_rates;
      gallery.target_rules.extrapolation_order = order;
      gallery.course = [](Target& target, double t) {
        target.position = {std::exp(t / 2), 0, 0};
        target.velocity = target.position * 0.5;
      };
      const double last_s = starve(gallery, 600);
      const auto log_error_and_age = [&](double age_s) {
        const Frame& frame = gallery.frames_from(last_s + age_s).front();
        const double error = frame.target().position.x - std::exp(frame.view_s / 2);
        return std::pair(std::log(std::abs(error)), std::log(frame.view_s - last_s));
      };
      const auto [early_error, early_age] = log_error_and_age(0.11);
      const auto [late_error, late_age] = log_error_and_age(0.22);
      EXPECT_NEAR((late_error - early_error) / (late_age - early_age), order + 1, 0.12);
    }
  }
}

TEST(Extrapolation, FreezesWhereItHasGotToAfterItsWindowAndIsStale) {
  for (const int window_ms : {automatic, 80, 0}) {
    SCOPED_TRACE(window_ms);
    Gallery gallery;
    gallery.target_rules.extrapolation_window_ms = window_ms;
    const double last_s = starve(gallery, 700);
    const double end_s = last_s + (window_ms == automatic ? 0.25 : window_ms / 1000.0);
    for (const Frame& frame : gallery.frames_from(last_s + 1e-4)) {
      const Drawn<Target>& target = frame.target();
      ASSERT_NEAR(target.position.x, target_speed * std::min(frame.view_s, end_s), 1e-3);
      if (std::abs(frame.view_s - end_s) < 1e-4) continue;
      ASSERT_EQ(target.look.stale, frame.view_s > end_s) << frame.view_s;
      ASSERT_TRUE(target.look.stale || target.look.source == Source::extrapolated);
    }
    EXPECT_TRUE(gallery.frames[0].back().target().look.stale);
    gallery.run_for(400);
    EXPECT_FALSE(gallery.frames[0].back().target().look.stale);
  }
}

struct Rocket {
  double height;
  double climb;
  double thrust;
};

TEST(Extrapolation, FollowsADeclaredAccelerationFromTheSnapshotInWhichItBegins) {
  Gallery gallery;
  gallery.adjust = [](Game<Aim>& game) {
    game.entity<Rocket>("rocket", 1, {.extrapolation_order = 2},
                        field("height", &Rocket::height).smooth(),
                        field("climb", &Rocket::climb).rate_of("height"),
                        field("thrust", &Rocket::thrust).rate_of("climb"));
  };
  gallery.on_step = [](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() == 60) world.spawn(Rocket{});
    if (step.tick() == 119) *world.first<Rocket>() = {0, 0, 8};
  };
  gallery.run_to(2.02);
  gallery.cut_for(400);
  gallery.run_for(330);
  ASSERT_EQ(gallery.frames[0].back().received_s, 2);
  const double age_s = gallery.frames[0].back().view_s - 2;
  EXPECT_GT(age_s, 0.15);
  EXPECT_NEAR(gallery.match().view().first<Rocket>()->height, 4 * age_s * age_s, 1e-9);
}

TEST(Extrapolation, KeepsTurning) {
  for (const bool has_rates : {false, true}) {
    Gallery gallery;
    gallery.has_rates = has_rates;
    gallery.course = [](Target& target, double t) {
      round_course(target, t);
      target.dial = std::remainder(20 * t, 2 * std::numbers::pi);
    };
    const double last_s = starve(gallery, 330);
    for (const Frame& frame : gallery.frames_from(last_s)) {
      const Target real = gallery.on_course(frame.view_s);
      ASSERT_LT(radians_between(frame.target().turn, real.turn), 1e-3);
      ASSERT_NEAR(std::remainder(frame.target().dial - real.dial, 2 * std::numbers::pi), 0, 1e-3);
    }
    EXPECT_GT(gallery.frames[0].back().view_s, last_s + 0.15);
  }
}

TEST(Extrapolation, KeepsAStaleEntityQuiteStillThoughAnOffsetWasFading) {
  Gallery gallery;
  gallery.course = round_course;
  gallery.target_rules.display = Display::extrapolate;
  gallery.target_rules.extrapolation_window_ms = 100;
  gallery.run_to(2);
  gallery.cut_for(700);
  gallery.run_for(690);
  const std::span frames = gallery.frames_from(2.2);
  ASSERT_TRUE(frames[0].target().look.stale && frames[0].target().look.fading);
  for (const Frame& frame : frames) ASSERT_EQ(frame.target().position, frames[0].target().position);
}

TEST(Playback, NeverPassesTheLastStateOfAMatch) {
  Gallery gallery({.rtt_ms = 600});
  gallery.options.ticks = 180;
  gallery.finish();
  EXPECT_EQ(gallery.frames[0].back().view_s, 3);
  for (const Frame& frame : gallery.frames_from(2.5)) {
    ASSERT_TRUE(frame.view_s <= 3 && !frame.target().look.stale);
  }
}

TEST(Extrapolation, StaysOutOfWallsAndWithinRange) {
  constexpr double wall_x = target_speed * 2.1;
  Gallery gallery;
  gallery.course = [](Target& target, double t) {
    straight_course(target, std::min(t, 2.1));
    target.fuel = std::clamp(2.1 - t, 0.0, 1.0);
  };
  Vec3 last_known{};
  gallery.adjust = [&](Game<Aim>& game) {
    game.constrain<Target>([&](const Target& known, Target& drawn) {
      last_known = known.position;
      drawn.position.x = std::min(drawn.position.x, double{wall_x});
    });
  };
  const double last_s = starve(gallery, 700);
  ASSERT_LT(last_s, 2.1);
  EXPECT_EQ(last_known, gallery.on_course(last_s).position);
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    ASSERT_NEAR(frame.target().position.x, std::min(target_speed * frame.view_s, wall_x), 1e-9);
    ASSERT_NEAR(frame.target().fuel, std::max(0.0, 2.1 - frame.view_s), 1e-9);
  }
  gallery.run_for(700);
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    ASSERT_TRUE(frame.target().position.x <= wall_x && frame.target().fuel >= 0) << frame.view_s;
  }
}

TEST(Extrapolation, WhereDeclaredHasNoDelay) {
  Gallery gallery;
  gallery.target_rules.display = Display::extrapolate;
  gallery.run_to(3);
  const auto frames = gallery.frames_from(settled_s);
  EXPECT_NEAR(mean_trail_ms(frames), 0, 10);
  EXPECT_GT(share_extrapolated(frames), 0.5);
  for (const Frame& frame : frames) {
    ASSERT_NEAR(frame.target().position.x, target_speed * frame.view_s, 1e-9);
  }
}

// The target stops unseen, so its picture overshoots by a quarter of a second's travel.
void overshoot(Gallery& gallery, double speed) {
  gallery.course = [speed](Target& target, double t) {
    target.position = {speed * std::min(t, 2.0), 0, 0};
  };
  starve(gallery, 600);
  gallery.run_for(1600);
}

TEST(Extrapolation, ConvergesOnTheTruthAlikeAt30And240FramesASecond) {
  for (const double frame_rate : {30.0, 240.0}) {
    for (const int fade_ms : {automatic, 150}) {
      SCOPED_TRACE(testing::Message() << frame_rate << " frames, fade " << fade_ms);
      Gallery gallery;
      gallery.set_frame_rate(frame_rate);
      gallery.target_rules.fade_ms = fade_ms;
      overshoot(gallery, 4);
      const auto error = [](const Frame& frame) { return frame.target().position.x - 8; };
      const auto frames = gallery.frames_from(2);
      const double size = 4 * (frames.front().received_s + 0.25 - 2);
      expect_fade(frames, size, fade_ms == automatic ? 75 : fade_ms, error);
      for (const Frame& frame : frames) {
        const Appearance& look = frame.target().look;
        ASSERT_TRUE(look.motion.valid);
        if (frame.received_s > 2.1) {
          ASSERT_EQ(look.fading, error(frame) != 0);
        }
      }
    }
  }
}

TEST(Extrapolation, TakesTheTruthAtOnceIfItIsFarOffOrNothingFades) {
  for (const bool is_far : {true, false}) {
    Gallery gallery;
    gallery.target_rules.snap_threshold = is_far ? 0.3 : 2;
    gallery.target_rules.fade_ms = is_far ? automatic : 0;
    overshoot(gallery, 4);
    int snaps = 0;
    for (const Frame& frame : gallery.frames_from(2)) {
      if (frame.received_s < 2.1) continue;
      ASSERT_EQ(frame.target().position.x, 8);
      ASSERT_FALSE(frame.target().look.fading);
      snaps += frame.target().look.motion.cause == RETCON_BREAK_SNAP;
    }
    if (is_far) {
      EXPECT_EQ(snaps, 1);
    }
  }
}

TEST(Extrapolation, EndsInASnapOrAFadeHoweverLongTheOutage) {
  for (const double ms : {1000.0, 1500.0, 2000.0, 3000.0}) {
    SCOPED_TRACE(ms);
    Gallery gallery;
    gallery.run_to(2);
    gallery.cut_for(ms);
    gallery.run_for(ms + 1200);
    for_each_pair(gallery.frames_from(settled_s), [](const Frame& last, const Frame& frame) {
      // A frame's travel, and its share of the largest offset.
      EXPECT_TRUE(!frame.target().look.motion.valid ||
                  is_near(frame.target().position, last.target().position, 0.35));
    });
    const Frame& last = gallery.frames[0].back();
    EXPECT_NEAR(last.target().position.x, target_speed * last.view_s, 1e-9);
  }
}

}  // namespace
}  // namespace retcon::test
