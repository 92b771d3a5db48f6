// A program of its own, because it replaces the allocator. The linker sends calls of malloc and
// aligned_alloc (which Asio uses) to the __wrap functions.
#include <array>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "ducks.hpp"
#include "fixture.hpp"
#include "retcon/testkit/random.hpp"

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
      const double drift = testkit::Random(puck.id(), step.tick()).unit() - 0.5;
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

}  // namespace
}  // namespace retcon::udp_test
