#pragma once

#include <span>

#include "base/seats.hpp"
#include "snapshot/block_codec.hpp"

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

  Captures(const Sheets& sheets, const Seats& seats, int depth, int clients, Memory& memory);

  // Starts the next snapshot. The rows of the players are then to be filled in, before `finish`.
  void capture(const World& world);
  // Returns that slot's row, to fill in.
  std::uint32_t* occupy(const Sheet& sheet, std::uint32_t slot);
  void finish();

  [[nodiscard]] const Sheets& sheets() const { return sheets_; }
  [[nodiscard]] const Frames& frames() const { return frames_; }
  [[nodiscard]] std::int64_t newest() const { return newest_; }
  // What a client that sees everything is shown.
  [[nodiscard]] Cover cover(std::int64_t snapshot, std::uint32_t block) const {
    const SlotMask occupied = occupied_[frames_.entry(snapshot, block)];
    return {occupied, occupied};
  }
  // The newest snapshot in which a block differs from the one before.
  [[nodiscard]] std::int64_t last_change(std::uint32_t block) const { return last_change_[block]; }
  // The blocks that have ever held anything, or that a client may have spawned into, in order.
  [[nodiscard]] std::span<const std::uint32_t> used_blocks() const {
    return used_blocks_.first(used_count_);
  }

  // In the newest snapshot.
  template <class Call>
  void for_each_controlled(Machine client, Call call) const {
    for (std::int32_t at = first_controlled_[client]; at >= 0; at = controlled_[at].next) {
      call(controlled_[at].type, controlled_[at].slot);
    }
  }

 private:
  void use_blocks(const Sheet& sheet, std::uint32_t slots);

  const Sheets& sheets_;
  const Seats& seats_;
  Frames frames_;
  std::span<SlotMask> occupied_;
  std::span<std::int64_t> last_change_;
  std::span<std::uint32_t> used_blocks_;
  std::size_t used_count_ = 0;
  std::span<Controlled> controlled_;
  std::span<std::int32_t> first_controlled_;
  std::int64_t newest_ = -1;
};

}  // namespace retcon::core
