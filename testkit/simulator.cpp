#include "retcon/testkit/simulator.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "machine.hpp"
#include "network.hpp"

namespace retcon::testkit {
namespace {

constexpr std::int64_t never_us = std::numeric_limits<std::int64_t>::max();

// Long enough for every timeout to have run out on the slowest clock, twice over.
std::int64_t patience_us(const Scenario& scenario) {
  double slowest_rate = 1;
  for (const MachineModel& model : scenario.machines) {
    slowest_rate = std::min(slowest_rate, model.clock_rate);
  }
  const Options& options = scenario.options;
  return to_us((2.0 * std::max(options.timeout_ms, options.connect_timeout_ms) + 10000) /
               slowest_rate);
}

}  // namespace

class Simulator::Run {
 public:
  Run(const Scenario& scenario, Options options, MatchFactory factory,
      std::vector<Machine> machines)
      : options_(std::move(options)),
        factory_(std::move(factory)),
        seed_(scenario.seed),
        records_(scenario.record),
        patience_us_(patience_us(scenario)),
        machines_(std::move(machines)),
        network_(scenario) {
    for (const Incident& incident : scenario.incidents) schedule(incident);
    queue_.refill(machines_);
  }

  std::function<void(MachineId, Match&)> before_update;
  std::function<void(MachineId, Match&)> after_update;
  std::function<bool(MachineId, MachineId, std::span<const std::uint8_t>)> filter;

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::int64_t now_us() const { return now_us_; }
  Network& network() { return network_; }

  Machine* find(MachineId id) {
    const std::size_t place = id == server ? machines_.size() - 1 : id;
    return place < machines_.size() && machines_[place].id == id ? &machines_[place] : nullptr;
  }

  // As an incident, since a frame may be under way.
  void stop_all() {
    for (const Machine& machine : machines_)
      incidents_.emplace(now_us_, Incident{.kind = Incident::Kind::kill, .machine = machine.id});
  }

  void schedule(const Incident& incident) {
    incidents_.emplace(std::max(now_us_, to_us(incident.at_ms)), incident);
  }

  bool run_until(std::int64_t end_us) {
    while (Machine* machine = queue_.first()) {
      const std::int64_t incident_us = next_incident_us();
      const std::int64_t frame_us = machine->frames.next_us();
      if (std::min(incident_us, frame_us) > end_us) {
        now_us_ = std::max(now_us_, end_us);
        return true;
      }
      now_us_ = std::min(incident_us, frame_us);
      if (incident_us <= frame_us) {
        apply(incidents_.extract(incidents_.begin()).mapped());
      } else {
        run_frame(*machine);
        queue_.requeue(*machine);
      }
    }
    return false;
  }

  // Progress is compared over long stretches, which keeps the check out of the frames.
  void run_to_end() {
    for (;;) {
      const std::int64_t since_us = now_us_;
      const auto before = progress();
      if (!run_until(since_us + patience_us_)) return;
      if (progress() != before) continue;
      const std::int64_t change_us = first_change_after(since_us);
      if (change_us == never_us) return;
      // Nothing moves until then, and it may be years away.
      for (Machine& machine : machines_) machine.frames.skip_to(change_us);
      queue_.refill(machines_);
      now_us_ = std::max(now_us_, change_us);
    }
  }

  [[nodiscard]] Report report() const {
    Report report;
    for (const Machine& machine : machines_) {
      report.machines.push_back(machine.observer.report(machine.match, to_ms(now_us_)));
      if (machine.guard) machine.guard->correct(report.machines.back().stats);
    }
    const auto problem = failed_call_ ? failed_call_ : find_problem(report.machines, options_);
    report.ok = !problem;
    report.failed_call = failed_call_.value_or("");
    if (problem) report.problem = *problem + " (seed " + std::to_string(seed_) + ")";
    return report;
  }

 private:
  [[nodiscard]] std::int64_t next_incident_us() const {
    return incidents_.empty() ? never_us : incidents_.begin()->first;
  }

  // Flattened, as the guarded paths share its helpers, which would then be calls.
  [[gnu::flatten]] void run_frame(Machine& machine) {
    Match& match = machine.match;
    const std::int64_t clock_us = machine.clock_origin_us + machine.frames.next_clock_us();
    machine.frames.advance();

    if (machine.guard) [[unlikely]] {
      receive_guarded(machine, clock_us);
    } else {
      network_.deliver(machine.id, now_us_, [&](const Network::Packet& packet) {
        match.receive(packet.machine, packet.bytes, clock_us);
      });
    }
    if (before_update) before_update(machine.id, match);
    if (const Result<> updated = match.update(clock_us); !updated) fail(machine, updated.error());
    if (after_update) after_update(machine.id, match);
    if (machine.guard) [[unlikely]] {
      flush_guarded(machine, clock_us);
    } else {
      while (const Datagram* datagram = match.next_datagram()) {
        send(machine.id, datagram->to, {datagram->data, datagram->size});
      }
    }
    if (records_) take_recorded(machine);
    machine.observer.observe(match, to_ms(now_us_));
    if (!match.active()) stop(machine);
  }

  void send(MachineId from, MachineId to, Guard::Bytes bytes) {
    if (!filter || filter(from, to, bytes)) network_.send(from, to, bytes, now_us_);
  }

  Guard::Send sender_for(MachineId from) {
    return [this, from](MachineId to, Guard::Bytes bytes) {
      // A reply goes to whatever sender an injected packet names.
      if (to != from && find(to) != nullptr) send(from, to, bytes);
    };
  }

  [[gnu::noinline]] void flush_guarded(Machine& machine, std::int64_t clock_us) {
    machine.guard->flush(machine.match, clock_us, sender_for(machine.id));
  }

  [[gnu::noinline]] void receive_guarded(Machine& machine, std::int64_t clock_us) {
    const Guard::Send reply = sender_for(machine.id);
    network_.deliver(machine.id, now_us_, [&](const Network::Packet& packet) {
      machine.guard->receive(machine.match, packet.machine, packet.bytes, clock_us, reply);
    });
  }

  static void take_recorded(Machine& machine) {
    for (auto bytes = machine.match.next_recorded(); !bytes.empty();
         bytes = machine.match.next_recorded()) {
      machine.recorded.insert(machine.recorded.end(), bytes.begin(), bytes.end());
    }
  }

  void apply(const Incident& incident) {
    last_incident_us_ = now_us_;
    if (incident.kind == Incident::Kind::set_all_links) return network_.set_link(incident.link);
    Machine& machine = *find(incident.machine);
    const bool was_live = machine.live;
    const std::int64_t frame_us = machine.frames.next_us();
    apply(incident, machine);
    if (machine.live != was_live || machine.frames.next_us() != frame_us) queue_.refill(machines_);
  }

  void apply(const Incident& incident, Machine& machine) {
    switch (incident.kind) {
      case Incident::Kind::cut:
      case Incident::Kind::heal:
        network_.set_cut(machine.id, incident.to, incident.kind == Incident::Kind::cut);
        break;
      case Incident::Kind::set_link:
        network_.set_link(machine.id, incident.to, incident.link);
        break;
      case Incident::Kind::kill:
        if (!machine.live) break;
        machine.observer.note_killed(to_ms(now_us_));
        stop(machine);
        break;
      case Incident::Kind::leave:
        if (machine.live) machine.match.leave();
        break;
      case Incident::Kind::freeze:
        machine.wakes_us = std::max(machine.wakes_us, now_us_ + to_us(incident.for_ms));
        machine.frames.skip_to(machine.wakes_us);
        break;
      case Incident::Kind::set_input_delay:
        if (machine.live) set_input_delay(machine, incident.ticks);
        break;
      case Incident::Kind::set_all_links:  // it concerns no one machine
      case Incident::Kind::join:           // model_of has put off its start
        break;
      case Incident::Kind::rejoin:
        restart(machine);
        break;
    }
  }

  void restart(Machine& machine) {
    if (machine.match.phase() == Phase::finished) return;
    Result<Match> match = create_match(options_, machine.id, machine.random, factory_);
    if (!match) return fail(machine, match.error());
    machine.match = std::move(*match);
    machine.model.start_ms = to_ms(now_us_);
    machine.frames = Frames(machine.model);
    machine.observer.note_restarted(machine.model.start_ms);
    machine.clock_origin_us = draw_clock_origin_us(machine.random);
    machine.wakes_us = now_us_;
    machine.live = true;
    network_.reopen(machine.id, now_us_);
    if (!machine.guard) return;
    if (const Result<> given = give_guard(machine, options_); !given) fail(machine, given.error());
  }

  void set_input_delay(Machine& machine, int ticks) {
    const Phase phase = machine.match.phase();
    if (phase != Phase::connecting && phase != Phase::running) return;
    for (int player = 0; player < options_.players; ++player) {
      if (machine_of_player(options_, player) != machine.id) continue;
      const Result<> set = machine.match.set_input_delay(player, ticks);
      if (!set) fail(machine, set.error());
    }
  }

  void fail(Machine& machine, const Error& error) {
    if (!failed_call_)
      failed_call_ = "a call failed on " + name_of(machine.id) + ": " + error.message;
    stop(machine);
  }

  void stop(Machine& machine) {
    machine.live = false;
    network_.close(machine.id);
  }

  [[nodiscard]] std::vector<std::pair<Phase, Tick>> progress() const {
    std::vector<std::pair<Phase, Tick>> marks;
    marks.reserve(machines_.size());
    for (const Machine& machine : machines_) {
      marks.emplace_back(machine.match.phase(), machine.match.stats().confirmed_tick);
    }
    return marks;
  }

  // When something that could get a stuck match going again has happened, or will.
  [[nodiscard]] std::int64_t first_change_after(std::int64_t since_us) const {
    std::int64_t first_us = last_incident_us_ > since_us ? last_incident_us_ : next_incident_us();
    for (const Machine& machine : machines_) {
      if (machine.live && machine.wakes_us > since_us) {
        first_us = std::min(first_us, machine.wakes_us);
      }
    }
    return first_us;
  }

  Options options_;
  MatchFactory factory_;
  std::uint64_t seed_;
  bool records_;
  std::int64_t patience_us_;
  std::vector<Machine> machines_;
  FrameQueue queue_;
  Network network_;
  std::multimap<std::int64_t, Incident> incidents_;  // by time, then in the order given
  std::int64_t now_us_ = 0;
  std::int64_t last_incident_us_ = 0;
  std::optional<std::string> failed_call_;
};

Result<Simulator> Simulator::create(const Scenario& scenario, const MatchFactory& factory) {
  if (const Result<> valid = validate(scenario); !valid) return tl::make_unexpected(valid.error());
  Options options = scenario.options;
  options.awaited_machines = awaited_machines_of(scenario);
  if (scenario.record && options.record_bytes == 0) options.record_bytes = usual_record_bytes;
  std::vector<Machine> machines;
  for (const MachineId id : machines_of(scenario.options)) {
    Result<Machine> machine = create_machine(scenario, options, id, factory);
    if (!machine) return tl::make_unexpected(machine.error());
    if (scenario.secure) {
      const Result<> given = give_guard(*machine, options);
      if (!given) return tl::make_unexpected(given.error());
    }
    machines.push_back(std::move(*machine));
  }
  return Simulator(
      std::make_unique<Run>(scenario, std::move(options), factory, std::move(machines)));
}

Simulator::Simulator(std::unique_ptr<Run> run) : run_(std::move(run)) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

void Simulator::before_update(std::function<void(MachineId, Match&)> call) {
  run_->before_update = std::move(call);
}

void Simulator::after_update(std::function<void(MachineId, Match&)> call) {
  run_->after_update = std::move(call);
}

void Simulator::filter(
    std::function<bool(MachineId from, MachineId to, std::span<const std::uint8_t>)> call) {
  run_->filter = std::move(call);
}

Report Simulator::run() {
  run_->run_to_end();
  return report();
}

bool Simulator::run_until(double ms) {
  return run_->run_until(ms >= 0 ? to_us(std::min(ms, max_time_ms)) : -1);
}

void Simulator::stop() { run_->stop_all(); }

Result<> Simulator::schedule(const Incident& incident) {
  if (incident.kind == Incident::Kind::join) {
    return tl::make_unexpected(Error{RETCON_INVALID_ARGUMENT,
                                     "a join must be in the scenario; a rejoin can be scheduled"});
  }
  return validate(incident, run_->options()).map([&] { run_->schedule(incident); });
}

Result<> Simulator::set_link(const Impairment& link) {
  return validate(link).map([&] { run_->network().set_link(link); });
}

Result<> Simulator::inject(MachineId from, MachineId to, std::span<const std::uint8_t> datagram) {
  if (match(to) == nullptr) {
    return tl::make_unexpected(
        Error{RETCON_INVALID_ARGUMENT, name_of(to) + " is not in the match"});
  }
  run_->network().inject(from, to, datagram, run_->now_us());
  return {};
}

double Simulator::now_ms() const { return to_ms(run_->now_us()); }

double Simulator::queue_delay_ms(MachineId from, MachineId to) const {
  if (run_->find(from) == nullptr || run_->find(to) == nullptr) return 0;
  return to_ms(run_->network().queue_us(from, to, run_->now_us()));
}

Match* Simulator::match(MachineId id) {
  Machine* machine = run_->find(id);
  return machine != nullptr ? &machine->match : nullptr;
}

std::span<const LoggedEvent> Simulator::events(MachineId id) const {
  const Machine* machine = run_->find(id);
  return machine != nullptr ? machine->observer.events() : std::span<const LoggedEvent>{};
}

Report Simulator::report() const { return run_->report(); }

std::span<const std::byte> Simulator::recorded(MachineId id) const {
  const Machine* machine = run_->find(id);
  return machine != nullptr ? machine->recorded : std::span<const std::byte>{};
}

Result<Recording> Simulator::recording(MachineId id) const {
  const std::span<const std::byte> bytes = recorded(id);
  if (bytes.empty()) {
    return tl::make_unexpected(Error{RETCON_NOT_ALLOWED, name_of(id) + " has recorded nothing"});
  }
  return Recording::open({bytes.begin(), bytes.end()});
}

}  // namespace retcon::testkit
