#pragma once

#include "image/catalogue.hpp"

namespace retcon::core {

// All of one state that an image has.
struct Specimen {
  World world;
  const std::uint64_t* digests;
  std::uint64_t foreign_hash;
  bool ends_match;
};

// A state as words that are the same on every platform: no padding, no undeclared member, one NaN.
// It starts as zeros, and is brought to each state either by `take` or by `apply`,
// until it is cleared.
class Image {
 public:
  enum class Source : std::uint8_t { states, changes };

  Image(const Catalogue& catalogue, Memory& memory, Source source = Source::states);

  static constexpr std::uint64_t max_change_bytes(const Catalogue& catalogue) {
    return std::uint64_t{10} * catalogue.words + 1;
  }

  // Each writes the changes from the state before, if there is a writer.
  void take(const Schema& schema, const Specimen& state, ByteWriter* changes = nullptr);
  void take(const Schema& schema, const History& history, Tick tick, bool is_live, bool ends_match,
            ByteWriter* changes = nullptr);
  // As the changes from zeros.
  void write_whole(ByteWriter& changes) const;

  void apply(ByteReader& changes);
  void clear();
  // Makes the world's entities and desks those of the image, whatever that holds. An entity that
  // stays keeps its undeclared members.
  void restore(const Schema& schema, const World& world) const;

  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }
  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
  // Of an image that is taken.
  [[nodiscard]] std::uint32_t hash() const { return static_cast<std::uint32_t>(sum_); }

 private:
  class ChangeWriter;

  void set(std::size_t first, std::span<const std::uint64_t> words, ChangeWriter& changes);
  void pack_row(const Catalogue::Type& listed, const Schema::Type& type, const Table& table,
                std::uint32_t slot) const;

  const Catalogue& catalogue_;
  std::span<std::uint64_t> words_;
  std::span<std::uint64_t> row_;
  std::span<std::uint64_t> digests_;
  std::span<std::uint32_t> used_;  // by type, in the state that was last taken
  std::uint64_t sum_ = 0;
};

// The word of a row that follows its entity.
constexpr std::uint64_t control_word(const retcon_slot& slot) {
  if (slot.entity == 0) return std::uint64_t{slot.generation} << 32;
  return std::uint64_t{slot.generation} << 32 | std::uint64_t{slot.handovers} << 24 |
         (slot.delegated ? 1U << 16 : 0) | static_cast<std::uint16_t>(slot.controller);
}
constexpr retcon_slot slot_of(retcon_entity entity, std::uint64_t control) {
  return {entity, static_cast<std::int16_t>(control), (control >> 16 & 1) != 0,
          static_cast<std::uint8_t>(control >> 24 & low_bits(handover_bits)),
          static_cast<std::uint32_t>(control >> 32)};
}

}  // namespace retcon::core
