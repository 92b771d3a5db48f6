// What a view shows, frame by frame.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "gallery.hpp"

namespace retcon::test {
namespace {

constexpr double snapshot_s = 0.05;
constexpr double frame_s = 1.0 / 144;

Aim full_throttle(int /*player*/, Tick /*tick*/) { return {.throttle = 1}; }

template <class Call>
void for_each_pair(std::span<const Frame> frames, Call call) {
  for (std::size_t i = 1; i < frames.size() && !testing::Test::HasFailure(); ++i) {
    call(frames[i - 1], frames[i]);
    if (testing::Test::HasFailure())
      ADD_FAILURE() << "in the frame of " << frames[i].view_s << " s";
  }
}

double share_extrapolated(std::span<const Frame> frames) {
  const auto count = std::ranges::count_if(frames, [](const Frame& frame) {
    return frame.target().look.source == Source::extrapolated;
  });
  return static_cast<double>(count) / static_cast<double>(frames.size());
}

// How far, on average, the view is behind a snapshot as that arrives.
double mean_trail_ms(std::span<const Frame> frames) {
  double sum = 0;
  int count = 0;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    if (frames[i].received_s == frames[i - 1].received_s) continue;
    sum += frames[i].received_s - frames[i].view_s;
    ++count;
  }
  return 1000 * sum / count;
}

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

// ---- Past the newest snapshot ----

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

// From the first frame in which `error` shrinks, it must fall to 1/e in each `fade_ms`.
void expect_fade(std::span<const Frame> frames, double size, double fade_ms,
                 const std::function<double(const Frame&)>& error) {
  const auto peak = std::ranges::max_element(frames, {}, error);
  const auto first = std::find_if(peak, frames.end(),
                                  [&](const Frame& frame) { return error(frame) < error(*peak); });
  ASSERT_NE(first, frames.end());
  // It may have been fading for up to a frame when it is first drawn.
  const double one_frame = std::exp(-(first->ms - first[-1].ms) / fade_ms);
  EXPECT_LE(error(*peak), size * 1.001);
  EXPECT_GE(error(*peak), size * one_frame * 0.999);
  EXPECT_GE(error(*first), error(*peak) * one_frame * 0.98);
  for (auto frame = first; frame != frames.end(); ++frame) {
    const double constants = (frame->ms - first->ms) / fade_ms;
    if (constants > 6) break;
    ASSERT_NEAR(std::log(error(*first) / error(*frame)), constants, 0.02 * constants + 1e-3);
  }
  EXPECT_EQ(error(frames.back()), 0);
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

// ---- Breaks ----

// Runs `check` for each way that a client may come to draw a target.
void on_each_link_and_display(const std::function<void(Gallery&)>& check) {
  for (const LinkModel& link : {steady_link, bad_link}) {
    for (const int variant : {0, 1, 2, 3}) {
      SCOPED_TRACE(testing::Message() << "loss " << link.loss << ", variant " << variant);
      Gallery gallery(link);
      gallery.has_rates = variant % 2 == 1;
      gallery.target_rules.display = variant < 2 ? Display::interpolate : Display::extrapolate;
      gallery.target_rules.extrapolation_order = variant == 2 ? 2 : 1;
      check(gallery);
    }
  }
}

TEST(Breaks, NoFrameShowsATeleportOrANewLifeHalfDone) {
  for (const auto counter : {&Target::jumps, &Target::life}) {
    on_each_link_and_display([counter](Gallery& gallery) {
      // Each jump is small enough to be faded, were it a correction.
      gallery.course = [counter](Target& target, double t) {
        straight_course(target, t);
        target.*counter = static_cast<std::uint8_t>(250 + target.stamp / 20);
        target.position.y = (target.*counter % 2) * 1.25;
      };
      gallery.run_to(4);
      int jumps = 0;
      for_each_pair(gallery.frames_from(1), [&](const Frame& last, const Frame& frame) {
        const Drawn<Target>& target = frame.target();
        EXPECT_EQ(target.position.y, (target.*counter % 2) * 1.25);
        if (target.*counter == last.target().*counter) return;
        ++jumps;
        EXPECT_EQ(target.*counter, std::uint8_t(last.target().*counter + 1));
        EXPECT_FALSE(target.look.motion.valid);
        EXPECT_EQ(target.look.motion.cause,
                  counter == &Target::life ? RETCON_BREAK_SPAWN : RETCON_BREAK_TELEPORT);
        EXPECT_EQ(target.look.motion.translation, Vec3{});
      });
      EXPECT_GE(jumps, 7);
    });
  }
}

TEST(Breaks, AnEntityIsHeldAtItsLastSnapshotUntilItsTeleport) {
  Gallery gallery;
  gallery.course = [](Target& target, double t) {
    target.jumps = t > 2.01;
    straight_course(target, t + 10 * target.jumps);
  };
  gallery.run_to(2.5);
  for (const Frame& frame : gallery.frames_from(2.001)) {
    const bool is_held = frame.view_s < 2.05;
    ASSERT_EQ(frame.target().look.source, is_held ? Source::held : Source::interpolated);
    ASSERT_NEAR(frame.target().position.x, target_speed * (is_held ? 2 : frame.view_s + 10), 1e-9);
  }
}

// Each 20 ticks, the target makes way for one in the same slot and a slightly different lane.
void replace_targets(Gallery& gallery) {
  gallery.course = [](Target& target, double t) {
    straight_course(target, t);
    target.position.z = target.index * 0.25;
  };
  gallery.on_step = [&gallery](MachineId, World& world, Step<Aim>& step) {
    const auto old = world.first<Target>();
    if (step.tick() % 20 != 19 || !old) return;
    const Target next = gallery.on_course(gallery.seconds_at(step.tick() + 1), old->index + 1);
    world.despawn(old.id());
    world.spawn(next);
  };
}

TEST(Breaks, AnEntityNeverGlidesFromTheOneThatHadItsSlot) {
  on_each_link_and_display([](Gallery& gallery) {
    replace_targets(gallery);
    gallery.run_to(4);
    std::set<EntityId> seen;
    for_each_pair(gallery.frames_from(1), [&](const Frame& last, const Frame& frame) {
      const Drawn<Target>& target = frame.target();
      EXPECT_EQ(target.position.z, target.index * 0.25);
      if (target.id == last.target().id) return;
      EXPECT_TRUE(seen.insert(target.id).second) << "it came back";
      EXPECT_FALSE(target.look.motion.valid);
      EXPECT_EQ(target.look.motion.cause, RETCON_BREAK_SPAWN);
    });
    EXPECT_GE(seen.size(), 7U);
  });
}

TEST(Breaks, AnEntityComesAndGoesAtItsViewTime) {
  Gallery gallery;
  gallery.targets = 0;
  gallery.on_step = [&](MachineId, World& world, Step<Aim>& step) {
    if (step.tick() == 119) world.spawn(gallery.on_course(2));
    if (step.tick() == 149) world.despawn(world.first<Target>().id());
  };
  gallery.run_to(3);
  for (const Frame& frame : gallery.frames_from(settled_s)) {
    ASSERT_EQ(frame.targets.size(), frame.view_s >= 2 && frame.view_s < 2.5) << frame.view_s;
    if (frame.targets.empty()) continue;
    ASSERT_NEAR(frame.target().position.x, target_speed * std::min(frame.view_s, 2.45), 1e-9);
  }
  EXPECT_FALSE(gallery.match().appearance(gallery.frames_from(2.1).front().target().id));
  EXPECT_FALSE(gallery.match().appearance(0));
  EXPECT_FALSE(gallery.match().appearance(~EntityId{0}));
}

TEST(Motion, IsWhatWasDrawnSinceTheLastFrameHoweverManyUpdatesAgo) {
  Gallery gallery(typical_link);
  gallery.course = round_course;
  gallery.script = full_throttle;
  Random random(1);
  gallery.on_frame = [&](MachineId, Match&) { gallery.viewers = {random.chance(0.5) ? 0 : 9}; };
  gallery.run_to(3);
  for_each_pair(gallery.frames_from(settled_s), [](const Frame& last, const Frame& frame) {
    const Motion& motion = frame.target().look.motion;
    EXPECT_TRUE(motion.valid);
    EXPECT_EQ(motion.cause, RETCON_BREAK_NONE);
    EXPECT_TRUE(is_near(motion.translation, frame.target().position - last.target().position));
    EXPECT_LT(radians_between(motion.rotation * last.target().turn, frame.target().turn), 1e-7);
    EXPECT_TRUE(is_near(frame.runner().look.motion.translation,
                        frame.runner().position - last.runner().position));
  });
}

TEST(Motion, IsTheSameHoweverOftenOneFrameIsAskedFor) {
  Gallery gallery;
  gallery.run_to(settled_s);
  const Drawn<Target> drawn = gallery.next_frame().target();
  EXPECT_EQ(gallery.match().view().first<Target>()->position, drawn.position);
  EXPECT_EQ(gallery.match().appearance(drawn.id)->motion.translation,
            drawn.look.motion.translation);
  EXPECT_GT(drawn.look.motion.translation.x, 0);
}

// ---- What a client is not sent ----

TEST(PartialView, AnEntityThatLeavesInterestAndComesBackDoesNotGlideAcrossTheGap) {
  for (const LinkModel& link : {steady_link, bad_link}) {
    Gallery gallery(link);
    gallery.adjust = [](Game<Aim>& game) {
      game.visible<Target>([](const View&, int, Entity<const Target> target) {
        return target->stamp < 120 || target->stamp >= 150;
      });
    };
    gallery.course = [](Target& target, double t) { target.position = {t, t > 2.2 ? 1.0 : 0, 0}; };
    gallery.run_to(3.5);
    int returns = 0;
    for_each_pair(gallery.frames_from(settled_s), [&](const Frame& last, const Frame& frame) {
      if (frame.targets.empty()) return;
      EXPECT_TRUE(frame.view_s < 2.25 || frame.view_s >= 2.5);
      EXPECT_EQ(frame.target().position.y, frame.view_s > 2.3 ? 1 : 0);
      if (!last.targets.empty()) return;
      ++returns;
      EXPECT_EQ(frame.target().look.motion.cause, RETCON_BREAK_SPAWN);
    });
    EXPECT_EQ(returns, 1);
  }
}

TEST(PartialView, EntitiesThatWaitForTheBudgetAreCarriedForward) {
  Gallery gallery;
  gallery.targets = 60;
  gallery.options.client_bytes_per_second = 6000;
  gallery.target_rules.extrapolation_window_ms = 1000;
  gallery.set_frame_rate(30);
  // The noise is never blended, and makes each target dear to send.
  gallery.course = [](Target& target, double t) {
    straight_course(target, t);
    target.height = Random(target.index, target.stamp).unit();
  };
  gallery.run_to(6);
  int waiting = 0;
  for (const Frame& frame : gallery.frames_from(5)) {
    ASSERT_EQ(frame.targets.size(), 60U);
    for (const Drawn<Target>& target : frame.targets) {
      ASSERT_TRUE(
          is_near(target.position, gallery.on_course(frame.view_s, target.index).position, 1e-3));
      waiting += target.look.source == Source::extrapolated;
    }
  }
  EXPECT_GT(waiting, 100);
}

TEST(PartialView, AnEntityThatTheBudgetPassesOverForLongDoesNotFlicker) {
  Gallery gallery(typical_link);
  gallery.targets = 30;
  gallery.options.client_bytes_per_second = 3000;
  gallery.target_rules.compensation_window_ms = 0;
  gallery.set_frame_rate(20);
  // Only the first few are ever far wrong on the client.
  gallery.course = [](Target& target, double t) {
    round_course(target, target.index < 10 ? t : t / 1e4);
    target.stamp = 0;
  };
  gallery.run_to(10);
  for (const Frame& frame : gallery.frames_from(4)) {
    ASSERT_EQ(frame.targets.size(), 30U) << frame.view_s;
    ASSERT_TRUE(is_near(frame.targets[29].position, gallery.on_course(0, 29).position, 0.1));
  }
}

TEST(PartialView, AnEntityAtRestIsNotStaleAndStartsOffOnTime) {
  for (const int budget : {0, 20'000}) {
    Gallery gallery;
    gallery.options.client_bytes_per_second = budget;
    gallery.course = [](Target& target, double t) {
      straight_course(target, std::max(0.0, t - 4));
      target.stamp = 0;
    };
    gallery.run_to(4.5);
    for (const Frame& frame : gallery.frames_from(settled_s)) {
      ASSERT_FALSE(frame.target().look.stale);
      ASSERT_TRUE(is_near(frame.target().position, gallery.on_course(frame.view_s).position));
    }
  }
}

TEST(PartialView, APrivateFieldIsBlendedWhilePredictedAndIsZeroForOthers) {
  for (const Preset preset : {Preset::arcade, Preset::observer}) {
    Gallery gallery(steady_link, 2);
    gallery.runner_rules.preset = preset;
    gallery.run_to(2.5);
    for_each_pair(gallery.frames_from(settled_s), [&](const Frame& last, const Frame& frame) {
      const double blended = last.runner().secret + 60 * frame_s;
      EXPECT_NEAR(frame.runner().secret, preset == Preset::arcade ? blended : 60 * frame.received_s,
                  0.05);
      EXPECT_EQ(frame.runner(1).secret, 0);
    });
  }
}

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
