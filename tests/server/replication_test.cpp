// What reaches a client of the server's state, how exactly, and at what cost.
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>

#include "trial.hpp"

namespace retcon::test {
namespace {

constexpr Rules watched{.preset = Preset::none};

// Holds each T that a client receives against the server's own in that state.
template <class T>
class Mirror {
 public:
  using State = std::map<EntityId, Copy<T>>;

  explicit Mirror(Trial& trial) {
    trial.on_truth = [this](const View& view, Tick tick) { truth[tick] = state_of(view); };
    trial.on_received = [this](MachineId id, const View& view, Tick tick) {
      const State& real = truth[tick];
      for (const Copy<T>& got : copy_all<T>(view)) {
        arrivals[id][got.id].insert(tick);
        const auto found = real.find(got.id);
        if ((found == real.end() || found->second != got) && !std::exchange(failed_, true)) {
          ADD_FAILURE() << "machine " << id << " got entity " << got.id << " wrong in " << tick;
        }
      }
    };
  }

  static State state_of(const View& view) {
    State state;
    for (const Copy<T>& copy : copy_all<T>(view)) state.emplace(copy.id, copy);
    return state;
  }

  // Of the server's entities in the states from `from_tick` on.
  double share_arrived(MachineId id, Tick from_tick) {
    double all = 0;
    double arrived = 0;
    for (auto state = truth.lower_bound(from_tick); state != truth.end(); ++state) {
      for (const auto& entity : state->second) {
        all += 1;
        arrived += arrivals[id][entity.first].contains(state->first) ? 1 : 0;
      }
    }
    return arrived / all;
  }

  std::map<Tick, State> truth;
  std::map<MachineId, std::map<EntityId, std::set<Tick>>> arrivals;

 private:
  bool failed_ = false;
};

enum class Mood : std::uint8_t { calm = 2, wary, angry };

struct Probe {
  bool flag;
  Mood mood;
  std::int8_t small;
  std::uint16_t counter;
  std::int64_t wide;
  std::uint64_t widest;
  std::int64_t ranged;
  float exact_float;
  double exact_double;
  float coarse;
  std::array<double, 3> position;
  float heading;
  std::array<float, 4> rotation;
  EntityId target;
  std::array<std::int16_t, 5> slots;
  std::array<char, 12> name;
  std::array<std::uint8_t, 7> blob;

  bool operator==(const Probe&) const = default;
};

constexpr std::int64_t far = std::int64_t{1} << 52;
constexpr double quarter_degree = std::numbers::pi / 720;

void declare_probes(Game<Pad>& game, Options& /*options*/) {
  game.entity<Probe>(
      "probe", 80, watched, field("flag", &Probe::flag),
      field("mood", &Probe::mood).range(Mood::calm, Mood::angry),
      field("small", &Probe::small).range(-3, 4), field("counter", &Probe::counter),
      field("wide", &Probe::wide), field("widest", &Probe::widest),
      field("ranged", &Probe::ranged).range(-far, far), field("exact_float", &Probe::exact_float),
      field("exact_double", &Probe::exact_double),
      field("coarse", &Probe::coarse).range(-10, 10).precision(0.01),
      field("position", &Probe::position).precision(0.001),
      field("heading", &Probe::heading).angle(), field("rotation", &Probe::rotation).quaternion(),
      field("target", &Probe::target).reference(), field("slots", &Probe::slots).range(-1000, 1000),
      field("name", &Probe::name).text(), field("blob", &Probe::blob).bytes());
}

double spread(Random& random, double reach) { return (2 * random.unit() - 1) * reach; }

// As likely an end of the range as any value within it.
std::int64_t edgy(Random& random, std::int64_t low, std::int64_t high) {
  return random.chance(0.3) ? (random.chance(0.5) ? low : high) : random.between(low, high);
}

std::uint64_t edgy_bits(Random& random) {
  constexpr std::uint64_t top = std::uint64_t{1} << 63;
  return std::array{random.next(), random.next(), top, top - 1, ~std::uint64_t{0}, std::uint64_t{0}}
      [random.between(0, 5)];
}

std::array<float, 4> normalised(std::array<float, 4> q) {
  const float length = std::hypot(std::hypot(q[0], q[1]), std::hypot(q[2], q[3]));
  if (length == 0) return {0, 0, 0, 1};
  for (float& part : q) part /= length;
  return q;
}

void jump(Probe& probe, Random& random, double chance) {
  const auto now = [&] { return random.chance(chance); };
  if (now()) probe.flag = random.chance(0.5);
  if (now()) probe.mood = static_cast<Mood>(random.between(2, 4));
  if (now()) probe.small = static_cast<std::int8_t>(random.between(-3, 4));
  if (now()) probe.counter = static_cast<std::uint16_t>(edgy_bits(random));
  if (now()) probe.wide = static_cast<std::int64_t>(edgy_bits(random));
  if (now()) probe.widest = edgy_bits(random);
  if (now()) probe.ranged = edgy(random, -far, far);
  // One bit of the exponent is cleared, to stay clear of infinity and NaN.
  const std::uint64_t bits = random.next() & ~(std::uint64_t{1} << 52 | 1U << 23);
  if (now()) probe.exact_float = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (now()) probe.exact_double = std::bit_cast<double>(bits);
  if (now()) probe.coarse = static_cast<float>(edgy(random, -100000, 100000)) / 10000;
  for (double& axis : probe.position) axis = now() ? spread(random, 2e6) : axis;
  if (now()) probe.heading = static_cast<float>(spread(random, 20));
  if (now()) {
    for (float& part : probe.rotation) part = static_cast<float>(edgy(random, -1000, 1000));
    if (random.chance(0.3)) probe.rotation[random.between(0, 3)] = 0;
  }
  for (auto& slot : probe.slots) {
    if (now()) slot = static_cast<std::int16_t>(edgy(random, -1000, 1000));
  }
  if (now()) {
    probe.name = {};
    for (auto left = edgy(random, 0, 11); left > 0; --left) {
      probe.name[left - 1] = static_cast<char>(random.between(1, 255));
    }
  }
  for (auto& byte : probe.blob) byte = now() ? static_cast<std::uint8_t>(random.next()) : byte;
}

// Steady motion, which a codec predicts, and which wraps round where a field does.
void drift(Probe& probe) {
  probe.counter += 4099;
  probe.widest += (std::uint64_t{1} << 61) + 5;
  probe.position[0] += 0.0377;
  probe.heading += 0.3F;
  const auto [x, y, z, w] = probe.rotation;
  probe.rotation = {x + 0.1F * w, y + 0.1F * z, z - 0.1F * y, w - 0.1F * x};
}

void stir_probes(World& world, Random& random) {
  if (random.chance(0.7)) {
    const int controller = random.chance(0.3) ? 0 : no_player;
    if (auto probe = world.spawn(Probe{}, controller)) jump(*probe, random, 1);
  }
  EntityId previous = 0;
  for (auto probe : world.each<Probe>()) {
    const std::uint64_t temper = Random(probe.id()).next() % 4;
    if (temper == 1) drift(*probe);
    if (temper >= 2) jump(*probe, random, temper == 2 ? 0.03 : 0.5);
    if (temper != 0 && random.chance(0.05)) probe->target = previous;
    probe->rotation = normalised(probe->rotation);
    previous = probe.id();
    if (random.chance(0.01)) world.despawn(probe.id());
  }
}

double angle_between(const std::array<float, 4>& a, const std::array<float, 4>& b) {
  double dot = 0;
  for (int part = 0; part < 4; ++part) dot += double{a[part]} * b[part];
  double chord = 0;
  for (int part = 0; part < 4; ++part) {
    chord = std::hypot(chord, a[part] - std::copysign(1.0, dot) * b[part]);
  }
  return 4 * std::asin(chord / 2);
}

void expect_within_precision(Probe kept, const Probe& written) {
  ASSERT_NEAR(kept.coarse, written.coarse, 0.005 + 1e-5);
  for (int axis = 0; axis < 3; ++axis) {
    ASSERT_NEAR(kept.position[axis], written.position[axis], 0.0005 + 1e-8);
  }
  ASSERT_LE(std::abs(kept.heading), std::numbers::pi_v<float>);
  ASSERT_NEAR(std::remainder(kept.heading - written.heading, 2 * std::numbers::pi), 0,
              quarter_degree + 1e-5);
  ASSERT_GE(kept.rotation[3], 0);
  ASSERT_LE(angle_between(kept.rotation, written.rotation), quarter_degree + 1e-5);
  kept.coarse = written.coarse;
  kept.position = written.position;
  kept.heading = written.heading;
  kept.rotation = written.rotation;
  ASSERT_TRUE(kept == written) << "an exact field was changed";
}

TEST(Fields, EveryKindArrivesAsTheServerHadItWhateverIsLostDoubledOrReordered) {
  for (std::uint64_t seed = 1; seed <= 6 && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Trial trial(short_match(2, seed % 3 == 0 ? steady_link : bad_link));
    trial.scenario.seed = seed;
    trial.scenario.options.ticks = 180;
    trial.scenario.options.snapshot_every_ticks = seed == 5 ? 3 : 1;
    trial.scenario.incidents = {{1500, Kind::join, 1}};
    trial.adjust = declare_probes;
    Mirror<Probe> mirror(trial);
    Random random(seed);
    std::map<Tick, Mirror<Probe>::State> written;
    trial.on_server = [&](World& world, Step<Pad>& step) {
      stir_probes(world, random);
      written[step.tick() + 1] = Mirror<Probe>::state_of(world);
    };
    trial.finish();
    for (const auto& [tick, state] : written) {
      for (const auto& [id, probe] : state) {
        ASSERT_NO_FATAL_FAILURE(expect_within_precision(mirror.truth[tick].at(id), probe));
      }
    }
    EXPECT_GE(mirror.share_arrived(0, 0), seed % 3 == 0 ? 1 : seed == 5 ? 0.2 : 0.6);
    for (const MachineId id : {0, 1}) {
      trial.expect_agreement(id);
      EXPECT_TRUE(Mirror<Probe>::state_of(trial.match(id).state()) == mirror.truth[180]);
      EXPECT_EQ(trial.stats(id).invalid_packets, 0);
    }
    EXPECT_TRUE(trial.events(server, EventKind::out_of_range).empty());
  }
}

TEST(Fields, EveryKindArrivesAsTheServerHadItUnderABudgetAndAChangingFilter) {
  for (std::uint64_t seed = 1; seed <= 4 && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Trial trial(short_match(2, bad_link));
    trial.scenario.seed = seed;
    trial.scenario.options.ticks = 180;
    trial.scenario.options.client_bytes_per_second = seed % 2 == 0 ? 20000 : 0;
    const auto shown = [](const View& view, int player, Entity<const Probe> probe) {
      const auto tank = view.first<Tank>();
      return Random(probe.id() + player, tank ? tank->age / 7 : 0).chance(0.7);
    };
    trial.adjust = [&](Game<Pad>& game, Options& options) {
      declare_probes(game, options);
      game.visible<Probe>(shown);
    };
    Mirror<Probe> mirror(trial);
    Random random(seed);
    trial.on_server = [&](World& world, Step<Pad>& /*step*/) { stir_probes(world, random); };
    trial.finish();
    const View last = trial.match(server).state();
    for (const MachineId id : {0, 1}) {
      auto expected = mirror.truth[180];
      std::erase_if(expected, [&](const auto& entry) {
        return entry.second.controller != id && !shown(last, id, last.find<Probe>(entry.first));
      });
      EXPECT_TRUE(Mirror<Probe>::state_of(trial.match(id).state()) == expected) << "machine " << id;
      EXPECT_EQ(trial.stats(id).invalid_packets, 0);
    }
  }
}

TEST(Fields, WhatFollowsTheEndOfATextIsClearedAndItsLastByteIsZero) {
  Trial trial(short_match());
  trial.scenario.options.ticks = 30;
  trial.adjust = declare_probes;
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() != 5) return;
    world.spawn(Probe{.mood = Mood::calm, .rotation = {0, 0, 0, 1}, .name = {'a', 0, 'b'}});
    world.spawn(Probe{.mood = Mood::calm, .rotation = {0, 0, 0, 1}})->name.fill('x');
  };
  trial.finish();
  const auto probes = copy_all<Probe>(trial.match(0).state());
  ASSERT_EQ(probes.size(), 2U);
  EXPECT_EQ(probes[0].name, (std::array<char, 12>{'a'}));
  ASSERT_EQ(probes[1].name.back(), 0);
  EXPECT_STREQ(probes[1].name.data(), "xxxxxxxxxxx");
}

TEST(Fields, AValueOutOfRangeOrNanIsMendedAndReportedWithItsEntityAndField) {
  Trial trial(short_match());
  trial.on_server = [](World& world, Step<Pad>& step) {
    auto tank = world.first<Tank>();
    if (step.tick() >= 100 && step.tick() < 190) tank->hp = 150;
    if (step.tick() == 250) tank->x = std::numeric_limits<double>::quiet_NaN();
  };
  trial.finish();
  trial.expect_agreement(0);
  EXPECT_EQ(trial.truth.at(150).tank(0)->hp, 100);
  EXPECT_LE(std::abs(trial.truth.at(251).tank(0)->x), 4096);
  const auto events = trial.events(server, EventKind::out_of_range);
  ASSERT_EQ(events.size(), 3U) << "once a second for each field";
  for (const LoggedEvent& event : events) {
    EXPECT_EQ(event.entity, trial.last_truth().tank(0)->id);
    EXPECT_EQ(event.entity_type, "tank");
    EXPECT_NE(event.message.find(event.field), std::string::npos) << event.message;
  }
  EXPECT_EQ(events[0].field, "hp");
  EXPECT_EQ(events[0].amount, 150);
  EXPECT_EQ(events[2].field, "x");
  EXPECT_TRUE(std::isnan(events[2].amount));
  std::int64_t counted = 0;
  for (const FieldStats& each : trial.match(server).field_stats()) counted += each.out_of_range;
  EXPECT_EQ(counted, 91);
}

struct Hand {
  std::uint64_t cards;  // for its controller alone
  Tick shown;
};

// Player 0 holds a hand, and player 1 from tick 300 on. Returns the bytes sent to others till then.
std::vector<std::uint8_t> deal(std::uint64_t (*cards_in)(Tick)) {
  Trial trial(short_match(2, typical_link));
  trial.scenario.options.spectators = 1;
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.entity<Hand>("hand", 1, watched, field("cards", &Hand::cards).controller_only(),
                      field("shown", &Hand::shown));
  };
  trial.on_server = [&](World& world, Step<Pad>& step) {
    if (step.tick() == 0) world.spawn(Hand{}, 0);
    auto hand = world.first<Hand>();
    *hand = {cards_in(step.tick() + 1), step.tick() + 1};
    if (hand->shown == 300) world.set_controller(hand.id(), 1);
  };
  std::set<Tick> read;
  const auto check = [&](MachineId id, const View& view) {
    for (auto hand : view.each<Hand>()) {
      ASSERT_EQ(hand->cards, hand.controller() == id ? cards_in(hand->shown) : 0)
          << "on machine " << id << " in state " << hand->shown;
      if (hand.controller() == id) read.insert(hand->shown);
    }
  };
  trial.on_received = [&](MachineId id, const View& view, Tick /*tick*/) { check(id, view); };
  trial.on_frame = [&](MachineId id, Match& match) {
    if (id != server) check(id, match.state());
  };
  std::vector<std::uint8_t> overheard;
  trial.loses = [&](MachineId /*from*/, MachineId to, std::span<const std::uint8_t> bytes) {
    if (to > 0 && !trial.truth.contains(300)) {
      overheard.insert(overheard.end(), bytes.begin(), bytes.end());
    }
    return false;
  };
  trial.finish();
  EXPECT_GT(read.size(), 330U);
  for (const MachineId id : {0, 1, 2}) trial.expect_agreement(id);
  return overheard;
}

TEST(Fields, OneForTheControllerLeavesNoTraceOnAnotherClientsWire) {
  const auto with_secret = deal([](Tick tick) { return Random(tick).next(); });
  const auto without = deal([](Tick /*tick*/) { return std::uint64_t{0}; });
  EXPECT_EQ(with_secret.size(), without.size());
  EXPECT_TRUE(with_secret == without);
}

struct Mote {
  std::array<double, 2> position;
  int number;

  bool operator==(const Mote&) const = default;
};

struct Dust {
  int count;
  Rules rules = watched;
  // How far a mote may jump in a tick.
  std::function<double(int number)> reach = [](int /*number*/) { return 1; };
};

void declare_motes(Game<Pad>& game, int capacity, const Rules& rules) {
  game.entity<Mote>("mote", capacity, rules,
                    field("position", &Mote::position).precision(0.001).position(),
                    field("number", &Mote::number));
}

// Motes that jump about at random, so that no codec can make them cheap.
void scatter(Trial& trial, const Dust& dust) {
  trial.adjust = [dust](Game<Pad>& game, Options& /*options*/) {
    declare_motes(game, std::max(dust.count, 1), dust.rules);
  };
  trial.on_server = [dust, random = Random(5)](World& world, Step<Pad>& step) mutable {
    for (int number = 0; step.tick() == 0 && number < dust.count; ++number) {
      world.spawn(Mote{{spread(random, 1000), spread(random, 1000)}, number});
    }
    for (auto mote : world.each<Mote>()) {
      const double reach = dust.reach(mote->number);
      for (double& axis : mote->position) axis += spread(random, reach);
    }
  };
}

constexpr int header_bytes = 28;
constexpr int full_packet_bytes = RETCON_MAX_DATAGRAM_BYTES + header_bytes;

double bytes_sent(const Trial& trial, MachineId to, double from_ms, double for_ms = 1000) {
  double bytes = 0;
  for (const SentPacket& packet : trial.sent) {
    if (packet.to != to || packet.at_ms < from_ms || packet.at_ms >= from_ms + for_ms) continue;
    bytes += static_cast<double>(packet.size) + header_bytes;
  }
  return bytes;
}

Scenario slow_match(int players, const Impairment& link, Tick ticks) {
  Scenario scenario = short_match(players, link);
  scenario.options.tick_rate = 20;
  scenario.options.ticks = ticks;
  return scenario;
}

TEST(Snapshots, AWorldLargerThanAPacketArrivesWholeAndSoDoesALateJoinersFirst) {
  Trial trial(slow_match(2, steady_link, 50));
  trial.scenario.incidents = {{1500, Kind::join, 1}};
  scatter(trial, {.count = 1500});
  Mirror<Mote> mirror(trial);
  trial.finish();
  EXPECT_GT(bytes_sent(trial, 0, 1000, 50), 3 * RETCON_MAX_DATAGRAM_BYTES);
  EXPECT_EQ(mirror.share_arrived(0, 0), 1);
  EXPECT_EQ(mirror.share_arrived(1, trial.events(server, EventKind::joined).at(1).tick + 3), 1);
  trial.expect_agreement(0);
  trial.expect_agreement(1);
}

TEST(Snapshots, EachPacketDecodesWhicheverOthersWereLost) {
  Trial trial(slow_match(1, steady_link, 150));
  scatter(trial, {.count = 700});
  Mirror<Mote> mirror(trial);
  trial.run_through(3);
  Random random(3);
  int delivered = 0;
  int decoded = 0;
  trial.loses = [&](MachineId from, MachineId /*to*/, std::span<const std::uint8_t> /*bytes*/) {
    const Tick tick = trial.truth.rbegin()->first;
    // First no acknowledgement comes back, and later no snapshot gets through.
    if (from != server) return tick > 20 && tick < 90;
    const bool lost = random.chance(0.5) || (tick > 100 && tick < 125);
    if (!lost && tick > 10 && tick < 140) ++delivered;
    return lost;
  };
  trial.on_received = [&, check = trial.on_received](MachineId id, const View& view, Tick tick) {
    check(id, view, tick);
    if (tick > 10 && tick < 140) ++decoded;
  };
  trial.finish();
  EXPECT_GT(delivered, 100);
  EXPECT_EQ(decoded, delivered);
  EXPECT_EQ(trial.stats(0).invalid_packets, 0);
  trial.expect_agreement(0);
}

// Two bytes in each packet may go on saying how many entities it passes over.
constexpr int counting_bytes_per_second = 2 * 20;

TEST(Snapshots, EntitiesAtRestCostNothingAndStillArrive) {
  const auto rate_with = [](int count) {
    Trial trial(slow_match(1, steady_link, 70));
    scatter(trial, {.count = count, .reach = [](int /*number*/) { return 0; }});
    Mirror<Mote> mirror(trial);
    trial.finish();
    EXPECT_EQ(mirror.share_arrived(0, 0), 1);
    return bytes_sent(trial, 0, 2000);
  };
  EXPECT_LE(rate_with(1500), rate_with(1) + counting_bytes_per_second);
}

TEST(Snapshots, ClientsShareWhatIsEncoded) {
  Trial trial(slow_match(12, typical_link, 80));
  scatter(trial, {.count = 200});
  trial.finish();
  const Stats stats = trial.stats(server);
  EXPECT_GE(stats.sent_blocks, 12 * 4 * 79);
  EXPECT_GE(stats.sent_blocks, 4 * stats.encoded_blocks);
  EXPECT_GE(stats.encoded_blocks, 4 * 79);
}

// Motes that swirl about, and come and go. More come later, into blocks that were not in use.
void swirl(Trial& trial, int count, bool filters) {
  trial.adjust = [=](Game<Pad>& game, Options& /*options*/) {
    declare_motes(game, count, watched);
    if (!filters) return;
    game.visible<Mote>([](const View& /*view*/, int player, Entity<const Mote> mote) {
      return (mote->number + player + static_cast<int>(mote->position[0] / 8)) % 3 == 0;
    });
  };
  trial.on_server = [count, random = Random(7)](World& world, Step<Pad>& step) mutable {
    for (int more = step.tick() % 40 == 0 ? count / 2 : 1; more > 0; --more)
      world.spawn(Mote{{spread(random, 50), 0}, static_cast<int>(random.between(0, 999))});
    for (auto mote : world.each<Mote>()) {
      const double angle = static_cast<double>(step.tick() + mote->number) / 10;
      if (mote->number % 5 != 0) mote->position[0] += std::sin(angle);
      if (mote->number % 2 != 0) mote->position[1] += std::cos(angle) / 2;
      if (random.chance(0.004)) world.despawn(mote.id());
    }
  };
}

TEST(Snapshots, ACrowdThatSharesPacketsGetsTheTruthWhateverEachHasLost) {
  for (const int count : {100, 700}) {
    SCOPED_TRACE(count);
    Trial trial(slow_match(9, {.rtt_ms = 100, .jitter_ms = 30, .loss = 0.1}, 60));
    swirl(trial, count, false);
    Mirror<Mote> mirror(trial);
    trial.finish();
    for (MachineId id = 0; id < 9; ++id) {
      EXPECT_GT(mirror.share_arrived(id, 10), 0.7) << id;
      EXPECT_EQ(trial.stats(id).invalid_packets, 0) << id;
    }
    EXPECT_GT(trial.stats(server).sent_blocks, 2 * trial.stats(server).encoded_blocks);
  }
}

TEST(Snapshots, ACrowdThatSeesDifferentThingsGetsTheTruthWhateverEachHasLost) {
  Trial trial(slow_match(9, {.rtt_ms = 100, .jitter_ms = 30, .loss = 0.1}, 60));
  swirl(trial, 200, true);
  Mirror<Mote> mirror(trial);
  trial.finish();
  for (MachineId id = 0; id < 9; ++id) {
    EXPECT_NEAR(mirror.share_arrived(id, 10), 0.3, 0.07) << id;
    EXPECT_EQ(trial.stats(id).invalid_packets, 0) << id;
  }
}

template <class Real>
struct Top {
  std::array<Real, 3> position;
  std::array<Real, 4> rotation;
};

// Neighbours are rounded several at a time, and one between free slots by itself.
template <class Real>
void expect_the_same_rounding_alone() {
  using Spinner = Top<Real>;
  constexpr int count = 16;
  Trial trial(slow_match(1, perfect_link, 100));
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.entity<Spinner>("top", 3 * count, watched,
                         field("position", &Spinner::position).range(-50, 50).precision(0.001),
                         field("rotation", &Spinner::rotation).quaternion());
  };
  std::vector<EntityId> ids;
  trial.on_server = [&, random = Random(3)](World& world, Step<Pad>& step) mutable {
    while (ids.size() < 3 * count) ids.push_back(world.spawn(Spinner{}).id());
    for (int i = 0; i < count; ++i) {
      if (step.tick() == 0) world.despawn(ids[count + 2 * i]);
      Spinner top;
      for (Real& axis : top.position) axis = static_cast<Real>(spread(random, 52));
      for (Real& part : top.rotation) part = static_cast<Real>(spread(random, 1));
      if (random.chance(0.2)) top.rotation[random.between(0, 3)] = random.chance(0.5) ? -0.0F : 0;
      *world.find<Spinner>(ids[i]) = *world.find<Spinner>(ids[count + 2 * i + 1]) = top;
    }
  };
  int compared = 0;
  const auto compare = [&](const View& view, Tick tick) {
    for (int i = 0; tick > 0 && i < count; ++i, ++compared) {
      const Spinner among = *view.find<Spinner>(ids[i]);
      const Spinner alone = *view.find<Spinner>(ids[count + 2 * i + 1]);
      using Bytes = std::array<std::uint8_t, sizeof(Spinner)>;
      ASSERT_EQ(std::bit_cast<Bytes>(among), std::bit_cast<Bytes>(alone)) << i << " in " << tick;
    }
  };
  trial.on_truth = compare;
  trial.on_received = [&](MachineId /*id*/, const View& view, Tick tick) { compare(view, tick); };
  trial.finish();
  EXPECT_GE(compared, 2 * 100 * count);
}

TEST(Fields, AreRoundedTheSameWhateverTheirNeighbours) {
  expect_the_same_rounding_alone<float>();
  expect_the_same_rounding_alone<double>();
}

std::set<int> numbers_in(const View& view) {
  std::set<int> numbers;
  for (auto mote : view.each<Mote>()) numbers.insert(mote->number);
  return numbers;
}

// Motes that every machine spawns in its setup, numbered in order.
void place_motes(Game<Pad>& game, const std::vector<std::array<double, 2>>& positions) {
  game.setup([positions](World& world, int /*players*/) {
    int number = 0;
    for (const auto& position : positions) world.spawn(Mote{position, number++});
  });
}

TEST(Interest, AClientKnowsWhatIsNearItsTankAsItDrives) {
  Trial trial(short_match(2, typical_link));
  trial.script = [](int player, Tick /*tick*/) {
    return Pad{static_cast<std::int8_t>(player == 0 ? 2 : -2), false};
  };
  std::vector<std::array<double, 2>> positions;
  Random random(9);
  positions.reserve(200);
  for (int i = 0; i < 200; ++i) positions.push_back({spread(random, 100), spread(random, 20)});
  trial.adjust = [&](Game<Pad>& game, Options& /*options*/) {
    declare_motes(game, 200, {.preset = Preset::none, .visible_within = 10});
    place_motes(game, positions);
  };
  std::set<int> ever_seen;
  trial.on_frame = [&](MachineId id, Match& match) {
    const Tick tick = match.stats().confirmed_tick + 1;
    if (id == server || tick < 30 || tick % 5 != 0) return;
    const std::set<int> known = numbers_in(match.state());
    ever_seen.insert(known.begin(), known.end());
    for (int number = 0; number < 200; ++number) {
      const auto [x, y] = positions[number];
      const double distance = std::hypot(x - trial.truth.at(tick).tank(id)->x, y);
      // Between these, an entity may linger so that it does not flicker.
      if (distance < 9.99 || distance > 15) {
        ASSERT_EQ(known.contains(number), distance < 10) << distance << " away in state " << tick;
      }
    }
  };
  trial.finish();
  EXPECT_GT(ever_seen.size(), 80U);
}

TEST(Interest, AnEntityInTwoAreasStaysWhenItLeavesOne) {
  Trial trial(short_match());
  trial.switches.props = 1;
  trial.script = [](int /*player*/, Tick /*tick*/) { return Pad{}; };
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    declare_motes(game, 1, {.preset = Preset::none, .visible_within = 10});
  };
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 0) world.spawn(Mote{{5, 0}, 0});
    if (step.tick() == 0) world.set_controller(world.first<Prop>().id(), 0);
    if (step.tick() == 100) world.first<Tank>()->x = -100;
    if (step.tick() == 200) world.first<Prop>()->x = 100;
    if (step.tick() == 300) world.first<Tank>()->x = 0;
  };
  Mirror<Mote> mirror(trial);
  trial.on_frame = [](MachineId id, Match& match) {
    const Tick tick = match.stats().confirmed_tick + 1;
    if (id == server || tick < 5) return;
    ASSERT_EQ(numbers_in(match.state()).size(), tick > 200 && tick <= 300 ? 0U : 1U) << tick;
  };
  trial.finish();
  EXPECT_EQ(mirror.arrivals[0].size(), 1U) << "it came back with another id";
}

TEST(Interest, TheGamesFilterDecidesButAClientKnowsWhatItControls) {
  Trial trial(short_match(2, typical_link));
  trial.scenario.options.spectators = 1;
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    declare_motes(game, 6, watched);
    place_motes(game, std::vector<std::array<double, 2>>(6));
    game.visible<Mote>([](const View& view, int player, Entity<const Mote> mote) {
      const auto tank = view.first<Tank>();
      const int turn = tank && tank->age > 200 ? 1 : 0;
      return (mote->number + turn) % 3 == player + 1;
    });
  };
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 0) world.set_controller(world.first<Mote>().id(), 0);
  };
  Mirror<Mote> mirror(trial);
  trial.run_through(190);
  EXPECT_EQ(numbers_in(trial.match(0).state()), (std::set{0, 1, 4}));
  EXPECT_EQ(numbers_in(trial.match(1).state()), (std::set{2, 5}));
  EXPECT_EQ(numbers_in(trial.match(2).state()), (std::set{0, 3}));
  EXPECT_EQ(mirror.arrivals[1].size(), 2U);
  trial.finish();
  EXPECT_EQ(numbers_in(trial.match(0).state()), (std::set{0, 3}));
  EXPECT_EQ(numbers_in(trial.match(1).state()), (std::set{1, 4}));
  EXPECT_EQ(numbers_in(trial.match(2).state()), (std::set{2, 5}));
}

TEST(Interest, WhatAClientCannotSeeCostsItNothing) {
  const auto rate_with = [](int count) {
    Trial trial(slow_match(1, steady_link, 70));
    scatter(trial, {.count = count, .rules = {.preset = Preset::none, .visible_within = 0.5}});
    trial.finish();
    return bytes_sent(trial, 0, 2000);
  };
  EXPECT_LE(rate_with(1000), rate_with(1) + counting_bytes_per_second);
}

TEST(Budget, IsKeptAndUsedAndCanBeChangedForOneClient) {
  Trial trial(slow_match(2, typical_link, 160));
  trial.scenario.options.client_bytes_per_second = 10000;
  scatter(trial, {.count = 500});
  trial.sim().run_until(4000);
  ASSERT_TRUE(trial.match(server).set_budget(1, 4000));
  EXPECT_FALSE(trial.match(server).set_budget(1, -1));
  trial.finish();
  for (const MachineId id : {0, 1}) {
    for (const double from_ms : {1000, 2000, 3000, 5000, 6000, 7000}) {
      const double budget = id == 1 && from_ms > 4000 ? 4000 : 10000;
      EXPECT_LE(bytes_sent(trial, id, from_ms), budget + full_packet_bytes) << from_ms;
      EXPECT_GE(bytes_sent(trial, id, from_ms), budget * 0.7) << from_ms;
    }
    trial.expect_agreement(id);
    trial.expect_true_predictions(60, id, id);
  }
  EXPECT_LE(bytes_sent(trial, 0, 1000, 7000), 7 * 10000 + full_packet_bytes);
}

TEST(Budget, ThatWasSetForOneClientIsNotLeftToTheNextInItsSeat) {
  Trial trial(slow_match(1, steady_link, 100));
  trial.scenario.options.client_bytes_per_second = 10000;
  trial.scenario.incidents = {{1500, Kind::leave, 0}, {2000, Kind::rejoin, 0}};
  scatter(trial, {.count = 500});
  trial.sim().run_until(1000);
  ASSERT_TRUE(trial.match(server).set_budget(0, 2000));
  trial.finish();
  EXPECT_GE(bytes_sent(trial, 0, 3500), 10000 * 0.7);
}

// How many times as often the wild motes are sent as the calm ones, none of which may starve.
double favour_shown(bool (*wild)(int number)) {
  Trial trial(slow_match(1, steady_link, 240));
  trial.scenario.options.client_bytes_per_second = 6000;
  scatter(trial, {.count = 384, .reach = [&](int number) { return wild(number) ? 5 : 0.01; }});
  Mirror<Mote> mirror(trial);
  trial.finish();
  std::array<double, 2> arrivals{};
  std::array<double, 2> motes{};
  for (const auto& [id, mote] : mirror.truth[1]) {
    Tick last = 0;
    for (const Tick tick : mirror.arrivals[0][id]) {
      if (tick - std::exchange(last, tick) > 100) {
        ADD_FAILURE() << "mote " << mote.number << " waited over 5 s for state " << tick;
        return 0;
      }
      arrivals[wild(mote.number)] += 1;
    }
    motes[wild(mote.number)] += 1;
  }
  return arrivals[1] / motes[1] / (arrivals[0] / motes[0]);
}

TEST(Budget, GoesFirstToWhatIsMostWrongAndStarvesNothing) {
  EXPECT_GT(favour_shown([](int number) { return number >= 320; }), 3);
  EXPECT_GT(favour_shown([](int number) { return number % 6 == 0; }), 3);
}

struct Spark {
  double height;
};

double sparks_per_mote(double priority) {
  Trial trial(slow_match(1, steady_link, 160));
  trial.scenario.options.client_bytes_per_second = 4000;
  scatter(trial, {.count = 200});
  trial.adjust = [priority, declare = trial.adjust](Game<Pad>& game, Options& options) {
    declare(game, options);
    game.entity<Spark>("spark", 200, Rules{.preset = Preset::none, .priority = priority},
                       field("height", &Spark::height).precision(0.001));
  };
  Random random(2);
  trial.on_server = [&, stir = trial.on_server](World& world, Step<Pad>& step) {
    stir(world, step);
    while (world.spawn(Spark{})) {
    }
    for (auto spark : world.each<Spark>()) spark->height += spread(random, 1);
  };
  std::size_t motes = 0;
  std::size_t sparks = 0;
  trial.on_received = [&](MachineId /*id*/, const View& view, Tick /*tick*/) {
    motes += copy_all<Mote>(view).size();
    sparks += copy_all<Spark>(view).size();
  };
  trial.finish();
  return static_cast<double>(sparks) / static_cast<double>(motes);
}

TEST(Budget, ATypesPriorityScalesItsErrors) {
  EXPECT_GT(sparks_per_mote(20), 2 * sparks_per_mote(1));
}

}  // namespace
}  // namespace retcon::test
