#include "failure_log.hpp"

#include <array>
#include <cstdio>
#include <utility>

namespace retcon::driving {
namespace {

// A closed port is normal before a machine has started and after it is done.
bool should_be_listening(const retcon_match* match, retcon_machine machine) {
  const retcon_phase phase = retcon_match_phase(match);
  retcon_link_stats link{.struct_size = sizeof link};
  return (phase == RETCON_PHASE_CONNECTING || phase == RETCON_PHASE_RUNNING) &&
         retcon_match_link_stats(match, machine, &link, nullptr) == RETCON_OK && link.connected;
}

void raise_event(retcon_match* match, retcon_machine machine, const char* cause) {
  std::array<char, RETCON_MAX_TEXT_BYTES> text;
  if (machine == RETCON_NO_MACHINE) {
    std::snprintf(text.data(), text.size(), "cannot receive: %s", cause);
  } else if (machine == RETCON_SERVER) {
    std::snprintf(text.data(), text.size(), "cannot reach the server: %s", cause);
  } else {
    std::snprintf(text.data(), text.size(), "cannot reach machine %d: %s", machine, cause);
  }
  retcon_match_report_transport_error(match, machine, text.data());
}

}  // namespace

void FailureLog::Failure::set(const char* text, bool is_bounce) {
  std::snprintf(cause.data(), cause.size(), "%s", text != nullptr ? text : "no cause was given");
  pending = true;
  bounced = is_bounce;
}

void FailureLog::report_to(retcon_match* match) {
  if (std::exchange(has_failures_, false)) report_machines_to(match);
  if (std::exchange(receive_failure_.pending, false) &&
      retcon_match_phase(match) == RETCON_PHASE_RUNNING) {
    raise_event(match, RETCON_NO_MACHINE, receive_failure_.cause.data());
  }
}

void FailureLog::report_machines_to(retcon_match* match) {
  for (retcon_machine machine = RETCON_SERVER; machine <= last_machine; ++machine) {
    Failure& failure = failures_.of(machine);
    if (!std::exchange(failure.pending, false)) continue;
    if (!failure.bounced || should_be_listening(match, machine)) {
      raise_event(match, machine, failure.cause.data());
    }
  }
}

}  // namespace retcon::driving
