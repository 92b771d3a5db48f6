// Recorded motion, as read from a JSON Lines file with one line for each tick.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "retcon/result.hpp"
#include "retcon/world.hpp"

namespace tracks {

inline constexpr double max_coordinate = 4096;
inline constexpr std::uint64_t max_id = std::uint64_t{1} << 53;

struct Row {
  std::uint64_t id = 0;
  std::array<double, 3> position = {};
  std::array<double, 4> rotation = {0, 0, 0, 1};  // of unit length
  bool has_rotation = false;
  bool teleported = false;
};

// The entities at the start of one tick, in ascending order of id.
using Line = std::vector<Row>;

// Null if that entity does not exist then.
const Row* find(const Line& line, std::uint64_t id);

struct Recording {
  retcon::Tick start_tick = 0;
  std::vector<Line> lines;  // at least one
};

struct Wanted {
  retcon::Tick start_tick = 0;
  retcon::Tick ticks = 0;        // lines for later states are checked, but not kept
  std::size_t max_entities = 0;  // in one line
};

// An error gives the path, the line's number and the cause.
retcon::Result<Recording> read_recording(const std::string& path, const Wanted& wanted);

}  // namespace tracks
