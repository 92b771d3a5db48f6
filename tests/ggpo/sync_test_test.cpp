#include <filesystem>

#include "room.hpp"

namespace ggpo_test {
namespace {

void start_sync_test(Machine& machine, int batch_frames) {
  ASSERT_EQ(machine.start_sync_test(2, batch_frames), GGPO_OK);
  for (const int number : {1, 2}) ASSERT_EQ(machine.add(GGPO_PLAYERTYPE_LOCAL, number), GGPO_OK);
  EXPECT_EQ(machine.add_inputs(), GGPO_ERRORCODE_NOT_SYNCHRONIZED);
  machine.idle();
}

TEST(GgpoSyncTest, RunsEachBatchOfFramesTwice) {
  Machine machine;
  start_sync_test(machine, 2);
  machine.idle();
  EXPECT_THAT(machine.events, ElementsAre("running"));
  EXPECT_EQ(machine.locals[1], 0);
  ASSERT_TRUE(machine.run_to(3));
  EXPECT_THAT(machine.calls, ElementsAre("begin test", "save 0", "save 1", "save 2", "load 0",
                                         "replay 0", "save 1", "replay 1", "save 2", "save 3"));
}

TEST(GgpoSyncTest, PassesASoundGameAtAnyDistance) {
  for (const int batch_frames : {1, 8, 256}) {
    Machine machine;
    start_sync_test(machine, batch_frames);
    ASSERT_TRUE(machine.run_to(512));
    EXPECT_EQ(machine.state, offline(512, {0, 0}));
    EXPECT_EQ(rests_of(machine.calls, "replay ").size(), 512);
    EXPECT_THAT(machine.logged, IsEmpty());
  }
}

TEST(GgpoSyncTest, StopsAtTheFirstFrameThatDiffersAndLogsBothStates) {
  const Scratch scratch;
  Machine machine;
  start_sync_test(machine, 4);
  machine.hook = [&](const std::string& line) {
    machine.state.value += line == "replay 9" ? 1 : 0;
  };
  testing::internal::CaptureStderr();
  EXPECT_FALSE(machine.run_to(100));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("checksum of frame 10"));
  EXPECT_TRUE(std::filesystem::is_directory("synclogs"));
  EXPECT_EQ(machine.logged.at("synclogs/state-0010-original.log"), offline(10, {0, 0}));
  EXPECT_EQ(machine.logged.at("synclogs/state-0010-replay.log"), machine.state);
  EXPECT_NE(machine.state, offline(10, {0, 0}));
  EXPECT_EQ(machine.run_frame(), GGPO_ERRORCODE_GENERAL_FAILURE);
}

TEST(GgpoSyncTest, KeepsWhatBothRunsOfTheFrameThatDiffersLogged) {
  const Scratch scratch;
  Machine machine;
  start_sync_test(machine, 4);
  int steps = 0;
  machine.after_step = [&] {
    ggpo_log(machine.session, "frame %d, ", machine.state.frame - 1);
    ggpo_log(machine.session, "%s %d\n", "step", ++steps);
    machine.state.value += steps == 14 ? 1 : 0;
  };
  machine.hook = [&](const std::string& line) {
    if (!line.starts_with("save")) ggpo_log(machine.session, "between frames\n");
  };
  EXPECT_FALSE(machine.run_to(100));
  EXPECT_EQ(read_file("synclogs/log-0005-original.log"), "frame 5, step 10\n");
  EXPECT_EQ(read_file("synclogs/log-0005-replay.log"), "frame 5, step 14\n");
}

TEST(GgpoSyncTest, AnswersTheOtherCallsAsGgpoDoes) {
  Machine machine;
  start_sync_test(machine, 1);
  EXPECT_EQ(ggpo_set_frame_delay(machine.use(), 0, 2), GGPO_ERRORCODE_UNSUPPORTED);
  EXPECT_EQ(ggpo_set_disconnect_timeout(machine.use(), 2), GGPO_ERRORCODE_UNSUPPORTED);
  EXPECT_EQ(ggpo_set_disconnect_notify_start(machine.use(), 2), GGPO_ERRORCODE_UNSUPPORTED);
  EXPECT_EQ(ggpo_disconnect_player(machine.use(), 0), GGPO_OK);
  EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_LOCAL, 3), GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE);
  EXPECT_EQ(machine.stats(0).network.ping, 0);
  EXPECT_EQ(ggpo_advance_frame(machine.use()), GGPO_ERRORCODE_INVALID_REQUEST);
  for (Pad pad : {1, 4}) {
    EXPECT_EQ(ggpo_add_local_input(machine.use(), 1, &pad, sizeof pad), GGPO_OK);
    EXPECT_EQ(ggpo_add_local_input(machine.use(), 2, &pad, sizeof pad),
              GGPO_ERRORCODE_INVALID_PLAYER_HANDLE);
  }
  ASSERT_EQ(machine.step(), GGPO_OK);
  EXPECT_EQ(machine.frames[0], (Frame{{0, 5}, 0}));
}

}  // namespace
}  // namespace ggpo_test
