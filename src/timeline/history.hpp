#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/event_queue.hpp"
#include "base/message.hpp"
#include "timeline/region_history.hpp"
#include "timeline/world.hpp"

namespace retcon::core {

// The game's live state and its last few saves: entities, regions and opaque state alike.
// Opaque state is saved and loaded by the game, into and from the buffers kept here.
class History {
 public:
  // A digest tells where two machines' copies of a region differ. Each word stands for
  // `bytes_per_word` of it, in order: 8 if the words are its very bytes.
  struct Outline {
    const char* name;
    std::span<std::byte> live;
    bool local;  // and so has no digest
    std::size_t digest_words;
    std::size_t bytes_per_word;
  };

  // Bytes of a region that changed although the game did not say so.
  struct Untold {
    std::size_t region;
    std::size_t first_byte;
    std::size_t end_byte;
  };

  // Holds the states of `depth_ticks` ticks back, and the present one. With `forced` rollbacks it
  // holds them whatever the regions have declared.
  History(const retcon_game& game, const EntityLayout& layout, int depth_ticks, bool forced,
          Memory& memory);

  [[nodiscard]] World& live() { return live_; }
  [[nodiscard]] const World& live() const { return live_; }

  // Keeps the live entities and regions, as state `tick`.
  void save(Tick tick);
  void restore(Tick tick);

  [[nodiscard]] bool has_entities_only() const { return entities_only_; }
  [[nodiscard]] bool has_regions() const { return !regions_.empty(); }
  // Whether make_room can ever fail.
  [[nodiscard]] bool may_fill() const;
  // Drops the states before `final`. Returns false if the live state still cannot be stored without
  // losing one of the rest: then no step may run.
  [[gnu::noinline]] bool make_room(Tick final, Tick live, EventQueue& events);
  // No saved state will be asked for again.
  void forget();

  [[nodiscard]] bool has_opaque() const { return opaque_; }
  // Without a hash from the game, each state must be saved to be hashed.
  [[nodiscard]] bool hashes_opaque_bytes() const { return opaque_ && game_hash_ == nullptr; }
  retcon_save* begin_opaque_save(Tick tick);
  // Returns what the game did wrong, if anything.
  [[gnu::noinline]] Message end_opaque_save(Tick tick);
  retcon_save* opaque_save(Tick tick);

  // A step has made state `tick`.
  void note_live(Tick tick) {
    if (!entities_only_) [[unlikely]]
      note_rest(tick);
  }

  // State `tick` must be live or saved, as `is_live` says.
  [[nodiscard]] World world(Tick tick, bool is_live) const {
    return {live_.layout, is_live ? live_.block : copy_of(tick)};
  }
  // These two take what `world` has returned.
  [[nodiscard]] bool is_live(const World& world) const { return world.block == live_.block; }
  [[nodiscard]] std::uint64_t hash(const World& world, Tick tick) const;

  // The game's hash of that state, or that of its opaque save, or 0.
  [[nodiscard]] std::uint64_t foreign_hash(Tick tick, bool is_live) const;

  [[nodiscard]] std::span<const Outline> outlines() const { return outlines_; }
  // These two are of a state that could be hashed. The digests of all regions follow each other.
  void write_digests(Tick tick, bool is_live, std::uint64_t* words) const;
  void copy_region(std::size_t region, Tick tick, bool is_live, std::byte* out) const;
  // The live state has been written from outside, as state `tick`. No earlier one is needed.
  void reset(Tick tick);
  // Looks for changes to the live regions, since the last call, that the game has not told of. It
  // is slow, and is called after each step of a forced rollback.
  [[nodiscard]] std::optional<Untold> find_untold();

  [[nodiscard]] std::uint64_t memory_bytes() const { return memory_bytes_; }

  // Gives the game back the saves that it allocated, and stops listening to its changes.
  void release_saves();

 private:
  struct Slot {
    retcon_save opaque;
    std::uint64_t game_hash;
  };

  [[nodiscard]] std::size_t index_of(Tick tick) const {
    return static_cast<std::size_t>(static_cast<std::uint64_t>(tick) % slots_.size());
  }
  [[nodiscard]] Slot& slot(Tick tick) const { return slots_[index_of(tick)]; }
  [[nodiscard]] std::byte* copy_of(Tick tick) const {
    return copies_.data() + index_of(tick) * copy_bytes_;
  }
  // The game can give it only while that state is live.
  void take_game_hash(Tick tick) {
    if (game_hash_ != nullptr) slot(tick).game_hash = game_hash_(context_);
  }
  // These deal with all but the entities, out of the way of games that have nothing else.
  [[gnu::noinline]] void note_rest(Tick tick);
  [[gnu::noinline]] void save_regions(Tick tick);
  [[nodiscard, gnu::noinline]] std::uint64_t hash_rest(Tick tick, bool is_live,
                                                       std::uint64_t hash) const;
  [[nodiscard]] std::byte* own_buffer(std::size_t index) const;
  void release(std::size_t index);

  World live_;
  std::span<RegionHistory> regions_;
  std::span<Outline> outlines_;
  std::span<Slot> slots_;
  std::uint64_t memory_bytes_ = 0;
  std::size_t copy_bytes_ = 0;
  std::span<std::byte> copies_;  // of the entities
  Tick shallow_tick_ = -never;

  bool entities_only_;
  bool opaque_;
  std::size_t opaque_capacity_;
  std::span<std::byte> opaque_buffers_;
  retcon_save loading_{};

  void* context_;
  std::uint64_t (*game_hash_)(void*);
  void (*release_)(void*, void*);
};

}  // namespace retcon::core
