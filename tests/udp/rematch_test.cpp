// Addresses that are learnt, and sockets that outlive their match.
#include "fixture.hpp"
#include "raw_socket.hpp"

namespace retcon::udp_test {
namespace {

// Machine 1 is given machine 0's address, and machine 0 has to learn machine 1's.
class UdpRematch : public testing::Test {
 protected:
  void SetUp() override {
    must(guest.udp->add_peer(host.id, tap.socket.address()));
    table.each_frame = [this] { tap.forward(); };
    play_to_end();
    old_packets = tap.copies;
    ASSERT_GT(old_packets.size(), 100);

    // Other inputs at the end, so that the old result cannot pass for the new one.
    options.ticks += 50;
    host.rematch(options);
    guest.rematch(options);
  }

  void play_to_end() {
    table.run_to_end();
    table.expect_offline_result(options);
  }

  // Sends all the old packets again and again, a few in each frame.
  void keep_replaying_from(const RawSocket& socket) {
    table.each_frame = [this, &socket, next = std::size_t{0}]() mutable {
      tap.forward();
      for (int i = 0; i < 10; ++i) {
        const Tap::Copy& old = old_packets[next++ % old_packets.size()];
        socket.send(old.to_port, old.bytes);
      }
    };
  }

  Options options = quick_options();
  Table table;
  Machine& host = table.add(0, options);
  Machine& guest = table.add(1, options);
  Tap tap{.ports = {host.udp->port(), guest.udp->port()}};
  std::vector<Tap::Copy> old_packets;
};

TEST_F(UdpRematch, OldPacketsFromThePeersOwnAddressAreIgnored) {
  keep_replaying_from(tap.socket);
  play_to_end();
  EXPECT_GT(host.match.stats().invalid_packets, 100);
}

TEST_F(UdpRematch, OldPacketsFromAnotherAddressDoNotTakeTheSeat) {
  const RawSocket stranger;
  keep_replaying_from(stranger);
  play_to_end();
  EXPECT_GT(host.match.stats().invalid_packets, 100);
  // The guest has a configured address for the host, which no unproven greeting displaces.
  for (const auto& received : stranger.receive_all()) {
    EXPECT_NE(received.from_port, guest.udp->port());
  }
}

TEST_F(UdpRematch, AProvenAddressOutlastsOldGreetings) {
  table.run_until([&] { return host.match.stats().confirmed_tick > 0; });
  const RawSocket stranger;
  keep_replaying_from(stranger);
  play_to_end();
  EXPECT_TRUE(stranger.receive_all().empty());
}

TEST_F(UdpRematch, APeerMayComeBackOnANewPort) {
  guest.udp = must(Udp::open("127.0.0.1:0"));
  guest.add_peer(host);
  play_to_end();
}

TEST_F(UdpRematch, TheSameSocketsMaySwapSeats) {
  std::swap(host.id, guest.id);
  host.rematch(options);
  guest.rematch(options);
  must(guest.udp->add_peer(host.id, tap.socket.address()));
  play_to_end();
}

TEST(UdpLearning, AnOldGreetingInTheMiddleOfTheHandshakeOnlyDelaysIt) {
  const Options options = quick_options();
  const RawSocket stranger;
  Machine earlier(1, options);
  must(earlier.udp->add_peer(0, stranger.address()));
  earlier.frame(777);

  Table table;
  Machine& host = table.add(0, options);
  Machine& guest = table.add(1, options);
  guest.add_peer(host);
  guest.frame(table.now_us);
  host.frame(table.now_us);
  // The guest is about to accept the host's answer, while the host turns to the stranger.
  stranger.send(host.udp->port(), stranger.receive_all().at(0).bytes);
  table.run_to_end();
  table.expect_offline_result(options);
}

TEST(UdpLearning, AProvenGreetingReplacesAConfiguredAddress) {
  const Options options = quick_options();
  Table table;
  Machine& host = table.add(0, options);
  Machine& guest = table.add(1, options);
  Tap tap{.ports = {host.udp->port(), guest.udp->port()}};
  must(guest.udp->add_peer(host.id, tap.socket.address()));
  // The address that the host was given leads to the guest only until the handshake is over.
  const RawSocket old_address;
  must(host.udp->add_peer(guest.id, old_address.address()));
  table.each_frame = [&] {
    tap.forward();
    if (host.match.phase() != Phase::connecting) return;
    for (const auto& received : old_address.receive_all()) {
      tap.socket.send(guest.udp->port(), received.bytes);
    }
  };
  table.run_to_end();
  table.expect_offline_result(options);
}

// A server that plays on, with a client in the first of its seats.
class UdpSeats : public testing::Test {
 protected:
  UdpSeats() {
    table.introduce();
    await_snapshots(first);
  }

  static Options served() {
    Options options = quick_options(40);
    options.mode = Mode::server;
    options.ticks = 0;
    return options;
  }

  Machine& add_client(MachineId id) {
    Machine& client = table.add(id, served());
    client.add_peer(host);
    return client;
  }

  void await_snapshots(const Machine& client) {
    const Tick now = host.match.stats().confirmed_tick;
    table.run_until([&] { return client.match.stats().confirmed_tick > now + 10; });
  }

  void let_first_leave() {
    first.match.leave();
    table.run_until([&] { return !first.match.active(); });
  }

  Table table;
  Machine& host = table.add(server, served());
  Machine& first = table.add(0, served());
};

TEST_F(UdpSeats, EachOfManyClientsIsToldApart) {
  for (MachineId id = 39; id > 0; --id) add_client(id);
  for (const Machine& machine : table.machines) await_snapshots(machine);
  EXPECT_EQ(host.match.stats().invalid_packets, 0);
}

TEST_F(UdpSeats, OneInUseIsNotTakenFromAnotherPort) {
  const Machine& second = add_client(0);
  table.run_for_ms(300);
  await_snapshots(first);
  EXPECT_EQ(second.match.phase(), Phase::connecting);
}

TEST_F(UdpSeats, AFreeOneIsTakenFromAnotherPort) {
  let_first_leave();
  await_snapshots(add_client(0));
}

TEST_F(UdpSeats, AnAddressMayComeBackForAnother) {
  let_first_leave();
  first.id = 1;
  first.rematch(served());
  await_snapshots(first);
  await_snapshots(add_client(0));
  await_snapshots(first);
}

}  // namespace
}  // namespace retcon::udp_test
