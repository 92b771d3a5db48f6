// A program of its own, because it replaces the allocator. The linker sends calls of malloc and
// aligned_alloc (which Asio uses) to the __wrap functions.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "../../transports/impairment/bottleneck.hpp"
#include "../../transports/impairment/delay_line.hpp"
#include "ducks.hpp"
#include "fixture.hpp"
#include "retcon/random.hpp"
#include "retcon/secure.hpp"

namespace {
std::size_t allocations = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void* __real_malloc(std::size_t size);
void* __real_aligned_alloc(std::size_t alignment, std::size_t size);

void* __wrap_malloc(std::size_t size) {
  ++allocations;
  return __real_malloc(size);
}

void* __wrap_aligned_alloc(std::size_t alignment, std::size_t size) {
  ++allocations;
  return __real_aligned_alloc(alignment, size);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

void* operator new(std::size_t size) { return __wrap_malloc(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return __wrap_malloc(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto unit = static_cast<std::size_t>(alignment);
  return __wrap_aligned_alloc(unit, (size + unit - 1) / unit * unit);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { std::free(block); }

namespace retcon::udp_test {
namespace {

class UdpAllocation : public testing::Test {
 protected:
  UdpAllocation() {
    Options options = quick_options();
    options.ticks = 0;
    table.add(0, options);
    table.add(1, options);
    table.introduce();
  }

  std::size_t allocations_in_frames(int frames) {
    const std::size_t before = allocations;
    for (; frames > 0; --frames) {
      for (Machine& machine : table.machines) {
        if (machine.udp) must(machine.udp->update(machine.match));
      }
      watched().udp->wait(watched().match);
      watched().udp->wait_until(Udp::now_us() + 500);
    }
    return allocations - before;
  }

  void warm_up() {
    while (watched().match.stats().confirmed_tick < 50) allocations_in_frames(1);
  }

  Machine& watched() { return table.machines.front(); }

  Table table;
};

TEST_F(UdpAllocation, TheCountSeesTheTransport) {
  const std::size_t before = allocations;
  must(Udp::open("127.0.0.1:0"));
  EXPECT_GT(allocations, before);
}

TEST_F(UdpAllocation, NonePerTick) {
  warm_up();
  EXPECT_EQ(allocations_in_frames(300), 0);
  EXPECT_GT(watched().match.stats().confirmed_tick, 100);
}

TEST_F(UdpAllocation, NonePerTickWithEncryption) {
  const Key key = must(generate_key());
  for (Machine& machine : table.machines) must(machine.udp->use_shared_key(key, machine.id));
  warm_up();
  EXPECT_EQ(allocations_in_frames(300), 0);
  EXPECT_GT(watched().match.stats().confirmed_tick, 100);
}

TEST_F(UdpAllocation, NoneOnABadLinkThatHasHeldMoreBefore) {
  warm_up();
  must(watched().udp->impair({.rtt_ms = 2000, .duplicate = 1}));
  const std::int64_t enough = watched().match.stats().sent_packets + 10;
  while (watched().match.stats().sent_packets < enough) allocations_in_frames(1);
  watched().udp->flush();

  must(watched().udp->impair({.rtt_ms = 2, .loss = 0.1}));
  EXPECT_EQ(allocations_in_frames(300), 0);
}

TEST_F(UdpAllocation, NoneWhileEveryPacketBounces) {
  warm_up();
  table.machines.back().udp.reset();
  EXPECT_EQ(allocations_in_frames(50), 0);
  watched().take_events();
  EXPECT_FALSE(watched().transport_errors.empty());
}

struct Push {
  std::int8_t force;
};
struct Puck {
  float position;
};

// A puck for each player, among more drifting ones than the budget can keep up to date.
Game<Push> rink() {
  constexpr int drifters = 200;
  Game<Push> game("rink");
  game.input(field("force", &Push::force));
  game.entity<Puck>("puck", drifters + 3, field("position", &Puck::position).precision(0.001));
  game.setup([](World& world, int) {
    for (int i = 0; i < drifters; ++i) world.spawn(Puck{});
  });
  game.sample([](int, Tick tick) { return Push{static_cast<std::int8_t>(tick / 7)}; });
  game.step([](World& world, Step<Push>& step) {
    for (int player = 0; player < step.players(); ++player) {
      if (step.joined(player)) world.spawn(Puck{}, player);
      if (step.left(player)) world.despawn(world.controlled_by<Puck>(player).id());
    }
    for (const auto puck : world.each<Puck>()) {
      const double drift = retcon::Random(puck.id(), step.tick()).unit() - 0.5;
      puck->position += static_cast<float>(drift + step.input(puck.controller()).force);
    }
  });
  return game;
}

TEST(UdpServerAllocation, NoneWithJoinsMessagesAndABudget) {
  Table table;
  Options options{.mode = Mode::server, .players = 3, .client_bytes_per_second = 12'000};
  std::vector<std::pair<MachineId, int>> first_frames{
      {server, 0}, {0, 0}, {1, 0}, {2, 100}, {1, 300}};
  for (const auto& [id, first_frame] : first_frames) {
    options.machine = id;
    Machine& machine = table.add(id, options);
    machine.match = must(Match::create(rink(), options));
    if (id != server) machine.add_peer(table.machines.front());
  }

  const std::array<std::byte, 3000> letter{};
  int answers = 0;
  const std::size_t before = allocations;
  for (int frame = 0; frame < 500; ++frame) {
    if (frame == 200) table.machines[2].match.leave();
    for (std::size_t i = 0; i < first_frames.size(); ++i) {
      Machine& machine = table.machines[i];
      Match& match = machine.match;
      if (frame < first_frames[i].second) continue;
      machine.frame(frame * 16'667);
      if (i > 0 && match.phase() == Phase::running && frame % 60 == 0) {
        must(match.send(server, letter));
      }
      while (const auto message = match.next_message()) {
        if (i == 0) must(match.send(message->from, message->data.first(100), Delivery::unreliable));
        if (i > 0) ++answers;
      }
    }
  }
  EXPECT_EQ(allocations - before, 0);
  EXPECT_GT(answers, 10);
  EXPECT_EQ(table.machines[2].match.phase(), Phase::left);
  EXPECT_GT(table.machines.back().match.stats().confirmed_tick, 450);
  EXPECT_GT(table.machines.back().match.stats().predicted_entities, 0);
}

// Draws a frame, and asks all that a game might about one duck in it.
void aim_and_fire(Match& match, int frame) {
  const View view = match.view();
  const auto duck = view.first<Duck>();
  ASSERT_TRUE(match.appearance(duck.id()));
  std::array<Vec3, 20> arc{};
  const Projectile stone{.position = duck->position - Vec3{0, 2, 0}, .velocity = {0, 30, 0}};
  EXPECT_TRUE(view.now().forecast(stone, arc).end.hit());
  EXPECT_EQ(view.now().overlap(sphere(duck->position, 2), [](const Receipt&) {}), 2);
  must(match.set_input(Gun{frame % 4 == 0, duck->position}));
  if (frame % 4 == 2) must(match.shoot(shot_at(duck->position)));
}

TEST(UdpSightAllocation, NoneWithViewsAndShots) {
  for (const Mode mode : {Mode::server, Mode::peers}) {
    Table table;
    Options options{.mode = mode, .players = 2, .snapshot_every_ticks = 2};
    for (const MachineId id : {server, 0, 1}) {
      if (id == server && mode == Mode::peers) continue;
      options.machine = id;
      table.add(id, options).match = must(Match::create(duck_hunt(100), options));
    }
    table.introduce();

    int receipts = 0;
    const std::size_t before = allocations;
    for (int frame = 0; frame < 300; ++frame) {
      for (Machine& machine : table.machines) {
        // A pause makes the others extrapolate, or roll back.
        if (&machine == &table.machines.front() && frame % 100 > 85) continue;
        machine.frame(frame * 16'667);
        if (machine.id != server && machine.match.stats().confirmed_tick > 0) {
          aim_and_fire(machine.match, mode == Mode::server ? frame : frame * 4);
        }
        while (machine.match.next_receipt()) ++receipts;
      }
    }
    EXPECT_EQ(allocations - before, 0);
    EXPECT_GT(receipts, 300);
  }
}

struct Bump {
  int force;
  float position;
};
struct Cheer {};
struct Boost {
  int points;
};
struct Score {
  int points;
};

void answer_boosts(World& world) {
  for (const auto boost : world.requests<Boost>()) {
    if (boost->points % 3 == 0) {
      boost.reject(1);
      continue;
    }
    boost.accept();
    for (const auto score : world.each<Score>()) score->points += boost->points;
    world.emit(Cheer{}, {.player = boost.player()});
  }
}

// Pucks that bump, and two scores that a request changes together.
Game<Push> tournament() {
  constexpr int drifters = 60;
  Game<Push> game("tournament");
  game.input(field("force", &Push::force));
  game.entity<Puck>("puck", drifters + 2, field("position", &Puck::position).precision(0.001));
  game.entity<Score>("score", 2, field("points", &Score::points).consensus());
  game.effect<Bump>("bump", {.slack_ticks = 2, .decoration = true}, field("force", &Bump::force),
                    field("position", &Bump::position).incidental());
  game.effect<Cheer>("cheer", {.policy = Policy::confirmed});
  game.request<Boost>("boost", {.cooldown_ms = 200}, field("points", &Boost::points));
  game.setup([](World& world, int players) {
    for (int i = 0; i < drifters; ++i) world.spawn(Puck{});
    for (int player = 0; player < players; ++player) {
      world.spawn(Puck{}, player);
      world.spawn(Score{});
    }
  });
  game.sample([](int, Tick tick) { return Push{static_cast<std::int8_t>(tick / 7)}; });
  game.step([](World& world, Step<Push>& step) {
    for (const auto puck : world.each<Puck>()) {
      puck->position += static_cast<float>(retcon::Random(puck.id(), step.tick()).unit() - 0.5);
      const int player = puck.controller();
      if (player == no_player || step.tick() % 4 != 0) continue;
      world.emit(Bump{step.input(player).force, puck->position}, {puck.id(), player});
    }
    answer_boosts(world);
  });
  return game;
}

struct Told {
  void take_from(Match& match) {
    while (const auto effect = match.next_effect()) {
      ++(effect->action == Action::cancel ? cancels : other_actions);
    }
    while (const auto answer = match.next_answer()) ++(answer->accepted() ? accepted : refused);
    congested_frames += match.congested() ? 1 : 0;
  }

  int cancels = 0;
  int other_actions = 0;
  int accepted = 0;
  int refused = 0;
  int congested_frames = 0;
};

// Forgets the allocations made during its life.
struct Uncounted {
  ~Uncounted() { allocations = before; }
  std::size_t before = allocations;
};

// One machine, and the narrow link that all its packets take. Udp::impair would go by the real
// clock.
struct Contestant {
  void send(double kbps, std::vector<Contestant>& all, std::int64_t now_us) {
    while (const Datagram* datagram = match.next_datagram()) {
      const auto through_us = bottleneck.pass(kbps, now_us, datagram->size);
      if (!through_us) continue;
      Contestant& receiver = *std::ranges::find(all, datagram->to, &Contestant::id);
      const Uncounted by_the_link;
      receiver.inbox.hold(*through_us + 40'000, id, {datagram->data, datagram->size});
    }
  }

  const impairment::DelayLine::Packet* arrival(std::int64_t now_us) {
    const Uncounted by_the_link;
    return inbox.take(now_us);
  }

  void play(int frame, std::int64_t now_us) {
    while (const auto* packet = arrival(now_us)) {
      match.receive(packet->machine, packet->bytes, now_us);
    }
    const bool asks = id != server && match.phase() == Phase::running && frame % 10 == 0;
    if (asks && match.readiness<Boost>().pending < 3) must(match.request(Boost{frame}));
    must(match.update(now_us));
    told.take_from(match);
  }

  MachineId id;
  Match match;
  Told told = {};
  impairment::Bottleneck bottleneck = {};
  impairment::DelayLine inbox = {};
};

TEST(CorrectionAllocation, NoneWithEffectsRequestsAndConsensusAsALinkNarrowsAndRecovers) {
  for (const Mode mode : {Mode::server, Mode::peers}) {
    std::vector<Contestant> all;
    for (const MachineId id : {server, 0, 1}) {
      if (id == server && mode == Mode::peers) continue;
      all.push_back({id, must(Match::create(tournament(), {.machine = id, .mode = mode}))});
    }

    const std::size_t before = allocations;
    for (int frame = 0; frame < 900; ++frame) {
      const std::int64_t now_us = std::int64_t{frame} * 16'667;
      const bool narrow = frame >= 120 && frame < 420;
      for (Contestant& each : all) {
        const double narrow_kbps = each.id == server ? 60 : 10;
        each.play(frame, now_us);
        each.send(narrow ? narrow_kbps : 0, all, now_us);
      }
    }
    EXPECT_EQ(allocations - before, 0);

    const Contestant& last = all.back();
    EXPECT_GT(last.told.congested_frames, 100);
    EXPECT_FALSE(last.match.congested());
    EXPECT_GT(last.told.cancels, 0);
    EXPECT_GT(last.told.other_actions, 300);
    EXPECT_GT(last.told.accepted, 10);
    EXPECT_GT(last.told.refused, 10);
    EXPECT_GT(last.match.view().first<Score>()->points, 0);
    EXPECT_EQ(all.front().match.stats().withheld_effects > 0, mode == Mode::server);
  }
}

}  // namespace
}  // namespace retcon::udp_test
