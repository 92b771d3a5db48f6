// What a shot's receipt says, and the server's hook for shots.
#include <algorithm>
#include <array>

#include "gallery.hpp"

namespace retcon::test {
namespace {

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

}  // namespace
}  // namespace retcon::test
