#include "machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "room.hpp"

namespace ggpo_test {
namespace {

using std::to_string;

Machine* current = nullptr;

std::string text_of(const GGPOEvent& event) {
  const auto& u = event.u;
  switch (event.code) {
    case GGPO_EVENTCODE_CONNECTED_TO_PEER:
      return "connected " + to_string(u.connected.player);
    case GGPO_EVENTCODE_SYNCHRONIZING_WITH_PEER:
      return "synchronizing " + to_string(u.synchronizing.player) + " " +
             to_string(u.synchronizing.count) + "/" + to_string(u.synchronizing.total);
    case GGPO_EVENTCODE_SYNCHRONIZED_WITH_PEER:
      return "synchronized " + to_string(u.synchronized.player);
    case GGPO_EVENTCODE_RUNNING:
      return "running";
    case GGPO_EVENTCODE_DISCONNECTED_FROM_PEER:
      return "disconnected " + to_string(u.disconnected.player);
    case GGPO_EVENTCODE_TIMESYNC:
      return "timesync " + to_string(u.timesync.frames_ahead);
    case GGPO_EVENTCODE_CONNECTION_INTERRUPTED:
      return "interrupted " + to_string(u.connection_interrupted.player) + " " +
             to_string(u.connection_interrupted.disconnect_timeout);
    case GGPO_EVENTCODE_CONNECTION_RESUMED:
      return "resumed " + to_string(u.connection_resumed.player);
  }
  return "unknown";
}

State read_state(const unsigned char* buffer, int size) {
  State state;
  EXPECT_EQ(size, sizeof state);
  std::memcpy(&state, buffer, sizeof state);
  return state;
}

}  // namespace

void State::step(const Frame& inputs) {
  for (const Pad pad : inputs.pads) value = value * 16777619U + pad;
  value += inputs.disconnect_flags;
  ++frame;
}

Pad bot(int player, int frame) { return (frame / 3 * 4U + player) * 2654435761U; }

GGPOPlayer describe_player(GGPOPlayerType type, int number, std::uint16_t port) {
  return {sizeof(GGPOPlayer), type, number, {.remote = {"127.0.0.1", port}}};
}

Lines rests_of(const Lines& lines, const std::string& prefix) {
  Lines rests;
  for (const std::string& line : lines) {
    if (line.starts_with(prefix)) rests.push_back(line.substr(prefix.size()));
  }
  return rests;
}

std::string read_file(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

Machine::Machine() : port(free_port()), callbacks(all_callbacks()) {
  setenv("RETCON_GGPO_BIND", "127.0.0.1", 1);
}

Machine::~Machine() {
  hook = nullptr;
  ggpo_close_session(use());
  EXPECT_THAT(buffers, IsEmpty());
}

GGPOSessionCallbacks Machine::all_callbacks() {
  GGPOSessionCallbacks all{};
  all.begin_game = [](const char* game) {
    current->note(current->calls, std::string("begin ") + game);
    return true;
  };
  all.save_game_state = [](unsigned char** buffer, int* size, int* checksum, int frame) {
    EXPECT_EQ(frame, current->state.frame);
    current->note(current->calls, "save " + to_string(frame));
    *buffer = reinterpret_cast<unsigned char*>(new State(current->state));
    *size = sizeof(State);
    *checksum = static_cast<int>(current->state.value);
    current->buffers.insert(*buffer);
    current->most_buffers = std::max(current->most_buffers, current->buffers.size());
    return true;
  };
  all.load_game_state = [](unsigned char* buffer, int size) {
    EXPECT_TRUE(current->buffers.contains(buffer));
    current->note(current->calls, "load " + to_string(read_state(buffer, size).frame));
    current->state = read_state(buffer, size);
    return true;
  };
  all.log_game_state = [](char* filename, unsigned char* buffer, int size) {
    current->logged[filename] = read_state(buffer, size);
    return true;
  };
  all.free_buffer = [](void* buffer) {
    ASSERT_EQ(current->buffers.erase(buffer), 1);
    delete static_cast<State*>(buffer);
  };
  all.advance_frame = [](int flags) {
    EXPECT_EQ(flags, 0);
    current->note(current->calls, "replay " + to_string(current->state.frame));
    current->step();
    return true;
  };
  all.on_event = [](GGPOEvent* event) {
    current->note(current->events, text_of(*event));
    return true;
  };
  return all;
}

void Machine::note(Lines& lines, const std::string& line) const {
  lines.push_back(line);
  if (hook) hook(line);
}

GGPOSession* Machine::use() {
  current = this;
  return session;
}

// The names differ, as GGPO allows.
GGPOErrorCode Machine::start(int players, int input_bytes) {
  use();
  return ggpo_start_session(&session, &callbacks, to_string(port).c_str(), players, input_bytes,
                            port);
}

GGPOErrorCode Machine::start_spectating(int players, std::uint16_t host_port, int input_bytes) {
  use();
  return ggpo_start_spectating(&session, &callbacks, "watcher", players, input_bytes, port,
                               "127.0.0.1", host_port);
}

GGPOErrorCode Machine::start_sync_test(int players, int batch_frames) {
  use();
  return ggpo_start_synctest(&session, &callbacks, "test", players, sizeof(Pad), batch_frames);
}

GGPOErrorCode Machine::add(GGPOPlayerType type, int number, std::uint16_t its_port) {
  GGPOPlayer player = describe_player(type, number, its_port);
  GGPOPlayerHandle handle = GGPO_INVALID_HANDLE;
  const GGPOErrorCode result = ggpo_add_player(use(), &player, &handle);
  if (result == GGPO_OK && type == GGPO_PLAYERTYPE_LOCAL) locals[number] = handle;
  return result;
}

GGPOErrorCode Machine::add_inputs() {
  for (const auto& [number, handle] : locals) {
    Pad pad = script(number, state.frame);
    const GGPOErrorCode result = ggpo_add_local_input(use(), handle, &pad, sizeof pad);
    if (result != GGPO_OK) return result;
  }
  return GGPO_OK;
}

GGPOErrorCode Machine::step() {
  Frame frame{{1, 1, 1, 1}, -1};
  const GGPOErrorCode result =
      ggpo_synchronize_input(use(), frame.pads.data(), sizeof frame.pads, &frame.disconnect_flags);
  if (result != GGPO_OK) return result;
  frames.resize(state.frame);
  frames.push_back(frame);
  state.step(frame);
  if (after_step) after_step();
  return ggpo_advance_frame(session);
}

GGPOErrorCode Machine::run_frame() {
  const GGPOErrorCode result = add_inputs();
  return result == GGPO_OK ? step() : result;
}

bool Machine::run_to(int frame) {
  while (state.frame < frame) {
    if (run_frame() != GGPO_OK) return false;
  }
  return true;
}

GGPONetworkStats Machine::stats(GGPOPlayerHandle player) {
  GGPONetworkStats stats{{-1, -1, -1, -1}, {-1, -1}};
  EXPECT_EQ(ggpo_get_network_stats(use(), player, &stats), GGPO_OK);
  return stats;
}

bool Machine::has(const std::string& event) const { return std::ranges::count(events, event) > 0; }

Scratch::Scratch()
    : before_(std::filesystem::current_path()), path_(testing::TempDir() + "ggpo-XXXXXX") {
  std::filesystem::current_path(mkdtemp(path_.data()));
}

Scratch::~Scratch() {
  std::filesystem::current_path(before_);
  std::filesystem::remove_all(path_);
}

}  // namespace ggpo_test
