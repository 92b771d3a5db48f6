// A server shares its work between clients. Each must still decode what the server had, and only
// what is its to see.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "retcon/random.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::test::crowd {
namespace {

struct Stick {
  std::int8_t lean;
};

struct Walker {
  std::array<float, 2> position;
  std::array<float, 4> rotation;
  float heading;
  std::uint32_t counter;  // its residues take all 32 bits
  std::uint8_t team;
  std::uint16_t purse;  // secret, if anything is hidden

  bool operator==(const Walker&) const = default;
};

struct Plan {
  const char* name;
  int walkers;
  bool hides = false;
  int bytes_per_second = 0;
  double server_frame_rate = 0;
};

constexpr int players = 10;
constexpr int teams = 4;
constexpr double sight = 40;
// These clients lose only the packets that the test picks.
constexpr std::array<MachineId, 3> tapped{7, 8, 9};
constexpr Tick steady_from = 30;
constexpr Tick steady_until = 170;

bool may_see(int player, const Walker& walker) { return walker.team != (player + 1) % teams; }

// Most go smoothly, some rest, and now and then one jumps, changes team or is replaced.
void walk(World& world, Tick tick, std::uint64_t seed) {
  Random random(seed * 100000 + tick);
  for (int index = 0; auto walker : world.each<Walker>()) {
    if (++index % 7 == 0) continue;
    const double turn = 0.01 * static_cast<double>(tick * (1 + index % 5)) + index;
    const auto cosine = static_cast<float>(std::cos(turn));
    const auto sine = static_cast<float>(std::sin(turn));
    walker->position = {walker->position[0] + cosine / 4, walker->position[1] + sine / 4};
    walker->rotation = {0, sine, 0, cosine};
    walker->heading = static_cast<float>(3 * turn);
    walker->counter += index % 3 == 0 ? 0x7FFFFFF0U : 0x01234567U * index;
    walker->purse = static_cast<std::uint16_t>(random.between(1, 999));
    if (random.chance(0.01)) walker->counter *= 0x9E3779B9U;
    if (random.chance(0.01)) walker->team = static_cast<std::uint8_t>(random.between(0, teams - 1));
    if (random.chance(0.004) && walker.controller() == no_player) world.despawn(walker.id());
  }
  if (random.chance(0.3)) world.spawn(Walker{.position = {5, 5}});
}

class Room {
 public:
  Room(const Plan& plan, std::uint64_t seed) : plan_(plan), seed_(seed) {}

  Result<Match> create_match(const Options& options) {
    const MachineId id = options.machine;
    Game<Stick> game("crowd");
    game.input(field("lean", &Stick::lean));
    const auto purse = field("purse", &Walker::purse).range(0, 999);
    game.entity<Walker>(
        "walker", plan_.walkers + 40,
        Rules{.preset = Preset::observer, .visible_within = plan_.hides ? sight : 0},
        field("position", &Walker::position).range(-500, 500).precision(0.001).position(),
        field("rotation", &Walker::rotation).quaternion(),
        field("heading", &Walker::heading).angle(), field("counter", &Walker::counter),
        field("team", &Walker::team).range(0, teams - 1),
        plan_.hides ? decltype(purse)(purse).controller_only() : purse);
    if (plan_.hides) {
      game.visible<Walker>([](const View&, int player, Entity<const Walker> walker) {
        return may_see(player, *walker);
      });
    }
    game.sample([](int player, Tick tick) {
      return Stick{static_cast<std::int8_t>(tick / (1 + player) % 3)};
    });
    game.step([this, id](World& world, Step<Stick>& step) {
      if (id == server) run_step(world, step);
    });
    game.confirmed([this](const View& view, const Step<Stick>& step, std::uint64_t /*hash*/) {
      for (const auto walker : view.each<Walker>())
        truth_[step.tick() + 1][walker.id()] = {*walker, walker.controller()};
    });
    game.received([this, id](const View& view, Tick tick) { check(id, view, tick); });
    return Match::create(game, options);
  }

  bool has_all(MachineId id, Tick tick) { return arrivals[id][tick] == truth_[tick].size(); }

  std::map<MachineId, std::map<Tick, std::size_t>> arrivals;
  int own_secrets = 0;

 private:
  void run_step(World& world, const Step<Stick>& step) const {
    for (int index = 0; step.tick() == 0 && index < plan_.walkers; ++index) {
      world.spawn(Walker{
          .position = {static_cast<float>(index * 37 % 70), static_cast<float>(index * 11 % 50)}});
    }
    for (int player = 0; player < players; ++player) {
      if (step.left(player)) world.despawn(world.controlled_by<Walker>(player).id());
      if (step.joined(player))
        world.spawn(Walker{.position = {static_cast<float>(7 * player), 20}}, player);
    }
    walk(world, step.tick(), seed_);
  }

  void check(MachineId id, const View& view, Tick tick) {
    const int player = id < players ? id : no_player;
    for (const auto got : view.each<Walker>()) {
      if (testing::Test::HasFailure()) return;
      ASSERT_TRUE(truth_[tick].contains(got.id())) << "machine " << id << ", state " << tick;
      auto [real, controller] = truth_[tick][got.id()];
      const bool is_own = player != no_player && controller == player;
      // A secret may come in another packet than its entity.
      if (plan_.hides && (!is_own || got->purse == 0)) real.purse = 0;
      ASSERT_TRUE(*got == real) << "machine " << id << ", state " << tick << ", " << got.id();
      ASSERT_TRUE(!plan_.hides || is_own || may_see(player, real));
      ++arrivals[id][tick];
      own_secrets += is_own && got->purse != 0 ? 1 : 0;
    }
  }

  Plan plan_;
  std::uint64_t seed_;
  std::map<Tick, std::map<EntityId, std::pair<Walker, int>>> truth_;
};

testkit::Scenario rough_match(const Plan& plan, std::uint64_t seed) {
  using Kind = testkit::Incident::Kind;
  testkit::Scenario scenario{.seed = seed, .link = {.rtt_ms = 100, .jitter_ms = 20, .loss = 0.08}};
  scenario.options.mode = Mode::server;
  scenario.options.players = players;
  scenario.options.spectators = 1;
  scenario.options.ticks = 200;
  scenario.options.client_bytes_per_second = plan.bytes_per_second;
  scenario.machines = {{.id = server, .frame_rate = plan.server_frame_rate}};
  scenario.overrides = {{server, 0, {.rtt_ms = 10}},
                        {server, 1, {.rtt_ms = 500, .jitter_ms = 60, .loss = 0.2}}};
  for (const MachineId id : tapped) scenario.overrides.push_back({server, id, {.rtt_ms = 100}});
  scenario.incidents = {{900, Kind::join, 2},
                        {1500, Kind::leave, 3},
                        {2200, Kind::rejoin, 3},
                        {1400, Kind::cut, 4, server},
                        {2600, Kind::heal, 4, server},
                        {.at_ms = 1800, .kind = Kind::freeze, .machine = 5, .for_ms = 400}};
  return scenario;
}

// Messages put other packets between a client's snapshots, and a budget that is now and then tight
// leaves it with baselines that are its own.
void disturb(Match& host) {
  static constexpr std::array<std::byte, 900> message{};
  const Tick tick = host.stats().tick;
  if (tick < steady_from || tick > steady_until) return;
  if (tick % 3 == 0) {
    EXPECT_TRUE(host.send(tapped[0], message, Delivery::unreliable));
  }
  EXPECT_TRUE(host.set_budget(6, tick % 50 < 20 ? 4000 : 40000));
}

void expect_true_arrivals(const Plan& plan, std::uint64_t seed) {
  SCOPED_TRACE(testing::Message() << plan.name << ", seed " << seed);
  Room room(plan, seed);
  auto simulator = testkit::Simulator::create(
      rough_match(plan, seed), [&](const Options& options) { return room.create_match(options); });
  ASSERT_TRUE(simulator) << simulator.error().message;
  Match& host = *simulator->match(server);
  Tick sent_before = 0;
  simulator->before_update([&](MachineId id, Match& /*match*/) {
    if (id != server) return;
    sent_before = host.stats().tick;
    disturb(host);
  });
  std::set<std::pair<MachineId, Tick>> spoilt;
  Random random(seed);
  simulator->filter([&](MachineId /*from*/, MachineId to, std::span<const std::uint8_t>) {
    if (std::ranges::count(tapped, to) == 0 || !random.chance(0.06)) return true;
    for (Tick tick = sent_before + 1; tick <= host.stats().tick; ++tick) spoilt.emplace(to, tick);
    return false;
  });
  const testkit::Report report = simulator->run();
  EXPECT_TRUE(report.ok) << report.problem;
  for (MachineId id = 0; id <= players; ++id)
    EXPECT_GT(room.arrivals[id].size(), 20U) << "machine " << id;
  EXPECT_GT(room.own_secrets, 100);
  if (plan.hides) return;

  EXPECT_GT(2 * host.stats().sent_blocks, 3 * host.stats().encoded_blocks) << "little was shared";
  // A client passes over a block whose baseline it lacks, so only this shows that none was sent.
  for (const MachineId id : tapped) {
    for (Tick tick = steady_from; tick < steady_until; ++tick) {
      ASSERT_TRUE(spoilt.contains({id, tick}) || room.has_all(id, tick))
          << "machine " << id << ", state " << tick;
    }
  }
}

TEST(Crowd, WhoSeeEverythingEachDecodeWhatTheServerHad) {
  expect_true_arrivals({.name = "one packet", .walkers = 40}, 1);
  expect_true_arrivals({.name = "several", .walkers = 200, .server_frame_rate = 25}, 2);
}

TEST(Crowd, WhoSeeDifferentThingsEachDecodeTheirOwnAndNoMore) {
  expect_true_arrivals({"no budget", 100, true, 0, 20}, 3);
  expect_true_arrivals({"a budget", 100, true, 15000}, 4);
}

struct Floats {
  std::array<float, 2> ranged;
  float coarse;  // its grid is finer than a float far from zero
  double wide;
  std::array<float, 4> rotation;
  std::array<double, 4> fine_rotation;
};

Floats awkward_floats(Random& random) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr std::array edges{
      0.0,   -0.0, 0.0625, -0.0625,  100.0,     -100.0,
      1e-40, 1e30, 3e6,    infinity, -infinity, std::numeric_limits<double>::quiet_NaN()};
  const auto real = [&](double reach) {
    if (random.chance(0.08)) return edges[random.between(0, std::ssize(edges) - 1)];
    return reach * static_cast<double>(random.between(-1600000, 1600000)) / 1600000;
  };
  const auto single = [&](double reach) { return static_cast<float>(real(reach)); };
  return {{single(101), single(1)},
          single(2e6),
          real(2.2e6),
          {single(1), single(1), single(1), single(random.chance(0.5) ? 1 : 0.001)},
          {real(1), real(1), real(1), real(1)}};
}

// Neighbours are rounded together, in vectors, and a client rounds what it predicts one by one.
TEST(Rounding, IsTheSameForAnEntityWithNeighboursAsForOneWithout) {
  struct Lone : Floats {};
  Game<Stick> game("rounding");
  game.input(field("lean", &Stick::lean));
  const auto declare = [&]<class T>(const char* name, int capacity) {
    const auto of = []<class Value>(Value Floats::*member) -> Value T::* { return member; };
    game.entity<T>(name, capacity, Rules{.preset = Preset::none},
                   field("ranged", of(&Floats::ranged)).range(-100, 100).precision(0.125),
                   field("coarse", of(&Floats::coarse)).precision(0.001),
                   field("wide", of(&Floats::wide)).range(-1e6, 3e6).precision(0.001),
                   field("rotation", of(&Floats::rotation)).quaternion(),
                   field("fine", of(&Floats::fine_rotation)).quaternion().precision(1e-5));
  };
  declare.operator()<Floats>("pair", 2);
  declare.operator()<Lone>("lone", 1);
  game.setup([](World& world, int /*players*/) {
    world.spawn(Floats{});
    world.spawn(Floats{});
    world.spawn(Lone{});
  });
  game.step([](World& world, Step<Stick>& step) {
    Random random(step.tick());
    const Floats values = awkward_floats(random);
    for (auto twin : world.each<Floats>()) *twin = values;
    *world.first<Lone>() = {values};
  });
  int compared = 0;
  const auto compare = [&](const View& view) {
    for (const auto twin : view.each<Floats>()) {
      const Floats& lone = *view.first<Lone>();
      EXPECT_TRUE(twin->ranged == lone.ranged && twin->coarse == lone.coarse &&
                  twin->wide == lone.wide && twin->rotation == lone.rotation &&
                  twin->fine_rotation == lone.fine_rotation);
      ++compared;
    }
  };
  game.confirmed([&](const View& view, const Step<Stick>&, std::uint64_t) { compare(view); });
  game.received([&](const View& view, Tick /*tick*/) { compare(view); });
  auto simulator = testkit::Simulator::create(
      {.options = {.mode = Mode::server, .players = 1, .ticks = 2000}}, game);
  ASSERT_TRUE(simulator) << simulator.error().message;
  EXPECT_TRUE(simulator->run().ok);
  EXPECT_GT(compared, 7000);
}

}  // namespace
}  // namespace retcon::test::crowd
