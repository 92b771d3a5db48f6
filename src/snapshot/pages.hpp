#pragma once

#include <span>

#include "link/ending.hpp"
#include "snapshot/feed.hpp"
#include "snapshot/variants.hpp"

namespace retcon::core {

// A packet's whole directory, for any client that is shown everything and holds its baselines.
struct Page {
  // Neighbouring blocks of one sheet.
  struct Piece {
    std::uint32_t first;
    std::uint32_t count;
    const Sheet* sheet;
    int bits;
  };

  std::int64_t snapshot;
  Ages needs;
  int newest_age;  // of the baselines of the block that has the oldest
  int coded_blocks;
  int copies;       // that have been sent, and that its sheets have yet to count
  std::size_t end;  // the place, in the order of blocks, of the first that it leaves out
  std::span<Piece> pieces;
  Page* next;
  Ending ending;
};

// Keeps the pages of one snapshot, by the place of their first block, while there is room.
class Pages {
 public:
  Pages(const Sheets& sheets, int clients, Memory& memory);

  // Up to that place.
  void clear(std::size_t places);
  // The best that the feed's client can read, if that is nearly as good as one of its own.
  [[nodiscard]] Page* find(const Feed& feed, std::size_t place, std::uint32_t block,
                           int room_bytes) const;
  // Adds the copies that have been sent to their sheets' counts.
  void count_copies();
  // Copies it, with its pieces and bytes.
  void keep(std::size_t place, const Page& page);

 private:
  std::span<Variants<Page>> shelves_;
  std::span<Page> pages_;
  std::span<Page::Piece> pieces_;
  std::span<std::uint8_t> bytes_;
  std::size_t page_count_ = 0;
  std::size_t piece_count_ = 0;
  std::size_t byte_count_ = 0;
};

inline Page* Pages::find(const Feed& feed, std::size_t place, std::uint32_t block,
                         int room_bytes) const {
  const Ages usable = feed.usable(block);
  return shelves_[place].find(usable, [&](const Page& page) {
    if ((page.needs & ~usable) != 0) return false;
    if (const Ages needs = page.needs & ~feed.wholly_acked(); needs != 0) {
      for (const Page::Piece& piece : page.pieces) {
        if ((needs & ~feed.acked(piece.first, piece.count)) != 0) return false;
      }
    }
    return page.snapshot == feed.current() && std::ssize(page.ending.bytes()) <= room_bytes;
  });
}

}  // namespace retcon::core
