// Carries a client's sights and shots to the server.
//
// A sight belongs to an input, and is repeated with it while that can take effect.
// A shot is numbered, and repeated until its receipt comes.
#pragma once

#include <span>

#include "rewind/slips.hpp"

namespace retcon::core {

// One player's sights, by the tick of the input that each belongs to.
class SightLog {
 public:
  struct Entry {
    Tick tick = -1;
    bool is_tap = false;
    SightSlip slip;
  };

  SightLog() = default;
  // `ticks` is 0 for a game without triggers.
  SightLog(Tick ticks, Memory& memory) : entries_(memory.take<Entry>(ticks)) {}
  void clear() const { std::ranges::fill(entries_, Entry{}); }

  [[nodiscard]] Tick size() const { return std::ssize(entries_); }
  // Only the first for a tick counts.
  void put(Tick tick, const SightSlip& slip, bool is_tap = false) const {
    if (entries_[tick % size()].tick != tick) entries_[tick % size()] = {tick, is_tap, slip};
  }
  [[nodiscard]] const Entry* at(Tick tick) const {
    return tick >= 0 && size() > 0 && entries_[tick % size()].tick == tick
               ? &entries_[tick % size()]
               : nullptr;
  }
  // For that tick or one of the `patience` before it; null if there is none.
  [[nodiscard]] const Entry* newest(Tick tick, Tick patience) const {
    for (Tick age = 0; age <= patience; ++age) {
      if (const Entry* entry = at(tick - age)) return entry;
    }
    return nullptr;
  }

 private:
  std::span<Entry> entries_;
};

struct NumberedShot {
  std::int64_t number = -1;
  int track = 0;
  Tick tick = 0;  // before which it is not judged
  ShotSlip slip;
};

// One machine's shots on the server, in the order in which they were fired.
class ShotIntake {
 public:
  // A client has no more that wait for their receipts.
  static constexpr std::int64_t window = 256;

  ShotIntake(bool needed, Memory& memory)
      : shots_(memory.take<NumberedShot>(needed ? window : 0)) {}
  void clear();

  // `logs` are of that machine's players. `tick` is the server's next.
  void read(BitReader& reader, std::span<const SightLog> logs, Tick tick, Tick grace_ticks);
  // For the server's own players. False if there is no room.
  bool add(int track, Tick tick, const ShotSlip& slip);

  // Null unless the next has come and its tick is not past `tick`.
  [[nodiscard]] const NumberedShot* due(Tick tick) const;
  void pop() { ++next_; }

 private:
  std::span<NumberedShot> shots_;
  std::int64_t next_ = 0;
  std::int64_t added_ = 0;
};

class ShotSender {
 public:
  static constexpr std::int64_t capacity = ShotIntake::window;

  ShotSender(bool needed, Memory& memory) : shots_(memory.take<Shot>(needed ? capacity : 0)) {}

  // False if there is no room.
  bool add(int track, Tick tick, const ShotSlip& slip);
  void note_answer() { answered_ = std::min(answered_ + 1, added_); }
  [[nodiscard]] bool all_answered() const { return answered_ == added_; }
  // One has never been sent, or is overdue.
  [[nodiscard]] bool has_news(Micros now_us) const {
    return first_unsent_ < added_ ||
           (!all_answered() && now_us >= shots_[answered_ % capacity].overdue_us);
  }

  // For one player: the ticks from `first` up to `end` have inputs that the server may lack.
  struct Unacked {
    Tick first;
    Tick first_timely;  // of the inputs before this, only taps can still take effect
    Tick end;
  };
  // Takes up to about `room_bits`. A shot is repeated at once a few times, then after
  // `patience_us`.
  void write(BitWriter& writer, int room_bits, std::span<const SightLog> logs,
             std::span<const Unacked> unacked, Micros now_us, Micros patience_us);

 private:
  struct Shot {
    NumberedShot numbered;
    int sends = 0;
    Micros overdue_us = never;
  };

  std::span<Shot> shots_;
  std::int64_t added_ = 0;
  std::int64_t first_unsent_ = 0;
  std::int64_t answered_ = 0;
};

}  // namespace retcon::core
