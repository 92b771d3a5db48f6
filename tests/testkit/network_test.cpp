#include "network.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

namespace retcon::testkit {
namespace {

using Marks = std::vector<int>;

void send(Network& network, MachineId from, MachineId to, int mark, std::int64_t now_us = 0) {
  const std::array bytes{static_cast<std::uint8_t>(mark >> 8), static_cast<std::uint8_t>(mark)};
  network.send(from, to, bytes, now_us);
}

Marks arrivals(Network& network, MachineId to, std::int64_t now_us) {
  Marks marks;
  network.deliver(to, now_us, [&](const Network::Packet& packet) {
    marks.push_back(packet.bytes[0] << 8 | packet.bytes[1]);
  });
  return marks;
}

TEST(Network, APacketTakesHalfTheRoundTripOfItsOwnDirection) {
  Network network({.link = {.rtt_ms = 100}, .overrides = {{1, 0, {.rtt_ms = 20}}}});
  send(network, 0, 1, 7);
  send(network, 1, 0, 8);
  EXPECT_EQ(arrivals(network, 0, 10'000), Marks{8});
  EXPECT_EQ(arrivals(network, 1, 49'999), Marks{});
  EXPECT_EQ(arrivals(network, 1, 50'000), Marks{7});
}

TEST(Network, LosesDoublesAndReordersAsItsModelSays) {
  Network network({.link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.2, .duplicate = 0.5}});
  for (int mark = 0; mark < 10000; ++mark) send(network, 0, 1, mark);
  EXPECT_EQ(arrivals(network, 1, 39'999), Marks{});
  const Marks marks = arrivals(network, 1, 60'000);
  EXPECT_NEAR(static_cast<double>(marks.size()), 10000 * 0.8 * 1.5, 300);
  EXPECT_FALSE(std::ranges::is_sorted(marks));
}

TEST(Network, TrafficInOneDirectionDoesNotChangeAnothersLuck) {
  const Scenario scenario{.link = {.loss = 0.5}};
  Network quiet(scenario);
  Network busy(scenario);
  for (int mark = 0; mark < 100; ++mark) {
    send(quiet, 0, 1, mark);
    send(busy, 0, 1, mark);
    send(busy, 1, 0, mark);
  }
  const Marks marks = arrivals(quiet, 1, 1);
  EXPECT_EQ(arrivals(busy, 1, 1), marks);
  EXPECT_NE(arrivals(busy, 0, 1), marks);
}

TEST(Network, ACutDropsOnlyWhatIsSentWhileItLasts) {
  Network network({.link = {.rtt_ms = 100}});
  send(network, 0, 1, 1);
  network.set_cut(0, 1, true);
  send(network, 0, 1, 2);
  send(network, 1, 0, 3);
  network.set_cut(0, 1, false);
  send(network, 0, 1, 4);
  EXPECT_EQ(arrivals(network, 1, 50'000), (Marks{1, 4}));
  EXPECT_EQ(arrivals(network, 0, 50'000), Marks{3});
}

TEST(Network, WhatArrivesBeforeAMachineStartsIsLost) {
  Network network({.link = {.rtt_ms = 100}, .machines = {{.id = 1, .start_ms = 80}}});
  send(network, 0, 1, 1, 29'999);
  send(network, 0, 1, 2, 30'000);
  EXPECT_EQ(arrivals(network, 1, 80'000), Marks{2});
}

TEST(Network, AMachineThatComesBackGetsOnlyWhatArrivesFromThenOn) {
  Network network({.link = {.rtt_ms = 100}});
  send(network, 0, 1, 1, 0);
  send(network, 0, 1, 2, 30'000);
  network.close(1);
  network.reopen(1, 60'000);
  send(network, 0, 1, 3, 60'000);
  EXPECT_EQ(arrivals(network, 1, 200'000), (Marks{2, 3}));
}

TEST(Network, AServersClientsHaveNoLinkWithEachOther) {
  Network network({.options = {.mode = Mode::server}, .overrides = {{0, 1, {.rtt_ms = 20}}}});
  network.set_cut(1, 0, true);
  send(network, 0, 1, 1);
  send(network, server, 1, 2);
  send(network, 1, server, 3);
  EXPECT_EQ(arrivals(network, 1, 50'000), Marks{2});
  EXPECT_EQ(arrivals(network, server, 50'000), Marks{3});
}

TEST(Network, AFullQueueLosesTheRest) {
  Network network({});
  for (int i = 0; i < 70000; ++i) send(network, 0, 1, 0);
  EXPECT_EQ(arrivals(network, 1, 1).size(), 65536);
}

}  // namespace
}  // namespace retcon::testkit
