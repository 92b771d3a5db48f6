#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string_view>
#include <tuple>

#include "commands.hpp"
#include "games.hpp"
#include "output.hpp"
#include "output_file.hpp"
#include "progress.hpp"
#include "recording_file.hpp"
#include "retcon/testkit/simulator.hpp"
#include "scenario.hpp"

namespace retcon::tool {
namespace {

std::string quote_for_shell(const std::string& word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
  if (word.find_first_not_of(plain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

// The testkit leaves this out, because a game may hide entities from its clients. These hide none.
std::optional<std::string> find_stale_client(const Scenario& scenario,
                                             testkit::Simulator& simulator,
                                             const testkit::Report& report,
                                             const Witnesses& witnesses) {
  for (const testkit::MachineReport& machine : report.machines) {
    if (machine.id == server || machine.ending != testkit::Ending::finished) continue;
    const Match& host = *simulator.match(machine.stats.host);
    if (host.phase() != Phase::finished) continue;
    if (witnesses.at(machine.id).state != state_due(scenario, host, machine.id)) {
      return testkit::name_of(machine.id) + " and the server finished with different states";
    }
  }
  return {};
}

testkit::Report run(testkit::Simulator& simulator, const Scenario& scenario, Witnesses& witnesses) {
  testkit::Report report = simulator.run();
  for (testkit::MachineReport& machine : report.machines) {
    conclude(scenario, *simulator.match(machine.id), machine, witnesses.at(machine.id));
  }
  if (!report.ok || scenario.conditions.options.mode != Mode::server) return report;
  if (const auto problem = find_stale_client(scenario, simulator, report, witnesses)) {
    report.ok = false;
    report.problem = fmt::format("{} (seed {})", *problem, scenario.conditions.seed);
  }
  return report;
}

// Without a server: the lowest machine that finished, or else the lowest that got furthest.
MachineId chosen_recorder(const testkit::Report& report, const Options& options) {
  if (options.mode == Mode::server) return server;
  const auto merit = [&](const testkit::MachineReport& machine) {
    const bool finished = machine.ending == testkit::Ending::finished;
    return std::tuple(testkit::can_record(options, machine.id), finished,
                      finished ? 0 : machine.stats.confirmed_tick);
  };
  return std::ranges::max_element(report.machines, {}, merit)->id;
}

// Opens the files before the run, so that a bad path does not waste one.
class RecordingFiles {
 public:
  RecordingFiles(const RunArguments& arguments, const Options& options) : options_(options) {
    if (const auto& directory = arguments.record_directory) {
      std::error_code told_by_the_first_file;
      std::filesystem::create_directories(*directory, told_by_the_first_file);
      for (const MachineId id : testkit::machines_of(options)) {
        if (!testkit::can_record(options, id)) continue;
        each_.try_emplace(id, "--record-all",
                          fmt::format("{}/machine-{}.rec", *directory, id_text(id)));
      }
    }
    if (arguments.record_file) chosen_.emplace("--record", *arguments.record_file);
  }

  void write(const testkit::Simulator& simulator, const testkit::Report& report) {
    for (auto& [id, file] : each_) file.append(simulator.recorded(id));
    if (chosen_) chosen_->append(simulator.recorded(chosen_recorder(report, options_)));
  }

 private:
  const Options& options_;
  std::optional<OutputFile> chosen_;
  std::map<MachineId, OutputFile> each_;
};

}  // namespace

ExitStatus sim(const RunArguments& arguments) {
  Scenario scenario = load_scenario(arguments.scenario);
  testkit::Scenario& conditions = scenario.conditions;
  conditions.seed = arguments.seed.value_or(conditions.seed);
  conditions.options.connect_timeout_ms = connect_timeout_ms(conditions);
  load_server_files(scenario, Clients::here);
  conditions.record = arguments.record_file || arguments.record_directory;
  if (conditions.record) conditions.options.record_notes = notes_of(scenario);

  Witnesses witnesses;
  auto simulator = testkit::Simulator::create(conditions, [&](const Options& options) {
    return scenario.game->create(scenario, options, witnesses[options.machine]);
  });
  if (!simulator) refuse(scenario, simulator.error());
  open_traces(witnesses, conditions.options, arguments.trace_directory,
              [&] { return simulator->now_ms(); });
  RecordingFiles recordings(arguments, conditions.options);
  Progress progress;
  const double ms =
      1000.0 * static_cast<double>(conditions.options.ticks) / conditions.options.tick_rate;
  simulator->after_update([&](MachineId machine, Match& match) {
    after_update(*scenario.game, match, witnesses.at(machine), simulator->now_ms());
    if (progress.visible()) progress.show("simulating", simulator->now_ms() / ms);
  });

  const testkit::Report report = run(*simulator, scenario, witnesses);
  progress.clear();
  flush_traces(witnesses);
  recordings.write(*simulator, report);
  const ExitStatus status = print_report(report, conditions.options, witnesses, arguments.json);
  if (status != exit_good) {
    fmt::print(stderr, "To see it again: retcon sim {} --seed {}\n", quote_for_shell(scenario.path),
               conditions.seed);
  }
  return status;
}

}  // namespace retcon::tool
