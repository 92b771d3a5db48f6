// Sessions between honest ends.
#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <thread>

#include "ends.hpp"
#include "retcon/random.hpp"

namespace retcon::secure_test {
namespace {

TEST(Gate, ATokenOpensItsSeatInTwoRoundTrips) {
  End server = host();
  End client = guest(token_for(9, 3));
  EXPECT_EQ(shake(client, server).size(), 4U);
  const Sent packet = client.seal();
  EXPECT_EQ(packet.bytes.size(), greeting.size() + RETCON_SEAL_BYTES);
  const Bytes& bytes = packet.bytes;
  EXPECT_TRUE(std::search(bytes.begin(), bytes.end(), greeting.begin(), greeting.end()) ==
              bytes.end());
  const Heard heard = server.take(packet);
  EXPECT_EQ(heard.datagram, greeting);
  EXPECT_EQ(std::tuple(heard.room, heard.machine, heard.user), std::tuple(9U, 3, 77U));
  EXPECT_EQ(heard.session, server.gate.find(9, 3));
  EXPECT_EQ(client.take(server.seal()).machine, RETCON_SERVER);
}

TEST(Gate, CarriesWhatFitsIn1200Bytes) {
  End a = calling(peer(0), 1);
  End b = peer(1);
  shake(a, b);
  const Bytes largest(1200 - RETCON_SEAL_BYTES, 7);
  EXPECT_EQ(b.take(a.seal(largest)).datagram, largest);
  EXPECT_EQ(b.take(a.seal({1})).datagram, Bytes{1});
  EXPECT_TRUE(a.seal(Bytes(largest.size() + 1)).bytes.empty());
  EXPECT_TRUE(a.seal({}).bytes.empty());
}

TEST(Gate, TakesEachPacketOnceInAnyOrderWithinItsWindow) {
  End a = calling(peer(0), 1);
  End b = peer(1);
  shake(a, b);
  std::vector<Sent> packets(1025);
  std::ranges::generate(packets, [&] { return a.seal(); });
  for (std::size_t i = packets.size() - 1; i > 0; --i) {
    ASSERT_EQ(b.take(packets[i]).verdict, RETCON_GATE_DATAGRAM) << i;
  }
  for (const Sent& packet : packets) ASSERT_EQ(b.take(packet).verdict, RETCON_GATE_REPLAYED);
}

// Both call at once, over a link that loses, repeats and reorders; then it turns good.
TEST(Gate, PeersWhoCallEachOtherEndWithTheSameKeys) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    retcon::Random random(seed);
    std::array ends{calling(peer(0, studio_key, seed), 1), calling(peer(1, studio_key, ~seed), 0)};
    std::vector<Sent> flying;
    const auto post = [&](const Sent& packet) {
      if (!packet.bytes.empty()) flying.insert(flying.end(), random.between(0, 2), packet);
    };
    for (int step = 0; step < 60 || !flying.empty(); ++step) {
      pass_ms(10, ends[0], ends[1]);
      if (step < 60 && step % 3 == 0) post(ends[random.between(0, 1)].seal());
      if (flying.empty()) continue;
      const auto chosen = flying.begin() + random.between(0, std::ssize(flying) - 1);
      const Sent packet = std::move(*chosen);
      flying.erase(chosen);
      post(ends[packet.to].take(packet).answer);
    }
    // Too soon for silence to make either call again.
    pass_ms(60, ends[0], ends[1]);
    shake(ends[0], ends[1]);
    shake(ends[1], ends[0]);
    ASSERT_TRUE(talk(ends[0], ends[1])) << "seed " << seed;
  }
}

TEST(Gate, ALostWelcomeIsSentAgain) {
  End server = host();
  End client = guest(token_for(1, 0));
  const Sent lost = server.take(client.take(server.take(client.seal()).answer).answer).answer;
  pass_ms(100, client, server);
  EXPECT_EQ(shake(client, server).back().bytes, lost.bytes);
  EXPECT_TRUE(talk(client, server));
}

TEST(Gate, ARestartedClientTakesItsSeatAndTheOldOneStaysOut) {
  End server = host(1);
  const Token token = token_for(1, 0);
  End old = guest(token);
  shake(old, server);
  const Gate::Session session = server.session;
  End restarted = guest(token, 2);
  shake(restarted, server);
  for (int i = 0; i < 5; ++i) {
    pass_ms(1000, old, server);
    EXPECT_EQ(server.take(old.seal()).verdict, RETCON_GATE_FORGED);
  }
  EXPECT_EQ(server.session, session);
  EXPECT_TRUE(talk(restarted, server));
}

TEST(Gate, APeerCallsAgainWhenTheOtherHasRestarted) {
  End a = calling(peer(0), 1);
  End b = peer(1);
  shake(a, b);
  b = peer(1);
  for (int i = 0; i < 15; ++i) {
    shake(a, b);
    pass_ms(100, a, b);
  }
  EXPECT_TRUE(talk(a, b));
}

TEST(Gate, APeerThatOnlySleptKeepsItsKeys) {
  End a = calling(peer(0), 1);
  End b = peer(1);
  shake(a, b);
  const Sent early = b.seal();
  std::vector<Sent> queued;
  for (int i = 0; i < 30; ++i) {
    queued.push_back(a.seal());
    pass_ms(100, a, b);
  }
  int challenges = 0;
  for (const Sent& packet : queued) challenges += converse(a, b, packet).size() == 2 ? 1 : 0;
  EXPECT_GT(challenges, 0);
  EXPECT_TRUE(talk(b, a));
  EXPECT_EQ(a.take(early).datagram, greeting);
}

// The first packet of each session has sequence number 0. The same key would repeat its bytes, as
// it would if one end's randomness failed and the other's were not used.
TEST(Gate, NoKeystreamRepeatsAcrossRestartsEvenIfOneEndRepeatsItself) {
  std::set<Bytes> keystreams;
  for (int run = 0; run < 9; ++run) {
    End a = calling(peer(0, studio_key, run % 3 == 1 ? 5 : 0), 1);
    End b = peer(1, studio_key, run % 3 == 2 ? 5 : 0);
    shake(a, b);
    for (End* end : {&a, &b, &a, &b}) {
      const Bytes packet = end->seal(Bytes(16)).bytes;
      ASSERT_EQ(packet.size(), 16U + RETCON_SEAL_BYTES);
      keystreams.emplace(packet.begin() + 6, packet.end() - 16);
    }
  }
  EXPECT_EQ(keystreams.size(), 36U);
}

TEST(Gate, AClientKeepsItsSeatAtANewAddress) {
  End server = host();
  End client = guest(token_for(1, 0));
  shake(client, server);
  // Its token has run out by then.
  server.unix_s += 3600;
  client.place = 2;
  pass_ms(300, client, server);
  const Sent smallest = client.seal({1});
  const Heard heard = server.take(smallest);
  EXPECT_EQ(heard.datagram, Bytes{1});
  EXPECT_EQ(heard.answer.to, 2U);
  EXPECT_LE(heard.answer.bytes.size(), smallest.bytes.size());
  EXPECT_EQ(server.seal().to, 1U);
  EXPECT_EQ(server.take(client.take(heard.answer).answer).verdict, RETCON_GATE_MOVED);
  EXPECT_TRUE(talk(client, server));
}

TEST(Gate, ReachesAHostThatAnswersFromAnotherOfItsAddresses) {
  End server = host();
  server.place = host_place + 1;
  End client = guest(token_for(1, 0));
  for (int i = 0; i < 15; ++i) {
    shake(client, server);
    pass_ms(100, client, server);
  }
  shake(server, client);
  EXPECT_TRUE(talk(client, server));
}

TEST(Gate, FindsEachOfManySeatsAndReusesThoseThatAreClosed) {
  constexpr int size = 50;
  End server = host(size);
  const auto seat = [&](int number) {
    End client = guest(token_for(number / 8, number % 8), number);
    return shake(client, server).size() == 4 && talk(client, server);
  };
  for (int number = 0; number < size; ++number) ASSERT_TRUE(seat(number));
  EXPECT_FALSE(seat(size));
  for (int number = size; number < 3 * size; ++number) {
    const int oldest = number - size;
    const Gate::Session closed = server.gate.find(oldest / 8, oldest % 8);
    ASSERT_NE(closed, 0U);
    server.gate.close(closed);
    ASSERT_TRUE(seat(number));
    EXPECT_EQ(server.gate.find(oldest / 8, oldest % 8), 0U);
    // The slot is the same, but the old handle neither closes nor seals for it.
    server.gate.close(closed);
    EXPECT_FALSE(server.seal().bytes.empty());
    server.session = closed;
    EXPECT_TRUE(server.seal().bytes.empty());
  }
}

TEST(Gate, ThreadsThatSealAtOnceShareNoSequenceNumber) {
  End server = host();
  End client = guest(token_for(1, 0));
  shake(client, server);
  std::array<std::vector<Sent>, 2> sealed;
  const auto work = [&](std::vector<Sent>* packets) {
    for (int i = 0; i < 500; ++i) packets->push_back(server.seal());
  };
  std::array workers{std::thread(work, &sealed[0]), std::thread(work, &sealed[1])};
  for (int i = 0; i < 500; ++i) EXPECT_TRUE(carries(client, server));
  for (std::thread& worker : workers) worker.join();
  for (const std::vector<Sent>& packets : sealed) {
    for (const Sent& packet : packets) ASSERT_EQ(client.take(packet).datagram, greeting);
  }
}

TEST(Gate, NamesTheCauseOfARefusal) {
  const auto names = [](const auto& result, const char* cause) {
    return !result && result.error().message.find(cause) != std::string::npos;
  };
  EXPECT_TRUE(names(Gate::create({.max_sessions = 0}), "max_sessions"));
  EXPECT_TRUE(names(Gate::create({.max_sessions = RETCON_MAX_SESSIONS + 1}), "max_sessions"));
  EXPECT_TRUE(names(host().gate.connect(0, at(0)), "needs a token"));
  End full = calling(calling(peer(0), 1), 2);
  EXPECT_TRUE(names(full.gate.connect(0, at(0)), "itself"));
  EXPECT_TRUE(names(full.gate.connect(3, at(3)), "in use"));
  EXPECT_TRUE(names(issue_token(studio_key, {.machine = -1, .expires_unix_s = 1}), "machine"));
  EXPECT_TRUE(names(issue_token(studio_key, {}), "expires_unix_s"));
  EXPECT_TRUE(names(read_token({}), "not a token"));
  Token newer = token_for(1, 0);
  newer.bytes[4] = 2;
  EXPECT_TRUE(names(full.gate.connect(1, at(1), &newer), "version"));
}

}  // namespace
}  // namespace retcon::secure_test
