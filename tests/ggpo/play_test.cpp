#include <cstdlib>
#include <thread>

#include "room.hpp"

namespace ggpo_test {
namespace {

using namespace std::chrono_literals;

TEST(GgpoPlay, ConnectsWithTheEventsOfGgpoInTheirOrder) {
  Room room({0, 1});
  EXPECT_THAT(room[0].calls, ElementsAre("begin " + std::to_string(room[0].port)));
  EXPECT_EQ(room[1].locals[2], 2);
  idle_for({&room[0]}, 20ms);
  EXPECT_THAT(room[0].events, IsEmpty());
  EXPECT_EQ(room[0].add_inputs(), GGPO_ERRORCODE_NOT_SYNCHRONIZED);
  EXPECT_EQ(room[0].step(), GGPO_ERRORCODE_NOT_SYNCHRONIZED);
  EXPECT_EQ(ggpo_advance_frame(room[0].use()), GGPO_ERRORCODE_NOT_SYNCHRONIZED);
  room.connect();
  for (const int index : {0, 1}) {
    Lines expected = handshake_with(2 - index);
    expected.emplace_back("running");
    EXPECT_EQ(room[index].events, expected);
    EXPECT_EQ(room[index].calls.size(), 1);
  }
}

TEST(GgpoPlay, RollsBackFromTheFirstWrongFrameAndSavesEachFrame) {
  Room room({0, 1});
  room[1].script = [](int, int frame) { return frame < 2 ? 0 : 7; };
  room.connect();
  room[0].calls.clear();
  ASSERT_TRUE(room[0].run_to(4));
  EXPECT_THAT(room[0].calls, ElementsAre("save 0", "save 1", "save 2", "save 3", "save 4"));

  room[0].calls.clear();
  ASSERT_TRUE(room[1].run_to(3));
  until(room.all(), [&] { return room[0].stats(2).network.recv_queue_len == 1; });
  EXPECT_THAT(room[0].calls, ElementsAre("load 2", "replay 2", "save 3", "replay 3", "save 4"));
  EXPECT_EQ(room[0].frames[3].pads, (Pads{bot(1, 3), 7, 0, 0}));

  // That guess was right.
  room[0].calls.clear();
  room.finish_at(4);
  EXPECT_THAT(room[0].calls, IsEmpty());
}

TEST(GgpoPlay, StopsAtThePredictionThresholdOfGgpo) {
  Room room({0, 1});
  room.connect();
  EXPECT_FALSE(room[0].run_to(100));
  EXPECT_EQ(room[0].state.frame, 8);
  EXPECT_EQ(room[0].add_inputs(), GGPO_ERRORCODE_PREDICTION_THRESHOLD);
  EXPECT_EQ(room[0].step(), GGPO_ERRORCODE_PREDICTION_THRESHOLD);
  EXPECT_EQ(room[0].stats(2).network.send_queue_len, 8);

  ASSERT_TRUE(room[1].run_to(5));
  until(room.all(), [&] { return room[0].stats(2).network.recv_queue_len == 3; });
  EXPECT_FALSE(room[0].run_to(100));
  EXPECT_EQ(room[0].state.frame, 5 + 7);
}

TEST(GgpoPlay, RunsFarFasterThanRealTime) {
  // At 60 Hz this would outlast the minute that `until` allows.
  constexpr int frames = 4000;
  Room room({0, 1});
  room.connect();
  room.finish_at(frames);
  for (Machine* machine : room.all()) {
    EXPECT_EQ(machine->state, offline(frames, {0, 0}));
    EXPECT_GT(rests_of(machine->calls, "load ").size(), 100);
    EXPECT_EQ(machine->most_buffers, 10);
  }
}

TEST(GgpoPlay, RunsNoFrameByItselfInASlowLoop) {
  Room room({0, 1});
  room.connect();
  for (int frame = 1; frame <= 3; ++frame) {
    std::this_thread::sleep_for(270ms);
    for (Machine* machine : room.all()) ASSERT_EQ(machine->run_frame(), GGPO_OK);
    idle_for(room.all(), 50ms);
    EXPECT_EQ(room[0].state.frame, frame);
  }
  room.finish_at(3);
  EXPECT_EQ(room[0].state, offline(3, {0, 0}));
}

TEST(GgpoPlay, SeatsSeveralPlayersAtAMachineEachWithItsDelay) {
  const std::vector delays{0, 3, 1, 12};
  for (const std::vector<int>& seating : {std::vector{1, 0, 1, 2}, {3, 2, 1, 0}, {0, 0, 0, 0}}) {
    Room room(seating);
    for (int player = 0; player < 4; ++player)
      ASSERT_EQ(ggpo_set_frame_delay(room[seating[player]].use(), player + 1, 20), GGPO_OK);
    room.connect();
    for (int player = 0; player < 4; ++player)
      ggpo_set_frame_delay(room[seating[player]].use(), player + 1, delays[player]);
    room.finish_at(150);
    for (Machine* machine : room.all()) {
      EXPECT_EQ(machine->state, offline(150, delays));
      EXPECT_EQ(rests_of(machine->events, "synchronized ").size(), 4 - machine->locals.size());
    }
  }
}

TEST(GgpoPlay, EachOfTwoMachinesMayGiveItsOwnPlayerTheSameNumber) {
  for (const int own : {1, 2}) {
    std::array<Machine, 2> pair;
    std::array<Machine, 2> spectators;
    for (const int self : {0, 1}) {
      pair[self].script = [self](int, int frame) { return bot(1 + self, frame); };
      pair[self].start(2);
      ggpo_set_disconnect_timeout(pair[self].use(), 0);
      pair[self].add(GGPO_PLAYERTYPE_LOCAL, own);
      pair[self].add(GGPO_PLAYERTYPE_REMOTE, 3 - own, pair[1 - self].port);
      pair[self].add(GGPO_PLAYERTYPE_SPECTATOR, 0, spectators[self].port);
      ggpo_set_frame_delay(pair[self].use(), own, 1 + self);
      spectators[self].start_spectating(2, pair[self].port);
      // The seating is still open, so its spectator must wait.
      idle_for({&pair[self], &spectators[self]}, 20ms);
    }
    const Machines all{&pair[0], &pair[1], &spectators[0], &spectators[1]};
    play_to(all, 30);
    ASSERT_EQ(ggpo_disconnect_player(pair[0].use(), 3 - own), GGPO_OK);
    play_to(all, 50);
    for (const int self : {0, 1}) {
      const std::vector<Frame>& frames = pair[self].frames;
      EXPECT_EQ(frames[29].pads[own - 1], bot(1 + self, 28 - self));
      EXPECT_EQ(frames[29].pads[2 - own], bot(2 - self, 27 + self));
      EXPECT_EQ(frames[49].disconnect_flags, 1 << (2 - own));
      EXPECT_THAT(rests_of(pair[self].events, "disconnected "),
                  ElementsAre(std::to_string(3 - own)));
      EXPECT_EQ(spectators[self].frames, frames);
    }
  }
}

TEST(GgpoPlay, ALongerDelayRepeatsAnInputAndAShorterOneDropsSome) {
  Room room({0, 1});
  room[0].script = [](int, int frame) { return 100 + frame; };
  room.connect();
  for (const auto& [delay, frame] : {std::pair(1, 2), {3, 5}, {0, 11}}) {
    ggpo_set_frame_delay(room[0].use(), 1, delay);
    room.finish_at(frame);
  }
  std::vector<Pad> pads;
  for (const Frame& frame : room[1].frames) pads.push_back(frame.pads[0]);
  EXPECT_THAT(pads, ElementsAre(0, 100, 101, 101, 101, 102, 103, 104, 108, 109, 110));
  EXPECT_EQ(room[0].state, room[1].state);
}

TEST(GgpoPlay, CarriesInputsOfAnySize) {
  for (const int size : {1, 9, 64}) {
    std::array<Machine, 2> pair;
    std::vector<std::uint8_t> expected;
    for (const int self : {0, 1}) {
      ASSERT_EQ(pair[self].start(2, size), GGPO_OK);
      pair[self].add(GGPO_PLAYERTYPE_LOCAL, 1 + self);
      pair[self].add(GGPO_PLAYERTYPE_REMOTE, 2 - self, pair[1 - self].port);
      for (int i = 0; i < size; ++i) expected.push_back(static_cast<std::uint8_t>(255 - i - self));
    }
    const Machines both{&pair[0], &pair[1]};
    until(both, [&] { return pair[0].has("running") && pair[1].has("running"); });
    std::vector<std::uint8_t> taken(2 * size);
    for (const int self : {0, 1})
      ggpo_add_local_input(pair[self].use(), 1 + self, &expected[self * size], size);
    until(both, [&] {
      for (Machine* one : both) ggpo_synchronize_input(one->use(), taken.data(), 2 * size, nullptr);
      return taken == expected;
    });
  }
}

TEST(GgpoPlay, KeepsARollbackUntilAnOpenFrameIsDone) {
  Room room({0, 1});
  room.connect();
  ASSERT_TRUE(room[0].run_to(7));
  ASSERT_EQ(room[0].add_inputs(), GGPO_OK);
  Pads pads{};
  ASSERT_EQ(ggpo_synchronize_input(room[0].use(), &pads, sizeof pads, nullptr), GGPO_OK);
  room[0].calls.clear();
  ASSERT_TRUE(room[1].run_to(8));
  until(room.all(), [&] { return room[0].stats(2).network.recv_queue_len == 0; });
  EXPECT_THAT(room[0].calls, IsEmpty());
  room[0].state.step({pads});
  EXPECT_EQ(ggpo_advance_frame(room[0].use()), GGPO_OK);
  EXPECT_EQ(room[0].state, offline(8, {0, 0}));
}

TEST(GgpoPlay, AgreesOverALinkThatLosesAndRepeatsPackets) {
  const RawSocket middle;
  std::array<Machine, 2> pair;
  for (const int self : {0, 1}) {
    pair[self].start(2);
    ggpo_set_disconnect_timeout(pair[self].use(), 0);
    pair[self].add(GGPO_PLAYERTYPE_LOCAL, 1 + self);
    pair[self].add(GGPO_PLAYERTYPE_REMOTE, 2 - self, port_of(middle));
  }
  std::array<int, 2> counts{};
  until({&pair[0], &pair[1]}, [&] {
    for (const auto& [from_port, bytes] : middle.receive_all()) {
      const int to = from_port == pair[0].port ? 1 : 0;
      for (int copies = ++counts[to] % 3; copies > 0; --copies) middle.send(pair[to].port, bytes);
    }
    const bool is_first_there = pair[0].run_to(200);
    return pair[1].run_to(200) && is_first_there && pair[0].stats(2).network.recv_queue_len == 0 &&
           pair[1].stats(1).network.recv_queue_len == 0;
  });
  for (const Machine& machine : pair) EXPECT_EQ(machine.state, offline(200, {0, 0}));
}

TEST(GgpoPlay, TellsOnlyTheMachineThatIsAheadToWaitOnceIn240Frames) {
  Room room({0, 1});
  room.connect();
  std::vector<int> advised_frames;
  room[0].hook = [&](const std::string& line) {
    if (line.starts_with("timesync")) advised_frames.push_back(room[0].state.frame);
  };
  const auto play_with_a_lead = [&](int frames) {
    for (const int end = room[1].state.frame + frames; room[1].state.frame < end;) {
      until(room.all(), [&] { return room[0].run_to(room[1].state.frame + 6); });
      room[1].idle();
      room[1].run_frame();
      room[0].idle();
    }
  };
  play_with_a_lead(60);
  until(room.all(), [&] { return room[0].stats(2).timesync.local_frames_behind <= -5; });
  until(room.all(), [&] { return room[1].stats(1).timesync.local_frames_behind >= 5; });
  EXPECT_THAT(room[0].stats(2).timesync.remote_frames_behind, testing::AnyOf(5, 6));
  ASSERT_EQ(advised_frames.size(), 1);
  play_with_a_lead(250);
  ASSERT_EQ(advised_frames.size(), 2);
  EXPECT_EQ(advised_frames[1] - advised_frames[0], 241);
  EXPECT_THAT(rests_of(room[0].events, "timesync ").back(), testing::AnyOf("5", "6"));
  EXPECT_THAT(rests_of(room[1].events, "timesync "), IsEmpty());
}

TEST(GgpoPlay, MeasuresTheDelayThatTheEnvironmentAsksFor) {
  setenv("ggpo.network.delay", "30", 1);
  Room room({0, 1});
  unsetenv("ggpo.network.delay");
  room.connect();
  room.finish_at(60);
  EXPECT_EQ(room[0].state, offline(60, {0, 0}));
  until(room.all(), [&] { return room[0].stats(2).network.send_queue_len == 0; });
  EXPECT_GE(room[0].stats(2).network.ping, 40);
  EXPECT_GT(room[0].stats(2).network.kbps_sent, 0);
  EXPECT_EQ(room[0].stats(1).network.kbps_sent, 0);
}

}  // namespace
}  // namespace ggpo_test
