#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <random>
#include <set>

#include "commands.hpp"
#include "frames.hpp"
#include "games.hpp"
#include "output.hpp"
#include "output_file.hpp"
#include "recording_file.hpp"
#include "retcon/udp.hpp"
#include "scenario.hpp"
#include "secrets.hpp"

namespace retcon::tool {
namespace {

volatile std::sig_atomic_t asked_to_leave = 0;

void leave_on_signals() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int /*number*/) { asked_to_leave = 1; });
  }
}

MachineId parse_machine(const char* flag, const std::string& text, const Scenario& scenario) {
  std::vector<std::string> ids;
  for (const MachineId machine : testkit::machines_of(scenario.conditions.options)) {
    if (ids.emplace_back(id_text(machine)) == text) return machine;
  }
  constexpr std::ptrdiff_t first_listed = 8;
  constexpr std::ptrdiff_t last_listed = 2;
  if (std::ssize(ids) > first_listed + last_listed + 1) {
    ids.insert(ids.erase(ids.begin() + first_listed, ids.end() - last_listed), "...");
  }
  throw UsageError(fmt::format("{}: {} has no machine \"{}\"; its machines are {}", flag,
                               scenario.path, text, fmt::join(ids, ", ")));
}

// Nobody calls a client or a spectator first, so each must know whom to call.
void check_can_connect(const Options& options, const std::set<MachineId>& named) {
  const bool has_server = options.mode == Mode::relay || options.mode == Mode::server;
  const bool may_name_heir = options.host_migration && !named.empty();
  if (has_server && options.machine != server && !named.contains(server) && !may_name_heir) {
    throw UsageError("--peer: in server or relay mode this machine needs --peer server=HOST:PORT");
  }
  if (testkit::role_of(options, options.machine) == testkit::Role::spectator && named.empty()) {
    throw UsageError("--peer: a spectator needs --peer MACHINE=HOST:PORT for a player to watch");
  }
}

void give_secret(Udp& udp, const PlayArguments& network, const Scenario& scenario) {
  const Options& options = scenario.conditions.options;
  if (network.token_file) {
    const Token token = read_token_file("--token", *network.token_file);
    if (const MachineId seat = read_token(token)->machine; seat != options.machine) {
      throw UsageError(fmt::format("--token: it is for machine {}, not {}", seat, network.machine));
    }
    if (const Result<> used = udp.use_token(token); !used) {
      throw UsageError("--token: " + used.error().message);
    }
  } else if (network.key_file) {
    if (!scenario.conditions.secure) {
      throw UsageError(fmt::format("--key: {} does not say secure = true", scenario.path));
    }
    const Key key = read_key_file("--key", *network.key_file);
    if (const Result<> used = udp.use_shared_key(key, options.machine); !used) {
      throw UsageError("--key: " + used.error().message);
    }
  } else if (scenario.conditions.secure) {
    throw UsageError(
        fmt::format("{}: secure: play needs --key FILE, or --token FILE", scenario.path));
  }
}

// The match knows nothing of handshakes, seals, or what was dropped on the way in.
void count_sealed_traffic(const Udp& udp, Stats& stats) {
  const auto traffic = udp.traffic();
  stats.sent_bytes = traffic.sent_bytes;
  stats.sent_packets = traffic.sent_packets;
  stats.largest_packet_bytes = traffic.largest_packet_bytes;
  stats.invalid_packets += traffic.refused_packets;
}

Udp open_socket(const PlayArguments& network, const Scenario& scenario) {
  const Options& options = scenario.conditions.options;
  Result<Udp> udp = Udp::open(network.listen);
  if (!udp) throw UsageError("--listen: " + udp.error().message);
  give_secret(*udp, network, scenario);
  std::set<MachineId> named;
  for (const std::string& peer : network.peers) {
    const auto refuse_peer = [&](const std::string& cause) {
      throw UsageError(fmt::format("--peer {}: {}", peer, cause));
    };
    const std::size_t equals = peer.find('=');
    if (equals == std::string::npos) refuse_peer("must be MACHINE=HOST:PORT");
    const MachineId machine = parse_machine("--peer", peer.substr(0, equals), scenario);
    if (machine == options.machine) refuse_peer("that is this machine");
    if (!named.insert(machine).second) refuse_peer("that machine is named twice");
    const Result<> added = udp->add_peer(machine, peer.substr(equals + 1));
    if (!added) refuse_peer(added.error().message);
  }
  check_can_connect(options, named);
  return std::move(*udp);
}

// Time since the run began.
class Stopwatch {
 public:
  [[nodiscard]] std::int64_t now_us() const { return Udp::now_us() - origin_us_; }
  [[nodiscard]] double now_ms() const { return testkit::to_ms(now_us()); }
  void wait_until(Udp& udp, std::int64_t time_us) const { udp.wait_until(origin_us_ + time_us); }

 private:
  std::int64_t origin_us_ = Udp::now_us();
};

// Returns false if a signal came first.
bool wait_for_start(Udp& udp, const Stopwatch& stopwatch, std::int64_t start_us) {
  constexpr std::int64_t signal_check_us = 50'000;
  while (asked_to_leave == 0 && stopwatch.now_us() < start_us) {
    stopwatch.wait_until(udp, std::min(start_us, stopwatch.now_us() + signal_check_us));
  }
  return asked_to_leave == 0;
}

testkit::MachineReport run(Match& match, Udp& udp, const Scenario& scenario,
                           const Stopwatch& stopwatch, Witnesses& witnesses,
                           std::optional<OutputFile>& recording, double& frame_ms) {
  const testkit::Scenario& conditions = scenario.conditions;
  const MachineId id = conditions.options.machine;
  const testkit::MachineModel model = testkit::model_of(conditions, id);
  testkit::Frames frames(model);
  testkit::Observer observer(id, testkit::role_of(conditions.options, id), model.start_ms);

  const auto run_frame = [&] {
    frame_ms = testkit::to_ms(frames.next_us());
    if (asked_to_leave != 0) match.leave();
    udp.receive(match, frames.next_clock_us());
    const Result<> updated = match.update(frames.next_clock_us());
    if (!updated) throw std::runtime_error(updated.error().message);
    after_update(*scenario.game, match, witnesses.at(id), frame_ms);
    udp.send(match);
    observer.observe(match, stopwatch.now_ms());
    // Each frame, so that a process that is killed leaves whole lines and whole blocks.
    flush_traces(witnesses);
    if (!recording) return;
    for (auto bytes = match.next_recorded(); !bytes.empty(); bytes = match.next_recorded()) {
      recording->append(bytes);
    }
  };

  const bool started = wait_for_start(udp, stopwatch, frames.start_us());
  run_frame();
  // One that never started has nobody to say goodbye to.
  while (started && match.active()) {
    frames.advance();
    stopwatch.wait_until(udp, frames.next_us());
    frames.catch_up(stopwatch.now_us());
    run_frame();
  }
  return observer.report(match, stopwatch.now_ms());
}

testkit::Report judge(testkit::MachineReport machine, const Options& options) {
  std::optional<std::string> problem = testkit::find_problem({&machine, 1}, options);
  // A match is good without its spectator, but not for the spectator.
  if (!problem && machine.ending == testkit::Ending::dropped) {
    problem = testkit::name_of(machine.id) + " was dropped";
  }
  return {.ok = !problem, .problem = problem.value_or(""), .machines = {std::move(machine)}};
}

}  // namespace

ExitStatus play(const RunArguments& arguments, const PlayArguments& network) {
  leave_on_signals();
  Scenario scenario = load_scenario(arguments.scenario);
  testkit::Scenario& conditions = scenario.conditions;
  conditions.seed = arguments.seed.value_or(conditions.seed);
  // Any process may be started again, whatever the events say.
  conditions.options.state_transfer = true;
  // That a player comes later is all that the events say here.
  conditions.options.awaited_machines = testkit::awaited_machines_of(conditions);
  conditions.incidents.clear();

  Options& options = conditions.options;
  options.machine = parse_machine("--machine", network.machine, scenario);
  options.connect_timeout_ms = network.wait_seconds
                                   ? static_cast<int>(std::ceil(*network.wait_seconds * 1000))
                                   : connect_timeout_ms(conditions);
  // The match's clock starts at 0 in every run, so only this tells a rematch from the one before.
  std::random_device entropy;
  options.nonce = std::uniform_int_distribution<std::uint64_t>()(entropy);

  if (options.machine == server) load_server_files(scenario, Clients::elsewhere);
  const bool records = arguments.record_file && testkit::can_record(options, options.machine);
  if (records) {
    options.record_bytes = testkit::usual_record_bytes;
    options.record_notes = notes_of(scenario);
  } else if (arguments.record_file) {
    complain("--record is ignored: a relay and a server's clients make no recording");
  }
  Witnesses witnesses;
  Result<Match> match = scenario.game->create(scenario, options, witnesses[options.machine]);
  if (!match) refuse(scenario, match.error());
  Udp udp = open_socket(network, scenario);
  std::optional<OutputFile> recording;
  if (records) recording.emplace("--record", *arguments.record_file);
  const Stopwatch stopwatch;
  // A frame shows the time that it was due, however late the process woke.
  double frame_ms = 0;
  open_traces(witnesses, options, arguments.trace_directory, [&] { return frame_ms; });

  testkit::MachineReport machine =
      run(*match, udp, scenario, stopwatch, witnesses, recording, frame_ms);
  if (network.key_file || network.token_file) count_sealed_traffic(udp, machine.stats);
  conclude(scenario, *match, machine, witnesses.at(options.machine));
  const testkit::Report report = judge(std::move(machine), options);
  return print_report(report, options, witnesses, arguments.json);
}

}  // namespace retcon::tool
