#include "failure_log.hpp"

#include <array>
#include <asio/error.hpp>
#include <cstdio>
#include <utility>

namespace retcon::udp {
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

void FailureLog::report_to(retcon_match* match) {
  if (std::exchange(has_failures_, false)) report_machines_to(match);
  const asio::error_code cause = std::exchange(receive_failure_, {});
  if (cause && retcon_match_phase(match) == RETCON_PHASE_RUNNING) {
    raise_event(match, RETCON_NO_MACHINE, describe(cause));
  }
}

void FailureLog::report_machines_to(retcon_match* match) {
  for (retcon_machine machine = RETCON_SERVER; machine <= last_machine; ++machine) {
    Failure& failure = failures_.of(machine);
    if (!failure.cause) continue;
    if (!failure.bounced || should_be_listening(match, machine)) {
      raise_event(match, machine, describe(failure.cause));
    }
    failure = {};
  }
}

const char* FailureLog::describe(asio::error_code cause) {
  // The system's words for these two mislead on a UDP socket.
  if (cause == asio::error::connection_refused) return "port unreachable";
  if (cause == asio::error::would_block) return "the send buffer is full";
  if (cause != described_) {
    description_ = cause.message();
    described_ = cause;
  }
  return description_.c_str();
}

}  // namespace retcon::udp
