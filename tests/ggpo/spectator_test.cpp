#include "room.hpp"

namespace ggpo_test {
namespace {

using namespace std::chrono_literals;

TEST(GgpoSpectator, WatchesThroughAnyHostWithoutSavingOrGuessing) {
  Room room({0, 1, 0});
  const Machines spectators{&room.add_spectator(0), &room.add_spectator(1), &room.add_spectator(1)};
  EXPECT_EQ(spectators[0]->step(), GGPO_ERRORCODE_NOT_SYNCHRONIZED);
  room.connect();
  EXPECT_EQ(spectators[0]->step(), GGPO_ERRORCODE_PREDICTION_THRESHOLD);
  EXPECT_THAT(rests_of(room[1].events, "synchronized "),
              testing::UnorderedElementsAre("1", "3", "1000", "1001"));
  EXPECT_EQ(room[1].events.back(), "running");

  // Far more than GGPO keeps for a spectator that has stopped.
  play_to({&room[0], &room[1]}, 1500);
  play_to(room.all(), 1500);
  Lines expected = handshake_with(0);
  expected.emplace_back("running");
  for (Machine* spectator : spectators) {
    EXPECT_EQ(spectator->state, offline(1500, {0, 0, 0}));
    EXPECT_EQ(spectator->events, expected);
    EXPECT_THAT(spectator->calls, ElementsAre("begin watcher"));
    EXPECT_EQ(spectator->step(), GGPO_ERRORCODE_PREDICTION_THRESHOLD);
  }
  EXPECT_GT(room[1].stats(1001).network.kbps_sent, 0);
}

TEST(GgpoSpectator, SeesAPlayerGoAtTheSameFrame) {
  Room room({0, 1});
  Machine& spectator = room.add_spectator(1);
  room.connect();
  play_to({&room[0], &room[1]}, 30);
  ggpo_disconnect_player(room[1].use(), 1);
  play_to(room.all(), 60);
  EXPECT_EQ(spectator.frames, room[1].frames);
  EXPECT_EQ(spectator.frames.back().disconnect_flags, 1);
}

TEST(GgpoSpectator, ItsHostWaitsForItToStartUnlessItIsDisconnected) {
  Room room({0, 1});
  room.add_spectator(0);
  const Machines players{&room[0], &room[1]};
  until(players, [&] { return room[1].has("running"); });
  idle_for(players, 50ms);
  EXPECT_FALSE(room[0].has("running"));
  ASSERT_EQ(ggpo_disconnect_player(room[0].use(), 1000), GGPO_OK);
  play_to(players, 20);
  EXPECT_TRUE(room[0].has("disconnected 1000"));
  EXPECT_EQ(room[0].add(GGPO_PLAYERTYPE_SPECTATOR, 0, free_port()), GGPO_ERRORCODE_INVALID_REQUEST);
}

TEST(GgpoSpectator, OneThatIsSilentOrDisconnectedCostsThePlayersNothing) {
  Room room({0});
  room.add_spectator(0);
  Machine& dismissed = room.add_spectator(0);
  room.connect();
  ggpo_disconnect_player(room[0].use(), 1001);
  until(room.all(), [&] { return dismissed.has("disconnected 0"); });
  ggpo_set_disconnect_timeout(room[0].use(), 100);
  EXPECT_TRUE(room[0].run_to(100));
  until({&room[0]}, [&] { return room[0].has("disconnected 1000"); });
  EXPECT_TRUE(room[0].run_to(200));
  EXPECT_EQ(room[0].state, offline(200, {0}));
}

TEST(GgpoSpectator, PlaysWhatItHasInHandOnceItsHostHasGone) {
  Room room({0});
  Machine& spectator = room.add_spectator(0);
  room.connect();
  ASSERT_TRUE(room[0].run_to(40));
  until(room.all(), [&] { return room[0].stats(1000).network.send_queue_len == 0; });
  ggpo_close_session(room[0].use());
  ggpo_set_disconnect_timeout(spectator.use(), 100);
  until({&spectator}, [&] { return spectator.has("disconnected 0"); });
  play_to({&spectator}, 40);
  EXPECT_EQ(spectator.state, offline(40, {0}));
}

TEST(GgpoSpectator, HasItsHostsTimeoutUnlessItSetsItsOwn) {
  Room room({0});
  ggpo_set_disconnect_timeout(room[0].use(), 600'000);
  std::array<Machine, 2> spectators;
  for (Machine& spectator : spectators) {
    spectator.start_spectating(1, room[0].port);
    room[0].add(GGPO_PLAYERTYPE_SPECTATOR, 0, spectator.port);
    ggpo_set_disconnect_notify_start(spectator.use(), 100);
  }
  ggpo_set_disconnect_timeout(spectators[1].use(), 500'000);
  until({&room[0], &spectators[0], &spectators[1]},
        [&] { return spectators[0].has("running") && spectators[1].has("running"); });
  until({&spectators[0]}, [&] { return spectators[0].has("interrupted 0 599900"); });
  until({&spectators[1]}, [&] { return spectators[1].has("interrupted 0 499900"); });
}

TEST(GgpoSpectator, IsToldWhenTheOthersDropItsHost) {
  Room room({0, 1, 2});
  Machine& spectator = room.add_spectator(2);
  room.connect();
  play_to(room.all(), 10);
  ASSERT_EQ(ggpo_disconnect_player(room[0].use(), 3), GGPO_OK);
  until(room.all(), [&] { return spectator.has("disconnected 0"); });
  EXPECT_TRUE(room[2].has("disconnected 1000"));
}

TEST(GgpoSpectator, OneOfAnotherGameIsTurnedAway) {
  for (const auto& [players, input_bytes] : {std::pair(2, 4), {1, 2}}) {
    Room room({0});
    Machine spectator;
    spectator.start_spectating(players, room[0].port, input_bytes);
    room[0].add(GGPO_PLAYERTYPE_SPECTATOR, 0, spectator.port);
    until({&room[0], &spectator}, [&] { return !spectator.events.empty(); });
    EXPECT_THAT(spectator.events, ElementsAre("disconnected 0"));
    EXPECT_EQ(spectator.idle(), GGPO_ERRORCODE_GENERAL_FAILURE);
  }
}

TEST(GgpoSpectator, IgnoresJunkInPlaceOfAnInvitation) {
  const RawSocket host;
  Machine spectator;
  spectator.start_spectating(2, port_of(host));
  const std::vector<std::uint8_t> good{'R', 'T', 'G', 'I', 1, 2, 0, 2, 0, 0, 1, 0, 0, 0, 0, 0, 0};
  for (auto end = good.begin(); end != good.end(); ++end)
    host.send(spectator.port, {good.begin(), end});
  for (const int place : {0, 4, 6, 9, 16}) {
    std::vector bad = good;
    bad[place] = 200;
    host.send(spectator.port, bad);
  }
  idle_for({&spectator}, 20ms);
  EXPECT_THAT(host.receive_all(), IsEmpty());
  EXPECT_THAT(spectator.events, IsEmpty());
  host.send(spectator.port, good);
  until({&spectator}, [&] { return !host.receive_all().empty(); });
}

TEST(GgpoSpectator, HasNoPlayersOfItsOwn) {
  Room room({0});
  Machine& spectator = room.add_spectator(0);
  Pad pad = 1;
  EXPECT_EQ(ggpo_add_local_input(spectator.use(), 0, &pad, sizeof pad), GGPO_OK);
  EXPECT_EQ(spectator.add(GGPO_PLAYERTYPE_LOCAL, 1), GGPO_ERRORCODE_UNSUPPORTED);
  EXPECT_EQ(ggpo_set_frame_delay(spectator.use(), 1, 2), GGPO_ERRORCODE_UNSUPPORTED);
  for (int added = 1; added < GGPO_MAX_SPECTATORS; ++added)
    ASSERT_EQ(room[0].add(GGPO_PLAYERTYPE_SPECTATOR, 0, free_port()), GGPO_OK);
  EXPECT_EQ(room[0].add(GGPO_PLAYERTYPE_SPECTATOR, 0, free_port()),
            GGPO_ERRORCODE_TOO_MANY_SPECTATORS);
}

}  // namespace
}  // namespace ggpo_test
