#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "file.hpp"
#include "retcon/effects.hpp"
#include "retcon/options.hpp"
#include "retcon/world.hpp"

namespace retcon::tool {

// One machine's JSON Lines file.
class Trace {
 public:
  using Clock = std::function<double()>;  // milliseconds since the run began

  // Creates the directory if need be. Throws UsageError.
  Trace(const std::string& directory, MachineId machine, Clock clock);

  // A `tick` line is begun, given each player in turn, and ended. These run in the match's
  // callbacks, so a failed write is kept for flush to throw.
  void begin_tick(Tick tick);
  void add_input(std::span<const std::int64_t> fields);
  void add_absence();
  void end_tick(std::uint64_t state);

  // Likewise a `snapshot` line, with each entity. `rotation` may be empty.
  void begin_snapshot(Tick tick);
  void add_row(std::uint64_t id, std::span<const double> position,
               std::span<const double> rotation);
  void end_snapshot();

  // Each but the last lists entities by id.
  struct FrameNotes {
    std::vector<std::uint64_t> stale = {};
    std::vector<std::uint64_t> extrapolated = {};
    std::vector<std::uint64_t> held = {};
    std::vector<std::uint64_t> fading = {};
    std::span<const std::uint64_t> fired = {};
  };
  // A `frame` line takes rows too.
  void begin_frame(ViewTime time);
  void end_frame(const FrameNotes& notes);

  // With the ids that the receipt's entity and subject have in the recording.
  void write_shot(const Receipt& receipt, std::optional<std::uint64_t> entity,
                  std::optional<std::uint64_t> subject);

  void write_effect(const Effect& effect, std::uint64_t payload);

  void flush();

 private:
  void separate();
  void write_line();
  [[noreturn]] void fail(const std::string& cause) const;

  std::string path_;
  Clock clock_;
  File file_;
  std::string line_;
  int write_error_ = 0;
};

}  // namespace retcon::tool
