// A recording of one death, and the messages that carry it to the victim.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "retcon/world.hpp"

namespace arena {

inline constexpr int reel_ticks_before = 120;
inline constexpr int reel_ticks_after = 40;  // enough for the killer's delayed view to see it
inline constexpr std::size_t max_reel_bytes = 1 << 16;

struct Kill {
  retcon::Tick tick = 0;
  std::int32_t killer = 0;
  float behind_ms = 0;  // how old the others were in the killer's picture
};

struct Reel {
  Kill kill;
  std::vector<std::byte> clip;
};

// A message is this, and then the clip's bytes from `offset` on.
struct ReelLabel {
  Kill kill;
  std::uint32_t offset = 0;
  std::uint32_t total_bytes = 0;
};

inline constexpr std::size_t reel_piece_bytes = 600;

inline std::vector<std::byte> piece_of(const Reel& reel, std::size_t offset) {
  const ReelLabel label = {reel.kill, static_cast<std::uint32_t>(offset),
                           static_cast<std::uint32_t>(reel.clip.size())};
  const std::size_t size = std::min(reel_piece_bytes, reel.clip.size() - offset);
  std::vector<std::byte> piece(sizeof label + size);
  std::memcpy(piece.data(), &label, sizeof label);
  std::memcpy(piece.data() + sizeof label, reel.clip.data() + offset, size);
  return piece;
}

class ReelSplicer {
 public:
  // Returns a reel with its last piece. One that does not follow the last is ignored.
  std::optional<Reel> add(std::span<const std::byte> piece) {
    ReelLabel label;
    if (piece.size() <= sizeof label) return {};
    std::memcpy(&label, piece.data(), sizeof label);
    const auto bytes = piece.subspan(sizeof label);
    if (label.offset == 0) clip_.clear();
    if (label.offset != clip_.size() || label.total_bytes > max_reel_bytes ||
        clip_.size() + bytes.size() > label.total_bytes) {
      return {};
    }
    clip_.insert(clip_.end(), bytes.begin(), bytes.end());
    if (clip_.size() < label.total_bytes) return {};
    return Reel{label.kill, std::exchange(clip_, {})};
  }

 private:
  std::vector<std::byte> clip_;
};

}  // namespace arena
