#pragma once

#include <cstdint>

#include "link/greeting.hpp"

namespace retcon::core {

// Opens a link with one machine. Only a greeting that echoes this match's nonce is believed, since
// any other may be left over from an earlier match.
class Handshake {
 public:
  enum class Verdict : std::uint8_t {
    stray,  // not from the machine that this link is open with
    repeated,
    unproven,  // worth an answer, and no more
    accepted,
    refused,  // proven, and its terms differ
    known     // from the machine already accepted or refused
  };

  Verdict hear(const Greeting& greeting, std::uint64_t our_nonce, Term difference) {
    const bool terms_agree = difference == term_count;
    const bool same_sender = greeting.nonce == their_nonce_;
    const bool proven = greeting.echo == our_nonce;
    if (connected_ && !same_sender) return Verdict::stray;
    if (same_sender && greeting.count <= their_count_) return Verdict::repeated;

    refused_ = refused_ && same_sender;
    const bool was_settled = settled();
    their_nonce_ = greeting.nonce;
    their_count_ = greeting.count;
    terms_agree_ = terms_agree;
    // On acceptance no answer is owed: the first packet under the new key is proof enough.
    owes_answer_ = !greeting.settled && (was_settled || !proven || !terms_agree);
    owes_outline_ = proven && is_of_schema(difference);
    if (was_settled) return Verdict::known;
    // A refusal waits for the outline, to name the part that differs.
    if (!proven || (owes_outline_ && greeting.outline_size == 0)) return Verdict::unproven;
    (terms_agree ? connected_ : refused_) = true;
    return terms_agree ? Verdict::accepted : Verdict::refused;
  }

  [[nodiscard]] bool is_stranger(const Greeting& greeting) const {
    return greeting.nonce != their_nonce_;
  }

  // A packet under the key of both nonces proves as much as an echo does.
  [[nodiscard]] bool can_take_packets() const { return connected_ || terms_agree_; }
  void accept() { connected_ = complete_ = true; }

  // Fills in this link's part of an outgoing greeting.
  void compose(Greeting& greeting) {
    greeting.echo = their_nonce_;
    greeting.count = ++our_count_;
    greeting.settled = settled();
    owes_answer_ = false;
  }

  [[nodiscard]] std::uint64_t their_nonce() const { return their_nonce_; }
  [[nodiscard]] bool connected() const { return connected_; }
  // Until a packet has come, an old greeting may yet have made the other end forget this one.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] bool owes_answer() const { return owes_answer_; }
  [[nodiscard]] bool owes_outline() const { return owes_outline_; }

 private:
  [[nodiscard]] bool settled() const { return connected_ || refused_; }

  std::uint64_t their_nonce_ = 0;
  std::uint32_t their_count_ = 0;
  std::uint32_t our_count_ = 0;
  bool terms_agree_ = false;
  bool connected_ = false;
  bool complete_ = false;
  bool refused_ = false;
  bool owes_answer_ = false;
  bool owes_outline_ = false;
};

}  // namespace retcon::core
