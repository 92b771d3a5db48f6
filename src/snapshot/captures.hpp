#pragma once

#include <span>

#include "base/seats.hpp"
#include "snapshot/block_codec.hpp"
#include "timeline/field_log.hpp"

namespace retcon::core {

// The server's last few snapshots, quantised once for all clients.
class Captures {
 public:
  // An entity that some client controls.
  struct Controlled {
    std::uint32_t type;
    std::uint32_t slot;
    std::int32_t next;  // of the same client, or -1
  };

  // How many snapshots are kept in each form. Only baselines are needed as columns.
  struct Depths {
    int rows;
    int columns;
  };

  Captures(const Sheets& sheets, const Seats& seats, Depths depths, int clients, Memory& memory);

  // In place of FieldLog::settle, for the state that will be captured next, so that it is quantised
  // only once.
  void settle(const World& world, FieldLog& fields, Tick tick);
  // Starts the next snapshot. The rows of the players are then to be filled in, before `finish`.
  void capture(const World& world);
  // That sheet is as in the snapshot before.
  void repeat(const Sheet& sheet);
  // Returns that slot's row, to fill in.
  std::uint32_t* occupy(const Sheet& sheet, std::uint32_t slot);
  void finish();

  [[nodiscard]] const Sheets& sheets() const { return sheets_; }
  [[nodiscard]] const Frames& frames() const { return frames_; }
  // A block's rows once more, lane after lane. Each column has a word for each of its slots.
  [[nodiscard]] const std::uint32_t* columns(std::int64_t snapshot, std::uint32_t block) const {
    return columns_.rows(snapshot, block);
  }
  [[nodiscard]] std::int64_t newest() const { return newest_; }
  // What a client that sees everything is shown.
  [[nodiscard]] Cover cover(std::int64_t snapshot, std::uint32_t block) const {
    const SlotMask occupied = occupied_[frames_.entry(snapshot, block)];
    return {occupied, occupied};
  }
  // The newest snapshot in which a block differs from the one before.
  [[nodiscard]] std::int64_t last_change(std::uint32_t block) const { return last_change_[block]; }
  // The same for each of its lanes.
  [[nodiscard]] const std::int64_t* last_changes(const Block& block) const {
    return &last_column_change_[block.first_column];
  }
  // The first snapshot for which it was in use, or `never`.
  [[nodiscard]] std::int64_t first_use(std::uint32_t block) const { return first_use_[block]; }
  // The blocks that have ever held anything, or that a client may have spawned into, in order.
  [[nodiscard]] std::span<const std::uint32_t> used_blocks() const {
    return used_blocks_.first(used_count_);
  }

  // In the newest snapshot.
  [[nodiscard]] bool controls_any(Machine client) const { return first_controlled_[client] >= 0; }
  template <class Call>
  void for_each_controlled(Machine client, Call call) const {
    for (std::int32_t at = first_controlled_[client]; at >= 0; at = controlled_[at].next) {
      call(controlled_[at].type, controlled_[at].slot);
    }
  }

 private:
  void use_blocks(const Sheet& sheet, std::uint32_t slots);
  void capture_all(const Sheet& sheet, const Table& table);
  void capture_controlled(const Sheet& secrets, const Table& table);

  const Sheets& sheets_;
  const Seats& seats_;
  Frames frames_;
  Frames columns_;
  std::span<SlotMask> occupied_;
  std::span<std::int64_t> last_change_;
  std::span<std::int64_t> last_column_change_;
  std::span<std::int64_t> first_use_;
  std::span<std::uint32_t> used_blocks_;
  std::size_t used_count_ = 0;
  std::span<Controlled> controlled_;
  std::span<std::int32_t> first_controlled_;
  std::int32_t controlled_count_ = 0;
  std::int64_t newest_ = -1;
  bool has_fields_ = false;  // of the next snapshot, in its rows
};

}  // namespace retcon::core
