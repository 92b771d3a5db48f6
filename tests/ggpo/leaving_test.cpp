#include "room.hpp"

namespace ggpo_test {
namespace {

using namespace std::chrono_literals;

// But for the time sync's, which depend on when reports arrive.
Lines events_after_start(const Machine& machine) {
  Lines events(std::ranges::find(machine.events, "running") + 1, machine.events.end());
  std::erase_if(events, [](const std::string& event) { return event.starts_with("timesync"); });
  return events;
}

TEST(GgpoLeaving, DisconnectingRollsBackAndRaisesItsEventWithinTheCall) {
  Room room({0, 1});
  room.connect();
  room.finish_at(20);
  ASSERT_TRUE(room[0].run_to(23));
  Lines order;
  room[0].hook = [&](const std::string& line) { order.push_back(line); };
  EXPECT_EQ(ggpo_disconnect_player(room[0].use(), 2), GGPO_OK);
  EXPECT_THAT(order, ElementsAre("load 20", "replay 20", "save 21", "replay 21", "save 22",
                                 "replay 22", "save 23", "disconnected 2"));
  room[0].hook = nullptr;
  EXPECT_EQ(ggpo_disconnect_player(room[0].use(), 2), GGPO_ERRORCODE_PLAYER_DISCONNECTED);
  EXPECT_TRUE(room[0].run_to(100));
  EXPECT_EQ(room[0].frames[19], (Frame{{bot(1, 19), bot(2, 19)}, 0}));
  for (const int frame : {20, 99}) EXPECT_EQ(room[0].frames[frame], (Frame{{bot(1, frame)}, 2}));

  until(room.all(), [&] { return room[1].has("disconnected 1"); });
  EXPECT_TRUE(room[1].run_to(100));
  EXPECT_EQ(room[1].frames[99].disconnect_flags, 1);
}

TEST(GgpoLeaving, AllDropAMachineWithAllItsPlayersAtOneFrame) {
  Room room({0, 1, 2, 1});
  room.connect();
  play_to(room.all(), 30);
  ASSERT_EQ(ggpo_disconnect_player(room[2].use(), 4), GGPO_OK);
  room.finish_at(80);
  EXPECT_EQ(room[0].frames, room[2].frames);
  EXPECT_EQ(room[0].state, room[2].state);
  EXPECT_EQ(room[0].frames.back().disconnect_flags, 0b1010);
  EXPECT_THAT(rests_of(room[0].events, "disconnected "), testing::UnorderedElementsAre("2", "4"));
  EXPECT_EQ(room[1].frames.back().disconnect_flags, 0b0101);
  EXPECT_EQ(room[1].frames.back().pads, (Pads{0, bot(2, 79), 0, bot(4, 79)}));
}

TEST(GgpoLeaving, AMachineThatHasGoneDeafCostsNoOtherItsPlace) {
  Room room({0, 1, 2});
  room.connect();
  const auto start = std::chrono::steady_clock::now();
  room.finish_at(10);
  idle_for({&room[0], &room[2]}, 150ms);
  room[0].idle();
  // However slowly that ran, the two fell silent less than half a timeout apart.
  const auto apart_ms = static_cast<int>((std::chrono::steady_clock::now() - start) / 1ms);
  ggpo_set_disconnect_timeout(room[0].use(), 2 * apart_ms + 10);
  until({&room[0]}, [&] { return room[0].has("disconnected 2") && room[0].has("disconnected 3"); });
  play_to({&room[1], &room[2]}, 50);
  EXPECT_THAT(events_after_start(room[1]), ElementsAre("disconnected 1"));
  EXPECT_EQ(room[1].frames[49].disconnect_flags, 1);
}

TEST(GgpoLeaving, DisconnectingALocalPlayerTellsTheOthersEvenIfItThenCloses) {
  Room room({0, 1, 2});
  room.connect();
  room.finish_at(10);
  ASSERT_EQ(ggpo_disconnect_player(room[0].use(), 1), GGPO_OK);
  EXPECT_THAT(rests_of(room[0].events, "disconnected "), testing::UnorderedElementsAre("2", "3"));
  ASSERT_EQ(ggpo_close_session(room[0].use()), GGPO_OK);
  play_to({&room[1], &room[2]}, 50);
  EXPECT_THAT(events_after_start(room[1]), ElementsAre("disconnected 1"));
  EXPECT_EQ(room[2].frames[9].disconnect_flags, 0);
  EXPECT_EQ(room[2].frames[10].disconnect_flags, 1);
}

TEST(GgpoLeaving, SilenceInterruptsAndThenDisconnects) {
  Room room({0, 1});
  room.connect();
  room.finish_at(10);
  ggpo_set_disconnect_notify_start(room[0].use(), 100);
  idle_for({&room[0]}, 200ms);
  EXPECT_THAT(events_after_start(room[0]), IsEmpty()) << "no timeout means no warning of one";

  ggpo_set_disconnect_timeout(room[0].use(), 600'000);
  until({&room[0]}, [&] { return room[0].has("interrupted 2 599900"); });
  until(room.all(), [&] { return room[0].has("resumed 2"); });

  // Closing says nothing.
  ggpo_close_session(room[1].use());
  ggpo_set_disconnect_timeout(room[0].use(), 300);
  until({&room[0]}, [&] { return room[0].has("disconnected 2"); });
  EXPECT_THAT(events_after_start(room[0]), ElementsAre("interrupted 2 599900", "resumed 2",
                                                       "interrupted 2 200", "disconnected 2"));
  EXPECT_TRUE(room[0].run_to(50));
  EXPECT_EQ(room[0].frames[10].disconnect_flags, 2);
}

TEST(GgpoLeaving, ANewSessionAtAnOldAddressDoesNotKeepTheOldOneAlive) {
  Room room({0, 1});
  room.connect();
  ggpo_close_session(room[1].use());
  ASSERT_EQ(room[1].start(2), GGPO_OK);
  room[1].add(GGPO_PLAYERTYPE_REMOTE, 1, room[0].port);
  room[1].add(GGPO_PLAYERTYPE_LOCAL, 2);
  ggpo_set_disconnect_notify_start(room[0].use(), 0);
  ggpo_set_disconnect_timeout(room[0].use(), 300);
  until(room.all(), [&] { return room[0].has("disconnected 2"); });
  EXPECT_THAT(events_after_start(room[0]), ElementsAre("disconnected 2"));
}

TEST(GgpoLeaving, TheRestStartWithoutOneThatIsDisconnectedBeforeItCame) {
  Room room({0, 1, 2});
  const Machines rest{&room[1], &room[2]};
  until(rest, [&] { return room[1].has("synchronized 3"); });
  ASSERT_EQ(ggpo_disconnect_player(room[1].use(), 1), GGPO_OK);
  play_to(rest, 30);
  for (const Machine* machine : rest) {
    EXPECT_TRUE(machine->has("disconnected 1"));
    EXPECT_EQ(machine->frames[0], (Frame{{0, bot(2, 0), bot(3, 0)}, 1}));
  }
}

TEST(GgpoLeaving, MachinesThatDifferInTheirInputsNeverRun) {
  std::array<Machine, 2> pair;
  testing::internal::CaptureStderr();
  for (const int self : {0, 1}) {
    pair[self].start(2, 4 + self);
    pair[self].add(GGPO_PLAYERTYPE_LOCAL, 1 + self);
    pair[self].add(GGPO_PLAYERTYPE_REMOTE, 2 - self, pair[1 - self].port);
  }
  until({&pair[0], &pair[1]}, [&] { return !pair[0].events.empty() && !pair[1].events.empty(); });
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("a different"));
  EXPECT_THAT(pair[0].events, ElementsAre("disconnected 2"));
  EXPECT_EQ(pair[1].idle(), GGPO_ERRORCODE_GENERAL_FAILURE);
}

TEST(GgpoLeaving, OnlyTheNamedAddressIsHeard) {
  Room room({0, 1});
  Machine other;
  other.start(2);
  other.add(GGPO_PLAYERTYPE_REMOTE, 1, room[0].port);
  other.add(GGPO_PLAYERTYPE_LOCAL, 2);
  idle_for({&room[0], &other}, 150ms);
  EXPECT_THAT(room[0].events, IsEmpty());
  room.connect();
}

}  // namespace
}  // namespace ggpo_test
