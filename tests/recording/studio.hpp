// A game that uses all that a recording must carry, and simulated matches of it that are recorded.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <list>
#include <map>
#include <vector>

#include "retcon/random.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::test {

using testing::HasSubstr;
using testkit::Scenario;
using File = std::vector<std::byte>;

struct Stick {
  std::int8_t x;
  bool fire;
};

struct Rover {
  Vec3 position;
  std::uint8_t flags;
  std::array<std::int16_t, 3> cargo;
  float heat;
  std::uint32_t hits;
};

struct Pebble {
  std::uint32_t age;
};

struct Kite {
  float height;
};

struct Spark {
  std::uint32_t size;
};

struct Boost {
  std::uint8_t amount;
};

// What one instance of the game keeps outside its entities.
struct Outside {
  std::vector<std::uint8_t> soil;
  std::uint64_t weather = 1;
  std::uint64_t unsaved = 0;
};

struct Variant {
  std::size_t region_bytes = 0;
  bool is_local = false;
  bool opaque = false;
  std::uint32_t pebbles = 8;
  std::uint32_t version = 0;
  bool has_hook = true;
  // Runs at the end of each step.
  std::function<void(World&, Step<Stick>&, Outside&)> fault = {};
};

Game<Stick> rover_game(const Variant& variant, Outside& outside);
Scenario recorded_match(Mode mode, Tick ticks = 400);
Recording opened(const File& file);

class Studio {
 public:
  explicit Studio(Scenario conditions, Variant kind = {})
      : scenario(std::move(conditions)), variant(std::move(kind)) {}

  // Set these before the first call of sim() or run().
  Scenario scenario;
  Variant variant;
  MachineId faulty = 1;  // the only one that has the variant's fault
  bool takes_recordings = true;

  testkit::Simulator& sim();
  testkit::Report run() { return sim().run(); }
  std::vector<testkit::LoggedEvent> events(MachineId id, EventKind kind);

  std::map<MachineId, File> files;
  std::map<MachineId, std::map<Tick, std::uint64_t>> hashes;  // by the tick whose step made each
  std::map<MachineId, std::vector<Tick>> sparks;
  std::map<MachineId, std::vector<Verdict>> verdicts;

 private:
  void act(MachineId id, Match& match);

  std::list<Outside> outsides_;
  std::optional<testkit::Simulator> sim_;
  Random random_{7};
};

// A playback, and what it has told its game.
class Theatre {
 public:
  explicit Theatre(const File& file, const Variant& variant = {}, PlaybackOptions options = {});

  void update(double ms = 0);
  // At full speed.
  void play_to_end();
  void seek(Tick tick);
  [[nodiscard]] Tick tick() const { return match->stats().tick; }

  Outside outside;
  Result<Match> match = tl::make_unexpected(Error{});
  std::map<Tick, std::uint64_t> hashes;
  std::vector<Tick> sparks;
  std::vector<Verdict> verdicts;
  std::vector<Difference> differences;
  int steps = 0;

 private:
  double now_ms_ = 0;
};

}  // namespace retcon::test
