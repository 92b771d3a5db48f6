#pragma once

#include <span>

#include "snapshot/feed.hpp"

namespace retcon::core {

// One client's bytes, and what it was last sent of each entity.
class Budget {
 public:
  // `bytes_per_second` is the game's own limit, or 0. It takes no memory unless it `may_limit`.
  Budget(const Sheets& sheets, int bytes_per_second, bool may_limit, Memory& memory);
  void clear();

  [[nodiscard]] bool limits() const { return bytes_per_second_ > 0; }
  [[nodiscard]] bool is_congested() const { return link_rate_ > 0; }
  [[nodiscard]] bool is_link_bound() const {
    return is_congested() && link_rate_ == bytes_per_second_;
  }
  // Some entities that have changed were left waiting.
  [[nodiscard]] bool has_backlog() const { return backlog_; }
  void lift() {
    bytes_per_second_ = game_rate_ = link_rate_ = 0;
    backlog_ = false;
  }
  void set_rate(int bytes_per_second) { game_rate_ = bytes_per_second; }
  // Once for each snapshot, with what the link allows, or 0.
  void follow_link(int bytes_per_second, const Feed& feed) {
    if (limits() || game_rate_ > 0 || bytes_per_second > 0) set_link_rate(bytes_per_second, feed);
  }
  // Saves up for no longer than `span_us`.
  void earn(Micros now_us, Micros span_us);
  void spend(std::size_t packet_bytes, bool on_snapshot);
  // For a packet that only keeps the link alive, as one does every `interval_us`.
  void spend_idle(std::size_t packet_bytes, Micros interval_us);
  // When entities are waiting, a few large packets carry more of them than many small ones.
  [[nodiscard]] bool affords_snapshot() const {
    return has_bytes() && (!backlog_ || bytes_ >= worthwhile_bytes_);
  }
  [[nodiscard]] bool has_bytes() const { return !limits() || bytes_ > 0; }
  // Receipts get only a share, so that a player who holds fire still sees the world move.
  [[nodiscard]] bool affords_receipts() const { return !limits() || receipt_bytes_ > 0; }
  void note_receipts(int bytes) { receipt_bytes_ -= bytes; }
  // A snapshot may overdraw by this much before the rest of it is given up.
  [[nodiscard]] bool overdrawn() const { return limits() && bytes_ < -RETCON_MAX_DATAGRAM_BYTES; }

 private:
  friend class Triage;

  struct Entry {
    std::int64_t sent = 0;    // the snapshot that last carried it
    std::int64_t wrong = -1;  // the one since which it has waited, or -1
    float doubt = 0;          // how wrong it is if that was lost; 0 once it is acknowledged
    // The snapshot from which that client's consensus fields wait for it, or -1.
    std::int64_t awaited = -1;
  };

  // Of the last snapshot.
  struct Spending {
    double bytes = 0;
    double run_bytes = 0;  // on rows that were picked together
    std::size_t rows = 0;
    std::size_t singles = 0;  // rows that were picked one by one
  };

  static constexpr double first_bytes_per_row = 16;

  [[gnu::noinline]] void set_link_rate(int bytes_per_second, const Feed& feed);
  void start_from(const Feed& feed);
  // From the last snapshot, before the next.
  void learn_costs();
  // What may go in one piece.
  [[nodiscard]] double largest_burst() const;

  const Sheets& sheets_;
  int first_rate_;
  int game_rate_;
  int link_rate_ = 0;
  int bytes_per_second_;
  double bytes_ = 0;
  double receipt_bytes_ = 0;
  Micros earned_us_ = -never;
  // Both as measured, with their share of the headers.
  double bytes_per_row_ = first_bytes_per_row;
  double bytes_per_single_ = first_bytes_per_row;
  Spending last_;
  float largest_error_ = 0;
  double worthwhile_bytes_ = 0;
  bool backlog_ = false;
  std::span<std::uint32_t> sent_rows_;
  std::span<Entry> entries_;
};

}  // namespace retcon::core
