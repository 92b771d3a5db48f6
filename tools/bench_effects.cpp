// Plays many mixer matches on a bad link, and audits every effect on every machine.
#include <fmt/format.h>

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "bench.hpp"
#include "bench_audit.hpp"
#include "errors.hpp"
#include "retcon/testkit/bot.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::tool {
namespace {

constexpr int audited_matches = 1000;
constexpr int audited_ticks = 600;

struct AuditedMode {
  Mode mode;
  std::string_view name;
  audit::Counts counts = {};
};

testkit::Scenario audited_scenario(Mode mode, int seed) {
  retcon::Random random(seed);
  const auto pick = [&](int low, int high) { return static_cast<int>(random.between(low, high)); };
  testkit::Scenario scenario;
  scenario.seed = seed;
  scenario.link = {.rtt_ms = 200, .jitter_ms = 30, .loss = 0.10};
  Options& options = scenario.options;
  options.mode = mode;
  options.players = pick(2, 4);
  options.spectators = 1;
  options.ticks = audited_ticks;
  options.input_delay_ticks = mode == Mode::lockstep ? 8 : pick(0, 2);
  if (mode != Mode::server) return scenario;

  options.snapshot_every_ticks = pick(1, 3);
  // A spectator that came late would not be owed every effect.
  for (MachineId id = 0; id <= options.players; ++id) options.awaited_machines.push_back(id);
  // This link alone hardly ever makes an input late, and only then does a client predict wrongly.
  const double cut_ms = pick(2000, 10'000);
  const MachineId client = pick(0, options.players - 1);
  using Kind = testkit::Incident::Kind;
  scenario.incidents = {
      {.at_ms = cut_ms, .kind = Kind::cut, .machine = client, .to = server},
      {.at_ms = cut_ms + 400, .kind = Kind::heal, .machine = client, .to = server}};
  return scenario;
}

void audit_match(AuditedMode& audited, int seed) {
  const testkit::Scenario scenario = audited_scenario(audited.mode, seed);
  const bool served = audited.mode == Mode::server;
  audit::Oracle oracle(scenario.options);
  std::map<MachineId, Tick> final_ticks;
  const auto create = [&](const Options& options) {
    Game<mixer::Buttons> game = mixer::game({}, options.mode);
    game.sample([seed](int player, Tick tick) {
      return mixer::Buttons{static_cast<std::uint16_t>(testkit::Bot(seed, player).at(tick).next())};
    });
    game.confirmed([&final_tick = final_ticks[options.machine] = -1, &oracle,
                    tells = options.machine == (served ? server : 0)](
                       const View& /*view*/, const Step<mixer::Buttons>& step, std::uint64_t) {
      final_tick = step.tick();
      if (tells) oracle.add(step);
    });
    return Match::create(game, options);
  };
  testkit::Simulator simulator = testkit::Simulator::create(scenario, create).value();
  std::map<MachineId, audit::Listener> listeners;
  simulator.after_update([&](MachineId machine, Match& match) {
    while (const auto effect = match.next_effect()) {
      listeners[machine].hear(*effect, final_ticks[served ? server : machine]);
    }
  });

  audit::Counts& counts = audited.counts;
  ++counts.matches;
  const testkit::Report report = simulator.run();
  if (!report.ok) counts.violate("{}: {}", audited.name, report.problem);
  for (const testkit::MachineReport& machine : report.machines) {
    if (machine.id == server && !served) continue;
    const std::string place =
        fmt::format("{}, seed {}, {}", audited.name, seed, testkit::name_of(machine.id));
    if (machine.ending != testkit::Ending::finished) counts.violate("{}: did not finish", place);
    listeners[machine.id].judge(oracle.truth(), place, counts);
  }
}

using AuditedModes = std::array<AuditedMode, 4>;

void print_audit_json(const AuditedModes& modes, bool ok) {
  std::string text = fmt::format(R"({{"ok":{},"ticks":{})", ok, audited_ticks);
  for (const auto& [mode, name, counts] : modes) {
    text += fmt::format(R"(,"{}":{{"matches":{},"true_effects":{},"restarts":{},)"
                        R"("false_cancellable":{},"false_run_out":{},"violations":{}}})",
                        name, counts.matches, counts.true_effects, counts.restarts,
                        counts.false_cancellable, counts.false_run_out, counts.violations);
  }
  fmt::print("{}}}\n", text);
}

void print_audit(const AuditedModes& modes, bool ok) {
  constexpr std::string_view row = "  {:<10}{:>8}{:>14}{:>10}{:>19}{:>15}{:>12}\n";
  fmt::print("Effects in matches of {} ticks on the bad link, summed over the machines\n",
             audited_ticks);
  fmt::print(row, "", "matches", "true effects", "restarts", "false cancellable", "false run-out",
             "violations");
  for (const auto& [mode, name, counts] : modes) {
    fmt::print(row, name, counts.matches, counts.true_effects, counts.restarts,
               counts.false_cancellable, counts.false_run_out, counts.violations);
  }
  fmt::print("target: no violation of any effect's policy{}\n", ok ? "" : "  MISSED");
}

}  // namespace

int bench_effects(bool json) {
  AuditedModes modes{{{Mode::peers, "peers"},
                      {Mode::relay, "relay"},
                      {Mode::lockstep, "lockstep"},
                      {Mode::server, "server"}}};
  for (int seed = 1; seed <= audited_matches; ++seed) audit_match(modes[seed % modes.size()], seed);

  bool ok = true;
  for (const AuditedMode& audited : modes) {
    if (audited.counts.violations == 0) continue;
    fmt::print(stderr, "retcon: {}\n", audited.counts.first_violation);
    ok = false;
  }
  (json ? print_audit_json : print_audit)(modes, ok);
  return ok ? exit_good : exit_bad_match;
}

}  // namespace retcon::tool
