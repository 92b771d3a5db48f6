#include "retcon/heap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <map>
#include <vector>

#include "retcon/random.hpp"
#include "retcon/testkit/simulator.hpp"

namespace {

using retcon::Heap;
using retcon::Random;

constexpr std::size_t heap_bytes = 1 << 16;

std::byte* start_of(const Heap& heap) { return static_cast<std::byte*>(heap.data()); }

std::vector<std::byte> bytes_of(const Heap& heap) {
  return {start_of(heap), start_of(heap) + heap.size()};
}

// Allocates and frees at random, and knows by its own means what must be in the heap.
struct Churn {
  Random random;
  std::map<std::size_t, std::size_t> sizes = {};  // by offset
  std::uint64_t failures = 0;

  void allocate(Heap& heap) {
    const std::size_t size = random.between(0, 1 << random.between(0, 13));
    const std::size_t alignment = (1 << random.between(0, 7)) / 2;
    const std::size_t largest = heap.stats().largest_block_bytes;
    auto* block = static_cast<std::byte*>(heap.allocate(size, alignment));
    if (alignment <= 16) {
      ASSERT_EQ(block != nullptr, std::max<std::size_t>(size, 1) <= largest);
    }
    if (block == nullptr) {
      ++failures;
      return;
    }
    const std::size_t offset = block - start_of(heap);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block) % std::max<std::size_t>(alignment, 16), 0U);
    ASSERT_LE(offset + size, heap.size());
    const auto after = sizes.lower_bound(offset);
    ASSERT_TRUE(after == sizes.end() || offset + size < after->first);
    ASSERT_TRUE(after == sizes.begin() ||
                std::prev(after)->first + std::prev(after)->second < offset);
    sizes[offset] = size;
    std::memset(block, static_cast<int>(offset / 16), size);
  }

  void free(Heap& heap) {
    auto chosen = sizes.lower_bound(random.between(0, heap_bytes));
    const auto [offset, size] = *(chosen != sizes.end() ? chosen : sizes.begin());
    std::byte* block = start_of(heap) + offset;
    ASSERT_EQ(std::count(block, block + size, static_cast<std::byte>(offset / 16)), size);
    ASSERT_TRUE(heap.free(block));
    ASSERT_FALSE(heap.free(block));
    sizes.erase(offset);
  }

  void run(Heap& heap, int calls) {
    for (int i = 0; i < calls && !testing::Test::HasFailure(); ++i) {
      sizes.empty() || random.chance(0.55) ? allocate(heap) : free(heap);
    }
  }
};

TEST(Heap, KeepsBlocksApartAndIsWholeAgainWhenAllAreFreed) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    Heap heap = Heap::create(heap_bytes + seed).value();
    const retcon::HeapStats empty = heap.stats();
    Churn churn{Random(seed)};
    churn.run(heap, 3000);

    std::size_t used = empty.used_bytes;
    for (const auto& [offset, size] : churn.sizes) {
      used += 16 + (std::max<std::size_t>(size, 1) + 15) / 16 * 16;
    }
    EXPECT_EQ(heap.stats().used_bytes, used);
    EXPECT_EQ(heap.stats().free_bytes, empty.used_bytes + empty.free_bytes - used);
    EXPECT_EQ(heap.stats().blocks, churn.sizes.size());
    EXPECT_GT(churn.failures, 0U);
    EXPECT_EQ(heap.stats().failures, churn.failures);

    while (!churn.sizes.empty() && !HasFailure()) churn.free(heap);
    EXPECT_EQ(heap.stats().used_bytes, empty.used_bytes);
    EXPECT_GE(heap.stats().peak_used_bytes, used);
    EXPECT_NE(heap.allocate(empty.free_bytes - 16), nullptr);
    EXPECT_EQ(heap.stats().largest_block_bytes, 0U);
  }
}

TEST(Heap, IsNothingButItsBytesWhereverTheyAre) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    Heap heap = Heap::create(heap_bytes).value();
    Churn churn{Random(seed)};
    churn.run(heap, 500);
    const std::vector<std::byte> saved = bytes_of(heap);
    const Churn then = churn;
    churn.run(heap, 500);
    const std::vector<std::byte> expected = bytes_of(heap);

    Heap elsewhere = Heap::create(heap_bytes).value();
    for (Heap* target : {&heap, &elsewhere}) {
      std::ranges::copy(saved, start_of(*target));
      Churn(then).run(*target, 500);
      EXPECT_TRUE(bytes_of(*target) == expected);
    }
  }
}

TEST(Heap, RefusesToFreeWhatIsNoBlock) {
  Heap heap = Heap::create(heap_bytes).value();
  Churn churn{Random(1)};
  churn.run(heap, 500);
  const std::vector<std::byte> before = bytes_of(heap);
  for (std::size_t offset = 0; offset <= heap.size(); offset += 4) {
    ASSERT_TRUE(churn.sizes.contains(offset) || !heap.free(start_of(heap) + offset)) << offset;
  }
  EXPECT_FALSE(heap.free(&churn));
  EXPECT_TRUE(heap.free(nullptr));
  EXPECT_TRUE(bytes_of(heap) == before);
}

TEST(Heap, CountsRequestsThatCannotBeMet) {
  Heap heap = Heap::create(RETCON_HEAP_MIN_BYTES).value();
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
  for (const std::size_t size : {heap.size() - 1, heap.size(), most / 2 + 1, most - 16, most}) {
    EXPECT_EQ(heap.allocate(size), nullptr) << size;
  }
  for (const std::size_t alignment : {std::size_t{3}, std::size_t{48}, std::size_t{128}, most}) {
    EXPECT_EQ(heap.allocate(1, alignment), nullptr) << alignment;
  }
  EXPECT_EQ((heap.make<std::array<char, 5000>>()), nullptr);
  EXPECT_EQ(heap.stats().failures, 10U);
  EXPECT_EQ(*heap.make<int>(7), 7);
}

TEST(Heap, NamesWhatIsWrongWithItsMemory) {
  for (const std::size_t size : {0, RETCON_HEAP_MIN_BYTES - 1, RETCON_HEAP_MAX_BYTES + 1}) {
    EXPECT_EQ(Heap::create(size).error().message,
              "the heap's size must be from 4096 to 268435456 bytes");
  }
  alignas(64) std::array<std::byte, 8192> memory{};
  retcon_heap* heap = nullptr;
  retcon_error error;
  EXPECT_EQ(retcon_heap_create(&memory[16], 4096, &heap, &error), RETCON_INVALID_ARGUMENT);
  EXPECT_STREQ(error.message, "the heap's memory must be aligned to 64 bytes");
  EXPECT_EQ(retcon_heap_create(nullptr, 4096, &heap, nullptr), RETCON_INVALID_ARGUMENT);
  EXPECT_EQ(retcon_heap_create(memory.data(), 4096, nullptr, nullptr), RETCON_INVALID_ARGUMENT);
  EXPECT_EQ(retcon_heap_allocate(heap, 1, 0), nullptr);
}

struct Order {
  std::uint8_t size;
};

// Keeps the last 32 blocks of the sizes ordered, by their offsets.
retcon::Game<Order> warehouse(Heap& heap) {
  auto* shelf = heap.make<std::array<std::uint32_t, 32>>();
  retcon::Game<Order> game;
  game.input(retcon::field("size", &Order::size));
  game.region("heap", heap.data(), heap.size());
  game.sample([](int player, retcon::Tick tick) {
    return Order{static_cast<std::uint8_t>(Random(player, tick / 5).next())};
  });
  game.step([&heap, shelf](retcon::World& /*world*/, retcon::Step<Order>& step) {
    for (int player = 0; player < 2; ++player) {
      std::uint32_t& offset = (*shelf)[(step.tick() * 2 + player) % 32];
      EXPECT_TRUE(offset == 0 || heap.free(start_of(heap) + offset));
      auto* block = static_cast<std::byte*>(heap.allocate(step.input(player).size));
      offset = static_cast<std::uint32_t>(block - start_of(heap));
    }
  });
  return game;
}

TEST(Heap, CanBeAPortableRegion) {
  std::array heaps = {Heap::create(heap_bytes).value(), Heap::create(heap_bytes).value()};
  retcon::testkit::Scenario scenario;
  scenario.options.ticks = 300;
  scenario.link = {.rtt_ms = 100, .loss = 0.1};
  auto simulator =
      retcon::testkit::Simulator::create(scenario, [&](const retcon::Options& options) {
        return retcon::Match::create(warehouse(heaps[options.machine]), options);
      });
  const retcon::testkit::Report report = simulator.value().run();
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_GT(report.machines[0].stats.rollbacks, 20);
  EXPECT_EQ(heaps[0].stats().blocks, 33U);
  EXPECT_TRUE(bytes_of(heaps[0]) == bytes_of(heaps[1]));
}

}  // namespace
