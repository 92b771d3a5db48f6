// Times a large region's history against a ring of full copies.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <deque>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "bench.hpp"
#include "errors.hpp"
#include "retcon/random.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::tool {
namespace history {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20;
constexpr std::size_t region_bytes = 16 * mib;
constexpr std::size_t grown_bytes = 160 * mib;
constexpr std::size_t run_bytes = 256;
constexpr std::size_t runs_per_tick = (region_bytes / run_bytes * 2 + 50) / 100;
constexpr int depth_ticks = 8;
constexpr int rollback_ticks = 4;
constexpr int rollback_every_ticks = 10;
constexpr int round_ticks = 50;
constexpr int rounds = 9;
constexpr int warm_up_ticks = 100;
constexpr int last_tick = warm_up_ticks + rounds * round_ticks;

// The other player's input, each change of which is mispredicted.
struct Lever {
  std::uint8_t position;
};

std::uint8_t position_at(Tick tick) {
  return static_cast<std::uint8_t>(tick / rollback_every_ticks);
}

// Processor time, which other processes disturb less than the clock's.
class RoundTimer {
 public:
  void start() { started_ = std::clock(); }
  void stop() { spent_ += std::clock() - started_; }
  void begin_round() { spent_ = 0; }
  void end_round() { best_ = std::min(best_, spent_); }

  // Of the best round, as other processes only ever add to one.
  [[nodiscard]] double us_per_tick() const {
    return 1e6 * double(best_) / CLOCKS_PER_SEC / round_ticks;
  }

 private:
  std::clock_t started_ = 0;
  std::clock_t spent_ = 0;
  std::clock_t best_ = std::numeric_limits<std::clock_t>::max();
};

// The game. Each new value depends on the old, so a wrong rollback shows for ever.
class Terrain {
 public:
  // Changes fall in the first `spread` bytes.
  Terrain(std::size_t size, std::size_t spread)
      : runs_(size / run_bytes), chosen_(spread / run_bytes) {}

  [[nodiscard]] std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(runs_)); }

  // Returns where it wrote.
  std::span<const void* const> step(Tick tick, std::uint8_t position) {
    retcon::Random random(tick, position);
    chosen_.assign(chosen_.size(), false);
    for (const void*& written : written_) {
      std::size_t run = random.next() % chosen_.size();
      while (chosen_[run]) run = random.next() % chosen_.size();
      chosen_[run] = true;
      const std::uint64_t salt = random.next();
      for (std::uint64_t& word : runs_[run].words) word = word * 3 + salt;
      written = &runs_[run];
    }
    return written_;
  }

  // Whether it is what that many ticks give with no guess and no rollback.
  [[nodiscard]] bool is_right(Tick ticks) const {
    Terrain straight(runs_.size() * run_bytes, chosen_.size() * run_bytes);
    for (Tick tick = 0; tick < ticks; ++tick) straight.step(tick, position_at(tick));
    return straight.runs_ == runs_;
  }

 private:
  struct alignas(run_bytes) Run {
    std::array<std::uint64_t, run_bytes / sizeof(std::uint64_t)> words;
    bool operator==(const Run&) const = default;
  };

  std::vector<Run> runs_;
  std::vector<bool> chosen_;
  std::array<const void*, runs_per_tick> written_{};
};

class FullCopies {
 public:
  FullCopies() { save(); }

  void run_to(Tick end) {
    while (tick_ < end) {
      if (tick_ > rollback_every_ticks && tick_ % rollback_every_ticks == rollback_ticks) {
        roll_back();
      }
      step();
    }
  }

  [[nodiscard]] bool finishes_right() {
    roll_back();
    return terrain_.is_right(tick_);
  }
  [[nodiscard]] std::size_t reserved_bytes() const { return ring_.size(); }

  RoundTimer timer;

 private:
  std::byte* slot() { return &ring_[tick_ % (depth_ticks + 1) * region_bytes]; }

  void save() {
    timer.start();
    std::memcpy(slot(), terrain_.bytes().data(), region_bytes);
    timer.stop();
  }

  void step() {
    terrain_.step(tick_, known_position_);
    ++tick_;
    save();
  }

  void roll_back() {
    tick_ -= rollback_ticks;
    known_position_ = position_at(tick_);
    timer.start();
    std::memcpy(terrain_.bytes().data(), slot(), region_bytes);
    timer.stop();
    for (int replayed = 0; replayed < rollback_ticks; ++replayed) step();
  }

  Terrain terrain_{region_bytes, region_bytes};
  std::vector<std::byte> ring_ = std::vector<std::byte>((depth_ticks + 1) * region_bytes);
  Tick tick_ = 0;
  std::uint8_t known_position_ = 0;
};

struct Setup {
  const char* key;
  const char* title;
  std::size_t size;
  std::size_t spread;
  bool tells;
  Region kind = Region::local;  // which Retcon does not hash
};

// A real match, in which the other player's inputs come four ticks late. Machine 0's updates and
// its telling are timed, and all of its memory counts.
class PlayedMatch {
 public:
  explicit PlayedMatch(const Setup& chosen) : setup(chosen), terrain_(chosen.size, chosen.spread) {
    // A portable region must be the same on both machines.
    if (setup.kind == Region::portable) other_terrain_.emplace(setup.size, setup.spread);
    const testkit::Scenario scenario{
        .options = {.ticks = last_tick + round_ticks, .max_prediction_ticks = depth_ticks},
        .link = {.rtt_ms = (2 * rollback_ticks - 1) * 1000.0 / 60}};
    sim_.emplace(testkit::Simulator::create(scenario, [this](const Options& options) {
                   return options.machine == 0 ? create_ours(options) : create_theirs(options);
                 }).value());
    sim_->before_update([this](MachineId id, Match&) {
      if (id == 0) timer.start();
    });
    sim_->after_update([this](MachineId id, Match&) {
      if (id == 0) timer.stop();
    });
    allocations_ = 0;
  }

  void run_to(Tick end) {
    while (stats().tick < end && sim_->run_until(sim_->now_ms() + 1)) {
    }
  }

  [[nodiscard]] bool finishes_right() {
    const testkit::Report report = sim_->run();
    return report.ok && terrain_.is_right(stats().tick);
  }
  [[nodiscard]] Stats stats() { return sim_->match(0)->stats(); }
  [[nodiscard]] std::size_t reserved_bytes() const { return reserved_bytes_; }
  [[nodiscard]] int allocations() const { return allocations_; }

  Setup setup;
  RoundTimer timer;

 private:
  Game<Lever> game_on(std::span<std::byte> bytes, Changes* changes) const {
    Game<Lever> game;
    game.input(field("position", &Lever::position));
    game.sample([](int /*player*/, Tick tick) { return Lever{position_at(tick)}; });
    game.region("terrain", bytes.data(), bytes.size(), setup.kind,
                {.changes = changes, .change_bytes_per_tick = runs_per_tick * run_bytes});
    if (setup.kind == Region::local) game.hash([] { return 0; });
    return game;
  }

  Result<Match> create_ours(Options options) {
    Game<Lever> game = game_on(terrain_.bytes(), setup.tells ? &changes_ : nullptr);
    game.step([this](World&, Step<Lever>& step) {
      timer.stop();
      const std::span written = terrain_.step(step.tick(), step.input(1).position);
      timer.start();
      for (const void* run : setup.tells ? written : written.first(0))
        changes_.tell(run, run_bytes);
    });
    options.allocator = {this, allocate, [](void*, void* block, std::size_t) { std::free(block); }};
    return Match::create(game, options);
  }

  Result<Match> create_theirs(const Options& options) {
    if (!other_terrain_) {
      return Match::create(game_on({&token_, 1}, nullptr).step([](World&, Step<Lever>&) {}),
                           options);
    }
    Game<Lever> game = game_on(other_terrain_->bytes(), &other_changes_);
    game.step([this](World&, Step<Lever>& step) {
      for (const void* run : other_terrain_->step(step.tick(), step.input(1).position)) {
        other_changes_.tell(run, run_bytes);
      }
    });
    return Match::create(game, options);
  }

  static void* allocate(void* context, std::size_t size) {
    auto& self = *static_cast<PlayedMatch*>(context);
    self.reserved_bytes_ += size;
    ++self.allocations_;
    return std::malloc(size);
  }

  Terrain terrain_;
  Changes changes_;
  std::optional<Terrain> other_terrain_;
  Changes other_changes_;
  std::byte token_{};
  std::size_t reserved_bytes_ = 0;
  int allocations_ = 0;
  std::optional<testkit::Simulator> sim_;
};

struct Side {
  const char* key;
  const char* title;
  double us_per_tick;
  std::size_t reserved_bytes;
};

struct Figures {
  std::vector<Side> sides;  // the baseline, and then as `setups`
  std::vector<std::string> faults;
};

constexpr std::array setups{
    Setup{"told", "Told", region_bytes, region_bytes, true},
    Setup{"compared", "Compared", region_bytes, region_bytes, false},
    Setup{"told_grown", "Told, 160 MiB, the same runs", grown_bytes, region_bytes, true},
    Setup{"told_spread", "Told, 160 MiB, runs all over", grown_bytes, grown_bytes, true},
    Setup{"told_hashed", "Told and hashed", region_bytes, region_bytes, true, Region::portable}};

template <class Runner>
void time_round(Runner& runner, int round) {
  runner.timer.begin_round();
  runner.run_to(warm_up_ticks + (round + 1) * round_ticks);
  runner.timer.end_round();
}

Figures measure() {
  FullCopies baseline;
  baseline.run_to(warm_up_ticks);
  std::deque<PlayedMatch> matches;
  std::vector<Stats> before;
  for (const Setup& setup : setups) {
    matches.emplace_back(setup).run_to(warm_up_ticks);
    before.push_back(matches.back().stats());
  }
  // In turns, so that all meet the same load from other processes.
  for (int round = 0; round < rounds; ++round) {
    time_round(baseline, round);
    for (PlayedMatch& match : matches) time_round(match, round);
  }

  Figures figures;
  const auto check = [&](bool holds, const char* key, const std::string& fault) {
    if (!holds) figures.faults.push_back(fmt::format("{}: {}", key, fault));
  };
  figures.sides.push_back(
      {"baseline", "Full copies", baseline.timer.us_per_tick(), baseline.reserved_bytes()});
  check(baseline.finishes_right(), "baseline", "the region ended up wrong");
  for (std::size_t i = 0; i < matches.size(); ++i) {
    PlayedMatch& match = matches[i];
    const char* key = match.setup.key;
    const auto rollbacks = match.stats().rollbacks - before[i].rollbacks;
    const auto replayed = match.stats().replayed_ticks - before[i].replayed_ticks;
    check(rollbacks == rounds * round_ticks / rollback_every_ticks &&
              replayed == rollbacks * rollback_ticks,
          key, fmt::format("{} rollbacks of {} steps are not the baseline's", rollbacks, replayed));
    check(match.finishes_right(), key, "the region ended up wrong");
    check(match.allocations() == 0, key, "it allocated after creation");
    figures.sides.push_back(
        {key, match.setup.title, match.timer.us_per_tick(), match.reserved_bytes()});
  }
  return figures;
}

}  // namespace
}  // namespace history

int bench_history(bool json) {
  auto [sides, faults] = history::measure();
  const auto& [baseline, told, compared, grown] = std::tie(sides[0], sides[1], sides[2], sides[3]);
  const double told_speedup = baseline.us_per_tick / told.us_per_tick;
  const double compare_speedup = baseline.us_per_tick / compared.us_per_tick;
  const double told_growth = grown.us_per_tick / told.us_per_tick;
  const double memory_ratio = double(std::max(told.reserved_bytes, compared.reserved_bytes)) /
                              double(baseline.reserved_bytes);
  // Times depend on the machine, so only this target can fail the run.
  if (memory_ratio > 0.25) faults.emplace_back("memory_ratio is past 0.25");

  if (json) {
    nlohmann::ordered_json report{{"ok", faults.empty()},
                                  {"told_speedup", told_speedup},
                                  {"compare_speedup", compare_speedup},
                                  {"memory_ratio", memory_ratio},
                                  {"told_growth", told_growth}};
    for (const history::Side& side : sides) {
      report[side.key] = {{"us_per_tick", side.us_per_tick}, {"memory_bytes", side.reserved_bytes}};
    }
    fmt::print("{}\n", report.dump());
  } else {
    fmt::print("A region of 16 MiB, of which {} runs of {} bytes change in each tick\n",
               history::runs_per_tick, history::run_bytes);
    fmt::print("  {:<30}{:>20}{:>8}\n", "", "microseconds a tick", "MiB");
    for (const history::Side& side : sides) {
      fmt::print("  {:<30}{:>20.1f}{:>8.1f}\n", side.title, side.us_per_tick,
                 double(side.reserved_bytes) / history::mib);
    }
    const auto verdict = [](bool is_met) { return is_met ? "" : "  MISSED"; };
    fmt::print("  told_speedup {:.1f} (target: at least 10){}\n", told_speedup,
               verdict(told_speedup >= 10));
    fmt::print("  compare_speedup {:.2f} (target: at least 1){}\n", compare_speedup,
               verdict(compare_speedup >= 1));
    fmt::print("  memory_ratio {:.3f} (target: at most 0.25){}\n", memory_ratio,
               verdict(memory_ratio <= 0.25));
    fmt::print("  told_growth {:.2f} (the same runs, in ten times the region)\n", told_growth);
  }
  for (const std::string& fault : faults) fmt::print(stderr, "{}\n", fault);
  return faults.empty() ? exit_good : exit_bad_match;
}

}  // namespace retcon::tool
