#include <fmt/core.h>

#include <string_view>

#include "commands.hpp"
#include "games.hpp"
#include "output.hpp"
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
std::optional<std::string> find_stale_client(const Scenario& scenario, const Match& host,
                                             const testkit::Report& report,
                                             const Witnesses& witnesses) {
  if (host.phase() != Phase::finished) return {};
  for (const testkit::MachineReport& machine : report.machines) {
    if (machine.id == server || machine.outcome != testkit::Outcome::finished) continue;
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
  if (const auto problem =
          find_stale_client(scenario, *simulator.match(server), report, witnesses)) {
    report.ok = false;
    report.problem = fmt::format("{} (seed {})", *problem, scenario.conditions.seed);
  }
  return report;
}

}  // namespace

ExitStatus sim(const RunArguments& arguments) {
  Scenario scenario = load_scenario(arguments.scenario);
  testkit::Scenario& conditions = scenario.conditions;
  conditions.seed = arguments.seed.value_or(conditions.seed);
  conditions.options.connect_timeout_ms = connect_timeout_ms(conditions);
  load_server_files(scenario, Clients::here);

  Witnesses witnesses;
  auto simulator = testkit::Simulator::create(conditions, [&](const Options& options) {
    return scenario.game->create(scenario, options, witnesses[options.machine]);
  });
  if (!simulator) refuse(scenario, simulator.error());
  open_traces(witnesses, conditions.options, arguments.trace_directory,
              [&] { return simulator->now_ms(); });
  simulator->after_update([&](MachineId machine, Match& match) {
    after_update(*scenario.game, match, witnesses.at(machine), simulator->now_ms());
  });

  const testkit::Report report = run(*simulator, scenario, witnesses);
  flush_traces(witnesses);
  const ExitStatus status = print_report(report, conditions.options, witnesses, arguments.json);
  if (status != exit_good) {
    fmt::print(stderr, "To see it again: retcon sim {} --seed {}\n", quote_for_shell(scenario.path),
               conditions.seed);
  }
  return status;
}

}  // namespace retcon::tool
