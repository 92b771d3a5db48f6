// What became of this machine's effects and requests, for the overlay and the summary.
#pragma once

#include "retcon/effects.hpp"
#include "retcon/requests.hpp"

namespace window {

struct Tally {
  void count(const retcon::Effect& effect) {
    if (effect.action == retcon::Action::start) ++started;
    if (effect.action == retcon::Action::cancel) ++cancelled;
  }

  void count(const retcon::Answer& answer) {
    if (answer.outcome == retcon::Outcome::accepted) ++accepted;
    if (answer.outcome == retcon::Outcome::rejected) ++rejected;
    if (answer.outcome == retcon::Outcome::timed_out) ++timed_out;
  }

  int started = 0;
  int cancelled = 0;
  int accepted = 0;
  int rejected = 0;
  int timed_out = 0;
};

}  // namespace window
