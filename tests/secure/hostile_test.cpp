// Packets that no honest end sent, or not then and there.
#include "ends.hpp"
#include "retcon/random.hpp"

namespace retcon::secure_test {
namespace {

constexpr std::uint32_t stranger = 666;

bool is_dropped(const Heard& heard) {
  return heard.verdict >= RETCON_GATE_MALFORMED && heard.reply == nullptr && heard.session == 0;
}

// Tries every flipped bit, every truncation and one byte more, before the packet itself.
Heard take_after_damaged_copies(End& end, const Sent& packet) {
  for (std::size_t bit = 0; bit < 8 * packet.bytes.size(); ++bit) {
    Sent flipped = packet;
    flipped.bytes[bit / 8] ^= 1 << bit % 8;
    EXPECT_TRUE(is_dropped(end.take(flipped))) << "kind " << +packet.bytes[0] << ", bit " << bit;
  }
  for (std::size_t size = 0; size <= packet.bytes.size() + 1; ++size) {
    Sent resized = packet;
    resized.bytes.resize(size);
    resized.bytes.shrink_to_fit();
    if (size == packet.bytes.size()) continue;
    EXPECT_TRUE(is_dropped(end.take(resized))) << "kind " << +packet.bytes[0] << ", size " << size;
  }
  return end.take(packet);
}

void expect_damage_to_change_nothing(End caller, End answerer) {
  const auto converse_with_damage = [&](std::size_t length) {
    Sent packet = caller.seal();
    for (std::size_t turn = 0; turn < length; ++turn) {
      ASSERT_FALSE(packet.bytes.empty());
      End& sender = turn % 2 == 0 ? caller : answerer;
      EXPECT_TRUE(is_dropped(sender.take_from(packet.to, packet))) << "reflected, turn " << turn;
      packet = take_after_damaged_copies(turn % 2 == 0 ? answerer : caller, packet).answer;
    }
  };
  converse_with_damage(4);
  caller.place = 5;
  pass_ms(300, caller, answerer);
  converse_with_damage(3);
  EXPECT_TRUE(talk(caller, answerer));
}

TEST(Hostile, NoDamagedTruncatedOrReflectedPacketOfAnyKindIsTaken) {
  expect_damage_to_change_nothing(guest(token_for(1, 0)), host());
  expect_damage_to_change_nothing(calling(peer(0), 1), peer(1));
}

TEST(Hostile, AHelloUnderAnotherKeyOrForAnotherMachineGetsNoReply) {
  EXPECT_TRUE(is_dropped(host(4, other_key).take(guest(token_for(1, 0)).seal())));
  EXPECT_TRUE(is_dropped(peer(1).take(guest(token_for(1, 0)).seal())));
  const Sent hello = calling(peer(0), 1).seal();
  EXPECT_TRUE(is_dropped(peer(1, other_key).take(hello)));
  EXPECT_TRUE(is_dropped(peer(2).take(hello)));
  EXPECT_TRUE(is_dropped(host().take(hello)));
}

TEST(Hostile, NoRepliesOutweighAHelloAndNoSeatIsTakenBeforeTheCookie) {
  End server = host(1);
  for (int number = 0; number < 20; ++number) {
    const Sent hello = guest(token_for(1, number), number).seal();
    const Heard heard = server.take(hello);
    EXPECT_EQ(heard.answer.to, hello.from);
    EXPECT_LT(heard.answer.bytes.size(), hello.bytes.size());
    EXPECT_EQ(server.gate.find(1, number), 0U);
  }
  End client = guest(token_for(2, 0));
  shake(client, server);
  EXPECT_TRUE(talk(client, server));
}

TEST(Hostile, ACookieIsGoodOnlyAtItsAddressAndForTenSeconds) {
  End server = host();
  End client = guest(token_for(1, 0));
  const Sent hello = client.take(server.take(client.seal()).answer).answer;
  EXPECT_EQ(server.take_from(stranger, hello).verdict, RETCON_GATE_HANDSHAKE);
  pass_ms(10'001, client, server);
  const Heard late = server.take(hello);
  EXPECT_EQ(server.gate.find(1, 0), 0U);
  // The client is given another.
  client.take(late.answer);
  shake(client, server);
  EXPECT_TRUE(talk(client, server));
}

TEST(Hostile, AReplayedHandshakeDisplacesNoSessionAndRevivesNone) {
  End server = host(1);
  const Token token = token_for(1, 0);
  End first = guest(token);
  std::vector<Sent> recorded = shake(first, server);
  recorded.push_back(first.seal());
  const auto replay_to = [&](End& end) {
    for (const Sent& packet : recorded) {
      const Heard heard = end.take(packet);
      EXPECT_TRUE(heard.verdict == RETCON_GATE_HANDSHAKE || is_dropped(heard)) << heard.verdict;
      EXPECT_LE(heard.answer.bytes.size(), packet.bytes.size());
    }
  };
  End second = guest(token);
  replay_to(second);
  shake(second, server);
  replay_to(server);
  EXPECT_TRUE(talk(second, server));

  server.gate.close(server.session);
  replay_to(server);
  // Nor once its entry has gone to another seat, nor on a restarted server.
  End other = guest(token_for(2, 0));
  shake(other, server);
  server.gate.close(server.session);
  replay_to(server);
  End restarted = host();
  replay_to(restarted);
}

TEST(Hostile, CopiesThatOutrunAClientsPacketsDoNotTakeItsSeat) {
  End server = host();
  End client = guest(token_for(1, 0));
  shake(client, server);
  int probes = 0;
  for (const int gap_ms : {16, 16, 1000, 16, 300}) {
    pass_ms(gap_ms, client, server);
    const Sent packet = client.seal();
    const Sent probe = server.take_from(stranger, packet).answer;
    EXPECT_EQ(server.take(packet).verdict, RETCON_GATE_REPLAYED);
    // The stranger passes the probe on, also as if from the server, and outruns the echo too.
    if (!probe.bytes.empty()) {
      ++probes;
      EXPECT_TRUE(is_dropped(client.take_from(stranger, probe)));
      EXPECT_EQ(server.take_from(stranger, client.take(probe).answer).verdict,
                RETCON_GATE_HANDSHAKE);
    }
    EXPECT_TRUE(carries(server, client));
  }
  EXPECT_EQ(probes, 2);
}

TEST(Hostile, ACopyThatOutrunsAHelloDoesNotOpenTheSeatElsewhere) {
  End server = host();
  End client = guest(token_for(1, 0));
  const Sent hello = client.seal();
  EXPECT_TRUE(is_dropped(client.take_from(stranger, server.take_from(stranger, hello).answer)));
  const Sent proof = client.take(server.take(hello).answer).answer;
  EXPECT_EQ(server.take_from(stranger, proof).verdict, RETCON_GATE_HANDSHAKE);
  converse(client, server, proof);
  EXPECT_TRUE(talk(client, server));
}

TEST(Hostile, OnlyTheAddressThatWasProbedCanBeMovedTo) {
  End server = host();
  End client = guest(token_for(1, 0));
  shake(client, server);
  const Sent old = client.seal();
  server.take(old);
  pass_ms(300, client, server);
  EXPECT_TRUE(is_dropped(server.take_from(stranger, old)));
  const Sent echo = client.take(server.take_from(2, client.seal()).answer).answer;
  EXPECT_EQ(server.take_from(stranger, echo).verdict, RETCON_GATE_HANDSHAKE);
  EXPECT_EQ(server.seal().to, client.place);
}

TEST(Hostile, AFloodAllocatesNothingAndLeavesTheSessionAlone) {
  End server = host(2);
  End client = guest(token_for(1, 0));
  std::vector<Sent> recorded = shake(client, server);
  recorded.push_back(client.seal());
  server.take(recorded.back());
  recorded.push_back(guest(token_for(1, 1)).seal());
  recorded.push_back(guest(token_for(1, 2, issue_s - 60)).seal());

  retcon::Random random(1);
  Bytes bytes(1300);
  ASSERT_GT(allocations, 0U);
  const std::size_t before = allocations;
  int taken = 0;
  int amplified = 0;
  for (std::uint32_t place = 2; place < 20'000; ++place) {
    const Bytes& model = recorded[place % recorded.size()].bytes;
    std::memcpy(bytes.data(), model.data(), model.size());
    const auto size = random.between(0, 1) == 0 ? std::ssize(model) : random.between(0, 1300);
    bytes[random.between(0, 399)] = static_cast<std::uint8_t>(random.next());
    const std::span packet = std::span(bytes).first(size);
    const Gate::Arrival arrival = server.gate.receive(at(place), packet, place, issue_s);
    taken += arrival.session != 0 ? 1 : 0;
    amplified += arrival.reply != nullptr && arrival.reply->size > packet.size() ? 1 : 0;
  }
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(taken, 0);
  EXPECT_EQ(amplified, 0);
  EXPECT_TRUE(talk(client, server));
}

}  // namespace
}  // namespace retcon::secure_test
