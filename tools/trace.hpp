#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "file.hpp"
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
