// Spawns, teleports and gaps in what a client is sent, and each entity's motion across them.
#include <algorithm>

#include "frames.hpp"

namespace retcon::test {
namespace {

// ---- Breaks ----

// Runs `check` for each way that a client may come to draw a target.
void on_each_link_and_display(const std::function<void(Gallery&)>& check) {
  for (const Impairment& link : {steady_link, bad_link}) {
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

TEST(Breaks, NorDoesOneThatThisMachineSteps) {
  Gallery gallery(steady_link, 2);
  gallery.options.mode = Mode::peers;
  replace_targets(gallery);
  gallery.run_to(2);
  for (const Frame& frame : gallery.frames_from(0.5))
    ASSERT_EQ(frame.target().position.z, frame.target().index * 0.25);
  EXPECT_GE(gallery.frames[0].back().target().index, 5);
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
  for (const Impairment& link : {steady_link, bad_link}) {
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

}  // namespace
}  // namespace retcon::test
