// What a shot touches: shapes, what is in the way, and what the present decides.
#include <array>
#include <cmath>
#include <numbers>

#include "gallery.hpp"

namespace retcon::test {
namespace {

constexpr double quarter_turn = std::numbers::pi / 2;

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

TEST(Cover, TheGamesOwnMapIsAskedAsItIsNowAndNoCopyIsKept) {
  Gallery gallery;
  bool has_roof = true;
  gallery.adjust = [&](Game<Aim>& game) {
    game.map([&](const Shape& moving, Vec3 path) {
      return has_roof ? cast(moving, path, box({0, 3, 0}, {999, 0.5, 9})) : std::nullopt;
    });
  };
  gallery.run_to(2);
  for (const bool will_have_roof : {false, true}) {
    const Query query = ray_down(gallery.next_frame().target().position);
    has_roof = will_have_roof;
    const Receipt receipt = gallery.judge(query);
    EXPECT_EQ(receipt.verdict, has_roof ? Verdict::blocked : Verdict::hit);
    EXPECT_GT(receipt.rewound_ms, 200);
  }
}

TEST(Cover, AGamesOwnColliderIsAskedAboutNearbyShapesAtTheirRewoundPoses) {
  Gallery gallery;
  gallery.targets = 30;
  std::vector<Shape> asked;
  gallery.adjust = [&](Game<Aim>& game) {
    game.shapes<Target>([](const Target&, Shapes& shapes) {
      shapes.add({RETCON_SHAPE_CUSTOM, 42, {0, 0.125, 0}, no_rotation, {}, 0.25});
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
    EXPECT_EQ(asked[0].kind, RETCON_SHAPE_CUSTOM);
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

}  // namespace
}  // namespace retcon::test
