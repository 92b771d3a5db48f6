// A correction is hidden as an offset on what is drawn, which fades. No step ever sees it.
#pragma once

#include <span>

#include "schema/schema.hpp"

namespace retcon::core {

class Fades;

// Where an entity's offset is kept.
class Fade {
 public:
  // It is dropped after this many time constants, at a 3,000th of its size.
  static constexpr int horizon = 8;

  struct Head {
    retcon_entity entity;   // 0 if there is no offset
    std::uint64_t stretch;  // tells the time between two breaks from any other
    std::int64_t since;
  };

  Fade(const Fades& owner, std::uint32_t type, std::uint32_t slot);

  void clear() const { head_.entity = 0; }
  // At `time` the entity was thought to be `before`, and proves to be `after`. Returns whether that
  // changed the offset. The old offset had been `frozen_for` that long.
  bool absorb(retcon_entity entity, const std::byte* before, const std::byte* after,
              std::int64_t time, std::int64_t frozen_for = 0) const;
  // Drops the offset of each field that is past its snap threshold. Returns whether the pose jumps.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some callers want only what it does
  bool snap() const;
  // Adds what is left at `time`, within the game's constraint, and returns whether anything was.
  bool apply(retcon_entity entity, std::byte* value, std::int64_t time) const;
  // The same, for an offset that starts and ends gently, and is gone after `span`.
  bool ease(retcon_entity entity, std::byte* value, std::int64_t time, std::int64_t span) const;

 private:
  [[nodiscard]] bool is_of(retcon_entity entity, const std::byte* value) const;
  void add(double left, std::byte* value) const;
  [[nodiscard]] double share_left(retcon_entity entity, const std::byte* value,
                                  std::int64_t time) const;

  const Fades& owner_;
  std::uint32_t type_index_;
  const Schema::Type& type_;
  Head& head_;
  double* offsets_;
};

class Fades {
 public:
  enum class For : std::uint8_t { no_entity, one_at_a_time, every_entity };

  // Times are whole numbers of some unit.
  Fades(const retcon_game& game, const Schema& schema, For extent, double seconds_per_unit,
        Memory& memory);

  [[nodiscard]] Fade of(std::uint32_t type, std::uint32_t slot = 0) const {
    return {*this, type, slot};
  }
  void clear() const;

 private:
  friend class Fade;

  struct Shelf {
    std::span<Fade::Head> heads;
    std::span<double> offsets;
  };

  const Schema& schema_;
  double seconds_per_unit_;
  std::span<Shelf> shelves_;
  void* context_;
  decltype(retcon_game::constrain) constrain_;
  std::span<std::byte> unmoved_;
};

}  // namespace retcon::core
