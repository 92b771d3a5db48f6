// Encrypted matches, with a stranger on the path.
#include "retcon/secure.hpp"

#include <chrono>
#include <ctime>
#include <thread>

#include "fixture.hpp"
#include "raw_socket.hpp"
#include "retcon/random.hpp"

namespace retcon::udp_test {
namespace {

class UdpSharedKey : public testing::Test {
 protected:
  UdpSharedKey() {
    must(guest.udp->add_peer(host.id, tap.socket.address()));
    for (Machine& machine : table.machines) must(machine.udp->use_shared_key(key, machine.id));
    table.each_frame = [this] { tap.forward(); };
  }

  Key key = must(generate_key());
  Options options = quick_options();
  Table table;
  Machine& host = table.add(0, options);
  Machine& guest = table.add(1, options);
  Tap tap{.ports = {host.udp->port(), guest.udp->port()}};
};

TEST_F(UdpSharedKey, TheTrafficIsWhatCrossesTheWire) {
  table.run_to_end();
  table.expect_offline_result(options);
  retcon_traffic seen{};
  for (const Tap::Copy& copy : tap.copies) {
    if (copy.to_port != host.udp->port()) continue;
    ++seen.sent_packets;
    seen.sent_bytes += std::ssize(copy.bytes);
    seen.largest_packet_bytes =
        std::max(seen.largest_packet_bytes, static_cast<int>(copy.bytes.size()));
  }
  EXPECT_EQ(guest.udp->traffic().sent_packets, seen.sent_packets);
  EXPECT_EQ(guest.udp->traffic().sent_bytes, seen.sent_bytes);
  EXPECT_EQ(guest.udp->traffic().largest_packet_bytes, seen.largest_packet_bytes);
}

TEST_F(UdpSharedKey, ARematchMayStartItsClockAgain) {
  table.run_to_end();
  options.ticks += 50;
  options.nonce = 5;
  for (Machine& machine : table.machines) machine.rematch(options);
  table.now_us = 0;
  table.run_to_end();
  table.expect_offline_result(options);
}

TEST_F(UdpSharedKey, AnotherKeyReachesNoMatch) {
  must(guest.udp->use_shared_key(must(generate_key()), guest.id));
  table.run_for_ms(1000);
  EXPECT_GT(host.udp->traffic().received_packets, 0);
  EXPECT_EQ(host.match.stats().received_packets + host.match.stats().invalid_packets, 0);
  EXPECT_EQ(guest.match.phase(), Phase::connecting);
}

TEST_F(UdpSharedKey, AFloodOfForgedReplayedAndTruncatedPacketsChangesNothing) {
  table.run_until([&] { return host.match.stats().confirmed_tick > 10; });
  const RawSocket stranger;
  retcon::Random random(1);
  std::int64_t sent = 0;
  table.each_frame = [&] {
    tap.forward();
    for (int i = 0; i < 24; ++i, ++sent) {
      auto [to_port, bytes] = tap.copies[random.next() % tap.copies.size()];
      const std::size_t place = random.next() % bytes.size();
      if (i % 3 == 0) bytes[place] ^= static_cast<std::uint8_t>(1 << random.next() % 8);
      if (i % 3 == 1) bytes.resize(place);
      // The tap's address is the one that both believe in.
      (i % 2 == 0 ? stranger : tap.socket).send(to_port, bytes);
    }
    std::ignore = stranger.receive_all();
  };
  table.run_to_end();
  table.expect_offline_result(options);
  for (const Machine& machine : table.machines) {
    EXPECT_EQ(machine.match.stats().invalid_packets, 0);
    EXPECT_EQ(machine.match.stats().repeated_packets, 0);
    EXPECT_GT(machine.udp->traffic().refused_packets, sent / 4);
  }
}

// A client behind a NAT.
class UdpToken : public testing::Test {
 protected:
  UdpToken() {
    must(host.udp->admit_tokens(key, room));
    must(client.udp->add_peer(server, inside.address()));
    table.each_frame = [this] {
      for (const auto& each : inside.receive_all())
        outside.back().send(host.udp->port(), each.bytes);
      for (const auto& each : outside.back().receive_all())
        inside.send(client.udp->port(), each.bytes);
    };
  }

  static Options served() { return {.mode = Mode::server, .players = 2, .timeout_ms = 1000}; }

  void use_token(std::uint64_t for_room, MachineId machine, std::int64_t lasts_s) {
    const std::int64_t now_s = std::time(nullptr);
    const Claims claims{.room = for_room,
                        .machine = machine,
                        .issued_unix_s = now_s - 7200,
                        .expires_unix_s = now_s + lasts_s};
    must(client.udp->use_token(must(issue_token(key, claims))));
  }

  static constexpr std::uint64_t room = 9;
  Key key = must(generate_key());
  Table table;
  Machine& host = table.add(server, served());
  Machine& client = table.add(0, served());
  RawSocket inside;
  std::deque<RawSocket> outside{1};
};

TEST_F(UdpToken, AClientKeepsItsSeatAcrossAChangeOfAddress) {
  use_token(room, 0, 3600);
  table.run_until([&] { return client.match.stats().confirmed_tick > 10; });
  const retcon_address before = *host.udp->address(0);
  outside.emplace_back();
  for (int ms = 0; ms < 3 * served().timeout_ms; ++ms) {
    table.run_for_ms(1);
    ASSERT_TRUE(host.match.link_stats(0)->connected) << ms;
  }
  EXPECT_FALSE(std::ranges::equal(before.bytes, host.udp->address(0)->bytes));
  EXPECT_EQ(client.match.phase(), Phase::running);
  EXPECT_GT(client.match.stats().confirmed_tick, host.match.stats().confirmed_tick - 10);
}

TEST_F(UdpToken, OnceExpiredItKeepsItsSeatButCannotTakeItAgain) {
  const auto began = std::chrono::steady_clock::now();
  use_token(room, 0, 3);
  table.run_until([&] { return host.match.link_stats(0)->connected; });
  std::this_thread::sleep_until(began + std::chrono::milliseconds(3100));
  table.run_for_ms(2 * served().timeout_ms);
  ASSERT_TRUE(host.match.link_stats(0)->connected);
  must(host.match.kick(0));
  table.run_until([&] { return !client.match.active(); });
  Options again = served();
  again.nonce = 5;
  client.rematch(again);
  table.run_for_ms(1000);
  EXPECT_FALSE(host.match.link_stats(0)->connected);
}

TEST_F(UdpToken, OnlyAFreshOneForThisRoomAndSeatIsAdmitted) {
  for (const auto& [for_room, machine, lasts_s] :
       {std::tuple{room, 0, -60}, std::tuple{room + 1, 0, 3600}, std::tuple{room, 1, 3600}}) {
    use_token(for_room, machine, lasts_s);
    table.run_for_ms(700);
    EXPECT_FALSE(host.match.link_stats(0)->connected);
    EXPECT_FALSE(host.match.link_stats(1)->connected);
  }
  use_token(room, 0, 3600);
  table.run_until([&] { return client.match.stats().confirmed_tick > 10; });
}

}  // namespace
}  // namespace retcon::udp_test
