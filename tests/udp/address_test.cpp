// Addresses that the user gives.
#include <gmock/gmock.h>

#include "fixture.hpp"

namespace retcon::udp_test {
namespace {

using testing::HasSubstr;

template <class T>
void expect_refusal(const Result<T>& result, const std::string& cause,
                    retcon_status status = RETCON_INVALID_ARGUMENT) {
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().status, status);
  EXPECT_THAT(result.error().message, HasSubstr(cause));
}

TEST(UdpAddress, AMalformedOneIsRefusedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "expected host:port"},
      {"127.0.0.1", "expected host:port"},
      {":7000", "expected host:port"},
      {"[::1]", "expected host:port"},
      {"::1:7000", "goes in brackets"},
      {"[::1:7000", "goes in brackets"},
      {"[]:7000", "must hold an IPv6 address"},
      {"[127.0.0.1]:7000", "must hold an IPv6 address"},
      {"127.0.0.1:", "from 0 to 65535"},
      {"127.0.0.1:65536", "from 0 to 65535"},
      {"127.0.0.1:-1", "from 0 to 65535"},
      {"127.0.0.1:70x", "from 0 to 65535"},
      {std::string(500, 'a') + ":http", "from 0 to 65535"},
      // No query can hold an empty label, so no name server is asked.
      {"a..b:7000", "cannot find the host"}};
  Udp udp = must(Udp::open("127.0.0.1:0"));
  for (const auto& [address, cause] : cases) {
    SCOPED_TRACE(address);
    expect_refusal(Udp::open(address), cause);
    expect_refusal(udp.add_peer(1, address), cause);
  }
}

TEST(UdpAddress, APeerNeedsAHostAPortAndASeat) {
  Udp udp = must(Udp::open("127.0.0.1:0"));
  expect_refusal(udp.add_peer(1, "127.0.0.1:0"), "port cannot be 0");
  expect_refusal(udp.add_peer(1, "0.0.0.0:7000"), "wildcard");
  expect_refusal(udp.add_peer(no_machine, "127.0.0.1:7000"), "from 0 to 1023");
  expect_refusal(udp.add_peer(1024, "127.0.0.1:7000"), "from 0 to 1023");
  EXPECT_TRUE(udp.add_peer(1023, "127.0.0.1:7000"));
}

TEST(UdpAddress, APeerOfTheOtherFamilyIsRefused) {
  expect_refusal(must(Udp::open("127.0.0.1:0")).add_peer(1, "[::1]:7000"), "socket is IPv4");
  expect_refusal(must(Udp::open("[::1]:0")).add_peer(1, "127.0.0.1:7000"), "socket is IPv6");
}

TEST(UdpAddress, APortInUseIsRefusedUntilItIsClosed) {
  Machine owner(0, quick_options());
  expect_refusal(Udp::open(owner.address), owner.address + ": Address already in use",
                 RETCON_TRANSPORT_FAILED);
  const std::uint16_t port = owner.udp->port();
  owner.udp.reset();
  EXPECT_EQ(must(Udp::open(owner.address)).port(), port);
}

TEST(UdpAddress, HostNamesAreLookedUp) {
  const Options options = quick_options();
  Table table;
  table.add(0, options, "localhost");
  table.add(1, options, "localhost");
  table.introduce();
  table.run_to_end();
  table.expect_offline_result(options);
}

TEST(UdpAddress, ADualStackSocketPlaysBothFamiliesAtOnce) {
  Options options = quick_options();
  options.mode = Mode::relay;
  Table table;
  const std::string port = std::to_string(table.add(server, options, "[::]").udp->port());
  must(table.add(0, options, "127.0.0.1").udp->add_peer(server, "127.0.0.1:" + port));
  must(table.add(1, options, "[::1]").udp->add_peer(server, "[::1]:" + port));
  table.run_to_end();
  table.expect_offline_result(options);
}

TEST(UdpAddress, NullArgumentsAreRefused) {
  retcon_udp* udp = nullptr;
  retcon_error error{};
  EXPECT_EQ(retcon_udp_open(nullptr, &udp, &error), RETCON_INVALID_ARGUMENT);
  EXPECT_THAT(error.message, HasSubstr("NULL"));
  EXPECT_EQ(retcon_udp_open("127.0.0.1:0", nullptr, nullptr), RETCON_INVALID_ARGUMENT);
  ASSERT_EQ(retcon_udp_open("127.0.0.1:0", &udp, nullptr), RETCON_OK);
  EXPECT_EQ(retcon_udp_add_peer(udp, 1, nullptr, nullptr), RETCON_INVALID_ARGUMENT);
  EXPECT_EQ(retcon_driver_impair(retcon_udp_driver(udp), nullptr, 1, nullptr),
            RETCON_INVALID_ARGUMENT);
  EXPECT_EQ(retcon_driver_update(retcon_udp_driver(udp), nullptr, nullptr),
            RETCON_INVALID_ARGUMENT);
  retcon_driver_destroy(retcon_udp_driver(udp));
  retcon_driver_destroy(retcon_udp_driver(nullptr));
}

}  // namespace
}  // namespace retcon::udp_test
