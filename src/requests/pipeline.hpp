// Carries requests one way over a link and their decisions back, each once and in order.
//
// As with inputs, every packet repeats what the other end is not known to have. A client asks its
// server through one, and the server refers requests to a client through another.
#pragma once

#include <span>

#include "requests/petition.hpp"

namespace retcon::core {

inline constexpr std::int64_t pipeline_window = RETCON_MAX_OPEN_REQUESTS;

// Its tick is told against that of the one before it in its list, or 0.
void write_decision(BitWriter& writer, const Decision& decision, Tick before);
Decision read_decision(BitReader& reader, Tick before);

class Asker {
 public:
  Asker(const Schema& schema, bool needed, Memory& memory)
      : schema_(schema), petitions_(memory.take<Petition>(needed ? pipeline_window : 0)) {}
  void clear() { first_ = received_ = end_ = 0; }

  [[nodiscard]] bool empty() const { return first_ == end_; }
  [[nodiscard]] bool full() const { return end_ - first_ == std::ssize(petitions_); }
  // There is room. Returns its serial number.
  std::int64_t add(const Petition& petition) {
    at(end_) = petition;
    return end_++;
  }

  void write(BitWriter& writer, int room_bits) const;

  // Calls `call(serial, petition, decision)` once for each. With `tick`, the other end's next, it
  // also ends those that have not reached it by their deadlines.
  template <class Call>
  void read(BitReader& reader, Tick tick, Call call) {
    const auto end_first = [&](const Decision& decision) {
      call(first_, at(first_), decision);
      ++first_;
    };
    std::int64_t received = 0;
    if (reader.read(1) != 0) {
      auto serial = static_cast<std::int64_t>(reader.read_number());
      received = serial + reader.read_gamma();
      reader.require(received <= end_);
      for (Decision decision; reader.read(1) != 0 && reader.ok(); ++serial) {
        decision = read_decision(reader, decision.tick);
        reader.require(serial < received);
        if (reader.ok() && serial == first_) end_first(decision);
      }
    }
    if (!reader.ok()) return;
    received_ = std::max(received_, received);
    while (first_ >= received && !empty() && tick > at(first_).deadline(schema_))
      end_first(Decision::expired(tick));
  }

 private:
  [[nodiscard]] Petition& at(std::int64_t serial) const {
    return petitions_[serial % pipeline_window];
  }

  const Schema& schema_;
  std::span<Petition> petitions_;
  std::int64_t first_ = 0;  // the oldest without a decision
  std::int64_t received_ = 0;
  std::int64_t end_ = 0;
};

class Decider {
 public:
  struct Case {
    Petition petition;
    Decision decision;
    Tick heard;  // the server's tick when it came
  };

  Decider(const Schema& schema, int players, bool needed, Memory& memory)
      : schema_(schema),
        players_(players),
        cases_(memory.take<Case>(needed ? pipeline_window : 0)) {}
  void clear() { acked_ = decided_ = received_ = written_ = 0; }

  // Only the newest packet is believed, but any must be read past.
  void read(BitReader& reader, bool is_newest, Tick tick);
  // For a machine's own requests too, which need no link.
  void add(const Petition& petition, Tick tick) { at(received_++) = {petition, {}, tick}; }
  // No decision is said to be of a tick before `least_tick`.
  void write(BitWriter& writer, int room_bits, Tick least_tick = 0);
  // Whether all that is unacknowledged would still fit, with the cases up to `serial` decided.
  [[nodiscard]] bool fits(std::int64_t serial, int room_bits) const;

  // The serial numbers of the cases that wait. Any but the first may be decided.
  [[nodiscard]] std::int64_t first_open() const { return decided_; }
  [[nodiscard]] std::int64_t end() const { return received_; }
  [[nodiscard]] Case& at(std::int64_t serial) const { return cases_[serial % pipeline_window]; }
  void decide(std::int64_t serial, const Decision& decision);

  [[nodiscard]] bool has_unsent_decisions() const { return written_ < decided_; }
  [[nodiscard]] bool has_unacked_decisions() const { return acked_ < decided_; }

 private:
  const Schema& schema_;
  int players_;
  std::span<Case> cases_;
  std::int64_t acked_ = 0;
  std::int64_t decided_ = 0;
  std::int64_t received_ = 0;
  std::int64_t written_ = 0;
};

}  // namespace retcon::core
