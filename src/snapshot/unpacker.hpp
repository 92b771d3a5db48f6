#pragma once

#include <array>
#include <span>

#include "snapshot/directory.hpp"

namespace retcon::core {

// Decodes the blocks of a client's packets, in whatever order they come, and keeps them as
// baselines and for the view.
class Unpacker {
 public:
  Unpacker(const Sheets& sheets, int depth, Memory& memory)
      : sheets_(sheets),
        frames_(sheets, depth, memory),
        held_(memory.take<Held>(frames_.entries())),
        fresh_(memory.take<std::uint32_t>(sheets.blocks())) {}

  // Returns false if the packet must not be acknowledged: it is malformed, which fails the reader,
  // or so late that a baseline is gone.
  bool read(BitReader& reader, std::int64_t snapshot, std::int64_t packet);
  // The blocks that the last packet brought for the first time, even if it then failed.
  [[nodiscard]] std::span<const std::uint32_t> fresh() const { return fresh_.first(fresh_count_); }

  // Of a block that has not come, every slot is unknown.
  [[nodiscard]] Cover cover(std::int64_t snapshot, std::uint32_t block) const {
    const Held& held = held_[frames_.entry(snapshot, block)];
    return held.snapshot == snapshot ? held.cover : Cover{~SlotMask{0}, 0};
  }
  // Null unless that snapshot has brought a row for the slot.
  [[nodiscard]] const std::uint32_t* known_row(std::int64_t snapshot, const Sheet& sheet,
                                               std::uint32_t slot) const {
    const bool is_known = (cover(snapshot, sheet.block_of(slot)).known & sheet.bit_of(slot)) != 0;
    return is_known ? frames_.row(snapshot, sheet, slot) : nullptr;
  }
  // The packet that brought it, or -1.
  [[nodiscard]] std::int64_t carrier(std::int64_t snapshot, std::uint32_t block) const {
    const Held& held = held_[frames_.entry(snapshot, block)];
    return held.snapshot == snapshot ? held.packet : -1;
  }
  [[nodiscard]] const Frames& frames() const { return frames_; }

 private:
  struct Held {
    std::int64_t snapshot = -1;
    std::int64_t packet = -1;
    Cover cover;
  };

  bool read_one(BitReader& reader, Op op, Ages ages, std::int64_t snapshot, std::uint32_t block);

  const Sheets& sheets_;
  Frames frames_;
  std::span<Held> held_;
  std::span<std::uint32_t> fresh_;
  std::size_t fresh_count_ = 0;
  std::int64_t packet_ = -1;  // that is being read
  std::array<Baseline, max_baseline_age>
      baselines_;  // here, so as not to be cleared for each block
};

}  // namespace retcon::core
