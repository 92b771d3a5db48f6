#pragma once

#include "timeline/history.hpp"

namespace retcon::core {

// A playback's first state, just as it lay in memory. No key frame can stand for that: it may hold
// pointers, and members that are not declared.
class Origin {
 public:
  Origin(const retcon_game& game, const History& history, Memory& memory)
      : block_(memory.take<std::byte>(history.live().layout->block_bytes())),
        buffer_(memory.take<std::byte>(game.opaque ? game.opaque_capacity : 0)),
        save_{buffer_.data(), 0, buffer_.size()} {
    std::uint64_t bytes = 0;
    for (const History::Outline& region : history.outlines()) bytes += region.live.size();
    regions_ = memory.take<std::byte>(bytes);
  }

  // The game fills in `save` after the one, and loads it after the other.
  void take(const History& history) const {
    std::copy_n(history.live().block, block_.size(), block_.data());
    for (std::byte* place = regions_.data(); const History::Outline& region : history.outlines())
      place = std::ranges::copy(region.live, place).out;
  }
  void restore(const History& history) const {
    std::ranges::copy(block_, history.live().block);
    for (std::byte* place = regions_.data(); const History::Outline& region : history.outlines())
      place = std::ranges::copy_n(place, std::ssize(region.live), region.live.data()).in;
  }

  [[nodiscard]] retcon_save& save() { return save_; }
  [[nodiscard]] bool is_in_games_memory() const {
    return save_.data != buffer_.data() && save_.data != nullptr;
  }
  [[nodiscard]] bool has_sound_save() const {
    return is_in_games_memory() || save_.size <= (save_.data != nullptr ? buffer_.size() : 0);
  }

 private:
  std::span<std::byte> block_;
  std::span<std::byte> regions_;
  std::span<std::byte> buffer_;
  retcon_save save_;
};

}  // namespace retcon::core
