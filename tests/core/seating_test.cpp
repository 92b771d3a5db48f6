// What spares a game its usual loops: seats, vehicles, victims and vectors of its own.
#include "trial.hpp"

namespace retcon::test::seating {

struct Flat {
  float x, y;
};
struct Padded {
  float x, y, spare;
};
struct Backwards {
  float y, x;
};
struct ScalarFirst {
  float w, x, y, z;
};
struct Mixed {
  float x;
  std::int32_t y;
};
static_assert(FieldShape<Flat>::count == 2 && FieldShape<Vec3>::count == 3);
static_assert(FieldShape<Quat>::count == 4 && FieldShape<std::array<Flat, 3>>::count == 6);
// These are left for the game to describe.
static_assert(FieldShape<Padded>::count == 1 && FieldShape<Backwards>::count == 1);
static_assert(FieldShape<ScalarFirst>::count == 1 && FieldShape<Mixed>::count == 1);

struct Stick {
  Flat tilt;
};
struct Walker {
  Flat position;
  bool shielded;
};
struct Cart {
  Flat tilt;
};

Game<Stick> street() {
  Game<Stick> game("street");
  game.input(field("tilt", &Stick::tilt).axis());
  game.entity<Walker>("walker", 3, {.hit_radius = 1},
                      field("position", &Walker::position).position(),
                      field("shielded", &Walker::shielded).shield());
  game.entity<Cart>("cart", 3, field("tilt", &Cart::tilt));
  game.setup([](World& world, int players) {
    for (int player = 0; player < players; ++player) world.spawn(Cart{}, player);
  });
  game.sample([](int /*player*/, Tick /*tick*/) { return Stick{{-7, 0.5F}}; });
  game.step([](World& world, Step<Stick>& step) {
    step.seat(world, [](int player) { return Walker{{10.0F * float(player), 0}, player == 2}; });
    step.vacate<Cart>(world);
    for (auto cart : world.each<Cart>()) cart->tilt = step.input(cart).tilt;
  });
  return game;
}

template <class T>
std::vector<int> controllers(const View& view) {
  std::vector<int> found;
  for (auto entity : view.each<T>()) found.push_back(entity.controller());
  return found;
}

TEST(Seats, FollowThePlayersInEveryModeAndAVehicleIsLeftToNobody) {
  for (const Mode mode : {Mode::peers, Mode::server}) {
    Scenario scenario = short_match(3, typical_link, mode);
    scenario.options.state_transfer = true;
    scenario.incidents = {{.at_ms = 2000, .kind = Kind::leave, .machine = 1},
                          {.at_ms = 4000, .kind = Kind::rejoin, .machine = 1}};
    Simulator sim = Simulator::create(scenario, street()).value();
    const auto state = [&] { return sim.match(0)->state(); };
    sim.run_until(1900);
    EXPECT_THAT(controllers<Walker>(state()), testing::UnorderedElementsAre(0, 1, 2));
    sim.run_until(3900);
    EXPECT_THAT(controllers<Walker>(state()), testing::UnorderedElementsAre(0, 2));
    EXPECT_TRUE(sim.run().ok);
    EXPECT_THAT(controllers<Walker>(state()), testing::UnorderedElementsAre(0, 1, 2));
    EXPECT_THAT(controllers<Cart>(state()), testing::ElementsAre(0, no_player, 2));
    EXPECT_EQ(state().controlled_by<Cart>(no_player)->tilt.x, 0);
    EXPECT_EQ(state().controlled_by<Cart>(2)->tilt.x, -1);
    EXPECT_NEAR(state().controlled_by<Cart>(2)->tilt.y, 0.5, 0.51 / 127);
  }
}

TEST(Vehicle, NeitherJumpsNorStopsAsItsDriverGetsInAndOut) {
  constexpr float stride = 0.25;
  Game<Stick> game("road");
  game.input(field("tilt", &Stick::tilt));
  game.entity<Walker>("car", 1, field("position", &Walker::position).position());
  game.setup([](World& world) { world.spawn(Walker{}); });
  game.step([](World& world, Step<Stick>& step) {
    const auto car = world.first<Walker>();
    car->position.x += stride;
    if (step.tick() % 200 == 0) world.set_controller(car, step.tick() == 200 ? 0 : no_player);
  });
  for (const double rtt_ms : {100, 300}) {
    Simulator sim = Simulator::create(short_match(1, {rtt_ms}, Mode::server), game).value();
    sim.run_until(2500);
    Match& client = *sim.match(0);
    double last_x = client.view().first<Walker>()->position.x;
    std::map<Source, int> settled_frames;
    sim.after_update([&](MachineId machine, Match& /*match*/) {
      if (machine == server) return;
      const auto car = client.view().first<Walker>();
      const double moved = car->position.x - std::exchange(last_x, car->position.x);
      EXPECT_TRUE(moved > stride / 8 && moved < 2 * stride) << moved << " at " << sim.now_ms();
      const Appearance look = client.appearance(car.id()).value();
      EXPECT_TRUE(look.motion.valid);
      if (!look.fading) ++settled_frames[look.source];
    });
    sim.run_until(9500);
    EXPECT_GT(settled_frames[Source::simulated], 120);
    const ViewTime time = client.view_time<Walker>();
    EXPECT_NEAR(last_x, stride * (static_cast<double>(time.tick) + time.fraction), 1e-3);
  }
}

TEST(Victim, IsOnlyWhatWasHitAndNotWhatBlocked) {
  Simulator sim = Simulator::create(short_match(3), street()).value();
  sim.run_until(2000);
  const View view = sim.match(0)->state();
  const auto shot_at = [&](double x) { return view.now().cast(ray({x, 5, 0}, {0, -9, 0})); };
  EXPECT_EQ(view.victim<Walker>(shot_at(10)).controller(), 1);
  EXPECT_FALSE(view.victim<Cart>(shot_at(10)));
  EXPECT_FALSE(view.victim<Walker>(shot_at(5)));
  EXPECT_TRUE(view.find<Walker>(shot_at(20).entity));
  EXPECT_FALSE(view.victim<Walker>(shot_at(20)));
}

}  // namespace retcon::test::seating
