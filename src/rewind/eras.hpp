#pragma once

#include <span>

#include "geometry/box_tree.hpp"
#include "snapshot/captures.hpp"

namespace retcon::core {

// The broad phase of a server's history. An era is a few snapshots, with a tree of boxes around
// wherever each entity may be tested in them. It is built when a shot first needs it.
class Eras {
 public:
  Eras(const Schema& schema, const Captures& captures, int every_ticks, Memory& memory);

  // For a type that is rewound and hittable, and a time in its window that snapshots have reached.
  const BoxTree& tree(std::uint32_t type, Fine time);

  // The same for the time from the newest snapshot to the live state, as this tick's first shot
  // finds that.
  const BoxTree& recent_tree(std::uint32_t type, const Table& present, Fine now);

 private:
  struct Era {
    std::int64_t first = -1;
    std::int64_t last = -1;
    BoxTree tree;
  };

  struct Shelf {
    std::span<Era> ring;
    Era recent;
    Fine recent_at = -1;
  };

  void survey(std::uint32_t type, Era& era) const;
  // `live` is null, or the entity in that slot now.
  void add_slot(const Sheet& sheet, std::uint32_t slot, std::int64_t first, const std::byte* live,
                Era& era) const;
  [[nodiscard]] std::int64_t oldest() const {
    return std::max<std::int64_t>(0, captures_.newest() - captures_.frames().depth() + 1);
  }

  const Schema& schema_;
  const Captures& captures_;
  int every_ticks_;
  std::int64_t era_snapshots_;
  std::span<Shelf> shelves_;  // by type
  std::byte* scratch_;
};

}  // namespace retcon::core
