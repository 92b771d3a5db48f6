// A program of its own, because it replaces the allocator. The linker sends calls of malloc and
// aligned_alloc (which Asio uses) to the __wrap functions.
#include <cstddef>
#include <cstdlib>
#include <new>

#include "fixture.hpp"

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

}  // namespace
}  // namespace retcon::udp_test
