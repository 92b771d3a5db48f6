#pragma once

#include <array>
#include <span>

#include "snapshot/feed.hpp"

namespace retcon::core {

// Decides which entities each client is shown: those that it controls, and the others that are near
// one of those and pass the game's filter.
class Interest {
 public:
  // The clients from `machines` on are spectators.
  Interest(const retcon_game& game, const Schema& schema, const Captures& captures,
           const Seats& seats, int machines, Memory& memory);

  // Whether any client can be shown less than everything.
  [[nodiscard]] bool hides() const { return hides_; }

  // Once for each snapshot, before `choose`.
  void survey(const World& world);
  // Sets the feed's covers of the newest snapshot.
  [[gnu::noinline]] void choose(const World& world, Machine client, const Feed& feed);
  // For an entity that no snapshot has had yet.
  [[nodiscard]] bool would_show(const World& world, Machine client, std::uint32_t type,
                                std::uint32_t slot) const;

 private:
  using Point = std::array<double, 3>;

  // A grid, kept as one set of slots for each slab of cells along each axis. The slots around a
  // point are then a few word operations, in the form that a cover needs.
  struct Grid {
    double cells_per_unit = 0;
    std::size_t words = 0;  // in use, in each set
    std::span<SlotMask> slabs;
    std::span<Point> points;
  };

  [[nodiscard]] Point position_of(const World& world, std::uint32_t type, std::uint32_t slot) const;
  void show_near(std::uint32_t type, const Point& viewer, const Feed& feed) const;
  // Of the entities that are shown in that block.
  void show_consensus(std::uint32_t block, const Feed& feed) const;
  void show_drivers(const World& world, std::uint32_t block, const Feed& feed) const;
  [[nodiscard]] bool passes_filter(const World& world, Machine client, std::uint32_t type,
                                   std::uint32_t slot) const;
  void filter(const World& world, std::uint32_t block, Machine client, SlotMask& shown) const;

  const Schema& schema_;
  const Captures& captures_;
  const Seats& seats_;
  int machines_;
  void* context_;
  decltype(retcon_game::visible) visible_;
  std::span<Grid> grids_;
  bool hides_ = false;
  bool filters_ = false;
};

}  // namespace retcon::core
