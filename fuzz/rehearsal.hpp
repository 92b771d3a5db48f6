// Honest matches, played once, of which a fuzzer then disturbs one machine at one moment.
#pragma once

#include <optional>

#include "game.hpp"
#include "memory.hpp"

namespace retcon::fuzz {

inline constexpr int match_frames = 360;

struct Delivered {
  [[nodiscard]] bool is_letter() const { return bytes[0] == 'V'; }

  MachineId from;
  MachineId to;
  Octets bytes;
  std::uint64_t number = 0;  // the whole of a packet's, or 0 for a greeting or a letter
};

// One run of one machine, which may start late and may die.
struct Machine {
  struct Checkpoint {
    int frame;
    Memory::Saved memory;
    Outside outside;
  };

  // Updates it, plays it, and returns what it sends.
  std::vector<Delivered> run_frame(int frame, std::int64_t now_us);
  void restore(const Checkpoint& checkpoint);

  Options options;
  int first_frame = 0;
  int end_frame = match_frames;
  int leave_frame = -1;
  Tick stray_tick = -1;

  Memory memory;
  Outside outside;
  std::optional<Match> match;

  // What the honest match left.
  std::vector<Checkpoint> checkpoints;
  std::array<std::vector<Delivered>, match_frames> arrivals;
  std::array<test::Tagger, match_frames> taggers;
  std::vector<std::byte> recording;
};

using Machines = std::vector<std::shared_ptr<Machine>>;

inline std::int64_t time_of(int frame) { return frame * std::int64_t{16'667}; }

struct Plot {
  Mode mode;
  bool is_listen_server = false;  // otherwise a server has a tight budget
  bool loses_host = false;
};

// Each has a latecomer, a spectator, a death and a return, and a departure. Machines that step for
// themselves also have a desync to mend.
Machines rehearse(const Plot& plot);

}  // namespace retcon::fuzz
