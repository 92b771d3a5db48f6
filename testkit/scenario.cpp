#include "retcon/testkit/scenario.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <utility>

#include "impairment/delay_line.hpp"
#include "retcon/testkit/report.hpp"

namespace retcon::testkit {
namespace {

int count_player_machines(const Options& options) {
  if (options.player_machines.empty()) return options.players;
  return std::ranges::max(options.player_machines) + 1;
}

bool has_server(const Options& options) {
  return options.mode == Mode::relay || options.mode == Mode::server;
}

bool has_machine(const Options& options, MachineId id) {
  if (id == server) return has_server(options);
  return id >= 0 && id < count_player_machines(options) + options.spectators;
}

bool has_player(const Options& options, MachineId id) {
  if (id == server) return std::ranges::count(options.player_machines, server) != 0;
  return role_of(options, id) == Role::player;
}

const Incident* find_join(const Scenario& scenario, MachineId id) {
  const auto found = std::ranges::find_if(scenario.incidents, [id](const Incident& incident) {
    return incident.kind == Incident::Kind::join && incident.machine == id;
  });
  return found != scenario.incidents.end() ? &*found : nullptr;
}

// Keeps the first fault that it is shown.
class Checks {
 public:
  void require(bool holds, const std::string& message) {
    if (!holds && result_) result_ = tl::make_unexpected(Error{RETCON_INVALID_ARGUMENT, message});
  }

  void range(const std::string& name, double value, double low, double high) {
    if (value >= low && value <= high) return;
    std::ostringstream message;
    message.precision(15);
    message << name << " must be from " << low << " to " << high << ", not " << value;
    require(false, message.str());
  }

  void machine(const std::string& name, MachineId id, const Options& options) {
    require(has_machine(options, id), name + " is " + name_of(id) + ", which is not in the match");
  }

  void direction(const std::string& prefix, const char* sender, MachineId from, MachineId to,
                 const Options& options) {
    machine(prefix + sender, from, options);
    machine(prefix + "to", to, options);
    require(from != to, prefix + "to must differ from " + sender);
  }

  void part(const std::string& prefix, const Result<>& checked) {
    if (!checked) require(false, prefix + checked.error().message);
  }

  [[nodiscard]] Result<> result() const { return result_; }

 private:
  Result<> result_;
};

std::string item(const char* list, std::size_t index) {
  return std::string(list) + "[" + std::to_string(index) + "].";
}

// The options that decide how many machines there are, and how often each is updated.
Result<> validate_shape(const Options& options) {
  Checks checks;
  const bool served = options.mode == Mode::server;
  const auto limit = [served](int among_peers) {
    return served ? int{RETCON_MAX_CLIENTS} : among_peers;
  };
  checks.range(
      "options.players", options.players, 1,
      limit(options.player_machines.empty() ? RETCON_MAX_PLAYER_MACHINES : RETCON_MAX_PLAYERS));
  for (const MachineId id : options.player_machines) {
    checks.range("each of options.player_machines", id, served ? server : 0,
                 limit(RETCON_MAX_PLAYER_MACHINES) - 1);
  }
  checks.range("options.spectators", options.spectators, 0, limit(RETCON_MAX_SPECTATORS));
  checks.range("options.tick_rate", options.tick_rate, 1, RETCON_MAX_TICK_RATE);
  return checks.result();
}

// A machine joins once, and cannot go before it has come.
Result<> validate_joins(const Scenario& scenario) {
  Checks checks;
  std::map<MachineId, double> joins_ms;
  for (std::size_t i = 0; i < scenario.incidents.size(); ++i) {
    const Incident& incident = scenario.incidents[i];
    if (incident.kind != Incident::Kind::join) continue;
    checks.require(joins_ms.emplace(incident.machine, incident.at_ms).second,
                   item("incidents", i) + name_of(incident.machine) +
                       " joins twice; to come back, it must rejoin");
  }
  for (std::size_t i = 0; i < scenario.incidents.size(); ++i) {
    const Incident& incident = scenario.incidents[i];
    const auto join = joins_ms.find(incident.machine);
    if (join == joins_ms.end() || incident.at_ms >= join->second) continue;
    checks.require(incident.kind != Incident::Kind::kill &&
                       incident.kind != Incident::Kind::leave &&
                       incident.kind != Incident::Kind::rejoin,
                   item("incidents", i) + "at_ms is before the join of " +
                       name_of(incident.machine) + ", which is absent until then");
  }
  return checks.result();
}

}  // namespace

std::vector<MachineId> machines_of(const Options& options) {
  std::vector<MachineId> ids;
  const int numbered = count_player_machines(options) + options.spectators;
  ids.reserve(numbered + 1);
  for (MachineId id = 0; id < numbered; ++id) ids.push_back(id);
  if (has_server(options)) ids.push_back(server);
  return ids;
}

Role role_of(const Options& options, MachineId machine) {
  if (machine == server) return Role::server;
  return machine < count_player_machines(options) ? Role::player : Role::spectator;
}

bool can_record(const Options& options, MachineId machine) {
  return (options.mode == Mode::server) == (machine == server);
}

MachineId machine_of_player(const Options& options, int player) {
  return options.player_machines.empty() ? player : options.player_machines[player];
}

MachineModel model_of(const Scenario& scenario, MachineId machine) {
  const auto found = std::ranges::find(scenario.machines, machine, &MachineModel::id);
  MachineModel model = found != scenario.machines.end() ? *found : MachineModel{.id = machine};
  if (model.frame_rate == 0) model.frame_rate = scenario.options.tick_rate;
  if (const Incident* join = find_join(scenario, machine)) {
    model.start_ms = std::max(model.start_ms, join->at_ms);
  }
  return model;
}

std::vector<MachineId> awaited_machines_of(const Scenario& scenario) {
  const Options& options = scenario.options;
  std::vector<MachineId> awaited = options.awaited_machines;
  if ((options.mode != Mode::server && !options.state_transfer) || !awaited.empty()) return awaited;
  for (MachineId id = 0, count = count_player_machines(options); id < count; ++id) {
    if (find_join(scenario, id) == nullptr) awaited.push_back(id);
  }
  return awaited;
}

Result<> validate(const Impairment& link) {
  const char* fault = impairment::find_fault(link);
  if (fault == nullptr) return {};
  return tl::make_unexpected(Error{RETCON_INVALID_ARGUMENT, fault});
}

Result<> validate(const Incident& incident, const Options& options) {
  Checks checks;
  checks.range("at_ms", incident.at_ms, 0, max_time_ms);
  checks.require(incident.kind >= Incident::Kind::cut && incident.kind <= Incident::Kind::rejoin,
                 "kind is none that there is");
  if (incident.kind != Incident::Kind::set_all_links) {
    checks.machine("machine", incident.machine, options);
  }
  switch (incident.kind) {
    case Incident::Kind::cut:
    case Incident::Kind::heal:
      checks.direction("", "machine", incident.machine, incident.to, options);
      break;
    case Incident::Kind::set_link:
      checks.direction("", "machine", incident.machine, incident.to, options);
      [[fallthrough]];
    case Incident::Kind::set_all_links:
      checks.part("link.", validate(incident.link));
      break;
    case Incident::Kind::freeze:
      checks.range("for_ms", incident.for_ms, 0, max_absence_ms);
      break;
    case Incident::Kind::set_input_delay:
      checks.require(has_player(options, incident.machine),
                     "machine has no player whose input delay could be set");
      if (incident.ticks != automatic) {
        checks.range("ticks", incident.ticks, 0, RETCON_MAX_INPUT_DELAY_TICKS);
      }
      break;
    case Incident::Kind::join:
    case Incident::Kind::rejoin: {
      const std::string kind = incident.kind == Incident::Kind::join ? "join" : "rejoin";
      checks.require(options.mode == Mode::server || options.state_transfer,
                     "kind " + kind + " needs server mode or options.state_transfer");
      checks.require(incident.machine != server, "machine is the server, which cannot " + kind);
      break;
    }
    case Incident::Kind::kill:
    case Incident::Kind::leave:
      break;
  }
  return checks.result();
}

Result<> validate(const Scenario& scenario) {
  const Options& options = scenario.options;
  if (Result<> shape = validate_shape(options); !shape) return shape;

  Checks checks;
  checks.part("link.", validate(scenario.link));
  std::set<std::pair<MachineId, MachineId>> directions;
  for (std::size_t i = 0; i < scenario.overrides.size(); ++i) {
    const auto& [from, to, link] = scenario.overrides[i];
    const std::string prefix = item("overrides", i);
    checks.direction(prefix, "from", from, to, options);
    checks.require(directions.emplace(from, to).second, prefix + "to repeats a direction");
    checks.part(prefix + "link.", validate(link));
  }
  std::set<MachineId> modelled;
  for (std::size_t i = 0; i < scenario.machines.size(); ++i) {
    const MachineModel& model = scenario.machines[i];
    const std::string prefix = item("machines", i);
    checks.machine(prefix + "id", model.id, options);
    checks.require(modelled.insert(model.id).second, prefix + "id repeats " + name_of(model.id));
    checks.range(prefix + "clock_rate", model.clock_rate, min_clock_rate, max_clock_rate);
    checks.range(prefix + "start_ms", model.start_ms, 0, max_absence_ms);
    if (model.frame_rate != 0) {
      checks.range(prefix + "frame_rate", model.frame_rate, min_frame_rate, max_frame_rate);
    }
  }
  for (std::size_t i = 0; i < scenario.incidents.size(); ++i) {
    checks.part(item("incidents", i), validate(scenario.incidents[i], options));
  }
  checks.part("", validate_joins(scenario));
  return checks.result();
}

}  // namespace retcon::testkit
