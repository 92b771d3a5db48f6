#include "retcon/testkit/soak.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <vector>

#include "commands.hpp"
#include "games.hpp"
#include "json.hpp"
#include "output.hpp"
#include "output_file.hpp"
#include "progress.hpp"
#include "retcon/testkit/simulator.hpp"
#include "story.hpp"

namespace retcon::tool {
namespace {

// In the order of Fault's values.
constexpr std::array fault_names{"none", "disagreement", "hang", "loss", "failure"};

const GameKind& soaked_game(const SoakArguments& arguments) {
  const GameKind* game = find_game(arguments.game);
  // `tracks` needs a file, and has no inputs to disagree about.
  if (game == nullptr || game->max_peers == 0) {
    throw UsageError(fmt::format(
        "--game: must be mixer, mixer-analog, duel or arena, not \"{:.40}\"", arguments.game));
  }
  if (arguments.leak_at_tick && !game->is_mixer) {
    throw UsageError(fmt::format("--leak-at-tick: is for the mixer games, not for {}", game->name));
  }
  return *game;
}

testkit::Variety variety_of(const SoakArguments& arguments, const GameKind& game) {
  testkit::Variety variety{.secure_share = 0.25};
  variety.max_players = std::min(variety.max_players, game.max_peers);
  if (!arguments.mode) return variety;
  const auto found = std::ranges::find(mode_names, *arguments.mode);
  if (found == mode_names.end()) {
    throw UsageError(fmt::format("--mode: must be peers, lockstep, relay or server, not \"{:.40}\"",
                                 *arguments.mode));
  }
  variety.modes = {static_cast<Mode>(found - mode_names.begin())};
  return variety;
}

// Plays it again as `sim` would.
void write_traces(const Scenario& scenario, const std::string& directory) {
  Witnesses witnesses;
  auto simulator = testkit::Simulator::create(scenario.conditions, [&](const Options& options) {
    return scenario.game->create(scenario, options, witnesses[options.machine]);
  });
  if (!simulator) refuse(scenario, simulator.error());
  open_traces(witnesses, scenario.conditions.options, directory,
              [&] { return simulator->now_ms(); });
  simulator->after_update([&](MachineId machine, Match& match) {
    after_update(*scenario.game, match, witnesses.at(machine), simulator->now_ms());
  });
  const std::string story = story_of(scenario.conditions, simulator->run());
  flush_traces(witnesses);
  OutputFile("--trace", directory + "/story.txt").append(std::as_bytes(std::span(story)));
}

class SoakRun {
 public:
  explicit SoakRun(const SoakArguments& arguments)
      : arguments_(arguments),
        game_(soaked_game(arguments)),
        variety_(variety_of(arguments, game_)) {}

  // Any number of threads may call it.
  void play_seeds() {
    for (std::uint64_t taken = taken_++; taken < seeds(); taken = taken_++) {
      const std::uint64_t seed = arguments_.first_seed + taken;
      const Scenario scenario{.path = fmt::format("seed {}", seed),
                              .game = &game_,
                              .conditions = testkit::random_scenario(seed, variety_).value(),
                              .leak_at_tick = arguments_.leak_at_tick};
      if (arguments_.trace_directory) write_traces(scenario, *arguments_.trace_directory);
      const auto verdict = testkit::soak(game_.subject(scenario), scenario.conditions);
      if (!verdict) refuse(scenario, verdict.error());
      add(scenario.conditions, *verdict);
    }
  }

  ExitStatus print_outcome() {
    progress_.clear();
    print(arguments_.json ? json_line(json()) : summary());
    if (failures_.empty()) return exit_good;
    fmt::print(
        stderr, "To see the first again: retcon soak --seeds {} --game {}{}{} --trace DIR\n",
        failures_.begin()->first, game_.name, arguments_.mode ? " --mode " + *arguments_.mode : "",
        arguments_.leak_at_tick ? fmt::format(" --leak-at-tick {}", *arguments_.leak_at_tick) : "");
    return exit_bad_match;
  }

 private:
  struct Failure {
    const char* fault;
    std::string problem;
  };

  [[nodiscard]] std::uint64_t seeds() const {
    return arguments_.last_seed - arguments_.first_seed + 1;
  }

  void add(const testkit::Scenario& conditions, const testkit::SoakReport& verdict) {
    const std::scoped_lock lock(mutex_);
    tally_ += verdict.tally;
    ++by_mode_[static_cast<std::size_t>(conditions.options.mode)];
    if (conditions.secure) ++secure_;
    progress_.show("soaking", static_cast<double>(tally_.matches) / static_cast<double>(seeds()));
    if (verdict.fault == testkit::Fault::none) return;
    const char* fault = fault_names[static_cast<std::size_t>(verdict.fault)];
    failures_.emplace(conditions.seed, Failure{fault, verdict.problem});
    progress_.clear();
    complain(fmt::format("seed {}: {}: {}", conditions.seed, fault, verdict.problem));
  }

  [[nodiscard]] Json json() const {
    Json json{{"ok", failures_.empty()}};
    for (const auto& [name, count] : testkit::tally_counts) json[name] = tally_.*count;
    json["secure_matches"] = secure_;
    for (std::size_t mode = 0; mode < mode_names.size(); ++mode) {
      json["modes"][std::string(mode_names[mode])] = by_mode_[mode];
    }
    Json& failures = json["failures"] = Json::array();
    for (const auto& [seed, failure] : failures_) {
      failures.push_back({{"seed", seed}, {"fault", failure.fault}, {"problem", failure.problem}});
    }
    return json;
  }

  [[nodiscard]] std::string summary() const {
    std::string modes;
    for (std::size_t mode = 0; mode < mode_names.size(); ++mode) {
      modes += fmt::format("{} {}, ", by_mode_[mode], mode_names[mode]);
    }
    return fmt::format(
        "matches    {} ({}{} encrypted), of which a player finished {}\n"
        "incidents  {} cuts, {} freezes, {} kills, {} leaves, {} changes of host\n"
        "admitted   {} of {} late joins, {} of {} rejoins ({} others began a new match)\n"
        "machines   {}, of which {} finished and {} were dropped\n"
        "failed     {}\n",
        tally_.matches, modes, secure_, tally_.finished_matches, tally_.cuts, tally_.freezes,
        tally_.kills, tally_.leaves, tally_.migrations, tally_.joins_admitted, tally_.joins,
        tally_.rejoins_admitted, tally_.rejoins, tally_.rejoins_anew, tally_.machines,
        tally_.finished_machines, tally_.dropped_machines, failures_.size());
  }

  const SoakArguments& arguments_;
  const GameKind& game_;
  testkit::Variety variety_;
  std::atomic<std::uint64_t> taken_ = 0;

  std::mutex mutex_;  // guards the rest
  testkit::Tally tally_;
  std::array<std::int64_t, mode_names.size()> by_mode_{};
  std::int64_t secure_ = 0;
  std::map<std::uint64_t, Failure> failures_;
  Progress progress_;
};

}  // namespace

ExitStatus soak(const SoakArguments& arguments) {
  if (arguments.trace_directory && arguments.first_seed != arguments.last_seed) {
    throw UsageError("--trace: needs --seeds to name just one seed");
  }
  SoakRun run(arguments);
  std::vector<std::future<void>> workers(arguments.threads);
  for (auto& worker : workers) worker = std::async(std::launch::async, [&] { run.play_seeds(); });
  for (auto& worker : workers) worker.get();
  return run.print_outcome();
}

}  // namespace retcon::tool
