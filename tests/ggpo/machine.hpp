// A game that knows only ggponet.h, in which any wrong input shows for ever.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ggponet.h"

namespace ggpo_test {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

using Pad = std::uint32_t;
using Pads = std::array<Pad, GGPO_MAX_PLAYERS>;
using Lines = std::vector<std::string>;

struct Frame {
  bool operator==(const Frame&) const = default;

  Pads pads{};
  int disconnect_flags = 0;
};

struct State {
  void step(const Frame& inputs);
  bool operator==(const State&) const = default;

  int frame = 0;
  std::uint32_t value = 0;
};

// It changes every third frame, in all its bytes.
Pad bot(int player, int frame);
GGPOPlayer describe_player(GGPOPlayerType type, int number, std::uint16_t port = 0);
// How those that start with `prefix` go on.
Lines rests_of(const Lines& lines, const std::string& prefix);
std::string read_file(const std::string& path);

class Machine {
 public:
  Machine();
  Machine(const Machine&) = delete;
  ~Machine();

  // GGPO's callbacks have no context, so they go to the machine that was last used.
  GGPOSession* use();
  GGPOErrorCode start(int players, int input_bytes = sizeof(Pad));
  GGPOErrorCode start_spectating(int players, std::uint16_t host_port,
                                 int input_bytes = sizeof(Pad));
  GGPOErrorCode start_sync_test(int players, int batch_frames);
  GGPOErrorCode add(GGPOPlayerType type, int number, std::uint16_t its_port = 0);

  GGPOErrorCode idle() { return ggpo_idle(use(), 0); }
  GGPOErrorCode add_inputs();
  // Synchronizes, steps and advances.
  GGPOErrorCode step();
  GGPOErrorCode run_frame();
  // Runs frames until it is at that one, or one is refused. Returns whether it is there.
  bool run_to(int frame);

  GGPONetworkStats stats(GGPOPlayerHandle player);
  [[nodiscard]] bool has(const std::string& event) const;

  std::uint16_t port;
  GGPOSessionCallbacks callbacks;
  GGPOSession* session = nullptr;
  std::map<int, GGPOPlayerHandle> locals;  // by number
  std::function<Pad(int player, int frame)> script = bot;
  // Hears each entry of `calls` and `events`, inside its callback.
  std::function<void(const std::string&)> hook;
  std::function<void()> after_step;

  State state;
  std::vector<Frame> frames;  // as each was last run
  Lines calls;
  Lines events;
  std::set<void*> buffers;
  std::size_t most_buffers = 0;
  std::map<std::string, State> logged;

 private:
  static GGPOSessionCallbacks all_callbacks();
  void note(Lines& lines, const std::string& line) const;
};

// Makes a new folder the working one for a while, as GGPO's logs go there.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

 private:
  std::string before_;
  std::string path_;
};

}  // namespace ggpo_test
