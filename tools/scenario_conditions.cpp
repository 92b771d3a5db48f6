// A scenario's links, machines and events.
#include <set>
#include <tuple>
#include <utility>

#include "retcon/testkit/report.hpp"
#include "scenario_parts.hpp"

namespace retcon::tool {
namespace {

using testkit::Incident;

constexpr double max_kbps = 1e12;

MachineId read_machine_id(const TomlValue& value, const Options& options) {
  if (!value.is_text()) return value.small_integer(0, options.players + options.spectators - 1);
  if (value.text() != "server") value.fail("must be a machine's number, or \"server\"");
  if (options.mode != Mode::relay && options.mode != Mode::server) {
    value.fail("there is a \"server\" only in server or relay mode");
  }
  return server;
}

std::pair<MachineId, MachineId> read_direction(const TomlValue& table, const Options& options) {
  const MachineId from = read_machine_id(table.require("from"), options);
  const MachineId to = read_machine_id(table.require("to"), options);
  if (from == to) table.require("to").fail("must differ from `from`");
  return {from, to};
}

Impairment read_impairment(const TomlValue& table, Impairment link) {
  read_number(table, "rtt_ms", link.rtt_ms, 0, max_delay_ms);
  read_number(table, "jitter_ms", link.jitter_ms, 0, max_delay_ms);
  read_number(table, "loss", link.loss, 0, 1);
  read_number(table, "duplicate", link.duplicate, 0, 1);
  read_number(table, "kbps", link.kbps, 0, max_kbps);
  return link;
}

Incident::Kind read_event_kind(const TomlValue& value) {
  using Kind = Incident::Kind;
  constexpr std::array kinds{Kind::cut,      Kind::heal,   Kind::kill,
                             Kind::leave,    Kind::freeze, Kind::set_input_delay,
                             Kind::set_link, Kind::join,   Kind::rejoin};
  return kinds[read_choice<std::size_t, kinds.size()>(
      value,
      {"cut", "heal", "kill", "leave", "freeze", "set_input_delay", "set_link", "join", "rejoin"})];
}

void check_join(const TomlValue& table, Options& options) {
  const TomlValue kind = table.require("do");
  options.state_transfer = true;
  if (const TomlValue machine = table.require("machine"); machine.is_text()) {
    machine.fail(fmt::format("must be a client's number: only a client can {}", kind.text()));
  }
}

Impairment first_link(const testkit::Scenario& conditions, MachineId from, MachineId to) {
  for (const testkit::LinkOverride& each : conditions.overrides) {
    if (each.from == from && each.to == to) return each.link;
  }
  return conditions.link;
}

void read_link_event(const TomlValue& table, Incident incident, testkit::Scenario& conditions) {
  const auto add = [&](std::pair<MachineId, MachineId> direction) {
    std::tie(incident.machine, incident.to) = direction;
    if (incident.kind == Incident::Kind::set_link) {
      incident.link = read_impairment(table, first_link(conditions, incident.machine, incident.to));
    }
    conditions.incidents.push_back(incident);
  };
  if (table.find("from") || table.find("to")) return add(read_direction(table, conditions.options));
  const std::vector<MachineId> machines = testkit::machines_of(conditions.options);
  for (const MachineId from : machines) {
    for (const MachineId to : machines) {
      const bool linked = conditions.options.mode != Mode::server ||
                          conditions.options.host_migration || from == server || to == server;
      if (from != to && linked) add({from, to});
    }
  }
}

void read_event(const TomlValue& table, testkit::Scenario& conditions) {
  table.allow_only({"at_ms", "do", "from", "to", "machine", "for_ms", "ticks", "rtt_ms",
                    "jitter_ms", "loss", "duplicate", "kbps"});
  Incident incident;
  incident.kind = read_event_kind(table.require("do"));
  incident.at_ms = table.require("at_ms").number(0, testkit::max_time_ms);
  switch (incident.kind) {
    case Incident::Kind::cut:
    case Incident::Kind::heal:
      table.allow_only({"at_ms", "do", "from", "to"});
      return read_link_event(table, incident, conditions);
    case Incident::Kind::set_link:
    case Incident::Kind::set_all_links:
      table.allow_only(
          {"at_ms", "do", "from", "to", "rtt_ms", "jitter_ms", "loss", "duplicate", "kbps"});
      return read_link_event(table, incident, conditions);
    case Incident::Kind::join:
    case Incident::Kind::rejoin:
      check_join(table, conditions.options);
      [[fallthrough]];
    case Incident::Kind::kill:
    case Incident::Kind::leave:
      table.allow_only({"at_ms", "do", "machine"});
      break;
    case Incident::Kind::freeze:
      table.allow_only({"at_ms", "do", "machine", "for_ms"});
      incident.for_ms = table.require("for_ms").number(0, testkit::max_absence_ms);
      break;
    case Incident::Kind::set_input_delay:
      table.allow_only({"at_ms", "do", "machine", "ticks"});
      incident.ticks = read_input_delay(table.require("ticks"));
      break;
  }
  const TomlValue machine = table.require("machine");
  incident.machine = read_machine_id(machine, conditions.options);
  if (incident.kind == Incident::Kind::set_input_delay &&
      testkit::role_of(conditions.options, incident.machine) != testkit::Role::player) {
    machine.fail(testkit::name_of(incident.machine) + " has no player, and so no input delay");
  }
  conditions.incidents.push_back(incident);
}

}  // namespace

void read_links(const TomlValue& table, testkit::Scenario& conditions) {
  table.allow_only({"rtt_ms", "jitter_ms", "loss", "duplicate", "kbps", "override"});
  conditions.link = read_impairment(table, {});
  std::set<std::pair<MachineId, MachineId>> seen;
  for (const TomlValue& item : table.list("override")) {
    item.allow_only({"from", "to", "rtt_ms", "jitter_ms", "loss", "duplicate", "kbps"});
    const auto [from, to] = read_direction(item, conditions.options);
    if (!seen.emplace(from, to).second) item.fail("an earlier override has the same from and to");
    conditions.overrides.push_back({from, to, read_impairment(item, conditions.link)});
  }
}

void read_machine(const TomlValue& table, Scenario& scenario) {
  table.allow_only({"id", "clock_rate", "start_ms", "frame_rate", "bug_at_tick"});
  std::vector<testkit::MachineModel>& models = scenario.conditions.machines;
  testkit::MachineModel model;
  model.id = read_machine_id(table.require("id"), scenario.conditions.options);
  if (std::ranges::count(models, model.id, &testkit::MachineModel::id) != 0) {
    table.require("id").fail(testkit::name_of(model.id) + " is listed twice");
  }
  read_number(table, "clock_rate", model.clock_rate, testkit::min_clock_rate,
              testkit::max_clock_rate);
  read_number(table, "start_ms", model.start_ms, 0, testkit::max_absence_ms);
  read_number(table, "frame_rate", model.frame_rate, testkit::min_frame_rate,
              testkit::max_frame_rate);
  models.push_back(model);
  if (const auto tick = table.find("bug_at_tick")) {
    scenario.bug_at_tick[model.id] = read_fault_tick(*tick, *scenario.game);
  }
}

void read_events(const TomlValue& root, testkit::Scenario& conditions) {
  constexpr std::size_t max_incidents = 100'000;
  for (const TomlValue& table : root.list("event")) {
    read_event(table, conditions);
    if (conditions.incidents.size() > max_incidents) {
      table.fail(fmt::format("too many events: the limit is {}", max_incidents));
    }
  }
  // Each is sound by itself, so this finds only those that contradict each other.
  if (const Result<> valid = testkit::validate(conditions); !valid) {
    const std::string& message = valid.error().message;
    root.require("event").fail(message.substr(message.find('.') + 1));
  }
}

int connect_timeout_ms(const testkit::Scenario& conditions) {
  double latest_ms = 0;
  double fastest_rate = 1;
  for (const testkit::MachineModel& model : conditions.machines) {
    latest_ms = std::max(latest_ms, model.start_ms);
    fastest_rate = std::max(fastest_rate, model.clock_rate);
  }
  for (const Incident& incident : conditions.incidents) {
    const double end_ms = incident.at_ms + incident.for_ms;
    const bool mends = incident.kind == Incident::Kind::heal ||
                       incident.kind == Incident::Kind::set_link ||
                       incident.kind == Incident::Kind::freeze;
    if (mends && end_ms < testkit::max_absence_ms) latest_ms = std::max(latest_ms, end_ms);
  }
  constexpr int least_ms = 15'000;
  const Options& options = conditions.options;
  // The seat of a client that was killed is free only once it has timed out.
  const int patience_ms = options.mode == Mode::server ? least_ms + options.timeout_ms
                                                       : std::max(least_ms, options.timeout_ms);
  const double wait_ms = patience_ms + latest_ms * fastest_rate;
  return static_cast<int>(std::min<double>(wait_ms, RETCON_MAX_TIMEOUT_MS));
}

}  // namespace retcon::tool
