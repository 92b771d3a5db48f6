#pragma once

#include <array>
#include <cstdint>

#include "timeline/hash_log.hpp"

namespace retcon::core {

// What one machine tells another of its final states.
struct Claim {
  static constexpr int max_evidence = 16;
  static constexpr int level_bits = 3;
  using Evidence = std::array<std::uint64_t, max_evidence>;

  [[nodiscard]] bool has_probes() const { return disputed && !searching; }

  Tick final = 0;
  bool over = false;        // the match ended there
  std::uint32_t chain = 0;  // the low bits of the chain over `final` ticks

  // After a difference, the evidence is whole chain values, to find its first tick. Once that is
  // found, it is an Inquiry's probes.
  bool disputed = false;
  bool asking = false;     // the sender has yet to report the difference
  bool searching = false;  // it has not found the tick
  Tick agreed = 0;         // chain value i covers agreed + 1 + i ticks
  std::int64_t first_word = 0;
  int level = 0;
  int evidence_count = 0;
  Evidence evidence;
};

template <class Stream, class Message>
void describe_claim(Stream& stream, Message& claim) {
  stream.number(claim.final);
  stream.flag(claim.over);
  stream.field(claim.chain, 32);
  stream.flag(claim.disputed);
  if (!claim.disputed) return;
  stream.flag(claim.asking);
  stream.flag(claim.searching);
  stream.number(claim.agreed);
  if (!claim.searching) {
    stream.number(claim.first_word);
    stream.field(claim.level, Claim::level_bits);
  }
  stream.field(claim.evidence_count, 5);
  stream.require(claim.evidence_count <= Claim::max_evidence);
  for (int i = 0; i < std::min(claim.evidence_count, Claim::max_evidence); ++i) {
    stream.word(claim.evidence[i]);
  }
}

// Compares final states with one other machine, and finds the first tick whose step differed.
class Audit {
 public:
  void compose(const HashLog& log, Claim& claim);
  // The next claim is the last, so it must tell of a difference unasked.
  void part() { asked_ = differs_; }
  // Returns true, once, when this claim reveals that the step of tick `agreed` differed.
  bool hear(const HashLog& log, const Claim& claim);
  // That difference has been reported.
  void close() { closed_ = true; }
  // Compares a claim that arrived before its tick was final here.
  void catch_up(const HashLog& log) {
    if (waiting_.ticks <= log.size()) compare_waiting(log);
  }

  // Every tick before `tick` is compared, or a difference is reported.
  [[nodiscard]] bool settled(Tick tick) const { return closed_ || agreed_ >= tick; }
  [[nodiscard]] bool in_dispute() const { return (differs_ && !closed_) || asked_; }
  [[nodiscard]] bool has_unreported() const { return differs_ && !closed_; }
  [[nodiscard]] bool has_found_tick() const { return found_; }
  [[nodiscard]] Tick agreed() const { return agreed_; }
  [[nodiscard]] Tick their_final() const { return their_final_; }
  // After a desync, the match may end on one machine and go on on the other.
  [[nodiscard]] bool they_play_past(const HashLog& log) const {
    return log.complete() &&
           (their_final_ > log.size() || (their_final_ == log.size() && !they_ended_));
  }
  [[nodiscard]] bool we_play_past(const HashLog& log) const {
    return they_ended_ && closed_ && !log.complete() && log.size() >= their_final_;
  }

 private:
  struct Check {
    Tick ticks = never;
    std::uint32_t chain = 0;
  };

  void compare(const HashLog& log, const Check& check);
  void compare_waiting(const HashLog& log);
  bool search(const HashLog& log, const Claim& claim);

  Tick agreed_ = 0;
  Tick their_final_ = 0;
  Check waiting_;
  bool they_ended_ = false;
  bool differs_ = false;
  bool found_ = false;  // the step of tick `agreed_` differed
  bool closed_ = false;
  bool asked_ = false;
};

}  // namespace retcon::core
