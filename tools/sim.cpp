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

}  // namespace

ExitStatus sim(const RunArguments& arguments) {
  Scenario scenario = load_scenario(arguments.scenario);
  testkit::Scenario& conditions = scenario.conditions;
  conditions.seed = arguments.seed.value_or(conditions.seed);
  conditions.options.connect_timeout_ms = connect_timeout_ms(conditions);

  Witnesses witnesses;
  auto simulator = testkit::Simulator::create(conditions, [&](const Options& options) {
    return scenario.game->create(scenario, options, witnesses[options.machine]);
  });
  if (!simulator) refuse(scenario, simulator.error());
  open_traces(witnesses, arguments.trace_directory, [&] { return simulator->now_ms(); });

  const testkit::Report report = simulator->run();
  flush_traces(witnesses);
  const ExitStatus status = print_report(report, witnesses, arguments.json);
  if (status != exit_good) {
    fmt::print(stderr, "To see it again: retcon sim {} --seed {}\n", quote_for_shell(scenario.path),
               conditions.seed);
  }
  return status;
}

}  // namespace retcon::tool
