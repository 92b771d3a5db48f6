#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/memory.hpp"

namespace retcon::core {

class Docket;
class Ledger;
class Referee;
class Transcript;

// What a step reaches through its world.
struct Services {
  Referee& referee;
  Ledger& ledger;
  Docket& docket;
  Transcript& transcript;
};

// Where each entity type lies in one flat block, which is all that a save copies.
// The block starts with one 32-bit count per type: its slots that have ever been used.
class EntityLayout {
 public:
  // Declared fields that follow each other and are hashed alike.
  struct Run {
    std::uint32_t offset;
    std::uint32_t size;
    retcon_scalar scalar;  // RETCON_U8 for any integers
  };

  struct Type {
    // The first slot of that player's share, which follows RETCON_NO_PLAYER's.
    [[nodiscard]] std::uint32_t share_of(int player) const { return share * (player + 1); }

    std::uint32_t size;
    std::uint32_t capacity;
    std::size_t slots_offset;
    std::size_t data_offset;
    std::span<Run> runs;
    std::span<Run> public_runs;
    std::uint32_t share;  // slots for each player, if spawns are predicted
    bool delegable;
  };

  // The block ends with a desk of `desk_words` for each player: the limits on its requests.
  EntityLayout(const retcon_game& game, int players, retcon_tick start_tick,
               std::uint32_t desk_words, Services services, Memory& memory);

  [[nodiscard]] std::span<const Type> types() const { return types_; }
  // Kept here so that every world leads to its match's, and carries no more than two pointers.
  [[nodiscard]] const Services& services() const { return services_; }
  [[nodiscard]] int players() const { return players_; }
  [[nodiscard]] retcon_tick start_tick() const { return start_tick_; }
  [[nodiscard]] std::uint32_t desk_words() const { return desk_words_; }
  [[nodiscard]] std::size_t desks_offset() const { return desks_offset_; }
  [[nodiscard]] std::size_t block_bytes() const { return block_bytes_; }

  // Hashes the declared fields alone, so padding and platform play no part.
  [[nodiscard]] std::uint64_t hash(std::span<const Run> runs, const std::byte* entity,
                                   std::uint64_t seed) const;

 private:
  [[nodiscard, gnu::noinline]] std::uint64_t hash_gathered(std::span<const Run> runs,
                                                           const std::byte* entity,
                                                           std::uint64_t seed) const;

  std::span<Type> types_;
  int players_;
  retcon_tick start_tick_;
  std::uint32_t desk_words_;
  Services services_;
  std::size_t desks_offset_ = 0;
  std::size_t block_bytes_ = 0;
  std::span<std::byte> scratch_;
};

}  // namespace retcon::core
