#pragma once

#include "base/message.hpp"
#include "migrate/letter.hpp"

namespace retcon::core {

// One machine's count of the ballots, from when it has lost its host. The heir is the machine that
// knows the match furthest, and only the heir decides: the others follow when they hear it.
class Election {
 public:
  enum class Verdict : std::uint8_t { open, won, lost };

  Election() = default;
  // A machine that is not heard for `patience_us` does not count.
  Election(Machine self, const Candidacy& own, Micros now_us, Micros patience_us,
           Micros handover_us);

  // From a machine with players, in the same reign.
  void hear(Machine from, const Ballot& ballot, Micros now_us);
  Verdict count(Micros now_us);

  [[nodiscard]] const Candidacy& own() const { return own_; }
  [[nodiscard]] IdSet members() const { return members_; }    // once it is won
  [[nodiscard]] const char* cause() const { return cause_; }  // once it is lost

 private:
  struct Vote {
    Micros heard_us = -never;
    Ballot::Stance stance = Ballot::Stance::content;
    Candidacy candidacy;
  };

  Verdict lose(const char* cause) {
    cause_ = cause;
    return Verdict::lost;
  }
  [[nodiscard]] Machine best_of(IdSet machines) const;

  Machine self_ = 0;
  Candidacy own_;
  Micros began_us_ = 0;
  Micros patience_us_ = 0;
  Micros deadline_us_ = 0;
  IdSet members_;
  const char* cause_ = "";
  std::array<Vote, RETCON_MAX_MIGRATING_MACHINES> votes_;
};

}  // namespace retcon::core
