// Datagrams that belong to no match.
#include "fixture.hpp"
#include "raw_socket.hpp"
#include "retcon/random.hpp"

namespace retcon::udp_test {
namespace {

class UdpJunk : public testing::Test {
 protected:
  UdpJunk() {
    must(sender.udp->add_peer(target.id, tap.socket.address()));
    table.each_frame = [this] { tap.forward(); };
  }

  [[nodiscard]] std::int64_t invalid_packets() const {
    return target.match.stats().invalid_packets;
  }

  Options options = quick_options();
  Table table;
  Machine& target = table.add(0, options);
  Machine& sender = table.add(1, options);
  Tap tap{.ports = {target.udp->port(), sender.udp->port()}};
  RawSocket stranger;
};

TEST_F(UdpJunk, IsCountedAndChangesNothing) {
  retcon::Random random(1);
  std::int64_t sent = 0;
  for (const int size : {0, 1, 2, 5, 16, 64, 1199, 1200, 1201, 1202, 9000, 65507}) {
    for (const RawSocket* from : {&stranger, &tap.socket}) {
      Bytes junk(size);
      for (std::uint8_t& byte : junk) byte = static_cast<std::uint8_t>(random.next());
      from->send(target.udp->port(), junk);
      ++sent;
      table.run_for_ms(10);
    }
  }
  EXPECT_EQ(invalid_packets(), sent);
  table.run_to_end();
  table.expect_offline_result(options);
  EXPECT_TRUE(stranger.receive_all().empty());
}

TEST_F(UdpJunk, ARealPacketWithAnOversizedTailIsInvalid) {
  table.run_until([&] { return target.match.stats().confirmed_tick > 10; });
  table.each_frame = [] {};
  table.run_for_ms(10);
  const std::int64_t before = invalid_packets();
  std::int64_t sent = 0;
  for (auto& [from_port, bytes] : tap.socket.receive_all()) {
    if (from_port != sender.udp->port()) continue;
    bytes.resize(2 * RETCON_MAX_DATAGRAM_BYTES);
    tap.socket.send(target.udp->port(), bytes);
    ++sent;
  }
  table.run_for_ms(1);
  EXPECT_GT(sent, 0);
  EXPECT_EQ(invalid_packets() - before, sent);
}

TEST_F(UdpJunk, ABacklogIsReadInBoundedStepsUntilItIsGone) {
  for (int i = 0; i < RETCON_DRIVER_MAX_READS * 3 / 2; ++i) stranger.send(target.udp->port(), {0});
  target.frame(0);
  // How many the system keeps depends on its settings.
  EXPECT_GT(invalid_packets(), 100);
  EXPECT_LE(invalid_packets(), RETCON_DRIVER_MAX_READS);

  target.frame(0);
  const std::int64_t backlog = invalid_packets();
  stranger.send(target.udp->port(), {0});
  target.frame(0);
  EXPECT_EQ(invalid_packets(), backlog + 1);

  table.run_to_end();
  table.expect_offline_result(options);
}

}  // namespace
}  // namespace retcon::udp_test
