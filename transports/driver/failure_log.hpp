// Keeps a transport's failures until the match can be told, and drops those that are no news.
#pragma once

#include <array>

#include "address_book.hpp"
#include "retcon/retcon.h"

namespace retcon::driving {

class FailureLog {
 public:
  void send_failed(retcon_machine machine, const char* cause) {
    failures_.of(machine).set(cause, false);
    has_failures_ = true;
  }
  void bounced(retcon_machine machine, const char* cause) {
    if (machine == RETCON_NO_MACHINE) return;
    failures_.of(machine).set(cause, true);
    has_failures_ = true;
  }
  void receive_failed(const char* cause) { receive_failure_.set(cause, false); }
  // The bounce may be from before that machine started.
  void heard_from(retcon_machine machine) {
    if (failures_.of(machine).bounced) failures_.of(machine).pending = false;
  }

  // Raises the events and empties the log.
  void report_to(retcon_match* match);

 private:
  struct Failure {
    void set(const char* text, bool is_bounce);

    std::array<char, 62> cause{};
    bool pending = false;
    bool bounced = false;
  };

  void report_machines_to(retcon_match* match);

  PerMachine<Failure> failures_{};
  bool has_failures_ = false;  // spares most frames a pass over every machine
  Failure receive_failure_;
};

}  // namespace retcon::driving
