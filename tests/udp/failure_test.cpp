// Socket calls that fail.
#include <gmock/gmock.h>

#include <atomic>
#include <cerrno>

#include "fixture.hpp"
#include "raw_socket.hpp"

// The loopback network takes all that it is given, so the linker puts this in place of sendto.
namespace {
std::atomic<bool> is_send_buffer_full = false;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
decltype(sendto) __real_sendto;

ssize_t __wrap_sendto(int socket, const void* data, std::size_t size, int flags, const sockaddr* to,
                      socklen_t to_size) {
  if (!is_send_buffer_full) return __real_sendto(socket, data, size, flags, to, to_size);
  errno = EAGAIN;
  return -1;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace retcon::udp_test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

auto are_all(MachineId machine, const std::string& cause) {
  return AllOf(Not(IsEmpty()), Each(Pair(machine, HasSubstr(cause))));
}

struct Hosts {
  const char* name;
  const char* own;
  const char* others;
};

void PrintTo(const Hosts& hosts, std::ostream* out) { *out << hosts.name; }

class UdpClosedPort : public testing::TestWithParam<Hosts> {};

TEST_P(UdpClosedPort, IsAnEventAndCostsTheOtherPeersNothing) {
  Options options = quick_options(3);
  options.timeout_ms = 500;
  Table table;
  Machine& survivor = table.add(0, options, GetParam().own);
  Machine& dying = table.add(1, options, GetParam().others);
  Machine& other = table.add(2, options, GetParam().others);
  survivor.add_peer(dying);
  survivor.add_peer(other);
  other.add_peer(dying);
  table.run_until([&] { return survivor.match.stats().confirmed_tick > 100; });
  dying.udp.reset();
  table.run_to_end();

  for (const Machine* machine : {&survivor, &other}) {
    EXPECT_EQ(machine->match.phase(), Phase::finished);
    EXPECT_THAT(machine->transport_errors, are_all(dying.id, "machine 1: port unreachable"));
  }
  EXPECT_EQ(survivor.state(), other.state());
  EXPECT_EQ(other.match.link_stats(survivor.id)->loss, 0);
}

INSTANTIATE_TEST_SUITE_P(Loopback, UdpClosedPort,
                         testing::Values(Hosts{"IPv4", "127.0.0.1", "127.0.0.1"},
                                         Hosts{"IPv6", "[::1]", "[::1]"},
                                         Hosts{"DualStack", "[::]", "127.0.0.1"}),
                         testing::PrintToStringParamName());

TEST(UdpFailure, ABounceLosesNoDatagramForAnotherPeer) {
  Machine machine(0, quick_options(3));
  const RawSocket listener;
  must(machine.udp->add_peer(1, RawSocket().address()));
  must(machine.udp->add_peer(2, listener.address()));
  for (int ms = 0; ms < 2000; ++ms) machine.frame(ms * 1000);
  const std::int64_t sent_to_each = machine.match.stats().sent_packets / 2;
  EXPECT_GT(sent_to_each, 1);
  EXPECT_EQ(std::ssize(listener.receive_all()), sent_to_each);
}

TEST(UdpFailure, APeerThatStartsLateOrClosesAfterTheEndIsNoEvent) {
  for (const MachineId late_id : {0, 1}) {
    const Options options = quick_options();
    Table table;
    Machine& early = table.add(1 - late_id, options);
    Machine& late = table.add(late_id, options);
    early.add_peer(late);
    late.udp.reset();
    table.run_for_ms(1500);
    late.udp = must(Udp::open(late.address));
    table.each_frame = [&] {
      for (Machine& machine : table.machines) {
        if (!machine.match.active()) machine.udp.reset();
      }
    };
    table.run_to_end();
    table.expect_offline_result(options);
  }
}

TEST(UdpFailure, ABounceDoesNotEndAWait) {
  Machine machine(0, quick_options());
  must(machine.udp->add_peer(1, RawSocket().address()));
  while (machine.match.stats().sent_packets < 3) {
    must(machine.udp->update(machine.match));
    machine.udp->wait(machine.match);
    ASSERT_GE(Udp::now_us(), machine.match.next_update_us());
  }
}

TEST(UdpFailure, ASendThatTheSystemRefusesIsAnEventAndPlayGoesOn) {
  const Options options = quick_options();
  Table table;
  Machine& peer = table.add(0, options);
  Machine& sender = table.add(1, options);
  // The loopback network's broadcast address, which an ordinary socket may not send to.
  must(sender.udp->add_peer(peer.id, "127.255.255.255:" + std::to_string(peer.udp->port())));
  table.run_for_ms(100);
  EXPECT_THAT(sender.transport_errors, are_all(peer.id, "Permission denied"));

  sender.transport_errors.clear();
  sender.add_peer(peer);
  table.run_to_end();
  table.expect_offline_result(options);
}

TEST(UdpFailure, AFullSendBufferIsAnEventAndPlayGoesOn) {
  const Options options = quick_options();
  Table table;
  const Machine& first = table.add(0, options);
  table.add(1, options);
  table.introduce();
  table.run_until([&] { return first.match.stats().confirmed_tick > 20; });
  is_send_buffer_full = true;
  table.run_for_ms(100);
  is_send_buffer_full = false;
  for (Machine& machine : table.machines) {
    EXPECT_THAT(machine.transport_errors, are_all(1 - machine.id, "the send buffer is full"));
    machine.transport_errors.clear();
  }
  table.run_to_end();
  table.expect_offline_result(options);
}

}  // namespace
}  // namespace retcon::udp_test
