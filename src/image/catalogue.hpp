#pragma once

#include "schema/schema.hpp"
#include "timeline/history.hpp"
#include "wire/bytes.hpp"

namespace retcon::core {

// What each word of a state's image stands for. It is the same on every platform, and a recording
// carries it, so that a difference can be named without the game.
//
// An image has a row for each slot of each type, then the players' desks, the regions' digests, the
// game's own hash, and whether the match has ended.
struct Catalogue {
  // A row starts with its entity, and then a word for the rest of its slot.
  static constexpr std::uint32_t header_words = 2;
  static constexpr std::uint64_t max_words = std::uint64_t{1} << 27;

  struct Field {
    const char* name;
    retcon_scalar scalar;
    std::uint32_t count;
    std::uint32_t offset;  // in the row, where no number spans two words
  };

  struct Type {
    const char* name;
    std::uint32_t slots;
    std::span<Field> fields;
    std::uint32_t row_words;
    std::size_t first_word;
  };

  struct Region {
    const char* name;
    std::uint64_t size;  // 0 if it is local
    std::uint32_t digest_words;
    std::uint32_t bytes_per_word;
    std::size_t first_word;
  };

  Catalogue() = default;
  // A server's desks are left out, as they count requests that no step was given.
  Catalogue(const Schema& schema, const History& history, bool served, Memory& memory);
  // Its names point into the reader's bytes.
  Catalogue(ByteReader& reader, Memory& memory);
  void write(ByteWriter& writer) const;

  [[nodiscard]] std::size_t digest_words() const { return foreign_word() - first_digest_word; }
  [[nodiscard]] std::size_t foreign_word() const { return words - 2; }
  [[nodiscard]] std::uint64_t region_bytes() const;
  // Whether both place the same things in the same words.
  [[nodiscard]] bool matches(const Catalogue& other) const;

  std::span<Type> types;
  std::span<Region> regions;
  std::uint32_t desk_words = 0;  // of one player
  std::uint32_t players = 0;
  std::size_t first_desk_word = 0;
  std::size_t first_digest_word = 0;
  std::size_t words = 2;

 private:
  // Returns false if the image would be past its limit.
  bool lay_out();
};

}  // namespace retcon::core
