// Packets with a valid tag and forged contents, as a cheating client or a broken server would send
// inside the simulator. The wire format is taken from docs/wire.md.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>
#include <cstdlib>
#include <cstring>

#include "gallery.hpp"

namespace retcon::test {
namespace {

using Octets = std::vector<std::uint8_t>;

// Lets a test change each packet of one direction, after its number, and tags it anew.
class Forger {
 public:
  std::function<void(Octets&)> change;

  Forger(Gallery& gallery, MachineId from, MachineId to) {
    gallery.loses = [this, &gallery, from, to](MachineId sender, MachineId receiver, auto bytes) {
      if (bytes[0] == 'R') std::memcpy(&nonces_[{sender, receiver}], &bytes[9], 8);
      if (bytes[0] == 'R' || sender != from || receiver != to) return false;
      Octets body(bytes.begin() + 2, bytes.end() - 3);
      if (change) change(body);
      Octets packet(bytes.begin(), bytes.begin() + 2);
      packet.insert(packet.end(), body.begin(), body.end());
      const std::uint64_t key = XXH3_64bits_withSeed(&nonces_[{from, to}], 8, nonces_[{to, from}]);
      const std::uint64_t number = (bytes[0] | bytes[1] << 8) >> 2;
      const std::uint64_t tag = XXH3_64bits_withSeed(packet.data(), packet.size(), key + number);
      for (const int shift : {0, 8, 16}) packet.push_back(static_cast<std::uint8_t>(tag >> shift));
      EXPECT_TRUE(gallery.sim().inject(from, to, packet));
      return true;
    };
  }

 private:
  std::map<std::pair<MachineId, MachineId>, std::uint64_t> nonces_;
};

// Keeps the first byte, as a farewell there would end the test early.
void flip_bits(Octets& body, Random& random) {
  if (body.size() < 2 || random.chance(0.3)) return;
  for (auto flips = random.between(1, random.chance(0.1) ? 40 : 2); flips > 0; --flips) {
    body[random.between(1, std::ssize(body) - 1)] ^= std::uint8_t(1 << random.between(0, 7));
  }
  if (random.chance(0.05)) body.resize(random.between(1, 300), 0xFF);
}

std::uint64_t hostile_seeds() {
  const char* wanted = std::getenv("RETCON_HOSTILE_SEEDS");
  return wanted != nullptr ? std::stoull(wanted) : 4;
}

// Both players fire, one way or the other, while one direction of machine 1's link is mangled.
// Machine 0 must notice nothing, and no machine may ask for memory.
void mangle_a_match(Gallery& gallery, std::uint64_t seed, MachineId from, MachineId to) {
  static int allocations = 0;
  gallery.options.allocator = {
      nullptr, [](void*, std::size_t size) { return ++allocations, std::malloc(size); },
      [](void*, void* block, std::size_t) { std::free(block); }};
  gallery.scenario.seed = seed;
  gallery.options.ticks = 180;
  gallery.options.timeout_ms = 1000;
  gallery.targets = 3;
  gallery.course = round_course;
  gallery.viewers = {};
  gallery.set_frame_rate(60);
  gallery.target_rules.display = seed % 2 == 0 ? Display::interpolate : Display::extrapolate;
  Marksman honest(Marksman::Way::call, 0, 2);
  Marksman caller(Marksman::Way::call, 1, 1);
  Marksman tapper(Marksman::Way::tap, 1, 2);
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id == 0) honest.on_frame(gallery, match);
    if (id == 1) (seed % 4 < 2 ? caller : tapper).on_frame(gallery, match);
  };
  Forger forger(gallery, from, to);
  gallery.run_to(0.5);
  const int before = allocations;
  Random random(seed);
  forger.change = [&](Octets& body) { flip_bits(body, random); };
  gallery.sim().run_until(20'000);

  EXPECT_EQ(allocations, before);
  EXPECT_GT(gallery.match(to).stats().invalid_packets, 0);
  EXPECT_EQ(gallery.match(0).phase(), Phase::finished);
  EXPECT_EQ(gallery.receipts[0].size(), honest.sightings.size());
  for (const Receipt& receipt : gallery.receipts[0]) ASSERT_TRUE(honest.agrees_with(receipt));
}

TEST(HostileShooter, GetsNoPoseFarFromTheTruthWhateverItSends) {
  for (std::uint64_t seed = 1; seed <= hostile_seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Gallery gallery(steady_link, 2);
    gallery.target_rules.claim_tolerance = 0.5;
    mangle_a_match(gallery, seed, 1, server);
    for (const Receipt& receipt : gallery.receipts[server]) {
      ASSERT_TRUE(receipt.player == 0 || receipt.player == 1);
      if (receipt.subject == 0) continue;
      ASSERT_TRUE(receipt.rewound_ms >= 0 && receipt.rewound_ms <= 1500) << receipt.rewound_ms;
      const int index = gallery.match(server).state().find<Target>(receipt.subject)->index;
      const double claimed_s = gallery.seconds_at(receipt.tick) - receipt.rewound_ms / 1000;
      ASSERT_TRUE(is_near(receipt.tested.position, gallery.on_chord(claimed_s, index), 0.53));
    }
  }
}

TEST(HostileJudge, LeavesItsClientWithReceiptsThatAreWellFormed) {
  for (std::uint64_t seed = 1; seed <= hostile_seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Gallery gallery(steady_link, 2);
    mangle_a_match(gallery, seed, server, 1);
    for (const Receipt& receipt : gallery.receipts[1]) {
      ASSERT_EQ(receipt.player, 1);
      ASSERT_TRUE(receipt.verdict >= Verdict::miss && receipt.verdict <= Verdict::refused);
      ASSERT_TRUE(receipt.refusal >= Refusal::none && receipt.refusal <= Refusal::declined);
    }
  }
}

}  // namespace
}  // namespace retcon::test
