#pragma once

#include <optional>

#include "image/image.hpp"

namespace retcon::core {

// The last few final states: the entities as they lay in memory, and digests of the rest. Keeping
// one is a plain copy, and only a reader pays for an image.
class Trail {
 public:
  static std::uint64_t bytes_per_state(const Catalogue& catalogue, const History& history);

  Trail(const Catalogue& catalogue, const History& history, std::uint64_t bytes, Memory& memory);

  // `world` is what the history has for that state.
  void keep(const History& history, const World& world, Tick tick) {
    // Without room, the one place is never written.
    if (*next_ >= pinned_ && tick < pinned_until_) [[unlikely]]
      return;
    if (has_more_than_entities_) keep_digests(history, tick, history.is_live(world));
    std::int64_t* place = next_;
    next_ = place != last_ ? place + stride_words_ : places_.data();
    *place = tick;
    std::memcpy(place + block_word_, world.block, block_bytes_);
  }
  // No state from `tick` on gives way to one before `until`.
  void pin(Tick tick, Tick now, Tick until);
  void clear();

  // The oldest that is kept from state `tick` on, and which that is.
  struct Found {
    Tick tick;
    Specimen state;
  };
  [[nodiscard]] std::optional<Found> from(Tick tick) const;

 private:
  static constexpr Tick vacant = -1;

  [[gnu::noinline]] void keep_digests(const History& history, Tick tick, bool is_live);

  const EntityLayout* layout_;
  std::size_t block_bytes_;
  std::size_t block_word_;  // after the tick, the foreign hash and the digests
  std::size_t stride_words_;
  bool has_more_than_entities_;
  bool has_room_;
  std::span<std::int64_t> places_;
  std::int64_t* next_;
  std::int64_t* last_ = nullptr;
  Tick pinned_ = never;
  Tick pinned_until_ = 0;
};

}  // namespace retcon::core
