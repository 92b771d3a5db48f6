#include "story.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "output.hpp"
#include "scenario.hpp"

namespace retcon::tool {
namespace {

std::string setting_text(int ticks) { return ticks == automatic ? "auto" : std::to_string(ticks); }

std::string tell_conditions(const testkit::Scenario& conditions) {
  const Options& options = conditions.options;
  const retcon::Impairment& link = conditions.link;
  std::string text = fmt::format(
      "seed {}, mode {}, players {}, spectators {}, ticks {}, secure {}, state_transfer {}\n"
      "input_delay {}, max_prediction {}, max_steps_per_update {}, timeout_ms {}\n"
      "spectator_backlog_ticks {}, snapshot_every {}, client_bytes_per_second {}\n"
      "rtt_ms {:.0f}, jitter_ms {:.0f}, loss {}, duplicate {}\n",
      conditions.seed, mode_names[static_cast<std::size_t>(options.mode)], options.players,
      options.spectators, options.ticks, conditions.secure, options.state_transfer,
      setting_text(options.input_delay_ticks), setting_text(options.max_prediction_ticks),
      options.max_steps_per_update, options.timeout_ms, options.spectator_backlog_ticks,
      options.snapshot_every_ticks, options.client_bytes_per_second, link.rtt_ms, link.jitter_ms,
      link.loss, link.duplicate);
  for (const testkit::MachineModel& model : conditions.machines) {
    text +=
        fmt::format("{}: clock_rate {:.4f}, start_ms {:.0f}, frame_rate {}\n",
                    testkit::name_of(model.id), model.clock_rate, model.start_ms, model.frame_rate);
  }
  return text;
}

std::string tell_incident(const testkit::Incident& incident) {
  using Kind = testkit::Incident::Kind;
  // In the order of Kind's values.
  constexpr std::array words{
      "cut",      "heal",          "kill", "leave", "freeze", "set_input_delay",
      "set_link", "set_all_links", "join", "rejoin"};
  const Kind kind = incident.kind;
  std::string text = fmt::format("* {} {}", words[static_cast<std::size_t>(kind)],
                                 testkit::name_of(incident.machine));
  if (kind == Kind::cut || kind == Kind::heal) text += " to " + testkit::name_of(incident.to);
  if (kind == Kind::freeze) text += fmt::format(" for {:.0f} ms", incident.for_ms);
  if (kind == Kind::set_input_delay) text += " to " + setting_text(incident.ticks);
  return text;
}

}  // namespace

std::string story_of(const testkit::Scenario& conditions, const testkit::Report& report) {
  std::multimap<double, std::string> lines;
  for (const testkit::Incident& incident : conditions.incidents) {
    lines.emplace(incident.at_ms, tell_incident(incident));
  }
  for (const testkit::MachineReport& machine : report.machines) {
    for (const testkit::LoggedEvent& event : machine.events) {
      if (event.kind == EventKind::corrected || event.kind == EventKind::snapped) continue;
      lines.emplace(event.at_ms, fmt::format("  {}, tick {}: {}", testkit::name_of(machine.id),
                                             event.tick, event.message));
    }
  }
  std::string story = tell_conditions(conditions) + "\n";
  for (const auto& [at_ms, line] : lines) story += fmt::format("{:6.0f} ms {}\n", at_ms, line);
  return story;
}

}  // namespace retcon::tool
