// Packets with a valid tag and any contents, as a cheating client or a broken server would send.

#include <cstdlib>

#include "../forgery.hpp"
#include "trial.hpp"

namespace retcon::test {
namespace {

// Listens to one direction of a link, and can put other bodies in the place of its packets.
class Forger {
 public:
  // Gets the body of each packet after its number, and may change it.
  std::function<void(Octets&)> change;

  Forger(Trial& trial, MachineId from, MachineId to) : trial_(trial), from_(from), to_(to) {
    trial.loses = [this](MachineId sender, MachineId receiver, auto bytes) {
      if (tagger_.overhear(sender, receiver, bytes) || sender != from_ || receiver != to_)
        return false;
      number_ = number_of(bytes);
      Octets body = body_of(bytes);
      if (change) change(body);
      send(body, number_);
      return true;
    };
  }

  // As the packet that many after the last.
  void add(const Octets& body, int after) { send(body, number_ + after); }

 private:
  void send(const Octets& body, std::uint64_t number) {
    EXPECT_TRUE(trial_.sim().inject(from_, to_, tagger_.packet(from_, to_, number, body)));
  }

  Trial& trial_;
  MachineId from_;
  MachineId to_;
  std::uint64_t number_ = 0;
  Tagger tagger_;
};

// Keeps the first byte most of the time, as a farewell there would end the test early.
void mangle(Octets& body, Random& random) {
  const std::size_t kept = random.chance(0.99) ? 1 : 0;
  if (random.chance(0.2))
    body.resize(random.between(1, random.chance(0.2) ? 1160 : 80), random.chance(0.5) ? 0xFF : 0);
  const auto last = static_cast<std::int64_t>(body.size()) - 1;
  if (body.size() <= kept) return;
  for (std::int64_t flips = random.between(0, random.chance(0.2) ? 200 : 3); flips > 0; --flips) {
    body[random.between(static_cast<std::int64_t>(kept), last)] ^=
        static_cast<std::uint8_t>(1 << random.between(0, 7));
  }
  if (kept > 0 && random.chance(0.2))
    body[0] ^= static_cast<std::uint8_t>(2 << random.between(0, 6));
}

Trial busy_match(std::uint64_t seed) {
  Trial trial(short_match(2));
  trial.scenario.seed = seed;
  trial.scenario.options.timeout_ms = 1000;
  trial.switches = {.has_ball = true, .has_shells = true, .props = 2};
  trial.script = [](int player, Tick tick) {
    return Pad{bot_input(player, tick).throttle, player == 1 && tick % 7 == 0};
  };
  // Player 1 holds the first prop. The second is nobody's.
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 10) world.delegate(world.first<Prop>().id(), 1);
  };
  return trial;
}

void exchange_messages(MachineId id, Match& match) {
  const std::vector<std::byte> message(match.stats().tick % 150);
  for (const Delivery delivery : {Delivery::reliable, Delivery::unreliable}) {
    static_cast<void>(match.send(id == server ? 1 : server, message, delivery));
  }
  while (const auto taken = match.next_message()) EXPECT_LE(taken->data.size(), 16384U);
}

std::uint64_t seeds() {
  const char* wanted = std::getenv("RETCON_HOSTILE_SEEDS");
  return wanted != nullptr ? std::stoull(wanted) : 6;
}

// A client's packet with no parts, receipts or messages.
Bits plain_packet() { return Bits().put(0, 3); }

TEST(HostileClient, ChangesNothingButItsOwnWhateverItSends) {
  for (std::uint64_t seed = 1; seed <= seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Trial trial = busy_match(seed);
    trial.on_frame = exchange_messages;
    Forger forger(trial, 1, server);
    trial.run_through(30);
    const std::int64_t memory_bytes = trial.stats(server).memory_bytes;
    Random random(seed);
    forger.change = [&](Octets& body) { mangle(body, random); };
    trial.sim().run();

    EXPECT_GT(trial.stats(server).invalid_packets, 0);
    EXPECT_EQ(trial.stats(server).memory_bytes, memory_bytes);
    EXPECT_EQ(trial.ending(server), Ending::finished);
    EXPECT_EQ(trial.replaced_inputs(0, settled_tick), 0);
    trial.expect_agreement(0);
    trial.expect_true_predictions(settled_tick);
    EXPECT_EQ(trial.last_truth().props[1].x, 0);
    const Copy<Tank>* tank = trial.last_truth().tank(1);
    EXPECT_TRUE(tank == nullptr || tank->age == 360);
  }
}

TEST(HostileClient, HasInputForAnAbsurdTickDroppedAndCounted) {
  for (const Tick tick : {Tick{5000}, Tick{1} << 55}) {
    Trial trial = busy_match(1);
    int allocations = 0;
    trial.scenario.options.allocator = {
        &allocations,
        [](void* count, std::size_t size) {
          return ++*static_cast<int*>(count), std::malloc(size);
        },
        [](void* /*count*/, void* block, std::size_t /*size*/) { std::free(block); }};
    Forger forger(trial, 1, server);
    trial.run_through(100);
    const int at_creation = allocations;
    const Tick frontier = trial.match(server).player_stats(1)->input_tick;
    forger.change = [&](Octets& body) {
      // No claims; a restart with its two inputs, then an empty run.
      body = plain_packet()
                 .put(0, 1)
                 .put(0b11, 2)
                 .number(tick)
                 .put(0, 18)
                 .put(1, 1)
                 .number(tick)
                 .put(0, 8)
                 .bytes;
    };
    trial.run_through(110);
    EXPECT_EQ(trial.stats(server).rejected_inputs, 10);
    EXPECT_EQ(allocations, at_creation);
    EXPECT_LE(trial.match(server).player_stats(1)->input_tick, frontier + 1);
    forger.change = {};
    trial.finish();
  }
}

TEST(HostileClient, HasAnInputOutsideItsRangeClamped) {
  Trial trial(short_match(2));
  int fastest = 0;
  trial.adjust = [&](Game<Pad>& game, Options& options) {
    game = Game<Pad>();
    game.input(field("throttle", &Pad::throttle).range(-1, 1));
    game.entity<Tank>("tank", 1, field("x", &Tank::x));
    game.step([&fastest, id = options.machine](World& /*world*/, Step<Pad>& step) {
      if (id == server) fastest = std::max(fastest, int{step.input(1).throttle});
    });
  };
  trial.script = {};
  Forger forger(trial, 1, server);
  trial.run_through(100);
  forger.change = [&](Octets& body) {
    // A restart after two inputs of 127, and a run of 20 that repeats them.
    body = plain_packet()
               .put(0, 1)
               .put(0b11, 2)
               .number(110)
               .put(0x7F7F, 16)
               .put(1, 1)
               .number(110)
               .put(20, 8)
               .put(0, 1)
               .bytes;
  };
  trial.run_through(125);
  EXPECT_EQ(fastest, 1);
  EXPECT_GT(trial.stats(server).rejected_inputs, 0);
}

TEST(HostileClient, CannotMoveWhatIsNotDelegatedToIt) {
  const auto claim = [](std::uint32_t slot) {
    Trial trial = busy_match(1);
    Forger forger(trial, 1, server);
    trial.run_through(100);
    forger.change = [&](Octets& body) {
      // At tick 110, a prop of generation 1 is at x = 7 with an age of 0. Then no more, and no
      // inputs.
      const std::uint64_t x = std::uint64_t{4096 + 7} * 1024;
      body = plain_packet()
                 .put(1, 1)
                 .put(110, 16)
                 .put(1, 1)
                 .put(3, 6)
                 .gamma(slot)
                 .put(slot == 0 ? 0x11 : 0x10, 16)
                 .put(x, 24)
                 .put(1U << 31, 32)
                 .put(0, 2)
                 .bytes;
    };
    trial.run_through(115);
    return std::pair(trial.last_truth().props[slot].x, trial.stats(server).rejected_inputs);
  };
  EXPECT_EQ(claim(0), std::pair(7.0, std::int64_t{0}));
  EXPECT_EQ(claim(1), std::pair(0.0, std::int64_t{15}));
}

TEST(HostileClient, HasAFloodDroppedUnread) {
  Trial trial = busy_match(1);
  Forger forger(trial, 1, server);
  trial.run_through(100);
  const std::int64_t received = trial.stats(server).received_packets;
  for (int packet = 1; packet <= 1000; ++packet) forger.add(plain_packet().put(0, 2).bytes, packet);
  trial.run_through(102);
  EXPECT_GT(trial.stats(server).limited_packets, 700);
  EXPECT_LT(trial.stats(server).received_packets - received, 300);
  trial.sim().run();
  EXPECT_EQ(trial.replaced_inputs(0, settled_tick), 0);
  trial.expect_agreement(0);
}

TEST(HostileServer, LeavesItsClientWithAWorldThatIsInRange) {
  for (std::uint64_t seed = 1; seed <= seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Trial trial = busy_match(seed);
    trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
      game.received({});
      // The tanks' own step would overflow on the ages that it may now be given.
      game.step([](World& world, Step<Pad>& step) {
        for (auto tank : world.each<Tank>()) tank->x += step.input(tank.controller()).throttle;
        for (int player = 0; player < 2; ++player) {
          if (step.joined(player)) world.spawn(Tank{.hp = 100}, player);
          if (step.input(player).fire) world.spawn(Shell{}, player);
        }
        if (step.tick() % 9 == 0) world.despawn(world.first<Shell>().id());
        if (step.tick() == 10) world.delegate(world.first<Prop>().id(), 1);
      });
    };
    trial.on_frame = [](MachineId id, Match& match) {
      exchange_messages(id, match);
      for (auto tank : match.state().each<Tank>()) {
        ASSERT_TRUE(tank->hp >= 0 && tank->hp <= 100 && std::abs(tank->x) <= 4096);
        ASSERT_TRUE(tank.controller() >= no_player && tank.controller() < 2);
      }
    };
    Forger forger(trial, server, 1);
    trial.run_through(30);
    Random random(seed);
    forger.change = [&](Octets& body) { mangle(body, random); };
    trial.sim().run_until(20000);
    EXPECT_GT(trial.stats(1).invalid_packets, 0);
    EXPECT_EQ(trial.ending(0), Ending::finished);
  }
}

}  // namespace
}  // namespace retcon::test
