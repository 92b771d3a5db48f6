#pragma once

#include "base/seats.hpp"
#include "schema/schema.hpp"
#include "timeline/world.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

// What one client may know that the heir does not: entities that can be hidden, and the fields
// that only a controller sees. It travels in numbered pieces, each of some slots of one type.
class Estate {
 public:
  Estate(const Schema& schema, const Seats& seats, Memory& memory);

  [[nodiscard]] std::int64_t pieces(const World& world) const;
  void write(BitWriter& writer, const World& world, std::int64_t piece) const;
  // Adds what `world` lacks, and returns false if the piece is malformed. A giver that is not
  // `up_to_date` may hold entities that are long gone, so it adds only its own.
  [[nodiscard]] bool merge(BitReader reader, const World& world, Machine giver,
                           bool up_to_date) const;

 private:
  [[nodiscard]] std::int64_t pieces_of(const World& world, std::uint32_t type) const;
  void read_entity(BitReader& reader, std::uint32_t type, std::uint32_t index,
                   retcon_slot& slot) const;
  void adopt(const Table& table, const Schema::Type& type, std::uint32_t index,
             const retcon_slot& slot, bool is_own, bool up_to_date) const;

  const Schema& schema_;
  const Seats& seats_;
  std::span<std::uint32_t> piece_slots_;  // by type; 0 if every client knows all of it
  std::span<std::uint32_t> lanes_;
  std::span<std::byte> entity_;
};

}  // namespace retcon::core
