// A link made bad on purpose, and the waits that send what it holds.
#include <gmock/gmock.h>

#include <cmath>

#include "fixture.hpp"
#include "raw_socket.hpp"

namespace retcon::udp_test {
namespace {

constexpr retcon_impairment longest_delay{.rtt_ms = 60'000};

// A machine that greets a socket which never answers.
class UdpImpairment : public testing::Test {
 protected:
  UdpImpairment() { must(machine.udp->add_peer(1, listener.address())); }

  static Options patient_options() {
    Options options = quick_options();
    options.connect_timeout_ms = 0;
    return options;
  }

  void send_one_packet() {
    const std::int64_t before = machine.match.stats().sent_packets;
    while (machine.match.stats().sent_packets == before) machine.frame(now_us += 10'000);
  }

  std::size_t arrived() { return listener.receive_all().size(); }

  Machine machine{0, patient_options()};
  RawSocket listener;
  std::int64_t now_us = 0;
};

TEST_F(UdpImpairment, CanBeChangedAtAnyTime) {
  for (const auto& [link, copies] :
       {std::pair{retcon_impairment{.loss = 1}, 0}, std::pair{retcon_impairment{.duplicate = 1}, 2},
        std::pair{retcon_impairment{}, 1}}) {
    must(machine.udp->impair(link));
    send_one_packet();
    EXPECT_EQ(arrived(), copies);
  }
}

TEST_F(UdpImpairment, SettingItInEveryFrameStillLosesItsShare) {
  std::size_t total = 0;
  for (int i = 0; i < 400; ++i) {
    must(machine.udp->impair({.loss = 0.25}, 7));
    send_one_packet();
    total += arrived();
  }
  EXPECT_NEAR(static_cast<double>(total), 300, 30);
}

TEST_F(UdpImpairment, AValueOutOfRangeIsRefusedByName) {
  EXPECT_THAT(machine.udp->impair({.loss = 1.5}).error().message, testing::HasSubstr("loss"));
  EXPECT_THAT(machine.udp->impair({.rtt_ms = NAN}).error().message, testing::HasSubstr("rtt_ms"));
  EXPECT_THAT(machine.udp->impair({.kbps = -1}).error().message, testing::HasSubstr("kbps"));
  send_one_packet();
  EXPECT_EQ(arrived(), 1);
}

TEST_F(UdpImpairment, FlushSendsHeldPacketsNoSoonerThanTheyAreDue) {
  must(machine.udp->impair({.rtt_ms = 40}));
  const std::int64_t start_us = Udp::now_us();
  send_one_packet();
  machine.udp->flush();
  EXPECT_GE(Udp::now_us() - start_us, 20'000);
  EXPECT_EQ(arrived(), 1);
}

TEST_F(UdpImpairment, ANarrowLinkDropsWhatWouldWaitTooLong) {
  must(machine.udp->impair({.kbps = 0.001}));
  for (int i = 0; i < 5; ++i) send_one_packet();
  EXPECT_EQ(arrived(), 0);
  machine.udp.reset();
  EXPECT_EQ(arrived(), 1);
}

TEST_F(UdpImpairment, WaitUntilSendsHeldPacketsAndSleepsThroughArrivals) {
  must(machine.udp->impair({.rtt_ms = 10}));
  send_one_packet();
  listener.send(machine.udp->port(), {0});
  const std::int64_t deadline_us = Udp::now_us() + 20'000;
  machine.udp->wait_until(deadline_us);
  EXPECT_GE(Udp::now_us(), deadline_us);
  EXPECT_EQ(arrived(), 1);
}

TEST_F(UdpImpairment, WaitEndsForADatagram) {
  // On this clock the match has no work for an hour, so only the datagram can end the wait.
  now_us = Udp::now_us() + 3'600'000'000;
  send_one_packet();
  listener.send(machine.udp->port(), {0});
  machine.udp->wait(machine.match);
  machine.frame(now_us);
  EXPECT_EQ(machine.match.stats().invalid_packets, 1);
}

TEST_F(UdpImpairment, ClosingSendsWhatIsStillHeld) {
  must(machine.udp->impair(longest_delay));
  send_one_packet();
  EXPECT_EQ(arrived(), 0);
  machine.udp.reset();
  EXPECT_EQ(arrived(), 1);
}

TEST_F(UdpImpairment, PacketsPastTheLimitAreLost) {
  must(machine.udp->impair(longest_delay));
  for (int i = 0; i < RETCON_DRIVER_MAX_HELD_PACKETS; ++i) send_one_packet();
  must(machine.udp->impair({.rtt_ms = 0.001}));
  send_one_packet();
  machine.udp->wait_until(Udp::now_us() + 1000);
  EXPECT_EQ(arrived(), 0);
}

}  // namespace
}  // namespace retcon::udp_test
