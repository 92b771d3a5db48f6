#include "output.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>

#include "json.hpp"

namespace retcon::tool {
namespace {

using testkit::LoggedEvent;
using testkit::MachineReport;

const char* name_of(testkit::Role role) {
  return std::array{"player", "spectator", "server"}[static_cast<int>(role)];
}

const char* name_of(testkit::Ending ending) {
  return std::array{"finished", "killed", "left", "dropped",
                    "unfinished"}[static_cast<int>(ending)];
}

bool is_noteworthy(const LoggedEvent& event) {
  if (event.kind == EventKind::ended) return event.value != RETCON_PHASE_FINISHED;
  // Corrections can come at every tick, so they are summed for each field instead.
  return event.kind != EventKind::started && event.kind != EventKind::corrected &&
         event.kind != EventKind::snapped;
}

bool is_noteworthy(const FieldStats& field) { return field.corrections + field.out_of_range > 0; }

double mean_error(const FieldStats& field) {
  return field.corrections > 0 ? field.total_error / static_cast<double>(field.corrections) : 0;
}

std::optional<std::string> state_of(const MachineReport& machine, const Options& options,
                                    const Witnesses& witnesses) {
  if (is_relay(options, machine.id)) return {};
  return fmt::format("{:016x}", witnesses.at(machine.id).state);
}

Json event_json(const LoggedEvent& event) {
  Json json = {{"at_ms", event.at_ms}, {"tick", event.tick}, {"kind", word_of(event.kind)}};
  if (event.player != no_player) json["player"] = event.player;
  if (event.machine != no_machine) json["machine"] = id_json(event.machine);
  if (event.kind == EventKind::input_delay || event.kind == EventKind::replay_spread ||
      event.kind == EventKind::skipped) {
    json["ticks"] = event.value;
  }
  if (event.kind == EventKind::capped) json["entities"] = event.value;
  if (!event.entity_type.empty()) json["entity_type"] = event.entity_type;
  if (!event.field.empty()) json["field"] = event.field;
  if (event.difference) add_difference(json, *event.difference);
  json["message"] = event.message;
  return json;
}

Json field_json(const FieldStats& field) {
  return {{"entity_type", field.entity_type},  {"field", field.field},
          {"corrections", field.corrections},  {"snaps", field.snaps},
          {"mean_error", mean_error(field)},   {"largest_error", field.largest_error},
          {"out_of_range", field.out_of_range}};
}

Json effects_json(const EffectCounts& effects, const Stats& stats) {
  return {{"started", effects.started},
          {"cancelled", effects.cancelled},
          {"confirmed", effects.confirmed},
          {"lost", stats.lost_effects}};
}

void add_server_mode(Json& json, const MachineReport& machine, const Witness& witness) {
  const Stats& stats = machine.stats;
  if (machine.id == server) {
    json["late_inputs"] = stats.late_inputs;
    json["rejected_inputs"] = stats.rejected_inputs;
    json["limited_packets"] = stats.limited_packets;
    json["refused_shots"] = stats.refused_shots;
    json["effects"]["withheld"] = stats.withheld_effects;
  } else {
    json["corrections"] = stats.corrections;
    json["input_margin_ticks"] = stats.input_margin_ticks;
  }
  Json& fields = json["fields"] = Json::array();
  for (const FieldStats& field : witness.fields) {
    if (is_noteworthy(field)) fields.push_back(field_json(field));
  }
}

Json machine_json(const MachineReport& machine, const Options& options,
                  const Witnesses& witnesses) {
  const Stats& stats = machine.stats;
  Json json = {{"id", id_json(machine.id)},
               {"role", name_of(machine.role)},
               {"status", name_of(machine.ending)},
               {"confirmed_tick", stats.confirmed_tick}};
  if (const auto state = state_of(machine, options, witnesses)) json["state"] = *state;
  json["rollbacks"] = stats.rollbacks;
  json["resimulated"] = stats.replayed_ticks;
  json["deepest_rollback"] = stats.deepest_rollback_ticks;
  json["stalled"] = stats.stalled_ticks;
  json["sent_bytes"] = stats.sent_bytes;
  json["sent_packets"] = stats.sent_packets;
  json["largest_packet"] = stats.largest_packet_bytes;
  json["received_packets"] = stats.received_packets;
  json["invalid_packets"] = stats.invalid_packets;
  json["repeated_packets"] = stats.repeated_packets;
  json["seconds"] = machine.seconds;
  json["effects"] = effects_json(witnesses.at(machine.id).effects, stats);
  if (options.host_migration) json["host"] = id_json(machine.stats.host);
  if (options.mode == Mode::server) add_server_mode(json, machine, witnesses.at(machine.id));
  Json& events = json["events"] = Json::array();
  for (const LoggedEvent& event : machine.events) {
    if (is_noteworthy(event)) events.push_back(event_json(event));
  }
  return json;
}

std::string report_json(const testkit::Report& report, const Options& options,
                        const Witnesses& witnesses) {
  Json json = {{"ok", report.ok}};
  if (!report.ok) json["problem"] = report.problem;
  for (const MachineReport& machine : report.machines) {
    json["machines"].push_back(machine_json(machine, options, witnesses));
  }
  return json_line(json);
}

std::string summarise_events(const MachineReport& machine, bool with_seats) {
  std::string text;
  for (const LoggedEvent& event : machine.events) {
    if (!is_noteworthy(event)) continue;
    // A bad link raises hundreds of these, which the `stalled` column sums up.
    if (event.kind == EventKind::waiting || event.kind == EventKind::paused ||
        event.kind == EventKind::resumed) {
      continue;
    }
    if (!with_seats && (event.kind == EventKind::joined || event.kind == EventKind::left)) continue;
    text += fmt::format("{:9.3f} s  {}: {}\n", event.at_ms / 1000, testkit::name_of(machine.id),
                        printable(event.message));
  }
  return text;
}

std::string summarise_prediction(const MachineReport& machine, const Witness& witness) {
  const Stats& stats = machine.stats;
  if (machine.role == testkit::Role::spectator) return "";
  std::string text = testkit::name_of(machine.id);
  text += machine.id == server ? fmt::format(": late inputs {}\n", stats.late_inputs)
                               : fmt::format(": corrections {}, input margin {:.2f} ticks\n",
                                             stats.corrections, stats.input_margin_ticks);
  for (const FieldStats& field : witness.fields) {
    if (!is_noteworthy(field)) continue;
    // A server is told only how many there were.
    const std::string sizes =
        field.largest_error + static_cast<double>(field.snaps) == 0
            ? ""
            : fmt::format(", snaps {}, mean error {:.3g}, largest {:.3g}", field.snaps,
                          mean_error(field), field.largest_error);
    text += fmt::format("  {}{}{}: corrections {}{}, out of range {}\n", field.entity_type,
                        *field.field != '\0' ? "." : " spawns", field.field, field.corrections,
                        sizes, field.out_of_range);
  }
  return text;
}

std::string summarise_effects(const MachineReport& machine, const EffectCounts& effects) {
  if (effects.started + machine.stats.lost_effects == 0) return "";
  return fmt::format("{}: effects started {}, cancelled {}, confirmed {}, lost {}\n",
                     testkit::name_of(machine.id), effects.started, effects.cancelled,
                     effects.confirmed, machine.stats.lost_effects);
}

std::string summarise(const testkit::Report& report, const Options& options,
                      const Witnesses& witnesses) {
  constexpr std::string_view row =
      "{:<7}  {:<9}  {:<10}  {:>9}  {:<16}  {:>9}  {:>8}  {:>7}  {:>7}  {:>7}  {:>7}\n";
  std::string table =
      fmt::format(row, "machine", "role", "status", "last tick", "state", "rollbacks", "replayed",
                  "deepest", "stalled", "bytes/s", "seconds");
  const bool served = options.mode == Mode::server;
  std::string prediction;
  std::string effects;
  std::string events;
  for (const MachineReport& machine : report.machines) {
    const Stats& stats = machine.stats;
    const double byte_rate =
        machine.seconds > 0 ? static_cast<double>(stats.sent_bytes) / machine.seconds : 0;
    table += fmt::format(row, id_text(machine.id), name_of(machine.role), name_of(machine.ending),
                         stats.confirmed_tick, state_of(machine, options, witnesses).value_or("-"),
                         stats.rollbacks, stats.replayed_ticks, stats.deepest_rollback_ticks,
                         stats.stalled_ticks, fmt::format("{:.0f}", byte_rate),
                         fmt::format("{:.2f}", machine.seconds));
    if (served) prediction += summarise_prediction(machine, witnesses.at(machine.id));
    effects += summarise_effects(machine, witnesses.at(machine.id).effects);
    // Every client hears who joins and leaves, so the server, which is listed last, speaks for all.
    events += summarise_events(machine, !served || &machine == &report.machines.back());
  }
  return table + prediction + effects + events + (report.ok ? "ok\n" : "failed\n");
}

bool write_out(const std::string& text) {
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
         std::fflush(stdout) == 0;
}

}  // namespace

const char* word_of(EventKind kind) {
  switch (kind) {
    case EventKind::started:
      return "started";
    case EventKind::ended:
      return "ended";
    case EventKind::left:
      return "left";
    case EventKind::waiting:
      return "waiting";
    case EventKind::desync:
      return "desync";
    case EventKind::input_delay:
      return "input_delay";
    case EventKind::replay_spread:
      return "replay_spread";
    case EventKind::refused:
      return "refused";
    case EventKind::transport_error:
      return "transport_error";
    case EventKind::spectator_joined:
      return "spectator_joined";
    case EventKind::spectator_left:
      return "spectator_left";
    case EventKind::out_of_range:
      return "out_of_range";
    case EventKind::joined:
      return "joined";
    case EventKind::corrected:
      return "corrected";
    case EventKind::snapped:
      return "snapped";
    case EventKind::paused:
      return "paused";
    case EventKind::resumed:
      return "resumed";
    case EventKind::skipped:
      return "skipped";
    case EventKind::capped:
      return "capped";
    case EventKind::uncompared:
      return "uncompared";
    case EventKind::congested:
      return "congested";
    case EventKind::relieved:
      return "relieved";
    case EventKind::effects_lost:
      return "effects_lost";
    case EventKind::history_shallow:
      return "history_shallow";
    case EventKind::recording_lost:
      return "recording_lost";
    case EventKind::state_taken:
      return "state_taken";
    case EventKind::state_not_taken:
      return "state_not_taken";
    case EventKind::host_lost:
      return "host_lost";
    case EventKind::host_changed:
      return "host_changed";
  }
  return "unknown";
}

Json id_json(MachineId machine) { return machine == server ? Json("server") : Json(machine); }

// A path or another machine's game name need not be UTF-8.
std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string printable(std::string_view text) {
  std::string shown;
  unsigned char previous = 0;
  for (const unsigned char byte : text) {
    // In UTF-8, C2 80 to C2 9F are control characters too.
    if (byte < ' ' || byte == 0x7F || (previous == 0xC2 && byte < 0xA0)) {
      if (previous == 0xC2) shown.pop_back();
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += static_cast<char>(byte);
    }
    previous = byte;
  }
  return shown;
}

void print(const std::string& text) {
  if (write_out(text)) return;
  throw UsageError(fmt::format("cannot write the report: {}", std::strerror(errno)));
}

void complain(const std::string& message) {
  std::fprintf(stderr, "retcon: %s\n", printable(message).c_str());
}

std::string id_text(MachineId machine) {
  return machine == server ? "server" : std::to_string(machine);
}

ExitStatus print_report(const testkit::Report& report, const Options& options,
                        const Witnesses& witnesses, bool json) {
  print(json ? report_json(report, options, witnesses) : summarise(report, options, witnesses));
  for (const MachineReport& machine : report.machines) {
    for (const LoggedEvent& event : machine.events) {
      if (event.kind == EventKind::refused || event.kind == EventKind::recording_lost)
        complain(event.message);
    }
  }
  if (report.ok) return exit_good;
  complain(report.problem);
  return exit_bad_match;
}

void print_error(const std::string& message, bool json) {
  complain(message);
  if (json) write_out(json_line({{"ok", false}, {"error", message}}));
}

void print_refusal(const BadRecording& refusal, bool json) {
  complain(refusal.what());
  if (!json) return;
  write_out(json_line({{"ok", false},
                       {"tick", nullptr},
                       {"state", nullptr},
                       {"field", nullptr},
                       {"error", refusal.what()}}));
}

}  // namespace retcon::tool
