#pragma once

#include <optional>
#include <span>

#include "link/cell_ring.hpp"
#include "link/receipts.hpp"

namespace retcon::core {

// The game's own messages over one link, in both directions.
//
// A reliable message holds its room at the sender until the game at the other end has taken it, so
// a slow reader holds the sender back and nothing is dropped.
class Mail {
 public:
  // An unreliable message that is any larger would seldom arrive whole.
  static constexpr std::size_t max_loose_bytes = 1 << 16;

  // Enough to tell apart the cells of the largest buffer, ahead and behind.
  static constexpr int cell_number_bits = 20;
  static constexpr int max_entry_bits = 2 + cell_number_bits + Cell::max_bits;

  // What one end sends, the other has the same room for.
  struct Buffers {
    std::size_t out_bytes;
    std::size_t in_bytes;
    std::size_t loose_bytes;  // in each direction
  };

  Mail(Buffers buffers, Memory& memory);
  void clear();

  [[nodiscard]] std::size_t buffer_bytes() const { return in_.size() * Cell::capacity; }
  [[nodiscard]] bool has_room_for(std::size_t reliable_bytes) const {
    return marks_.posted - marks_.freed + CellRing::cells_for(reliable_bytes) <= out_.size();
  }
  // False if there is no room now. The message is no larger than the buffer.
  bool post(std::span<const std::uint8_t> message, retcon_delivery delivery);
  // `out` has room for the buffer's size in whole cells. Sets all of the result but `from`.
  std::optional<retcon_message> take(std::uint8_t* out);

  [[nodiscard]] bool has_news(Micros now_us) const {
    return marks_.owes_news || marks_.loose_sent < marks_.loose_posted || now_us >= marks_.due_us;
  }
  // All that `write` would write is one zero.
  [[nodiscard]] bool is_idle(Micros now_us) const {
    return marks_.freed >= marks_.posted && !marks_.owes_report && !has_news(now_us);
  }
  // The other end has every reliable message.
  [[nodiscard]] bool delivered() const { return marks_.delivered == marks_.posted; }
  // The same for those that were posted before the first call, so that a game that goes on posting
  // cannot hold up the end of its match.
  bool drained() {
    marks_.last_awaited = std::min(marks_.last_awaited, marks_.posted);
    return marks_.delivered >= marks_.last_awaited;
  }

  // For what is wanted soon: each reliable cell goes in the next packet too, unasked.
  void set_eager(bool eager) { is_eager_ = eager; }
  // Tells the other end whether it has taken all that has been posted, if that takes few bits.
  void write_extent(BitWriter& writer) const;
  // To be read after the cells of the same packet have been taken.
  [[nodiscard]] bool read_has_all(BitReader& reader) const;

  // Cells take up to about `room_bits`, and are sent again after `patience_us`.
  void write(BitWriter& writer, int room_bits, Micros now_us, Micros patience_us);
  // Returns whether any cell came.
  bool read(BitReader& reader);

 private:
  // Counts of cells. `loose` ones are the unreliable. What `is_idle` looks at comes first.
  struct Marks {
    bool owes_repeat = false;
    bool owes_report = false;
    bool owes_news = false;
    Micros due_us = never;  // no reliable cell is due before
    std::int64_t loose_posted = 0;
    std::int64_t loose_sent = 0;
    std::int64_t posted = 0;
    std::int64_t freed = 0;
    std::int64_t delivered = 0;
    std::int64_t last_awaited = never;

    std::int64_t arrived = 0;  // with no gap
    std::int64_t taken = 0;
    std::int64_t searched = 0;  // from `taken` up to here, no message ends
    std::int64_t loose_newest = -1;
    std::int64_t loose_unsearched = 0;  // no whole message starts before
    Receipts receipts;
  };

  void write_report(BitWriter& writer);
  void read_report(BitReader& reader);
  void write_reliable(BitWriter& writer, int reserve_bits, Micros now_us, Micros patience_us);
  void write_loose(BitWriter& writer, int reserve_bits);
  void keep_reliable(const Cell& cell);
  void keep_loose(const Cell& cell);

  Marks marks_;
  bool is_eager_ = false;
  CellRing out_;
  CellRing in_;
  CellRing loose_out_;
  CellRing loose_in_;
};

}  // namespace retcon::core
