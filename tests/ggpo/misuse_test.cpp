#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "room.hpp"

namespace ggpo_test {
namespace {

constexpr GGPOErrorCode bad_request = GGPO_ERRORCODE_INVALID_REQUEST;
constexpr GGPOErrorCode bad_handle = GGPO_ERRORCODE_INVALID_PLAYER_HANDLE;

// Leaves the first machine three frames past a wrong guess, which it learns of when it next idles.
void guess_wrong(Room& room) {
  room.connect();
  ASSERT_TRUE(room[0].run_to(3));
  ASSERT_TRUE(room[1].run_to(1));
}

TEST(GgpoMisuse, ANullClosedOrMadeUpSessionIsNamed) {
  Machine closed;
  closed.start(2);
  ASSERT_EQ(ggpo_close_session(closed.use()), GGPO_OK);
  Machine newer;
  newer.start(2);
  GGPOPlayer player = describe_player(GGPO_PLAYERTYPE_LOCAL, 1);
  GGPONetworkStats stats{};
  Pads pads{};
  for (GGPOSession* session : {static_cast<GGPOSession*>(nullptr), closed.session,
                               reinterpret_cast<GGPOSession*>(&player)}) {
    EXPECT_THAT(
        (std::array{ggpo_add_player(session, &player, nullptr), ggpo_set_frame_delay(session, 1, 1),
                    ggpo_idle(session, 0), ggpo_add_local_input(session, 1, &pads, sizeof(Pad)),
                    ggpo_synchronize_input(session, &pads, sizeof pads, nullptr),
                    ggpo_disconnect_player(session, 1), ggpo_advance_frame(session),
                    ggpo_get_network_stats(session, 1, &stats),
                    ggpo_set_disconnect_timeout(session, 1),
                    ggpo_set_disconnect_notify_start(session, 1), ggpo_close_session(session)}),
        testing::Each(GGPO_ERRORCODE_INVALID_SESSION));
  }
}

TEST(GgpoMisuse, ABadStartLeavesNoSession) {
  Machine machine;
  for (const auto& [players, bytes] : {std::pair(0, 4), {5, 4}, {2, 0}, {2, 65}}) {
    EXPECT_EQ(machine.start(players, bytes), bad_request);
    EXPECT_EQ(machine.start_spectating(players, free_port(), bytes), bad_request);
  }
  for (const int frames : {0, 257}) EXPECT_EQ(machine.start_sync_test(2, frames), bad_request);
  EXPECT_EQ(machine.start_spectating(2, 0), bad_request);
  EXPECT_EQ(ggpo_start_session(nullptr, &machine.callbacks, "", 2, 4, 0), bad_request);
  EXPECT_EQ(ggpo_start_session(&machine.session, nullptr, "", 2, 4, 0), bad_request);
  EXPECT_EQ(ggpo_start_spectating(&machine.session, &machine.callbacks, "", 2, 4, 0, nullptr, 1),
            bad_request);

  const RawSocket taken;
  machine.port = port_of(taken);
  machine.session = reinterpret_cast<GGPOSession*>(&machine);
  EXPECT_EQ(machine.start(2), GGPO_ERRORCODE_GENERAL_FAILURE);
  EXPECT_EQ(machine.session, nullptr);
  machine.callbacks.load_game_state = nullptr;
  EXPECT_EQ(machine.start(2), bad_request);
  EXPECT_THAT(machine.calls, IsEmpty());
}

TEST(GgpoMisuse, BadPlayersAreRefusedAndTakeNoSeat) {
  Machine machine;
  machine.start(2);
  const std::uint16_t port = free_port();
  for (const int number : {0, 3})
    EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_LOCAL, number), GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE);
  EXPECT_EQ(ggpo_add_player(machine.use(), nullptr, nullptr), bad_request);
  EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_REMOTE, 1, 0), bad_request);
  GGPOPlayer endless = describe_player(GGPO_PLAYERTYPE_REMOTE, 1, port);
  std::ranges::fill(endless.u.remote.ip_address, ':');
  EXPECT_EQ(ggpo_add_player(machine.use(), &endless, nullptr), bad_request);

  EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_REMOTE, 1, port), GGPO_OK);
  EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_LOCAL, 1), bad_request);
  EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_SPECTATOR, 0, port), bad_request);
  EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_REMOTE, 2, port), bad_request) << "none would be local";
  EXPECT_EQ(machine.idle(), GGPO_OK);
  EXPECT_EQ(machine.stats(1).network.ping, 0);
  EXPECT_EQ(ggpo_disconnect_player(machine.use(), 2), bad_handle);
  EXPECT_EQ(ggpo_disconnect_player(machine.use(), 1), GGPO_OK);
  EXPECT_EQ(machine.add(GGPO_PLAYERTYPE_LOCAL, 2), GGPO_OK);
  play_to({&machine}, 20);
  EXPECT_EQ(machine.frames[0].disconnect_flags, 1);
}

TEST(GgpoMisuse, BadHandlesSizesAndOrderChangeNothing) {
  Room room({0, 1, 0});
  room.connect();
  GGPOSession* session = room[0].use();
  Pads pads{9, 9, 9, 9};
  GGPONetworkStats stats{};
  for (const GGPOPlayerHandle handle : {GGPO_INVALID_HANDLE, 0, 4, 1000}) {
    EXPECT_EQ(ggpo_add_local_input(session, handle, &pads, sizeof(Pad)), bad_handle);
    EXPECT_EQ(ggpo_set_frame_delay(session, handle, 1), bad_handle);
    EXPECT_EQ(ggpo_disconnect_player(session, handle), bad_handle);
    EXPECT_EQ(ggpo_get_network_stats(session, handle, &stats), bad_handle);
  }
  EXPECT_EQ(ggpo_add_local_input(session, 2, &pads, sizeof(Pad)), bad_handle);
  EXPECT_EQ(ggpo_add_local_input(session, 1, &pads, sizeof pads), bad_request);
  EXPECT_EQ(ggpo_add_local_input(session, 1, nullptr, sizeof(Pad)), bad_request);
  EXPECT_EQ(ggpo_get_network_stats(session, 2, nullptr), bad_request);
  EXPECT_EQ(ggpo_set_disconnect_timeout(session, -1), bad_request);
  for (const int delay : {-1, 256}) EXPECT_EQ(ggpo_set_frame_delay(session, 1, delay), bad_request);

  EXPECT_EQ(ggpo_advance_frame(session), bad_request);
  EXPECT_EQ(ggpo_add_local_input(session, 1, &pads, sizeof(Pad)), GGPO_OK);
  EXPECT_EQ(ggpo_synchronize_input(session, &pads, sizeof pads, nullptr), bad_request);
  EXPECT_EQ(room[0].add_inputs(), GGPO_OK);
  EXPECT_EQ(ggpo_synchronize_input(session, &pads, 2 * sizeof(Pad), nullptr), bad_request);
  EXPECT_EQ(ggpo_synchronize_input(session, nullptr, sizeof pads, nullptr), bad_request);
  EXPECT_EQ(ggpo_synchronize_input(session, &pads, sizeof pads, nullptr), GGPO_OK);
  EXPECT_EQ(room[0].add_inputs(), GGPO_ERRORCODE_INPUT_DROPPED);
  EXPECT_EQ(room[0].step(), GGPO_OK);
  EXPECT_EQ(ggpo_advance_frame(session), bad_request);
  room.finish_at(30);
  for (Machine* machine : room.all()) EXPECT_EQ(machine->state, offline(30, {0, 0, 0}));
}

TEST(GgpoMisuse, CallsFromInsideARollbackCannotUpsetIt) {
  Room room({0, 1});
  guess_wrong(room);
  Machine& machine = room[0];
  machine.hook = [&](const std::string& line) {
    const bool is_replay = line.starts_with("replay");
    EXPECT_EQ(machine.add_inputs(), is_replay ? GGPO_ERRORCODE_IN_ROLLBACK : bad_request);
    EXPECT_EQ(machine.idle(), is_replay ? GGPO_OK : bad_request);
    EXPECT_GE(machine.stats(2).network.ping, 0);
    if (is_replay) return;
    EXPECT_EQ(ggpo_advance_frame(machine.use()), bad_request);
  };
  until({&machine}, [&] { return !rests_of(machine.calls, "load ").empty(); });
  machine.hook = nullptr;
  room.finish_at(10);
  EXPECT_EQ(machine.state, offline(10, {0, 0}));
}

TEST(GgpoMisuse, ARollbackCallbackAdvancesExactlyOnce) {
  static GGPOSession* session = nullptr;
  Machine twice;
  twice.callbacks.save_game_state = [](unsigned char**, int*, int*, int) { return true; };
  twice.callbacks.load_game_state = [](unsigned char*, int) { return true; };
  twice.callbacks.advance_frame = [](int) {
    EXPECT_EQ(ggpo_advance_frame(session), GGPO_OK);
    EXPECT_EQ(ggpo_advance_frame(session), bad_request);
    return true;
  };
  twice.start_sync_test(1, 2);
  session = twice.session;
  EXPECT_TRUE(twice.run_to(2));

  Machine never;
  never.callbacks.advance_frame = [](int) { return true; };
  never.start_sync_test(1, 1);
  EXPECT_EQ(never.step(), GGPO_ERRORCODE_GENERAL_FAILURE);
}

TEST(GgpoMisuse, AFailedSaveStopsTheSessionWhenItIsNeeded) {
  Machine machine;
  machine.callbacks.save_game_state = [](unsigned char**, int*, int*, int) { return false; };
  machine.start_sync_test(1, 2);
  EXPECT_EQ(machine.step(), GGPO_OK);
  EXPECT_EQ(machine.step(), GGPO_ERRORCODE_GENERAL_FAILURE);
  EXPECT_THAT(rests_of(machine.calls, "load "), IsEmpty());
}

TEST(GgpoMisuse, AnyCallbackMayCloseItsSession) {
  for (const std::string place : {"connected 2", "save 0", "load 0", "replay 1", "save 5"}) {
    Room room({0, 1});
    Machine& machine = room[0];
    bool is_closed = false;
    GGPOSession* next = nullptr;
    machine.hook = [&](const std::string& line) {
      EXPECT_FALSE(is_closed) << line << " came after " << place;
      if (line != place) return;
      is_closed = ggpo_close_session(machine.use()) == GGPO_OK;
      GGPOSessionCallbacks callbacks = machine.callbacks;
      callbacks.begin_game = nullptr;
      EXPECT_EQ(ggpo_start_session(&next, &callbacks, "", 2, 4, machine.port), GGPO_OK);
    };
    until(room.all(), [&] {
      machine.run_to(3);
      if (machine.state.frame == 3) room[1].run_to(1);
      if (!rests_of(machine.calls, "load ").empty()) machine.run_to(5);
      return is_closed;
    });
    EXPECT_THAT(machine.buffers, IsEmpty());
    ggpo_close_session(next);
  }
}

TEST(GgpoMisuse, AnExceptionReachesTheCallerAndLeavesTheSessionSafeToClose) {
  Room room({0, 1});
  guess_wrong(room);
  room[0].hook = [](const std::string& line) {
    if (line == "save 2") throw std::logic_error("the game's own");
  };
  EXPECT_THROW(until({&room[0]}, [] { return false; }), std::logic_error);
  EXPECT_EQ(room[0].run_frame(), GGPO_ERRORCODE_GENERAL_FAILURE);
  EXPECT_EQ(ggpo_close_session(room[0].use()), GGPO_OK);
}

TEST(GgpoLog, IsWrittenOnlyIfTheEnvironmentAsks) {
  const Scratch scratch;
  Machine machine;
  machine.start_sync_test(1, 1);
  ggpo_log(machine.use(), "unwanted\n");
  EXPECT_TRUE(std::filesystem::is_empty("."));
  setenv("ggpo.log", "1", 1);
  ggpo_log(nullptr, "nobody's\n");
  ggpo_log(machine.use(), "%s %d\n", "frame", 7);
  unsetenv("ggpo.log");
  EXPECT_EQ(read_file("log-" + std::to_string(getpid()) + ".log"), "frame 7\n");
}

}  // namespace
}  // namespace ggpo_test
