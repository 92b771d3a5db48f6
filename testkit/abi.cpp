// The C API of testkit.h.
#include <cstdio>
#include <new>

#include "retcon/testkit.h"
#include "retcon/testkit/check.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::testkit {
namespace {

using detail::reaches;
using detail::read_sized;
using detail::write_sized;

// These are cast to each other.
static_assert(Incident::Kind{RETCON_INCIDENT_REJOIN} == Incident::Kind::rejoin);
static_assert(Ending{RETCON_ENDING_UNFINISHED} == Ending::unfinished);

void copy_text(std::string_view text, char* to) {
  std::snprintf(to, RETCON_MAX_TEXT_BYTES, "%.*s", static_cast<int>(text.size()), text.data());
}

retcon_status say(retcon_error* error, retcon_status status, std::string_view message) {
  if (error == nullptr) return status;
  error->status = status;
  copy_text(message, error->message);
  return status;
}

template <class T>
retcon_status status_of(const Result<T>& result, retcon_error* error) {
  return result ? RETCON_OK : say(error, result.error().status, result.error().message);
}

// Empty if they can be read. The rest is left to the simulator and the match.
std::string_view fault_of(const retcon_options* options, const retcon_subject* subject) {
  if (options == nullptr || subject == nullptr) return "the options or the subject is NULL";
  if (!reaches(options, &retcon_options::host_migration))
    return "start the options with retcon_options_init";
  if (!reaches(subject, &retcon_subject::after_update) || subject->create == nullptr)
    return "set the subject's struct_size and create";
  if (options->players < 1 || options->players > RETCON_MAX_CLIENTS)
    return "players must be from 1 to 1024";
  const bool lists_awaited =
      options->awaited_machine_count == 0 || options->awaited_machines != nullptr;
  if (options->awaited_machine_count < 0 || !lists_awaited)
    return "awaited_machines does not fit its count";
  return {};
}

template <class T, class Member>
bool is_list(const T* items, std::uint32_t count, Member T::*last) {
  return count == 0 || (items != nullptr && reaches(items, last));
}

Options options_of(const retcon_options* given) {
  retcon_options defaults;
  retcon_options_init(&defaults, sizeof defaults);
  return detail::typed(read_sized(given, 0, defaults));
}

Incident incident_of(const retcon_incident& raw) {
  return {raw.at_ms, Incident::Kind{raw.kind}, raw.machine, raw.to, raw.for_ms, raw.ticks,
          raw.link};
}

Scenario scenario_of(const retcon_scenario& raw) {
  Scenario scenario{.options = options_of(raw.options), .seed = raw.seed, .link = raw.link};
  scenario.record = raw.record;
  scenario.secure = raw.secure;
  for (std::uint32_t i = 0; i < raw.override_count; ++i) {
    const retcon_link_override each = read_sized(raw.overrides, i);
    scenario.overrides.push_back({each.from, each.to, each.link});
  }
  for (std::uint32_t i = 0; i < raw.machine_count; ++i) {
    const retcon_machine_model each = read_sized(raw.machines, i);
    scenario.machines.push_back(
        {each.id, each.clock_rate == 0 ? 1 : each.clock_rate, each.start_ms, each.frame_rate});
  }
  for (std::uint32_t i = 0; i < raw.incident_count; ++i)
    scenario.incidents.push_back(incident_of(read_sized(raw.incidents, i)));
  return scenario;
}

// Calls a subject, and remembers that it has asked to stop.
class Caller {
 public:
  explicit Caller(const retcon_subject* subject) : subject_(read_sized(subject)) {}

  Result<Match> create(const Options& options) {
    const retcon_options raw = detail::describe(options);
    return adopt([&](retcon_match** match, retcon_error* error) {
      return subject_.create(subject_.context, &raw, match, error);
    });
  }

  Result<Match> play(const Recording& recording, const PlaybackOptions& options) {
    const retcon_playback_options raw = detail::describe(options);
    return adopt([&](retcon_match** match, retcon_error* error) {
      return subject_.play(subject_.context, recording.bytes().data(), recording.bytes().size(),
                           &raw, match, error);
    });
  }

  void before_update(Match& match) { call(subject_.before_update, match); }
  void after_update(Match& match) { call(subject_.after_update, match); }

  [[nodiscard]] bool can_play() const { return subject_.play != nullptr; }
  [[nodiscard]] bool stopped() const { return stopped_; }
  retcon_status status(retcon_error* error) const {
    return stopped_ ? say(error, RETCON_STOPPED, "a callback has stopped the run") : RETCON_OK;
  }

 private:
  template <class Make>
  Result<Match> adopt(Make make) {
    retcon_match* match = nullptr;
    retcon_error error{RETCON_STOPPED, "the subject made no match"};
    const retcon_status status = stopped_ ? RETCON_STOPPED : make(&match, &error);
    if (status != RETCON_OK || match == nullptr) {
      stopped_ = stopped_ || status == RETCON_STOPPED;
      error.message[sizeof error.message - 1] = '\0';
      return tl::make_unexpected(Error{status != RETCON_OK ? status : error.status, error.message});
    }
    if (subject_.release == nullptr) return Match::adopt(match);
    return Match::adopt(match, [subject = subject_](retcon_match* done) {
      subject.release(subject.context, done);
    });
  }

  // A match that has failed ends by itself, and so does whatever runs it.
  void call(bool (*hook)(void*, retcon_match*), Match& match) {
    stopped_ = stopped_ || (hook != nullptr && !hook(subject_.context, match.handle()));
    if (stopped_) retcon_match_fail(match.handle(), "the run was stopped");
  }

  retcon_subject subject_;
  bool stopped_ = false;
};

}  // namespace
}  // namespace retcon::testkit

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_simulator {
  template <class Run>
  retcon_status run(retcon_error* error, Run call) {
    if (std::exchange(is_running, true))
      return retcon::testkit::say(error, RETCON_OUT_OF_ORDER,
                                  "a callback cannot run its simulator");
    if (!caller.stopped()) call(*simulator);
    is_running = false;
    report.reset();
    return caller.status(error);
  }

  // A report copies every event, so it is kept while nothing moves.
  const retcon::testkit::Report& current_report() const {
    if (!report || is_running) report = simulator->report();
    return *report;
  }

  retcon::testkit::Caller caller;
  std::optional<retcon::testkit::Simulator> simulator = {};
  mutable std::optional<retcon::testkit::Report> report = {};
  retcon_event event = {};
  bool is_running = false;
};

using retcon::testkit::say;

retcon_status retcon_simulator_create(const retcon_scenario* scenario,
                                      const retcon_subject* subject, retcon_simulator** simulator,
                                      retcon_error* error) {
  using namespace retcon::testkit;
  if (simulator != nullptr) *simulator = nullptr;
  if (scenario == nullptr || simulator == nullptr)
    return say(error, RETCON_INVALID_ARGUMENT,
               "the scenario or the place for the simulator is NULL");
  if (!reaches(scenario, &retcon_scenario::secure))
    return say(error, RETCON_INVALID_ARGUMENT, "set the scenario's struct_size");
  const retcon_scenario raw = read_sized(scenario);
  if (const std::string_view fault = fault_of(raw.options, subject); !fault.empty())
    return say(error, RETCON_INVALID_ARGUMENT, fault);
  if (!is_list(raw.overrides, raw.override_count, &retcon_link_override::link) ||
      !is_list(raw.machines, raw.machine_count, &retcon_machine_model::frame_rate) ||
      !is_list(raw.incidents, raw.incident_count, &retcon_incident::link))
    return say(error, RETCON_INVALID_ARGUMENT,
               "one of the scenario's lists has a count, but is NULL or has no struct_size");

  // NOLINTNEXTLINE(modernize-make-unique): Clang 14 makes an aggregate only with braces.
  std::unique_ptr<retcon_simulator> made(new retcon_simulator{Caller(subject)});
  Caller& caller = made->caller;
  retcon::Result<Simulator> created = Simulator::create(
      scenario_of(raw),
      [&caller](const retcon::Options& options) { return caller.create(options); });
  if (!created) return status_of(created, error);
  Simulator& running = made->simulator.emplace(std::move(*created));
  running.before_update(
      [&](retcon::MachineId, retcon::Match& match) { caller.before_update(match); });
  running.after_update([&](retcon::MachineId, retcon::Match& match) {
    caller.after_update(match);
    if (caller.stopped()) running.stop();
  });
  *simulator = made.release();
  return RETCON_OK;
}

void retcon_simulator_destroy(retcon_simulator* simulator) { delete simulator; }

retcon_status retcon_simulator_run(retcon_simulator* simulator, retcon_error* error) {
  if (simulator == nullptr) return say(error, RETCON_INVALID_ARGUMENT, "the simulator is NULL");
  return simulator->run(error, [](auto& running) { running.run(); });
}

retcon_status retcon_simulator_run_until(retcon_simulator* simulator, double ms, bool* running,
                                         retcon_error* error) {
  if (running != nullptr) *running = false;
  if (simulator == nullptr) return say(error, RETCON_INVALID_ARGUMENT, "the simulator is NULL");
  return simulator->run(error, [=](auto& run) {
    const bool goes_on = run.run_until(ms);
    if (running != nullptr) *running = goes_on;
  });
}

retcon_status retcon_simulator_schedule(retcon_simulator* simulator,
                                        const retcon_incident* incident, retcon_error* error) {
  using namespace retcon::testkit;
  if (simulator == nullptr || incident == nullptr)
    return say(error, RETCON_INVALID_ARGUMENT, "the simulator or the incident is NULL");
  if (!reaches(incident, &retcon_incident::link))
    return say(error, RETCON_INVALID_ARGUMENT, "set the incident's struct_size");
  return status_of(simulator->simulator->schedule(incident_of(read_sized(incident))), error);
}

double retcon_simulator_now_ms(const retcon_simulator* simulator) {
  return simulator != nullptr ? simulator->simulator->now_ms() : 0;
}

retcon_match* retcon_simulator_match(retcon_simulator* simulator, retcon_machine machine) {
  const retcon::Match* match =
      simulator != nullptr ? simulator->simulator->match(machine) : nullptr;
  return match != nullptr ? match->handle() : nullptr;
}

retcon_status retcon_simulator_verdict(const retcon_simulator* simulator, retcon_error* error) {
  if (simulator == nullptr) return say(error, RETCON_INVALID_ARGUMENT, "the simulator is NULL");
  const retcon::testkit::Report& report = simulator->current_report();
  return report.ok ? RETCON_OK : say(error, RETCON_CHECK_FAILED, report.problem);
}

bool retcon_simulator_report(const retcon_simulator* simulator, uint32_t index,
                             retcon_machine_report* report) {
  if (simulator == nullptr || report == nullptr) return false;
  const auto& machines = simulator->current_report().machines;
  if (index >= machines.size()) return false;
  const retcon::testkit::MachineReport& machine = machines[index];
  retcon::detail::write_sized({0, machine.id, static_cast<retcon_ending>(machine.ending),
                               machine.seconds, static_cast<uint32_t>(machine.events.size())},
                              report);
  return true;
}

const retcon_event* retcon_simulator_event(retcon_simulator* simulator, retcon_machine machine,
                                           uint32_t index, double* at_ms) {
  if (simulator == nullptr || index >= simulator->simulator->events(machine).size()) return nullptr;
  const retcon::testkit::LoggedEvent& logged = simulator->simulator->events(machine)[index];
  if (at_ms != nullptr) *at_ms = logged.at_ms;
  simulator->event = {static_cast<retcon_event_kind>(logged.kind),
                      logged.tick,
                      logged.player,
                      logged.machine,
                      logged.value,
                      logged.entity,
                      logged.entity_type.c_str(),
                      logged.field.c_str(),
                      logged.amount,
                      {},
                      logged.difference.get()};
  retcon::testkit::copy_text(logged.message, simulator->event.message);
  return &simulator->event;
}

retcon_bytes retcon_simulator_recorded(const retcon_simulator* simulator, retcon_machine machine) {
  if (simulator == nullptr) return {};
  const std::span<const std::byte> bytes = simulator->simulator->recorded(machine);
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

retcon_status retcon_check(const retcon_subject* subject, const retcon_options* options,
                           retcon_difference* difference, retcon_error* error) {
  using namespace retcon;
  using namespace retcon::testkit;
  if (const std::string_view fault = fault_of(options, subject); !fault.empty())
    return say(error, RETCON_INVALID_ARGUMENT, fault);
  Caller caller(subject);
  if (!caller.can_play()) return say(error, RETCON_INVALID_ARGUMENT, "the subject needs play");
  const Subject checked(
      [&](const Options& seated, const Subject::Listener&) { return caller.create(seated); },
      [&](const Recording& recording, const PlaybackOptions& playback) {
        return caller.play(recording, playback);
      });
  const Hooks hooks{[&](Match& match) { caller.before_update(match); },
                    [&](Match& match) { caller.after_update(match); }};
  const Result<CheckReport> report = check(checked, options_of(options), {.hooks = hooks});
  if (caller.stopped()) return caller.status(error);
  if (!report) return status_of(report, error);
  if (difference != nullptr) write_sized(report->difference, difference);
  return report->ok ? RETCON_OK : say(error, RETCON_CHECK_FAILED, report->problem);
}
