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

// With its headers a mark is 30 bytes, which take 10 ms at 24 kbps.
TEST(Network, ANarrowLinkCarriesPacketsInTurnAndDropsThoseThatWouldWaitOver200Ms) {
  Network network({.link = {.rtt_ms = 100, .kbps = 24}});
  for (int mark = 0; mark < 30; ++mark) send(network, 0, 1, mark);
  EXPECT_EQ(network.queue_us(0, 1, 0), 210'000);
  EXPECT_EQ(network.queue_us(1, 0, 0), 0);
  EXPECT_EQ(arrivals(network, 1, 59'999), Marks{});
  EXPECT_EQ(arrivals(network, 1, 70'000), (Marks{0, 1}));
  EXPECT_EQ(arrivals(network, 1, 1'000'000).back(), 20);
  EXPECT_EQ(network.queue_us(0, 1, 1'000'000), 0);
}

TEST(Network, AnOverloadedLinkCarriesExactlyItsRate) {
  Network network({.link = {.kbps = 70'000}});
  for (int us = 0; us < 30'000; ++us) send(network, 0, 1, 0, us);
  EXPECT_EQ(arrivals(network, 1, 24'001).size(), 7000);
}

TEST(Network, ALinkThatWidensKeepsItsPacketsInOrder) {
  Network network({.link = {.kbps = 24}});
  send(network, 0, 1, 1);
  network.set_link(0, 1, {});
  send(network, 0, 1, 2);
  EXPECT_EQ(arrivals(network, 1, 10'001), (Marks{1, 2}));
}

TEST(Network, ARateNearZeroCarriesNothing) {
  Network network({.link = {.kbps = 1e-300}});
  send(network, 0, 1, 1);
  EXPECT_EQ(arrivals(network, 1, 60'000'000), Marks{});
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
