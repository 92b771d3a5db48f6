// Packets with a valid tag and forged contents, as a cheating client or a broken server would send
// inside the simulator.

#include <cmath>
#include <cstdlib>

#include <tuple>
#include <utility>

#include "../forgery.hpp"
#include "gallery.hpp"

namespace retcon::test {
namespace {

// Lets a test change each packet of one direction, after its number, and tags it anew.
class Forger {
 public:
  std::function<void(Octets&)> change;
  std::uint64_t newest_reply = 0;  // the number of the last packet in the other direction

  Forger(Gallery& gallery, MachineId from, MachineId to) {
    gallery.loses = [this, &gallery, from, to](MachineId sender, MachineId receiver, auto bytes) {
      if (tagger_.overhear(sender, receiver, bytes)) return false;
      const std::uint64_t number = number_of(bytes);
      if (sender == to && receiver == from) newest_reply = number;
      if (sender != from || receiver != to) return false;
      Octets body = body_of(bytes);
      if (change) change(body);
      EXPECT_TRUE(gallery.sim().inject(from, to, tagger_.packet(from, to, number, body)));
      return true;
    };
  }

 private:
  Tagger tagger_;
};

struct Lie {
  struct Revision {
    std::int64_t earlier;  // than the one after it, in 4,096ths of a tick
    int packets_behind_before;
    int packets_behind_after;
  };

  double view_s = 0;
  std::uint64_t newest_packet = 0;
  std::set<int> missing_ages = {};
  std::vector<Revision> revisions = {};
  std::uint64_t fired_ms = 0;
  std::int64_t adaptive_delay_ticks = 0;
  // It touches the target wherever on its course that is put.
  Query query = sweep(sphere({-999, 0, 0}, 100), {9999, 0, 0});
};

Octets testimony_and_query(const Lie& lie) {
  constexpr double delay_s = 0.1;
  Bits bits;
  bits.number(lie.fired_ms).signed_number(-std::llround((lie.view_s + delay_s) * 60 * 4096));
  bits.put(1, 1).signed_number(-4096 * lie.adaptive_delay_ticks).put(0, 1);
  bits.signed_number(1000);  // it has forgotten no snapshot
  bits.number(lie.newest_packet + 1).ages(lie.missing_ages).gamma(lie.revisions.size());
  for (const auto& [earlier, before, after] : lie.revisions) {
    bits.signed_number(earlier).put(0, 2).gamma(before).ages({}).gamma(after).ages({});
  }
  const auto& [from, radius, path] =
      std::tie(lie.query.shape.centre, lie.query.shape.radius, lie.query.path);
  bits.put(0, 3 + 2 + 3 * 7).real(from.x).real(from.y).real(from.z);
  for (int zero = 0; zero < 4 + 3; ++zero) bits.real(0);
  return bits.real(radius).real(path.x).real(path.y).real(path.z).bytes;
}

Octets packet_of(const Octets& shot, std::size_t number) {
  Bits body;
  // No parts or acknowledgements, and a volley of one shot.
  body.put(0, 2).put(0b11, 2).put(0, 4).number(0).put(number, 12).put(shot.size(), 8);
  for (const std::uint8_t byte : shot) body.put(byte, 8);
  return body.put(0, 1 + 4).bytes;  // its end; no messages of either kind, claims or inputs
}

// Fires shots of its own making in the name of machine 0, which fires none.
class Liar {
 public:
  explicit Liar(Gallery& gallery) : gallery_(gallery), forger_(gallery, 0, server) {}

  // A claim that is true enough, as a start.
  [[nodiscard]] Lie plausible() const {
    return {.view_s = gallery_.frames[0].back().view_s,
            .newest_packet = forger_.newest_reply,
            .fired_ms = static_cast<std::uint64_t>(gallery_.sim().now_ms())};
  }

  Receipt tell(const Lie& lie) { return send(testimony_and_query(lie)); }

  Receipt send(const Octets& shot) {
    bool is_sent = false;
    forger_.change = [&](Octets& packet) {
      if (!std::exchange(is_sent, true)) packet = packet_of(shot, shots_);
    };
    gallery_.run_for(60);
    forger_.change = {};
    return gallery_.receipts[server].at(shots_++);
  }

 private:
  Gallery& gallery_;
  Forger forger_;
  std::size_t shots_ = 0;
};

void weave(Target& target, double t) { target.position = {12 * t, 0, 3 * std::sin(6 * t)}; }

TEST(ForgedSight, ThatNamesPacketsNeverSentGetsTheTruePose) {
  Gallery gallery;
  gallery.course = weave;
  Liar liar(gallery);
  gallery.run_to(2);
  for (const std::uint64_t ahead : {0ULL, 5ULL, 511ULL, 1ULL << 14, 1ULL << 50}) {
    Lie lie = liar.plausible();
    lie.newest_packet += ahead;
    const Receipt receipt = liar.tell(lie);
    ASSERT_TRUE(receipt.hit()) << ahead;
    EXPECT_TRUE(is_near(receipt.tested.position, gallery.on_chord(lie.view_s), 1e-3)) << ahead;
  }
}

TEST(ForgedSight, ThatDeniesPacketsOrInventsCorrectionsGainsNoMoreThanTheDeclaredDistance) {
  Gallery gallery;
  gallery.course = weave;
  gallery.target_rules.claim_tolerance = 0.75;
  gallery.target_rules.extrapolation_order = 2;
  gallery.set_frame_rate(60);
  Liar liar(gallery);
  gallery.run_to(2);
  Random random(1);
  int replaced = 0;
  int bent = 0;
  for (int shot = 0; shot < 150; ++shot) {
    Lie lie = liar.plausible();
    lie.view_s -= random.unit();
    lie.newest_packet -= random.chance(0.3) ? random.between(0, 35) : 0;
    const double denied = random.unit();
    for (int age = 1; age < 100; ++age) {
      if (random.chance(denied)) lie.missing_ages.insert(age);
    }
    for (auto count = random.chance(0.5) ? random.between(1, 12) : 0; count > 0; --count) {
      lie.revisions.push_back({random.between(-9000, 9000), static_cast<int>(random.between(0, 99)),
                               static_cast<int>(random.between(0, 30))});
    }
    const Receipt receipt = liar.tell(lie);
    ASSERT_TRUE(receipt.hit()) << "shot " << shot << " at " << lie.view_s << " s, judged in tick "
                               << receipt.tick << ": " << to_text(receipt.refusal);
    const double gain = length(receipt.tested.position - gallery.on_chord(lie.view_s));
    ASSERT_LE(gain, (receipt.replaced ? 0 : 0.75) + 1e-3) << shot;
    replaced += receipt.replaced;
    bent += gain > 0.1;
  }
  EXPECT_GT(replaced, 10);
  EXPECT_GT(bent, 10);
}

TEST(ForgedSight, CannotLiftTheRateLimitWithItsFiringTimes) {
  for (const bool runs_backwards : {false, true}) {
    Gallery gallery;
    gallery.options.shots_per_second = 2;
    Liar liar(gallery);
    gallery.run_to(2);
    int taken = 0;
    for (std::uint64_t shot = 0; shot < 100; ++shot) {
      Lie lie = liar.plausible();
      lie.fired_ms = (runs_backwards ? shot % 2 : shot) << 40;
      taken += liar.tell(lie).hit();
    }
    // In six seconds, with a second of leeway each way.
    EXPECT_LE(taken, 2 * (6 + 3)) << runs_backwards;
    EXPECT_GE(taken, 2);
  }
}

TEST(ForgedSight, CannotOpenADoorThatClosedLongAgoWithAnAdaptiveDelayOfItsOwn) {
  Gallery gallery;
  gallery.slab_rules.interpolation_delay_ms = adaptive;
  gallery.course = [](Target&, double) {};
  gallery.slab_course = [](double t) { return Vec3{t < 2 ? 10.0 : 0.0, 5, 0}; };
  Liar liar(gallery);
  gallery.run_to(3.1);
  for (const std::int64_t ticks : {6, 80}) {
    Lie lie = liar.plausible();
    lie.query = ray_down({});
    lie.adaptive_delay_ticks = ticks;
    EXPECT_EQ(liar.tell(lie).verdict, ticks == 6 ? Verdict::blocked : Verdict::refused);
  }
}

TEST(ForgedShot, OfAPlayerWhoNeverJoinsIsDeclined) {
  Gallery gallery(steady_link, 2);
  gallery.options.ticks = 200;
  gallery.scenario.incidents = {{.at_ms = 1500, .kind = Kind::join, .machine = 0}};
  Forger forger(gallery, 0, server);
  // Once it is running, it sends one shot over and over in place of its inputs.
  Octets shot;
  forger.change = [&](Octets& body) {
    const Tick tick = gallery.match(server).stats().tick;
    if (gallery.match().phase() != Phase::running || tick == 200) return;
    if (shot.empty())
      shot = testimony_and_query({gallery.seconds_at(tick - 6), forger.newest_reply});
    body = packet_of(shot, 0);
  };
  gallery.sim().run();
  EXPECT_FALSE(gallery.match(server).state().controlled_by<Runner>(0));
  ASSERT_EQ(gallery.receipts[server].size(), 1U);
  EXPECT_EQ(gallery.receipts[server][0].refusal, Refusal::declined);
}

TEST(ForgedShot, ThatIsMalformedOrAbsurdIsRefusedWithItsReason) {
  Gallery gallery;
  Liar liar(gallery);
  gallery.run_to(2);
  const auto refusal_of = [&](const std::function<void(Lie&)>& change) {
    Lie lie = liar.plausible();
    change(lie);
    return liar.tell(lie).refusal;
  };
  EXPECT_EQ(refusal_of([](Lie& lie) { lie.query.path = {}; }), Refusal::bad_query);
  EXPECT_EQ(refusal_of([](Lie& lie) { lie.query.path.y = std::nan(""); }), Refusal::bad_query);
  EXPECT_EQ(refusal_of([](Lie& lie) { lie.query.shape.radius = -1; }), Refusal::bad_query);
  EXPECT_EQ(refusal_of([](Lie& lie) { lie.revisions.resize(13); }), Refusal::bad_query);
  EXPECT_EQ(refusal_of([](Lie& lie) { lie.missing_ages = {512}; }), Refusal::bad_query);
  EXPECT_EQ(refusal_of([](Lie& lie) { lie.view_s = 1e11; }), Refusal::in_future);
  EXPECT_EQ(refusal_of([](Lie& lie) { lie.view_s = -1e11; }), Refusal::too_old);
  EXPECT_EQ(liar.send({}).refusal, Refusal::bad_query);
  EXPECT_EQ(liar.send(Octets(100, 0xFF)).refusal, Refusal::bad_query);
  EXPECT_EQ(refusal_of([](Lie& lie) {
              lie.revisions.assign(12, {std::int64_t{1} << 54, 1 << 30, 0});
            }),
            Refusal::none);
}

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
  if (gallery.target_rules.display == Display::extrapolate) honest.fading_within = 0.001;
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
