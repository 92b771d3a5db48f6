// Keeps the socket's failures until the match can be told, and drops those that are no news.
#pragma once

#include <asio/error_code.hpp>
#include <string>

#include "address_book.hpp"
#include "retcon/retcon.h"

namespace retcon::udp {

class FailureLog {
 public:
  void send_failed(retcon_machine machine, asio::error_code cause) {
    failures_.of(machine) = {.cause = cause, .bounced = false};
    has_failures_ = true;
  }
  void bounced(retcon_machine machine, asio::error_code cause) {
    failures_.of(machine) = {.cause = cause, .bounced = true};
    has_failures_ = true;
  }
  void receive_failed(asio::error_code cause) { receive_failure_ = cause; }
  // The bounce may be from before that machine started.
  void heard_from(retcon_machine machine) {
    if (failures_.of(machine).bounced) failures_.of(machine) = {};
  }

  // Raises the events and empties the log.
  void report_to(retcon_match* match);

 private:
  struct Failure {
    asio::error_code cause;
    bool bounced = false;
  };

  void report_machines_to(retcon_match* match);
  const char* describe(asio::error_code cause);

  PerMachine<Failure> failures_{};
  bool has_failures_ = false;  // spares most frames a pass over every machine
  asio::error_code receive_failure_;
  // A dead peer fails in the same way at every tick, which must not allocate each time.
  asio::error_code described_;
  std::string description_;
};

}  // namespace retcon::udp
